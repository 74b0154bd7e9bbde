"""A model from a file of the right shape. Kernels index without bounds checks, so its links are checked too."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from msgspec.structs import astuple

from dtnb.model.model import FitInfo, Model, Pruning, forecasts_of
from dtnb.model.moments import POWERS, WEIGHT_POWERS, DesignSums, Moments
from dtnb.model.priors_and_costs import PriorsAndCosts
from dtnb.model.saved.schema import UNSAVED, Damage, SavedNode, SavedPruning, SavedTest, SavedTree, parsed, require
from dtnb.model.split import SURROGATE_STATISTICS, Split, Test
from dtnb.model.tree_arrays import UNPLACED, Splits, Stop, TreeArrays
from dtnb.survey import Code, Variable
from dtnb.survey.notes import SetAside

MOST_BRANCHES = np.iinfo(np.int16).max
NO_SPLIT = Splits.leaves(1)
STOPS = {stop.name.lower(): stop for stop in Stop if stop != Stop.SPLIT}


def model_from(file: SavedTree) -> Model:
    """The model that a file describes."""
    target = _variable(file.target, "target")
    predictors = tuple(_variable(values, f"predictors[{i}]") for i, values in enumerate(file.predictors))
    require(target.is_scale or target.levels, "target.levels", "at least one class")
    names = {variable.name for variable in (target, *predictors)}
    require(len(names) == len(predictors) + 1, "predictors", "variables with names of their own")
    require((file.centre is not None) == target.is_scale, "centre", "a number for a scale target, and else null")
    info = parsed(_saved(file.origin), FitInfo, "origin")
    reader = NodeReader(target, predictors, info.statistics, _priors_and_costs(file, len(target.levels)), file.centre)
    return Model(
        target,
        predictors,
        reader.arrays(file.nodes, "nodes"),
        np.array([node.id for node in file.nodes]),
        reader.priors_and_costs,
        info,
        _pruning(file.pruning, reader) if file.pruning else None,
        names={node.id: node.name for node in file.nodes if node.name},
        edited=file.edited,
        stated=frozenset(node.id for node in file.nodes if node.split and node.split.stated),
        expected=_expected(file.nodes, target),
    )


def _saved(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if key not in UNSAVED}


def _variable(values: dict[str, Any], place: str) -> Variable:
    labels = parsed(values.get("labels"), list[tuple[Code, str]], f"{place}.labels")
    reason = SetAside.__members__.get(str(values.get("set_aside")).upper())
    variable = parsed(_saved(values) | {"labels": dict(labels), "set_aside": reason}, Variable, place)
    levels = variable.levels
    require(len(set(levels)) == len(levels), f"{place}.levels", "codes that differ")
    require(not (variable.is_scale and levels), f"{place}.levels", "empty for a scale")
    return variable


def _array(values: Any, shape: tuple[int, ...], place: str) -> np.ndarray:
    """Nested lists as an array of this shape."""
    cells = np.array(values, object)
    require(cells.shape == shape, place, f"{' by '.join(map(str, shape))} numbers")
    return cells.astype(float)


def _priors_and_costs(file: SavedTree, classes: int) -> PriorsAndCosts:
    require(classes or (file.priors is None and file.costs is None), "priors and costs", "null for a scale target")
    priors = None if file.priors is None else _array(file.priors, (classes,), "priors")
    require(priors is None or (priors.all() and np.isclose(priors.sum(), 1)), "priors", "shares that add up to 1")
    return PriorsAndCosts(priors, None if file.costs is None else _array(file.costs, (classes, classes), "costs"))


def _expected(nodes: Sequence[SavedNode], target: Variable) -> np.ndarray | None:
    if all(node.expected is None for node in nodes):
        return None
    expected = _array([node.expected for node in nodes], (len(nodes), len(target.levels) or 1), "expected")
    if target.is_scale:
        return expected[:, 0]
    require((expected >= 0).all() and np.allclose(expected.sum(axis=1), 1), "expected", "shares that add up to 1")
    return expected


def _pruning(saved: SavedPruning, reader: "NodeReader") -> Pruning:
    full = reader.arrays(saved.nodes, "pruning.nodes")
    leaves, alpha, training_risk, risk, se = map(np.array, zip(*map(astuple, saved.steps), strict=True))
    is_ordered = leaves[0] == 1 and (np.diff(leaves) > 0).all() and (np.diff(alpha) < 0).all()
    require(is_ordered, "pruning.steps", "in order, from the root alone upwards")
    require(saved.chosen < len(leaves), "pruning.chosen", "one of the steps")
    critical = np.array([node.alpha for node in saved.nodes], float)
    order = np.argsort(-critical)
    added = np.cumsum([0, *np.maximum(full.splits.arity[order] - 1, 0)])
    is_borne_out = 1 + added[np.searchsorted(-critical[order], -alpha)] <= leaves
    require(is_borne_out.all(), "pruning.nodes", "cut back by each step's alpha to its number of leaves")
    return Pruning(full, critical, saved.loss, alpha, leaves, training_risk, saved.judged_by, risk, se, saved.chosen)


@dataclass(frozen=True)
class NodeReader:
    """Reads lists of nodes on one set of variables."""

    target: Variable
    predictors: Sequence[Variable]
    statistics: Sequence[str]
    priors_and_costs: PriorsAndCosts
    centre: float | None

    @cached_property
    def _by_name(self) -> dict[str, Variable]:
        return {variable.name: variable for variable in self.predictors}

    def arrays(self, nodes: Sequence[SavedNode], place: str) -> TreeArrays:
        """A tree from its nodes in breadth-first order."""
        ids = [node.id for node in nodes]
        require(len(set(ids)) == len(ids) > 0, place, "nodes with ids of their own")
        reached = ids[:1]
        for at, node in enumerate(nodes):
            require(reached[at : at + 1] == [node.id], f"{place}[{at}].id", "the next child, breadth first")
            reached += node.children
        require(len(reached) == len(ids), place, "a list with every child in it")
        splits, stops = zip(*(self._split(node, f"{place}[{at}]") for at, node in enumerate(nodes)), strict=True)
        arrays = TreeArrays(Splits.stack(splits), self._sums(nodes, place), np.array(stops, np.int8))
        with np.errstate(all="ignore"):
            is_sound = self._has_sound_totals(arrays)
        require(is_sound.all(), f"{place}[{is_sound.argmin()}].totals", "those of cases, and the sum of its children's")
        return arrays

    def _split(self, node: SavedNode, place: str) -> tuple[Splits, Stop]:
        saved, arity = node.split, len(node.children)
        if saved is None:
            require(not arity, f"{place}.children", "empty in a node with no split")
            require(node.stopped in STOPS, f"{place}.stopped", f"one of {', '.join(STOPS)}")
            return NO_SPLIT, STOPS[str(node.stopped)]
        require(2 <= arity <= MOST_BRANCHES, f"{place}.children", f"from 2 to {MOST_BRANCHES} ids")
        place += ".split"
        require((saved.default or 0) < arity, f"{place}.default", "one of the branches")
        primary = self._test(saved, arity, self.statistics, place)
        surrogates = (self._test(test, arity, SURROGATE_STATISTICS, f"{place}.surrogates") for test in saved.surrogates)
        split = Split(primary, arity, saved.default, tuple(surrogates), saved.met_missing, saved.by_hand)
        return split.pack(self.predictors), Stop.SPLIT

    def _test(self, saved: SavedTest, arity: int, names: Sequence[str], place: str) -> Test:
        if not (variable := self._by_name.get(saved.variable)):
            raise Damage(f"{place}.variable should be one of the predictors")
        given = {name: float(value) for name, value in saved.statistics.items() if value is not None}
        statistics = {name: given.get(name, np.nan) for name in names}
        if not variable.is_scale:
            return Test(variable, _branches_of_groups(saved.groups, variable, arity, place), (), statistics)
        branches = tuple(UNPLACED if branch is None else branch for branch in saved.branches)
        require(all(low < high for low, high in pairwise(saved.cuts)), f"{place}.cuts", "ascending")
        is_whole = len(branches) == len(saved.cuts) + 1 and max(branches) < arity
        require(is_whole, f"{place}.branches", "a branch for each interval")
        return Test(variable, branches, tuple(saved.cuts), statistics)

    def _sums(self, nodes: Sequence[SavedNode], place: str) -> Moments:
        count, features = len(nodes), POWERS if self.target.is_scale else len(self.target.levels)
        totals = _array([astuple(node.totals) for node in nodes], (count, WEIGHT_POWERS, features), f"{place}' totals")
        if not (designs := [astuple(node.design) for node in nodes if node.design]):
            return Moments(totals, self.centre)
        squares, deviations, df = zip(*designs, strict=True)
        place, directions = f"{place}' designs", len(deviations[0])
        shape = (count, directions, features)
        factor = _array(deviations, shape if directions else (count, 0), place).reshape(shape)
        return Moments(totals, self.centre, DesignSums(_array(squares, (count, features), place), factor, np.array(df)))

    def _has_sound_totals(self, arrays: TreeArrays) -> np.ndarray:
        """Totals decide predictions and the shares of a divided case, so they must be those of real cases."""
        sums, count = arrays.sums, len(arrays)
        is_sound = (sums.n >= 0) & (sums.weight >= 0) & ((sums.n > 0) == (sums.weight > 0))
        is_sound &= self.target.is_scale | (sums.moments >= 0).all(axis=(1, 2))
        is_sound &= np.isfinite(forecasts_of(arrays, self.priors_and_costs)).reshape(count, -1).all(axis=1)
        for total in (sums.n, sums.weight):
            below = np.bincount(arrays.parent[1:], total[1:], count)
            is_sound &= np.isfinite(total) & (arrays.is_leaf | np.isclose(below, total, atol=1e-9 * total[0]))
            is_sound &= arrays.is_leaf | (arrays.splits.default >= 0) | ((below > 0) & (total > 0))
        return is_sound


def _branches_of_groups(groups: list[list[Code]], variable: Variable, arity: int, place: str) -> tuple[int, ...]:
    require(len(groups) == arity, f"{place}.groups", "a list for each child")
    branches = dict.fromkeys(variable.levels, UNPLACED)
    for branch, group in enumerate(groups):
        for code in group:
            require(branches.get(code) == UNPLACED, f"{place}.groups", "the variable's levels, each in one group")
            branches[code] = branch
    return tuple(branches.values())
