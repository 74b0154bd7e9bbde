"""The tree as native cards, joined by connectors that follow a card when it is moved.

It runs from left to right. Each leaf has a row to itself, and any other card lies within the rows of its leaves.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pptx.enum.shapes import MSO_CONNECTOR
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN

from dtnb.display.picture import Picture
from dtnb.display.picture.outline import Card, Outline
from dtnb.display.picture.scene import Blend, plain
from dtnb.report import fitting
from dtnb.report.cards import branch, figures
from dtnb.report.content import Diagram
from dtnb.report.deck.canvas import LEADING, Box, Paragraph, Slide, height_of

SHORTEST, TALLEST = 29, 74  # a row
GUTTER, GAP, MARGIN = 20, 4, 6
FORK, LEAF = 104, 250  # the least widths of the two kinds of card
FIGURE, TAG = 100, 26  # the parts of a leaf's card that these take
LEFT, RIGHT = 1, 3  # a rectangle's connection sites


class Page(NamedTuple):
    """Some neighbouring rows of a picture."""

    outline: Outline
    rows: Sequence[Card]


def paged(diagram: Diagram, room: Box) -> Iterator[Page]:
    """A tree with too many rows goes on over more slides. One that is too deep goes on from its folded branches."""
    most_rows, most_levels = int(room.height // SHORTEST), int((room.width - LEAF) // (FORK + GUTTER))

    def fits(picture: Picture) -> bool:
        return max(card.level for card in picture.outline.rows) <= most_levels

    for picture in fitting.pages(diagram, fits):
        yield from (Page(picture.outline, rows) for rows in fitting.evenly(picture.outline.rows, most_rows))


def draw(slide: Slide, room: Box, page: Page) -> None:
    """The page's rows, and the cards on the way to them."""
    outline, pitch = page.outline, min(TALLEST, room.height / len(page.rows))
    spans = {card: (row, row + 1) for row, card in enumerate(page.rows)}
    for card in reversed(outline.cards):
        if below := [spans[child] for child in card.children if child in spans]:
            spans[card] = below[0][0], below[-1][1]
    levels = max(card.level for card in spans)
    step = min(200, max(FORK + GUTTER, (room.width - 1.5 * LEAF) / max(levels, 1)))
    top, boxes, shapes = room.top + (room.height - pitch * len(page.rows)) / 3, {}, {}
    for card in filter(spans.__contains__, outline.cards):
        first, end = spans[card]
        lane = Box(room.left, top + first * pitch, room.width, (end - first) * pitch)
        lane = lane.inset(card.level * step, GAP / 2, 0, GAP / 2)
        if card.children:
            boxes[card], shapes[card] = _fork(slide, lane._replace(width=step - GUTTER), outline, card)
        else:
            boxes[card], shapes[card] = lane, _leaf(slide, lane, outline, card)
    for card in shapes:
        for child in filter(shapes.__contains__, card.children):
            ends = (boxes[card].right, boxes[card].middle), (boxes[child].left, boxes[child].middle)
            connector = slide.line(MSO_CONNECTOR.ELBOW, *ends, "neutral")
            connector.begin_connect(shapes[card], RIGHT)
            connector.end_connect(shapes[child], LEFT)


def _fork(slide: Slide, lane: Box, outline: Outline, card: Card) -> tuple[Box, Any]:
    """The question and the answers that lead here, and the figure. A short lane leaves the question out."""
    room, figure = lane.width - 2 * MARGIN, Paragraph(outline.summary(card, card.main), 10, "muted")
    figure = figure.clipped(room, 2 if lane.height > 70 else 1)
    spare = min(lane.height - GAP, 130) - figure.height(room)
    answers = Paragraph(outline.answers(card, 4), 11, bold=True).fitted(room, max(0.6 * spare, 12), least=9)
    question = Paragraph(outline.question(card.node.parent), 9)
    lines = (spare - answers.height(room)) // (LEADING * question.size)
    paragraphs = [*([question.clipped(room, lines)] if lines > 0 else []), answers, figure]
    box = lane.inset(top=(slack := max(lane.height - height_of(paragraphs, room) - 10, 0)) / 2, bottom=slack / 2)
    return box, _card(slide, box, "grid", 1, card, *paragraphs)


def _leaf(slide: Slide, box: Box, outline: Outline, card: Card) -> Any:
    say, node, (colour, strength) = outline.say, card.node, _tint(outline, card)
    figure = 1.7 * FIGURE if outline.classifies else FIGURE
    who = branch(outline, card)
    name = outline.folded(card.fold) if card.fold else node.name
    words = Paragraph(say("{name} — {who}", name=name, who=who) if name else who, 13)
    words = words.fitted(box.width - TAG - figure - 2 * MARGIN, box.height - 2, least=9)
    shape = _card(slide, box, colour, strength, card, words)
    shape.text_frame.margin_left, shape.text_frame.margin_right = slide.deck.emu(TAG + MARGIN), slide.deck.emu(figure)
    tag = Paragraph(outline.tag(card), 12, bold=True, align=PP_ALIGN.CENTER)
    slide.text(box._replace(width=TAG + MARGIN), tag, anchor=MSO_ANCHOR.MIDDLE)
    main, small = figures(outline, card)
    lines = [
        Paragraph(main, 12, bold=True, align=PP_ALIGN.RIGHT).fitted(figure - MARGIN, box.height - 10, least=9),
        Paragraph(small, 8, "muted", align=PP_ALIGN.RIGHT),
    ]
    slide.text(box.inset(left=box.width - figure, right=MARGIN), *lines, anchor=MSO_ANCHOR.MIDDLE)
    return shape


def _card(slide: Slide, box: Box, colour: str, strength: float, card: Card, *paragraphs: Paragraph) -> Any:
    shape = slide.card(box, colour, strength, *paragraphs, margin=MARGIN)
    shape.name = f"Node {card.node.id}"
    return shape


def _tint(outline: Outline, card: Card) -> tuple[str, float]:
    """The picture's colour for a card, as a role and a strength."""
    colour = outline.colour(card)
    if isinstance(colour, Blend):
        return str(colour.end), 0.08 + 0.32 * colour.part
    return ("grid", 1) if colour == "neutral" else (plain(colour), 0.3)
