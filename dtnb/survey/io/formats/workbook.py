"""Spreadsheets: .xlsx, .xls and .ods. A sheet is turned into CSV text, so that it is read as its CSV would be."""

import csv
import datetime
import io
import re
import zipfile
import zlib
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

from dtnb.errors import Error, unknown
from dtnb.survey.infer.wording import guarded
from dtnb.survey.io.formats.percentages import column_number, percent_cells
from dtnb.survey.io.notes import FileNote
from dtnb.survey.io.options import ReadOptions, damaged
from dtnb.survey.io.platforms import platform_layout
from dtnb.survey.io.tables.amounts import Decimal
from dtnb.survey.io.tables.delimited import Delimited
from dtnb.survey.io.tables.table import survey_of
from dtnb.survey.limits import MOST_BYTES, MOST_SHEET_CELLS
from dtnb.survey.notes import listed
from dtnb.survey.survey import Survey

BROKEN = (CalamineError, zipfile.BadZipFile, zlib.error, ParseError, EOFError, OSError, RuntimeError)


def read(path: Path, options: ReadOptions) -> Survey:
    """One sheet of a workbook."""
    return survey_of(table_of(path, options), options, Decimal("."))


def table_of(path: Path, options: ReadOptions) -> Delimited:
    """The cells of a sheet, whose name is noted."""
    try:
        if zipfile.is_zipfile(path):
            _check_size(path)
        with CalamineWorkbook.from_path(path) as book:
            name, names = _chosen(book, options.sheet), book.sheet_names
            rows: list[list[Any]] = _sheet(book, name).to_python(skip_empty_area=False)
        for row, column in percent_cells(path, name):
            if row < len(rows) and column < len(rows[row]) and type(share := rows[row][column]) in (int, float):
                rows[row][column] = f"{100 * share:.15g}%"
    except PasswordError:
        raise Error(f"{path.name} has a password. Save it again without one.") from None
    except BROKEN as problem:
        raise damaged(path, problem) from None
    text = io.StringIO()
    csv.writer(text).writerows(map(_written, row) for row in rows)
    table = Delimited(text.getvalue().encode(errors="replace"), ",")
    table.notes.append(FileNote.ONE_OF_THE_SHEETS(name=name, names=names) if names[1:] else FileNote.SHEET(name=name))
    return table


def _sheet(book: CalamineWorkbook, name: str) -> Any:
    return book.get_sheet_by_name(name, load_merged_cells=False)


def _chosen(book: CalamineWorkbook, sheet: str | int | None) -> str:
    """The sheet that is named or numbered; or else the one that dwarfs the others, or that a platform wrote."""
    names = book.sheet_names
    if sheet is not None:
        numbered = {str(number): name for number, name in enumerate(names, 1)}
        if str(sheet) not in names and str(sheet) not in numbered:
            raise unknown("sheet", sheet, names)
        return str(sheet) if str(sheet) in names else numbered[str(sheet)]
    visible = [found.name for found in book.sheets_metadata if found.visible == SheetVisibleEnum.Visible] or names
    if len(visible) == 1:
        return visible[0]
    sheets = {name: _sheet(book, name) for name in visible}
    sizes = {name: (found.height - 1) * (found.width - 0.9) for name, found in sheets.items()}
    tables = [name for name, size in sizes.items() if size >= max(sizes.values()) / 4 > 0] or visible[:1]
    exports = [name for name in tables if _is_export(sheets[name])]
    if len(tables) > 1 and len(exports) != 1:
        raise Error(f"The workbook has several tables: {listed(tables, 12)}. Choose one, as in sheet={tables[0]!r}.")
    return (exports or tables)[0]


def _is_export(sheet: Any) -> bool:
    """Whether a sheet holds a platform's responses. KoboToolbox puts repeated questions on sheets of their own."""
    rows = [list(map(str, row)) for row in sheet.to_python(nrows=3)]
    is_named = bool(re.fullmatch(r"Form [Rr]esponses( \d+)?", sheet.name))
    return is_named or bool(rows and "_parent_index" not in rows[0] and platform_layout(rows))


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
                corner = re.search(r'dimension ref="\w+:([A-Z]+)(\d+)"', part.read(2000).decode("latin-1"))
            if corner and column_number(corner[1]) * int(corner[2]) > MOST_SHEET_CELLS:
                raise Error(
                    f"A sheet of {path.name} reaches cell {corner[1]}{corner[2]}, past the limit of "
                    f"{MOST_SHEET_CELLS:,} cells. Delete what lies outside the table, or save it as CSV."
                )
