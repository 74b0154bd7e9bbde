"""From the rows of a sample with a design to how the totals of its groups vary."""

from dataclasses import replace

import numpy as np

from dtnb.engine.interface import Rows
from dtnb.engine.memory.grouping import Grouping
from dtnb.model import variance
from dtnb.model.moments import WEIGHT, WEIGHT_SQUARED, DesignSums, Moments, ratio
from dtnb.model.tree_arrays import TreeArrays
from dtnb.survey.design import Design, Entries, Linearised, Matrix, Replicated, added_up

POWERS = 3  # of a scale target that have deviations: a squared error needs y to the second
MOST_CELLS = 600  # groups x classes whose whole covariance is kept; beyond that, each group keeps its design effect


def with_design(
    sums: Moments, design: Design | None, rows: Rows, grouping: Grouping, arrays: TreeArrays | None = None
) -> Moments:
    """The totals of `rows.y` in some groups, with what the design adds to them.

    With `arrays` the groups are a tree's nodes, and `grouping` has each row in its leaf alone.
    """
    if design is None:
        return sums
    entries, width = entries_of(sums, rows, grouping)
    within = _within(grouping.groups, arrays)
    df = design.df(design.members(entries.row, entries.cell // width, grouping.groups) @ within, sums.n)
    squares, features = sums.moments[:, WEIGHT_SQUARED], sums.moments.shape[-1]
    is_filled = np.bincount(entries.cell, minlength=entries.cells) > 0
    cells, cell = np.flatnonzero(is_filled), (is_filled.cumsum() - 1)[entries.cell]
    if isinstance(design, Linearised) and len(cells) > MOST_CELLS:
        effects = _design_effects(sums, design, entries, None if arrays is None else within)
        effects = np.where((df < 1) & (arrays is not None), np.fmax(effects, 1), effects)
        return replace(sums, design=DesignSums(squares * effects[:, None], np.zeros((len(df), 0, features)), df))
    found = design.deviations(entries._replace(cell=cell, cells=len(cells)))
    deviations = np.zeros((grouping.groups, len(found), features))
    deviations[cells // width, :, cells % width] = found.T
    deviations = (within.T @ deviations.reshape(len(df), -1)).reshape(deviations.shape)
    if isinstance(design, Replicated):
        deviations = _mixed(of_ratios(design, deviations, sums))
    return replace(sums, design=DesignSums(np.zeros_like(squares), deviations, df))


def entries_of(sums: Moments, rows: Rows, grouping: Grouping) -> tuple[Entries, int]:
    """What each row adds to the weighted totals of the cells [group, feature], and the number of features."""
    y = rows.y[grouping.row]
    kept = y >= 0 if sums.centre is None else np.isfinite(y)
    row, group, y = grouping.row[kept], grouping.group[kept], y[kept]
    amount = grouping.count[kept] if rows.weights is None else grouping.count[kept] * rows.weights[row]
    if sums.centre is None:
        width = sums.moments.shape[-1]
        return Entries(row, group * width + y.astype(np.int64), amount, grouping.groups * width, rows.counts), width
    cell = (group * POWERS + np.arange(POWERS)[:, None]).ravel()
    amounts = np.concatenate([amount, amount * (y - sums.centre), amount * (y - sums.centre) ** 2])
    return Entries(np.tile(row, POWERS), cell, amounts, grouping.groups * POWERS, rows.counts), POWERS


def of_ratios(design: Replicated, deviations: np.ndarray, sums: Moments) -> np.ndarray:
    """Deviations of totals, altered so that linearising them gives each replicate's own shares or mean exactly.

    A replicate that leaves a group empty says nothing about it.
    """
    weight = deviations.sum(axis=-1) if sums.centre is None else deviations[..., 0]
    means = np.nan_to_num(ratio(sums.moments[:, WEIGHT], sums.weight[:, None]))
    if sums.centre is not None:
        means[:, POWERS:] = 0
    by_size = weight[..., None] * means[:, None]
    size = 1 + ratio(weight, sums.weight[:, None] * np.sqrt(design.scales))
    return by_size + np.nan_to_num(ratio(deviations - by_size, np.where(size > 1e-9, size, 0)[..., None]))


def _mixed(deviations: np.ndarray) -> np.ndarray:
    """The same covariance in other directions. A jackknife's own would give one cluster's answers away."""
    groups, replicates, features = deviations.shape
    rotated = np.asarray(np.linalg.qr(deviations.swapaxes(0, 1).reshape(replicates, -1), mode="r"))
    return rotated.reshape(len(rotated), groups, features).swapaxes(0, 1)


def _within(count: int, arrays: TreeArrays | None) -> Matrix:
    """[group, group]: 1 if the first is the second or, in a tree, lies below it."""
    lower, upper = [np.arange(count)], [np.arange(count)]
    while arrays is not None and (climbing := upper[-1] > 0).any():
        lower.append(lower[-1][climbing])
        upper.append(arrays.parent[upper[-1][climbing]])
    return added_up(np.ones(sum(map(len, lower))), np.concatenate(lower), np.concatenate(upper), (count, count))


def _design_effects(sums: Moments, design: Linearised, entries: Entries, within: Matrix | None) -> np.ndarray:
    """The design effect on each node's mean, or on its commonest class. Groups that are no tree share their total's."""
    if within is None:
        within, sums = np.ones((len(sums.n), 1)), sums.total()[None]
    width = entries.cells // within.shape[0]
    values = np.tile(variance.Y, (len(sums.n), 1)) if sums.centre is not None else np.eye(width)[sums.counts.argmax(1)]
    residuals = variance.centred(sums, values, np.nan_to_num(ratio(variance.total(sums, values), sums.weight)))
    leaf, node = within.nonzero()
    places = (leaf[:, None] * width + np.arange(width)).ravel(), np.repeat(node, width)
    totals = design.unit_totals(entries) @ added_up(residuals[node].ravel(), *places, (entries.cells, len(sums.n)))
    actual = np.maximum(design.coefficients @ (totals * totals), 0)
    return np.nan_to_num(ratio(actual, variance.of_mean(sums, values) * sums.weight**2), nan=1.0)
