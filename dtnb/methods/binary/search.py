"""The search for the best binary split of each table of histograms.

Every search lists groups of bins that could go left, as the columns of `lefts`, and takes the best of the list.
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
DISTINCT_CUTS = 40  # neighbouring cuts give much the same split, so more than these add no luck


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
    chance: np.ndarray
    """[node]: the improvement that a split fixed in advance makes by chance. Empty ranks by improvement alone."""
    doubted: float
    """A split whose smaller branch has this many cases is ranked at half its improvement."""


class SplitWorkspace(NamedTuple):
    """Scratch space for one table. Groups of cases are vectors (see `impurity`), down the first axis."""

    whole: np.ndarray
    lefts: np.ndarray
    bins: np.ndarray
    gains: np.ndarray
    keys: np.ndarray
    order: np.ndarray
    side: np.ndarray
    """Whether each bin is in the best left group so far."""
    tried: np.ndarray
    """One item: the number of splits evaluated."""

    @classmethod
    def of(cls, bins: int, settings: SplitSettings) -> "SplitWorkspace":
        """Scratch space for a table of this many bins."""
        width = FIRST + max(1, len(settings.factors))
        groups = max(bins, 2**EXHAUSTIVE_LEVELS if len(settings.factors) > 2 else 0)
        floats, (order, side) = np.empty((2 * width + 2, groups)), np.empty((2, bins), np.int64)
        lefts, by_bin, gains, keys = floats[:width], floats[width:-2], floats[-2], floats[-1]
        return cls(np.empty(width), lefts, by_bin, gains, keys, order, side, np.zeros(1, int))


def search_block(histograms: Histograms, settings: SplitSettings, found: Candidates) -> int:
    """Fill in one block's candidates, with their improvement and smaller child. Return how many splits were tried."""
    work = SplitWorkspace.of(histograms.longest, settings)
    _search(histograms, settings, work, found)
    return int(work.tried[0])


@kernel
def _search(histograms: Histograms, settings: SplitSettings, work: SplitWorkspace, found: Candidates) -> None:
    for column in range(len(histograms.predictors)):
        predictor = histograms.predictors[column]
        for node in range(histograms.start.shape[1]):
            start = histograms.start[column, node]
            end = histograms.end[column, node] if settings.places_missing else answered_end(histograms, column, node)
            if end - start < 2:
                continue
            _load(histograms.sums[start:end], settings.factors, work)
            values, tolerance = histograms.value[start:end], settings.tolerance[node] * settings.unit
            if found.slots.measure[predictor] == NOMINAL:
                gain, size = _split_levels(values, settings, tolerance, work, found, node, predictor)
            else:
                gain, size = _split_range(values, settings, tolerance, work, found, node, predictor)
            if gain > 0:
                found.arity[node, predictor] = 2
                score, smaller = gain / settings.unit, min(size, work.whole[SIZE] - size)
                found.statistics[node, predictor, 0] = score * (1 + settings.doubted / smaller)
                found.statistics[node, predictor, 1] = smaller
                if len(settings.chance):
                    score -= settings.chance[node] * _luck(end - start, found.slots.measure[predictor] == NOMINAL)
                    found.statistics[node, predictor, 2] = score
                found.score[node, predictor] = score


@inlined
def _luck(bins: int, is_nominal: bool) -> float:
    """About the chi-square that the best split of so many bins reaches in noise, beyond that of a yes/no question.

    It counts twice, as in Akaike's criterion: luck flatters the fit here, and does as much harm in new cases.
    """
    return 2 * (2 / math.pi * (bins - 2) if is_nominal else math.log(min(bins - 1, DISTINCT_CUTS)))


@inlined
def _load(sums: np.ndarray, factors: np.ndarray, work: SplitWorkspace) -> None:
    """List the first bin, the first two bins, and so on up to the `whole` table."""
    sizes, masses, weighted = work.lefts[SIZE], work.lefts[MASS], sums.shape[1] - 1
    for b in range(len(sums)):
        sizes[b] = masses[b] = 0.0
    for k in range(len(work.whole) - FIRST):
        parts, factor, feature = work.lefts[FIRST + k], factors[k] if len(factors) else 1.0, k if len(factors) else 1
        size = mass = part = 0.0
        for b in range(len(sums)):
            size += sums[b, 0, k]
            mass += sums[b, weighted, k] * factor
            part += sums[b, weighted, feature] * factor
            sizes[b], masses[b], parts[b] = sizes[b] + size, masses[b] + mass, part
    for k in range(len(work.whole)):
        work.whole[k] = work.lefts[k, len(sums) - 1]


@inlined
def _better(
    work: SplitWorkspace, count: int, settings: SplitSettings, best: float, tolerance: float
) -> tuple[float, int]:
    """The first best of the `count` listed groups that is allowed, with its gain; or `best` and -1 if none beats it."""
    gains, sizes, chosen = work.gains[:count], work.lefts[SIZE], -1
    improvements(work.lefts, work.whole, settings.criterion, gains, work.keys)
    if settings.doubted:
        for i in range(len(gains)):
            smaller = min(sizes[i], work.whole[SIZE] - sizes[i])
            gains[i] *= smaller / (smaller + settings.doubted)
    least = max(settings.least_child, 1e-6)
    most = work.whole[SIZE] - least
    for i in range(len(gains)):
        if gains[i] > best + tolerance and least <= sizes[i] <= most:
            best, chosen = gains[i], i
    work.tried[0] += count
    return best, chosen


@inlined
def _split_range(
    values: np.ndarray,
    settings: SplitSettings,
    tolerance: float,
    work: SplitWorkspace,
    found: Candidates,
    node: int,
    predictor: int,
) -> tuple[float, float]:
    """Try every cut with the missing cases above it, which ends in "is missing", and then with them below it."""
    has_missing, count = values[-1] == MISSING, len(values) - 1
    thinned = 0 < settings.ranges < len(values) - has_missing
    if thinned:
        count = _keep_range_ends(work, len(values) - has_missing, settings.ranges) - (not has_missing)
    best, size, chosen, missing_side = 0.0, 0.0, -1, 1
    for below in range(2 if has_missing else 1):
        if below:
            _add_missing(work, count)
        best, cut = _better(work, count - below, settings, best, tolerance)
        if cut >= 0:
            size, chosen, missing_side = work.lefts[SIZE, cut], work.order[cut] if thinned else cut, 1 - below
    if chosen >= 0:
        set_threshold(found, node, predictor, midway(values[chosen], values[chosen + 1]), 0, 1)
        if has_missing:
            found.default[node, predictor] = missing_side
    return best, size


@inlined
def _add_missing(work: SplitWorkspace, count: int) -> None:
    """Add the missing cases to each listed group. The last of the `count` holds all the other cases."""
    for k in range(len(work.whole)):
        missing = work.whole[k] - work.lefts[k, count - 1]
        for i in range(count - 1):
            work.lefts[k, i] += missing


@inlined
def _keep_range_ends(work: SplitWorkspace, bins: int, ranges: int) -> int:
    """Shorten the list to the groups that end a range, note their last bins in `order`, and count them."""
    stride, kept = work.lefts[SIZE, bins - 1] / ranges, 0
    due = stride
    for b in range(bins):
        passed = work.lefts[SIZE, b] + 1e-6
        if passed >= due:
            for k in range(len(work.whole)):
                work.lefts[k, kept] = work.lefts[k, b]
            work.order[kept] = b
            kept, due = kept + 1, stride * (math.floor(passed / stride) + 1)
    return kept


@inlined
def _split_levels(
    values: np.ndarray,
    settings: SplitSettings,
    tolerance: float,
    work: SplitWorkspace,
    found: Candidates,
    node: int,
    predictor: int,
) -> tuple[float, float]:
    """Group a nominal's levels. The first level's group is branch 0."""
    bins = len(values)
    for k in range(len(work.whole)):
        for b in range(bins):
            work.bins[k, b] = work.lefts[k, b] - (work.lefts[k, b - 1] if b else 0.0)
    if len(settings.factors) > 2 and bins - (values[-1] == MISSING) <= EXHAUSTIVE_LEVELS:
        best = _try_every_grouping(bins, settings, tolerance, work)
    else:
        best = _try_orders(bins, settings, tolerance, work)
    if best == 0:
        return 0.0, 0.0
    branches, size, balance = branches_of(found, node, predictor), 0.0, 0.0
    for b in range(bins):
        size += work.bins[SIZE, b] * work.side[b]
        if values[b] != MISSING:
            balance += work.bins[MASS, b] * (1 if work.side[b] != work.side[0] else -1)
    if settings.places_missing:  # a level that is absent here joins the larger group of answers
        for level in range(len(branches)):
            branches[level] = balance > 1e-9 * work.whole[MASS]
    for b in range(bins):
        if values[b] == MISSING:
            found.default[node, predictor] = work.side[b] != work.side[0]
        else:
            branches[int(values[b])] = work.side[b] != work.side[0]
    return best, size


@inlined
def _try_every_grouping(bins: int, settings: SplitSettings, tolerance: float, work: SplitWorkspace) -> float:
    """List each subset of all bins but the last at the number whose bits are its members, doubling the list."""
    for k in range(len(work.whole)):
        work.lefts[k, 0] = 0.0
        for b in range(bins - 1):
            without, with_it, amount = work.lefts[k, : 1 << b], work.lefts[k, 1 << b :], work.bins[k, b]
            for i in range(len(without)):
                with_it[i] = without[i] + amount
    best, chosen = _better(work, 1 << (bins - 1), settings, 0.0, tolerance)
    work.tried[0] -= 1  # the empty set is no split
    for b in range(bins):
        work.side[b] = (chosen >> b) & 1
    return best


@inlined
def _try_orders(bins: int, settings: SplitSettings, tolerance: float, work: SplitWorkspace) -> float:
    """Cut the levels in the order of their mean, which finds the best split for two classes or a scale.

    With more classes, try the order of each class's share, and then move single levels while that helps.
    """
    best, many = 0.0, len(settings.factors) > 2
    for key in range(FIRST, len(work.whole) if many else FIRST + 1):
        for b in range(bins):  # single precision, so that rounding error cannot part equal means
            work.keys[b] = np.float32(work.bins[key, b] / max(work.bins[MASS, b], 1e-300))
        sort_by(work.keys, work.order[:bins])
        for k in range(len(work.whole)):
            running = 0.0
            for rank in range(bins - 1):
                running += work.bins[k, unsigned(work.order[rank])]
                work.lefts[k, rank] = running
        best, last = _better(work, bins - 1, settings, best, tolerance)
        if last >= 0:
            for rank in range(bins):
                work.side[work.order[rank]] = rank <= last
    return _move_single_levels(bins, settings, tolerance, work, best) if many and best > 0 else best


@inlined
def _move_single_levels(
    bins: int, settings: SplitSettings, tolerance: float, work: SplitWorkspace, best: float
) -> float:
    for _ in range(MOST_MOVES):
        for k in range(len(work.whole)):
            left = 0.0
            for b in range(bins):
                left += work.bins[k, b] * work.side[b]
            for b in range(bins):
                work.lefts[k, b] = left + work.bins[k, b] * (1 - 2 * work.side[b])
        best, moved = _better(work, bins, settings, best, tolerance)
        if moved < 0:
            break
        work.side[moved] ^= 1
    return best
