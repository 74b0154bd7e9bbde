"""CHAID's options, and its answers to the grower."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from dtnb.engine.candidates import Candidates, Slots
from dtnb.engine.grower import UNLIMITED, grow
from dtnb.engine.interface import Frontier
from dtnb.errors import Error, check_choice, check_number, unknown
from dtnb.methods.chaid.binning import bin_edges
from dtnb.methods.chaid.merging import MergeRules
from dtnb.methods.chaid.search import search_block
from dtnb.methods.chaid.significance import LIKELIHOOD, PEARSON, F, significance
from dtnb.methods.description import Description, Options, Statistic
from dtnb.methods.method import SLACK, Method
from dtnb.model import Moments, Stop, TreeArrays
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
    statistic: str = "pearson"
    intervals: int | Mapping[str, int] = INTERVALS
    prune: None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for option in ("exhaustive", "bonferroni", "resplit"):
            check_choice(option, getattr(self, option), True, False)
        for option in ("alpha_split", "alpha_merge"):
            check_number(option, getattr(self, option), 1e-300, 1)
        check_choice("statistic", self.statistic, *TESTS)
        self._check_intervals()
        if self.prune is not None:
            raise Error("CHAID stops by its tests and is not pruned. For a smaller tree, lower alpha_split.")
        if self.exhaustive and self.resplit:
            raise Error("Exhaustive CHAID merges down to two groups and never resplits. Leave resplit out.")
        if self.sample.target.is_scale and self.statistic != "pearson":
            raise Error(f"{self.sample.target.name!r} is a scale, split by the F test. Leave statistic out.")

    @classmethod
    def describe(cls, options: Options, is_scale: bool, say: Words) -> Description:
        is_exhaustive = options.get("exhaustive")
        return Description(
            say("Exhaustive CHAID") if is_exhaustive else "CHAID",
            (
                Statistic("statistic", "F" if is_scale else say("Chi-square")),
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
            idle_options=("prune", "statistic") if is_scale else ("prune",),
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
        n = float(self.sample.sums.n)
        return math.ceil(max(5, n / 100, min(50, n / 20)))

    @cached_property
    def _edges(self) -> np.ndarray:
        named = self.intervals if isinstance(self.intervals, Mapping) else {}
        others = INTERVALS if isinstance(self.intervals, Mapping) else self.intervals
        counts = [named.get(variable.name, others) * variable.is_scale for variable in self.sample.predictors]
        return bin_edges(self.sample, np.array(counts, np.int64))

    @cached_property
    def _slots(self) -> Slots:
        return Slots.of(self.sample.predictors, cuts=max(1, self._edges.shape[1] - 1))

    @cached_property
    def _rules(self) -> MergeRules:
        test = F if self.sample.target.is_scale else TESTS[self.statistic]
        least = self.least_child - SLACK
        return MergeRules(test, math.log(self.alpha_merge), least, self.exhaustive, self.resplit, self.bonferroni)

    def full_tree(self, levels: int = UNLIMITED) -> TreeArrays:
        """Grown on bins, which are quicker to tally than values."""
        edges = {p: row[row < np.inf] for p, row in enumerate(self._edges) if row[0] < np.inf} if levels else {}
        return grow(self.sample.binned(edges).root, self.decide, None, np.array([levels]))

    def tolerance(self, nodes: Moments) -> np.ndarray:
        return 1e-9 + 1e-11 * nodes.n

    def search(self, frontier: Frontier, nodes: Moments) -> Candidates:
        found, edges, rules = (
            Candidates.blank(self._slots, len(nodes.n), len(self.statistics)),
            self._edges,
            self._rules,
        )
        frontier.scan(lambda histograms: search_block(histograms, edges, rules, found), planes=3, powers=3)
        return found

    def choose(self, found: Candidates, nodes: Moments) -> tuple[np.ndarray, np.ndarray]:
        best = found.best(self.tolerance(nodes))
        chosen = np.arange(len(best)), best
        verdict = np.where(found.statistics[chosen][:, -1] > math.log(self.alpha_split), Stop.NOT_SIGNIFICANT, 0)
        return best, np.where(found.arity[chosen] == 0, Stop.NO_SPLIT, verdict)

    def assess(self, children: Moments) -> tuple[float, ...]:
        """The user chose the groups, so there is no search for Bonferroni to allow for."""
        sums = children.moments[children.n > 0]
        totals = sums[..., :1] if self.sample.target.is_scale else sums.sum(axis=-1, keepdims=True)
        table = np.concatenate([sums, totals], axis=-1)
        return significance(table, np.arange(len(table)), self._rules.test, np.empty(len(table)))
