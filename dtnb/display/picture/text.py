"""A tree as plain text, one line a node, with nothing shortened."""

from dtnb.display import phrases
from dtnb.display.picture.measure import printable
from dtnb.display.picture.outline import Card, Outline


def written(outline: Outline) -> str:
    """The heading, the nodes and the footnotes."""
    heading = [outline.title, " · ".join(outline.facts), *outline.notices] if outline.options.heading else []
    lines = [printable(line) for line in heading if line]
    stems = {outline.cards[0]: ("", "")}  # what goes before a card's own line, and before those of its descendants
    for card in outline.cards:
        own, inherited = stems[card]
        lines.append(own + printable(_line(outline, card)))
        for child in card.children:
            is_last = child is card.children[-1]
            stems[child] = (inherited + "└─ ", inherited + "   ") if is_last else (inherited + "├─ ", inherited + "│  ")
    return "\n".join(lines + outline.footnotes)


def _line(outline: Outline, card: Card) -> str:
    say, node = outline.say, card.node
    who = phrases.clause(node.condition, say, whole=outline.model.info.whole) if node.condition else say("All")
    if node.parent:
        who = outline.marked(who, node.parent)
    figures = [outline.summary(card, card.main)]
    if card.beside:
        figures.append(say("Test {figure}", figure=outline.summary(card, card.beside)))
    if card.fold:
        figures.append(outline.folded(card.fold))
    name = f" “{node.name}”" if node.name else ""
    return f"[{node.id}] {who}{name} → {say('; ').join(figures)}"
