"""A drawn tree, and the forms that it takes."""

import base64
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dtnb.display.picture import page, svg, text
from dtnb.display.picture.measure import printable
from dtnb.display.picture.options import PictureOptions
from dtnb.display.picture.outline import Outline
from dtnb.display.picture.scene import Scene
from dtnb.errors import Error
from dtnb.files import PathLike, replacing
from dtnb.model import Model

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

    def to_svg(self, themed: bool = False) -> str:
        """SVG, for a file or for inline use. If `themed`, a page can set its colours through CSS variables."""
        return svg.painted(self.scene, self.outline.title, themed)

    def to_text(self) -> str:
        """The same nodes and figures as plain text."""
        return text.written(self.outline)

    def plot(self) -> "Figure":
        """A matplotlib figure."""
        from dtnb.display.picture import plotting

        return plotting.painted(self.scene, printable(self.outline.title))

    def save(self, path: PathLike) -> None:
        """Write an .svg, .png or .pdf file."""
        kind, (_, width, height) = Path(path).suffix.lower(), self.scene
        if kind not in (".svg", ".png", ".pdf"):
            raise Error(f"Cannot save a picture as {Path(path).name!r}. End the name in .svg, .png or .pdf.")
        if kind == ".png" and width * height > PNG_PIXELS:
            raise Error(f"At {width:,} x {height:,} pixels this is too large for PNG. Lower max_leaves, or use .svg.")
        with replacing(path) as scratch:
            if kind == ".svg":
                scratch.write_text(self.to_svg(), "utf-8")
            else:
                self.plot().savefig(scratch)

    def __repr__(self) -> str:
        return f"<Picture: {printable(self.outline.title)}>"

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        """Jupyter refuses SVG in an untrusted notebook, and shrinks it in others. An image in HTML is spared both."""
        drawn = self.to_svg()
        source = "data:image/svg+xml;base64," + base64.b64encode(drawn.encode()).decode()
        image = f'<img src="{source}" alt="{escape(printable(self.outline.title))}" style="max-width:none">'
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
