"""Cost-complexity pruning with its options, for any method to inherit."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

import numpy as np

from dtnb.engine.interface import Sample
from dtnb.errors import Error, check_choice, check_number
from dtnb.methods.description import Description, Options
from dtnb.methods.method import Method
from dtnb.methods.pruning import weakest_link
from dtnb.model import Pruning, Stop, TreeArrays, variance
from dtnb.model.priors_and_costs import Loss
from dtnb.progress import progress
from dtnb.text.words import Words
from dtnb.threads import in_turn


@dataclass(frozen=True, eq=False, kw_only=True)
class CostComplexity(Method):
    """A method whose full tree is cut back to the subtree that does best on unseen cases.

    The options are described with `dtnb.cart`.
    """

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

    @classmethod
    def check_for_database(cls, options: Options) -> None:
        folds = options.get("folds", cls.folds)
        if options.get("prune", cls.prune) == "cv" and options.get("test") is None and not isinstance(folds, str):
            given = f"folds={folds}" if isinstance(folds, Real) else "folds with one id a row"
            raise Error(
                f"{given} cannot work on a lazy frame, whose rows are not dealt here. Pass folds= the name of a column "
                'of fold ids, or prune="test" with test= other rows, or prune="training", or prune=None.'
            )

    @staticmethod
    def with_pruning(description: Description, options: Options, say: Words) -> Description:
        """A description of growing, completed by that of this pruning."""
        match options.get("prune"):
            case "cv":
                how = say("The tree was cut back to the size that cross-validation supports.")
                why = say("Its splits did not hold up in cross-validation.")
            case "test":
                how = say("The tree was cut back to the size that a test sample supports.")
                why = say("Its splits did not hold up on the test sample.")
            case "training":
                how = say("The tree was cut back by its risk on the training cases.")
                why = say("Its splits lowered the risk too little.")
            case _:
                return replace(description, idle_options=(*description.idle_options, "se", "loss", "seed", "folds"))
        cure = say(" Lower se, or use subtree() or prune=None, to keep more.")
        advice = {Stop.PRUNED: why + cure, **description.advice}
        idle = description.idle_options + (() if options["prune"] == "cv" else ("seed", "folds"))
        return replace(description, pruning=how, advice=advice, idle_options=idle)

    @property
    def options(self) -> dict[str, Any]:
        return super().options | ({"folds": int(self.folds)} if isinstance(self.folds, int | float) else {})

    def prune_tree(self, full: TreeArrays) -> tuple[TreeArrays, Pruning | None]:
        if self.prune is None:
            return full, None
        steps, judge = self._sequence(full), self.sample
        if self.prune == "training":
            steps = self._chosen(steps, judge)
            return steps.subtree(steps.chosen), steps
        trials: Iterable[tuple[Pruning, Sample]]
        if self.prune == "cv":
            folds = self.sample.folds(self.folds, int(self.seed))
            trials = progress(in_turn(self._trial, folds, self.sample.cells_in_memory), "Cross-validating")
        elif self.test is None:
            raise Error('prune="test" needs a test sample: pass test=, such as a part of survey.holdout().')
        else:
            judge = self.sample.alike(self.test, full.used)
            trials = [(steps, judge)]
        losses = weakest_link.held_out_losses(steps, self.priors_and_costs, trials, judge.sums)
        risk, se = self.priors_and_costs.risk(losses.sum(axis=0), judge.sums)
        steps = self._chosen(replace(steps, judged_by=self.prune, risk=risk, se=se), judge)
        is_clustered = judge.design and (judge.design.cluster or judge.design.replicates)
        if is_clustered and len(losses) > 1 and not _is_steady(losses[:, 0, 0] - losses[:, steps.chosen, 0]):
            steps = replace(steps, chosen=0)  # a few lucky clusters can make noise beat the root
        return steps.subtree(steps.chosen), steps

    def _chosen(self, steps: Pruning, judge: Sample) -> Pruning:
        """Apply the rule of `se`, with standard errors that allow for the design."""
        if judge.design:
            whole = judge.with_design(steps.subtree(0)).sums[0]
            steps = replace(steps, se=steps.se * math.sqrt(max(float(variance.design_effect(whole)), 1)))
        return weakest_link.chosen(steps, self.se)

    def _trial(self, parts: tuple[Sample, Sample]) -> tuple[Pruning, Sample]:
        rest, fold = parts
        return self._sequence(self.on(rest).full_tree()), fold

    def _sequence(self, full: TreeArrays) -> Pruning:
        return weakest_link.sequence(full, self.priors_and_costs, self.loss)


def _is_steady(gains: np.ndarray) -> bool:
    """Whether the mean of the folds' gains is more than its standard error."""
    return bool(gains.mean() > gains.std(ddof=1) / math.sqrt(len(gains)))
