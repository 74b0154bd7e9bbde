"""Using the builder in real JupyterLab, on loopback."""

import re
from itertools import pairwise

import pytest

from tests.explorer.firefox import firefox
from tests.explorer.lab import CONNECTED, FIREFOX

OPENING = """import dtnb
survey = dtnb.example("cable_tv")
tree = dtnb.cart(survey, "NEWSCHAN")
builder = dtnb.explore({})
builder"""

GRID = """import dtnb, numpy as np, pandas as pd
random = np.random.default_rng(0)
items = [f"{thing} in {town}" for town in TOWNS.split() for thing in THINGS.split()]
frame = pd.DataFrame(random.normal(size=(600, len(items))) / 1e4, columns=[f"q{i}" for i in range(len(items))])
frame["spend"] = 250_000 + 1e8 * frame.iloc[:, :4].sum(axis=1) + random.normal(0, 9000, 600)
survey = dtnb.Survey(frame)
for name, item in zip(frame, items):
    label = f"Thinking of your last stay, how would you rate the {item}, all things considered, out of ten?"
    survey = survey.declare(name, label=label)
"""
TOWNS = "Leeds York Bath Hull Derby Ely Truro Wells Ripon Perth Oban Bangor Newry Luton Poole Rugby"
THINGS = "food price beds staff noise view pool bar gym spa lift wifi desk bath garden shop park café taxi 服务"
GRID = GRID.replace("TOWNS", repr(TOWNS)).replace("THINGS", repr(THINGS))


def selected(notebook):
    return notebook.find(".dtnb-selected").get_attribute("data-node")


def edits(notebook):
    return notebook.printed("print(builder.code)").splitlines()[1:-1]


def boxes(notebook, selector):
    return notebook.find(selector).evaluate_all("parts => parts.map(part => part.getBoundingClientRect().toJSON())")


def test_clicks_edit_the_tree_and_the_tabs_follow(notebook, start, cable):
    notebook.run(OPENING.format("tree"))
    assert not notebook.page.locator(".dtnb-still").is_visible()
    notebook.click('[data-node="6"]')
    assert notebook.text(".segment h3") == "Age: 41 or over; and Years of education: 13 or over"
    assert notebook.find(".dtnb-path").count() == 3

    notebook.click(".competitor[value=INC]", "[data-do=apply]")
    assert notebook.leaves() == 5
    notebook.click('.lines [data-do=send]:text("+") >> nth=-2', "[data-do=apply]")  # the income before Missing
    assert notebook.leaves() == 6
    split, incomes = start.split(6, "INC").model, cable["INC"].answers
    cuts = [incomes[split.node(7).condition.levels[-1]], incomes[-2]]
    expected = start.split(6, "INC", at=cuts, missing=split.node(6).split.default)

    notebook.click("[data-do=collapse]")
    assert notebook.leaves() == 4
    notebook.click("[data-do=undo]", "[role=tab][value=gains]")
    assert notebook.find(".dtnb-table tbody tr:not(.totals, .lead)").count() == 6
    assert notebook.printed("print(builder.tree.nodes.n.tolist())") == str(expected.nodes.n.tolist())


def test_the_keyboard_the_sliders_and_the_dark_theme(notebook, start):
    notebook.run(OPENING.format("tree"))
    notebook.find(".canvas").focus()
    notebook.press("ArrowRight", "ArrowDown", "ArrowRight")
    assert selected(notebook) == "5"
    for key, leaves in [("g", 5), ("c", 4), ("Control+z", 5), ("Control+Shift+z", 4), ("s", 5), ("Control+z", 4)]:
        notebook.press(key)
        assert notebook.leaves() == leaves
    notebook.find("[data-do=prune]").focus()
    notebook.press("ArrowLeft", "ArrowLeft")
    assert notebook.text("output") == "2 leaves"

    notebook.click("[data-do=reset]", '[data-node="0"]', "[data-do=collapse]", ".competitor[value=AGE]")
    [box], mouse = boxes(notebook, "[data-do=drag-cut]"), notebook.page.mouse
    share = int(notebook.find("[data-do=drag-cut]").input_value()) / 1000
    mouse.move(box["x"] + 8 + share * (box["width"] - 16), box["y"] + 30)
    mouse.down()
    mouse.move(box["x"] + box["width"] / 4, box["y"] + 30, steps=3)
    mouse.up()
    notebook.settle()
    dragged = int(notebook.find("input[data-do=type-cut]").input_value())
    assert 20 < dragged < 35
    notebook.press("ArrowRight", "s")
    assert edits(notebook) == [f'tree = tree.split([], "AGE", at=[{dragged + 1}])']

    notebook.page.evaluate("document.body.dataset.jpThemeLight = 'false'")
    ink = notebook.find(".rule").evaluate("rule => getComputedStyle(rule).color")
    notebook.page.evaluate("document.body.dataset.jpThemeLight = 'true'")
    assert ink == "rgb(233, 237, 241)"


def test_no_key_reaches_jupyterlab_wherever_the_last_click_was(notebook, start):
    notebook.run(OPENING.format("tree"))
    for clicked in ('[data-node="5"]', "header h3", ".segment table", "[role=tab][value=code]"):
        notebook.click(clicked)
        notebook.press("a", "b", "m")
        assert notebook.text("output") == f"{start.grow(5).n_leaves} leaves"
        notebook.press("Control+z")
    assert notebook.evaluate("return [...panel.model.cells].map(cell => cell.type)") == ["code"]


def test_a_name_is_kept_without_enter_and_goes_to_the_node_that_it_was_typed_for(notebook):
    notebook.run(OPENING.format("tree"))
    notebook.click('[data-node="6"]', "[data-do=name]")
    notebook.page.keyboard.type("Big <b> fans ")
    notebook.settle()
    assert notebook.find("[data-do=name]").input_value() == "Big <b> fans "
    assert "Big &lt;b&gt; fans" in notebook.saved().cells[0].outputs[0].data["text/html"]
    notebook.page.keyboard.type("too")
    notebook.click('[data-node="3"]')
    assert notebook.find("[data-do=name]").input_value() == ""
    assert edits(notebook) == ['tree = tree.name(["AGE > 40.5", "EDUCATE > 12.5"], "Big <b> fans too")']


def test_moving_the_roots_cut_keeps_the_splits_and_names_below(notebook):
    """Apply is clicked before the kernel has seen the typed cut."""
    notebook.run(OPENING.format("tree.split(0, 'AGE', at=55).grow(levels=1)"))
    leaf = notebook.find(".dtnb-leaf").last.get_attribute("data-node")
    notebook.click(f'[data-node="{leaf}"]')
    notebook.fill("[data-do=name]", "Fans")
    notebook.click('[data-node="0"]')
    notebook.fill("input[data-do=type-cut]", "56")
    notebook.find("[data-do=apply]").evaluate("button => (button.focus(), button.click())")
    notebook.settle()
    assert notebook.leaves() == 4 and "Fans" in notebook.find(".canvas").text_content()
    assert notebook.printed("n = builder.tree.model.node('Fans'); print(n.id, n.path[0])") == f"{leaf} AGE > 56"


def test_a_new_tree_with_size_limits_and_undo_back_to_the_edits(notebook):
    notebook.run(OPENING.format("survey"))
    notebook.click("[data-do=start]")
    assert notebook.text(".refusal") == "Choose a target first."
    notebook.find("[data-do=method]").select_option("cart")
    notebook.click("[data-do=target][value=NEWSCHAN]", "[data-do=start]", '[data-node="6"]', "[data-do=grow]")
    edited = notebook.printed("print(builder.code, builder.test)")

    notebook.click("[data-do=open-form]", "[data-do=target][value=AGE]")
    notebook.find("[data-do=holdout]").select_option("0.3")
    notebook.fill("[data-do=limit][data-key=max_depth]", "1")
    notebook.click("[data-do=start]")
    assert notebook.leaves() == 2
    assert 'cart(train, "AGE", max_depth=1)' in notebook.printed("print(builder.code)")
    assert notebook.printed("print(len(builder.test) == len(survey.holdout(0.3)[1]))") == "True"
    notebook.click("[data-do=undo]")
    assert notebook.leaves() == 5 and notebook.printed("print(builder.code, builder.test)") == edited


def test_among_320_grid_items_each_can_be_told_apart_and_found_by_its_words(notebook):
    def found(part):
        return notebook.find(f".{part} [data-words]:not([hidden])").evaluate_all("all => all.map(r => r.dataset.name)")

    notebook.run(GRID + "survey.save('grid.sav')\nbuilder = dtnb.explore('grid.sav')\nbuilder")
    rows = notebook.find(".predictors .question").all_text_contents()
    assert rows[21].startswith("q21") and re.search("price in York", rows[21][:40], re.I)
    notebook.fill(".targets [type=search]", "SPEND")
    assert found("targets") == ["spend"]
    notebook.click(".targets label:not([hidden])", "[data-do=tick-none]")
    notebook.fill(".predictors [type=search]", "leeds rate")
    assert found("predictors") == [f"q{i}" for i in range(20)]
    notebook.click("[data-do=tick-all]")
    notebook.fill(".predictors [type=search]", "leeds cafe")
    notebook.click("[data-do=tick-none]")
    notebook.find("[data-do=method]").select_option("cart")
    notebook.click("[data-do=start]")
    names = notebook.printed("print(*(variable.name for variable in builder.tree.model.predictors))")
    assert names.split() == [f"q{i}" for i in range(20) if i != 17]
    notebook.fill(".candidates [type=search]", "Leeds 服务")
    assert found("candidates") == ["q19"]


def test_in_a_small_window_with_long_questions_all_can_be_used(notebook):
    notebook.page.set_viewport_size({"width": 1280, "height": 720})
    long = "[f'Question {i} ' + 'which goes on and on ' * (9 + i) for i in range(4)]"
    notebook.run(
        GRID.replace(repr(TOWNS), "'Leeds'")
        + f"for name, label in zip(frame, {long}): survey = survey.declare(name, label=label)\n"
        + "train, test = survey.holdout(0.3)\n"
        + "dtnb.explore(dtnb.cart(train, 'spend', list(frame)[:4], max_depth=4, prune=None), test=test)"
    )
    [window] = notebook.page.locator(".jp-WindowedPanel-outer").evaluate_all("e => [e[0].getBoundingClientRect()]")
    [tools], [panel] = boxes(notebook, "header"), boxes(notebook, "[role=tabpanel]")
    assert window["top"] <= tools["top"] and panel["bottom"] <= window["bottom"]

    notebook.click(".dtnb-leaf")
    overflow = "parts => Math.max(...parts.map(part => part.scrollWidth - part.clientWidth))"
    assert notebook.find(":is(.segment, .competitor .question, input[data-do=type-cut])").evaluate_all(overflow) <= 1
    [mean, *_] = boxes(notebook, ".segment tr:has(td) th")
    assert mean["height"] < 25 and mean["bottom"] < panel["bottom"]
    notebook.click('[data-node="0"]')
    figures = sorted(boxes(notebook, ".plot .figure"), key=lambda box: box["x"])
    assert len(figures) > 2 and all(a["right"] <= b["left"] for a, b in pairwise(figures))

    notebook.click("[role=tab][value=gains]")
    assert max(row["height"] for row in boxes(notebook, "tbody tr")) < panel["height"] / 2.5
    headings, cells = (
        boxes(notebook, "thead tr:last-child th"),
        boxes(notebook, "tbody tr:nth-child(1 of :not(.lead)) td"),
    )
    assert [box["x"] for box in headings] == [box["x"] for box in cells]
    notebook.page.set_viewport_size({"width": 1366, "height": 768})


def test_a_loaded_tree_is_collapsed_and_says_in_chinese_why_it_cannot_grow(notebook):
    notebook.run(OPENING.format("(tree.save('tree.json'), dtnb.load('tree.json'))[1], lang='zh'"))
    notebook.click('[data-node="2"]', "[data-do=collapse]")
    assert notebook.leaves() == 3
    assert notebook.find("[data-do=grow][aria-disabled=true]").count() == 2
    assert "不能拆分" in notebook.text(".obstacle") and not re.search("[a-z]", notebook.text(".obstacle"))


def test_a_tree_in_a_database_is_edited(notebook):
    notebook.run(
        "import duckdb\n"
        + OPENING.format("dtnb.cart(duckdb.from_df(survey.frame[['AGE', 'NEWSCHAN']]), 'NEWSCHAN', grow=False)")
    )
    notebook.fill("input[data-do=type-cut]", "40")
    notebook.click("[data-do=apply]", "[role=tab][value=gains]")
    assert notebook.printed("print(builder.tree.nodes.n.tolist())") == "[442.0, 239.0, 203.0]"
    assert notebook.find(".dtnb-table tbody tr:not(.totals, .lead)").count() == 2


@pytest.mark.skipif(not FIREFOX, reason="there is no firefox on PATH")
def test_in_firefox_edits_are_made_and_kept(lab, tmp_path):
    def run():
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => {})")
        page.wait_until("document.querySelector('.dtnb-builder[aria-busy=false]')")
        page.evaluate("document.querySelector('.dtnb-builder').scrollIntoView({block: 'center'})")

    with firefox(tmp_path) as page:
        page.open(lab.address("firefox.ipynb", OPENING.format("tree")), 1280, 720)
        page.wait_until(CONNECTED)
        run()
        assert not page.evaluate("document.querySelector('.dtnb-still').checkVisibility()")
        page.click('[data-node="2"]')
        page.type("g")
        page.click("[data-do=name]")
        page.type("Fans")
        page.click("[data-do=add-cut]")
        page.click("[data-do=apply]")
        run()
        page.click("[role=tab][value=code]")
        code = page.evaluate("document.querySelector('.dtnb-builder pre').innerText")
        assert re.findall(r"tree\.(\w+)\(", code) == ["unedited", "grow", "split", "name"] and '"Fans"' in code
