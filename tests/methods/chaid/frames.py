"""Small inputs for CHAID, and ways to read its answer."""

import math

import numpy as np
import pandas as pd


def from_counts(counts, ordered=False):
    """One predictor `x`, from {answer: (cases with y = no, cases with y = yes)}. None is missing."""
    rows = [(x, y) for x, pair in counts.items() for y, n in zip(("no", "yes"), pair, strict=True) for _ in range(n)]
    frame = pd.DataFrame(rows, columns=["x", "y"], dtype=object)
    return frame.assign(x=pd.Categorical(frame.x, [x for x in counts if x is not None], ordered), y=frame.y.astype(str))


def figures(tree, node=0):
    return dict(tree.model.node(node).split.primary.statistics)


def branches(tree):
    return [str(child.condition) for child in tree.model.root.children]


def factor(tree, unadjusted):
    """The Bonferroni factor of the root's split."""
    return math.exp(figures(tree)["log_p"] - figures(unadjusted)["log_p"])


def groups_of(tree, frame, x):
    """The values of `x` in each leaf."""
    leaves = tree.apply(frame).to_numpy()
    return sorted(tuple(np.unique(x[leaves == leaf]).tolist()) for leaf in np.unique(leaves))
