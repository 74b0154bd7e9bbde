"""What a .sav file has no place for, kept as JSON among its documents.

That is a name which SPSS forbids, an order other than the codes', a long label, more than three non-answers,
a group, a reason to set a variable aside, and the kind of a weight. Nothing is inferred about such a file.
"""

import json
from typing import Any

import numpy as np
import pandas as pd

from dtnb.survey.column import Column
from dtnb.survey.declaring import with_levels
from dtnb.survey.survey import Survey
from dtnb.survey.variable import Variable

MARK = "Saved by dtnb. The next lines hold what SPSS has no place for."
FIELDS = ("name", "label", "labels", "levels", "missing", "missing_ranges", "group", "set_aside")

Extra = dict[str, Any]


def lost(survey: Survey, variable: Variable, stored: Variable) -> Extra:
    """What would be lost of a variable that is stored so."""
    extra = {key: getattr(variable, key) for key in FIELDS if getattr(variable, key) != getattr(stored, key)}
    if "labels" in extra:
        extra["labels"] = list(variable.labels.items())
    if variable.set_aside and "levels" in extra and set(variable.levels) != set(stored.levels):
        del extra["levels"]  # the ids and free text of rows that were left out
    if survey.column(variable.name).codes.dtype.kind == "b":
        extra["boolean"] = True
    if variable.name == survey.frequency or (variable.name == survey.weight and survey.is_weight_settled):
        extra["role"] = "frequency" if variable.name == survey.frequency else "weight"
    return extra


def restored(column: Column, measure: str, extra: Extra) -> Column:
    """The column as it was before it was saved."""
    if extra.get("boolean"):
        flags = pd.arrays.BooleanArray(column.codes == 1, np.isnan(column.codes))
        column = Column(column.name, flags, column.variable)
    makers = {"labels": dict, "levels": tuple, "missing": tuple, "missing_ranges": lambda ends: tuple(map(tuple, ends))}
    fields = {key: makers.get(key, str)(extra[key]) for key in FIELDS if key in extra}  # type: ignore[operator]
    return with_levels(column.changed(measure=measure, **fields), fields.get("levels", ()))


def packed(extras: dict[str, Extra]) -> list[str]:
    """Document lines, which hold 80 bytes and lose their trailing spaces."""
    text = json.dumps({name: extra for name, extra in extras.items() if extra}, separators=(",", ":"))
    text = text.replace(" ", r"\u0020")
    return [MARK, *(text[at : at + 78] for at in range(0, len(text), 78))]


def unpacked(lines: list[str]) -> dict[str, Extra] | None:
    """The extras by stored name, or None if the file has none."""
    try:
        return dict(json.loads("".join(lines[lines.index(MARK) + 1 :])))
    except (ValueError, TypeError):
        return None
