"""The deck, read back."""

import io
import zipfile

import openpyxl
import pptx
import pytest
from pptx.enum.shapes import MSO_SHAPE_TYPE
from pptx.util import Inches

import dtnb
from tests.report.trees import HOSTILE, by_group, counted, hostile, three


def slides(tree, path, **options):
    return list(pptx.Presentation(tree.report(path, **options).path).slides)


def texts(slide):
    return " ".join(slide.element.xpath(".//a:t/text()"))


def titled(deck, start):
    return [slide for slide in deck if slide.shapes.title.text.startswith(start)]


@pytest.fixture(scope="module")
def deck(tmp_path_factory):
    return slides(three(), tmp_path_factory.mktemp("deck") / "r.pptx", title="Who says yes?")


def test_findings_are_the_titles(deck):
    assert [slide.shapes.title.text for slide in deck][:8] == [
        "Who says yes?",
        "What we found",
        "Across the segments, the share of “yes” runs from 10% to 80%",
        "y: yes, by segment",
        "Respondents fall into 3 segments, divided first by “group”",
        "Segment A (group: P): 80% answer “yes”, against 38% overall",
        "Segment B (group: Q): 50% answer “yes”, against 38% overall",
        "Segment C (group: R): 10% answer “yes”, against 38% overall",
    ]


def test_a_segments_slide_has_its_rule_size_rate_and_profile(deck):
    assert all(text in texts(deck[5]) for text in ("group: P", "25% of respondents (100 people)", "owner: Yes 90% 28%"))


def test_charts_and_tables_are_native_and_nothing_is_a_picture(deck):
    assert not any(shape.shape_type == MSO_SHAPE_TYPE.PICTURE for slide in deck for shape in slide.shapes)
    (chart,) = (shape.chart for shape in deck[2].shapes if shape.has_chart)
    assert chart.plots[0].series[0].values == (0.8, 0.5, 0.1)
    sheet = openpyxl.load_workbook(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob)).active
    assert list(sheet.values) == [(None, "yes"), ("A", 0.8), ("B", 0.5), ("C", 0.1)]
    (table,) = (shape.table for shape in deck[3].shapes if shape.has_table)
    assert [cell.text for cell in table.rows[1].cells] == ["A", "group: P", "25%", "100", "80%", "71 – 87%", "213"]


def links(deck):
    """The ids of the nodes that each connector joins."""
    found = set()
    for slide in titled(deck, "Respondents fall into"):
        names = {str(shape.shape_id): shape.name for shape in slide.shapes}
        for connector in slide.element.xpath(".//p:cxnSp"):
            found.add(tuple(int(names[end].split()[1]) for end in connector.xpath(".//a:stCxn/@id | .//a:endCxn/@id")))
    return found


def test_connectors_join_every_parent_to_its_children_however_deep_the_tree(tmp_path):
    tree = by_group(counted(**{f"G{i:02}": (10 + i, 30 - i) for i in range(14)}))
    for node in range(8):  # a chain of eight splits, the last of which has six branches
        rest = [[f"G{i:02}"] for i in range(node, 14)]
        tree = tree.split(2 * node, "group", groups=rest if node == 7 else [rest[0], [one for (one,) in rest[1:]]])
    expected = {(node.id, child.id) for node in tree.model.nodes for child in node.children}
    assert tree.n_leaves == 14 and links(slides(tree, tmp_path / "r.pptx", profile=False)) == expected


def test_labels_stay_text_in_the_slides_and_in_the_charts_workbooks(tmp_path):
    deck = slides(hostile(), tmp_path / "r.pptx", title="<a:t>\x00=4+4")
    assert all(label in " ".join(map(texts, deck)) for label in [*HOSTILE, "=3+3 <u>name</u>", "<a:t> =4+4"])
    blobs = [s.chart.part.chart_workbook.xlsx_part.blob for slide in deck for s in slide.shapes if s.has_chart]
    cells = [cell for blob in blobs for row in openpyxl.load_workbook(io.BytesIO(blob)).active for cell in row]
    assert {*HOSTILE} <= {cell.value for cell in cells}
    assert {cell.data_type for cell in cells} == {"s", "n"} and not any(cell.hyperlink for cell in cells)


@pytest.fixture
def template(tmp_path):
    """A 4:3 template with a logo at the foot of its master, and a slide of its own."""
    made = pptx.Presentation()
    slide = made.slides.add_slide(made.slide_layouts[5])
    slide.shapes.title.text = "Last year's secrets"
    logo = slide.shapes.add_textbox(Inches(8), Inches(6.5), Inches(1.5), Inches(0.4))
    logo.text = "Acme"
    made.slide_master.shapes._spTree.append(logo.element)
    made.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(path := tmp_path / "acme.potx", "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"presentation.main+xml", b"template.main+xml"))
    return path


def test_a_template_gives_its_size_master_and_colours_but_not_its_slides(template, tmp_path):
    made = pptx.Presentation(three().report(tmp_path / "r.pptx", template=template).path)
    assert made.slide_width == Inches(10) and "Acme" in texts(made.slide_master)
    with zipfile.ZipFile(tmp_path / "r.pptx") as package:
        parts = {name: package.read(name) for name in package.namelist()}
    assert not any(b"secrets" in part for part in parts.values())
    assert not any(b"srgbClr" in part for name, part in parts.items() if "slides/" in name or "charts/" in name)
    drawn = [shape for slide in made.slides for shape in slide.shapes if not shape.is_placeholder]
    assert max(shape.top + shape.height for shape in drawn) <= Inches(6.5)
    assert max(shape.left + shape.width for shape in drawn) <= Inches(10)


def test_a_deck_never_replaces_its_template(tmp_path):
    pptx.Presentation().save(path := tmp_path / "acme.pptx")
    with pytest.raises(dtnb.Error, match="would be lost"):
        three().report(path, template=path)
