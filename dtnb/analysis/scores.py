"""The mean score of an ordinal target: one number for a whole scale of answers."""

import numpy as np

from dtnb.model import Model
from dtnb.model.moments import ratio


def scores_of(model: Model) -> np.ndarray | None:
    """The score of each step: those that the tree was grown with, or else 1, 2, 3. None without three steps."""
    target, given = model.target, model.info.options.get("scores")
    if target.measure != "ordinal" or len(target.steps) < 3:
        return None
    return np.arange(1.0, len(target.steps) + 1) if given is None else np.array(given, float)


def mean_scores(scores: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """From `shares[..., class]`. Answers off the scale, such as "Don't know", take no part.

    >>> mean_scores(np.array([1, 2, 3]), np.array([0.2, 0.2, 0.4, 0.2])).round(2).item()
    2.25
    """
    on_scale = shares[..., : len(scores)]
    return ratio(on_scale @ scores, on_scale.sum(axis=-1))
