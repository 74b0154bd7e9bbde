"""The description of a table, from which it is shown, printed, charted and written to a spreadsheet."""

import itertools
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from dtnb.display.tables import rendering
from dtnb.display.tables.columns import TableColumn
from dtnb.errors import Error, check_choice, check_number
from dtnb.model.disclosure import FEWEST, withheld_among
from dtnb.text.words import Words

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Chart = Callable[[Any], "Figure"]
"""Draws a table. It reads its figures from the table that it is given, so that those withheld stay out."""

SHOWN_ROWS = 120


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """A table that shows itself in a notebook. `frame` has its numbers, unrounded, with shares as fractions.

    >>> from dtnb.display.tables import COUNT, PERCENT
    >>> frame = pd.DataFrame({"region": ["North", "East", "South"], "n": [120, 40, 3], "rate": [0.25, 0.5, 1 / 3]})
    >>> columns = [TableColumn("region", "Region"), TableColumn("n", "n", COUNT)]
    >>> columns.append(TableColumn("rate", "Rate", PERCENT, bar=1))
    >>> table = Table("Owners", "Training data", frame, columns, base="n")
    >>> table
    Owners
    Training data
    Region    n   Rate
    North   120  25.0%
    East     40  50.0%
    South     3  33.3%
    >>> table.withheld().frame.rate.tolist()
    [0.25, nan, nan]
    """

    title: str
    subtitle: str
    """Says which data the figures are on."""
    frame: pd.DataFrame
    """Its column names are the same in every language. It may hold more than is shown; its index is not shown."""
    columns: Sequence[TableColumn]
    _: KW_ONLY
    notes: Sequence[str] = ()
    totals: Mapping[str, Any] = field(default_factory=dict)
    """A last row that is shown, but is not in `frame`."""
    highlighted: Collection[int] = ()
    """The positions of rows to draw the eye to."""
    base: str = ""
    """The column of `frame` that counts the respondents behind each row, if rows are groups of respondents."""
    charts: Mapping[str, Chart] = field(default_factory=dict)
    """By kind; the first is the default."""
    rebuilt: Callable[[float], Any] | None = None
    """Makes the table again under a disclosure limit, if its totals or running sums would give a row away."""
    lang: str = "en"

    @property
    def shown(self) -> pd.DataFrame:
        """The rows to show: those of `frame`, and then the totals."""
        return pd.DataFrame([*self.frame.to_dict("records"), self.totals]) if self.totals else self.frame

    @property
    def spanners(self) -> list[tuple[str, int]]:
        """The upper row of headings, each with the number of columns below it; empty if there is none."""
        runs = itertools.groupby(column.spanner for column in self.columns)
        spanners = [(text, len(list(run))) for text, run in runs]
        return spanners if any(text for text, _ in spanners) else []

    def withheld(self, under: float = FEWEST) -> Self:
        """The table without the figures that rest on fewer respondents than this, or would reveal such."""
        check_number("under", under)
        if self.rebuilt:
            return replace(self.rebuilt(under), rebuilt=None).withheld(under)
        bases = dict.fromkeys(self.frame.select_dtypes("number"), self.base)
        for column in self.columns:
            for key in filter(None, (column.key, column.until)):
                bases[key] = (column.base or self.base) if column.format.is_figure else ""
        counts = {base: self.frame[base].fillna(0).to_numpy(float) for base in set(bases.values()) if base}
        few = {base: withheld_among(n, under) for base, n in counts.items()}
        if not any(rows.any() for rows in few.values()):
            return self
        frame, say = self.frame.copy(), Words(self.lang)
        for key, base in bases.items():
            if base:
                frame[key] = frame[key].mask(few[base])
        note = say("Figures that rest on fewer than {n} respondents are withheld.", n=f"{under:g}")
        return replace(self, frame=frame, notes=(*self.notes, note))

    def plot(self, kind: str | None = None) -> "Figure":
        """The table's chart, or one of several kinds, as a matplotlib figure."""
        if not self.charts:
            raise Error(f"The table {self.title!r} has no chart. Its numbers are in .frame.")
        kind = next(iter(self.charts)) if kind is None else kind
        check_choice("kind", kind, *self.charts)
        return self.charts[kind](self)

    def to_html(self, rows: int | None = None) -> str:
        """The table as a piece of HTML that needs nothing else, whole or cut to so many rows."""
        return rendering.html(self._head(rows))

    def to_text(self, rows: int | None = None) -> str:
        """The table as aligned plain text, whole or cut to so many rows."""
        return rendering.text(self._head(rows))

    def _repr_html_(self) -> str:
        return self.to_html(SHOWN_ROWS)

    def __repr__(self) -> str:
        return self.to_text(SHOWN_ROWS)

    def _head(self, rows: int | None) -> Self:
        if rows is not None:
            check_number("rows", rows, 1, whole=True)
        if rows is None or len(self.frame) <= rows:
            return self
        say = Words(self.lang)
        note = say("The first {rows:,} of {all:,} rows. All are in .frame.", rows=rows, all=len(self.frame))
        return replace(self, frame=self.frame.iloc[: int(rows)], notes=(note, *self.notes))
