"""Putting text and shapes on slides. Lengths count a slide as 540 high, which makes them points on the usual one."""

import copy
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.shapes import MSO_SHAPE, PP_PLACEHOLDER
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.util import Emu

from dtnb.display.picture.measure import printable
from dtnb.report import fitting
from dtnb.report.deck import template

HEIGHT = 540
LEADING = 1.22  # from one line to the next, in ems
SLACK = 0.96  # of a width that text is fitted to, since a template's font may be wider than Arial
ROLES = {
    "paper": MSO_THEME_COLOR.BACKGROUND_1,
    "ink": MSO_THEME_COLOR.TEXT_1,
    "below": MSO_THEME_COLOR.ACCENT_1,
    "above": MSO_THEME_COLOR.ACCENT_2,
}
"""Colours are the theme's, so that a template's own take their place."""
GREYS = {"muted": 0.75, "neutral": 0.5, "line": 0.22, "grid": 0.07}  # how much of the ink


class Box(NamedTuple):
    """A place on a slide."""

    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def middle(self) -> float:
        return self.top + self.height / 2

    def inset(self, left: float = 0, top: float = 0, right: float = 0, bottom: float = 0) -> "Box":
        """What is left when so much is taken off each side."""
        return Box(self.left + left, self.top + top, self.width - left - right, self.height - top - bottom)


class Paragraph(NamedTuple):
    """Text in one style."""

    text: str
    size: float = 12
    colour: str = "ink"
    bold: bool = False
    align: PP_ALIGN = PP_ALIGN.LEFT
    space: float = 0
    """Above it."""

    def height(self, room: float) -> float:
        """How tall it is when wrapped to a width."""
        return self.space + LEADING * self.size * fitting.lines(self.text, SLACK * room, self.size, self.bold)

    def clipped(self, room: float, lines: float) -> "Paragraph":
        """Shortened, if need be, to so many lines."""
        return self._replace(text=fitting.clipped(self.text, SLACK * room, self.size, max(int(lines), 1), self.bold))

    def fitted(self, room: float, height: float, least: float) -> "Paragraph":
        """In smaller type, down to `least`, and then shortened, until it fits."""
        if self.height(room) > height and self.size > least:
            return self._replace(size=self.size - 1).fitted(room, height, least)
        return self.clipped(room, (height - self.space + 0.01) / (LEADING * self.size))


def height_of(paragraphs: Sequence[Paragraph], room: float) -> float:
    """How tall some paragraphs are together."""
    return sum(paragraph.height(room) for paragraph in paragraphs if paragraph.text)


def paint(fill: Any, colour: str, strength: float = 1) -> None:
    """Fill with a role of the palette or with "#rrggbb". Below full strength, what is behind shows through."""
    fill.solid()
    if colour.startswith("#"):
        fill.fore_color.rgb = RGBColor.from_string(colour[1:])
    else:
        fill.fore_color.theme_color = ROLES.get(colour, ROLES["ink"])
    if (opacity := strength * GREYS.get(colour, 1)) < 1:
        element = fill.fore_color._color._xClr  # python-pptx has no transparency
        element.append(element.makeelement(element.tag.rpartition("}")[0] + "}alpha", val=str(round(1e5 * opacity))))


class Deck:
    """A presentation that slides are added to."""

    def __init__(self, presentation: Any, footer: str, lang: str) -> None:
        self.presentation, self.footer, self.lang = presentation, footer, {"en": "en-GB", "zh": "zh-CN"}[lang]
        self.unit = presentation.slide_height / HEIGHT
        self.width = presentation.slide_width / self.unit
        self.cover_layout, self.layout = template.layouts(presentation)
        self.body = self._body()
        """The room between a slide's title and its footer."""

    def emu(self, length: float) -> Emu:
        """A length in PowerPoint's units."""
        return Emu(round(length * self.unit))

    def box(self, shape: Any) -> Box:
        """Where a shape is."""
        return Box(*((length or 0) / self.unit for length in (shape.left, shape.top, shape.width, shape.height)))

    def _body(self) -> Box:
        """It ends above whatever the template has along the foot of a slide, such as a logo."""
        title = self.box(template.title_of(self.layout))
        feet = [self.box(shape).top for shape in (*self.layout.shapes, *self.layout.slide_master.shapes)]
        bottom = min([HEIGHT - 24, *(top for top in feet if top > 0.75 * HEIGHT)]) - 6
        top, side = title.bottom + 4, min(max(title.left, 24), 0.12 * self.width)
        return Box(side, top, self.width - 2 * side, bottom - top)

    def cover(self, title: str, facts: Sequence[str]) -> None:
        """The first slide."""
        slide = self.presentation.slides.add_slide(self.cover_layout)
        texts = [Paragraph(title, 38), Paragraph("  ·  ".join(facts), 18)]
        for holder in sorted(slide.placeholders, key=lambda holder: holder != slide.shapes.title):
            if texts and holder.placeholder_format.type != PP_PLACEHOLDER.PICTURE:
                self._fill(holder, texts.pop(0))
            else:
                holder.element.getparent().remove(holder.element)

    def slide(self, title: str) -> "Slide":
        """A slide with nothing but its title and its footer."""
        slide = self.presentation.slides.add_slide(self.layout)
        self._fill(slide.shapes.title, Paragraph(title, 22, bold=True))
        for holder in list(slide.placeholders):
            if holder != slide.shapes.title:
                holder.element.getparent().remove(holder.element)
        for holder in self.layout.placeholders:
            if (kind := holder.placeholder_format.type) in (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER):
                slide.shapes.clone_placeholder(holder)
                own = slide.shapes[-1]
                own.element.replace(own.element.get_or_add_txBody(), copy.deepcopy(holder.element.txBody))
                if kind == PP_PLACEHOLDER.FOOTER and not own.text:
                    self._fill(own, Paragraph(self.footer, 9))
        return Slide(self, slide.shapes)

    def _fill(self, holder: Any, paragraph: Paragraph) -> None:
        """A placeholder keeps the template's font and colour. Only the size is set, so that the text fits."""
        box, run = self.box(holder), holder.text_frame.paragraphs[0].add_run()
        paragraph = paragraph.fitted(box.width - 14, box.height - 7, least=min(paragraph.size, 15))
        run.text, run.font.size = paragraph.text, self.emu(paragraph.size)
        run.font._rPr.set("lang", self.lang)

    def write(self, frame: Any, paragraphs: Sequence[Paragraph]) -> None:
        """Put paragraphs into the empty text frame of a shape or a cell."""
        for number, paragraph in enumerate([one for one in paragraphs if one.text] or paragraphs[:1]):
            written = frame.add_paragraph() if number else frame.paragraphs[0]
            written.alignment, written.space_before = paragraph.align, self.emu(paragraph.space)
            written.line_spacing = self.emu(LEADING * paragraph.size)  # fixed, since Chinese fonts ask for more
            run = written.add_run()
            run.text = printable(paragraph.text) or " "  # an empty cell would be as tall as 18-point type
            self.style(run.font, paragraph)

    def style(self, font: Any, paragraph: Paragraph) -> None:
        """Give a font the size, weight and colour of a paragraph."""
        font.size, font.bold = max(self.emu(paragraph.size), Emu(12700)), paragraph.bold
        font._rPr.set("lang", self.lang)
        paint(font.fill, paragraph.colour)


class Slide(NamedTuple):
    """The shapes of one slide."""

    deck: Deck
    shapes: Any

    def text(self, box: Box, *paragraphs: Paragraph, anchor: MSO_ANCHOR = MSO_ANCHOR.TOP) -> None:
        """A text box with no margins."""
        if any(paragraph.text for paragraph in paragraphs):
            self._write(self.shapes.add_textbox(*map(self.deck.emu, box)), paragraphs, anchor, 0)

    def card(self, box: Box, colour: str, strength: float, *paragraphs: Paragraph, margin: float = 0) -> Any:
        """A filled rectangle, with any text in the middle of it."""
        shape = self.shapes.add_shape(MSO_SHAPE.RECTANGLE, *map(self.deck.emu, box))
        shape.element.remove(shape.element.xpath("p:style")[0])  # the theme's outline and shadow
        paint(shape.fill, colour, strength)
        self._write(shape, paragraphs, MSO_ANCHOR.MIDDLE, margin)
        return shape

    def line(self, kind: Any, start: tuple[float, float], end: tuple[float, float], colour: str = "line") -> Any:
        """A connector between two points."""
        connector = self.shapes.add_connector(kind, *map(self.deck.emu, (*start, *end)))
        connector.element.remove(connector.element.xpath("p:style")[0])
        connector.line.width = self.deck.emu(1)
        paint(connector.line.fill, colour)
        return connector

    def notes(self, texts: Iterable[str]) -> None:
        """The speaker's notes."""
        self.shapes.parent.notes_slide.notes_text_frame.text = "\n".join(map(printable, texts))

    def captions(self, above: Sequence[str], below: Sequence[str]) -> None:
        """The lines under the title and the notes at the foot, either side of `room`."""
        body, (head, foot) = self.deck.body, _captions(self.deck, above, below)
        self.text(body._replace(height=height_of(head, body.width)), *head)
        self.text(body.inset(top=body.height - height_of(foot, body.width)), *foot, anchor=MSO_ANCHOR.BOTTOM)

    def _write(self, shape: Any, paragraphs: Sequence[Paragraph], anchor: MSO_ANCHOR, margin: float) -> None:
        frame = shape.text_frame
        frame.word_wrap, frame.auto_size, frame.vertical_anchor = True, MSO_AUTO_SIZE.NONE, anchor
        frame.margin_left = frame.margin_right = self.deck.emu(margin)
        frame.margin_top = frame.margin_bottom = 0
        self.deck.write(frame, paragraphs)


def room(deck: Deck, above: Sequence[str], below: Sequence[str]) -> Box:
    """What these captions leave of a slide."""
    head, foot = (height_of(paragraphs, deck.body.width) for paragraphs in _captions(deck, above, below))
    return deck.body.inset(top=head + 10, bottom=foot + 8)


def _captions(deck: Deck, above: Sequence[str], below: Sequence[str]) -> tuple[list[Paragraph], list[Paragraph]]:
    width = deck.body.width
    head = [Paragraph(text, 13, "muted").fitted(width, 32, least=11) for text in above]
    return head, [Paragraph(" ".join(below), 9, "muted").clipped(width, 5)]
