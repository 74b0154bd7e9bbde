"""Cutting scales into bins of about equal size, once for the whole sample, by SPSS's rule."""

import math

import numpy as np

from dtnb.compiled import inlined, kernel
from dtnb.engine.candidates import shortened
from dtnb.engine.histograms import Histograms, answered_end
from dtnb.engine.interface import Sample
from dtnb.model.moments import COUNT


def bin_edges(sample: Sample, intervals: np.ndarray, classes: int) -> np.ndarray:
    """By [predictor, bin], the upper edges of so many `intervals` at most, padded with infinity.

    Only the cases of the first so many `classes` are ranked; 0 stands for a scale target.
    """
    edges = np.full((len(intervals), max(1, intervals.max())), np.inf)
    if intervals.any():
        sample.root.scan(lambda histograms: _find_edges(histograms, intervals, classes or 1, edges), 1, 1)
    return edges


@kernel
def _find_edges(histograms: Histograms, intervals: np.ndarray, features: int, edges: np.ndarray) -> None:
    """A value's bin is floor(rank x intervals / (n + 1)), where ties share their mean rank."""
    for column in range(len(histograms.predictors)):
        predictor, start = histograms.predictors[column], histograms.start[column, 0]
        end = answered_end(histograms, column, 0)
        if intervals[predictor] == 0 or start == end:
            continue
        n, below, previous, count, last = histograms.sums[start:end, COUNT, :features].sum(), 0.0, 0, 0, start
        for entry in range(start, end):
            tied = histograms.sums[entry, COUNT, :features].sum()
            if tied == 0:
                continue
            place = math.floor((below + (tied + 1) / 2) * intervals[predictor] / (n + 1))
            if place > previous and below > 0:
                edges[predictor, count] = _edge(histograms.value[last], histograms.value[entry])
                count += 1
            below, previous, last = below + tied, place, entry
        edges[predictor, count] = histograms.value[end - 1]


@inlined
def _edge(largest: float, following: float) -> float:
    """A bin's largest value. A long one is rounded up to six digits, or to as many as keep the next bin out."""
    if largest % 1 == 0 or shortened(largest, -math.inf, math.inf) == largest:
        return largest
    half_digit = 5 * 10.0 ** (math.floor(math.log10(abs(largest))) - 6)
    return shortened(min(largest + half_digit, largest / 2 + following / 2), largest, following)
