"""What each node's rate or mean is likely to be in the population, allowing for the search that found the node.

A split is chosen because its branches differ most in this sample, so part of their difference is luck. Each
split's differences are shrunk by how its statistic compares with what the same search would find in pure noise,
and added up from the root. Only the tree's totals are read: nothing is refitted.
"""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from dtnb.analysis.chance import Evidence, evidence
from dtnb.model import Model, Moments
from dtnb.model.disclosure import shown_ancestors, withheld
from dtnb.model.moments import WEIGHT, ratio

LEVEL = 0.05
TYPICAL = 0.5  # a split with this bound on its p-value, which noise often reaches, has its differences halved
STEEPNESS = 2.0

_known: WeakKeyDictionary[Model, Moments] = WeakKeyDictionary()


def training_sums(model: Model) -> Moments:
    """The totals of each node, together with those to expect."""
    if model not in _known:
        sums = model.arrays.sums
        if model.expected is not None:
            sums = with_expected(sums, model.expected)
        elif _is_searched(model).any():
            sums = with_expected(sums, _shrunk(model))
        _known[model] = sums
    return _known[model]


def could_be_chance(model: Model) -> np.ndarray:
    """By node, whether it has a split that a search of so many predictors could well have found in noise."""
    arrays = model.arrays
    if len(arrays) == 1:
        return ~arrays.is_leaf
    return ~arrays.is_leaf & (evidence(model, arrays.sums[1:], arrays.parent[1:]).p > LEVEL)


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


def _kept(found: Evidence) -> np.ndarray:
    """The part of the differences among each split's branches that is expected to hold."""
    return -np.expm1(-np.log(2) * (found.statistic / found.of_noise(TYPICAL)) ** STEEPNESS)


def _shrunk(model: Model) -> np.ndarray:
    """Each node's shares or mean: its parent's, plus the part that is kept of the observed step down to it.

    A figure that is shown must not give away one that is withheld. So the nodes that would be withheld are passed
    over: their leaves count as one more branch of the nearest node above them that is shown.
    """
    arrays, sums, count = model.arrays, model.arrays.sums, len(model.arrays)
    hidden = withheld(arrays, sums)
    shown = shown_ancestors(arrays, hidden)
    pooled = np.flatnonzero(hidden & arrays.is_leaf)
    branch = np.where(hidden, -1, np.arange(count))  # a node's own position, or `count` past that of its pool's node
    branch[0], branch[pooled] = -1, count + shown[pooled]
    used, place = np.unique(np.append(branch, -1), return_inverse=True)
    branches, used = sums.pooled(place[:-1] - 1, len(used) - 1), used[1:]
    above = np.append(shown[arrays.parent], np.arange(count))[used]
    is_searched = np.bincount(shown, _is_searched(model), count) > 0
    kept = np.where(is_searched, _kept(evidence(model, branches, above)), 1.0)

    observed = _values(sums)
    steps = np.where(branches.n[:, None] > 0, _values(branches) - observed[above], 0)
    expected, room = np.vstack([observed, observed]), np.ones(count)
    for level in arrays.levels[:-1]:
        here = np.flatnonzero((level.start <= above) & (above < level.stop))
        node = above[here]
        if not model.target.is_scale:  # no share may fall below zero, and branches must still add up to their node
            np.fmin.at(room, node, np.fmin.reduce(ratio(expected[node] + 1e-12, -steps[here]), axis=1))
        expected[used[here]] = expected[node] + (kept[node] * room[node])[:, None] * steps[here]
    within = observed[pooled] - _values(branches)[place[pooled] - 1]  # holds only if no search made the pool's splits
    expected[pooled] = expected[count + shown[pooled]] + np.where(is_searched[shown[pooled], None], 0, within)
    expected = expected[:count]
    for level in arrays.levels[:0:-1]:  # a withheld node that is split is the sum of its children
        children = level.start + np.flatnonzero(hidden[arrays.parent[level]])
        expected[arrays.parent[children]] = 0
        np.add.at(expected, arrays.parent[children], expected[children] * arrays.shares[children, None])
    return expected[:, 0] if model.target.is_scale else expected.clip(0, 1)


def _values(groups: Moments) -> np.ndarray:
    """[group, 1] for means, or [group, class] for shares."""
    return np.nan_to_num(groups.shares if groups.centre is None else groups.mean[:, None])
