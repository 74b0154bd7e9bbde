"""A scale of very many values is binned, and the cuts still mean what they say."""

import numpy as np
import pandas as pd
import pytest

import dtnb
from dtnb.engine.lazy.sample import LazySample
from tests.engine.lazy.engines import assert_same, in_duckdb, in_polars

ROWS = 6000
SHAPES = {
    "normal": lambda random: random.normal(size=ROWS),
    "skewed": lambda random: random.lognormal(0, 6, ROWS),
    "far from zero": lambda random: np.append(1.7e9 + random.random(ROWS - 2) * 1e4, [0, 1e300]),
    "tiny": lambda random: random.random(ROWS) * 1e-20,
    "whole": lambda random: random.integers(-5000, 5000, ROWS) * 1.0,
}


def measured(shape, seed=0):
    random = np.random.default_rng(seed)
    x = pd.Series(SHAPES[shape](random))
    rank, other = x.rank(pct=True), (x.rank(pct=True) * 8 + random.normal(size=ROWS)).round()
    y = np.where(random.random(ROWS) < np.where(rank.between(0.3, 0.8), 0.8, 0.2), "yes", "no")
    return pd.DataFrame({"x": x.mask(random.random(ROWS) < 0.05), "other": other, "y": y})


@pytest.mark.parametrize("shape", SHAPES)
def test_bins_are_even_whatever_the_order_of_rows(shape):
    frame = measured(shape)
    edges = LazySample.of(in_duckdb(frame), "y", None).rough[0]
    counts = np.bincount(np.searchsorted(edges, frame.x.dropna()))
    assert len(counts) > 240
    assert counts.max() < 2 * ROWS / 256
    assert edges.tolist() == LazySample.of(in_polars(frame[::-1]), "y", None).rough[0].tolist()


@pytest.mark.parametrize("shape", SHAPES)
def test_a_cut_gains_on_the_raw_values_what_the_tallies_said(shape):
    frame = measured(shape)
    tree = dtnb.cart(in_duckdb(frame), "y", prune=None, max_depth=4, min_child=20)
    assert tree.model.info.binned == ("x",)
    leaves = tree.apply(frame).value_counts()
    assert {leaf.id: leaf.sums.n for leaf in tree.model.leaves} == leaves.to_dict()
    assert leaves.min() >= 20

    def impurity(node):
        return node.sums.n * (1 - (node.sums.shares**2).sum()) / ROWS

    for node in tree.model.nodes:
        if node.children:
            improvement = tree.model.arrays.splits.statistics[node.position, 0, 0]
            assert improvement == pytest.approx(impurity(node) - sum(map(impurity, node.children)), rel=1e-8)


def test_the_binned_tree_is_the_exact_tree_of_the_bins():
    frame = measured("normal", 1)
    edges = LazySample.of(in_duckdb(frame), "y", None).rough[0]
    bins = frame.assign(x=np.where(frame.x.isna(), np.nan, np.searchsorted(edges, frame.x)))
    options = {"prune": None, "max_depth": 4, "missing": "surrogate"}
    lazy, eager = dtnb.cart(in_polars(frame), "y", **options), dtnb.cart(bins, "y", **options)
    known = frame.x.notna()
    assert lazy.apply(frame)[known].equals(eager.apply(bins)[known])


def test_a_cut_by_hand_is_not_moved_to_an_edge():
    frame = measured("normal")
    tree = dtnb.cart(in_duckdb(frame), "y", grow=False).split(0, "x", at=[0.123456], missing=1)
    assert tree.model.leaves[0].sums.n == (frame.x <= 0.123456).sum()


def test_chaid_makes_about_the_same_bands():
    frame = measured("skewed")
    lazy, eager = (dtnb.chaid(data, "y", ["x"]) for data in (in_duckdb(frame), frame))
    assert lazy.model.info.binned == ("x",)
    assert (lazy.predict(frame) == eager.predict(frame)).mean() > 0.98
    assert {leaf.id: leaf.sums.n for leaf in lazy.model.leaves} == lazy.apply(frame).value_counts().to_dict()


def test_a_target_of_many_values_is_not_binned():
    frame = measured("normal")
    assert_same(*(dtnb.cart(data, "x", prune=None, max_depth=2) for data in (in_duckdb(frame), frame)))


def test_the_picture_says_so():
    frame = measured("normal")
    lazy, eager = (dtnb.cart(data, "y", prune=None, max_depth=1) for data in (in_duckdb(frame), frame))
    assert "bin" in lazy.to_text()
    assert "bin" not in eager.to_text()
