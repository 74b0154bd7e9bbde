"""What a file itself said of a column, so that it can go out as it came in."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from dtnb.survey.column import Column
from dtnb.survey.notes import Remark
from dtnb.survey.variable import Variable


@dataclass(frozen=True)
class Stored:
    """A reader leaves this in `Column.stored`."""

    declared: Variable | None = None
    """The labels and missing codes, as the file has them."""
    inferred: Variable | None = None
    """What the reader made of those. Whatever differs from this now, the user has changed."""
    program: str = ""
    """Whose file it was, if that has a dictionary: "SPSS", "Stata" or "SAS"."""
    measure: str = ""
    format: str = ""
    """How that program shows the values."""
    letters: Mapping[float, str] = field(default_factory=dict)
    """The codes that stand for the missing values .a to .z."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """Anything else that only that program's writer needs."""
    is_percent: bool = False


def stored_of(column: Column) -> Stored:
    """A column's record, which is blank if no file had anything to say."""
    return column.stored or Stored()


def declared(column: Column) -> Variable:
    """The column's Variable with only the labels and missing codes that its file or the user declared."""
    now, stored = column.variable, stored_of(column)
    fields: dict[str, Any] = {"missing": tuple(code for code in now.missing if code not in now.undeclared)}
    if stored.declared and stored.inferred:
        if now.labels == stored.inferred.labels:
            fields["labels"] = stored.declared.labels
        if now.missing == stored.inferred.missing and now.undeclared == stored.inferred.undeclared:
            fields["missing"] = stored.declared.missing
    return replace(now, undeclared=(), **fields)


def declared_measure(column: Column) -> str:
    """The measure that the user or else the file gave. The inferred one stands in where a file has no measures."""
    is_changed = column.variable.has(Remark.MEASURE_DECLARED)
    return column.variable.measure if is_changed else stored_of(column).measure or column.variable.measure
