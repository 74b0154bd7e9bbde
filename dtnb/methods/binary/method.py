"""Growing by the binary split that most lowers impurity, which CART and SLIQ have in common."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from dtnb.engine.candidates import Candidates, Slots
from dtnb.engine.interface import Frontier
from dtnb.errors import Error, check_choice, check_number
from dtnb.methods.binary.impurity import CRITERIA, fall
from dtnb.methods.binary.search import EXHAUSTIVE_LEVELS, SplitSettings, search_block
from dtnb.methods.binary.surrogates import with_surrogates
from dtnb.methods.description import Description, Options, Statistic
from dtnb.methods.method import SLACK, Method
from dtnb.model import FitInfo, Moments, Splits, Stop, TreeArrays
from dtnb.text.words import Words

TIE = 1e-10  # improvements within this part of the node's impurity are equal


@dataclass(frozen=True, eq=False, kw_only=True)
class Binary(Method):
    """The options are described with `dtnb.cart`."""

    criterion: str = "gini"
    missing: str = "answer"
    surrogates: int = 5
    min_improvement: float = 0.0
    small_child: str = "skip"
    tried: list[int] = field(default_factory=list, init=False, repr=False)
    """How many splits each block of each search has evaluated."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("criterion", self.criterion, *CRITERIA)
        check_choice("missing", self.missing, "answer", "surrogate")
        check_choice("small_child", self.small_child, "skip", "stop")
        check_number("surrogates", self.surrogates, 1, whole=True)
        check_number("min_improvement", self.min_improvement)
        if self.sample.target.is_scale and self.criterion != "gini":
            raise Error(f"{self.sample.target.name!r} is a scale, split by least squares. Leave criterion out.")

    @classmethod
    def describe(cls, options: Options, is_scale: bool, say: Words) -> Description:
        statistics = (
            Statistic("improvement", say("Improvement"), importance="per_sample"),
            Statistic("smaller_child", say("Smaller branch"), "count"),
        )
        is_idle = {"criterion": is_scale, "surrogates": options.get("missing") != "surrogate"}
        idle = tuple(option for option in is_idle if is_idle[option])
        growing = say("each group is split in two, by the question that leaves the parts most uniform")
        return Description(cls.name.upper(), statistics, growing=growing, idle_options=idle)

    @property
    def cut_ranges(self) -> int:
        """The number of ranges at whose ends a scale may be cut; 0 for anywhere."""
        return 0

    @property
    def doubted(self) -> float:
        """See `SplitSettings.doubted`."""
        return 0.0

    @cached_property
    def _slots(self) -> Slots:
        return Slots.of(self.sample.predictors)

    @cached_property
    def _factors(self) -> np.ndarray:
        """On each class's weight. As in SPSS, costs have no part in twoing."""
        if self.sample.target.is_scale:
            return np.empty(0)
        if self.criterion in ("twoing", "ordered"):
            return self.priors_and_costs.factors(self.sample.sums)
        return self.priors_and_costs.splitting_factors(self.sample.sums)

    def tolerance(self, nodes: Moments) -> np.ndarray:
        spread = np.fmax(nodes.variance, 0) if self.sample.target.is_scale else 1
        return nodes.weight * (spread * TIE / self.sample.sums.weight)

    def chance(self, nodes: Moments) -> np.ndarray:
        """See `SplitSettings.chance`."""
        return np.empty(0)

    def search(self, frontier: Frontier, nodes: Moments) -> Candidates:
        settings = SplitSettings(
            criterion=CRITERIA.index(self.criterion),
            factors=self._factors,
            least_child=self.least_child - SLACK if self.small_child == "skip" else 0.0,
            places_missing=self.missing == "answer",
            ranges=self.cut_ranges,
            unit=float(self.sample.sums.weight),
            tolerance=self.tolerance(nodes),
            chance=self.chance(nodes),
            doubted=self.doubted,
        )
        found = Candidates.blank(self._slots, len(settings.tolerance), len(self.statistics))
        frontier.scan(lambda histograms: self.tried.append(search_block(histograms, settings, found)))
        return found

    def choose(self, found: Candidates, nodes: Moments) -> tuple[np.ndarray, np.ndarray]:
        best = found.best(self.tolerance(nodes))
        chosen, verdict = (np.arange(len(best)), best), np.zeros(len(best), np.int8)
        improvement, smaller_child = found.statistics[chosen].T[:2]
        verdict[improvement < self.min_improvement * (1 - TIE)] = Stop.MIN_IMPROVEMENT.value
        verdict[smaller_child < self.least_child - SLACK] = Stop.MIN_CHILD.value
        verdict[found.score[chosen] <= 0] = Stop.NOT_SIGNIFICANT.value
        verdict[improvement == 0] = Stop.NO_SPLIT.value
        return best, verdict

    def assess(self, children: Moments) -> tuple[float, ...]:
        gain = fall(children, self._factors, CRITERIA.index(self.criterion))
        return gain / float(self.sample.sums.weight), float(children.n.min())

    def complete(self, frontier: Frontier, splits: Splits) -> Splits:
        if self.missing != "surrogate":
            return splits
        return with_surrogates(frontier, splits, self._slots, int(self.surrogates))

    def info(self, full: TreeArrays) -> FitInfo:
        nominals = [v for v in self.sample.predictors if v.measure == "nominal" and len(self._factors) > 2]
        approximated = tuple(variable.name for variable in nominals if len(variable.levels) > EXHAUSTIVE_LEVELS)
        return replace(super().info(full), approximated=approximated)
