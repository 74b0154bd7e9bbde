"""What every algorithm shares: the size limits, and the steps from a sample to a model."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from dtnb.engine.candidates import Candidates
from dtnb.engine.grower import UNLIMITED, grow
from dtnb.engine.interface import Frontier, Sample
from dtnb.errors import Error, check_number
from dtnb.methods.description import Description, Options
from dtnb.model import FitInfo, Model, Moments, PriorsAndCosts, Pruning, Splits, Stop, TreeArrays
from dtnb.model.priors_and_costs import Costs, Priors
from dtnb.text.words import Words

SPLIT = int(Stop.SPLIT)  # NumPy is slow to take a member of an enum, so loops use its value
SLACK = 1e-6  # fractional cases add up to a whole count only within rounding error


@dataclass(frozen=True, eq=False, kw_only=True)
class Method(ABC):
    """An algorithm with its options, applied to one sample.

    A subclass adds its own options as fields, writes the abstract methods, and is listed in `registry`.
    """

    name: ClassVar[str]
    takes_scale_target: ClassVar[bool] = False
    grows_in_database: ClassVar[bool] = False

    sample: Sample
    max_depth: int | None = None
    min_parent: float | None = None
    min_child: float | None = None
    priors: Priors = None
    costs: Costs = None

    def __post_init__(self) -> None:
        for option in ("max_depth", "min_parent", "min_child"):
            if (value := getattr(self, option)) is not None:
                check_number(option, value, whole=option == "max_depth")
        if self.sample.target.is_scale and not self.takes_scale_target:
            raise Error(
                f"{self.name} needs classes, but {self.sample.target.name!r} is a scale. "
                "Declare it nominal, band it, or use a method that takes a scale, such as cart or chaid."
            )

    # What an algorithm says.

    @classmethod
    @abstractmethod
    def describe(cls, options: Options, is_scale: bool, say: Words) -> Description:
        """Its title, statistics, citation and advice, under these options and for this kind of target."""

    @classmethod
    def check_for_database(cls, options: Options) -> None:
        """Refuse the options that cannot work on a lazy frame."""
        return

    @abstractmethod
    def default_min_child(self) -> float:
        """The size limit when the user gives none."""

    @abstractmethod
    def search(self, frontier: Frontier, nodes: Moments) -> Candidates:
        """The best split on each predictor, for the nodes of `frontier` that have cases."""

    @abstractmethod
    def choose(self, found: Candidates, nodes: Moments) -> tuple[np.ndarray, np.ndarray]:
        """For each node its best predictor, and `Stop.SPLIT` or the reason not to split on it."""

    @abstractmethod
    def assess(self, children: Moments) -> tuple[float, ...]:
        """The statistics of a split that was made by hand."""

    def statistics_of(self, frontier: Frontier, splits: Splits) -> tuple[float, ...]:
        """`assess` a split of one node, for a method that need not know which cases the split could not place."""
        return self.assess(frontier.descend(splits).sums)

    def tolerance(self, nodes: Moments) -> np.ndarray:
        """For each node, the difference within which the scores of two candidates are tied."""
        return np.full(len(nodes.moments), 1e-9)

    def complete(self, frontier: Frontier, splits: Splits) -> Splits:
        """Settle the route for missing values, if the candidates did not."""
        return splits

    def idle_splits(self, full: TreeArrays) -> np.ndarray:
        """The splits that the method takes back once it has grown to the end, even if it does not prune."""
        return np.zeros(len(full), bool)

    def prune_tree(self, full: TreeArrays) -> tuple[TreeArrays, Pruning | None]:
        """The tree to keep, and the sequence that it was chosen from if there is one."""
        return full, None

    def expected(self, arrays: TreeArrays, is_stated: np.ndarray | bool = False) -> np.ndarray | None:
        """By node, what to predict, if the method has a better estimate than the observed mean or shares.

        `is_stated` marks the nodes whose splits the user spelt out.
        """
        return None

    def info(self, full: TreeArrays) -> FitInfo:
        """The record of this run."""
        sample = self.sample
        return FitInfo(
            self.name,
            self.options,
            self.statistics,
            sample.weight,
            sample.frequency,
            sample.left_out,
            sample.unapplied_weights,
            binned=sample.reduced,
            whole=sample.whole,
            notices=sample.notices,
            sources=sample.sources,
            design=sample.design,
        )

    # What follows from that.

    @cached_property
    def statistics(self) -> tuple[str, ...]:
        """The names of the statistics of its candidates and splits."""
        options = {**self.options, "design": self.sample.design}
        description = self.describe(options, self.sample.target.is_scale, Words())
        return tuple(statistic.name for statistic in description.statistics)

    @property
    def root(self) -> Frontier:
        """All the cases, as the frontier that `search` and `decide` expect."""
        return self.sample.root

    @cached_property
    def priors_and_costs(self) -> PriorsAndCosts:
        """The priors and costs, in the order of the classes."""
        return PriorsAndCosts.of(self.sample.target, self.priors, self.costs)

    @cached_property
    def least_child(self) -> float:
        """`min_child` as a number of cases."""
        return self._in_cases(self.default_min_child() if self.min_child is None else self.min_child)

    @cached_property
    def least_parent(self) -> float:
        """`min_parent` as a number of cases."""
        return 0.0 if self.min_parent is None else self._in_cases(self.min_parent)

    def _in_cases(self, size: float) -> float:
        return float(size if size >= 1 else size * self.sample.sums.n)

    @property
    def options(self) -> dict[str, Any]:
        """The options as plain values. The model has the priors and costs apart, and data is left out."""
        hidden = ("sample", "priors", "costs")
        return {f.name: getattr(self, f.name) for f in fields(self) if f.name not in hidden and f.repr}

    def on(self, sample: Sample) -> Self:
        """The same algorithm and options for other cases, such as a fold."""
        return replace(self, sample=sample)

    def decide(self, frontier: Frontier, depth: int, may_grow: np.ndarray) -> tuple[Splits, np.ndarray]:
        """A split for each node of a level, or the reason for none."""
        nodes = frontier.sums
        stop = self._limits(nodes, depth, may_grow)
        if not (wanted := stop == SPLIT).any():
            return Splits.leaves(len(stop)), stop
        found = self.search(frontier.only(wanted), nodes)
        chosen, verdict = self.choose(found, nodes)
        np.copyto(stop, verdict, "unsafe", where=wanted)
        return self.complete(frontier, found.pick(np.where(stop == SPLIT, chosen, -1))), stop

    def _limits(self, nodes: Moments, depth: int, may_grow: np.ndarray) -> np.ndarray:
        """Why each node is not even searched. Of several reasons, the last one listed here is given."""
        n, stop = nodes.n, np.zeros(len(may_grow), np.int8)
        stop[~may_grow] = Stop.NOT_GROWN.value
        stop[n < 2 * self.least_child - SLACK] = Stop.MIN_CHILD.value
        if self.max_depth is not None and depth >= self.max_depth:
            stop[:] = Stop.MAX_DEPTH.value
        stop[n < self.least_parent - SLACK] = Stop.MIN_PARENT.value
        stop[nodes.is_pure] = Stop.PURE.value
        stop[n == 0] = Stop.EMPTY.value
        return stop

    def full_tree(self, levels: int = UNLIMITED) -> TreeArrays:
        """The tree as far as the limits let it grow."""
        return grow(self.root, self.decide, None, np.array([levels]))

    def fit(self, grown: bool = True) -> Model:
        """Grow and prune; or, if not `grown`, give the root alone."""
        sample, priors_and_costs = self.sample, self.priors_and_costs
        full = self.full_tree(UNLIMITED if grown else 0)
        kept, pruning = self.prune_tree(full) if len(full) > 1 else (full, None)
        kept, pruning = sample.with_design(kept), pruning and replace(pruning, full=sample.with_design(pruning.full))
        ids, info = np.arange(len(kept)), self.info(full)
        return Model(
            sample.target, sample.predictors, kept, ids, priors_and_costs, info, pruning, expected=self.expected(kept)
        )
