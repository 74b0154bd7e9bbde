"""What each node's rate or mean is likely to be in the population, allowing for the search that found the node.

A split is chosen because its branches differ most in this sample, so part of their difference is luck. Each
branch's difference from its parent is shrunk, the more so the nearer the split is to what the same search would find
in pure noise, and these are added up from the root. Only the tree's totals are read: nothing is refitted.
"""

from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from dtnb.analysis.chance import evidence
from dtnb.analysis.rates import LEVEL
from dtnb.model import Model, Moments
from dtnb.model.disclosure import shown_ancestors, withheld
from dtnb.model.moments import WEIGHT, ratio

TYPICAL = 0.5  # the bound on the p-value of the best split that a search typically finds in noise
CASES_A_PREDICTOR = 65.0  # with which a branch keeps half its difference, if its split is no stronger than typical
DECISIVE = 16.0  # a statistic this far above the typical one shows a real difference, however small the branch

_known: WeakKeyDictionary[Model, Moments] = WeakKeyDictionary()


def training_sums(model: Model) -> Moments:
    """The totals of each node, together with those to expect."""
    if model not in _known:
        sums = model.arrays.sums
        if _is_searched(model).any():
            sums = with_expected(sums, _shrunk(model) if model.expected is None else model.expected)
        _known[model] = sums
    return _known[model]


def could_be_chance(model: Model) -> np.ndarray:
    """By node, whether it has a split that a search of so many predictors could well have found in noise.

    A tree that follows a smooth model made no such search, and the model was tested as a whole. If it passed, a
    split is in doubt only if its expected differences fail Akaike's criterion.
    """
    arrays = model.arrays
    if len(arrays) == 1:
        return ~arrays.is_leaf
    is_doubtful = evidence(model, arrays.sums[1:], arrays.parent[1:]).p > LEVEL
    if model.info.explainable:
        expected = evidence(model, training_sums(model)[1:], arrays.parent[1:])
        is_doubtful &= ~_is_searched(model) | (expected.statistic < 2 * expected.df)
    return is_doubtful & ~arrays.is_leaf


def are_training_sums(model: Model, sums: Moments) -> bool:
    """Whether some data's totals by node are the tree's own, so that it is the data that chose the splits."""
    known = model.arrays.sums.moments[:, : WEIGHT + 1]
    if model.target.is_scale:  # a saved tree may withhold the higher powers, and the first may cancel to nothing
        scale = np.sqrt(model.root.sums.variance) * model.root.sums.weight
        is_same = np.allclose(sums.moments[:, WEIGHT, 1], known[:, WEIGHT, 1], rtol=0, atol=1e-9 * scale)
        return is_same and np.allclose(sums.moments[:, : WEIGHT + 1, 0], known[..., 0], rtol=1e-9, atol=0)
    found = sums.moments[:, : WEIGHT + 1]
    return found.shape == known.shape and np.allclose(found, known, rtol=1e-9, atol=0)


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


def _is_searched(model: Model) -> np.ndarray:
    return ~model.arrays.is_leaf & ~np.isin(model.ids, list(model.stated))


class _Branches(NamedTuple):
    """A tree's branches as they may be published, so that no expected figure gives away one that is withheld.

    Withheld nodes are passed over: their leaves make one more branch of the nearest node above them that is shown.
    """

    sums: Moments
    above: np.ndarray
    """[branch]: the position of the node that it is a branch of."""
    of_node: np.ndarray
    """[position]: the branch that a node is, or that a withheld leaf is part of; else -1."""
    is_searched: np.ndarray
    """[position]: whether a search chose any split between a node and its branches."""

    @classmethod
    def of(cls, model: Model) -> "_Branches":
        arrays, count = model.arrays, len(model.arrays)
        hidden = withheld(arrays, arrays.sums)
        shown = shown_ancestors(arrays, hidden)
        keys = np.where(hidden, np.where(arrays.is_leaf, count + shown, -1), np.arange(count))
        keys[0] = -1
        used, place = np.unique(keys, return_inverse=True)
        above = np.append(shown[arrays.parent], np.arange(count))[used[1:]]
        is_searched = np.bincount(shown, _is_searched(model), count) > 0
        return cls(arrays.sums.pooled(place - 1, len(above)), above, place - 1, is_searched)


def _kept(model: Model, branches: _Branches) -> np.ndarray:
    """The part of each branch's difference from its node that is expected to hold.

    Its odds are the split's strength, which is its statistic over the typical one in noise. They rise with the
    branch's size and with the strength of the split above, and fall with the number of predictors. A second term
    takes over when the split is far beyond chance. The form and its constants were chosen by simulation.
    """
    found, node = evidence(model, branches.sums, branches.above), branches.above
    typical = found.of_noise(TYPICAL)
    strength, excess = found.statistic / typical, np.maximum(found.statistic - typical, 0)
    earlier = branches.above[branches.of_node[node]]
    before = strength[np.where((node > 0) & branches.is_searched[earlier], earlier, node)]
    size = np.nan_to_num(branches.sums.effective_n) / (CASES_A_PREDICTOR * len(model.predictors))
    with np.errstate(invalid="ignore"):  # an empty branch of a perfect split
        odds = np.fmax(strength[node] * np.sqrt(before * size), 0) + (excess[node] / DECISIVE) ** 3
    return np.where(branches.is_searched[node], 1 - 1 / (1 + odds), 1)


def _shrunk(model: Model) -> np.ndarray:
    """Each node's shares or mean: its parent's, plus the part that is kept of the observed step down to it."""
    arrays, branches, observed = model.arrays, _Branches.of(model), _values(model.arrays.sums)
    node, share = branches.above, np.nan_to_num(ratio(branches.sums.weight, arrays.sums.weight[branches.above]))
    steps = np.where(share[:, None] > 0, _values(branches.sums) - observed[node], 0)
    kept, drift = _kept(model, branches)[:, None] * steps, np.zeros_like(observed)
    np.add.at(drift, node, share[:, None] * kept)
    kept -= drift[node]  # so that branches still add up to their node
    expected, room = np.vstack([np.zeros_like(steps), observed[:1]]), np.ones(len(arrays))  # the root is branch -1
    for level in arrays.levels[:-1]:
        here = np.flatnonzero((level.start <= node) & (node < level.stop))
        start = expected[branches.of_node[node[here]]]
        if not model.target.is_scale:  # no share may fall below zero
            falls = -np.minimum(steps[here], kept[here])
            np.fmin.at(room, node[here], np.fmin.reduce(ratio(start + 1e-12, falls), axis=1))
        expected[here] = start + room[node[here], None] * kept[here]
    by_node = _within_branches(model, branches, expected[branches.of_node])
    return by_node[:, 0] if model.target.is_scale else by_node.clip(0, 1)


def _within_branches(model: Model, branches: _Branches, expected: np.ndarray) -> np.ndarray:
    """Fill in the withheld nodes. A leaf differs from the others of its branch only if no search parted them."""
    arrays, branch = model.arrays, branches.of_node
    is_stated = arrays.is_leaf & ~branches.is_searched[branches.above[branch]]
    expected[is_stated] += (_values(arrays.sums) - _values(branches.sums)[branch])[is_stated]
    is_passed = np.append(False, branch[1:] < 0)
    expected[is_passed] = 0
    for level in arrays.levels[:0:-1]:
        children = level.start + np.flatnonzero(is_passed[arrays.parent[level]])
        np.add.at(expected, arrays.parent[children], expected[children] * arrays.shares[children, None])
    return expected


def _values(groups: Moments) -> np.ndarray:
    """[group, 1] for means, or [group, class] for shares."""
    return np.nan_to_num(groups.shares if groups.centre is None else groups.mean[:, None])
