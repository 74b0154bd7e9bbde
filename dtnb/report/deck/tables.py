"""Native tables."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls

from dtnb.display.tables.grid import STRONGEST_TINT, Cell, Grid, Heading, Row
from dtnb.report import fitting
from dtnb.report.deck.canvas import GREYS, Box, Paragraph, Slide, height_of, paint

MARGIN, PADDING = 5, 2.5  # beside a cell's text, and above and below it
MOST_LINES = 12  # in a cell
SIDES = {"left": PP_ALIGN.LEFT, "center": PP_ALIGN.CENTER, "right": PP_ALIGN.RIGHT}
UNSTYLED = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"  # PowerPoint's "No Style, No Grid"
RULE = f"""<a:lnB {nsdecls("a")} w="6350">
<a:solidFill><a:schemeClr val="tx1"><a:lumMod val="{{}}"/><a:lumOff val="{{}}"/></a:schemeClr></a:solidFill></a:lnB>"""


class Entry(NamedTuple):
    """What goes into a cell, or into several side by side."""

    paragraphs: Sequence[Paragraph]
    span: int = 1
    fill: str = ""
    strength: float = 1


class Line(NamedTuple):
    """A row of entries, and the grey of the rule under it."""

    entries: Sequence[Entry]
    height: float
    rule: str = "line"
    is_group: bool = False


def paged(grid: Grid, room: Box, size: float = 11) -> Iterator[tuple[list[Line], list[float]]]:
    """Each slide's lines and widths of columns. All have the headings, and no group is cut if it fits."""
    for piece, widths in fitting.columns(grid, room.width, size):
        head = _head(piece, widths, size)
        height = room.height - sum(line.height for line in head)
        blocks = list(_blocks([_line(piece, row, widths, size) for row in piece.rows], height))
        for page in fitting.filling(blocks, [sum(line.height for line in block) for block in blocks], height):
            lines = [*head, *(line for block in page for line in block)]
            spare = min((room.height - sum(line.height for line in lines)) / len(lines), size)
            yield [line._replace(height=line.height + spare) for line in lines], widths


def _blocks(lines: Sequence[Line], room: float) -> Iterator[list[Line]]:
    """Runs of lines that stay together: a line outside any group, a group, or an even part of one under its heading."""
    starts = [i for i, line in enumerate(lines) if line.is_group] + [len(lines)]
    yield from ([line] for line in lines[: starts[0]])
    for start, end in pairwise(starts):
        heading, *rest = lines[start:end]
        for run in fitting.filling(rest, [line.height for line in rest], room - heading.height):
            yield [heading, *run]


def _head(grid: Grid, widths: Sequence[float], size: float) -> list[Line]:
    spanners = [Entry([Paragraph(text, size - 1, "muted", True, PP_ALIGN.CENTER)], n) for text, n in grid.spanners]
    headings = [Entry([Paragraph(h.text, size - 1, "ink", True, _side(grid, h))]) for h in grid.headings]
    if not any(heading.text for heading in grid.headings):
        return []
    lines = [_measured(headings, widths, most=4)._replace(rule="muted")]
    return [_measured(spanners, widths, most=2)._replace(rule=""), *lines] if spanners else lines


def _side(grid: Grid, heading: Heading) -> PP_ALIGN:
    return SIDES[grid.side(heading)]


def _line(grid: Grid, row: Row, widths: Sequence[float], size: float) -> Line:
    if row.kind == "group":
        entry = Entry([Paragraph(row.cells[0].text, size, bold=True)], len(widths), "grid")
        return _measured([entry], widths, most=2)._replace(is_group=True)
    style = Paragraph("", size - 2, "muted") if row.kind == "base" else Paragraph("", size, bold=row.kind == "total")
    cells = zip(row.cells, grid.headings, strict=True)
    return _measured([_entry(cell, style._replace(align=_side(grid, heading))) for cell, heading in cells], widths)


def _entry(cell: Cell, style: Paragraph) -> Entry:
    letters = style._replace(text=cell.letters, size=style.size - 3, colour="muted")
    fill = "above" if cell.heat > 0 else "below" if cell.heat < 0 else ""
    return Entry([style._replace(text=cell.text), letters], 1, fill, STRONGEST_TINT * abs(cell.heat))


def _measured(entries: Sequence[Entry], widths: Sequence[float], most: int = MOST_LINES) -> Line:
    """Each line of an entry's text becomes a paragraph, and they share so many lines."""
    fitted, heights, place = [], [], 0
    for entry in entries:
        room = sum(widths[place : place + entry.span]) - 2 * MARGIN
        parts = [one._replace(text=text) for one in entry.paragraphs for text in one.text.split("\n")]
        if height_of(parts, room) > most * 1.25 * parts[0].size:
            parts = [one.clipped(room, most) for one in (parts[0]._replace(text="; ".join(p.text for p in parts)),)]
        fitted.append(entry._replace(paragraphs=parts))
        heights.append(max(height_of(parts, room), parts[0].height(room)))
        place += entry.span
    return Line(fitted, max(heights) + 2 * PADDING)


def draw(slide: Slide, left: float, top: float, lines: Sequence[Line], widths: Sequence[float]) -> None:
    """A table of these lines."""
    emu, box = slide.deck.emu, Box(left, top, sum(widths), sum(line.height for line in lines))
    frame = slide.shapes.add_table(len(lines), len(widths), *map(emu, box))
    table = frame.table
    table.horz_banding = False
    frame.element.xpath(".//a:tableStyleId")[0].text = UNSTYLED
    for column, length in zip(table.columns, widths, strict=True):
        column.width = emu(length)
    for row, line in zip(table.rows, lines, strict=True):
        row._tr.h = emu(line.height)  # `row.height` would add up all the rows again
        cells, place = list(row.cells), 0
        for entry in line.entries:
            own = cells[place : place + entry.span]
            if entry.span > 1:
                own[0].merge(own[-1])
            for cell in own:
                _fill(slide, cell, entry if cell is own[0] else Entry([Paragraph("", 6)]), line.rule)
            place += entry.span


def _fill(slide: Slide, cell: Any, entry: Entry, rule: str) -> None:
    cell.margin_left = cell.margin_right = slide.deck.emu(MARGIN)
    cell.margin_top = cell.margin_bottom = slide.deck.emu(PADDING)
    cell.vertical_anchor = MSO_ANCHOR.MIDDLE
    slide.deck.write(cell.text_frame, entry.paragraphs)
    if entry.fill:
        paint(cell.fill, entry.fill, entry.strength)
    if rule:  # python-pptx has no borders
        cell._tc.tcPr.insert(0, parse_xml(RULE.format(round(1e5 * GREYS[rule]), round(1e5 * (1 - GREYS[rule])))))
