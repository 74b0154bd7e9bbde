"""SurveyMonkey: a row of questions, each above the first of its items in a second row."""

import re

from dtnb.survey.infer.wording import fold
from dtnb.survey.io.tables.layout import Heading, Holds, Layout, Rows

RECORD = re.compile(r"(respondent|collector) ?id|(start|end) ?date|(ip|email) address|(first|last) ?name|custom data.*")
ALONE = ("", "Response", "Open-Ended Response")


class SurveyMonkey(Layout):
    """An export with two header rows, or with the two joined as "question - item"."""

    platform = "SurveyMonkey"

    @classmethod
    def of(cls, rows: Rows) -> "SurveyMonkey | None":
        questions, items = rows[:2]
        if not RECORD.fullmatch(fold(questions[0])):
            return None
        if not items[0] and any(items) and (set(items).intersection(ALONE[1:]) or not all(questions)):
            return cls(_headings(questions, items), 2)
        if questions[0] != "RespondentID" or not any(
            "? - " in question or ". - " in question for question in questions
        ):
            return None
        parts = [name.partition(" - ") for name in questions]
        headings = _headings([question for question, _, _ in parts], [item for _, _, item in parts])
        for heading, name in zip(headings, questions, strict=True):
            heading.name = name
        return cls(headings)


def _headings(questions: list[str], items: list[str]) -> list[Heading]:
    headings, question = [], ""
    for position, (asked, item) in enumerate(zip(questions, items, strict=True)):
        question, item = " ".join((asked or question).split()), " ".join(item.split())
        name = "" if not (asked or item) else question if item in ALONE else f"{question} - {item}"
        heading = Heading(name, name, "" if item in ALONE else question)
        if not item and position < 12 and RECORD.fullmatch(fold(question)):
            heading.holds = Holds.RECORD
        elif item == "Open-Ended Response" or "please specify" in fold(item):
            heading.holds = Holds.TYPED
        elif item not in ALONE:
            heading.holds = Holds.BOX
        headings.append(heading)
    return headings
