"""The confusion matrix, risk and ROC curve, against scikit-learn, hand calculations and simulation."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics

import dtnb
from tests.surveys import METHODS, PREDICTORS, random_frame

# Dawson (1995), as in R's `Titanic`: (died, survived) for boys, girls, men and women.
TITANIC = {
    "1st": [(0, 5), (0, 1), (118, 57), (4, 140)],
    "2nd": [(0, 11), (0, 13), (154, 14), (13, 80)],
    "3rd": [(35, 13), (17, 14), (387, 75), (89, 76)],
    "Crew": [(0, 0), (0, 0), (670, 192), (3, 20)],
}


def weighted(seed, rows, target):
    return random_frame(seed, rows, target).assign(w=np.random.default_rng(seed).lognormal(size=rows))


@pytest.mark.parametrize("grow", METHODS)
@pytest.mark.parametrize("on_training", [True, False])
def test_all_agree_with_scikit_learn_on_the_trees_own_predictions(grow, on_training):
    frame = weighted(3, 600, "classes")
    tree, rows = grow(frame[:300], "y", PREDICTORS, weight="w"), frame[:300] if on_training else frame[300:]
    data, predicted, w = None if on_training else rows, tree.predict(rows), {"sample_weight": rows.w}
    table = tree.confusion(data)
    assert_allclose(table.matrix, metrics.confusion_matrix(rows.y, predicted, **w))
    rates = metrics.precision_recall_fscore_support(rows.y, predicted, zero_division=np.nan, **w)[:3]
    assert_allclose(table.frame[["precision", "recall", "f1"]].T, rates)
    assert tree.risk(data).estimate == pytest.approx(1 - metrics.accuracy_score(rows.y, predicted, **w))
    assert table.accuracy == pytest.approx(1 - tree.risk(data).estimate)
    score = tree.predict_proba(rows)["b"].round(11)
    false, true, _ = metrics.roc_curve(rows.y == "b", score, drop_intermediate=False, **w)
    assert_allclose(tree.roc("b", data).frame[["specificity", "sensitivity"]].T, [1 - false[1:], true[1:]], atol=1e-12)
    assert tree.roc("b", data).auc == pytest.approx(metrics.roc_auc_score(rows.y == "b", score, **w))


def test_the_risk_of_a_scale_is_the_mean_squared_error():
    frame = random_frame(0, 500, "scale")
    tree, test = dtnb.cart(frame[:300], "y"), frame[300:]
    errors, risk = (test.y - tree.predict(test)) ** 2, tree.risk(test)
    assert_allclose([risk.estimate, risk.se], [errors.mean(), errors.std(ddof=0) / np.sqrt(200)])
    assert risk.frame.root_risk[1] == pytest.approx(((test.y - frame.y[:300].mean()) ** 2).mean())
    assert risk.frame.estimate[0] == tree.risk().estimate
    for table in (tree.confusion, tree.roc):
        with pytest.raises(dtnb.Error, match="is a scale"):
            table()


def test_risk_under_priors_and_costs(by_hand):
    assert by_hand(priors="equal").risk().estimate == pytest.approx((5 / 40 + 15 / 60) / 2)
    assert by_hand(costs={("no", "yes"): 2.5}).risk().estimate == pytest.approx((5 + 5 * 2.5 + 20) / 100)
    assert by_hand(costs={("no", "yes"): 2.5}).confusion().matrix.to_numpy().tolist() == [[55, 5], [25, 15]]


def test_the_standard_error_under_priors_is_that_of_a_stratified_sample(by_hand):
    tree = by_hand(priors="equal")
    assert tree.risk().se == pytest.approx(np.sqrt(5 / 40 * 35 / 40 / 40 + 15 / 60 * 45 / 60 / 60) / 2)
    assert tree.collapse(0).risk().se == 0  # one half in every sample


def test_the_standard_error_of_the_auc_is_delongs(by_hand):
    yes, no = np.repeat([0.1, 0.75, 2 / 3], [5, 15, 20]), np.repeat([0.1, 0.75, 2 / 3], [45, 5, 10])
    wins = (yes[:, None] > no) + (yes[:, None] == no) / 2
    roc = by_hand().roc("yes")
    assert_allclose([roc.auc, roc.se**2], [wins.mean(), wins.mean(axis=1).var() / 40 + wins.mean(axis=0).var() / 60])


def test_a_class_that_training_lacked_counts_as_wrong(by_hand):
    tree, test = by_hand(), pd.DataFrame({"x": list("ABBC"), "y": ["no", "yes", "maybe", "no"]})
    assert tree.confusion(test).matrix.to_numpy().tolist() == [[1, 1, 0], [0, 1, 0], [0, 1, 0]]
    assert_allclose(tree.confusion(test).frame.training_n, [60, 40, np.nan])
    assert tree.risk(test).estimate == 0.5
    assert tree.roc("yes", test).auc == pytest.approx(2.5 / 3)
    assert_allclose(tree.gains("yes", data=test, revenue=10, expense=1).frame.profit, [8, -1, -1])
    assert "never predicted: maybe" in repr(tree.rules(data=test))
    assert by_hand(priors="equal").gains("yes", by=2, data=test, priors=True).frame.cumulative_gain[1] == 1


@pytest.mark.parametrize("grow", [dtnb.cart, dtnb.c45, dtnb.chaid])
def test_cross_validation_repeats_growing_and_pruning(grow):
    frame, folds = weighted(5, 300, "binary"), np.arange(300) % 3
    trees = [grow(frame[folds != fold], "y", PREDICTORS, weight="w") for fold in range(3)]
    shares = pd.concat([tree.predict_proba(frame[folds == fold]) for fold, tree in enumerate(trees)]).sort_index()
    tree, cv = grow(frame, "y", PREDICTORS, weight="w"), {"cv": True, "folds": folds}
    expected = metrics.confusion_matrix(frame.y, shares.idxmax(axis=1), sample_weight=frame.w)
    assert_allclose(tree.confusion(**cv).matrix, expected)
    ranks = np.empty(300)
    for fold, grown in enumerate(trees):
        leaves = [(leaf.sums.shares[1], leaf.sums.weight) for leaf in grown.model.leaves if leaf.sums.n]
        weights = pd.DataFrame(leaves).astype(float).round(13).groupby(0)[1].sum()
        middles = (weights.cumsum() - weights / 2) / weights.sum()
        ranks[folds == fold] = np.interp(shares.yes[folds == fold], middles.index, middles)
    auc = metrics.roc_auc_score(frame.y, ranks.round(10), sample_weight=frame.w)
    assert tree.roc("yes", **cv).auc == pytest.approx(auc)
    assert tree.risk(**cv).subtitle.startswith("Cross-validated, 3 folds")


def test_cross_validation_sees_through_an_overgrown_tree():
    frame = random_frame(0, 400).assign(y=np.random.default_rng(1).choice(["no", "yes"], 400))
    risk = dtnb.cart(frame, "y", prune=None, min_child=1).risk(cv=True)
    assert risk.frame.estimate[0] < 0.05 and 0.42 < risk.estimate < 0.58


def test_the_titanic_as_counts_and_as_people():
    people = [("child", "male"), ("child", "female"), ("adult", "male"), ("adult", "female")]
    cells = [
        (resampler, *who, fate, n)
        for resampler, pairs in TITANIC.items()
        for who, pair in zip(people, pairs, strict=True)
        for fate, n in zip(["no", "yes"], pair, strict=True)
    ]
    table = pd.DataFrame(cells, columns=["deck", "age", "sex", "y", "n"])
    counted = dtnb.cart(table, "y", frequency="n").risk(cv=True)
    repeated = dtnb.cart(table.loc[table.index.repeat(table.n)].drop(columns="n"), "y").risk(cv=True)
    pd.testing.assert_frame_equal(counted.frame, repeated.frame)
    assert counted.frame.n[1] == 2201
    assert counted.estimate == pytest.approx(0.21, abs=0.01)


def test_what_cannot_be_cross_validated_is_refused():
    frame = random_frame(0)
    tree = dtnb.cart(frame, "y")
    for shaped in (tree.collapse(0), tree.subtree(2), dtnb.cart(frame, "y", grow=False)):
        with pytest.raises(dtnb.Error, match="holdout"):
            shaped.risk(cv=True)
    with pytest.raises(dtnb.Error, match="either"):
        tree.risk(frame, cv=True)


@pytest.mark.parametrize("weights", ["none", "by predictor", "by target"])
def test_intervals_on_test_data_cover_the_truth(weights):
    random, rates, names = np.random.default_rng(0), np.linspace(0.15, 0.8, 12), np.array(list("ABCDEFGHIJKL"))

    def draw():
        x, oversampled = random.integers(12, size=1500), random.random(1500) < 0.5
        y = random.random(1500) < (3 * rates[x] / (1 + 2 * rates[x]) if weights == "by target" else rates[x])
        w = {"none": 1.0, "by predictor": (1 + x) * np.where(oversampled, 1, 4.0), "by target": np.where(y, 1, 3.0)}
        return pd.DataFrame({"x": names[x], "y": y, "w": w[weights]})

    tree = dtnb.cart(draw(), "y", "x", weight="w", grow=False).split(0, "x", groups=[[name] for name in names])
    gains = pd.concat([tree.gains(True, data=draw()).frame for _ in range(120)])
    truth = rates[gains.node - 1]
    assert 0.93 <= ((gains.low <= truth) & (truth <= gains.high)).mean() <= 0.97


def test_cross_validation_does_not_rank_the_folds_backwards():
    """Each tree is a bare root that expects least of the fold with most. Pooled as they are, the AUC would be 1/4."""
    frame = pd.DataFrame({"x": 0.0, "y": list("aaab" + "abbb"), "fold": [0] * 4 + [1] * 4})
    tree = dtnb.cart(frame, "y", ["x"], prune=None)
    assert tree.roc("b", cv=True, folds="fold").auc == pytest.approx(0.5)
    assert tree.gains("b", by=2, cv=True, folds="fold").frame.rate.tolist() == pytest.approx([0.5, 0.5])


def test_the_cross_validated_auc_is_that_of_fresh_data():
    def wave(seed, rows):
        random = np.random.default_rng(seed)
        x = random.integers(4, size=rows)
        return pd.DataFrame({"x": x, "y": random.random(rows) < np.array([0.1, 0.4, 0.5, 0.8])[x]})

    fresh, trees = wave(0, 50_000), [dtnb.cart(wave(seed, 200), "y", prune=None) for seed in range(1, 61)]
    gaps = [tree.roc(True, cv=True).auc - tree.roc(True, data=fresh).auc for tree in trees]
    assert abs(np.mean(gaps)) < 0.015
