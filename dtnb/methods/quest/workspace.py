"""One predictor at one node, as a number `x` for each bin of its histogram."""

from typing import NamedTuple

import numpy as np

from dtnb.compiled import inlined
from dtnb.model.moments import WEIGHT

TOTAL = 3  # after the powers 0 to 2 of x, as the significance tests expect


class QuestWorkspace(NamedTuple):
    """Scratch space for one histogram."""

    x: np.ndarray
    """[bin]: its value less the mean or, for a nominal, its discriminant coordinate."""
    spread: np.ndarray
    """[class, weight power, 0 to 2 or TOTAL]: the sums of the powers of x."""
    crosstab: np.ndarray
    """[level, weight power, class or their total]."""
    levels: np.ndarray
    """The rows of `crosstab`: 0, 1, 2 and so on."""
    present: np.ndarray
    """The classes that have cases."""
    means: np.ndarray
    """[class]: of x."""
    superclass: np.ndarray
    """[class]: 0 or 1."""
    scratch: np.ndarray

    @classmethod
    def of(cls, bins: int, levels: int, weight_powers: int, classes: int) -> "QuestWorkspace":
        """Room for a histogram of so many `bins`, or for a nominal of so many `levels`."""
        return cls(
            x=np.empty(bins),
            spread=np.empty((classes, weight_powers, TOTAL + 1)),
            crosstab=np.empty((levels, weight_powers, classes + 1)),
            levels=np.arange(levels),
            present=np.empty(classes, np.int64),
            means=np.empty(classes),
            superclass=np.empty(classes, np.int64),
            scratch=np.empty(max(levels, classes)),
        )


@inlined
def weighted(sums: np.ndarray) -> int:
    """The weight power of the weighted sums. Without weights there are only the counts."""
    return min(WEIGHT, sums.shape[1] - 1)


@inlined
def total_of(sums: np.ndarray, at: int, power: int) -> float:
    """One bin's sum over the classes."""
    total = 0.0
    for k in range(sums.shape[2]):
        total += sums[at, power, k]
    return total


@inlined
def centre(sums: np.ndarray, x: np.ndarray) -> float:
    """Take the mean off x, so that its squares keep their precision, and return it."""
    total = whole = 0.0
    for at in range(len(sums)):
        weight = total_of(sums, at, weighted(sums))
        total, whole = total + weight * x[at], whole + weight
    for at in range(len(sums)):
        x[at] -= total / whole
    return total / whole


@inlined
def sum_powers(sums: np.ndarray, work: QuestWorkspace, of_distances: bool) -> int:
    """Fill `spread` for x, or for its distances from the classes' `means`. Return how many classes are `present`."""
    present = 0
    for k in range(sums.shape[2]):
        for power in range(sums.shape[1]):
            zeroth = first = second = 0.0
            for at in range(len(sums)):
                x = abs(work.x[at] - work.means[k]) if of_distances else work.x[at]
                zeroth += sums[at, power, k]
                first += sums[at, power, k] * x
                second += sums[at, power, k] * x * x
            work.spread[k, power, 0] = work.spread[k, power, TOTAL] = zeroth
            work.spread[k, power, 1], work.spread[k, power, 2] = first, second
        if work.spread[k, 0, 0] > 0:
            work.present[present] = k
            present += 1
        if not of_distances:
            work.means[k] = work.spread[k, weighted(sums), 1] / max(work.spread[k, weighted(sums), 0], 1e-300)
    return present
