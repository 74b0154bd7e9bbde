"""Painting a scene with matplotlib, for PNG and PDF. Import this only when it is needed."""

import re
from typing import Any

from matplotlib.artist import Artist
from matplotlib.patches import BoxStyle, FancyBboxPatch, PathPatch
from matplotlib.path import Path
from matplotlib.text import Text as Label

from dtnb.display.figures import Figure, figure
from dtnb.display.picture.scene import DASH, Box, Colour, Line, Scene, Text, flattened, plain

PIXELS = 96  # to the inch
POINT = 72 / PIXELS
EMOJI = re.compile(
    "[\U0001f000-\U0001faff][\ufe0f\u200d ]*"
)  # their fonts are in colour, which matplotlib cannot paint
ALIGNMENTS = {"start": "left", "middle": "center", "end": "right"}


def painted(scene: Scene, label: str, scale: float = 1) -> Figure:
    """A figure of the scene's size times `scale`. Its one pair of axes counts in the scene's pixels."""
    with figure(scale * scene.width / PIXELS, scale * scene.height / PIXELS, label) as made:
        made.set_layout_engine("none")
        axes = made.add_axes((0, 0, 1, 1), xlim=(0, scene.width), ylim=(scene.height, 0))
        axes.set_axis_off()
        for mark in flattened(scene.marks):
            artist = _artist(mark, scale * POINT)
            artist.set_zorder(1)  # one for all, so that the scene's order holds
            axes.add_artist(artist)
    return made


def _artist(mark: Text | Box | Line, point: float) -> Artist:
    """`point` is the size of one of the scene's pixels, in points."""
    if isinstance(mark, Text):
        font: dict[str, Any] = {"size": mark.size * point, "weight": "bold" if mark.bold else "normal"}
        return Label(
            mark.x,
            mark.y,
            EMOJI.sub("", mark.text) or mark.text,
            color=plain(mark.colour),
            ha=ALIGNMENTS[mark.anchor],
            **font,
        )
    if isinstance(mark, Box):
        corners = BoxStyle("round", pad=0, rounding_size=mark.radius)
        stroke = _stroke(mark.stroke, mark.thickness, mark.dashed, point)
        return FancyBboxPatch((mark.x, mark.y), mark.width, mark.height, corners, fc=plain(mark.fill), **stroke)
    path = Path(mark.points, [Path.MOVETO, *[Path.CURVE4] * 3] if mark.curved else None)
    return PathPatch(path, fill=False, **_stroke(mark.colour, mark.thickness, mark.dashed, point))


def _stroke(colour: Colour, thickness: float, dashed: bool, point: float) -> dict[str, Any]:
    dashes = (0, [length / thickness for length in DASH])  # matplotlib scales them by the thickness
    return {"edgecolor": plain(colour), "linewidth": thickness * point, "linestyle": dashes if dashed else "solid"}
