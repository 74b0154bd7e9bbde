"""The splits that CART chooses."""

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import dtnb
from dtnb.model import Stop
from tests.methods.binary import naive
from tests.surveys import PREDICTORS, random_frame, shape


def conditions(tree):
    return [str(node.condition) for node in tree.model.nodes[1:]]


@pytest.mark.parametrize(
    ("target", "criterion"),
    [
        ("binary", "gini"),
        ("scale", "squares"),
        *(("classes", name) for name in ("gini", "entropy", "twoing", "ordered")),
    ],
)
def test_every_candidate_is_the_best_of_all_partitions(target, criterion):
    rows = random_frame(len(criterion), rows=40, target=target, missing=0.15)
    rows["w"] = np.random.default_rng(0).lognormal(size=len(rows))
    rows.attrs["classes"] = set(rows.y)
    options = {} if target == "scale" else {"criterion": criterion}
    tree = dtnb.cart(rows, "y", PREDICTORS, weight="w", min_child=1, grow=False, **options)
    expected = [naive.best_improvement(rows, name, criterion) / rows.w.sum() for name in PREDICTORS]
    assert tree.fit.candidates(tree.model.root).score[0] == pytest.approx(expected)

    chosen = tree.split(0)
    achieved = naive.improvement(rows, chosen.apply(rows) == 1, criterion) / rows.w.sum()
    assert achieved == pytest.approx(max(expected))


@pytest.mark.parametrize("seed", range(6))
def test_skip_finds_the_best_split_that_is_allowed(seed):
    rows = random_frame(seed, rows=40, missing=0.15).assign(w=1.0)
    rows.attrs["classes"] = set(rows.y)
    tree = dtnb.cart(rows, "y", ["region", "rating"], min_child=17, grow=False)
    expected = [naive.best_improvement(rows, name, "gini", 17) / 40 for name in ("region", "rating")]
    assert np.maximum(tree.fit.candidates(tree.model.root).score[0], 0) == pytest.approx(expected)


@pytest.mark.parametrize("rows", [400, 60_000])  # the larger uses threads, blocks and recoded columns
@pytest.mark.parametrize("peer", [DecisionTreeClassifier, DecisionTreeRegressor])
def test_leaves_match_scikit_learn(peer, rows):
    random = np.random.default_rng(rows)
    x = pd.DataFrame(random.normal(size=(rows, 12)).astype("float32")).add_prefix("x")
    x = x.assign(x1=(x.x1 * 2).round() / 4, x2=(x.x2 * 9).round().abs(), x3=(x.x3 * 200).round())
    signal = x.x0 + x.x1 * x.x2 / 4 + x.x3 / 200 + random.normal(size=rows)
    y = signal if peer is DecisionTreeRegressor else np.where(signal > 0.5, "a", "b")
    weights = random.lognormal(size=rows)
    theirs = peer(max_depth=4, min_samples_leaf=20).fit(x, y, weights).apply(x)
    tree = dtnb.cart(x.assign(y=y, w=weights), "y", list(x), weight="w", max_depth=4, min_child=20, prune=None)
    assert (pd.factorize(tree.apply(x))[0] == pd.factorize(theirs)[0]).all()


def test_a_nominal_is_split_into_any_two_groups():
    frame = pd.DataFrame({"x": list("ABCD") * 10, "y": [1, 0, 1, 0] * 10})
    assert conditions(dtnb.cart(frame, "y")) == ["x in {A, C}", "x in {B, D}"]


@pytest.mark.parametrize("x", [[1, 2, None, None], [1, 1, None, None], ["a", "b", None, None]])
def test_missing_is_an_answer_of_its_own(x):
    frame = pd.DataFrame({"x": x * 20, "y": [0, 0, 1, 1] * 20})
    tree = dtnb.cart(frame, "y")
    assert conditions(tree) == ["x is not missing", "x is missing"]
    assert (tree.predict(frame) == frame.y).all()


def test_missing_can_join_the_low_side():
    frame = pd.DataFrame({"x": [1, 2, 3, None] * 20, "y": list("abba") * 20})
    assert conditions(dtnb.cart(frame, "y")) == ["x <= 1.5 or missing", "x > 1.5"]


def test_a_surrogate_places_those_who_skipped_the_question():
    frame = pd.DataFrame({"x": [1, 1, 2, 2, 2] * 10, "twin": list("aabba") * 10, "y": list("nnyyy") * 10})
    tree = dtnb.cart(frame, "y", missing="surrogate", max_depth=1, prune=None)
    (surrogate,) = tree.model.root.split.surrogates
    assert surrogate.statistics == pytest.approx({"agreement": 0.8, "adjusted": 0.5})
    skipped = pd.DataFrame({"x": [None] * 3, "twin": ["a", "b", None]})
    assert tree.predict(skipped).tolist() == ["n", "y", "y"]


def test_ties_go_to_the_earlier_predictor_and_the_lower_cut():
    frame = pd.DataFrame({"b": [1, 2, 3] * 10, "a": [1, 2, 3] * 10, "y": list("nyn") * 10})
    assert conditions(dtnb.cart(frame, "y", max_depth=1, prune=None)) == ["b <= 1.5", "b > 1.5"]


@pytest.mark.parametrize(
    ("low", "high", "printed"),
    [
        (0.001, 0.002, "0.0015"),
        (0.1, 0.2, "0.15"),
        (-3, -1, "-2"),
        (-1, 1, "0"),
        (1_000_000_001, 1_000_000_002, "1000000001.5"),
        (1.0000001, 1.0000003, "1.0000002"),
        (1.0, np.nextafter(1, 2), "1"),
    ],
)
def test_a_cut_is_printed_with_the_digits_that_separate_its_neighbours(low, high, printed):
    frame = pd.DataFrame({"x": [low, high] * 10, "y": list("ab") * 10})
    tree = dtnb.cart(frame, "y", "x")
    assert conditions(tree)[0] == f"x <= {printed}"
    assert (tree.predict(frame) == frame.y).all()


def test_stop_makes_a_leaf_where_skip_looks_further():
    frame = pd.DataFrame({"x": np.repeat([1, 2, 3], [4, 10, 10]), "y": list("a" * 4 + "ab" * 2 + "b" * 16)})
    assert conditions(dtnb.cart(frame, "y", min_child=5, prune=None)) == ["x <= 2.5", "x > 2.5"]
    assert dtnb.cart(frame, "y", min_child=5, small_child="stop", prune=None).model.root.stopped == Stop.MIN_CHILD


def test_min_improvement_is_on_the_scale_of_the_whole_sample():
    frame = pd.DataFrame({"x": [1, 2] * 10, "y": list("ab") * 10})  # Gini falls from 0.5 to 0
    assert dtnb.cart(frame, "y", min_improvement=0.5).n_leaves == 2
    assert dtnb.cart(frame, "y", min_improvement=0.51).model.root.stopped == Stop.MIN_IMPROVEMENT


@pytest.mark.parametrize(
    ("y", "options", "reason"),
    [("ab", {"min_parent": 100}, Stop.MIN_PARENT), ("aa", {}, Stop.PURE), ("ab", {"max_depth": 0}, Stop.MAX_DEPTH)],
)
def test_a_bare_root_still_works_and_says_why(y, options, reason):
    frame = pd.DataFrame({"x": [1, 2] * 5, "y": list(y) * 5})
    tree = dtnb.cart(frame, "y", **options)
    assert tree.model.root.stopped == reason
    assert tree.predict(frame).tolist() == ["a"] * 10
    assert tree.gains().frame.shape[0] == 1 and tree.nodes.stopped[0] and "<svg" in tree.to_svg()


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_ninety_two_levels(classes):
    level = np.arange(920) % 92
    y = (level * 7 % 3 == 0) * 5.5 if not classes else np.array(list("abc"))[level * 7 % classes]
    frame = pd.DataFrame({"x": pd.Categorical(level), "y": y})
    tree = dtnb.cart(frame, "y")
    assert tree.n_leaves == max(classes, 2) and (tree.predict(frame) == frame.y).all()
    assert tree.model.info.approximated == (("x",) if classes == 3 else ())


def test_a_scale_target_far_from_zero_keeps_its_precision():
    frame = random_frame(3, target="scale")
    assert shape(dtnb.cart(frame.assign(y=frame.y + 1e9), "y")) == shape(dtnb.cart(frame, "y"))
    assert shape(dtnb.cart(frame.assign(y=frame.y * 1e-9), "y")) == shape(dtnb.cart(frame, "y"))


def test_equal_priors_are_weights_that_balance_the_classes():
    frame = random_frame(4, target="classes")
    balanced = frame.assign(w=1 / frame.y.map(frame.y.value_counts()))
    by_priors = dtnb.cart(frame, "y", priors="equal", prune="training", se=1)
    by_weights = dtnb.cart(balanced, "y", weight="w", prune="training", se=1)
    assert shape(by_priors) == shape(by_weights)
    pd.testing.assert_frame_equal(by_priors.predict_proba(frame), by_weights.predict_proba(frame))


def test_a_leaf_predicts_the_class_of_least_expected_cost():
    frame = pd.DataFrame({"x": [1, 2] * 5, "y": ["yes"] * 3 + ["no"] * 7})
    predicted = [dtnb.cart(frame, "y", costs={("yes", "no"): cost}, grow=False).predict(frame)[0] for cost in (2, 3)]
    assert predicted == ["no", "yes"]  # 3 x 2 < 7 < 3 x 3
