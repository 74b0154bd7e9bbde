"""A table as HTML and as plain text."""

import functools
import itertools
import unicodedata
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from dtnb.display.tables.columns import TableColumn

if TYPE_CHECKING:
    from dtnb.display.tables.table import Table

GAP = "  "
BAR = '<div class="bar"><div style="width:{}%;height:4px;background-color:#3b82c4"></div></div>'


def html(table: "Table") -> str:
    """Colours are inherited or translucent, to suit any theme. Without its style sheet it is still a plain table."""
    frame, starts = table.shown, set(itertools.accumulate(width for _, width in table.spanners))
    cells = [_cells(frame, column, " start" * (i in starts)) for i, column in enumerate(table.columns)]
    return _template().render(table=table, starts=starts, rows=list(map("".join, zip(*cells, strict=True))))


def _cells(frame: pd.DataFrame, column: TableColumn, start: str) -> list[str]:
    """A column's cells, escaped. They are too many for the template."""
    texts = column.texts(frame)
    if column.format.is_figure:
        tags = ['<td class="start">' if start else "<td>"] * len(texts)
        for row in {*column.highlighted} & {*range(len(texts))}:
            tags[row] = f'<td class="marked{start}" style="font-weight:bold">'
    else:
        style = "text-align:left;white-space:pre-line"
        tags = [f'<td class="name{" long" * (len(text) > 30)}{start}" style="{style}">' for text in texts]
    parts = zip(tags, texts, _bars(frame, column), strict=True)
    return [f"{tag}{escape(text)}{text and bar}</td>" for tag, text, bar in parts]


def _bars(frame: pd.DataFrame, column: TableColumn) -> list[str]:
    if not column.bar:
        return [""] * len(frame)
    lengths = 100 * frame[column.key].to_numpy(float, na_value=np.nan) / column.bar
    return list(map(BAR.format, np.nan_to_num(lengths).clip(0, 100).round().astype(int).tolist()))


@functools.cache
def _template() -> Any:
    import jinja2

    source = Path(__file__).with_name("table.html").read_text("utf-8")
    return jinja2.Template(source, autoescape=True, trim_blocks=True)


def text(table: "Table") -> str:
    """Columns line up in a fixed-width font, where a Chinese character takes two places."""
    frame = table.shown
    columns = [[column.heading, *column.texts(frame)] for column in table.columns]
    widths = [max(text_width(line) for cell in cells for line in cell.split("\n")) for cells in columns]
    spanners, end = [], 0
    for spanner, count in table.spanners:
        end += count
        room = sum(widths[end - count : end]) + len(GAP) * (count - 1)
        widths[end - 1] += max(0, text_width(spanner) - room)
        spanners.append(spanner + (" " + ("-" if spanner else " ") * room)[: max(0, room - text_width(spanner))])
    lines = [table.title, table.subtitle, GAP.join(spanners)]
    for row in zip(*columns, strict=True):
        for parts in itertools.zip_longest(*(cell.split("\n") for cell in row), fillvalue=""):
            lines.append(GAP.join(map(_aligned, parts, widths, table.columns)))
    return "\n".join(line.rstrip() for line in [*lines, *table.notes] if line.strip())


def _aligned(text: str, width: int, column: TableColumn) -> str:
    space = " " * (width - text_width(text))
    return space + text if column.format.is_figure else text + space


def text_width(text: str) -> int:
    """The places that a line takes in a fixed-width font."""
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def shortened(text: str, width: int) -> str:
    """The text on one line of so many places. Its middle gives way, since the items of a grid differ at the end.

    >>> shortened("Satisfaction with: price", 14), shortened("受教育年限", 9)
    ('Satisfa… price', '受教…年限')
    """
    line = " ".join(text.split())
    if text_width(line) <= width:
        return line
    return f"{_start(line, width // 2)}…{_start(line[::-1], (width - 1) // 2)[::-1]}"


def _start(text: str, width: int) -> str:
    return text[: sum(end <= width for end in itertools.accumulate(map(text_width, text)))]
