"""One node's histograms, kept as a small table for each predictor."""

from typing import NamedTuple

import numpy as np

from dtnb.engine.histograms import Histograms
from dtnb.engine.interface import Frontier
from dtnb.model.cells import MISSING


class AnswerCounts(NamedTuple):
    """The values of one predictor that occur, ascending and without missing, and their cases."""

    values: np.ndarray
    n: np.ndarray
    counts: np.ndarray
    """[value, class], weighted."""


def answers_at(frontier: Frontier) -> list[AnswerCounts]:
    """The table of each predictor at the first node of a frontier whose target is classes."""
    tables = {}

    def keep(histograms: Histograms) -> None:
        for predictor, start, end in zip(
            histograms.predictors, histograms.start[:, 0], histograms.end[:, 0], strict=True
        ):
            bins = start + np.flatnonzero(histograms.value[start:end] != MISSING)
            tables[predictor] = AnswerCounts(
                histograms.value[bins], histograms.sums[bins, 0].sum(axis=1), histograms.sums[bins, -1]
            )

    frontier.scan(keep)
    return [tables[predictor] for predictor in sorted(tables)]
