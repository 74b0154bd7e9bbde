"""Small boosted trees, which find the thresholds and interactions that an additive model misses."""

from collections.abc import Iterator

import numpy as np

from dtnb.methods.smooth.bins import Bins
from dtnb.methods.smooth.training import MOST_ROUNDS, Stage, Training

DEPTH = 3
RATE = 0.25
DAMPING = 5  # cases with no residual that each node is given, to pull small nodes towards no change


def boosted_stages(training: Training) -> Iterator[Stage]:
    """The model after each tree. The trees of all the folds grow together, a level at a time."""
    bins, (scores, _, gains) = training.bins, training.start
    folds, rows = np.arange(len(scores))[:, None], np.arange(scores.shape[2])
    typical = training.derivatives(scores)[1].mean() / training.weights.mean()
    damping, handicap = DAMPING * typical + 1e-9, _handicap(bins) * np.sqrt(len(training.y))
    for _ in range(MOST_ROUNDS):
        residuals, curvature = training.derivatives(scores)
        terms = np.concatenate([residuals, curvature.mean(axis=1, keepdims=True)], axis=1)
        node, above = np.zeros((len(folds), len(rows)), np.intp), None
        for depth in range(DEPTH):
            is_in = node[:, None] == np.arange(2**depth)[:, None]
            totals = bins.totals(is_in[:, :, None] * terms[:, None])
            predictor, is_left, children, gain = _best_splits(bins, totals, damping, handicap)
            parent = predictor if above is None else above.repeat(2, axis=1)  # it has a part in any interaction
            gains = gains + np.bincount(np.ravel([predictor, parent]), np.ravel([gain, gain]) / 2, len(gains))
            node = 2 * node + ~is_left[folds, node, bins.codes[predictor[folds, node], rows]]
            above = predictor
        values = (RATE * children[..., :-1] / (children[..., -1:] + damping)).astype(np.float32)
        scores = scores + values[folds, node].swapaxes(1, 2)
        yield training.start._replace(scores=scores, gains=gains)


def _handicap(bins: Bins) -> np.ndarray:
    """For each predictor, about what its best split gains by chance beyond what a yes/no question's does."""
    widths = np.maximum(bins.is_used.sum(axis=1), 2)
    return np.where(bins.is_step[:, 0], 0.5 * np.log(widths - 1), 0.6 * (widths - 2))


def _best_splits(
    bins: Bins, totals: np.ndarray, damping: float, handicap: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """From totals [fold, node, term, predictor, bin], whose last term is the curvature, each node's split.

    That is its predictor, which bins go left, the totals [fold, child, term] of the children, and its gain.
    """
    order = np.argsort(_sort_keys(bins, totals, damping), axis=-1, kind="stable")
    left = np.take_along_axis(totals, order[:, :, None], axis=-1).cumsum(axis=-1)
    right = left[..., -1:] - left
    fits = [(side[:, :, :-1] ** 2).sum(axis=2) / (side[:, :, -1] + damping) for side in (left, right)]
    gain = fits[0] + fits[1] - fits[0][..., -1:] - handicap[:, None]
    predictor, last = np.divmod(gain.reshape(*gain.shape[:2], -1).argmax(axis=2), gain.shape[3])
    fold, node = np.indices(predictor.shape)
    is_left = order[fold, node, predictor].argsort(axis=-1) <= last[..., None]
    children = np.stack([side[fold, node, :, predictor, last] for side in (left, right)], axis=2)
    return (
        predictor,
        is_left,
        children.reshape(len(totals), -1, totals.shape[2]),
        np.maximum(gain[fold, node, predictor, last], 0),
    )


def _sort_keys(bins: Bins, totals: np.ndarray, damping: float) -> np.ndarray:
    """[fold, node, predictor, bin]: the order in which to try cuts.

    A nominal's answers go by their residual in the outcome that varies most. Steps keep their order, and any other
    answer goes to the end of them that it is more like.
    """
    residuals, curvature = totals[:, :, :-1], totals[:, :, -1:]
    residuals = residuals - curvature * residuals.sum(-1, keepdims=True) / (curvature.sum(-1, keepdims=True) + damping)
    means = residuals / (curvature + damping)
    outcome = (means * residuals).sum(axis=-1, keepdims=True).argmax(axis=2, keepdims=True)
    means, residuals = (np.take_along_axis(table, outcome, axis=2)[:, :, 0] for table in (means, residuals))
    place = np.arange(totals.shape[-1]) - bins.is_step.sum(axis=1, keepdims=True) / 2
    trend = (residuals * place * bins.is_step).sum(axis=-1, keepdims=True)
    beside_steps = np.where(means * trend < 0, -np.inf, np.inf)
    return np.where(bins.is_step, place, np.where(bins.is_step[:, :1], beside_steps, means))
