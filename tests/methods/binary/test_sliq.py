"""SLIQ and its variant over ranges."""

import numpy as np
import pandas as pd
import pytest

import dtnb
from tests.surveys import random_frame, shape


def with_exceptions(count):
    return pd.DataFrame({"x": [1.5] * 20 + [2.5] * count, "y": ["dry"] * 20 + ["wet"] * count})


def test_a_threshold_must_save_more_than_three_errors():
    # As a leaf: 1 + errors. As a split: 1 for the node, 1 for the threshold, and 1 for each pure leaf.
    assert [dtnb.sliq(with_exceptions(count), "y").n_leaves for count in (3, 4)] == [1, 2]


def test_the_only_subset_test_on_a_variable_costs_nothing():
    frames = [with_exceptions(count).astype(str) for count in (2, 3)]
    assert [dtnb.sliq(frame, "y").n_leaves for frame in frames] == [1, 2]


@pytest.mark.parametrize("seed", range(5))
def test_pruning_finds_the_shortest_description(seed):
    frame = random_frame(seed, target="classes")[["age", "spend", "rating", "y"]]

    def shortest(node):
        as_leaf = (1 + node.sums.n - node.sums.counts.max(), 1)
        below = [shortest(child) for child in node.children]
        return min(as_leaf, (2 + below[0][0] + below[1][0], below[0][1] + below[1][1])) if below else as_leaf

    full = dtnb.sliq(frame, "y", prune=None)
    assert shape(full) == shape(dtnb.cart(frame, "y", min_child=1, prune=None))
    assert dtnb.sliq(frame, "y").n_leaves == shortest(full.model.root)[1]


def test_ranges_cut_only_where_one_meets_the_next():
    frame = pd.DataFrame({"x": np.arange(100) + 0.5, "y": ["dry"] * 47 + ["wet"] * 53})
    exact, ranged = (dtnb.sliq(frame, "y", max_depth=1, ranges=ranges) for ranges in (None, 4))
    assert (exact.path(1), exact.work) == (["x <= 47"], {"gini_evaluations": 99})
    assert (ranged.path(1), ranged.work) == (["x <= 50"], {"gini_evaluations": 3})
