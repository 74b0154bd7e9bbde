"""A tree's splits as an expression that the engine works out for each row."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from operator import or_

import narwhals as nw
import numpy as np

from dtnb.engine.lazy.fields import LazyColumn
from dtnb.engine.lazy.table import among
from dtnb.errors import Error
from dtnb.model.tree_arrays import Splits, TreeArrays

NOWHERE = -1
STRIDE = 16  # levels in one nested expression; deeper trees go on in another, so that no parser overflows
SHARING = (
    "This tree shares a case with a missing answer among several branches, which a lazy frame cannot do. "
    "Collect the rows first, or grow the tree with cart or chaid."
)


def key(predictor: int) -> str:
    """The engine's name for a predictor, once it is read."""
    return f"x{predictor}"


@dataclass(frozen=True, eq=False)
class Routes:
    """Nodes in any order, the root first. The expression has one test for each split, however deep the tree."""

    fields: Mapping[int, LazyColumn]
    splits: Splits
    first: np.ndarray
    """The position of each node's first child."""

    @classmethod
    def root(cls, fields: Mapping[int, LazyColumn]) -> "Routes":
        """No split yet."""
        return cls(fields, Splits.leaves(1), np.zeros(1, np.int64))

    @classmethod
    def of(cls, fields: Mapping[int, LazyColumn], arrays: TreeArrays) -> "Routes":
        """A whole tree."""
        if arrays.sharing.any():
            raise Error(SHARING)
        return cls(fields, arrays.splits, arrays.first)

    @property
    def used(self) -> list[int]:
        """The predictors that the splits read."""
        variables = self.splits.variable[self.splits.arity > 0]
        return np.unique(variables[variables >= 0]).tolist()

    def extended(self, positions: np.ndarray, splits: Splits) -> tuple["Routes", np.ndarray]:
        """The routes with these splits at these leaves, and the positions of the new children."""
        real, children = positions != NOWHERE, len(self.first) + np.arange(splits.arity.sum())
        first = np.pad(self.first, (0, len(children)))
        first[positions[real]] = (len(self.first) + splits.arity.cumsum() - splits.arity)[real]
        kept = self.splits.replacing(positions[real], splits.take(np.flatnonzero(real)))
        return Routes(self.fields, Splits.stack([kept, Splits.leaves(len(children))]), first), children

    def follow(self, frame: nw.LazyFrame, ends: np.ndarray) -> nw.LazyFrame:
        """Add the column "end": the index in `ends` of the leaf that a row reaches, or NOWHERE."""
        outcome = np.full(len(self.first), NOWHERE)
        outcome[ends[ends != NOWHERE]] = np.flatnonzero(ends != NOWHERE)
        waiting: list[int] = []

        def below(position: int, levels: int) -> nw.Expr | None:
            if not (arity := self.splits.arity[position]):
                return None if outcome[position] == NOWHERE else _number(outcome[position])
            if not levels:
                waiting.append(position)
                return _number(len(ends) + position)
            children = [below(self.first[position] + branch, levels - 1) for branch in range(arity)]
            return self._fork(position, range(arity), children)

        frame = frame.with_columns(end=_or_nowhere(below(0, STRIDE)))
        while starts := sorted(waiting):
            waiting.clear()
            onward = [nw.col("end"), *(_or_nowhere(below(start, STRIDE)) for start in starts)]
            frame = frame.with_columns(end=among(nw.col("end"), len(ends) + np.array([-1, *starts]), onward))
        return frame

    def _fork(self, node: int, branches: range, children: list[nw.Expr | None]) -> nw.Expr | None:
        """Choose among some of a node's children, by halves. None stands for rows that nobody asks about."""
        if len(branches) == 1 or all(children[branch] is None for branch in branches):
            return children[branches[0]]
        these, those = branches[: len(branches) // 2], branches[len(branches) // 2 :]
        if self.splits.default[node] in these:
            these, those = those, these
        taken, otherwise = (_or_nowhere(self._fork(node, half, children)) for half in (these, those))
        return nw.when(self._takes(node, these, those)).then(taken).otherwise(otherwise)

    def _takes(self, node: int, these: range, those: range) -> nw.Expr:
        """Whether the first test that can place a row sends it to `these` branches rather than `those`."""
        *earlier, last = np.flatnonzero(self.splits.variable[node] >= 0).tolist()
        verdict = self._sends(node, last, these)
        for test in reversed(earlier):
            placed = self._sends(node, test, these), self._sends(node, test, those)
            verdict = nw.when(placed[0]).then(True).otherwise(nw.when(placed[1]).then(False).otherwise(verdict))
        return verdict

    def _sends(self, node: int, test: int, branches: range) -> nw.Expr:
        """Whether one test sends a row to one of these branches. For a missing value it is false or null."""
        predictor, slots = int(self.splits.variable[node, test]), self.splits.branches(node, test)
        field, column = self.fields[predictor], nw.col(key(predictor))
        chosen = (slots >= branches.start) & (slots < branches.stop)
        if field.positions is not None:
            return field.is_among(column, np.flatnonzero(chosen))
        bounds = [-np.inf, *self.splits.cuts[node, test].tolist(), np.inf]
        runs = np.flatnonzero(np.diff(chosen[: len(bounds) - 1], prepend=False, append=False)).reshape(-1, 2)
        spans = [_within(column, bounds[start], bounds[end]) for start, end in runs if bounds[start] < np.inf]
        return reduce(or_, spans) if spans else nw.lit(False)


def _within(number: nw.Expr, low: float, high: float) -> nw.Expr:
    if low == -np.inf:
        return ~number.is_null() if high == np.inf else number <= high
    return number > low if high == np.inf else (number > low) & (number <= high)


def _number(value: int) -> nw.Expr:
    return nw.lit(int(value))


def _or_nowhere(end: nw.Expr | None) -> nw.Expr:
    return _number(NOWHERE) if end is None else end
