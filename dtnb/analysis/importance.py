"""How much each predictor does for a tree, from the totals of its nodes alone."""

import numpy as np

from dtnb.methods import registry
from dtnb.methods.description import Statistic
from dtnb.model import Model, Moments
from dtnb.model.moments import ratio
from dtnb.model.split import SURROGATE_STATISTICS
from dtnb.text.words import Words


def importance(model: Model) -> dict[str, np.ndarray]:
    """By predictor: its splits, their improvement, and that of the splits it imitates times its adjusted agreement."""
    inner, count = ~model.arrays.is_leaf, len(model.predictors)
    variables, statistics = model.arrays.splits.variable[inner], model.arrays.splits.statistics[inner]
    improvement = improvements(model)[inner]
    node, test = np.nonzero(variables[:, 1:] >= 0)
    agreement = statistics[node, test + 1, SURROGATE_STATISTICS.index("adjusted")] if len(node) else 0
    return {
        "splits": np.bincount(variables[:, 0], minlength=count),
        "as_primary": np.bincount(variables[:, 0], improvement, count).astype(float),
        "as_surrogate": np.bincount(
            variables[node, test + 1], improvement[node] * np.nan_to_num(agreement), count
        ).astype(float),
    }


def criterion(model: Model, say: Words) -> Statistic | None:
    """The method's statistic that adds up over splits. Without one, the fall in Gini impurity or variance serves."""
    names, known = model.info.statistics, model.arrays.splits.statistics[~model.arrays.is_leaf, 0]
    for statistic in registry.describe(model, say).statistics:
        if statistic.importance and statistic.name in names:  # a tree from another program may not have its values
            return None if len(known) and np.isnan(known[:, names.index(statistic.name)]).any() else statistic
    return None


def improvements(model: Model) -> np.ndarray:
    """By position, what the node's split does by the tree's `criterion`, for the sample as a whole."""
    arrays, statistic = model.arrays, criterion(model, Words())
    if statistic and len(arrays) > 1:
        own = arrays.splits.statistics[:, 0, model.info.statistics.index(statistic.name)]
        if statistic.importance == "per_sample":
            return own
        return np.maximum(own, 0) * arrays.sums.weight / arrays.sums.weight[0]
    impurity = np.nan_to_num(_impurity(model, arrays.sums)) / arrays.sums.weight[0]
    return np.maximum(impurity - np.bincount(arrays.parent[1:], impurity[1:], len(arrays)), 0)


def _impurity(model: Model, nodes: Moments) -> np.ndarray:
    """Each node's impurity under the priors, times its weight."""
    if model.target.is_scale:
        return nodes.weight * nodes.variance
    counts = nodes.counts * model.priors_and_costs.factors(nodes[0])
    return counts.sum(axis=1) - ratio((counts**2).sum(axis=1), counts.sum(axis=1))


def share_held(model: Model) -> float | None:
    """The part of what all the predictors can explain that the segments hold, if the method knows the former.

    >>> share_held(dtnb.segment(survey, "NEWSCHAN").model) > 0.8, share_held(tree.model)
    (True, None)
    """
    if not model.info.explainable:
        return model.info.explainable
    sums, leaves = model.arrays.sums, model.arrays.is_leaf
    forecasts = model.forecasts.reshape(len(leaves), -1)
    departures = (forecasts - forecasts[0]) * (sums.weight * leaves)[:, None]
    by_segment, weights = model.by_segment(departures), model.by_segment(sums.weight)
    between = np.nansum(ratio((by_segment**2).sum(axis=1), weights))
    return min(float(between / _impurity(model, sums[:1])[0] / model.info.explainable), 1.0)
