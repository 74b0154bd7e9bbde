"""The predictors, arranged once for tallying: few values as bytes, many values presorted. Both are exact."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from dtnb.model.cells import BYTE_VALUES, MISSING, Cells, by_rows
from dtnb.survey import Variable
from dtnb.threads import each


class Coded(NamedTuple):
    """Columns of bytes. Byte b of column c means `values[offsets[c] + b]`."""

    predictors: np.ndarray
    codes: np.ndarray
    offsets: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, predictors: Sequence[int], codes: np.ndarray, meanings: Sequence[np.ndarray]) -> "Coded":
        """Gather columns, given what each byte from 1 up means in each."""
        offsets = np.cumsum([0, *(len(values) + 1 for values in meanings)], dtype=np.uint32)
        values = np.concatenate([part for values in meanings for part in ([MISSING], values)])
        return cls(np.array(predictors, np.int64), codes, offsets, values)

    def block(self, columns: slice) -> tuple["Coded", slice]:
        """Adjacent columns, and where their values are among all. `codes` stays whole."""
        offsets = self.offsets[columns.start : columns.stop + 1]
        own = slice(offsets[0], offsets[-1])
        return Coded(self.predictors[columns], self.codes, offsets - offsets[0], self.values[own]), own


class Presorted(NamedTuple):
    """Columns as their rows in ascending order, with the values in that order."""

    predictors: np.ndarray
    orders: np.ndarray
    values: np.ndarray


@dataclass(frozen=True, eq=False)
class Encoding:
    """What the folds and bootstrap samples of one survey share. It is arranged when first tallied."""

    cells: Cells
    predictors: Sequence[Variable]
    edges: Mapping[int, np.ndarray] = field(default_factory=dict)
    """The scales to tally in bins, whose value is their upper edge."""

    @cached_property
    def coded(self) -> list[Coded]:
        """The columns of few values: those that the cells hold as bytes, and those that can be made so."""
        places, coded = self.cells.place.tolist(), []
        if narrow := [predictor for predictor, place in enumerate(places) if place >= 0]:
            tops = _column_maxima(self.cells.narrow, [self.predictors[predictor] for predictor in narrow])
            values = [np.arange(top, dtype=float) for top in tops]
            meanings = list(map(_bin_edges, values, map(self.edges.get, narrow)))
            coded.append(Coded.of(narrow, self.cells.narrow, meanings))
        wide = self._wide()
        found = each(lambda p: _recode(wide[p], self.edges.get(p)), list(wide), self.cells.wide.size)
        if few := {predictor: pair for predictor, pair in zip(wide, found, strict=True) if pair}:
            columns, values_of = zip(*few.values(), strict=True)
            coded.append(Coded.of(list(few), by_rows(np.array(columns)), values_of))
        return coded

    @cached_property
    def presorted(self) -> Presorted:
        """All the other columns."""
        done = {predictor for coded in self.coded for predictor in coded.predictors.tolist()}
        return _presort({p: values for p, values in self._wide().items() if p not in done}, len(self.cells.narrow))

    @cached_property
    def candidate_bytes(self) -> int:
        """About the room that one node's candidates take: a branch for each level, and each predictor's statistics."""
        return sum(2 * len(variable.levels) + 50 for variable in self.predictors)

    def _wide(self) -> dict[int, np.ndarray]:
        return {p: self.cells.wide[~place] for p, place in enumerate(self.cells.place.tolist()) if place < 0}


def _column_maxima(codes: np.ndarray, variables: list[Variable]) -> list[int]:
    """The largest byte in each column."""
    if not any(variable.is_scale for variable in variables):
        return [len(variable.levels) for variable in variables]
    whole = len(codes) // 64 * 64  # NumPy reduces long lines far faster than short ones
    folded = codes[:whole].reshape(-1, 64 * codes.shape[1]).max(axis=0, initial=0).reshape(64, -1)
    return np.concatenate([folded, codes[whole:]]).max(axis=0)[: len(variables)].tolist()


def _bin_edges(values: np.ndarray, edges: np.ndarray | None) -> np.ndarray:
    return values if edges is None else edges[np.searchsorted(edges[:-1], values)]


def _recode(values: np.ndarray, edges: np.ndarray | None) -> tuple[np.ndarray, np.ndarray] | None:
    """A column as bytes and their meanings, if it is binned or has few distinct values."""
    if edges is not None:
        codes, meanings = np.searchsorted(edges[:-1], values), edges
    elif len(values) > 2000 and len(np.unique(values[:1000])) <= BYTE_VALUES:
        codes, meanings = pd.factorize(values, sort=True)
        meanings = meanings[meanings != MISSING]
    else:
        return None
    if len(meanings) > BYTE_VALUES:
        return None
    return np.where(values == MISSING, 0, codes + 1).astype(np.uint8), meanings


def _presort(columns: dict[int, np.ndarray], rows: int) -> Presorted:
    shape = (len(columns), rows)
    presorted = Presorted(np.array(list(columns), np.int64), np.empty(shape, np.int32), np.empty(shape))

    def sort(column: int) -> None:
        presorted.orders[column], presorted.values[column] = _sorted(columns[presorted.predictors[column]])

    each(sort, range(len(columns)), 10 * rows * len(columns))
    return presorted


def _sorted(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows in ascending order, and their values.

    `sort` is several times as quick as `argsort`, so each value carries its row in its last bits.
    That can swap values which differ only there, and a second sort, of what is nearly in order, puts them back.
    The keys are integers: as floats, those of 0 are subnormal, and some libraries set the processor to drop these.
    """
    last_bits = 2 ** len(values).bit_length() - 1
    bits = values.view(np.int64)
    keys = (bits ^ (bits >> 63 & 2**63 - 1)) & ~last_bits | np.arange(len(values))  # negatives count downwards
    keys.sort()
    order = keys & last_bits
    nearly = values[order]
    mended = nearly.argsort(kind="stable")
    return order[mended], nearly[mended]
