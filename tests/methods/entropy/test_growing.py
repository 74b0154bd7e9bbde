"""What holds for all four methods, and the conventions of each."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import dtnb
from dtnb.engine.memory import frontier
from tests.methods.entropy.textbooks import branches, counted
from tests.surveys import PREDICTORS, random_frame, shape

each_method = pytest.mark.parametrize("grow", [dtnb.id3, dtnb.c45, dtnb.rc45, dtnb.c50])


def surveys():
    for seed in range(6):
        yield random_frame(seed, 250, ["binary", "classes"][seed % 2]), np.random.default_rng(seed)


@each_method
def test_the_order_of_rows_and_the_scale_of_weights_change_nothing(grow):
    for frame, random in surveys():
        frame["w"] = random.lognormal(size=len(frame))
        other = frame.sample(frac=1, random_state=0).assign(w=lambda rows: rows.w * 7000)
        assert shape(grow(frame, "y", PREDICTORS, weight="w")) == shape(grow(other, "y", PREDICTORS, weight="w"))
        assert shape(grow(frame.assign(w=0.3), "y", PREDICTORS, weight="w")) == shape(grow(other, "y", PREDICTORS))


@each_method
def test_frequencies_are_repeated_rows(grow):
    for frame, random in surveys():
        frame["f"] = random.integers(0, 4, len(frame))
        repeated = frame.loc[frame.index.repeat(frame.f)]
        assert grow(frame, "y", PREDICTORS, frequency="f") == grow(repeated, "y", PREDICTORS)


@each_method
def test_growing_by_hand_gives_the_same_splits(grow):
    tree = grow(random_frame(3), "y", prune=None, max_depth=1)
    root = grow(random_frame(3), "y", max_depth=1, grow=False)
    assert root.split(0) == root.grow() == tree


@each_method
@pytest.mark.parametrize("missing", ["share", "largest"])
def test_a_split_by_hand_has_the_methods_route_and_figures(grow, missing):
    root = grow(random_frame(1), "y", missing=missing, grow=False)
    own, stated = (root.split(0, "owner", **how).model.root.split for how in ({}, {"groups": [["No"], ["Yes"]]}))
    assert own == stated
    assert (own.default is None) == (missing == "share")
    for figure in set(own.primary.statistics) - {"gain_needed"}:
        assert stated.primary.statistics[figure] == approx(own.primary.statistics[figure])


@each_method
def test_with_a_named_route_every_case_is_whole(grow):
    for frame, _ in surveys():
        tree = grow(frame, "y", missing="largest")
        leaves = tree.nodes.query("is_leaf and n > 0").n
        assert tree.apply(frame).value_counts().to_dict() == leaves.to_dict()


@each_method
def test_one_class_or_too_few_cases_leave_the_root(grow):
    frame = random_frame(0)
    assert grow(frame.assign(y="a"), "y", PREDICTORS).n_leaves == grow(frame, "y", min_parent=1000).n_leaves == 1


@each_method
@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"missing": "surrogate"}, "missing"),
        ({"prune": "cv"}, "prune"),
        ({"confidence": 25}, "confidence"),
        ({"confidance": 0.1}, "Did you mean 'confidence'"),
        ({"target": "spend"}, "needs classes"),
    ],
)
def test_mistakes_are_named(grow, options, told):
    with pytest.raises(dtnb.Error, match=told):
        grow(random_frame(0), **{"target": "y"} | options)


def test_an_empty_branch_predicts_as_its_parent():
    frame = pd.concat([counted(A=(6, 0), B=(0, 2)).assign(z="p"), counted(A=(0, 9), B=(0, 3), C=(0, 3)).assign(z="q")])
    tree = dtnb.id3(frame, "y")
    assert tree.model.node(["z = p", "x = C"]).sums.n == 0
    assert tree.predict_proba(pd.DataFrame({"z": ["p"], "x": ["C"]})).yes[0] == 0.75


def test_branches_that_an_ancestor_ruled_out_keep_their_names():
    root = dtnb.id3(counted(A=(5, 0), B=(0, 5), C=(5, 0)), "y", grow=False)
    tree = root.split(0, "x", groups=[["A", "B"], ["C"]]).grow()
    assert [str(child.condition) for child in tree.model.node(1).children] == ["x = A", "x = B", "x = C"]


def test_c45_cuts_at_a_value_of_the_whole_sample_and_id3_midway():
    inside = pd.DataFrame({"z": "p", "x": [10.5, 20.5] * 10, "y": ["a", "b"] * 10})
    frame = pd.concat([inside, pd.DataFrame({"z": "q", "x": [10.5, 14.5, 16.5, 20.5] * 10, "y": "c"})])
    assert (dtnb.c45(frame, "y").path(3), dtnb.id3(frame, "y").path(3)) == (
        ["z = p", "x <= 14.5"],
        ["z = p", "x <= 15.5"],
    )


@each_method
@pytest.mark.parametrize("unit", [1e-9, 1e12])
def test_the_unit_of_a_number_does_not_matter(grow, unit):
    frame = random_frame(2)
    scaled = frame.assign(spend=frame.spend * unit)
    assert grow(scaled, "y", PREDICTORS).nodes.n.tolist() == approx(grow(frame, "y").nodes.n.tolist())


def test_a_threshold_pays_for_being_chosen():
    frame = pd.DataFrame({"x": np.arange(20) + 0.5, "y": ["a"] * 10 + ["b"] * 10})
    gain = dtnb.c45(frame, "y", ["x"]).model.root.split.primary.statistics["gain"]
    assert gain == approx(1 - np.log2(17) / 20)  # 17 of the 19 cuts leave two cases on each side


def test_the_best_ratio_needs_average_gain():
    frame = counted(A=(16, 4), B=(16, 4), C=(4, 16), D=(4, 16)).sort_values("y", ignore_index=True)
    frame["rare"] = np.where(frame.index < 4, "r", "s")
    figures = dtnb.candidates(frame, "y").frame
    assert figures.gain_ratio[1] > figures.gain_ratio[0]
    assert dtnb.c45(frame, "y").nodes.variable[0] == "x"


def test_c50_groups_answers_that_behave_alike():
    frame = counted(A=(18, 2), B=(3, 17), C=(17, 3), D=(2, 18))
    tree = dtnb.c50(frame, "y")
    assert branches(tree) == ["x in {A, C}", "x in {B, D}"]
    # Each group has 35 against 5, or 0.5436 bits, and there are 7 ways to put 4 answers in 2 groups.
    assert tree.model.root.split.primary.statistics["gain"] == approx(1 - 0.5436 - np.log2(7) / 80, abs=1e-4)
    assert len(branches(dtnb.c50(frame, "y", group=False))) == 4


def test_c50_finds_three_groups_among_92_answers():
    random = np.random.default_rng(0)
    x = random.integers(92, size=9000)
    y = np.where(random.random(9000) < 0.8, x % 3, random.integers(3, size=9000))
    tree = dtnb.c50(pd.DataFrame({"x": pd.Categorical(x), "y": pd.Categorical(y)}), "y", ["x"])
    assert tree.model.root.split.primary.branches == tuple(np.arange(92) % 3)


def test_c50_refuses_to_group_too_many_answers():
    frame = pd.DataFrame({"x": pd.Categorical(np.arange(4004) // 4), "y": ["a", "b"] * 2002})
    with pytest.raises(dtnb.Error, match="group=False"):
        dtnb.c50(frame, "y", ["x"])


def test_sharing_stops_before_it_fills_the_memory(monkeypatch):
    monkeypatch.setattr(frontier, "MOST_PIECES", 100)
    with pytest.raises(dtnb.Error, match='missing="largest"'):
        dtnb.c45(random_frame(0, missing=0.4), "y")
    assert dtnb.c45(random_frame(0, missing=0.4), "y", missing="largest").n_leaves > 1


@each_method
def test_odd_little_surveys_keep_all_their_cases(grow):
    for seed in range(12):
        random = np.random.default_rng(seed)
        frame = random_frame(seed, random.integers(8, 80), "binary", random.choice([0, 0.3, 0.7]))
        frame["w"] = random.lognormal(0, 4 * (seed % 2), len(frame))
        costs = [None, {("yes", "no"): 0}, {("yes", "no"): 1e6}][seed % 3]
        tree = grow(frame, "y", PREDICTORS, weight="w", costs=costs, prune="error", min_child=1)
        assert tree.nodes.query("is_leaf").n.sum() == approx(len(frame))
        assert tree.predict_proba(frame).sum(axis=1).tolist() == approx([1] * len(frame))
        assert tree.rules(simplify=True).frame.decides.sum() == len(frame)
