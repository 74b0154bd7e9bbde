"""SPSS files: .sav, .zsav and .por."""

import calendar
import codecs
import re
import struct
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyreadstat

from dtnb.errors import Error
from dtnb.survey.column import Column
from dtnb.survey.declaring import as_range, with_levels
from dtnb.survey.infer import screening
from dtnb.survey.infer.columns import inferred, screened
from dtnb.survey.infer.wording import yes_no
from dtnb.survey.io import spss_extras, spss_header
from dtnb.survey.io.decoding import encoding_of, sample_of
from dtnb.survey.io.options import ReadOptions, damaged
from dtnb.survey.io.platforms import qualtrics_records
from dtnb.survey.limits import check_size
from dtnb.survey.survey import Survey
from dtnb.survey.variable import Code, Variable, as_code
from dtnb.threads import each_column

EPOCH = np.datetime64("1582-10-14", "us")
LAST_SECOND = (np.datetime64("9999-12-31T23:59:59") - EPOCH) / np.timedelta64(1, "s")
DATE = re.compile(r"[AEJS]?DATE|QYR|MOYR|WKYR|YMDHMS")
DURATION = re.compile(r"[DM]?TIME")
CALENDAR = {"WKDAY": [calendar.day_name[day - 1] for day in range(7)], "MONTH": calendar.month_name[1:]}


def read_sav(path: Path, options: ReadOptions) -> Survey:
    """A .sav or .zsav file."""
    try:
        header = spss_header.sav_header(path)
    except struct.error as problem:
        raise damaged(path, problem) from None
    encoding = options.encoding and codecs.lookup(options.encoding).name.replace("_", "-")  # as iconv spells it
    if encoding is None and spss_header.ENCODING not in header.extensions:
        encoding = _undeclared_encoding(path)
    _, meta = _load(path, encoding=encoding, metadataonly=True)
    numeric = [name for name in meta.column_names if meta.readstat_variable_types[name] != "string"]
    dictionary = Dictionary(meta, header.weight(numeric), (encoding or meta.file_encoding or "ascii").lower())
    dictionary.extras = spss_extras.unpacked(meta.notes) if b"ReadStat" in header.product else None
    dictionary.set_aside |= dict.fromkeys(header.unused(_python_codec(dictionary.encoding)), screening.UNUSED)
    return dictionary.survey(path, options, f"SPSS file, text in {dictionary.encoding}.", encoding=encoding)


def read_por(path: Path, options: ReadOptions) -> Survey:
    """A portable file."""
    _, meta = _load(path, metadataonly=True)
    weight = spss_header.por_weight(path)
    note = "SPSS portable file: codes declared missing are read as empty."
    return Dictionary(meta, weight if weight in meta.column_names else None, "ascii").survey(path, options, note)


class Dictionary:
    """What an SPSS file says about its variables."""

    def __init__(self, meta: Any, weight: str | None, encoding: str) -> None:
        self.meta, self.weight, self.encoding = meta, weight, encoding
        self.extras: dict[str, spss_extras.Extra] | None = None
        self.curated = "ordinal" in meta.variable_measure.values()
        self.set_aside = dict.fromkeys(qualtrics_records(meta.column_names), screening.ADMINISTRATIVE)
        self.sets = {
            name.lower(): (title, found) for title, found in meta.mr_sets.items() for name in found["variable_list"]
        }

    def survey(self, path: Path, options: ReadOptions, note: str, **settings: Any) -> Survey:
        """Read the cases. Weights are read whether they are asked for or not."""
        stored, extras = self.meta.column_names, self.extras or {}
        names = {name: extras.get(name, {}).get("name", name) for name in stored}
        roles = {extras[name]["role"]: names[name] for name in stored if "role" in extras.get(name, {})}
        weight = names.get(self.weight)
        if weight and options.columns is not None:
            options = replace(options, columns=(*options.columns, weight, *roles.values()))
        wanted = [stored[position] for position in options.wanted(list(names.values()))]
        check_size(self.meta.number_rows or 0, len(wanted))
        frame, _ = _load(path, usecols=None if options.columns is None else wanted, **settings)
        columns = each_column(lambda name: self._column(name, frame[name]), wanted, len(frame))
        return Survey.of(columns, weight, [note]).weighted(**roles)

    def _column(self, name: str, cells: pd.Series) -> Column:
        column = self._as_stored(name, cells)
        stated = self.meta.variable_measure.get(name, "unknown")
        if self.extras is not None:
            return spss_extras.restored(column, stated, self.extras.get(name, {}))
        if name.lower() in self.sets:
            return screened(_as_item(column, *self.sets[name.lower()]))
        return inferred(column, None if stated == "unknown" else stated, self.curated)

    def _as_stored(self, name: str, cells: pd.Series) -> Column:
        meta = self.meta
        shape = meta.original_variable_types[name] or ""
        ends = [(found["lo"], found["hi"]) for found in meta.missing_ranges.get(name, [])]
        labels = {as_code(code): text for code, text in meta.variable_value_labels.get(name, {}).items() if text}
        variable = Variable(
            name,
            "scale",
            meta.column_names_to_labels[name] or "",
            labels=labels or dict(enumerate(CALENDAR.get(shape.rstrip("0123456789."), []), 1)),
            missing=tuple(as_code(low) for low, high in ends if low == high),
            missing_ranges=tuple(as_range(low, high) for low, high in ends if low != high),
            set_aside=self.set_aside.get(name, ""),
        )
        if meta.readstat_variable_types[name] == "string":
            return _text(variable, cells, self.encoding)
        column = Column(name, cells.to_numpy(float), variable)
        return _time(column, bool(DATE.match(shape))) if DATE.match(shape) or DURATION.match(shape) else column


def _text(variable: Variable, cells: pd.Series, encoding: str) -> Column:
    """SPSS has no empty cell for a string, so a blank one stands for it."""
    column = Column(variable.name, cells.mask(cells == "").astype("str").array, variable)
    labels = {code: label for code, label in variable.labels.items() if code != ""}
    if labels and not (found := set(column.distinct[1])).issuperset(labels):
        # PSPP writes the labelled codes of a long string in UTF-8, whatever the file's encoding.
        misread: dict[Code, Code] = {
            str(code).encode().decode(_python_codec(encoding), "replace"): code for code in found
        }
        labels = {code if code in found else misread.get(code, code): label for code, label in labels.items()}
    return column.changed(measure="nominal", labels=labels, missing=tuple(filter(None, variable.missing)))


def _time(column: Column, is_date: bool) -> Column:
    """SPSS counts both dates and durations in seconds."""
    seconds = column.numbers(column.variable)
    impossible = (seconds > LAST_SECOND) | (seconds < (0 if is_date else -LAST_SECOND))
    seconds = np.where(impossible, np.nan, seconds)
    spans = np.floor(seconds).astype("m8[s]") + np.round(seconds % 1 * 1e3).astype("m8[ms]")
    notes = (f"Impossible dates or times read as missing: {impossible.sum():,}.",) * bool(impossible.any())
    variable = Variable(column.name, "scale", column.variable.label, notes=notes)
    return Column(column.name, pd.array(EPOCH + spans if is_date else spans.astype("m8[us]")), variable)


def _as_item(column: Column, title: str, found: dict) -> Column:
    """One item of a multiple-response set, under the set's label."""
    group, labels = found["label"] or title, dict(column.variable.labels)
    if found["is_dichotomy"] and column.is_numeric and not labels:
        words, counted = yes_no(group), found["counted_value"]
        others = [code for code in column.distinct[1] if code != counted and not column.variable.is_missing(code)]
        labels = {counted: words[1]} | (dict.fromkeys(others, words[0]) if len(others) == 1 else {})
    return with_levels(column.changed(measure="nominal", group=group, labels=labels))


def _undeclared_encoding(path: Path) -> str | None:
    """The encoding of an old file, judged by its text. None if its code page says more than the default."""
    try:
        stated = pyreadstat.read_sav(path, metadataonly=True)[1].file_encoding
    except (pyreadstat.ReadstatError, UnicodeError, SystemError):
        stated = None
    if stated and "1252" not in stated:
        return None
    _, meta = _load(path, encoding="iso-8859-1", metadataonly=True)
    texts: list[Code] = [*meta.column_names, *filter(None, meta.column_labels)]
    texts += [label for labels in meta.value_labels.values() for label in labels.values()]
    if strings := [name for name, kind in meta.readstat_variable_types.items() if kind == "string"]:
        for _, cells in _load(path, encoding="iso-8859-1", usecols=strings)[0].items():
            texts += cells.unique().tolist()
    sample = sample_of("\n".join(map(str, texts)).encode("iso-8859-1"))
    return encoding_of(sample) if sample else None


def _python_codec(encoding: str) -> str:
    """The encoding's name if Python knows it, as it does nearly all that iconv knows."""
    try:
        return codecs.lookup(encoding).name
    except LookupError:
        return "ascii"


def _load(path: Path, **settings: Any) -> tuple[pd.DataFrame, Any]:
    is_portable = path.suffix.lower() == ".por"
    load: Any = pyreadstat.read_por if is_portable else pyreadstat.read_sav
    settings |= {} if is_portable else {"user_missing": True}
    try:
        return load(path, disable_datetime_conversion=True, **settings)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, SystemError) as problem:
        if isinstance(problem, UnicodeError | SystemError) or re.search("encoding|character set", str(problem)):
            raise Error(f"The text in {path.name} cannot be decoded. Name its encoding=, such as 'gbk'.") from None
        raise damaged(path, problem) from None
