"""The sizes past which a survey is refused, far above any real one."""

from dtnb.errors import Error

MOST_ROWS = 50_000_000
MOST_COLUMNS = 50_000
MOST_CELLS = 1_000_000_000
MOST_SHEET_CELLS = 100_000_000
MOST_BYTES = 4_000_000_000  # of a text file, or of a workbook once unpacked
MOST_LEVELS = 10_000
MOST_CASES = 1e15  # whole numbers are exact in a float up to about here


def check_size(rows: int, columns: int) -> None:
    """Refuse a table that is too large, before its cells are read."""
    for found, limit, unit in (
        (rows, MOST_ROWS, "rows"),
        (columns, MOST_COLUMNS, "columns"),
        (rows * columns, MOST_CELLS, "cells"),
    ):
        if found > limit:
            raise Error(
                f"The data has {found:,} {unit}, and the limit is {limit:,}. "
                "Name the columns you need with columns=, or use part of the rows."
            )
