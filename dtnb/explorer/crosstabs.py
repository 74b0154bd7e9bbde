"""How the target varies with each predictor at one node: totals by answer, or by band of values."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dtnb.engine.grower import reach
from dtnb.engine.histograms import Histograms
from dtnb.methods.fit import Fit
from dtnb.model import Moments, Node
from dtnb.model.cells import MISSING
from dtnb.model.disclosure import FEWEST
from dtnb.model.moments import WEIGHT_POWERS
from dtnb.survey import Variable

STOPS = 100  # places that a dragged cut can land on
BANDS = 12  # bars in the chart of a scale


@dataclass(frozen=True, eq=False)
class Crosstab:
    """The answers that occur at a node, in order. A scale's values come in bands."""

    variable: Variable
    tops: np.ndarray
    """Each answer's position among the levels, or each band's largest value."""
    edges: np.ndarray
    """For a scale, a round number between each band and the next."""
    sums: Moments
    """Of each answer or band, and then of the missing if there are any."""

    @property
    def has_missing(self) -> bool:
        """Whether some case here gave no answer."""
        return len(self.sums.moments) > len(self.tops)

    @cached_property
    def _below(self) -> np.ndarray:
        return np.concatenate([[0], self.sums.n[: len(self.tops)].cumsum()]) / self.sums.n.sum()

    def share_up_to(self, cut: float) -> float:
        """The share of the node's cases with values up to a cut, which is the cut's place in the chart."""
        return float(self._below[np.searchsorted(self.tops, cut, side="right")])

    def cut_near(self, share: float, leaving: float | None = None) -> float:
        """The edge with about this share of the cases below it. A cut that is `leaving` goes at least one edge on."""
        edge = int(np.abs(self._below[1:-1] - share).argmin())
        if leaving is not None and self._below[edge + 1] == (before := self.share_up_to(leaving)):
            edge = int(np.clip(edge + np.sign(share - before), 0, len(self.edges) - 1))
        return float(f"{self.edges[edge]:.15g}")

    @cached_property
    def charted(self) -> "Crosstab":
        """With a scale's bands joined into few enough to draw, none of them tiny."""
        if not self.variable.is_scale or not len(self.tops):
            return self
        sizes = self.sums.n[: len(self.tops)].tolist()
        left, held, lasts = sum(sizes), 0.0, []
        least = max(FEWEST, 0.9 * left / BANDS if len(sizes) > BANDS else 0)
        for band, size in enumerate(sizes[:-1]):
            held, left = held + size, left - size
            if held >= least and left >= max(FEWEST, least / 2):
                lasts.append(band)
                held = 0
        ends = np.array(lasts, int)
        sums = Moments(_joined(self.sums.moments, ends, len(sizes)), self.sums.centre)
        return replace(self, tops=self.tops[[*lasts, -1]], edges=self.edges[ends], sums=sums)


def crosstabs(fit: Fit, node: Node, names: Collection[str]) -> dict[str, Crosstab]:
    """The crosstabs of some predictors, from one pass over the node's training cases.

    >>> gender = crosstabs(tree.fit, tree.model.root, ["GENDER"])["GENDER"]
    >>> int(gender.sums.n.sum()), len(gender.tops)
    (442, 2)
    """
    found, centre = {}, node.sums.centre

    def read(histograms: Histograms) -> None:
        for column, predictor in enumerate(histograms.predictors):
            if (variable := fit.model.predictors[predictor]).name in names:
                bins = slice(histograms.start[column, 0], histograms.end[column, 0])
                found[variable.name] = _crosstab(
                    variable, histograms.value[bins], Moments(histograms.sums[bins], centre)
                )

    reach(fit.method.sample.root, fit.model.arrays, node.position).scan(read, WEIGHT_POWERS, powers=3)
    return found


def _crosstab(variable: Variable, values: np.ndarray, sums: Moments) -> Crosstab:
    tops, edges, moments = values[: np.searchsorted(values, MISSING)], np.empty(0), sums.moments
    if variable.is_scale and len(tops) > 1:
        edges = _edges(tops, sums.n[: len(tops)])
        lasts, first = np.unique(np.searchsorted(tops, edges, side="right") - 1, return_index=True)
        tops, edges, moments = tops[[*lasts, -1]], edges[first], _joined(moments, lasts, len(tops))
    powers = np.broadcast_to(
        moments, (len(moments), WEIGHT_POWERS, moments.shape[2])
    )  # without weights there is only one
    return Crosstab(variable, tops.copy(), edges, Moments(powers.copy(), sums.centre))


def _edges(values: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """A round number in each gap between values; or, if there are many, in each hundredth of the cases."""
    if len(values) > STOPS:
        below = sizes.cumsum()
        marks = np.searchsorted(below, below[-1] * np.arange(0.5, STOPS) / STOPS)
        values = values[np.unique(np.clip([*marks, marks[0] - 1, marks[-1] + 1], 0, len(values) - 1))]
    return roundest(values[:-1], values[1:])


def roundest(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """A short number from each `low` up to, but not reaching, its `high`.

    >>> roundest(np.array([28, 1234.5, -0.7]), np.array([29, 1721, 0.2])).tolist()
    [28.0, 1500.0, 0.0]
    """
    best, unit = low, 10.0 ** np.floor(np.log10(high / 2 - low / 2))
    for step in (unit, 5 * unit, 10 * unit, 100 * unit):
        rounded = np.ceil(low / step) * step
        best = np.where((low <= rounded) & (rounded < high - 1e-6 * unit), rounded, best)
    return best + 0.0  # never minus zero


def _joined(moments: np.ndarray, lasts: np.ndarray, answered: int) -> np.ndarray:
    """Add up bins into bands that end at `lasts`. The missing, after the `answered` bins, stay apart."""
    return np.add.reduceat(moments, [0, *(lasts + 1), *range(answered, len(moments))])
