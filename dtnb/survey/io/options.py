"""What a user can tell a reader, and what a reader says of a broken file."""

import codecs
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Literal

from dtnb.errors import Error, check_choice, check_number, unknown


@dataclass(frozen=True)
class ReadOptions:
    """The options of `dtnb.read` that bear on how a file is read."""

    columns: tuple[str, ...] | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: int | Literal[False] | None = None
    sheet: str | int | None = None

    def __post_init__(self) -> None:
        check_choice("decimal", self.decimal, None, ".", ",")
        if self.header is not None and self.header is not False:
            check_number("header", self.header, 1, whole=True)
        if self.columns == ():
            raise Error("columns= names no column. Leave it out to read them all.")
        mark = self.separator
        if mark is not None and not (isinstance(mark, str) and len(mark.encode()) == 1 and mark not in '"\r\n'):
            raise Error(f"separator must be one plain character, such as ';', not {mark!r}.")
        try:
            codecs.lookup(self.encoding or "utf-8")
        except (LookupError, TypeError):
            raise unknown("encoding", self.encoding, ["utf-8", "utf-16", "gbk", "big5", "cp1252"]) from None

    def wanted(self, names: list[str]) -> list[int]:
        """The positions of the columns to read, in the file's order. A name may be a `*` pattern."""
        asked = set(names if self.columns is None else self.columns)
        for pattern in sorted(asked.difference(names)):
            if not (fitting := [name for name in names if fnmatchcase(name, pattern.replace("[", "[[]"))]):
                raise unknown("column", pattern, names)
            asked.update(fitting)
        return [position for position, name in enumerate(names) if name in asked]


def names_in(given: Any) -> list[str]:
    """The names in an option that takes one, or a list."""
    return [name for name in (given if isinstance(given, list | tuple) else [given]) if isinstance(name, str)]


def damaged(path: Path, problem: Exception) -> Error:
    """The error for a file that a library cannot make out."""
    return Error(f"{path.name} is cut short or damaged ({problem}). Copy or export it again.")
