"""Writing a survey, or any table, as a file."""

import datetime
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from dtnb.errors import Error, check_choice
from dtnb.files import PathLike, replacing
from dtnb.survey.column import Column
from dtnb.survey.infer.wording import guarded

if TYPE_CHECKING:
    from dtnb.survey.survey import Survey

SEPARATORS = {".csv": ",", ".tsv": "\t"}
EXCEL_TYPES = str | Real | datetime.date | datetime.timedelta | None
EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CHARACTERS = 1_048_575, 16_384, 32_767


def save(survey: "Survey", path: PathLike, labels: bool) -> None:
    """Write the survey in the format that the path's suffix names."""
    check_choice("labels", labels, True, False)
    suffix = Path(path).suffix.lower()
    if suffix in (".sav", ".zsav"):
        from dtnb.survey.io.saving_spss import save_sav

        with replacing(path) as scratch:
            save_sav(survey, scratch)
    elif suffix in (".xlsx", *SEPARATORS):
        save_table(survey.frame if labels else survey.codes, path)
    else:
        raise Error(f"Cannot tell how to write {path}. End its name in .sav, .zsav, .csv, .tsv or .xlsx.")


def save_table(frame: pd.DataFrame, path: PathLike) -> None:
    """Write a .csv, .tsv or .xlsx file in which no text can become a formula."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".xlsx", *SEPARATORS):
        raise Error(f"Cannot tell how to write {path}. End its name in .xlsx, .csv or .tsv.")
    with replacing(path) as scratch:
        if suffix == ".xlsx":
            _write_workbook(frame, scratch)
        else:
            table = pd.DataFrame({guarded(name): _csv_cells(cells) for name, cells in frame.items()})
            table.to_csv(scratch, sep=SEPARATORS[suffix], index=False, encoding="utf-8-sig", lineterminator="\r\n")


def _csv_cells(cells: pd.Series) -> pd.Series:
    """Whole numbers without ".0", and guarded text."""
    if cells.dtype.kind == "f":
        is_whole = ((cells % 1 == 0) & (cells.abs() < 2**53) | cells.isna()).all()
        return cells.astype("Int64") if is_whole else cells
    if cells.dtype.kind != "O":
        return cells
    places, found = Column("", cells.array).distinct
    texts = [guarded(cell) if isinstance(cell, str) else cell for cell in found]
    return pd.Series(np.array([*texts, None], object).take(places), cells.index, object)


def _write_workbook(frame: pd.DataFrame, path: Path) -> None:
    import xlsxwriter

    if len(frame) > EXCEL_ROWS or frame.shape[1] > EXCEL_COLUMNS:
        raise Error(f"Excel holds {EXCEL_ROWS:,} rows and {EXCEL_COLUMNS:,} columns at most. Save as .csv or .sav.")
    settings = {
        "constant_memory": True,
        "remove_timezone": True,
        "default_date_format": "yyyy-mm-dd hh:mm:ss",
    }
    with path.open("wb") as file, xlsxwriter.Workbook(file, settings) as book:
        hours = book.add_format({"num_format": "[h]:mm:ss"})
        sheet = book.add_worksheet("Data")
        sheet.add_write_handler(str, _write_text)
        sheet.add_write_handler(pd.Timedelta, lambda _, *cell: sheet.write_datetime(*cell[:3], hours))
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, frame.shape[1] - 1, 18)
        sheet.write_row(0, 0, list(frame.columns), book.add_format({"bold": True}))
        cells = frame.astype(object).where(frame.notna() & ~frame.isin([np.inf, -np.inf]), None)
        for position, row in enumerate(cells.itertuples(index=False, name=None), 1):
            sheet.write_row(position, 0, [cell if isinstance(cell, EXCEL_TYPES) else str(cell) for cell in row])


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> int:
    """Unlike `write`, `write_string` never makes a formula or a link."""
    if len(text) > EXCEL_CHARACTERS:
        raise Error(f"Row {row} has a text of {len(text):,} characters, more than Excel holds. Save as .csv.")
    if text.startswith("<r>") and text.endswith("</r>"):  # which xlsxwriter would copy as markup
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    return sheet.write_string(row, column, text, style)
