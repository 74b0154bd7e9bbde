"""CART against the regression tree that SPSS Statistics saved."""

from xml.etree import ElementTree

import pytest

import dtnb


def test_the_car_tree(shared):
    folder = shared / "reference/spss"
    options = {"max_depth": 5, "min_parent": 100, "min_child": 50, "min_improvement": 0.0001, "small_child": "stop"}
    tree = dtnb.cart(folder / "car.sav", "coche", prune="training", se=0, **options)
    saved = ElementTree.parse(folder / "car_crt.pmml").findall(".//{*}Node")
    theirs = sorted((float(node.get("recordCount")), float(node.get("score"))) for node in saved)
    ours = sorted((float(node.sums.n), float(node.sums.mean)) for node in tree.model.nodes)
    assert tree.n_leaves == 15
    assert ours == [pytest.approx(node) for node in theirs]
    assert (tree.risk().estimate, tree.risk().se) == pytest.approx((68.4848457, 2.9846951), abs=1e-7)
    assert tree.model.root.split.primary.statistics["improvement"] == pytest.approx(347.8832, abs=1e-4)
