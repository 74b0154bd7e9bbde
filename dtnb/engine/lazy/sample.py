"""The cases of a lazy frame, as a tree is grown or judged on them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd

from dtnb.engine import intake
from dtnb.engine.interface import Sample
from dtnb.engine.lazy import binning, is_lazy
from dtnb.engine.lazy.column_stats import ColumnStats
from dtnb.engine.lazy.crosstabs import crosstabs
from dtnb.engine.lazy.fields import LazyColumn, stats_for
from dtnb.engine.lazy.frontier import LazyFrontier
from dtnb.engine.lazy.routes import Routes, key
from dtnb.engine.lazy.table import LazyTable, among, batches, fetch, thinned
from dtnb.engine.memory.sample import MemorySample
from dtnb.errors import Error
from dtnb.model import Model, Moments, TreeArrays, Wave
from dtnb.model.cells import MISSING, Cells
from dtnb.survey import Survey, Variable
from dtnb.survey.infer import screening
from dtnb.survey.notes import SetAside

MOST_FOLDS = 100


@dataclass(frozen=True, eq=False, kw_only=True)
class LazySample(Sample):
    """A `Sample` that holds a query and no rows."""

    table: LazyTable
    outcome: LazyColumn
    fields: Mapping[int, LazyColumn]
    """The predictors that are read."""
    part: tuple[tuple[str, nw.Expr], ...] = ()
    """In a fold: a column of ids, and what must hold of it."""
    rough: Mapping[int, np.ndarray] = field(default_factory=dict)
    """The edges of the scales that have too many values to tally."""
    edges: Mapping[int, np.ndarray] = field(default_factory=dict)
    """The edges that a method asked for."""

    @classmethod
    def of(
        cls,
        data: Any,
        target: str,
        predictors: Any,
        weight: Any = None,
        frequency: Any = None,
        folds: Any = None,
        exclude: Any = None,
    ) -> "LazySample":
        """The cases to grow a tree on. Measures, levels and default predictors are those found in memory."""
        table = LazyTable(data)
        if predictors is not None:
            predictors = [predictors] if isinstance(predictors, str) else list(predictors)
        stats = ColumnStats(table, _needed(table, target, predictors, weight, frequency))
        survey = stats.miniature().weighted(weight, frequency)
        survey.weights()  # refuses a fractional frequency
        survey, outcome, variables, notices = intake.prepared(survey, target, predictors, exclude, folds, False)
        rough = {i: stats.histograms[v.name] for i, v in enumerate(variables) if v.name in stats.histograms}
        sample = cls(
            target=outcome,
            predictors=variables,
            centre=_centre(survey.values(outcome.name)) if outcome.is_scale else None,
            weight=False if weight is False else survey.weight,
            frequency=False if frequency is False else survey.frequency,
            unapplied_weights=tuple(survey.unapplied_weights()),
            notices=notices,
            reduced=tuple(variables[i].name for i in rough),
            whole=tuple(v.name for v in variables if v.name in stats.counts and _holds_small_integers(survey, v)),
            table=table,
            outcome=LazyColumn.of(stats, outcome),
            fields={i: LazyColumn.of(stats, variable) for i, variable in enumerate(variables)},
            rough={i: binning.edges(cells) for i, cells in rough.items()},
        )
        return sample._counted()._observed(stats)

    @classmethod
    def for_model(cls, model: Model, data: Any, used: Sequence[int] | None = None) -> "LazySample":
        """A lazy frame in the terms of any tree. By default only the predictors that the tree uses are read."""
        used = model.arrays.used if used is None else used
        return cls._matching(Wave.of(data), model.info, model.target, model.predictors, model.arrays.sums.centre, used)

    def alike(self, data: Any, used: Sequence[int]) -> Sample:
        if is_lazy((wave := Wave.of(data)).data):
            return self._matching(wave, self, self.target, self.predictors, self.centre, used)
        return MemorySample.matching(wave.weighted_like(self), self.target, self.predictors, self.centre, used)

    @classmethod
    def _matching(
        cls, wave: Wave, like: Any, target: Variable, predictors: tuple[Variable, ...], centre: Any, used: Sequence[int]
    ) -> "LazySample":
        """Classes that `target` lacks are added after its own. `like` names the weight and the frequency."""
        table = LazyTable(wave.data)
        if like.design and like.design.columns and {*like.design.columns} <= {*table.names}:
            raise Error(
                "This tree has a design of strata, clusters or replicate weights, which is applied only in memory. "
                "Collect the rows first. predict and apply need no design, and work in the database."
            )
        stats = stats_for(table, [target, *(predictors[i] for i in used)])
        wave.accepted([LazyColumn.of(stats, target).mismatch])
        if not target.is_scale:
            target, _ = intake.matched(Survey.of([stats.column(target.name, stats.answers(target.name))]), target)
        weights = dict.fromkeys([like.weight, like.frequency, wave.weight, wave.frequency])
        no_rows = Survey.of(stats.column(name, pd.Index([])) for name in weights if name in table.names)
        weighted = replace(wave, data=no_rows).weighted_like(like).survey
        fields = {i: LazyColumn.of(stats, predictors[i]) for i in used}
        return cls(
            target=target,
            predictors=predictors,
            centre=centre,
            weight=weighted.weight,
            frequency=weighted.frequency,
            table=table,
            outcome=LazyColumn.of(stats, target),
            fields=fields,
            mismatches=wave.accepted(column.mismatch for column in fields.values()),
        )._counted()

    @cached_property
    def load(self) -> dict[str, nw.Expr]:
        """What a row adds to the sums: its "y", and its "count" and "weight" if there are such."""
        amounts = {"count": self.frequency, "weight": self.weight}
        y = self.outcome.read - self.centre if self.centre else self.outcome.read
        return {"y": y} | {role: self.table.read(name) for role, name in amounts.items() if name}

    @property
    def _conditions(self) -> dict[str, nw.Expr]:
        """What a row needs to be a case, by the reason for leaving it out."""
        y, levels = self.outcome.read, range(len(self.target.levels))
        amounts = [amount > 0 for role, amount in self.load.items() if role != "y"]
        return {
            "target": ~y.is_null() if self.target.is_scale else self.outcome.is_among(y, levels),
            "weight": nw.all_horizontal(amounts, ignore_nulls=False) if amounts else nw.lit(True),
        }

    def _flagged(self, *names: str) -> nw.LazyFrame:
        """All the rows, with these columns and a flag for each condition."""
        own = [self.target.name, self.weight, self.frequency, *(name for name, _ in self.part)]
        flags = {f"has_{reason}": nw.when(holds).then(1).otherwise(0) for reason, holds in self._conditions.items()}
        return self.table.narrowed([*(name for name in own if name), *names]).with_columns(**flags)

    def _kept(self, *names: str) -> nw.LazyFrame:
        return self._flagged(*names).filter(*(holds for _, holds in self.part), has_target=1, has_weight=1)

    def cases(self, used: Sequence[int], tallied: Sequence[int]) -> nw.LazyFrame:
        """The rows that take part: their load, the predictors that are `used`, and as t0, t1... those `tallied`."""
        read = tuple(sorted({*used, *tallied}))
        if (plan := (read, tuple(tallied))) not in self._plans:
            kept = self._kept(*(self.predictors[i].name for i in read))
            cases = kept.select(**self.load, **{key(i): self.fields[i].read for i in read})
            self._plans[plan] = cases.select(nw.all(), **{f"t{i}": self._as_tallied(i) for i in tallied})
        return self._plans[plan]

    @cached_property
    def _plans(self) -> dict[tuple, nw.LazyFrame]:
        """Queries that were built before: telling Spark about the bins takes seconds."""
        return {}

    def _as_tallied(self, predictor: int) -> nw.Expr:
        column = self.fields[predictor].filled(nw.col(key(predictor)))
        if (edges := self.edges.get(predictor, self.rough.get(predictor))) is None:
            return column
        return among(column, [*edges[:-1], np.finfo(float).max], [nw.lit(edge) for edge in [*edges.tolist(), MISSING]])

    @cached_property
    def root(self) -> LazyFrontier:
        return LazyFrontier(self, Routes.root(self.fields), np.zeros((1, 1), np.int64))

    @cached_property
    def questionnaire(self) -> Survey:
        return ColumnStats(self.table, self.table.names).miniature()

    def by_answer(
        self, variables: Sequence[Variable], arrays: TreeArrays, segments: Sequence[Sequence[int]]
    ) -> list[Moments]:
        stats, first = stats_for(self.table, variables), len(self.predictors)
        asked = {first + i: LazyColumn.of(stats, variable) for i, variable in enumerate(variables)}
        wider = replace(self, predictors=(*self.predictors, *variables), fields={**self.fields, **asked})
        routes = Routes.of(self.fields, arrays)
        leaves = np.array([leaf for segment in segments for leaf in segment], np.int64)
        segment_of = np.repeat(np.arange(len(segments)), list(map(len, segments)))
        totals: dict[str, Moments] = {}
        for batch in batches(list(asked)):
            routed = routes.follow(wider.cases([*routes.used, *batch], ()), leaves)
            columns = {key(i): (asked[i], wider.predictors[i]) for i in batch}
            totals |= crosstabs(routed, columns, list(self.load), segment_of, len(segments))
        return [totals[key(i)] for i in asked]

    def _counted(self) -> "LazySample":
        """The sample with its record of what was left out."""
        rows = self._flagged().with_columns(cases=self.load.get("count", nw.lit(1.0)))
        found = fetch(rows.group_by("has_target", "has_weight").agg(nw.col("cases").sum(), rows=nw.len()))
        answered, usable = found["has_target"] == 1, found["has_weight"] == 1
        left_out = {
            "target": int(found["cases"][usable & ~answered].sum()),
            "weight": int(found["rows"][~usable].sum()),
        }
        if not (answered & usable).any():
            raise intake.no_case(self.target, found["rows"].sum(), found["rows"][~answered].sum(), left_out["weight"])
        return replace(self, left_out={reason: count for reason, count in left_out.items() if count})

    def _observed(self, stats: ColumnStats) -> "LazySample":
        """The sample with only the classes that occur."""
        if self.target.is_scale:
            return self
        target, _ = intake.observed(self.target, np.arange(len(self.target.levels)), self.sums.counts)
        return self if target is self.target else replace(self, target=target, outcome=LazyColumn.of(stats, target))

    def binned(self, edges: Mapping[int, np.ndarray]) -> "LazySample":
        return replace(self, edges=edges) if edges else self

    def drawn(self, most: int, seed: int) -> MemorySample:
        names = [self.target.name, *(self.predictors[i].name for i in self.fields)]
        names = list(dict.fromkeys([*names, self.weight] if self.weight else names))
        read = {self.table.key(name): self.table.read(name) for name in names}
        cases = self._kept(*names).select(**read, n=self.load.get("count", nw.lit(1.0)))
        found = fetch(thinned(cases, list(read), min(1, most / float(self.sums.n)), seed))
        stats = ColumnStats(self.table, names)
        survey = Survey.of(stats.column(name, pd.Index(found[self.table.key(name)])) for name in names)
        wave = Wave(survey, weight=self.weight or False)
        sample = MemorySample.matching(wave, self.target, self.predictors, self.centre, list(self.fields))
        return sample.recounted(found["n"].to_numpy(np.int64)).drawn(len(found), seed)

    def folds(self, folds: Any, seed: int) -> Iterator[tuple["LazySample", "LazySample"]]:
        """`folds` is the name of a column of fold ids."""
        if not isinstance(folds, str):
            raise Error(
                "cv=True cannot deal the rows of a lazy frame. Pass folds= a column of fold ids, or data= other rows."
            )
        read = self.table.read(folds)
        ids = fetch(self._kept(folds).select(id=read).unique().head(MOST_FOLDS + 1))["id"]
        if ids.hasnans or not 2 <= len(ids) <= MOST_FOLDS:
            raise Error(f"folds={folds!r} must give every row an id, and have from 2 to {MOST_FOLDS} different ids.")
        for fold in sorted(ids.tolist()):
            held = read == nw.lit(fold)
            yield replace(self, part=(*self.part, (folds, ~held))), replace(self, part=(*self.part, (folds, held)))


def _needed(table: LazyTable, target: str, predictors: Sequence[str] | None, *weights: Any) -> list[str]:
    """The columns to look at: all, or those that were named and those that could be a forgotten weight."""
    named = [str(name) for name in (target, *(predictors or ()), *(w for w in weights if isinstance(w, str)))]
    for name in named:
        table.read(name)
    return [
        name
        for name in table.names
        if predictors is None or name in named or screening.suggested_by(name) == SetAside.WEIGHT
    ]


def _holds_small_integers(survey: Survey, variable: Variable) -> bool:
    values = survey.values(variable.name)
    return variable.is_scale and Cells.of([variable], {0: values}, len(values)).hold_small_integers()[0]


def _centre(values: np.ndarray) -> float:
    known = values[np.isfinite(values)]
    return intake.centre_of(known) if len(known) else 0.0
