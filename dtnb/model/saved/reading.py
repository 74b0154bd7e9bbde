"""A model from a file's values. Kernels index without bounds checks, so nothing is taken on trust."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from dtnb.model.model import FitInfo, Model, Pruning, forecasts_of
from dtnb.model.moments import POWERS, Moments
from dtnb.model.priors_and_costs import PriorsAndCosts
from dtnb.model.saved.entry import LARGEST, Entry
from dtnb.model.saved.writing import TOTALS
from dtnb.model.split import SURROGATE_FIGURES, Split, Test
from dtnb.model.tree_arrays import UNPLACED, Splits, Stop, TreeArrays
from dtnb.survey import Variable

MOST_BRANCHES = np.iinfo(np.int16).max
NO_SPLIT = Splits.leaves(1)
STOPS = {stop.name.lower(): stop for stop in Stop if stop != Stop.SPLIT}


def model_from(file: Entry) -> Model:
    """The model that a file describes."""
    target, predictors = _variable(file["target"]), file["predictors"].each(_variable)
    file["target"]["levels"].require(target.is_scale or target.levels, "at least one class")
    names = {variable.name for variable in (target, *predictors)}
    file["predictors"].require(len(names) == len(predictors) + 1 > 1, "variables with names of their own")
    centre = file["centre"].maybe(Entry.number)
    file["centre"].require((centre is not None) == target.is_scale, "a number for a scale target, and else null")
    info, priors_and_costs = _origin(file["origin"]), _stakes(file, len(target.levels))
    reader = NodeReader(target, predictors, info.figures, priors_and_costs, centre)
    arrays, nodes = reader.arrays(file["nodes"]), file["nodes"].items()
    return Model(
        target,
        predictors,
        arrays,
        np.array([node["id"].whole() for node in nodes]),
        priors_and_costs,
        info,
        file["pruning"].maybe(lambda pruning: _pruning(pruning, reader.arrays(pruning["nodes"]))),
        {node["id"].whole(): node["name"].text() for node in nodes if node["name"].text()},
        file["edited"].flag(),
    )


def _variable(entry: Entry) -> Variable:
    labels = [pair.items(2) for pair in entry["labels"].items()]
    ranges = [pair.each(Entry.number, 2) for pair in entry["missing_ranges"].items()]
    variable = Variable(
        name=entry["name"].text(),
        measure=entry["measure"].choice(("nominal", "ordinal", "scale")),
        label=entry["label"].text(),
        levels=entry["levels"].each(Entry.code),
        labels={code.code(): label.text() for code, label in labels},
        missing=entry["missing"].each(Entry.code),
        missing_ranges=tuple((low, high) for low, high in ranges),
        set_aside=entry["set_aside"].text(),
        group=entry["group"].text(),
        notes=entry["notes"].each(Entry.text),
    )
    entry["levels"].require(len(set(variable.levels)) == len(variable.levels), "codes that differ")
    entry["levels"].require(not (variable.is_scale and variable.levels), "empty for a scale")
    return variable


def _origin(entry: Entry) -> FitInfo:
    return FitInfo(
        method=entry["method"].text(),
        options=entry["options"].mapping(lambda option: option.value),
        figures=entry["figures"].each(Entry.text),
        weight=False if entry["weight"].value is False else entry["weight"].maybe(Entry.text),
        frequency=False if entry["frequency"].value is False else entry["frequency"].maybe(Entry.text),
        left_out=entry["left_out"].mapping(Entry.amount),
        unapplied_weights=entry["unapplied_weights"].each(Entry.text),
        approximated=entry["approximated"].each(Entry.text),
        binned=entry["binned"].each(Entry.text),
        whole=entry["whole"].each(Entry.text),
        unseen=entry["unseen"].mapping(lambda codes: codes.each(Entry.code)),
        work=entry["work"].mapping(Entry.whole),
    )


def _stakes(file: Entry, classes: int) -> PriorsAndCosts:
    def row(entry: Entry) -> np.ndarray:
        entry.require(classes, "null for a scale target")
        return np.array(entry.each(Entry.amount, classes))

    priors = file["priors"].maybe(row)
    file["priors"].require(priors is None or (priors.all() and np.isclose(priors.sum(), 1)), "shares that add up to 1")
    costs = file["costs"].maybe(lambda rows: np.array(rows.each(row, classes or 1)))
    return PriorsAndCosts(priors, costs)


def _pruning(entry: Entry, full: TreeArrays) -> Pruning:
    steps = entry["steps"].items()
    columns = {
        key: np.array([step[key].amount() for step in steps]) for key in ("alpha", "training_risk", "risk", "se")
    }
    leaves = np.array([step["leaves"].whole(1) for step in steps])
    is_ordered = steps and (np.diff(leaves) > 0).all() and (np.diff(columns["alpha"]) < 0).all()
    entry["steps"].require(is_ordered and leaves[0] == 1, "in order, from the root alone upwards")
    return Pruning(
        full=full,
        critical=np.array([node["alpha"].amount() for node in entry["nodes"].items()]),
        loss=entry["loss"].choice(("brier", "cost")),
        leaves=leaves,
        judged_by=entry["judged_by"].choice(("cv", "test", "training")),
        chosen=entry["chosen"].whole(0, len(steps) - 1),
        **columns,
    )


class NodeReader:
    """Reads lists of nodes on one set of variables."""

    def __init__(
        self,
        target: Variable,
        predictors: Sequence[Variable],
        figures: Sequence[str],
        priors_and_costs: PriorsAndCosts,
        centre: float | None,
    ) -> None:
        self.predictors, self.figures, self.priors_and_costs, self.centre = (
            predictors,
            figures,
            priors_and_costs,
            centre,
        )
        self.by_name = {variable.name: variable for variable in predictors}
        self.features = POWERS if target.is_scale else len(target.levels)

    def arrays(self, entry: Entry) -> TreeArrays:
        """A tree from its nodes in breadth-first order."""
        nodes = entry.items()
        ids, children = [node["id"].whole() for node in nodes], [node["children"].each(Entry.whole) for node in nodes]
        entry.require(len(set(ids)) == len(ids) > 0, "nodes with ids of their own")
        reached = ids[:1]
        for position, (node, below) in enumerate(zip(nodes, children, strict=True)):
            node["id"].require(reached[position : position + 1] == [ids[position]], "the next child, breadth first")
            reached += below
        entry.require(len(reached) == len(ids), "a list with every child in it")
        splits, stops = zip(*map(self._node, nodes, map(len, children)), strict=True)
        sums = Moments(np.array([self._totals(node["totals"]) for node in nodes], float), self.centre)
        arrays = TreeArrays(Splits.stack(splits), sums, np.array(stops, np.int8))
        with np.errstate(all="ignore"):
            self._check_totals(arrays, nodes)
        return arrays

    def _node(self, node: Entry, arity: int) -> tuple[Splits, Stop]:
        if not arity:
            node["split"].require(node["split"].value is None, "null in a node with no children")
            return NO_SPLIT, STOPS[node["stopped"].choice(STOPS)]
        node["children"].require(2 <= arity <= MOST_BRANCHES, f"none, or from 2 to {MOST_BRANCHES}")
        entry = node["split"]
        split = Split(
            primary=self._test(entry, arity, self.figures),
            arity=arity,
            default=entry["default"].maybe(lambda default: default.whole(0, arity - 1)),
            surrogates=entry["surrogates"].each(lambda test: self._test(test, arity, SURROGATE_FIGURES)),
            met_missing=entry["met_missing"].flag(),
            by_hand=entry["by_hand"].flag(),
        )
        return split.pack(self.predictors), Stop.SPLIT

    def _test(self, entry: Entry, arity: int, figures: Sequence[str]) -> Test:
        entry["variable"].require(entry["variable"].text() in self.by_name, "one of the predictors")
        variable = self.by_name[entry["variable"].text()]
        given = entry["statistics"].mapping(Entry.figure)
        test = _by_cuts(entry, variable, arity) if variable.is_scale else _by_groups(entry, variable, arity)
        return replace(test, statistics={name: given.get(name, np.nan) for name in figures})

    def _totals(self, entry: Entry) -> list[list[float]]:
        return [entry[kind].numbers(self.features, 0 if self.centre is None else -LARGEST) for kind in TOTALS]

    def _check_totals(self, arrays: TreeArrays, nodes: list[Entry]) -> None:
        """Totals decide predictions and the shares of a divided case, so they must be those of real cases."""
        sums, splits = arrays.sums, arrays.splits
        is_sound = (sums.n >= 0) & (sums.weight >= 0) & ((sums.n > 0) == (sums.weight > 0))
        is_sound &= np.isfinite(forecasts_of(arrays, self.priors_and_costs)).reshape(len(nodes), -1).all(axis=1)
        for total in (sums.n, sums.weight):
            below = np.bincount(arrays.parent[1:], total[1:], len(nodes))
            is_sound &= np.isfinite(total) & (arrays.is_leaf | np.isclose(below, total, atol=1e-9 * total[0]))
            is_sound &= arrays.is_leaf | (splits.default >= 0) | ((below > 0) & (total > 0))
        nodes[int(is_sound.argmin())]["totals"].require(
            is_sound.all(), "totals of cases, and the sum of its children's"
        )


def _by_cuts(entry: Entry, variable: Variable, arity: int) -> Test:
    cuts = entry["cuts"].each(Entry.number)
    entry["cuts"].require(all(low < high for low, high in pairwise(cuts)), "ascending")
    branches = entry["branches"].each(lambda item: item.maybe(lambda branch: branch.whole(0, arity - 1)), len(cuts) + 1)
    return Test(variable, tuple(UNPLACED if branch is None else branch for branch in branches), cuts)


def _by_groups(entry: Entry, variable: Variable, arity: int) -> Test:
    branches = dict.fromkeys(variable.levels, UNPLACED)
    for branch, group in enumerate(entry["groups"].items(arity)):
        for code in group.items():
            code.require(branches.get(code.code()) == UNPLACED, f"a level of {variable.name!r}, in one group only")
            branches[code.code()] = branch
    return Test(variable, tuple(branches.values()))
