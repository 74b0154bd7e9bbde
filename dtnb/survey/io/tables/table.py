"""From the rows of a CSV file or a sheet to a Survey."""

from itertools import chain, groupby

import numpy as np

from dtnb.errors import Error
from dtnb.survey.column import Column
from dtnb.survey.declaring import with_levels
from dtnb.survey.frames import unique_names
from dtnb.survey.infer.columns import inferred, screened
from dtnb.survey.infer.multiple import tick_box
from dtnb.survey.infer.wording import fold, says, yes_no
from dtnb.survey.io.notes import FileNote
from dtnb.survey.io.options import ReadOptions
from dtnb.survey.io.platforms import platform_layout
from dtnb.survey.io.stored import Stored
from dtnb.survey.io.tables.amounts import Decimal
from dtnb.survey.io.tables.cells import TextCells, Texts, typed
from dtnb.survey.io.tables.delimited import Delimited
from dtnb.survey.io.tables.layout import Heading, Holds, Layout, Rows, header_row, plain_layout
from dtnb.survey.limits import check_size
from dtnb.survey.notes import Remark, SetAside
from dtnb.survey.survey import Survey
from dtnb.threads import each_column

Headed = tuple[Column, Heading]


def survey_of(table: Delimited, options: ReadOptions, decimal: Decimal | None = None) -> Survey:
    """The survey in a table. `decimal` is the format's own mark, if it has one."""
    check_size(0, table.width)
    rows = [row + [""] * (table.width - len(row)) for row in table.head]
    top, layout = _layout(rows, options)
    start = top + layout.depth
    headings = layout.headings[: max(map(len, table.head[top:start]), default=table.width)]
    names = unique_names([heading.name or f"Unnamed {at}" for at, heading in enumerate(headings, 1)])
    wanted = options.wanted(names)
    if layout.has_decimal_points and table.separator != ";":  # or else a European Excel has saved it again
        decimal = Decimal(".", is_stated=True)
    decimal = decimal or Decimal.shown_by(set(chain.from_iterable(rows[start:])), table.separator)
    if options.decimal:
        decimal = decimal._replace(mark=options.decimal, is_stated=True)

    asked = wanted if layout.status is None else sorted({layout.status, *wanted})
    body = dict(zip(asked, table.columns(start, len(headings), asked), strict=True))
    notes = table.notes + layout.notes
    if layout.platform:
        notes.append(FileNote.PLATFORM(platform=layout.platform))
    if titles := [next(filter(None, row)) for row in rows[:top] if any(row)]:
        notes.append(FileNote.TITLES(titles=titles))
    if layout.status is not None:
        places, statuses = body[layout.status]
        responses, said = layout.responses(places, statuses.to_pylist())
        body = {at: cells.take(responses) for at, cells in body.items()} if len(responses) < len(places) else body
        notes += said

    def columns_at(at: int) -> list[Headed]:
        return [(column, headings[at]) for column in _columns(names[at], body[at], headings[at], layout, decimal)]

    columns = list(chain.from_iterable(each_column(columns_at, wanted, len(body[wanted[0]].places))))
    return Survey.of(map(_described, _with_boxes(columns, layout)), notes=notes)


def _layout(rows: Rows, options: ReadOptions) -> tuple[int, Layout]:
    """The position of the first header row, and what the header says."""
    if not any(map(any, rows)):
        raise Error("The file is empty: it has no header and no answers.")
    if options.header is False:
        return 0, Layout([Heading(f"V{at}") for at in range(1, len(rows[0]) + 1)], 0)
    if options.header is not None and not any(map(any, rows[options.header - 1 : options.header])):
        raise Error(f"header={options.header} names an empty row, or one too far down. Rows count from 1.")
    if options.header is None and (layout := platform_layout(rows)):
        return 0, layout
    top = header_row(rows) if options.header is None else options.header - 1
    for candidate in range(1 if options.header is None else top, top + 1):
        if layout := platform_layout(rows[candidate:]):
            return candidate, layout
    return top, plain_layout(rows[top:], is_stated=options.header is not None)


def _columns(name: str, cells: TextCells, heading: Heading, layout: Layout, decimal: Decimal) -> list[Column]:
    """The variables that one column of the file gives: usually one."""
    if not (heading.name or any(map(str.strip, cells.texts.to_pylist()))):
        return []
    cells, beside = layout.parted(heading, cells)
    column = typed(name, cells, decimal, layout.gaps, merge=heading.holds not in (Holds.RECORD, Holds.TYPED))
    set_aside, joint = column.variable.set_aside, column.variable.joint
    is_text = not (column.is_numeric or column.is_time)
    if heading.holds is Holds.RECORD:
        set_aside, joint = SetAside.ADMINISTRATIVE, ""
    elif heading.holds is Holds.TYPED and is_text:
        set_aside = set_aside or SetAside.TYPED
    elif is_text and not joint and (joint := layout.joint(heading, column)):
        set_aside = SetAside.NO
    notes = [] if heading.name in ("", name) else [Remark.RENAMED(name=heading.name)]
    column = column.noting(*notes, label=heading.label, group=heading.group, set_aside=set_aside, joint=joint)
    remarks = (Texts(name + ending, texts).answers() for ending, texts in beside.items())
    return [column, *(remark.changed(set_aside=SetAside.TYPED) for remark in remarks)]


def _with_boxes(columns: list[Headed], layout: Layout) -> list[Column]:
    """The columns, with the boxes of tick-all questions as yes/no variables."""
    done: list[Column] = []
    for (group, holds), members in groupby(columns, lambda pair: (pair[1].group, pair[1].holds)):
        items = [column for column, _ in members]
        if holds is Holds.FLAG and _are_flags(items):
            items = list(map(_as_flag, items))
        elif holds is Holds.BOX and _are_boxes(items):
            ticks = np.array([item.distinct[0] >= 0 for item in items], float)
            if layout.skips_are_blank and len(items) > 1:
                ticks[:, ~ticks.any(axis=0)] = np.nan
            pairs = zip(items, ticks, strict=True)
            items = [tick_box(item.name, item.variable.label, group, row, Remark.TICK_BOX()) for item, row in pairs]
        done += items
    return done


def _are_flags(items: list[Column]) -> bool:
    """Each box says whether it was ticked, and a respondent has seen all of a question's boxes or none."""
    found = {code for item in items for code in item.distinct[1]}
    is_yes_or_no = (str(code) in ("0", "1", "Checked", "Unchecked") or says(str(code), "yes", "no") for code in found)
    if len(found) > 2 or not all(is_yes_or_no):
        return False
    return all(np.array_equal(item.distinct[0] < 0, items[0].distinct[0] < 0) for item in items[1:])


def _as_flag(column: Column) -> Column:
    if not column.is_numeric:
        return with_levels(column.noting(Remark.TICK_BOX()))
    flag = column.noting(Remark.TICK_BOX(), measure="nominal", levels=(0, 1), labels=yes_no(column.variable.title))
    flag.stored = Stored(declared=column.variable, inferred=flag.variable)
    return flag


def _are_boxes(items: list[Column]) -> bool:
    """A ticked box holds the option's own text, or its number. Numbers that fill every row are a few ratings."""
    if all(item.is_numeric and not np.isnan(item.codes).any() for item in items):
        return False
    return all(
        len(found := item.distinct[1]) <= 1
        and (item.is_numeric or fold(item.variable.label).endswith(fold("".join(map(str, found)))))
        for item in items
    )


def _described(column: Column) -> Column:
    """With its measure and levels. There is no scale to look for in a platform's record or in typed text."""
    if column.variable.set_aside in (SetAside.ADMINISTRATIVE, SetAside.TYPED):
        return with_levels(column)
    return screened(column) if column.variable.levels else inferred(column)
