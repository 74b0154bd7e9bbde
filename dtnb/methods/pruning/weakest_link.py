"""Cost-complexity pruning: the nested subtrees that minimise risk + alpha x leaves, and the choice among them."""

import heapq
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from dtnb.engine.interface import Sample
from dtnb.model import Moments, PriorsAndCosts, Pruning, TreeArrays
from dtnb.model.model import forecasts_of
from dtnb.model.priors_and_costs import Loss

TIE = 1e-10  # of the root's risk


def sequence(full: TreeArrays, priors_and_costs: PriorsAndCosts, loss: Loss | None) -> Pruning:
    """The exact sequence of Breiman et al., judged on the training cases and with its largest tree chosen."""
    loss = loss or ("brier" if priors_and_costs.costs is None else "cost")
    losses = _node_losses(full, priors_and_costs, loss, full.sums, full.sums[0])
    critical = _critical_alphas(full, losses[:, 0] / full.sums.weight[0])
    alpha = np.unique(np.append(critical, 0.0))[::-1]
    leaves = _over_leaves(full, critical, alpha, np.ones((len(full), 1)))[:, 0].round().astype(int)
    risk, se = priors_and_costs.risk(_over_leaves(full, critical, alpha, losses), full.sums[0])
    return Pruning(full, critical, loss, alpha, leaves, risk, "training", risk, se, len(alpha) - 1)


def held_out_losses(
    steps: Pruning, priors_and_costs: PriorsAndCosts, trials: Iterable[tuple[Pruning, Sample]], whole: Moments
) -> np.ndarray:
    """[trial, step, term]: the losses of `trials`: sequences, each with cases that it has not seen, `whole` in all.

    A trial is pruned at the geometric middle of the range of alpha in which the step is best.
    """
    typical, losses = np.concatenate([[np.inf], np.sqrt(steps.alpha[1:] * steps.alpha[:-1])]), []
    for trial, unseen in trials:
        by_node = _node_losses(trial.full, priors_and_costs, steps.loss, unseen.by_node(trial.full), whole)
        losses.append(_over_leaves(trial.full, trial.critical, typical, by_node))
    return np.array(losses)


def chosen(steps: Pruning, se: float) -> Pruning:
    """Choose the smallest tree whose risk is within `se` standard errors of the least."""
    least = int(np.argmax(steps.risk <= steps.risk.min() + TIE * steps.risk[0]))
    bar = steps.risk[least] + se * steps.se[least] + TIE * steps.risk[0]
    return replace(steps, chosen=int(np.argmax(steps.risk <= bar)))


def _node_losses(
    full: TreeArrays, priors_and_costs: PriorsAndCosts, loss: Loss, cases: Moments, whole: Moments
) -> np.ndarray:
    return priors_and_costs.losses(forecasts_of(full, priors_and_costs), cases, whole, loss)


def _over_leaves(full: TreeArrays, critical: np.ndarray, alphas: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each of the descending `alphas`, the sum of `values` over the leaves of the tree pruned at it."""
    opens = np.searchsorted(-alphas, -critical * (1 - TIE), side="right")  # the first alpha below the node's
    changes = np.zeros((len(alphas) + 1, values.shape[1]))
    np.add.at(changes, opens[full.parent[1:]], values[1:])
    np.subtract.at(changes, opens, values)
    return np.maximum(values[0] + changes.cumsum(axis=0)[:-1], 0)


def _critical_alphas(full: TreeArrays, risk: np.ndarray) -> np.ndarray:
    """For each node, the alpha from which it is a leaf or gone.

    From the bottom up, each split joins with the strongest groups of splits below it for as long as they save
    more risk per leaf than it does, since those can only be cut along with it. The rest wait in a heap.
    """
    saved = risk - np.bincount(full.parent[1:], risk[1:], len(full))
    alphas, heaps = np.zeros(len(full)), dict[int, list[tuple[float, float, int]]]()
    inner = np.flatnonzero(~full.is_leaf)[::-1]
    columns = (inner, full.parent[inner], saved[inner], full.splits.arity[inner] - 1)
    for node, parent, gain, leaves in zip(*(column.tolist() for column in columns), strict=True):
        below = heaps.pop(node, [])
        while below and -below[0][0] > gain / leaves:
            _, more_gain, more_leaves = heapq.heappop(below)
            gain, leaves = gain + more_gain, leaves + more_leaves
        alphas[node] = gain / leaves
        heapq.heappush(below, (-gain / leaves, gain, leaves))
        shorter, heaps[parent] = sorted([below, heaps.get(parent, [])], key=len)
        for group in shorter:
            heapq.heappush(heaps[parent], group)
    return _merge_ties(full.inherit(alphas, np.minimum), TIE * risk[0])


def _merge_ties(alphas: np.ndarray, tolerance: float) -> np.ndarray:
    """Make values equal that differ only by rounding error."""
    distinct = np.unique(np.append(np.maximum(alphas, 0), 0.0))
    lowest = distinct[np.diff(distinct, prepend=-np.inf) > tolerance]
    return lowest[np.searchsorted(lowest, np.maximum(alphas, 0), side="right") - 1]
