"""What both layouts make a node's card from."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from dtnb.display import palette, phrases
from dtnb.display.picture.measure import width, wrap
from dtnb.display.picture.outline import Card, Outline
from dtnb.display.picture.scene import LEADING, SMALL, Blend, Box, Colour, Group, Line, Mark, Text, plain

PAD = 9
GAP = 10  # between the two ends of a row
STACK = 4  # how far the sheet behind a folded card sticks out
SWATCH = 14
MOST_LINES = 5  # of a card's answers
NARROWEST, WIDEST = 96, 196


class Row(NamedTuple):
    """A line of a card: words on the left, shortened if need be, and a figure on the right."""

    left: str
    right: str = ""
    colour: Colour = "muted"
    size: float = SMALL
    bold: bool = False
    swatch: Colour = "none"

    @property
    def width(self) -> float:
        """The room that it would like."""
        return width(self.left, self.size, self.bold) + self._taken + 1

    @property
    def _indent(self) -> float:
        return 0 if self.swatch == "none" else SWATCH

    @property
    def _taken(self) -> float:
        return self._indent + (GAP + width(self.right, SMALL) if self.right else 0)

    def marks(self, top: float, card_width: float) -> list[Mark]:
        """The row on a card."""
        x, y = PAD + self._indent, top + self.size
        fitted = wrap(self.left, card_width - 2 * PAD - self._taken, self.size, self.bold, most=1)
        marks: list[Mark] = [Text(x, y, line, self.colour, self.size, self.bold) for line in fitted]
        if self.swatch != "none":
            marks.append(Box(PAD, y - 9.5, 10, 10, self.swatch, radius=2))
        if self.right:
            marks.append(Text(card_width - PAD, y, self.right, anchor="end"))
        return marks


def width_for(rows: Sequence[Row], words: float, widest: float = WIDEST) -> float:
    """A card's width. Figures always fit; words and the names of classes widen it only so far."""
    figures = max(row.width for row in rows if row.swatch == "none")
    wanted = min(max(words, *(row.width for row in rows)), widest - 2 * PAD)
    return max(min(NARROWEST, widest), 2 * math.ceil(max(figures, wanted) / 2 + PAD))


def stacked(rows: Sequence[Row], top: float, card_width: float) -> tuple[list[Mark], float]:
    """Rows one under another, and where they end."""
    marks = []
    for row in rows:
        marks += row.marks(top, card_width)
        top += row.size + 4
    return marks, top


def headline(outline: Outline, card: Card, right: str = "") -> Row:
    """The main figure, large."""
    colour = "ink" if outline.classifies else Blend(outline.colour(card), "ink", 0.15)
    return Row(outline.figure(card, card.main), right, colour, 18, bold=True)


def closing_rows(outline: Outline, card: Card) -> list[Row]:
    """What to expect, the test figures and what is folded away, if any."""
    rows = []
    if expected := outline.expectation(card):
        rows.append(Row(outline.say("expect {figure}", figure=expected), colour="ink"))
    if card.beside:
        figure = outline.say("Test {figure}", figure=outline.figure(card, card.beside))
        rows.append(Row(figure, outline.base(card.beside)))
    if card.fold:
        rows.append(Row(outline.folded(card.fold), colour="ink"))
    return rows


def name_rows(card: Card, room: float) -> list[Row]:
    """What the user called the segment."""
    return [Row(line, colour="accent", bold=True) for line in wrap(card.node.name, room - 1, SMALL, True, most=3)]


def answer_lines(outline: Outline, card: Card, room: float, size: float, bold: bool, taken: float = 0) -> list[str]:
    """A card's answers. A list that is too long names as many as fit, and counts the rest."""
    for named in (None, 8, 6, 4, 3, 2):
        if len(lines := wrap(outline.answers(card, named), room, size, bold, taken=taken)) <= MOST_LINES:
            return lines
    return wrap(outline.answers(card, 1), room, size, bold, MOST_LINES, taken)


def bar(outline: Outline, shares: Sequence[float], box: Box, labelled: bool = False) -> list[Mark]:
    """The classes side by side along `box`, which shows through for those that training never saw."""
    marks: list[Mark] = [] if math.isnan(shares[0]) else [box]
    x = box.x
    for share, colour in zip(shares, outline.class_colours, strict=False):
        if (length := share * box.width) > 0:
            marks.append(Box(x, box.y, length, box.height, colour, "paper", thickness=0.5))
            if labelled and length > width(label := phrases.percent(share), SMALL) + 4:
                ink = palette.ink_on(plain(colour))
                marks.append(Text(x + length / 2, box.y + box.height / 2 + 4, label, ink, anchor="middle"))
            x += length
    return marks


def framed(outline: Outline, card: Card, marks: Sequence[Mark], card_width: float, height: float) -> Group:
    """A card's contents on its tinted sheet, as the group that stands for its node."""
    node, colour = card.node, outline.colour(card)
    tint = 0.04 if not card.main.n else 0.1 if outline.classifies else 0.17 * _strength(colour)
    sheet = Box(0, 0, card_width, height, Blend("paper", colour, tint), Blend("line", colour, 0.55), radius=6)
    behind = [sheet._replace(x=STACK, y=STACK, fill="paper")] if card.fold else []
    sheet = sheet._replace(dashed=card.main.small or not card.main.n > 0)
    if node in outline.path:
        sheet = sheet._replace(stroke="accent", thickness=2.5 if node is outline.selected else 1.25)
    states = {
        "node": True,
        "leaf": node.is_leaf,
        "folded": card.fold,
        "small": card.main.small,
        "path": node in outline.path,
        "selected": node is outline.selected,
    }
    classes = " ".join(f"dtnb-{state}" for state, holds in states.items() if holds)
    return Group([*behind, sheet, *marks], node=node.id, classes=classes, tip=_tip(outline, card))


def _strength(colour: Colour) -> float:
    return 0.35 + 0.65 * (colour.part if isinstance(colour, Blend) else 0)


def branch(outline: Outline, card: Card, points: Sequence[tuple[float, float]], thickest: float) -> Line:
    """The line into a card: as thick as its share, dashed if it was split by hand, lit if it is on the path."""
    parent, part = card.node.parent, card.main.share / (outline.cards[0].main.share or 1)
    thickness = 1.25 + (thickest - 1.25) * (0 if math.isnan(part) else part)
    colour = Blend("paper", "accent", 0.7) if card.node in outline.path else "line"
    return Line(points, colour, thickness, dashed=bool(parent and parent.split and parent.split.by_hand))


def lit_last(lines: list[Line]) -> list[Line]:
    """Branches in the order of painting: those on the path lie on top."""
    return sorted(lines, key=lambda line: line.colour != "line")


def height_of(lines: Sequence[str]) -> float:
    """The height of some lines of small type."""
    return LEADING * len(lines)


def _tip(outline: Outline, card: Card) -> str:
    """In full, what the card may have had to shorten."""
    say, node, reading = outline.say, card.node, card.main
    lines = [f"{say('Node {id}', id=node.id)} {node.name}"]
    if node.condition:
        lines.append(phrases.clause(node.condition, say, whole=outline.model.info.whole))
    lines.append(outline.summary(card, reading))
    if not outline.classifies and not math.isnan(reading.low):
        lines.append(
            say("95% interval: {low} to {high}", low=outline.number(reading.low), high=outline.number(reading.high))
        )
    if node.is_leaf and not reading.withheld and not outline.selected:  # "all its cases are alike" is a figure too
        lines.append(phrases.stopped(outline.model, node.stopped, say))
    return "\n".join(lines)
