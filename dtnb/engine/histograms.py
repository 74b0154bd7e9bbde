"""Histograms, which are all that a method sees of the data."""

from typing import NamedTuple

import numpy as np

from dtnb.compiled import inlined
from dtnb.model.cells import MISSING


class Histograms(NamedTuple):
    """For some predictors and every node of a level, a table with a bin for each value that occurs.

    A table's bins ascend by value, with MISSING last. The value of a level is its position.
    """

    predictors: np.ndarray
    """int64 [column]."""
    start: np.ndarray
    """int64 [column, node]: the table's first bin."""
    end: np.ndarray
    """int64 [column, node]."""
    value: np.ndarray
    """float64 [bin]."""
    sums: np.ndarray
    """float64 [bin, weight power, feature], as in `Moments` but cut short. Without weights, only the counts."""

    @classmethod
    def blank(cls, predictors: np.ndarray, nodes: int, bins: int, weight_powers: int, features: int) -> "Histograms":
        """Room for the tables, not yet filled."""
        start, end = np.empty((2, len(predictors), nodes), np.int64)
        return cls(predictors, start, end, np.empty(bins), np.empty((bins, weight_powers, features)))

    @property
    def longest(self) -> int:
        """The most bins in any table, by which a kernel's scratch space is sized."""
        return int((self.end - self.start).max(initial=0))


@inlined
def answered_end(histograms: Histograms, column: int, node: int) -> int:
    """The end of a table without its MISSING bin."""
    start, end = histograms.start[column, node], histograms.end[column, node]
    return end - 1 if end > start and histograms.value[end - 1] == MISSING else end
