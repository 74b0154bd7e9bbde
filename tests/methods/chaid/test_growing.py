"""Bins, limits, edits and options."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import dtnb
from dtnb.model import Stop
from tests.methods.chaid.frames import branches, figures, from_counts
from tests.surveys import PREDICTORS, random_frame, shape


def unmerged(x, intervals=10):
    frame = pd.DataFrame({"x": x, "y": np.where(np.arange(len(x)) % 3, "no", "yes")})
    survey = dtnb.Survey(frame).declare("x", measure="scale")
    tree = dtnb.chaid(survey, "y", "x", intervals=intervals, alpha_merge=1, alpha_split=1, min_child=1, max_depth=1)
    return tree, tree.apply(frame).to_numpy()


@pytest.mark.parametrize("intervals", [2, 10, 64])
@pytest.mark.parametrize("rows", [37, 3000])
def test_bins_follow_mean_ranks(rows, intervals):
    random = np.random.default_rng(rows)
    for x in (random.normal(size=rows), random.poisson(3, rows), random.normal(0, 1e-4, rows).round(5) - 1e3):
        expected = np.floor(stats.rankdata(x) * intervals / (rows + 1))
        assert unmerged(x, intervals)[1].tolist() == (1 + np.unique(expected, return_inverse=True)[1]).tolist()


def test_cuts_are_short_and_whole_numbers_stay_whole():
    assert branches(unmerged(np.arange(1, 21) / 7, 2)[0]) == ["x <= 1.42858", "x > 1.42858"]
    assert branches(unmerged(np.arange(1, 21) * 1234567, {"x": 2})[0]) == ["x <= 12345670", "x > 12345670"]


def test_adjacent_bins_of_one_child_are_one_interval():
    frame = pd.DataFrame({"x": np.arange(1, 201), "y": ["no"] * 60 + ["yes"] * 80 + ["no"] * 60})
    assert branches(dtnb.chaid(frame, "y", "x")) == ["x <= 60", "60 < x <= 140", "x > 140"]


def test_a_cut_by_hand_inside_a_bin_routes_on_the_values():
    frame = pd.DataFrame({"x": np.arange(1, 201), "y": ["no"] * 60 + ["yes"] * 140})
    tree = dtnb.chaid(frame, "y", "x").split(0, "x", at=47).grow()
    assert [leaf.sums.n for leaf in tree.model.leaves] == [47, 13, 140]


def test_each_fold_is_binned_by_itself():
    frame = pd.DataFrame({"x": np.arange(200) + 0.5, "y": ["no"] * 50 + ["yes"] * 150})
    method = dtnb.chaid(frame, "y", "x", intervals=2).fit.method
    rest, _ = next(method.sample.folds(frame.x < 100, seed=0))
    assert method.on(rest).fit().root.split.primary.cuts == (49.5,)


def test_ordinal_levels_that_a_node_lacks_keep_their_place():
    counts = {1: (0, 0), 2: (45, 5), 3: (0, 0), 4: (5, 60), 5: (0, 0)}
    assert branches(dtnb.chaid(from_counts(counts, ordered=True), "y")) == ["x in {1, 2}", "x in {3, 4, 5}"]


def test_a_split_by_hand_need_not_be_significant():
    tree = dtnb.chaid(from_counts({"a": (25, 25), "b": (25, 25), "c": (24, 26)}), "y")
    assert tree.model.root.stopped == Stop.NOT_SIGNIFICANT
    forced = tree.split(0, "x")
    assert branches(forced) == ["x in {a, b}", "x = c"]
    assert figures(forced)["log_p"] == 0


@pytest.mark.parametrize("target", ["binary", "classes", "scale"])
def test_growing_by_steps_or_on_shuffled_rows_gives_the_same_tree(target):
    for seed in range(5):
        frame = random_frame(seed, 2500, target)
        tree = dtnb.chaid(frame, "y", PREDICTORS)
        assert tree == dtnb.chaid(frame, "y", PREDICTORS, grow=False).grow(levels=1).grow()
        assert shape(tree) == shape(dtnb.chaid(frame.sample(frac=1, random_state=0), "y", PREDICTORS))
        assert tree.apply(frame).value_counts().to_dict() == {leaf.id: leaf.sums.n for leaf in tree.model.leaves}


def test_of_identical_predictors_the_earlier_is_used():
    frame = from_counts({"a": (40, 10), "b": (10, 40)})
    assert dtnb.chaid(frame.assign(twin=frame.x), "y", ["twin", "x"]).model.root.split.variable.name == "twin"


@pytest.mark.parametrize(("rows", "least"), [(40, 5), (300, 15), (2464, 50), (30_000, 300)])
def test_the_default_size_limit_follows_the_survey(rows, least):
    tree = dtnb.chaid(random_frame(1, rows), "y", PREDICTORS)
    assert tree.fit.method.least_child == least
    assert tree.n_leaves > 1 and min(leaf.sums.n for leaf in tree.model.leaves) >= least


def test_a_root_that_cannot_grow_says_why():
    frame = from_counts({"a": (5, 0), "b": (0, 5)})
    assert dtnb.chaid(frame, "y", min_parent=100).model.root.stopped == Stop.MIN_PARENT
    assert dtnb.chaid(frame.assign(y="no"), "y").model.root.stopped == Stop.PURE
    assert dtnb.chaid(frame.assign(x=np.nan), "y", "x").model.root.stopped == Stop.NO_SPLIT


def test_costs_change_predictions_and_not_splits():
    frame = from_counts({"a": (80, 20), "b": (20, 80)})
    plain, costly = dtnb.chaid(frame, "y"), dtnb.chaid(frame, "y", costs={("yes", "no"): 5})
    assert shape(plain) == shape(costly)
    assert (set(plain.predict(frame)), set(costly.predict(frame))) == ({"no", "yes"}, {"yes"})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"alpha_split": 5}, "alpha_split must be"),
        ({"alpha_merge": 0}, "alpha_merge must be"),
        ({"intervals": 1}, "intervals must be"),
        ({"intervals": {"aeg": 5}}, "Did you mean 'age'"),
        ({"intervals": {"age": 2.5}}, "intervals of 'age'"),
        ({"statistic": "pearsons"}, "Did you mean 'pearson'"),
        ({"prune": "cv"}, "lower alpha_split"),
        ({"exhaustive": True, "resplit": True}, "never resplits"),
        ({"exhaustive": "yes"}, "exhaustive"),
        ({"alpha": 0.01}, "no chaid option 'alpha'"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(dtnb.Error, match=message):
        dtnb.chaid(random_frame(0), "y", **options)


def test_a_saved_tree_keeps_its_options_and_grows_on(tmp_path):
    frame = random_frame(2, 600)
    options = {"intervals": {"age": np.int64(4)}, "exhaustive": True}
    dtnb.chaid(frame, "y", PREDICTORS, grow=False, **options).grow(levels=1).save(tmp_path / "tree.json")
    assert dtnb.load(tmp_path / "tree.json").attach(frame).grow() == dtnb.chaid(frame, "y", PREDICTORS, **options)
