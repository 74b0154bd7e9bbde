"""Writing a Stata file, in the format of Stata 14 and later."""

import re
import struct
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyreadstat

from dtnb.errors import Error
from dtnb.survey.column import Column
from dtnb.survey.io.formats.stata import CHARACTERISTICS, DAYS, DURATION, HEADER, MAP, MILLISECONDS, NAME_BYTES, NAMES
from dtnb.survey.io.labelled import extras
from dtnb.survey.io.labelled.storing import Storable, has_clock_times, storable
from dtnb.survey.io.names import legal_names
from dtnb.survey.io.stored import stored_of
from dtnb.survey.survey import Survey
from dtnb.survey.variable import Code, Variable, as_code

RESERVED = re.compile(
    r"byte|double|float|if|in|int|long|str\d+|strL|using|with|_(all|b|coef|cons|n|N|pi|pred|rc|se|skip)"
)
NAME_LENGTH, LABEL_LENGTH = 32, 80
LARGEST_LABELLED = 2_147_483_620
LETTERS = "abcdefghijklmnopqrstuvwxyz"
PART = 60_000  # bytes; a characteristic holds 67,784


def write(survey: Survey, columns: list[Column], labels: bool, path: Path) -> None:
    """Write codes and labels. Declared missing codes become .a to .z, which is how Stata knows them as such."""
    names = legal_names((column.name for column in columns), _legal, str)
    cells, formats, stored, kept, missing = {}, {}, {}, {}, {}
    value_labels: dict[str, dict[Any, str]] = {}
    for name, column in zip(names, columns, strict=True):
        is_day = column.is_time and column.codes.dtype.kind != "m" and not has_clock_times(column)
        item = storable(column, labels, "Stata", DAYS if is_day else MILLISECONDS)
        letters = _letters(item)
        stored[name], cells[name] = _within_limits(item, name), _cells(item.column, letters)
        kept[name] = item.lost(survey, stored[name])
        lettered = {letter: item.declared.labels.get(code) for code, letter in letters.items()}
        value_labels[name] = {**stored[name].labels, **{k: v for k, v in lettered.items() if v and v != f".{k}"}}
        if letters:
            missing[name], kept[name]["letters"] = list(lettered), {letter: code for code, letter in letters.items()}
        if item.column.is_numeric and item.format:
            formats[name] = item.format
        elif column.is_time:
            formats[name] = DURATION if column.codes.dtype.kind == "m" else "%td" if is_day else "%tc"

    def numbered(values: dict[str, Any]) -> dict[str, Any]:
        """pyreadstat refuses some of Stata's names, such as _merge, so the real ones are put in afterwards."""
        return {f"v{number}": values[name] for number, name in enumerate(names) if len(values.get(name, ()))}

    try:
        pyreadstat.write_dta(
            pd.DataFrame({f"v{number}": column for number, column in enumerate(cells.values())}),
            path,
            column_labels=numbered({name: variable.label for name, variable in stored.items()}),
            version=14,
            variable_value_labels=numbered(value_labels),
            missing_user_values=numbered(missing),
            variable_format=numbered(formats),
        )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as problem:
        raise Error(f"Cannot write this as a Stata file ({problem}). Save it as .sav or .csv.") from None
    _amend(path, names, extras.packed(kept | extras.design_of(survey)))


def _legal(name: str, ending: str) -> str:
    plain = re.sub(r"\W+", "_", name).strip("_") if re.search(r"\W", name) else name
    is_allowed = re.match(r"[^\W\d]", plain) and not RESERVED.fullmatch(plain)
    return (plain if is_allowed else f"v{plain}")[: NAME_LENGTH - len(ending)] + ending


def _letters(item: Storable) -> dict[Code, str]:
    """A letter for each declared missing code that occurs or has a label. Those that it came with are kept."""
    variable = item.declared
    if not (item.column.is_numeric and (variable.missing or variable.missing_ranges)):
        return {}
    known = {*item.column.distinct[1], *variable.labels}
    codes = sorted(code for code in known if not isinstance(code, str) and variable.is_missing(code))
    if len(codes) > len(LETTERS):
        raise Error(
            f"Stata has {len(LETTERS)} kinds of missing, and {variable.name!r} needs {len(codes)}. "
            "Merge some with recode, or save as .sav or .csv."
        )
    own = {code: letter for code, letter in stored_of(item.original).letters.items() if letter in LETTERS}
    free = (letter for letter in LETTERS if letter not in map(own.get, codes))
    return {code: own.get(code) or next(free) for code in codes}


def _cells(column: Column, letters: dict[Code, str]) -> np.ndarray:
    if not letters:
        return column.codes if column.is_numeric else np.where(pd.isna(column.codes), "", column.codes)
    places, found = column.distinct
    return np.array([*(letters.get(code) or float(code) for code in found), np.nan], object).take(places)


def _within_limits(item: Storable, name: str) -> Variable:
    """The Variable that Stata will see, apart from its missing values. Only whole numbers can have labels."""
    variable = item.declared
    labels = variable.labels or {code: str(code) for code in variable.levels if isinstance(code, bool)}
    whole: dict[Code, str] = {
        int(code): text
        for code, text in labels.items()
        if isinstance(as_code(code), int) and abs(int(code)) <= LARGEST_LABELLED and not variable.is_missing(code)
    }
    label = variable.label or (variable.name if name != variable.name else "")
    return Variable(name, "scale", label[:LABEL_LENGTH], labels=whole if item.column.is_numeric else {})


def _amend(path: Path, names: list[str], text: str) -> None:
    """Put in the names, and among the file's characteristics its time stamp followed by the extras."""
    data = bytearray(path.read_bytes())
    header: Any = HEADER.match(bytes(data[:1000]))
    parts = [header[1][1:], *(text[at : at + PART].encode() for at in range(0, len(text), PART))]
    bodies = (
        b"_dta".ljust(NAME_BYTES, b"\0") + (b"dtnb%d" % number).ljust(NAME_BYTES, b"\0") + part + b"\0"
        for number, part in enumerate(parts)
    )
    added = b"".join(b"<ch>" + struct.pack("<I", len(body)) + body + b"</ch>" for body in bodies)
    starts = MAP.unpack_from(data, header.end())
    first, padded = (
        starts[NAMES] + len("<varnames>"),
        b"".join(name.encode().ljust(NAME_BYTES, b"\0") for name in names),
    )
    data[first : first + len(padded)] = padded
    inside = starts[CHARACTERISTICS] + len("<characteristics>")
    MAP.pack_into(data, header.end(), *(start + len(added) if start > inside else start for start in starts))
    data[inside:inside] = added
    path.write_bytes(data)
