"""A group's rate or mean, with its 95% interval."""

from typing import NamedTuple

import numpy as np

from dtnb.errors import Error
from dtnb.model import Model, Moments
from dtnb.model.moments import WEIGHT_SQUARED, ratio

Z = 1.959963984540054
SMALL_BASE = 30  # effective cases, below which a figure is flagged
AFFIRMATIVE = ("yes", "y", "true", "1", "1.0", "是", "有", "sí", "si", "oui", "ja")


class Estimate(NamedTuple):
    """A figure for each group and the ends of its interval; NaN for an empty group."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray


def focus_of(model: Model, focus: object = None) -> int | None:
    """The position of the class that a table or picture is about; None for a scale target.

    Unless one is named: the "yes"; or the rarer of two; or the top of an ordinal; or the most common.
    """
    target = model.target
    if focus is not None and not np.isscalar(focus):
        raise Error(f"The focus is one class of {target.name!r}, not a {type(focus).__name__}. Data goes in data=.")
    if target.is_scale:
        if focus is not None:
            raise Error(f"{target.name!r} is a scale, so it has no class {focus!r}. Leave the focus out.")
        return None
    if focus is not None:
        return target.position(focus)
    answers, shares = [str(answer).casefold() for answer in target.answers], model.root.sums.shares
    if yes := [i for i, answer in enumerate(answers) if answer in AFFIRMATIVE[: None if len(answers) <= 2 else 3]]:
        return yes[0]
    if len(answers) == 2:
        return int(shares[1] <= shares[0])
    return len(answers) - 1 if target.measure == "ordinal" else int(shares.argmax())


def estimate(groups: Moments, focus: int | None, whole: Moments | None = None) -> Estimate:
    """The share of the focus class in each group, or the mean of a scale target.

    `whole` is the sample that the groups are from. It tells what a case would weigh of a class that a group lacks.
    """
    return _mean(groups) if focus is None else _rate(_sides(groups, focus), whole and _sides(whole, focus))


def is_small(groups: Moments) -> np.ndarray:
    """Whether each group's base is too small to rely on."""
    return ~(groups.effective_n >= SMALL_BASE - 1e-6)


def _sides(groups: Moments, focus: int) -> Moments:
    """The cases in the focus class, and all the others."""
    moments = groups.moments
    return Moments(np.stack([moments[..., focus], np.delete(moments, focus, axis=-1).sum(axis=-1)], axis=-1))


def _implied_n(sides: Moments, whole: Moments | None) -> np.ndarray:
    """The number of unweighted cases that would give a rate the variance that linearisation finds.

    A few cases that happen to weigh little make that too hopeful. So as the rarer side falls from SMALL_BASE
    effective cases to none, an n above Kish's is drawn back to it.
    """
    shares, squares, kish = sides.shares, sides.moments[..., WEIGHT_SQUARED, :], sides.effective_n
    n = ratio(sides.counts.prod(axis=-1), (squares * shares[..., ::-1] ** 2).sum(axis=-1))
    doubt = np.clip(1 - ratio(sides.counts**2, squares).min(axis=-1) / SMALL_BASE, 0, 1)
    if_pure = kish
    if whole is not None:
        typical = ratio(whole.moments[WEIGHT_SQUARED], whole.counts)
        if_pure = kish * np.fmin(1, sides.weight / kish / np.where(shares[..., 0] == 0, typical[0], typical[1]))
    return np.where(sides.is_pure, if_pure, n * np.minimum(1, ratio(kish, n)) ** doubt)


def _rate(sides: Moments, whole: Moments | None) -> Estimate:
    """Wilson's interval."""
    rate, n = sides.shares[..., 0], _implied_n(sides, whole)
    middle = (rate + Z**2 / (2 * n)) / (1 + Z**2 / n)
    half = Z * np.sqrt(rate * (1 - rate) / n + Z**2 / (4 * n**2)) / (1 + Z**2 / n)
    return Estimate(rate, np.clip(middle - half, 0, rate), np.clip(middle + half, rate, 1))


def _mean(groups: Moments) -> Estimate:
    """Student's interval, on the linearised variance of the weighted mean."""
    from scipy.special import stdtrit

    mean, (ones, first, second) = groups.mean, np.moveaxis(groups.moments[..., WEIGHT_SQUARED, :3], -1, 0)
    offset, freedom = mean - (groups.centre or 0.0), groups.effective_n - 1
    freedom = np.where(freedom > 1e-6, freedom, np.nan)
    variance = ratio(np.maximum(second - 2 * offset * first + offset**2 * ones, 0), groups.weight**2)
    half = stdtrit(freedom, 0.975) * np.sqrt(variance * (freedom + 1) / freedom)
    return Estimate(mean, mean - half, mean + half)
