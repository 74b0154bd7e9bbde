"""What a client reads in the rules, and in the labels of a scored file."""

import numpy as np
import pandas as pd
import pytest

import dtnb
from tests.surveys import METHODS

AWKWARD = ["a,b", "Don't know", '<5 & "x"', "$10-$20", "=1+1", "是：否"]


def label(tree, frame, node):
    return tree.score(frame).survey["segment"].labels[node]


def test_a_path_on_one_variable_is_one_condition():
    frame = pd.DataFrame({"age": range(21, 81), "y": ["no"] * 25 + ["yes"] * 35})
    tree = dtnb.cart(frame, "y", grow=False).split(0, "age", at=30).split(2, "age", at=40).split(4, "age", at=60)
    assert label(tree, frame, 5) == "5. age: 41 to 60" and tree.path(5)[-1] == "40 < age <= 60"
    rule = tree.rules().frame.set_index("node").loc[5]
    assert (rule.n, rule.confidence) == (20, 0.75) and "age: 41 to 60" in repr(tree.rules())


@pytest.mark.parametrize(("step", "words"), [(1, "age: 46 or over"), (0.5, "age: Over 33.25")])
def test_the_picture_and_every_table_word_a_cut_alike(step, words):
    frame = pd.DataFrame({"age": 21 + step * np.arange(60), "y": ["no"] * 25 + ["yes"] * 35})
    tree = dtnb.cart(frame, "y", "age")
    tables = [tree.gains(), tree.rules(), tree.candidates(2), tree.stability(2), tree.score(frame)]
    assert all(words in text for text in [tree.to_svg(), tree.to_text(), *map(repr, tables)])
    assert words.removeprefix("age: ") in tree.candidates().frame.split[0]


def test_a_branch_that_an_ancestor_ruled_out_does_not_claim_the_missing_answers():
    frame = pd.DataFrame({"x": list("ABC") * 10, "y": ["no", "yes", "no"] * 10})
    tree = dtnb.id3(frame, "y", grow=False).split(0, "x", groups=[["A", "B"], ["C"]]).split(1, "x")
    assert [label(tree, frame, node) for node in (3, 4, 5)] == ["3. x: A", "4. x: B", "5. x: A, B; and x: C"]
    assert tree.path(5) == ["x in {A, B}", "x = C"]
    assert tree.score(frame).drift.frame.segment.tolist() == [2, 3, 4]


def test_a_cut_has_the_digits_that_separate_its_sides():
    frame = pd.DataFrame({"x": [0.001, 0.002] * 10, "y": ["no", "yes"] * 10})
    tree = dtnb.cart(frame, "y")
    texts = [label(tree, frame, 1), repr(tree.rules()), tree.to_sql(), tree.to_spss(), tree.to_python()]
    assert all("0.0015" in text for text in texts)


def test_a_condition_lists_only_the_levels_still_possible():
    frame = pd.DataFrame({"x": list("ABCD") * 10, "y": ["no", "yes"] * 20})
    tree = dtnb.cart(frame, "y", grow=False).split(0, "x", groups=[["A"], list("BCD")])
    tree = tree.split(2, "x", groups=[["A", "B"], ["C", "D"]])
    assert label(tree, frame, 3) == "3. x: B" and tree.nodes.condition[3] == "x = B"


@pytest.mark.parametrize("method", METHODS)
def test_awkward_levels_give_the_tree_of_plain_ones_and_stay_whole(method, tmp_path):
    random = np.random.default_rng(0)
    x = random.integers(6, size=600)
    y = random.random(600) < np.array([0.1, 0.9, 0.5, 0.1, 0.9, 0.5])[x]
    plain, awkward = (
        pd.DataFrame({"x": pd.Categorical.from_codes(x, names), "y": y}) for names in (list("ABCDEF"), AWKWARD)
    )
    method(awkward, "y").save(tmp_path / "tree.json")
    tree = dtnb.load(tmp_path / "tree.json")
    assert tree.n_leaves > 1 and tree.apply(awkward).equals(method(plain, "y").apply(plain))
    assert list(tree.model.predictors[0].answers) == AWKWARD
    assert "<5 &" not in tree.score(awkward)._repr_html_()
