"""The classic layout of SPSS and the textbooks: top down, the question under a node, the answers on the edges."""

import math
from itertools import accumulate
from typing import NamedTuple

from dtnb.display import phrases
from dtnb.display.picture import cards
from dtnb.display.picture.cards import PAD, STACK, Row
from dtnb.display.picture.measure import width, wrap
from dtnb.display.picture.outline import Card, Outline
from dtnb.display.picture.packing import pack
from dtnb.display.picture.scene import SMALL, Box, Group, Line, Mark, Scene, paragraph

STEM = 12  # a stretch of line between two pieces of text
LISTED = 4  # classes on a card


class DownBlock(NamedTuple):
    """A card, with the answers on the edge above it and the question below it."""

    answers: list[str]
    group: Group
    width: float
    height: float
    question: list[str]
    evidence: list[str]

    @property
    def reach(self) -> tuple[float, float]:
        """How far it goes to the left and the right of its middle."""
        words = [width(line, SMALL) for line in self.answers + self.evidence]
        half = max([self.width, *words, *(width(line, 13, True) for line in self.question)]) / 2
        return math.ceil(half), math.ceil(half) + STACK / 2

    @property
    def fork(self) -> float:
        """The height from the top of the card to the end of the words below it."""
        return self.height + (STEM + 17 * len(self.question) + cards.height_of(self.evidence) if self.question else 0)


def lay_out(outline: Outline) -> Scene:
    """The tree, with each level's cards in a line."""
    tables = {card: _rows(outline, card) for card in outline.cards}
    every_row = [row for card, rows in tables.items() for row in rows + cards.closing_rows(outline, card)]
    card_width = cards.width_for(every_row, 0, 260 if outline.options.counts else cards.WIDEST)
    blocks = {card: _block(outline, card, rows, card_width) for card, rows in tables.items()}
    middles = pack(outline.cards, {card: block.reach for card, block in blocks.items()}, 12, 40)

    above, below = ([0.0] * (1 + max(card.level for card in blocks)) for _ in range(2))
    for card, block in blocks.items():
        above[card.level] = max(above[card.level], cards.height_of(block.answers) + 2 * STEM if card.level else 0)
        below[card.level] = max(below[card.level], block.fork + STEM)
    rails = [0.0, *accumulate(map(sum, zip(above, below, strict=True)))]  # where edges turn, above each level

    branches, marks = list[Line](), list[Mark]()
    for card, block in blocks.items():
        x, top, rail = middles[card], rails[card.level] + above[card.level], rails[card.level + 1]
        for child in card.children:
            end = middles[child]
            points = [(x, top + block.height), (x, rail), (end, rail), (end, rail + above[child.level])]
            branches.append(cards.branch(outline, child, points, 1.25)._replace(thickness=1.5))
        marks += _on_edge(block.answers, [], x, top - STEM - cards.height_of(block.answers), SMALL, False)
        marks.append(block.group._replace(x=x - card_width / 2, y=top))
        marks += _on_edge(block.question, block.evidence, x, top + block.height + STEM, 13, True)
    right = max(middles[card] + block.reach[1] for card, block in blocks.items())
    return Scene([*cards.lit_last(branches), *marks], right + 2, rails[-1] - STEM + STACK)


def _on_edge(lines: list[str], remarks: list[str], x: float, top: float, size: float, bold: bool) -> list[Mark]:
    """Centred words that interrupt a line."""
    if not lines:
        return []
    end = top + (size + 4) * len(lines)
    return [
        Box(x - 3, top, 6, end - top + cards.height_of(remarks), "paper"),
        *paragraph(lines, x, top, "ink", size, bold, "middle"),
        *paragraph(remarks, x, end, "faint", anchor="middle"),
    ]


def _rows(outline: Outline, card: Card) -> list[Row]:
    """The node and its base; then its mean, or its classes with the predicted one in bold."""
    reading = card.main
    tag = outline.say("Node {id}", id=card.node.id) if outline.options.tags is None else outline.tag(card)
    first = Row(tag, outline.base(reading), "faint")
    if not outline.classes or reading.withheld:
        return [first, cards.headline(outline, card)]
    predicted, listed = outline.predicted(card), list(range(len(outline.classes)))
    if len(listed) > LISTED and not outline.options.counts:
        needed = {predicted, *outline.focus.classes} if outline.focus and not outline.classifies else {predicted}
        ranked = sorted(listed, key=lambda i: (i not in needed, -reading.classes[i]))
        listed = [i for i in ranked[: LISTED - 1] if i in needed or reading.classes[i] > 0]
    shares, colours = list(map(outline.number, reading.classes)), outline.class_colours
    if outline.options.counts:
        counts = (phrases.count(share * reading.weight) for share in reading.classes)
        shares = [f"{n} ({phrases.percent(share, 1)})" for n, share in zip(counts, reading.classes, strict=True)]
    classes = [Row(outline.classes[i], shares[i], "ink", SMALL, i == predicted, colours[i]) for i in listed]
    return [first, *classes]


def _block(outline: Outline, card: Card, rows: list[Row], card_width: float) -> DownBlock:
    room, words_room = card_width - 2 * PAD, max(card_width, 150)
    marks, bottom = cards.stacked([rows[0], *cards.name_rows(card, room), *rows[1:]], 5, card_width)
    if outline.classes:
        marks += cards.bar(outline, card.main.classes, Box(PAD, bottom + 3, room, 6, "grid"))
        bottom += 12
    closing, bottom = cards.stacked(cards.closing_rows(outline, card), bottom, card_width)
    group = cards.framed(outline, card, marks + closing, card_width, bottom + 5)
    answers = cards.answer_lines(outline, card, words_room - 24, SMALL, False) if card.level else []
    split = card.node.split if card.children else None
    question = wrap(outline.question(card.node), words_room + 30, 13, True, most=4) if split else []
    is_open = split and not any(child.main.withheld for child in card.children)
    evidence = wrap(phrases.evidence(outline.model, split, outline.say), words_room, SMALL) if split and is_open else []
    return DownBlock(answers, group, card_width, bottom + 5, question, evidence)
