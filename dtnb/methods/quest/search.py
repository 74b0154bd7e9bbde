"""From histograms to candidates: the split that QUEST would make on each predictor, if it chose that one."""

import math

import numpy as np

from dtnb.compiled import inlined, kernel
from dtnb.engine.candidates import NOMINAL, Candidates, branches_of, midway, set_threshold, shortened
from dtnb.engine.histograms import Histograms
from dtnb.methods.chaid.tables import weight_row
from dtnb.methods.quest.discriminant import boundary, discriminant_coordinates, pair_up
from dtnb.methods.quest.selection import SMALLER_CHILD
from dtnb.methods.quest.workspace import QuestSettings, QuestWorkspace, bins_of, sum_powers, take_values, total_of
from dtnb.model.cells import MISSING
from dtnb.model.moments import COUNT


def find_splits(histograms: Histograms, settings: QuestSettings, found: Candidates) -> None:
    """Fill in the candidates of the predictors in one block, but not their tests."""
    _search(histograms, settings, QuestWorkspace.of(histograms.longest, *histograms.sums.shape[1:]), found)


@kernel
def _search(histograms: Histograms, settings: QuestSettings, work: QuestWorkspace, found: Candidates) -> None:
    for column in range(len(histograms.predictors)):
        predictor = histograms.predictors[column]
        is_nominal = found.slots.measure[predictor] == NOMINAL
        for node in range(histograms.start.shape[1]):
            start, end = bins_of(histograms, column, node, is_nominal and settings.places_missing)
            if end - start < 2:
                continue
            values, sums = histograms.value[start:end], histograms.sums[start:end]
            mean = 0.0
            if is_nominal:
                discriminant_coordinates(sums, work)
            else:
                mean = take_values(values, sums, work)
            classes = sum_powers(sums, work, False)
            if classes < 2:
                continue
            cut, is_beside = _cut(sums, work, classes, settings.factors)
            smaller_child = _smaller_child(sums, work.x, cut)
            if smaller_child == 0:
                continue
            if is_nominal:
                _write_groups(values, work.x, cut, found, node, predictor)
            else:
                _write_threshold(values, work.x, cut, math.nan if is_beside else mean + cut, found, node, predictor)
                if settings.places_missing and end < histograms.end[column, node]:
                    found.default[node, predictor] = _side_most_like(histograms.sums[start : end + 1], work.x, cut)
            found.arity[node, predictor], found.statistics[node, predictor, SMALLER_CHILD] = 2, smaller_child


@inlined
def _cut(sums: np.ndarray, work: QuestWorkspace, classes: int, factors: np.ndarray) -> tuple[float, bool]:
    least, most = np.inf, -np.inf
    for at in range(len(sums)):
        least, most = min(least, work.x[at]), max(most, work.x[at])
    pair_up(work, classes)
    cut, is_beside = boundary(work, classes, factors, least, most)
    return cut + 1e-12 * (most - least), is_beside  # a value on the cut is below it, whatever the rounding


@inlined
def _smaller_child(sums: np.ndarray, x: np.ndarray, cut: float) -> float:
    below = above = 0.0
    for at in range(len(sums)):
        if x[at] <= cut:
            below += total_of(sums, at, COUNT)
        else:
            above += total_of(sums, at, COUNT)
    return min(below, above)


@inlined
def _write_groups(values: np.ndarray, x: np.ndarray, cut: float, found: Candidates, node: int, predictor: int) -> None:
    """The first answer's group is branch 0."""
    branches = branches_of(found, node, predictor)
    for at in range(len(values)):
        branch = (x[at] <= cut) != (x[0] <= cut)
        if values[at] == MISSING:
            found.default[node, predictor] = branch
        else:
            branches[int(values[at])] = branch


@inlined
def _write_threshold(
    values: np.ndarray, x: np.ndarray, cut: float, threshold: float, found: Candidates, node: int, predictor: int
) -> None:
    """`threshold` is the `cut` in the predictor's own unit, or NaN if anywhere between its neighbours will do."""
    last = 0
    while x[last + 1] <= cut:
        last += 1
    low, high = values[last], values[last + 1]
    short = midway(low, high) if math.isnan(threshold) else shortened(max(low, threshold), low, high)
    set_threshold(found, node, predictor, short, 0, 1)


@inlined
def _side_most_like(sums: np.ndarray, x: np.ndarray, cut: float) -> int:
    """The side of the cut whose mix of classes is nearer that of the last bin, which holds the missing."""
    power, missing = weight_row(sums), len(sums) - 1
    below = above = lead = 0.0
    for at in range(missing):
        if x[at] <= cut:
            below += total_of(sums, at, power)
        else:
            above += total_of(sums, at, power)
    for k in range(sums.shape[2]):
        from_below = from_above = sums[missing, power, k] / total_of(sums, missing, power)
        for at in range(missing):
            if x[at] <= cut:
                from_below -= sums[at, power, k] / below
            else:
                from_above -= sums[at, power, k] / above
        lead += from_below * from_below - from_above * from_above
    return int(lead > 1e-12)
