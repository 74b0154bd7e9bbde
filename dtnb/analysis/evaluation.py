"""The cases that a tree is judged on: its training data, other data, or folds that it has not seen."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self
from weakref import WeakKeyDictionary

import numpy as np

from dtnb.engine.interface import Sample
from dtnb.engine.memory.sample import MemorySample
from dtnb.errors import Error, check_choice, check_number
from dtnb.methods.fit import Fit
from dtnb.model import Model, Moments, Stop, predicting
from dtnb.model.disclosure import withheld
from dtnb.model.moments import POWERS
from dtnb.model.routing import route
from dtnb.model.tree_arrays import SHARED
from dtnb.progress import progress
from dtnb.survey import Variable


@dataclass(frozen=True, eq=False)
class Source:
    """Which data some figures are on."""

    kind: Literal["training", "test", "cv"]
    target: Variable
    """Its levels are the tree's classes, and then any that only this data has."""
    whole: Moments
    weight: str | Literal[False] | None
    left_out: Mapping[str, float] = field(default_factory=dict)
    folds: int = 0

    @classmethod
    def training(cls, model: Model) -> "Source":
        """The cases that a tree was grown on."""
        return cls("training", model.target, model.root.sums, model.info.weight, model.info.left_out)


@dataclass(frozen=True, eq=False)
class GroupedPredictions:
    """Groups of cases, each with the one forecast that all its cases got. Every measure of fit follows from these."""

    source: Source
    cases: Moments
    forecasts: np.ndarray
    """For each group, the mean or the class shares."""
    trees: tuple[tuple[int, "GroupedPredictions"], ...] = ()
    """If several trees made the forecasts: how many groups, in order, are each one's, and its leaves in training."""

    def under_priors(self, model: Model) -> Self:
        """The same cases, weighted so that each class has its prior share."""
        if model.priors_and_costs.priors is None:
            return self
        factors = model.priors_and_costs.factors(self.source.whole) ** np.arange(3)[:, None]
        source = replace(self.source, whole=Moments(self.source.whole.moments * factors))
        return replace(self, source=source, cases=Moments(self.cases.moments * factors))

    def ranked(self, score: Callable[[np.ndarray], np.ndarray]) -> tuple[np.ndarray, Moments]:
        """The distinct scores of the forecasts of groups with cases, from the highest down, and the cases with each.

        A fold that is rich in a class leaves a tree that expects less of it, so different trees' scores would rank
        the folds backwards. They are replaced by their percentiles among each tree's own training cases.
        """
        scores = score(self.forecasts)
        if self.trees:
            sizes, trained = zip(*self.trees, strict=True)
            parts = zip(trained, np.split(scores, np.cumsum(sizes)[:-1]), strict=True)
            scores = np.concatenate([leaves._percentiles(own, score) for leaves, own in parts])
        order = np.flatnonzero(self.cases.weight > 0)
        order = order[np.argsort(-scores[order], kind="stable")]
        starts = np.flatnonzero(-np.diff(scores[order], prepend=np.inf) > 1e-13 * np.abs(scores).max())
        return scores[order[starts]], Moments(np.add.reduceat(self.cases.moments[order], starts), self.cases.centre)

    def _percentiles(self, scores: np.ndarray, score: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """The share of the cases that score lower, and half of those that score the same."""
        known, groups = self.ranked(score)
        shares = groups.weight[::-1] / groups.weight.sum()
        return np.interp(scores, known[::-1], shares.cumsum() - shares / 2).round(12)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A tree and the data to judge it on."""

    fit: Fit
    data: Any = None
    cv: bool = False
    folds: Any = 10
    seed: int = 0
    withhold: float = 0
    """Figures by node then hide the segments with fewer respondents, and those by forecast leave them out."""

    def __post_init__(self) -> None:
        check_choice("cv", self.cv, False, True)
        check_number("seed", self.seed, whole=True)
        if self.cv and self.data is not None:
            raise Error("cv=True judges the tree on folds of its training data. Give either that or data=.")
        if not self.cv and (self.seed or not np.array_equal(self.folds, 10)):
            raise Error("folds= and seed= are for cross-validation. Add cv=True.")

    @cached_property
    def _sample(self) -> Sample:
        return self.fit.sample(self.data)

    @cached_property
    def by_node(self) -> GroupedPredictions:
        """A group for every node, by position. A case that the tree shares counts in part in several leaves."""
        model = self.fit.model
        if self.cv:
            raise Error(
                "Each fold grows other nodes, so figures by node cannot be cross-validated. "
                'Use by="decile", or grow the tree on a part of survey.holdout() and pass the other as data=.'
            )
        if self.data is None:
            return GroupedPredictions(Source.training(model), model.arrays.sums, model.forecasts)
        sample, sums, known = self._sample, self.fit.sums(self._sample), model.arrays.sums.moments
        is_same = sums.moments.shape == known.shape and np.allclose(sums.moments, known, rtol=1e-9, atol=0)
        source = Source("training" if is_same else "test", sample.target, sums[0], sample.weight, sample.left_out)
        return GroupedPredictions(source, sums, model.forecasts)

    @cached_property
    def hidden(self) -> np.ndarray:
        """By position, whether a node is withheld, in training or in this data."""
        arrays, cases = self.fit.model.arrays, self.by_node.cases
        return withheld(arrays, arrays.sums, self.withhold) | withheld(arrays, cases, self.withhold)

    @cached_property
    def by_forecast(self) -> GroupedPredictions:
        """Every case once, with the forecast that `predict` gives it."""
        if self.cv:
            return _cross_validated(self.fit, self.folds, int(self.seed))
        model, nodes = self.fit.model, self.by_node
        if self.hidden.any():
            return _in_shown_leaves(model, nodes, self.hidden)
        if _may_share(model, in_training=self.data is None):
            return GroupedPredictions(nodes.source, *_blended(model, self._sample))
        return GroupedPredictions(nodes.source, *_in_leaves(model, nodes.cases))

    @cached_property
    def in_training(self) -> GroupedPredictions | None:
        """`by_forecast` on the training data, to set beside other data; None if this is it, or it is out of reach."""
        if self.withhold and self.hidden.any() and self.by_node.source.kind != "training":
            return _in_shown_leaves(self.fit.model, Evaluation(self.fit).by_node, self.hidden)
        lacks_rows = self.fit.attached is None and _may_share(self.fit.model, in_training=True)
        return None if lacks_rows or self.by_forecast.source.kind == "training" else Evaluation(self.fit).by_forecast


def is_shaped_by_hand(model: Model) -> bool:
    """Whether its method, left to itself, would give another tree."""
    return model.edited or model.root.stopped == Stop.NOT_GROWN


def _may_share(model: Model, in_training: bool) -> bool:
    splits = model.arrays.splits
    sharing = (splits.arity > 0) & (splits.default == SHARED)
    return bool((sharing & splits.met_missing if in_training else sharing).any())


def _in_leaves(model: Model, nodes: Moments) -> tuple[Moments, np.ndarray]:
    return nodes[model.arrays.is_leaf], model.forecasts[model.arrays.is_leaf]


def _in_shown_leaves(model: Model, nodes: GroupedPredictions, hidden: np.ndarray) -> GroupedPredictions:
    """Totals by prediction would give a hidden leaf away, once the other leaves were subtracted."""
    shown = model.arrays.is_leaf & ~hidden
    whole = Moments(nodes.cases.moments[shown].sum(axis=0), nodes.cases.centre)
    return GroupedPredictions(replace(nodes.source, whole=whole), nodes.cases[shown], nodes.forecasts[shown])


def _blended(model: Model, sample: Sample) -> tuple[Moments, np.ndarray]:
    """Rows that end in one leaf are grouped by it; a row that is shared among several is a group of its own."""
    if not isinstance(sample, MemorySample):
        raise Error("This tree shares cases among its branches, so it is judged row by row. Give the data in memory.")
    arrived, rows = route(model.arrays, sample.cells), np.flatnonzero(sample.counts)
    ends = np.bincount(arrived.row)
    keys = np.where(ends[rows] > 1, ~rows, arrived.position[ends.cumsum()[rows] - 1])
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    return _totals(sample, rows, group), predicting.forecasts(model, arrived, len(ends))[rows[first]]


def _totals(sample: MemorySample, rows: np.ndarray, group: np.ndarray) -> Moments:
    y, weights = sample.y[rows], np.ones(len(rows)) if sample.weights is None else sample.weights[rows]
    planes = sample.counts[rows, None] * weights[:, None] ** np.arange(3)
    moments = np.zeros((group.max() + 1, 3, POWERS if sample.target.is_scale else len(sample.target.levels)))
    if sample.centre is None:
        np.add.at(moments.swapaxes(1, 2), (group, y), planes)
    else:
        np.add.at(moments, group, planes[:, :, None] * (y - sample.centre)[:, None, None] ** np.arange(POWERS))
    return Moments(moments, sample.centre)


_validated: WeakKeyDictionary[Fit, dict[tuple[Any, int], GroupedPredictions]] = WeakKeyDictionary()
"""So that a tree's risk, confusion matrix and gains share one run through the folds."""


def _cross_validated(fit: Fit, folds: Any, seed: int) -> GroupedPredictions:
    if is_shaped_by_hand(fit.model):
        raise Error(
            "This tree was shaped by hand, which no fold can repeat, so cv=True would judge another tree. "
            "Build it on a part of survey.holdout() and pass the other as data=."
        )
    if not isinstance(folds, int | str):
        return _run_folds(fit, folds, seed)
    known = _validated.setdefault(fit, {})
    if (folds, seed) not in known:
        known[folds, seed] = _run_folds(fit, folds, seed)
    return known[folds, seed]


def _run_folds(fit: Fit, folds: Any, seed: int) -> GroupedPredictions:
    """Grow and prune without each fold in turn, and pool what the folds' cases were forecast."""
    method, parts, trees = fit.method, [], []
    for rest, fold in progress(method.sample.folds(folds, seed), "Cross-validating"):
        model = method.on(rest).fit()
        shares = _may_share(model, in_training=False)
        parts.append(_blended(model, fold) if shares else _in_leaves(model, Fit(model).sums(fold)))
        trees.append(
            (len(parts[-1][1]), GroupedPredictions(Source.training(model), *_in_leaves(model, model.arrays.sums)))
        )
    source = replace(Source.training(fit.model), kind="cv", folds=len(parts))
    cases = Moments(np.concatenate([sums.moments for sums, _ in parts]), method.sample.centre)
    return GroupedPredictions(source, cases, np.concatenate([forecasts for _, forecasts in parts]), tuple(trees))
