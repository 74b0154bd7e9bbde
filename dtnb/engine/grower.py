"""The one loop that grows every tree: at each depth, ask the method for splits and route the cases."""

from collections.abc import Callable
from itertools import count, pairwise

import numpy as np

from dtnb.engine.interface import Frontier
from dtnb.errors import Error
from dtnb.model.moments import Moments
from dtnb.model.tree_arrays import Splits, Stop, TreeArrays, spans
from dtnb.progress import progress

Decide = Callable[[Frontier, int, np.ndarray], tuple[Splits, np.ndarray]]
"""Given a frontier, its depth and which of its nodes may grow: a split for each node, and a `Stop`."""

UNLIMITED = 2**30
MOST_BYTES = 2**30  # of a tree's arrays, in which every node has room for the widest split


def grow(frontier: Frontier, decide: Decide, old: TreeArrays | None, levels: np.ndarray) -> TreeArrays:
    """Grow from the root, keeping the splits of `old`. Its leaves may grow `levels[position]` deeper."""
    rows: list[tuple[Splits, np.ndarray, np.ndarray]] = []
    known, left = np.zeros(1 if old else 0, np.int64), levels[:1].copy()
    places = known  # `known` are positions in the old tree, and `places` where those nodes are in the frontier
    nodes, node_bytes = 1, 0
    for depth in progress(count(), "Growing"):
        if old and len(known):
            left[places] = levels[known] * old.is_leaf[known]
        splits, stop = decide(frontier, depth, left > 0)
        if old and len(known):
            kept = left[places] == 0
            splits = splits.replacing(places[kept], old.splits.take(known[kept]))
            keeps_reason = kept & (old.stop[known] != Stop.NOT_GROWN)
            stop[places[keeps_reason]] = old.stop[known[keeps_reason]]
            arity = old.splits.arity[known]
            places = spans((splits.arity.cumsum() - splits.arity)[places], arity)
            known = spans(old.first[known], arity)
        rows.append((splits, frontier.sums.moments, stop))
        if not (children := int(splits.arity.sum())):
            break
        nodes, node_bytes = nodes + children, max(node_bytes, splits.branch[0].nbytes + rows[-1][1][0].nbytes)
        if nodes * node_bytes > MOST_BYTES:
            raise _too_large(nodes)
        frontier, left = frontier.descend(splits), np.repeat(left - 1, splits.arity)
    tables, moments, stops = zip(*rows, strict=True)
    return TreeArrays(
        Splits.stack(tables), Moments(np.concatenate(moments), frontier.sums.centre), np.concatenate(stops)
    )


def _too_large(nodes: int) -> Error:
    return Error(
        f"The tree would have over {nodes:,} nodes, which with so many answers or classes is too large to hold. "
        "Raise min_child, set max_depth, or leave out the predictors with the most different answers."
    )


def recount(frontier: Frontier, arrays: TreeArrays) -> Moments:
    """The totals that other cases give each node of a finished tree."""
    moments = [frontier.sums.moments]
    for level, below in pairwise(arrays.levels):
        frontier = frontier.descend(Splits(*(field[level] for field in arrays.splits)), arrays.shares[below])
        moments.append(frontier.sums.moments)
    return Moments(np.concatenate(moments), frontier.sums.centre)


def reach(frontier: Frontier, arrays: TreeArrays, position: int) -> Frontier:
    """One node of a finished tree with its cases, as a frontier of its own."""
    for parent, child in pairwise(arrays.lineage(position)):
        first, arity = arrays.first[parent], arrays.splits.arity[parent]
        children = frontier.descend(arrays.splits.take([parent]), arrays.shares[first : first + arity])
        frontier = children.alone(int(child - first))
    return frontier
