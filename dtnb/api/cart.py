"""`dtnb.cart`."""

from collections.abc import Sequence
from typing import Any, Literal

from dtnb.api.growing import fit_tree
from dtnb.errors import spellchecked
from dtnb.methods.binary.cart import Cart
from dtnb.model.priors_and_costs import Costs, Loss, Priors
from dtnb.tree import Tree


@spellchecked
def cart(
    data: Any,
    target: str,
    predictors: Sequence[str] | None = None,
    *,
    exclude: str | Sequence[str] | None = None,
    criterion: Literal["gini", "entropy", "twoing", "ordered"] = "gini",
    max_depth: int | None = None,
    min_parent: float | None = None,
    min_child: float | None = None,
    min_improvement: float = 0.0,
    small_child: Literal["skip", "stop"] = "skip",
    missing: Literal["answer", "surrogate"] = "answer",
    surrogates: int = 5,
    weight: str | bool | None = None,
    frequency: str | bool | None = None,
    priors: Priors = None,
    costs: Costs = None,
    prune: Literal["cv", "test", "training"] | None = "cv",
    adjust: bool | None = None,
    se: float | None = None,
    loss: Loss | None = None,
    folds: Any = 10,
    seed: int = 0,
    test: Any = None,
    grow: bool = True,
) -> Tree:
    """Grow a classification or regression tree of binary splits, and prune it by cross-validation.

    Args:
        data: a Survey, a data frame or a path.
        target: the variable to explain. A scale is split by least squares.
        predictors: by default, all that the codebook does not set aside.
        exclude: names or `*` patterns to take out of the default predictors.
        criterion: the measure of a split. "ordered" is twoing that groups only adjacent classes.
        max_depth: the root has depth 0.
        min_parent, min_child: the fewest cases in a node that is split, and in a child; below 1, a share.
            By default a child needs half a per cent of the cases, and at least five; under `adjust`, up to 15.
        min_improvement: the least fall in impurity, times the node's share of the sample.
        small_child: "skip" takes the best split that `min_child` allows; "stop" makes a leaf, as SPSS does.
        missing: "answer" sends missing to the side that suits it; "surrogate" asks other predictors.
        surrogates: the most that a split keeps.
        weight, frequency: a survey weight, and a count of identical cases. They override the survey's.
        priors: {class: share}, or "equal".
        costs: {(actual, predicted): cost}. Other mistakes cost 1.
        prune: what judges the subtrees: cross-validation, the `test` sample, the training cases, or nothing.
        adjust: allow for the luck of predictors with many answers and of small branches. By default it is on only
            with the default pruning, by the cross-validated Brier score. Off, the tree is the textbook's.
        se: keep the smallest subtree within this many standard errors of the least risk. By default 0 under
            `adjust`, and else 0.25.
        loss: the risk that is judged: the "brier" score, or with `costs` the "cost" of misclassifying.
        folds: their number, the name of a column of fold ids, or one id a row.
        seed: for dealing the folds.
        grow: False gives the root alone, to be grown by hand.

    >>> frame = pd.DataFrame({"x": list("ABCD") * 10, "y": ["yes", "no"] * 20})
    >>> dtnb.cart(frame, "y").nodes.condition.tolist()[1:]
    ['x in {A, C}', 'x in {B, D}']
    """
    if adjust is None:
        adjust = grow and prune == "cv" and (loss == "brier" or (loss is None and costs is None))
    if se is None:
        se = 0.0 if adjust else 0.25
    return fit_tree(Cart, **locals())
