"""SLIQ (Mehta, Agrawal and Rissanen, 1996): binary Gini splits, pruned by minimum description length.

Presorting and breadth-first growth, SLIQ's own contributions, are how the engine grows every tree.
"""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from dtnb.errors import check_choice, check_number
from dtnb.methods.binary.method import Binary
from dtnb.methods.description import Description, Options
from dtnb.model import FitInfo, Stop, TreeArrays
from dtnb.text.words import Words


@dataclass(frozen=True, eq=False, kw_only=True)
class Sliq(Binary):
    """The options are those of `dtnb.sliq`."""

    name: ClassVar[str] = "sliq"

    ranges: int | None = None
    prune: str | None = "mdl"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("prune", self.prune, "mdl", None)
        if self.ranges is not None:
            check_number("ranges", self.ranges, 2, whole=True)

    @classmethod
    def describe(cls, options: Options, is_scale: bool, say: Words) -> Description:
        description = replace(
            super().describe(options, is_scale, say),
            citation="Mehta et al., 1996",
            reference="Mehta, M., Agrawal, R., & Rissanen, J. (1996). SLIQ: A fast scalable classifier for data "
            "mining. In Advances in Database Technology, EDBT '96 (pp. 18–32). Springer.",
        )
        if options.get("prune") != "mdl":
            return description
        why = say("Its splits cost more to describe than the errors they save. Use prune=None to keep them.")
        how = say("The tree was cut back by minimum description length.")
        return replace(description, pruning=how, advice={Stop.PRUNED: why})

    def default_min_child(self) -> float:
        """SLIQ grows until the leaves are pure."""
        return 1

    @property
    def cut_ranges(self) -> int:
        return int(self.ranges or 0)

    def prune_tree(self, full: TreeArrays) -> tuple[TreeArrays, None]:
        """From the bottom up, keep a split only if it shortens the description of the tree and its errors."""
        if self.prune is None:
            return full, None
        sums = full.sums
        errors = (sums.weight - sums.counts.max(axis=1)) * (sums.effective_n[0] / sums.weight[0])
        shortest, as_split = 1 + errors, 1 + self._test_lengths(full)  # 1 tells a leaf from a split
        needless = np.zeros(len(full), bool)
        for level in full.levels[:0:-1]:
            np.add.at(as_split, full.parent[level], shortest[level])
            inner = np.unique(full.parent[level])
            needless[inner] = shortest[inner] <= as_split[inner] + 1e-9
            shortest[inner] = np.minimum(shortest[inner], as_split[inner])
        return full.cut(needless, Stop.PRUNED), None

    def _test_lengths(self, full: TreeArrays) -> np.ndarray:
        """A threshold costs 1. A subset costs the log of the number of tests that the tree makes on its variable."""
        variable = full.splits.variable[:, 0]
        is_nominal = np.array([predictor.measure == "nominal" for predictor in self.sample.predictors])
        uses = np.bincount(variable[~full.is_leaf], minlength=len(is_nominal))
        return np.where(is_nominal, np.log(np.maximum(uses, 1)), 1.0)[variable]

    def info(self, full: TreeArrays) -> FitInfo:
        return replace(super().info(full), work={"gini_evaluations": sum(self.tried)})
