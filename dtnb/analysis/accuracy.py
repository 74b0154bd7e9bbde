"""How well a tree predicts: its confusion matrix, its risk and its ROC curve."""

from typing import NamedTuple

import numpy as np

from dtnb.analysis.evaluation import GroupedPredictions
from dtnb.analysis.rates import Z, estimate
from dtnb.model import Model, Moments
from dtnb.model.moments import WEIGHT_SQUARED, ratio


class Measure(NamedTuple):
    """One figure with its standard error and its 95% interval."""

    estimate: float
    se: float
    low: float
    high: float


def confusion(model: Model, grouped: GroupedPredictions) -> Moments:
    """For each actual class, its cases by the class that they were predicted to have."""
    classes = len(grouped.source.target.levels)
    by_prediction = np.zeros((classes, 3, classes))
    np.add.at(by_prediction, model.priors_and_costs.decide(grouped.forecasts), grouped.cases.moments)
    return Moments(by_prediction.transpose(2, 1, 0))


def right_and_wrong(matrix: Moments) -> Moments:
    """For each actual class and then for all, the cases that were predicted rightly and wrongly."""
    is_right = np.eye(len(matrix.moments))[:, None, :]
    pairs = np.stack([(matrix.moments * cells).sum(axis=-1) for cells in (is_right, 1 - is_right)], axis=-1)
    return Moments(np.concatenate([pairs, pairs.sum(axis=0, keepdims=True)]))


def risk(model: Model, grouped: GroupedPredictions) -> Measure:
    """The mean cost of a prediction under the priors, or the mean squared error of a scale."""
    priors_and_costs, whole = model.priors_and_costs, grouped.source.whole
    mean, se = map(
        float,
        priors_and_costs.risk(priors_and_costs.losses(grouped.forecasts, grouped.cases, whole).sum(axis=0), whole),
    )
    if priors_and_costs.priors is not None:
        se = _se_within_classes(model, grouped.under_priors(model))
    if model.target.is_scale or priors_and_costs.costs is not None:
        return Measure(mean, se, max(mean - Z * se, 0), mean + Z * se)
    _, low, high = estimate(right_and_wrong(confusion(model, grouped.under_priors(model)))[-1], 1)
    return Measure(mean, se, float(low), float(high))


def _se_within_classes(model: Model, grouped: GroupedPredictions) -> float:
    """Priors fix each class's share, so only the costs within a class vary from sample to sample."""
    matrix = confusion(model, grouped)
    costs = model.priors_and_costs.cost_matrix(len(matrix.moments))
    means = (np.nan_to_num(matrix.shares) * costs).sum(axis=1, keepdims=True)
    return float(np.sqrt((matrix.moments[:, WEIGHT_SQUARED] * (costs - means) ** 2).sum()) / matrix.weight.sum())


def risk_of_root(model: Model, grouped: GroupedPredictions) -> float:
    """The risk of giving all these cases the prediction of the root."""
    return risk(model, GroupedPredictions(grouped.source, grouped.source.whole[None], model.forecasts[:1])).estimate


def roc(grouped: GroupedPredictions, focus: int) -> tuple[dict[str, np.ndarray], Measure]:
    """What calling a case the focus class from each forecast share upwards would find, and the area under that."""
    thresholds, groups = grouped.ranked(lambda forecasts: forecasts[:, focus])
    inside, outside = groups.moments[..., focus], np.delete(groups.moments, focus, axis=-1).sum(axis=-1)
    sides = Moments(np.stack([inside, outside], axis=-1))
    running = sides.counts.cumsum(axis=0)
    reached = ratio(running, running[-1])
    curve = {
        "threshold": thresholds,
        "n": groups.n,
        "cumulative_n": groups.n.cumsum(),
        "sensitivity": reached[:, 0],
        "specificity": 1 - reached[:, 1],
        "precision": running[:, 0] / running.sum(axis=1),
    }
    return curve, _area(sides, reached)


def _area(sides: Moments, reached: np.ndarray) -> Measure:
    """The chance that a case of the class outranks one outside it, with DeLong's variance, linearised for weights."""
    totals = sides.counts.sum(axis=0)
    shares = ratio(sides.counts, totals)
    above = reached - shares / 2
    placements = np.stack([1 - above[:, 1], above[:, 0]], axis=1)
    area = float(shares[:, 0] @ placements[:, 0])
    se = float(np.sqrt(ratio(sides.moments[:, WEIGHT_SQUARED] * (placements - area) ** 2, totals**2).sum()))
    low, high = np.clip([area - Z * se, area + Z * se], 0, 1).tolist()
    return Measure(area, se, low, high)
