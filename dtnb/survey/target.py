"""A variable as the target of a tree: its classes, and the base that the file's owner would print."""

from collections import Counter

import numpy as np
import pandas as pd

from dtnb.errors import Error
from dtnb.survey.column import Column
from dtnb.survey.declaring import declared, marked_missing, with_levels
from dtnb.survey.infer.screening import HEAD
from dtnb.survey.infer.wording import in_language_of, is_non_answer, says
from dtnb.survey.notes import Note, Notice, Remark
from dtnb.survey.predictor import private_answers
from dtnb.survey.variable import Code, Variable

FEW_CLASSES = 20


def as_target(column: Column, needs_classes: bool = False) -> Column:
    """The column with the classes that it evidently holds, among them any "don't know" that was not declared missing.

    To a method that `needs_classes`, any few whole numbers are evidence enough.
    """
    if column.variable.is_scale and not _holds_classes(column, needs_classes):
        return column
    if column.variable.is_scale:
        column = declared(column, measure="nominal")
    column = without_not_asked(column)
    variable = column.variable
    if not (back := dont_knows(variable)):
        return column
    return column.changed(
        levels=(*variable.levels, *back),
        off_scale=(*variable.off_scale, *back) if variable.measure == "ordinal" else (),
        missing=tuple(code for code in variable.missing if code not in back),
        undeclared=tuple(code for code in variable.undeclared if code not in back),
    )


def without_not_asked(column: Column) -> Column:
    """The column without levels such as "Not asked", unless the user has said what is missing."""
    variable = column.variable
    not_asked = [code for code in variable.levels if _is_not_asked(variable, code)]
    if not not_asked or variable.has(Remark.MISSING_DECLARED):
        return column
    return with_levels(marked_missing(column, not_asked), variable.levels)


def dont_knows(variable: Variable) -> tuple[Code, ...]:
    """The undeclared non-answers that respondents gave, unlike "Not asked", a dash or a bare -99."""
    said = (code for code in variable.undeclared if is_non_answer(str(variable.labels.get(code, code))))
    return tuple(code for code in said if not _is_not_asked(variable, code))


def with_typed_answers_pooled(column: Column, frequencies: np.ndarray | None) -> Column:
    """A target whose rare typed answers are one class. They are answers, so they stay in the base."""
    if not (private := private_answers(column, frequencies)):
        return column
    variable, (places, found) = column.variable, column.distinct
    other = other_answers(variable)
    texts = np.array([*(other if code in private else code for code in found), None], object).take(places)
    levels = (*(code for code in variable.levels if code not in private and code != other), other)
    if len(levels) == 1:
        raise Error(
            f"The answers to {column.name!r} look typed, and fewer than five people share any. Group them with recode, "
            "or if they are the questionnaire's own, list them with declare(order=)."
        )
    off_scale = levels[len(variable.steps) :] if variable.measure == "ordinal" else ()
    return Column(column.name, pd.array(texts, object), variable).changed(
        levels=levels, off_scale=off_scale, is_open=True
    )


def other_answers(variable: Variable) -> str:
    """The name of the class that holds a target's rare typed answers."""
    return in_language_of(" ".join(map(str, variable.answers[:5])), "Other answers")


def base_notices(column: Column, left_out: np.ndarray) -> list[Note]:
    """Why the cases that have no answer have none. `left_out` counts them by row."""
    variable, rows = column.variable, np.flatnonzero(left_out)
    places, codes = Column(column.name, column.codes[rows]).distinct
    blank, *sizes = np.bincount(places.astype(np.intp) + 1, left_out[rows], len(codes) + 1).astype(int).tolist()
    counts, off_scale = Counter({Notice.NOT_ASKED: blank}), []
    for code, size in zip(codes, sizes, strict=True):
        if size and code in variable.undeclared and not _is_not_asked(variable, code):
            counts[Notice.NO_NUMBER if variable.is_scale else Notice.NO_ANSWER] += size
            off_scale.append(variable.labels.get(code, code))
        else:
            is_declared = variable.is_missing(code) and not _is_not_asked(variable, code)
            counts[Notice.DECLARED_MISSING if is_declared else Notice.NOT_ASKED] += size
    if variable.has(Remark.STRAYS) and column.written is not None:
        cells = pd.Series(column.written[rows], dtype=object)
        strays = next(note.facts["cells"] for note in variable.notes if note.kind is Remark.STRAYS)
        counts[Notice.TARGET_STRAYS] = int(left_out[rows][cells.isin(strays)].sum())
        counts[Notice.NOT_ASKED] -= counts[Notice.TARGET_STRAYS]
    answers = sorted(off_scale, key=str)
    return [
        kind(n=counts[kind], answers=answers) if kind in (Notice.NO_NUMBER, Notice.NO_ANSWER) else kind(n=counts[kind])
        for kind in Notice
        if counts[kind]
    ]


def _holds_classes(column: Column, needs_classes: bool) -> bool:
    """Whether a scale holds only 0 and 1, or only labelled codes."""
    variable = column.variable
    if column.is_time or variable.has(Remark.MEASURE_DECLARED):
        return False
    valid = [code for code in variable.labels if not variable.is_missing(code)]
    values, allowed = column.values, valid if len(valid) > 1 else [0, 1]
    if needs_classes and len(found := np.unique(values[np.isfinite(values)].round())) <= FEW_CLASSES:
        allowed = found.tolist()
    return all((np.isin(part, allowed) | np.isnan(part)).all() for part in (values[:HEAD], values))


def _is_not_asked(variable: Variable, code: Code) -> bool:
    words = variable.labels.get(code, code)
    return isinstance(words, str) and says(words, "not_asked")
