"""The small charts of the panel, as numbers for a template to place. Lengths are per cent of the axis."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from dtnb.analysis.rates import Focus, is_small
from dtnb.display import palette, phrases
from dtnb.explorer.crosstabs import Crosstab
from dtnb.model import Condition, Model, Moments
from dtnb.text.words import Words

LETTER = 2.1  # about the width of a digit, in per cent of a chart's
OVERHANG = 2  # how far a label may reach past the end of a chart


class Piece(NamedTuple):
    """A stretch of a bar."""

    start: float
    length: float
    colour: str


class Bar(NamedTuple):
    """One group of cases. Among columns it begins at `left`, and is as wide as its share of the cases."""

    figure: str
    n: str
    is_small: bool
    pieces: list[Piece]
    left: float
    width: float

    @property
    def middle(self) -> float:
        return self.left + self.width / 2

    @property
    def top(self) -> float:
        return self.pieces[-1].start + self.pieces[-1].length


class Label(NamedTuple):
    """A text, and where its middle and its foot are."""

    left: float
    text: str
    bottom: float = 0


@dataclass(frozen=True)
class Gauge:
    """Measures groups against the node that they are in: by the rate of the focus, by every class, or by the mean."""

    model: Model
    focus: Focus | None
    whole: Moments
    groups: Sequence[Moments] = ()
    """All that will be drawn on one axis."""

    @cached_property
    def colours(self) -> list[str]:
        """Of the classes, as in the picture."""
        return palette.classes(len(self.model.target.levels), self.model.target.measure == "ordinal")

    @property
    def is_stacked(self) -> bool:
        """Whether a bar shows every class."""
        return self.focus is None and not self.model.target.is_scale

    @cached_property
    def level(self) -> float:
        """The node's own rate or mean."""
        return float(self._values(self.whole))

    @cached_property
    def _spread(self) -> float:
        return float(np.sqrt(self.model.root.sums.variance))

    @cached_property
    def _deviation(self) -> float:
        variance = float(self.whole.variance) if self.focus is None else self.level * (1 - self.level)
        return variance**0.5 or 1.0

    @cached_property
    def _axis(self) -> tuple[float, float]:
        """Rates start from zero, and means from the node's own. It reaches as far as any of the `groups`."""
        values = [self.level, *(value for sums in self.groups for value in self._values(sums).tolist())]
        if self.focus is not None:
            return 0.0, max(values) or 1.0
        return min(*values, self.level - self._deviation / 4), max(*values, self.level + self._deviation / 4)

    @property
    def mark(self) -> float:
        """Where the node's own level is on the axis."""
        return self._place(self.level)

    def figure(self, value: float) -> str:
        """A rate or a mean in words."""
        return phrases.mean(value, self._spread) if self.model.target.is_scale else phrases.percent(value)

    def bars(self, groups: Moments) -> list[Bar]:
        """A bar for each group."""
        sizes, small = groups.n.tolist(), is_small(groups).tolist()
        widths = (100 * groups.n / groups.n.sum()).tolist()
        lefts = accumulate(widths, initial=0.0)
        return [
            Bar(figure, phrases.count(n), few, pieces, round(left, 2), round(width, 2))
            for (figure, pieces), n, few, left, width in zip(
                self._read(groups), sizes, small, lefts, widths, strict=False
            )
        ]

    def _read(self, groups: Moments) -> Iterator[tuple[str, list[Piece]]]:
        if self.is_stacked:
            for shares in np.nan_to_num(100 * groups.shares).round(1).tolist():
                yield "", list(map(Piece, accumulate(shares, initial=0.0), shares, self.colours))
            return
        base = self.mark if self.focus is None else 0.0
        for value in self._values(groups).tolist():
            low, high = sorted((base, self._place(value)))
            yield self.figure(value), [Piece(low, round(high - low, 1), self._colour(value))]

    def _colour(self, value: float) -> str:
        """Grey at the node's level, and vivid from half a standard deviation away, so that noise looks dull."""
        lean = 100 * min(1, 2 * abs(value - self.level) / self._deviation) ** 0.5
        side = "above" if value > self.level else "below"
        return f"color-mix(in srgb,var(--dtnb-neutral),var(--dtnb-{side}) {lean:.0f}%)"

    def _values(self, groups: Moments) -> np.ndarray:
        return groups.mean if self.focus is None else self.focus.share(groups.shares)

    def _place(self, value: float) -> float:
        low, high = self._axis
        return round(100 * min(max((value - low) / (high - low), 0.0), 1.0), 1)


def labels(crosstab: Crosstab, say: Words) -> list[str]:
    """What each row of a crosstab stands for."""
    variable = crosstab.variable
    if variable.is_scale:
        ends = [-np.inf, *crosstab.edges.tolist(), np.inf][: len(crosstab.tops) + 1]
        bands = (Condition(variable, low=low, high=high) for low, high in pairwise(ends))
        answered = [phrases.answers(band, say) for band in bands]
    else:
        answered = [str(variable.answers[int(level)]) for level in crosstab.tops]
    return [*answered, variable.blank_name(say) or say("Missing")] if crosstab.has_missing else answered


def ticks(crosstab: Crosstab, bars: list[Bar], say: Words) -> list[Label]:
    """The labels under a scale's columns."""
    edges = zip(bars[1:], crosstab.edges.tolist(), strict=False)
    marks = [Label(bar.left, phrases.threshold(edge)) for bar, edge in edges]
    if crosstab.has_missing:
        marks.append(Label(bars[-1].middle, say("Missing")))
    return _apart(marks, gap=1)


def captions(bars: list[Bar]) -> list[Label]:
    """The figures on top of a scale's columns. A very narrow one has its figure in its tooltip alone."""
    wide = [bar for bar in bars if bar.figure and bar.width >= 2 * LETTER]
    return _apart([Label(bar.middle, bar.figure, bar.top) for bar in wide], gap=0.2)


def _apart(labels: list[Label], gap: float) -> list[Label]:
    """The labels that can be kept with `gap` letters between them, moved in from the ends."""
    kept, free_until = [], math.inf
    for label in reversed(labels):
        half = LETTER * (len(label.text) + gap) / 2
        middle = min(max(label.left, half - OVERHANG), 100 + OVERHANG - half)
        if middle + half <= free_until:
            kept.append(label._replace(left=round(middle, 2)))
            free_until = middle - half
    return kept


def curve(gains: pd.DataFrame, prefix: str = "") -> list[tuple[int, float, float]]:
    """Each leaf of a gains table, with its cumulative share of the cases and of the target. Empty if it has none."""
    points = gains.reindex(columns=["node", f"{prefix}cumulative_share", f"{prefix}cumulative_gain"])
    return list(points.dropna().itertuples(index=False, name=None))
