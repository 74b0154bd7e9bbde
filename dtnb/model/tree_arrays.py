"""A tree as arrays with one row a node, in breadth-first order: what kernels grow, prune and route through."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from dtnb.compiled import kernel
from dtnb.model.moments import Moments, ratio

UNPLACED = -1  # in `branch`: the test has no child for this answer
SHARED = -1  # in `default`: the case goes down every branch, in proportion to their weights
LARGEST = -2  # in `default`, until the cases are routed: the branch that turns out heaviest


class Stop(IntEnum):
    """Why a node is a leaf."""

    SPLIT = 0  # it is not one
    EMPTY = 1
    PURE = 2
    MIN_PARENT = 3
    MAX_DEPTH = 4
    MIN_CHILD = 5
    NO_SPLIT = 6
    MIN_IMPROVEMENT = 7
    NOT_SIGNIFICANT = 8
    PRUNED = 9
    COLLAPSED = 10
    NOT_GROWN = 11
    IMPORTED = 12


class Splits(NamedTuple):
    """One split a node, as a list of tests: the primary, then its surrogates.

    A case takes the branch of the first test that can place it, and else the `default`.
    """

    arity: np.ndarray
    """int32 [node]: the number of children; 0 in a leaf, where the other fields mean nothing."""
    variable: np.ndarray
    """int32 [node, test]: the predictor's position; -1 after the last test."""
    cuts: np.ndarray
    """float64 [node, test, cut]: the inclusive upper ends of a scale's intervals, padded with infinity."""
    slots: np.ndarray
    """int64 [node, test, 2]: where the test's part of `branch` starts and ends."""
    statistics: np.ndarray
    """float64 [node, test, statistic]: the method's own; for a surrogate, its agreement, raw and adjusted."""
    default: np.ndarray
    """int32 [node]: the child for a case that no test places, or SHARED."""
    met_missing: np.ndarray
    """bool [node]: whether the primary failed to place some training case."""
    by_hand: np.ndarray
    """bool [node]."""
    branch: np.ndarray
    """int16 [slot]: the child for each level or interval of each test.

    The tests lie end to end, so that one with thousands of levels takes no room in the other nodes.
    """

    @classmethod
    def leaves(cls, n: int) -> "Splits":
        """No split, `n` times."""
        return cls._make([field.repeat(n, axis=0) for field in _LEAF])

    @classmethod
    def from_padded(cls, branch: np.ndarray, **fields: np.ndarray) -> "Splits":
        """Splits whose branches are given by [node, test, slot], padded with UNPLACED."""
        starts = np.arange(0, branch.size, branch.shape[2]).reshape(*branch.shape[:2], 1)
        return cls(branch=branch.ravel(), slots=starts + np.array([0, branch.shape[2]]), **fields)

    @classmethod
    def stack(cls, parts: Sequence["Splits"]) -> "Splits":
        """The rows of all the parts, each field padded to the widest."""
        return cls._make(map(_stack_padded, zip(*_end_to_end(parts), strict=True), _BLANKS))

    def branches(self, row: int, test: int = 0) -> np.ndarray:
        """The child that one test gives each level or interval. Some UNPLACED may follow."""
        return self.branch[slice(*self.slots[row, test].tolist())]

    def are_stored_alike(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """For pairs of rows, whether they route by the same numbers. Equal splits may yet be stored differently."""
        fields = (self.arity, self.variable, self.cuts, np.diff(self.slots), self.default)
        alike = np.all([(part[rows] == part[others]).reshape(len(rows), -1).all(axis=1) for part in fields], axis=0)
        one, other = self.take(rows[alike]), self.take(others[alike])
        differing = np.searchsorted(one.slots[:, -1, 1], np.flatnonzero(one.branch != other.branch), side="right")
        alike[np.flatnonzero(alike)[differing]] = False
        return alike

    def part(self, rows: slice) -> "Splits":
        """A view of some adjacent rows."""
        return Splits._make([*(field[rows] for field in self[:-1]), self.branch])

    def take(self, rows: Any) -> "Splits":
        """A copy of the rows at these positions."""
        fields = Splits._make([*(field.take(rows, axis=0) for field in self[:-1]), self.branch])
        taken = fields._replace(branch=np.empty(np.diff(fields.slots).sum(), np.int16))
        _gather(self.branch, taken.slots.reshape(-1, 2), taken.branch)
        return taken

    def replacing(self, rows: np.ndarray, others: "Splits") -> "Splits":
        """A copy with `others` in place of the rows at these positions."""
        order = np.arange(len(self.arity))
        order[rows] = len(order) + np.arange(len(rows))
        return Splits.stack([self, others]).take(order)

    def with_tests(self, others: "Splits") -> "Splits":
        """These splits, with the tests of `others` after their own."""
        fields = {"branch": np.concatenate([self.branch, others.branch])}
        parts = _end_to_end([self, others])
        for name in ("variable", "cuts", "slots", "statistics"):
            by_test = [getattr(splits, name).swapaxes(0, 1) for splits in parts]
            fields[name] = np.ascontiguousarray(_stack_padded(by_test, getattr(_BLANKS, name)).swapaxes(0, 1))
        return self._replace(**fields)


_BLANKS = Splits._make([np.int32(0), np.int32(-1), np.inf, 0, np.nan, np.int32(LARGEST), False, False, np.int16(0)])
_LEAF_SHAPES = ((1,), (1, 1), (1, 1, 1), (1, 1, 2), (1, 1, 1), (1,), (1,), (1,), (0,))
_LEAF = [np.full(shape, blank) for shape, blank in zip(_LEAF_SHAPES, _BLANKS, strict=True)]


@kernel
def _gather(source: np.ndarray, slots: np.ndarray, branch: np.ndarray) -> None:
    """Copy the tests' branches out of `source`, end to end, and note their new `slots`."""
    end = 0
    for test in range(len(slots)):
        start = end
        for slot in range(slots[test, 0], slots[test, 1]):
            branch[end] = source[slot]
            end += 1
        slots[test, 0], slots[test, 1] = start, end


def _end_to_end(parts: Sequence[Splits]) -> list[Splits]:
    """The parts with the `slots` that they will have once their `branch` arrays are joined."""
    offsets = accumulate((len(part.branch) for part in parts), initial=0)
    return [part._replace(slots=part.slots + offset) for part, offset in zip(parts, offsets, strict=False)]


def _stack_padded(arrays: Sequence[np.ndarray], blank: Any) -> np.ndarray:
    shapes = {array.shape[1:] for array in arrays}
    if len(shapes) == 1:
        return np.concatenate(arrays)
    stacked = np.full((sum(map(len, arrays)), *map(max, *shapes)), blank)
    top = 0
    for array in arrays:
        stacked[slice(top, top + len(array)), *map(slice, array.shape[1:])] = array
        top += len(array)
    return stacked


def spans(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The ranges of these starts and lengths, end to end.

    >>> spans(np.array([5, 0, 20]), np.array([2, 0, 3])).tolist()
    [5, 6, 20, 21, 22]
    """
    shifts = (starts + lengths - lengths.cumsum()).repeat(lengths)
    return shifts + np.arange(len(shifts))


@dataclass(frozen=True, eq=False)
class TreeArrays:
    """The nodes of a tree. A node's position is its row; the breadth-first order implies the links."""

    splits: Splits
    sums: Moments
    stop: np.ndarray

    def __len__(self) -> int:
        return len(self.stop)

    @cached_property
    def is_leaf(self) -> np.ndarray:
        """Whether each node has no children."""
        return self.splits.arity == 0

    @cached_property
    def first(self) -> np.ndarray:
        """The position of each node's first child; its siblings follow it."""
        return 1 + np.cumsum(self.splits.arity) - self.splits.arity

    @cached_property
    def parent(self) -> np.ndarray:
        """The position of each node's parent; the root's is its own."""
        return np.concatenate([[0], np.repeat(np.arange(len(self)), self.splits.arity)])

    @cached_property
    def levels(self) -> list[slice]:
        """The positions at each depth."""
        levels = [slice(0, 1)]
        while (end := levels[-1].stop) < len(self):
            levels.append(slice(end, end + int(self.splits.arity[levels[-1]].sum())))
        return levels

    @cached_property
    def shares(self) -> np.ndarray:
        """Each node's share of its parent's weight, by which a SHARED case is divided."""
        weight = self.sums.weight
        return np.nan_to_num(ratio(weight, weight[self.parent]))

    @cached_property
    def sharing(self) -> np.ndarray:
        """Whether each node divides a case that it cannot place among its branches."""
        return ~self.is_leaf & (self.splits.default == SHARED)

    @cached_property
    def used(self) -> list[int]:
        """The positions of the predictors that some split or surrogate reads."""
        variables = self.splits.variable[~self.is_leaf]
        return np.unique(variables[variables >= 0]).tolist()

    def lineage(self, position: int) -> list[int]:
        """The positions from the root down to this one."""
        line = [position]
        while line[-1]:
            line.append(int(self.parent[line[-1]]))
        return line[::-1]

    def inherit(self, values: np.ndarray, combine: np.ufunc) -> np.ndarray:
        """Combine each node's value with those of all its ancestors."""
        values = values.copy()
        for level in self.levels[1:]:
            values[level] = combine(values[level], values[self.parent[level]])
        return values

    def cut(self, at: Any, why: Stop) -> "TreeArrays":
        """The tree with leaves at these positions (or this mask), less all that was below them."""
        arity, stop = self.splits.arity.copy(), self.stop.copy()
        arity[at] = 0
        stop[arity != self.splits.arity] = why
        return self.relinked(self.splits._replace(arity=arity), self.first, self.sums, stop)

    def grafted(self, position: int, split: Splits) -> "TreeArrays":
        """The tree with `split` at this position. The new children are empty until cases are routed."""
        arity = int(split.arity[0])
        splits = Splits.stack([self.splits.replacing(np.array([position]), split), Splits.leaves(arity)])
        first = np.pad(self.first, (0, arity))
        stop = np.pad(self.stop, (0, arity), constant_values=Stop.NOT_GROWN)
        first[position], stop[position] = len(self), Stop.SPLIT
        moments = np.pad(self.sums.moments, [(0, arity), (0, 0), (0, 0)])
        return self.relinked(splits, first, Moments(moments, self.sums.centre), stop)

    @staticmethod
    def relinked(splits: Splits, first: np.ndarray, sums: Moments, stop: np.ndarray) -> "TreeArrays":
        """The tree that row 0 leads to, among rows in any order that name their `first` child."""
        levels = [np.array([0])]
        while len(levels[-1]):
            levels.append(spans(first[levels[-1]], splits.arity[levels[-1]]))
        order = np.concatenate(levels)
        return TreeArrays(splits.take(order), sums[order], stop[order])
