"""Who was asked what: the answers to one question after which another is always blank.

Rows are compared as bits, 64 to a word.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import compress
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
GLANCE = 2  # words, in which most pairs of answers are already seen together


class Question(NamedTuple):
    """A question that might route: its answers, and each row's position among them."""

    column: Column
    answers: Sequence[Code]
    positions: np.ndarray


class Routing:
    """The blanks in some questions, among the rows that are `cases`."""

    def __init__(self, columns: Sequence[Column], cases: np.ndarray) -> None:
        self.cases, self._n = cases, int(np.count_nonzero(cases))
        self.blank: dict[str, int] = {}
        """For each question that more than a few cases were not asked, how many."""
        if gappy := {column.name: asked for column in columns if (asked := _asked(column)) is not None}:
            asked = _bits(np.array(list(gappy.values()))) & _bits(cases)
            blank = self._n - _count(asked)
            keep = (blank >= FEWEST) & (blank < self._n)
            self._asked = asked[keep]
            self.blank = dict(compress(zip(gappy, blank.tolist(), strict=True), keep))
        self.names = list(self.blank)

    def follow_ups(self, question: Column) -> dict[str, bool]:
        """The questions whose being asked hangs on the answer to this one, each with whether nothing else explains it.

        Either those with some answers were never asked; or they always were, while many of the others were not.
        """
        if not self.names or not (routing := _question(question)):
            return {}
        answers, _ = self._answer_bits([routing])
        sizes, asked = _count(answers), np.array([_count(self._asked & bits) for bits in answers]).T
        skipped, blank = _never(asked, sizes), sizes.sum() - asked.sum(axis=1)
        is_skipped = skipped >= np.minimum(0.1 * sizes.sum(), 0.8 * blank).clip(1)
        is_led = (_never(sizes - asked, sizes) >= 0.1 * sizes.sum()) & (blank >= 0.1 * sizes.sum())
        is_clear = is_skipped & (len(sizes) <= MOST_STEPS)
        return {self.names[at]: bool(is_clear[at]) for at in np.flatnonzero(is_skipped | is_led)}

    def filters(self, columns: Sequence[Column]) -> dict[str, tuple[Column, list[Code]]]:
        """For each question whose blanks one of `columns` explains, that column and the answers that led on."""
        if not (questions := list(filter(None, map(_question, columns)))):
            return {}
        bits, starts = self._answer_bits(questions)
        sizes, blanks = _count(bits), np.array(list(self.blank.values()))
        is_skipped = self._never_together(bits, sizes)
        rows = np.flatnonzero(is_skipped.any(axis=1) & (self._n - blanks >= FEWEST))
        skipped = np.add.reduceat(is_skipped[rows] * sizes, starts[:-1], axis=1)
        unasked = self._n - np.add.reduceat(sizes, starts[:-1])  # the filter may have been skipped itself
        explains = (skipped >= FEWEST) & (skipped + unasked >= 0.9 * blanks[rows, None])
        found, position = {}, {question.column.name: at for at, question in enumerate(questions)}
        for row, fits, cases in zip(rows.tolist(), explains, skipped, strict=True):
            own = position.get(self.names[row], len(questions))
            for at in sorted(set(np.flatnonzero(fits).tolist()) - {own}, key=lambda at: (at > own, -cases[at], -at)):
                leads_on = np.flatnonzero(~is_skipped[row, starts[at] : starts[at + 1]])
                led = np.bitwise_or.reduce(bits[starts[at] + leads_on])
                if _count(self._asked[row] ^ led) <= 0.1 * min(blanks[row], 2 * (self._n - blanks[row])):
                    found[self.names[row]] = (
                        questions[at].column,
                        [questions[at].answers[one] for one in leads_on.tolist()],
                    )
                    break
        return found

    def _answer_bits(self, questions: Sequence[Question]) -> tuple[np.ndarray, np.ndarray]:
        """The cases of each answer to each question, and where each question's answers start."""
        positions, cases = np.array([question.positions for question in questions], np.int8), _bits(self.cases)
        widths = np.array([len(question.answers) for question in questions])
        starts = np.append(0, widths.cumsum())
        bits = np.empty((starts[-1], len(cases)), np.uint64)
        for answer in range(widths.max()):
            have = slice(None) if answer < widths.min() else widths > answer
            bits[starts[:-1][have] + answer] = _bits(positions[have] == answer) & cases
        return bits, starts

    def _never_together(self, bits: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """By question and by answer in `bits`, whether next to nobody who gave the answer was asked the question."""
        allowed = np.minimum(SLIPS, sizes // 20).astype(np.uint8)
        early = np.zeros((len(self._asked), len(bits)), np.uint8)
        for word in range(GLANCE):
            early += np.bitwise_count(self._asked[:, word, None] & bits[:, word].copy())
        never = early <= allowed
        rows, answers = np.nonzero(never)
        step = max(1, 2**18 // bits.shape[1])
        for start in range(0, len(rows), step):
            row, answer = rows[start : start + step], answers[start : start + step]
            never[row, answer] = _count(self._asked[row] & bits[answer]) <= allowed[answer]
        return never


def _question(column: Column) -> Question | None:
    """A question's answers, if they are few. Codes without labels are whole numbers in a short range."""
    variable = column.variable
    if column.is_time or column.is_unlisted or len(variable.levels) > MOST_ANSWERS:
        return None
    if variable.is_scale:
        values = column.values
        if any(value % 1 > 0 or abs(value) > 100 for value in values[:HEAD].tolist()):
            return None
        low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
        if not (high - low < MOST_STEPS and low >= -100 and high <= 100) or (values % 1 > 0).any():
            return None
        return Question(column, range(int(low), int(high) + 1), np.where(values == values, values - low, -1))
    if not (skips := _skips(variable.answers)):
        return Question(column, variable.answers, column.values) if variable.answers else None
    real = [at for at in range(len(variable.levels)) if at not in skips]
    positions = column.positions([variable.levels[at] for at in real])
    return Question(column, [variable.answers[at] for at in real], positions) if real else None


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
    skips = _skips(variable.answers[:MOST_ANSWERS])
    if not skips and (
        values.dtype.kind != "f" or not np.isnan(values.min()) if variable.is_scale else np.minimum.reduce(values) >= 0
    ):
        return None
    asked = values == values if variable.is_scale else values >= 0
    if skips and np.count_nonzero(is_skip := np.isin(values, skips)) > np.count_nonzero(~asked):
        asked &= ~is_skip
    if variable.missing or variable.missing_ranges or variable.is_open:
        others = {*column.distinct[1]}.difference(variable.levels) if variable.levels else variable.labels
        if said := [code for code in others if _was_said(variable, code)]:
            asked |= column.positions(said) >= 0
    return asked


@lru_cache(maxsize=256)
def _skips(answers: tuple[Code, ...]) -> list[int]:
    return [at for at, answer in enumerate(answers) if _is_skip(answer)]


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
