"""How a new wave differs from the data that a tree was grown on: its segments' sizes and rates."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from dtnb.analysis.expected import are_training_sums, training_sums
from dtnb.analysis.rates import LEVEL, Estimate, Focus, Z, estimate, rates
from dtnb.engine.samples import respondents, sample_for
from dtnb.model import Model, Moments, Wave
from dtnb.survey import Code, Survey


@dataclass(frozen=True)
class Drift:
    """Each segment then and now."""

    frame: pd.DataFrame
    """A row for each segment with cases: `n`, then `share` and perhaps `rate`, each with its `_before`, `_change`,
    `_low`, `_high`, `_p` and `_drifted`. A rate's change is from `rate_expected`, not from `rate_before`."""
    focus: Focus | None
    overall: pd.Series | None = None
    """The same columns for the rate of the whole wave, if it has the target."""
    among_answered: bool = False
    """Whether sizes count only the cases with a target, because the tree's own do."""
    new_classes: tuple[Code, ...] = ()
    weights: tuple[str, ...] = ()
    """The wave's weight and frequency."""
    lacks_design: bool = False
    """Whether the tree has clusters or replicate weights and the wave has none."""


def drift(model: Model, data: Any, focus: Focus | None) -> Drift:
    """Compare a wave with the training cases."""
    survey = Wave.of(data).weighted_like(model.info).survey
    if not _has_outcomes(model, survey):
        found = drift_of(model, None, focus, _sizes(model, data, survey))
    else:
        sizes = None if "target" in model.info.left_out else _sizes(model, data, survey)
        found = drift_of(model, sample_for(model, data).by_node(model.arrays), focus, sizes)
        found = replace(found, new_classes=tuple(survey.match(model.target).unseen))
    return replace(found, weights=tuple(name for name in (survey.weight, survey.frequency) if name))


def drift_of(model: Model, outcomes: Moments | None, focus: Focus | None, sizes: Moments | None = None) -> Drift:
    """The same from a wave's totals by node. The `sizes` are by default those of the cases with `outcomes`."""
    is_training = outcomes is not None and are_training_sums(model, outcomes)
    before = model.arrays.sums if is_training else training_sums(model)
    among_answered, sizes = sizes is None and "target" in model.info.left_out, sizes or outcomes
    assert sizes is not None
    design = model.info.design
    lacks_design = bool(design and (design.cluster or design.replicates)) and sizes.design is None

    def by_segment(nodes: Moments) -> Moments:
        return nodes.pooled(model.segment_of, len(model.segments))

    has_cases = by_segment(before).n + by_segment(sizes).n > 0
    then, now = by_segment(before)[has_cases], by_segment(sizes)[has_cases]
    columns = {"segment": model.segment_ids[has_cases], "n": now.n, **_compared("share", _shares(then), _shares(now))}
    if outcomes is None:
        return Drift(_tested(columns), focus, lacks_design=lacks_design)
    answered = by_segment(outcomes)[has_cases]
    columns |= {"answered": answered.n} | _compared_rates(then, answered, focus)
    overall = _tested(_compared_rates(before[:1], outcomes[:1], focus)).iloc[0]
    return Drift(_tested(columns), focus, overall, among_answered, lacks_design=lacks_design)


def _has_outcomes(model: Model, survey: Survey) -> bool:
    return model.target.name in survey and bool(pd.notna(survey.column(model.target.name).labelled()).any())


def _sizes(model: Model, data: Any, survey: Survey) -> Moments:
    """The cases in each node, whether or not they have a target."""
    if not len(survey):
        return Moments(np.zeros((len(model.arrays), 3, 1)))
    return respondents(model, data).by_node(model.arrays)


def _shares(segments: Moments) -> Estimate:
    """Being in each segment or not as two classes, so that a segment's share is a rate like any other."""
    features = np.arange(segments.moments.shape[-1])
    counts_cases = (features == 0) | (segments.centre is None)
    inside, outside = (segments.reclassed(np.outer(counts_cases, side)) for side in np.eye(2))
    return estimate(inside + (outside.total() - outside), 0)


def _compared_rates(before: Moments, after: Moments, focus: Focus | None) -> dict[str, np.ndarray]:
    then = rates(before, focus, before.total())
    columns = _compared("rate", Estimate(then.expected, then.low, then.high), estimate(after, focus, after.total()))
    return columns | {"rate_before": then.observed, "rate_expected": then.expected}


def _compared(name: str, before: Estimate, after: Estimate) -> dict[str, np.ndarray]:
    change = difference(before, after)
    p = _p_values(change, rounding=1e-12 * np.nanmax(np.abs(before.value)))
    columns = {"_before": before.value, "": after.value, "_change": change.value}
    columns |= {"_low": change.low, "_high": change.high, "_p": p}
    return {name + suffix: column for suffix, column in columns.items()}


def _tested(columns: dict[str, np.ndarray]) -> pd.DataFrame:
    """Sizes and rates are one family of tests, so that an unchanged wave seldom raises any alarm at all."""
    frame, names = pd.DataFrame(columns), [name for name in ("share", "rate") if name in columns]
    adjusted = holm(np.concatenate([columns[f"{name}_p"] for name in names]))
    for name, p in zip(names, np.split(adjusted, len(names)), strict=True):
        frame[f"{name}_p"], frame[f"{name}_drifted"] = p, p < LEVEL
    return frame


def difference(before: Estimate, after: Estimate) -> Estimate:
    """The change between independent samples, with Newcombe's (1998) interval from the two separate ones."""
    change = after.value - before.value
    below = np.hypot(after.value - after.low, before.high - before.value)
    above = np.hypot(after.high - after.value, before.value - before.low)
    return Estimate(change, change - below, change + above)


def _p_values(change: Estimate, rounding: float) -> np.ndarray:
    """Two-sided, from the arm of the interval that faces zero, so that p < 0.05 just when it excludes zero."""
    from scipy.special import ndtr

    arm = np.where(change.value > 0, change.value - change.low, change.high - change.value)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(np.abs(change.value) <= rounding, 1.0, 2 * ndtr(-Z * np.abs(change.value) / arm))


def holm(p: np.ndarray) -> np.ndarray:
    """Holm's adjustment for testing every segment. NaN is no test.

    >>> holm(np.array([0.01, np.nan, 0.04, 0.03])).round(2).tolist()
    [0.03, nan, 0.06, 0.06]
    """
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted
