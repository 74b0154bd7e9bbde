"""SPSS files: .sav, .zsav and .por."""

import calendar
import codecs
import struct
from pathlib import Path
from typing import Any

import pyreadstat

from dtnb.survey.column import Column
from dtnb.survey.declaring import with_levels
from dtnb.survey.infer.columns import inferred, screened
from dtnb.survey.infer.wording import yes_no
from dtnb.survey.io.formats import spss_header
from dtnb.survey.io.labelled import extras
from dtnb.survey.io.labelled.dictionary import FIRST_DAY, Clock, Dictionary, Undecodable, iconv_name, likeliest_encoding
from dtnb.survey.io.notes import FileNote
from dtnb.survey.io.options import ReadOptions, damaged
from dtnb.survey.io.platforms.qualtrics import Qualtrics
from dtnb.survey.io.tables.layout import Holds, Layout
from dtnb.survey.notes import SetAside
from dtnb.survey.survey import Survey
from dtnb.survey.variable import Code

DATES = Clock(1, FIRST_DAY)
CALENDAR = {"WKDAY": [calendar.day_name[day - 1] for day in range(7)], "MONTH": calendar.month_name[1:]}
UNUSED_ROLES = ("3", "4")  # None and Partition
MARK = "Saved by dtnb. The next lines hold what SPSS has no place for."


def read(path: Path, options: ReadOptions) -> Survey:
    """A .sav, .zsav or .por file."""
    if path.suffix.lower() == ".por":
        portable = Spss(path, pyreadstat.read_por)
        portable.weight = spss_header.por_weight(path)
        return portable.survey(options, [FileNote.PORTABLE()])
    try:
        header = spss_header.sav_header(path)
    except struct.error as problem:
        raise damaged(path, problem) from None
    encoding = options.encoding
    if encoding is None and spss_header.ENCODING not in header.extensions:
        encoding = _undeclared_encoding(path)
    file = Spss(path, pyreadstat.read_sav, user_missing=True, encoding=iconv_name(encoding))
    meta = file.meta
    file.weight = header.weight([name for name in meta.column_names if meta.readstat_variable_types[name] != "string"])
    file.roles = header.roles(file.codec)
    if b"ReadStat" in header.product and MARK in meta.notes:  # any other program may have changed the variables
        file.extras = extras.unpacked("".join(meta.notes[meta.notes.index(MARK) + 1 :]))
    return file.survey(options, [FileNote.FORMAT_AND_ENCODING(format="SPSS", encoding=file.encoding)])


class Spss(Dictionary):
    """An SPSS file's dictionary."""

    program = "SPSS"
    clocks = {"[AEJS]?DATE|QYR|MOYR|WKYR|YMDHMS": DATES, "[DM]?TIME": Clock(1)}  # noqa: RUF012

    def __init__(self, path: Path, read: Any, **settings: Any) -> None:
        super().__init__(path, read, **settings)
        meta, self.roles = self.meta, dict[str, str]()
        self.encoding = (settings.get("encoding") or meta.file_encoding or "ascii").lower()
        self._curated = "ordinal" in meta.variable_measure.values()
        self._sets = {
            name.lower(): (title, found) for title, found in meta.mr_sets.items() for name in found["variable_list"]
        }
        self._platform = Qualtrics.of([meta.column_names, *[[""] * len(meta.column_names)] * 2]) or Layout([])
        self._records = {heading.name for heading in self._platform.headings if heading.holds is Holds.RECORD}

    @property
    def codec(self) -> str:
        """The encoding's name if Python knows it, as it does nearly all that iconv knows."""
        try:
            return codecs.lookup(self.encoding).name
        except LookupError:
            return "ascii"

    def respondents(self, frame: Any) -> tuple[Any, list]:
        if self._platform.status is None or self.extras is not None:
            return frame, []
        statuses = frame if "Status" in frame else self.load(usecols=["Status"])[0]
        rows, notes = self._platform.responses(*Column.of("", statuses["Status"]).distinct)
        return frame.take(rows), notes

    def labels(self, name: str, cells: Any) -> dict[Code, str]:
        labels = super().labels(name, cells)
        if labels and self.meta.readstat_variable_types[name] == "string":
            # PSPP writes the labelled codes of a long string in UTF-8, whatever the file's encoding.
            found = set(cells.dropna())
            misread = {code.encode().decode(self.codec, "replace"): code for code in found}
            return {code if code in found else misread.get(code, code): label for code, label in labels.items()}
        return labels

    def understood(self, column: Column) -> Column:
        name, meta = column.name, self.meta
        shape = (meta.original_variable_types[name] or "").rstrip("0123456789.")
        if shape in CALENDAR and not column.variable.labels:
            column = column.changed(labels=dict(enumerate(CALENDAR[shape], 1)))
        if self.roles.get(name) in UNUSED_ROLES:
            column = column.changed(set_aside=SetAside.UNUSED)
        elif name in self._records:
            column = column.changed(set_aside=SetAside.ADMINISTRATIVE)
        if name.lower() in self._sets:
            return screened(_as_item(column, *self._sets[name.lower()]))
        stated = meta.variable_measure.get(name, "unknown")
        return inferred(column, None if stated == "unknown" else stated, self._curated)

    def details(self, name: str) -> dict[str, Any]:
        meta = self.meta
        return {
            "width": meta.variable_display_width.get(name),
            "role": self.roles.get(name),
            "set": self._sets.get(name.lower()),
            "file_label": meta.file_label,
            "documents": meta.notes[: meta.notes.index(MARK)] if MARK in meta.notes else meta.notes,
        }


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
        stated = Spss(path, pyreadstat.read_sav).meta.file_encoding
    except Undecodable:
        stated = None
    return None if stated and "1252" not in stated else likeliest_encoding(path, pyreadstat.read_sav)
