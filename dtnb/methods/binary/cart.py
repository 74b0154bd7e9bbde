"""CART (Breiman, Friedman, Olshen and Stone, 1984): binary splits, pruned by cost and complexity."""

import math
from dataclasses import dataclass, field
from typing import Any, ClassVar

from dtnb.engine.interface import Sample
from dtnb.errors import Error, check_choice, check_number
from dtnb.methods.binary.method import Binary
from dtnb.methods.pruning import weakest_link
from dtnb.model import Pruning, TreeArrays
from dtnb.model.priors_and_costs import Loss
from dtnb.progress import progress
from dtnb.threads import in_turn


@dataclass(frozen=True, eq=False, kw_only=True)
class Cart(Binary):
    """The options are those of `dtnb.cart`."""

    name: ClassVar[str] = "cart"
    takes_scale_target: ClassVar[bool] = True

    prune: str | None = "cv"
    se: float = 0.25
    loss: Loss | None = None
    seed: int = 0
    folds: Any = field(default=10, repr=False)
    test: Any = field(default=None, repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("prune", self.prune, "cv", "test", "training", None)
        check_choice("loss", self.loss, "brier", "cost", None)
        check_number("se", self.se)
        check_number("seed", self.seed, whole=True)
        if self.test is not None and self.prune != "test":
            raise Error('test= is the sample for prune="test". Add that, or judge the tree with tree.risk(test).')

    @property
    def options(self) -> dict[str, Any]:
        return super().options | ({"folds": int(self.folds)} if isinstance(self.folds, int | float) else {})

    def default_min_child(self) -> float:
        """Half a per cent of the cases, and at least three."""
        return max(3, math.ceil(self.sample.sums.n / 200))

    def prune_tree(self, full: TreeArrays) -> tuple[TreeArrays, Pruning | None]:
        if self.prune is None:
            return full, None
        steps = self._sequence(full)
        if self.prune == "cv":
            folds = self.sample.folds(self.folds, int(self.seed))
            trials = progress(in_turn(self._trial, folds, self.sample.cells_in_memory), "Cross-validating")
            steps = weakest_link.validate_path(steps, self.priors_and_costs, "cv", trials, self.sample.sums)
        elif self.prune == "test":
            if self.test is None:
                raise Error('prune="test" needs a test sample: pass test=, such as a part of survey.holdout().')
            test = self.sample.alike(self.test, full.used)
            steps = weakest_link.validate_path(steps, self.priors_and_costs, "test", [(steps, test)], test.sums)
        steps = weakest_link.chosen(steps, self.se)
        return steps.subtree(steps.chosen), steps

    def _trial(self, parts: tuple[Sample, Sample]) -> tuple[Pruning, Sample]:
        rest, fold = parts
        return self._sequence(self.on(rest).full_tree()), fold

    def _sequence(self, full: TreeArrays) -> Pruning:
        return weakest_link.sequence(full, self.priors_and_costs, self.loss)
