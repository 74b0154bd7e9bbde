"""Qualtrics: a row of names, one of questions, and in all but the oldest exports one of import ids."""

import os
import re
from collections import Counter
from itertools import groupby

from dtnb.survey.column import Column
from dtnb.survey.infer.wording import fold
from dtnb.survey.io.tables.layout import Heading, Holds, Layout, Rows
from dtnb.survey.numbers import parse_number

OF_THE_RESPONSE = re.compile(
    r"(Start|End|Recorded)Date|Status|IPAddress|Progress|Duration\W*_*in.seconds.?|Finished|Response(I[dD]|Set)"
    r"|Recipient(LastName|FirstName|Email)|External(Data)?Reference|Location(Latitude|Longitude|Accuracy)"
    r"|DistributionChannel|UserLanguage|Q_(Recaptcha|Relevant|Total|Ballot|Duplicate|Terminate|Straight|Unanswered|URL).*"
)
OF_A_QUESTION = re.compile(
    r"(Q|FL_)[\d._]+_DO(_.*)?|.*_DO_\d+|DO-(Q|B[LR])-.*|.*_(First.Click|Last.Click|Page.Submit|Click.Count)"
    r"|.* - (Parent )?Topics"
)
RECORD_LABEL = re.compile(r"Display Order|^(Timing|Browser Meta Info) ?-|- ?(First Click|Last Click|Page Submit)$")
DEVICE = re.compile(r"(.*)_(Browser|Version|Operating.System|Resolution)")
JOINT = re.compile(r",(?!\s|\d{3}(?!\d))")  # the commas inside options have a space after them
PREVIEW, TEST, SPAM = 1, 2, 8  # bits of the status


class Qualtrics(Layout):
    """An export with choice text or with codes."""

    platform, gaps = "Qualtrics", ("-99",)
    has_decimal_points = skips_are_blank = True

    @classmethod
    def of(cls, rows: Rows) -> "Qualtrics | None":
        names, questions, imports = rows[:3]
        blank = [""] * len(names)
        if any(re.search("[\"']ImportId[\"']", cell) for cell in imports[:20]):
            return cls(_headings(names, questions, imports), 3)
        if names[:2] == ["V1", "V2"] and fold(questions[0]).replace(" ", "") == "responseid":
            return cls(_headings(names, questions, blank), 2)
        if "StartDate" not in names or not {"ResponseId", "ResponseID"}.intersection(names):
            return None
        if all(questions) and not any(re.match(r"R_|\d{4}-", cell) for cell in questions):
            return cls(_headings(names, questions, blank), 2)
        return cls(_headings(names, blank, blank))  # the other header rows were deleted

    @property
    def status(self) -> int | None:
        records = ((at, heading) for at, heading in enumerate(self.headings) if heading.holds is Holds.RECORD)
        return next((at for at, heading in records if "Status" in (heading.name, heading.label)), None)

    def is_test(self, status: object) -> bool:
        if (code := parse_number(str(status))) is not None:
            return bool(int(code) & (PREVIEW | TEST | SPAM))
        return bool(re.search("preview|test|spam", str(status).lower()))

    def joint(self, heading: Heading, column: Column) -> str:
        cells = column.distinct[1]
        uses = Counter(option for cell in cells for option in JOINT.split(str(cell)))
        recur = len(cells) < uses.total() and len(uses) <= 100 and sum(n > 1 for n in uses.values()) >= len(uses) / 3
        return "," if recur else ""


def _headings(names: list[str], questions: list[str], imports: list[str]) -> list[Heading]:
    headings, is_oldest = [], names[0] == "V1"
    devices = Counter(found[1] for name in names if (found := DEVICE.fullmatch(name)))
    for position, (name, question, source) in enumerate(zip(names, questions, imports, strict=True)):
        heading = Heading(name, " ".join(question.replace(" - Selected Choice", "").split()))
        if (
            (OF_THE_RESPONSE.fullmatch(name) and names.index(name) == position)
            or (is_oldest and position < 10 and name == f"V{position + 1}")
            or OF_A_QUESTION.fullmatch(name)
            or RECORD_LABEL.search(heading.label)
            or ((device := DEVICE.fullmatch(name)) and devices[device[1]] > 2)
        ):
            heading.holds = Holds.RECORD
        elif re.search("[-_]TEXT", name + source):
            heading.holds = Holds.TYPED
        elif re.search(r"_-?\d+$", name) and "-" in heading.label:
            is_current = '"ImportId"' in source
            heading.holds = Holds.BOX if "choiceId" in source or not is_current else Holds.ANYTHING
            heading.group = name.rpartition("_")[0]
        headings.append(heading)
    for group, items in groupby(headings, lambda heading: heading.group):
        if group:
            _name_the_question(list(items))
    return headings


def _name_the_question(items: list[Heading]) -> None:
    """Items are labelled "question - item", or in older exports "question-item", where either may have dashes."""
    shared = os.path.commonprefix([item.label for item in items])  # noqa: RUF071
    question, dash, _ = shared.rpartition(" - " if " - " in shared else "-")
    for item in items:
        item.group = question.strip()
        if item.group:
            item.label = f"{item.group} - {item.label.removeprefix(question + dash)}"
        else:
            item.holds = Holds.ANYTHING
