"""From delimited text to its first rows and its columns, without empty rows and footers."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice
from types import SimpleNamespace

import pyarrow as pa

from dtnb.errors import Error
from dtnb.survey.io.notes import FileNote, Separator
from dtnb.survey.io.tables import parsing
from dtnb.survey.io.tables.cells import TextCells
from dtnb.survey.io.tables.footers import is_below_the_data, is_footer
from dtnb.survey.limits import check_size
from dtnb.survey.notes import Note

SEPARATORS = {"\t": Separator.TABS, ";": Separator.SEMICOLONS, "|": Separator.BARS, ",": Separator.COMMAS}
HEAD = 72  # rows


class Delimited:
    """Delimited text in UTF-8. `head` holds its first rows, empty ones included."""

    def __init__(self, data: bytes, separator: str | None) -> None:
        self._data = data
        hint = re.match(rb'(?:\xef\xbb\xbf)?"?sep=([ -~\t])"?\r?\n', data)
        self.separator = separator or (hint[1].decode() if hint else self._likeliest_separator())
        rows = list(islice(self._rows(self.separator), HEAD))
        self.head = [list(map(str.strip, row)) for row, _ in rows]
        if hint:
            self.head[0] = []
        self.width = max(map(len, self.head), default=0)
        self.notes: list[Note] = []
        self._starts = [0, *(end for _, end in rows)]

    def columns(self, start: int, width: int, positions: list[int]) -> list[TextCells]:
        """Some of the `width` columns, from row `start` down. Rows that are not regular are mended first."""
        offset = self._starts[start]
        try:
            return self._as_they_are(offset, width, positions) or parsing.parsed(
                self._mended(offset, width, positions), 0, ",", len(positions), list(range(len(positions)))
            )
        except pa.ArrowInvalid:
            raise Error(f"A row is over {parsing.BLOCK >> 20} MB long. Read fewer columns, with columns=.") from None

    def _as_they_are(self, offset: int, width: int, positions: list[int]) -> list[TextCells]:
        """The columns, if every row is a full row of data; or else none."""
        check_size(self._data.count(b"\n", offset), len(positions))
        if not parsing.is_well_quoted(self._data, offset, self.separator):
            return []
        asked = sorted({0, *positions})  # the first column is seldom blank
        try:
            found = dict(zip(asked, parsing.parsed(self._data, offset, self.separator, width, asked), strict=True))
        except pa.ArrowInvalid:
            return []
        if not len(found[0].places) or parsing.has_blank_row(found.values()):
            return []
        last = (texts[places[-1]].as_py() for places, texts in found.values())
        return [] if is_footer([next(filter(str.strip, last)), ""]) else [found[position] for position in positions]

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
                    if len(row) < width:
                        short.append((begin, end))
            elif row:
                empty += 1
            begin = end
        if footers and not is_below_the_data(footers[0], islice(self._table(offset, width), len(kept) - len(footers))):
            del footers[0]
        if len(short) == 1 and not self._data.endswith((b"\r", b"\n"), 0, short[0][1]):
            raise Error(f"The file is cut short: line {self._line(short[0][0])} stops midway. Export it again.")
        self.notes += [kind(n=n) for kind, n in [(FileNote.EMPTY_ROWS, empty), (FileNote.SHORT_ROWS, len(short))] if n]
        self.notes += [FileNote.FOOTER(text=next(filter(str.strip, row))) for row in footers]
        return "".join(["\n", *kept[: len(kept) - len(footers)]]).encode()

    def _likeliest_separator(self) -> str:
        """The one that cuts the most rows into the same number of cells, if that number is over 1."""

        def fit(separator: str) -> float:
            try:
                widths = Counter(len(row) for row, _ in islice(self._rows(separator), HEAD) if any(row))
            except Error:
                widths = Counter()
            rows, width = max(((rows, width) for width, rows in widths.items()), default=(0, 0))
            return rows if width > 1 else 0.5 if separator == "," else 0

        unquoted = b"".join(self._data[: 1 << 16].split(b'"')[::2])
        found = [separator for separator in SEPARATORS if separator.encode() in unquoted or separator == ","]
        return max(found, key=fit) if len(found) > 1 else ","

    def _rows(self, separator: str, offset: int = 0, strict: bool = False) -> Iterator[tuple[list[str], int]]:
        """Each row from a byte on, with the byte at which it ends.

        If `strict`, a row of several lines must be well quoted, so that a stray mark cannot swallow other rows.
        """
        read, taken = partial(csv.reader, delimiter=separator, skipinitialspace=True), list[str]()
        file = io.BytesIO(self._data)
        file.seek(offset)

        def lines() -> Iterator[str]:
            for line in io.TextIOWrapper(file, "utf-8", newline=""):
                taken.append(line)
                yield line.removeprefix("\ufeff")
            taken.append("")  # a row that asks for more is still inside a quotation

        try:
            for row in read(lines()):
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

    def _line(self, offset: int) -> int:
        return len((self._data[:offset] + b".").splitlines())
