"""Against the trees of Weka's J48 and Id3, of C5.0 and of SPSS Modeler."""

import numpy as np
import pandas as pd
import pytest

import dtnb
from tests.references import CLASSIFICATION_SETS, cases, cross_validate, dataset, load


def children_in(case):
    children = {node["id"]: [] for node in case["nodes"]}
    for node in case["nodes"][1:]:
        children[node["parent"]].append(node)
    return children


def assert_same_test(node, expected):
    test, asked = expected["test"], node.branch_condition
    if test["op"] == "in":
        assert [asked.variable.answers[level] for level in asked.levels] == test["levels"]
    else:
        assert (asked.high if test["op"] == "<=" else asked.low) == pytest.approx(test["value"])


def compare(tree, case, figure, ties_may_differ=False):
    """Check each node, and return how many were compared."""
    children, model = children_in(case), tree.model
    pairs = [(model.root, case["nodes"][0])]
    for node, expected in pairs:
        assert node.sums.counts == pytest.approx(expected["counts"], abs=1e-6)
        assert node.is_leaf == (expected["variable"] is None)
        if expected["prediction"] and not expected.get("prediction_tied"):
            assert model.target.answers[model.predictions[node.position]] == expected["prediction"]
        if node.parent:
            assert_same_test(node, expected)
        if node.is_leaf:
            continue
        figures = node.split.primary.statistics
        assert figures[figure] == pytest.approx(expected["improvement"], abs=1e-6)
        assert figures["gain"] == pytest.approx(expected.get("gain", expected["improvement"]), abs=1e-6)
        if ties_may_differ and expected.get("tied") and node.split.variable.name != expected["variable"]:
            assert node.split.variable.name in expected["tie"]["variables"]
        else:
            assert node.split.variable.name == expected["variable"]
            pairs.extend(zip(node.children, children[expected["id"]], strict=True))
    return len(pairs)


@pytest.mark.parametrize("name", [name for name in cases("j48") if "weights" not in name])
def test_c45_is_j48_node_by_node(shared, name):
    case = load(shared, f"cases/{name}")
    frame, settings = dataset(shared, case["data"])[0], case["settings"]
    options = {"min_child": settings["min_weight_in_two_branches"], "prune": "error" if settings["pruned"] else None}
    tree = dtnb.c45(frame, case["target"], case["predictors"], **options)
    assert compare(tree, case, "gain_ratio") == len(case["nodes"])
    decided = np.diff(np.sort(tree.predict_proba(frame), axis=1)[:, -2:]).ravel() > 1e-6
    assert tree.predict(frame)[decided].tolist() == np.array(case["predictions"])[decided].tolist()


@pytest.mark.parametrize("name", cases("id3"))
def test_id3_is_wekas_up_to_ties(shared, name):
    case = load(shared, f"cases/{name}")
    tree = dtnb.id3(dataset(shared, case["data"])[0], case["target"], case["predictors"])
    compare(tree, case, "gain", ties_may_differ=True)


def test_c50_grows_modelers_drug_tree(shared):
    frame = pd.read_csv(shared / "reference/spss/drug.csv")
    tree = dtnb.c50(frame, "Drug", group=False)
    leaves = {leaf.path[1:]: float(leaf.sums.n) for leaf in tree.model.leaves}
    assert leaves == {
        (): 91,
        ("BP = HIGH", "Age <= 50"): 23,
        ("BP = HIGH", "Age > 50"): 16,
        ("BP = LOW", "Cholesterol = NORMAL"): 18,
        ("BP = LOW", "Cholesterol = HIGH"): 16,
        ("BP = NORMAL",): 36,
    }
    assert tree.model.root.split.variable.name == "Na_to_K"
    assert tree.model.root.split.primary.cuts == pytest.approx([14.642], abs=5e-4)
    assert (tree.predict(frame) == frame.Drug).all()


def test_c50_has_modelers_root_on_the_raw_drug_data(shared):
    tree = dtnb.c50(pd.read_csv(shared / "reference/spss/drug_raw.csv"), "Drug", group=False)
    assert tree.path(1) == ["K <= 0.055221"]


def means(shared, grow, size):
    return np.mean([cross_validate(shared, name, grow, size) for name in CLASSIFICATION_SETS], axis=0)


def test_c50_is_as_accurate_as_the_original_and_no_larger(shared):
    theirs = load(shared, "accuracy.json")["means"]["c50_tree"]
    accuracy, leaves = means(shared, dtnb.c50, lambda tree: sum(leaf.sums.n > 0 for leaf in tree.model.leaves))
    assert accuracy >= theirs["accuracy"] - 0.005
    assert leaves <= theirs["mean_leaves"]


def test_rule_sets_are_as_accurate_as_those_of_c50(shared):
    theirs = load(shared, "accuracy.json")["means"]["c50_rules"]
    accuracy, rules = means(shared, lambda *task: dtnb.c50(*task).rules(simplify=True), lambda r: len(r.frame) - 1)
    assert accuracy >= theirs["accuracy"] - 0.01
    assert rules <= theirs["mean_leaves"] * 1.2
