"""The search for each predictor's split by information gain."""

import math
from typing import NamedTuple

import numpy as np

from dtnb.compiled import inlined, kernel
from dtnb.engine.candidates import NOMINAL, Candidates, branches_of, midway, set_threshold, shortened
from dtnb.engine.histograms import Histograms, answered_end
from dtnb.methods.binary.impurity import FIRST, MASS, SIZE
from dtnb.methods.entropy.grouping import large_branches, merge, pool
from dtnb.methods.entropy.information import GainWorkspace, bits_of, load, term

TIE = 1e-6  # C4.5's tolerance, on gains and their ratios
APART, POOLED, POOLED_BY_PLAIN_MEAN, MERGED = range(4)  # what becomes of a nominal's answers


class GainSettings(NamedTuple):
    """What makes a split good and allowed."""

    branching: int
    release_8: bool
    """Whether thresholds are C4.5's: charged for, kept from the ends, and moved down to a value that occurs."""
    factors: np.ndarray
    """On each class's weight."""
    least_child: float
    effective_n: np.ndarray
    """[node]."""
    values: np.ndarray
    """The values that occur in the whole sample. Each predictor's ascend from its place in `offsets`."""
    offsets: np.ndarray
    grouping_bits: np.ndarray
    """[answers, groups]."""


def search_block(histograms: Histograms, settings: GainSettings, found: Candidates) -> None:
    """Fill in the candidates of one block, scored by their gain. See `_record` for their statistics."""
    _search(histograms, settings, GainWorkspace.of(histograms.longest, len(settings.factors)), found)


@kernel
def _search(histograms: Histograms, settings: GainSettings, workspace: GainWorkspace, found: Candidates) -> None:
    for node in range(histograms.start.shape[1]):
        for column in range(len(histograms.predictors)):
            start, end = histograms.start[column, node], answered_end(histograms, column, node)
            if end - start < 2:
                continue
            whole = load(
                histograms.sums[start : histograms.end[column, node]], end - start, settings.factors, workspace
            )
            values, predictor = histograms.value[start:end], histograms.predictors[column]
            if found.slots.measure[predictor] == NOMINAL:
                _split_levels(values, whole, settings, workspace, found, node, predictor)
            else:
                _split_range(values, whole, settings, workspace, found, node, predictor)


@inlined
def _record(
    found: Candidates, node: int, predictor: int, settings: GainSettings, gain: float, information: float, plain: float
) -> None:
    """Write the figures of ID3, of R-C4.5 or of C4.5. The `plain` gain is before any pooling or charge."""
    figures = found.statistics[node, predictor]
    found.score[node, predictor] = figures[0] = gain
    if settings.branching in (POOLED, POOLED_BY_PLAIN_MEAN):
        figures[1] = plain
    elif settings.release_8:
        figures[0], figures[1], figures[2] = gain / information, gain, information


@inlined
def _split_levels(
    values: np.ndarray,
    whole: float,
    settings: GainSettings,
    workspace: GainWorkspace,
    found: Candidates,
    node: int,
    predictor: int,
) -> None:
    bins, before = len(values), bits_of(workspace.known)
    for bin in range(bins):
        workspace.bits[bin], workspace.leader[bin] = bits_of(workspace.table[bin]), bin
    plain, information = _measure(workspace, bins, whole, before)
    gain = plain
    if settings.branching in (POOLED, POOLED_BY_PLAIN_MEAN):
        pool(workspace, bins, settings.branching == POOLED_BY_PLAIN_MEAN, settings.least_child)
        gain, information = _measure(workspace, bins, whole, before)
    if settings.branching == MERGED and bins > 2:
        price, names = whole / settings.effective_n[node], settings.grouping_bits[bins]
        gain, information = merge(workspace, bins, gain, information, settings.least_child, names, price)
    elif large_branches(workspace, bins, settings.least_child) < 2:
        return
    if gain >= 0:
        found.arity[node, predictor] = _name_branches(values, settings, workspace, branches_of(found, node, predictor))
        _record(found, node, predictor, settings, gain / whole, information / whole, plain / whole)


@inlined
def _measure(workspace: GainWorkspace, bins: int, whole: float, before: float) -> tuple[float, float]:
    """The gain and the split information, in which missing is one more branch; both times the weight."""
    gain, information = before, term(whole) - term(whole - workspace.known[MASS])
    for bin in range(bins):
        gain -= workspace.bits[bin]
        information -= term(workspace.table[bin, MASS])
    return max(gain, 0.0), information


@inlined
def _name_branches(values: np.ndarray, settings: GainSettings, workspace: GainWorkspace, branches: np.ndarray) -> int:
    """Give every level a branch; or, where levels are grouped, those that occur. Return the number of branches."""
    if settings.branching == APART:
        for level in range(len(branches)):
            branches[level] = level
        return len(branches)
    arity = 0
    for bin in range(len(values)):
        leader = workspace.leader[bin]
        branches[int(values[bin])] = arity if leader == bin else branches[int(values[leader])]
        arity += leader == bin
    return arity


@inlined
def _split_range(
    values: np.ndarray,
    whole: float,
    settings: GainSettings,
    workspace: GainWorkspace,
    found: Candidates,
    node: int,
    predictor: int,
) -> None:
    known, least = workspace.known, settings.least_child
    if settings.release_8:
        least = max(least, min(25.0, 0.1 * known[SIZE] / len(settings.factors)) - TIE)
    plain, last, below, tried = _best_cut(workspace, len(values), least, TIE * whole)
    if last < 0:
        return
    gain, cut = plain / whole, 0.0
    if settings.release_8:
        gain -= math.log2(tried) / settings.effective_n[node]
        if gain < TIE:
            return
        occurring = settings.values[settings.offsets[predictor] : settings.offsets[predictor + 1]]
        cut = _occurring_cut(occurring, values[last], values[last + 1])
    else:
        cut = midway(values[last], values[last + 1])
    information = term(whole) - term(whole - known[MASS]) - term(below) - term(known[MASS] - below)
    found.arity[node, predictor] = 2
    set_threshold(found, node, predictor, cut, 0, 1)
    _record(found, node, predictor, settings, gain, information / whole, plain / whole)


@inlined
def _best_cut(workspace: GainWorkspace, bins: int, least: float, tolerance: float) -> tuple[float, int, float, int]:
    """The best gain times the weight, the last bin and the weight below that cut, and how many cuts are allowed."""
    known, left, before = workspace.known, workspace.left, bits_of(workspace.known)
    best, last, below, tried = 0.0, -1, 0.0, 0
    for k in range(len(left)):
        left[k] = 0
    for bin in range(bins - 1):
        for k in range(len(left)):
            left[k] += workspace.table[bin, k]
        if min(left[SIZE], known[SIZE] - left[SIZE]) < least:
            continue
        tried += 1
        gain = before - term(left[MASS]) - term(known[MASS] - left[MASS])
        for k in range(FIRST, len(left)):
            gain += term(left[k]) + term(known[k] - left[k])
        if gain > best + tolerance:
            best, last, below = gain, bin, left[MASS]
    return best, last, below, tried


@inlined
def _occurring_cut(occurring: np.ndarray, low: float, high: float) -> float:
    """The largest value of the whole sample that is not above the midpoint, rounded up if it is long to print."""
    middle, first, last = low / 2 + high / 2 + (high / 2 - low / 2) * 1e-9, 0, len(occurring) - 1
    while last - first > 1:
        probe = (first + last) // 2
        if occurring[probe] <= middle and occurring[probe] < high:
            first = probe
        else:
            last = probe
    return shortened(occurring[first], occurring[first], occurring[last])


@kernel
def rank_by_ratio(found: Candidates, in_mean: np.ndarray, effective_n: np.ndarray, on_mean: float) -> None:
    """Score C4.5's candidates by gain ratio, below 0 where their gain is under the bar, which is their last figure.

    The bar is the mean gain or, as `on_mean` falls from 1 to 0, the cost of naming one of the candidates.
    """
    for node in range(len(found.arity)):
        total, count = 0.0, 0
        for predictor in range(len(in_mean)):
            if found.arity[node, predictor] and in_mean[predictor]:
                total, count = total + found.score[node, predictor], count + 1
        bar = np.inf
        if count:
            bar = on_mean * (total / count - 1e-3) + (1 - on_mean) * 0.9 * math.log2(count) / effective_n[node]
        for predictor in range(len(in_mean)):
            if found.arity[node, predictor]:
                figures = found.statistics[node, predictor]
                found.score[node, predictor], figures[3] = figures[0] - (figures[1] < bar), max(bar, 0.0)
