"""No edit is lost in real JupyterLab: not to a reload, a restart, a second paste or a closed notebook."""

import base64
import re
import shutil

import nbformat

import dtnb

OPENING = """import dtnb
survey = dtnb.example("cable_tv")
tree = dtnb.cart(survey, "NEWSCHAN")
builder = dtnb.explore({})
builder"""
GROWN = 'tree = tree.grow(["AGE > 40.5", "EDUCATE > 12.5"], levels=1)'


def still(saved):
    """The saved picture's SVG, and the HTML around it."""
    html = saved.cells[0].outputs[0].data["text/html"]
    return base64.b64decode(re.search('base64,([^"]+)', html)[1]).decode(), html


def copied(notebook):
    notebook.click("[role=tab][value=code]", "[data-copied]")
    notebook.find('[data-copied]:text("Copied")').wait_for()
    return notebook.page.evaluate("navigator.clipboard.readText()")


def test_edits_made_after_a_reload_are_in_the_file(notebook, start):
    notebook.run(OPENING.format("tree"))
    notebook.saved()
    notebook.page.reload()
    notebook.wait_for_kernel()
    notebook.wait_for_builder()
    notebook.click('[data-node="6"]', "[data-do=grow]")
    saved = notebook.saved()
    assert still(saved)[0] == start.grow(6, levels=1).to_svg("Yes")
    assert "tree.grow(" in still(saved)[1] and saved.cells[0].metadata.dtnb


def test_after_a_restart_the_edits_come_back_and_copied_code_stands_alone(notebook):
    """The two share one restart, which is slow."""
    reading = "import dtnb\ndtnb.example('cable_tv').save('wave.sav')\nbuilder = dtnb.explore(dtnb.read('wave.sav'))"
    notebook.run(reading + "\nbuilder", "leaves = builder.session.has_tree and builder.tree.n_leaves")
    notebook.find("[data-do=method]").select_option("cart")
    notebook.click("[data-do=target][value=NEWSCHAN]", "[data-do=start]", '[data-node="6"]', "[data-do=grow]")
    code = copied(notebook)
    notebook.evaluate("panel.model.sharedModel.insertCell(2, {cell_type: 'code', source: given})", code)

    notebook.restart()
    notebook.page.wait_for_selector(".dtnb-builder", state="detached")
    assert GROWN in notebook.page.locator(".dtnb-still pre").inner_text()
    notebook.run_all()
    assert notebook.leaves() == 5 and "Your edits are back" in notebook.text(".refusal")
    assert notebook.printed("print(leaves, tree == builder.tree, 'survey' in dir())") == "5 True False"
    assert "image/svg+xml" in notebook.saved().cells[2].outputs[-1].data


def test_pasting_twice_with_an_edit_between_gives_the_builders_tree(notebook):
    notebook.run(OPENING.format("tree"))
    notebook.click('[data-node="6"]', "[data-do=grow]")
    assert notebook.printed(copied(notebook) + "\nprint(tree.n_leaves)") == "5"
    notebook.click('[data-node="1"]', "[data-do=collapse]")
    assert notebook.printed(copied(notebook) + "\nprint(tree.n_leaves, tree == builder.tree)") == "4 True"


def test_the_saved_picture_is_what_was_on_screen(notebook, cable):
    train, test = cable.holdout(0.3)
    tree = dtnb.cart(train, "NEWSCHAN").split(0, "GENDER")
    opening = OPENING.replace("tree = dtnb.cart(survey", "train, test = survey.holdout(0.3)\ntree = dtnb.cart(train")
    notebook.run(opening.format("tree, test=test"), "builder.split(0, 'GENDER')")
    assert still(notebook.saved())[0] == tree.to_svg("Yes", data=test)
    notebook.find("[data-do=focus]").select_option("0")
    notebook.click("[data-do=layout][value=down]")
    assert still(notebook.saved())[0] == tree.to_svg("No", layout="down", data=test)
    notebook.click("[data-do=data][value=training]")
    assert still(notebook.saved())[0] == tree.to_svg("No", layout="down")


def test_a_reopened_notebook_shows_the_tree_and_its_code_and_no_error(notebook):
    notebook.run(OPENING.format("tree"), "dtnb.explore(survey)")
    notebook.click('[data-node="6"]', "[data-do=grow]")
    saved, own = notebook.saved(), notebook.evaluate("return panel.id")
    saved.metadata["copy"] = "its signature is unknown, so it is not trusted"
    nbformat.write(saved, notebook.path.with_name("untrusted.ipynb"))
    shutil.copy(notebook.path, notebook.path.with_name("trusted.ipynb"))
    for name, has_kernel in (("trusted.ipynb", True), ("untrusted.ipynb", False)):
        kernel = {"shouldStart": has_kernel, "canStart": has_kernel}
        notebook.command("docmanager:open", path=name, kernelPreference=kernel)
        notebook.page.wait_for_function("name => jupyterapp.shell.currentWidget?.title.label === name", arg=name)
        reopened = notebook.page.locator(f"[id='{notebook.evaluate('return panel.id')}']")
        if has_kernel:  # a new one, in which the widget manager looks for the builder and gives up
            reopened.get_by_text("model not found").first.wait_for(state="attached")
        image = reopened.locator(".dtnb-still img")
        assert image.evaluate("image => image.decode().then(() => image.clientWidth)") > 500
        assert not re.search("Loading widget|Error displaying", reopened.inner_text())
        assert GROWN in reopened.locator(".dtnb-still pre").inner_text()
        notebook.evaluate("await panel.sessionContext.shutdown(); panel.dispose()")
    notebook.page.evaluate("id => jupyterapp.shell.activateById(id)", own)
