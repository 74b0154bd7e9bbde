"""C4.5's two ways to cut a tree back."""

from dataclasses import replace

import numpy as np

from dtnb.engine.grower import grow
from dtnb.methods.entropy.subtree_raising import pruned_by_errors
from dtnb.methods.method import Method
from dtnb.model import Stop, TreeArrays


def idle_splits(method: Method, full: TreeArrays) -> np.ndarray:
    """Whether each subtree is no more often right on the training cases than a leaf would be."""
    whole = full.sums[0]
    as_leaf = (full.sums.counts @ _costs(method)).min(axis=1) * (whole.n / whole.weight)
    as_is = as_leaf * full.is_leaf
    for level in full.levels[:0:-1]:
        np.add.at(as_is, full.parent[level], as_is[level].copy())
    return as_is >= as_leaf - 1e-3


def by_errors(method: Method, full: TreeArrays, confidence: float) -> TreeArrays:
    """Replace each subtree by a leaf, or by its heaviest branch, where that promises no more errors."""
    kept = pruned_by_errors(method.sample.rows('prune="error"'), full, _costs(method), confidence)
    fresh = grow(method.root, method.decide, kept, np.zeros(len(kept), int))
    took_cases = fresh.is_leaf & ~np.isclose(fresh.sums.n, kept.sums.n, rtol=1e-9, atol=1e-9)
    why = np.where(fresh.sums.is_pure, Stop.PURE, Stop.PRUNED)
    return replace(fresh, stop=np.where(took_cases, why, fresh.stop).astype(fresh.stop.dtype))


def _costs(method: Method) -> np.ndarray:
    """[actual, predicted], in units of the mean cost of a mistake, since C4.5's margins are in errors."""
    costs = method.priors_and_costs.cost_matrix(len(method.sample.target.levels))
    return costs * (costs.size - len(costs)) / costs.sum() if costs.any() else costs
