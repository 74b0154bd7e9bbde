"""Changing what a column's codes mean."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np

from dtnb.errors import Error, check_choice, unknown
from dtnb.survey.column import Column, in_order
from dtnb.survey.infer.wording import non_answers, number_in
from dtnb.survey.limits import MOST_LEVELS
from dtnb.survey.matching import Match
from dtnb.survey.notes import Remark, SetAside, listed
from dtnb.survey.variable import Code, Variable, as_code

MEASURE_NOTES = (Remark.MEASURE_DECLARED, Remark.MEASURE_INFERRED, Remark.MEASURE_OVERRULED, Remark.NOT_NUMBERS)
MISSING_NOTES = (Remark.NON_ANSWERS, Remark.SENTINELS, Remark.MISSING_DECLARED)


def with_levels(column: Column, order: Iterable[Code] = ()) -> Column:
    """The column with levels to suit its measure: every valid code that occurs or has a label."""
    variable = column.variable
    if variable.is_scale or len(column.distinct[1]) > MOST_LEVELS:
        return column.changed(levels=(), off_scale=())
    codes = dict.fromkeys([*order, *in_order([*column.distinct[1], *variable.labels])])
    odd = tuple(code for code in variable.off_scale if not variable.is_missing(code))
    steps = (code for code in codes if not (variable.is_missing(code) or code in odd))
    return column.changed(levels=(*steps, *odd), off_scale=odd)


def unmarked_non_answers(column: Column) -> list[Code]:
    """The codes not yet missing whose words say don't know, refused or not applicable."""
    variable = column.variable
    texts = {} if column.is_numeric or column.is_time else {code: str(code) for code in column.distinct[1]}
    return non_answers(
        {code: text for code, text in {**texts, **variable.labels}.items() if not variable.is_missing(code)}
    )


def without_non_answers(column: Column, answers: Iterable[Code] = ()) -> Column:
    """A scale or ordinal column with its unmarked non-answers made missing, except for `answers`."""
    if column.variable.measure == "nominal":
        return column
    return marked_missing(column, [code for code in unmarked_non_answers(column) if code not in answers])


def marked_missing(column: Column, codes: list[Code]) -> Column:
    """The column with more non-answers, which are noted as inferred."""
    variable = column.variable
    if not codes:
        return column
    note = Remark.NON_ANSWERS(answers=[variable.labels.get(code, code) for code in codes])
    return column.noting(note, missing=(*variable.missing, *codes), undeclared=(*variable.undeclared, *codes))


def declared(
    column: Column,
    measure: str | None = None,
    order: Iterable[Any] | None = None,
    labels: Mapping[Any, str] | None = None,
    missing: Any = None,
    label: str | None = None,
) -> Column:
    """The column as `Survey.declare` leaves it."""
    if missing is not None and column.variable.undeclared and column.variable.measure == "ordinal":
        column = column.changed(off_scale=(*column.variable.off_scale, *column.variable.undeclared))
    before = column.variable
    measure = "ordinal" if measure is None and order is not None else measure
    overruled = [*(() if measure is None else MEASURE_NOTES), *(() if missing is None else MISSING_NOTES)]
    notes = tuple(note for note in before.notes if note.kind not in overruled)
    column = worded(column, label).changed(notes=notes)
    if labels is not None:
        column = column.changed(labels=_labels(column, labels))
    if missing is not None:
        column = column.noting(Remark.MISSING_DECLARED(), **_missing(column, missing))
    if measure is not None:
        check_choice("measure", measure, "nominal", "ordinal", "scale")
        column = _measured(column, measure).noting(Remark.MEASURE_DECLARED())
    codes = None if order is None else _order(column, order)
    if missing is None and (labels or before.measure == "nominal"):
        column = without_non_answers(column, codes or ())
    column = with_levels(column, before.levels if before.levels != tuple(in_order(before.levels)) else ())
    if measure is not None and column.is_unlisted:
        raise Error(f"{column.name!r} has more than {MOST_LEVELS:,} different values, too many for {measure}.")
    return column if codes is None else _ordered(column, codes)


def worded(column: Column, label: str | None, blank: str | None = None) -> Column:
    """The column with its question, which is shown as it is given, and the name of its missing cases."""
    if label is not None:
        column = column.changed(label=str(label), short_label="")
    return column if blank is None else column.changed(blank=str(blank))


def with_joint(column: Column, multiple: str | bool | None) -> Column:
    """The column as a tick-all question whose options `multiple` parts, or with False as none."""
    if multiple is None:
        return column
    if not (multiple is False or (isinstance(multiple, str) and multiple)):
        raise Error(f"multiple must be the text between the options, such as ';', or False, not {multiple!r}.")
    variable = column.variable
    notes = tuple(note for note in variable.notes if note != Remark.SINGLE_DECLARED())
    if multiple is False:
        return column.changed(joint="", notes=(*notes, Remark.SINGLE_DECLARED()))
    if column.is_numeric and column.written is not None:  # "1,2" was taken for a decimal
        return Column(column.name, column.written).changed(label=variable.label, joint=multiple)
    if column.is_numeric or column.is_time or not any(multiple in str(code) for code in column.distinct[1]):
        raise Error(f"No cell of {column.name!r} holds {multiple!r}. Its cells are such as {listed(column.counts, 3)}.")
    return column.changed(joint=multiple, notes=notes)


def _measured(column: Column, measure: str) -> Column:
    """A measure stated by hand also makes the column a predictor."""
    variable = column.variable
    if measure == "scale" and variable.measure == "ordinal" and not column.is_numeric:
        column = _numbered(column)
    elif measure == "scale" and not (column.is_numeric or column.is_time):
        match = Match(column.changed(labels={}), Variable(column.name, "scale"))
        if match.unseen:
            raise Error(
                f"{column.name!r} should hold numbers, but it holds {listed(match.unseen)}. Correct that, or use "
                f"survey.declare({column.name!r}, measure='scale', missing=[{next(iter(match.unseen))!r}])."
            )
        kept = tuple(code for code in variable.missing if not isinstance(code, str))
        labels: dict[Code, str] = {code: text for code, text in variable.labels.items() if not isinstance(code, str)}
        column = Column(column.name, match.values, replace(variable, missing=kept, labels=labels))
    if measure == "scale":
        column = marked_missing(column, [code for code in column.variable.off_scale if not isinstance(code, str)])
    is_usable = measure != "scale" or not column.is_time
    off_scale = variable.off_scale if measure == "ordinal" else ()
    return column.changed(
        measure=measure, off_scale=off_scale, set_aside=SetAside.NO if is_usable else variable.set_aside
    )


def _numbered(column: Column) -> Column:
    """The steps of a scale in words as 1, 2, 3..., or as the numbers that they have. Other answers go above them."""
    variable = column.variable
    answers = [str(variable.labels.get(code, code)) for code in variable.steps]
    own = [number_in(answer) for answer in answers]
    numbers = own if None not in own and len(set(own)) == len(own) else list(range(1, len(own) + 1))
    others = [code for code in in_order(column.distinct[1]) if code not in variable.steps]
    first = 9 * 10 ** len(str(int(max(filter(None, numbers), default=0))))
    gaps = dict(zip(others, count(first)))
    codes: dict[Code, Any] = dict(zip(variable.steps, numbers, strict=True)) | gaps
    labels = {number: str(variable.labels.get(code, code)) for code, number in codes.items()}
    undeclared = tuple(number for code, number in gaps.items() if code in (*variable.undeclared, *variable.off_scale))
    values = np.array([*map(codes.get, column.distinct[1]), None], float).take(column.distinct[0])
    fields: dict[str, Any] = {"labels": labels, "missing": tuple(gaps.values()), "undeclared": undeclared}
    return Column(column.name, values, replace(variable, off_scale=(), **fields))


def _labels(column: Column, labels: Mapping[Any, str]) -> dict[Code, str]:
    """The labels so far with the given ones on top. An empty mapping removes them all."""
    if not isinstance(labels, Mapping):
        raise Error(f"labels must map codes to text, as in {{1: 'Yes', 2: 'No'}}, not {labels!r}.")
    given = {codes_of(column, key, by_label=False, may_be_new=True)[0]: str(text) for key, text in labels.items()}
    if given and not column.is_numeric and given.keys().isdisjoint([*column.distinct[1], *column.variable.labels]):
        raise unknown(f"{column.name!r} code", next(iter(given)), column.distinct[1])
    return {**column.variable.labels, **given} if given else {}


def _missing(column: Column, missing: Any) -> dict[str, tuple]:
    """The fields of Variable for a list of codes, labels and (low, high) ranges."""
    codes: list[Code] = []
    ranges = []
    for entry in missing if isinstance(missing, Iterable) and not isinstance(missing, str) else [missing]:
        if not isinstance(entry, tuple | list):
            codes += codes_of(column, entry)
        elif len(entry) == 2 and all(
            isinstance(as_code(end), int | float) or end in (-np.inf, np.inf) for end in entry
        ):
            ranges.append(as_range(*entry))
        else:
            raise Error(f"A range of missing codes is two numbers, as in (97, 99), not {entry!r}.")
    return {"missing": tuple(dict.fromkeys(codes)), "missing_ranges": tuple(ranges), "undeclared": ()}


def as_range(one: float, other: float) -> tuple[float, float]:
    """A closed range with finite ends, which JSON and SQL can hold."""
    low, high = np.clip(sorted([float(one), float(other)]), -1e300, 1e300).tolist()
    return low, high


def _order(column: Column, order: Iterable[Any]) -> list[Code]:
    if column.variable.is_scale or isinstance(order, str) or not isinstance(order, Iterable):
        raise Error(f"order must be a list of the answers of a nominal or ordinal variable, not {order!r}.")
    codes = [code for answer in order for code in codes_of(column, answer, may_be_new=True)]
    if len(set(codes)) < len(codes):
        raise Error(f"The order of {column.name!r} names an answer twice: {listed(codes, 12)}.")
    return codes


def _ordered(column: Column, codes: list[Code]) -> Column:
    variable = column.variable
    odd = tuple(code for code in variable.off_scale if code not in codes)
    left_out = [code for code in variable.steps if code not in codes and code in column.counts]
    if left_out:
        raise Error(
            f"The order of {column.name!r} leaves out {listed(variable.labels.get(c, c) for c in left_out)}. "
            "Add them, or name them in missing=."
        )
    if hidden := [code for code in codes if code not in variable.missing and variable.is_missing(code)]:
        raise Error(
            f"The order of {column.name!r} names {listed(hidden)}, inside a missing range. Change missing= too."
        )
    return column.noting(
        Remark.ORDER_DECLARED(),
        levels=(*codes, *odd),
        off_scale=odd,
        missing=tuple(code for code in variable.missing if code not in codes),
        undeclared=tuple(code for code in variable.undeclared if code not in codes),
    )


def codes_of(column: Column, answer: Any, by_label: bool = True, may_be_new: bool = False) -> list[Code]:
    """The codes that a user means by a code, an answer or a label."""
    variable, wanted = column.variable, as_code(answer)
    known = [*variable.levels, *variable.missing, *variable.labels]
    if not (variable.levels or column.is_numeric):
        known += column.distinct[1]
    if wanted in known or (column.is_numeric and not isinstance(wanted, str)):
        return [wanted]
    if by_label and (labelled := [code for code, label in variable.labels.items() if label == wanted]):
        return labelled
    if wanted in variable.answers:
        return [variable.levels[variable.answers.index(wanted)]]
    if alike := [code for code in known if str(code) == str(wanted)]:
        return alike[:1]
    is_unused = isinstance(wanted, str) == any(isinstance(code, str) for code in known)
    if is_unused and may_be_new and not column.is_numeric:
        return [wanted]
    raise unknown(f"{column.name!r} answer", answer, [variable.labels.get(code, code) for code in known])
