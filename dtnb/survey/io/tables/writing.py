"""A survey as a table of cells, for the formats that have nothing but cells."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from dtnb.survey.column import Column
from dtnb.survey.io.stored import declared, stored_of
from dtnb.survey.numbers import parse_amount
from dtnb.survey.variable import Code, as_code

NO_ANSWER = "#N/A"  # which spreadsheets, pandas and dtnb all read as missing


@dataclass(frozen=True)
class Percent:
    """A number that was shown with a percent sign."""

    number: float

    def __str__(self) -> str:
        return f"{as_code(self.number)}%"


def table_of(columns: list[Column], labels: bool, numbers_as_text: bool) -> pd.DataFrame:
    """Each row's answers in words, or without `labels` its codes."""
    frame = pd.DataFrame({c.name: _worded(c, numbers_as_text) if labels else c.codes for c in columns})
    if (is_empty := frame.isna().all(axis=1)).any():  # readers would take such a row for no respondent
        first = frame.columns[0]
        frame[first] = frame[first].astype(object).mask(is_empty, NO_ANSWER)
    return frame


def _worded(column: Column, numbers_as_text: bool) -> Any:
    """The labels in place of the codes, also for non-answers. A scale's own numbers stay numbers."""
    variable = declared(column)
    if column.is_time or not (variable.labels or column.written is not None):
        return column.codes
    if column.written is not None and not variable.labels:
        return _as_written(column, numbers_as_text)
    places, found = column.distinct
    shown: dict[Code, Code]
    if variable.is_scale:
        shown = {code: label for code, label in variable.labels.items() if column.variable.is_missing(code)}
    else:
        shown = {**variable.labels, **dict(zip(variable.levels, variable.answers, strict=True))}
    return np.array([*(shown.get(code, code) for code in found), None], object).take(places)


def _as_written(column: Column, numbers_as_text: bool) -> np.ndarray:
    """Numbers with the words that stood among them. "$1,200" stays so in a text file, where it reads the same."""
    places, texts = Column("", column.written).distinct
    numbers = np.full(len(texts) + 1, np.nan)
    numbers[places] = column.codes
    pairs = list(zip(texts, numbers.tolist(), strict=False))
    read_alike = ((amount := parse_amount(str(text))) and amount.number == n for text, n in pairs if n == n)
    if numbers_as_text and all(read_alike):
        return np.array([*texts, None], object).take(places)
    make = Percent if stored_of(column).is_percent else as_code
    return np.array([*(text if np.isnan(number) else make(number) for text, number in pairs), None], object).take(
        places
    )
