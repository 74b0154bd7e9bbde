"""Writing a table as an .xlsx file. What Excel would round, or turn into something else, goes in as text."""

import datetime
import math
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import pandas as pd
import xlsxwriter

from dtnb.errors import Error
from dtnb.survey.io.tables.amounts import MOST_DIGITS
from dtnb.survey.io.tables.writing import Percent

MOST_ROWS, MOST_COLUMNS, MOST_CHARACTERS = 1_048_575, 16_384, 32_767
FIRST_DAY = datetime.datetime(1900, 3, 1)  # Excel has no dates before 1900, and takes that year for a leap year


def write_table(frame: pd.DataFrame, path: Path) -> None:
    """Write one sheet, in which no text can become a formula."""
    if len(frame) > MOST_ROWS or frame.shape[1] > MOST_COLUMNS:
        raise Error(f"Excel holds {MOST_ROWS:,} rows and {MOST_COLUMNS:,} columns at most. Save as .csv or .sav.")
    settings = {"constant_memory": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    with path.open("wb") as file, xlsxwriter.Workbook(file, settings) as book:
        hours, whole, fraction = (book.add_format({"num_format": form}) for form in ("[h]:mm:ss", "0%", "0.0#%"))

        def write_percent(sheet: Any, row: int, column: int, cell: Percent, *_: Any) -> int:
            return sheet.write_number(row, column, cell.number / 100, fraction if cell.number % 1 else whole)

        sheet = book.add_worksheet("Data")
        sheet.add_write_handler(str, _write_text)
        sheet.add_write_handler(Percent, write_percent)
        sheet.add_write_handler(pd.Timedelta, lambda _, *cell: sheet.write_datetime(*cell[:3], hours))
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, frame.shape[1] - 1, 18)
        sheet.write_row(0, 0, list(frame.columns), book.add_format({"bold": True}))
        cells = frame.astype(object).where(frame.notna(), None)
        for position, row in enumerate(cells.itertuples(index=False, name=None), 1):
            sheet.write_row(position, 0, list(map(_for_excel, row)))


def _for_excel(cell: Any) -> Any:
    if isinstance(cell, Integral):
        return cell if abs(int(cell)) < 10**MOST_DIGITS else str(cell)
    if isinstance(cell, Real):
        return cell if math.isfinite(cell) else str(cell)
    if isinstance(cell, datetime.datetime):
        local = cell.replace(tzinfo=None)
        return local if local >= FIRST_DAY else str(local)
    return cell if isinstance(cell, str | Percent | datetime.timedelta | None) else str(cell)


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> int:
    """Unlike `write`, `write_string` never makes a formula or a link."""
    if len(text) > MOST_CHARACTERS:
        raise Error(f"Row {row} has a text of {len(text):,} characters, more than Excel holds. Save as .csv.")
    if text.startswith("<r>") and text.endswith("</r>"):  # which xlsxwriter would copy as markup
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    return sheet.write_string(row, column, text, style)
