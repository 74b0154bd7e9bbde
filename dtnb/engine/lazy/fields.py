"""A column of a lazy frame in the terms of a tree's Variable."""

from collections.abc import Sequence
from dataclasses import dataclass

import narwhals as nw
import numpy as np
import pandas as pd

from dtnb.engine.lazy.column_stats import ColumnStats
from dtnb.engine.lazy.table import LazyTable
from dtnb.model.cells import MISSING
from dtnb.survey import Match, Variable
from dtnb.survey.limits import MOST_LEVELS
from dtnb.survey.matching import Mismatch


@dataclass(frozen=True, eq=False)
class LazyColumn:
    """A scale is read as its number. Answers stay as the engine holds them, and are looked up here."""

    read: nw.Expr
    positions: pd.Series | None = None
    """For each value that the engine may give, its place in the levels or -1. None for a scale."""
    mismatch: Mismatch | None = None

    @classmethod
    def of(cls, stats: ColumnStats, variable: Variable) -> "LazyColumn":
        """Match the column's distinct values with the variable, by the rules that hold in memory."""
        name, read = variable.name, stats.table.read(variable.name)
        if variable.is_scale and stats.table.is_numeric(name):
            return cls(_without_non_answers(read, variable))
        found = stats.answers(name)
        match = Match(stats.column(name, found), variable)
        matched, mismatch = pd.Series(match.values, found), match.mismatch(stats.counts[name].to_numpy())
        if variable.is_scale:
            numbers = matched.dropna()
            lookup = read.replace_strict(numbers.to_dict(), default=np.nan, return_dtype=nw.Float64)
            return cls(nw.when(read.is_in(numbers.index.tolist())).then(lookup), mismatch=mismatch)
        return cls(read, pd.concat([matched, _absent(stats.table, variable, matched)]), mismatch)

    def decode(self, values: pd.Series) -> np.ndarray:
        """What the engine gave, as numbers or levels' positions, with MISSING for the rest."""
        if self.positions is None:
            return values.to_numpy(float)
        positions = np.append(self.positions, -1)[self.positions.index.get_indexer(values)]
        return np.where(positions < 0, MISSING, positions)

    def filled(self, column: nw.Expr) -> nw.Expr:
        """The column with a value that decodes as MISSING in place of null."""
        if self.positions is None or self.positions.index.dtype.kind == "f":
            return column.fill_null(MISSING)
        filler = ""
        while filler in self.positions.index:
            filler += "?"
        return column.fill_null(filler)

    def is_among(self, column: nw.Expr, levels: Sequence[int] | np.ndarray) -> nw.Expr:
        """Whether the answer is one of these levels."""
        assert self.positions is not None
        values = self.positions.index[self.positions.isin(levels)].tolist()
        return column.is_in(values) if values else nw.lit(False)


def stats_for(table: LazyTable, variables: Sequence[Variable]) -> ColumnStats:
    """The counts that matching these variables needs: none for a scale that is held as numbers."""
    names = [v.name for v in variables if not (table.is_numeric(v.name) and v.is_scale)]
    return ColumnStats(table, names, most_numbers=MOST_LEVELS)


def _without_non_answers(number: nw.Expr, variable: Variable) -> nw.Expr:
    spans = [*((code, code) for code in variable.missing if not isinstance(code, str)), *variable.missing_ranges]
    valid = [~number.is_between(float(low), float(high)) for low, high in spans]
    return nw.when(*valid).then(number) if valid else number


def _absent(table: LazyTable, variable: Variable, matched: pd.Series) -> pd.Series:
    """The levels that no row holds now, since a lazy result may be run on later rows."""
    if table.is_numeric(variable.name):
        spelt = {float(code): at for at, code in enumerate(variable.levels) if not isinstance(code, str)}
        known = pd.Series(spelt.values(), pd.Index(spelt, float), np.int64)
    else:
        texts = [str(answer).lower() if isinstance(answer, bool) else str(answer) for answer in variable.answers]
        known = pd.Series(range(len(texts)), pd.Index(texts, object), np.int64)
    return known[~(known.isin(matched) | known.index.isin(matched.index) | known.index.duplicated())]
