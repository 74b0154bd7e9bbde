"""The search for the best binary split of each table of histograms.

Every search lists groups of lines that could go left, as the columns of `lefts`, and takes the best of the list.
"""

import math
from typing import NamedTuple

import numpy as np

from dtnb.compiled import inlined, kernel, unsigned
from dtnb.engine.candidates import NOMINAL, Candidates, branches_of, midway, set_threshold, sort_by
from dtnb.engine.histograms import Histograms, answered_end
from dtnb.methods.binary.impurity import FIRST, MASS, SIZE, improvements
from dtnb.model.cells import MISSING

EXHAUSTIVE_LEVELS = 12  # with three classes or more, every grouping of this many levels, and missing, is tried
MOST_MOVES = 50  # of single levels, in the search over more levels than that


class SplitSettings(NamedTuple):
    """What makes a split good and allowed."""

    criterion: int
    factors: np.ndarray
    """On each class's weight; empty for a scale target."""
    least_child: float
    places_missing: bool
    """Whether missing is an answer of its own, or its cases sit the search out."""
    ranges: int
    """Cut only at the ends of this many ranges with equal numbers of cases; 0 tries every cut."""
    unit: float
    """The weight of the whole sample, by which improvements are divided."""
    tolerance: np.ndarray
    """[node]: improvements that differ by less are tied."""


class SplitWorkspace(NamedTuple):
    """Scratch space for one table. Groups of cases are vectors (see `impurity`), down the first axis."""

    whole: np.ndarray
    lefts: np.ndarray
    lines: np.ndarray
    gains: np.ndarray
    keys: np.ndarray
    order: np.ndarray
    side: np.ndarray
    """Whether each line is in the best left group so far."""
    tried: np.ndarray
    """One item: the number of splits evaluated."""

    @classmethod
    def of(cls, lines: int, terms: SplitSettings) -> "SplitWorkspace":
        """Room for a table of this many lines."""
        width = FIRST + max(1, len(terms.factors))
        workspace = max(lines, 2**EXHAUSTIVE_LEVELS if len(terms.factors) > 2 else 0)
        floats, (order, side) = np.empty((2 * width + 2, workspace)), np.empty((2, lines), np.int64)
        lefts, by_line, gains, keys = floats[:width], floats[width:-2], floats[-2], floats[-1]
        return cls(np.empty(width), lefts, by_line, gains, keys, order, side, np.zeros(1, int))


def search_block(histograms: Histograms, terms: SplitSettings, found: Candidates) -> int:
    """Fill in one block's candidates, with their improvement and smaller child. Return how many splits were tried."""
    work = SplitWorkspace.of(histograms.longest, terms)
    _search(histograms, terms, work, found)
    return int(work.tried[0])


@kernel
def _search(histograms: Histograms, terms: SplitSettings, work: SplitWorkspace, found: Candidates) -> None:
    for column in range(len(histograms.predictors)):
        predictor = histograms.predictors[column]
        for node in range(histograms.start.shape[1]):
            start = histograms.start[column, node]
            end = histograms.end[column, node] if terms.places_missing else answered_end(histograms, column, node)
            if end - start < 2:
                continue
            _load(histograms.sums[start:end], terms.factors, work)
            values, tolerance = histograms.value[start:end], terms.tolerance[node] * terms.unit
            if found.slots.measure[predictor] == NOMINAL:
                gain, size = _split_levels(values, terms, tolerance, work, found, node, predictor)
            else:
                gain, size = _split_range(values, terms, tolerance, work, found, node, predictor)
            if gain > 0:
                found.arity[node, predictor] = 2
                found.score[node, predictor] = found.statistics[node, predictor, 0] = gain / terms.unit
                found.statistics[node, predictor, 1] = min(size, work.whole[SIZE] - size)


@inlined
def _load(sums: np.ndarray, factors: np.ndarray, work: SplitWorkspace) -> None:
    """List the first line, the first two lines, and so on up to the `whole` table."""
    sizes, masses, weighted = work.lefts[SIZE], work.lefts[MASS], sums.shape[1] - 1
    for line in range(len(sums)):
        sizes[line] = masses[line] = 0.0
    for k in range(len(work.whole) - FIRST):
        parts, factor, feature = work.lefts[FIRST + k], factors[k] if len(factors) else 1.0, k if len(factors) else 1
        size = mass = part = 0.0
        for line in range(len(sums)):
            size += sums[line, 0, k]
            mass += sums[line, weighted, k] * factor
            part += sums[line, weighted, feature] * factor
            sizes[line], masses[line], parts[line] = sizes[line] + size, masses[line] + mass, part
    for k in range(len(work.whole)):
        work.whole[k] = work.lefts[k, len(sums) - 1]


@inlined
def _better(work: SplitWorkspace, count: int, terms: SplitSettings, best: float, tolerance: float) -> tuple[float, int]:
    """The first best of the `count` listed groups that is allowed, with its gain; or `best` and -1 if none beats it."""
    gains, sizes, chosen = work.gains[:count], work.lefts[SIZE], -1
    improvements(work.lefts, work.whole, terms.criterion, gains, work.keys)
    least = max(terms.least_child, 1e-6)
    most = work.whole[SIZE] - least
    for i in range(len(gains)):
        if gains[i] > best + tolerance and least <= sizes[i] <= most:
            best, chosen = gains[i], i
    work.tried[0] += count
    return best, chosen


@inlined
def _split_range(
    values: np.ndarray,
    terms: SplitSettings,
    tolerance: float,
    work: SplitWorkspace,
    found: Candidates,
    node: int,
    predictor: int,
) -> tuple[float, float]:
    """Try every cut with the missing cases above it, which ends in "is missing", and then with them below it."""
    has_missing, count = values[-1] == MISSING, len(values) - 1
    thinned = 0 < terms.ranges < len(values) - has_missing
    if thinned:
        count = _keep_range_ends(work, len(values) - has_missing, terms.ranges) - (not has_missing)
    best, size, chosen, missing_side = 0.0, 0.0, -1, 1
    for below in range(2 if has_missing else 1):
        for k in range(len(work.whole) if below else 0):
            missing = work.whole[k] - work.lefts[k, count - 1]
            for i in range(count - 1):
                work.lefts[k, i] += missing
        best, cut = _better(work, count - below, terms, best, tolerance)
        if cut >= 0:
            size, chosen, missing_side = work.lefts[SIZE, cut], work.order[cut] if thinned else cut, 1 - below
    if chosen >= 0:
        set_threshold(found, node, predictor, midway(values[chosen], values[chosen + 1]), 0, 1)
        if has_missing:
            found.default[node, predictor] = missing_side
    return best, size


@inlined
def _keep_range_ends(work: SplitWorkspace, lines: int, ranges: int) -> int:
    """Shorten the list to the groups that end a range, note their last lines in `order`, and count them."""
    stride, kept = work.lefts[SIZE, lines - 1] / ranges, 0
    due = stride
    for line in range(lines):
        passed = work.lefts[SIZE, line] + 1e-6
        if passed >= due:
            for k in range(len(work.whole)):
                work.lefts[k, kept] = work.lefts[k, line]
            work.order[kept] = line
            kept, due = kept + 1, stride * (math.floor(passed / stride) + 1)
    return kept


@inlined
def _split_levels(
    values: np.ndarray,
    terms: SplitSettings,
    tolerance: float,
    work: SplitWorkspace,
    found: Candidates,
    node: int,
    predictor: int,
) -> tuple[float, float]:
    """Group a nominal's levels. The first level's group is branch 0."""
    lines = len(values)
    for k in range(len(work.whole)):
        for line in range(lines):
            work.lines[k, line] = work.lefts[k, line] - (work.lefts[k, line - 1] if line else 0.0)
    if len(terms.factors) > 2 and lines - (values[-1] == MISSING) <= EXHAUSTIVE_LEVELS:
        best = _try_every_grouping(lines, terms, tolerance, work)
    else:
        best = _try_orders(lines, terms, tolerance, work)
    if best == 0:
        return 0.0, 0.0
    branches, size, balance = branches_of(found, node, predictor), 0.0, 0.0
    for line in range(lines):
        size += work.lines[SIZE, line] * work.side[line]
        if values[line] != MISSING:
            balance += work.lines[MASS, line] * (1 if work.side[line] != work.side[0] else -1)
    if terms.places_missing:  # a level that is absent here joins the larger group of answers
        for level in range(len(branches)):
            branches[level] = balance > 1e-9 * work.whole[MASS]
    for line in range(lines):
        if values[line] == MISSING:
            found.default[node, predictor] = work.side[line] != work.side[0]
        else:
            branches[int(values[line])] = work.side[line] != work.side[0]
    return best, size


@inlined
def _try_every_grouping(lines: int, terms: SplitSettings, tolerance: float, work: SplitWorkspace) -> float:
    """List each subset of all lines but the last at the number whose bits are its members, doubling the list."""
    for k in range(len(work.whole)):
        work.lefts[k, 0] = 0.0
        for line in range(lines - 1):
            without, with_it, amount = work.lefts[k, : 1 << line], work.lefts[k, 1 << line :], work.lines[k, line]
            for i in range(len(without)):
                with_it[i] = without[i] + amount
    best, chosen = _better(work, 1 << (lines - 1), terms, 0.0, tolerance)
    work.tried[0] -= 1  # the empty set is no split
    for line in range(lines):
        work.side[line] = (chosen >> line) & 1
    return best


@inlined
def _try_orders(lines: int, terms: SplitSettings, tolerance: float, work: SplitWorkspace) -> float:
    """Cut the levels in the order of their mean, which finds the best split for two classes or a scale.

    With more classes, try the order of each class's share, and then move single levels while that helps.
    """
    best, many = 0.0, len(terms.factors) > 2
    for key in range(FIRST, len(work.whole) if many else FIRST + 1):
        for line in range(lines):  # single precision, so that rounding error cannot part equal means
            work.keys[line] = np.float32(work.lines[key, line] / max(work.lines[MASS, line], 1e-300))
        sort_by(work.keys, work.order[:lines])
        for k in range(len(work.whole)):
            running = 0.0
            for rank in range(lines - 1):
                running += work.lines[k, unsigned(work.order[rank])]
                work.lefts[k, rank] = running
        best, last = _better(work, lines - 1, terms, best, tolerance)
        for rank in range(lines if last >= 0 else 0):
            work.side[work.order[rank]] = rank <= last
    return _move_single_levels(lines, terms, tolerance, work, best) if many and best > 0 else best


@inlined
def _move_single_levels(lines: int, terms: SplitSettings, tolerance: float, work: SplitWorkspace, best: float) -> float:
    for _ in range(MOST_MOVES):
        for k in range(len(work.whole)):
            left = 0.0
            for line in range(lines):
                left += work.lines[k, line] * work.side[line]
            for line in range(lines):
                work.lefts[k, line] = left + work.lines[k, line] * (1 - 2 * work.side[line])
        best, moved = _better(work, lines, terms, best, tolerance)
        if moved < 0:
            break
        work.side[moved] ^= 1
    return best
