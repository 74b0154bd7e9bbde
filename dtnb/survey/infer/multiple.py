"""Questions that take several answers, as one yes/no variable an option."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import pairwise
from typing import TypeVar

import numpy as np

from dtnb.survey.column import Column
from dtnb.survey.infer.plain import plain_question
from dtnb.survey.infer.titles import with_item
from dtnb.survey.infer.typed import FEWEST, is_sentence
from dtnb.survey.infer.wording import fold, is_no_number, says, yes_no
from dtnb.survey.notes import Note, Remark, SetAside
from dtnb.survey.variable import Code, Variable, natural

BAR = "┋"  # Wenjuanxing's joint, which is never anything else
TIGHT_COMMA = ","  # Qualtrics's joint, which has no space after it, unlike the commas inside its options
JOINTS = (BAR, ";", "；", "|", "\n", TIGHT_COMMA, ", ", "，", "、")
ANY_JOINT = re.compile("|".join(map(re.escape, (*JOINTS, "_"))))
MOST_OPTIONS = 100
MANY = 100  # respondents, among whom an option that hardly anyone chose is more likely typed than offered

T = TypeVar("T")
Cells = Mapping[tuple[str, ...], int]
"""How many rows name each list of options."""


def options_of(column: Column) -> list[Column]:
    """A yes/no column for each option, or none if the column is no tick-all question.

    The joint is the variable's, if a reader or the user gave it one, and otherwise the cells must show it.
    """
    variable = column.variable
    if variable.has(Remark.OPTION) or variable.has(Remark.SINGLE_DECLARED):
        return []
    if not (joint := variable.joint or _evident_joint(column)):
        return []
    cells = _cells(column, joint)
    uses, answered = _uses(cells), sum(cells.values())
    if joint != BAR and not (variable.joint and answered < MANY):
        uses = Counter({option: n for option, n in uses.items() if n >= FEWEST or _is_offered(option, n, answered)})
    options = {
        fold(option): option for option in sorted(uses, key=natural) if not is_no_number(option) or len(option) > 4
    }
    return [_option(column, option, joint) for option in options.values()]


def could_be_lists(texts: Iterable[str]) -> bool:
    """Whether cells that read as decimals, such as "1,2" and "3", could as well be ticked codes in their order.

    >>> could_be_lists(["1,2", "2", "1,3", "2,3"]), could_be_lists(["1,5", "2", "2,5"]), could_be_lists(["1,2", "2,1"])
    (True, False, False)
    """
    cells = [text.split(",") for text in texts if not is_no_number(text)]
    if not all(re.fullmatch(r"[1-9]\d?", code) for cell in cells for code in cell):
        return False
    pairs = {pair for cell in cells for pair in pairwise(map(int, cell))}
    return len(pairs) > 1 and all(one < other for one, other in pairs) and {other for _, other in pairs} != {5}


def tick_box(name: str, label: str, group: str, ticks: np.ndarray, note: Note) -> Column:
    """A column of 1 for yes, 0 for no and NaN for not asked."""
    variable = Variable(name, "nominal", label, (0, 1), yes_no(label), group=group, notes=(note,))
    return Column(name, ticks.astype(float), variable)


def stand_in(variable: Variable, columns: Mapping[str, Column]) -> Column | None:
    """An option's column, from a survey's tick-all question in one piece."""
    if variable.levels != (0, 1) or not variable.name.startswith(f"{variable.group} - "):
        return None
    if question := columns.get(variable.group):
        joint = variable.joint or (BAR if any(BAR in str(cell) for cell in question.distinct[1]) else TIGHT_COMMA)
        return _option(question, variable.name.removeprefix(f"{variable.group} - "), joint)
    return None


def _evident_joint(column: Column) -> str:
    """The joint between the options in a column's cells, or "" if each cell is one answer."""
    variable = column.variable
    if variable.measure != "nominal" or variable.labels or variable.set_aside not in (SetAside.NO, SetAside.FREE_TEXT):
        return ""
    if variable.has(Remark.MEASURE_DECLARED) or column.is_numeric:
        return ""
    text = " ".join(map(str, column.distinct[1]))
    if not ANY_JOINT.search(text):
        return ""
    are_names = "_" in text and re.fullmatch(r"[a-z\d_ ]+", text)  # as ODK forms write them, with spaces between
    joints = (joint for joint in ([" "] if are_names else JOINTS) if joint in text and _splitter(joint).search(text))
    likely = (joint for joint in joints if joint == BAR or _start_alike(column, joint))
    return next((joint for joint in likely if joint == BAR or _are_ticks(_cells(column, joint))), "")


def _start_alike(column: Column, joint: str) -> bool:
    """Whether most cells with the joint start with one of a few texts, which quickly rules out sentences."""
    firsts: Counter[str] = Counter()
    for code, rows in column.counts.items():
        first, has_joint, _ = str(code).partition(joint)
        firsts[first] += rows if has_joint else 0
    common = [rows for _, rows in firsts.most_common(MOST_OPTIONS) if rows > 1]
    return firsts.total() < 4 * FEWEST or sum(common) > firsts.total() / 2


def _are_ticks(cells: Cells) -> bool:
    """Whether the same options recur in changing company, unlike the parts of "Austin, TX" or of sentences."""
    uses, joined = _uses(cells), [cell for cell in cells if len(cell) > 1]
    recurring = {option for option, n in uses.items() if n >= max(2, uses.total() / 500)}
    if len(recurring) > MOST_OPTIONS or sum(uses[option] for option in recurring) < 0.7 * uses.total():
        return False
    offered = [cell for cell in joined if recurring.issuperset(cell)]
    if sum(cells[cell] for cell in offered) < 0.04 * sum(cells.values()):
        return False
    firsts, lasts = {cell[0] for cell in cells}, {cell[-1] for cell in cells}
    movers = {option for cell in offered for option in cell} & firsts & lasts
    return len(movers) >= 2 or (len(movers) == 1 and len(set(map(len, offered))) > 2)


def _is_offered(option: str, uses: int, answered: int) -> bool:
    """Whether a rare option can be taken for one of the questionnaire's, and not for something typed."""
    return answered < MANY and not is_sentence(option) and (uses > 1 or answered < 4 * FEWEST)


def _uses(cells: Mapping[tuple[T, ...], int]) -> Counter[T]:
    uses: Counter[T] = Counter()
    for cell, rows in cells.items():
        for option in cell:
            uses[option] += rows
    return uses


def _cells(column: Column, joint: str) -> Cells:
    cells: Counter[tuple[str, ...]] = Counter()
    for code, rows in column.counts.items():
        if (parts := _parts(str(code), joint)) and not _is_skipped(column, code):
            cells[parts] += rows
    return _rejoined(cells, joint) if joint in (", ", "，", "、") else cells


def _rejoined(cells: Cells, joint: str) -> Cells:
    """The cells with options that have a comma of their own, such as "Yes, at home", in one piece again."""
    uses, pairs = _uses(cells), _uses({tuple(pairwise(cell)): rows for cell, rows in cells.items()})
    inner = {
        (one, other)
        for (one, other), rows in pairs.items()
        if uses[one] == rows == uses[other] > 1
        or (other[0].islower() and rows in (uses[one], uses[other]) and (one[0].isupper() or uses[one] == uses[other]))
    }
    whole: Counter[tuple[str, ...]] = Counter()
    for cell, rows in cells.items():
        options = [cell[0]]
        for pair in pairwise(cell):
            options.append(options.pop() + joint + pair[1] if pair in inner else pair[1])
        whole[tuple(options)] += rows
    return whole


@lru_cache(maxsize=16)
def _splitter(joint: str) -> re.Pattern[str]:
    """Finds the joint. A comma is none inside brackets, or between the thousands of a number."""
    outside = r"(?![^()（）]{0,200}[)）])"
    if joint == TIGHT_COMMA:
        return re.compile(rf"(?:(?<!\d),|,(?!\d{{3}}(?!\d)))(?!\s){outside}")
    return re.compile(re.escape(joint) + ("" if joint == BAR else outside))


@lru_cache(maxsize=4096)
def _parts(cell: str, joint: str) -> tuple[str, ...]:
    """What a cell names, without any text typed beside an option, which Wenjuanxing puts in 〖〗."""
    return tuple(filter(None, map(str.strip, _splitter(joint).split(re.sub("〖[^〗]*〗?", "", cell)))))


@lru_cache(maxsize=4096)
def _fenced(cell: str, joint: str) -> str:
    """A cell's parts between marks, so that an option is in the cell if its own fenced text is."""
    return "\0".join(["", *map(fold, _parts(cell, joint)), ""])


def _is_skipped(column: Column, code: Code) -> bool:
    return says(str(code), "not_asked") or column.variable.is_missing(code)


def _option(column: Column, option: str, joint: str) -> Column:
    variable, (places, cells), wanted = column.variable, column.distinct, _fenced(option, joint)
    ticks = [np.nan if _is_skipped(column, cell) else wanted in _fenced(str(cell), joint) for cell in cells]
    label, by_row = f"{variable.label or column.name} - {option}", np.array([*ticks, np.nan]).take(places)
    return tick_box(f"{column.name} - {option}", label, column.name, by_row, Remark.OPTION()).changed(
        joint=joint, short_label=with_item(plain_question(variable.title), option), blank=variable.blank
    )
