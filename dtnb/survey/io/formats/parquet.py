"""Parquet files, whose types are taken as they are."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from dtnb.survey.column import Column
from dtnb.survey.frames import unique_names
from dtnb.survey.infer.columns import inferred
from dtnb.survey.io.notes import FileNote
from dtnb.survey.io.options import ReadOptions, damaged
from dtnb.survey.io.tables.cells import TextCells, Texts
from dtnb.survey.limits import check_size
from dtnb.survey.survey import Survey


def read(path: Path, options: ReadOptions) -> Survey:
    """A .parquet file."""
    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
            wanted = [names[position] for position in options.wanted(names)]
            check_size(file.metadata.num_rows, len(wanted))
            table = file.read(wanted)
    except (pa.ArrowException, OSError) as problem:
        raise damaged(path, problem) from None
    columns = map(_column, unique_names(table.column_names), table.columns)
    return Survey.of(columns, notes=[FileNote.FORMAT(format="Parquet")])


def _column(name: str, cells: pa.ChunkedArray) -> Column:
    if pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type):
        found = cells.cast(pa.large_string()).combine_chunks().dictionary_encode(null_encoding="encode")
        return inferred(Texts(name, TextCells(found.indices.to_numpy(), found.dictionary)).answers())
    if pa.types.is_integer(cells.type) and cells.null_count and (pc.max(cells).as_py() or 0) > 2**53:
        return _column(name, cells.cast(pa.string()))  # the gaps would make floats of them
    column = Column.of(name, cells.to_pandas())
    is_unordered = pa.types.is_dictionary(cells.type) and not cells.type.ordered
    return scale if is_unordered and (scale := inferred(column)).variable.measure == "ordinal" else column
