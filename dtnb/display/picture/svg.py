"""Painting a scene as SVG. It has no ids, styles or scripts, so any number of them can stand inline in one page."""

import functools
from collections.abc import Callable, Iterator, Sequence
from html import escape

from dtnb.display.picture.measure import printable
from dtnb.display.picture.scene import DASH, ROLES, SMALL, Blend, Box, Colour, Group, Line, Mark, Scene, Text, plain

FONTS = "Helvetica,Arial,'Liberation Sans','Noto Sans CJK SC','PingFang SC','Microsoft YaHei',sans-serif"
Paint = Callable[[Colour], str]


def painted(scene: Scene, label: str, themed: bool = False, scale: float = 1) -> str:
    """The scene as one element. If `themed`, each role's colour is the CSS variable --dtnb-<role>, if set."""
    size = f'width="{_px(scale * scene.width)}" height="{_px(scale * scene.height)}"'
    size += f' viewBox="0 0 {scene.width} {scene.height}"'
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="dtnb-tree" {size} font-family="{FONTS}" '
        f'font-size="{SMALL}" aria-label="{escape(printable(label))}">'
    )
    return "\n".join([opening, *_elements(scene.marks, _variable if themed else plain), "</svg>"])


@functools.lru_cache(1024)
def _variable(colour: Colour) -> str:
    if isinstance(colour, Blend):
        return f"color-mix(in srgb,{_variable(colour.start)},{_variable(colour.end)} {colour.part:.0%})"
    return f"var(--dtnb-{colour},{ROLES[colour]})" if colour in ROLES else colour


def _elements(marks: Sequence[Mark], paint: Paint) -> Iterator[str]:
    for mark in marks:
        if isinstance(mark, Text):
            yield _text(mark, paint)
        elif isinstance(mark, Box):
            yield _box(mark, paint)
        elif isinstance(mark, Line):
            yield _line(mark, paint)
        else:
            yield _opening(mark)
            yield from _elements(mark.marks, paint)
            yield "</g>"


def _px(length: float) -> str:
    return f"{length:z.1f}".removesuffix(".0")


def _text(text: Text, paint: Paint) -> str:
    size = f' font-size="{text.size}"' if text.size != SMALL else ""
    weight = ' font-weight="bold"' if text.bold else ""
    anchor = f' text-anchor="{text.anchor}"' if text.anchor != "start" else ""
    place = f'x="{_px(text.x)}" y="{_px(text.y)}"'
    return f'<text {place} fill="{paint(text.colour)}"{size}{weight}{anchor}>{escape(text.text, False)}</text>'


def _stroke(colour: Colour, thickness: float, dashed: bool, paint: Paint) -> str:
    dashes = f' stroke-dasharray="{DASH[0]} {DASH[1]}"' if dashed else ""
    return "" if colour == "none" else f' stroke="{paint(colour)}" stroke-width="{_px(thickness)}"{dashes}'


def _box(box: Box, paint: Paint) -> str:
    place = f'x="{_px(box.x)}" y="{_px(box.y)}" width="{_px(box.width)}" height="{_px(box.height)}"'
    corners = f' rx="{_px(box.radius)}"' if box.radius else ""
    return f'<rect {place}{corners} fill="{paint(box.fill)}"{_stroke(box.stroke, box.thickness, box.dashed, paint)}/>'


def _line(line: Line, paint: Paint) -> str:
    start, *rest = (f"{_px(x)},{_px(y)}" for x, y in line.points)
    path = f"M{start}{'C' if line.curved else 'L'}{' '.join(rest)}"
    return f'<path d="{path}" fill="none"{_stroke(line.colour, line.thickness, line.dashed, paint)}/>'


def _opening(group: Group) -> str:
    place = f'transform="translate({_px(group.x)},{_px(group.y)})"'
    if group.node is None:
        return f"<g {place}>"
    tip = escape("\n".join(map(printable, group.tip.split("\n"))), False)
    return f'<g class="{group.classes}" data-node="{group.node}" {place}><title>{tip}</title>'
