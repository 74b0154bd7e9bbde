"""matplotlib figures in the house style. This imports matplotlib, so import it only inside the function that draws."""

import dataclasses
import functools
import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import matplotlib.figure
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.font_manager import FontEntry, fontManager
from matplotlib.rcsetup import cycler

from dtnb.display import palette

FONTS = Path(__file__).with_name("fonts")
INSTALLED = (
    *("Noto Sans CJK SC", "PingFang SC", "Microsoft YaHei", "Malgun Gothic", "Apple SD Gothic Neo"),
    *("Noto Sans Devanagari", "Noto Sans Bengali", "Noto Sans Tamil", "Noto Sans Telugu", "Noto Sans Thai"),
    *("Nirmala UI", "Leelawadee UI", "Kohinoor Devanagari", "Kohinoor Bangla", "Thonburi", "Arial Unicode MS"),
)
"""Fonts of Linux, Windows and macOS that are asked, if present, for the characters that the bundled ones lack."""


@functools.cache
def style() -> dict[Any, Any]:
    """The house settings. The first call makes the bundled fonts known to matplotlib."""
    for family, weight, face in (
        ("Dtnb Sans", 400, "Regular"),
        ("Dtnb Sans", 700, "Bold"),
        ("Dtnb Sans Rare", 400, "Regular"),
        ("Dtnb Sans Rare", 700, "Regular"),
    ):
        path = str(FONTS / f"DtnbSans-{face}.otf")
        fontManager.ttflist.append(FontEntry(fname=path, name=family, weight=weight, size="scalable"))
    faces = {(font.name, font.weight) for font in fontManager.ttflist}
    installed = [name for name in INSTALLED if (name, 400) in faces]
    for font in [font for font in fontManager.ttflist if font.name in installed and font.weight == 400]:
        if (font.name, 700) not in faces:  # its one face then serves for bold too, without a warning
            fontManager.ttflist.append(dataclasses.replace(font, weight=700))
    return {
        "font.family": ["Dtnb Sans", "Dtnb Sans Rare", "DejaVu Sans", *installed],
        "font.size": 10,
        "text.parse_math": False,
        "text.usetex": False,
        "text.color": palette.INK,
        "pdf.fonttype": 3,
        "figure.facecolor": palette.PAPER,
        "axes.facecolor": palette.PAPER,
        "axes.edgecolor": palette.LINE,
        "axes.labelcolor": palette.MUTED,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlelocation": "left",
        "axes.titlesize": 12,
        "axes.titleweight": "bold",
        "axes.axisbelow": True,
        "axes.formatter.use_mathtext": False,
        "axes.prop_cycle": cycler(color=palette.classes(12)),
        "grid.color": palette.GRID,
        "legend.frameon": False,
        "xtick.color": palette.LINE,
        "ytick.color": palette.LINE,
        "xtick.labelcolor": palette.MUTED,
        "ytick.labelcolor": palette.MUTED,
    }


class Figure(matplotlib.figure.Figure):
    """A figure that pyplot does not know of, so it shows once, as a cell's value. It keeps its style when saved."""

    @property
    def sharp_dpi(self) -> float:
        """Two dots a CSS pixel, for sharp screens and print; fewer if the image would pass 60 megapixels."""
        return min(192, math.sqrt(60e6 / (self.get_figwidth() * self.get_figheight())))

    def draw(self, renderer: RendererBase) -> None:
        with matplotlib.rc_context(style()):  # ticks are made as late as this
            super().draw(renderer)

    def savefig(self, *args: Any, **options: Any) -> None:
        options.setdefault("dpi", self.sharp_dpi)
        with matplotlib.rc_context(style()):
            super().savefig(*args, **options)

    def __repr__(self) -> str:
        return f"<Figure: {self.get_label()}>" if self.get_label() else "<Figure>"

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        self.savefig(png := io.BytesIO(), format="png")
        return png.getvalue(), {"width": round(self.get_figwidth() * 96)}


@contextmanager
def figure(width: float = 6.4, height: float = 4.0, label: str = "") -> Iterator[Figure]:
    """A new figure, with its size in inches. All that is put on it within the block takes the house style.

    >>> with figure(label="Fees") as chart:
    ...     bars = chart.subplots().bar(["$10-$20", "更多"], [3, 5])
    >>> chart
    <Figure: Fees>
    """
    with matplotlib.rc_context(style()):
        made = Figure((width, height), layout="constrained")
        made.set_label(label)
        FigureCanvasAgg(made)
        yield made
