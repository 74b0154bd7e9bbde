"""Whether some groups of cases differ in the target: chi-square for classes, F for a scale.

A table is `[group, plane, feature]` as in `Histograms`, with one more feature at the end for the group's total.

Survey weights get Rao and Scott's second-order correction. Each cell's design effect is its Σw² / Σw. From
those come the traces of Δ and Δ², where Δ is the matrix of design effects of the table's contrasts under
independence. The statistic has df = (tr Δ)² / tr Δ², and is scaled by df / tr Δ. Equal weights of any size thus
give exactly the classical test.

A small cell that happens to lack heavy cases looks both unusual and precise, which let noise through in 9% of
simulated tables. So tr Δ is never taken to be less than the table's margins imply.
"""

import math

import numpy as np

from dtnb.compiled import inlined, kernel
from dtnb.methods.chaid.tails import log_chi_square_tail, log_f_tail
from dtnb.model.moments import COUNT, WEIGHT, WEIGHT_SQUARED

PEARSON, LIKELIHOOD, F = 0, 1, 2
TOTAL = -1
NEGLIGIBLE = 1e-9  # a statistic below this is the rounding error of zero

Outcome = tuple[float, float, float, float]
"""The statistic, its two degrees of freedom (the second is NaN for chi-square), and the log of its p-value."""


@kernel
def significance(table: np.ndarray, groups: np.ndarray, test: int, scratch: np.ndarray) -> Outcome:
    """Test the `groups` of a table. `scratch` has room for a number a group."""
    if test == F:
        statistic, df, df2 = _f(table, groups)
        return statistic, df, df2, log_f_tail(statistic, df, df2)
    statistic, df = _chi_square(table, groups, test, scratch)
    return statistic, df, math.nan, log_chi_square_tail(statistic, df)


@inlined
def weights_plane(table: np.ndarray) -> int:
    """The plane of weighted sums, which without weights is that of the counts."""
    return min(WEIGHT, table.shape[1] - 1)


@inlined
def _total(table: np.ndarray, groups: np.ndarray, plane: int, feature: int) -> float:
    total = 0.0
    for i in range(len(groups)):
        total += table[groups[i], plane, feature]
    return total


@inlined
def _chi_square(table: np.ndarray, groups: np.ndarray, test: int, scratch: np.ndarray) -> tuple[float, float]:
    """Classes that none of the groups has are left out of the table."""
    plane = weights_plane(table)
    whole, statistic, classes = _total(table, groups, plane, TOTAL), 0.0, 0
    for column in range(table.shape[2] - 1):
        if _total(table, groups, COUNT, column) == 0:
            continue
        classes += 1
        share = _total(table, groups, plane, column) / whole
        for i in range(len(groups)):
            observed, expected = table[groups[i], plane, column], table[groups[i], plane, TOTAL] * share
            if test == PEARSON:
                statistic += (observed - expected) ** 2 / expected
            elif observed > 0:
                statistic += 2 * observed * math.log(observed / expected)
    df = float((len(groups) - 1) * (classes - 1))
    if plane == WEIGHT and df > 0:
        trace, trace_of_square = _traces(table, groups, whole, scratch)
        df = _satterthwaite(trace, trace_of_square, df)
        statistic *= df / max(trace, _trace_by_margins(table, groups, whole))
    return statistic if statistic > NEGLIGIBLE and df > 0 else 0.0, df


@inlined
def _traces(table: np.ndarray, groups: np.ndarray, whole: float, across: np.ndarray) -> tuple[float, float]:
    """tr Δ and tr Δ². The square's double sum over cells falls into sums over cells, columns, rows and all."""
    trace = square = everything = 0.0
    across[: len(groups)] = 0
    for column in range(table.shape[2] - 1):
        if _total(table, groups, COUNT, column) == 0:
            continue
        share, down = _total(table, groups, WEIGHT, column) / whole, 0.0
        for i in range(len(groups)):
            part, effect = table[groups[i], WEIGHT, TOTAL] / whole, _effect(table, groups[i], column)
            trace += (1 - part) * (1 - share) * effect
            square += (1 - 2 * part) * (1 - 2 * share) * effect**2
            down += part * effect
            across[i] += share * effect
        square += (1 - 2 * share) * down**2
        everything += share * down
    for i in range(len(groups)):
        square += (1 - 2 * table[groups[i], WEIGHT, TOTAL] / whole) * across[i] ** 2
    return trace, square + everything**2


@inlined
def _trace_by_margins(table: np.ndarray, groups: np.ndarray, whole: float) -> float:
    """tr Δ if each cell's design effect is its row's times its column's, over the table's."""
    rows = columns = 0.0
    for i in range(len(groups)):
        rows += (1 - table[groups[i], WEIGHT, TOTAL] / whole) * _effect(table, groups[i], TOTAL)
    for column in range(table.shape[2] - 1):
        if _total(table, groups, COUNT, column) > 0:
            weight = _total(table, groups, WEIGHT, column)
            columns += (1 - weight / whole) * _total(table, groups, WEIGHT_SQUARED, column) / weight
    return rows * columns * whole / _total(table, groups, WEIGHT_SQUARED, TOTAL)


@inlined
def _effect(table: np.ndarray, group: int, column: int) -> float:
    """A cell's design effect, in units of weight. An empty cell takes its group's."""
    column = column if table[group, COUNT, column] > 0 else TOTAL
    return table[group, WEIGHT_SQUARED, column] / table[group, WEIGHT, column]


@inlined
def _satterthwaite(trace: float, trace_of_square: float, most: float) -> float:
    """The degrees of freedom, which are `most` when all the contrasts have one design effect."""
    df = trace**2 / trace_of_square
    return max(df, 1.0) if df < most * (1 - NEGLIGIBLE) else most


@inlined
def _f(table: np.ndarray, groups: np.ndarray) -> tuple[float, float, float]:
    """One-way analysis of variance. A group's design effect is Σw²e² / Σwe², with e measured from the grand mean."""
    plane, squares = weights_plane(table), table.shape[1] - 1
    whole, noise = _total(table, groups, plane, TOTAL), 1e-12 * _total(table, groups, plane, 2)
    mean = _total(table, groups, plane, 1) / whole
    between = within = spare = trace = square = everything = 0.0
    for i in range(len(groups)):
        group = groups[i]
        weight, first = table[group, plane, TOTAL], table[group, plane, 1]
        between += (first - weight * mean) ** 2 / weight
        within += table[group, plane, 2] - first**2 / weight
        effect, spread = table[group, squares, TOTAL] / weight, _about(table, group, plane, mean)
        spare += weight - effect
        if spread > 1e3 * noise:
            effect = _about(table, group, squares, mean) / spread
        trace += (1 - weight / whole) * effect
        square += (1 - 2 * weight / whole) * effect**2
        everything += weight / whole * effect
    df = _satterthwaite(trace, square + everything**2, len(groups) - 1.0)
    df2 = spare * whole / _total(table, groups, squares, TOTAL)
    if between <= noise or df2 < NEGLIGIBLE:
        return 0.0, df, df2
    return between / trace / (max(within, noise) / spare), df, df2


@inlined
def _about(table: np.ndarray, group: int, plane: int, mean: float) -> float:
    """A group's sum of squares about `mean`."""
    return table[group, plane, 2] - 2 * mean * table[group, plane, 1] + mean**2 * table[group, plane, 0]
