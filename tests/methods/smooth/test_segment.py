"""The recommended tree."""

import itertools

import numpy as np
import pandas as pd
import pytest

import dtnb
from dtnb.analysis.importance import share_held
from dtnb.methods.pruning.best_subtrees import best_subtrees
from dtnb.methods.smooth import model as smooth
from tests.references import dataset
from tests.surveys import members_and_towns, noise_columns, random_frame, rare_target, shape


def additive(seed, rows):
    """Twelve weak effects, as in a survey; `p` is each row's true rate."""
    random = np.random.default_rng(seed)
    ratings = random.integers(1, 6, (rows, 12))
    p = 1 / (1 + np.exp(-(ratings - 3) @ (0.5 / np.arange(1, 13) ** 0.7)))
    return pd.DataFrame(ratings).add_prefix("q").assign(y=random.random(rows) < p), p


def test_it_is_nearer_the_true_rates_than_chaid_and_cart():
    test, truth = additive(99, 3000)

    def error(grow):
        trees = [grow(additive(seed, 500)[0], "y") for seed in range(5)]
        return np.mean([(tree.predict_proba(test)[True] - truth) ** 2 for tree in trees])

    assert error(dtnb.segment) < 0.9 * min(error(dtnb.chaid), error(dtnb.cart))


def test_it_finds_planted_segments_and_no_others():
    random = np.random.default_rng(0)
    frame = noise_columns(random, 3000, 6)
    rate = np.where(frame.q2 > 50, np.where(frame.q3.isin(["a", "c"]), 0.8, 0.45), 0.15)
    tree = dtnb.segment(frame.assign(y=random.random(3000) < rate), "y")
    assert tree.n_leaves == 3
    assert np.abs(tree.predict_proba(frame)[True] - rate).mean() < 0.025
    assert share_held(tree.model) > 0.95


def test_many_noisy_answers_and_a_rare_target_do_not_hide_a_segment():
    for seed in range(4):
        assert dtnb.segment(members_and_towns(seed), "y", ["town", "member"]).nodes.variable[0] == "member"
        assert {"age", "owner"} <= set(dtnb.segment(rare_target(seed), "y").nodes.variable)


def noise(seed):
    random = np.random.default_rng(seed)
    return noise_columns(random, 300, 8).assign(y=random.random(300) < 0.3)


def test_on_noise_it_stays_a_root_and_says_so():
    trees = [dtnb.segment(noise(seed), "y") for seed in range(30)]
    roots = [tree for tree in trees if tree.n_leaves == 1]
    assert len(roots) >= 27
    assert "Nothing was found" in roots[0].to_text()


def test_segments_that_are_asked_of_noise_promise_nothing():
    tree = dtnb.segment(frame := noise(0), "y", leaves=4)
    assert tree.n_leaves == 4 and "Nothing was found" in tree.to_text()
    assert np.abs(tree.predict_proba(frame)[True] - frame.y.mean()).max() < 0.01


def test_noise_between_clusters_is_no_finding_once_the_design_is_given():
    def clustered(seed):
        random, psu = np.random.default_rng(seed), np.repeat(np.arange(40), 20)
        frame = noise_columns(random, 40, 6).iloc[psu].reset_index(drop=True)
        return dtnb.Survey(frame.assign(psu=psu, y=random.random(800) < random.beta(3, 3, 40)[psu]))

    def splits(survey):
        return dtnb.segment(survey, "y", [f"q{i}" for i in range(6)]).n_leaves > 1

    assert sum(splits(clustered(seed)) for seed in range(3)) == 3
    assert sum(splits(clustered(seed).weighted(cluster="psu")) for seed in range(10)) <= 1


@pytest.mark.parametrize("target", ["binary", "classes", "scale"])
def test_it_has_as_many_segments_as_are_asked_for(target):
    frame = random_frame(0, 600, target)
    assert [dtnb.segment(frame, "y", leaves=k).n_leaves for k in (1, 2, 5, 7, 14)] == [1, 2, 5, 7, 14]
    nodes = dtnb.segment(frame, "y").nodes
    assert 2 <= nodes.is_leaf.sum() <= 8 and nodes.n.min() >= 30


@pytest.mark.parametrize("target", ["binary", "classes", "scale"])
def test_counts_are_the_data_s_and_predictions_add_up_to_its_overall_figure(target):
    frame = random_frame(1, 500, target).assign(w=np.random.default_rng(1).uniform(0.3, 3, 500))
    tree = dtnb.segment(frame, "y", weight="w")
    for each in (tree, tree.collapse(1), tree.split(0, "age", at=[30, 60]).grow(levels=1)):
        leaves = each.nodes.query("is_leaf")
        assert leaves.n.to_dict() == each.apply(frame).value_counts().to_dict()
        told, given = (
            (each.predict(frame), frame.y)
            if target == "scale"
            else (each.predict_proba(frame), pd.get_dummies(frame.y))
        )
        assert np.average(told, 0, frame.w) == pytest.approx(np.average(given, 0, frame.w), abs=0.003)


def test_predictions_are_the_expected_rates_of_the_gains_table_also_after_saving(tmp_path):
    tree = dtnb.segment(frame := random_frame(2, 500), "y")
    gains = tree.gains("yes").frame.set_index("node")
    assert not np.allclose(gains.expected, gains.rate, atol=0.01)
    tree.save(tmp_path / "tree.json")
    for each in (tree, dtnb.load(tmp_path / "tree.json")):
        np.testing.assert_allclose(each.predict_proba(frame)["yes"], gains.expected[tree.apply(frame)])
    assert dtnb.load(tmp_path / "tree.json").attach(frame).grow(levels=1) == tree.grow(levels=1)


def test_edits_and_candidates_follow_the_same_model_as_the_tree():
    tree = dtnb.segment(random_frame(3, 500), "y")
    for node in tree.nodes.query("not is_leaf").index[1:]:
        assert tree.candidates(node).frame.query("best").in_use.item()
        assert tree.collapse(node).grow(node, levels=1).model.node(node).split == tree.model.node(node).split


def test_an_ordinal_s_segments_differ_in_their_mean_step():
    random = np.random.default_rng(0)
    polarised, happier = random.random((2, 2000)) < 0.5
    steps = np.digitize(random.normal(0.5 * happier - 0.25, np.where(polarised, 2, 0.6)), [-0.5, 0.5])
    y = pd.Categorical.from_codes(steps, ["Poor", "Fair", "Good"], ordered=True)
    frame = pd.DataFrame({"polarised": polarised, "happier": happier, "y": y})
    assert dtnb.segment(frame, "y").nodes.variable[0] == "happier"
    assert (
        dtnb.segment(frame.assign(y=y.as_unordered().rename_categories(list("xyz"))), "y").nodes.variable[0]
        == "polarised"
    )


def test_the_unit_of_a_scale_changes_nothing():
    frame = random_frame(4, 400, "scale")
    assert shape(dtnb.segment(frame.assign(y=frame.y * 2.0**30), "y")) == shape(dtnb.segment(frame, "y"))


@pytest.mark.parametrize("most", [50_000, 700])
def test_a_database_gives_whole_counts_with_no_options(most, monkeypatch):
    monkeypatch.setattr(smooth, "MOST_ROWS", most)
    frame = additive(0, 2000)[0]
    table = pytest.importorskip("duckdb").from_df(frame)
    tree = dtnb.segment(table, "y")
    assert tree.nodes.variable[0] == "q0"
    assert tree.nodes.query("is_leaf").n.to_dict() == tree.apply(frame).value_counts().to_dict()
    assert tree == dtnb.segment(table.order("q5, q1 desc"), "y")
    assert tree.collapse(1).grow(1, levels=1).nodes.n[0] == 2000


def test_a_part_of_many_rows_is_the_same_whatever_their_order(monkeypatch):
    monkeypatch.setattr(smooth, "MOST_ROWS", 500)
    frame = random_frame(5, 1500)
    tree = dtnb.segment(frame, "y")
    assert tree.nodes.n[0] == 1500 and tree == dtnb.segment(frame.sample(frac=1, random_state=0), "y")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "columns",
    [
        {"x": [1], "y": ["a"]},
        {"x": [1, 2, 3], "y": ["a", "b", "a"]},
        {"x": range(40), "y": ["a"] * 40},
        {"x": range(40), "y": [1.5] * 40},
        {"x": [1] * 40, "y": ["a", "b"] * 20},
        {"x": [np.nan] * 40, "y": np.arange(40) / 3},
        {"x": [1, 2] * 20, "y": ["a"] * 39 + ["b"]},
    ],
)
def test_data_with_nothing_to_learn_gives_a_root(columns):
    frame = pd.DataFrame(columns)
    assert dtnb.segment(frame, "y", ["x"]).n_leaves == 1
    assert dtnb.drivers(frame, "y", ["x"]).frame.share.tolist() == [0]


@pytest.mark.parametrize("options", [{"leaves": 0}, {"leaves": 2.5}, {"leaves": 101}, {"leaves": 3, "prune": None}])
def test_impossible_sizes_are_refused(options):
    with pytest.raises(dtnb.Error, match="leaves"):
        dtnb.segment(random_frame(0), "y", **options)


def test_the_best_subtree_of_each_size_is_the_best_of_all():
    full = dtnb.cart(random_frame(0), "y", prune=None, max_depth=4, min_child=15).model.arrays
    gains, inner = np.random.default_rng(0).random(len(full)), np.flatnonzero(~full.is_leaf).tolist()
    for size, subtree in enumerate(best_subtrees(full, gains, 6)):
        rooted = (kept for kept in itertools.combinations(inner, size) if set(full.parent[list(kept)]) <= set(kept))
        assert subtree.gain == pytest.approx(max(gains[list(kept)].sum() for kept in rooted))
        assert (len(subtree.splits), gains[list(subtree.splits)].sum()) == (size, pytest.approx(subtree.gain))


def test_on_real_surveys_it_beats_chaid(shared):
    skills = []
    for name, seed in itertools.product(["Arrests", "CES11"], range(3)):
        frame, schema = dataset(shared, name)
        frame, target = frame.sample(frac=1, random_state=seed), schema["target"]
        answers = pd.get_dummies(frame[target][500:]).to_numpy(float)
        trees = [grow(frame[:500], target, schema["predictors"]) for grow in (dtnb.segment, dtnb.chaid)]
        errors = [((answers - tree.predict_proba(frame[500:]).to_numpy()) ** 2).mean() for tree in trees]
        skills.append(1 - np.array(errors) / answers.var(axis=0).mean())
    ours, chaids = np.mean(skills, axis=0)
    assert ours > 1.08 * chaids


def test_segments_that_were_stated_expect_what_was_observed():
    tree = dtnb.segment(frame := random_frame(3, 500), "y").split(0, "age", at=45).grow(1, levels=1)
    told, observed = (tree.predict_proba(frame)["yes"].groupby(tree.apply(frame)).mean(), tree.nodes.share_yes)
    assert np.isclose(told, observed[told.index]).tolist() == [node == 2 for node in told.index]


def test_fifty_states_of_noise_make_no_segment():
    for seed in range(4):
        states = pd.Categorical(np.random.default_rng(seed).integers(50, size=600))
        frame = additive(seed, 600)[0].assign(state=states)
        assert "state" not in set(dtnb.segment(frame, "y", list(frame.drop(columns="y"))).nodes.variable)
