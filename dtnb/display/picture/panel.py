"""The table beside a sideways tree: each leaf against one axis, with its index and its share of the sample."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dtnb.analysis.scores import mean_scores
from dtnb.display import phrases
from dtnb.display.picture import cards
from dtnb.display.picture.measure import width
from dtnb.display.picture.outline import Card, Outline
from dtnb.display.picture.readings import Reading
from dtnb.display.picture.scene import SMALL, Blend, Box, Colour, Line, Mark, Scene, Text

HEAD = 20
COLUMNS = 116  # about the room that the figures beside the axis take
LEADER = Blend("grid", "line", 0.5)


class Axis(NamedTuple):
    """Round numbers that span some values."""

    ticks: list[float]
    labels: list[str]
    length: float

    @classmethod
    def over(cls, low: float, high: float, is_rate: bool, length: float = 224) -> "Axis":
        """Up to four steps, or as few as leave room for the labels.

        >>> Axis.over(0, 0.93, True).labels, Axis.over(-3, 41, False).labels
        (['0%', '25%', '50%', '75%', '100%'], ['-20', '0', '20', '40', '60'])
        """
        if high - low <= 1e-12 * abs(high):
            low, high = (0, 1) if is_rate else (low - (abs(low) or 1), high + (abs(high) or 1))
        power = math.floor(math.log10((high - low) / 4))
        for step in (unit * 10.0**power for unit in (1, 2, 2.5, 5, 10, 20, 50, 100)):
            ticks = [i * step for i in range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)]
            labels = [f"{tick * 100:.6g}%" if is_rate else phrases.threshold(tick, 12) for tick in ticks]
            widest = max(width(label, SMALL) for label in labels)
            if len(ticks) <= 5 and (widest + 6) * (len(ticks) - 1) <= length:
                return cls(ticks, labels, length)
        return cls(ticks, [""] * len(ticks), length)

    def x(self, value: float) -> float:
        """Where a value lies; one beyond an end lies on it."""
        return self.length * min(max((value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 0), 1)


def pitch(outline: Outline) -> float:
    """The least distance between rows."""
    return 36 if outline.overall_beside else 28


def lay_out(outline: Outline, middles: Sequence[float], length: float) -> Scene:
    """The panel for rows at these heights."""
    axis = _axis(outline, length)
    top, bottom = middles[0] - pitch(outline) / 2, middles[-1] + pitch(outline) / 2
    rows = list(zip(outline.rows, middles, strict=True))
    marks = [] if outline.is_mixed else [mark for card, y in rows for mark in _lane(outline, card, axis, y)]
    for tick, label in zip(axis.ticks, axis.labels, strict=True):
        x = axis.x(tick)
        marks += [Line([(x, top), (x, bottom)], "grid"), Text(x, top - 6, label, "faint", anchor="middle")]
    if not outline.is_mixed and not outline.overall.withheld:
        x = axis.x(outline.overall.value)
        marks.append(Line([(x, top), (x, bottom)], "muted", dashed=True))
        marks.append(Text(x, bottom + 14, outline.say("overall"), anchor="middle"))
    for card, y in rows:
        marks += _bars(outline, card, axis, y) if outline.is_mixed else _dots(outline, card, axis, y)
    right = axis.length + width(axis.labels[-1], SMALL) / 2
    for heading, cells, is_main in _columns(outline):
        right += 12 + max(width(text, 13, True) for text in [heading, *cells])
        marks.append(Text(right, top - 6, heading, bold=True, anchor="end"))
        colour = "ink" if is_main else "muted"
        marks += [
            Text(right, y + 4.5, text, colour, 13, is_main, "end") for text, y in zip(cells, middles, strict=True)
        ]
    inset = max(0, width(axis.labels[0], SMALL) / 2 - 16)
    return Scene([Scene(marks, right, bottom).at(inset, 0)], inset + right, bottom + 18)


def _axis(outline: Outline, length: float) -> Axis:
    """It spans every figure, and every interval but those of small bases, which would squash the rest."""
    if outline.is_mixed:
        return Axis.over(0, 1, True, length)
    values = [outline.overall.value, 0.0] if outline.classes else [outline.overall.value]
    for card in outline.rows:
        for reading in filter(None, (card.main, card.beside)):
            values += [reading.expected] if reading.small else [reading.expected, reading.low, reading.high]
        values += [card.fold.low, card.fold.high] if card.fold else []
    known = [value for value in values if math.isfinite(value)] or [0.0]
    return Axis.over(min(known), max(known), bool(outline.classes), length)


def _columns(outline: Outline) -> list[tuple[str, list[str], bool]]:
    """Each column's heading, its cells, and whether it is the main one. An index needs a scale that starts at 0."""
    say, overall, rows = outline.say, outline.overall.value, [card.main for card in outline.rows]
    shares = say("Share"), [phrases.percent(row.share) for row in rows], False
    if outline.scores is not None:
        means = mean_scores(outline.scores, np.array([row.classes for row in rows]))
        return [(say("Mean"), [phrases.mean(mean, 3 * np.ptp(outline.scores)) for mean in means], True), shares]
    if outline.is_mixed or not overall > 0 or any(row.expected < 0 for row in rows):
        return [shares]
    return [(say("Index"), [phrases.mean(100 * row.expected / overall, 100) for row in rows], True), shares]


def _lane(outline: Outline, card: Card, axis: Axis, y: float) -> list[Mark]:
    """What lies behind a row: its guide, and the range of what it folds."""
    colour = outline.colour(card)
    marks: list[Mark] = [Line([(0, y), (axis.length, y)], LEADER, dashed=True)]
    if card.fold and not math.isnan(card.fold.low):
        left, right = axis.x(card.fold.low), axis.x(card.fold.high)
        marks.append(Box(left, y - 7, right - left, 14, Blend("paper", colour, 0.2), radius=min(3, (right - left) / 2)))
    return marks


def _dots(outline: Outline, card: Card, axis: Axis, y: float) -> list[Mark]:
    colour = outline.colour(card)
    marks = _estimate(card.main, axis, y, colour, colour)
    return marks + (_estimate(card.beside, axis, y + 12, colour, "paper") if card.beside else [])


def _estimate(reading: Reading, axis: Axis, y: float, colour: Colour, fill: Colour) -> list[Mark]:
    if math.isnan(reading.value):
        return []
    dot = Box(axis.x(reading.expected) - 4, y - 4, 8, 8, fill, colour, radius=4, thickness=1.5)
    if math.isnan(reading.low):
        return [dot]
    return [Line([(axis.x(reading.low), y), (axis.x(reading.high), y)], colour, 2 if fill == colour else 1), dot]


def _bars(outline: Outline, card: Card, axis: Axis, y: float) -> list[Mark]:
    marks = cards.bar(outline, card.main.classes, Box(0, y - 10, axis.length, 20, "grid"), labelled=True)
    return marks + (
        cards.bar(outline, card.beside.classes, Box(0, y + 11, axis.length, 7, "grid")) if card.beside else []
    )
