"""XML as plain elements: parsed without entities or namespaces, and built from a user's text."""

import hashlib
import math
import re
from xml.etree.ElementTree import Element, SubElement, TreeBuilder
from xml.parsers import expat

from dtnb.survey import Code

MOST_BYTES = 50_000_000
MOST_DEPTH = 200  # levels of a tree. Parsers stop at about 256 elements, one inside the other
ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Unreadable(Exception):
    """Why a document gives no tree. The words follow the file's name."""


def parse(contents: bytes) -> Element:
    """The root element. A document type is refused where it starts, so no entity is ever defined."""
    if len(contents) > MOST_BYTES:
        raise Unreadable(f"has {len(contents):,} bytes, and the limit for PMML is {MOST_BYTES:,}")
    builder, parser = TreeBuilder(), expat.ParserCreate(namespace_separator=" ")
    parser.buffer_text = True
    parser.StartDoctypeDeclHandler = _refuse_doctype
    parser.StartElementHandler = lambda tag, attributes: builder.start(tag.split()[-1], attributes)
    parser.EndElementHandler = lambda tag: builder.end(tag.split()[-1])
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(contents, True)
    except (expat.ExpatError, ValueError, LookupError) as problem:
        raise Unreadable(f"is damaged, or is not XML in UTF-8 or UTF-16 ({problem})") from None
    return builder.close()


def _refuse_doctype(*_: object) -> None:
    raise Unreadable("declares a DOCTYPE, which PMML has no use for, and whose entities could read other files")


def attribute(element: Element, name: str) -> str:
    """An attribute that the standard requires."""
    if (value := element.get(name)) is None:
        raise Unreadable(f"is damaged: a {element.tag} lacks its {name}")
    return value


def number(text: str) -> float:
    """An attribute's value as a number."""
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise Unreadable(f"is damaged: {text[:40]!r} stands where a number belongs")
    return value


def add(parent: Element, tag: str, text: Code | None = None, **attributes: Code | None) -> Element:
    """A new last child. Attributes that are None are left out."""
    child = SubElement(parent, tag, {name: written(value) for name, value in attributes.items() if value is not None})
    child.text = None if text is None else written(text)
    return child


def written(value: Code) -> str:
    """A value as XML spells it. Characters that XML cannot hold become spaces."""
    if isinstance(value, str):
        return ILLEGAL.sub(" ", value)
    return str(value).lower() if isinstance(value, bool) else str(value).removesuffix(".0")


def digest(root: Element) -> str:
    """A fingerprint of the dictionary and the model, whatever their layout."""
    parts = (element for part in root if part.tag not in ("Header", "Extension") for element in part.iter())
    values = [(part.tag, len(part), sorted(part.attrib.items()), (part.text or "").strip()) for part in parts]
    return hashlib.sha256(ascii(values).encode()).hexdigest()
