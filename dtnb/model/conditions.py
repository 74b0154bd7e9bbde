"""What a branch, or a whole path, asks of one variable."""

import json
import re
from dataclasses import dataclass
from enum import IntEnum
from math import inf

import numpy as np

from dtnb.model.split import Split, Test
from dtnb.model.tree_arrays import UNPLACED
from dtnb.survey import Variable


class Missing(IntEnum):
    """Whether a missing or unseen answer meets a condition. Along a path the lowest holds."""

    NO = 0
    MAYBE = 1  # surrogates decide, or the case is shared
    WOULD = 2  # yes, though no training case did
    YES = 3


@dataclass(frozen=True)
class Condition:
    """A set of levels, or the interval low < x <= high. Its text is exact, and names the node in a path.

    >>> age = Variable("age", "scale")
    >>> str(Condition(age, low=30) & Condition(age, low=40) & Condition(age, high=60))
    '40 < age <= 60'
    """

    variable: Variable
    levels: tuple[int, ...] = ()
    """Positions in `variable.levels`."""
    low: float = -inf
    high: float = inf
    missing: Missing = Missing.NO

    @classmethod
    def of_test(cls, test: Test, branch: int, missing: Missing = Missing.NO) -> "Condition":
        """The answers that a test sends down one branch."""
        slots = [slot for slot, child in enumerate(test.branches) if child == branch]
        if not test.variable.is_scale:
            return cls(test.variable, tuple(slots), missing=missing)
        ends = (-inf, *test.cuts, inf)
        low, high = (ends[slots[0]], ends[slots[-1] + 1]) if slots else (inf, -inf)
        return cls(test.variable, (), low, high, missing)

    @classmethod
    def of_branch(cls, split: Split, branch: int) -> "Condition":
        """All that a split sends down one branch, by its primary test or by default."""
        test = split.primary
        if split.surrogates or split.default is None:
            return cls.of_test(test, branch, Missing.MAYBE)
        if split.default != branch:
            return cls.of_test(test, branch)
        placed = tuple(branch if child == UNPLACED else child for child in test.branches)
        missing = Missing.YES if split.met_missing else Missing.WOULD
        return cls.of_test(Test(test.variable, placed, test.cuts), branch, missing)

    def __and__(self, other: "Condition") -> "Condition":
        levels = tuple(sorted({*self.levels} & {*other.levels}))
        low, high = max(self.low, other.low), min(self.high, other.high)
        return Condition(self.variable, levels, low, high, min(self.missing, other.missing))

    @property
    def admits_no_answer(self) -> bool:
        """Whether only a missing value can meet it."""
        return self.low >= self.high if self.variable.is_scale else not self.levels

    @property
    def admits_any_answer(self) -> bool:
        """Whether only a missing value can fail it."""
        if self.variable.is_scale:
            return (self.low, self.high) == (-inf, inf)
        return len(self.levels) == len(self.variable.levels)

    def __str__(self) -> str:
        name = self.variable.name
        if self.admits_no_answer:
            return f"{name} is missing"
        if self.admits_any_answer and self.missing < Missing.WOULD:
            return f"{name} is not missing"
        return self._answers_text() + (" or missing" if self.missing == Missing.YES else "")

    def _answers_text(self) -> str:
        name, low, high = self.variable.name, number_text(self.low), number_text(self.high)
        if not self.variable.is_scale:
            answers = [_quoted(str(self.variable.answers[level])) for level in self.levels]
            return f"{name} = {answers[0]}" if len(answers) == 1 else f"{name} in {{{', '.join(answers)}}}"
        if self.high == inf:
            return f"{name} is any number" if self.low == -inf else f"{name} > {low}"
        return f"{name} <= {high}" if self.low == -inf else f"{low} < {name} <= {high}"


def number_text(number: float) -> str:
    """The shortest text that reads back as exactly this number.

    >>> number_text(35.0), number_text(0.000015)
    ('35', '0.000015')
    """
    plain = number == 0 or 1e-9 < abs(number) < 1e16
    return np.format_float_positional(float(number), trim="-") if plain else repr(float(number))


def _quoted(answer: str) -> str:
    """Quote an answer that could be misread as part of the condition around it."""
    is_plain = answer and answer == answer.strip() and not re.search(r'[,{}"\n]| AND |\bmissing$', answer)
    return answer if is_plain else json.dumps(answer, ensure_ascii=False)
