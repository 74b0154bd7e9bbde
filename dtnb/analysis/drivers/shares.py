"""Each question's share of what a smooth model explains.

The model turns a question's answers into one score. The R² of the target on these scores is then shared out by
Shapley's rule. A case is scored by a model that did not see it, so a question with many answers gains nothing by that.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dtnb.analysis.drivers.shapley import REPLICATES, decompose
from dtnb.methods.smooth.additive import additive_stages
from dtnb.methods.smooth.model import FOLDS, SmoothModel

MOST_QUESTIONS = 200  # that share the credit, and no more than a third of the cases. The weakest others get none.
CLEAR_CHI_SQUARE = 4


class Shares(NamedTuple):
    """By predictor, its share and the ends of a 95% interval; and the part of the variance that is shared out."""

    share: np.ndarray
    low: np.ndarray
    high: np.ndarray
    explained: float


@dataclass(frozen=True, eq=False)
class Outcome:
    """One number for each case that the questions explain: a scale, a focus, or a step of an ordinal target."""

    smooth: SmoothModel
    contrast: np.ndarray
    """The value of each of the smooth model's outcomes."""

    @cached_property
    def y(self) -> np.ndarray:
        """By pattern, less its mean."""
        y = self.contrast @ self.smooth.training.y
        return y - np.average(y, weights=self.weights)

    @cached_property
    def weights(self) -> np.ndarray:
        """By pattern."""
        return self.smooth.blocks.sum(axis=0)

    @cached_property
    def variance(self) -> float:
        """Of `y`."""
        return float(np.average(self.y**2, weights=self.weights))

    @cached_property
    def sizes(self) -> np.ndarray:
        """[predictor, bin]: the effective cases."""
        return self.smooth.training.bins.totals(self.weights)

    @cached_property
    def totals(self) -> np.ndarray:
        """[predictor, bin]: the sum of `y`."""
        return self.smooth.training.bins.totals(self.weights * self.y)

    @cached_property
    def scores(self) -> np.ndarray:
        """[fold, predictor, bin]: the shape of each question's effect.

        A question may show its shape alone, as a proxy does, or only beside the others, as a suppressor does. So the
        two are added, turned the same way.
        """
        stages = next(additive_stages(self.smooth.training)), self.smooth.additive
        alone, together = (np.einsum("k,fkpb->fpb", self.contrast, stage.effects) for stage in stages)
        agree = np.where((alone * together * self.sizes).sum(axis=(0, 2)) < 0, -1, 1)
        is_clear = self._chi_squares(alone.mean(axis=0)) > CLEAR_CHI_SQUARE
        return (alone + agree[:, None] * together) * np.where(is_clear, 1, agree)[:, None]

    def _chi_squares(self, scores: np.ndarray) -> np.ndarray:
        spread = (scores**2 * self.sizes).sum(axis=1) * self.variance
        return (scores * self.totals).sum(axis=1) ** 2 / (spread + 1e-300)

    @cached_property
    def _strongest(self) -> np.ndarray:
        strength = (self.scores.mean(axis=0) ** 2 * self.sizes).sum(axis=1)
        return np.argsort(-strength, kind="stable")[: int(np.clip(self.weights.sum() / 3, 2, MOST_QUESTIONS))]

    def _products(self) -> np.ndarray:
        """For each block, the cross-products of ones, the strongest questions' scores, and the target."""
        spread = np.sqrt((self.scores**2 * self.sizes).sum(axis=2, keepdims=True) / self.weights.sum())
        scores, kept = self.scores / (spread + 1e-300), self._strongest[:, None]
        products = []
        for number, block in enumerate(self.smooth.blocks):
            rows = np.flatnonzero(block)
            scored = scores[number % FOLDS][kept, self.smooth.training.bins.codes[kept, rows]]
            columns = np.vstack([np.ones(len(rows)), scored, self.y[rows] / math.sqrt(self.variance)])
            products.append((columns * block[rows]) @ columns.T)
        return np.array(products)

    def explained(self, seed: int) -> np.ndarray:
        """[1 + replicate, predictor]: the variance that each question explains.

        Noise adds a little to R², and the luckiest of many questions more. So a question's part is scaled down to
        nothing as its chi-square, alone or among the others, falls to what luck would give.
        """
        values, replicates, alone = decompose(self._products(), seed)
        cases, parts = self.weights.sum(), np.vstack([values, replicates]).clip(1e-12)
        unit = max(1 - values.sum(), 1e-6) / cases
        kept = np.maximum(1 - max(1, math.log(len(values))) / np.maximum(alone * cases, parts / unit), 0)
        explained = np.zeros((1 + REPLICATES, len(self.sizes)))
        explained[:, self._strongest] = np.maximum((parts - unit) * kept, 1e-9 * parts)
        return explained * self.variance


def shares_of(outcomes: list[Outcome], seed: int) -> Shares:
    """The questions' shares of all these outcomes of one smooth model together."""
    smooth = outcomes[0].smooth
    if not smooth.has_findings:
        nothing = np.zeros(len(smooth.sample.predictors))
        return Shares(nothing, nothing, nothing, 0.0)
    explained = np.sum([outcome.explained(seed) for outcome in outcomes], axis=0)
    explained /= sum(outcome.variance for outcome in outcomes)
    explained = explained + _through_interactions(smooth, explained[0], seed)
    shares = explained / explained.sum(axis=1, keepdims=True)
    low, high = np.quantile(shares[1:], [0.025, 0.975], axis=0)
    share, low, high = (np.where(values < 1e-4, 0, values) for values in (shares[0], low, high))
    share = share / share.sum()
    total = min(float(explained[0].sum()), 1.0)
    # Where little is explained, the bootstrap's luck in other questions holds each one's upper end down.
    most = (np.sqrt(share) + math.sqrt(CLEAR_CHI_SQUARE * (1 - total) / smooth.blocks.sum() / total)) ** 2
    return Shares(share, np.minimum(low, share), np.max([high, share, most / (1 - share + most)], axis=0), total)


def _through_interactions(smooth: SmoothModel, alone: np.ndarray, seed: int) -> np.ndarray:
    """[1 + replicate, predictor]: what the boosted trees clearly explain beyond the additive model.

    It goes to the questions that have more of the trees' gains than of what is explained `alone`, without
    interactions. Its replicates vary as the root of a chi-square does.
    """
    additive = smooth.skill(smooth.training.departures(smooth.additive))
    unit = (1 - additive) / smooth.blocks.sum() + 1e-12
    chi_square = (smooth.skill(smooth.mixed) - additive) / unit - 2 * CLEAR_CHI_SQUARE
    if chi_square <= 0:
        return np.zeros(1)
    roots = math.sqrt(chi_square) + np.append(0, 1.5 * np.random.default_rng(seed).normal(size=REPLICATES))
    gains = smooth.boosted.gains / (smooth.boosted.gains.sum() or 1)
    credit = np.maximum(gains - alone / (alone.sum() + unit * chi_square), 0) ** 2
    return np.outer(unit * roots.clip(0) ** 2, credit / (credit.sum() or 1))
