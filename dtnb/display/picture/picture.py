"""A drawn tree, and the forms that it takes."""

import base64
import warnings
from dataclasses import replace
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dtnb.display.picture import page, svg, text
from dtnb.display.picture.measure import printable
from dtnb.display.picture.options import CENTIMETRE, LEAST_SCALE, PictureOptions
from dtnb.display.picture.outline import Outline
from dtnb.display.picture.scene import Scene
from dtnb.errors import Error, check_number
from dtnb.files import PathLike, replacing
from dtnb.model import Model
from dtnb.model.disclosure import FEWEST, check_anonymous

if TYPE_CHECKING:
    from dtnb.display.figures import Figure

PNG_PIXELS = 60e6


class Picture:
    """A tree's picture. It shows itself as a cell's value, and holds aggregates only.

    >>> picture = tree.draw(layout="down")
    >>> picture.save("tree.pdf")
    >>> picture.to_svg().count("data-node")
    7
    """

    def __init__(self, outline: Outline) -> None:
        self.outline = outline

    @cached_property
    def scene(self) -> Scene:
        """Every mark at its place, which is the same for every painter."""
        return page.lay_out(self.outline)

    @property
    def scale(self) -> float:
        """The size at which it is painted, against that of its scene."""
        width = self.outline.options.width
        return 1 if width is None else width * CENTIMETRE / self.scene.width

    @cached_property
    def _public(self) -> "Picture":
        """The picture as it may leave the notebook: under the disclosure rule, unless `withhold` was given."""
        model, options = self.outline.model, self.outline.options
        if options.withhold != 0:
            check_anonymous(model, "a picture file")
        return self if options.withhold is not None else Picture(Outline(model, replace(options, withhold=FEWEST)))

    def to_svg(self, themed: bool = False) -> str:
        """SVG, for a file or for inline use. If `themed`, a page can set its colours through CSS variables."""
        return self._public._painted(themed)

    def _painted(self, themed: bool = False) -> str:
        return svg.painted(self.scene, self.outline.title, themed, self.scale)

    def to_text(self) -> str:
        """The same nodes and figures as plain text."""
        return text.written(self.outline)

    def plot(self) -> "Figure":
        """A matplotlib figure."""
        from dtnb.display.picture import plotting

        return plotting.painted(self.scene, printable(self.outline.title), self.scale)

    def save(self, path: PathLike, *, dpi: float | None = None) -> None:
        """Write an .svg, .png or .pdf file. A PNG has 192 dots to the inch unless `dpi` says otherwise."""
        kind = Path(path).suffix.lower()
        if dpi is not None:
            check_number("dpi", dpi, 30, 2400)
        width, height = (round(side * self.scale * (dpi or 96) / 96) for side in self.scene[1:])
        if kind == ".png" and width * height > PNG_PIXELS:
            raise Error(f"At {width:,} x {height:,} pixels this is too large for PNG. Lower max_leaves, or use .svg.")
        if self._public is not self and any(card.main.withheld for card in self._public.outline.cards):
            cure = "draw(withhold=0) shows them, if the data is no one's secret."
            warnings.warn(f"The file withholds segments of under {FEWEST} respondents. {cure}", stacklevel=2)
        with replacing(path, suffixes=(".svg", ".png", ".pdf"), sources=self.outline.model.info.sources) as scratch:
            if kind == ".svg":
                scratch.write_text(self.to_svg(), "utf-8")
            else:
                figure = self._public.plot()
                figure.savefig(scratch, format=kind[1:], dpi=dpi or figure.sharp_dpi)

    def __repr__(self) -> str:
        return f"<Picture: {printable(self.outline.title)}>"

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        """Jupyter refuses SVG in an untrusted notebook, and shrinks it past reading in others; not so an image."""
        drawn = self._painted()
        source = "data:image/svg+xml;base64," + base64.b64encode(drawn.encode()).decode()
        fitted = f"max-width:100%;min-width:{LEAST_SCALE * self.scale * self.scene.width:.0f}px;height:auto"
        image = f'<img src="{source}" alt="{escape(printable(self.outline.title))}" style="{fitted}">'
        html = f'<div style="overflow-x:auto">{image}</div>'
        if self.outline.is_folded:
            say = self.outline.say
            html += f"<small>{escape(say('To see more, draw() takes node=, depth= and max_leaves=.'))}</small>"
        return {"text/html": html, "image/svg+xml": drawn}


def draw(model: Model, focus: object = None, **options: Any) -> Picture:
    """The picture of a model, with any of the `PictureOptions`.

    >>> 'class="dtnb-node dtnb-path dtnb-selected" data-node="0"' in draw(tree.model, selected=0).to_svg()
    True
    """
    return Picture(Outline(model, PictureOptions(focus, **options)))
