"""From histograms to candidates: each predictor is tested, ranked and cut."""

import math
from typing import NamedTuple

import numpy as np

from dtnb.compiled import inlined, kernel
from dtnb.engine.candidates import NOMINAL, Candidates, branches_of, midway, set_threshold, shortened
from dtnb.engine.histograms import Histograms, answered_end
from dtnb.methods.chaid.significance import PEARSON, F, significance
from dtnb.methods.quest.discriminant import boundary, discriminant_coordinates, pair_up
from dtnb.methods.quest.workspace import QuestWorkspace, centre, sum_powers, total_of, weighted
from dtnb.model.cells import MISSING
from dtnb.model.moments import COUNT

CHI_SQUARE, ANOVA_F, LEVENE_F, DF, DF2, LOG_P, SMALLER_CHILD = range(7)  # a candidate's statistics

# SPSS takes the p-value of F as 1 less its distribution function, which leaves 0 below the first of these.
LOG_LEAST_F_P, LOG_LEAST_P = -54 * math.log(2), -1022 * math.log(2)


class QuestSettings(NamedTuple):
    """What makes a predictor significant, and where its cut falls."""

    log_alpha: float
    log_tests: float
    """Bonferroni's factor for the first tests, which are one for each predictor."""
    log_all_tests: float
    """The factor once Levene's tests are added."""
    rounds_p: bool
    """Whether p-values reach 0 where SPSS's do."""
    places_missing: bool
    factors: np.ndarray
    """On each class's weight, for the priors and costs."""


def search_block(histograms: Histograms, settings: QuestSettings, found: Candidates) -> None:
    """Fill in the candidates of the predictors in one block."""
    bins = histograms.longest
    work = QuestWorkspace.of(bins, min(bins, found.slots.widest + 1), *histograms.sums.shape[1:])
    _search(histograms, settings, work, found)


@kernel
def _search(histograms: Histograms, settings: QuestSettings, work: QuestWorkspace, found: Candidates) -> None:
    for column in range(len(histograms.predictors)):
        predictor = histograms.predictors[column]
        is_nominal = found.slots.measure[predictor] == NOMINAL
        for node in range(histograms.start.shape[1]):
            start, end = histograms.start[column, node], answered_end(histograms, column, node)
            if is_nominal and settings.places_missing:
                end = histograms.end[column, node]
            if end - start < 2:
                continue
            values, sums = histograms.value[start:end], histograms.sums[start:end]
            if is_nominal:
                discriminant_coordinates(sums, work)
            else:
                for at in range(len(values)):
                    work.x[at] = values[at]
            mean, classes = centre(sums, work.x), sum_powers(sums, work, False)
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
            statistics = found.statistics[node, predictor]
            found.arity[node, predictor], statistics[SMALLER_CHILD] = 2, smaller_child
            found.score[node, predictor] = _test(sums, is_nominal, classes, settings, work, statistics)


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
    power, missing = weighted(sums), len(sums) - 1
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


@inlined
def _test(
    sums: np.ndarray,
    is_nominal: bool,
    classes: int,
    settings: QuestSettings,
    work: QuestWorkspace,
    statistics: np.ndarray,
) -> float:
    """Write a predictor's statistics, and return its score.

    Those that pass the first test come first, by their p-values, or by their statistics where those are 0. Next
    are those that pass Levene's test, and last the rest.
    """
    statistics[CHI_SQUARE] = statistics[ANOVA_F] = statistics[LEVENE_F] = math.nan
    if is_nominal:
        _fill_crosstab(sums, work)
        place, least, table, groups = CHI_SQUARE, LOG_LEAST_P, work.crosstab, work.levels[: len(sums)]
    else:
        place, least, table, groups = ANOVA_F, LOG_LEAST_F_P, work.spread, work.present[:classes]
    test = PEARSON if is_nominal else F
    statistics[place], statistics[DF], statistics[DF2], log_p = significance(table, groups, test, work.scratch)
    adjusted, bar = log_p + settings.log_tests, -settings.log_alpha
    statistics[LOG_P] = min(adjusted, 0.0)
    if adjusted < settings.log_alpha:
        return bar - LOG_LEAST_P + statistics[place] if settings.rounds_p and log_p < least else -adjusted
    if not is_nominal:
        sum_powers(sums, work, True)
        levene, df, df2, log_p = significance(table, groups, test, work.scratch)
        if log_p + settings.log_all_tests < settings.log_alpha:
            statistics[ANOVA_F], statistics[LEVENE_F], statistics[DF], statistics[DF2] = math.nan, levene, df, df2
            statistics[LOG_P] = log_p + settings.log_all_tests
            return bar - 1 / (1 - log_p)
    return -adjusted - 1


@inlined
def _fill_crosstab(sums: np.ndarray, work: QuestWorkspace) -> None:
    """Copy the histogram, with each answer's total after its classes."""
    for at in range(len(sums)):
        for power in range(sums.shape[1]):
            for k in range(sums.shape[2]):
                work.crosstab[at, power, k] = sums[at, power, k]
            work.crosstab[at, power, -1] = total_of(sums, at, power)
