"""What a user can tell a reader, and what a reader says of a broken file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from dtnb.errors import Error, unknown


@dataclass(frozen=True)
class ReadOptions:
    """The options of `dtnb.read` that bear on how a file is read."""

    columns: tuple[str, ...] | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: int | Literal[False] | None = None
    sheet: str | int | None = None

    def wanted(self, names: list[str]) -> list[int]:
        """The positions of the columns to read, in the file's order."""
        asked = set(names if self.columns is None else self.columns)
        for name in sorted(asked.difference(names)):
            raise unknown("column", name, names)
        return [position for position, name in enumerate(names) if name in asked]


def damaged(path: Path, problem: Exception) -> Error:
    """The error for a file that a library cannot make out."""
    return Error(f"{path.name} is cut short or damaged ({problem}). Copy or export it again.")
