"""CART (Breiman, Friedman, Olshen and Stone, 1984): binary splits, pruned by cost and complexity."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from dtnb.errors import check_choice
from dtnb.methods.binary.method import Binary
from dtnb.methods.description import Description, Options, Statistic
from dtnb.methods.pruning.cost_complexity import CostComplexity
from dtnb.model import Moments, Stop
from dtnb.model.disclosure import FEWEST
from dtnb.text.words import Words

STEADY = 15  # cases in a leaf of an adjusted tree, unless the sample is small or the classes are many
DOUBTED = 8  # likewise, the cases in a smaller branch that halve a split's improvement
IN_GINI = {"gini": 1, "twoing": 2, "ordered": 0.5}  # each criterion's improvement, for two classes


@dataclass(frozen=True, eq=False, kw_only=True)
class Cart(CostComplexity, Binary):
    """The options are those of `dtnb.cart`."""

    name: ClassVar[str] = "cart"
    takes_scale_target: ClassVar[bool] = True
    grows_in_database: ClassVar[bool] = True

    adjust: bool = False
    """False, as in trees that were saved without it. `dtnb.cart` sets it for the default pruning."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("adjust", self.adjust, True, False)

    @classmethod
    def describe(cls, options: Options, is_scale: bool, say: Words) -> Description:
        growing = replace(
            super().describe(options, is_scale, say),
            title="CART",
            summary=say("CART: two-way splits, pruned by cross-validation"),
            citation="Breiman et al., 1984",
            reference="Breiman, L., Friedman, J. H., Olshen, R. A., & Stone, C. J. (1984). "
            "Classification and Regression Trees. Wadsworth.",
        )
        if options.get("adjust"):
            adjusted = Statistic("adjusted_improvement", say("Adjusted improvement"), ranks=True)
            growing = replace(
                growing,
                statistics=(*growing.statistics, adjusted),
                ranking=say("“Adjusted” allows for the luck of a question with many answers, and of a small branch."),
                advice={Stop.NOT_SIGNIFICANT: say("No split does better than chance. Use adjust=False to go on.")},
            )
        return cls.with_pruning(growing, options, say)

    def default_min_child(self) -> float:
        """Half a per cent of the cases, and at least five. An adjusted search wants up to 15."""
        n = float(self.sample.sums.n)
        steady = min(STEADY, n / 15 / self._contrasts**2) if self.adjust else 0
        return math.ceil(max(FEWEST, n / 200, steady))

    @property
    def _contrasts(self) -> int:
        """The number of classes less one; 1 for a scale."""
        return max(len(self.sample.target.levels) - 1, 1)

    @property
    def doubted(self) -> float:
        return DOUBTED / self._contrasts**2 if self.adjust else 0.0

    def assess(self, children: Moments) -> tuple[float, ...]:
        """The user chose the branches, so only their size is allowed for."""
        improvement, smaller = super().assess(children)
        if not self.adjust:
            return improvement, smaller
        return improvement, smaller, improvement * smaller / (smaller + self.doubted)

    def chance(self, nodes: Moments) -> np.ndarray:
        if not self.adjust:
            return super().chance(nodes)
        whole = self.sample.sums
        if self.sample.target.is_scale:
            per_case = nodes.variance
        else:
            nodes = self.priors_and_costs.weighted(nodes, whole)
            contrasts = np.sqrt(np.maximum((nodes.counts > 0).sum(axis=1) - 1, 1))
            gini = 1 - (nodes.shares**2).sum(axis=1)
            per_case = (
                contrasts / math.log(4) if self.criterion == "entropy" else IN_GINI[self.criterion] * gini / contrasts
            )
        return per_case * nodes.weight / (nodes.effective_n * whole.weight)
