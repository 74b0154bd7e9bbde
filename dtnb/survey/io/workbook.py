"""A sheet of an Excel workbook as CSV text, so that both are read in one way."""

import csv
import datetime
import io
import re
import zipfile
import zlib
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from dtnb.errors import Error, unknown
from dtnb.survey.infer.wording import guarded, listed
from dtnb.survey.io.delimited import Delimited
from dtnb.survey.io.options import damaged
from dtnb.survey.limits import MOST_BYTES, MOST_SHEET_CELLS


def sheet_of(path: Path, sheet: str | int | None) -> Delimited:
    """The cells of a sheet, whose name is noted."""
    try:
        _check_size(path)
        with CalamineWorkbook.from_path(path) as book:
            name, others = _chosen(book, sheet), book.sheet_names
            rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as problem:
        raise damaged(path, problem) from None
    text = io.StringIO()
    csv.writer(text).writerows(map(_written, row) for row in rows)
    table = Delimited(text.getvalue().encode(errors="replace"), ",")
    table.notes.append(f"Sheet {name!r}{f' of {listed(others)}' * (len(others) > 1)}.")
    return table


def _chosen(book: CalamineWorkbook, sheet: str | int | None) -> str:
    """The sheet that is named or numbered, or else the one that dwarfs the others."""
    names = book.sheet_names
    if sheet is not None:
        numbered = {str(number): name for number, name in enumerate(names, 1)}
        if str(sheet) not in names and str(sheet) not in numbered:
            raise unknown("sheet", sheet, names)
        return str(sheet) if str(sheet) in names else numbered[str(sheet)]
    visible = [found.name for found in book.sheets_metadata if found.visible == SheetVisibleEnum.Visible] or names
    if len(visible) == 1:
        return visible[0]
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in visible)
    sizes = {found.name: (found.height - 1) * (found.width - 0.9) for found in sheets}
    tables = [name for name, size in sizes.items() if size >= max(sizes.values()) / 4 > 0] or visible[:1]
    if len(tables) > 1:
        raise Error(f"The workbook has several tables: {listed(tables, 12)}. Choose one, as in sheet={tables[0]!r}.")
    return tables[0]


def _written(cell: Any) -> Any:
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() else cell
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return guarded(cell) if isinstance(cell, str) and cell.startswith("'") else cell


def _check_size(path: Path) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell in its far corner would exhaust memory."""
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MOST_BYTES:
            raise Error(f"{path.name} unpacks to more than the limit of {MOST_BYTES / 1e9:g} GB. Save it as CSV.")
        for name in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
            with archive.open(name) as part:
                corner = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', part.read(2000))
            if corner is None:
                continue
            columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(corner[1])))
            if columns * int(corner[2]) > MOST_SHEET_CELLS:
                raise Error(
                    f"A sheet of {path.name} reaches cell {(corner[1] + corner[2]).decode()}, past the limit of "
                    f"{MOST_SHEET_CELLS:,} cells. Delete what lies outside the table, or save it as CSV."
                )
