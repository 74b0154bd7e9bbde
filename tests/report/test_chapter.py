"""The Word chapter, read back."""

import re

import docx
import pytest
from docx.shared import Cm

import dtnb
from tests.report.trees import HOSTILE, by_group, counted, hostile


def text_of(element):
    return "".join(element.xpath(".//w:t/text()"))


@pytest.fixture(scope="module", params=["en", "zh"])
def chapter(request, tmp_path_factory):
    tree = dtnb.chaid(dtnb.example("cable_tv"), "NEWSCHAN", max_depth=2, min_child=40)
    report = tree.report(tmp_path_factory.mktemp("chapter") / "r.docx", lang=request.param)
    return docx.Document(report.path), request.param


def test_the_method_states_the_settings_and_cites_the_algorithm(chapter):
    document, lang = chapter
    method, references = (
        document.paragraphs[3].text,
        [p.text for p in document.paragraphs if p.style.name == "Bibliography"],
    )
    stated = {
        "en": ["depth of at most 2", "at least 40 cases", "0.05 for merging"],
        "zh": ["最大深度为 2", "至少含 40"],
    }
    assert all(words in method for words in ["CHAID", "Kass, 1980", *stated[lang]])
    assert [reference.split(",")[0] for reference in references] == ["Kass", "Wilson"]


def test_tables_and_figures_are_numbered_captioned_and_mentioned(chapter):
    document, lang = chapter
    body, (table, figure) = document.element.body, {"en": ("Table", "Figure"), "zh": ("表", "图")}[lang]
    above = [text_of(one._tbl.getprevious()) for one in document.tables]
    below = [text_of(holder.getnext()) for holder in body.xpath("w:p[.//w:drawing]")]
    for word, captions in ((table, above), (figure, below)):
        numbers = [re.match(rf"{word} (\d+)  \S", caption)[1] for caption in captions]
        assert len(numbers) > 2 and numbers == [str(number + 1) for number in range(len(numbers))]
    mentioned = [field.split()[1] for field in body.xpath(".//w:fldSimple/@w:instr") if "REF" in field]
    assert mentioned == body.xpath(".//w:bookmarkStart/@w:name") and len(mentioned) == len(above + below)
    assert max(shape.width for shape in document.inline_shapes) <= Cm(16)


def test_tables_have_three_lines(chapter):
    document, _ = chapter
    for table in document.tables:
        assert [line.tag.split("}")[1] for line in table.style.element.xpath(".//w:tblBorders/*")] == ["top", "bottom"]
        ruled = table._tbl.xpath("w:tr[.//w:tcBorders]")
        assert ruled and ruled == table._tbl.xpath("w:tr[w:trPr/w:tblHeader]")


def test_labels_stay_text(tmp_path):
    document = docx.Document(hostile().report(tmp_path / "r.docx", title="</w:t>\x00=4+4").path)
    cells = {cell.text for table in document.tables for row in table.rows for cell in row.cells}
    assert {*HOSTILE} <= cells and document.paragraphs[0].text == "</w:t> =4+4"
    assert not document.element.xpath(".//w:hyperlink")


def test_a_split_too_tall_for_a_page_is_a_table(tmp_path):
    tree = by_group(counted(**{f"G{i:02}": (10 + i, 50 - i) for i in range(40)}))
    document = docx.Document(tree.report(tmp_path / "r.docx", profile=False).path)
    assert [cell.text for cell in document.tables[1].rows[-1].cells] == ["A", "– group: G39 (by hand)", "82%", "n 60"]
