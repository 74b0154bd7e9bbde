"""One predictor at one node, as a number `x` for each bin of its histogram."""

from typing import NamedTuple

import numpy as np

from dtnb.compiled import inlined
from dtnb.engine.histograms import Histograms, answered_end
from dtnb.methods.chaid.tables import TOTAL, weight_row


class QuestSettings(NamedTuple):
    """What makes a predictor significant, and where its cut falls."""

    log_alpha: float
    log_tests: float
    """Bonferroni's factor for the first tests, which are one for each predictor."""
    log_all_tests: float
    """The factor once Levene's tests are added."""
    rounds_p: bool
    """Whether p-values reach 0 where SPSS's do."""
    places_missing: bool
    factors: np.ndarray
    """On each class's weight, for the priors and costs."""


class QuestWorkspace(NamedTuple):
    """Scratch space for one histogram."""

    x: np.ndarray
    """[bin]: its value less the mean or, for a nominal, its discriminant coordinate."""
    spread: np.ndarray
    """[class, weight power, 0 to 2 or TOTAL]: the sums of the powers of x."""
    present: np.ndarray
    """The classes that have cases."""
    means: np.ndarray
    """[class]: of x."""
    superclass: np.ndarray
    """[class]: 0 or 1."""
    scratch: np.ndarray
    """[bin]."""

    @classmethod
    def of(cls, bins: int, weight_powers: int, classes: int) -> "QuestWorkspace":
        """Room for a histogram of this shape."""
        (x, scratch), (present, superclass) = np.empty((2, bins)), np.empty((2, classes), np.int64)
        return cls(x, np.empty((classes, weight_powers, 4)), present, np.empty(classes), superclass, scratch)


@inlined
def bins_of(histograms: Histograms, column: int, node: int, with_missing: bool) -> tuple[int, int]:
    """Where the bins of one histogram start and end."""
    end = histograms.end[column, node] if with_missing else answered_end(histograms, column, node)
    return histograms.start[column, node], end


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
        weight = total_of(sums, at, weight_row(sums))
        total, whole = total + weight * x[at], whole + weight
    for at in range(len(sums)):
        x[at] -= total / whole
    return total / whole


@inlined
def take_values(values: np.ndarray, sums: np.ndarray, work: QuestWorkspace) -> float:
    """Make x a scale's or an ordinal's values less their mean, and return that."""
    for at in range(len(values)):
        work.x[at] = values[at]
    return centre(sums, work.x)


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
            work.means[k] = work.spread[k, weight_row(sums), 1] / max(work.spread[k, weight_row(sums), 0], 1e-300)
    return present
