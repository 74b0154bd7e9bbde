"""REDCap: the fields of each form, followed by the form's status."""

import re
from collections.abc import Iterable, Iterator, Sequence

from dtnb.survey.io.tables.layout import Heading, Holds, Layout, Rows

RECORD = re.compile(
    r"redcap_\w+|\w+_timestamp|record_id|Record ID|Complete\?|Event Name|Repeat (Instrument|Instance)"
    r"|Survey (Identifier|Timestamp)|Data Access Group"
)
DICTIONARY = ("Variable / Field Name", "Field Type", "Field Label", "Choices, Calculations, OR Slider Labels")
FIXED_CHOICES = {"yesno": "0, No | 1, Yes", "truefalse": "0, False | 1, True"}
BOX = re.compile(r"(\w+?)___(\w+)|(.*) \(choice=(.*)\)", re.DOTALL)


class REDCap(Layout):
    """An export of raw data or of labels."""

    platform = "REDCap"

    @classmethod
    def of(cls, rows: Rows) -> "REDCap | None":
        names = rows[0]
        has_status = names[-1] == "Complete?" or (names[-1].endswith("_complete") and names[0].endswith("_id"))
        if not (has_status or (names[0] == "record_id" and _has_statuses(names)) or _has_own_fields(names)):
            return None
        headings = []
        for position, name in enumerate(names):
            heading = Heading(name)
            if position == 0 or RECORD.fullmatch(name) or _is_status(position, rows):
                heading.holds = Holds.RECORD
            elif box := BOX.fullmatch(name):
                question, option = box[1] or box[3], box[2] or box[4]
                heading = Heading(name, f"{question} - {option}", question, Holds.FLAG)
            headings.append(heading)
        return cls(headings)


def codebook_rows(fields: Iterable[Sequence[str]]) -> Iterator[dict[str, str]]:
    """A data dictionary as the rows of a codebook, from each field's name, type, label and choices."""
    for name, kind, marked_up, choices in fields:
        label = " ".join(re.sub("<[^<>]*>", " ", marked_up).split())
        choices = FIXED_CHOICES.get(kind, choices if kind in ("radio", "dropdown", "checkbox") else "")
        yield {"variable": name, "label": label}
        for code, _, answer in (map(str.strip, choice.partition(",")) for choice in choices.split("|") if choice):
            if kind == "checkbox":
                yield {"variable": f"{name}___{code.lower().replace('-', '_')}", "label": f"{label} - {answer}"}
            else:
                yield {"variable": name, "code": code, "answer": answer}


def _has_statuses(names: list[str]) -> bool:
    return any(name.endswith("_complete") for name in names)


def _has_own_fields(names: list[str]) -> bool:
    return any(name.startswith("redcap_") for name in names[:6])


def _is_status(position: int, rows: Rows) -> bool:
    """A form is 0 (incomplete), 2 (complete) or seldom 1. With only 0 and 1, `course_complete` is a question."""
    if not rows[0][position].endswith("_complete"):
        return False
    return position == len(rows[0]) - 1 or {row[position] for row in rows[1:]} - {"", "0"} != {"1"}
