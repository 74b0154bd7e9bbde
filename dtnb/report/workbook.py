"""A report as an Excel workbook: numbers stay numbers, and text never becomes a formula or a link."""

import functools
import io
import itertools
import math
import struct
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from dtnb.display.palette import INK, LINE, MUTED
from dtnb.display.tables import Table, TableColumn
from dtnb.display.tables.columns import FLAG
from dtnb.text.formats import text_width
from dtnb.text.words import Words

if TYPE_CHECKING:
    from dtnb.report.report import Report

ROW_PIXELS, MOST_LINES = 20, 27  # Excel allows no taller row
TOPIC, PROSE, WIDEST, HEADING, NARROWEST = 18, 90, 60, 16, 9  # widths of columns, in characters
Style = Callable[..., Any]


def write(report: "Report", pictures: Sequence[bytes], path: Path) -> None:
    """A sheet for the findings, one for the tree, one for each table, and one for the method."""
    import xlsxwriter

    say, content = report.say, io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"title": report.title[:255]})

        @functools.cache
        def style(**traits: Any) -> Any:
            return book.add_format({"valign": "top", "font_color": INK, **traits})

        def sheet(name: str, title: str, subtitle: str = "") -> Sheet:
            return Sheet(book.add_worksheet(name), style, title, subtitle)

        sheet(say("Findings"), report.title, " · ".join(report.facts)).findings(report)
        tree = sheet(say("The tree"), say("The tree"))
        for part, picture in zip(report.pages, pictures, strict=True):
            tree.line(part.caption, bold=True)
            tree.image(picture, part.caption)
            tree.turn_page()
        for name, table in report.tables.items():
            (page := sheet(name, table.title, table.subtitle)).table(table)
            if name in report.charts:
                page.turn_page()
                page.image(report.charts[name], table.title)
        sheet(say("Method and data"), say("Method and data")).topics(report.note)
    path.write_bytes(content.getvalue())


class Sheet:
    """A worksheet that is filled from the top down. It sets its rows' heights, which not every program works out."""

    def __init__(self, cells: Any, style: Style, title: str, subtitle: str) -> None:
        self.cells, self.style, self.row = cells, style, 0
        self.widths: Sequence[int] = ()
        self.lines = 1.5
        """The height of the row that is being filled."""
        self.breaks: list[int] = []
        cells.hide_gridlines(2)
        cells.set_landscape()
        cells.fit_to_pages(1, 0)
        self.line(title, bold=True, font_size=15)
        self.line(subtitle, font_color=MUTED)
        self.row += 1

    def line(self, text: str, **traits: Any) -> None:
        self._text(0, text, **traits)
        self._end_row()

    def turn_page(self) -> None:
        self.breaks.append(self.row)
        self.cells.set_h_pagebreaks(self.breaks)

    def image(self, png: bytes, description: str) -> None:
        self.cells.insert_image(self.row, 0, "image.png", {"image_data": io.BytesIO(png), "description": description})
        (height,) = struct.unpack_from(">I", png, 20)  # at two dots a pixel
        self.row += math.ceil(height / 2 / ROW_PIXELS) + 1

    def findings(self, report: "Report") -> None:
        self._columns([PROSE])
        for claim, detail, who in report.findings:
            for text, traits in ((claim, {"bold": True}), (who, {"font_color": MUTED}), (detail, {})):
                if text:
                    self.line(text, text_wrap=True, **traits)
            self.row += 1
        self.line(report.caution, text_wrap=True, font_color=MUTED)

    def topics(self, topics: Sequence[tuple[str, str]]) -> None:
        self._columns([TOPIC, PROSE])
        for topic, text in topics:
            self._text(1, text, text_wrap=True)
            self.line(topic, bold=True)

    def table(self, table: Table) -> None:
        table = replace(table, columns=list(_single_valued(table.columns, Words(table.lang))))
        frame = table.shown
        self._columns([_width(column, frame) for column in table.columns])
        self._headings(table)
        for number, values in enumerate(frame.to_dict("records")):
            for place, column in enumerate(table.columns):
                self._value(place, column, values, is_bold=number == len(table.frame) or number in column.highlighted)
            self._end_row()
        self.row += 1
        for note in table.notes:
            self.line(note, font_color=MUTED)
        self.row += 1

    def _columns(self, widths: Sequence[int]) -> None:
        self.widths = widths
        for place, width in enumerate(widths):
            self.cells.set_column(place, place, width)

    def _end_row(self) -> None:
        if self.lines > 1:
            self.cells.set_row_pixels(self.row, ROW_PIXELS * min(self.lines, MOST_LINES))
        self.row, self.lines = self.row + 1, 1

    def _headings(self, table: Table) -> None:
        starts = itertools.accumulate((count for _, count in table.spanners), initial=0)
        for (text, count), start in zip(table.spanners, starts, strict=False):
            for place in range(start, start + count * bool(text)):
                self._text(place, text * (place == start), bold=True, align="center_across")
        self.row += bool(table.spanners)
        for place, column in enumerate(table.columns):
            side = "right" if column.format.is_figure else "left"
            self._text(place, column.heading, bold=True, bottom=1, align=side, text_wrap=True)
        self.cells.repeat_rows(self.row - bool(table.spanners), self.row)
        self._end_row()
        self.cells.freeze_panes(self.row, 0)

    def _value(self, place: int, column: TableColumn, values: dict[Any, Any], is_bold: bool) -> None:
        value, traits = values[column.key], {"bottom": 1, "bottom_color": LINE, "bold": is_bold}
        if pd.isna(value):
            self._text(place, "", **traits)
        elif column.format.excel == "@" or not math.isfinite(value):
            self._text(place, column.format.write(value), text_wrap=True, **traits)
        else:
            shown = f'"{FLAG}"' * (values.get(column.flag) is True) + column.format.excel
            side = "right" if column.format.is_figure else "left"
            self.cells.write_number(self.row, place, value, self.style(num_format=shown, align=side, **traits))

    def _text(self, place: int, text: str, **traits: Any) -> None:
        if traits.get("text_wrap"):
            self.lines = max(self.lines, _lines(text, self.widths[place]))
        if text:
            self.cells.write_string(self.row, place, text, self.style(**traits))
        else:
            self.cells.write_blank(self.row, place, None, self.style(**traits))


def _width(column: TableColumn, frame: pd.DataFrame) -> int:
    """Room for the longest value. A long heading wraps."""
    longest = max((text_width(line) for text in column.texts(frame) for line in text.split("\n")), default=0)
    return min(max(longest + 2, min(text_width(column.heading) + 2, HEADING), NARROWEST), WIDEST)


def _lines(text: str, width: int) -> int:
    """The lines that a text wraps to, allowing for those that end early."""
    return sum(1 if (n := text_width(line)) < width else math.ceil(n / (0.85 * width)) for line in text.split("\n"))


def _single_valued(columns: Sequence[TableColumn], say: Words) -> Iterator[TableColumn]:
    """An interval takes two columns, so that both its ends are numbers."""
    for column in columns:
        if column.until:
            yield replace(column, heading=say("95% from"), until="")
            yield replace(column, key=column.until, heading=say("95% to"), until="")
        else:
            yield column
