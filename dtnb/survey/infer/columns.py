"""What a careful analyst would make of a column that a file describes badly or not at all."""

import re
from typing import Any

import numpy as np

from dtnb.survey.column import Column
from dtnb.survey.declaring import declared, marked_missing, unmarked_non_answers, with_levels
from dtnb.survey.infer import screening
from dtnb.survey.infer.amounts import has_open_top
from dtnb.survey.infer.ordering import scale_order
from dtnb.survey.infer.wording import gist, is_no_number, is_non_answer
from dtnb.survey.notes import Evidence, Remark, SetAside
from dtnb.survey.variable import Code, Measure, natural

LONGEST_SCALE = 200
A_CODE = re.compile(
    r"\b(code|zip|postcode|postal|fips|region|state|county|country|district|city|occ\w*|id)\b|[码省市区县]"
)
POSTCODE = re.compile(screening.POSTCODE)
A_NUMBER = re.compile(r"[-\d.,% ]*")
MIDPOINTS = ("不确定", "不確定")  # the usual middle of five in Chinese, unless the scale has another


def inferred(column: Column, stated: Measure | None = None, curated: bool = False) -> Column:
    """The column with its measure, levels, non-answers and any reason to set it aside.

    `stated` is the measure that the file gives. `curated` says that the file marks some variable as ordinal,
    so that someone has looked at its measures.
    """
    if column.is_time:
        return screened(column)
    measure, why, order = _measure(column, stated, curated)
    column = column.changed(measure=measure)
    if why and not stated:
        column = column.noting(Remark.MEASURE_INFERRED(evidence=why))
    elif why and measure != stated:
        column = column.noting(Remark.MEASURE_OVERRULED(evidence=why, stated=Evidence(stated)))
    return screened(with_levels(marked_missing(column, _off_scale(column, order)), order))


def as_labelled(column: Column, missing: Any) -> Column:
    """Numbers as categories, once every code has a label, unless they were declared a scale. `missing` is kept."""
    variable = column.variable
    if not (column.is_numeric and variable.is_scale) or variable.has(Remark.MEASURE_DECLARED) or _unlabelled(column):
        return column
    return declared(inferred(column), missing=missing)


def screened(column: Column) -> Column:
    """The column set aside, if there is a reason and it has none yet."""
    variable = column.variable
    is_coded = variable.measure == "ordinal" or (bool(variable.labels) and not variable.is_scale)
    if variable.set_aside:
        return column
    if column.is_unlisted:
        return column.changed(set_aside=SetAside.FREE_TEXT)
    return column.changed(set_aside=screening.reason_to_set_aside(column, variable.label, is_coded))


def _measure(column: Column, stated: Measure | None, curated: bool) -> tuple[Measure, Evidence | None, list[Code]]:
    """The measure, the evidence for it, and the order if it is not the codes'."""
    labels = _answer_labels(column)
    if stated == "ordinal" and column.is_numeric:
        return stated, None, []
    if column.is_numeric and not labels and POSTCODE.fullmatch(screening.words(column.name)):
        return "nominal", Evidence.POSTCODE, []
    if column.is_numeric and stated != "nominal" and not _is_labelled(column, labels):
        return "scale", None, []
    if curated and stated == "nominal" and column.is_numeric:
        return _of_numbers_called_nominal(column, labels, curated)
    if (not column.is_numeric or _is_labelled(column, labels)) and (order := _scale(column)):
        if curated and stated == "scale":
            return stated, None, []
        return "ordinal", Evidence.KNOWN_SCALE, order
    if not column.is_numeric:
        return "ordinal" if stated == "ordinal" else "nominal", None, []
    if stated != "nominal":
        return "nominal", Evidence.LABELLED, []
    return _of_numbers_called_nominal(column, labels, curated)


def _of_numbers_called_nominal(
    column: Column, labels: dict[Code, str], curated: bool
) -> tuple[Measure, Evidence | None, list[Code]]:
    """Nominal is the default of several programs, so ages and 0-10 ratings often arrive under it."""
    bare = _unlabelled(column)
    if A_CODE.search(screening.words(f"{column.name} {column.variable.label}")):
        return "nominal", None, []
    if len(bare) > max(24 if curated else 12, 2 * len(labels)) or any(isinstance(code, float) for code in bare):
        return "scale", Evidence.UNLABELLED, []
    codes = sorted([*bare, *labels], key=natural)
    worded = [code for code, label in labels.items() if not A_NUMBER.fullmatch(label)]
    if curated or len(worded) > 3 or len(codes) - len(worded) < 2 or codes[-1] not in worded:
        return "nominal", None, []
    if codes[0] in worded:
        return "ordinal", Evidence.LABELLED_ENDS, []
    is_count = len(worded) == 1 and has_open_top(gist(labels[codes[-1]]))
    return ("ordinal", Evidence.OPEN_TOP, []) if is_count else ("nominal", None, [])


def _unlabelled(column: Column) -> list[Any]:
    variable = column.variable
    return [code for code in column.distinct[1] if not (code in variable.labels or variable.is_missing(code))]


def _off_scale(column: Column, order: list[Code]) -> list[Code]:
    """The codes that are not yet missing and have no place on the column's scale."""
    if order:
        return [code for code in with_levels(column).variable.levels if code not in order]
    codes = [] if column.variable.measure == "nominal" else unmarked_non_answers(column)
    return codes + _beside_non_answers(column, codes) if column.variable.is_scale else codes


def _beside_non_answers(column: Column, unmarked: list[Code]) -> list[Code]:
    """Labelled codes that stand with a scale's non-answers, away from its numbers: -7 "No interview" by -9."""
    labels, missing = _answer_labels(column), np.array([*column.variable.missing, *unmarked])
    worded: list[Any] = [code for code, label in labels.items() if not re.search(r"\d|\bor\b|以[上下]", gist(label))]
    if not (worded and missing.size and (bare := _unlabelled(column))):
        return []
    low, high = float(min(bare, key=float)), float(max(bare, key=float))
    return [
        code
        for code in worded
        if (code < 0 <= low and (missing < 0).any() and len(bare) > 5)
        or code - high > max(3, abs(missing - code).min())
    ]


def _answer_labels(column: Column) -> dict[Code, str]:
    variable = column.variable
    return {
        code: label
        for code, label in variable.labels.items()
        if not (variable.is_missing(code) or is_non_answer(label))
    }


def _is_labelled(column: Column, labels: dict[Code, str]) -> bool:
    """Whether nearly every row's code has a label that says more than a number does."""
    variable = column.variable
    if sum(not A_NUMBER.fullmatch(label) for label in labels.values()) <= len(labels) / 2:
        return False
    if len(np.unique(column.codes[:1000])) > 2 * len(variable.labels) + 50:
        return False
    return len(_unlabelled(column)) <= len(labels) / 4


def _scale(column: Column) -> list[Code]:
    """The valid codes in order, if their words are a known scale. Codes that run either way keep their order."""
    variable, found = column.variable, column.distinct[1]
    if len(found) > LONGEST_SCALE:
        return []
    levels = with_levels(column.changed(measure="nominal")).variable.levels
    texts = [code for code in levels if isinstance(code, str) and code not in variable.labels]
    off_scale = {*unmarked_non_answers(column), *filter(is_no_number, texts)}
    middle = {text for text in texts if gist(text) in MIDPOINTS}
    for left_out in [off_scale - middle] * bool(middle) + [off_scale]:
        codes = [code for code in levels if code not in left_out]
        answers = [str(variable.labels.get(code, code)) for code in codes]
        if order := scale_order(["neutral" if is_non_answer(answer) else answer for answer in answers]):
            in_order = [codes[position] for position in order]
            return codes if variable.labels and in_order == codes[::-1] else in_order
    return []
