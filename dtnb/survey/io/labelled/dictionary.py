"""Reading a file of codes under its dictionary, with pyreadstat."""

import codecs
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd
import pyreadstat

from dtnb.errors import Error
from dtnb.survey.column import Column
from dtnb.survey.declaring import as_range
from dtnb.survey.infer.columns import inferred
from dtnb.survey.io.decoding import encoding_of
from dtnb.survey.io.labelled import extras
from dtnb.survey.io.notes import CellNote
from dtnb.survey.io.options import ReadOptions, damaged, names_in
from dtnb.survey.io.stored import Stored
from dtnb.survey.limits import check_size
from dtnb.survey.notes import Note
from dtnb.survey.survey import Survey
from dtnb.survey.variable import Code, Variable, as_code
from dtnb.threads import each_column

FIRST_DAY, LAST_DAY = np.datetime64("1582-10-14", "us"), np.datetime64("9999-12-31T23:59:59", "us")
LETTERS = "abcdefghijklmnopqrstuvwxyz_"
SECOND = np.timedelta64(1, "s")


class Clock(NamedTuple):
    """How a program counts time: in units of so many seconds, since a day. A duration has no such day."""

    unit: float
    epoch: np.datetime64 | None = None

    def times(self, numbers: np.ndarray) -> np.ndarray:
        """The dates or durations, with NaT for the impossible."""
        seconds, longest = numbers * self.unit, (LAST_DAY - FIRST_DAY) / SECOND
        early = -longest if self.epoch is None else (FIRST_DAY - self.epoch) / SECOND
        late = longest if self.epoch is None else (LAST_DAY - self.epoch) / SECOND
        spans = np.round(np.where((seconds < early) | (seconds > late), np.nan, seconds) * 1e3).astype("m8[ms]")
        return spans.astype("m8[us]") if self.epoch is None else self.epoch + spans


class Dictionary:
    """What a file says about its variables. Each program has a subclass."""

    program: ClassVar[str]
    clocks: Mapping[str, Clock]
    """By a pattern for the start of a display format."""

    def __init__(self, path: Path, read: Callable[..., Any], **settings: Any) -> None:
        self.path, self._read, self._settings = path, read, settings
        self.meta = self.load(metadataonly=True)[1]
        self.weight: str | None = None
        self.extras: extras.Extras | None = None

    def load(self, **settings: Any) -> tuple[pd.DataFrame, Any]:
        """The cases and the dictionary, as pyreadstat gives them."""
        try:
            return self._read(self.path, disable_datetime_conversion=True, **self._settings | settings)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, SystemError) as problem:
            if isinstance(problem, UnicodeError | SystemError) or re.search("encoding|character set", str(problem)):
                raise Undecodable(
                    f"The text in {self.path.name} cannot be decoded. Name its encoding=, such as 'gbk'."
                ) from None
            raise damaged(self.path, problem) from None

    def survey(self, options: ReadOptions, notes: Iterable[Note]) -> Survey:
        """Read the cases. Weights and the design are read whether they are asked for or not."""
        stored, kept = self.meta.column_names, self.extras or {}
        names = {name: kept.get(name, {}).get("name", name) for name in stored}
        roles = {kept[name]["role"]: names[name] for name in stored if "role" in kept.get(name, {})}
        roles |= kept.get(extras.DESIGN, {})
        weight = names.get(self.weight)
        if options.columns is not None:
            named = [name for given in (weight, *roles.values()) for name in names_in(given)]
            options = replace(options, columns=(*options.columns, *set(named).intersection(names.values())))
        wanted = [stored[position] for position in options.wanted(list(names.values()))]
        check_size(self.meta.number_rows or 0, len(wanted))
        frame, left_out = self.respondents(self.load(usecols=None if options.columns is None else wanted)[0])
        columns = each_column(lambda name: self._column(name, frame[name]), wanted, len(frame))
        return Survey.of(columns, weight, [*notes, *left_out]).weighted(**roles)

    def respondents(self, frame: pd.DataFrame) -> tuple[pd.DataFrame, list[Note]]:
        """The rows that are no tests, and a note of the others."""
        return frame, []

    def clock(self, display_format: str) -> Clock | None:
        """How the numbers under this format count time, if they do."""
        return next((clock for start, clock in self.clocks.items() if re.match(start, display_format)), None)

    def labels(self, name: str, cells: pd.Series) -> dict[Code, str]:
        """A variable's value labels."""
        return {as_code(code): text for code, text in self.meta.variable_value_labels.get(name, {}).items() if text}

    def understood(self, column: Column) -> Column:
        """The column with all that is inferred about it."""
        return inferred(column)

    def details(self, name: str) -> dict[str, Any]:
        """What else the program's writer needs to write the variable back."""
        return {}

    def _column(self, name: str, cells: pd.Series) -> Column:
        meta, extra = self.meta, (self.extras or {}).get(name, {})
        ends = [(found["lo"], found["hi"]) for found in meta.missing_ranges.get(name, [])]
        measure = meta.variable_measure.get(name, "unknown")
        variable = Variable(
            name,
            "scale" if measure == "unknown" else measure,
            meta.column_names_to_labels[name] or "",
            labels=self.labels(name, cells),
            missing=tuple(as_code(low) for low, high in ends if low == high),
            missing_ranges=tuple(as_range(low, high) for low, high in ends if low != high),
        )
        shape, letters = meta.original_variable_types.get(name) or "", dict[float, str]()
        if meta.readstat_variable_types[name] == "string":  # which is never empty, so a blank one stands for that
            column = Column(name, cells.mask(cells == "").values, variable)
        else:
            column, letters = _with_letters_as_codes(variable, cells, extra.get("letters"))
        declared = column.variable
        if not column.is_numeric:
            labels = {code: label for code, label in declared.labels.items() if code != ""}
            column = column.changed(measure="nominal", labels=labels, missing=tuple(filter(None, declared.missing)))
            column = column if self.extras is None else column.changed(measure=declared.measure)
        elif clock := self.clock(shape):
            column = _as_times(column, clock)
        column = self.understood(column) if self.extras is None else extras.restored(column, extra)
        if self.extras is not None and not column.is_time:
            declared = _as_the_user_had_it(declared, column.variable, extra)
        own_measure = measure if self.program == "SPSS" else ""
        column.stored = Stored(declared, column.variable, self.program, own_measure, shape, letters, self.details(name))
        return column


class Undecodable(Error):
    """A file's text is not in the encoding that was tried."""


def iconv_name(encoding: str | None) -> str | None:
    """An encoding's name as pyreadstat's converter spells it."""
    return encoding and codecs.lookup(encoding).name.replace("_", "-")


def likeliest_encoding(path: Path, read: Callable[..., Any]) -> str:
    """The encoding of a file that names none, judged by its labels and strings."""
    file = Dictionary(path, read, encoding="iso-8859-1")  # which keeps every byte
    meta = file.meta
    texts = [*meta.column_names, *filter(None, meta.column_labels)]
    texts += [label for labels in meta.value_labels.values() for label in labels.values()]
    if strings := [name for name, kind in meta.readstat_variable_types.items() if kind == "string"]:
        texts += [text for _, cells in file.load(usecols=strings)[0].items() for text in cells.dropna().unique()]
    return encoding_of("\n".join(texts).encode("iso-8859-1") + b"\n")


def spare_code(numbers: np.ndarray) -> int:
    """A round number below all of these, down from which codes can be given to kinds of missing."""
    lowest = -np.nanmin(numbers, initial=0)
    return next(-9 * 10**power for power in range(3, 310) if 9 * 10**power > lowest or not np.isfinite(lowest))


def _with_letters_as_codes(
    variable: Variable, cells: pd.Series, known: dict[str, float] | None
) -> tuple[Column, dict[float, str]]:
    """Stata's and SAS's missing values .a to .z as the labelled missing codes -9001 to -9026, or as `known`."""
    numbers = pd.to_numeric(cells, errors="coerce").to_numpy(float)
    is_letter = np.isnan(numbers) & cells.notna().to_numpy()
    used = sorted({*cells[is_letter], *(code for code in variable.labels if isinstance(code, str))})
    if not used:
        return Column(variable.name, numbers, variable), {}
    first = spare_code(numbers) - 1
    codes = {letter: (known or {}).get(letter, first - LETTERS.index(letter.lower())) for letter in used}
    numbers = np.where(is_letter, cells.map(codes).to_numpy(float), numbers)
    labels = {code: label for code, label in variable.labels.items() if code not in codes}
    if known is None:
        labels |= {code: variable.labels.get(letter, f".{letter}") for letter, code in codes.items()}
        variable = replace(variable, missing=tuple(codes.values()))
    column = Column(variable.name, numbers, replace(variable, labels=labels))
    return column, {code: str(letter).lower() for letter, code in codes.items()}


def _as_the_user_had_it(declared: Variable, restored: Variable, extra: extras.Extra) -> Variable:
    """In a file that dtnb wrote, the declarations that the format had to cut short are whole again."""
    missing = tuple(code for code in restored.missing if code not in restored.undeclared)
    is_cut = "labels" in extra and not extra.get("labels_inferred")
    labels = restored.labels if is_cut else declared.labels
    return replace(declared, labels=labels, missing=missing if "missing" in extra else declared.missing)


def _as_times(column: Column, clock: Clock) -> Column:
    numbers = column.numbers(column.variable)
    times = clock.times(numbers)
    impossible = int((np.isnat(times) & ~np.isnan(numbers)).sum())
    notes = (CellNote.IMPOSSIBLE_DATES(n=impossible),) if impossible else ()
    timed = Column(column.name, pd.array(times), Variable(column.name, "scale", column.variable.label, notes=notes))
    timed.written = column.codes
    return timed
