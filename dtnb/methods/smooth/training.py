"""The cases that a smooth model learns from, with all the folds of its cross-validation side by side."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dtnb.methods.smooth.bins import Bins

MOST_ROUNDS = 100
PATIENCE = 5  # rounds without a better prediction of the held-out cases, after which learning ends
LEAST_PROGRESS = 1e-5  # of the error, for a prediction to count as better


class Stage(NamedTuple):
    """A model after some rounds of learning."""

    scores: np.ndarray
    """[fold, outcome, row], on the scale of the link."""
    effects: np.ndarray
    """[fold, outcome, predictor, bin]: what each answer adds to the scores of an additive model."""
    gains: np.ndarray
    """[predictor]: its part in what the splits of boosted trees have gained."""


@dataclass(frozen=True, eq=False)
class Training:
    """An outcome is a standardised scale, the second of two classes, or each of three or more classes."""

    bins: Bins
    y: np.ndarray
    """[outcome, row]."""
    held: np.ndarray
    """[fold, row]: the weight that each fold holds out. It adds up to the effective number of cases."""
    is_scale: bool
    ordered_classes: int
    """How many of the first outcomes are steps of an ordinal target."""

    @cached_property
    def weights(self) -> np.ndarray:
        """[fold, 1, row]: the weight that each fold's model learns from."""
        return (self.held.sum(axis=0) - self.held)[:, None]

    @cached_property
    def start(self) -> Stage:
        """The model that knows only the overall mean or shares."""
        mean = (self.weights * self.y).sum(axis=2, keepdims=True) / self.weights.sum(axis=2, keepdims=True)
        if not self.is_scale:
            mean = mean.clip(1e-6, 1 - 1e-6)
            mean = np.log(mean / (1 - mean) if len(self.y) == 1 else mean)
        effects = np.zeros((*mean.shape[:2], *self.bins.values.shape))
        return Stage(mean.repeat(self.y.shape[1], axis=2), effects, np.zeros(len(self.bins.codes)))

    def predictions(self, scores: np.ndarray) -> np.ndarray:
        """Scores as means or probabilities."""
        if self.is_scale:
            return scores
        if len(self.y) == 1:
            return 0.5 + 0.5 * np.tanh(scores / 2)
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def derivatives(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The weighted residuals, and the weighted curvature of the likelihood, each [fold, outcome, row]."""
        predicted = self.predictions(scores)
        curvature = self.weights if self.is_scale else self.weights * predicted * (1 - predicted)
        return self.weights * (self.y - predicted), curvature

    def departures(self, stage: Stage) -> np.ndarray:
        """[fold, outcome, row]: a model's predictions, less the overall figure."""
        return self.predictions(stage.scores) - self._overall

    @cached_property
    def _overall(self) -> np.ndarray:
        return self.predictions(self.start.scores[..., :1])

    @cached_property
    def residuals(self) -> np.ndarray:
        """[fold, outcome, row]: the answers, less the overall figure."""
        return self.y - self._overall

    def error(self, departures: np.ndarray | float) -> float:
        """The sum of squared errors in the held-out cases."""
        return float((self.held[:, None] * (self.residuals - departures) ** 2).sum(dtype=float))

    def best(self, stages: Iterable[Stage]) -> Stage:
        """The stage that best predicts the held-out cases."""
        best, least, waited = self.start, self.error(0.0), 0
        for stage in stages:
            waited += 1
            if (error := self.error(self.departures(stage))) < least * (1 - LEAST_PROGRESS):
                best, least, waited = stage, error, 0
            elif waited >= PATIENCE:
                break
        return best
