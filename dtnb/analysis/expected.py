"""What each node's rate or mean is likely to be in the population, allowing for the search that found the node.

A split is chosen because its branches differ most in this sample, so part of their difference is luck. Each
split's differences are shrunk by how its chi-square compares with what the same search would find in pure noise,
and added up from the root. Only the tree's totals are read: nothing is refitted.
"""

from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from dtnb.model import Model, Moments, variance
from dtnb.model.moments import WEIGHT, ratio

LEVEL = 0.05
CUTS_OF_A_SCALE = 20  # neighbouring cuts give much the same split, so a scale counts as this many bins at most
TYPICAL = 0.5  # the number of chance splits that the search is expected to find above the chi-square that is halved
STEEPNESS = 2.0


class Evidence(NamedTuple):
    """By node, how its split stands against chance."""

    kept: np.ndarray
    """The part of the differences among its branches that is expected to hold."""
    p: np.ndarray
    """The chance that the search would find as strong a split in noise; NaN for a leaf."""


_known: WeakKeyDictionary[Model, tuple[Evidence, Moments]] = WeakKeyDictionary()


def training_sums(model: Model) -> Moments:
    """The totals of each node, together with those to expect."""
    return _assessed(model)[1]


def are_training_sums(model: Model, sums: Moments) -> bool:
    """Whether some data's totals by node are the tree's own, so that it is the data that chose the splits."""
    known = model.arrays.sums.moments
    return sums.moments.shape == known.shape and np.allclose(sums.moments, known, rtol=1e-9, atol=0)


def expected_forecasts(model: Model) -> np.ndarray:
    """By node, the mean or the class shares to expect."""
    sums = training_sums(model).as_expected()
    return np.nan_to_num(sums.mean if model.target.is_scale else sums.shares)


def with_expected(groups: Moments, forecasts: np.ndarray) -> Moments:
    """The groups, with the totals that they would have at these means or class shares."""
    if groups.centre is None:
        return replace(groups, expected=forecasts * groups.weight[:, None])
    totals = groups.moments[:, WEIGHT].copy()
    totals[:, 1] = (forecasts - groups.centre) * groups.weight
    return replace(groups, expected=totals)


def could_be_chance(model: Model) -> np.ndarray:
    """By node, whether it has a split that a search of so many predictors could well have found in noise."""
    return _assessed(model)[0].p > LEVEL


def _assessed(model: Model) -> tuple[Evidence, Moments]:
    if model not in _known:
        evidence, sums = _evidence(model), model.arrays.sums
        if model.expected is not None:
            sums = with_expected(sums, model.expected)
        elif (evidence.kept < 1).any():
            sums = with_expected(sums, _shrunk(model, evidence.kept))
        _known[model] = evidence, sums
    return _known[model]


def _evidence(model: Model) -> Evidence:
    from scipy.special import chdtrc, chdtri

    kept, p = np.ones(len(model.arrays)), np.full(len(model.arrays), np.nan)
    if not len(split := np.flatnonzero(~model.arrays.is_leaf)):
        return Evidence(kept, p)
    statistic, df, classes = (values[split] for values in _chi_squares(model))
    is_stated = np.isin(model.ids[split], list(model.stated))
    groupings, answers = _groupings(model, split)
    tries = np.where(is_stated, 1, len(model.predictors) * groupings)
    unmerged = (answers - 1) * (classes - 1)  # no grouping has a larger chi-square than all the answers apart
    p[split] = np.fmin(tries * chdtrc(df, statistic), len(model.predictors) * chdtrc(unmerged, statistic))
    by_chance = np.fmin(chdtri(df, TYPICAL / tries), chdtri(unmerged, TYPICAL / len(model.predictors)))
    kept[split] = np.where(is_stated, 1, -np.expm1(-np.log(2) * (statistic / by_chance) ** STEEPNESS))
    return Evidence(kept, np.minimum(p, 1))


def _chi_squares(model: Model) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """By node, the likelihood ratio among its branches over their design effect, its df, and the classes in it."""
    from scipy.special import xlogy

    sums, parent = model.arrays.sums, model.arrays.parent[1:]
    children, parents = sums[1:], sums[parent]

    def by_node(values: np.ndarray) -> np.ndarray:
        return np.bincount(parent, np.nan_to_num(values), len(model.arrays))

    branches = by_node(children.n > 0)
    if model.target.is_scale:
        values, spreads, classes = variance.Y[None], parents.variance[None], np.full(len(model.arrays), 2)
        left = np.fmax(ratio(by_node(children.weight * children.variance), sums.weight * sums.variance), 1e-3)
        statistic = -np.log(left.clip(max=1)) * sums.weight * np.fmax(1 - ratio(branches + 1, sums.effective_n), 0)
    else:
        values, spreads, classes = np.eye(sums.counts.shape[-1]), parents.shares.T, (sums.counts > 0).sum(axis=-1)
        statistic = 2 * by_node(xlogy(children.counts, np.nan_to_num(ratio(children.shares, parents.shares))).sum(-1))
    df = np.maximum((branches - 1) * (classes - 1), 1)
    share = ratio(children.weight, parents.weight)
    trace = by_node((1 - share) * ratio(children.weight, children.effective_n)) * (classes - 1)
    if sums.design:
        actual, plain = (
            sum(
                by_node(children.weight * ratio(variance.of_contrasts(cases, value, parent), spread))
                for value, spread in zip(values, spreads, strict=True)
            )
            for cases in (children, variance.independent(children))
        )
        trace = trace * np.fmax(ratio(actual, plain), 1)
    return np.fmax(ratio(statistic * df, trace), 0), df, np.maximum(classes, 2)


def _groupings(model: Model, split: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """About how many ways there are to split on each split's predictor, and how many answers it has."""
    from scipy.special import comb, gammaln

    splits, used = model.arrays.splits, model.arrays.splits.variable[split, 0]
    is_scale = np.array([variable.is_scale for variable in model.predictors])[used]
    is_nominal = np.array([variable.measure == "nominal" for variable in model.predictors])[used]
    levels = np.array([len(variable.levels) for variable in model.predictors])[used]
    arity = splits.arity[split].astype(float)
    answers = np.where(is_scale, CUTS_OF_A_SCALE, levels) + splits.met_missing[split]
    answers = np.maximum(np.minimum(answers, model.arrays.sums.n[split]), arity)
    unordered = np.exp(np.minimum(answers * np.log(arity) - gammaln(arity + 1), 600)) - 1
    ways = np.where(is_nominal, unordered, np.minimum(comb(answers - 1, arity - 1), 1e250))
    return np.where(answers > arity, ways, 1), answers


def _shrunk(model: Model, kept: np.ndarray) -> np.ndarray:
    """Each node's shares or mean: its parent's, plus the part that is `kept` of the observed step down to it."""
    arrays, kept = model.arrays, kept.copy()
    observed = np.nan_to_num(arrays.sums.mean[:, None] if model.target.is_scale else arrays.sums.shares)
    expected = observed.copy()
    steps = (observed - observed[arrays.parent]) * (arrays.sums.n > 0)[:, None]
    for level in arrays.levels[1:]:
        parent = arrays.parent[level]
        if not model.target.is_scale:  # no share may fall below zero, and siblings must still add up to their parent
            np.fmin.at(kept, parent, np.fmin.reduce(ratio(expected[parent] + 1e-12, -steps[level]), axis=1))
        expected[level] = expected[parent] + kept[parent, None] * steps[level]
    return expected[:, 0] if model.target.is_scale else expected.clip(0, 1)
