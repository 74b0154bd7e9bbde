"""From regular rows of delimited text to columns of cells."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from dtnb.survey.io.cells import TextCells
from dtnb.survey.io.numbers import has_match
from dtnb.threads import each_column

BLOCK = 1 << 22  # bytes, and so the longest that a row may be
BYTES = pa.dictionary(pa.int32(), pa.binary())  # so that only the different cells are checked to be text


def parsed(
    source: Path | bytes, offset: int, separator: str, width: int, positions: list[int], spans_lines: bool = False
) -> list[TextCells]:
    """Some columns of the rows from a byte on. Raises ArrowInvalid if a row has another width, or is not UTF-8."""
    names = list(map(str, range(width)))
    with pa.OSFile(str(source)) if isinstance(source, Path) else pa.BufferReader(source) as file:
        file.seek(offset)
        table = pyarrow.csv.read_csv(
            file,
            pyarrow.csv.ReadOptions(column_names=names, block_size=BLOCK),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=spans_lines),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, BYTES), include_columns=[names[at] for at in positions]
            ),
        )
    whole = each_column(pa.ChunkedArray.combine_chunks, table.columns, len(table))
    return [TextCells(column.indices.to_numpy(), column.dictionary.cast(pa.large_string())) for column in whole]


def has_blank_row(columns: Iterable[TextCells]) -> bool:
    """Whether some row has nothing in any of these columns."""
    is_blank: Any = True
    for places, texts in columns:
        is_blank &= np.equal(pc.binary_length(pc.utf8_trim_whitespace(texts)), 0).take(places)
        if not is_blank.any():
            return False
    return True


def has_spaced_quotation(cells: TextCells) -> bool:
    """Whether a quotation follows a space, where Arrow takes its marks for text."""
    return bool(pc.starts_with(cells.texts, " ").true_count) and has_match(cells.texts, '^ +"')
