"""CHAID's options, and its answers to the grower."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from dtnb.engine.candidates import Candidates, Slots
from dtnb.engine.design_tables import DesignTables
from dtnb.engine.grower import UNLIMITED, grow
from dtnb.engine.interface import Frontier
from dtnb.errors import Error, check_choice, check_number, unknown
from dtnb.methods.chaid.binning import bin_edges
from dtnb.methods.chaid.merging import MergeRules
from dtnb.methods.chaid.scores import scores_of
from dtnb.methods.chaid.search import search_block
from dtnb.methods.chaid.significance import significance
from dtnb.methods.chaid.tables import LIKELIHOOD, PEARSON, ROW_EFFECTS, F, TestWorkspace
from dtnb.methods.description import Description, Options, Statistic
from dtnb.methods.method import SLACK, Method
from dtnb.model import Moments, Splits, Stop, TreeArrays
from dtnb.model.moments import COUNT
from dtnb.text.words import Words

INTERVALS, MOST_INTERVALS = 10, 64
TESTS = {"pearson": PEARSON, "likelihood": LIKELIHOOD}
KASS = (
    "Kass, G. V. (1980). An exploratory technique for investigating large quantities of categorical data. "
    "Applied Statistics, 29(2), 119–127."
)
BIGGS = (
    "Biggs, D., de Ville, B., & Suen, E. (1991). A method of choosing multiway partitions for classification and "
    "decision trees. Journal of Applied Statistics, 18(1), 49–62."
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Chaid(Method):
    """The options are those of `dtnb.chaid`."""

    name: ClassVar[str] = "chaid"
    grows_in_database: ClassVar[bool] = True
    takes_scale_target: ClassVar[bool] = True

    max_depth: int | None = 3
    exhaustive: bool = False
    alpha_split: float = 0.05
    alpha_merge: float = 0.05
    bonferroni: bool = True
    resplit: bool = False
    statistic: str | None = None
    scores: Mapping[Any, float] | Sequence[float] | None = None
    intervals: int | Mapping[str, int] = INTERVALS
    prune: None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for option in ("exhaustive", "bonferroni", "resplit"):
            check_choice(option, getattr(self, option), True, False)
        for option in ("alpha_split", "alpha_merge"):
            check_number(option, getattr(self, option), 1e-300, 1)
        if self.statistic is not None:
            check_choice("statistic", self.statistic, *TESTS)
        self._check_intervals()
        if self.prune is not None:
            raise Error("CHAID stops by its tests and is not pruned. For a smaller tree, lower alpha_split.")
        if self.exhaustive and self.resplit:
            raise Error("Exhaustive CHAID merges down to two groups and never resplits. Leave resplit out.")
        if self.sample.target.is_scale and self.statistic == "likelihood":
            raise Error(f"{self.sample.target.name!r} is a scale, split by the F test. Leave statistic out.")
        if self.scores is not None and self._test != ROW_EFFECTS:
            raise Error(
                f"scores are for the likelihood ratio of an ordinal target. Declare the order of "
                f"{self.sample.target.name!r} with survey.declare(order=[...]), and leave statistic out."
            )

    @classmethod
    def describe(cls, options: Options, is_scale: bool, say: Words) -> Description:
        is_exhaustive, is_ordinal = options.get("exhaustive"), options.get("scores")
        return Description(
            say("Exhaustive CHAID") if is_exhaustive else "CHAID",
            (
                Statistic("statistic", "F" if is_scale or options.get("design") else say("Chi-square")),
                Statistic("df", say("df"), "count"),
                Statistic("df2", say("df2"), "count"),
                Statistic("log_p", say("Adjusted p") if options.get("bonferroni") else "p", "log_p", ranks=True),
            ),
            summary=say("CHAID: significant splits, with like answers merged"),
            growing=say(
                "answers that do not differ significantly are merged, and the most significant question splits each "
                "group"
            ),
            citation="Biggs, de Ville & Suen, 1991" if is_exhaustive else "Kass, 1980",
            reference=BIGGS if is_exhaustive else KASS,
            idle_options=("prune", "statistic", "scores")
            if is_scale
            else ("prune",)
            if is_ordinal
            else ("prune", "scores"),
            advice={
                Stop.NOT_SIGNIFICANT: say(
                    "No predictor is significant here. Raise {option} to go on.", option="alpha_split"
                )
            },
        )

    def _check_intervals(self) -> None:
        if not isinstance(self.intervals, Mapping):
            return check_number("intervals", self.intervals, 2, MOST_INTERVALS, whole=True)
        scales = [variable.name for variable in self.sample.predictors if variable.is_scale]
        for name, count in self.intervals.items():
            if name not in scales:
                raise unknown("scale predictor", name, scales)
            check_number(f"The intervals of {name!r}", count, 2, MOST_INTERVALS, whole=True)
        return None

    def default_min_child(self) -> float:
        """SPSS's 50, but no more than 5% of the cases and no less than 1%; and at least five."""
        n = float(self.sample.sums.moments[COUNT, : self._classes or 1].sum())
        return math.ceil(max(5, n / 100, min(50, n / 20)))

    @cached_property
    def _edges(self) -> np.ndarray:
        named = self.intervals if isinstance(self.intervals, Mapping) else {}
        others = INTERVALS if isinstance(self.intervals, Mapping) else self.intervals
        counts = [named.get(v.name, others) if v.is_scale else 0 for v in self.sample.predictors]
        return bin_edges(self.sample, np.array(counts, np.int64), self._classes)

    @cached_property
    def _slots(self) -> Slots:
        return Slots.of(self.sample.predictors, cuts=max(1, self._edges.shape[1] - 1))

    @cached_property
    def _test(self) -> int:
        target = self.sample.target
        if target.is_scale:
            return F
        if target.measure == "ordinal" and len(target.steps) > 1 and self.statistic != "pearson":
            return ROW_EFFECTS
        return TESTS[self.statistic or "pearson"]

    @cached_property
    def _classes(self) -> int:
        """How many classes choose the splits: under the row-effects test, not those that are off the scale."""
        return len(self.sample.target.steps if self._test == ROW_EFFECTS else self.sample.target.levels)

    @cached_property
    def _scores(self) -> np.ndarray:
        """The scores of an ordinal target's steps, as the user has them."""
        return scores_of(self.sample, self.scores) if self._test == ROW_EFFECTS else np.empty(0)

    @cached_property
    def _unit_scores(self) -> np.ndarray:
        """The same from 0 to 1, which changes no test."""
        return (self._scores - self._scores.min()) / np.ptp(self._scores) if len(self._scores) else self._scores

    @cached_property
    def _rules(self) -> MergeRules:
        limits = math.log(self.alpha_merge), self.least_child - SLACK
        return MergeRules(self._test, self._classes, *limits, self.exhaustive, self.resplit, self.bonferroni)

    @property
    def options(self) -> dict[str, Any]:
        """With the test that was used, and its scores as a list."""
        statistic = "likelihood" if self._test in (LIKELIHOOD, ROW_EFFECTS) else "pearson"
        return super().options | {"statistic": statistic, "scores": tuple(self._scores.tolist()) or None}

    def full_tree(self, levels: int = UNLIMITED) -> TreeArrays:
        """Grown on bins, which are quicker to tally than values."""
        edges = {p: row[row < np.inf] for p, row in enumerate(self._edges) if row[0] < np.inf} if levels else {}
        return grow(self.sample.binned(edges).root, self.decide, None, np.array([levels]))

    def tolerance(self, nodes: Moments) -> np.ndarray:
        return 1e-9 + 1e-11 * nodes.n

    def search(self, frontier: Frontier, nodes: Moments) -> Candidates:
        found = Candidates.blank(self._slots, len(nodes.n), len(self.statistics))
        settings = self._edges, self._rules, self._unit_scores
        if self.sample.design is None:
            frontier.scan(lambda histograms: search_block(histograms, *settings, 0.0, found), 3, 3)
        else:
            for histograms, df in DesignTables(self.sample, self._classes).scan(frontier, self._edges):
                search_block(histograms, *settings, df, found)
        return found

    def choose(self, found: Candidates, nodes: Moments) -> tuple[np.ndarray, np.ndarray]:
        best = found.best(self.tolerance(nodes))
        chosen = np.arange(len(best)), best
        verdict = np.where(found.statistics[chosen][:, -1] > math.log(self.alpha_split), Stop.NOT_SIGNIFICANT, 0)
        return best, np.where(found.arity[chosen] == 0, Stop.NO_SPLIT, verdict)

    def statistics_of(self, frontier: Frontier, splits: Splits) -> tuple[float, ...]:
        if self.sample.design is None:
            return super().statistics_of(frontier, splits)
        return self._tested(*DesignTables(self.sample, self._classes).of_nodes(frontier.descend(splits)))

    def assess(self, children: Moments) -> tuple[float, ...]:
        return self._tested(children.moments[..., : self._classes or None], 0.0)

    def _tested(self, sums: np.ndarray, df: float) -> tuple[float, ...]:
        """The test of groups that the user chose, so that there is no search for Bonferroni to allow for."""
        table = np.concatenate([sums, sums[..., : self._classes or 1].sum(axis=-1, keepdims=True)], axis=-1)
        groups = np.flatnonzero(table[:, COUNT, -1])
        if len(groups) < 2:
            return 0.0, 0.0, math.nan, 0.0
        size, rows, features = sums.shape
        room = TestWorkspace.of(size, rows, features, self._unit_scores, df, is_searched=False)
        return significance(table, groups, self._test, room)
