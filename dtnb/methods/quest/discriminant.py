"""Where to cut: the classes are put in two superclasses, and the cut is where these are equally likely."""

import math

import numpy as np

from dtnb.compiled import inlined
from dtnb.methods.chaid.tables import weight_row
from dtnb.methods.quest.workspace import QuestWorkspace, centre, total_of

MOST_ROUNDS = 1_000
ROUNDING = 1e-9


@inlined
def discriminant_coordinates(sums: np.ndarray, work: QuestWorkspace) -> None:
    """Score a nominal's answers so that the classes' mean scores differ most: Loh and Shih's CRIMCOORD.

    That is the first axis of a correspondence analysis. Reciprocal averaging finds it: a class's score is the mean
    of its cases' answers' scores, and an answer's the mean of its cases' classes' scores.
    """
    x, power = work.x, weight_row(sums)
    for at in range(len(sums)):
        x[at] = math.sqrt(at + 2.0) % 0.37  # any start will do that has no pattern
    centre(sums, x)
    for _ in range(MOST_ROUNDS):
        for k in range(sums.shape[2]):
            total, whole = 0.0, 1e-300
            for at in range(len(sums)):
                total, whole = total + sums[at, power, k] * x[at], whole + sums[at, power, k]
            work.means[k] = total / whole
        for at in range(len(sums)):
            total = 0.0
            for k in range(sums.shape[2]):
                total += sums[at, power, k] * work.means[k]
            work.scratch[at] = total / total_of(sums, at, power)
        centre(sums, work.scratch)
        largest = change = 0.0
        for at in range(len(sums)):
            largest = max(largest, abs(work.scratch[at]))
        if largest < ROUNDING**1.5:  # the answers have the same mix of classes
            return
        for at in range(len(sums)):
            change, x[at] = max(change, abs(work.scratch[at] / largest - x[at])), work.scratch[at] / largest
        if change < ROUNDING:
            return


@inlined
def pair_up(work: QuestWorkspace, classes: int) -> None:
    """Give each of the present classes a `superclass`, by 2-means on their means, starting from the two extremes.

    If all the means are equal, the largest class stands against the rest.
    """
    present, power = work.present[:classes], weight_row(work.spread)
    low, high, largest = np.inf, -np.inf, present[0]
    for k in present:
        low, high = min(low, work.means[k]), max(high, work.means[k])
        if work.spread[k, power, 0] > work.spread[largest, power, 0] * (1 + ROUNDING):
            largest = k
    noise = ROUNDING * math.sqrt(work.spread[largest, power, 2] / work.spread[largest, power, 0])
    for k in present:
        work.superclass[k] = k != largest
    if high - low <= noise:
        return
    for _ in range(classes):
        sum_low = sum_high = count_high = 0.0
        for k in present:
            work.superclass[k] = work.means[k] > (low + high) / 2 + noise / 2
            if work.superclass[k]:
                sum_high, count_high = sum_high + work.means[k], count_high + 1
            else:
                sum_low += work.means[k]
        before, low, high = low + high, sum_low / (classes - count_high), sum_high / count_high
        if low + high == before:
            return


@inlined
def _normal(work: QuestWorkspace, classes: int, superclass: int, factors: np.ndarray) -> tuple[float, float, float]:
    """A superclass's mean and unbiased variance of x, and its weight under the priors."""
    spread, power = work.spread, weight_row(work.spread)
    weight = squared_weight = first = second = prior = 0.0
    for k in work.present[:classes]:
        if work.superclass[k] == superclass:
            weight, squared_weight = weight + spread[k, power, 0], squared_weight + spread[k, -1, 0]
            first, second = first + spread[k, power, 1], second + spread[k, power, 2]
            prior += spread[k, power, 0] * factors[k]
    squares = second - first * first / weight
    variance = squares / (weight - squared_weight / weight) if squares > 1e-12 * second else 0.0
    return first / weight, variance, prior


@inlined
def boundary(work: QuestWorkspace, classes: int, factors: np.ndarray, least: float, most: float) -> tuple[float, bool]:
    """The x, between the `least` and the `most` that occur, at which the superclasses' normal densities cross.

    Of two crossings it is the one nearer the means; with none in range, it is midway between the means. A
    superclass that has only one value is cut off just beside it, and the second result tells so.
    """
    mean_a, variance_a, prior_a = _normal(work, classes, 0, factors)
    mean_b, variance_b, prior_b = _normal(work, classes, 1, factors)
    gap = mean_b - mean_a
    if min(variance_a, variance_b) == 0:
        own, other = (mean_a, mean_b) if variance_a <= variance_b else (mean_b, mean_a)
        return own + ROUNDING * (most - least) * (1.0 if other > own else -1.0), True
    # With u = x - mean_a, the crossings solve a u² + b u + c = 0. This form of the nearer root holds as a nears 0.
    log_odds = math.log(prior_a / prior_b) + math.log(variance_b / variance_a) / 2
    a, b, c = 1 - variance_b / variance_a, -2 * gap, gap * gap + 2 * variance_b * log_odds
    if b * b >= 4 * a * c:
        root = mean_a - 2 * c / (b + math.copysign(math.sqrt(b * b - 4 * a * c), b))
        if least <= root < most:
            return root, False
    return mean_a + gap / 2, False
