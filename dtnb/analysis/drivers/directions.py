"""Which way each question moves the outcome, and how well the rating items are rated."""

from collections import Counter
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from dtnb.analysis.drivers.shares import Outcome
from dtnb.model.disclosure import FEWEST
from dtnb.survey import Variable
from dtnb.survey.infer.focus import default_focus

STRAIGHT = 0.75  # the correlation with an order of answers from which an effect rises or falls
PRIOR_CASES = 20  # with the overall figure that are added to an answer, before it may stand out
FEWEST_ITEMS = 3  # with the same answers, to make a battery of ratings
MOST_POINTS = 11  # of a rating


class Direction(StrEnum):
    """How the outcome changes along a question's answers."""

    POSITIVE = "positive"
    NEGATIVE = "negative"
    MIXED = "mixed"
    """It has a peak or a dip, or there are three or more answers in no order."""
    NONE = "none"


class Effect(NamedTuple):
    """A question's direction, and the answer that stands out most."""

    direction: Direction
    answer: float | None = None
    """A number or a level's position; NaN for no answer, and None if no answer has enough cases."""
    is_high: bool = True
    """Whether it stands out above the others, or below."""


def effect_of(outcome: Outcome, predictor: int) -> Effect:
    """How one question goes with the outcome."""
    smooth = outcome.smooth
    bins, variable = smooth.training.bins, smooth.sample.predictors[predictor]
    sizes, totals = outcome.sizes[predictor], outcome.totals[predictor]
    column = smooth.sample.rows("drivers").cells.column(predictor)
    answers = _answers(bins.codes[predictor, smooth.pattern], column, len(sizes), variable)
    is_ordered = np.isfinite(answers) if len(variable.levels) == 2 else bins.is_step[predictor]
    direction = _trend(answers, is_ordered, outcome.scores[:, predictor].mean(axis=0), sizes)

    evidence = np.where(np.isinf(answers) | (sizes < FEWEST), 0, totals**2 / (sizes + PRIOR_CASES))
    if variable.is_scale:  # a peak is told by its top, and a dip by its bottom
        ranks = np.arange(len(sizes)) - np.average(np.arange(len(sizes)), weights=sizes * is_ordered + 1e-9)
        evidence[is_ordered & (totals * (ranks**2 * totals)[is_ordered].sum() > 0)] = 0
    if not evidence.any():
        return Effect(direction)
    return Effect(direction, float(answers[evidence.argmax()]), bool(totals[evidence.argmax()] > 0))


def _trend(answers: np.ndarray, is_ordered: np.ndarray, scores: np.ndarray, sizes: np.ndarray) -> Direction:
    """Whether most of an effect is a rise or a fall along the bins that have an order."""
    if is_ordered.sum() < 2:
        return Direction.MIXED
    ranks = answers[is_ordered].argsort().argsort()
    ranks = ranks - np.average(ranks, weights=sizes[is_ordered])
    trend = (ranks * (scores * sizes)[is_ordered]).sum()
    if trend**2 <= STRAIGHT**2 * (ranks**2 * sizes[is_ordered]).sum() * (scores**2 * sizes).sum():
        return Direction.MIXED
    return Direction.POSITIVE if trend > 0 else Direction.NEGATIVE


def _answers(codes: np.ndarray, column: np.ndarray, bins: int, variable: Variable) -> np.ndarray:
    """Each bin's mean number or level. It is NaN for missing, and infinite if empty or a pool of unordered answers."""
    answers = np.full(bins, np.inf)
    for code in np.unique(codes):
        values = column[codes == code]
        if np.isnan(values).all() or values.min() == values.max():
            answers[code] = values[0]
        elif variable.measure != "nominal" and not np.isnan(values).any():
            answers[code] = values.mean()
    return answers


def performance(outcome: Outcome) -> np.ndarray:
    """By predictor, the mean rating from 0 at the worst answer to 1 at the best; NaN for what is no rating item.

    Rating items are ordinals, or scales of a few whole numbers, that have their answers in common.
    """
    sample = outcome.smooth.sample
    cells, _, counts, weights = sample.rows("drivers")
    weights = counts if weights is None else counts * weights
    scales = [_rating_scale(variable, cells.column(i)) for i, variable in enumerate(sample.predictors)]
    uses, means = Counter(scales), np.full(len(scales), np.nan)
    for i, (variable, scale) in enumerate(zip(sample.predictors, scales, strict=True)):
        if scale and uses[scale] >= FEWEST_ITEMS:
            steps = cells.column(i) - (scale[0] if variable.is_scale else 0)
            if (is_rated := steps < len(scale)).any():
                mean = np.average(steps[is_rated], weights=weights[is_rated]) / (len(scale) - 1)
                means[i] = mean if best_is_last(variable) else 1 - mean
    return means


def best_is_last(variable: Variable) -> bool:
    """Whether the favourable end of a rating is its last answer."""
    if variable.is_scale:
        if len(variable.ends) < 2:
            return True
        variable = Variable(variable.name, "ordinal", levels=tuple(dict(variable.ends)), labels=variable.labels)
    shares = np.full(len(variable.levels), 1 / len(variable.levels))
    return default_focus(variable, shares) >= len(variable.steps) // 2


def _rating_scale(variable: Variable, column: np.ndarray) -> tuple:
    """The points of a question's scale, if it could be a rating."""
    if not variable.is_scale:
        steps = variable.answers[: len(variable.steps)]
        return steps if variable.measure == "ordinal" and 3 <= len(steps) <= MOST_POINTS else ()
    given = column[~np.isnan(column)]
    if not len(given) or (given % 1).any() or given.min() < 0:
        return ()
    top = next((top for top in (4, 5, 6, 7, 10) if given.max() <= top), 0)
    return tuple(range(0 if top == 10 or given.min() == 0 else 1, top + 1)) if top and given.max() > 3 else ()
