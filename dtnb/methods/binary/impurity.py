"""CART's measures of a binary split.

A group of cases is a vector: its count, its weight, and then its weight in each class or its weighted sum of y.
"""

import math

import numpy as np

from dtnb.compiled import inlined, kernel
from dtnb.model import Moments
from dtnb.model.moments import WEIGHT

CRITERIA = ("gini", "entropy", "twoing", "ordered")
GINI, ENTROPY, TWOING, ORDERED = range(4)
SIZE, MASS, FIRST = range(3)


@kernel
def improvements(lefts: np.ndarray, whole: np.ndarray, criterion: int, gains: np.ndarray, spare: np.ndarray) -> None:
    """For each group `lefts[:, i]`, the fall in impurity times the weight of `whole` when it is split from the rest.

    Gini impurity is the variance of the class indicators, so its formula is also that of least squares.
    Each loop runs over all the groups, so that it vectorises. `spare` is scratch space.
    """
    mass, total = lefts[MASS], whole[MASS]
    for i in range(len(gains)):
        gains[i] = spare[i] = 0.0
    for k in range(FIRST, len(whole)):
        part, all_of = lefts[k], whole[k]
        if criterion == GINI:
            for i in range(len(gains)):  # the gap between the two shares, times both weights
                gains[i] += (part[i] * total - all_of * mass[i]) ** 2
        elif criterion == ENTROPY:
            before = x_log_x(all_of)
            for i in range(len(gains)):
                gains[i] += x_log_x(part[i]) + x_log_x(all_of - part[i]) - before
        else:
            for i in range(len(gains)):
                gap = part[i] * total - all_of * mass[i]
                spare[i] += abs(gap) if criterion == TWOING else gap
                gains[i] = max(gains[i], spare[i] ** 2)
    if criterion == ENTROPY:
        for i in range(len(gains)):
            gains[i] += x_log_x(total) - x_log_x(mass[i]) - x_log_x(total - mass[i])
        return
    for i in range(len(gains)):
        gain = gains[i] / (mass[i] * (total - mass[i]) * total)
        gains[i] = gain if min(mass[i], total - mass[i]) > 1e-13 * total else 0.0


@inlined
def x_log_x(x: float) -> float:
    """x log2 x, which tends to 0 with x."""
    return x * math.log2(x) if x > 0 else 0.0


def fall(children: Moments, factors: np.ndarray, criterion: int) -> float:
    """The improvement of a split into any number of children, as the sum of peeling them off one by one."""
    parts = children.counts * factors if len(factors) else children.moments[:, WEIGHT, 1:2]
    mass = parts.sum(axis=1) if len(factors) else children.weight
    groups = np.column_stack([children.n, mass, parts])
    gains, spare = np.zeros((2, len(groups), 1))
    for group, so_far, gain in zip(groups, groups.cumsum(axis=0), gains, strict=True):
        improvements(group.reshape(-1, 1), so_far, criterion, gain, spare[0])
    return float(gains.sum())
