"""Changing a node's split while keeping the splits, ids and names below it."""

from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np

from dtnb.editing.by_hand import with_statistics
from dtnb.engine.interface import Frontier
from dtnb.methods.fit import Fit
from dtnb.model import Model, Moments, Node, Splits, Stop, TreeArrays


class Heir(NamedTuple):
    """A node of the new branch: its cases, and the old node whose place it takes, if any."""

    cases: Frontier
    old: Node | None


def resplit(fit: Fit, node: Node, cases: Frontier, split: Splits) -> tuple[TreeArrays, list[Node | None]]:
    """The tree with `split` at a node, whose totals are still to be counted, and the old node for each below it.

    Each new branch takes over the old one with which it shares the most cases. A split below that would now leave
    all its cases on one side gives way to that side.
    """
    arrays, children = fit.model.arrays, cases.descend(split)
    heirs = [Heir(children.alone(branch), old) for branch, old in enumerate(_matched(node, cases, split))]
    rows, forebears = [arrays.splits.replacing(np.array([node.position]), split)], []
    first, stops = arrays.first.tolist(), arrays.stop.tolist()
    first[node.position] = len(arrays)
    for heir in heirs:  # the list grows as the loop goes down the branch
        old, row, below = _carried(fit, heir)
        first.append(len(arrays) + len(heirs))
        heirs.extend(below)
        rows.append(row)
        stops.append(_stop(old, heir.cases.sums))
        forebears.append(old)
    uncounted = arrays.sums[np.zeros(len(stops), int)]
    return TreeArrays.relinked(Splits.stack(rows), np.array(first), uncounted, np.array(stops, np.int8)), forebears


def _matched(node: Node, cases: Frontier, split: Splits) -> list[Node | None]:
    """For each branch of the new split, the old child that it succeeds."""
    from scipy.optimize import linear_sum_assignment

    arity, before = int(split.arity[0]), len(node.children)
    children = cases.descend(node.model.arrays.splits.take([node.position]))
    shared = children.descend(split.take([0] * before), np.full(before * arity, 1 / arity)).sums.n.reshape(
        before, arity
    )
    pairs = zip(*linear_sum_assignment(shared, maximize=True), strict=True)
    successors = {new: node.children[old] for old, new in pairs if shared[old, new] > 0}
    return [successors.get(branch) for branch in range(arity)]


def _carried(fit: Fit, heir: Heir) -> tuple[Node | None, Splits, list[Heir]]:
    """The old node whose split still divides these cases, that split with its new statistics, and its children."""
    cases, old = heir
    while old and not old.is_leaf and cases.sums.n[0]:
        row = fit.model.arrays.splits.take([old.position])
        children = cases.descend(row)
        if np.count_nonzero(sizes := children.sums.n) > 1:
            below = [Heir(children.alone(branch), child) for branch, child in enumerate(old.children)]
            return old, with_statistics(fit.method, cases, row), below
        old = old.children[int(sizes.argmax())]
    return old, Splits.leaves(1), []


def _stop(old: Node | None, sums: Moments) -> Stop:
    """A reason that the old cases gave need not hold for the new ones."""
    if not sums.n[0]:
        return Stop.EMPTY
    if old and old.stopped in (Stop.SPLIT, Stop.COLLAPSED):
        return old.stopped
    return Stop.PURE if sums.is_pure[0] else Stop.NOT_GROWN


def with_old_ids(model: Model, top: Node, forebears: list[Node | None]) -> Model:
    """The model in which the nodes below `top` have the ids and names of their forebears."""
    is_top, before = model.ids == top.id, top.model
    fresh, ids = count(before.ids.max() + 1), model.ids.copy()
    ids[model.arrays.inherit(is_top, np.logical_or) & ~is_top] = [old.id if old else next(fresh) for old in forebears]
    return replace(model, ids=ids, names={node: name for node, name in before.names.items() if node in ids})
