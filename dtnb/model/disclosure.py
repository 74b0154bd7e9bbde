"""The one rule for what leaves the notebook: no figure rests on a few respondents, even after subtraction.

A group of some respondents, but fewer than `under`, is withheld. If the withheld groups of a family are still that
few together, its smallest other group is withheld too, for the total less the rest would give them away.
"""

import numpy as np

from dtnb.errors import Error
from dtnb.model.model import Model
from dtnb.model.moments import Moments
from dtnb.model.tree_arrays import TreeArrays
from dtnb.survey import Variable
from dtnb.survey.matching import FEWEST

SLACK = 1e-6  # shared cases add up to a whole count only within rounding error


def is_few(n: np.ndarray, under: float | None = FEWEST) -> np.ndarray:
    """Whether each group has some respondents, but too few to show."""
    return (n > 0) & (n < (under or 0) - SLACK)


def withheld_among(n: np.ndarray, under: float | None = FEWEST) -> np.ndarray:
    """Which groups to withhold, of those along the last axis, when their total is shown too.

    >>> withheld_among(np.array([50, 3, 47])).tolist()
    [False, True, True]
    """
    families = np.arange(n.size) // max(n.shape[-1], 1)
    return _covered(n.ravel(), families, np.zeros(n.size, bool), under).reshape(n.shape)


def withheld(arrays: TreeArrays, sums: Moments, under: float | None = FEWEST) -> np.ndarray:
    """Which nodes of a tree to withhold, by position."""
    n = sums.n
    hidden = is_few(n, under)
    if hidden.any():
        for level in arrays.levels[1:]:
            parents = arrays.parent[level]
            hidden[level] = _covered(n[level], parents - parents[0], hidden[parents], under)
    return hidden


def _covered(n: np.ndarray, family: np.ndarray, parent_is_hidden: np.ndarray, under: float | None) -> np.ndarray:
    """The rule, for groups that are numbered by family. A hidden parent must not be the sum of shown children."""
    hidden = is_few(n, under) | (parent_is_hidden & (n == 0))  # an empty node repeats its parent's prediction
    cover = np.bincount(family, n * hidden)[family]
    spare = np.flatnonzero((is_few(cover, under) | (parent_is_hidden & (cover == 0))) & ~hidden & (n > 0))
    spare = spare[np.argsort(n[spare], kind="stable")]
    hidden[spare[np.unique(family[spare], return_index=True)[1]]] = True  # each family's smallest
    return hidden


def shown_ancestors(arrays: TreeArrays, hidden: np.ndarray) -> np.ndarray:
    """For each node, the nearest that is shown, on its way to the root. Hidden leaves that share one form a pool."""
    return arrays.inherit(np.where(hidden, 0, np.arange(len(arrays))), np.maximum)


def withheld_segments(model: Model, hidden: np.ndarray) -> np.ndarray:
    """Which of `model.segments` to withhold, when these nodes are.

    The total of a pool of hidden leaves is known. So a segment is shown if it has all of each pool, or none of it.
    """
    leaves = np.flatnonzero(hidden & model.arrays.is_leaf)
    pool, segment = shown_ancestors(model.arrays, hidden)[leaves], model.segment_of[leaves]
    pools, _ = np.unique(np.stack([pool, segment]), axis=1)
    is_divided = np.bincount(pools)[pool] > 1
    return np.isin(np.arange(len(model.segments)), segment[is_divided | hidden[0]])


def check_anonymous(model: Model, product: str) -> None:
    """Refuse a tree whose very splits name respondents."""
    for variable in (model.predictors[used] for used in model.arrays.used):
        if identifies(variable, model):
            raise Error(
                f"The tree splits on {variable.name!r}, which is {variable.set_aside}, so {product} would list "
                f"respondents. Leave it out, or if its answers are categories, use "
                f"survey.declare({variable.name!r}, measure='nominal')."
            )


def identifies(variable: Variable, model: Model) -> bool:
    """Whether a variable's levels stand for single respondents, as they do not in a table of counts."""
    is_tabulated = model.info.frequency and model.root.sums.n >= 2 * len(variable.levels)
    return bool(variable.levels) and variable.set_aside.is_personal and not is_tabulated
