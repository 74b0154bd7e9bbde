"""The one set-up of Jinja, in which whatever is put into a page is escaped."""

import base64
import functools
from typing import TYPE_CHECKING

from dtnb.text import formats

if TYPE_CHECKING:
    from jinja2 import Environment


@functools.cache
def environment(package: str, folder: str = "templates") -> "Environment":
    """The templates in a folder of a package. A name that a template lacks is an error, never a blank.

    >>> environment("dtnb.display.tables", ".").from_string("{{ 0.25 | percent }} {{ x }}").render(x="<b>")
    '25% &lt;b&gt;'
    """
    import jinja2

    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(package, folder),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    pages.filters |= {"percent": formats.percent, "count": formats.count, "shortened": formats.shortened}
    pages.filters["base64"] = lambda image: base64.b64encode(image).decode()
    return pages
