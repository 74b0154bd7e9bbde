"""Which nodes' figures must be withheld, so that no few respondents are singled out."""

import numpy as np

from dtnb.model import Moments, TreeArrays


def withheld(arrays: TreeArrays, sums: Moments, under: float | None) -> np.ndarray:
    """Which nodes hold some cases but fewer than `under`, or would give such a node away by subtraction."""
    if not under:
        return np.zeros(len(arrays), bool)
    n, least = sums.n, under - 1e-6
    hidden = (n > 0) & (n < least)
    for level in arrays.levels[1:]:
        parents = arrays.parent[level]
        hidden[level] |= hidden[parents] & (n[level] == 0)  # an empty node repeats its parent's prediction
        covered = np.bincount(parents - parents[0], n[level] * hidden[level])[parents - parents[0]]
        exposed = (covered < least) & ((covered > 0) | hidden[parents])
        spare = level.start + np.flatnonzero(exposed & (n[level] >= least))
        spare = spare[np.argsort(n[spare], kind="stable")]
        hidden[spare[np.unique(arrays.parent[spare], return_index=True)[1]]] = True  # each family's smallest
    return hidden
