"""The one loop that grows every tree: at each depth, ask the method for splits and route the cases."""

from collections.abc import Callable
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from dtnb.engine.interface import Frontier
from dtnb.errors import Error
from dtnb.model.moments import Moments
from dtnb.model.tree_arrays import Splits, Stop, TreeArrays, spans
from dtnb.progress import progress

Decide = Callable[[Frontier, int, np.ndarray], tuple[Splits, np.ndarray]]
"""Given a frontier, its depth and which of its nodes may grow: a split for each node, and a `Stop`."""

UNLIMITED = 2**30
MOST_BYTES = 2**30  # of a tree's arrays
MOST_SPARE_NODES = 1_000_000  # beyond two for each case, as when every answer gets a branch, even an empty one


class Level(NamedTuple):
    """The finished nodes at one depth."""

    splits: Splits
    sums: Moments
    stop: np.ndarray


def grow(frontier: Frontier, decide: Decide, old: TreeArrays | None, levels: np.ndarray) -> TreeArrays:
    """Grow from the root, keeping the splits of `old`. Its leaves may grow `levels[position]` deeper."""
    allowance, grown = Allowance.at_root(old, levels), list[Level]()
    for depth in progress(count(), "Growing"):
        level = allowance.keeping_old(_decided(frontier, decide, depth, allowance.may_grow))
        level, children = _divided(frontier, level, allowance)
        grown.append(level)
        if children is None:
            break
        _check_size(grown)
        frontier, allowance = children, allowance.below(level.splits)
    tables, sums, stops = zip(*grown, strict=True)
    moments = np.concatenate([level.moments for level in sums])
    return TreeArrays(Splits.stack(tables), Moments(moments, frontier.sums.centre), np.concatenate(stops))


class Allowance(NamedTuple):
    """How much deeper each node of a level may grow, and which of the nodes an old tree has too."""

    left: np.ndarray
    old: TreeArrays | None
    levels: np.ndarray
    """By position in the old tree, how much deeper a leaf may grow."""
    known: np.ndarray
    """Positions in the old tree."""
    places: np.ndarray
    """Where those nodes are in the level."""

    @classmethod
    def at_root(cls, old: TreeArrays | None, levels: np.ndarray) -> "Allowance":
        """For the first level."""
        if old is None:
            return cls(levels[:1], None, levels, np.empty(0, int), np.empty(0, int))
        levels = np.where(old.is_leaf, levels, 0)
        return cls(levels[:1], old, levels, np.array([0]), np.array([0]))

    @property
    def may_grow(self) -> np.ndarray:
        """Whether the method is to look for a split of each node."""
        return self.left > 0

    def keeping_old(self, level: Level) -> Level:
        """The level with the old tree's splits, and its reasons for none, in the nodes that may not grow."""
        if self.old is None:
            return level
        kept = ~self.may_grow[self.places]
        known, places, stop = self.known[kept], self.places[kept], level.stop.copy()
        stop[places] = np.where(self.old.stop[known] == Stop.NOT_GROWN, stop[places], self.old.stop[known])
        return Level(level.splits.replacing(places, self.old.splits.take(known)), level.sums, stop)

    def below(self, splits: Splits) -> "Allowance":
        """For the children of these splits."""
        left = (self.left - 1).repeat(splits.arity)
        if self.old is None or not (arity := self.old.splits.arity[self.known]).any():
            return Allowance(left, None, self.levels, self.known[:0], self.places[:0])
        known = spans(self.old.first[self.known], arity)
        places = spans((splits.arity.cumsum() - splits.arity)[self.places], arity)
        left[places] = self.levels[known]
        return Allowance(left, self.old, self.levels, known, places)


def _decided(frontier: Frontier, decide: Decide, depth: int, may_grow: np.ndarray) -> Level:
    """The method's splits for a level. It holds every predictor's offer in every node, so many nodes go in batches."""
    if (step := frontier.most_nodes) >= len(may_grow):
        splits, stop = decide(frontier, depth, may_grow)
        return Level(splits, frontier.sums, stop)
    batches = [slice(top, min(top + step, len(may_grow))) for top in range(0, len(may_grow), step)]
    tables, stops = zip(*(decide(frontier.alone(nodes), depth, may_grow[nodes]) for nodes in batches), strict=True)
    return Level(Splits.stack(tables), frontier.sums, np.concatenate(stops))


def _divided(frontier: Frontier, level: Level, allowance: Allowance) -> tuple[Level, Frontier | None]:
    """The level and its children, if it has any.

    A new split that turns out to send all the cases one way is taken back, so that growing always ends.
    """
    arity = level.splits.arity
    while np.count_nonzero(arity):
        children = frontier.descend(level.splits)
        takes_all = children.sums.n >= (level.sums.n * (1 - 1e-12)).repeat(arity)
        if not np.count_nonzero(takes_all):
            return level, children
        parents = np.arange(len(arity)).repeat(arity)[takes_all]
        if not len(idle := parents[allowance.may_grow[parents]]):
            return level, children
        arity[idle], level.stop[idle] = 0, Stop.NO_SPLIT
    return level, None


def _check_size(grown: list[Level]) -> None:
    nodes = sum(len(level.stop) for level in grown) + int(grown[-1].splits.arity.sum())
    size = nodes * grown[0].sums.moments.nbytes + sum(level.splits.branch.nbytes for level in grown)
    if size > MOST_BYTES or nodes > MOST_SPARE_NODES + 2 * grown[0].sums.n[0]:
        raise Error(
            f"The tree would have over {nodes:,} nodes, which with so many answers or classes is too large to hold. "
            "Raise min_child, set max_depth, or leave out the predictors with the most different answers."
        )


def reach(frontier: Frontier, arrays: TreeArrays, position: int) -> Frontier:
    """One node of a finished tree with its cases, as a frontier of its own."""
    for parent, child in pairwise(arrays.lineage(position)):
        first, arity = arrays.first[parent], arrays.splits.arity[parent]
        children = frontier.descend(arrays.splits.take([parent]), arrays.shares[first : first + arity])
        frontier = children.alone(int(child - first))
    return frontier
