"""The slides, in their order."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

from pptx.enum.shapes import MSO_CONNECTOR
from pptx.enum.text import MSO_ANCHOR

from dtnb.display.tables.grid import Cell, Grid, Heading, Row
from dtnb.report import fitting, office
from dtnb.report.content import Bars, Content, Curve, Diagram, Finding, Part, Portrait
from dtnb.report.deck import charts, tables, tree
from dtnb.report.deck.canvas import Box, Deck, Paragraph, height_of, room
from dtnb.report.deck.template import of_client, of_house
from dtnb.text.words import Words

FIGURE = 112  # the width that a finding's figure takes


def write(content: Content, path: Path, template: Path | None = None) -> None:
    """A cover, the findings, a few slides for each part, and the method."""
    say = content.say
    deck = Deck(of_client(template) if template else of_house(), content.title, say.lang)
    deck.cover(content.title, content.facts)
    _findings(deck, content)
    for part in content.parts:
        if not part.is_technical:
            _part(deck, part, say)
    rows = [Row([Cell(topic), Cell(text)]) for topic, text in content.topics]
    _grid(deck, Grid("", "", [Heading("", is_figure=False)] * 2, rows), say("Method and data"), "", say)
    office.label(deck.presentation.core_properties, content)
    deck.presentation.save(path)


def _titled(title: str, number: int, say: Words) -> str:
    return say("{title} (continued)", title=title) if number else title


def _findings(deck: Deck, content: Content) -> None:
    """If what stands behind the claims would take a second slide, it goes to the speaker's notes."""
    box = room(deck, [], [content.caution])
    for shown in (content.findings, [found._replace(detail="") for found in content.findings]):
        blocks = [_finding(found, box.width - FIGURE) for found in shown]
        heights = [max(height_of(block, box.width - FIGURE), 30) + 10 for block in blocks]
        if sum(heights) <= box.height:
            break
    for number, page in enumerate(fitting.filling(range(len(blocks)), heights, box.height)):
        slide = deck.slide(_titled(content.say("What we found"), number, content.say))
        slide.captions([], [content.caution])
        slide.notes(content.say.joined(content.findings[i].claim, content.findings[i].detail) for i in page)
        top, spare = box.top, min((box.height - sum(heights[i] for i in page)) / len(page), 30)
        for i in page:
            row = box._replace(top=top, height=heights[i] + spare)
            figure = Paragraph(content.findings[i].figure, 28, "below", True).fitted(FIGURE - 10, 36, least=12)
            slide.line(MSO_CONNECTOR.STRAIGHT, (row.left, top), (row.right, top))
            slide.text(row._replace(width=FIGURE - 10), figure, anchor=MSO_ANCHOR.MIDDLE)
            slide.text(row.inset(left=FIGURE), *blocks[i], anchor=MSO_ANCHOR.MIDDLE)
            top = row.bottom


def _finding(found: Finding, width: float) -> list[Paragraph]:
    return [
        Paragraph(found.claim, 14, bold=True).clipped(width, 3),
        Paragraph(found.who, 11, space=2).clipped(width, 2),
        Paragraph(found.detail, 11, "muted", space=2).clipped(width, 3),
    ]


def _part(deck: Deck, part: Part, say: Words) -> None:
    if isinstance(part.chart, Bars):
        _bars(deck, part.chart, part.title, say)
    elif isinstance(part.chart, Curve):
        _curve(deck, part.chart, part)
    if part.diagram:
        _diagram(deck, part.diagram, part, say)
    for portrait in part.portraits:
        _portrait(deck, portrait, say)
    if part.grid and not part.chart:
        _grid(deck, part.grid, part.title, part.text or part.grid.subtitle, say)
    elif part.grid and not part.is_chart_enough:
        _grid(deck, part.grid, part.grid.title, part.grid.subtitle, say)


def _bars(deck: Deck, bars: Bars, title: str, say: Words) -> None:
    box = room(deck, [bars.title], [bars.note])
    for number, (rows, ends) in enumerate(charts.paged(bars, box)):
        slide = deck.slide(_titled(title, number, say))
        slide.captions([bars.title], [bars.note])
        charts.bars(slide, box, rows, ends)


def _curve(deck: Deck, curve: Curve, part: Part) -> None:
    slide, box = deck.slide(part.title), room(deck, [curve.title], [])
    slide.captions([curve.title], [])
    charts.curve(slide, box._replace(width=0.66 * box.width), curve)
    aside = box.inset(left=0.7 * box.width, bottom=40)
    slide.text(aside, Paragraph(part.text, 14).fitted(aside.width, aside.height, least=10), anchor=MSO_ANCHOR.MIDDLE)


def _diagram(deck: Deck, diagram: Diagram, part: Part, say: Words) -> None:
    for number, page in enumerate(tree.paged(diagram, room(deck, ["\n"], ["\n"]))):
        slide, above = deck.slide(_titled(part.title, number, say)), [diagram.caption(page.outline)]
        slide.captions(above, page.outline.footnotes)
        tree.draw(slide, room(deck, above, page.outline.footnotes), page)


def _grid(deck: Deck, grid: Grid, title: str, subtitle: str, say: Words) -> None:
    box = room(deck, [subtitle], grid.tinted_notes)
    for number, (lines, widths) in enumerate(tables.paged(grid, box)):
        slide = deck.slide(_titled(grid.title or title, number, say) if number else title)
        slide.captions([subtitle], grid.tinted_notes)
        tables.draw(slide, box.left, box.top, lines, widths)


def _portrait(deck: Deck, portrait: Portrait, say: Words) -> None:
    """On the left, who they are; on the right, their rate and then what else sets them apart."""
    slide, box = deck.slide(portrait.finding.claim.rstrip(".。")), room(deck, [], portrait.traits.notes)
    slide.captions([], portrait.traits.notes)
    panel, rest = box._replace(width=0.32 * box.width), box.inset(left=0.35 * box.width)
    card = slide.card(panel, "grid", 1, *_who(portrait, panel.inset(14, 12, 14, 12), say), margin=14)
    card.text_frame.vertical_anchor, card.text_frame.margin_top = MSO_ANCHOR.TOP, deck.emu(12)
    slide.text(rest._replace(height=18), Paragraph(portrait.chart.title, 12, bold=True).clipped(rest.width, 1))
    chart = rest._replace(top=rest.top + 18, height=140)
    charts.bars(slide, chart, portrait.chart, portrait.chart.ends, labelled=0.28)
    if portrait.traits.rows:
        below = rest.inset(top=chart.height + 32)
        tables.draw(slide, below.left, below.top, *next(tables.paged(portrait.traits, below, 13)))


def _who(portrait: Portrait, box: Box, say: Words) -> Sequence[Paragraph]:
    """The rule takes the room that the figures leave."""
    head = Paragraph(portrait.name or say("Segment {tag}", tag=portrait.tag), 20, bold=True)
    fixed = [
        head.fitted(box.width, 50, least=14),
        Paragraph(portrait.finding.figure, 36, portrait.colour, True, space=14).fitted(box.width, 60, least=14),
        Paragraph(portrait.subject, 12, bold=True).clipped(box.width, 1),
        *(Paragraph(fact, 12, "muted", space=5) for fact in portrait.facts),
    ]
    spare = box.height - height_of(fixed, box.width)
    for rules, size in [
        *product([portrait.rules], range(14, 9, -1)),
        *product([portrait.brief_rules], range(12, 8, -1)),
    ]:
        lines = [clause for i, rule in enumerate(rules) for clause in ([say("or")] if i else []) + list(rule)]
        rule = [Paragraph(line, size, space=size / 2) for line in lines]
        if height_of(rule, box.width) <= spare:
            return [fixed[0], *rule, *fixed[1:]]
    return [fixed[0], Paragraph(say("; ").join(lines), 9, space=6).fitted(box.width, spare, least=9), *fixed[1:]]
