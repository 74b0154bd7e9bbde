"""How well a tree predicts: its confusion matrix, its risk and its ROC curve."""

from typing import NamedTuple

import numpy as np

from dtnb.analysis.evaluation import GroupedPredictions
from dtnb.analysis.rates import Focus, Z, estimate, sides
from dtnb.model import Model, Moments, variance
from dtnb.model.moments import ratio


class Measure(NamedTuple):
    """One figure with its standard error and its 95% interval."""

    estimate: float
    se: float
    low: float
    high: float


def confusion(model: Model, grouped: GroupedPredictions) -> Moments:
    """For each actual class, its cases by the class that they were predicted to have."""
    predicted = model.priors_and_costs.decide(grouped.forecasts)
    return grouped.cases.pooled(predicted, len(grouped.source.target.levels)).transposed()


def right_and_wrong(matrix: Moments) -> Moments:
    """For each actual class and then for all, the cases that were predicted rightly and wrongly."""
    classes = np.arange(len(matrix.moments))
    is_right = classes[:, None] == classes
    twice = matrix.reclassed(np.stack([is_right, ~is_right], axis=-1))[np.tile(classes, 2)]
    return twice.pooled(np.append(classes, np.full_like(classes, len(classes))), len(classes) + 1)


def risk(model: Model, grouped: GroupedPredictions) -> Measure:
    """The mean cost of a prediction under the priors, or the mean squared error of a scale."""
    priors_and_costs, grouped = model.priors_and_costs, grouped.under_priors(model)
    cases, weight = grouped.cases, grouped.source.whole.weight
    errors = priors_and_costs.errors(grouped.forecasts, cases)
    mean = max(float(variance.total(cases, errors).sum() / weight), 0)
    if priors_and_costs.priors is None:
        residuals = variance.centred(cases, errors, np.array(mean))
    else:  # priors fix each class's share, so only the errors within a class vary from sample to sample
        residuals = errors - np.nan_to_num(ratio((cases.counts * errors).sum(axis=0), cases.counts.sum(axis=0)))
    se = float(np.sqrt(variance.of_total(cases, residuals)) / weight)
    if model.target.is_scale or priors_and_costs.costs is not None:
        return Measure(mean, se, max(mean - Z * se, 0), mean + Z * se)
    _, low, high = estimate(right_and_wrong(confusion(model, grouped))[-1], 1)
    return Measure(mean, se, float(low), float(high))


def risk_of_root(model: Model, grouped: GroupedPredictions) -> float:
    """The risk of giving all these cases the prediction of the root."""
    return risk(model, GroupedPredictions(grouped.source, grouped.source.whole[None], model.forecasts[:1])).estimate


def roc(grouped: GroupedPredictions, focus: Focus) -> tuple[dict[str, np.ndarray], Measure]:
    """What calling a case the focus from each forecast share upwards would find, and the area under that."""
    thresholds, groups = grouped.ranked(focus.share)
    pairs = sides(groups, focus)
    running = pairs.counts.cumsum(axis=0)
    reached = ratio(running, running[-1])
    curve = {
        "threshold": thresholds,
        "n": groups.n,
        "cumulative_n": groups.n.cumsum(),
        "sensitivity": reached[:, 0],
        "specificity": 1 - reached[:, 1],
        "precision": running[:, 0] / running.sum(axis=1),
    }
    return curve, _area(pairs, reached)


def _area(pairs: Moments, reached: np.ndarray) -> Measure:
    """The chance that a case of the class outranks one outside it, with DeLong's variance, linearised for weights."""
    totals = pairs.counts.sum(axis=0)
    shares = ratio(pairs.counts, totals)
    above = reached - shares / 2
    placements = np.stack([1 - above[:, 1], above[:, 0]], axis=1)
    area = float(shares[:, 0] @ placements[:, 0])
    se = float(np.sqrt(variance.of_total(pairs, ratio(placements - area, totals))))
    low, high = np.clip([area - Z * se, area + Z * se], 0, 1).tolist()
    return Measure(area, se, low, high)
