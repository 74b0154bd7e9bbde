"""Which cells of a sheet are shown as percentages. Calamine gives the 0.12, but not that it is shown as 12%."""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

Cells = Iterator[tuple[int, int]]
BUILT_IN = ("9", "10")  # Excel's formats 0% and 0.00%


def percent_cells(path: Path, sheet: str) -> Cells:
    """Their rows and columns, counted from 0."""
    if path.suffix.lower() == ".xls":
        yield from _in_xls(path, sheet)
        return
    with zipfile.ZipFile(path) as archive:
        yield from _in_ods(archive, sheet) if path.suffix.lower() == ".ods" else _in_xlsx(archive, sheet)


def column_number(letters: str) -> int:
    """A is 1, and AA is 27."""
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _is_percent(number_format: str) -> bool:
    """A sign in quotes or after a backslash is mere text, and multiplies nothing."""
    return "%" in re.sub(r'"[^"]*"|[\\_*].', "", number_format)


def _in_xlsx(archive: zipfile.ZipFile, sheet: str) -> Cells:
    def part(name: str) -> ElementTree.Element:
        return ElementTree.fromstring(archive.read(f"xl/{name}"))

    if "xl/styles.xml" not in archive.namelist():
        return
    styles = part("styles.xml")
    own = [form.get("numFmtId") for form in styles.iterfind("{*}numFmts/*") if _is_percent(form.get("formatCode", ""))]
    formats = (style.get("numFmtId") for style in styles.iterfind("{*}cellXfs/*"))
    if not (wanted := [str(number) for number, form in enumerate(formats) if form in (*BUILT_IN, *own)]):
        return
    links = next(entry.attrib for entry in part("workbook.xml").iterfind("{*}sheets/*") if entry.get("name") == sheet)
    link = next(value for key, value in links.items() if key.endswith("}id"))
    target = next(entry.attrib["Target"] for entry in part("_rels/workbook.xml.rels") if entry.get("Id") == link)
    cell = rf'<(?:\w+:)?c(?=[^>]* s="(?:{"|".join(wanted)})")[^>]* r="([A-Z]+)(\d+)"'
    for letters, row in re.findall(cell.encode(), archive.read(f"xl/{target.removeprefix('/xl/')}")):
        yield int(row) - 1, column_number(letters.decode()) - 1


def _in_ods(archive: zipfile.ZipFile, sheet: str) -> Cells:
    def attribute(element: ElementTree.Element, name: str, default: str = "") -> str:
        return next((value for key, value in element.items() if key.endswith("}" + name)), default)

    if b'value-type="percentage"' not in (content := archive.read("content.xml")):
        return
    tables = ElementTree.fromstring(content).iterfind(".//{*}table")
    top = 0
    for row in next(table for table in tables if attribute(table, "name") == sheet).iterfind(".//{*}table-row"):
        rows, left = range(top, top := top + int(attribute(row, "number-rows-repeated", "1"))), 0
        for cell in row:
            columns = range(left, left := left + int(attribute(cell, "number-columns-repeated", "1")))
            if attribute(cell, "value-type") == "percentage":
                yield from ((down, across) for down in rows for across in columns)


def _in_xls(path: Path, sheet: str) -> Cells:
    import xlrd

    options = {"formatting_info": True, "on_demand": True, "ignore_workbook_corruption": True}
    with xlrd.open_workbook(path, io.StringIO(), **options) as book:
        formats = {key for key, form in book.format_map.items() if _is_percent(form.format_str or "")}
        if wanted := {style.xf_index for style in book.xf_list if style.format_key in formats}:
            cells = book.sheet_by_name(sheet)
            for row in range(cells.nrows):
                yield from ((row, at) for at in range(cells.ncols) if cells.cell_xf_index(row, at) in wanted)
