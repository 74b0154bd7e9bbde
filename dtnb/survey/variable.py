"""What a survey knows about one column."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from dtnb.errors import Error, unknown
from dtnb.survey.notes import Note, NoteKind, SetAside
from dtnb.text.formats import shortened
from dtnb.text.words import Words

Code = int | float | str | bool
Measure = Literal["nominal", "ordinal", "scale"]
DIGITS = re.compile("[0-9]+")


class Filter(NamedTuple):
    """The earlier question that decided who was asked a later one: its title, and the answers that led on.

    Both are empty if the file says "not asked" and no question explains it.
    """

    question: str
    answers: tuple[str, ...]


@dataclass(frozen=True)
class Variable:
    """A question and its answers. Codes are the data; everything here is about them.

    >>> region = Variable("q1", "nominal", levels=(1, 2), labels={1: "North", 2: "South"})
    >>> region.answers, region.position("South")
    (('North', 'South'), 1)
    """

    name: str
    measure: Measure
    label: str = ""
    levels: tuple[Code, ...] = ()
    """The valid codes of a nominal or ordinal variable, in order."""
    labels: Mapping[Code, str] = field(default_factory=dict)
    missing: tuple[Code, ...] = ()
    """The codes that are non-answers."""
    missing_ranges: tuple[tuple[float, float], ...] = ()
    """Closed ranges of codes that are non-answers."""
    set_aside: SetAside = SetAside.NO
    """Why this is no predictor unless it is asked for."""
    group: str = ""
    """The question that this is one item of, in a grid or a multiple-response set."""
    notes: tuple[Note, ...] = field(default=(), compare=False)
    """What was inferred or changed when the file was read."""
    undeclared: tuple[Code, ...] = field(default=(), compare=False)
    """Those of `missing` that neither the file nor the user declared, but their words or their size gave away."""
    off_scale: tuple[Code, ...] = ()
    """The last levels of an ordinal variable, if they are answers but no steps, such as a target's "Don't know"."""
    is_open: bool = False
    """Whether respondents could type their own answer. Text that is no level is then expected, and is missing."""
    joint: str = ""
    """What parts the options in the cells of a tick-all question. Each option's own variable has it too."""
    focus: Code | None = field(default=None, compare=False)
    """The level that the variable was made to single out, such as a top-two box."""
    made_from: tuple[str, ...] = field(default=(), compare=False)
    """The variables from which `recode` or `assign` made this one."""
    short_label: str = field(default="", compare=False)
    """The question without its number and instructions, and with what sets it apart in its grid first."""
    blank: str = field(default="", compare=False)
    """What to call the cases with no answer, if there is a better word than "Missing"."""
    filter: Filter | None = field(default=None, compare=False)
    """Who was asked, if the others are the cases with no answer."""

    @property
    def title(self) -> str:
        """The question as pictures and tables show it."""
        return self.short_label or self.label or self.name

    @property
    def steps(self) -> tuple[Code, ...]:
        """The levels that have a place on the scale. They come first."""
        return self.levels[: len(self.levels) - len(self.off_scale)]

    @property
    def ends(self) -> tuple[tuple[Code, str], ...]:
        """The lowest and the highest code that have words, with those words: the key to a mean of codes.

        >>> Variable("q1", "scale", labels={1: "Good", 2: "Fair", 3: "Poor", 9: "Refused"}, missing=(9,)).ends
        ((1, 'Good'), (3, 'Poor'))
        """
        codes = sorted(
            code
            for code, label in self.labels.items()
            if not (isinstance(code, str) or self.is_missing(code) or code in self.off_scale or label == str(code))
        )
        return tuple({code: self.labels[code] for code in codes[:1] + codes[-1:]}.items())

    def blank_name(self, say: Words) -> str:
        """What the cases with no answer are called, or "" if nothing is known but that they are missing.

        >>> Variable("born", "nominal", filter=Filter("Religion", ("Christian",))).blank_name(Words())
        'Not asked (only if Religion: Christian)'
        """
        if self.blank or not self.filter:
            return self.blank or (say("Other or no answer") if self.is_open else "")
        question, answers = self.filter
        if not question:
            return say("Not asked")
        shown = shortened(" / ".join(answers), 50)
        return say("Not asked (only if {question}: {answers})", question=shortened(question, 60), answers=shown)

    def but(self, **fields: Any) -> "Variable":
        """As `dataclasses.replace`, which would take a sixth of the time of reading a file."""
        other = object.__new__(Variable)
        vars(other).update(vars(self), **fields)
        vars(other).pop("answers", None)
        return other

    def has(self, kind: NoteKind) -> bool:
        """Whether one of the notes is of this kind."""
        return bool(self.notes) and any(note.kind is kind for note in self.notes)

    @property
    def is_scale(self) -> bool:
        """Whether the values are numbers to cut or average, not categories."""
        return self.measure == "scale"

    @cached_property
    def answers(self) -> tuple[Code, ...]:
        """Each level as users see it: its label, or else its code. A shared label gains its code."""
        shown = tuple(map(self.labels.get, self.levels, self.levels)) if self.labels else self.levels
        if len(set(map(str, shown))) == len(shown):
            return shown
        uses = Counter(map(str, shown))
        return tuple(
            answer if uses[str(answer)] == 1 else f"{answer} ({code if code in self.labels else repr(code)})"
            for answer, code in zip(shown, self.levels, strict=True)
        )

    def is_missing(self, code: Code) -> bool:
        """Whether a code is a non-answer."""
        return code in self.missing or (
            not isinstance(code, str) and any(low <= code <= high for low, high in self.missing_ranges)
        )

    def position(self, answer: object) -> int:
        """The place in `levels` of an answer that a user names by its label or its code."""
        for names in (self.answers, self.levels):
            if answer in names:
                return names.index(answer)
        if str(answer) in (texts := list(map(str, self.answers))):
            return texts.index(str(answer))
        if shared := [code for code in self.levels if self.labels.get(code) == answer]:
            raise Error(f"{answer!r} labels the codes {shared} of {self.name!r}. Give the code that you mean.")
        raise unknown(f"{self.name!r} answer", answer, self.answers)


def as_code(value: object) -> Code:
    """A cell as a plain Python value. Whole numbers become int, so that 1.0 prints as 1."""
    value = value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value
    if isinstance(value, float):
        return int(value) if value.is_integer() else value if math.isfinite(value) else str(value)
    return value if isinstance(value, int | str) else str(value)


def natural(code: Code) -> tuple:
    """A sort key: numbers first, then text with its digits read as numbers, so that Q2 precedes Q10."""
    if not isinstance(code, str):
        return 0, code
    return 1, DIGITS.sub(lambda digits: digits[0].zfill(20), code[:80].casefold()), code
