"""CSV and TSV files, Excel workbooks and Parquet files."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from dtnb.errors import Error
from dtnb.survey.column import Column
from dtnb.survey.frames import unique_names
from dtnb.survey.infer import screening
from dtnb.survey.infer.columns import inferred, screened
from dtnb.survey.infer.multiple import options_of
from dtnb.survey.infer.wording import listed
from dtnb.survey.io import platforms
from dtnb.survey.io.cells import TextCells, Texts, typed
from dtnb.survey.io.delimited import Delimited
from dtnb.survey.io.layout import Heading, Layout, header_row, plain_layout
from dtnb.survey.io.numbers import decimal_mark
from dtnb.survey.io.options import ReadOptions, damaged
from dtnb.survey.io.workbook import sheet_of
from dtnb.survey.limits import check_size
from dtnb.survey.survey import Survey
from dtnb.threads import each_column


def read_delimited(path: Path, options: ReadOptions) -> Survey:
    """A .csv, .tsv or .txt file."""
    return _survey(Delimited.from_file(path, options.encoding, options.separator), options)


def read_workbook(path: Path, options: ReadOptions) -> Survey:
    """One sheet of an .xlsx file."""
    return _survey(sheet_of(path, options.sheet), options)


def read_parquet(path: Path, options: ReadOptions) -> Survey:
    """A Parquet file, whose types are taken as they are."""
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
            wanted = [names[position] for position in options.wanted(names)]
            check_size(file.metadata.num_rows, len(wanted))
            table = file.read(wanted)
    except (pa.ArrowException, OSError) as problem:
        raise damaged(path, problem) from None
    return Survey.of(map(_parquet_column, unique_names(table.column_names), table.columns), notes=["Parquet file."])


def _parquet_column(name: str, cells: pa.ChunkedArray) -> Column:
    if pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type):
        found = cells.cast(pa.large_string()).combine_chunks().dictionary_encode(null_encoding="encode")
        return inferred(Texts(name, TextCells(found.indices.to_numpy(), found.dictionary)).answers())
    if pa.types.is_integer(cells.type) and cells.null_count and (pc.max(cells).as_py() or 0) > 2**53:
        return _parquet_column(name, cells.cast(pa.string()))  # the gaps would make floats of them
    column = Column.of(name, cells.to_pandas())
    is_unordered = pa.types.is_dictionary(cells.type) and not cells.type.ordered
    return scale if is_unordered and (scale := inferred(column)).variable.measure == "ordinal" else column


def _survey(table: Delimited, options: ReadOptions) -> Survey:
    check_size(0, table.width)
    rows = [row + [""] * (table.width - len(row)) for row in table.head]
    top, layout = _layout(rows, options)
    start = top + layout.depth
    headings = layout.headings[: max(map(len, table.head[top:start]), default=table.width)]
    names = unique_names([heading.name or f"Unnamed {at}" for at, heading in enumerate(headings, 1)])
    wanted = options.wanted(names)
    stated = options.decimal or ("." if layout.platform == "Qualtrics" and table.separator != ";" else None)
    mark = stated or decimal_mark({cell for row in rows[start:] for cell in row}, table.separator)

    body = table.columns(start, len(headings), wanted)

    def variables(number: int) -> list[tuple[Column, Heading]]:
        name, heading, cells = names[wanted[number]], headings[wanted[number]], body[number]
        if not (heading.name or any(map(str.strip, cells.texts.to_pylist()))):
            return []
        return [(column, heading) for column in _columns(name, cells, heading, layout.platform, (mark, bool(stated)))]

    columns = list(chain.from_iterable(each_column(variables, range(len(wanted)), len(body[0].places))))
    titles = [next(filter(None, row)) for row in rows[:top] if any(row)]
    notes = table.notes + [f"An export of {layout.platform}."] * bool(layout.platform)
    notes += [f"Skipped above the header: {listed(titles)}."] * bool(titles) + layout.notes
    return Survey.of(map(_described, platforms.with_boxes(columns, layout.platform)), notes=notes)


def _layout(rows: list[list[str]], options: ReadOptions) -> tuple[int, Layout]:
    """The position of the first header row, and what the header says."""
    if not any(map(any, rows)):
        raise Error("The file is empty: it has no header and no answers.")
    if options.header is False:
        return 0, Layout([Heading(f"V{at}") for at in range(1, len(rows[0]) + 1)], 0)
    if options.header is not None and not any(map(any, rows[options.header - 1 : options.header])):
        raise Error(f"header={options.header} names an empty row, or one too far down. Rows count from 1.")
    top = header_row(rows) if options.header is None else options.header - 1
    for candidate in range(0 if options.header is None else top, top + 1):
        if layout := platforms.platform_layout(rows[candidate:]):
            return candidate, layout
    layout = plain_layout(rows[top:], is_stated=options.header is not None)
    records = set(platforms.qualtrics_records(rows[top]))  # in an export whose other header rows were deleted
    for heading in layout.headings:
        heading.set_aside = screening.ADMINISTRATIVE * (heading.name in records)
    return top, layout


def _columns(
    name: str, cells: TextCells, heading: Heading, platform: str, marks: tuple[str | None, bool]
) -> Iterator[Column]:
    """The variables that one column of the file gives: usually one."""
    remarks, notes = None, [f"Renamed: a second {heading.name!r}."] * (heading.name not in ("", name))
    if platform == "Wenjuanxing":
        cells, remarks = platforms.without_remarks(cells)
    elif platform == "Qualtrics":
        cells, unanswered = platforms.without_unanswered(cells)
        notes += unanswered
    column = typed(name, cells, *marks)
    is_free = heading.kind == "typed" and not (column.is_numeric or column.is_time)
    column = column.noting(
        *notes,
        label=heading.label,
        group=heading.group,
        set_aside=heading.set_aside or column.variable.set_aside or screening.TYPED * is_free,
    )
    yield from options_of(column) if platforms.is_multiple(column, heading, platform) else [column]
    if remarks is not None:
        yield Texts(f"{name} - 填空", remarks).answers().changed(set_aside=screening.TYPED)


def _described(column: Column) -> Column:
    return screened(column) if column.variable.levels else inferred(column)
