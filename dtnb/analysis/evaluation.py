"""The cases that a tree is judged on: its training data, other data, or folds that it has not seen."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self
from weakref import WeakKeyDictionary

import numpy as np

from dtnb.analysis.expected import are_training_sums, expected_forecasts, training_sums, with_expected
from dtnb.engine.interface import Sample
from dtnb.errors import Error, check_choice, check_number
from dtnb.methods.fit import Fit
from dtnb.model import Model, Moments, Stop
from dtnb.model.disclosure import withheld
from dtnb.progress import progress
from dtnb.survey import Variable
from dtnb.survey.design import DesignInfo
from dtnb.survey.matching import Mismatch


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
    design: DesignInfo | None = None
    mismatches: tuple[Mismatch, ...] = ()
    """The answers in other data that the tree does not know."""

    @classmethod
    def training(cls, model: Model) -> "Source":
        """The cases that a tree was grown on."""
        info = model.info
        return cls("training", model.target, model.root.sums, info.weight, info.left_out, design=info.design)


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
        weighted, whole = model.priors_and_costs.weighted, self.source.whole
        return replace(
            self, source=replace(self.source, whole=weighted(whole, whole)), cases=weighted(self.cases, whole)
        )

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
        opens = -np.diff(scores[order], prepend=np.inf) > 1e-13 * np.abs(scores).max()
        return scores[order[opens]], self.cases[order].pooled(opens.cumsum() - 1, opens.sum())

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
    def sample(self) -> Sample:
        """The cases, in the tree's terms."""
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
            return GroupedPredictions(Source.training(model), training_sums(model), model.forecasts)
        sample, sums = self.sample, self.sample.by_node(model.arrays)
        is_same = are_training_sums(model, sums)
        source = Source("training" if is_same else "test", sample.target, sums[0], sample.weight, sample.left_out)
        source = replace(source, design=sample.design, mismatches=sample.mismatches)
        return GroupedPredictions(
            source, replace(sums, expected=training_sums(model).expected) if is_same else sums, model.forecasts
        )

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
        if not _may_share(model, in_training=self.data is None):
            return GroupedPredictions(nodes.source, *_in_leaves(model, nodes.cases))
        cases, forecasts = self.sample.by_forecast(model)
        if nodes.cases.expected is not None:  # a shared case is expected to be the same blend of its leaves
            cases = with_expected(cases, self.sample.by_forecast(replace(model, expected=expected_forecasts(model)))[1])
        return GroupedPredictions(nodes.source, cases, forecasts)

    @cached_property
    def in_training(self) -> GroupedPredictions | None:
        """`by_forecast` on the training data, to set beside other data; None if this is it, or it is out of reach."""
        if self.withhold and self.hidden.any() and self.by_node.source.kind != "training":
            return _in_shown_leaves(self.fit.model, Evaluation(self.fit).by_node, self.hidden)
        lacks_rows = self.fit.attached is None and _may_share(self.fit.model, in_training=True)
        return None if lacks_rows or self.by_forecast.source.kind == "training" else Evaluation(self.fit).by_forecast


def is_shaped_by_hand(model: Model) -> bool:
    """Whether its method, left to itself, would give another tree."""
    return model.edited or bool(model.info.imported) or model.root.stopped == Stop.NOT_GROWN


def _may_share(model: Model, in_training: bool) -> bool:
    sharing = model.arrays.sharing
    return bool((sharing & model.arrays.splits.met_missing if in_training else sharing).any())


def _in_leaves(model: Model, nodes: Moments) -> tuple[Moments, np.ndarray]:
    return nodes[model.arrays.is_leaf], model.forecasts[model.arrays.is_leaf]


def _in_shown_leaves(model: Model, nodes: GroupedPredictions, hidden: np.ndarray) -> GroupedPredictions:
    """Totals by prediction would give a hidden leaf away, once the other leaves were subtracted."""
    shown = model.arrays.is_leaf & ~hidden
    cases = nodes.cases[shown]
    return GroupedPredictions(replace(nodes.source, whole=cases.total()), cases, nodes.forecasts[shown])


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
        parts.append(fold.by_forecast(model))
        trees.append(
            (len(parts[-1][1]), GroupedPredictions(Source.training(model), *_in_leaves(model, model.arrays.sums)))
        )
    source = replace(Source.training(fit.model), kind="cv", folds=len(parts))
    cases = Moments.concatenate([sums for sums, _ in parts])
    return GroupedPredictions(source, cases, np.concatenate([forecasts for _, forecasts in parts]), tuple(trees))
