"""Reading one survey's column in the terms of another survey's Variable, as prediction needs."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from dtnb.errors import Error
from dtnb.survey.column import Column
from dtnb.survey.infer.wording import gist, is_no_number, is_non_answer, listed, spelling
from dtnb.survey.variable import Code, Variable

MISSING, SHARED = -1, -2


class Match:
    """A column as `variable` would hold it.

    `values` are positions in its levels (-1 for missing and unseen answers), or numbers with NaN.
    """

    def __init__(self, column: Column, variable: Variable) -> None:
        if column.written is not None and any(isinstance(level, str) for level in variable.levels):
            column = Column(column.name, column.written)  # "10%" is a number only while nobody says "Over 20%"
        self._column = column
        self._strangers: list[int] = []
        _check_meanings(column, variable)
        if variable.is_scale:
            self.values = _numbers(column, variable)
        else:
            table = _positions(column, variable)
            self._strangers = [place for place, position in enumerate(table) if position is None]
            self.values = column.recoded([MISSING if at is None else at for at in table], len(variable.levels))

    @cached_property
    def unseen(self) -> dict[Code, np.ndarray]:
        """For each answer that is neither a level nor a non-answer, the positions of its rows."""
        if not self._strangers:
            return {}
        (places, found), own = self._column.distinct, self._column.variable
        rows = np.flatnonzero(np.isin(places, self._strangers))
        rows = rows[np.argsort(places[rows], kind="stable")]
        present, starts = np.unique(places[rows], return_index=True)
        shown = dict(zip(own.levels, own.answers, strict=True))
        answers = [shown.get(found[place], found[place]) for place in present]
        return dict(zip(answers, np.split(rows, starts[1:]), strict=False))


class Lookup:
    """Finds a value by its key: exactly if it can, else whatever the case, spacing or type."""

    def __init__(self, entries: Iterable[tuple[Code, int]]) -> None:
        self._exact = dict(entries)

    @cached_property
    def _loose(self) -> dict[Code, int]:
        return {loosely(key): value for key, value in reversed(self._exact.items())}

    def get(self, key: Code) -> int | None:
        """The value, or None."""
        return self._exact[key] if key in self._exact else self._loose.get(loosely(key))


def loosely(code: Code) -> Code:
    """1, 1.0, "1", "01" and True are alike, and so are "Yes" and "yes "."""
    if not isinstance(code, str):
        return code
    text = spelling(code)
    if re.fullmatch(r"[-+]?\d{1,40}", text):
        return int(text)
    if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", text):
        return float(text)
    return {"true": True, "false": False}.get(text, text.strip())


def _positions(column: Column, variable: Variable) -> list[int | None]:
    """For each distinct code of the column, its position in the levels, MISSING, or None if unseen."""
    own, found = column.variable, column.distinct[1]
    codes = dict.fromkeys(variable.missing, MISSING) | {code: at for at, code in enumerate(variable.levels)}
    by_code, by_answer = Lookup(codes.items()), Lookup(_answers(variable, codes))

    # Labels such as "0", "1", "2" can pass for codes, so the reading that explains more of the column wins.
    readings = [by_code, by_answer] if column.is_numeric or own.labels else [by_answer, by_code]
    if variable.labels and not own.labels:
        readings.sort(key=lambda reading: sum(reading.get(code) is None for code in found))

    def position(code: Code) -> int | None:
        label = own.labels.get(code)
        if label is not None and code not in variable.labels and (at := by_answer.get(label)) is not None:
            return at
        for reading in readings:
            if (at := reading.get(code)) is not None:
                return at
        is_blank = isinstance(code, str) and not code.strip()
        is_off_scale = variable.measure == "ordinal" and is_no_number(label or str(code))
        loose = loosely(code)
        return MISSING if is_blank or is_off_scale or own.is_missing(code) or variable.is_missing(loose) else None

    table = [position(code) for code in found]
    if shared := [code for code, at in zip(found, table, strict=True) if at == SHARED and code in column.counts]:
        raise Error(
            f"{listed(shared)} labels more than one code of {variable.name!r}, so it cannot be told which is "
            f"meant. Give the codes, or the answers {listed(variable.answers, 12)}."
        )
    return [MISSING if at == SHARED else at for at in table]


def _answers(variable: Variable, codes: dict[Code, int]) -> Iterable[tuple[Code, int]]:
    """Every text that stands for a code, with that code's position."""
    uses = Counter(variable.labels[code] for code in variable.levels if code in variable.labels)
    yield from ((label, MISSING) for code, label in variable.labels.items() if variable.is_missing(code))
    yield from ((label, SHARED) for label, count in uses.items() if count > 1)
    yield from ((answer, codes[code]) for code, answer in zip(variable.levels, variable.answers, strict=True))


def _numbers(column: Column, variable: Variable) -> np.ndarray:
    """The column as numbers, whether it holds them as numbers, text or labels."""
    own = column.variable
    if column.is_numeric or column.is_time:
        return column.numbers(variable, own)
    labelled = {spelling(label): code for code, label in variable.labels.items()}
    places, found = column.distinct
    table = []
    for code in found:
        number = loosely(code)
        number = labelled.get(number, number) if isinstance(number, str) else number
        if isinstance(number, str) and not (is_no_number(number) or own.is_missing(code)) and code in column.counts:
            raise Error(
                f"{variable.name!r} should hold numbers, but it holds the text {code!r}. Correct it, or use "
                f"survey.declare({variable.name!r}, missing=[{code!r}])."
            )
        table.append(math.nan if isinstance(number, str) or own.is_missing(code) else number)
    return Column(column.name, np.array([*table, math.nan], float).take(places)).numbers(variable)


def _check_meanings(column: Column, variable: Variable) -> None:
    """Refuse a column in which a code that occurs is labelled as something else than it was."""
    if not variable.labels:
        return
    for code, now in column.variable.labels.items():
        before = variable.labels.get(code, now)
        if before != now and not _mean_the_same(before, now) and code in column.counts:
            raise Error(
                f"Code {code!r} of {variable.name!r} meant {before!r} and now means {now!r}. Recode the column, "
                f"or if only the wording differs, use survey.declare({variable.name!r}, "
                f"labels={{{code!r}: {before!r}}})."
            )


def _mean_the_same(one: str, other: str) -> bool:
    """Labels may differ in case, punctuation and numbering, or be cut short by SPSS's limit on length."""
    short, long = sorted((re.sub(r"[^\w<>+]|_", "", gist(label)) for label in (one, other)), key=len)
    is_cut = len(short.encode()) > 80 and long.startswith(short)
    return short == long or is_cut or (is_non_answer(one) and is_non_answer(other))
