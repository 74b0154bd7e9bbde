"""Tallying columns of bytes: a node's rows are counted into bins, which are then emptied into its tables."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dtnb.compiled import AHEAD, add_pair, inlined, kernel, prefetch, signed, unsigned
from dtnb.engine.histograms import Histograms
from dtnb.engine.memory.encoding import Coded
from dtnb.engine.memory.node_rows import NodeRows, count_of, row_after, weight_of


class Bins(NamedTuple):
    """A bin for each of `Coded.values`. A case adds to several moments, which are held and added in pairs."""

    pairs: np.ndarray
    """float64 [pair, class, bin, 2]. A scale target has one class."""
    powers: int
    """Moment m is of the weight to the power m // powers, times y to the power m % powers."""
    flat: np.ndarray
    """The same memory as `pairs`."""
    starts: np.ndarray
    """int64 [plane, feature]: where its first bin is in `flat`."""

    @classmethod
    def empty(cls, coded: Coded, is_scale: bool, planes: int, features: int) -> "Bins":
        """For histograms with these planes and features."""
        classes, powers = (1, features) if is_scale else (features, 1)
        pairs = np.zeros(((planes * powers + 1) // 2, classes, len(coded.values), 2))
        return cls(pairs, powers, pairs.reshape(-1), _starts(planes, classes, powers, len(coded.values)))


@lru_cache
def _starts(planes: int, classes: int, powers: int, bins: int) -> np.ndarray:
    plane, group, power = np.indices((planes, classes, powers))
    pair, lane = np.divmod(plane * powers + power, 2)
    return ((pair * classes + group) * bins * 2 + lane).reshape(planes, -1)


class Counted(NamedTuple):
    """The nodes of a level whose counts are known before it is tallied."""

    slot: np.ndarray
    """int64 [node]: its place in `counts`, or -1."""
    counts: np.ndarray
    """float64 [slot, class, bin]."""

    @classmethod
    def none(cls, nodes: int) -> "Counted":
        """None of so many nodes."""
        return cls(np.full(nodes, -1), np.empty((0, 0, 0)))


@kernel
def tally_bytes(
    node_rows: NodeRows, coded: Coded, left: int, counted: Counted, bins: Bins, histograms: Histograms
) -> None:
    """Tally a block of columns, whose codes are those from column `left` on, a node at a time."""
    offsets, line = coded.offsets, 0
    for node in range(len(node_rows.start)):
        has_cases, slot = node_rows.end[node] > node_rows.start[node], counted.slot[node]
        for pair in range(len(bins.pairs) if slot < 0 else 0):
            count(node_rows, node, coded.codes, left, offsets, 2 * pair, bins.powers, bins.pairs[pair])
        for group in range(counted.counts.shape[1] if slot >= 0 and has_cases else 0):
            for place in range(len(coded.values)):
                bins.pairs[0, group, place, 0] = counted.counts[slot, group, place]
        for column in range(len(histograms.predictors)):
            top = histograms.start[column, node] = line
            missing, end = signed(offsets[column]), signed(offsets[column + 1])
            for place in range(missing + 1, end + 1 if has_cases else 0):
                place = place if place < end else missing
                line = _flush(bins, place, coded.values[place], histograms, top, line)
            histograms.end[column, node] = line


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
    """Add one moment of a node's entries, and the next moment, to `pairs[class, bin]`."""
    columns, has_classes = len(offsets) - 1, len(pairs) > 1
    (plane, power), (next_plane, next_power) = divmod(moment, powers), divmod(moment + 1, powers)
    for entry in range(node_rows.start[node], node_rows.end[node]):
        soon = row_after(node_rows, entry, AHEAD) * codes.shape[1] + left
        prefetch(codes, soon)
        prefetch(codes, soon + columns - 1)
        y, cases, weight = node_rows.load[unsigned(entry), 0], count_of(node_rows, entry), weight_of(node_rows, entry)
        first = cases * _raised(weight, plane) * _raised(y, power)
        second = cases * _raised(weight, next_plane) * _raised(y, next_power)
        row, own = codes[unsigned(node_rows.row[unsigned(entry)])], pairs[unsigned(int(y) if has_classes else 0)]
        for column in range(unsigned(columns)):
            add_pair(own, offsets[column] + row[unsigned(left) + column], first, second)


@inlined
def _raised(x: float, power: int) -> float:
    """For the powers 0, 1 and 2."""
    return (x if power > 0 else 1.0) * (x if power > 1 else 1.0)


@inlined
def _flush(bins: Bins, place: int, value: float, histograms: Histograms, start: int, end: int) -> int:
    """Empty a bin into the table from `start` to `end`, and return its new end."""
    again = (
        end > start and histograms.value[unsigned(end - 1)] == value
    )  # several bytes of a binned column mean one value
    line, occurs = unsigned(end - again), False
    for plane in range(bins.starts.shape[0]):
        for feature in range(bins.starts.shape[1]):
            at = unsigned(bins.starts[plane, feature] + 2 * place)
            amount, bins.flat[at] = bins.flat[at], 0.0
            occurs |= amount != 0
            histograms.sums[line, plane, feature] = amount + (histograms.sums[line, plane, feature] if again else 0)
    histograms.value[line] = value
    return end + (occurs and not again)
