"""`dtnb.quest`."""

from collections.abc import Sequence
from typing import Any, Literal

from dtnb.api.growing import fit_tree
from dtnb.errors import spellchecked
from dtnb.methods.quest.method import Quest
from dtnb.model.priors_and_costs import Costs, Loss, Priors
from dtnb.tree import Tree


@spellchecked
def quest(
    data: Any,
    target: str,
    predictors: Sequence[str] | None = None,
    *,
    exclude: str | Sequence[str] | None = None,
    alpha_split: float = 0.05,
    p_values: Literal["spss", "exact"] = "spss",
    max_depth: int | None = 5,
    min_parent: float | None = None,
    min_child: float | None = None,
    missing: Literal["surrogate", "answer"] = "surrogate",
    weight: str | bool | None = None,
    frequency: str | bool | None = None,
    priors: Priors = None,
    costs: Costs = None,
    prune: Literal["cv", "test", "training"] | None = None,
    se: float = 0.25,
    loss: Loss | None = None,
    folds: Any = 10,
    seed: int = 0,
    test: Any = None,
    grow: bool = True,
) -> Tree:
    """Grow a QUEST tree: the most significant predictor splits a node in two, where discriminant analysis cuts it.

    The defaults are SPSS's. The other options are those of `dtnb.cart`.

    Args:
        alpha_split: the level that a predictor's p-value, adjusted for the number of predictors, must be under.
        p_values: with "spss", those of F tests below 1e-16 are 0, and the largest F wins. "exact" keeps them.
        min_child: by default 50. A cut that leaves fewer cases on one side makes a leaf.
        missing: "surrogate" asks other predictors; "answer" sends missing to the side that it is most like.

    >>> frame = pd.DataFrame({"age": [20, 30, 50, 60] * 50, "y": ["no", "no", "yes", "yes"] * 50})
    >>> dtnb.quest(frame, "y").nodes.condition.tolist()[1:]
    ['age <= 40', 'age > 40']
    """
    return fit_tree(Quest, **locals())
