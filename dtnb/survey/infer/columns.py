"""What a careful analyst would make of a column that a file describes badly or not at all."""

import re
from typing import Any

import numpy as np

from dtnb.survey.column import Column, in_order
from dtnb.survey.declaring import declared, marked_missing, unmarked_non_answers, with_levels
from dtnb.survey.infer import screening
from dtnb.survey.infer.amounts import has_open_top
from dtnb.survey.infer.ordering import MOST_WORDED, steps_among
from dtnb.survey.infer.strays import are_strays, without_sentinels
from dtnb.survey.infer.typed import FEWEST, is_sentence
from dtnb.survey.infer.wording import gist, is_no_number, is_non_answer, says
from dtnb.survey.notes import Evidence, Remark, SetAside
from dtnb.survey.numbers import parse_number
from dtnb.survey.variable import Code, Measure, natural

LONGEST_SCALE = 200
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
    if column.is_numeric and column.variable.labels:
        column = without_sentinels(column)
    measure, why, order = _measure(column, stated, curated)
    column = column.changed(measure=measure)
    if why and not stated:
        column = column.noting(Remark.MEASURE_INFERRED(evidence=why))
    elif why and stated and measure != stated:
        column = column.noting(Remark.MEASURE_OVERRULED(evidence=why, stated=Evidence(stated)))
    column = with_levels(marked_missing(column, _off_scale(column, order)), order)
    if order and (odd := column.variable.levels[len(order) :]):
        shown = [column.variable.labels.get(code, code) for code in odd if not is_sentence(code)]
        column = column.noting(*([Remark.OFF_SCALE(answers=shown)] if shown else []), off_scale=odd)
    return screened(column)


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
    if screening.A_CODE.search(screening.words(f"{column.name} {column.variable.label}")):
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
        non_answers = _non_answers(column).difference(order)
        return [code for code in with_levels(column).variable.levels if code in non_answers]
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
    """The steps in order, if the answers' words are a known scale with at most an odd answer or two beside it."""
    variable = column.variable
    if len(column.distinct[1]) > LONGEST_SCALE:
        return []
    levels = tuple(code for code in in_order([*column.distinct[1], *variable.labels]) if not variable.is_missing(code))
    non_answers = _non_answers(column)
    middle = {code for code in levels if code not in variable.labels and gist(str(code)) in MIDPOINTS}
    typed = _write_ins(column, levels)
    best: list[Code] = []
    for left_out in [non_answers - middle, non_answers] if middle else [non_answers]:
        codes = [code for code in levels if code not in left_out and code not in typed]
        answers = [str(variable.labels.get(code, code)) for code in codes]
        order = steps_among(tuple("neutral" if is_non_answer(answer) else answer for answer in answers))
        steps = _as_coded(codes, order, answers) if variable.labels else [codes[position] for position in order]
        if len(steps) > len(best) and _is_enough(column, steps, codes):
            best = steps
    return best


def _non_answers(column: Column) -> set[Code]:
    texts = [] if column.is_numeric else [code for code in column.distinct[1] if code not in column.variable.labels]
    return {*unmarked_non_answers(column), *(code for code in texts if is_no_number(str(code)))}


def _write_ins(column: Column, levels: tuple[Code, ...]) -> set[Code]:
    """The rare texts, if it is only they that make the answers too many for a scale of words."""
    if column.variable.labels or len(levels) <= MOST_WORDED:
        return set()
    rare = {code for code, count in column.counts.items() if count < 3}
    return rare if len(levels) - len(rare) <= MOST_WORDED and len(rare) < len(column.distinct[0]) / 20 else set()


def _as_coded(codes: list[Code], order: tuple[int, ...], answers: list[str]) -> list[Code]:
    """Codes that run either way keep their order, and those between two steps are steps, whatever their words."""
    worded = sum(not answer.isdecimal() for answer in answers)
    if order and list(order) in (sorted(order), sorted(order, reverse=True)) and len(order) > worded / 2:
        return codes[min(order) : max(order) + 1]
    return [codes[position] for position in order]


def _is_enough(column: Column, steps: list[Code], codes: list[Code]) -> bool:
    """Whether so many of the answers, and of the rows, are on the scale that the others are the odd ones."""
    if not (odd := [code for code in codes if code not in steps]):
        return len(steps) > 2 or not any(says(str(column.variable.labels.get(code, code)), "yes") for code in steps)
    rows = {str(code): column.counts.get(code, 0) for code in odd}
    on_scale = sum(column.counts.get(code, 0) for code in steps)
    if not column.variable.labels and all(parse_number(str(code)) is not None for code in steps):
        return len(steps) <= MOST_WORDED and not are_strays(rows, on_scale) and len(steps) > 2 * len(odd)
    common = sum(count >= FEWEST for count in rows.values())
    are_few = len(steps) > 2 * len(odd) or (len(steps) > 3 and common <= 1)
    return are_few and sum(rows.values()) <= on_scale
