"""Where a table's header is, and what it says about each column."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import ClassVar

import numpy as np

from dtnb.errors import Error
from dtnb.survey.column import Column
from dtnb.survey.infer.wording import is_no_number, unguarded
from dtnb.survey.io.notes import FileNote
from dtnb.survey.io.tables.amounts import is_number
from dtnb.survey.io.tables.cells import TextCells
from dtnb.survey.notes import Note, Notice, listed

Rows = list[list[str]]
MOST_TITLE_ROWS = 40


class Holds(Enum):
    """What a header shows a column to hold."""

    ANYTHING = auto()
    RECORD = auto()
    """What the platform noted about a response, such as its time or its id."""
    TYPED = auto()
    """What respondents typed."""
    BOX = auto()
    """Perhaps one box of a tick-all question: one value, or nothing."""
    FLAG = auto()
    """Perhaps one box of a tick-all question: 1 or 0, or yes or no."""
    JOINED = auto()
    """All the options that were ticked, in one cell."""


@dataclass
class Heading:
    """What the header rows say about one column."""

    name: str
    label: str = ""
    group: str = ""
    holds: Holds = Holds.ANYTHING


@dataclass
class Layout:
    """The columns of a table, and the number of header rows that they take up. Each platform has a subclass."""

    headings: list[Heading]
    depth: int = 1
    notes: list[Note] = field(default_factory=list)

    platform: ClassVar[str] = ""
    gaps: ClassVar[tuple[str, ...]] = ()
    """What the platform writes where there is no answer."""
    has_decimal_points: ClassVar[bool] = False
    """Whether it writes them in every language, so that "1,2" can only be two ticks."""
    skips_are_blank: ClassVar[bool] = False
    """Whether a respondent who ticked no box of a question counts as not having answered it."""

    @classmethod
    def of(cls, rows: Rows) -> "Layout | None":
        """The layout, if the first of these rows is the header of this platform's export."""
        return None

    @property
    def status(self) -> int | None:
        """The position of the column that tells previews and tests from responses."""
        return None

    def is_test(self, status: object) -> bool:
        """Whether that column's cell marks a row as no respondent's."""
        return False

    def responses(self, places: np.ndarray, statuses: Sequence[object]) -> tuple[np.ndarray, list[Note]]:
        """The rows that are no tests, given each row's place among the statuses. A file of only tests keeps all."""
        is_test = np.array([*map(self.is_test, statuses), False]).take(places)
        if is_test.all():
            return np.arange(len(places)), [FileNote.ONLY_TESTS()]
        return np.flatnonzero(~is_test), [Notice.TEST_ROWS(n=int(is_test.sum()))] if is_test.any() else []

    def parted(self, heading: Heading, cells: TextCells) -> tuple[TextCells, dict[str, TextCells]]:
        """A column's answers without the platform's marks, and any typed text among them under a name's ending."""
        return cells, {}

    def joint(self, heading: Heading, column: Column) -> str:
        """What stands between the options in a column's cells, if the platform shows it to be tick-all."""
        return ""


def bracketed(name: str, text: str) -> Heading:
    """The heading of a column whose header says "question", or "question [item]"."""
    text = " ".join(text.split())
    if found := re.fullmatch(r"(.+?) \[(.+)\]", text):
        return Heading(name, f"{found[1]} - {found[2].replace('][', ' - ')}", found[1])
    return Heading(name, "" if text == name else text)


def header_row(rows: Rows) -> int:
    """The position of the header among rows of equal length, below any titles."""
    filled = [{at for at, cell in enumerate(row) if cell} for row in rows]
    uses = Counter(at for cells in filled for at in cells)
    used = {at for at, count in uses.items() if count > 1} or set(uses)
    candidates = [position for position, cells in enumerate(filled[:MOST_TITLE_ROWS]) if cells]
    if not candidates:
        raise Error("The file has no header in its first rows. Name the header= row, or check the sheet=.")
    needed = used - {min(used)} or used  # pandas and R leave the first name out
    wide = next((at for at in candidates if len(filled[at]) > len(used) / 2 or filled[at] >= needed), candidates[0])
    full = next((at for at in candidates if filled[at] >= needed), wide)
    if full - 1 in candidates and len(filled[full - 1]) > 1 and (filled[full - 1] - filled[full]) & used:
        return full - 1  # two rows of merged cells, of which only the upper names some column
    if full > wide and _stands_out(rows[full], rows[full + 1 :]):
        return full
    # A title with commas in it is as wide as a narrow table, but an empty row parts it from the header.
    parted = next((at for at in candidates if wide < at < wide + 8 and not filled[at - 1]), None)
    if parted and filled[parted] >= needed and _is_header(rows[parted], rows[parted + 1 :]):
        return parted
    if wide > candidates[0] and _is_data(rows[wide], rows[wide + 1 :]):
        return max(candidates[: candidates.index(wide)], key=lambda at: (len(filled[at]) > 1, at))
    return wide


def plain_layout(rows: Rows, is_stated: bool) -> Layout:
    """One row of names, and perhaps a second with questions or units."""
    names = rows[0]
    if not is_stated and _is_data(names, rows[1:]):
        raise Error(
            f"The first row looks like data, not names: {listed(filter(None, names))}. If the file has no header, "
            "pass header=False; otherwise pass the header's row number, or the file's separator=."
        )
    headings = [Heading(unguarded(name)) for name in names]
    second = rows[1] if len(rows) > 2 else []
    if not (_stands_out(second, rows[2:], at_least=2) or set(second) - {""} == {"-"}):
        return Layout(headings)
    for heading, text in zip(headings, second, strict=True):
        if not heading.name:  # under a merged cell
            heading.name = text
        elif not is_no_number(text):
            heading.label = text if len(text) > 8 else f"{heading.name} ({text})"
    return Layout(headings, 2, [FileNote.LABEL_ROW(labels=list(filter(None, second)))])


def _numeric_columns(rows: Rows) -> list[int]:
    columns = ([cell for cell in set(column) if not is_no_number(cell)] for column in zip(*rows[:30], strict=True))
    return [position for position, cells in enumerate(columns) if cells and all(map(is_number, cells))]


def _recurs(row: list[str], below: Rows) -> bool:
    return any(cell and cell == other for later in below for cell, other in zip(row, later, strict=True))


def _stands_out(row: list[str], below: Rows, at_least: int = 1) -> bool:
    """Whether a row has words where the rows below have numbers, and shares no cell with them."""
    if not row or any(map(is_number, row)) or _recurs(row, below):
        return False
    return sum(not is_no_number(row[position]) for position in _numeric_columns(below)) >= at_least


def _is_header(row: list[str], below: Rows) -> bool:
    """Whether a row has words above numbers, or among many rows of repeated words has none but its own."""
    is_unique = not (any(map(is_number, row)) or _recurs(row, below))
    return _stands_out(row, below) or (is_unique and len(below) > 20 and _recurs(below[0], below[1:]))


def _is_data(row: list[str], below: Rows) -> bool:
    """Whether a row has numbers where the rows below do, and no run of them such as 1, 2, 3 or years."""
    cells = [row[position] for position in _numeric_columns(below) if row[position]]
    if not cells or not all(map(is_number, cells)):
        return False
    whole = [int(cell) for cell in cells if cell.isdecimal()]
    are_years = whole == sorted(set(whole)) and all(1900 < number < 2100 for number in whole)
    counts_up = whole in (list(range(start, start + len(whole))) for start in (0, 1))
    are_names = len(whole) == len(cells) and (are_years or counts_up)
    return not are_names or _recurs([cell if not is_number(cell) else "" for cell in row], below)
