"""The chapter's sections, in their order, with numbered tables and figures."""

import io
from collections import Counter
from pathlib import Path
from typing import Any

from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Cm

from dtnb.display.picture import Picture
from dtnb.display.picture.measure import printable
from dtnb.display.picture.options import CENTIMETRE
from dtnb.display.picture.scene import Scene
from dtnb.display.tables.grid import Grid
from dtnb.report import cards, charts, fitting, office
from dtnb.report.chapter import styles, tables
from dtnb.report.content import Content, Diagram, Finding, Part
from dtnb.text.words import Words

DPI = 300
NARROWER = 0.88  # Times, against the sans-serif type that text is measured in
LEGIBLE = 0.74  # the least scale of a picture, at which its smallest type is about 6.5 points


def write(content: Content, path: Path) -> None:
    """The method, the results and the references."""
    say, chapter = content.say, Chapter(content.say)
    chapter.paragraph(content.title, "Heading 1")
    chapter.paragraph(f"1  {say('Data and method')}", "Heading 2")
    for text in content.method:
        chapter.paragraph(text)
    chapter.paragraph(f"2  {say('Results')}", "Heading 2")
    chapter.finding(content.findings[0])
    for number, part in enumerate(content.parts, 1):
        chapter.paragraph(f"2.{number}  {part.name}", "Heading 3")
        chapter.part(part)
    chapter.paragraph(f"3  {say('Summary')}", "Heading 2")
    chapter.paragraph(say.joined(*(found.claim for found in content.findings), content.caution))
    if content.references:
        chapter.paragraph(say("References"), "Heading 2")
    for reference in content.references:
        chapter.paragraph(reference, "Bibliography")
    _field(chapter.document.sections[0].footer.paragraphs[0], "PAGE", "1")
    office.label(chapter.document.core_properties, content)
    chapter.document.save(str(path))


class Chapter:
    """A document that is written from the top down. Captions and mentions are fields, which Word renumbers."""

    def __init__(self, say: Words) -> None:
        self.say, self.document, self.counts = say, styles.document(say.lang), Counter[str]()

    def paragraph(self, text: str, style: str = "Body Text") -> Any:
        """Text in one of the document's styles."""
        paragraph = self.document.add_paragraph()
        paragraph._p.style = style.replace(" ", "")  # by its id: looking a style up by name reads them all
        paragraph.add_run(printable(text))
        return paragraph

    def part(self, part: Part) -> None:
        """What it shows, with a mention of its figure and table, and then those."""
        say, opening = self.say, self.paragraph(self.say.joined(part.headline, part.text))
        mentions = [self.table(part.grid)] if part.grid else []  # first, since it can fill the rest of a page
        if part.chart:
            mentions.append(self.figure(charts.scene(part.chart), part.chart.title))
        if part.diagram:
            mentions += self.tree(part.diagram)
        for portrait in part.portraits:
            self.finding(portrait.finding)
        for number, (kind, count) in enumerate(mentions):
            opening.add_run(say(" See ") if not number else say(", ") if number < len(mentions) - 1 else say(" and "))
            _field(opening, f"REF {_bookmark(kind, count)} \\h", f"{self._word(kind)}\xa0{count}")
        opening.add_run(say(".") if mentions else "")

    def finding(self, found: Finding) -> None:
        """A finding as a paragraph."""
        self.paragraph(self.say.joined(found.claim, found.who, found.detail))

    def tree(self, diagram: Diagram) -> list[tuple[str, int]]:
        """As figures, or as a table if one split alone is too tall for a page."""
        pictures = list(fitting.pages(diagram, _fits, width=styles.WIDTH, panel=False))
        if not all(map(_fits, pictures)):
            return [self.table(cards.listed(diagram))]
        return [self.figure(picture.scene, diagram.caption(picture.outline)) for picture in pictures]

    def figure(self, scene: Scene, title: str) -> tuple[str, int]:
        """A picture above its caption."""
        scale, holder = _scale(scene), self.paragraph("", "Figure")
        image = io.BytesIO(charts.png(scene, scale, DPI))
        shape = holder.add_run().add_picture(image, width=Cm(scale * scene.width / CENTIMETRE))
        shape._inline.docPr.set("descr", printable(title))
        self._caption("Figure", title).paragraph_format.keep_with_next = False
        return "Figure", self.counts["Figure"]

    def table(self, grid: Grid) -> tuple[str, int]:
        """A table between its caption and its notes. One that is too wide goes on below, under the same number."""
        say = self.say
        self._caption("Table", grid.title)
        for number, (piece, widths) in enumerate(
            fitting.columns(grid, Cm(styles.WIDTH).pt, NARROWER * styles.TABLE_SIZE)
        ):
            if number:
                self.paragraph(say("{title} (continued)", title=f"{say('Table')} {self.counts['Table']}"), "Caption")
            tables.add(self.document, piece, widths)
        notes = [grid.subtitle and grid.subtitle + say("."), *grid.notes]
        self.paragraph(say("Note. {text}", text=say.joined(*notes)) if any(notes) else "", "Note")
        return "Table", self.counts["Table"]

    def _word(self, kind: str) -> str:
        return self.say("Table") if kind == "Table" else self.say("Figure")

    def _caption(self, kind: str, title: str) -> Any:
        self.counts[kind] += 1
        caption, mark = self.paragraph("", "Caption"), f'{nsdecls("w")} w:id="{self.counts.total()}"'
        caption._p.append(parse_xml(f'<w:bookmarkStart {mark} w:name="{_bookmark(kind, self.counts[kind])}"/>'))
        caption.add_run(f"{self._word(kind)} ")
        _field(caption, f"SEQ {self._word(kind)} \\* ARABIC", str(self.counts[kind]))
        caption._p.append(parse_xml(f"<w:bookmarkEnd {mark}/>"))
        caption.add_run(f"  {printable(title)}")
        return caption


def _bookmark(kind: str, count: int) -> str:
    return f"_Ref{kind}{count}"


def _field(paragraph: Any, instruction: str, shown: str) -> None:
    run = f'<w:r><w:t xml:space="preserve">{shown}</w:t></w:r>'
    paragraph._p.append(parse_xml(f'<w:fldSimple {nsdecls("w")} w:instr=" {instruction} ">{run}</w:fldSimple>'))


def _scale(scene: Scene) -> float:
    return min(1, styles.WIDTH * CENTIMETRE / scene.width, styles.HEIGHT * CENTIMETRE / scene.height)


def _fits(picture: Picture) -> bool:
    return _scale(picture.scene) >= LEGIBLE
