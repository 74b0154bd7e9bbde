"""What comes back when a tree is grown again on bootstrap samples of its cases."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from dtnb.engine.interface import Sample
from dtnb.errors import check_number
from dtnb.methods.fit import Fit
from dtnb.methods.pruning import weakest_link
from dtnb.model import Model, Node, Pruning, Split, Stop, TreeArrays
from dtnb.progress import progress

SAME_SEGMENT = 0.75  # of the cases in either of two segments, the part that must be in both


@dataclass(frozen=True, eq=False)
class Regrowth:
    """What was noted of each regrown tree, to set against the `model`."""

    model: Model
    leaves: np.ndarray
    """[tree]."""
    roots: np.ndarray
    """[tree]: the predictor that the root is split on, or -1."""
    used: np.ndarray
    """bool [tree, predictor]."""
    cuts: list[dict[int, set[float]]]
    """For each tree, by predictor. An ordinal's cut is the position of the last level below it."""
    overlaps: np.ndarray
    """[tree, segment]: how nearly some node of that tree holds the segment's cases, and no others."""

    @property
    def segments(self) -> list[Node]:
        """The model's leaves that have cases."""
        return _segments(self.model)

    def variables(self) -> pd.DataFrame:
        """How often each predictor is the root and how often it is split on, the commonest first."""
        predictors = self.model.predictors
        frame = pd.DataFrame(
            {
                "variable": [variable.name for variable in predictors],
                "label": [variable.title for variable in predictors],
                "root": (self.roots[:, None] == np.arange(len(predictors))).mean(axis=0),
                "used": self.used.mean(axis=0),
                "in_tree": _used(self.model.arrays, len(predictors)),
            }
        )
        return frame.sort_values(["used", "root"], ascending=False, kind="stable", ignore_index=True)

    def own_cuts(self) -> pd.DataFrame:
        """For each of the model's cuts, where the nearest cut falls in the trees that cut that predictor."""
        rows = []
        for predictor, cuts in _cuts(self.model.arrays, self.model).items():
            theirs = [np.array(sorted(tree[predictor])) for tree in self.cuts if predictor in tree]
            for cut in sorted(cuts):
                nearest = [others[np.abs(others - cut).argmin()] for others in theirs]
                spread = np.quantile(nearest or [np.nan], [0.05, 0.5, 0.95], method="inverted_cdf")
                rows.append((self.model.predictors[predictor].name, cut, len(theirs) / len(self.cuts), *spread))
        return pd.DataFrame(rows, columns=["variable", "cut", "found", "low", "median", "high"])

    def all_cuts(self) -> pd.DataFrame:
        """Every cut that was made, with the share of the trees that made it."""
        made = Counter((predictor, cut) for tree in self.cuts for predictor in tree for cut in tree[predictor])
        rows = [(self.model.predictors[p].name, cut, n / len(self.cuts)) for (p, cut), n in sorted(made.items())]
        return pd.DataFrame(rows, columns=["variable", "cut", "share"])


def regrow(fit: Fit, times: int, seed: int) -> Regrowth:
    """Grow the method's tree on so many samples. Edits by hand are not repeated."""
    check_number("times", times, 2, whole=True)
    check_number("seed", seed, whole=True)
    model, sample = fit.model, fit.method.sample
    samples, grow = sample.bootstraps(int(times), int(seed)), _grower(fit)
    wanted = [node.position for node in _segments(model)]
    notes = []
    for drawn in progress(samples, "Regrowing", int(times)):
        tree = grow(drawn)
        root = -1 if tree.is_leaf[0] else tree.splits.variable[0, 0]
        overlaps = _overlaps(model.arrays, tree, sample)[wanted]
        notes.append((tree.is_leaf.sum(), root, _used(tree, len(model.predictors)), _cuts(tree, model), overlaps))
    leaves, roots, used, cuts, overlaps = zip(*notes, strict=True)
    return Regrowth(model, np.array(leaves), np.array(roots), np.array(used), list(cuts), np.array(overlaps))


def _grower(fit: Fit) -> Callable[[Sample], TreeArrays]:
    """Folds of a bootstrap sample share copies of a case, and would hardly prune. So the tree's own alpha is kept."""
    method = fit.method
    if method.options.get("prune") != "cv" or (steps := _pruning(fit)) is None:
        return lambda sample: method.on(sample).fit().arrays
    low, high = steps.alpha[steps.chosen], steps.alpha[max(steps.chosen - 1, 0)]
    price = np.sqrt(low * high) if low else high / 4  # a tree that lost no split still sets a price: below its weakest

    def grow(sample: Sample) -> TreeArrays:
        full = method.on(sample).full_tree()
        return full.cut(weakest_link.sequence(full, method.priors_and_costs, steps.loss).critical <= price, Stop.PRUNED)

    return grow


def _pruning(fit: Fit) -> Pruning | None:
    return fit.model.pruning if fit.model.pruning and not fit.model.edited else fit.method.fit().pruning


def _segments(model: Model) -> list[Node]:
    return [leaf for leaf in model.leaves if leaf.sums.n > 0]


def _used(tree: TreeArrays, predictors: int) -> np.ndarray:
    return np.bincount(tree.splits.variable[~tree.is_leaf, 0], minlength=predictors) > 0


def _cuts(tree: TreeArrays, model: Model) -> dict[int, set[float]]:
    """The cuts on each scale and ordinal among the model's predictors."""
    cuts = defaultdict[int, set[float]](set)
    for position in np.flatnonzero(~tree.is_leaf).tolist():
        predictor = int(tree.splits.variable[position, 0])
        if model.predictors[predictor].measure == "ordinal":
            test = Split.unpack(tree.splits, position, model.predictors, ()).primary
            placed = [(level, child) for level, child in enumerate(test.branches) if child >= 0]
            cuts[predictor] |= {float(level) for (level, child), (_, after) in pairwise(placed) if child != after}
        elif model.predictors[predictor].is_scale:
            cuts[predictor] |= {cut for cut in tree.splits.cuts[position, 0].tolist() if cut < np.inf}
    return {predictor: found for predictor, found in cuts.items() if found}


def _overlaps(own: TreeArrays, tree: TreeArrays, sample: Sample) -> np.ndarray:
    """For each leaf of our `own` tree, by position, its best Jaccard index with a node of `tree`.

    Only the pairs that share cases are kept. They climb the tree a level at a time, merging as they meet.
    """
    (ours, theirs, shared), nodes = sample.overlap(own, tree), len(own)
    pairs, sizes, best = theirs * nodes + ours, np.bincount(ours, shared, nodes), np.zeros(nodes)
    has_splits = len(tree) > 1 or nodes > 1  # a root is no segment, unless both trees are bare
    for level in tree.levels[:0:-1] if has_splits else tree.levels:
        position, ours = np.divmod(pairs, nodes)
        here = (position >= level.start) & (shared > 0)
        their_sizes = np.bincount(position, shared)[position]
        np.maximum.at(best, ours[here], shared[here] / (sizes[ours] + their_sizes - shared)[here])
        pairs, where = np.unique(np.where(here, tree.parent[position], position) * nodes + ours, return_inverse=True)
        shared = np.bincount(where, shared)
    return best
