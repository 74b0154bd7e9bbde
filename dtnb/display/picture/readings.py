"""The figures of the nodes that are shown. Those withheld are blanked here, so no painter ever sees them."""

from typing import NamedTuple

import numpy as np

from dtnb.analysis.rates import Focus, is_small, rates
from dtnb.display.picture.folding import holders
from dtnb.model import Moments, TreeArrays


class Reading(NamedTuple):
    """One node in one sample. What is withheld, or has no cases to rest on, is NaN."""

    n: float
    weight: float
    share: float
    """Of the whole sample's weight."""
    value: float
    """The observed rate of the focus, or the mean."""
    expected: float
    """The same in the population, between `low` and `high`."""
    low: float
    high: float
    classes: list[float]
    """The share of each class; none for a scale target."""
    small: bool
    withheld: bool


class Fold(NamedTuple):
    """What a folded node stands for: its leaves, and the range of their observed values."""

    leaves: int
    low: float
    high: float


def readings(sums: Moments, hidden: np.ndarray, positions: list[int], focus: Focus | None) -> list[Reading]:
    """The figures at these positions."""
    groups, blank = sums[positions], hidden[positions]
    found, classes = rates(groups, focus, sums[0]), groups.shares.T if groups.centre is None else ()
    sizes = groups.n, groups.weight, groups.weight / sums[0].weight
    figures = np.array([*sizes, found.observed, found.expected, found.low, found.high, *classes]).T
    figures[blank] = np.nan
    small = is_small(groups) & (groups.n > 0) & ~blank
    return [
        Reading(n, weight, share, value, expected, low, high, shares, *flags)
        for (n, weight, share, value, expected, low, high, *shares), *flags in zip(
            figures.tolist(), small.tolist(), blank.tolist(), strict=True
        )
    ]


def folds(
    arrays: TreeArrays, nodes: Moments, hidden: np.ndarray, positions: list[int], focus: Focus | None
) -> dict[int, Fold]:
    """What is under each of these positions."""
    holder = holders(arrays, positions)
    leaves = np.flatnonzero(holder >= 0)
    sums, holder = nodes[leaves], holder[leaves]
    values = np.where(hidden[leaves], np.nan, sums.mean if focus is None else focus.share(sums.shares))
    low, high = np.full((2, len(positions)), np.nan)
    np.fmin.at(low, holder, values)
    np.fmax.at(high, holder, values)
    return dict(zip(positions, map(Fold, np.bincount(holder).tolist(), low.tolist(), high.tolist()), strict=True))
