"""The entropy of groups of cases. As in `impurity`, a group is a vector: count, weight, and weight by class."""

from typing import NamedTuple

import numpy as np

from dtnb.compiled import inlined
from dtnb.methods.binary.impurity import FIRST, MASS, SIZE, x_log_x

_WHOLE = np.arange(2048.0)
_WHOLE_TERMS = _WHOLE * np.log2(np.maximum(_WHOLE, 1))


class GainWorkspace(NamedTuple):
    """Scratch space for one table of histograms. All but `known` and `left` have an item for each bin."""

    table: np.ndarray
    known: np.ndarray
    """The cases that answered."""
    left: np.ndarray
    bits: np.ndarray
    """The bin's entropy times its weight."""
    leader: np.ndarray
    """The earlier bin whose branch it joined, or itself."""
    joined_at: np.ndarray
    partner: np.ndarray
    loss: np.ndarray

    @classmethod
    def of(cls, bins: int, classes: int) -> "GainWorkspace":
        """Room for a table of this many bins."""
        vectors = np.empty((bins + 2, FIRST + classes))
        leader, joined_at, partner = np.empty((3, bins), np.int64)
        return cls(vectors[2:], vectors[0], vectors[1], np.empty(bins), leader, joined_at, partner, np.empty(bins))


@inlined
def term(x: float) -> float:
    """x log2 x. Most nodes are small and count whole cases, so most of these can be looked up."""
    whole = np.uint32(min(max(x, 0.0), len(_WHOLE_TERMS) - 1.0))
    return _WHOLE_TERMS[whole] if whole == x else x_log_x(x)


@inlined
def bits_of(group: np.ndarray) -> float:
    """A group's entropy times its weight."""
    bits = term(group[MASS])
    for k in range(FIRST, len(group)):
        bits -= term(group[k])
    return bits


@inlined
def load(sums: np.ndarray, bins: int, factors: np.ndarray, workspace: GainWorkspace) -> float:
    """Turn histograms into vectors, add up the first `bins` as `known`, and return the weight of them all."""
    table, weighted, whole = workspace.table, sums.shape[1] - 1, 0.0
    for bin in range(len(sums)):
        size = mass = 0.0
        for k in range(len(factors)):
            table[bin, FIRST + k] = weight = sums[bin, weighted, k] * factors[k]
            size, mass = size + sums[bin, 0, k], mass + weight
        table[bin, SIZE], table[bin, MASS] = size, mass
        whole += mass
    for k in range(len(workspace.known)):
        total = 0.0
        for bin in range(bins):
            total += table[bin, k]
        workspace.known[k] = total
    return whole


def entropy(counts: np.ndarray) -> np.ndarray:
    """The entropy in bits of the counts along the last axis; 0 if there are none.

    >>> entropy(np.array([[9, 5], [4, 0]])).round(3).tolist()
    [0.94, 0.0]
    """
    shares = _shares(counts)
    return 0.0 - (shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=-1)


def gini(counts: np.ndarray) -> np.ndarray:
    """The Gini impurity of the counts along the last axis."""
    return (_shares(counts) * (1 - _shares(counts))).sum(axis=-1)


def _shares(counts: np.ndarray) -> np.ndarray:
    whole = counts.sum(axis=-1, keepdims=True)
    return counts / np.where(whole > 0, whole, 1)


def gain_of(counts: np.ndarray) -> float:
    """The information gain of a table of counts by [branch, class]."""
    return max(0.0, float(entropy(counts.sum(axis=0)) - np.average(entropy(counts), weights=counts.sum(axis=1))))
