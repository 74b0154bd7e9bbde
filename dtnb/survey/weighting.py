"""Which columns weight the rows, and how."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from dtnb.errors import Error, unknown
from dtnb.survey.column import Column
from dtnb.survey.resampling import Resampler

Columns = Mapping[str, Column]


@dataclass(frozen=True)
class Weighting:
    """The names of the survey weight and the frequency."""

    weight: str | None = None
    frequency: str | None = None
    unsettled: bool = False
    """Whether `weight` is a file's WEIGHT BY of whole numbers, which could be a frequency."""
    retired: tuple[str, ...] = ()
    """Columns that served as weights until they were overridden, and are still no predictors."""

    @classmethod
    def of_file(cls, column: Column) -> "Weighting":
        """What a file's WEIGHT BY means. Weights that are all 0 or 1 mean the same either way."""
        numbers = _numbers(column)
        used = numbers[np.isfinite(numbers) & (numbers > 0)]
        return cls(column.name, unsettled=bool((used % 1 == 0).all() and (used > 1).any()))

    @property
    def names(self) -> tuple[str, ...]:
        """Every column that is or was a weight."""
        return tuple(name for name in (self.weight, self.frequency, *self.retired) if name is not None)

    def described(self) -> list[str]:
        """A phrase for each kind in use."""
        roles = {"WEIGHT BY" if self.unsettled else "weight": self.weight, "frequency": self.frequency}
        return [f"{role} {name!r}" for role, name in roles.items() if name]

    def overridden(self, columns: Columns, weight: Any, frequency: Any) -> "Weighting":
        """With the given names in place of its own. None keeps a name, and False drops it."""
        if weight is None and frequency is None:
            return self
        weight, frequency = _named(columns, "weight", weight), _named(columns, "frequency", frequency)
        if weight and weight == frequency:
            raise Error(f"{weight!r} cannot be both the weight and the frequency. Name it as one of them.")
        unsettled = self.unsettled and weight is None and frequency != self.weight
        if weight is None and frequency != self.weight:
            weight = self.weight
        if frequency is None and weight != self.frequency:
            frequency = self.frequency
        retired = tuple(name for name in self.names if name not in (weight, frequency))
        return Weighting(weight or None, frequency or None, unsettled, retired)

    def arrays(self, columns: Columns) -> tuple[np.ndarray | None, np.ndarray | None]:
        """The frequencies and the weights."""
        if self.unsettled:
            raise Error(
                f"The file is weighted by {self.weight!r}, which holds whole numbers. Which is it? If each row "
                f"stands for that many respondents, pass frequency={self.weight!r}. If it is a survey weight, "
                f"pass weight={self.weight!r}."
            )
        frequency, weight = (_numbers(columns[name]) if name else None for name in (self.frequency, self.weight))
        if frequency is not None and (fractions := frequency[(frequency > 0) & (frequency % 1 > 0)]).size:
            raise Error(
                f"A frequency counts rows, but {self.frequency!r} holds {fractions[0]:g}. "
                f"If it is a survey weight, pass weight={self.frequency!r}."
            )
        return frequency, weight

    def dealt(self, columns: Columns, share: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """How many cases of each row stay, and how many go to a random `share` of the whole."""
        frequency, weight = self.arrays(columns)
        rows = len(next(iter(columns.values())).codes)
        cases = np.ones(rows, np.int64) if frequency is None else np.where(frequency > 0, frequency, 0)
        if not cases.any():
            return cases, cases
        keys = np.zeros(rows, np.uint64)
        for name in sorted(columns.keys() - {self.frequency}):
            cells = pd.Series(weight).rank(method="dense") if name == self.weight else _canonical(columns[name])
            keys = keys * np.uint64(1_000_003) ^ pd.util.hash_pandas_object(cells, index=False).to_numpy()
        held = Resampler([keys], cases).holdout(share, seed)
        return cases.astype(np.int64) - held, held


def _canonical(column: Column) -> pd.Series:
    """Cells that hash alike whether a file held them as integers, floats, text or categories."""
    if column.is_numeric or column.is_time:
        return pd.Series(column.codes.astype(float) if column.is_numeric else column.codes)
    places, found = column.distinct
    return pd.Series(np.array([*map(str, found), ""], object).take(places))


def _named(columns: Columns, option: str, name: Any) -> Any:
    if name is None or name is False:
        return name
    if not pd.api.types.is_scalar(name) or name is True:
        raise Error(f"{option} must be the name of a column. Add the numbers with assign({option}=...) first.")
    if str(name) not in columns:
        raise unknown(f"{option} column", name, columns)
    if not columns[str(name)].is_numeric:
        raise Error(f"The {option} {name!r} must hold numbers. If it does, declare it with measure='scale'.")
    return str(name)


def _numbers(column: Column) -> np.ndarray:
    if not column.is_numeric:
        raise Error(f"{column.name!r} weights the rows, so it must hold numbers.")
    numbers = column.numbers(column.variable).astype(float, copy=False)
    return np.where(np.isinf(numbers), np.nan, numbers)
