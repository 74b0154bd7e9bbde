"""Files, fonts and notebooks."""

import base64
import itertools
import re
import subprocess
import sys
import warnings
from xml.etree import ElementTree

import matplotlib.image
import nbclient
import nbformat
import numpy as np
import pandas as pd
import pytest

import dtnb
from dtnb.display import figures, palette
from tests.display.picture.trees import SVG, by_group, table, texts

HOSTILE = ["<script>alert(1)</script>", '"><img src=x> & \x0b', r"$10-$20 \frac{"]


@pytest.fixture(scope="module")
def chinese():
    frame = table(深圳堃=(30, 10), 臺灣=(5, 45)).replace({"yes": "满意", "no": "不满意"})
    return by_group(dtnb.Survey(frame).declare("group", label="您在哪里就业？"))


def test_users_text_stays_text(tmp_path):
    tree = by_group(table(**{answer: (i * 9, 9) for i, answer in enumerate(HOSTILE)}))
    picture = tree.name(1, HOSTILE[0]).draw(title=" ".join(HOSTILE))
    tags = {element.tag.removeprefix(SVG) for element in ElementTree.fromstring(picture.to_svg()).iter()}
    assert tags == {"svg", "g", "title", "text", "rect", "path"}
    assert HOSTILE[2] in texts(picture.to_svg())
    assert re.findall(r"<(\w+)", picture._repr_mimebundle_()["text/html"]) == ["div", "img"]
    picture.save(tmp_path / "tree.png")  # as a formula, the last answer would not parse


def test_svg_has_nothing_to_clash_or_fetch(chinese):
    assert not re.search(r" id=|href|url\(|<style", chinese.to_svg())
    assert "var(" not in chinese.to_svg()
    assert not re.search(r'(fill|stroke)="#', chinese.to_svg(themed=True))


@pytest.mark.parametrize("kind", ["png", "pdf"])
def test_chinese_has_real_glyphs_with_no_font_installed(chinese, tmp_path, monkeypatch, caplog, kind):
    monkeypatch.setitem(figures.style(), "font.family", figures.style()["font.family"][:3])
    with warnings.catch_warnings(action="error"):  # matplotlib warns of each missing glyph
        chinese.plot(lang="zh", title="毕业生就業质量").savefig(tmp_path / f"tree.{kind}")
    assert not caplog.records
    assert kind == "png" or b"DtnbSans" in (tmp_path / "tree.pdf").read_bytes()


def test_files_have_the_pictures_size(chinese, tmp_path):
    picture = chinese.draw()
    picture.save(tmp_path / "tree.PNG")
    picture.save(tmp_path / "tree.svg")
    height, width, _ = matplotlib.image.imread(tmp_path / "tree.PNG").shape
    assert (width, height) == pytest.approx((2 * picture.scene.width, 2 * picture.scene.height), abs=1)
    assert (tmp_path / "tree.svg").read_text("utf-8") == picture.to_svg()


@pytest.mark.parametrize(("name", "message"), [("tree.docx", "End the name in"), ("absent/tree.svg", "Cannot write")])
def test_a_bad_path_is_refused(chinese, tmp_path, name, message):
    with pytest.raises(dtnb.Error, match=message):
        chinese.draw().save(tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_notebook_stores_exactly_one_picture_for_each_cell():
    cells = [
        "import dtnb; tree = dtnb.cart(dtnb.example('cable_tv'), 'NEWSCHAN'); tree",
        "tree.plot()",
        "%matplotlib inline\ntree.plot()",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    nbclient.execute(notebook)
    (drawn,), (plotted,), (inline,) = ([out.data for out in cell.outputs if "data" in out] for cell in notebook.cells)
    embedded = re.search(r'base64,([^"]+)', drawn["text/html"])[1]
    here = dtnb.cart(dtnb.example("cable_tv"), "NEWSCHAN")
    assert base64.b64decode(embedded).decode() == drawn["image/svg+xml"] == here.to_svg()
    assert drawn["text/plain"] == "<CART tree of 'NEWSCHAN': 4 leaves, 442 cases, unweighted>"
    assert set(plotted) == set(inline) == {"image/png", "text/plain"}
    assert plotted["text/plain"] == inline["text/plain"] == "<Figure: Would take the news channel: Yes>"


def test_svg_needs_no_matplotlib_and_a_figure_leaves_its_settings_alone():
    script = """if True:
        import sys, dtnb
        tree = dtnb.cart(dtnb.example("cable_tv"), "NEWSCHAN")
        tree.to_svg()
        assert "matplotlib" not in sys.modules
        tree.plot()._repr_png_()
        assert sys.modules["matplotlib"].rcParams["text.parse_math"] and "matplotlib.pyplot" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", script], check=True)


def contrast(first, second):
    dark, light = sorted(map(palette.luminance, (first, second)))
    return (light + 0.05) / (dark + 0.05)


def test_colours_differ_in_greyscale_and_text_is_readable():
    assert contrast("#767676", "#ffffff") == pytest.approx(4.54, abs=0.01)  # the lightest grey that WCAG AA allows
    assert contrast(palette.ABOVE, palette.BELOW) > 1.8
    assert all(contrast(*pair) > 2 for pair in itertools.pairwise(palette.classes(12)))
    assert (np.diff([palette.luminance(colour) for colour in palette.classes(7, ordered=True)]) > 0.02).all()
    assert all(contrast(colour, palette.PAPER) >= 4.5 for colour in (palette.MUTED, palette.FAINT, palette.ACCENT))
    assert all(contrast(colour, palette.ink_on(colour)) > 3.8 for colour in palette.classes(19))


@pytest.mark.parametrize(
    "sight",  # protanopia and deuteranopia on linear RGB, after Viénot, Brettel and Mollon (1999)
    [
        [[0.1124, 0.8876, 0], [0.1124, 0.8876, 0], [0.004, -0.004, 1]],
        [[0.2928, 0.7072, 0], [0.2928, 0.7072, 0], [-0.0223, 0.0223, 1]],
    ],
)
@pytest.mark.parametrize("colours", [palette.classes(6), [palette.ABOVE, palette.NEUTRAL, palette.BELOW]])
def test_colours_stay_apart_for_colour_blind_readers(sight, colours):
    linear = (np.array([list(bytes.fromhex(colour[1:])) for colour in colours]) / 255) ** 2.2
    seen = 255 * np.clip(linear @ np.transpose(sight), 0, 1) ** (1 / 2.2)
    assert min(np.linalg.norm(a - b) for a, b in itertools.combinations(seen, 2)) > 40


def test_a_picture_for_print_has_its_width_its_resolution_and_no_colour(tmp_path):
    from matplotlib.image import imread

    picture = dtnb.chaid(dtnb.example("cable_tv"), "NEWSCHAN").draw(width=12.7, greyscale=True)
    picture.save(tmp_path / "tree.png", dpi=300)
    pixels = imread(tmp_path / "tree.png")
    assert abs(pixels.shape[1] - 1500) <= 1  # five inches
    assert (pixels[..., :3] == pixels[..., :1]).all() and pixels[..., 0].min() < 0.3
    assert ' width="480" ' in picture.to_svg().partition("\n")[0]


def test_the_top_down_layout_can_list_every_class_with_its_count():
    frame = pd.DataFrame({"x": list("ab") * 20, "y": list("PPPPQQRSTU") * 4})
    svg = dtnb.chaid(frame, "y", grow=False).to_svg(layout="down", counts=True)
    assert [svg.count(f">{text}<") for text in ("16 (40.0%)", "8 (20.0%)", "4 (10.0%)")] == [1, 1, 4]


def test_four_levels_fit_a_notebook_on_a_laptop():
    survey = dtnb.example("happiness_2006")
    picture = dtnb.cart(survey, "happy", max_depth=4, min_child=100, prune=None).draw("Very happy")
    assert max(card.level for card in picture.outline.cards) == 4
    assert picture.scene.width <= 914 / 0.85  # the page shrinks it as far as 80%


def test_hindi_bengali_and_thai_use_an_installed_font(tmp_path):
    from dtnb.display.figures import style

    if "Noto Sans Thai" not in style()["font.family"]:
        pytest.skip("the Noto fonts are not installed")
    tree = dtnb.cart(pd.DataFrame({"รายได้": ["हाँ", "হ্যাঁ"] * 20, "y": ["a", "b"] * 20}), "y")
    with warnings.catch_warnings(action="error"):  # matplotlib warns of each missing glyph
        tree.draw().save(tmp_path / "tree.png")
