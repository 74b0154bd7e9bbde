"""The presentation that a deck starts from: a client's template, or the house style."""

import io
import math
import zipfile
from pathlib import Path
from typing import Any

import pptx
from lxml import etree
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Pt

from dtnb.display import palette
from dtnb.errors import Error

TITLES = (PP_PLACEHOLDER.TITLE, PP_PLACEHOLDER.CENTER_TITLE)
FOOTERS = (PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER)
MOST_BYTES = 500_000_000  # in a template, once it is unpacked
COLOURS = {
    "dk1": palette.INK,
    "dk2": palette.BELOW,
    "lt2": palette.GRID,
    "accent1": palette.BELOW,
    "accent2": palette.ABOVE,
    "accent3": palette.NEUTRAL,
    "accent4": palette.LIGHT,
}
LIGHT_TEXT = f"""<a:lvl1pPr {nsdecls("a")}>
<a:defRPr><a:solidFill><a:schemeClr val="bg1"/></a:solidFill></a:defRPr></a:lvl1pPr>"""
PLACES = {
    PP_PLACEHOLDER.TITLE: (40, 20, 880, 64),
    PP_PLACEHOLDER.BODY: (40, 96, 880, 410),
    PP_PLACEHOLDER.DATE: (740, 512, 100, 18),
    PP_PLACEHOLDER.FOOTER: (40, 512, 680, 18),
    PP_PLACEHOLDER.SLIDE_NUMBER: (860, 512, 60, 18),
    PP_PLACEHOLDER.CENTER_TITLE: (72, 120, 816, 180),
    PP_PLACEHOLDER.SUBTITLE: (72, 316, 816, 120),
}
"""Left, top, width and height, in points."""


def of_client(path: Path) -> Any:
    """The layouts and theme of a .pptx or .potx file, without its slides."""
    try:
        deck = pptx.Presentation(_as_presentation(path))
    except (OSError, zipfile.BadZipFile, KeyError, ValueError, etree.XMLSyntaxError) as problem:
        cause = getattr(problem, "strerror", None) or "it is no .pptx or .potx file, or it is damaged"
        raise Error(f"Cannot use {path} as a template: {cause}.") from problem
    for slide in deck.element.xpath("p:sldIdLst/p:sldId"):
        deck.part.drop_rel(slide.rId)
        slide.getparent().remove(slide)
    for listing in deck.element.xpath("p:custShowLst | p:extLst/p:ext[*[local-name() = 'sectionLst']]"):
        listing.getparent().remove(listing)  # these name the slides that are gone
    return deck


def _as_presentation(path: Path) -> io.BytesIO:
    """A .potx differs from a .pptx only in the type that it declares, which python-pptx refuses."""
    template, presentation = CONTENT_TYPE.PML_TEMPLATE_MAIN.encode(), CONTENT_TYPE.PML_PRESENTATION_MAIN.encode()
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(copy := io.BytesIO(), "w") as target:
        if sum(part.file_size for part in source.infolist()) > MOST_BYTES:
            raise Error(f"The template {path} holds over {MOST_BYTES // 10**6} MB. Save it without its slides.")
        for name in source.namelist():
            part = source.read(name)
            target.writestr(name, part.replace(template, presentation) if name == "[Content_Types].xml" else part)
    return copy


def layouts(deck: Any) -> tuple[Any, Any]:
    """The layout of the cover; and of the other slides, that with a title at the top and the least else."""
    titled = [layout for master in deck.slide_masters for layout in master.slide_layouts if title_of(layout)]
    headed = [layout for layout in titled if _bottom(title_of(layout)) <= deck.slide_height / 3]
    if not headed:
        raise Error("The template has no layout with a title at the top. Add one under View > Slide Master.")

    def others(layout: Any) -> int:
        return sum(holder.placeholder_format.type not in (*TITLES, *FOOTERS) for holder in layout.placeholders)

    covers = [layout for layout in titled if title_of(layout).placeholder_format.type == PP_PLACEHOLDER.CENTER_TITLE]
    return (covers or titled)[0], min(headed, key=others)


def _bottom(shape: Any) -> float:
    return shape.top + shape.height if shape.height else math.inf


def title_of(layout: Any) -> Any:
    """A layout's placeholder for the title, or None."""
    return next((holder for holder in layout.placeholders if holder.placeholder_format.type in TITLES), None)


def of_house() -> Any:
    """python-pptx's blank presentation, made 16:9 and given the house colours and type."""
    deck = pptx.Presentation()
    deck.slide_width, deck.slide_height = Pt(960), Pt(540)
    del deck.element.sldSz.attrib["type"]
    for layout in list(deck.slide_layouts):
        if layout.name not in ("Title Slide", "Title and Content", "Title Only", "Blank"):
            deck.slide_layouts.remove(layout)
    master, cover = deck.slide_master, deck.slide_layouts[0]
    for holder in (*master.placeholders, *cover.placeholders):
        kind, frame = holder.placeholder_format.type, holder.text_frame
        holder.left, holder.top, holder.width, holder.height = map(Pt, PLACES[kind])
        frame.margin_left = frame.margin_right = 0
    for style in master.element.xpath(".//p:titleStyle/a:lvl1pPr"):
        style.set("algn", "l")
        style[-1].attrib.update({"sz": "2400", "b": "1"})
    for style in master.element.xpath(".//p:sp//a:lvl1pPr[a:defRPr/@sz]"):
        style[-1].set("sz", "900")
    for style in (*master.element.xpath(".//p:sp//a:lvl1pPr[@algn='ctr']"), *cover.element.xpath(".//a:lvl1pPr")):
        style.set("algn", "l")
    cover.element.xpath(".//a:bodyPr")[0].set("anchor", "b")
    cover.background.fill.solid()
    cover.background.fill.fore_color.theme_color = MSO_THEME_COLOR.ACCENT_1
    for colour in cover.element.xpath(".//a:lvl1pPr//a:schemeClr"):
        colour.set("val", "bg1")
        colour[:] = []
    cover.element.xpath(".//a:lstStyle")[0].append(parse_xml(LIGHT_TEXT))
    _restyle(master.part.part_related_by(RELATIONSHIP_TYPE.THEME))
    package = deck.part.package
    package.drop_rel(next(key for key, link in package._rels.items() if link.reltype == RELATIONSHIP_TYPE.THUMBNAIL))
    return deck


def _restyle(part: Any) -> None:
    theme = etree.fromstring(part.blob)
    for name, colour in COLOURS.items():
        slot = theme.find(f".//{{*}}clrScheme/{{*}}{name}")
        slot[:] = [slot.makeelement(qn("a:srgbClr"), val=colour[1:].upper())]
    for font in theme.iterfind(".//{*}fontScheme//{*}latin"):
        font.set("typeface", "Arial")
    for font in theme.iterfind(".//{*}fontScheme//{*}font[@script='Hans']"):
        font.set("typeface", "Microsoft YaHei")
    part.blob = etree.tostring(theme, xml_declaration=True, encoding="UTF-8", standalone=True)
