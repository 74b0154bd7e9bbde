"""Whether some groups of cases differ in the target: chi-square for classes, row effects for an ordinal, F for a scale.

Survey weights get Rao and Scott's second-order correction. Each cell's design effect is its Σw² / Σw. From
those come the traces of Δ and Δ², where Δ is the matrix of design effects of the table's contrasts under
independence. The statistic has df = (tr Δ)² / tr Δ², and is scaled by df / tr Δ. Equal weights of any size thus
give exactly the classical test. Under a design, `rao_scott` finds Δ.

A small cell that happens to lack heavy cases looks both unusual and precise, which let noise through in 9% of
simulated tables. So tr Δ is never taken to be less than the table's margins imply.
"""

import math

import numpy as np

from dtnb.compiled import called, inlined, kernel
from dtnb.engine.design_tables import DEVIATIONS
from dtnb.methods.chaid.rao_scott import of_classes, of_means, welch_df
from dtnb.methods.chaid.row_effects import likelihood_ratio
from dtnb.methods.chaid.tables import (
    NEGLIGIBLE,
    PEARSON,
    ROW_EFFECTS,
    TOTAL,
    F,
    TestWorkspace,
    moment,
    satterthwaite,
    squares_row,
    total,
    total_moment,
    weight_row,
)
from dtnb.methods.chaid.tails import log_chi_square_tail, log_f_tail
from dtnb.model.moments import COUNT, WEIGHT, WEIGHT_SQUARED

Outcome = tuple[float, float, float, float]
"""The statistic, its two degrees of freedom (the second is NaN for chi-square), and the log of its p-value."""


@kernel
def significance(table: np.ndarray, groups: np.ndarray, test: int, room: TestWorkspace) -> Outcome:
    """Test the `groups` of a table."""
    if table.shape[1] >= DEVIATIONS:
        return _under_design(table, groups, test, room)
    if test == F:
        statistic, df, df2 = _f(table, groups, room.scores)
        return statistic, df, df2, log_f_tail(statistic, df, df2)
    if test == ROW_EFFECTS:
        trace, df, _ = _traces_of_means(table, groups, room.scores)
        statistic = likelihood_ratio(table, groups, room) * df / trace
    else:
        statistic, df = _chi_square(table, groups, test)
        if table.shape[1] > 1 and df > 0:
            whole = total(table, groups, WEIGHT, TOTAL)
            trace, trace_of_square = _traces(table, groups, whole, room.by_group)
            df = satterthwaite(trace, trace_of_square, df)
            statistic *= df / max(trace, _trace_by_margins(table, groups, whole))
    statistic = statistic if statistic > NEGLIGIBLE and df > 0 else 0.0
    return statistic, df, math.nan, log_chi_square_tail(statistic, df)


@called
def _under_design(table: np.ndarray, groups: np.ndarray, test: int, room: TestWorkspace) -> Outcome:
    """The statistic and its degrees of freedom are the published ones.

    They trust a group of three clusters as much as one of thirty, and a search would find the groups whose variance
    happens to look small. So after a search, the p-value rests on the groups' own clusters if those give fewer
    degrees of freedom, and on no less variance than independent cases would have.
    """
    whole = total(table, groups, WEIGHT, TOTAL)
    if test in (F, ROW_EFFECTS):
        between, within, noise = _sums_of_squares(table, groups, room.scores)
        statistic, least = between if between > noise else 0.0, noise * 1e-3
        if test == ROW_EFFECTS and statistic > 0:
            statistic = likelihood_ratio(table, groups, room) * (between + within) / whole
        plain = _traces_of_means(table, groups, room.scores)[0] * within / whole
        trace, df = of_means(table, groups, room)
    else:
        statistic, least = _chi_square(table, groups, test)[0], 1e-15 * whole
        plain = _trace_by_margins(table, groups, whole)
        trace, df = of_classes(table, groups, room)
    trace = max(trace, least)
    if not (statistic > NEGLIGIBLE * trace and df > 0 and room.df > 0):
        return 0.0, df, df * room.df, 0.0
    own, allowed = room.df, trace
    if room.is_searched:
        own = min(welch_df(table, groups), room.df)
        allowed = max(trace * (1 + 1 / own) / (1 + 1 / room.df), plain)  # few clusters lie too near their own mean
    return statistic / trace, df, df * room.df, log_f_tail(statistic / allowed, df, df * own)


@inlined
def _chi_square(table: np.ndarray, groups: np.ndarray, test: int) -> tuple[float, float]:
    """The statistic of the weighted counts, and its df. Classes that none of the groups has are left out."""
    row = weight_row(table)
    whole, statistic, classes = total(table, groups, row, TOTAL), 0.0, 0
    for column in range(table.shape[2] - 1):
        if total(table, groups, COUNT, column) == 0:
            continue
        classes += 1
        share = total(table, groups, row, column) / whole
        for i in range(len(groups)):
            observed, expected = table[groups[i], row, column], table[groups[i], row, TOTAL] * share
            if test == PEARSON:
                statistic += (observed - expected) ** 2 / expected
            elif observed > 0:
                statistic += 2 * observed * math.log(observed / expected)
    return statistic, float((len(groups) - 1) * (classes - 1))


@inlined
def _traces(table: np.ndarray, groups: np.ndarray, whole: float, across: np.ndarray) -> tuple[float, float]:
    """tr Δ and tr Δ². The square's double sum over cells falls into sums over cells, columns, rows and all."""
    trace = square = everything = 0.0
    across[: len(groups)] = 0
    for column in range(table.shape[2] - 1):
        if total(table, groups, COUNT, column) == 0:
            continue
        share, down = total(table, groups, WEIGHT, column) / whole, 0.0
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
        if total(table, groups, COUNT, column) > 0:
            weight = total(table, groups, WEIGHT, column)
            columns += (1 - weight / whole) * total(table, groups, WEIGHT_SQUARED, column) / weight
    return rows * columns * whole / total(table, groups, WEIGHT_SQUARED, TOTAL)


@inlined
def _effect(table: np.ndarray, group: int, column: int) -> float:
    """A cell's design effect, in units of weight. An empty cell takes its group's."""
    column = column if table[group, COUNT, column] > 0 else TOTAL
    return table[group, WEIGHT_SQUARED, column] / table[group, WEIGHT, column]


@inlined
def _f(table: np.ndarray, groups: np.ndarray, scores: np.ndarray) -> tuple[float, float, float]:
    """One-way analysis of variance."""
    between, within, noise = _sums_of_squares(table, groups, scores)
    trace, df, spare = _traces_of_means(table, groups, scores)
    df2 = spare * total(table, groups, weight_row(table), TOTAL) / total(table, groups, squares_row(table), TOTAL)
    if between <= noise or df2 < NEGLIGIBLE:
        return 0.0, df, df2
    return between / trace / (max(within, noise) / spare), df, df2


@inlined
def _sums_of_squares(table: np.ndarray, groups: np.ndarray, scores: np.ndarray) -> tuple[float, float, float]:
    """Those between the groups and within them, and the size of their rounding error."""
    row = weight_row(table)
    mean = total_moment(table, groups, 1, scores) / total(table, groups, row, TOTAL)
    between = within = squares = 0.0
    for i in range(len(groups)):
        weight = table[groups[i], row, TOTAL]
        first, second = moment(table, groups[i], row, 1, scores), moment(table, groups[i], row, 2, scores)
        between += (first - weight * mean) ** 2 / weight
        within, squares = within + (second - first**2 / weight), squares + second
    return between, within, 1e-12 * squares


@called
def _traces_of_means(table: np.ndarray, groups: np.ndarray, scores: np.ndarray) -> tuple[float, float, float]:
    """tr Δ of the groups' means, its df, and the weight that is left within the groups once their means are fitted.

    A group's design effect is Σw²e² / Σwe², with e measured from the grand mean.
    """
    row, squares = weight_row(table), squares_row(table)
    whole, noise = total(table, groups, row, TOTAL), 1e-9 * total_moment(table, groups, 2, scores)
    mean = total_moment(table, groups, 1, scores) / whole
    spare = trace = square = everything = 0.0
    for i in range(len(groups)):
        group, weight = groups[i], table[groups[i], row, TOTAL]
        effect, spread = table[group, squares, TOTAL] / weight, _about(table, group, row, mean, scores)
        spare += weight - effect
        if spread > noise:
            effect = _about(table, group, squares, mean, scores) / spread
        trace += (1 - weight / whole) * effect
        square += (1 - 2 * weight / whole) * effect**2
        everything += weight / whole * effect
    return trace, satterthwaite(trace, square + everything**2, len(groups) - 1.0), spare


@inlined
def _about(table: np.ndarray, group: int, row: int, mean: float, scores: np.ndarray) -> float:
    """A group's sum of squares about `mean`."""
    first, second = moment(table, group, row, 1, scores), moment(table, group, row, 2, scores)
    return second - 2 * mean * first + mean**2 * table[group, row, TOTAL]
