"""A group's rate or mean, with its 95% interval."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from dtnb.errors import Error
from dtnb.model import Model, Moments, variance
from dtnb.model.moments import WEIGHT_SQUARED, ratio
from dtnb.survey import Variable
from dtnb.survey.infer.focus import default_box

LEVEL = 0.05  # of every test, and what every interval leaves out
Z = NormalDist().inv_cdf(1 - LEVEL / 2)
LEAN = 0.2  # of a correction, by which its interval stays nearer the observed figure: a few outliers are real
SMALL_BASE = 30  # effective cases, below which a figure is flagged

Several = list | tuple | set | frozenset | range


@dataclass(frozen=True)
class Focus:
    """The classes that a table or picture is about, counted as one."""

    classes: tuple[int, ...]
    """Their positions among the target's levels."""
    label: str

    @classmethod
    def of(cls, target: Variable, classes: Iterable[int]) -> "Focus":
        """These classes, named by their answers."""
        positions = tuple(sorted(set(map(int, classes))))
        return cls(positions, " / ".join(str(target.answers[i]) for i in positions))

    def share(self, shares: np.ndarray) -> np.ndarray:
        """The sum over these classes of `shares[..., class]`, or of counts."""
        return shares[..., list(self.classes)].sum(axis=-1)


class Estimate(NamedTuple):
    """An observed figure for each group and the ends of its interval; NaN for an empty group."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray


class Rates(NamedTuple):
    """Each group's rate or mean in the sample, and what to expect of it in the population."""

    observed: np.ndarray
    se: np.ndarray
    """Of `observed`, with no allowance for the search that chose the group."""
    expected: np.ndarray
    low: np.ndarray
    high: np.ndarray


def focus_of(model: Model, focus: object = None) -> Focus | None:
    """The answer, or list of answers, that a table or picture is about; None for a scale target."""
    target = model.target
    if isinstance(focus, Focus):
        return focus
    if not (focus is None or np.isscalar(focus) or isinstance(focus, Several)):
        raise Error(
            f"The focus is an answer of {target.name!r} or a list of them, not a {type(focus).__name__}. "
            "Data goes in data=."
        )
    if target.is_scale:
        if focus is not None:
            raise Error(f"{target.name!r} is a scale, so it has no class {focus!r}. Leave the focus out.")
        return None
    if focus is None:
        return Focus.of(target, default_box(target, model.root.sums.shares))
    answers = list(focus) if isinstance(focus, Several) else [focus]
    if not answers:
        raise Error(f"The focus names no answer. Give one or more of {list(target.answers)[:10]}.")
    return Focus.of(target, map(target.position, answers))


def rates(groups: Moments, focus: Focus | int | None, whole: Moments | None = None) -> Rates:
    """The share of the focus in each group, or the mean of a scale target. A plain number is one class's position.

    `whole` is the sample that the groups are from. It tells what a case would weigh of a class that a group lacks.
    """
    return _means(groups) if focus is None else _shares(sides(groups, focus), whole and sides(whole, focus))


def estimate(groups: Moments, focus: Focus | int | None, whole: Moments | None = None) -> Estimate:
    """The observed figure with its own interval, which is right for groups that no search chose."""
    found = rates(Moments(groups.moments, groups.centre, groups.design), focus, whole)
    return Estimate(found.observed, found.low, found.high)


def is_small(groups: Moments) -> np.ndarray:
    """Whether each group's base is too small to rely on."""
    return ~(groups.effective_n >= SMALL_BASE - 1e-6)


def sides(groups: Moments, focus: Focus | int) -> Moments:
    """The cases as two classes: those in focus, and all the others."""
    inside = np.isin(np.arange(groups.moments.shape[-1]), focus.classes if isinstance(focus, Focus) else focus)
    return groups.reclassed(np.stack([inside, ~inside], axis=-1))


def _shares(pairs: Moments, whole: Moments | None) -> Rates:
    """Wilson's interval, with Student's quantile under a design."""
    observed, expected = pairs.shares[..., 0], pairs.as_expected().shares[..., 0]
    spread = variance.of_mean(pairs, np.array([1.0, 0.0]))
    n, z = _implied_n(pairs, spread, whole), Z if pairs.design is None else _quantile(pairs)
    n = n / _inflation(observed - expected, expected * (1 - expected) / n)
    rate = expected + LEAN * (observed - expected)
    middle = (rate + z**2 / (2 * n)) / (1 + z**2 / n)
    half = z * np.sqrt(rate * (1 - rate) / n + z**2 / (4 * n**2)) / (1 + z**2 / n)
    low, high = np.clip(middle - half, 0, expected), np.clip(middle + half, expected, 1)
    is_within_a_case = pairs.is_pure & (n * np.abs(rate - observed) < 1)  # such a group may truly be all alike
    low, high = (
        np.where(is_within_a_case, end(bound, observed), bound) for end, bound in ((np.fmin, low), (np.fmax, high))
    )
    return Rates(observed, np.sqrt(spread), expected, low, high)


def _implied_n(pairs: Moments, spread: np.ndarray, whole: Moments | None) -> np.ndarray:
    """The number of unweighted cases that would give a rate the variance `spread`.

    A few cases that happen to weigh little make that too hopeful. So, without a design, as the rarer side falls
    from SMALL_BASE effective cases to none, an n above Kish's is drawn back to it.
    """
    shares, kish = pairs.shares, pairs.effective_n
    n, if_pure = ratio(shares.prod(axis=-1), spread), kish
    if pairs.design is None:
        rarer = ratio(pairs.counts**2, pairs.moments[..., WEIGHT_SQUARED, :]).min(axis=-1)
        n = n * np.minimum(1, ratio(kish, n)) ** np.clip(1 - rarer / SMALL_BASE, 0, 1)
    else:  # within one cluster, nothing shows how much a rate varies
        n = np.where((pairs.design.df < 1) | np.isnan(n), np.fmin(n, kish), n)
    if whole is not None:
        typical = ratio(whole.moments[WEIGHT_SQUARED], whole.counts)
        if_pure = kish * np.fmin(1, pairs.weight / kish / np.where(shares[..., 0] == 0, typical[0], typical[1]))
    return np.where(pairs.is_pure, if_pure, n)


def _means(groups: Moments) -> Rates:
    """Student's interval."""
    observed, expected = groups.mean, groups.as_expected().mean
    spread = np.where(groups.is_pure, 0, variance.of_mean(groups))
    if groups.design is None:
        spread = spread * (1 + ratio(1, np.where(groups.effective_n > 1 + 1e-6, groups.effective_n - 1, 0)))
    else:
        spread = np.where(groups.design.df < 1, np.fmax(spread, variance.of_mean(variance.independent(groups))), spread)
    correction = observed - expected  # the only measure of doubt in a group whose cases all agree
    half = _quantile(groups) * np.sqrt(np.where(spread == 0, correction**2, spread * _inflation(correction, spread)))
    middle = expected + np.clip(LEAN * correction, -half, half)
    return Rates(observed, np.sqrt(spread), expected, middle - half, middle + half)


def _quantile(groups: Moments) -> np.ndarray:
    from scipy.special import stdtrit

    freedom = variance.degrees_of_freedom(groups)
    return stdtrit(np.where(freedom > 1e-6, freedom, np.nan), 1 - LEVEL / 2)


def _inflation(correction: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """The factor on a figure's variance that allows for its correction being a guess.

    It is 1 for no correction, and greatest, at 1.36, for one of about a standard error. A much larger correction
    leaves a figure that rests on its parent's cases, and needs less. The shape was chosen by simulation.
    """
    size = np.nan_to_num(ratio(correction**2, spread))
    return 1 + 0.5 * size / (size + 0.1) / (1 + size / 4)
