"""CART as it grows on a smooth model's predictions."""

from dataclasses import dataclass

import numpy as np

from dtnb.engine.candidates import Candidates
from dtnb.engine.grower import grow
from dtnb.methods.binary.cart import Cart
from dtnb.methods.pruning.best_subtrees import best_subtrees
from dtnb.model import Moments, Stop, TreeArrays

RIVALS = 3  # of the greedy first split, that are grown too
CLOSE = 0.4  # the least share of its score that makes a rival
BETTER = 1.01  # times the greedy tree's gain, for a rival to replace it


@dataclass(frozen=True, eq=False, kw_only=True)
class GuideCart(Cart):
    """Its search is adjusted, since fifty states can be grouped to follow even a smooth model by luck."""

    adjust: bool = True

    @property
    def doubted(self) -> float:
        """The model has already doubted small groups."""
        return 0.0

    def choose(self, found: Candidates, nodes: Moments) -> tuple[np.ndarray, np.ndarray]:
        """Luck only ranks the splits. The size of the tree is settled afterwards."""
        best, verdict = super().choose(found, nodes)
        return best, np.where(verdict == Stop.NOT_SIGNIFICANT, Stop.SPLIT, verdict)

    def looking_ahead(self, depth: int, leaves: int) -> TreeArrays:
        """The greedy tree; or one that starts with a close rival of its first split, if that does better."""

        def gain(tree: TreeArrays) -> float:
            adjusted = tree.splits.statistics[:, 0, self.statistics.index("adjusted_improvement")]
            return max(subtree.gain for subtree in best_subtrees(tree, adjusted, leaves))

        best = self.full_tree(depth)
        if len(best) == 1:
            return best
        found, bar, greedy = self.search(self.root, self.root.sums), gain(best) * BETTER, best.splits.variable[0, 0]
        scores, root = found.score[0], self.full_tree(0)
        for rival in np.argsort(-scores, kind="stable")[: RIVALS + 1]:
            if rival != greedy and scores[rival] >= CLOSE * scores.max():
                tree = grow(self.root, self.decide, root.grafted(0, found.pick(rival[None])), np.full(3, depth - 1))
                if gain(tree) > bar:
                    best, bar = tree, gain(tree)
        return best
