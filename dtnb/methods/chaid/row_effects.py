"""Goodman's (1979) row-effects model, by which CHAID tests an ordinal target.

Group i is expected to have a share of class j in proportion to base[j] x exp(effect[i] x score[j]). So groups differ
by one number each, and a trend is tested on one degree of freedom for each group but the first.
"""

import math

import numpy as np

from dtnb.compiled import called, inlined
from dtnb.methods.chaid.tables import TOTAL, TestWorkspace, moment, total, weight_row

MOST_ROUNDS = 500  # reached only when some effect is infinite, and the statistic has all but stopped growing
PRECISION = 1e-11


@called
def likelihood_ratio(table: np.ndarray, groups: np.ndarray, room: TestWorkspace) -> float:
    """H² of the model against independence. The scores run from 0 to 1.

    Each round takes a Newton step in every effect, and then scales the bases to the classes' totals.
    """
    row, scores, effects = weight_row(table), room.scores, room.by_group
    observed, base, fitted = room.by_class[0], room.by_class[1], room.by_class[2]
    for column in range(len(scores)):
        observed[column] = base[column] = total(table, groups, row, column)
    effects[: len(groups)] = 0
    whole, statistic = total(table, groups, row, TOTAL), -1.0
    for _ in range(MOST_ROUNDS):
        previous, statistic = statistic, 0.0
        fitted[:] = 0
        for i in range(len(groups)):
            weight, scored = table[groups[i], row, TOTAL], moment(table, groups[i], row, 1, scores)
            effects[i] += _newton_step(base, scores, effects[i], scored / weight)
            mass = _tilted(base, scores, effects[i])[0]
            statistic += 2 * (effects[i] * scored - weight * math.log(mass / whole))
            for column in range(len(scores)):
                fitted[column] += weight * base[column] * math.exp(effects[i] * scores[column]) / mass
        for column in range(len(scores)):
            if observed[column] > 0:
                statistic += 2 * observed[column] * math.log(base[column] / observed[column])
                base[column] *= observed[column] / fitted[column]
        if abs(statistic - previous) < PRECISION * statistic + 1e-14 * whole:
            break
    return statistic


@inlined
def _tilted(base: np.ndarray, scores: np.ndarray, effect: float) -> tuple[float, float, float]:
    """The total of base x exp(effect x score), and the mean and variance of the scores under those weights."""
    mass = first = second = 0.0
    for column in range(len(scores)):
        weight = base[column] * math.exp(effect * scores[column])
        mass, first, second = mass + weight, first + weight * scores[column], second + weight * scores[column] ** 2
    return mass, first / mass, second / mass - (first / mass) ** 2


@inlined
def _newton_step(base: np.ndarray, scores: np.ndarray, effect: float, wanted: float) -> float:
    """The change of effect towards a `wanted` mean score, damped so that the likelihood cannot fall."""
    _, mean, spread = _tilted(base, scores, effect)
    if spread < 1e-12 or abs(effect) > 200:
        return 0.0
    return math.copysign(math.log1p(abs(wanted - mean) / spread), wanted - mean)
