"""The builder in real JupyterLab, in headless Chromium, on loopback."""

import re
import shutil
from itertools import pairwise

import nbformat
import pytest

from tests.explorer.lab import CHROMIUM, click, command, jupyterlab, settled

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH to drive JupyterLab with")

OPENING = """import dtnb
survey = dtnb.example("cable_tv")
tree = dtnb.cart(survey, "NEWSCHAN")
builder = dtnb.explore({})
builder"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with jupyterlab(tmp_path_factory.mktemp("lab")) as lab:
        yield lab


@pytest.fixture
def lab(server):
    """Whatever a test does, its pages ask for nothing from outside."""
    yield server
    for context in server.browser.contexts:
        context.close()
    own = (server.url, server.url.replace("http", "ws", 1), f"blob:{server.url}", "data:")
    assert any("anywidget" in url for url in server.requests)
    assert [url for url in server.requests if not url.startswith(own)] == []


def text(page, selector):
    return page.locator(f".dtnb-builder {selector}").first.inner_text()


def selected(page):
    return page.locator(".dtnb-selected").get_attribute("data-node")


def keys(page, *pressed):
    for key in pressed:
        page.keyboard.press(key)
        settled(page)


def printed_by(page, source):
    """Run code in a new cell. What it printed is taken from the notebook, since the page paints it a little later."""
    command(page, "notebook:insert-cell-below")
    page.evaluate("code => jupyterapp.shell.currentWidget.content.activeCell.model.sharedModel.setSource(code)", source)
    command(page, "notebook:run-cell")
    outputs = page.evaluate("jupyterapp.shell.currentWidget.content.activeCell.model.outputs.toJSON()")
    return "".join(part for output in outputs for part in output["text"]).strip()


def test_clicks_become_code_that_rebuilds_the_tree_and_the_saved_notebook_shows_it(lab, start, cable):
    page = lab.run("clicks.ipynb", OPENING.format("tree"))
    assert not page.locator(".dtnb-still").is_visible()

    click(page, '[data-node="6"]')
    assert text(page, ".segment h3") == "Age: 41 or over; and Years of education: 13 or over"
    assert page.locator(".dtnb-path").count() == 3

    click(page, ".offer[value=INC]")
    click(page, "[data-do=split]")
    split = start.split(6, "INC")
    assert page.locator(".dtnb-leaf").count() == 5

    click(page, '.lines [data-do=send]:text("+") >> nth=-2')  # the highest income, which comes before Missing
    click(page, "[data-do=split]")
    assert page.locator(".dtnb-leaf").count() == 6
    regrouped = split.model.node(7).condition.levels[-1], len(cable["INC"].levels) - 2
    expected = start.split(
        6, "INC", at=[cable["INC"].answers[level] for level in regrouped], missing=split.model.node(6).split.default
    )

    click(page, "[data-do=collapse]")
    assert page.locator(".dtnb-leaf").count() == 4
    click(page, "[data-do=undo]")
    assert "no longer apply" in text(page, ".notices")

    click(page, "[role=tab][value=gains]")
    nodes = page.locator(".dtnb-builder .dtnb-table tbody tr:not(.totals) td:first-child").all_inner_texts()
    assert list(map(int, nodes)) == expected.gains("Yes").frame.node.tolist()

    click(page, "[role=tab][value=code]")
    click(page, "[data-copied]")
    page.wait_for_selector('[data-copied]:text("Copied")')
    code = page.evaluate("navigator.clipboard.readText()")
    check = f"{code}\nprint(tree == builder.tree, builder.code == {code!r}, tree.nodes.n.tolist())"
    assert printed_by(page, check) == f"True True {expected.nodes.n.tolist()}"

    command(page, "docmanager:save")
    saved = nbformat.read(lab.folder / "clicks.ipynb", 4)
    saved.metadata["copy"] = "its signature is unknown, so it is not trusted"
    nbformat.write(saved, lab.folder / "untrusted.ipynb")
    shutil.copy(lab.folder / "clicks.ipynb", lab.folder / "trusted.ipynb")
    for name in ("trusted.ipynb", "untrusted.ipynb"):
        command(page, "docmanager:open", path=name, kernelPreference={"shouldStart": False, "canStart": False})
        page.wait_for_function("name => jupyterapp.shell.currentWidget?.title.label === name", arg=name)
        notebook = page.locator(f"[id='{page.evaluate('jupyterapp.shell.currentWidget.id')}']")
        still = notebook.locator(".dtnb-still")
        still.locator("img").wait_for()
        assert still.locator("img").evaluate("image => image.decode().then(() => image.clientWidth)") > 500
        assert not re.search("Loading widget|Error displaying", notebook.inner_text())
        assert still.locator("pre").inner_text() == code
        assert page.evaluate("jupyterapp.shell.currentWidget.sessionContext.session") is None


def test_the_form_the_keyboard_the_sliders_and_the_dark_theme(lab, start):
    page = lab.run("keys.ipynb", OPENING.format("survey"), color_scheme="dark")
    click(page, "[data-do=start]")
    assert text(page, ".refusal") == "Choose a target first."
    page.select_option("[data-do=target]", "NEWSCHAN")
    click(page, "[data-do=start]")
    assert page.locator(".dtnb-tree > rect").evaluate("paper => getComputedStyle(paper).fill") == "rgb(33, 33, 33)"

    page.focus(".canvas")
    keys(page, "ArrowRight", "ArrowDown", "ArrowRight")
    assert selected(page) == "5"
    for key, leaves in [("g", 5), ("c", 4), ("Control+z", 5), ("Control+Shift+z", 4), ("s", 5), ("Control+z", 4)]:
        keys(page, key)
        assert page.locator(".dtnb-leaf").count() == leaves
    keys(page, "b")
    assert text(page, "output") == f"{start.grow(5).n_leaves} leaves"
    page.focus("[data-do=reset]")
    keys(page, "Enter")
    assert page.locator(".jp-Cell").count() == 1  # JupyterLab took none of those keys for its own

    page.focus("[data-do=prune]")
    keys(page, "ArrowLeft", "ArrowLeft")
    assert text(page, "output") == "2 leaves"

    click(page, '[data-node="0"]')
    page.fill("[data-do=name]", "Everyone <b>")
    keys(page, "Enter")
    handle = page.locator("[data-do=drag-cut]")
    handle.scroll_into_view_if_needed()
    box, share = handle.bounding_box(), int(handle.input_value()) / 1000
    page.mouse.move(box["x"] + 8 + share * (box["width"] - 16), box["y"] + 30)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 4, box["y"] + 30, steps=3)
    page.mouse.up()
    settled(page)
    dragged = int(page.input_value("input[data-do=type-cut]"))
    assert 20 < dragged < 35
    keys(page, "ArrowRight", "s")
    assert printed_by(page, "print(builder.code)").splitlines() == [
        'tree = dtnb.cart(survey, "NEWSCHAN")',
        f'tree = tree.split([], "AGE", at=[{dragged + 1}])',
        'tree = tree.name([], "Everyone <b>")',
    ]


def test_apply_counts_when_it_is_clicked_before_the_kernel_has_seen_the_typed_cut(lab):
    page = lab.run("quick.ipynb", OPENING.format("tree"))
    page.fill("input[data-do=type-cut]", "60")
    page.eval_on_selector("[data-do=split]", "button => (button.focus(), button.click())")
    settled(page)
    assert printed_by(page, "print(builder.code)") == 'tree = tree.split([], "AGE", at=[60])'


GRID = """import dtnb, numpy as np, pandas as pd
random, stem = np.random.default_rng(0), "How would you rate each of these sides of your last stay with us, all in all?"
frame = pd.DataFrame({f"{stem} - " + item: random.normal(size=900) / 1e4 for item in ("Food", "Price", "服务态度")})
frame["spend"] = 250_000 + 4e8 * frame.iloc[:, 0] + random.normal(0, 9000, 900)
dtnb.explore(dtnb.cart(frame[:600], "spend", list(frame)[:3], max_depth=2), test=frame[600:])"""


def boxes(page, selector):
    return [part.bounding_box() for part in page.locator(f".dtnb-builder {selector}").all()]


def test_long_questions_and_large_figures_stay_readable(lab):
    page = lab.run("grid.ipynb", GRID)
    click(page, ".dtnb-leaf")
    overflow = "parts => Math.max(...parts.map(part => part.scrollWidth - part.clientWidth))"
    assert page.eval_on_selector_all(".segment, .offer .question, input[data-do=type-cut]", overflow) <= 1
    endings = page.locator(".offer .question > :last-child").all_inner_texts()
    assert {ending.rpartition(" - ")[2] for ending in endings} == {"Food", "Price", "服务态度"}
    [segment], [mean, *_] = boxes(page, ".segment"), boxes(page, ".segment tr:has(td) th")
    assert mean["height"] < 25 and mean["y"] < segment["y"] + segment["height"] / 1.5
    figures = sorted(boxes(page, ".plot .figure"), key=lambda box: box["x"])
    assert len(figures) > 3 and all(a["x"] + a["width"] <= b["x"] for a, b in pairwise(figures))
