"""Writing an SPSS file, within SPSS's limits on names, labels and missing values."""

import math
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyreadstat

from dtnb.errors import Error
from dtnb.survey.column import Column
from dtnb.survey.io.formats import spss_header
from dtnb.survey.io.formats.spss import DATES, MARK
from dtnb.survey.io.labelled import extras
from dtnb.survey.io.labelled.storing import Storable, has_clock_times, storable
from dtnb.survey.io.names import cut
from dtnb.survey.io.spss_names import ANSWER_BYTES, LABEL_BYTES, MISSING_BYTES, spss_names
from dtnb.survey.io.stored import declared_measure, stored_of
from dtnb.survey.notes import listed
from dtnb.survey.survey import Survey
from dtnb.survey.variable import Variable, as_code

LINE = 78  # of a document's 80 bytes


def write(survey: Survey, columns: list[Column], labels: bool, path: Path) -> None:
    """Write codes, labels, measures, missing values, formats, sets, roles and the weight."""
    names = spss_names(column.name for column in columns)
    items = {name: storable(column, labels, "SPSS", DATES) for name, column in zip(names, columns, strict=True)}
    stored = {name: _within_limits(item, name) for name, item in items.items()}
    details = {name: stored_of(item.original).details for name, item in items.items() if item.format}
    of_file = next(iter(details.values()), {})
    kept = extras.packed({n: item.lost(survey, stored[n]) for n, item in items.items()} | extras.design_of(survey))
    alias = _aliases(names)

    def by_alias(values: dict[str, Any]) -> dict[str, Any]:
        return {alias[name]: value for name, value in values.items() if value}

    try:
        pyreadstat.write_sav(
            pd.DataFrame({alias[name]: _cells(item) for name, item in items.items()}),
            path,
            file_label=cut(of_file.get("file_label") or "", 64),
            column_labels=by_alias({name: variable.label for name, variable in stored.items()}),
            variable_value_labels=by_alias({name: variable.labels for name, variable in stored.items()}),
            missing_ranges=by_alias({name: _entries(variable) for name, variable in stored.items()}),
            variable_measure=by_alias({name: declared_measure(item.original) for name, item in items.items()}),
            variable_format=by_alias({name: _format(item) for name, item in items.items()}),
            variable_display_width=by_alias({name: found["width"] for name, found in details.items()}),
            note=[
                *(cut(line, 80) for line in of_file.get("documents", ())),
                MARK,
                *(kept[at : at + LINE] for at in range(0, len(kept), LINE)),
            ],
            compress=path.suffix.lower() == ".zsav",
            row_compress=path.suffix.lower() != ".zsav",
        )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as problem:
        raise Error(f"Cannot write this as an SPSS file ({problem}). Save it as .csv.") from None
    if weight := survey.weight or survey.frequency:
        numeric = [item.original.name for item in items.values() if item.column.is_numeric]
        spss_header.set_weight(path, numeric.index(weight))
    short = spss_header.sav_header(path).short_names()
    roles = "/".join(f"{name}:$@Role('{found['role']}'\n)" for name, found in details.items() if found["role"])
    sets = _sets({short[alias[name]]: found["set"] for name, found in details.items() if found["set"]})
    renamed = {stand_in: name for name, stand_in in alias.items() if stand_in != name}
    if renamed or roles or sets:
        spss_header.amend(path, renamed, {spss_header.SETS: sets, spss_header.ATTRIBUTES: roles})


def _aliases(names: list[str]) -> dict[str, str]:
    """pyreadstat refuses a name that starts with @, so it is given a letter there, which is changed afterwards."""
    taken, aliases = {name.casefold() for name in names}, {}
    for name in names:
        others = (letter + name[1:] for letter in "zyxwvutsrqponmlkjihgfedcba")
        aliases[name] = next(other for other in others if other.casefold() not in taken) if name[0] == "@" else name
    return aliases


def _sets(members: dict[str, tuple[str, dict]]) -> str:
    """The record of multiple-response sets, from each member's short name and its set."""
    lines: dict[str, list[str]] = defaultdict(list)
    for short, (title, found) in members.items():
        counted, label = str(found["counted_value"]), found["label"] or ""
        kind = f"D{len(counted)} {counted}" if found["is_dichotomy"] else "C"
        lines[f"${title.removeprefix('$')}={kind} {len(label.encode())} {label}"].append(short.lower())
    return "".join(f"{start} {' '.join(names)}\n" for start, names in lines.items() if len(names) > 1)


def _cells(item: Storable) -> np.ndarray:
    """pyreadstat makes a string as wide as its longest value, so the first is padded to the width that it had."""
    if item.column.is_numeric or not len(item.column.codes):
        return item.column.codes
    cells = item.column.codes.copy()
    cells[0] = (cells[0] or "").encode().ljust(_width(item)).decode()
    return cells


def _width(item: Storable) -> int:
    """The bytes that a string needs for its values, its labelled codes and its short missing codes."""
    missing = (code for code in item.declared.missing if len(str(code).encode()) <= MISSING_BYTES)
    texts = (*item.column.distinct[1], *item.declared.labels, *missing)
    had = re.fullmatch(r"A(\d+)", item.format)
    return max([int(had[1]) if had else 1, *(len(str(text).encode()) for text in texts)])


def _format(item: Storable) -> str:
    """How SPSS is to show a column of numbers."""
    if not item.column.is_numeric:
        return ""
    if item.format and not re.fullmatch(r"A\d+", item.format):
        return item.format
    if item.original.is_time:
        is_duration = item.original.codes.dtype.kind == "m"
        return "TIME11" if is_duration else "DATETIME20" if has_clock_times(item.original) else "SDATE10"
    digits = len(f"{np.nanmax(np.abs(item.column.codes), initial=0):.0f}")
    return f"F{np.clip(digits + 5, 8, 40)}.{3 if np.nansum(item.column.codes % 1) else 0}"


def _within_limits(item: Storable, name: str) -> Variable:
    """The Variable that SPSS will see."""
    column, variable = item.column, item.declared
    labels = variable.labels or {code: str(code) for code in variable.levels if isinstance(code, bool)}
    if column.is_numeric:
        labels = {float(code): text for code, text in labels.items() if not isinstance(code, str)}
        missing, ranges = _numeric_missing(column, variable)
    else:
        missing, ranges = [code for code in variable.missing if len(str(code).encode()) <= MISSING_BYTES][:3], []
    measure: Any = declared_measure(item.original)
    return Variable(
        name,
        "scale" if measure == "unknown" else measure,
        cut(variable.label or (variable.name if name != variable.name else ""), LABEL_BYTES),
        labels={code: cut(text, ANSWER_BYTES) for code, text in labels.items()},
        missing=tuple(missing),
        missing_ranges=tuple(ranges),
    )


def _numeric_missing(column: Column, variable: Variable) -> tuple[list, list]:
    """SPSS takes three codes, or a range and one code. More are covered by a range that holds no answer."""
    codes = [code for code in variable.missing if not isinstance(code, str)]
    if len(codes) + 2 * len(variable.missing_ranges) <= 3:
        return codes, list(variable.missing_ranges)
    used = sorted(float(code) for code in column.counts if variable.is_missing(code))
    valid = np.array([code for code in column.counts if not variable.is_missing(code)], float)
    if len(used) <= 3:
        return used, []
    for run, rest in ((used, []), (used[1:], used[:1]), (used[:-1], used[-1:])):
        if not ((valid >= run[0]) & (valid <= run[-1])).any():
            return rest, [(run[0], run[-1])]
    raise Error(
        f"SPSS allows three missing codes, or a range and one code, and {column.name!r} needs more: "
        f"{listed(map(as_code, used), 12)}. Merge some with recode, or save as .dta or .csv."
    )


def _entries(variable: Variable) -> list:
    """Missing values as pyreadstat takes them. The farthest ends of a range are SPSS's LO and HI."""
    ranges = [
        [math.copysign(math.inf, end) if abs(end) >= 1e300 else end for end in ends] for ends in variable.missing_ranges
    ]
    return [*({"lo": low, "hi": high} for low, high in ranges), *variable.missing]
