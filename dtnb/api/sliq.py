"""`dtnb.sliq`."""

from collections.abc import Sequence
from typing import Any, Literal

from dtnb.api.growing import fit_tree
from dtnb.errors import spellchecked
from dtnb.methods.binary.sliq import Sliq
from dtnb.tree import Tree


@spellchecked
def sliq(
    data: Any,
    target: str,
    predictors: Sequence[str] | None = None,
    *,
    exclude: str | Sequence[str] | None = None,
    ranges: int | None = None,
    max_depth: int | None = None,
    min_parent: float | None = None,
    min_child: float | None = None,
    missing: Literal["answer", "surrogate"] = "answer",
    weight: str | bool | None = None,
    frequency: str | bool | None = None,
    prune: Literal["mdl"] | None = "mdl",
    grow: bool = True,
) -> Tree:
    """Grow a SLIQ tree: binary Gini splits until the leaves are pure, pruned by minimum description length.

    Args:
        ranges: for the "elegant" variant. At each node a predictor's values are divided into this many ranges
            with equal numbers of cases, and Gini is evaluated only where one range meets the next.

    The other options are those of `cart`. `tree.work` counts the Gini evaluations.

    >>> frame = pd.DataFrame({"x": np.arange(100) / 2, "y": ["dry"] * 50 + ["wet"] * 50})
    >>> dtnb.sliq(frame, "y").work, dtnb.sliq(frame, "y", ranges=10).work
    ({'gini_evaluations': 99}, {'gini_evaluations': 9})
    """
    return fit_tree(Sliq, **locals())
