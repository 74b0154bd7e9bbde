"""QUEST's options, and its answers to the grower."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from dtnb.engine.candidates import NOMINAL, Candidates, Slots
from dtnb.engine.design_tables import DesignTables
from dtnb.engine.histograms import Histograms
from dtnb.engine.interface import Frontier
from dtnb.errors import check_choice, check_number
from dtnb.methods.binary.surrogates import with_surrogates
from dtnb.methods.chaid.binning import bin_edges
from dtnb.methods.chaid.significance import significance
from dtnb.methods.chaid.tables import PEARSON, TestWorkspace
from dtnb.methods.description import Description, Options, Statistic
from dtnb.methods.method import SLACK
from dtnb.methods.pruning.cost_complexity import CostComplexity
from dtnb.methods.quest.search import find_splits
from dtnb.methods.quest.selection import LOG_P, SMALLER_CHILD, rank
from dtnb.methods.quest.workspace import QuestSettings
from dtnb.model import Moments, Splits, Stop
from dtnb.model.moments import COUNT
from dtnb.text.words import Words

DESIGN_BINS = 20  # of a scale, whose test under a design needs the covariance of all its bins


@dataclass(frozen=True, eq=False, kw_only=True)
class Quest(CostComplexity):
    """The options are those of `dtnb.quest`."""

    name: ClassVar[str] = "quest"
    grows_in_database: ClassVar[bool] = True

    max_depth: int | None = 5
    alpha_split: float = 0.05
    p_values: str = "spss"
    missing: str = "surrogate"
    prune: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("alpha_split", self.alpha_split, 1e-300, 1)
        check_choice("p_values", self.p_values, "spss", "exact")
        check_choice("missing", self.missing, "surrogate", "answer")

    @classmethod
    def describe(cls, options: Options, is_scale: bool, say: Words) -> Description:
        growing = Description(
            "QUEST",
            (
                Statistic("chi_square", say("Chi-square")),
                Statistic("f", "F"),
                Statistic("levene_f", say("Levene's F")),
                Statistic("df", say("df"), "count"),
                Statistic("df2", say("df2"), "count"),
                Statistic("log_p", say("Adjusted p"), "log_p", ranks=True),
                Statistic("smaller_child", say("Smaller branch"), "count"),
            ),
            summary=say("QUEST: two-way splits that do not favour questions with many answers"),
            growing=say(
                "the most significant question splits each group in two, at a cut found by discriminant analysis"
            ),
            citation="Loh & Shih, 1997",
            reference="Loh, W.-Y., & Shih, Y.-S. (1997). Split selection methods for classification trees. "
            "Statistica Sinica, 7(4), 815–840.",
            advice={
                Stop.NOT_SIGNIFICANT: say(
                    "No predictor is significant here. Raise {option} to go on.", option="alpha_split"
                )
            },
        )
        return cls.with_pruning(growing, options, say)

    def default_min_child(self) -> float:
        """SPSS's. A parent then needs 100 cases, as it does there."""
        return 50

    @cached_property
    def _slots(self) -> Slots:
        return Slots.of(self.sample.predictors)

    @cached_property
    def _settings(self) -> QuestSettings:
        predictors, ordered = len(self._slots.measure), np.count_nonzero(self._slots.measure != NOMINAL)
        return QuestSettings(
            log_alpha=math.log(self.alpha_split),
            log_tests=math.log(predictors),
            log_all_tests=math.log(predictors + ordered),
            rounds_p=self.p_values == "spss",
            places_missing=self.missing == "answer",
            factors=np.maximum(self.priors_and_costs.splitting_factors(self.sample.sums), 1e-6),
        )

    def tolerance(self, nodes: Moments) -> np.ndarray:
        return 1e-9 + 1e-11 * nodes.n

    def search(self, frontier: Frontier, nodes: Moments) -> Candidates:
        found, settings = Candidates.blank(self._slots, len(nodes.n), len(self.statistics)), self._settings

        def read(histograms: Histograms) -> None:
            find_splits(histograms, settings, found)
            if self.sample.design is None:
                rank(histograms, settings, 0.0, found)

        frontier.scan(read, 3)
        if self.sample.design is not None:
            for histograms, df in self._design_tables.scan(frontier, self._edges):
                rank(histograms, settings, df, found)
        return found

    @property
    def _design_tables(self) -> DesignTables:
        return DesignTables(self.sample, len(self.sample.target.levels))

    @cached_property
    def _edges(self) -> np.ndarray:
        bins = [DESIGN_BINS if variable.is_scale else 0 for variable in self.sample.predictors]
        return bin_edges(self.sample, np.array(bins, np.int64), len(self.sample.target.levels))

    def choose(self, found: Candidates, nodes: Moments) -> tuple[np.ndarray, np.ndarray]:
        best = found.best(self.tolerance(nodes))
        chosen, verdict = (np.arange(len(best)), best), np.zeros(len(best), np.int8)
        statistics = found.statistics[chosen]
        verdict[statistics[:, SMALLER_CHILD] < self.least_child - SLACK] = Stop.MIN_CHILD
        verdict[statistics[:, LOG_P] >= self._settings.log_alpha] = Stop.NOT_SIGNIFICANT
        verdict[found.arity[chosen] == 0] = Stop.NO_SPLIT
        return best, verdict

    def complete(self, frontier: Frontier, splits: Splits) -> Splits:
        return with_surrogates(frontier, splits, self._slots) if self.missing == "surrogate" else splits

    def statistics_of(self, frontier: Frontier, splits: Splits) -> tuple[float, ...]:
        if self.sample.design is None:
            return super().statistics_of(frontier, splits)
        return _tested(*self._design_tables.of_nodes(frontier.descend(splits)))

    def assess(self, children: Moments) -> tuple[float, ...]:
        return _tested(children.moments[children.n > 0], 0.0)


def _tested(sums: np.ndarray, df: float) -> tuple[float, ...]:
    """The statistics of branches that the user chose: the test is of those, and there is no search to allow for."""
    table, (groups, rows, classes) = np.dstack([sums, sums.sum(axis=-1)]), sums.shape
    room = TestWorkspace.of(groups, rows, classes, np.empty(0), df, is_searched=False)
    chi_square, df, df2, log_p = significance(table, np.arange(groups), PEARSON, room)
    return chi_square, math.nan, math.nan, df, df2, log_p, float(table[:, COUNT, -1].min())
