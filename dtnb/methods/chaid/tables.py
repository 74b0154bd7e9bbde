"""The tables that CHAID tests: the sums of some groups of cases.

A table is `[group, row, feature]`, with one more feature at the end for the group's total. Its rows are the weight
powers of `Moments`. Under a design, `engine.design_tables` adds the rows from `FREEDOM` on.
"""

from typing import NamedTuple

import numpy as np

from dtnb.compiled import inlined
from dtnb.engine.design_tables import DEVIATIONS
from dtnb.model.moments import WEIGHT, WEIGHT_SQUARED

PEARSON, LIKELIHOOD, F, ROW_EFFECTS = 0, 1, 2, 3
TOTAL = -1
NEGLIGIBLE = 1e-9  # a statistic below this is the rounding error of zero


class TestWorkspace(NamedTuple):
    """What a test needs besides its table, and room for it to work in."""

    scores: np.ndarray
    """Of an ordinal target's classes; empty for any other."""
    df: float
    """The node's degrees of freedom under a design."""
    is_searched: bool
    by_group: np.ndarray
    by_class: np.ndarray
    """[3, class]."""
    contrasts: np.ndarray
    """[contrast, direction], under a design."""
    metric: np.ndarray
    """[contrast, contrast], under a design."""

    @classmethod
    def of(
        cls, groups: int, rows: int, features: int, scores: np.ndarray, df: float, is_searched: bool = True
    ) -> "TestWorkspace":
        """Room for tables of up to this size."""
        contrasts = groups * features if rows >= DEVIATIONS else 0
        by_contrast = np.empty((contrasts, max(rows - DEVIATIONS, 0))), np.empty((contrasts, contrasts))
        return cls(scores, df, is_searched, np.empty(groups), np.empty((3, features)), *by_contrast)


@inlined
def weight_row(table: np.ndarray) -> int:
    """The row of weighted sums, which without weights is that of the counts."""
    return min(WEIGHT, table.shape[1] - 1)


@inlined
def squares_row(table: np.ndarray) -> int:
    """The row of sums under squared weights, which without weights is that of the counts."""
    return min(WEIGHT_SQUARED, table.shape[1] - 1)


@inlined
def total(table: np.ndarray, groups: np.ndarray, row: int, feature: int) -> float:
    """One sum, over all the groups."""
    found = 0.0
    for i in range(len(groups)):
        found += table[groups[i], row, feature]
    return found


@inlined
def moment(table: np.ndarray, group: int, row: int, power: int, scores: np.ndarray) -> float:
    """A group's sum of a power of a scale target, or of an ordinal target's scores."""
    if len(scores) == 0:
        return table[group, row, power]
    found = 0.0
    for column in range(len(scores)):
        found += table[group, row, column] * scores[column] ** power
    return found


@inlined
def total_moment(table: np.ndarray, groups: np.ndarray, power: int, scores: np.ndarray) -> float:
    """The weighted `moment` of all the groups."""
    found = 0.0
    for i in range(len(groups)):
        found += moment(table, groups[i], weight_row(table), power, scores)
    return found


@inlined
def satterthwaite(trace: float, trace_of_square: float, most: float) -> float:
    """The degrees of freedom, which are `most` when all the contrasts have one design effect."""
    df = trace**2 / trace_of_square
    return max(df, 1.0) if df < most * (1 - NEGLIGIBLE) else most
