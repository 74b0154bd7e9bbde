"""Three-line tables: a rule above, one under the headings, and one below."""

from collections.abc import Sequence
from typing import Any
from xml.sax.saxutils import escape

from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from dtnb.display.picture.measure import printable
from dtnb.display.tables.grid import Cell, Grid, Row
from dtnb.text.formats import text_width

TWIPS = 20  # to a point
KEPT_WHOLE = 10  # about the most lines of a table that never parts at the end of a page
RULE = '<w:tcBorders><w:bottom w:val="single" w:sz="6" w:color="auto"/></w:tcBorders>'


def add(document: Any, grid: Grid, widths: Sequence[float]) -> None:
    """The XML is written in one piece: python-docx has no borders, and takes a millisecond a cell."""
    twips = [round(TWIPS * length) for length in widths]
    rows = _head(grid, twips)
    is_short = sum(1 + max(text_width(cell.text) for cell in row.cells) // 40 for row in grid.rows) <= KEPT_WHOLE
    for number, row in enumerate(grid.rows):
        stays = row.kind == "group" or is_short or number in (0, len(grid.rows) - 1)
        rows.append(_row(_cells(grid, row, twips, stays)))
    columns = "".join(f'<w:gridCol w:w="{length}"/>' for length in twips)
    table = f"""<w:tbl {nsdecls("w")}><w:tblPr><w:tblStyle w:val="ThreeLineTable"/>
    <w:tblW w:w="{sum(twips)}" w:type="dxa"/><w:jc w:val="center"/><w:tblLayout w:type="fixed"/></w:tblPr>
    <w:tblGrid>{columns}</w:tblGrid>{"".join(rows)}</w:tbl>"""
    document.element.body.sectPr.addprevious(parse_xml(table))


def _head(grid: Grid, twips: Sequence[int]) -> list[str]:
    spanners, place = [], 0
    for text, span in grid.spanners:
        spanners.append(_cell(Cell(text), twips[place : place + span], "center", "<w:b/>", is_ruled=bool(text)))
        place += span
    headings = [
        _cell(Cell(heading.text), [length], grid.side(heading), "<w:b/>", is_ruled=True)
        for heading, length in zip(grid.headings, twips, strict=True)
    ]
    return [_row(cells, "<w:tblHeader/>") for cells in (spanners, headings) if cells]


def _cells(grid: Grid, row: Row, twips: Sequence[int], stays: bool) -> list[str]:
    if row.kind == "group":
        return [_cell(row.cells[0], twips, "left", "<w:b/>")]
    style = "<w:i/>" if row.kind == "base" else ""
    places = zip(row.cells, twips, grid.headings, strict=True)
    return [_cell(cell, [length], grid.side(heading), style, stays) for cell, length, heading in places]


def _row(cells: Sequence[str], properties: str = "") -> str:
    return f"<w:tr><w:trPr><w:cantSplit/>{properties}</w:trPr>{''.join(cells)}</w:tr>"


def _cell(cell: Cell, twips: Sequence[int], side: str, style: str, stays: bool = True, is_ruled: bool = False) -> str:
    """One that `stays` is on the same page as the next row."""
    span = f'<w:gridSpan w:val="{len(twips)}"/>' if len(twips) > 1 else ""
    runs = _run(cell.text, style)
    if cell.letters:
        runs += _run(f"\n{cell.letters}", '<w:sz w:val="14"/>')
    return f"""<w:tc><w:tcPr><w:tcW w:w="{sum(twips)}" w:type="dxa"/>{span}{RULE if is_ruled else ""}
    <w:vAlign w:val="center"/></w:tcPr><w:p><w:pPr><w:pStyle w:val="TableText"/>{"<w:keepNext/>" if stays else ""}
    <w:jc w:val="{side}"/></w:pPr>{runs}</w:p></w:tc>"""


def _run(text: str, style: str) -> str:
    lines = "<w:br/>".join(f"<w:t>{escape(printable(line))}</w:t>" for line in text.split("\n"))
    return f"<w:r><w:rPr>{style}</w:rPr>{lines}</w:r>"
