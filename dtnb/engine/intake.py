"""Which of a survey's columns and rows take part, and the checks on them."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from dtnb.errors import Error
from dtnb.survey import Note, Survey, Variable, as_survey

MOST_CLASSES = 500
MOST_LEVELS = 10_000  # of a categorical predictor
MOST_CASES = 1e15  # whole numbers are exact in a float up to about here
MOST_MAGNITUDE = 1e30  # of a weight or a scale target, whose fourth powers are summed


class Prepared(NamedTuple):
    """A survey made ready for one tree. `survey.values` of each variable's name is in that variable's terms."""

    survey: Survey
    target: Variable
    predictors: tuple[Variable, ...]
    notices: tuple[Note, ...]
    """What was left out or mended that could change the result."""


def prepared(
    survey: Survey, target: str, predictors: Any, exclude: Any = None, folds: Any = None, has_rows: bool = True
) -> Prepared:
    """Settle the target and the predictors. A database's miniature has no real rows, so none are compared."""
    survey = survey.as_target(target)
    variables = predictors_of(survey, target, predictors, folds)
    unwanted = survey.matching(exclude or ())
    return Prepared(survey, survey[target], tuple(v for v in variables if v.name not in unwanted), ())


def predictors_of(survey: Survey, target: str, names: Iterable[str] | None, folds: Any = None) -> tuple[Variable, ...]:
    """The predictors that were named, or else all that make sense: a column of fold ids does not."""
    if names is None:
        names = [name for name in survey.predictors(target) if not (isinstance(folds, str) and name == folds)]
    elif isinstance(names, set | frozenset):  # its order, which settles ties, differs from process to process
        names = sorted(names, key=lambda name: list(survey).index(survey[name].name))
    elif isinstance(names, str) or not isinstance(names, Iterable):
        names = [names]
    variables = {variable.name: variable for variable in map(survey.__getitem__, names)}
    if str(target) in variables:
        raise Error(f"{target!r} is the target, so it cannot be a predictor too.")
    if not variables:
        raise Error(f"There is no predictor for {target!r}. The codebook says why columns were set aside.")
    for variable in variables.values():
        if len(variable.levels) > MOST_LEVELS:
            raise Error(
                f"{variable.name!r} has {len(variable.levels):,} different answers; a predictor may have "
                f"{MOST_LEVELS:,}. Group them, or leave it out of predictors."
            )
    return tuple(variables.values())


def weighted_like(data: Any, weight: Any, frequency: Any) -> Survey:
    """Other data under a tree's weights where it has those columns, and otherwise under its own."""
    survey = as_survey(data)
    return survey.weighted(*(name if name is False or name in survey else None for name in (weight, frequency)))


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
    y = y.astype(np.int64)
    for position, rows in enumerate(match.unseen.values(), start=len(target.levels)):
        y[rows] = position
    if not ((y >= 0) & (y < len(target.levels))).any():
        raise Error(f"{target.name!r} holds {list(match.unseen)[:5]}, but the classes are {list(target.answers)}.")
    return replace(target, levels=(*target.levels, *match.unseen)), y


def cases(survey: Survey, target: Variable, y: np.ndarray) -> tuple[np.ndarray, np.ndarray | None, dict]:
    """Each row's count and survey weight, and how much was left out for its "target" or its "weight"."""
    frequencies, weights = survey.weights()
    usable = np.ones(len(y), bool)
    for column in (frequencies, weights):
        if column is not None:
            usable &= np.isfinite(column) & (column > 0)
    if frequencies is not None and frequencies.sum(where=usable) > MOST_CASES:
        raise Error(f"{survey.frequency!r} counts over {MOST_CASES:g} cases. If it is a survey weight, use weight=.")
    counts = usable.view(np.uint8) if frequencies is None else np.where(usable, frequencies, 0).astype(np.int64)
    answered = np.isfinite(y) if target.is_scale else y >= 0
    left_out = {"target": int(counts[~answered].sum()), "weight": len(y) - int(np.count_nonzero(usable))}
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
    return replace(target, levels=tuple(compress(target.levels, occurs))), (occurs.cumsum() - 1)[y]
