"""Surrogate splits: the tests on other predictors that best imitate a binary split, for cases that skipped it."""

import numpy as np

from dtnb.compiled import inlined, kernel
from dtnb.engine.candidates import NOMINAL, Candidates, Slots, branches_of, midway, set_threshold
from dtnb.engine.histograms import Histograms, answered_end
from dtnb.engine.interface import Frontier
from dtnb.model import Splits
from dtnb.model.tree_arrays import LARGEST

TIE = 1e-9  # of the node's weight


def with_surrogates(frontier: Frontier, splits: Splits, slots: Slots, most: int = 5) -> Splits:
    """Add up to `most` surrogates to each binary split. The last resort is the side with more weight."""
    binary = (splits.arity == 2) & (splits.default == LARGEST)
    if not binary.any():
        return splits
    sides = frontier.sides(splits._replace(arity=splits.arity * binary))
    known = np.ascontiguousarray(sides.sums.counts[:, :2])
    found = Candidates.blank(slots, len(known), 2)
    sides.scan(lambda histograms: _search(histograms, known, splits.variable, found))

    agreement = found.score.round(9)
    ranked = np.argsort(-agreement, axis=1, kind="stable")[:, :most]
    extra = found.pick(np.where(np.take_along_axis(agreement, ranked, axis=1) > 0, ranked, -1))
    heavier = known[:, 1] > known[:, 0] * (1 + TIE)
    return splits.with_tests(extra)._replace(default=np.where(binary, heavier, splits.default).astype(np.int32))


@kernel
def _search(histograms: Histograms, known: np.ndarray, primary: np.ndarray, found: Candidates) -> None:
    """A surrogate must agree with the primary more often than always taking the heavier side would."""
    for column in range(len(histograms.predictors)):
        predictor = histograms.predictors[column]
        for node in range(len(known)):
            start, end = histograms.start[column, node], answered_end(histograms, column, node)
            if end - start < 2 or predictor == primary[node, 0]:
                continue
            values, sums = histograms.value[start:end], histograms.sums[start:end]
            whole, majority = known[node, 0] + known[node, 1], max(known[node, 0], known[node, 1])
            if found.slots.measure[predictor] == NOMINAL:
                agreeing = _imitate_by_levels(values, sums, TIE * whole, branches_of(found, node, predictor))
            else:
                agreeing, last, below = _imitate_by_cut(sums, TIE * whole)
                set_threshold(found, node, predictor, midway(values[last], values[last + 1]), below, 1 - below)
            if agreeing > majority + TIE * whole:
                found.arity[node, predictor] = 2
                found.score[node, predictor] = found.statistics[node, predictor, 0] = agreeing / whole
                found.statistics[node, predictor, 1] = (agreeing - majority) / (whole - majority)


@inlined
def _totals(sums: np.ndarray) -> tuple[float, float, float]:
    """The number of cases on either side, and the weight of each side."""
    cases = first = second = 0.0
    for b in range(len(sums)):
        cases += sums[b, 0, 0] + sums[b, 0, 1]
        first, second = first + sums[b, -1, 0], second + sums[b, -1, 1]
    return cases, first, second


@inlined
def _imitate_by_cut(sums: np.ndarray, tie: float) -> tuple[float, int, int]:
    """The most weight that a cut with two cases on each side can send the primary's way; its bin; its low branch."""
    cases, first, second = _totals(sums)
    best, last, below, passed, lead = 0.0, 0, 0, 0.0, 0.0
    for b in range(len(sums) - 1):
        passed += sums[b, 0, 0] + sums[b, 0, 1]
        lead += sums[b, -1, 0] - sums[b, -1, 1]
        agreeing = max(second + lead, first - lead)
        if passed >= 2 and cases - passed >= 2 and agreeing > best + tie:
            best, last, below = agreeing, b, int(first - lead > second + lead)
    return best, last, below


@inlined
def _imitate_by_levels(values: np.ndarray, sums: np.ndarray, tie: float, branches: np.ndarray) -> float:
    """Send each level the way that most of its weight went, or on a draw the way that most of all went."""
    _, first, second = _totals(sums)
    agreeing = 0.0
    for b in range(len(sums)):
        zero, one = sums[b, -1, 0], sums[b, -1, 1]
        if zero + one > 0:
            branches[int(values[b])] = second > first - tie if abs(one - zero) <= tie else one > zero
            agreeing += max(zero, one)
    return agreeing
