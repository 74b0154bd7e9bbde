"""Rao and Scott's (1984) second-order F test under strata, clusters or replicate weights, as R's `svychisq` has it.

The table's contrasts are scaled to be independent in a simple sample. The products of their deviations are then Δ,
the matrix of design effects. A statistic over tr Δ is an F with (tr Δ)² / tr Δ² degrees of freedom.
"""

import math

import numpy as np

from dtnb.compiled import called, inlined
from dtnb.engine.design_tables import DEVIATIONS, FREEDOM
from dtnb.methods.chaid.tables import TOTAL, TestWorkspace, moment, satterthwaite, total
from dtnb.model.moments import COUNT, WEIGHT


@called
def of_classes(table: np.ndarray, groups: np.ndarray, room: TestWorkspace) -> tuple[float, float]:
    """tr Δ and the degrees of freedom, from the log odds ratios against the first group and the first class."""
    present, classes = room.by_class[0], 0
    for column in range(table.shape[2] - 1):
        if total(table, groups, COUNT, column) > 0:
            present[classes] = column
            classes += 1
    count, first, whole = (len(groups) - 1) * (classes - 1), int(present[0]), total(table, groups, WEIGHT, TOTAL)
    for one in range(count):
        group, column = groups[1 + one // (classes - 1)], int(present[1 + one % (classes - 1)])
        for other in range(one + 1):  # the covariance in a simple sample: 1 / weight, over the cells that they share
            same_group, same_class = one // (classes - 1) == other // (classes - 1), (one - other) % (classes - 1) == 0
            room.metric[one, other] = (
                _inverse(table, groups[0], first)
                + (_inverse(table, group, first) if same_group else 0.0)
                + (_inverse(table, groups[0], column) if same_class else 0.0)
                + (_inverse(table, group, column) if one == other else 0.0)
            )
        for direction in range(room.contrasts.shape[1]):
            row = DEVIATIONS + direction
            overall = total(table, groups, row, TOTAL) / whole
            room.contrasts[one, direction] = (
                _relative(table, group, row, column, overall)
                - _relative(table, group, row, first, overall)
                - _relative(table, groups[0], row, column, overall)
                + _relative(table, groups[0], row, first, overall)
            )
    rank = _whiten(room.metric, room.contrasts, count)
    trace, df = _traces(room.contrasts, count, float(count))
    return trace * count / max(rank, 1), df


@called
def of_means(table: np.ndarray, groups: np.ndarray, room: TestWorkspace) -> tuple[float, float]:
    """What the sum of squares between the groups' means would be by chance, and its degrees of freedom."""
    whole = total(table, groups, WEIGHT, TOTAL)
    for i in range(len(groups)):
        room.by_group[i] = moment(table, groups[i], WEIGHT, 1, room.scores) / table[groups[i], WEIGHT, TOTAL]
    for direction in range(room.contrasts.shape[1]):
        row, overall = DEVIATIONS + direction, 0.0
        for i in range(len(groups)):
            residual = moment(table, groups[i], row, 1, room.scores) - room.by_group[i] * table[groups[i], row, TOTAL]
            room.contrasts[i, direction] = residual
            overall += residual / whole
        for i in range(len(groups)):
            weight = table[groups[i], WEIGHT, TOTAL]
            room.contrasts[i, direction] = (room.contrasts[i, direction] - weight * overall) / math.sqrt(weight)
    return _traces(room.contrasts, len(groups), len(groups) - 1.0)


@inlined
def welch_df(table: np.ndarray, groups: np.ndarray) -> float:
    """The degrees of freedom that the groups' own clusters give their comparison. A small group counts most."""
    whole, trace, spread = total(table, groups, WEIGHT, TOTAL), 0.0, 0.0
    for i in range(len(groups)):
        part = 1 - table[groups[i], WEIGHT, TOTAL] / whole
        trace, spread = trace + part, spread + part**2 / table[groups[i], FREEDOM, TOTAL]
    return trace**2 / spread


@inlined
def _inverse(table: np.ndarray, group: int, column: int) -> float:
    return 1 / table[group, WEIGHT, column] if table[group, COUNT, column] > 1e-9 else 0.0


@inlined
def _relative(table: np.ndarray, group: int, row: int, column: int, overall: float) -> float:
    """The deviation of the log of a cell's share of the table; 0 for an empty cell."""
    return (table[group, row, column] - overall * table[group, WEIGHT, column]) * _inverse(table, group, column)


@inlined
def _whiten(metric: np.ndarray, contrasts: np.ndarray, count: int) -> int:
    """Divide the contrasts by the Cholesky factor of `metric`, in place. Return how many empty cells have left."""
    rank = 0
    for one in range(count):
        size = metric[one, one]
        for other in range(one):
            for earlier in range(other):
                metric[one, other] -= metric[one, earlier] * metric[other, earlier]
            metric[one, other] *= metric[other, other]  # the diagonal holds its own inverse, or 0
            metric[one, one] -= metric[one, other] ** 2
            for direction in range(contrasts.shape[1]):
                contrasts[one, direction] -= metric[one, other] * contrasts[other, direction]
        if metric[one, one] > 1e-9 * size:
            metric[one, one], rank = 1 / math.sqrt(metric[one, one]), rank + 1
        else:
            metric[one, one] = 0
        for direction in range(contrasts.shape[1]):
            contrasts[one, direction] *= metric[one, one]
    return rank


@inlined
def _traces(contrasts: np.ndarray, count: int, most: float) -> tuple[float, float]:
    trace = square = 0.0
    for one in range(count):
        for other in range(one + 1):
            product = 0.0
            for direction in range(contrasts.shape[1]):
                product += contrasts[one, direction] * contrasts[other, direction]
            trace += product if one == other else 0.0
            square += product**2 if one == other else 2 * product**2
    return trace, satterthwaite(trace, square, most)
