"""An additive model: one smooth effect for each predictor, penalised by stopping its gradient descent early.

Each step is the gradient times a prior covariance of the effects, so the path is close to that of a ridge penalty.
The prior of a predictor grows with the effect that it has shown, which keeps noise out without hiding any
predictor behind a correlated one.
"""

from collections.abc import Iterator

import numpy as np

from dtnb.methods.smooth.bins import Bins
from dtnb.methods.smooth.training import MOST_ROUNDS, Stage, Training

STEP = 0.5  # of the way to the best point along each direction
ROUGHNESS = 0.3  # the part of an ordered predictor's prior that is not a straight line
FLOOR, FOCUS = 0.1, 0.7  # a prior's size is (FLOOR + its predictor's strength over the mean strength) ** FOCUS


def additive_stages(training: Training) -> Iterator[Stage]:
    """The model after each round."""
    bins, (scores, effects, _) = training.bins, training.start
    shares = bins.totals(training.held.sum(axis=0)) / training.held.sum()
    prior, across_outcomes = _prior(bins, shares), _across_outcomes(training)
    for done in range(MOST_ROUNDS):
        residuals, curvature = training.derivatives(scores)
        gradient = bins.totals(residuals)
        direction = np.einsum("kl,flpb->fkpb", across_outcomes, (prior @ gradient[..., None])[..., 0])
        if done:
            strength = (effects**2 * shares).sum(axis=(1, 3))
        else:  # the score statistic, less what chance gives
            spread = (training.weights * training.residuals**2).sum(axis=(1, 2))[:, None] + 1e-12
            strength = np.maximum((gradient * direction).sum(axis=(1, 3)) / spread - 1, 0)
        direction *= ((FLOOR + strength / (strength.mean(axis=1, keepdims=True) + 1e-12)) ** FOCUS)[:, None, :, None]
        change = bins.look_up(direction)
        step = STEP * (gradient * direction).sum(axis=(1, 2, 3)) / ((curvature * change**2).sum(axis=(1, 2)) + 1e-12)
        shift = STEP * residuals.sum(axis=2, keepdims=True) / (curvature.sum(axis=2, keepdims=True) + 1)
        scores = scores + step[:, None, None].astype(np.float32) * change + shift
        effects = effects + step[:, None, None, None] * direction
        yield training.start._replace(scores=scores, effects=effects)


def _prior(bins: Bins, shares: np.ndarray) -> np.ndarray:
    """[predictor, bin, bin]: the covariance of the effects, which have a mean of 0 and a variance of about 1.

    Steps follow a line plus a random walk. Unordered answers are independent.
    """
    is_step, place = bins.is_step, np.arange(shares.shape[1])
    on_steps = shares * is_step
    answered = on_steps.sum(axis=1)[:, None, None]
    values = np.nan_to_num(bins.values)
    values = values / (np.abs(values).max(axis=1, keepdims=True) + 1e-300)
    values = (values - (values * on_steps).sum(axis=1, keepdims=True) / (answered[:, 0] + 1e-12)) * is_step
    line, walk = values[:, :, None] * values[:, None], np.minimum.outer(place, place)
    walk = _centred(walk, on_steps / (answered[:, 0] + 1e-12)) * is_step[:, :, None] * is_step[:, None]
    steps = (1 - ROUGHNESS) * _standardised(line, shares) + ROUGHNESS * _standardised(walk, shares)
    apart = _centred(np.eye(len(place)) * (bins.is_used & ~is_step)[:, None], shares)
    return np.where(answered > 0, answered * steps + 2 * apart, _standardised(apart, shares))


def _centred(covariance: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The covariance of effects once their mean is taken off."""
    centring = np.eye(shares.shape[1]) - shares[:, None]
    return centring @ covariance @ centring.swapaxes(1, 2)


def _standardised(covariance: np.ndarray, shares: np.ndarray) -> np.ndarray:
    variance = np.einsum("pbb,pb->p", covariance, shares)[:, None, None]
    return covariance / np.where(variance > 1e-24, variance, np.inf)


def _across_outcomes(training: Training) -> np.ndarray:
    """[outcome, outcome]: an answer is expected to move the steps of an ordinal target in order."""
    covariance, steps = np.eye(len(training.y)), training.ordered_classes
    if steps > 2:
        trend = np.linspace(-1, 1, steps)
        covariance[:steps, :steps] = ROUGHNESS * np.eye(steps) + np.outer(trend, trend) / trend.var()
    return covariance
