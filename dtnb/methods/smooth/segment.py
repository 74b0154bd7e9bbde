"""The recommended tree: a few binary splits that follow a smooth model's predictions, and not the noisy answers."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, cast

import numpy as np

from dtnb.engine.candidates import Candidates
from dtnb.engine.grower import UNLIMITED
from dtnb.engine.histograms import Histograms
from dtnb.engine.interface import Frontier, Sample
from dtnb.errors import check_number
from dtnb.methods.binary.cart import Cart
from dtnb.methods.description import Description, Options
from dtnb.methods.method import Method
from dtnb.methods.pruning.best_subtrees import best_subtrees
from dtnb.methods.smooth.model import SmoothModel, smooth_model
from dtnb.model import FitInfo, Moments, Splits, Stop, TreeArrays
from dtnb.text.words import Words

MOST_LEAVES = 8  # unless a number is asked for
MOST_ASKED = 100
DEPTH = 4  # likewise
RAW = 0.02  # the part of the guide that is the answer itself. It settles what the smooth model leaves level.
LEAST_CHI_SQUARE = 1.0  # that a split must add in the guide
LEAST_SHARE = 0.005  # likewise, of the guide's variance
PRIOR_CASES = 400  # in a node of this many cases, the smooth model and the observed figure count equally


@dataclass(frozen=True, eq=False)
class Guided:
    """A `Frontier` of the real cases, beside the same nodes of the guide, on which splits are searched for."""

    cases: Frontier
    guide: Frontier

    @property
    def sums(self) -> Moments:
        """The totals of the real cases."""
        return self.cases.sums

    def only(self, wanted: np.ndarray) -> "Guided":
        """See `Frontier.only`."""
        return Guided(self.cases.only(wanted), self.guide.only(wanted))

    def alone(self, node: int) -> "Guided":
        """See `Frontier.alone`."""
        return Guided(self.cases.alone(node), self.guide.alone(node))

    def scan(self, read: Callable[[Histograms], object], *shape: Any, **named: Any) -> None:
        """Scan the real cases."""
        self.cases.scan(read, *shape, **named)

    def descend(self, splits: Splits, shares: np.ndarray | None = None) -> "Guided":
        """The real cases settle what the splits left open, and the guide follows."""
        cases = self.cases.descend(splits, shares)
        return Guided(cases, self.guide.descend(splits, np.zeros(splits.arity.sum()) if shares is None else shares))

    def sides(self, splits: Splits) -> Frontier:
        """The sides of the real cases."""
        return self.cases.sides(splits)


@dataclass(frozen=True, eq=False, kw_only=True)
class Segment(Method):
    """CART's splits on the guide, which is the sample with the smooth model's predictions for its target.

    The options are those of `dtnb.segment`.
    """

    name: ClassVar[str] = "segment"
    takes_scale_target: ClassVar[bool] = True
    grows_in_database: ClassVar[bool] = True

    leaves: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("seed", self.seed, whole=True)
        if self.leaves is not None:
            check_number("leaves", self.leaves, 1, MOST_ASKED, whole=True)

    @classmethod
    def describe(cls, options: Options, is_scale: bool, say: Words) -> Description:
        if options.get("leaves"):
            size = say("The number of segments was asked for.")
        else:
            size = say(
                "Splits were kept while they added to what the cross-validated model explains, up to eight segments."
            )
        return Description(
            say("Segment tree"),
            Cart.describe({}, is_scale, say).statistics,
            summary=say("Recommended: a few segments that hold in a new sample"),
            growing=say(
                "an additive model and boosted trees were mixed by cross-validation, and each group is split in two "
                "by the question that best follows their predictions"
            ),
            pruning=size,
            citation="Breiman & Shang, 1996",
            reference="Breiman, L., & Shang, N. (1996). Born again trees. Technical report, Department of Statistics, "
            "University of California, Berkeley.",
            advice={
                Stop.PRUNED: say("A further split would add little. Ask for more segments with leaves=."),
                Stop.NOT_SIGNIFICANT: say("Nothing was found: these questions predict no better than chance."),
            },
        )

    def default_min_child(self) -> float:
        """4% of the cases, and 30 if the sample allows; less only to make room for many `leaves`; at least five."""
        n = float(self.sample.sums.n)
        return max(5, math.ceil(min(max(n / 25, min(30, n / 10)), n / (3 * (self.leaves or 1)))))

    # The search is CART's, on the guide.

    @property
    def smooth(self) -> SmoothModel:
        """The model that the tree follows."""
        return smooth_model(self.sample, int(self.seed))

    @cached_property
    def _guide(self) -> Sample:
        drawn, predictions = self.smooth.sample, self.smooth.predictions
        answers = drawn.y if drawn.target.is_scale else drawn.y[:, None] == np.arange(predictions.shape[1])
        return drawn.relabelled(predictions + RAW * (answers - predictions))

    @cached_property
    def _cases_per_drawn(self) -> float:
        return float(self.sample.sums.n / self.smooth.sample.sums.n)

    @cached_property
    def _cart(self) -> Cart:
        return Cart(sample=self._guide, min_child=max(self.least_child / self._cases_per_drawn, 1), prune=None)

    @property
    def root(self) -> Guided:
        return Guided(self.sample.root, self._guide.root)

    def search(self, frontier: Frontier, nodes: Moments) -> Candidates:
        guide = cast(Guided, frontier).guide
        found = self._cart.search(guide, guide.sums)
        found.statistics[..., self.statistics.index("smaller_child")] *= self._cases_per_drawn
        return found

    def choose(self, found: Candidates, nodes: Moments) -> tuple[np.ndarray, np.ndarray]:
        return self._cart.choose(found, nodes)

    def tolerance(self, nodes: Moments) -> np.ndarray:
        return self._cart.tolerance(nodes)

    def assess(self, children: Moments) -> tuple[float, ...]:
        return self._cart.assess(children)

    def statistics_of(self, frontier: Frontier, splits: Splits) -> tuple[float, ...]:
        children = cast(Guided, frontier).descend(splits)
        return self.assess(children.guide.sums)[0], float(children.sums.n.min())

    # The size.

    def full_tree(self, levels: int = UNLIMITED) -> TreeArrays:
        if levels and not (self.leaves or self.smooth.has_findings):
            root = super().full_tree(0)
            return replace(
                root, stop=np.where(root.stop == Stop.NOT_GROWN, Stop.NOT_SIGNIFICANT, root.stop).astype(np.int8)
            )
        depth = max(int(self.leaves) - 1, 1) if self.leaves else self.max_depth or DEPTH
        return super().full_tree(min(levels, depth))

    def prune_tree(self, full: TreeArrays) -> tuple[TreeArrays, None]:
        subtrees = best_subtrees(full, full.splits.statistics[:, 0, 0], int(self.leaves or MOST_LEAVES))
        if self.leaves:
            chosen = subtrees[-1]
        else:
            chosen = max(subtrees[1:], key=lambda subtree: subtree.gain - self._price * len(subtree.splits))
        kept = full.cut(np.setdiff1d(np.arange(len(full)), chosen.splits), Stop.PRUNED)
        return replace(kept, stop=np.where(kept.stop == Stop.NOT_GROWN, Stop.PRUNED, kept.stop).astype(np.int8)), None

    @cached_property
    def _price(self) -> float:
        """The improvement that a split must make."""
        sums = self.smooth.sample.sums
        return _impurity(sums) * max(LEAST_CHI_SQUARE / float(sums.effective_n), LEAST_SHARE * self.smooth.explainable)

    # What the tree tells.

    def info(self, full: TreeArrays) -> FitInfo:
        approximated = self._cart.info(full).approximated
        return replace(super().info(full), explainable=self.smooth.explainable, approximated=approximated)

    def expected(self, arrays: TreeArrays) -> np.ndarray:
        """The smooth model's mean in each node, moved towards the observed figure by the cases behind that."""
        sums, guide = arrays.sums, self._guide.by_node(arrays)
        observed, smooth = (s.mean[:, None] if s.centre is not None else s.shares for s in (sums, guide))
        credit = np.nan_to_num(sums.effective_n / (sums.effective_n + PRIOR_CASES))[:, None] * self.smooth.has_findings
        observed = np.nan_to_num(observed)
        blend = np.where(np.isnan(smooth), observed, smooth + credit * (observed - smooth))
        expected = observed.copy()
        for level in arrays.levels[1:]:  # siblings are shifted together, so that they add up to their parent
            parent, shares = arrays.parent[level], arrays.shares[level, None]
            pooled = np.zeros_like(blend)
            np.add.at(pooled, parent, shares * blend[level])
            expected[level] = expected[parent] + (blend[level] - pooled[parent]) * (shares > 0)
        if sums.centre is not None:
            return expected[:, 0]
        expected = np.maximum(expected, 0)
        return expected / expected.sum(axis=1, keepdims=True)


def _impurity(sums: Moments) -> float:
    """The variance, or Gini's impurity."""
    return float(1 - (sums.shares**2).sum() if sums.centre is None else sums.variance)
