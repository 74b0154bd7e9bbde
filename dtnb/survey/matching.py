"""Reading one survey's column in the terms of another survey's Variable, as prediction needs.

A cell's value follows from that cell. The other rows can make a column be refused, but never read otherwise.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dtnb.errors import Error
from dtnb.survey.column import Column
from dtnb.survey.infer.wording import gist, is_no_number, is_non_answer, spelling
from dtnb.survey.notes import listed
from dtnb.survey.numbers import parse_number
from dtnb.survey.variable import Code, Variable
from dtnb.text.formats import count, shortened
from dtnb.text.words import Words

MISSING, AMBIGUOUS = -1, -2
FEWEST = 5  # respondents whose answer may be quoted, or whose figures may be shown
LARGE_SHARE, LARGE_COUNT = 0.2, 20  # unseen answers beyond both mean that the column is coded in another way


@dataclass(frozen=True)
class Mismatch:
    """How a column's answers differ from those that a tree knows."""

    variable: Variable
    answered: float
    unseen: Mapping[Code, float]
    """The rows of each answer that the tree has no place for, from the most common down."""
    loose: Mapping[tuple[Code, Code], float]
    """The rows of each spelling that was taken for a known answer, by the spelling and that answer."""

    @property
    def rows(self) -> float:
        """How many rows have an unseen answer."""
        return sum(self.unseen.values())

    @property
    def is_large(self) -> bool:
        """Whether the data does not fit. Text where numbers belong needs no great number of rows to show it."""
        return self.rows > LARGE_SHARE * self.answered and (self.rows >= LARGE_COUNT or self.variable.is_scale)

    def __str__(self) -> str:
        name, rows = self.variable.name, f"{count(self.rows)} of {count(self.answered)} answers"
        if self.variable.is_scale:
            return f"{name!r} should hold numbers, but {rows} are text: {listed(self.unseen)}."
        return f"In {name!r}, {rows} are new: {listed(self.unseen)}. The tree knows {listed(self.variable.answers, 8)}."

    @property
    def cure(self) -> str:
        """How to make the data fit."""
        variable, stranger = self.variable, next(iter(self.unseen))
        if variable.is_scale:
            mend = f"survey.declare({variable.name!r}, missing=[{stranger!r}])"
        else:
            mend = f"survey.recode({variable.name!r}, {{known answer: [{stranger!r}], ...}})"
        return (
            f"Use {mend}, or survey.rename if another column holds this question. "
            'To take the new answers as missing, pass unseen="missing".'
        )

    def note(self, say: Words) -> str:
        """A line for the foot of a table. An answer that few gave may be someone's own words, and is not quoted."""
        question, sentences = shortened(self.variable.title, 60), []
        if self.unseen:
            quoted = [f"“{shortened(str(answer), 30)}”" for answer, rows in self.unseen.items() if rows >= FEWEST][:3]
            sentences.append(
                say(
                    "{question}: answers that are new to the tree count as missing, {n} of {all}{such}.",
                    question=question,
                    n=count(self.rows),
                    all=count(self.answered),
                    such=say(", such as {answers}", answers=", ".join(quoted)) if quoted else "",
                )
            )
        if self.loose:
            n = count(sum(self.loose.values()))
            sentences.append(say("{question}: answers matched despite their spelling, {n}.", question=question, n=n))
        return " ".join(sentences)


class Match:
    """A column as `variable` would hold it.

    `values` are positions in its levels (-1 for missing and unseen answers), or numbers with NaN.
    """

    def __init__(self, column: Column, variable: Variable) -> None:
        if column.written is not None and any(isinstance(level, str) for level in variable.levels):
            column = Column(column.name, column.written)  # "10%" is a number only while nobody says "Over 20%"
        self._column, self._variable = column, variable
        _check_meanings(column, variable)
        self._table: list = []
        """For each distinct code, its position or its number; None if it is unseen."""
        if not variable.is_scale:
            self._table = _positions(column, variable)
            self.values = column.recoded([MISSING if at is None else at for at in self._table], len(variable.levels))
            return
        holds_labels = bool(confusable(variable)) and _holds_labels(column, variable, *readings(variable))
        if column.is_time or (column.is_numeric and not holds_labels):
            self.values = column.numbers(variable, _as_declared(column.variable))
        else:
            self._table = _numbers(column, variable, holds_labels)
            numbers = np.array([*self._table, None], float).take(column.distinct[0])
            self.values = Column(column.name, numbers).numbers(variable)

    @cached_property
    def unseen(self) -> dict[Code, np.ndarray]:
        """For each answer that is neither a level nor a non-answer, the positions of its rows."""
        rows = self._rows_of([place for place, at in enumerate(self._table) if at is None])
        own = self._column.variable
        shown = dict(zip(own.levels, own.answers, strict=True)) if rows else {}
        return {shown.get(code, code): at for code, at in rows.items()}

    @cached_property
    def loose(self) -> dict[tuple[Code, Code], np.ndarray]:
        """For each text that is a known answer in another spelling, and that answer, the positions of its rows."""
        variable = self._variable
        if variable.is_scale or self._column.is_numeric:
            return {}
        known, found = {*variable.levels, *variable.answers, *self._column.variable.labels}, self._column.distinct[1]
        places = [
            place
            for place, (code, at) in enumerate(zip(found, self._table, strict=True))
            if code not in known and at not in (None, MISSING) and isinstance(loosely(code), str)
        ]
        return {(code, variable.answers[self.values[at[0]]]): at for code, at in self._rows_of(places).items()}

    def mismatch(self, cases: np.ndarray | None = None) -> Mismatch | None:
        """The unseen and respelt answers, if there are any. `cases` says how many each row stands for.

        Where respondents could type their own answer, new text is expected, and is simply missing.
        """
        strangers = {} if self._variable.is_open else self.unseen
        if not (strangers or self.loose):
            return None
        each = np.ones(len(self.values)) if cases is None else cases
        unseen = Counter({answer: float(each[rows].sum()) for answer, rows in strangers.items()})
        loose = {pair: float(each[rows].sum()) for pair, rows in self.loose.items()}
        placed = each[np.isfinite(self.values) if self._variable.is_scale else self.values >= 0].sum()
        return Mismatch(self._variable, float(placed) + unseen.total(), dict(unseen.most_common()), loose)

    def _rows_of(self, wanted: list[int]) -> dict[Code, np.ndarray]:
        """The rows of some of the distinct codes."""
        if not wanted:
            return {}
        places, found = self._column.distinct
        rows = np.flatnonzero(np.isin(places, wanted))
        rows = rows[np.argsort(places[rows], kind="stable")]
        present, starts = np.unique(places[rows], return_index=True)
        return dict(zip((found[place] for place in present), np.split(rows, starts[1:]), strict=False))


class Lookup:
    """Finds a value by its key: exactly if it can, else whatever the case, spacing or type."""

    def __init__(self, entries: Iterable[tuple[Code, int]]) -> None:
        self.exact = dict(entries)

    @cached_property
    def loose(self) -> dict[Code, int]:
        """The values by loose key. Of keys that are alike, the first holds."""
        return {loosely(key): value for key, value in reversed(self.exact.items())}

    def get(self, key: Code) -> int | None:
        """The value, or None."""
        return self.exact[key] if key in self.exact else self.loose.get(loosely(key))


def loosely(code: Code) -> Code:
    """1, 1.0, "1", "01" and True are alike, and so are "Yes" and "yes "."""
    if not isinstance(code, str):
        return code
    text = spelling(code)
    if (number := parse_number(text)) is not None:
        return number
    return {"true": True, "false": False}.get(text, text.strip())


def readings(variable: Variable) -> tuple[Lookup, Lookup]:
    """A variable's positions by code, and by label. The codes of a scale that have labels count as its levels."""
    if variable.is_scale:
        variable = replace(variable, levels=tuple(code for code in variable.labels if not variable.is_missing(code)))
    codes = dict.fromkeys(variable.missing, MISSING) | {code: at for at, code in enumerate(variable.levels)}
    return Lookup(codes.items()), Lookup(_answers(variable, codes))


def confusable(variable: Variable) -> list[Code]:
    """The labels that are also the code of another answer, as "1" is where codes 1 to 5 mean "0" to "4 or more"."""
    by_code, by_answer = readings(variable)
    return [label for label, at in by_answer.exact.items() if by_code.get(label) not in (None, at)]


def _answers(variable: Variable, codes: dict[Code, int]) -> Iterator[tuple[Code, int]]:
    """Every text that stands for a code, with that code's position."""
    uses = Counter(variable.labels[code] for code in variable.levels if code in variable.labels)
    yield from ((label, MISSING) for code, label in variable.labels.items() if variable.is_missing(code))
    yield from ((label, AMBIGUOUS) for label, times in uses.items() if times > 1)
    yield from ((answer, codes[code]) for code, answer in zip(variable.levels, variable.answers, strict=True))


def _positions(column: Column, variable: Variable) -> list[int | None]:
    """For each distinct code of the column, its position in the levels, MISSING, or None if unseen."""
    own, found = column.variable, column.distinct[1]
    by_code, by_answer = readings(variable)
    holds_labels = _holds_labels(column, variable, by_code, by_answer)
    lookups = (by_answer, by_code) if holds_labels else (by_code, by_answer)

    def position(code: Code) -> int | None:
        label = own.labels.get(code)
        if label is not None and code not in variable.labels and (at := by_answer.get(label)) is not None:
            return at
        for lookup in lookups:
            if (at := lookup.get(code)) is not None:
                return at
        is_blank = isinstance(code, str) and not code.strip()
        is_off_scale = variable.measure == "ordinal" and is_no_number(label or str(code))
        loose = loosely(code)
        return MISSING if is_blank or is_off_scale or own.is_missing(code) or variable.is_missing(loose) else None

    table = [position(code) for code in found]
    if shared := [code for code, at in zip(found, table, strict=True) if at == AMBIGUOUS and code in column.counts]:
        raise Error(
            f"{listed(shared)} labels more than one code of {variable.name!r}, so it cannot be told which is "
            f"meant. Give the codes, or the answers {listed(variable.answers, 12)}."
        )
    return [MISSING if at == AMBIGUOUS else at for at in table]


def _holds_labels(column: Column, variable: Variable, by_code: Lookup, by_answer: Lookup) -> bool:
    """Whether cells that could be a code or a label are labels. The rest of the column must leave no doubt."""
    if column.variable.labels or not variable.labels:
        return False
    both = {cell: (by_code.get(cell), by_answer.get(cell)) for cell in (*column.distinct[1], *column.variable.levels)}
    doubtful = [cell for cell, (one, other) in both.items() if None not in (one, other) and one != other]
    has_codes = any(one is not None and other is None for one, other in both.values())
    has_labels = any(one is None and other is not None for one, other in both.values())
    if has_codes == has_labels and (doubtful := [cell for cell in doubtful if cell in column.counts]):
        name, labels = variable.name, dict(variable.labels)
        raise Error(
            f"It cannot be told whether {name!r} holds codes or labels, since {listed(doubtful)} can be either, with "
            f"another meaning. If they are codes, use survey.declare({name!r}, labels={labels}). If they are labels, "
            f"make the column pd.Categorical(frame[{name!r}].astype(str), {list(labels.values())})."
        )
    return has_labels


def _as_declared(own: Variable) -> Variable:
    """A column's variable without the non-answers that were inferred, since the other rows decided those."""
    return replace(own, missing=tuple(code for code in own.missing if code not in own.undeclared or code in own.labels))


def _numbers(column: Column, variable: Variable, holds_labels: bool) -> list[Code | None]:
    """For each distinct cell, the number that it spells or labels, NaN, or None if it is other text."""
    own, labelled = column.variable, {loosely(label): code for code, label in variable.labels.items()}

    def number(code: Code) -> Code | None:
        read = loosely(code)
        read = labelled.get(read, read) if holds_labels or isinstance(read, str) else read
        if own.is_missing(code) or variable.is_missing(code):
            return math.nan
        return read if not isinstance(read, str) else math.nan if is_no_number(read) else None

    return list(map(number, column.distinct[1]))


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
