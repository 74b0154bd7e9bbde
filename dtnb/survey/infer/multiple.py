"""Questions that take several answers, as one yes/no variable an option."""

import re
from collections.abc import Mapping

import numpy as np

from dtnb.survey.column import Column
from dtnb.survey.infer.wording import fold, yes_no
from dtnb.survey.notes import Note, Remark
from dtnb.survey.variable import Variable, natural

SPLIT = Remark.OPTION()
SKIPPED = re.compile(r"^\s*([(（](跳过|空)[)）]|-[23])\s*$")  # Wenjuanxing's marks; -3 and -2 in an export of codes
BAR, COMMA = "┋", r",(?!\s|\d{3}(?!\d))"  # Wenjuanxing's joint, and Qualtrics's, which has no space after it


def choices(column: Column) -> list[list[str]]:
    """The options that each distinct cell names."""
    texts = [re.sub("〖[^〗]*〗?", "", str(cell)) for cell in column.distinct[1]]
    joint = BAR if any(BAR in text for text in texts) else COMMA
    return [[option for part in re.split(joint, text) if (option := part.strip())] for text in texts]


def options_of(column: Column) -> list[Column]:
    """A yes/no column for each option that someone chose."""
    named = {option for cell in choices(column) for option in cell}
    options = {fold(option): option for option in sorted(named, key=natural)}
    return [_option(column, option) for option in options.values()]


def tick_box(name: str, label: str, group: str, ticks: np.ndarray, note: Note) -> Column:
    """A column of 1 for yes, 0 for no and NaN for not asked."""
    variable = Variable(name, "nominal", label, (0, 1), yes_no(label), group=group, notes=(note,))
    return Column(name, ticks.astype(float), variable)


def stand_in(variable: Variable, columns: Mapping[str, Column]) -> Column | None:
    """An option's column, in a survey where nobody chose it or the question is still in one piece."""
    if variable.levels != (0, 1) or not variable.name.startswith(f"{variable.group} - "):
        return None
    if variable.group in columns:
        return _option(columns[variable.group], variable.name.removeprefix(f"{variable.group} - "))
    for other in columns.values():
        if other.variable.group == variable.group and other.variable.has(Remark.OPTION):
            return Column(variable.name, other.codes * 0, variable)
    return None


def _option(column: Column, option: str) -> Column:
    places, cells = column.distinct
    ticked = [fold(option) in map(fold, chosen) for chosen in choices(column)]
    ticks = np.append(np.where([bool(SKIPPED.match(str(cell))) for cell in cells], np.nan, ticked), np.nan).take(places)
    return tick_box(f"{column.name} - {option}", f"{column.variable.title} - {option}", column.name, ticks, SPLIT)
