"""From a column of strings to numbers, dates or answers. The work is done on its distinct texts."""

import unicodedata
from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dtnb.survey.column import Column
from dtnb.survey.infer import screening
from dtnb.survey.infer.ordering import scale_order
from dtnb.survey.infer.wording import fold, is_no_number, listed, spelling, unguarded
from dtnb.survey.io.dates import CLOCK, DATE, typed_dates
from dtnb.survey.io.numbers import EMPTY, NULL, has_match, plain_numbers, typed_numbers
from dtnb.survey.limits import MOST_LEVELS
from dtnb.survey.variable import Measure, Variable

MANY_NUMBERS = 12  # more than a rating scale has
NOWHERE = pa.scalar(-1, pa.int32())


class TextCells(NamedTuple):
    """A column as each row's place among some texts, which may repeat."""

    places: np.ndarray
    texts: pa.Array


class Answers(Column):
    """A column of text, which is spelt out row by row only if its `codes` are asked for."""

    is_numeric = is_time = False

    def __init__(self, cells: TextCells, found: list, variable: Variable) -> None:
        self.name, self.variable, self.distinct, self._cells = variable.name, variable, (cells.places, found), cells

    @cached_property
    def codes(self) -> Any:
        """Each row's text."""
        places, texts = self._cells
        return pd.array(texts.take(pa.array(places, mask=places < 0)), "str")

    def changed(self, **fields: Any) -> Column:
        """The same texts under an altered Variable."""
        return Answers(self._cells, self.distinct[1], replace(self.variable, **fields))


def typed(name: str, cells: TextCells, mark: str | None, is_certain: bool) -> Column:
    """A column of whatever the cells hold. `mark` is the file's decimal mark."""
    if mark == "." and (values := plain_numbers(cells.texts)) is not None:
        return _column(name, _by_row(values, cells.places), "scale")
    texts = Texts(name, cells)
    return texts.numbers(mark, is_certain) or texts.dates() or texts.flags() or texts.answers()


class Texts:
    """A column's distinct texts, without stray spaces, and each row's place among them (-1 if blank)."""

    def __init__(self, name: str, cells: TextCells) -> None:
        self._name, self._places = name, cells.places
        clean = pc.utf8_trim(pc.utf8_trim_whitespace(cells.texts), "\0\u200b\ufeff")
        is_ascii = not pc.string_is_ascii(clean).false_count
        if not is_ascii or pc.starts_with(clean, "'").true_count:
            clean = pa.array([t and unguarded(unicodedata.normalize("NFC", t)) for t in clean.to_pylist()], clean.type)
        self._respell(clean)
        self._has_digits = has_match(self._texts, r"\d" if is_ascii else r"\pN")  # the second is slow to compile

    def numbers(self, mark: str | None, is_certain: bool) -> Column | None:
        """Numbers, if that is all there is. Many numbers with a few words among them are set aside."""
        if len(self._texts) and not self._has_digits:
            return None
        values, note = typed_numbers(self._name, self._texts, mark, is_certain)
        rest = self._texts.filter(np.isnan(values))
        n_numbers = len(values) - len(rest)
        if len(values) and (not n_numbers or len(rest) > max(20, n_numbers / 4)):
            return None
        words = sorted(rest.to_pylist())
        if not (strays := [word for word in words if not _marks_a_gap(word, n_numbers)]):
            column = _column(self._name, _by_row(values, self._places), "scale", note, _gaps(words))
            if note or words:
                column.written = pd.Categorical.from_codes(self._places, pd.array(self._texts, "str"))
            return column
        answered = [text for text in self._texts[:1000].to_pylist() if not is_no_number(text)]
        if n_numbers <= max(MANY_NUMBERS, 3 * len(strays)) or (n_numbers < 200 and scale_order(answered)):
            return None
        cure = f"Not numbers: {listed(strays)}. Correct them, or use declare(measure='scale', missing=[...])."
        return self.answers().noting(cure, set_aside=screening.MIXED)

    def dates(self) -> Column | None:
        """Dates, or text that is set aside as such if it cannot be read as dates for certain."""
        if not self._has_digits:
            return None
        if len(self._texts) > 24 and pc.all(pc.match_substring_regex(self._texts, f"^{CLOCK}$")).as_py():
            return self.answers().changed(set_aside=screening.TIME)
        fits = pc.match_substring_regex(self._texts, DATE)
        rest = self._texts.filter(pc.invert(fits))
        if len(rest) > 10 or len(rest) == len(fits) or not all(map(is_no_number, rest.to_pylist())):
            return None
        if (times := typed_dates(pc.if_else(fits, self._texts, None))) is not None:
            dates = times.array.take(self._places, allow_fill=True)
            return _column(self._name, dates, "scale", _gaps(sorted(rest.to_pylist())))
        note = "Kept as text: the order of day and month is unclear, or a date is impossible."
        return self.answers().noting(note, set_aside=screening.TIME)

    def flags(self) -> Column | None:
        """True and false."""
        words = [fold(text) for text in self._texts[:10].to_pylist()]
        if len(words) < len(self._texts) or not set(words) <= {"true", "false"}:
            return None
        flags, blank = np.array([word == "true" for word in words]).take(self._places), self._places < 0
        return _column(self._name, pd.arrays.BooleanArray(flags, blank) if blank.any() else flags, "nominal")

    def answers(self) -> Column:
        """Text, with the spellings of one answer merged into the commonest."""
        merged = self._merge() if len(self._texts) <= MOST_LEVELS else []
        variable = Variable(self._name, "nominal", notes=(f"Spellings merged: {listed(merged)}.",) * bool(merged))
        return Answers(TextCells(self._places, self._texts), self._texts.to_pylist(), variable)

    def _merge(self) -> list[str]:
        """Merge texts that differ in case, spacing or a last full stop, and return those that gave way."""
        texts, spellings = self._texts.to_pylist(), defaultdict(list)
        for text in texts:
            spellings[spelling(text)].append(text)
        if len(spellings) == len(texts):
            return []
        counts = dict(zip(texts, np.bincount(self._places + 1)[1:], strict=True))

        def preference(text: str) -> tuple:
            return -counts[text], not text[0].isupper(), len(text), text.swapcase()

        kept = {text: best for group in spellings.values() for best in [min(group, key=preference)] for text in group}
        self._respell(pa.array([kept[text] for text in texts], self._texts.type))
        return sorted(text for text in texts if kept[text] != text)

    def _respell(self, texts: pa.Array) -> None:
        """Put these in place of the texts. Some may be the same, empty or null."""
        distinct = pc.if_else(pc.equal(texts, EMPTY), NULL, texts).dictionary_encode()
        self._texts = distinct.dictionary
        places = np.append(pc.coalesce(distinct.indices, NOWHERE).to_numpy(), -1)
        self._places = places.astype(np.min_scalar_type(-1 - len(self._texts))).take(self._places)


def _by_row(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Each row's number. Arrow's memory is much quicker to come by than NumPy's."""
    if places.min(initial=0) < 0:
        values, places = np.append(np.nan, values), places + 1
    return pc.take(values, places, boundscheck=False).to_numpy()


def _marks_a_gap(text: str, n_numbers: int) -> bool:
    """Among a few numbers "None" is the answer 0, and among many it is Python's word for nothing."""
    is_infinite = fold(text).lstrip("+-") in ("inf", "infinity")
    return is_no_number(text) or is_infinite or (text == "None" and n_numbers > MANY_NUMBERS)


def _gaps(words: list[str]) -> str:
    return f"Read as missing: {listed(words)}." * bool(words)


def _column(name: str, codes: Any, measure: Measure, *notes: str) -> Column:
    return Column(name, codes, Variable(name, measure, notes=tuple(filter(None, notes))))
