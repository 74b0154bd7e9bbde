"""The tests that rank the predictors: Pearson's for a nominal, and for any other the F tests of means and spreads."""

import math
from typing import NamedTuple

import numpy as np

from dtnb.compiled import inlined, kernel, signed
from dtnb.engine.candidates import NOMINAL, Candidates
from dtnb.engine.design_tables import FREEDOM
from dtnb.engine.histograms import Histograms
from dtnb.methods.chaid.significance import Outcome, significance
from dtnb.methods.chaid.tables import PEARSON, TOTAL, F, TestWorkspace
from dtnb.methods.quest.workspace import QuestSettings, QuestWorkspace, bins_of, sum_powers, take_values, total_of

CHI_SQUARE, ANOVA_F, LEVENE_F, DF, DF2, LOG_P, SMALLER_CHILD = range(7)  # a candidate's statistics

# SPSS takes the p-value of F as 1 less its distribution function, which leaves 0 below the first of these.
LOG_LEAST_F_P, LOG_LEAST_P = -54 * math.log(2), -1022 * math.log(2)


class Crosstab(NamedTuple):
    """Room for a nominal's histogram as a table to test."""

    table: np.ndarray
    answers: np.ndarray
    """0, 1, 2 and so on."""


def rank(histograms: Histograms, settings: QuestSettings, df: float, found: Candidates) -> None:
    """Test and score the candidates of the predictors in one block. `df` is the node's, under a design."""
    bins, (rows, classes) = histograms.longest, histograms.sums.shape[1:]
    answers = min(bins, found.slots.widest + 1)
    crosstab = Crosstab(np.empty((answers, rows, classes + 1)), np.arange(answers))
    room = TestWorkspace.of(max(answers, classes), rows, max(classes, 3), np.empty(0), df)
    _rank(histograms, settings, QuestWorkspace.of(bins, rows, classes), crosstab, room, found)


@kernel
def _rank(
    histograms: Histograms,
    settings: QuestSettings,
    work: QuestWorkspace,
    crosstab: Crosstab,
    room: TestWorkspace,
    found: Candidates,
) -> None:
    """Those that pass the first test score highest. Next are those that pass Levene's test, and last the rest."""
    bar = -settings.log_alpha
    for column in range(len(histograms.predictors)):
        predictor = histograms.predictors[column]
        is_nominal = found.slots.measure[predictor] == NOMINAL
        for node in range(histograms.start.shape[1]):
            start, end = bins_of(histograms, column, node, is_nominal and settings.places_missing)
            if end - start < 2 or not found.arity[node, predictor]:
                continue
            sums, statistics = histograms.sums[start:end], found.statistics[node, predictor]
            if is_nominal:
                outcome, place, least = _chi_square(sums, crosstab, room), CHI_SQUARE, LOG_LEAST_P
            else:
                take_values(histograms.value[start:end], sums, work)
                outcome, place, least = _anova(sums, work, False, room), ANOVA_F, LOG_LEAST_F_P
            score = -_record(outcome, place, settings.log_tests, statistics)
            if score > bar and settings.rounds_p and outcome[3] < least:
                score = bar - LOG_LEAST_P + outcome[0]
            elif score <= bar:
                score -= 1
                if not is_nominal:
                    outcome = _anova(sums, work, True, room)
                    if outcome[3] + settings.log_all_tests < settings.log_alpha:
                        score = bar - 1 / (1 - _record(outcome, LEVENE_F, settings.log_all_tests, statistics))
            found.score[node, predictor] = score


@inlined
def _record(outcome: Outcome, place: int, log_tests: float, statistics: np.ndarray) -> float:
    """Write a test's statistics, and return the log of its adjusted p-value, which here may be above 1."""
    statistics[CHI_SQUARE] = statistics[ANOVA_F] = statistics[LEVENE_F] = math.nan
    statistics[place], statistics[DF], statistics[DF2], log_p = outcome
    statistics[LOG_P] = min(log_p + log_tests, 0.0)
    return log_p + log_tests


@inlined
def _chi_square(sums: np.ndarray, crosstab: Crosstab, room: TestWorkspace) -> Outcome:
    for at in range(len(sums)):
        for row in range(sums.shape[1]):
            for k in range(sums.shape[2]):
                crosstab.table[at, row, k] = sums[at, row, k]
            crosstab.table[at, row, TOTAL] = total_of(sums, at, row)
    return significance(crosstab.table, crosstab.answers[: len(sums)], signed(PEARSON), room)


@inlined
def _anova(sums: np.ndarray, work: QuestWorkspace, of_distances: bool, room: TestWorkspace) -> Outcome:
    """Whether the classes differ in their mean x or, as Levene asks, in their mean distance from it."""
    classes = sum_powers(sums, work, of_distances)
    if sums.shape[1] > FREEDOM:  # a class, unlike an answer, is not confined to a few clusters
        for k in range(sums.shape[2]):
            work.spread[k, FREEDOM, TOTAL] = 1e30
    return significance(work.spread, work.present[:classes], signed(F), room)
