"""Keeping respondents out of a saved tree. Its totals are aggregates, but those of a few cases are not."""

import math
from dataclasses import replace

import numpy as np

from dtnb.model.disclosure import check_anonymous, identifies, is_few
from dtnb.model.model import Model, Pruning
from dtnb.model.moments import WEIGHT, DesignSums, Moments, ratio
from dtnb.model.tree_arrays import Stop, TreeArrays
from dtnb.survey.notes import Notice

OF_MEANS_ALONE = ("improvement", "smaller_child")  # statistics that tell nothing of the spread within a child


def redact(model: Model, under: float) -> Model:
    """The model without what could single out a respondent and is not needed to predict or to draw."""
    check_anonymous(model, "a saved tree")
    if (small := _small_leaves(model.arrays, under)).any():
        model = _without_spread(model, small, under)
    pruning = model.pruning and _shortened(model.pruning, model, under)
    used = {*model.arrays.used, *(pruning.full.used if pruning else ())}
    predictors = tuple(
        variable if i in used else replace(variable, levels=(), labels={}, off_scale=())
        for i, variable in enumerate(model.predictors)
    )
    unseen = {v.name: model.info.unseen[v.name] for v in predictors if v.levels and v.name in model.info.unseen}
    return replace(model, predictors=predictors, pruning=pruning, info=replace(model.info, unseen=unseen))


def _small_leaves(arrays: TreeArrays, under: float) -> np.ndarray:
    """The leaves whose sums of powers would tell more than their mean does: in the end, each value."""
    n = arrays.sums.n
    return arrays.is_leaf & is_few(n, under) & (n > 1) & (arrays.sums.centre is not None)


def _masked(arrays: TreeArrays, small: np.ndarray) -> Moments:
    """The totals, had each `small` leaf's values been normal about its mean, with the variance of the other leaves.

    The nodes above are added up anew, so no subtraction brings back what was taken out. Sizes and means stay exact.
    """
    sums = arrays.sums
    others = arrays.is_leaf & ~small & (sums.n > 1)
    variance = np.nan_to_num(ratio(sums.variance[others] @ sums.weight[others], sums.weight[others].sum()))
    mean = sums.moments[small, WEIGHT, 1] / sums.weight[small]
    square = mean**2
    third, fourth = mean * (square + 3 * variance), square**2 + 6 * square * variance + 3 * variance**2
    normal = np.column_stack([np.ones_like(mean), mean, square + variance, third, fourth])
    above = np.flatnonzero(_holding(arrays, small) & ~small)[::-1]

    def mask(totals: np.ndarray) -> np.ndarray:
        """For totals [node, any, power]."""
        changed = totals.copy()
        changed[small] = totals[small, :, :1] * normal[:, None, :]
        for node in above:
            changed[node, :, 1:] = changed[arrays.first[node] :][: arrays.splits.arity[node], :, 1:].sum(axis=0)
        return changed

    moments, design = mask(sums.moments), sums.design
    moments[:, WEIGHT, 1] = sums.moments[:, WEIGHT, 1]
    design = design and DesignSums(mask(design.squares[:, None])[:, 0], mask(design.deviations), design.df)
    return Moments(moments, sums.centre, design)


def _holding(arrays: TreeArrays, leaves: np.ndarray) -> np.ndarray:
    """Whether each node is one of these leaves, or is above one."""
    holds = leaves.copy()
    for level in reversed(arrays.levels[1:]):
        holds[arrays.parent[level][holds[level]]] = True
    return holds


def _without_spread(model: Model, small: np.ndarray, under: float) -> Model:
    """The spread in small leaves shows in their totals, in test statistics, in being pure, and in pruning's risks."""
    arrays, statistics = model.arrays, model.arrays.splits.statistics.copy()
    telling = [i for i, name in enumerate(model.info.statistics[: statistics.shape[2]]) if name not in OF_MEANS_ALONE]
    statistics[np.flatnonzero(_holding(arrays, small))[:, None], 0, np.array(telling, int)] = np.nan
    stop = np.where(small & (arrays.stop == Stop.PURE), np.int8(Stop.MIN_CHILD), arrays.stop)
    arrays = TreeArrays(arrays.splits._replace(statistics=statistics), _masked(arrays, small), stop)
    notices = tuple(dict.fromkeys([*model.info.notices, Notice.SPREAD_WITHHELD(n=math.ceil(under))]))
    return replace(model, arrays=arrays, pruning=None, info=replace(model.info, notices=notices))


def _shortened(steps: Pruning, model: Model, under: float) -> Pruning:
    """The whole table of steps, but the nodes only of the trees before the first that would single someone out."""
    full = steps.full
    identifying = [i for i, variable in enumerate(model.predictors) if identifies(variable, model)]
    telling = np.isin(full.splits.variable, identifying).any(axis=1) & ~full.is_leaf
    telling[full.parent[is_few(full.sums.n, under)]] = True
    telling &= steps.critical <= steps.alpha[steps.chosen]
    if not telling.any():
        return steps
    step = int(np.count_nonzero(steps.alpha >= steps.critical[telling].max())) - 1
    kept = steps.critical[full.parent] > steps.alpha[step]
    kept[0] = True
    return replace(steps, full=steps.subtree(step), critical=steps.critical[kept])
