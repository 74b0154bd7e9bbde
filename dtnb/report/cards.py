"""A card of the tree in words, for the writers that lay the tree out themselves."""

from dtnb.display import phrases
from dtnb.display.picture.outline import Card, Outline
from dtnb.display.tables.grid import Cell, Grid, Heading, Row
from dtnb.display.tables.parts import MOST_ANSWERS
from dtnb.report.content import Diagram

MOST_LEAVES = 60  # of a tree that is shown in one piece; beyond this, the smaller branches are folded


def branch(outline: Outline, card: Card) -> str:
    """The question and the answers that lead to a card."""
    node, say = card.node, outline.say
    if node.parent is None or node.condition is None:
        return say("All")
    return outline.marked(phrases.asked(node.condition.variable, outline.answers(card, MOST_ANSWERS), say), node.parent)


def figures(outline: Outline, card: Card) -> tuple[str, str]:
    """A card's main figure, and the small print under it: its base, and what to expect if that differs."""
    say, base = outline.say, outline.base(card.main)
    if card.main.withheld:
        return "", base
    predicted = outline.classes[outline.predicted(card)] if outline.classifies else ""
    if expected := outline.expectation(card):
        base = say("{base}, expect {value}", base=base, value=expected)
    return f"{predicted} {outline.figure(card, card.main)}".strip(), base


def listed(diagram: Diagram) -> Grid:
    """The tree as a table, in place of a picture that would be too tall to read."""
    outline = diagram.draw(max_leaves=MOST_LEAVES).outline
    say, rows = outline.say, []
    for card in outline.cards:
        texts = outline.tag(card), "– " * card.level + branch(outline, card), *figures(outline, card)
        rows.append(Row([*map(Cell, texts)]))
    headings = [
        Heading("", is_figure=False),
        Heading(say("Branch"), is_figure=False),
        Heading(say("Result")),
        Heading(""),
    ]
    return Grid(diagram.title, "", headings, rows, outline.footnotes, say.lang)
