"""A table as HTML and as plain text."""

import itertools
from dataclasses import replace
from html import escape
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from dtnb.display.tables.columns import TableColumn
from dtnb.text.formats import text_width
from dtnb.text.templates import environment

if TYPE_CHECKING:
    from dtnb.display.tables.table import Table

GAP = "  "
CROWDED, LONG = 9, 30  # columns of figures, and characters of a cell
BAR = '<div class="bar"><div style="width:{}%;height:4px;background-color:#3b82c4"></div></div>'


def html(table: "Table") -> str:
    """Colours are inherited or translucent, to suit any theme. Without its style sheet it is still a plain table."""
    frame, above = table.shown, _description(table)
    table = replace(table, columns=[column for column in table.columns if column is not above])
    starts = set(itertools.accumulate(width for _, width in table.spanners))
    cells = [_cells(frame, column, " start" if i in starts else "") for i, column in enumerate(table.columns)]
    leads = [text.replace("\n", " · ") for text in above.texts(frame)] if above else [""] * len(frame)
    rows = zip(leads, map("".join, zip(*cells, strict=True)), strict=True)
    return environment(__package__, ".").get_template("table.html").render(table=table, starts=starts, rows=rows)


def _description(table: "Table") -> TableColumn | None:
    """The column of long descriptions that so many figures would squeeze. Each then gets a line above its figures."""
    if sum(column.format.is_figure for column in table.columns) < CROWDED:
        return None
    texts = (column for column in table.columns if not column.format.is_figure and not column.spanner)
    return next((column for column in texts if any(len(text) > LONG for text in column.texts(table.frame))), None)


def _cells(frame: pd.DataFrame, column: TableColumn, start: str) -> list[str]:
    """A column's cells, escaped. They are too many for the template."""
    texts = column.texts(frame)
    if column.format.is_figure:
        tags = ['<td class="start">' if start else "<td>"] * len(texts)
        for row in {*column.highlighted} & {*range(len(texts))}:
            tags[row] = f'<td class="marked{start}" style="font-weight:bold">'
    else:
        style = "text-align:left;white-space:pre-line"
        tags = [f'<td class="name{" long" if len(text) > LONG else ""}{start}" style="{style}">' for text in texts]
    parts = zip(tags, texts, _bars(frame, column), strict=True)
    return [f"{tag}{escape(text)}{text and bar}</td>" for tag, text, bar in parts]


def _bars(frame: pd.DataFrame, column: TableColumn) -> list[str]:
    if not column.bar:
        return [""] * len(frame)
    lengths = 100 * frame[column.key].to_numpy(float, na_value=np.nan) / column.bar
    return list(map(BAR.format, np.nan_to_num(lengths).clip(0, 100).round().astype(int).tolist()))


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
