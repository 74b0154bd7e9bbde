"""A report as an Excel workbook: numbers stay numbers, and text never becomes a formula or a link."""

import functools
import io
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import xlsxwriter

from dtnb.display import palette
from dtnb.display.picture.scene import Scene
from dtnb.display.tables.columns import FLAG
from dtnb.display.tables.grid import STRONGEST_TINT, Cell, Grid, Heading, Row
from dtnb.report import cards, charts
from dtnb.report.content import Content, Diagram, Finding
from dtnb.text.formats import text_width
from dtnb.text.words import Words

ROW_PIXELS, MOST_LINES = 20, 27  # Excel allows no taller row
TOPIC, PROSE, WIDEST, HEADING, NARROWEST = 18, 100, 60, 16, 9  # widths of columns, in characters
MOST_ROWS = 40  # in the picture
MOST_PIXELS = 8e6
Style = Callable[..., Any]


def write(content: Content, path: Path) -> None:
    """A sheet for the findings, one for each part, and one for the method."""
    say, file = content.say, io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"title": content.title[:255]})

        @functools.cache
        def style(**traits: Any) -> Any:
            return book.add_format({"valign": "top", "font_color": palette.INK, **traits})

        def sheet(name: str, title: str, subtitle: str = "") -> Sheet:
            return Sheet(book.add_worksheet(name), style, title, subtitle)

        first = sheet(say("Findings"), content.title, " · ".join(content.facts))
        first.findings(content.findings)
        first.line(content.caution, text_wrap=True, font_color=palette.MUTED)
        for part in content.parts:
            grid, diagram = part.grid, part.diagram
            page = sheet(part.name, part.title, f"{grid.title} · {grid.subtitle}" if grid else part.text)
            if grid:
                page.table(_single_valued(grid, say))
            if part.portraits:
                page.findings([portrait.finding for portrait in part.portraits])
            if part.chart:
                page.image(charts.scene(part.chart), part.chart.title)
            if diagram:
                page.tree(diagram)
        sheet(say("Method and data"), say("Method and data")).topics(content.topics)
    path.write_bytes(file.getvalue())


class Sheet:
    """A worksheet that is filled from the top down. It sets its rows' heights, which not every program works out."""

    def __init__(self, cells: Any, style: Style, title: str, subtitle: str) -> None:
        self.cells, self.style, self.row = cells, style, 0
        self.widths: Sequence[int] = ()
        self.lines = 1.5
        """The height of the row that is being filled."""
        cells.hide_gridlines(2)
        cells.set_landscape()
        cells.fit_to_pages(1, 0)
        self.line(title, bold=True, font_size=14, font_color=palette.BELOW)
        self.line(subtitle, font_color=palette.MUTED)
        self.row += 1

    def line(self, text: str, **traits: Any) -> None:
        """A row with one text."""
        self._text(0, text, **traits)
        self._end_row()

    def image(self, scene: Scene, title: str) -> None:
        """A picture under its title. It is the last thing on its sheet."""
        self.line(title, bold=True)
        image = io.BytesIO(charts.png(scene, dpi=min(192, 96 * math.sqrt(MOST_PIXELS / (scene.width * scene.height)))))
        self.cells.insert_image(self.row, 0, "image.png", {"image_data": image, "description": title})

    def tree(self, diagram: Diagram) -> None:
        """As a picture, or as a table if it has too many rows for that."""
        picture = diagram.draw(max_leaves=cards.MOST_LEAVES)
        if len(picture.outline.rows) > MOST_ROWS:
            self.table(cards.listed(diagram))
        else:
            self.image(picture.scene, diagram.title)

    def findings(self, findings: Sequence[Finding]) -> None:
        """Each claim in bold, with what stands behind it."""
        self._columns([PROSE])
        for found in findings:
            self.line(found.claim, text_wrap=True, bold=True)
            for text in filter(None, (found.who, found.detail)):
                self.line(text, text_wrap=True)
            self.row += 1

    def topics(self, topics: Sequence[tuple[str, str]]) -> None:
        """Each topic beside its text."""
        self._columns([TOPIC, PROSE])
        for topic, text in topics:
            self._text(1, text, text_wrap=True)
            self.line(topic, bold=True)

    def table(self, grid: Grid) -> None:
        """Significance letters have a row of their own, so that the figures above them stay numbers."""
        self._columns([_width(heading, grid.column(place)) for place, heading in enumerate(grid.headings)])
        self._headings(grid)
        for row in grid.rows:
            if row.kind == "group":
                self.line(row.cells[0].text, bold=True, text_wrap=True)
                continue
            letters = [Cell(cell.letters, heat=cell.heat) for cell in row.cells]
            if has_letters := any(cell.text for cell in letters):
                self._row(grid, row.cells)
            look = {"font_size": 9, "font_color": palette.MUTED} if has_letters or row.kind == "base" else {}
            rule = {"bottom": 1, "bottom_color": palette.LINE}
            self._row(grid, letters if has_letters else row.cells, bold=row.kind == "total", **rule, **look)
        self.row += 1
        for note in grid.tinted_notes:
            self.line(note, font_color=palette.MUTED)
        self.row += 1

    def _columns(self, widths: Sequence[int]) -> None:
        self.widths = widths
        for place, width in enumerate(widths):
            self.cells.set_column(place, place, width)

    def _end_row(self) -> None:
        if self.lines > 1:
            self.cells.set_row_pixels(self.row, ROW_PIXELS * min(self.lines, MOST_LINES))
        self.row, self.lines = self.row + 1, 1

    def _headings(self, grid: Grid) -> None:
        first, starts = self.row, itertools.accumulate((count for _, count in grid.spanners), initial=0)
        for (text, count), start in zip(grid.spanners, starts, strict=False):
            for place in range(start, start + count):
                self._text(place, text if place == start else "", bold=True, align="center_across" if text else "left")
        if grid.spanners:
            self._end_row()
        self._row(grid, [Cell(heading.text) for heading in grid.headings], bold=True, bottom=1)
        self.cells.repeat_rows(first, self.row - 1)
        self.cells.freeze_panes(self.row, 1 if grid.heat_key else 0)

    def _row(self, grid: Grid, cells: Sequence[Cell], **traits: Any) -> None:
        for place, (cell, heading) in enumerate(zip(cells, grid.headings, strict=True)):
            look = {"align": grid.side(heading), **traits}
            if heat := round(cell.heat, 1):
                colour = palette.ABOVE if heat > 0 else palette.BELOW
                look["bg_color"] = palette.mix(palette.PAPER, colour, STRONGEST_TINT * abs(heat))
            if cell.numbers:
                shown = f'"{FLAG}"{cell.excel}' if cell.text.startswith(FLAG) else cell.excel
                self.cells.write_number(self.row, place, cell.numbers[0], self.style(num_format=shown, **look))
            else:
                self._text(place, cell.text, text_wrap=True, **look)
        self._end_row()

    def _text(self, place: int, text: str, **traits: Any) -> None:
        if traits.get("text_wrap"):
            self.lines = max(self.lines, _lines(text, self.widths[place]))
        if text:
            self.cells.write_string(self.row, place, text, self.style(**traits))
        else:
            self.cells.write_blank(self.row, place, None, self.style(**traits))


def _width(heading: Heading, cells: Sequence[Cell]) -> int:
    """Room for the longest value. A long heading wraps."""
    longest = max((text_width(line) for cell in cells for line in cell.text.split("\n")), default=0)
    return min(max(longest + 2, min(text_width(heading.text) + 2, HEADING), NARROWEST), WIDEST)


def _lines(text: str, width: int) -> int:
    """The lines that a text wraps to, allowing for those that end early."""
    return sum(1 if (n := text_width(line)) < width else math.ceil(n / (0.85 * width)) for line in text.split("\n"))


def _single_valued(grid: Grid, say: Words) -> Grid:
    """An interval takes two columns, so that both its ends are numbers."""
    doubled = {place for row in grid.rows for place, cell in enumerate(row.cells) if len(cell.numbers) == 2}

    def headings() -> Iterator[Heading]:
        for place, heading in enumerate(grid.headings):
            texts = (say("95% from"), say("95% to")) if place in doubled else (heading.text,)
            yield from (heading._replace(text=text) for text in texts)

    def cells(row: Row) -> Iterator[Cell]:
        for place, cell in enumerate(row.cells):
            yield cell
            if place in doubled:
                yield cell._replace(numbers=cell.numbers[1:])

    return replace(grid, headings=list(headings()), rows=[Row(list(cells(row)), row.kind) for row in grid.rows])
