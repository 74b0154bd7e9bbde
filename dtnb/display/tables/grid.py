"""A table laid out as cells. Unlike a `Table`, whose columns each have one format, its rows may differ in kind."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, Self

import pandas as pd

from dtnb.display import palette
from dtnb.display.tables.columns import TEXT, Format, TableColumn
from dtnb.display.tables.table import Table
from dtnb.text.templates import environment

STRONGEST_TINT = 0.45  # under which text is still easy to read


class Heading(NamedTuple):
    """The top of a column."""

    text: str
    spanner: str = ""
    """A heading above this column and its neighbours that have the same."""
    is_figure: bool = True
    reference: float = math.nan
    """Where the overall figure lies along the column's bars, from 0 to 1."""


class Cell(NamedTuple):
    """A value as it is read and, for a spreadsheet, unrounded."""

    text: str = ""
    numbers: tuple[float, ...] = ()
    """None for text, one for a figure, and two for an interval."""
    excel: str = "General"
    letters: str = ""
    """The columns that it is significantly above."""
    heat: float = 0
    """How far it is below or above the overall figure, from -1 to 1."""
    bar: float = math.nan
    """The length of its bar, from 0 to 1."""

    @property
    def tint(self) -> str:
        """Its heat as a translucent colour, "#rrggbbaa"."""
        return f"{palette.ABOVE if self.heat > 0 else palette.BELOW}{round(255 * STRONGEST_TINT * abs(self.heat)):02x}"


class Row(NamedTuple):
    """A cell for each column. A "group" row has one cell only, which heads the rows below it."""

    cells: Sequence[Cell]
    kind: Literal["plain", "group", "base", "total"] = "plain"


@dataclass(frozen=True)
class Grid:
    """Headings and rows, ready for any writer.

    >>> grid = Grid.of(tree.confusion())
    >>> grid.headings[0].text, grid.rows[-1].cells[0].text, grid.rows[-1].kind
    ('Actual', 'All', 'total')
    """

    title: str
    subtitle: str
    headings: Sequence[Heading]
    rows: Sequence[Row]
    notes: Sequence[str] = ()
    lang: str = "en"
    heat_key: str = ""
    """What the tints mean, if it is a heat map."""

    @classmethod
    def of(cls, table: Table) -> Self:
        """The cells of a table, with its totals as the last row."""
        frame = table.shown
        across = zip(*(_cells(column, frame) for column in table.columns), strict=True)
        rows = [Row(cells, "plain" if i < len(table.frame) else "total") for i, cells in enumerate(across)]
        headings = [_heading(column, table.totals.get(column.key)) for column in table.columns]
        return cls(table.title, table.subtitle, headings, rows, table.notes, table.lang)

    @property
    def spanners(self) -> list[tuple[str, int]]:
        """The upper row of headings, each with the number of columns below it; empty if there is none."""
        runs = itertools.groupby(heading.spanner for heading in self.headings)
        return [(text, len(list(run))) for text, run in runs] if any(h.spanner for h in self.headings) else []

    @property
    def tinted_notes(self) -> list[str]:
        """The notes, for a writer that shows the tints."""
        return [*filter(None, [self.heat_key]), *self.notes]

    def full_heading(self, place: int) -> str:
        """A column's heading where it stands alone: after its spanner, if it needs that to be told from another."""
        heading = self.headings[place]
        is_shared = sum(other.text == heading.text for other in self.headings) > 1
        return f"{heading.spanner} {heading.text}" if is_shared else heading.text

    def side(self, heading: Heading) -> Literal["left", "center", "right"]:
        """Where a column's text is aligned."""
        return "left" if not heading.is_figure else "center" if self.heat_key else "right"

    def column(self, place: int) -> list[Cell]:
        """The cells under one heading."""
        return [row.cells[place] for row in self.rows if row.kind != "group"]

    def only(self, places: Sequence[int]) -> Self:
        """The grid with just these columns."""
        rows = [row if row.kind == "group" else Row([row.cells[i] for i in places], row.kind) for row in self.rows]
        return replace(self, headings=[self.headings[i] for i in places], rows=rows)

    def to_html(self) -> str:
        """A piece of HTML that needs nothing else."""
        return environment("dtnb.display.tables", ".").get_template("grid.html").render(grid=self)

    def to_text(self) -> str:
        """Aligned plain text."""
        figure = Format(str)
        columns = [
            TableColumn(str(place), heading.text, figure if heading.is_figure else TEXT, heading.spanner)
            for place, heading in enumerate(self.headings)
        ]
        texts = [{str(i): f"{c.letters} {c.text}".strip() for i, c in enumerate(row.cells)} for row in self.rows]
        frame = pd.DataFrame(texts, columns=[column.key for column in columns])
        return Table(self.title, self.subtitle, frame, columns, notes=self.notes, lang=self.lang).to_text()


def _heading(column: TableColumn, total: Any) -> Heading:
    reference = total / column.bar if column.bar and total is not None else math.nan
    return Heading(column.heading, column.spanner, column.format.is_figure, reference)


def _cells(column: TableColumn, frame: pd.DataFrame) -> list[Cell]:
    texts = column.texts(frame)
    if column.format.excel == TEXT.excel:
        return list(map(Cell, texts))
    values = frame[[column.key, column.until] if column.until else [column.key]].to_numpy(float, na_value=math.nan)
    return [
        Cell(text, tuple(numbers), column.format.excel, bar=numbers[0] / (column.bar or math.nan))
        if all(map(math.isfinite, numbers))
        else Cell(text)
        for text, numbers in zip(texts, values.tolist(), strict=True)
    ]
