"""What an SPSS or Stata file has no place for, kept as JSON where those programs ignore it.

That is a forbidden name, an order other than the codes', a long label, and all that dtnb inferred and the file
must not declare. Nothing is inferred about a file that has these extras.
"""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from dtnb.survey.column import Column
from dtnb.survey.declaring import with_levels
from dtnb.survey.notes import Remark, SetAside
from dtnb.survey.survey import Survey
from dtnb.survey.variable import Variable

Extra = dict[str, Any]
Extras = dict[str, Extra]
"""By the name under which a variable is stored, and under `DESIGN` the arguments of `Survey.weighted`."""
DESIGN = ""

# The fields of Variable that are kept, and how each comes back from JSON.
FIELDS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(["name", "measure", "label", "group", "joint", "blank"], str),
    **dict.fromkeys(["levels", "missing", "undeclared", "off_scale", "made_from"], tuple),
    "labels": dict,
    "missing_ranges": lambda ends: tuple(map(tuple, ends)),
    "set_aside": SetAside,
    "focus": lambda code: code,
    "notes": lambda kinds: tuple(Remark[kind]() for kind in kinds if kind in Remark.__members__),
}


def lost(survey: Survey, variable: Variable, stored: Variable) -> Extra:
    """What would be lost of a column's Variable if it were stored so."""
    extra = {key: getattr(variable, key) for key in FIELDS if getattr(variable, key) != getattr(stored, key)}
    if "labels" in extra:
        extra["labels"] = list(variable.labels.items())
    extra.pop("notes", None)
    if kinds := [note.kind.name for note in variable.notes if isinstance(note.kind, Remark) and not note.facts]:
        extra["notes"] = kinds
    if variable.set_aside and "levels" in extra and set(variable.levels) != set(stored.levels):
        del extra["levels"]  # the ids and free text of rows that were left out
    if variable.levels and all(isinstance(code, bool) for code in variable.levels):
        extra["boolean"] = True
    if variable.name == survey.frequency or (variable.name == survey.weight and survey.is_weight_settled):
        extra["role"] = "frequency" if variable.name == survey.frequency else "weight"
    return extra


def design_of(survey: Survey) -> Extras:
    """The survey's strata, clusters and replicate weights, if it has any."""
    info = survey.design.info if survey.design else None
    options = ("strata", "cluster", "fpc", "replicates", "replication", "scale")
    stated = {option: value for option in options if (value := getattr(info, option, None))}
    return {DESIGN: stated} if stated else {}


def restored(column: Column, extra: Extra) -> Column:
    """The column as it was before it was saved."""
    if extra.get("boolean"):
        flags = pd.arrays.BooleanArray(column.codes == 1, np.isnan(column.codes))
        column = Column(column.name, flags, column.variable)
    fields = {key: make(extra[key]) for key, make in FIELDS.items() if key in extra}
    return with_levels(column.changed(**fields), fields.get("levels", ()))


def packed(extras: Extras) -> str:
    """JSON in ASCII without spaces, which SPSS would drop at the end of a line."""
    text = json.dumps({name: extra for name, extra in extras.items() if extra}, separators=(",", ":"))
    return text.replace(" ", r"\u0020")


def unpacked(text: str) -> Extras | None:
    """The extras, or None if they are not whole."""
    try:
        return dict(json.loads(text))
    except (ValueError, TypeError):
        return None
