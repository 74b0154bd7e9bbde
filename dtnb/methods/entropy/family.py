"""ID3 (Quinlan, 1986), C4.5 release 8 (Quinlan, 1996), R-C4.5 (Liu, 2005) and a tree in the style of C5.0."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from dtnb.engine.answers import answers_at
from dtnb.engine.candidates import NOMINAL, Candidates, Slots
from dtnb.engine.interface import Frontier
from dtnb.errors import Error, check_choice, check_number
from dtnb.methods.description import Description, Options, Statistic
from dtnb.methods.entropy import pruning, search
from dtnb.methods.entropy.grouping import bits_to_name_groupings
from dtnb.methods.entropy.information import entropy, gain_of
from dtnb.methods.method import SLACK, Method
from dtnb.methods.pruning import weakest_link
from dtnb.model import Moments, Pruning, Splits, Stop, TreeArrays
from dtnb.model.tree_arrays import LARGEST, SHARED
from dtnb.survey import Variable
from dtnb.text.words import Words

MOST_GROUPED = 1_000  # levels of a nominal that c50 will group


def unordered(predictors: tuple[Variable, ...]) -> tuple[Variable, ...]:
    """The predictors with ordinals taken as nominal, as ID3 and the textbooks take them."""
    return tuple(variable if variable.is_scale else replace(variable, measure="nominal") for variable in predictors)


@dataclass(frozen=True, eq=False, kw_only=True)
class Id3(Method):
    """A branch for each answer, by information gain. The options are those of `dtnb.id3`."""

    name: ClassVar[str] = "id3"

    missing: str = "share"
    prune: str | None = None
    confidence: float = 0.25

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("missing", self.missing, "share", "largest")
        check_choice("prune", self.prune, "error", None)
        check_number("confidence", self.confidence, 1e-9, 0.5)

    @classmethod
    def describe(cls, options: Options, is_scale: bool, say: Words) -> Description:
        is_pruned = options.get("prune")
        return Description(
            "ID3",
            (Statistic("gain", say("Information gain"), importance="per_node"),),
            growing=say("each group is split by the question with the highest information gain"),
            pruning=say("Splits that did not lower the estimated error were cut back.") if is_pruned else "",
            citation="Quinlan, 1986",
            reference="Quinlan, J. R. (1986). Induction of decision trees. Machine Learning, 1(1), 81–106.",
            idle_options=() if is_pruned else ("confidence",),
            advice={
                Stop.NO_SPLIT: say(
                    "No allowed split gets more of its cases right. Add predictors, or lower min_child."
                ),
                Stop.PRUNED: say("Its splits did not lower the estimated error. Raise confidence, or use prune=None."),
            },
        )

    def default_min_child(self) -> float:
        return 1

    @cached_property
    def factors(self) -> np.ndarray:
        """On each class's weight, for its costs. A class that costs nothing to miss still weighs a little."""
        return np.maximum(self.priors_and_costs.splitting_factors(self.sample.sums), 1e-6)

    @cached_property
    def _slots(self) -> Slots:
        return Slots.of(unordered(self.sample.predictors))

    @cached_property
    def _settings(self) -> search.GainSettings:
        return search.GainSettings(
            branching=search.APART,
            release_8=False,
            factors=self.factors,
            least_child=max(self.least_child - SLACK, SLACK),
            effective_n=np.empty(0),
            values=np.empty(0),
            offsets=np.empty(0, np.int64),
            grouping_bits=np.empty((0, 0)),
        )

    def tolerance(self, nodes: Moments) -> np.ndarray:
        return np.full(len(nodes.moments), search.TIE)

    def search(self, frontier: Frontier, nodes: Moments) -> Candidates:
        settings = self._settings._replace(effective_n=nodes.effective_n)
        found = Candidates.blank(self._slots, len(nodes.moments), len(self.statistics))
        frontier.scan(lambda histograms: search.search_block(histograms, settings, found))
        return found

    def choose(self, found: Candidates, nodes: Moments) -> tuple[np.ndarray, np.ndarray]:
        best = found.best(self.tolerance(nodes))
        return best, np.where(found.score[np.arange(len(best)), best] > search.TIE, Stop.SPLIT, Stop.NO_SPLIT)

    def complete(self, frontier: Frontier, splits: Splits) -> Splits:
        return splits._replace(default=np.full_like(splits.default, SHARED if self.missing == "share" else LARGEST))

    def assess(self, children: Moments) -> tuple[float, ...]:
        """The last of the `children` is for the cases that the split could not place."""
        counts = children.counts * self.factors
        return (gain_of(counts[:-1]) * counts[:-1].sum() / counts.sum(),)

    def statistics_of(self, frontier: Frontier, splits: Splits) -> tuple[float, ...]:
        routed = splits._replace(default=np.where(splits.default < 0, SHARED, splits.default).astype(np.int32))
        placed = frontier.descend(routed, shares=np.zeros(splits.arity[0])).sums.moments
        unplaced = np.maximum(frontier.sums.moments - placed.sum(axis=0), 0)
        return self.assess(Moments(np.concatenate([placed, unplaced])))

    def prune_tree(self, full: TreeArrays) -> tuple[TreeArrays, Pruning | None]:
        return pruning.by_errors(self, full, self.confidence) if self.prune else full, None


@dataclass(frozen=True, eq=False, kw_only=True)
class Release8(Id3):
    """What the heirs of C4.5 keep of it: its thresholds, its size limit and its pruning."""

    prune: str | None = "error"

    def default_min_child(self) -> float:
        return 2

    @property
    def branching(self) -> int:
        """What becomes of a nominal's answers."""
        return search.APART

    @cached_property
    def _slots(self) -> Slots:
        return Slots.of(self.sample.predictors)

    @cached_property
    def _settings(self) -> search.GainSettings:
        values = [table.values for table in answers_at(self.sample.root)]
        offsets = np.cumsum([0, *map(len, values)])
        settings = super()._settings
        return settings._replace(
            branching=self.branching, release_8=True, values=np.concatenate(values), offsets=offsets
        )

    def idle_splits(self, full: TreeArrays) -> np.ndarray:
        return pruning.idle_splits(self, full)

    def prune_tree(self, full: TreeArrays) -> tuple[TreeArrays, Pruning | None]:
        return super().prune_tree(full.cut(self.idle_splits(full), Stop.PRUNED if self.prune else Stop.NO_SPLIT))


@dataclass(frozen=True, eq=False, kw_only=True)
class C45(Release8):
    """The best gain ratio, among splits of at least average gain. The options are those of `dtnb.c45`."""

    name: ClassVar[str] = "c45"

    @classmethod
    def describe(cls, options: Options, is_scale: bool, say: Words) -> Description:
        id3 = super().describe(options, is_scale, say)
        return replace(
            id3,
            title="C4.5",
            statistics=(
                Statistic("gain_ratio", say("Gain ratio")),
                *id3.statistics,
                Statistic("split_information", say("Split information")),
                Statistic("gain_needed", say("Gain needed")),
            ),
            growing=say("each group is split by the question with the highest gain ratio"),
            citation="Quinlan, 1993",
            reference="Quinlan, J. R. (1993). C4.5: Programs for Machine Learning. Morgan Kaufmann.",
        )

    @cached_property
    def _in_mean(self) -> np.ndarray:
        """Nominals with nearly as many levels as there are cases would inflate the mean gain."""
        many = (self._slots.measure == NOMINAL) & (np.diff(self._slots.offset) >= 0.3 * self.sample.sums.n - SLACK)
        return ~many | many.all()

    @property
    def _reliance_on_mean(self) -> float:
        return 1.0

    def search(self, frontier: Frontier, nodes: Moments) -> Candidates:
        found = super().search(frontier, nodes)
        search.rank_by_ratio(found, self._in_mean, nodes.effective_n, self._reliance_on_mean)
        return found

    def assess(self, children: Moments) -> tuple[float, ...]:
        (gain,), information = super().assess(children), float(entropy(children.counts @ self.factors))
        return gain / information, gain, information, np.nan


@dataclass(frozen=True, eq=False, kw_only=True)
class Rc45(Release8):
    """The best gain once the mixed branches are pooled. The options are those of `dtnb.rc45`."""

    name: ClassVar[str] = "rc45"

    mean: str = "weighted"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("mean", self.mean, "weighted", "plain")

    @classmethod
    def describe(cls, options: Options, is_scale: bool, say: Words) -> Description:
        id3 = super().describe(options, is_scale, say)
        return replace(
            id3,
            title="R-C4.5",
            statistics=(Statistic("modified_gain", say("Modified gain")), *id3.statistics),
            growing=say(
                "weak branches are pooled, and the question with the highest gain after that splits each group"
            ),
            citation="Liu, 2005",
            reference="",
        )

    @property
    def branching(self) -> int:
        return search.POOLED if self.mean == "weighted" else search.POOLED_BY_PLAIN_MEAN

    def assess(self, children: Moments) -> tuple[float, ...]:
        return super().assess(children) * 2


@dataclass(frozen=True, eq=False, kw_only=True)
class C50(C45):
    """C4.5 with grouped answers and a global pruning pass. The options are those of `dtnb.c50`."""

    name: ClassVar[str] = "c50"

    group: bool = True
    global_pruning: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("group", self.group, True, False)
        check_choice("global_pruning", self.global_pruning, True, False)
        for variable in self._grouped:
            if len(variable.levels) > MOST_GROUPED:
                raise Error(
                    f"{variable.name!r} has {len(variable.levels):,} different answers, and c50 groups at most "
                    f"{MOST_GROUPED:,}. Leave it out of predictors, or pass group=False."
                )

    @classmethod
    def describe(cls, options: Options, is_scale: bool, say: Words) -> Description:
        c45 = super().describe(options, is_scale, say)
        advice = dict(c45.advice)
        if options.get("global_pruning"):
            advice[Stop.PRUNED] = say(
                "Its splits did not earn their place. Raise confidence, or use global_pruning=False or prune=None."
            )
        return replace(c45, title="C5.0", advice=advice)

    @property
    def _grouped(self) -> list[Variable]:
        return [variable for variable in self.sample.predictors if self.group and variable.measure == "nominal"]

    @property
    def branching(self) -> int:
        return search.MERGED if self.group else search.APART

    @cached_property
    def _settings(self) -> search.GainSettings:
        levels = max((len(variable.levels) for variable in self._grouped), default=0)
        return super()._settings._replace(grouping_bits=bits_to_name_groupings(levels))

    @property
    def _reliance_on_mean(self) -> float:
        """From 500 cases a class to 1,000, the bar on the gain passes from the mean to a coding cost."""
        return float(np.interp(self.sample.sums.effective_n / len(self.sample.target.levels), [500, 1000], [1, 0]))

    def prune_tree(self, full: TreeArrays) -> tuple[TreeArrays, Pruning | None]:
        kept, _ = super().prune_tree(full)
        if not (self.prune and self.global_pruning and len(kept) > 1):
            return kept, None
        steps = weakest_link.chosen(weakest_link.sequence(kept, self.priors_and_costs, "cost"), 1.0)
        return steps.subtree(steps.chosen), steps
