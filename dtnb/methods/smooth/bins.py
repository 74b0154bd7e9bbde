"""Predictors reduced to a few bins each, so that totals by bin are one product of matrices."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dtnb.survey import Variable

MOST_STEPS = 32  # bins of a scale or an ordinal
MOST_LEVELS = 60  # bins of a nominal; its rarest answers share one
MOST_BINS = 4_000  # of all the predictors together, unless that would leave each fewer than FEWEST_BINS
FEWEST_BINS = 6


@dataclass(frozen=True, eq=False)
class Bins:
    """Each predictor's bins: first its ordered steps, if any, and then unordered answers and missing.

    Tables are laid out [..., predictor, bin], padded with empty bins to the widest predictor.
    """

    codes: np.ndarray
    """uint8 [predictor, row]: the bin."""
    values: np.ndarray
    """[predictor, bin]: a step's typical number or level; NaN for any other bin."""

    @classmethod
    def of(cls, variables: Sequence[Variable], columns: Iterable[np.ndarray], counts: np.ndarray) -> "Bins":
        """Bin columns of numbers or of levels' positions, in which NaN is missing."""
        room = _room(variables)
        binned = [_binned(variable, column, counts, room) for variable, column in zip(variables, columns, strict=True)]
        codes = np.array([codes for codes, _ in binned], np.uint8)
        values = np.full((len(binned), int(codes.max()) + 1), np.nan)
        for row, (_, steps) in zip(values, binned, strict=True):
            row[: len(steps)] = steps
        return cls(codes, values)

    def take(self, rows: np.ndarray) -> "Bins":
        """The same bins for some of the rows."""
        return replace(self, codes=self.codes[:, rows])

    @cached_property
    def is_step(self) -> np.ndarray:
        """[predictor, bin]: whether the bin has a place in an order."""
        return ~np.isnan(self.values)

    @cached_property
    def is_used(self) -> np.ndarray:
        """[predictor, bin]: whether the bin is more than padding."""
        return np.arange(self.values.shape[1]) <= self.codes.max(axis=1, keepdims=True)

    @cached_property
    def _indicators(self) -> np.ndarray:
        """[used bin, row]: 1 where the row is in the bin."""
        predictor, code = np.nonzero(self.is_used)
        return (self.codes[predictor] == code[:, None].astype(np.uint8)).astype(np.float32)

    def totals(self, by_row: np.ndarray) -> np.ndarray:
        """From [..., row] to the total in each bin."""
        table = np.zeros((*by_row.shape[:-1], *self.values.shape))
        table[..., self.is_used] = _exact_product(by_row, self._indicators.T)
        return table

    def look_up(self, table: np.ndarray) -> np.ndarray:
        """From a table to [..., row]: the sum, over the predictors, of the entry for the row's bin."""
        return _exact_product(table[..., self.is_used], self._indicators)


def count_bins(variables: Sequence[Variable]) -> int:
    """The most bins that these predictors will have together."""
    room = _room(variables)
    return sum(min(_wanted(variable), room) for variable in variables)


def _wanted(variable: Variable) -> int:
    return min(len(variable.levels), MOST_LEVELS) + 1 if variable.levels else MOST_STEPS + 1


def _room(variables: Sequence[Variable]) -> int:
    """The most bins that one predictor may have, if all are to fit in MOST_BINS."""
    rooms = np.arange(FEWEST_BINS, MOST_LEVELS + 1)
    fits = np.minimum(list(map(_wanted, variables)), rooms[:, None]).sum(axis=1) <= MOST_BINS
    return int(rooms[fits].max(initial=FEWEST_BINS))


def _binned(variable: Variable, column: np.ndarray, counts: np.ndarray, room: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's bin, and the value of each bin that is a step."""
    distinct, place = np.unique(np.nan_to_num(column, nan=np.inf), return_inverse=True)
    sizes = np.bincount(place, counts)
    end = {"scale": np.inf, "ordinal": len(variable.steps), "nominal": 0}[variable.measure]
    ordered = int(np.searchsorted(distinct, end))
    steps, values = _steps(distinct[:ordered], sizes[:ordered], min(room, MOST_STEPS))
    rank = np.argsort(np.argsort(-sizes[ordered:], kind="stable"))
    return np.concatenate([steps, len(values) + np.minimum(rank, room - 1)])[place], values


def _steps(distinct: np.ndarray, sizes: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """For ascending values, the step of each, so that steps are of about equal size; and each step's middle value."""
    if len(distinct) <= most:
        return np.arange(len(distinct)), distinct
    middles = sizes.cumsum() - sizes / 2
    _, first, steps, lengths = np.unique(most * middles // sizes.sum(), True, True, True)
    return steps, distinct[first + lengths // 2]


def _exact_product(left: np.ndarray, indicators: np.ndarray) -> np.ndarray:
    """`left @ indicators`, in single precision for speed.

    The terms are first rounded so that no sum of them needs rounding. The order of adding, which changes with the
    processor and the number of threads, then cannot change the result.
    """
    flat = left.reshape(-1, left.shape[-1]).astype(np.float32, copy=False)
    unit = np.ldexp(np.float32(1), np.frexp(np.abs(flat).sum(axis=1, keepdims=True) + 1e-20)[1] - 23)
    return (np.rint(flat / unit) @ indicators * unit).reshape(*left.shape[:-1], -1)
