"""From a column of strings to numbers, dates or answers. The work is done on its distinct texts."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cached_property
from itertools import filterfalse
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from dtnb.survey.column import Column
from dtnb.survey.infer.ordering import scale_order
from dtnb.survey.infer.screening import suggested_by
from dtnb.survey.infer.strays import are_strays
from dtnb.survey.infer.wording import fold, is_no_number, spelling, unguarded
from dtnb.survey.io.notes import CellNote
from dtnb.survey.io.stored import Stored
from dtnb.survey.io.tables.amounts import Decimal, amounts_of, are_lists, plain_numbers
from dtnb.survey.io.tables.dates import CLOCK, DATE, typed_dates
from dtnb.survey.limits import MOST_LEVELS
from dtnb.survey.notes import Note, Remark, SetAside
from dtnb.survey.numbers import Amount, parse_number
from dtnb.survey.variable import Measure, Variable

MANY_NUMBERS = 12  # more than a rating scale has
MANY_TEXTS = 20  # from here on, Arrow converts numbers sooner than Python does
STARTS_AS_A_NUMBER = re.compile(r"\D{0,10}\d").match
LONGEST_OPTION = 150  # characters. What is longer was typed

# How R, SPSS, Excel, pandas, Stata, SAS and databases write that a cell has no value.
NO_VALUE = frozenset(
    ["NA", "#NULL!", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "nan", "NaN", "NaT", "<NA>", ".", "NULL", "null", r"\N"]
)
PLACE_CODE = re.compile("(?!NO|SI|JA|OK)[A-Z]{2}|EMEA|APAC|LATAM")


class TextCells(NamedTuple):
    """A column as each row's place among some texts, which may repeat."""

    places: np.ndarray
    texts: pa.Array

    def take(self, rows: np.ndarray) -> "TextCells":
        """Some of the rows, with only their texts."""
        used, places = np.unique(self.places[rows], return_inverse=True)
        return TextCells(places, self.texts.take(used))

    def mapped(self, change: Callable[[str], str]) -> "TextCells":
        """The column with each text changed."""
        return TextCells(self.places, pa.array(map(change, self.texts.to_pylist()), self.texts.type))


class Answers(Column):
    """A column of text, which is spelt out row by row only if its `codes` are asked for."""

    is_numeric = is_time = False

    def __init__(self, distinct: tuple[np.ndarray, list], variable: Variable) -> None:
        self.name, self.variable, self.distinct = variable.name, variable, distinct

    @cached_property
    def codes(self) -> Any:
        """Each row's text."""
        places, texts = self.distinct
        return pd.api.extensions.take(pd.Series(texts).values, places, allow_fill=True)


def typed(name: str, cells: TextCells, decimal: Decimal, gaps: Collection[str], merge: bool) -> Column:
    """A column of whatever the cells hold. `gaps` are the texts by which its platform means no answer."""
    if decimal.mark == "." and len(cells.texts) > MANY_TEXTS:
        values = plain_numbers(cells.texts)
        if values is not None and not any(parse_number(gap) in values for gap in gaps):
            return _column(name, _by_row(values, cells.places), "scale", [])
    texts = Texts(name, cells)
    texts.blank(gaps)
    return texts.dates() or texts.numbers(decimal) or texts.flags() or texts.answers(merge)


class Texts:
    """A column's distinct texts, without stray spaces, and each row's place among them (-1 if blank)."""

    def __init__(self, name: str, cells: TextCells) -> None:
        self._name, self._places, self._blanked = name, cells.places, list[str]()
        self._respell([_tidied(text) if text else "" for text in cells.texts.to_pylist()])

    def blank(self, gaps: Collection[str]) -> None:
        """Empty the cells that only say that they have no value. Among codes of places, NA is one too."""
        found = NO_VALUE.union(gaps).intersection(self._texts)
        if "NA" in found and _are_places([text for text in self._texts if text not in found]):
            found -= {"NA"}
        if found:
            self._blanked = sorted(found)
            self._respell(["" if text in found else text for text in self._texts])

    def numbers(self, decimal: Decimal) -> Column | None:
        """Numbers, if the rest are gaps or a few slips. Many numbers with more words among them are set aside."""
        texts = self._texts
        if texts and (_are_too_few(len(list(filter(STARTS_AS_A_NUMBER, texts))), len(texts)) or self._are_codes()):
            return None
        if are_lists(self._name, texts, decimal):
            return self.answers().changed(joint=",")
        amounts = amounts_of(self._name, texts, decimal)
        words = sorted(text for text, amount in zip(texts, amounts, strict=True) if amount is None)
        n_numbers = len(texts) - len(words)
        if texts and _are_too_few(n_numbers, len(texts)):
            return None
        if not (strays := [word for word in words if not _marks_a_gap(word, n_numbers)]):
            return self._as_numbers(amounts, words, [])
        if suggested_by(self._name) is SetAside.ID:
            return None
        if n_numbers < 200 and scale_order([text for text in texts if not is_no_number(text)]):
            return None
        rows = self._rows()
        if are_strays({word: rows[word] for word in strays}, sum(rows.values()) - sum(map(rows.__getitem__, words))):
            return self._as_numbers(amounts, [word for word in words if word not in strays], strays)
        if n_numbers <= max(MANY_NUMBERS, 3 * len(strays)):
            return None
        return self.answers().noting(Remark.NOT_NUMBERS(cells=strays), set_aside=SetAside.MIXED)

    def dates(self) -> Column | None:
        """Dates, or text that is set aside as such if it cannot be read as dates for certain."""
        texts = self._texts
        if not any(map(STARTS_AS_A_NUMBER, texts[:11])):
            return None
        if len(texts) > 24 and all(map(CLOCK.fullmatch, texts)):
            return self.answers().changed(set_aside=SetAside.TIME)
        if not any(map(DATE.match, texts[:11])):
            return None
        rest = sorted(filterfalse(DATE.match, texts))
        if len(rest) > 10 or not all(map(is_no_number, rest)):
            return None
        if (times := typed_dates(["" if text in rest else text for text in texts])) is None:
            return self.answers().noting(CellNote.UNCLEAR_DATES(), set_aside=SetAside.TIME)
        return _column(self._name, times.array.take(self._places, allow_fill=True), "scale", self._gaps(rest))

    def flags(self) -> Column | None:
        """True and false."""
        if not all(len(text) < 6 and text.lower() in ("true", "false") for text in self._texts):
            return None
        flags = np.array([text.lower() == "true" for text in self._texts]).take(self._places)
        blank = self._places < 0
        codes = pd.arrays.BooleanArray(flags, blank) if blank.any() else flags
        return _column(self._name, codes, "nominal", self._gaps([]))

    def answers(self, merge: bool = True) -> Column:
        """Text, in which the spellings of one answer `merge` into the commonest."""
        notes = self._gaps([])
        if merge and len(self._texts) <= MOST_LEVELS and (merged := self._merge()):
            notes.append(CellNote.SPELLINGS(cells=merged))
        return Answers((self._places, self._texts), Variable(self._name, "nominal", notes=tuple(notes)))

    def _as_numbers(self, amounts: list[Amount | None], gaps: list[str], strays: list[str]) -> Column:
        notes = self._gaps(gaps)
        if strays:
            notes.append(Remark.STRAYS(cells=strays))
        pairs = zip(self._texts, amounts, strict=True)
        dressed = [(text, amount) for text, amount in pairs if amount and not _is_bare(text, amount.number)]
        if dressed:
            text, amount = max(dressed)
            notes.append(CellNote.NUMBERS(cell=text, number=amount.number))
        values = np.array([amount.number if amount else np.nan for amount in amounts])
        column = _column(self._name, _by_row(values, self._places), "scale", notes)
        if dressed or gaps or strays:
            column.written = pd.Categorical.from_codes(self._places, pd.Index(self._texts))
        if any(amount.unit == "%" for _, amount in dressed):
            column.stored = Stored(is_percent=True)
        return column

    def _are_codes(self) -> bool:
        """Whether there are zeros in front that mean something, as in 007 or in a column of 01, 02 and 10."""
        padded = [text for text in self._texts if len(text) > 1 and text[0] == "0" and text.isdecimal()]
        if not padded or max(map(len, padded)) > 2:
            return bool(padded)
        rows = self._rows()
        return not are_strays({text: rows[text] for text in padded}, sum(rows.values()))

    def _gaps(self, words: list[str]) -> list[Note]:
        cells = [*self._blanked, *words]
        return [CellNote.MISSING(cells=cells)] if cells else []

    def _rows(self) -> dict[str, int]:
        """How many rows hold each text."""
        return dict(zip(self._texts, np.bincount(self._places + 1)[1:].tolist(), strict=True))

    def _merge(self) -> list[str]:
        """Merge texts that differ in case, spacing or a last full stop, and return those that gave way."""
        texts, spellings = self._texts, defaultdict(list)
        for text in texts:
            spellings[spelling(text) if len(text) < LONGEST_OPTION else text].append(text)
        if len(spellings) == len(texts):
            return []
        rows = self._rows()

        def preference(text: str) -> tuple:
            return -rows[text], not text[0].isupper(), len(text), text.swapcase()

        kept = {text: best for group in spellings.values() for best in [min(group, key=preference)] for text in group}
        self._respell([kept[text] for text in texts])
        return sorted(text for text in texts if kept[text] != text)

    def _respell(self, texts: list[str]) -> None:
        """Put these in place of the texts. Some may be the same, or empty."""
        place = {"": -1}
        places = [place.setdefault(text, len(place) - 1) for text in texts]
        self._texts = list(place)[1:]
        self._places = np.array([*places, -1], np.min_scalar_type(-len(place))).take(self._places)


def _tidied(text: str) -> str:
    """Without the spaces around it, the apostrophe that guards a formula, and accents that stand apart."""
    text = text.strip().strip("\0\u200b\ufeff")
    return unicodedata.normalize("NFC", unguarded(text) if text[:1] == "'" else text)


def _are_places(texts: list[str]) -> bool:
    return 2 * sum(map(bool, map(PLACE_CODE.fullmatch, texts))) > len(texts)


def _by_row(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Each row's number, or NaN."""
    return (np.append(values, np.nan) if places.min(initial=0) < 0 else values).take(places)


def _are_too_few(n_numbers: int, n_texts: int) -> bool:
    return not n_numbers or n_texts - n_numbers > max(20, n_numbers / 4)


def _is_bare(text: str, number: float) -> bool:
    """Whether any program would read the text as that number."""
    try:
        return float(text) == number
    except ValueError:
        return False


def _marks_a_gap(text: str, n_numbers: int) -> bool:
    """Among a few numbers "None" is the answer 0, and among many it is Python's word for nothing."""
    is_infinite = fold(text).lstrip("+-") in ("inf", "infinity")
    return is_no_number(text) or is_infinite or (text == "None" and n_numbers > MANY_NUMBERS)


def _column(name: str, codes: Any, measure: Measure, notes: list[Note]) -> Column:
    return Column(name, codes, Variable(name, measure, notes=tuple(notes)))
