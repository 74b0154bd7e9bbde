"""The default layout: left to right, the question once at each fork, the answers in the cards, the leaves as rows."""

import math
from itertools import accumulate
from typing import NamedTuple

from dtnb.display.picture import cards, panel
from dtnb.display.picture.cards import GAP, PAD, STACK, Row
from dtnb.display.picture.measure import width, wrap
from dtnb.display.picture.outline import Card, Outline
from dtnb.display.picture.packing import pack
from dtnb.display.picture.scene import SMALL, Group, Line, Mark, Scene, Text, paragraph

ANSWER = 13  # the size of its type


class Spacing(NamedTuple):
    """How much room the parts take, in pixels."""

    gutter: float
    axis: float
    widest: float
    """Of a card."""
    is_tight: bool = False


SPACINGS = [
    *(Spacing(28, 224, widest) for widest in (250, 196)),
    *(Spacing(20, 150, widest, is_tight=True) for widest in (250, 220, 196, 176, 160, 146)),
]
"""From roomy to tight. The first in which the tree fits its room is taken."""
WORDY = 420  # pixels of text. With such a label, wider cards in a picture that is a little shrunk read better
SHRINK = 0.86


class SidewaysBlock(NamedTuple):
    """A card, with the question above it if it is the first of its family."""

    group: Group
    height: float
    question: list[str]

    @property
    def reach(self) -> tuple[float, float]:
        """How far it goes above and below the middle of the card."""
        return self.height / 2 + (cards.height_of(self.question) + 4 if self.question else 0), self.height / 2 + 2


def lay_out(outline: Outline, room: float) -> Scene:
    """The tree, and to its right the leaves against one axis."""
    labels = (text for card in outline.cards for text in (_question(outline, card), outline.answers(card, 4)))
    if outline.options.width is None and any(width(label, SMALL, True) > WORDY for label in labels):
        room /= SHRINK
    for spacing in SPACINGS:
        figures = {card: _figures(outline, card, spacing) for card in outline.cards}
        widths = [0.0] * (1 + max(card.level for card in outline.cards))
        for card, rows in figures.items():
            widths[card.level] = max(widths[card.level], _wanted_width(outline, card, rows, spacing))
        lefts = [0.0, *accumulate(column + spacing.gutter for column in widths)]
        if lefts[-1] + (spacing.axis + panel.COLUMNS if outline.options.panel else 0) <= room:
            break
    blocks = {card: _block(outline, card, rows, widths[card.level]) for card, rows in figures.items()}
    middles = pack(outline.cards, {card: block.reach for card, block in blocks.items()}, 8, panel.pitch(outline))
    drop = max(0, panel.HEAD + panel.pitch(outline) / 2 - middles[outline.rows[0]])
    middles = {card: middle + drop for card, middle in middles.items()}

    branches, marks = list[Line](), list[Mark]()
    for card, block in blocks.items():
        left, middle = lefts[card.level], middles[card]
        right, top = left + widths[card.level], middle - block.height / 2
        for child in card.children:
            bend, end = right + spacing.gutter / 2, middles[child]
            points = [(right, middle), (bend, middle), (bend, end), (right + spacing.gutter, end)]
            branches.append(cards.branch(outline, child, points, 8)._replace(curved=True))
        if outline.options.panel and not card.children:
            marks.append(Line([(right, middle), (lefts[-1], middle)], panel.LEADER, dashed=True))
        marks += paragraph(block.question, left + 1, top - cards.height_of(block.question) - 2, bold=True)
        marks.append(block.group._replace(x=left, y=top))
    table = Scene([], STACK - spacing.gutter, 0)
    if outline.options.panel:
        table = panel.lay_out(outline, [middles[card] for card in outline.rows], spacing.axis)
    bottom = max(middles[card] + block.height / 2 + STACK for card, block in blocks.items())
    everything = [*cards.lit_last(branches), *marks, table.at(lefts[-1], 0)]
    return Scene(everything, lefts[-1] + table.width, max(bottom, table.height))


def _figures(outline: Outline, card: Card, spacing: Spacing) -> list[Row]:
    """The rows below a card's answers."""
    rows = [cards.headline(outline, card, outline.base(card.main)), *cards.closing_rows(outline, card)]
    if spacing.is_tight and card.node.parent is None:  # the root has height to spare
        rows[:1] = [rows[0]._replace(right=""), Row(rows[0].right)]
    if outline.classifies and not card.main.withheld:
        predicted = outline.predicted(card)
        rows.insert(0, Row(outline.classes[predicted], colour="ink", swatch=outline.class_colours[predicted]))
    return rows


def _question(outline: Outline, card: Card) -> str:
    parent = card.node.parent
    return outline.question(parent) if parent and (parent.children[0] is card.node or not card.level) else ""


def _tag_room(outline: Outline, card: Card) -> float:
    return width(outline.tag(card), SMALL, True) + GAP / 2


def _wanted_width(outline: Outline, card: Card, figures: list[Row], spacing: Spacing) -> float:
    """A few words get one line, and more get two or three."""
    words = max(
        _comfortable(width(outline.answers(card), ANSWER, True)) + _tag_room(outline, card),
        _comfortable(width(_question(outline, card), SMALL, True)) - 2 * PAD,
        _comfortable(width(card.node.name, SMALL, True)),
    )
    is_slim = spacing.is_tight and card.node.parent is None and not (outline.classifies or card.node.name)
    return cards.width_for(figures, words, 2 * PAD + words if is_slim else spacing.widest)


def _comfortable(length: float) -> float:
    return length + 2 if length < 155 else max(125, min(length * 0.62, 120 + length / 6))


def _block(outline: Outline, card: Card, figures: list[Row], card_width: float) -> SidewaysBlock:
    room = card_width - 2 * PAD
    answers = cards.answer_lines(outline, card, room, ANSWER, True, _tag_room(outline, card)) or [""]
    rows = [*(Row(line, colour="ink", size=ANSWER, bold=True) for line in answers), *cards.name_rows(card, room)]
    marks, bottom = cards.stacked([*rows, *figures], 4, card_width)
    if tag := outline.tag(card):
        is_id = outline.options.tags is None
        marks.append(Text(card_width - PAD, 4 + ANSWER, tag, "faint" if is_id else "accent", SMALL, not is_id, "end"))
    height = 2 * math.ceil((bottom + 4) / 2)
    question = wrap(_question(outline, card), card_width, SMALL, True, most=6 if card_width >= 160 else 7)
    return SidewaysBlock(cards.framed(outline, card, marks, card_width, height), height, question)
