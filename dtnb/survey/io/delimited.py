"""From a CSV file to its first rows and its columns, without empty rows and footers."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from types import SimpleNamespace
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from dtnb.errors import Error
from dtnb.survey.io import parsing
from dtnb.survey.io.cells import TextCells
from dtnb.survey.io.decoding import encoding_of, telling_part
from dtnb.survey.io.footers import is_below_the_data, is_footer
from dtnb.survey.limits import check_size

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
HEAD = 120  # rows


class Delimited:
    """Delimited text in UTF-8, in a file or in memory. `head` holds its first rows, empty ones included."""

    def __init__(self, source: Path | bytes, separator: str | None) -> None:
        self._source = source
        with self._opened() as file:
            opening = file.read(1 << 16)
        hint = re.match(rb'(?:\xef\xbb\xbf)?"?sep=([ -~\t])"?\r?\n', opening)
        self.separator = separator or (hint[1].decode() if hint else self._likeliest_separator(opening))
        rows = list(islice(self._rows(self.separator), HEAD))
        self.head = [[cell.strip() for cell in row] for row, _ in rows]
        self.head[:1] = [[]] if hint else self.head[:1]
        self.width = max(map(len, self.head), default=0)
        self.notes: list[str] = []
        self._starts = [0, *(end for _, end in rows)]

    @classmethod
    def from_file(cls, path: Path, encoding: str | None, separator: str | None) -> "Delimited":
        """A text file in any encoding, which is noted."""
        encoding = encoding or encoding_of(telling_part(path))
        try:
            is_utf8 = codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")
            table = cls(path if is_utf8 else path.read_bytes().decode(encoding).encode(), separator)
        except UnicodeError:
            raise _undecodable(encoding) from None
        if "\0" in "".join(table.head[0] if table.head else [])[:20]:
            raise Error(f"{path.name} is no text, or is UTF-16 with no byte-order mark: try encoding='utf-16-le'.")
        table.notes.append(f"Text in {encoding}, separated by {SEPARATORS.get(table.separator, table.separator)}.")
        return table

    def columns(self, start: int, width: int, positions: list[int]) -> list[TextCells]:
        """Some of the `width` columns, from row `start` down. Rows that are not regular are mended first."""
        offset = self._starts[start]
        try:
            if columns := self._as_they_are(offset, width, positions):
                return columns
            mended = self._mended(offset, width, positions)
            return parsing.parsed(mended, 0, ",", len(positions), list(range(len(positions))), spans_lines=True)
        except UnicodeError:
            raise _undecodable("utf-8") from None
        except pa.ArrowInvalid:
            raise Error(f"A row is over {parsing.BLOCK >> 20} MB long. Read fewer columns, with columns=.") from None

    def _as_they_are(self, offset: int, width: int, positions: list[int]) -> list[TextCells]:
        """The columns, if each line is a full row of data; or else none."""
        lines, last = self._lines_from(offset)
        check_size(lines, len(positions))
        if last.count('"') % 2 or is_footer(next(csv.reader([last], delimiter=self.separator), [])):
            return []
        asked = sorted({0, *positions})  # the first column is seldom blank
        try:
            found = dict(zip(asked, parsing.parsed(self._source, offset, self.separator, width, asked), strict=True))
        except pa.ArrowInvalid:
            return []
        is_odd = parsing.has_blank_row(found.values()) or any(map(parsing.has_spaced_quotation, found.values()))
        return [] if is_odd or len(found[0].places) != lines else [found[position] for position in positions]

    def _mended(self, offset: int, width: int, positions: list[int]) -> bytes:
        """The cells at `positions`, as a CSV file with no empty rows and no footers. What it takes is noted."""
        kept, footers, empty, short, begin = list[str](), list[list[str]](), 0, [], offset
        writer = csv.writer(SimpleNamespace(write=kept.append))
        for row, end in self._rows(self.separator, offset, strict=True):
            if "".join(row[width:]).strip():
                raise Error(
                    f"Line {self._line(begin)} has {len(row)} cells, but the header has {width}. Put quotes "
                    f"round text that holds {self.separator!r}, or name the file's separator= or header= row."
                )
            if any(map(str.strip, row)):
                full = row[:width] + [""] * (width - len(row))
                writer.writerow(map(full.__getitem__, positions))
                check_size(len(kept), len(positions))
                if is_footer(full):
                    footers.append(full)
                else:
                    footers.clear()
                    short += [(begin, end)] * (len(row) < width)
            else:
                empty += bool(row)
            begin = end
        if footers and not is_below_the_data(footers[0], islice(self._table(offset, width), len(kept) - len(footers))):
            del footers[0]
        if len(short) == 1 and self._stops_at(short[0][1]):
            raise Error(f"The file is cut short: line {self._line(short[0][0])} stops midway. Export it again.")
        self.notes += [f"Empty rows skipped: {empty:,}."] * bool(empty)
        self.notes += [f"Rows with too few cells, read as ending in empty ones: {len(short):,}."] * bool(short)
        self.notes += [f"Skipped below the data: {next(filter(str.strip, row))!r}." for row in footers]
        return "".join(["\n", *kept[: len(kept) - len(footers)]]).encode()

    def _likeliest_separator(self, opening: bytes) -> str:
        """The one that cuts the most rows into the same number of cells, if that number is over 1."""

        def fit(separator: str) -> float:
            try:
                widths = Counter(len(row) for row, _ in islice(self._rows(separator), HEAD) if any(row))
            except Error:
                widths = Counter()
            rows, width = max(((rows, width) for width, rows in widths.items()), default=(0, 0))
            return rows if width > 1 else 0.5 * (separator == ",")

        found = [separator for separator in SEPARATORS if separator.encode() in opening or separator == ","]
        return max(found, key=fit) if len(found) > 1 else ","

    def _rows(self, separator: str, offset: int = 0, strict: bool = False) -> Iterator[tuple[list[str], int]]:
        """Each row from a byte on, with the byte at which it ends.

        If `strict`, a row of several lines must be well quoted, so that a stray mark cannot swallow other rows.
        """
        read, taken = partial(csv.reader, delimiter=separator, skipinitialspace=True), list[str]()

        def lines(file: io.TextIOWrapper) -> Iterator[str]:
            for line in file:
                taken.append(line)
                yield line.removeprefix("\ufeff")
            taken.append("")  # a row that asks for more is still inside a quotation

        with io.TextIOWrapper(self._opened(offset), "utf-8", newline="") as file:
            try:
                for row in read(lines(file)):
                    if strict and len(taken) > 1:
                        next(read(taken, strict=True))
                    offset += len("".join(taken).encode())
                    taken.clear()
                    yield row, offset
            except csv.Error:
                raise Error(
                    f"A quotation mark in line {self._line(offset)} is never closed, or a cell there is over 128 kB."
                ) from None

    def _table(self, offset: int, width: int) -> Iterator[list[str]]:
        """The rows from a byte on that have something in them, each `width` cells long."""
        return ((row + [""] * width)[:width] for row, _ in self._rows(self.separator, offset) if "".join(row).strip())

    def _lines_from(self, offset: int) -> tuple[int, str]:
        """How many lines there are from a byte on, up to the last with anything in it, and that line."""
        lines, before, block = 1, b"", b""
        with self._opened(offset) as file:
            while more := file.read(1 << 18):
                before, block = block, more
                lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
        text = (tail := before + block).rstrip(b"\r\n")
        return lines - tail.count(b"\n", len(text)), (text[-100_000:].splitlines() or [b""])[-1].decode(errors="ignore")

    def _stops_at(self, offset: int) -> bool:
        """Whether the file ends at this byte, in the middle of a line."""
        with self._opened(offset - 1) as file:
            return not file.read(2).startswith((b"\r", b"\n"))

    def _line(self, offset: int) -> int:
        with self._opened() as file:
            return len((file.read(offset) + b".").splitlines())

    def _opened(self, offset: int = 0) -> BinaryIO:
        file = self._source.open("rb") if isinstance(self._source, Path) else io.BytesIO(self._source)
        file.seek(offset)
        return file


def _undecodable(encoding: str) -> Error:
    return Error(f"Part of the file is not in {encoding}. Name its encoding=, such as 'gbk' or 'cp1252'.")
