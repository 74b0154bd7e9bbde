"""What dtnb has to say about a survey, as kinds and facts that can be put in any language."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any

from dtnb.text.formats import shortened
from dtnb.text.words import Words

ENGLISH = Words()


class SetAside(StrEnum):
    """Why a variable is no predictor unless it is asked for. `say(reason)` puts it in words; `NO` is false."""

    NO = ""
    EMPTY = "empty"
    CONSTANT = "the same in every row"
    TIME = "a date or time"
    ID = "an id"
    ROW_NUMBER = "a running number"
    FREE_TEXT = "free text, or an id"
    TYPED = "free text"
    MIXED = "numbers mixed with text"
    UNREADABLE = "neither numbers nor text"
    UNUSED = "its role in the file is None or Partition"
    WEIGHT = "looks like a weight"
    STRATA = "looks like the sample's strata"
    CLUSTER = "looks like the sample's clusters"
    FPC = "looks like a finite population correction"
    REPLICATE = "looks like a replicate weight"
    ADMINISTRATIVE = "the survey platform's own record"

    @property
    def is_personal(self) -> bool:
        """Whether such a variable's values stand for single respondents."""
        return self in (SetAside.ID, SetAside.ROW_NUMBER, SetAside.FREE_TEXT, SetAside.TYPED, SetAside.ADMINISTRATIVE)


class NoteKind(StrEnum):
    """The base of enums whose members are sentences with blanks. Calling a member with the facts makes a Note."""

    def __call__(self, **facts: Any) -> "Note":
        return Note(self, **facts)


class Note(str):
    """A `kind` of remark with its `facts`. It prints as the English sentence, and `said` gives any language.

    A fact is a number, a text, a NoteKind without blanks, or a list, of which the first few are shown.

    >>> note = Remark.NON_ANSWERS(answers=["Refused"])
    >>> note, note.kind.name, note.said(Words("zh"))
    ("Non-answers inferred: 'Refused'.", 'NON_ANSWERS', "推断为无效回答：'Refused'。")
    """

    kind: NoteKind
    facts: dict[str, Any]

    def __new__(cls, kind: NoteKind, /, **facts: Any) -> "Note":
        facts = {name: tuple(fact) if isinstance(fact, list) else fact for name, fact in facts.items()}
        note = super().__new__(cls, _sentence(kind, facts, ENGLISH))
        note.kind, note.facts = kind, facts
        return note

    def __getnewargs_ex__(self) -> tuple[tuple, dict[str, Any]]:
        return (self.kind,), self.facts

    def said(self, say: Words) -> str:
        """The sentence in a language."""
        return _sentence(self.kind, self.facts, say)


class Remark(NoteKind):
    """What was inferred about a variable, or changed in it. These are shown in the codebook."""

    MEASURE_DECLARED = "Measure declared."
    ORDER_DECLARED = "Order declared."
    MISSING_DECLARED = "Non-answers declared."
    SINGLE_DECLARED = "Declared to hold one answer a cell."
    ASSIGNED = "Made with assign."
    MEASURE_INFERRED = "Measure inferred: {evidence}."
    MEASURE_OVERRULED = "Measure inferred: {evidence} (the file says {stated})."
    NON_ANSWERS = "Non-answers inferred: {answers}."
    OFF_SCALE = "Beside the scale: {answers}."
    SENTINELS = "Read as missing, being far off the scale: {codes}."
    FAR_OFF = "Far from the other values: if these are non-answers, declare missing=[{codes}]."
    STRAYS = "Read as missing, being words among numbers: {cells}."
    NOT_NUMBERS = "Not numbers: {cells}. Correct them, or use declare(measure='scale', missing=[...])."
    RARE_TEXT = "Typed answers that fewer than five people gave are never shown: {n:,}."
    RENAMED = "Renamed: a second {name!r}."
    OPTION = "One option of a multi-select question."
    TICK_BOX = "A tick box: unticked is read as no."
    MADE_FROM = "Made from {names}."


class Evidence(NoteKind):
    """Why a measure was inferred, and the measures' own names."""

    POSTCODE = "a postcode"
    KNOWN_SCALE = "the answers form a scale"
    LABELLED = "the codes have labels"
    UNLABELLED = "numbers without labels"
    LABELLED_ENDS = "the ends of a scale have labels"
    OPEN_TOP = "a count with an open top"
    NOMINAL = "nominal"
    ORDINAL = "ordinal"
    SCALE = "scale"


class Notice(NoteKind):
    """What was left out or mended on the way to a tree, for its heading and its report.

    These are saved with the tree. Their facts are counts and names, never what a respondent typed.
    """

    TEST_ROWS = "Previews, tests and spam left out: {n:,}."
    NOT_ASKED = "Left out as not asked or blank: {n:,}."
    DECLARED_MISSING = "Left out as declared missing: {n:,}."
    NO_NUMBER = "Left out of the mean, being off the scale ({answers}): {n:,}."
    NO_ANSWER = "Left out as no answer ({answers}): {n:,}."
    TARGET_STRAYS = "Left out as words among numbers: {n:,}."
    COUNTED_THOUGH_BLANK = "Counted although {name!r} has no answer: {n:,}. recode would leave them out."
    DESIGN = "This looks like a complex sample. To apply its design: {call}"
    DESIGN_IN_MEMORY = "This looks like a complex sample. To apply its design, collect the rows and use {call}"
    SOURCES = "Not used, as the target was made from the same answers: {names}."
    FOLLOW_UPS = "Not used, as follow-ups of the target: {names}."
    RESTATEMENTS = "Not used, as they restate the target: {names}."
    GIVEAWAYS = "May only restate the target: {names}. exclude= leaves a predictor out."
    SPREAD_WITHHELD = (
        "The file withholds the spread within segments of under {n} respondents, so errors and intervals are "
        "approximate."
    )
    MIXED = "Not used, as numbers mixed with text: {names}."
    STRAYS = "Words among numbers were read as missing in {names}."
    SENTINELS = "Codes far off the scale ({codes}) were read as missing in {names}."

    @property
    def is_about_base(self) -> bool:
        """Whether it counts some of the cases that have no answer to the target. Together, such notices count all."""
        return self in (
            Notice.NOT_ASKED,
            Notice.DECLARED_MISSING,
            Notice.NO_NUMBER,
            Notice.NO_ANSWER,
            Notice.TARGET_STRAYS,
        )


def listed(items: Iterable[object], most: int = 5, say: Words = ENGLISH) -> str:
    """A few items, for a message.

    >>> listed(["a", 2, "c"], most=2)
    "'a', 2 and 1 more"
    """
    shown = [repr(shortened(item, 60) if isinstance(item, str) else item) for item in items]
    first = say(", ").join(shown[:most])
    return say("{items} and {n} more", items=first, n=f"{len(shown) - most:,}") if len(shown) > most else first


def _sentence(kind: NoteKind, facts: dict[str, Any], say: Words) -> str:
    def worded(fact: Any) -> Any:
        if isinstance(fact, tuple):
            return listed(fact, 5 if sum(len(str(item)) for item in fact[:5]) < 120 else 2, say)
        return say(fact.value) if isinstance(fact, NoteKind) else fact

    return say(kind.value, **{name: worded(fact) for name, fact in facts.items()})
