"""What a lazy frame's columns hold, learnt from counts, so that they are judged as a survey's columns are."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import narwhals as nw
import numpy as np
import pandas as pd

from dtnb.engine.lazy import binning
from dtnb.engine.lazy.table import LazyTable, batches, by_type, fetch, stacked
from dtnb.errors import Error
from dtnb.model.disclosure import FEWEST
from dtnb.survey import Survey, Variable
from dtnb.survey.column import Column
from dtnb.survey.limits import MOST_LEVELS
from dtnb.survey.notes import SetAside

MOST_VALUES = 2_000  # of a scale that is tallied exactly
GLANCE = 100_000  # rows that show most ids for what they are, before the engine is asked to count them all
MINIATURE_ROWS = 20_000


class ColumnStats:
    """The count of each value of some columns. Where they are too many, a column's `counts` are absent."""

    def __init__(self, table: LazyTable, names: Iterable[str], most_numbers: int = MOST_VALUES) -> None:
        self.table, self.names = table, list(dict.fromkeys(names))
        self._most_numbers = most_numbers

    def _read(self, names: Sequence[str]) -> nw.LazyFrame:
        return self.table.narrowed(names).select(**{self.table.key(name): self.table.read(name) for name in names})

    @cached_property
    def _rows(self) -> int:
        return int(fetch(self.table.narrowed(self.names[:1]).select(nw.len())).iloc[0, 0])

    @cached_property
    def counts(self) -> Mapping[str, pd.Series]:
        """For each column of few values, the number of rows with each, as `LazyTable.read` gives them."""
        counts: dict[str, pd.Series] = {}
        for names in batches([name for name in self.names if self.table.is_readable(name)]):
            frame, named = self._read(names), {self.table.key(name): name for name in names}
            few = self._with_few_values(frame.head(GLANCE), list(named))
            few = self._with_few_values(frame, few) if few and self._rows > GLANCE else few
            for keys in by_type(frame, few):
                found = fetch(stacked(frame, keys).group_by("column", "value").agg(n=nw.len())).dropna()
                counts |= {named[key]: found[found["column"] == key].groupby("value")["n"].sum() for key in keys}
        return counts

    def _with_few_values(self, frame: nw.LazyFrame, keys: list[str]) -> list[str]:
        distinct = (nw.col(key).n_unique() - nw.col(key).is_null().cast(nw.Int32).max() for key in keys)
        found, types = fetch(frame.select(distinct)).fillna(0).iloc[0], frame.collect_schema()
        return [key for key in keys if found[key] <= (self._most_numbers if types[key].is_numeric() else MOST_LEVELS)]

    @cached_property
    def histograms(self) -> Mapping[str, pd.DataFrame]:
        """For each column of very many numbers, its narrow cells."""
        histograms: dict[str, pd.DataFrame] = {}
        for names in batches([name for name in self.names if self.table.is_numeric(name) and name not in self.counts]):
            cells = binning.histograms(self._read(names), list(map(self.table.key, names)))
            histograms |= {name: cells[self.table.key(name)] for name in names}
        return histograms

    def answers(self, name: str) -> pd.Index:
        """The distinct values of a column that is to be read as categories."""
        self.table.read(name)
        if name not in self.counts:
            raise Error(f"{name!r} has more than {MOST_LEVELS:,} different answers. Group them, or leave it out.")
        return self.counts[name].index

    def column(self, name: str, values: pd.Index) -> Column:
        """Values from the engine, in the type that the column would have in memory."""
        dtype = self.table.dtype(name)
        if dtype == nw.Enum:
            return Column(name, pd.Categorical(values, dtype.categories, ordered=True))
        if dtype == nw.Boolean:
            return Column.of(name, pd.Series(values).map({"true": True, "false": False}).astype("boolean"))
        return Column.of(name, pd.Series(values, dtype=float if dtype.is_numeric() else pd.StringDtype()))

    def miniature(self) -> Survey:
        """A survey whose columns, each taken alone, have the values of the frame's in about their proportions."""
        return Survey.of(map(self._miniature, self.names))

    def _miniature(self, name: str) -> Column:
        if name in self.histograms:
            cells, rows = self.histograms[name], min(self._rows, MINIATURE_ROWS)
            is_run = binning.is_run(cells) and cells["n"].sum() == self._rows
            return Column(name, cells["low"].iloc[0] + np.arange(rows) if is_run else binning.quantiles(cells, rows))
        if name not in self.counts:
            reason = SetAside.FREE_TEXT if self.table.is_readable(name) else SetAside.UNREADABLE
            return Column(name, np.empty(0, object), Variable(name, "nominal", set_aside=reason))
        counts = self.counts[name]
        times = np.append(counts.to_numpy(np.int64), self._rows - counts.sum())
        shrunk = np.rint(times * min(1, MINIATURE_ROWS / max(self._rows, 1)))
        times = np.maximum(shrunk, np.minimum(times, FEWEST)).astype(int)  # an answer is rare here only if it is there
        return self.column(name, counts.index.insert(len(counts), np.nan).repeat(times))
