"""Which columns weight the rows, and under what design."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import Any

import numpy as np
import pandas as pd

from dtnb.errors import Error, unknown
from dtnb.survey import design_columns, raking
from dtnb.survey.column import Column
from dtnb.survey.design import Design, DesignInfo, Linearised
from dtnb.survey.design_columns import Columns, canonical
from dtnb.survey.resampling import Resampler
from dtnb.survey.variable import Variable


@dataclass(frozen=True)
class Weighting:
    """The names of the survey weight and the frequency, and the design."""

    weight: str | None = None
    frequency: str | None = None
    unsettled: bool = False
    """Whether `weight` is a file's WEIGHT BY of whole numbers, which could be a frequency."""
    retired: tuple[str, ...] = ()
    """Columns that served as weights until they were overridden, and are still no predictors."""
    design: Design | None = None

    @classmethod
    def of_file(cls, column: Column) -> "Weighting":
        """What a file's WEIGHT BY means. Weights that are all 0 or 1 mean the same either way."""
        numbers = _numbers(column)
        used = numbers[np.isfinite(numbers) & (numbers > 0)]
        return cls(column.name, unsettled=bool((used % 1 == 0).all() and (used > 1).any()))

    @property
    def names(self) -> tuple[str, ...]:
        """Every column that is or was a weight, and those of the design."""
        weights = (name for name in (self.weight, self.frequency, *self.retired) if name is not None)
        return (*weights, *(self.design.info.columns if self.design else ()))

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
        design = self.design
        if isinstance(design, Linearised) and weight != self.weight:  # other weights do not meet the raked margins
            design = replace(design, info=replace(design.info, raked=()), calibration=None)
            design = design if design.info.columns else None
        return Weighting(weight or None, frequency or None, unsettled, retired, design)

    def designed(self, columns: Columns, **options: Any) -> tuple["Weighting", list[Column]]:
        """Under the design that `options` state, with a new column of weights if only the fpc gives them."""
        if all(given is None for given in options.values()):
            return self, []
        info = design_columns.restated(self.design.info if self.design else DesignInfo(), columns, options)
        if not info.columns:
            return replace(self, design=None), []
        info = replace(info, replicates=tuple(name for name in info.replicates if name != self.weight))
        (cases, weights), weighting, added = self._cases(columns), self, list[Column]()
        if info.fpc and not self.weight and not self.retired:
            weights = design_columns.weights_of(design_columns.stages_of(info, columns, cases))
            weighting, added = self._under_new(columns, "design_weight", weights)
        design = design_columns.design_of(info, columns, cases, weights)
        if design.info.lonely == design.info.n_strata and not info.replicates:
            raise Error(
                "Each stratum has only one cluster, so nothing shows how clusters differ. "
                "Check that strata= and cluster= are not swapped, or leave strata out."
            )
        return replace(weighting, design=design), added

    def designed_like(self, columns: Columns, info: DesignInfo | None) -> "Weighting":
        """Under a tree's design, if there is none yet and the columns are there."""
        if self.design or not (info and info.columns) or any(name not in columns for name in info.columns):
            return self
        cases, weights = self._cases(columns)
        if not cases.any():
            return self
        return replace(self, design=design_columns.design_of(replace(info, raked=()), columns, cases, weights))

    def raked(self, columns: Columns, margins: Any, trim: Any) -> tuple["Weighting", list[Column]]:
        """Under weights that meet the margins, with their column."""
        (cases, before), limits = self._cases(columns), raking.limits_of(trim)
        design = self.design or design_columns.design_of(DesignInfo(), columns, cases, before)
        margins = raking.margins_of(columns, margins, before * cases)
        after = raking.raked(before, cases, margins, limits)
        weighting, added = self._under_new(columns, "raked_weight", after)
        return replace(weighting, design=raking.calibrated(design, before, after, cases, margins, limits)), added

    def renamed(self, names: Mapping[str, str]) -> "Weighting":
        """With these new names for columns."""

        def new(old: Any) -> Any:
            return tuple(map(new, old)) if isinstance(old, tuple) else names.get(old, old)

        design = self.design
        if design:
            fields = ("strata", "cluster", "fpc", "replicates", "raked")
            design = replace(design, info=replace(design.info, **{f: new(getattr(design.info, f)) for f in fields}))
        return Weighting(new(self.weight), new(self.frequency), self.unsettled, new(self.retired), design)

    def take(self, rows: np.ndarray) -> "Weighting":
        """The weighting of some of the rows."""
        return replace(self, design=self.design.take(rows)) if self.design else self

    def _under_new(self, columns: Columns, name: str, weights: np.ndarray) -> tuple["Weighting", list[Column]]:
        name = next(own for own in chain([name], (f"{name}_{n}" for n in count(2))) if own not in columns)
        column = Column(name, weights, Variable(name, "scale"))
        return self.overridden({**columns, name: column}, name, None), [column]

    def _cases(self, columns: Columns) -> tuple[np.ndarray, np.ndarray]:
        """Each row's number of cases and its weight. Both are 0 where either is unusable."""
        ones = np.ones(len(next(iter(columns.values())).codes))
        frequency, weight = (ones if values is None else values for values in self.arrays(columns))
        usable = (frequency > 0) & (weight > 0)
        return np.where(usable, frequency, 0), np.where(usable, weight, 0)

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
        if resampler := self.design and self.design.resampler(cases):
            held = resampler.holdout(share, seed)
            return cases.astype(np.int64) - held, held
        keys = np.zeros(rows, np.uint64)
        for name in sorted(columns.keys() - {self.frequency}):
            cells = pd.Series(weight).rank(method="dense") if name == self.weight else canonical(columns[name])
            keys = keys * np.uint64(1_000_003) ^ pd.util.hash_pandas_object(cells, index=False).to_numpy()
        held = Resampler([keys], cases).holdout(share, seed)
        return cases.astype(np.int64) - held, held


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
