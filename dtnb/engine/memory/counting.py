"""Tallying columns of bytes: a node's rows are added to a counter for each value, and these become its bins."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dtnb.compiled import AHEAD, add_pair, inlined, kernel, prefetch, signed, unsigned
from dtnb.engine.histograms import Histograms
from dtnb.engine.memory.encoding import Coded
from dtnb.engine.memory.node_rows import NodeRows, count_of, row_after, weight_of


class Counters(NamedTuple):
    """A counter for each of `Coded.values`. A case adds to several moments, which are held and added in pairs."""

    pairs: np.ndarray
    """float64 [pair, class, value, 2]. A scale target has one class."""
    powers: int
    """Moment m is of the weight to the power m // powers, times y to the power m % powers."""
    flat: np.ndarray
    """The same memory as `pairs`."""
    starts: np.ndarray
    """int64 [weight power, feature]: where its first counter is in `flat`."""

    @classmethod
    def empty(cls, coded: Coded, is_scale: bool, weight_powers: int, features: int) -> "Counters":
        """For histograms with these weight powers and features."""
        classes, powers = (1, features) if is_scale else (features, 1)
        pairs = np.zeros(((weight_powers * powers + 1) // 2, classes, len(coded.values), 2))
        return cls(pairs, powers, pairs.reshape(-1), _starts(weight_powers, classes, powers, len(coded.values)))


@lru_cache
def _starts(weight_powers: int, classes: int, powers: int, values: int) -> np.ndarray:
    weight_power, group, power = np.indices((weight_powers, classes, powers))
    pair, lane = np.divmod(weight_power * powers + power, 2)
    return ((pair * classes + group) * values * 2 + lane).reshape(weight_powers, -1)


class Counted(NamedTuple):
    """The nodes of a level whose counts are known before it is tallied."""

    slot: np.ndarray
    """int64 [node]: its place in `counts`, or -1."""
    counts: np.ndarray
    """float64 [slot, class, value]."""

    @classmethod
    @lru_cache(32)
    def none(cls, nodes: int) -> "Counted":
        """None of so many nodes."""
        return cls(np.full(nodes, -1), np.empty((0, 0, 0)))


@kernel
def tally_bytes(
    node_rows: NodeRows, coded: Coded, left: int, counted: Counted, counters: Counters, histograms: Histograms
) -> None:
    """Tally a block of columns, whose codes are those from column `left` on, a node at a time."""
    offsets, bin = coded.offsets, 0
    for node in range(len(node_rows.start)):
        has_cases, slot = node_rows.end[node] > node_rows.start[node], counted.slot[node]
        if slot < 0:
            for pair in range(len(counters.pairs)):
                count(node_rows, node, coded.codes, left, offsets, 2 * pair, counters.powers, counters.pairs[pair])
        elif has_cases:
            for k in range(counted.counts.shape[1]):
                for place in range(len(coded.values)):
                    counters.pairs[0, k, place, 0] = counted.counts[slot, k, place]
        for column in range(len(histograms.predictors)):
            top = histograms.start[column, node] = bin
            if has_cases:
                missing, end = signed(offsets[column]), signed(offsets[column + 1])
                for place in range(missing + 1, end + 1):
                    place = place if place < end else missing  # its counter is the first, and its bin the last
                    bin = _flush(counters, place, coded.values[place], histograms, top, bin)
            histograms.end[column, node] = bin


@inlined
def count(
    node_rows: NodeRows,
    node: int,
    codes: np.ndarray,
    left: int,
    offsets: np.ndarray,
    moment: int,
    powers: int,
    pairs: np.ndarray,
) -> None:
    """Add one moment of a node's entries, and the next moment, to `pairs[class, value]`."""
    columns, has_classes = len(offsets) - 1, len(pairs) > 1
    (weight_power, power), (next_weight_power, next_power) = divmod(moment, powers), divmod(moment + 1, powers)
    for entry in range(node_rows.start[node], node_rows.end[node]):
        soon = row_after(node_rows, entry, AHEAD) * codes.shape[1] + left
        prefetch(codes, soon)
        prefetch(codes, soon + columns - 1)
        y, cases, weight = node_rows.load[unsigned(entry), 0], count_of(node_rows, entry), weight_of(node_rows, entry)
        first = cases * _raised(weight, weight_power) * _raised(y, power)
        second = cases * _raised(weight, next_weight_power) * _raised(y, next_power)
        row, own = codes[unsigned(node_rows.row[unsigned(entry)])], pairs[unsigned(int(y) if has_classes else 0)]
        for column in range(unsigned(columns)):
            add_pair(own, offsets[column] + row[unsigned(left) + column], first, second)


@inlined
def _raised(x: float, power: int) -> float:
    """For the powers 0, 1 and 2."""
    return (x if power > 0 else 1.0) * (x if power > 1 else 1.0)


@inlined
def _flush(counters: Counters, place: int, value: float, histograms: Histograms, start: int, end: int) -> int:
    """Empty a counter into the histogram from `start` to `end`, and return its new end."""
    # Several bytes of a binned column mean one value.
    again = end > start and histograms.value[unsigned(end - 1)] == value
    bin, occurs = unsigned(end - again), False
    for weight_power in range(counters.starts.shape[0]):
        for feature in range(counters.starts.shape[1]):
            at = unsigned(counters.starts[weight_power, feature] + 2 * place)
            amount, counters.flat[at] = counters.flat[at], 0.0
            occurs |= amount != 0
            histograms.sums[bin, weight_power, feature] = amount + (
                histograms.sums[bin, weight_power, feature] if again else 0
            )
    histograms.value[bin] = value
    return end + (occurs and not again)
