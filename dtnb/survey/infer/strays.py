"""Cells that do not belong among a column's numbers: a stray word, or a code such as -99."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from dtnb.survey.column import Column
from dtnb.survey.infer.ordering import MOST_WORDED, scale_order
from dtnb.survey.infer.screening import A_CODE, HEAD, reason_to_set_aside, words
from dtnb.survey.infer.typed import FEWEST
from dtnb.survey.infer.wording import is_no_number
from dtnb.survey.limits import MOST_LEVELS
from dtnb.survey.notes import Remark, SetAside
from dtnb.survey.numbers import parse_number
from dtnb.survey.variable import Variable

NINES = (97, 98, 99, 997, 998, 999, 9997, 9998, 9999, 99998, 99999, 999998, 999999)
SENTINELS = frozenset((*NINES, 77, 88, 777, 888, -7, -8, -9, -66, -77, -88, *(-code for code in NINES)))
FEWEST_ROWS = 20  # from which it can be told what lies off a scale


def are_strays(strays: Mapping[str, int], n_numbers: int) -> bool:
    """Whether a few words among numbers are slips, to be read as missing. Both are counted in rows.

    >>> are_strays({"forty": 1}, 499), are_strays({"5 or more": 30}, 470), are_strays({"x": 1}, 3)
    (True, False, False)
    """
    return max(strays.values()) < max(FEWEST, n_numbers / 100) and sum(strays.values()) <= n_numbers / 12


def without_strays(column: Column) -> Column:
    """A column of text as numbers, if only a few stray words kept it from that, or a file stored many as strings."""
    variable, found = column.variable, column.distinct[1]
    is_long_scale = len(found) > MOST_WORDED and (variable.measure == "ordinal" or _may_be_quantity(column))
    if not (variable.measure == "nominal" or is_long_scale) or variable.labels or len(found) < 4:
        return column
    if len(found) > MOST_LEVELS or not re.search(r"(?m)^\d+(\.\d*)?$", "\n".join(map(str, found))):
        return column
    if isinstance(column.codes, pd.Categorical):
        return column
    if any(re.fullmatch(r"0\d+|\d{16,}", str(code)) for code in found):  # postcodes and ids are no quantities
        return column
    numbers = [parse_number(str(code)) for code in found]
    texts = {str(code): column.counts[code] for code, number in zip(found, numbers, strict=True) if number is None}
    strays = {word: rows for word, rows in texts.items() if not is_no_number(word)}
    n_numbers = sum(column.counts.values()) - sum(texts.values())
    if not (are_strays(strays, n_numbers) if strays else is_long_scale):
        return column
    if strays and len(found) < 200 and scale_order(list(map(str, found))):  # such as "10 or more"
        return column
    notes = (Remark.STRAYS(cells=sorted(strays)),) if strays else ()
    codes = np.array([*numbers, None], float).take(column.distinct[0])
    mended = Column(column.name, codes, Variable(column.name, "scale", variable.label, notes=notes))
    mended.written = column.codes
    return mended.described(replace(mended.variable, set_aside=reason_to_set_aside(mended)))


def _may_be_quantity(column: Column) -> bool:
    """Whether a file's string variable shows no sign of holding codes or ids."""
    variable = column.variable
    is_code = A_CODE.search(words(f"{variable.name} {variable.label}"))
    return column.stored is not None and not is_code and variable.set_aside in (SetAside.NO, SetAside.FREE_TEXT)


def without_sentinels(column: Column) -> Column:
    """A column of whole numbers with codes such as -99 and 999 made missing, if they lie far from all the others."""
    variable, codes = column.variable, column.codes
    if len(codes) < FEWEST_ROWS or variable.set_aside or any(value % 1 > 0 for value in codes[:HEAD].tolist()):
        return column
    numbers = column.numbers(variable)
    if np.fmin.reduce(numbers) not in SENTINELS and np.fmax.reduce(numbers) not in SENTINELS:
        return column
    found = [code for code in column.counts if not (isinstance(code, str) or variable.is_missing(code))]
    suspects = [code for code in found if code in SENTINELS and code not in variable.labels]
    rest = [code for code in found if code not in suspects]
    if len(rest) < 2 or min(rest) < 0 or any(isinstance(code, float) for code in rest):
        return column
    far = sorted(code for code in suspects if _is_far(code, max(rest)))
    if not far:
        return column
    return column.noting(
        Remark.SENTINELS(codes=far),
        missing=(*variable.missing, *far),
        undeclared=(*variable.undeclared, *far),
        levels=tuple(code for code in variable.levels if code not in far),
    )


def _is_far(code: float, top: float) -> bool:
    """Below numbers that start at 0, any such code is out of place. Above them, it takes a wide gap."""
    return code < 0 or code > 7 * top
