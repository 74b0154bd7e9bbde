"""The cases of a survey in memory, as a tree is grown or judged on them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dtnb.compiled import kernel
from dtnb.engine import intake
from dtnb.engine.interface import Sample
from dtnb.engine.memory.encoding import Encoding
from dtnb.engine.memory.frontier import MemoryFrontier
from dtnb.engine.memory.node_rows import NodeRows
from dtnb.errors import Error, check_number
from dtnb.model import Model
from dtnb.model.cells import Cells, value_at
from dtnb.survey import Survey, Variable, as_survey
from dtnb.survey.resampling import Resampler


@dataclass(frozen=True, eq=False, kw_only=True)
class MemorySample(Sample):
    """A `Sample` of a survey's rows. Its arrays have an item for every row, even one that is left out."""

    survey: Survey
    encoding: Encoding
    y: np.ndarray
    """The class's position, or the number."""
    counts: np.ndarray
    """How many cases each row stands for; 0 leaves it out."""
    weights: np.ndarray | None

    @classmethod
    def of(
        cls,
        data: Any,
        target: str,
        predictors: Sequence[str] | None,
        weight: Any = None,
        frequency: Any = None,
        folds: Any = None,
    ) -> "MemorySample":
        """The cases to grow a tree on. The classes are the answers that occur."""
        survey = as_survey(data, weight=weight, frequency=frequency).as_target(target)
        variables = intake.predictors_of(survey, target, predictors, folds)
        y = intake.numbers(survey[target], survey.values(target))
        counts, weights, left_out = intake.cases(survey, survey[target], y)
        outcome, y = intake.observed(survey[target], y, counts)
        values = {i: survey.values(variable.name) for i, variable in enumerate(variables)}
        cells = Cells.of(variables, values, len(survey)).by_rows()
        return cls(
            target=outcome,
            predictors=variables,
            centre=intake.centre_of(y[counts > 0]) if outcome.is_scale else None,
            weight=False if weight is False else survey.weight,
            frequency=False if frequency is False else survey.frequency,
            left_out=left_out,
            unapplied_weights=tuple(survey.unapplied_weights()),
            whole=tuple(variable.name for variable in compress(variables, cells.is_scale & (cells.place >= 0))),
            survey=survey,
            encoding=Encoding(cells, variables),
            y=y,
            counts=counts,
            weights=weights,
        )

    @classmethod
    def for_model(cls, model: Model, data: Any, used: Sequence[int] | None = None) -> "MemorySample":
        """Any data in the terms of a tree. By default only the predictors that the tree uses are read."""
        survey = intake.weighted_like(data, model.info.weight, model.info.frequency)
        used = model.arrays.used if used is None else used
        return cls.matching(survey, model.target, model.predictors, model.arrays.sums.centre, used)

    def alike(self, data: Any, used: Sequence[int]) -> "MemorySample":
        survey = intake.weighted_like(data, self.weight, self.frequency)
        return self.matching(survey, self.target, self.predictors, self.centre, used)

    @classmethod
    def matching(
        cls,
        survey: Survey,
        target: Variable,
        predictors: tuple[Variable, ...],
        centre: Any,
        used: Sequence[int],
    ) -> "MemorySample":
        """Classes that `target` lacks are added after its own."""
        target, y = intake.matched(survey, target)
        counts, weights, left_out = intake.cases(survey, target, y)
        values = {i: survey.match(predictors[i]).values for i in used}
        return cls(
            target=target,
            predictors=predictors,
            centre=centre,
            weight=survey.weight,
            frequency=survey.frequency,
            left_out=left_out,
            survey=survey,
            encoding=Encoding(Cells.of(predictors, values, len(survey)).by_rows(), predictors),
            y=y,
            counts=counts,
            weights=weights,
        )

    @property
    def cells(self) -> Cells:
        """The predictors' values."""
        return self.encoding.cells

    @property
    def cells_in_memory(self) -> int:
        return len(self.counts) * len(self.predictors)

    @cached_property
    def root(self) -> MemoryFrontier:
        rows: Any = slice(None) if self.counts.all() else np.flatnonzero(self.counts)
        columns = [self.y[rows] - self.centre if self.centre else self.y[rows]]
        if self.weights is not None or self.counts.max() > 1:
            columns.append(self.counts[rows])
        if self.weights is not None:
            columns.append(self.weights[rows])
        load = np.stack(columns, axis=1, dtype=np.float64)
        row = np.arange(len(self.counts), dtype=np.int32)[rows]
        node_rows = NodeRows(row, load, np.array([0]), np.array([len(load)]))
        return MemoryFrontier.of(self.encoding, node_rows, len(self.target.levels), self.centre)

    def binned(self, edges: Mapping[int, np.ndarray]) -> "MemorySample":
        return replace(self, encoding=Encoding(self.cells, self.predictors, edges)) if edges else self

    def recounted(self, counts: np.ndarray) -> "MemorySample":
        """The same rows with other counts."""
        return replace(self, counts=counts)

    def folds(self, folds: Any, seed: int) -> Iterator[tuple["MemorySample", "MemorySample"]]:
        """`folds` is their number, the name of a column of fold ids, one id a row, or `CommonFolds`."""
        folds, among = folds if isinstance(folds, CommonFolds) else (folds, ())
        if isinstance(folds, Real):
            check_number("folds", folds, 2, whole=True)
            if self.counts.sum() < 2:
                raise Error("One case cannot be dealt into folds. Cross-validation needs two or more.")
            hands = self._resampler(True, among).folds(int(min(float(folds), self.counts.sum())), seed)
        else:
            ids = self._fold_ids(folds)
            hands = (self.counts * (ids == fold) for fold in np.unique(ids[self.counts > 0]))
        for held in hands:
            yield self.recounted(self.counts - held), self.recounted(held)

    def bootstraps(self, times: int, seed: int) -> Iterator["MemorySample"]:
        """Samples of the same size, drawn with replacement."""
        return map(self.recounted, self._resampler(stratified=False).bootstraps(times, seed))

    def _fold_ids(self, folds: Any) -> np.ndarray:
        if folds is None:
            raise Error("There are no folds. A saved tree keeps no fold ids: give them with attach(data, folds=...).")
        if isinstance(folds, str):
            folds = self.survey.codes[self.survey[folds].name]
        if np.ndim(folds) != 1 or len(folds) != len(self.counts):
            raise Error(f"folds must be a number, a column, or one id for each of the {len(self.counts):,} rows.")
        ids, _ = pd.factorize(np.asarray(folds), sort=True)
        used = ids[self.counts > 0]
        if used.min() < 0 or used.min() == used.max():
            raise Error("folds must give every row an id, and have at least two different ids.")
        return ids

    def _resampler(self, stratified: bool, among: Sequence["MemorySample"] = ()) -> Resampler:
        digests = np.zeros((len(among) or 1, len(self.counts)), np.uint64)
        for sample, digest in zip(among or [self], digests, strict=True):
            _digest(sample.cells, np.empty(1), digest)
        keys = [*digests, self.y] + ([] if self.weights is None else [self.weights])
        return Resampler(keys, self.counts, self.y if stratified and self.centre is None else None)


class CommonFolds(NamedTuple):
    """Folds that are the same for several samples of the same rows, whatever their predictors."""

    folds: Any
    among: Sequence[MemorySample]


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
