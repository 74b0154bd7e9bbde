"""`dtnb.segment`."""

from collections.abc import Sequence
from typing import Any, Literal

from dtnb.api.growing import fit_tree
from dtnb.errors import spellchecked
from dtnb.methods.smooth.segment import Segment
from dtnb.model.priors_and_costs import Costs
from dtnb.tree import Tree


@spellchecked
def segment(
    data: Any,
    target: str,
    predictors: Sequence[str] | None = None,
    *,
    leaves: int | None = None,
    exclude: str | Sequence[str] | None = None,
    max_depth: int | None = None,
    min_parent: float | None = None,
    min_child: float | None = None,
    weight: str | bool | None = None,
    frequency: str | bool | None = None,
    costs: Costs = None,
    prune: Literal["cv"] | None = "cv",
    seed: int = 0,
    grow: bool = True,
) -> Tree:
    """Grow the recommended tree: a few segments that will hold in a new sample.

    It fits a smooth model to all the predictors, and grows the small tree that best follows that model. Its
    predictions are the rates or means to expect in the population. If nothing beats chance, it stays a root.

    Args:
        data: a Survey, a data frame, a path, or a table in DuckDB, Polars or Spark.
        target: the variable to explain: classes, an ordinal or a scale.
        predictors: by default, all that the codebook does not set aside.
        leaves: the number of segments, if the cases allow so many. By default as many as add something, up to eight.
        exclude: names or `*` patterns to take out of the default predictors.
        max_depth: the root has depth 0. By default 4, or no limit if `leaves` is given.
        min_parent, min_child: the fewest cases in a node that is split, and in a segment; below 1, a share.
            By default a segment has 2.5% of the cases, and at least 30 in a sample of 300 or more.
        weight, frequency: a survey weight, and a count of identical cases. They override the survey's.
        costs: {(actual, predicted): cost}. They change what a segment predicts, not the splits.
        prune: None grows on for as long as the size limits allow, whatever was found.
        seed: for dealing the folds.
        grow: False gives the root alone, to be grown by hand.

    >>> dtnb.segment(survey, "NEWSCHAN", leaves=4).n_leaves
    4
    """
    return fit_tree(Segment, **locals())
