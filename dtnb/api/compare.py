"""`dtnb.compare`."""

from collections.abc import Sequence
from typing import Any

from dtnb.analysis.comparison import evaluations_of
from dtnb.display.tables import Table
from dtnb.display.tables.comparison import comparison_table
from dtnb.errors import Error, spellchecked
from dtnb.model.wave import Unseen, Wave
from dtnb.tree import Tree


@spellchecked
def compare(
    *trees: Tree,
    names: Sequence[str] | None = None,
    folds: Any = 10,
    seed: int = 0,
    data: Any = None,
    unseen: Unseen = "refuse",
    weight: Any = None,
    lang: str | None = None,
) -> Table:
    """Set trees of one target side by side: their sizes, and how well they predict the same unseen cases.

    Args:
        trees: grown on the same rows, by any methods and with any predictors.
        names: one for each tree. By default its method, and the options that set it apart.
        folds: each tree is grown and pruned again without each of these. Their number (that of the cases
            leaves out one at a time), the name of a column of fold ids, or one id a row.
        seed: for dealing the folds.
        data: test data to judge on instead, which also serves for trees that were edited or loaded.
        unseen, weight: how to take that data, as in `Tree.gains`.

    >>> dtnb.compare(tree, dtnb.chaid(survey, "NEWSCHAN"), folds=5).frame.tree.tolist()
    ['CART', 'CHAID']
    """
    if not trees or not all(isinstance(tree, Tree) for tree in trees):
        found = ", ".join(type(tree).__name__ for tree in trees) or "nothing"
        raise Error(f"compare takes trees, as in compare(first, second) or compare(*trees), but was given: {found}.")
    if names is not None and (isinstance(names, str) or len(names) != len(trees)):
        raise Error(f"names must be a list of {len(trees)} names, one for each tree, not {names!r}.")
    evaluations = evaluations_of([tree.fit for tree in trees], Wave.optional(data, unseen, weight), folds, seed)
    return comparison_table(evaluations, None if names is None else list(map(str, names)), trees[0].model.words(lang))
