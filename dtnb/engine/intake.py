"""Which of a survey's columns and rows take part, and the checks on them."""

from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from dtnb.errors import Error
from dtnb.survey import Survey, Variable
from dtnb.survey.infer import typed
from dtnb.survey.limits import MOST_LEVELS
from dtnb.survey.preparing import Prepared, prepare
from dtnb.survey.target import other_answers

MOST_CLASSES = 500
MOST_MAGNITUDE = 1e30  # of a weight or a scale target, whose fourth powers are summed


def prepared(
    survey: Survey, target: str, predictors: Any, exclude: Any = None, folds: Any = None, has_rows: bool = True
) -> Prepared:
    """Settle the target and the predictors. A database's miniature has no real rows, so none are compared."""
    ready = prepare(survey, target, predictors, exclude, folds, has_rows)
    for variable in ready.predictors:
        if len(variable.levels) > MOST_LEVELS:
            raise Error(
                f"{variable.name!r} has {len(variable.levels):,} different answers; a predictor may have "
                f"{MOST_LEVELS:,}. Group them, or leave it out of predictors."
            )
    return ready


def numbers(target: Variable, values: np.ndarray) -> np.ndarray:
    """A target's values as floats, or its classes' positions; below 0 or NaN where it is missing."""
    return values.astype(np.float64, copy=False) if target.is_scale else values


def centre_of(y: np.ndarray) -> float:
    """A round number near the median. The median itself may be one respondent's answer, and the centre is saved."""
    low, median, high = np.quantile(y, [0.25, 0.5, 0.75]).tolist()
    step = 2.0 ** np.floor(np.log2(high - low)) if high > low else 0
    return float(round(median / step) * step) if step else median


def matched(survey: Survey, target: Variable) -> tuple[Variable, np.ndarray]:
    """A tree's target in other data, with any new classes after the known ones."""
    match = survey.match(target)
    y = numbers(target, match.values)
    if target.is_scale or y.min(initial=0) >= 0 or not match.unseen:
        return target, y
    known, y = target.levels, y.astype(np.int64)
    sizes = {answer: len(rows) for answer, rows in match.unseen.items()}
    private = set(sizes) if target.is_open else typed.private(sizes, len(y))
    classes = {answer: other_answers(target) if answer in private else answer for answer in sizes}
    levels = tuple(dict.fromkeys([*known, *classes.values()]))
    position = {level: at for at, level in enumerate(levels)}
    for answer, rows in match.unseen.items():
        y[rows] = position[classes[answer]]
    if not ((y >= 0) & (y < len(known))).any():
        raise Error(f"{target.name!r} holds {list(match.unseen)[:5]}, but the classes are {list(target.answers)}.")
    off_scale = levels[len(target.steps) :] if target.measure == "ordinal" else ()
    return replace(target, levels=levels, off_scale=off_scale), y


def cases(survey: Survey, target: Variable, y: np.ndarray) -> tuple[np.ndarray, np.ndarray | None, dict]:
    """Each row's count and survey weight, and how much was left out for its "target" or its "weight"."""
    counts, (_, weights) = survey.counts(), survey.weights()
    answered = np.isfinite(y) if target.is_scale else y >= 0
    left_out = {"target": int(counts[~answered].sum()), "weight": len(y) - int(np.count_nonzero(counts))}
    if not (counts := counts * answered).any():
        raise no_case(target, len(y), int(np.count_nonzero(~answered)), left_out["weight"])
    for name, column in ((survey.weight, weights), (target.name, y if target.is_scale else None)):
        if column is not None:
            _check_magnitude(name, np.abs(column).max(where=counts > 0, initial=0))
    return counts, weights, {reason: count for reason, count in left_out.items() if count}


def _check_magnitude(name: str | None, largest: float) -> None:
    if largest and not 1 / MOST_MAGNITUDE <= largest <= MOST_MAGNITUDE:
        raise Error(
            f"The numbers in {name!r} reach a size of {largest:g}, which must be from {1 / MOST_MAGNITUDE:g} to "
            f"{MOST_MAGNITUDE:g}. Change their unit or, if that is a code for no answer, declare it missing."
        )


def no_case(target: Variable, rows: int, unanswered: int, unweighted: int) -> Error:
    """The error for data in which every row is left out."""
    return Error(
        f"No case is left: of {rows:,} rows, {unanswered:,} have no {target.name!r} "
        f"and {unweighted:,} have no positive weight."
    )


def observed(target: Variable, y: np.ndarray, counts: np.ndarray) -> tuple[Variable, np.ndarray]:
    """The target with only the classes that occur, and `y` in those terms."""
    if target.is_scale:
        return target, y
    occurs = np.zeros(len(target.levels), bool)
    occurs[y[counts > 0]] = True
    if occurs.sum() > MOST_CLASSES:
        raise Error(
            f"The target {target.name!r} has {occurs.sum():,} classes, and the limit is {MOST_CLASSES}. "
            "Group them, or declare it a scale."
        )
    if occurs.all():
        return target, y
    levels = tuple(compress(target.levels, occurs))
    off_scale = tuple(code for code in target.off_scale if code in levels)
    return replace(target, levels=levels, off_scale=off_scale), (occurs.cumsum() - 1)[y]
