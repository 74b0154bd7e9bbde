"""Writing a survey as an SPSS file, within SPSS's limits on names, labels and missing values."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyreadstat

from dtnb.errors import Error
from dtnb.survey.column import Column
from dtnb.survey.declaring import with_levels
from dtnb.survey.infer.wording import listed
from dtnb.survey.io import spss_extras, spss_header
from dtnb.survey.io.spss import EPOCH
from dtnb.survey.survey import Survey
from dtnb.survey.variable import Variable, as_code

RESERVED = re.compile("all|and|by|eq|ge|gt|le|lt|ne|not|or|to|with", re.IGNORECASE)
NAME_BYTES, LABEL_BYTES, ANSWER_BYTES, MISSING_BYTES = 64, 255, 120, 8


def save_sav(survey: Survey, path: Path) -> None:
    """Write codes, labels, measures, missing values and the weight."""
    names = dict(zip(survey, spss_names(survey.names), strict=True))
    columns = {names[name]: _storable(survey.column(name)) for name in survey}
    stored = {name: _within_limits(column, name) for name, column in columns.items()}
    formats = {
        name: _format(survey.column(column.name), column) for name, column in columns.items() if column.is_numeric
    }
    extras = {name: spss_extras.lost(survey, column.variable, stored[name]) for name, column in columns.items()}
    labels: dict[str, Any] = {name: variable.labels for name, variable in stored.items() if variable.labels}
    try:
        pyreadstat.write_sav(
            pd.DataFrame({name: column.codes for name, column in columns.items()}),
            path,
            column_labels={name: variable.label for name, variable in stored.items() if variable.label},
            variable_value_labels=labels,
            missing_ranges={name: entries for name, variable in stored.items() if (entries := _entries(variable))},
            variable_measure={name: variable.measure for name, variable in stored.items()},
            variable_format=formats,
            note=spss_extras.packed(extras),
            compress=path.suffix.lower() == ".zsav",
            row_compress=path.suffix.lower() != ".zsav",
        )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as problem:
        raise Error(f"Cannot write {path.name} as an SPSS file ({problem}). Save it as .csv.") from None
    if weight := survey.weight or survey.frequency:
        spss_header.set_weight(path, list(formats).index(names[weight]))


def spss_names(names: tuple[str, ...]) -> list[str]:
    """Names that SPSS accepts and tells apart. A name that it accepts already stays.

    >>> spss_names(("age", "Age", "3 cars?", "by"))
    ['age', 'Age_2', 'v3_cars', 'vby']
    """
    given: dict[str, str] = {}
    taken = set()
    for name in sorted(names, key=lambda name: _legal(name) != name):
        stem = legal = _legal(name)
        number = 1
        while legal.casefold() in taken:
            number += 1
            legal = f"{_cut(stem, NAME_BYTES - 6)}_{number}"
        taken.add(legal.casefold())
        given[name] = legal
    return [given[name] for name in names]


def _legal(name: str) -> str:
    plain = re.sub(r"[^\w.@#$]+", "_", name).strip("_.") if re.search(r"[^\w.@#$]|\.$", name) else name
    is_allowed = re.match(r"[^\W\d_]", plain) and not RESERVED.fullmatch(plain)
    return _cut(plain if is_allowed else f"v{plain}", NAME_BYTES).rstrip(".")


def _cut(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")


def _storable(column: Column) -> Column:
    """The column as floats or as strings, which is all that SPSS has. Times count seconds."""
    codes, variable = column.codes, column.variable
    if column.is_time:
        times = pd.Series(codes.to_timestamp() if isinstance(codes.dtype, pd.PeriodDtype) else codes)
        spans = times.to_numpy() if times.dtype.kind == "m" else times.dt.tz_localize(None).to_numpy("M8[us]") - EPOCH
        codes, variable = spans / np.timedelta64(1, "s"), replace(variable, measure="scale", levels=())
    elif not column.is_numeric:
        places, found = column.distinct
        if any(isinstance(code, str) for code in (*found, *variable.levels)):
            return Column(column.name, np.array([*map(str, found), None], object).take(places), _as_text(variable))
        codes = np.array([*found, np.nan], float).take(places)
    elif codes.dtype.kind in "iu" and max(-int(codes.min(initial=0)), int(codes.max(initial=0))) > 2**53:
        raise Error(f"{column.name!r} has more digits than SPSS keeps. Assign it as text, with .astype(str).")
    return Column(column.name, np.where(np.isfinite(codes), codes, np.nan).astype(float), variable)


def _as_text(variable: Variable) -> Variable:
    return replace(
        variable,
        levels=tuple(map(str, variable.levels)),
        labels={str(code): label for code, label in variable.labels.items()},
        missing=tuple(map(str, variable.missing)),
        missing_ranges=(),
    )


def _format(original: Column, column: Column) -> str:
    """How SPSS is to show a column of numbers."""
    if original.is_time:
        has_clock = np.nansum(column.codes % 86400)
        return "TIME11" if original.codes.dtype.kind == "m" else "DATETIME20" if has_clock else "SDATE10"
    digits = len(f"{np.nanmax(np.abs(column.codes), initial=0):.0f}")
    return f"F{np.clip(digits + 5, 8, 40)}.{3 if np.nansum(column.codes % 1) else 0}"


def _within_limits(column: Column, name: str) -> Variable:
    """The Variable that SPSS will see."""
    variable = column.variable
    labels = variable.labels or {code: str(code) for code in variable.levels if isinstance(code, bool)}
    if column.is_numeric:
        labels = {float(code): text for code, text in labels.items() if not isinstance(code, str)}
        missing, ranges = _numeric_missing(column)
    else:
        width = max((len(str(code).encode()) for code in column.distinct[1]), default=0)
        labels = {code: text for code, text in labels.items() if len(str(code).encode()) <= width}
        short = [code for code in variable.missing if len(str(code).encode()) <= min(width, MISSING_BYTES)]
        missing, ranges = short[:3], []
    stored = column.changed(
        name=name,
        label=_cut(variable.label or variable.name * (name != variable.name), LABEL_BYTES),
        labels={code: _cut(text, ANSWER_BYTES) for code, text in labels.items()},
        missing=tuple(missing),
        missing_ranges=tuple(ranges),
        group="",
        set_aside="",
    )
    return with_levels(stored).variable


def _numeric_missing(column: Column) -> tuple[list, list]:
    """SPSS takes three codes, or a range and one code. More are covered by a range that holds no answer."""
    variable = column.variable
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
        f"{listed(map(as_code, used), 12)}. Recode some with assign, or save as .csv."
    )


def _entries(variable: Variable) -> list:
    """Missing values as pyreadstat takes them."""
    return [*({"lo": low, "hi": high} for low, high in variable.missing_ranges), *variable.missing]
