"""The cases of a survey in memory, as a tree is grown or judged on them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dtnb.engine import intake
from dtnb.engine.design import with_design
from dtnb.engine.interface import Overlap, Rows, Sample
from dtnb.engine.memory.encoding import Encoding
from dtnb.engine.memory.frontier import MemoryFrontier
from dtnb.engine.memory.grouping import Grouping
from dtnb.engine.memory.node_rows import NodeRows
from dtnb.errors import Error, check_number
from dtnb.model import Model, Moments, TreeArrays, Wave
from dtnb.model.cells import Cells
from dtnb.model.predicting import leaf_positions
from dtnb.model.routing import route
from dtnb.survey import Survey, Variable, as_survey
from dtnb.survey.design import DesignInfo
from dtnb.survey.resampling import ClusterResampler, Resampler
from dtnb.threads import each_column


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
    shares: np.ndarray | None = None
    """[row, class], in place of `y` if each case counts in part in several classes."""

    @classmethod
    def of(
        cls,
        data: Any,
        target: str,
        predictors: Sequence[str] | None,
        weight: Any = None,
        frequency: Any = None,
        folds: Any = None,
        exclude: Any = None,
    ) -> "MemorySample":
        """The cases to grow a tree on. The classes are the answers that occur."""
        survey = as_survey(data, weight=weight, frequency=frequency)
        survey, outcome, variables, notices = intake.prepared(survey, target, predictors, exclude, folds)
        y = intake.numbers(outcome, survey.values(outcome.name))
        counts, weights, left_out = intake.cases(survey, outcome, y)
        outcome, y = intake.observed(outcome, y, counts)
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
            notices=notices,
            sources=survey.sources,
            whole=tuple(variable.name for variable in compress(variables, cells.hold_small_integers())),
            survey=survey,
            encoding=Encoding(cells, variables),
            y=y,
            counts=counts,
            weights=weights,
        )

    @classmethod
    def for_model(cls, model: Model, data: Any, used: Sequence[int] | None = None) -> "MemorySample":
        """Any data in the terms of a tree. By default only the predictors that the tree uses are read."""
        wave, used = Wave.of(data).weighted_like(model.info), model.arrays.used if used is None else used
        return cls.matching(wave, model.target, model.predictors, model.arrays.sums.centre, used)

    @classmethod
    def of_respondents(cls, model: Model, data: Any) -> "MemorySample":
        """Every row with a usable weight, whether or not it has the target, as cases of one class."""
        wave, anyone = Wave.of(data).weighted_like(model.info), Variable(model.target.name, "nominal", levels=(0,))
        y = np.zeros(len(wave.survey), np.int8)
        return cls._reading(wave, anyone, y, model.predictors, None, model.arrays.used)

    def alike(self, data: Any, used: Sequence[int]) -> "MemorySample":
        return self.matching(Wave.of(data).weighted_like(self), self.target, self.predictors, self.centre, used)

    @classmethod
    def matching(
        cls, wave: Wave, target: Variable, predictors: tuple[Variable, ...], centre: Any, used: Sequence[int]
    ) -> "MemorySample":
        """Other data in the terms of these variables. Classes that `target` lacks are added after its own."""
        wave.check_target(target)
        return cls._reading(wave, *intake.matched(wave.survey, target), predictors, centre, used)

    @classmethod
    def _reading(
        cls,
        wave: Wave,
        target: Variable,
        y: np.ndarray,
        predictors: tuple[Variable, ...],
        centre: Any,
        used: Sequence[int],
    ) -> "MemorySample":
        survey = wave.survey
        counts, weights, left_out = intake.cases(survey, target, y)
        values, mismatches = wave.matched(predictors, used)
        return cls(
            mismatches=mismatches,
            sources=wave.survey.sources,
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
        if self.shares is None:
            row = np.flatnonzero(self.counts)
            kept = slice(None) if len(row) == len(self.counts) else row
            y, counts = self.y[kept], self.counts[kept]
        else:
            row, y = np.nonzero(self.counts[:, None] * self.shares)
            kept, counts = row, self.counts[row] * self.shares[row, y]
        columns = [y - self.centre if self.centre else y]
        if self.weights is not None or (counts != 1).any():
            columns.append(counts)
        if self.weights is not None:
            columns.append(self.weights[kept])
        load = np.stack(columns, axis=1, dtype=np.float64)
        node_rows = NodeRows(row.astype(np.int32), load, np.array([0]), np.array([len(load)]))
        return MemoryFrontier.of(self.encoding, node_rows, len(self.target.levels), self.centre, self.shares is None)

    @property
    def questionnaire(self) -> Survey:
        return self.survey

    def totals(self, grouping: Grouping, variable: Variable | None = None) -> Moments:
        """The totals of the target, or of another variable of the data, in each group of rows."""
        values, classes, centre = self.y, len(self.target.levels), self.centre
        if variable is not None:
            values, classes = self.survey.match(variable).values, len(variable.levels)
            centre = _centre(values) if variable.is_scale else None
        sums = grouping.totals(values, self.weights, classes, centre)
        return with_design(sums, self.survey.design, Rows(self.cells, values, self.counts, self.weights), grouping)

    @property
    def design(self) -> DesignInfo | None:
        return self.survey.design.info if self.survey.design else None

    def by_node(self, arrays: TreeArrays) -> Moments:
        sums = super().by_node(arrays)
        if self.design is None:
            return sums
        leaves = Grouping.by_leaves(self.cells, self.counts, arrays, [[node] for node in range(len(arrays))])
        return with_design(sums, self.survey.design, self.rows("A design"), leaves, arrays)

    def by_forecast(self, model: Model) -> tuple[Moments, np.ndarray]:
        if not model.arrays.sharing.any():
            return super().by_forecast(model)
        grouping, forecasts = Grouping.by_forecast(self.cells, self.counts, model)
        return self.totals(grouping), forecasts

    def by_answer(
        self, variables: Sequence[Variable], arrays: TreeArrays, segments: Sequence[Sequence[int]]
    ) -> list[Moments]:
        grouping = Grouping.by_leaves(self.cells, self.counts, arrays, segments)
        return each_column(lambda variable: self.totals(grouping, variable), variables, len(self.counts))

    def overlap(self, ours: TreeArrays, theirs: TreeArrays) -> Overlap:
        one, other = (leaf_positions(route(tree, self.cells), len(self.counts)) for tree in (ours, theirs))
        pairs, pair = np.unique(one * len(theirs) + other, return_inverse=True)
        n = np.bincount(pair, self.counts)
        return Overlap(*np.divmod(pairs[n > 0], len(theirs)), n[n > 0])

    def rows(self, purpose: str) -> Rows:
        return Rows(self.cells, self.y, self.counts, self.weights)

    def has_same_cases(self, other: Sample) -> bool:
        if not isinstance(other, MemorySample):
            return super().has_same_cases(other)
        kept = self.counts > 0
        return np.array_equal(self.counts, other.counts) and all(
            ours is theirs or (ours is not None and theirs is not None and np.array_equal(ours[kept], theirs[kept]))
            for ours, theirs in ((self.y, other.y), (self.weights, other.weights))
        )

    def binned(self, edges: Mapping[int, np.ndarray]) -> "MemorySample":
        return replace(self, encoding=Encoding(self.cells, self.predictors, edges)) if edges else self

    def recounted(self, counts: np.ndarray) -> "MemorySample":
        """The same rows with other counts."""
        return replace(self, counts=counts)

    def relabelled(self, values: np.ndarray) -> "MemorySample":
        """The same cases with another target, to grow on: a number for each row, or its share in each class."""
        if values.ndim == 2:
            classes = Variable(self.target.name, "nominal", levels=tuple(range(values.shape[1])))
            return replace(self, target=classes, centre=None, y=values.argmax(axis=1), shares=values)
        scale = Variable(self.target.name, "scale")
        return replace(self, target=scale, centre=intake.centre_of(values[self.counts > 0]), y=values, shares=None)

    def drawn(self, most: int, seed: int) -> "MemorySample":
        counts = self.counts
        if np.count_nonzero(counts) > most:
            counts = self._resampler(stratified=True).holdout(most / counts.sum(), seed)
        rows = np.flatnonzero(counts)
        rows = rows[np.lexsort([key[rows] for key in (counts, *self._row_keys([self]))])]
        return replace(
            self,
            survey=self.survey.take(rows),
            encoding=Encoding(self.cells.take(rows), self.predictors),
            y=self.y[rows],
            counts=counts[rows],
            weights=None if self.weights is None else self.weights[rows],
        )

    def folds(self, folds: Any, seed: int) -> Iterator[tuple["MemorySample", "MemorySample"]]:
        """`folds` is their number, the name of a column of fold ids, one id a row, or `CommonFolds`."""
        folds, among = folds if isinstance(folds, CommonFolds) else (folds, ())
        if isinstance(folds, Real):
            check_number("folds", folds, 2, whole=True)
            if self.counts.sum() < 2:
                raise Error("One case cannot be dealt into folds. Cross-validation needs two or more.")
            hands = (self._by_cluster or self._resampler(True, among)).folds(
                int(min(float(folds), self.counts.sum())), seed
            )
        else:
            ids = self._fold_ids(folds)
            hands = (self.counts * (ids == fold) for fold in np.unique(ids[self.counts > 0]))
        for held in hands:
            yield self.recounted(self.counts - held), self.recounted(held)

    def common_folds(self, folds: Any, samples: Sequence[Sample]) -> Any:
        in_memory = [sample for sample in samples if isinstance(sample, MemorySample)]
        if len(in_memory) < len(samples):
            return super().common_folds(folds, samples)
        by_predictors = {tuple(variable.name for variable in sample.predictors): sample for sample in in_memory}
        return CommonFolds(folds, [by_predictors[names] for names in sorted(by_predictors)])

    def bootstraps(self, times: int, seed: int) -> Iterator["MemorySample"]:
        return map(self.recounted, (self._by_cluster or self._resampler(stratified=False)).bootstraps(times, seed))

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

    @property
    def _by_cluster(self) -> ClusterResampler | None:
        return self.survey.design.resampler(self.counts) if self.survey.design else None

    def _resampler(self, stratified: bool, among: Sequence["MemorySample"] = ()) -> Resampler:
        strata = self.y if stratified and self.centre is None else None
        return Resampler(self._row_keys(among or [self]), self.counts, strata)

    def _row_keys(self, samples: Sequence["MemorySample"]) -> list[np.ndarray]:
        """Arrays that tell rows apart by their contents: their predictors in these samples, target and weight."""
        digests = [sample.cells.digests() for sample in samples]
        return [*digests, self.y] if self.weights is None else [*digests, self.y, self.weights]


def _centre(values: np.ndarray) -> float:
    """Any number among the values will keep their sums precise, so a few of them are enough to find one."""
    known = values[np.isfinite(values)]
    return intake.centre_of(known[:: len(known) // 1000 + 1]) if len(known) else 0.0


class CommonFolds(NamedTuple):
    """Folds that are the same for several samples of the same rows, whatever their predictors."""

    folds: Any
    among: Sequence[MemorySample]
