"""A survey's columns as the floats and strings that SPSS and Stata files hold."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dtnb.errors import Error
from dtnb.survey.column import Column
from dtnb.survey.declaring import with_levels
from dtnb.survey.io.labelled import extras
from dtnb.survey.io.labelled.dictionary import Clock, spare_code
from dtnb.survey.io.stored import declared, stored_of
from dtnb.survey.survey import Survey
from dtnb.survey.variable import Code, Variable


class Storable(NamedTuple):
    """A column on its way into a file."""

    original: Column
    column: Column
    """The same as floats or strings, with all that dtnb is to get back."""
    declared: Variable
    """The part of that which other programs are to see."""
    format: str
    """The display format that it came with, if it came from the same program."""

    def lost(self, survey: Survey, stored: Variable) -> extras.Extra:
        """What has to be kept beside a file whose dictionary says `stored`."""
        as_read = with_levels(self.column.described(stored)).variable
        extra = extras.lost(survey, self.column.variable, as_read)
        if self.original.is_time:
            return {key: extra[key] for key in ("name", "label", "set_aside") if key in extra}
        return extra | {"labels_inferred": True} if self.declared.labels != self.column.variable.labels else extra


def storable(column: Column, labels: bool, program: str, clock: Clock) -> Storable:
    """With `labels`, words become labelled codes where a statistics program would be the better for it."""
    stored, said = stored_of(column), declared(column)
    own_format = stored.format if stored.program == program else ""
    if column.is_time:
        if own_format and column.written is not None and stored.declared:
            as_it_came = replace(stored.declared, name=column.name, label=said.label)
            return Storable(column, Column(column.name, column.written, column.variable), as_it_came, own_format)
        variable = replace(column.variable, measure="scale", levels=())
        return Storable(column, Column(column.name, _counted(column, clock), variable), variable, "")
    if column.is_numeric:
        plain = Column(column.name, _floats(column), column.variable)
        if labels and column.written is not None:
            plain = _with_words_as_codes(plain, column.written)
    elif not any(isinstance(code, str) for code in (*column.distinct[1], *column.variable.levels)):
        places, found = column.distinct
        is_blank_text = stored.program and not found
        codes = np.array([*found, None], object if is_blank_text else float).take(places)
        plain = Column(column.name, codes, column.variable)
    elif labels and column.variable.measure == "ordinal" and not stored.program:
        plain = _as_steps(column)
    else:
        places, found = column.distinct
        texts = np.array([*map(str, found), None], object).take(places)
        plain = Column(column.name, texts, _recoded(column.variable, str))
    if plain.variable is not column.variable:
        plain.stored = column.stored if stored.program else None
        said = declared(plain)
    return Storable(column, plain, said, own_format)


def has_clock_times(column: Column) -> bool:
    """Whether a column of dates needs more than the day."""
    return bool(np.nansum(_counted(column, Clock(1, np.datetime64("1970-01-01"))) % 86400))


def _counted(column: Column, clock: Clock) -> np.ndarray:
    times = pd.Series(column.codes.to_timestamp() if isinstance(column.codes.dtype, pd.PeriodDtype) else column.codes)
    spans = times.to_numpy() if times.dtype.kind == "m" else times.dt.tz_localize(None).to_numpy("M8[us]") - clock.epoch
    return spans / np.timedelta64(round(1e6 * clock.unit), "us")


def _floats(column: Column) -> np.ndarray:
    codes = column.codes
    if codes.dtype.kind in "iu" and max(-int(codes.min(initial=0)), int(codes.max(initial=0))) > 2**53:
        raise Error(f"{column.name!r} has more digits than the format keeps. Assign it as text, with .astype(str).")
    return np.where(np.isfinite(codes), codes, np.nan).astype(float)


def _with_words_as_codes(column: Column, written: object) -> Column:
    """Words that stood among the numbers, such as "Refused", as labelled missing codes."""
    places, texts = Column("", written).distinct
    is_word = np.isnan(column.codes) & (places >= 0)
    words = sorted(np.unique(places[is_word]).tolist(), key=lambda place: str(texts[place]))
    if not words:
        return column
    variable, first, table = column.variable, spare_code(column.codes) - 1, np.zeros(len(texts))
    table[words] = range(first, first - len(words), -1)
    labels: dict[Code, str] = {int(table[place]): str(texts[place]) for place in words}
    variable = replace(variable, labels={**variable.labels, **labels}, missing=(*variable.missing, *labels))
    return Column(column.name, np.where(is_word, table.take(places), column.codes), variable)


def _as_steps(column: Column) -> Column:
    """An ordered scale of words as the codes 1, 2, 3 and so on, so that no program sorts it by the alphabet."""
    was = column.variable
    number = {code: step for step, code in enumerate([*was.levels, *was.missing], 1)}
    shown = {**was.labels, **dict(zip(was.levels, was.answers, strict=True))}
    labels: dict[Code, str] = {step: str(shown.get(code, code)) for code, step in number.items()}
    places, found = column.distinct
    codes = np.array([*map(number.get, found), None], float).take(places)
    return Column(column.name, codes, replace(_recoded(was, number.get), labels=labels))


def _recoded(variable: Variable, new: Callable[[Code], Any]) -> Variable:
    """The Variable of text, with another code in place of each."""
    fields: dict[str, Any] = {
        key: tuple(map(new, getattr(variable, key))) for key in ("levels", "missing", "undeclared", "off_scale")
    }
    labels = {new(code): label for code, label in variable.labels.items()}
    focus = None if variable.focus is None else new(variable.focus)
    return replace(variable, labels=labels, focus=focus, missing_ranges=(), **fields)
