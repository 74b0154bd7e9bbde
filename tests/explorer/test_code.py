"""The code is short, safe for any label, and never edits another node."""

import runpy
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dtnb
from dtnb.explorer.source import literal
from tests.explorer.clicking import Page, edits, press, replayed

YOUNG, OLD = ["AGE <= 40.5"], ["AGE > 40.5"]


def test_a_cut_that_is_moved_again_and_again_is_one_line(builder):
    for cut in (2, 3, 4):
        builder.split(OLD, "TVDAY", at=cut)
    assert edits(builder) == ['tree = tree.split(["AGE > 40.5"], "TVDAY", at=4)']


def test_edits_inside_a_branch_go_with_it_and_those_beside_it_stay(builder, start):
    builder.split(3, "GENDER")
    builder.name(3, "Light viewers")
    builder.split(6, "GENDER")
    builder.collapse(YOUNG)
    assert edits(builder) == [
        'tree = tree.split(["AGE > 40.5", "EDUCATE > 12.5"], "GENDER")',
        'tree = tree.collapse(["AGE <= 40.5"])',
    ]
    assert replayed(builder, tree=start) == builder.tree


def test_levels_add_up_and_only_the_last_name_and_subtree_are_kept(builder):
    for leaves in (9, 3, 2):
        builder.subtree(leaves)
    builder.grow(OLD, levels=1)
    builder.name(OLD, "Old")
    builder.grow(OLD, levels=1)
    builder.name(OLD, "Over forty")
    assert edits(builder) == [
        "tree = tree.subtree(leaves=2)",
        'tree = tree.grow(["AGE > 40.5"], levels=2)',
        'tree = tree.name(["AGE > 40.5"], "Over forty")',
    ]


def test_coming_back_to_the_start_leaves_no_code_and_no_notice(builder):
    builder.collapse(OLD)
    assert "Edited by hand" in Page(builder).text
    builder.grow(OLD, levels=1)
    assert builder.code == ""
    assert "Edited by hand" not in Page(builder).text


def test_a_drag_along_the_pruning_sequence_is_undone_as_one(builder, start):
    sizes = start.pruning().frame.leaves.tolist()
    for step in (5, 6, 7, 1):
        press(builder, "prune", step)
        assert builder.tree.n_leaves == sizes[step]
    builder.undo()
    assert builder.tree == start
    assert press(builder, "undo") == "There is nothing to undo."


def test_reset_can_be_undone(builder, start):
    builder.collapse(OLD)
    press(builder, "reset")
    assert builder.tree == start
    builder.undo()
    assert builder.tree == start.collapse(OLD)


def test_on_data_that_gives_another_tree_the_code_fails_clearly(builder, cable):
    builder.collapse(2)
    other = dtnb.cart(cable, "NEWSCHAN", ["EDUCATE", "TVDAY"], prune=None)
    with pytest.raises(dtnb.Error, match=r"fails at 'AGE > 40\.5'"):
        replayed(builder, tree=other)


def test_arrays_and_numpy_numbers_become_plain_source(builder):
    builder.split(np.int64(0), np.str_("AGE"), at=np.array([35.0, 65.5]), missing=np.int64(1))
    assert edits(builder) == ['tree = tree.split([], "AGE", at=[35, 65.5], missing=1, keep=True)']


@given(st.recursive(st.none() | st.text() | st.integers() | st.floats(allow_nan=False, allow_infinity=False), st.lists))
def test_a_literal_reads_back_exactly(value):
    assert eval(literal(value)) == value


def test_users_text_stays_text_in_the_code_and_on_the_page():
    answers = ["<script>x()</script>", 'it\'s "so"\\', "$10-$20 {a}", "two\nlines AND more", "中文，回答"]
    question, classes = '<img src=x> "q"', ["<u>no", "<u>yes"]
    frame = pd.DataFrame({question: answers * 20, "<em>y": [classes[i % 5 < 2 or i > 90] for i in range(100)]})
    start = dtnb.cart(frame, "<em>y", [question], grow=False)
    builder = dtnb.explore(start)
    builder.split(0, question, groups=[answers[:1], answers[1:4]])
    builder.split(2, question, groups=[answers[1:2], answers[2:4]])
    builder.name(builder.tree.model.leaves[-1].id, '"""</pre><script>')
    assert replayed(builder, tree=start) == builder.tree
    assert builder.tree.n_leaves == 4
    for tab in ("node", "gains", "accuracy", "rules", "code"):
        press(builder, "tab", tab)
        assert not Page(builder).tags & {"script", "img", "u", "em"}
    assert not Page(dtnb.explore(frame)).tags & {"img", "em"}


@pytest.mark.parametrize(
    ("opening", "argument", "name"),
    [
        ("pruned = dtnb.cart(survey, 'NEWSCHAN'); tree = pruned.collapse(0)", "pruned", "pruned"),
        ("", "dtnb.cart(\n    survey, 'NEWSCHAN',  # 问卷\n)", "tree"),
        ("tree = dtnb.cart(survey, 'NEWSCHAN')", "start=tree.collapse(1)", "explored_tree"),
        ("trees = {'a': dtnb.cart(survey, 'NEWSCHAN').name(1, 'Young')}", "trees['a']", "tree"),
    ],
)
def test_the_code_finds_its_tree_as_the_users_own_code_did(opening, argument, name, cable, tmp_path):
    (cell := tmp_path / "cell.py").write_text(f"{opening}\nbuilder = dtnb.explore({argument})", "utf-8")
    builder = runpy.run_path(cell, {"dtnb": dtnb, "survey": cable})["builder"]
    builder.grow(OLD, levels=1)
    exec(f"{opening}\n{builder.code}\n{builder.code}", names := {"dtnb": dtnb, "survey": cable})
    assert names[name] == builder.tree
    assert builder.code.endswith(f"\n{name}")


def test_code_that_is_pasted_after_an_older_copy_gives_the_builders_tree(start):
    builder, names = dtnb.explore(start.name(1, "Young").collapse(OLD)), {}
    names["tree"] = builder.tree
    for step in (lambda: builder.grow(3, levels=1), lambda: builder.grow(OLD, levels=1), builder.undo):
        step()
        exec(builder.code, names)
        assert names["tree"] == builder.tree
    assert names["tree"].model.node(1).name == "Young"


def test_a_moved_cut_takes_the_splits_and_names_below_it_along(builder, start):
    builder.name(6, "Graduates")
    for cut in (45, 46):
        builder.split(0, "AGE", at=cut)
    assert edits(builder) == [
        'tree = tree.split([], "AGE", at=46, keep=True)',
        'tree = tree.name(["AGE > 46", "EDUCATE > 12.5"], "Graduates")',
    ]
    assert replayed(builder, tree=start) == builder.tree
    builder.split(0, "AGE", at=46, keep=False)
    assert builder.tree.n_leaves == 2


def test_typing_a_name_is_undone_as_one(builder, start):
    for typed in ("F", "Fa", "Fans"):
        press(builder, "name", typed, key=6)
    assert builder.tree == start.name(6, "Fans")
    builder.undo()
    assert builder.tree == start


def test_importing_dtnb_imports_no_widgets():
    check = "import sys, dtnb; assert not {'anywidget', 'ipywidgets', 'IPython', 'jinja2'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
