"""Merging a variable's answers into boxes, nets, bands and scores."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from dtnb.errors import Error
from dtnb.survey.column import Column
from dtnb.survey.declaring import codes_of
from dtnb.survey.infer.wording import is_non_answer, number_in
from dtnb.survey.limits import MOST_LEVELS
from dtnb.survey.notes import Remark, listed
from dtnb.survey.target import dont_knows, without_not_asked
from dtnb.survey.variable import Code, Variable, as_code, natural

Table = dict[Code, Code]
"""The new answer of each old code."""


def recoded(columns: Sequence[Column], groups: Mapping[Any, Any], others: Any, into: Sequence[str]) -> list[Column]:
    """The columns as `Survey.recode` leaves them. An answer need not occur in all of them."""
    if not (isinstance(groups, Mapping) and groups):
        raise Error(f"Give each new answer its old ones, as in {{'Satisfied': ['Very', 'Fairly']}}, not {groups!r}.")
    news = [*groups, *([] if others is None else [others])]
    if not all(isinstance(as_code(new), str | Real) and np.isscalar(new) for new in news):
        raise Error(f"A new answer is a text or a number, and the old ones go on the right: {listed(news)}.")
    tables: list[Table] = [{} for _ in columns]
    for new, given in groups.items():
        for entry in _entries(given):
            for column, table, codes in zip(columns, tables, _codes_in_each(columns, entry), strict=True):
                if twice := [code for code in codes if table.setdefault(code, as_code(new)) != as_code(new)]:
                    raise Error(
                        f"{_answer(column, twice[0])!r} of {column.name!r} is in both {table[twice[0]]!r} and {new!r}."
                    )
    keys, rest = list(map(as_code, groups)), None if others is None else as_code(others)
    return [_recoded(*one, keys, rest) for one in zip(columns, tables, into, strict=True)]


def new_names(names: Sequence[str], into: Any) -> list[str]:
    """What `into` calls each recoded variable."""
    if into is None:
        return list(names)
    if isinstance(into, str) and "*" in into:
        return [into.replace("*", name) for name in names]
    given = [into] if isinstance(into, str) or not isinstance(into, Iterable) else list(into)
    if len(set(given)) != len(given) or len(given) != len(names) or not all(isinstance(n, str) and n for n in given):
        raise Error(f"into needs a name for each of {listed(names)}, or a pattern such as '*_top2', not {into!r}.")
    return given


def _entries(given: Any) -> list[Any]:
    """One answer, one range, or a list of either, as a list."""
    return [given] if _is_range(given) or isinstance(given, str) or not isinstance(given, Iterable) else list(given)


def _is_range(entry: Any) -> bool:
    return isinstance(entry, tuple) and len(entry) == 2 and all(isinstance(end, Real) for end in entry)


def _codes_in_each(columns: Sequence[Column], entry: Any) -> list[list[Code]]:
    found, problems = [], []
    for column in columns:
        try:
            found.append(_codes(column, entry))
        except Error as problem:
            found.append([])
            problems.append(problem)
    if len(problems) == len(columns):
        raise problems[0]
    return found


def _codes(column: Column, entry: Any) -> list[Code]:
    """The codes that an answer or a range stands for. No range takes in a non-answer."""
    variable = column.variable
    if column.is_time or column.is_unlisted:
        raise Error(f"{column.name!r} holds times, or too many different answers to recode. Use assign.")
    if not isinstance(entry, tuple | list):
        codes = codes_of(column, entry)
        if not variable.is_scale and codes[0] not in (*variable.levels, *column.counts, *variable.missing):
            raise Error(f"{column.name!r} has no code {entry!r}. Its codes are {listed(variable.levels, 12)}.")
        return codes
    if not _is_range(tuple(entry)):
        raise Error(f"A range is two numbers, as in (9, 10), not {entry!r}. List other answers one by one.")
    numbers = {code: number_in(code) for code in _valid(column)}
    if numbers and all(number is None for number in numbers.values()):
        raise Error(f"{column.name!r} holds words, so the range {entry!r} fits none. List them: {listed(numbers)}.")
    return [code for code, number in numbers.items() if number is not None and min(entry) <= number <= max(entry)]


def _valid(column: Column) -> list[Code]:
    """The answers, in their order."""
    variable = column.variable
    return list(variable.levels) or sorted(
        (code for code in column.counts if not variable.is_missing(code)), key=natural
    )


def _answer(column: Column, code: Code) -> Code:
    return column.variable.labels.get(code, code)


def _recoded(column: Column, table: Table, name: str, keys: list[Code], others: Code | None) -> Column:
    column = without_not_asked(column)
    was = column.variable
    if others is not None:
        table = dict.fromkeys([*_valid(column), *dont_knows(was)], others) | table
    missing = [code for code in column.distinct[1] if was.is_missing(code) and code not in table]
    is_scale = not any(isinstance(new, str | bool) for new in (*keys, others))
    made = _scores(column, table, missing) if is_scale else _classes(column, table, missing, [*keys, others])
    is_new = name != column.name
    label = was.label or (was.title if is_new and " " in was.name else "")
    variable = replace(
        made.variable,
        name=name,
        label=f"{was.title} ({name})" if is_scale and is_new and label else label,
        short_label="" if is_new and (is_scale or not label) else was.short_label,
        group="" if is_new else was.group,
        blank=was.blank,
        made_from=(*was.made_from, was.name) if is_new else was.made_from,
        focus=keys[0] if len(keys) == 1 and others is not None and not is_scale else None,
        notes=(*made.variable.notes, *([Remark.MADE_FROM(names=[was.name])] if is_new else [])),
    )
    return Column(name, made.codes, variable)


def _scores(column: Column, table: Table, missing: list[Code]) -> Column:
    """Numbers. A non-answer keeps its code, unless that is no number or is one of the scores."""
    was, (places, found) = column.variable, column.distinct
    staying = {code: number_in(code) for code in _valid(column) if code not in table}
    if words := [code for code, number in staying.items() if number is None and not is_non_answer(str(code))]:
        raise Error(f"{listed(words)} of {column.name!r} would have no number. List them too, or give others=.")
    scores: dict[Code, Any] = {code: number for code, number in staying.items() if code not in was.off_scale} | table
    kept = [code for code in missing if not isinstance(code, str) and code not in scores.values()]
    scores |= {code: code for code in kept}
    sources = {
        score: [code for code in was.levels or was.labels if scores.get(code) == score] for score in {*table.values()}
    }
    labels = {score: _answer(column, codes[0]) for score, codes in sources.items() if len(codes) == 1}
    labels |= {code: was.labels[code] for code in (*staying, *kept) if code in was.labels and code not in sources}
    variable = Variable(
        column.name,
        "scale",
        labels={code: label for code, label in labels.items() if isinstance(label, str)},
        missing=tuple(kept),
        undeclared=tuple(code for code in kept if code in was.undeclared),
        notes=(Remark.MEASURE_DECLARED(),),
    )
    return Column(column.name, np.array([*map(scores.get, found), None], float).take(places), variable)


def _classes(column: Column, table: Table, missing: list[Code], news: list[Code | None]) -> Column:
    """Answers that are their own codes. They keep the scale's order if each is a run of it."""
    was, (places, found), valid = column.variable, column.distinct, _valid(column)
    table = {code: _answer(column, code) for code in valid} | table
    runs = [new for new, _ in groupby(table[code] for code in valid if code not in was.off_scale)]
    levels = list(dict.fromkeys([*(new for new in news if new is not None), *table.values()]))
    if len(levels) > MOST_LEVELS:
        raise Error(f"{len(levels):,} values of {column.name!r} are in none of the groups. Give others=.")
    is_ordinal = was.measure != "nominal" and len(set(runs)) == len(runs) > 1
    if is_ordinal:
        steps = runs[::-1] if [new for new in news if new in runs] == runs[::-1] else runs
        levels = [*steps, *(new for new in levels if new not in runs and new in table.values())]
    gaps = {code: _answer(column, code) for code in missing if _answer(column, code) not in levels}
    categories = list(dict.fromkeys([*levels, *gaps.values()]))
    position = {code: categories.index(new) for code, new in (gaps | table).items()}
    codes = np.array([*(position.get(code, -1) for code in found), -1]).take(places)
    variable = Variable(
        column.name,
        "ordinal" if is_ordinal else "nominal",
        levels=tuple(levels),
        off_scale=tuple(levels[len(runs) :]) if is_ordinal else (),
        missing=tuple(categories[len(levels) :]),
        undeclared=tuple(dict.fromkeys(new for code, new in gaps.items() if code in was.undeclared)),
        notes=(Remark.ORDER_DECLARED(),)
        if set(levels) <= {*news, *was.labels.values(), *runs[: len(runs) * is_ordinal]}
        else (),
    )
    return Column(column.name, pd.Categorical.from_codes(codes, pd.Index(categories, object)), variable)
