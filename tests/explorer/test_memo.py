"""What a cell remembers of its builder, and when that comes back."""

import json

import pytest

import dtnb
from dtnb.explorer.memo import Memo
from tests.explorer.clicking import Page, press, replayed


def shown(start, kept=None, **options):
    """A builder in a cell with this metadata."""
    builder = dtnb.explore(start, **options)
    builder.session.recall(Memo.read(kept))
    return builder


def metadata(builder):
    return json.loads(json.dumps(builder.session.memo.written()))


@pytest.fixture
def edited(start):
    builder = shown(start)
    builder.split(6, "INC", groups=[[1, 2, None]])
    builder.split(0, "AGE", at=45)
    builder.name(3, "Light viewers")
    return builder


def test_the_same_tree_ids_and_code_come_back_as_one_step(edited, start):
    again = shown(start, metadata(edited))
    assert (again.tree, again.code) == (edited.tree, edited.code)
    again.undo()
    assert again.tree == start and again.session.memo is None


def test_a_cell_that_is_run_after_its_code_was_pasted_does_not_edit_twice(edited, start):
    again = shown(replayed(edited, tree=start), metadata(edited))
    assert again.tree == edited.tree and "recall" not in Page(again).messages
    again.collapse(1)
    assert shown(start, metadata(again)).tree == again.tree == replayed(again, tree=start)


def test_edits_of_another_tree_wait_to_be_asked_for(edited, start):
    larger = shown(start.grow(4, levels=1), metadata(edited))
    assert larger.code == "" and "recall" in Page(larger).messages
    press(larger, "recall")
    assert larger.tree == edited.tree


def test_edits_that_do_not_fit_change_nothing_and_can_be_read(edited, cable):
    other = dtnb.cart(cable, "NEWSCHAN", ["EDUCATE", "TVDAY"])
    builder = shown(other, metadata(edited))
    assert "do not fit" in press(builder, "recall") and builder.tree == other
    press(builder, "tab", "code")
    assert '"Light viewers")' in Page(builder).text


def test_the_forms_choices_come_back_unless_the_survey_has_lost_their_variables(cable):
    builder = shown(cable)
    for click in [("target", "NEWSCHAN"), ("limit", 3, "leaves"), ("holdout", 0.2), ("start",), ("name", "All", 0)]:
        assert press(builder, *click) == ""
    again = shown(cable, metadata(builder))
    assert (again.tree, again.code, len(again.test)) == (builder.tree, builder.code, len(builder.test))
    assert "do not fit this survey" in Page(shown(cable.frame.drop(columns="NEWSCHAN"), metadata(builder))).text


@pytest.mark.parametrize(
    "damage",
    [{"verb": "save", "subject": "tree.json"}, {"options": {"x=1)#": 1}}, {"path": 3}, {"options": {"at": {"a": 1}}}],
)
def test_damaged_metadata_gives_the_cells_own_tree(edited, start, damage):
    kept = metadata(edited)
    kept["own_edits"][1] |= damage
    builder = shown(start, kept)
    assert builder.tree == start and "Years of education" in Page(builder).text
