"""Several trees judged on the same cases: the same folds of their training data, or the same test data."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dtnb.analysis import accuracy
from dtnb.analysis.evaluation import Evaluation, GroupedPredictions, is_shaped_by_hand
from dtnb.analysis.rates import focus_of, rates
from dtnb.errors import Error
from dtnb.methods.fit import Fit
from dtnb.model import Model
from dtnb.model.moments import ratio

LEAST_FOLD = 20  # cases; with fewer, leaving a case out so lowers its class's share that a pooled AUC is biased


def evaluations_of(fits: Sequence[Fit], data: Any, folds: Any, seed: int) -> list[Evaluation]:
    """An evaluation of each tree, all on the same cases."""
    if len(targets := {(fit.model.target.name, fit.model.target.is_scale) for fit in fits}) > 1:
        names = [f"{name} ({'a scale' if is_scale else 'classes'})" for name, is_scale in sorted(targets)]
        raise Error(f"These trees explain different targets: {', '.join(names)}. Compare trees of one target.")
    if len(weights := {(fit.model.info.weight or None, fit.model.info.frequency or None) for fit in fits}) > 1:
        raise Error(
            f"These trees count their cases differently, as (weight, frequency): {sorted(weights, key=str)}. "
            "Their figures would be of different populations. Grow them with the same weight= and frequency=."
        )
    if data is not None:
        if seed or not np.array_equal(folds, 10):
            raise Error("folds= and seed= are for cross-validation. Give either those or data=.")
        return [Evaluation(fit, data) for fit in fits]
    _check_repeatable(fits)
    first, *others = samples = [fit.method.sample for fit in fits]
    for other in others:
        if not first.has_same_cases(other):
            raise Error(
                f"These trees were grown on different rows, or in another order ({first.sums.n:,.0f} and "
                f"{other.sums.n:,.0f} cases), so they have no folds in common. Grow them on one survey, or give data=."
            )
    folds = first.common_folds(folds, samples)
    return [Evaluation(fit, cv=True, folds=folds, seed=seed) for fit in fits]


def _check_repeatable(fits: Sequence[Fit]) -> None:
    for number, fit in enumerate(fits, start=1):
        if is_shaped_by_hand(fit.model):
            raise Error(
                f"Tree {number} was shaped by hand, which no fold can repeat. "
                "Grow the trees on a part of survey.holdout(), and compare them on the other with data=."
            )


def have_same_priors_and_costs(models: Sequence[Model]) -> bool:
    """Whether the trees have the same priors and costs, so that their risks measure the same thing."""
    priors_and_costs: list[Any] = [(model.priors_and_costs.priors, model.priors_and_costs.costs) for model in models]
    return all(all(map(np.array_equal, priors_and_costs[0], other)) for other in priors_and_costs[1:])


def statistics(evaluation: Evaluation, by_cost: bool) -> dict[str, Any]:
    """A tree's size and how well it predicts. Unless `by_cost`, risk is the plain rate of error."""
    model, grouped = evaluation.fit.model, evaluation.by_forecast
    training = grouped if grouped.source.kind == "training" else evaluation.in_training
    arrays, risk = model.arrays, _risk(model, grouped, by_cost)
    found = {
        "leaves": int(arrays.is_leaf.sum()),
        "depth": len(arrays.levels) - 1,
        "variables": len(np.unique(arrays.splits.variable[~arrays.is_leaf, 0])),
        "training_risk": _risk(model, training, by_cost).estimate if training else np.nan,
        "risk": risk.estimate,
        "se": risk.se,
        "low": risk.low,
        "high": risk.high,
    }
    if model.target.is_scale:
        return found | {"r_squared": float(1 - ratio(risk.estimate, grouped.source.whole.variance))}
    found["training_accuracy"] = 1 - _error(model, training).estimate if training else np.nan
    found["accuracy"] = 1 - _error(model, grouped).estimate
    has_large_folds = grouped.source.whole.n >= LEAST_FOLD * grouped.source.folds
    if len(model.target.levels) == 2 and has_large_folds and (focus := focus_of(model)) is not None:
        found["auc"] = accuracy.roc(grouped, focus)[1].estimate
    return found


def _risk(model: Model, grouped: GroupedPredictions, by_cost: bool) -> accuracy.Measure:
    return accuracy.risk(model, grouped) if by_cost else _error(model, grouped)


def _error(model: Model, grouped: GroupedPredictions) -> accuracy.Measure:
    """The share of the cases that are predicted wrongly, whatever that costs."""
    outcomes = accuracy.right_and_wrong(accuracy.confusion(model, grouped))[-1]
    rate, se, _, low, high = map(float, rates(outcomes, 1))
    return accuracy.Measure(rate, se, low, high)
