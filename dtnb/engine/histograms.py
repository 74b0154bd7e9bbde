"""Histograms, which are all that a method sees of the data."""

from typing import NamedTuple

import numpy as np

from dtnb.compiled import inlined
from dtnb.model.cells import MISSING


class Histograms(NamedTuple):
    """For some predictors and every node of a level, a table with a line for each value that occurs.

    A table's lines ascend by value, with MISSING last. The value of a level is its position.
    """

    predictors: np.ndarray
    """int64 [column]."""
    start: np.ndarray
    """int64 [column, node]: the table's first line."""
    end: np.ndarray
    """int64 [column, node]."""
    value: np.ndarray
    """float64 [line]."""
    sums: np.ndarray
    """float64 [line, plane, feature], as in `Moments` but cut short. Without weights there is one plane."""

    @classmethod
    def blank(cls, predictors: np.ndarray, nodes: int, lines: int, planes: int, features: int) -> "Histograms":
        """Room for the tables, not yet filled."""
        start, end = np.empty((2, len(predictors), nodes), np.int64)
        return cls(predictors, start, end, np.empty(lines), np.empty((lines, planes, features)))

    @property
    def longest(self) -> int:
        """The most lines in any table, by which a kernel's scratch space is sized."""
        return int((self.end - self.start).max(initial=0))


@inlined
def answered_end(histograms: Histograms, column: int, node: int) -> int:
    """The end of a table without its MISSING line."""
    start, end = histograms.start[column, node], histograms.end[column, node]
    return end - 1 if end > start and histograms.value[end - 1] == MISSING else end
