"""The Shapley decomposition of R² (Lindeman, Merenda and Gold, 1980), with a bootstrap.

A predictor's value is what it adds to R², averaged over the orders in which the predictors could enter.
"""

from typing import NamedTuple

import numpy as np

from dtnb.progress import progress

REPLICATES = 200
RIDGE = 1e-7  # on the diagonal of a correlation matrix, so that copies of a predictor can be factorised


class Decomposition(NamedTuple):
    """Each predictor's part of R²."""

    values: np.ndarray
    replicates: np.ndarray
    """[replicate, predictor]: the values in samples of the blocks, drawn with replacement."""
    alone: np.ndarray
    """The R² of each predictor by itself."""


def decompose(products: np.ndarray, seed: int) -> Decomposition:
    """From each block's weighted cross-products of the columns: ones, the predictors, and the target.

    Orders are drawn at random, each with its reverse. A replicate has a few of its own and is compared with the
    sample under those same orders, so that their luck stays out of the interval.
    """
    random, (blocks, columns, _) = np.random.default_rng(seed), products.shape
    predictors = columns - 2
    draws = random.multinomial(blocks, np.full(blocks, 1 / blocks), REPLICATES)
    sample, values, changes = _correlations(products.sum(axis=0)), [], []
    for draw in progress(draws, "Sharing the credit", REPLICATES):
        orders = random.random((max(2, 100 // predictors), predictors)).argsort(axis=1)
        orders = np.vstack([orders, orders[:, ::-1]])
        values.append(_mean_gains(sample, orders))
        changes.append(_mean_gains(_correlations(np.tensordot(draw, products, 1)), orders) - values[-1])
    widening = 1 + 1.8 / max(blocks - 1, 1)  # about what Student's t and the bootstrap's divisor ask for
    mean = np.mean(values, axis=0)
    return Decomposition(mean, mean + widening * np.array(changes), sample[-1, :-1] ** 2)


def _correlations(products: np.ndarray) -> np.ndarray:
    means = products[0, 1:] / products[0, 0]
    covariance = products[1:, 1:] / products[0, 0] - np.outer(means, means)
    deviations = np.sqrt(np.maximum(covariance.diagonal(), 1e-7))
    correlations = covariance / np.outer(deviations, deviations)
    np.fill_diagonal(correlations, 1 + RIDGE)
    return correlations


def _mean_gains(correlations: np.ndarray, orders: np.ndarray) -> np.ndarray:
    """With the target last, the squares of the last row of a Cholesky factor are what each predictor adds to R²."""
    columns = np.column_stack([orders, np.full(len(orders), len(correlations) - 1)])
    factors = np.linalg.cholesky(correlations[columns[:, :, None], columns[:, None]])
    return np.bincount(orders.ravel(), factors[:, -1, :-1].ravel() ** 2) / len(orders)
