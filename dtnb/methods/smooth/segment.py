"""The recommended tree: a few binary splits that follow a smooth model's predictions, and not the noisy answers."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, cast

import numpy as np

from dtnb.engine.candidates import Candidates
from dtnb.engine.grower import UNLIMITED, grow
from dtnb.engine.interface import Frontier, Sample
from dtnb.errors import Error, check_choice, check_number
from dtnb.methods.description import Description, Options
from dtnb.methods.method import Method
from dtnb.methods.pruning.best_subtrees import best_subtrees
from dtnb.methods.smooth.guide_cart import GuideCart
from dtnb.methods.smooth.guided import Guided
from dtnb.methods.smooth.model import SmoothModel, smooth_model
from dtnb.model import FitInfo, Moments, Splits, Stop, TreeArrays
from dtnb.text.words import Words

MOST_LEAVES = 8  # unless a number is asked for
MOST_ASKED = 100
DEPTH = 4  # likewise
RAW = 0.02  # the part of the guide that is the answer itself. It settles what the smooth model leaves level.
LEAST_CHI_SQUARE = 0.5  # that a split must add in the guide
LEAST_SHARE = 0.003  # likewise, of the guide's variance
LEAST_GAP = 0.15  # standard deviations between the figures expected in its two branches; less if the guide has less
PRIOR_CASES = 800  # in a node of this many cases, the smooth model and the observed figure count equally


@dataclass(frozen=True, eq=False, kw_only=True)
class Segment(Method):
    """CART's splits on the guide, which is the sample with the smooth model's predictions for its target.

    The options are those of `dtnb.segment`.
    """

    name: ClassVar[str] = "segment"
    takes_scale_target: ClassVar[bool] = True
    grows_in_database: ClassVar[bool] = True

    leaves: int | None = None
    prune: str | None = "cv"
    seed: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("prune", self.prune, "cv", None)
        check_number("seed", self.seed, whole=True)
        if self.leaves is not None:
            check_number("leaves", self.leaves, 1, MOST_ASKED, whole=True)
            if self.prune is None:
                raise Error("leaves= is reached by pruning, so it cannot go with prune=None. Leave one out.")

    @classmethod
    def describe(cls, options: Options, is_scale: bool, say: Words) -> Description:
        if options.get("leaves"):
            size = say("The number of segments was asked for.")
        else:
            size = say(
                "Splits were kept while they added to what the cross-validated model explains, up to eight segments."
            )
        return Description(
            say("Segmentation"),
            GuideCart.describe({"adjust": True}, is_scale, say).statistics,
            summary=say("Recommended: a few segments that hold in a new sample"),
            growing=say(
                "an additive model and boosted trees were mixed by cross-validation, and each group is split in two "
                "by the question that best follows their predictions"
            ),
            ranking=say("Improvement is measured on a smooth model's predictions, and not on the answers themselves."),
            pruning=size if options.get("prune") else "",
            citation="Breiman & Shang, 1996",
            reference="Breiman, L., & Shang, N. (1996). Born again trees. Technical report, Department of Statistics, "
            "University of California, Berkeley.",
            advice={
                Stop.PRUNED: say("A further split would add little. Ask for more segments with leaves=."),
                Stop.NOT_SIGNIFICANT: say("Nothing was found: these questions predict no better than chance."),
            },
        )

    def default_min_child(self) -> float:
        """2.5% of the cases, and 30 if the sample allows; less only to make room for many `leaves`; at least five."""
        n = float(self.sample.sums.n)
        return max(5, math.ceil(min(max(n / 40, min(30, n / 10)), n / (3 * (self.leaves or 1)))))

    # The search is CART's, on the guide.

    @property
    def smooth(self) -> SmoothModel:
        """The model that the tree follows."""
        return smooth_model(self.sample, int(self.seed))

    @cached_property
    def _predicted(self) -> np.ndarray:
        drawn, predictions = self.smooth.sample, self.smooth.predictions
        answers = drawn.y if drawn.target.is_scale else drawn.y[:, None] == np.arange(predictions.shape[1])
        return predictions + RAW * (answers - predictions)

    @cached_property
    def _guide(self) -> Sample:
        return self.smooth.sample.relabelled(self._aim(self._predicted))

    def _aim(self, forecasts: np.ndarray) -> np.ndarray:
        """What segments are to differ in. For two classes, and for an ordinal's steps, that is one number."""
        target = self.sample.target
        if len(target.levels) == 2:
            return forecasts[:, 1]
        if target.measure != "ordinal" or len(target.steps) < 2:
            return forecasts
        steps = np.arange(len(target.steps))
        mean = np.average(steps, weights=self.sample.sums.shares[steps])  # an answer off the scale counts as this
        return forecasts[:, steps] @ (steps - mean)

    @cached_property
    def _cases_per_drawn(self) -> float:
        return float(self.sample.sums.n / self.smooth.sample.sums.n)

    @cached_property
    def _cart(self) -> GuideCart:
        parent, child = (max(cases / self._cases_per_drawn, 1) for cases in (self.least_parent, self.least_child))
        return GuideCart(sample=self._guide, max_depth=self.max_depth, min_parent=parent, min_child=child)

    @property
    def root(self) -> Guided:
        return Guided(self.sample.root, self._guide.root)

    def search(self, frontier: Frontier, nodes: Moments) -> Candidates:
        guide = cast(Guided, frontier).guide
        found = self._cart.search(guide, guide.sums)
        found.statistics[..., self.statistics.index("smaller_child")] *= self._cases_per_drawn
        return found

    def choose(self, found: Candidates, nodes: Moments) -> tuple[np.ndarray, np.ndarray]:
        return self._cart.choose(found, self._like_guide(nodes))

    def tolerance(self, nodes: Moments) -> np.ndarray:
        return self._cart.tolerance(self._like_guide(nodes))

    def _like_guide(self, nodes: Moments) -> Moments:
        """The guide's root once for each node, since ties are judged on the guide's scale."""
        return self._guide.root.sums[np.zeros(len(nodes.n), int)]

    def assess(self, children: Moments) -> tuple[float, ...]:
        return self._cart.assess(children)

    def statistics_of(self, frontier: Frontier, splits: Splits) -> tuple[float, ...]:
        children = cast(Guided, frontier).descend(splits)
        improvement, _, adjusted = self.assess(children.guide.sums)
        return improvement, float(children.sums.n.min()), adjusted

    # The size.

    def full_tree(self, levels: int = UNLIMITED) -> TreeArrays:
        if self.prune is None:
            return super().full_tree(levels)
        if levels and not (self.leaves or self.smooth.has_findings):
            return _ungrown_as(super().full_tree(0), Stop.NOT_SIGNIFICANT)
        depth = min(levels, int(self.leaves) - 1 if self.leaves else self.max_depth or DEPTH)
        if depth < 2:
            return super().full_tree(min(levels, 1))
        best = self._cart.looking_ahead(depth, int(self.leaves or MOST_LEAVES))
        if len(best) > 1:
            best.splits.statistics[..., self.statistics.index("smaller_child")] *= self._cases_per_drawn
        return grow(self.root, self.decide, best, np.zeros(len(best), int))

    def prune_tree(self, full: TreeArrays) -> tuple[TreeArrays, None]:
        if self.prune is None:
            return full, None
        gaps, gains = self._gaps_and_gains(full)
        if self.leaves:
            chosen = best_subtrees(full, gains, int(self.leaves))[-1]
        else:
            explained, cases = _impurity(self._guide.sums), float(self._guide.sums.effective_n)
            is_wide = gaps > min(LEAST_GAP**2 * self._spread, explained / 2)
            price = max(LEAST_CHI_SQUARE * self._spread / cases, LEAST_SHARE * explained)
            subtrees = best_subtrees(full, gains * is_wide, MOST_LEAVES)[1:]
            chosen = max(subtrees, key=lambda subtree: subtree.gain - price * len(subtree.splits))
        kept = full.cut(np.setdiff1d(np.arange(len(full)), chosen.splits), Stop.PRUNED)
        return _ungrown_as(kept, Stop.PRUNED), None

    def _gaps_and_gains(self, full: TreeArrays) -> np.ndarray:
        """For each split, the squared gap between what is expected in its branches, and the variance in that."""
        aims, split = self._aim(self.expected(full)).reshape(len(full), -1), ~full.is_leaf
        left, gaps = full.first[split], np.zeros((2, len(full)))
        gaps[:, split] = ((aims[left] - aims[left + 1]) ** 2).sum(axis=1)
        gaps[1, split] *= full.sums.weight[left] * full.shares[left + 1] / full.sums.weight[0]
        return gaps

    @cached_property
    def _spread(self) -> float:
        """The variance of the aim among the real cases."""
        sums = self.sample.sums
        if sums.centre is not None:
            return float(sums.variance)
        aims = self._aim(np.eye(len(sums.shares))).reshape(len(sums.shares), -1)
        return float(sums.shares @ ((aims - sums.shares @ aims) ** 2).sum(axis=1))

    # What the tree tells.

    def info(self, full: TreeArrays) -> FitInfo:
        approximated = self._cart.info(full).approximated
        return replace(super().info(full), explainable=self.smooth.explainable, approximated=approximated)

    def expected(self, arrays: TreeArrays, is_stated: np.ndarray | bool = False) -> np.ndarray:
        """The smooth model's mean in each node, moved towards the observed figure by the cases behind that."""
        sums, guide = arrays.sums, self.smooth.sample.relabelled(self._predicted).by_node(arrays)
        observed, smooth = (s.mean[:, None] if s.centre is not None else s.shares for s in (sums, guide))
        credit = np.nan_to_num(sums.effective_n / (sums.effective_n + PRIOR_CASES))[:, None] * self.smooth.has_findings
        is_searched = arrays.inherit(~np.broadcast_to(is_stated, len(arrays)), np.logical_or)[arrays.parent]
        credit[~is_searched], observed = 1, np.nan_to_num(observed)  # no search has flattered the others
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


def _ungrown_as(arrays: TreeArrays, why: Stop) -> TreeArrays:
    return replace(arrays, stop=np.where(arrays.stop == Stop.NOT_GROWN, why, arrays.stop).astype(arrays.stop.dtype))


def _impurity(sums: Moments) -> float:
    """The variance, or Gini's impurity."""
    return float(1 - (sums.shares**2).sum() if sums.centre is None else sums.variance)
