"""`dtnb.chaid`."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from dtnb.api.growing import fit_tree
from dtnb.errors import spellchecked
from dtnb.methods.chaid import Chaid
from dtnb.model.priors_and_costs import Costs
from dtnb.tree import Tree


@spellchecked
def chaid(
    data: Any,
    target: str,
    predictors: Sequence[str] | None = None,
    *,
    exclude: str | Sequence[str] | None = None,
    exhaustive: bool = False,
    max_depth: int | None = 3,
    min_parent: float | None = None,
    min_child: float | None = None,
    alpha_split: float = 0.05,
    alpha_merge: float = 0.05,
    bonferroni: bool = True,
    resplit: bool = False,
    statistic: Literal["pearson", "likelihood"] | None = None,
    scores: Mapping[Any, float] | Sequence[float] | None = None,
    intervals: int | Mapping[str, int] = 10,
    weight: str | bool | None = None,
    frequency: str | bool | None = None,
    costs: Costs = None,
    prune: None = None,
    grow: bool = True,
) -> Tree:
    """Grow a CHAID tree: merge the answers that do not differ, and split on the most significant predictor.

    Args:
        data: a Survey, a data frame or a path.
        target: the variable to explain. Classes are tested by chi-square, an ordinal for a trend, a scale by F.
        predictors: by default, all that the codebook does not set aside.
        exclude: names or `*` patterns to take out of the default predictors.
        exhaustive: merge right down to two groups, and keep the most significant stage.
        max_depth: the root has depth 0; None is no limit.
        min_parent, min_child: the fewest cases in a node that is split, and in a child; below 1, a share.
            By default a child needs 50, but no more than 5% of the cases, no less than 1%, and at least five.
        alpha_split: a node is split if its best adjusted p-value is at most this.
        alpha_merge: two groups are merged if their p-value is above this; 1 merges only those that are too small.
        bonferroni: multiply each p-value by the number of groupings that merging could have come to.
        resplit: let a merged group be parted again, if two parts of it differ at `alpha_merge`.
        statistic: "pearson" or "likelihood". By default Pearson's chi-square, but for an ordinal target the
            likelihood ratio of the row-effects model; "pearson" ignores its order.
        scores: the numbers that an ordinal target's answers stand for, as {answer: score} or in their order.
            By default 1, 2, 3...
        intervals: the number of bins, from 2 to 64, for every scale predictor or as {name: number}.
        weight, frequency: a survey weight, and a count of identical cases. They override the survey's.
        costs: {(actual, predicted): cost}. They change what a node predicts, not the splits.
        prune: always None, since the tests stop the growth.
        grow: False gives the root alone, to be grown by hand.

    >>> frame = pd.DataFrame({"x": list("ABCD") * 10, "y": ["yes", "no"] * 20})
    >>> tree = dtnb.chaid(frame, "y")
    >>> tree.path(1), tree.path(2)
    (['x in {A, C}'], ['x in {B, D}'])
    """
    return fit_tree(Chaid, **locals())
