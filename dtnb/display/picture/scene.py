"""What a layout hands to a painter: plain marks, in CSS pixels, with y running down."""

import functools
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from dtnb.display import palette
from dtnb.display.picture.measure import width

ROLES = {
    "paper": palette.PAPER,
    "ink": palette.INK,
    "muted": palette.MUTED,
    "faint": palette.FAINT,
    "line": palette.LINE,
    "grid": palette.GRID,
    "accent": palette.ACCENT,
    "above": palette.ABOVE,
    "below": palette.BELOW,
    "neutral": palette.NEUTRAL,
}
"""The colours that a theme may replace."""
SMALL = 12  # no type is smaller
LEADING = 16  # from one line of small type to the next


class Blend(NamedTuple):
    """The colour that lies `part` of the way from one to another."""

    start: "Colour"
    end: "Colour"
    part: float


Colour = str | Blend
"""A role, "#rrggbb", "none", or a blend of them."""
Anchor = Literal["start", "middle", "end"]


@functools.lru_cache(1024)
def plain(colour: Colour) -> str:
    """A colour with no theme applied."""
    if isinstance(colour, Blend):
        return palette.mix(plain(colour.start), plain(colour.end), colour.part)
    return ROLES.get(colour, colour)


class Text(NamedTuple):
    """One line; `y` is its baseline."""

    x: float
    y: float
    text: str
    colour: Colour = "muted"
    size: float = SMALL
    bold: bool = False
    anchor: Anchor = "start"

    @property
    def width(self) -> float:
        """The most room that it takes."""
        return width(self.text, self.size, self.bold)


class Box(NamedTuple):
    """A rectangle, which a large enough radius makes a dot."""

    x: float
    y: float
    width: float
    height: float
    fill: Colour
    stroke: Colour = "none"
    radius: float = 0
    thickness: float = 1
    dashed: bool = False


class Line(NamedTuple):
    """Straight pieces through its points or, if `curved`, the cubic Bézier curve of its four."""

    points: Sequence[tuple[float, float]]
    colour: Colour
    thickness: float = 1
    dashed: bool = False
    curved: bool = False


class Group(NamedTuple):
    """Marks with an origin of their own. One that stands for a node has its id, classes and tooltip."""

    marks: Sequence["Mark"]
    x: float = 0
    y: float = 0
    node: int | None = None
    classes: str = ""
    tip: str = ""


Mark = Text | Box | Line | Group
DASH = (4, 3)


class Scene(NamedTuple):
    """Marks, in the order of painting, within a width and a height."""

    marks: Sequence[Mark]
    width: float
    height: float

    def at(self, x: float, y: float) -> Group:
        """This scene as a part of a larger one."""
        return Group(self.marks, x, y)


def paragraph(
    lines: Sequence[str],
    x: float,
    top: float,
    colour: Colour = "muted",
    size: float = SMALL,
    bold: bool = False,
    anchor: Anchor = "start",
) -> list[Text]:
    """Lines one under another, each 4 pixels taller than its type."""
    return [Text(x, top + size + i * (size + 4), line, colour, size, bold, anchor) for i, line in enumerate(lines)]


def flattened(marks: Sequence[Mark], x: float = 0, y: float = 0) -> Iterator[Text | Box | Line]:
    """The marks with no groups, each at its place in the whole picture."""
    for mark in marks:
        if isinstance(mark, Group):
            yield from flattened(mark.marks, x + mark.x, y + mark.y)
        elif isinstance(mark, Line):
            yield mark._replace(points=[(x + across, y + down) for across, down in mark.points])
        else:
            yield mark._replace(x=x + mark.x, y=y + mark.y)


def in_grey(mark: Mark) -> Mark:
    """The same mark for printing without colour."""

    def grey(colour: Colour) -> str:
        return "none" if colour == "none" else palette.grey(plain(colour))

    if isinstance(mark, Group):
        return mark._replace(marks=list(map(in_grey, mark.marks)))
    if isinstance(mark, Box):
        return mark._replace(fill=grey(mark.fill), stroke=grey(mark.stroke))
    return mark._replace(colour=grey(mark.colour))
