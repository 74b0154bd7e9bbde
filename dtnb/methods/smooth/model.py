"""The smooth model: an additive model and boosted trees, mixed by cross-validation."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from dtnb.engine.interface import Sample
from dtnb.methods.smooth.additive import additive_stages
from dtnb.methods.smooth.bins import Bins, count_bins
from dtnb.methods.smooth.boosting import boosted_stages
from dtnb.methods.smooth.training import MOST_ROUNDS, Stage, Training
from dtnb.progress import progress

if TYPE_CHECKING:
    from dtnb.engine.memory.sample import MemorySample

MOST_ROWS = 50_000  # past any of these three limits, the model learns from a random part of the cases
MOST_BIN_CELLS = 50_000_000  # rows times bins
MOST_CLASS_CELLS = 500_000  # rows times classes
BLOCKS = 50  # random parts of the cases, from whose differences standard errors are taken
FOLDS = 5  # each of which holds out a fifth of the blocks
LEAST_Z = 3.0  # to count as a finding. Stopping and mixing flatter z, so that pure noise passes this one time in 25.
EVENNESS = 2.0  # the chi-square that it takes to pull the mix away from half and half


@dataclass(frozen=True, eq=False)
class SmoothModel:
    """What all the predictors together say about the target.

    It learns from patterns: the distinct combinations of bins and target, in each of which are one or more rows.
    """

    sample: "MemorySample"
    """The cases that it learnt from."""
    pattern: np.ndarray
    """[row]."""
    blocks: np.ndarray
    """[block, pattern]: the weight of the cases. Under a design, a block is made of whole clusters."""
    training: Training

    @cached_property
    def additive(self) -> Stage:
        """The additive model of each fold."""
        return self.training.best(progress(additive_stages(self.training), "Fitting effects", MOST_ROUNDS))

    @cached_property
    def boosted(self) -> Stage:
        """The boosted trees of each fold."""
        return self.training.best(progress(boosted_stages(self.training), "Fitting interactions", MOST_ROUNDS))

    @cached_property
    def mixed(self) -> np.ndarray:
        """[fold, outcome, pattern]: how far the mix of the two puts each pattern from the overall figure."""
        training = self.training
        parts = np.array([training.departures(stage) for stage in (self.additive, self.boosted)], float)
        weighted = parts * training.held[:, None]
        products, fit = np.einsum("afkn,bfkn->ab", weighted, parts), (weighted * training.residuals).sum(axis=(1, 2, 3))
        mixes = np.array([(a, b) for a in range(21) for b in range(21) if a + b <= 22]) / 20
        uneven = (mixes[:, 0] - mixes[:, 1]) ** 2 / 2 + (mixes.sum(axis=1) - 1) ** 2
        variance = training.error(0.0) / training.held.sum() / len(training.y)
        errors = ((mixes @ products) * mixes).sum(axis=1) - 2 * mixes @ fit + EVENNESS * variance * uneven
        return np.tensordot(mixes[errors.argmin()], parts, 1)

    @cached_property
    def z(self) -> float:
        """By how many standard errors its predictions of held-out cases go with their answers."""
        agreement = (self.mixed * self.training.residuals).sum(axis=1)
        by_block = (self.blocks * agreement[np.arange(len(self.blocks)) % FOLDS]).sum(axis=1)
        return float(by_block.mean() * np.sqrt(len(by_block) - 1) / (by_block.std() + 1e-9))

    @cached_property
    def has_findings(self) -> bool:
        """Whether it predicts better than chance."""
        if len(self.blocks) < FOLDS or self.sample.sums.is_pure:
            return False
        return self.z > max(LEAST_Z, 2.75 + 75 / float(self.sample.sums.n))  # luck goes further in under 300 cases

    def skill(self, departures: np.ndarray) -> float:
        """The share of the target's variance that some predictions explain in the held-out cases."""
        return 1 - self.training.error(departures) / self.training.error(0.0)

    @cached_property
    def explainable(self) -> float:
        """The share of the target's variance that it explains.

        Its skill and the variance of its predictions both tend to fall short of that, so the larger is taken.
        """
        if not self.has_findings:
            return 0.0
        spread = float((self.mixed.mean(axis=0) ** 2 * self.blocks.sum(axis=0)).sum()) / self.training.error(0.0)
        return min(max(spread, self.skill(self.mixed)), 1.0)

    @cached_property
    def predictions(self) -> np.ndarray:
        """The mean of each row, or [row, class] its probabilities: the average over the folds' models."""
        sums = self.sample.sums
        departures = self.mixed.mean(axis=0).T if self.has_findings else np.zeros(self.training.y.T.shape)
        if self.training.is_scale:
            return (sums.mean + np.sqrt(sums.variance) * departures[:, 0])[self.pattern]
        if len(sums.shares) == 2:
            departures = departures * [-1, 1]
        shares = np.maximum(sums.shares + departures, 1e-9)
        return (shares / shares.sum(axis=1, keepdims=True))[self.pattern]


_fitted: WeakKeyDictionary[Sample, dict[int, SmoothModel]] = WeakKeyDictionary()


def smooth_model(sample: Sample, seed: int) -> SmoothModel:
    """The model of a sample. It is kept with the sample, for the tree, its edits and its drivers to share."""
    by_seed = _fitted.setdefault(sample, {})
    if seed not in by_seed:
        by_seed[seed] = _prepared(sample, seed)
    return by_seed[seed]


def _prepared(sample: Sample, seed: int) -> SmoothModel:
    target, classes = sample.target, max(len(sample.target.levels), 1)
    most = min(MOST_ROWS, MOST_BIN_CELLS // count_bins(sample.predictors), MOST_CLASS_CELLS // classes)
    drawn = sample.drawn(most, seed)
    cells, y, counts, weights = drawn.rows("A smooth model")
    bins = Bins.of(drawn.predictors, map(cells.column, range(len(drawn.predictors))), counts)
    first, pattern = _patterns(bins.codes, y)

    dealt = (block.counts for _, block in drawn.folds(BLOCKS, seed)) if drawn.sums.n > 1 else [counts]
    blocks = np.array([np.bincount(pattern, cases if weights is None else cases * weights) for cases in dealt])
    blocks *= drawn.sums.effective_n / drawn.sums.weight
    held = np.array([blocks[fold::FOLDS].sum(axis=0) for fold in range(FOLDS)], np.float32)

    if target.is_scale:
        outcomes = (y[None, first] - drawn.sums.mean) / (np.sqrt(drawn.sums.variance) or 1)
    else:
        outcomes = y[first] == np.arange(1 if classes == 2 else 0, classes)[:, None]
    steps = len(target.steps) if target.measure == "ordinal" and classes > 2 else 0
    training = Training(bins.take(first), outcomes.astype(np.float32), held, target.is_scale, steps)
    return SmoothModel(drawn, pattern, blocks, training)


def _patterns(codes: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A row of each distinct pattern, and each row's pattern. A frequency then acts just as repeated rows do."""
    table = np.hstack([codes.T, (y.astype(np.float64)[:, None] + 0.0).view(np.uint8)])
    rows = np.ascontiguousarray(table).view(np.dtype((np.void, table.shape[1])))[:, 0]
    return np.unique(rows, return_index=True, return_inverse=True)[1:]
