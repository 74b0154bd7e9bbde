"""The best subtree of every size. Cost-complexity pruning finds only some of them, and skips the sizes between."""

from typing import NamedTuple

import numpy as np

from dtnb.model import TreeArrays


class Subtree(NamedTuple):
    """The positions of the splits that are kept, and what they gain together."""

    gain: float
    splits: tuple[int, ...]


def best_subtrees(full: TreeArrays, gains: np.ndarray, most: int) -> list[Subtree]:
    """For 1, 2 and up to `most` leaves, as far as a binary tree has them, the subtree whose splits gain most."""
    best: dict[int, list[Subtree]] = {}
    for node in reversed(range(len(full))):
        best[node] = [Subtree(0.0, ())]
        if full.is_leaf[node]:
            continue
        lefts, rights = best.pop(full.first[node]), best.pop(full.first[node] + 1)
        for below in range(min(most - 1, len(lefts) + len(rights) - 1)):  # splits in the two branches together
            pairs = [(left, rights[below - i]) for i, left in enumerate(lefts) if 0 <= below - i < len(rights)]
            left, right = max(pairs, key=lambda pair: pair[0].gain + pair[1].gain)
            best[node].append(Subtree(float(gains[node]) + left.gain + right.gain, (node, *left.splits, *right.splits)))
    return best[0]
