"""Writing a survey, or any table, as a file."""

import importlib
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

import pandas as pd

from dtnb.errors import check_choice
from dtnb.files import PathLike, replacing
from dtnb.survey.column import Column
from dtnb.survey.io.stored import stored_of
from dtnb.survey.io.tables.writing import table_of

if TYPE_CHECKING:
    from dtnb.survey.survey import Survey

# The module of `formats` that writes each suffix: with `write` if it holds labels, and else with `write_table`.
LABELLED = {".sav": "spss_writing", ".zsav": "spss_writing", ".dta": "stata_writing"}
TABLES = {".csv": "text", ".tsv": "text", ".xlsx": "workbook_writing"}


def save(survey: "Survey", path: PathLike, labels: bool, overwrite: bool = False) -> None:
    """Write the survey in the format that the path's suffix names."""
    check_choice("labels", labels, True, False)
    check_choice("overwrite", overwrite, True, False)
    with replacing(path, LABELLED | TABLES, () if overwrite else survey.sources) as scratch:
        suffix = scratch.suffix.lower()
        columns = _columns(survey, labels, suffix in LABELLED)
        if suffix in LABELLED:
            _writer(scratch).write(survey, columns, labels, scratch)
        else:
            _writer(scratch).write_table(table_of(columns, labels, numbers_as_text=suffix != ".xlsx"), scratch)


def save_table(frame: pd.DataFrame, path: PathLike, sources: Iterable[PathLike] = ()) -> None:
    """Write a .csv, .tsv or .xlsx file in which no text can become a formula."""
    with replacing(path, TABLES, sources) as scratch:
        _writer(scratch).write_table(frame, scratch)


def _writer(path: Path) -> ModuleType:
    return importlib.import_module(f"dtnb.survey.io.formats.{(LABELLED | TABLES)[path.suffix.lower()]}")


def _columns(survey: "Survey", labels: bool, is_labelled: bool) -> list[Column]:
    """The source's columns. A tick-all question is followed by its options, unless it is to go out as it came."""
    columns: dict[str, Column] = {}
    for name, given in survey.given.items():
        columns[name] = given if labels else survey.column(name)
        if not labels or (is_labelled and not stored_of(given).program):
            columns |= {option: survey.column(option) for option in survey.options([name]) if option != name}
    return list(columns.values())
