"""`dtnb.id3`, `c45`, `rc45` and `c50`."""

from collections.abc import Sequence
from typing import Any, Literal

from dtnb.api.growing import fit_tree
from dtnb.errors import spellchecked
from dtnb.methods.entropy.family import C45, C50, Id3, Rc45
from dtnb.model.priors_and_costs import Costs
from dtnb.tree import Tree


@spellchecked
def id3(
    data: Any,
    target: str,
    predictors: Sequence[str] | None = None,
    *,
    exclude: str | Sequence[str] | None = None,
    max_depth: int | None = None,
    min_parent: float | None = None,
    min_child: float | None = None,
    missing: Literal["share", "largest"] = "share",
    weight: str | bool | None = None,
    frequency: str | bool | None = None,
    costs: Costs = None,
    prune: Literal["error"] | None = None,
    confidence: float = 0.25,
    grow: bool = True,
) -> Tree:
    """Grow an ID3 tree: a branch for each answer, or a cut midway between two numbers, by information gain.

    The options are those of `dtnb.c45`, but by default a branch may hold one case and nothing is pruned.

    >>> frame = pd.DataFrame({"x": list("ABC") * 4, "y": ["yes", "no", "yes"] * 4})
    >>> dtnb.id3(frame, "y").nodes.condition.tolist()[1:]
    ['x = A', 'x = B', 'x = C']
    """
    return fit_tree(Id3, **locals())


@spellchecked
def c45(
    data: Any,
    target: str,
    predictors: Sequence[str] | None = None,
    *,
    exclude: str | Sequence[str] | None = None,
    max_depth: int | None = None,
    min_parent: float | None = None,
    min_child: float | None = None,
    missing: Literal["share", "largest"] = "share",
    weight: str | bool | None = None,
    frequency: str | bool | None = None,
    costs: Costs = None,
    prune: Literal["error"] | None = "error",
    confidence: float = 0.25,
    grow: bool = True,
) -> Tree:
    """Grow a C4.5 tree (release 8) by gain ratio, and prune it by estimated errors.

    Args:
        data: a Survey, a data frame or a path.
        target: the classes to explain.
        predictors: by default, all that the codebook does not set aside.
        exclude: names or * patterns to take out of those.
        max_depth: the root has depth 0.
        min_parent: the fewest cases in a node that is split; below 1, a share.
        min_child: at least two branches of a split hold this many cases; below 1, a share. By default 2.
        missing: "share" divides a case among all branches; "largest" sends it down one, which exports need.
        weight, frequency: a survey weight, and a count of identical cases. They override the survey's.
        costs: {(actual, predicted): cost}. Other mistakes cost 1.
        prune: "error", or None. Even None drops subtrees that make no fewer training errors than a leaf.
        confidence: up to 0.5; the lower, the more is pruned.
        grow: False gives the root alone, to be grown by hand.

    >>> frame = pd.DataFrame({"age": [20, 30, 40, 50] * 5, "y": ["no", "no", "yes", "yes"] * 5})
    >>> dtnb.c45(frame, "y").nodes.condition.tolist()[1:]
    ['age <= 30', 'age > 30']
    """
    return fit_tree(C45, **locals())


@spellchecked
def rc45(
    data: Any,
    target: str,
    predictors: Sequence[str] | None = None,
    *,
    exclude: str | Sequence[str] | None = None,
    mean: Literal["weighted", "plain"] = "weighted",
    max_depth: int | None = None,
    min_parent: float | None = None,
    min_child: float | None = None,
    missing: Literal["share", "largest"] = "share",
    weight: str | bool | None = None,
    frequency: str | bool | None = None,
    costs: Costs = None,
    prune: Literal["error"] | None = "error",
    confidence: float = 0.25,
    grow: bool = True,
) -> Tree:
    """Grow an R-C4.5 tree: pool a nominal's branches of at least average entropy, and take the best gain after that.

    `tree.pooling(node)` shows the working. The other options are those of `dtnb.c45`.

    Args:
        mean: whether the average of the branches' entropies is "weighted" by their sizes, or "plain".

    >>> frame = pd.DataFrame({"x": list("AAAABBCC") * 5, "y": list("11110100") * 4 + list("11110001")})
    >>> dtnb.rc45(frame, "y").nodes.condition.tolist()[1:]
    ['x = A', 'x in {B, C}']
    """
    return fit_tree(Rc45, **locals())


@spellchecked
def c50(
    data: Any,
    target: str,
    predictors: Sequence[str] | None = None,
    *,
    exclude: str | Sequence[str] | None = None,
    group: bool = True,
    global_pruning: bool = True,
    max_depth: int | None = None,
    min_parent: float | None = None,
    min_child: float | None = None,
    missing: Literal["share", "largest"] = "share",
    weight: str | bool | None = None,
    frequency: str | bool | None = None,
    costs: Costs = None,
    prune: Literal["error"] | None = "error",
    confidence: float = 0.25,
    grow: bool = True,
) -> Tree:
    """Grow a tree in the style of C5.0: C4.5 with grouped answers and a second, global, pruning pass.

    The other options are those of `dtnb.c45`.

    Args:
        group: whether a nominal's answers may share a branch.
        global_pruning: whether to go on pruning while the training risk stays within one standard error.

    >>> frame = pd.DataFrame({"x": list("ABCD") * 10, "y": ["yes", "no"] * 20})
    >>> dtnb.c50(frame, "y").nodes.condition.tolist()[1:]
    ['x in {A, C}', 'x in {B, D}']
    """
    return fit_tree(C50, **locals())
