"""From regular rows of delimited text to columns of cells, by Arrow's parser."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from dtnb.survey.io.tables.cells import TextCells
from dtnb.threads import each_column

BLOCK = 1 << 22  # bytes, and so the longest that a row may be
TEXTS = pa.dictionary(pa.int32(), pa.string())


def parsed(data: bytes, offset: int, separator: str, width: int, positions: list[int]) -> list[TextCells]:
    """Some columns of the rows from a byte on. Raises ArrowInvalid if a row has another width."""
    names = list(map(str, range(width)))
    table = pyarrow.csv.read_csv(
        pa.BufferReader(pa.py_buffer(data)[offset:]),
        pyarrow.csv.ReadOptions(column_names=names, block_size=BLOCK, use_threads=len(data) > BLOCK),
        pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=data.find(b'"', offset) >= 0),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, TEXTS), check_utf8=False, include_columns=[names[at] for at in positions]
        ),
    )
    whole = each_column(_in_one_piece, table.columns, len(table))
    return [TextCells(column.indices.to_numpy(), column.dictionary) for column in whole]


def _in_one_piece(column: pa.ChunkedArray) -> pa.DictionaryArray:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def is_well_quoted(data: bytes, offset: int, separator: str) -> bool:
    """Whether each quotation from a byte on is a whole cell. Arrow would let a stray mark swallow the next rows."""
    if data.find(b'"', offset) < 0:
        return True
    ends = rf"\x{ord(separator):02x}\r\n"
    cell = rf'(?:"(?:[^"]|"")*"| *(?:[^ "{ends}][^{ends}]*)?)'
    whole = pa.Array.from_buffers(
        pa.large_binary(), 1, [None, *map(pa.py_buffer, (np.array([offset, len(data)]), data))]
    )
    return pc.match_substring_regex(whole, rf"\A(?:{cell}[{ends}])*{cell}\z")[0].as_py()


def has_blank_row(columns: Iterable[TextCells]) -> bool:
    """Whether some row has nothing in any of these columns."""
    is_blank: Any = True
    for places, texts in columns:
        is_blank &= np.equal(pc.binary_length(pc.utf8_trim_whitespace(texts)), 0).take(places)
        if not is_blank.any():
            return False
    return True
