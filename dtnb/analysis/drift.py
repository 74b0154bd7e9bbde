"""How a new wave differs from the data that a tree was grown on: its answers, and its segments' sizes and rates."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dtnb.analysis.rates import Estimate, Z, estimate
from dtnb.engine.grower import recount
from dtnb.engine.memory.sample import MemorySample
from dtnb.model import Model, Moments
from dtnb.model.routing import Arrivals
from dtnb.survey import Code, Survey, Variable

LEVEL = 0.05


def unplaced_answers(model: Model, survey: Survey, segments: np.ndarray) -> pd.DataFrame:
    """A row for each answer that is "new" to the tree and for each variable's "missing" ones, with where they went."""
    rows = []
    for used in model.arrays.used:
        variable = model.predictors[used]
        new, missing = _unplaced(model, survey, variable)
        found = [("new", answer, at) for answer, at in new.items()] + [("missing", None, missing)]
        for kind, answer, at in found:
            if len(at):
                went = dict(Counter(segments[at].tolist()).most_common())
                rows.append((variable.name, kind, answer, len(at), len(at) / len(survey), went))
    frame = pd.DataFrame(rows, columns=["variable", "kind", "answer", "rows", "share", "segments"], dtype=object)
    frame = frame.astype({"variable": "str", "kind": "str", "rows": int, "share": float})
    return frame.sort_values(["kind", "rows"], ascending=False, kind="stable", ignore_index=True)


def _unplaced(model: Model, survey: Survey, variable: Variable) -> tuple[dict[Code, np.ndarray], np.ndarray]:
    """The rows of each new answer, and those with none. A level is new too if no training case gave it."""
    match = survey.match(variable)
    if variable.is_scale:
        return {}, np.flatnonzero(~np.isfinite(match.values))
    is_missing = match.values < 0
    for rows in match.unseen.values():
        is_missing[rows] = False
    unseen = set(model.info.unseen.get(variable.name, ()))
    levels = [level for level, code in enumerate(variable.levels) if code in unseen]
    new = {variable.answers[level]: np.flatnonzero(match.values == level) for level in levels}
    return new | match.unseen, np.flatnonzero(is_missing)


@dataclass(frozen=True)
class Drift:
    """Each segment then and now."""

    frame: pd.DataFrame
    """A row for each leaf with cases: `n`, then `share` and perhaps `rate`, each with its `_before`, `_change`,
    `_low`, `_high`, `_p` and `_drifted`."""
    overall: pd.Series | None
    """The same figures for the rate of the whole wave, if it has the target."""
    among_answered: bool = False
    """Whether sizes count only the cases with a target, because the tree's own do."""
    new_classes: tuple[Code, ...] = ()


def drift(model: Model, survey: Survey, arrived: Arrivals, focus: int | None) -> Drift:
    """Compare a weighted wave with the training cases."""
    before, outcomes = model.arrays.sums, _outcomes(model, survey)
    among_answered = outcomes is not None and "target" in model.info.left_out
    sizes = _sizes(outcomes) if outcomes is not None and among_answered else _arrived_sizes(model, survey, arrived)
    leaves = np.flatnonzero(model.arrays.is_leaf & (before.n + sizes[:, 0] > 0))
    then, now = _shares(_sizes(before)[leaves]), _shares(sizes[leaves])
    columns = {"segment": model.ids[leaves], "n": sizes[leaves, 0], **_compared("share", then, now)}
    if outcomes is None:
        return Drift(pd.DataFrame(columns), None)

    def rates(nodes: np.ndarray | slice) -> dict[str, np.ndarray]:
        return _compared("rate", *(estimate(wave[nodes], focus, wave[0]) for wave in (before, outcomes)))

    columns |= {"answered": outcomes.n[leaves]} | rates(leaves)
    overall = pd.DataFrame(rates(slice(1))).iloc[0]
    return Drift(pd.DataFrame(columns), overall, among_answered, tuple(survey.match(model.target).unseen))


def _outcomes(model: Model, survey: Survey) -> Moments | None:
    """The wave's totals in each node, if anyone in it has answered the target."""
    if model.target.name not in survey:
        return None
    match = survey.match(model.target)
    if not (match.unseen or (np.isfinite(match.values) if model.target.is_scale else match.values >= 0).any()):
        return None
    return recount(MemorySample.for_model(model, survey).root, model.arrays)


def _sizes(sums: Moments) -> np.ndarray:
    """[node, power]: the count, the weight and the squared weight."""
    return sums.moments.sum(axis=-1) if sums.centre is None else sums.moments[..., 0]


def _arrived_sizes(model: Model, survey: Survey, arrived: Arrivals) -> np.ndarray:
    """The leaves' sizes from every row that has a positive weight, whether or not it has a target."""
    counts, weights = (np.ones(len(survey)) if c is None else np.where(c > 0, c, 0) for c in survey.weights())
    cases, weights = (counts * (weights > 0))[arrived.row] * arrived.share, weights[arrived.row]
    return np.stack([np.bincount(arrived.position, cases * weights**p, len(model.ids)) for p in range(3)], axis=1)


def _shares(sizes: np.ndarray) -> Estimate:
    """Being in each leaf or not as two classes, so that a leaf's share is a rate like any other."""
    return estimate(Moments(np.stack([sizes, np.maximum(sizes.sum(axis=0) - sizes, 0)], axis=-1).astype(float)), 0)


def _compared(name: str, before: Estimate, after: Estimate) -> dict[str, np.ndarray]:
    change = difference(before, after)
    p = holm(_p_values(change, rounding=1e-12 * np.nanmax(np.abs(before.value))))
    figures = {"_before": before.value, "": after.value, "_change": change.value, "_low": change.low}
    figures |= {"_high": change.high, "_p": p, "_drifted": p < LEVEL}
    return {name + suffix: figure for suffix, figure in figures.items()}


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
