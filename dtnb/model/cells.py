"""The predictors' values, packed for kernels."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dtnb.compiled import inlined, kernel, prefetch, unsigned
from dtnb.survey import Variable
from dtnb.threads import each

MISSING = np.inf  # unlike NaN it sorts last quickly and equals itself
BYTE_VALUES = 255  # a byte holds 0 for missing, or 1 + a whole number below this


class Cells(NamedTuple):
    """Levels' positions and scales' numbers. Most survey columns fit a byte, and a row of them a cache line."""

    narrow: np.ndarray
    """uint8 [row, column], laid out by column until `by_rows`."""
    wide: np.ndarray
    """float64 [column, row]."""
    place: np.ndarray
    """int64 [predictor]: its column in `narrow`, or the complement (~) of its column in `wide`."""
    is_scale: np.ndarray
    """bool [predictor]."""

    @classmethod
    def of(cls, predictors: Sequence[Variable], values: Mapping[int, np.ndarray], rows: int) -> "Cells":
        """Pack `values`, which are keyed by predictor and may leave out those that will not be read."""
        is_scale = np.array([variable.is_scale for variable in predictors], bool)
        keys, size = list(values), rows * len(values)
        columns = np.empty((len(keys), rows), np.uint8)
        fits = each(lambda i: _to_bytes(predictors[keys[i]], values[keys[i]], columns[i]), range(len(keys)), size)
        kept = [i for i, fit in enumerate(fits) if fit]
        spilled = [key for key, fit in zip(keys, fits, strict=True) if not fit]
        wide = np.empty((len(spilled), rows))
        each(lambda i: _to_numbers(is_scale[spilled[i]], values[spilled[i]], wide[i]), range(len(wide)), size)
        place = np.zeros(len(predictors), np.int64)
        place[[keys[i] for i in kept] + spilled] = [*range(len(kept)), *range(-1, ~len(spilled), -1)]
        return cls((columns[kept] if spilled else columns).T, wide, place, is_scale)

    def column(self, predictor: int) -> np.ndarray:
        """One predictor's numbers or levels' positions, as floats with NaN for missing."""
        if (place := self.place[predictor]) < 0:
            return np.where(self.wide[~place] == MISSING, np.nan, self.wide[~place])
        return np.where(self.narrow[:, place], self.narrow[:, place] - 1.0, np.nan)

    def digests(self) -> np.ndarray:
        """A hash of each row, by which rows can be put in an order that depends only on their contents."""
        digests = np.empty(len(self.narrow), np.uint64)
        _digest(self, np.empty(1), digests)
        return digests

    def hold_small_integers(self) -> np.ndarray:
        """Whether each predictor is a scale of whole numbers from 0 to 999, such as a rating or an age."""
        found = self.is_scale & (self.place >= 0)
        for predictor in np.flatnonzero(self.is_scale & ~found):
            numbers = self.wide[~self.place[predictor]]
            found[predictor] = _are_small_integers(numbers[:100]) and _are_small_integers(numbers)
        return found

    def take(self, rows: np.ndarray) -> "Cells":
        """The rows at these positions."""
        return self._replace(narrow=self.narrow.take(rows, axis=0), wide=self.wide.take(rows, axis=1))

    def by_rows(self) -> "Cells":
        """The same cells with each row's bytes side by side, for work that visits rows in any order."""
        return self._replace(narrow=by_rows(self.narrow.T))


@inlined
def value_at(cells: Cells, row: int, place: int) -> float:
    """One cell: a level's position, a number, or MISSING."""
    if place < 0:
        return cells.wide[~place, unsigned(row)]
    byte = cells.narrow[unsigned(row), place]
    return byte - 1.0 if byte else MISSING


@inlined
def expect(cells: Cells, row: int, place: int) -> None:
    """Say that a cell of cells `by_rows` is about to be read."""
    if place < 0:
        prefetch(cells.wide, ~place * cells.wide.shape[1] + row)
    else:
        prefetch(cells.narrow, row * cells.narrow.shape[1] + place)


def by_rows(columns: np.ndarray) -> np.ndarray:
    """Bytes turned from [column, row] to [row, column], with the last column repeated up to a multiple of eight."""
    words, step = np.empty((columns.shape[1], -(-len(columns) // 8)), np.uint64), 2**15
    each(lambda top: _transpose(columns, top, words[top : top + step]), range(0, len(words), step), columns.size)
    return words.view(np.uint8)


@kernel
def _transpose(columns: np.ndarray, top: int, words: np.ndarray) -> None:
    for start in range(0, len(words), 512):  # a block of rows stays in the cache while it is filled
        block = words[start : start + 512]
        for j in range(words.shape[1]):
            for i in range(len(block)):
                word, row = unsigned(0), unsigned(top + start + i)
                for byte in range(8):
                    word |= unsigned(columns[unsigned(min(8 * j + byte, len(columns) - 1)), row]) << unsigned(8 * byte)
                block[unsigned(i), unsigned(j)] = word


def _to_bytes(variable: Variable, values: np.ndarray, out: np.ndarray) -> bool:
    """Fill `out`, or tell that the column does not fit."""
    if values.dtype.kind == "f":
        numbers = np.ascontiguousarray(values, np.float64).view()
        numbers.flags.writeable = False  # pandas' arrays are read-only; one kind of array is one compilation
        return _whole_numbers_to_bytes(numbers, out)
    np.add(values, 1, out=out, dtype=np.uint8, casting="unsafe")
    if variable.is_scale:
        return bool(values.min(initial=0) >= 0 and values.max(initial=0) < BYTE_VALUES)
    return len(variable.levels) <= BYTE_VALUES


@kernel
def _whole_numbers_to_bytes(numbers: np.ndarray, out: np.ndarray) -> bool:
    for start in range(0, len(numbers), 1024):  # no early exit within a block, so that it vectorises
        block, written, misfits = numbers[start : start + 1024], out[start:], 0
        for i in range(len(block)):
            whole = np.int32(block[i] if 0 <= block[i] < BYTE_VALUES else -1.0)
            written[i] = whole + 1
            misfits += (abs(block[i]) < MISSING) & ((whole < 0) | (whole != block[i]))
        if misfits:
            return False
    return True


def _are_small_integers(numbers: np.ndarray) -> bool:
    return bool(((numbers == MISSING) | ((numbers == numbers.round()) & (numbers >= 0) & (numbers < 1000))).all())


def _to_numbers(is_scale: bool, values: np.ndarray, out: np.ndarray) -> None:
    out[:] = values
    out[~np.isfinite(out) if is_scale else values < 0] = MISSING


@kernel
def _digest(cells: Cells, number: np.ndarray, digests: np.ndarray) -> None:
    """Hash each row's predictors, however they are stored. `number` is scratch space."""
    bits = number.view(np.uint64)
    for row in range(len(digests)):
        digest = np.uint64(0)
        for place in cells.place:
            number[0] = value_at(cells, row, place) + 0.0  # the sum turns -0 into 0
            digest = (digest ^ bits[0]) * np.uint64(0x9E3779B97F4A7C15)
            digest = (digest ^ (digest >> np.uint64(29))) + np.uint64(1)
        digests[row] = digest
