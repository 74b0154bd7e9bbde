"""CART (Breiman, Friedman, Olshen and Stone, 1984): binary splits, pruned by cost and complexity."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar

from dtnb.methods.binary.method import Binary
from dtnb.methods.description import Description, Options
from dtnb.methods.pruning.cost_complexity import CostComplexity
from dtnb.text.words import Words


@dataclass(frozen=True, eq=False, kw_only=True)
class Cart(CostComplexity, Binary):
    """The options are those of `dtnb.cart`."""

    name: ClassVar[str] = "cart"
    takes_scale_target: ClassVar[bool] = True
    grows_in_database: ClassVar[bool] = True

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
        return cls.with_pruning(growing, options, say)

    def default_min_child(self) -> float:
        """Half a per cent of the cases, and at least three."""
        return max(3, math.ceil(self.sample.sums.n / 200))
