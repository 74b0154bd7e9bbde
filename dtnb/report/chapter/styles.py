"""An empty document with a thesis's page and styles. All formatting is in these, so that a writer can restyle it."""

from typing import Any, NamedTuple

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Cm, Pt

WIDTH, HEIGHT = 16, 22  # centimetres: between the margins, and the most for a figure
TABLE_SIZE = 9
LEFT, CENTRE, JUSTIFIED = WD_ALIGN_PARAGRAPH.LEFT, WD_ALIGN_PARAGRAPH.CENTER, WD_ALIGN_PARAGRAPH.JUSTIFY
THREE_LINES = f"""<w:style {nsdecls("w")} w:type="table" w:customStyle="1" w:styleId="ThreeLineTable">
<w:name w:val="Three-Line Table"/><w:basedOn w:val="TableNormal"/>
<w:tblPr><w:tblBorders><w:top w:val="single" w:sz="12" w:color="auto"/>
<w:bottom w:val="single" w:sz="12" w:color="auto"/></w:tblBorders>
<w:tblCellMar><w:left w:w="80" w:type="dxa"/><w:right w:w="80" w:type="dxa"/></w:tblCellMar></w:tblPr></w:style>"""


class Style(NamedTuple):
    """Sizes and spaces are in points."""

    size: float
    before: float = 0
    after: float = 0
    align: WD_ALIGN_PARAGRAPH = LEFT
    is_heading: bool = False
    """Whether it is bold and stays with what follows."""


STYLES = {
    "Normal": Style(12),
    "Body Text": Style(12, 0, 6, JUSTIFIED),
    "Heading 1": Style(16, 0, 18, CENTRE, True),
    "Heading 2": Style(14, 16, 8, LEFT, True),
    "Heading 3": Style(12, 12, 6, LEFT, True),
    "Caption": Style(10.5, 8, 6, CENTRE, True),
    "Figure": Style(12, 8, 0, CENTRE, True),
    "Table Text": Style(TABLE_SIZE, 1.5, 1.5),
    "Note": Style(9, 3, 12),
    "Bibliography": Style(10.5, 0, 4),
    "Footer": Style(9, align=CENTRE),
}


def document(lang: str) -> Any:
    """A4, in Times New Roman and, for Chinese, Song with Hei headings."""
    made = docx.Document()
    page = made.sections[0]
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm((21 - WIDTH) / 2)
    for name, wanted in STYLES.items():
        style = made.styles[name] if name in made.styles else made.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        _restyle(style, wanted, lang)
    body, references = (made.styles[name].paragraph_format for name in ("Body Text", "Bibliography"))
    body.line_spacing = 1.3
    references.left_indent, references.first_line_indent = Pt(21), Pt(-21)
    if lang == "zh":
        body.first_line_indent = Pt(24)  # two characters
    made.styles.element.append(parse_xml(THREE_LINES))
    for setting in made.settings.element.xpath(".//w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), "15")
    return made


def _restyle(style: Any, wanted: Style, lang: str) -> None:
    style.element._remove_rPr()
    style.font.name, style.font.size, style.font.bold = "Times New Roman", Pt(wanted.size), wanted.is_heading
    style.element.rPr.rFonts.set(qn("w:eastAsia"), "SimHei" if wanted.is_heading else "SimSun")
    if lang == "zh":  # or Word takes Chinese quotation marks from the Western font
        style.element.rPr.rFonts.set(qn("w:hint"), "eastAsia")
    style.element.rPr.append(parse_xml(f'<w:lang {nsdecls("w")} w:val="en-GB" w:eastAsia="zh-CN"/>'))
    spacing = style.paragraph_format
    spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(wanted.before), Pt(wanted.after), 1
    spacing.alignment, spacing.keep_with_next, spacing.widow_control = wanted.align, wanted.is_heading, True
