"""Edits by hand."""

import numpy as np
import pandas as pd
import pytest

import dtnb
from dtnb.model import Stop
from tests.surveys import METHODS, random_frame, shape

FRAME = random_frame(11, rows=600)


@pytest.fixture(scope="module")
def root():
    return dtnb.cart(FRAME, "y", grow=False, min_child=10)


def conditions(tree, node=0):
    return [str(child.condition) for child in tree.model.node(node).children]


def test_cuts_and_where_missing_goes(root):
    ages = FRAME.age
    tree = root.split(0, "age", at=[65, 35], missing=3)
    assert conditions(tree) == ["age <= 35", "35 < age <= 65", "age > 65", "age is missing"]
    sizes = [(ages <= 35).sum(), ages.between(36, 65).sum(), (ages > 65).sum(), ages.isna().sum()]
    assert [leaf.sums.n for leaf in tree.model.leaves] == sizes
    assert conditions(root.split(0, "age", at=35)) == ["age <= 35", "age > 35 or missing"]
    assert conditions(root.split(0, "rating", at="Poor", missing=0))[0] == "rating = Poor or missing"


def test_answers_that_no_group_names_form_one_more_branch(root):
    tree = root.split(0, "region", groups=[["North", None], "East"])
    assert conditions(tree) == ["region = North or missing", "region = East", "region in {South, West, Centre}"]


def test_a_condition_lists_only_the_levels_still_possible(root):
    tree = root.split(0, "region", groups=[["North", "South", "East"]]).split(1, "region", groups=[["North", "West"]])
    assert conditions(tree, 1) == ["region = North", "region in {South, East} or missing"]


def test_a_split_by_hand_has_the_figures_that_the_method_would_give_it(root):
    best = root.split(0, "owner")
    stated = root.split(0, "owner", groups=[["No"], ["Yes"]], missing=best.model.root.split.default)
    assert stated.model.root.split.primary.statistics == pytest.approx(best.model.root.split.primary.statistics)


@pytest.mark.parametrize("missing", ["answer", "surrogate"])
def test_growing_step_by_step_is_growing_at_once(missing):
    tree = dtnb.cart(FRAME, "y", grow=False, max_depth=3, missing=missing)
    whole = dtnb.cart(FRAME, "y", prune=None, max_depth=3, missing=missing)
    assert tree.grow() == whole == tree.grow(levels=1).grow(levels=5) == tree.split(0).grow()
    assert sorted(node[1:] for node in shape(whole.collapse(1).grow(1))) == sorted(node[1:] for node in shape(whole))


@pytest.mark.parametrize("grow", METHODS)
def test_a_root_grown_to_the_end_is_the_unpruned_tree(grow):
    assert grow(FRAME, "y", grow=False).grow() == grow(FRAME, "y", prune=None)


def test_growing_takes_back_no_split_that_was_made_by_hand():
    frame = pd.DataFrame({"x": list("AB") * 20, "y": ["yes"] * 37 + ["no"] * 3})
    assert dtnb.c45(frame, "y", grow=False).split(0, "x", groups=["A", "B"]).grow().n_leaves == 2


@pytest.mark.parametrize("grow", METHODS)
def test_random_edits_keep_ids_and_totals_true(grow):
    random, frame = np.random.default_rng(0), random_frame(12, missing=0)
    tree = grow(frame, "y", max_depth=3)
    for _ in range(25):
        node = tree.model.nodes[random.integers(len(tree.model.nodes))]
        before = {other.path: other.id for other in tree.model.nodes if node not in other.lineage[:-1]}
        edit = random.choice(["collapse", "grow", "split", "cut"])
        try:
            tree = tree.split(node.path, "age", at=[30, 50]) if edit == "cut" else getattr(tree, edit)(node.id)
        except dtnb.Error:
            continue
        after = {other.path: other.id for other in tree.model.nodes}
        assert before.items() <= after.items() and len(set(after.values())) == len(after)
        sizes = {leaf.id: leaf.sums.n for leaf in tree.model.leaves if leaf.sums.n}
        assert tree.apply(frame).value_counts().to_dict() == sizes


def test_everything_follows_a_collapse(root):
    tree = root.grow(levels=2)
    collapsed = tree.collapse(1)
    assert collapsed.model.node(1).stopped == Stop.COLLAPSED and tree.n_leaves == 4
    assert set(collapsed.apply(FRAME)) == {1, 5, 6}
    assert len(collapsed.rules().frame) == len(collapsed.gains().frame) == 3
    assert collapsed.risk().estimate == pytest.approx((collapsed.predict(FRAME) != FRAME.y).mean())
    assert len(collapsed.to_text()) < len(tree.to_text())


def test_subtree_walks_both_ways_along_the_sequence():
    tree = dtnb.cart(FRAME, "y")
    larger = tree.subtree(leaves=1000)
    assert larger.n_leaves > tree.n_leaves and set(shape(tree)) < set(shape(larger))
    assert larger.subtree(leaves=tree.n_leaves) == tree


def test_a_path_fails_on_a_tree_that_has_no_such_node(root):
    path = root.split(0, "age", at=40).path(1)
    assert root.split(0, "age", at=40).model.node(path).id == 1
    with pytest.raises(dtnb.Error, match=r"fails at 'age <= 40'.*age <= 41"):
        root.split(0, "age", at=41).collapse(path)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda tree: tree.split(9), "no node 9"),
        (lambda tree: tree.split(0, "aeg"), "Did you mean 'age'"),
        (lambda tree: tree.split(0, "age", at=200), "No case in node 0 has age > 200"),
        (lambda tree: tree.split(0, "age", at="old"), "takes numbers"),
        (lambda tree: tree.split(0, "age", groups=[[1]]), "is a scale"),
        (lambda tree: tree.split(0, "region", at="North"), "is nominal"),
        (lambda tree: tree.split(0, "region", groups=[["Nrth"]]), "Did you mean 'North'"),
        (lambda tree: tree.split(0, "region", groups=[["North"], ["North"]]), "two groups"),
        (lambda tree: tree.split(0, "owner", groups=[["No", "Yes"]]), "one branch"),
        (lambda tree: tree.split(0, at=3), "needs its variable"),
        (lambda tree: tree.grow(level=1), "Did you mean 'levels'"),
    ],
)
def test_a_refused_edit_says_why(root, edit, message):
    with pytest.raises(dtnb.Error, match=message):
        edit(root)


def test_a_pure_node_is_not_split():
    tree = dtnb.cart(pd.DataFrame({"x": [1, 2, 3, 4] * 5, "y": list("aabb") * 5}), "y")
    with pytest.raises(dtnb.Error, match="pure"):
        tree.split(1)


def test_keeping_gives_the_tree_that_making_each_split_again_would(root):
    def built(cut):
        top = root.split(0, "age", at=cut, missing=0)
        return top.split(1, "owner", groups=["Yes"], missing=1).split(2, "rating", at="Poor", missing=0)

    moved = built(55).name(6, "Fans").split(0, "age", at=40, missing=0, keep=True)
    assert moved == built(40).name(6, "Fans")
    for ours, theirs in zip(moved.model.nodes[:3], built(40).model.nodes, strict=False):
        assert ours.split.primary.statistics == pytest.approx(theirs.split.primary.statistics)


def test_a_new_branch_takes_over_the_old_one_that_it_shares_most_with(root):
    tree = root.split(0, "age", at=40, missing=0).split(2, "owner").name(2, "Older")
    three = tree.split(0, "age", at=[40, 43], missing=0, keep=True).model
    assert [(child.id, child.name, child.is_leaf) for child in three.root.children] == [
        (1, "", True),
        (5, "", True),
        (2, "Older", False),
    ]


def test_a_kept_split_that_no_longer_divides_its_cases_gives_way_to_its_child(root):
    tree = root.split(0, "age", at=60, missing=1).split(1, "age", at=50).split(3, "owner")
    moved = tree.split(0, "age", at=45, missing=1, keep=True)
    young = moved.model.root.children[0]
    assert (young.id, young.split.variable.name, moved.n_leaves) == (3, "owner", 3)


@pytest.mark.parametrize("grow", METHODS)
def test_kept_branches_have_the_totals_of_their_new_cases(grow):
    frame = random_frame(12, missing=0)
    tree = grow(frame, "y", grow=False).split(0, "age", at=50).grow(levels=2).split(0, "age", at=[30, 60], keep=True)
    assert tree.n_leaves > 3 and tree.nodes.index.is_unique
    assert tree.apply(frame).value_counts().to_dict() == {n.id: n.sums.n for n in tree.model.leaves if n.sums.n}


def test_a_split_is_stated_only_while_its_branches_are_those_that_the_user_spelt_out(root):
    tree = root.split(0, "age", at=40).split(1, "owner").split(2, "rating", at="Poor")
    assert tree.model.stated == {0, 2} == tree.split(0, "age", at=41, keep=True).model.stated
    assert tree.split(1, "owner", groups=["Yes"], keep=True).model.stated == {0, 2}
    assert tree.collapse(2).grow(2, levels=1).model.stated == {0} == tree.split(2).model.stated


def test_unedited_is_the_tree_as_it_was_grown(root):
    assert root.grow(levels=2).name(1, "A").subtree(2).unedited() == root == root.unedited()


def test_a_predictor_is_named_by_its_label_and_a_new_label_outlasts_the_edits():
    tree = dtnb.cart(dtnb.example("cable_tv"), "NEWSCHAN").split(0, "education").relabel({"EDUCATE": "Schooling"})
    assert tree.model.root.split.variable.title == "Schooling"
    assert tree.unedited().split(0, "schooling").model.root.split.variable.name == "EDUCATE"
