"""Who was asked what: the answers to one question after which another is always blank.

Rows are compared as bits, 64 to a word.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dtnb.survey.column import Column
from dtnb.survey.infer.screening import HEAD
from dtnb.survey.infer.wording import says
from dtnb.survey.variable import Code, Variable

FEWEST = 10  # answers that must be lacking, where chance would have given them, to show a skip
MOST_ANSWERS = 30  # of a question that routes
MOST_STEPS = 11  # of a rating scale. More classes, some of which lack a measurement, may be kinds of thing
SLIPS = 2  # respondents who may have been asked by mistake
GLANCE = 4  # words, in which most pairs of answers are already seen together


class Branches(NamedTuple):
    """The answers to a question that might route, each with the bits of its cases."""

    column: Column
    answers: Sequence[Code]
    bits: np.ndarray


class Routing:
    """The blanks in some questions, among the rows that are `cases`."""

    def __init__(self, columns: Sequence[Column], cases: np.ndarray) -> None:
        self._cases, self._n = _bits(cases), int(np.count_nonzero(cases))
        gappy = {column.name: _bits(asked) for column in columns if (asked := _asked(column)) is not None}
        asked = np.array(list(gappy.values()), np.uint64).reshape(len(gappy), len(self._cases)) & self._cases
        keep = (_count(asked) > 0) & (_count(asked) <= self._n - FEWEST)
        self.names = [name for name, is_kept in zip(gappy, keep, strict=True) if is_kept]
        self.cases, self._asked = cases, asked[keep]
        self.blank = dict(zip(self.names, (self._n - _count(self._asked)).tolist(), strict=True))

    def follow_ups(self, question: Column) -> dict[str, bool]:
        """The questions whose being asked hangs on the answer to this one, each with whether nothing else explains it.

        Either those with some answers were never asked; or they always were, while many of the others were not.
        """
        if not self.names or not (branches := self._branches(question)):
            return {}
        sizes = _count(branches.bits)
        asked = np.array([_count(self._asked & bits) for bits in branches.bits]).T
        skipped, blank = _never(asked, sizes), sizes.sum() - asked.sum(axis=1)
        is_skipped = skipped >= np.minimum(0.1 * sizes.sum(), 0.8 * blank).clip(1)
        is_led = (_never(sizes - asked, sizes) >= 0.1 * sizes.sum()) & (blank >= 0.2 * sizes.sum())
        is_clear = is_skipped & (len(sizes) <= MOST_STEPS)
        return {self.names[at]: bool(is_clear[at]) for at in np.flatnonzero(is_skipped | is_led)}

    def filters(self, columns: Sequence[Column]) -> dict[str, tuple[Column, list[Code]]]:
        """For each question whose blanks one of `columns` explains, that column and the answers that led on."""
        questions = list(filter(None, map(self._branches, columns)))
        if not questions:
            return {}
        bits = np.concatenate([question.bits for question in questions])
        starts = np.cumsum([0, *(len(question.answers) for question in questions)])
        sizes, answered = _count(bits), _count(self._asked)
        is_skipped = self._never_together(bits, sizes)
        skipped = np.add.reduceat(is_skipped * sizes, starts[:-1], axis=1)
        unasked = self._n - np.add.reduceat(sizes, starts[:-1])  # those who had no such question, if they were skipped
        found, position = {}, {question.column.name: at for at, question in enumerate(questions)}
        for row, name in enumerate(self.names):
            blank = self.blank[name]
            fits = np.flatnonzero((skipped[row] >= FEWEST) & (skipped[row] + unasked >= 0.9 * blank))
            before = position.get(name, len(questions))
            for at in sorted(fits[fits != before], key=lambda at: (at >= before, -skipped[row, at], -at)):
                question, leads_on = questions[at], ~is_skipped[row, starts[at] : starts[at + 1]]
                led = np.bitwise_or.reduce(question.bits[leads_on], axis=0)
                if _count(self._asked[row] ^ led) <= 0.1 * min(blank, 2 * answered[row]) and answered[row] >= FEWEST:
                    found[name] = question.column, [question.answers[level] for level in np.flatnonzero(leads_on)]
                    break
        return found

    def _never_together(self, bits: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """By question and by answer in `bits`, whether next to nobody who gave the answer was asked the question."""
        allowed = np.minimum(SLIPS, sizes // 20)
        early = sum(np.bitwise_count(self._asked[:, word, None] & bits[:, word]).astype(int) for word in range(GLANCE))
        never = early <= allowed
        for row in np.flatnonzero(never.any(axis=1)):
            left = np.flatnonzero(never[row])
            never[row, left] = _count(bits[left] & self._asked[row]) <= allowed[left]
        return never

    def _branches(self, column: Column) -> Branches | None:
        """A question's answers, if they are few. Codes without labels are whole numbers in a short range."""
        variable = column.variable
        if column.is_time or column.is_unlisted or len(variable.levels) > MOST_ANSWERS:
            return None
        values, answers = column.values, [answer for answer in variable.answers if not _is_skip(answer)]
        codes = np.array([at for at, answer in enumerate(variable.answers) if not _is_skip(answer)], values.dtype)
        if variable.is_scale:
            if any(value % 1 > 0 or abs(value) > 100 for value in values[:HEAD].tolist()):
                return None
            low, high = np.fmin.reduce(values), np.fmax.reduce(values)
            if not (high - low < MOST_STEPS and low >= -100 and high <= 100):
                return None
            answers = list(range(int(low), int(high) + 1))
            codes = np.array(answers, values.dtype)
        return Branches(column, answers, _bits(values == codes[:, None]) & self._cases) if answers else None


def _never(hits: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """For each row of counts by answer, the cases of the answers with next to none, where chance would give many."""
    rate = np.max(hits / np.maximum(sizes, FEWEST), axis=1, keepdims=True)
    cases = (hits <= 0.02 * rate * sizes) @ sizes
    lacking = cases * hits.sum(axis=1) / np.maximum(sizes.sum() - cases, 1)
    return np.where(lacking >= FEWEST, cases, 0)


def _asked(column: Column) -> np.ndarray | None:
    """Which rows were asked, or None if all were. "Don't know" is an answer, and "Not applicable" is
    none, unless empty cells are the more common way to mark a skip."""
    variable, values = column.variable, column.values
    skips = [at for at, answer in enumerate(variable.answers[: MOST_ANSWERS + 1]) if _is_skip(answer)]
    if not skips and (
        values.dtype.kind != "f" or not np.isnan(values.min()) if variable.is_scale else values.min() >= 0
    ):
        return None
    asked = values == values if variable.is_scale else values >= 0
    if skips and np.count_nonzero(is_skip := np.isin(values, skips)) > np.count_nonzero(~asked):
        asked &= ~is_skip
    if variable.missing or variable.missing_ranges or variable.is_open:
        said = [code for code in column.distinct[1] if _was_said(variable, code)]
        asked |= column.positions(said) >= 0
    return asked


@lru_cache(maxsize=4096)
def _is_skip(answer: Code) -> bool:
    return isinstance(answer, str) and says(answer, "not_asked", "not_applicable")


def _was_said(variable: Variable, code: Code) -> bool:
    """Whether a code that is no level and no number has words that a respondent could have said."""
    words = variable.labels.get(code, code)
    return isinstance(words, str) and not _is_skip(words) and any(map(str.isalpha, words))


def _bits(flags: np.ndarray) -> np.ndarray:
    """The last axis packed into words, and into at least GLANCE of them."""
    packed = np.packbits(flags, axis=-1)
    words = np.zeros((*packed.shape[:-1], max(GLANCE, -(-packed.shape[-1] // 8))), np.uint64)
    words.view(np.uint8)[..., : packed.shape[-1]] = packed
    return words


def _count(bits: np.ndarray) -> np.ndarray:
    return np.bitwise_count(bits).sum(axis=-1, dtype=np.int64)
