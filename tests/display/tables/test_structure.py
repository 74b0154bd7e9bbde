"""Nodes, rules, candidates, importance and pruning."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import dtnb
from tests.surveys import METHODS, random_frame


def numbers(target):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(500, 3)), columns=list("abc"))
    y = frame.a + frame.b * (frame.a > 0) + frame.c + random.normal(size=500)
    return frame, y if target == "scale" else np.where(y > 0, "yes", "no")


def test_nodes(by_hand):
    nodes = by_hand().name(2, "Keen").nodes
    assert nodes.parent.tolist() == [pd.NA, 0, 0, 0]
    assert nodes.condition.tolist() == ["", "x = A", "x = B", "x = C"]
    assert nodes.prediction.tolist() == ["no", "no", "yes", "yes"]
    assert nodes.loc[2, ["name", "n", "share_yes", "is_leaf"]].tolist() == ["Keen", 20, 0.75, True]
    assert nodes.improvement[0] == pytest.approx(0.48 - (0.5 * 0.18 + 0.2 * 0.375 + 0.3 * 4 / 9))
    assert nodes.missing_to[0] == 1 and "grow()" in nodes.stopped[1]


def test_a_logarithm_comes_with_its_value():
    root = dtnb.chaid(random_frame(0), "y").nodes.loc[0]
    assert 0 < root.p < 0.05 and np.log(root.p) == pytest.approx(root.log_p)


def test_a_path_is_merged_to_one_condition():
    frame = pd.DataFrame({"age": range(21, 71), "y": ["no"] * 25 + ["yes"] * 25})
    tree = dtnb.cart(frame, "y", "age", grow=False).split(0, "age", at=30).split(2, "age", at=40).split(4, "age", at=60)
    rules = tree.rules("yes").frame
    assert rules[["rule", "n", "confidence"]].to_numpy().tolist() == [["age > 60", 10, 1], ["40 < age <= 60", 20, 0.75]]
    assert tree.rules().frame.node.tolist() == [1, 3, 5, 6]


@pytest.mark.parametrize("grow", METHODS)
def test_rules_count_the_rows_that_reach_them(grow):
    frame = random_frame(1, target="classes", missing=0)
    tree = grow(frame, "y", prune=None)
    right = (tree.predict(frame) == frame.y).groupby(tree.apply(frame)).agg(["size", "mean"])
    assert_allclose(tree.rules().frame.set_index("node").sort_index()[["n", "confidence"]], right)


@pytest.mark.parametrize(
    ("grow", "options", "words"),
    [(dtnb.cart, {}, "or no answer"), (dtnb.cart, {"missing": "surrogate"}, "surrogates"), (dtnb.c45, {}, "is shared")],
)
def test_rules_say_where_missing_answers_go(grow, options, words):
    assert words in repr(grow(random_frame(0), "y", prune=None, **options).rules())


def test_a_class_that_no_leaf_predicts_has_no_rules(by_hand):
    rules = by_hand().collapse(0).rules("yes")
    assert rules.frame.empty and "No leaf predicts" in rules.to_html()


@pytest.mark.parametrize("grow", METHODS)
def test_candidates_show_a_tie_and_the_split_that_was_taken(grow):
    frame = random_frame(2, missing=0)
    used = grow(frame, "y", min_child=10).nodes.variable[0]
    tree = grow(frame.assign(twin=frame[used]), "y", min_child=10, prune=None)
    offers = tree.candidates().frame.set_index("variable")
    assert offers.loc[used, ["best", "in_use", "tied"]].tolist() == [True] * 3
    assert offers.loc["twin", ["best", "tied", "rank"]].tolist() == [False, True, offers["rank"][used]]
    figures = list(tree.model.info.statistics)
    for node, row in tree.nodes.query("not is_leaf").head(4).iterrows():
        best = tree.candidates(node).frame.query("best").iloc[0]
        assert best.variable == row.variable
        assert_allclose(best[figures].astype(float), row[figures].astype(float))


def test_candidates_say_where_the_search_is_not_exhaustive():
    frame = random_frame(0, 900, "classes").assign(town=[f"t{i % 92}" for i in range(900)])
    offers = dtnb.cart(frame, "y", ["town", "age"], max_depth=1).candidates().frame
    assert offers.set_index("variable").exhaustive.to_dict() == {"town": False, "age": True}


@pytest.mark.parametrize(("target", "peer"), [("binary", DecisionTreeClassifier), ("scale", DecisionTreeRegressor)])
def test_importance_and_pruning_agree_with_scikit_learn(target, peer):
    x, y = numbers(target)
    tree = dtnb.cart(x.assign(y=y), "y", max_depth=3, min_child=25, prune=None)
    theirs = peer(max_depth=3, min_samples_leaf=25).fit(x, y)
    assert_allclose(tree.importance().frame.set_index("variable").share[list("abc")], theirs.feature_importances_)
    path, steps = theirs.cost_complexity_pruning_path(x, y), tree.pruning().frame
    assert_allclose(steps[["alpha", "training_risk"]][::-1].T, [path.ccp_alphas, path.impurities], atol=1e-12)
    assert steps.leaves[steps.chosen].tolist() == [tree.n_leaves]


def test_a_surrogate_earns_its_adjusted_agreement(rows):
    frame = rows(A=(40, 0), B=(0, 60))
    frame["z"] = ["p"] * 30 + ["q"] * 70  # agrees in 90 cases, where the larger side alone would in 60
    found = dtnb.cart(frame, "y", missing="surrogate").importance().frame
    assert_allclose(found[["importance", "relative", "splits"]], [[0.48, 1, 1], [0.48 * 0.75, 0.75, 0]])


def test_importance_in_methods_without_an_improvement(rows):
    frame = rows(A=(40, 10), B=(10, 40))
    assert dtnb.chaid(frame, "y").importance().frame.importance[0] == pytest.approx(0.5 - 0.32)
    assert dtnb.id3(frame, "y").importance().frame.importance[0] == pytest.approx(1 - 0.7219281)
