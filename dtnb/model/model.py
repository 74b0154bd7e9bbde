"""A whole tree with its column definitions and its origin. It holds aggregates, never rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any, Literal

import numpy as np

from dtnb.errors import Error
from dtnb.model.node import Node
from dtnb.model.priors_and_costs import Loss, PriorsAndCosts
from dtnb.model.split import Split
from dtnb.model.tree_arrays import Splits, Stop, TreeArrays, spans
from dtnb.survey import Code, Note, Variable
from dtnb.survey.design import DesignInfo
from dtnb.text.words import Words

NodeName = int | str | Sequence[str]
"""A node's id, its path of conditions (a list, or joined by " AND "), or the name that it was given."""


@dataclass(frozen=True)
class FitInfo:
    """How a tree was grown, and what its reader should be told about the data."""

    method: str
    """The growing function's name, such as "cart"."""
    options: Mapping[str, Any]
    statistics: tuple[str, ...]
    """The names of the statistics that the method gives each split."""
    weight: str | Literal[False] | None = None
    frequency: str | Literal[False] | None = None
    """Either is False if the user turned the survey's own off."""
    left_out: Mapping[str, float] = field(default_factory=dict)
    """Cases with no "target", and rows with no usable "weight"."""
    unapplied_weights: tuple[str, ...] = ()
    approximated: tuple[str, ...] = ()
    """Predictors with too many levels to try every grouping."""
    binned: tuple[str, ...] = ()
    """Predictors that a database reduced to bins."""
    whole: tuple[str, ...] = field(default=(), compare=False)
    """Scales that hold only small whole numbers, so that a picture can say "41 or over" for a cut at 40.5."""
    work: Mapping[str, int] = field(default_factory=dict)
    """Counts that a method reports, such as its Gini evaluations."""
    unseen: Mapping[str, tuple[Code, ...]] = field(default_factory=dict, compare=False)
    """The levels that no training case gave. They are counted only when the tree is saved or scores a wave."""
    explainable: float | None = None
    """The share of the target's variance that all the predictors explain together, if the method estimates it."""
    design: DesignInfo | None = None
    notices: tuple[Note, ...] = ()
    """What was left out or mended on the way to the tree."""
    imported: str = ""
    """The program that grew the tree, if it came from PMML. Its settings are then unknown."""
    sources: tuple[Path, ...] = field(default=(), compare=False)
    """The files that the data came from, which no output may replace."""


@dataclass(frozen=True, eq=False)
class Pruning:
    """The weakest-link sequence of a full tree, from the root alone upwards, and the step that was chosen."""

    full: TreeArrays
    critical: np.ndarray
    """For each node of `full`, the alpha from which it is no longer split."""
    loss: Loss
    alpha: np.ndarray
    """For each step, the least price per leaf at which it is the best subtree."""
    leaves: np.ndarray
    training_risk: np.ndarray
    judged_by: str
    """Where `risk` comes from: "cv", "test" or "training"."""
    risk: np.ndarray
    se: np.ndarray
    chosen: int

    def subtree(self, step: int) -> TreeArrays:
        """The tree at one step."""
        return self.full.cut(self.critical <= self.alpha[step], Stop.PRUNED)


@dataclass(frozen=True, eq=False)
class Model:
    """Everything that a saved tree keeps."""

    target: Variable
    """Its levels are the classes."""
    predictors: tuple[Variable, ...]
    arrays: TreeArrays
    ids: np.ndarray
    """The id of the node at each position."""
    priors_and_costs: PriorsAndCosts
    info: FitInfo
    pruning: Pruning | None = None
    names: Mapping[int, str] = field(default_factory=dict)
    edited: bool = False
    """Whether its shape was changed by hand."""
    stated: frozenset[int] = frozenset()
    """The ids of the nodes whose branches the user spelt out, so that no search chose them."""
    expected: np.ndarray | None = None
    """By position, the method's own estimate for the population, which it predicts in place of what it observed."""

    @cached_property
    def root(self) -> Node:
        """The node that holds every case."""
        return Node(self, 0, None, 0)

    @cached_property
    def nodes(self) -> list[Node]:
        """Every node, by position."""
        nodes = [self.root]
        for node in nodes:
            nodes.extend(node.children)
        return nodes

    @property
    def leaves(self) -> list[Node]:
        """The leaves, by position."""
        return [node for node in self.nodes if node.is_leaf]

    @cached_property
    def segments(self) -> list[np.ndarray]:
        """The positions of each segment's leaves. Leaves of one name are one segment, which has the first one's id."""
        groups: dict[int | str, list[int]] = {}
        leaves = np.flatnonzero(self.arrays.is_leaf)
        for position, node in zip(leaves.tolist(), self.ids[leaves].tolist(), strict=True):
            groups.setdefault(self.names.get(node) or node, []).append(position)
        return list(map(np.array, groups.values()))

    @cached_property
    def segment_of(self) -> np.ndarray:
        """By position, a leaf's place in `segments`; -1 for a node that is split."""
        places = np.full(len(self.arrays), -1)
        places[np.concatenate(self.segments)] = np.repeat(np.arange(len(self.segments)), list(map(len, self.segments)))
        return places

    @cached_property
    def segment_ids(self) -> np.ndarray:
        """The id of each segment."""
        return self.ids[[leaves[0] for leaves in self.segments]]

    def by_segment(self, values: np.ndarray) -> np.ndarray:
        """Totals of each node, added up for each segment."""
        totals, is_leaf = np.zeros((len(self.segments), *values.shape[1:])), self.arrays.is_leaf
        np.add.at(totals, self.segment_of[is_leaf], values[is_leaf])
        return totals

    @cached_property
    def forecasts(self) -> np.ndarray:
        """By position, the mean or the class shares that a node predicts. An empty one takes its parent's."""
        return forecasts_of(self.arrays, self.priors_and_costs) if self.expected is None else self.expected

    @cached_property
    def predictions(self) -> np.ndarray:
        """By position, the mean or the position of the predicted class."""
        return self.forecasts if self.target.is_scale else self.priors_and_costs.decide(self.forecasts)

    def words(self, lang: str | None = None) -> Words:
        """The language to speak of this tree in: by default, that of its target's question and answers."""
        return Words.suiting(lang, self.target.title, *self.target.answers[:20])

    def node(self, name: NodeName) -> Node:
        """Find a node, or say why there is none."""
        if isinstance(name, Integral) and not isinstance(name, bool):
            if not len(found := np.flatnonzero(self.ids == name)):
                raise Error(f"There is no node {name} in this tree. tree.nodes lists those that there are.")
            node = self.root
            for position in self.arrays.lineage(int(found[0]))[1:]:
                node = node.children[position - node.children[0].position]
            return node
        if isinstance(name, str):
            named = (node for node in self.nodes if name in (" AND ".join(node.path), node.name))
            return next(named, None) or self._follow(name.split(" AND ")) if name else self.root
        if not isinstance(name, Sequence):
            raise Error(f"Name a node by its id or its path of conditions, not by {name!r}.")
        return self._follow(name)

    def _follow(self, path: Sequence[str]) -> Node:
        node = self.root
        for step in path:
            branches = {str(child.condition): child for child in node.children}
            if not isinstance(step, str) or step not in branches:
                found = f"has the branches {list(branches)}" if branches else "is a leaf"
                raise Error(f"The path {list(path)} fails at {step!r}: node {node.id} {found}.")
            node = branches[step]
        return node

    def matches(self, other: "Model") -> bool:
        """Whether two models have the same nodes: ids, names, splits and, within rounding error, totals."""
        return (
            (self.target, self.names) == (other.target, other.names)
            and np.array_equal(self.ids, other.ids)
            and all(ours.split == theirs.split for ours, theirs in zip(self.nodes, other.nodes, strict=True))
            and np.allclose(self.arrays.sums.weight, other.arrays.sums.weight, atol=0)
            and np.allclose(self.forecasts, other.forecasts)
            and np.allclose(self.predictions, other.predictions)
        )

    def reshaped(self, arrays: TreeArrays, pruning: Pruning | None = None) -> "Model":
        """The model after an edit. Nodes that stay keep their ids and names; new ones are numbered on."""
        ids, old = np.full(len(arrays), -1), self.arrays
        expected = None if self.expected is None else forecasts_of(arrays, self.priors_and_costs)
        both = Splits.stack([old.splits, arrays.splits])
        was = now = np.array([0])  # the positions, at one depth, of the nodes that stay
        while len(was):
            ids[now] = self.ids[was]
            if expected is not None:
                expected[now] = self.forecasts[was]
            arity = both.arity[was] * self._are_same(both, was, len(old) + now)
            was, now = spans(old.first[was], arity), spans(arrays.first[now], arity)
        fresh = ids < 0
        ids[fresh] = ids.max() + 1 + np.arange(fresh.sum())
        kept = set(ids[~fresh].tolist())
        names = {node: name for node, name in self.names.items() if node in kept}
        return replace(self, arrays=arrays, ids=ids, names=names, pruning=pruning, edited=True, expected=expected)

    def _are_same(self, splits: Splits, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Whether two lists of rows hold the same splits. Only rows that differ somewhere need to be read."""
        same = splits.are_stored_alike(rows, others)
        for i in np.flatnonzero(~same & (splits.arity[rows] * splits.arity[others] > 0)):
            one, other = (Split.unpack(splits, row, self.predictors, ()) for row in (rows[i], others[i]))
            same[i] = one == other
        return same


def forecasts_of(arrays: TreeArrays, priors_and_costs: PriorsAndCosts) -> np.ndarray:
    """The mean or the class shares that each node predicts. An empty node takes its parent's."""
    forecasts = priors_and_costs.forecasts(arrays.sums)
    occupied = np.where(arrays.sums.n > 0, np.arange(len(arrays)), 0)
    return forecasts if occupied[1:].all() else forecasts[arrays.inherit(occupied, np.maximum)]
