"""Expected rates: that they come true, add up, and need only what a saved tree keeps."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import dtnb
from dtnb.analysis.chance import evidence
from dtnb.analysis.expected import could_be_chance, training_sums
from tests.surveys import METHODS, PREDICTORS, random_frame

unpruned = partial(dtnb.cart, prune=None, max_depth=3)


def weak(seed, rows=800, strength=0.22):
    """Answers to 24 questions, most of which matter a little, and each row's true chance of a yes."""
    random = np.random.default_rng(seed)
    answers = random.integers(4, size=(24, rows))
    chance = 1 / (1 + np.exp(-strength * (0.88 ** np.arange(24)) @ (answers - 1.5) * 1.5))
    frame = pd.DataFrame({f"q{i}": pd.Categorical(column, ordered=i % 2 == 0) for i, column in enumerate(answers)})
    return frame.assign(y=np.where(random.random(rows) < chance, "yes", "no")), chance


def table(**counts):
    rows = [(x, y) for x, (yes, no) in counts.items() for y in ["yes"] * yes + ["no"] * no]
    return pd.DataFrame(rows, columns=["x", "y"])


@pytest.mark.parametrize("grow", [dtnb.chaid, unpruned, dtnb.c50], ids=["chaid", "unpruned", "c50"])
def test_the_top_segment_holds_what_was_expected_and_not_what_was_seen(grow):
    population, chance = weak(0, 8000)
    population, found = dtnb.Survey(population), []
    for seed in range(1, 31):
        tree = grow(weak(seed)[0], "y")
        gains = tree.gains("yes").frame
        truth = pd.Series(chance).groupby(tree.apply(population)).mean().reindex(gains.node).to_numpy()
        covered = (gains.low <= truth) & (truth <= gains.high)
        found.append([covered.mean(), covered[0], gains.expected[0] - truth[0], gains.rate[0] - truth[0]])
    covered, top_covered, bias, flattery = np.mean(found, axis=0)
    assert covered >= 0.92 and top_covered >= 0.9
    assert flattery > 0.05 and abs(bias) < min(0.05, flattery / 2)  # 30 samples know the bias to about 0.015


@pytest.mark.parametrize("grow", [*METHODS, partial(dtnb.cart, prune=None, min_child=1)])
def test_expected_shares_are_shares_and_add_up_to_their_parents(grow):
    frame = random_frame(1, 400, "classes").assign(w=np.random.default_rng(0).lognormal(size=400))
    tree = grow(frame, "y", PREDICTORS, weight="w")
    arrays, sums = tree.model.arrays, training_sums(tree.model)
    assert (sums.expected >= 0).all() and not np.allclose(sums.expected, sums.counts, rtol=1e-3)
    assert_allclose(sums.expected.sum(axis=1), sums.weight)
    children = sums[1:].pooled(arrays.parent[1:], len(arrays))
    assert_allclose(children.expected[~arrays.is_leaf], sums.expected[~arrays.is_leaf], atol=1e-8)
    for by in ("node", 7):
        gains = tree.gains("a", by=by).frame
        assert gains.cumulative_expected.iloc[-1] == pytest.approx(gains.cumulative_rate.iloc[-1], abs=0.01)
        assert gains.cumulative_gain.iloc[-1] == pytest.approx(1)
        assert ((gains.low <= gains.expected + 1e-12) & (gains.expected <= gains.high + 1e-12)).all()


def test_gain_lift_and_profit_follow_the_expected_rate():
    gains = unpruned(weak(1)[0], "y").gains("yes", revenue=10, expense=4).frame
    overall = gains.hits.sum() / 800
    assert gains.expected.is_monotonic_decreasing
    assert_allclose(gains[["lift", "observed_lift"]], gains[["expected", "rate"]] / overall)
    assert_allclose(gains.gain, gains.lift * gains.share)
    assert_allclose(gains[["profit", "observed_profit"]], (10 * gains[["expected", "rate"]] - 4).mul(gains.n, axis=0))
    assert_allclose(gains.se, np.sqrt(gains.rate * (1 - gains.rate) / gains.n))


def test_stated_splits_and_test_data_are_not_corrected():
    frame = weak(2)[0]
    stated = dtnb.chaid(frame, "y", grow=False).split(0, "q0", at=[1])
    searched = stated.split(1)
    tiny = dtnb.cart(table(A=(3, 0), B=(20, 27), C=(9, 41)), "y", grow=False).split(0, "x", groups=list("ABC"))
    for gains in (stated.gains(), searched.gains(data=weak(3)[0]), searched.collapse(1).gains(), tiny.gains()):
        assert_allclose(gains.frame.expected, gains.frame.rate)
    gains = searched.gains().frame.set_index("node")
    assert gains.expected[2] == pytest.approx(gains.rate[2])
    assert np.ptp(gains.expected[[3, 4]]) < 0.9 * np.ptp(gains.rate[[3, 4]])
    pd.testing.assert_frame_equal(searched.gains(data=frame).frame, searched.gains().frame)


def test_a_decisive_split_is_left_as_it_is():
    gains = dtnb.cart(table(A=(900, 100), B=(200, 800)), "y").gains("yes")
    assert_allclose(gains.frame.expected, [0.9, 0.2], atol=1e-5)
    assert "Expected" not in gains.to_text()


def test_eight_people_at_100_per_cent_are_no_finding():
    random = np.random.default_rng(0)
    frame = table(A=(8, 0), B=(380, 230)).assign(**{f"q{i}": random.random(618) < 0.5 for i in range(20)})
    tree = dtnb.cart(frame, "y", grow=False).split(0, "x")
    top = tree.gains("yes").frame.iloc[0]
    assert top.rate == 1 and top.expected < 0.7 and top.low < 388 / 618
    assert could_be_chance(tree.model).tolist() == [True, False, False]


def test_a_small_segment_far_beyond_chance_keeps_its_rate():
    frame = table(A=(29, 1), B=(190, 580)).assign(**{f"q{i}": np.arange(800) % (i + 2) for i in range(10)})
    top = dtnb.cart(frame, "y", grow=False).split(0, "x").gains("yes").frame.iloc[0]
    assert top.n == 30 and top.expected > 0.9


def test_a_large_segment_without_a_case_may_truly_have_none():
    gains = dtnb.cart(table(A=(0, 500), B=(25, 275)), "y", grow=False).split(0, "x").gains("yes").frame
    assert gains.expected[1] > 0 and gains.low[1] == 0


@pytest.mark.parametrize("others", [0, 9])
def test_the_mark_of_chance_allows_for_the_number_of_predictors(others):
    frame = table(A=(60, 40), B=(43, 57)).assign(**{f"q{i}": np.arange(200) % (i + 2) for i in range(others)})
    model = dtnb.cart(frame, "y", grow=False).split(0, "x").model
    plain = stats.chi2_contingency([[60, 40], [43, 57]], correction=False, lambda_="log-likelihood").pvalue
    assert evidence(model, model.arrays.sums[1:], model.arrays.parent[1:]).p[0] == pytest.approx((others + 1) * plain)
    assert could_be_chance(model)[0] == bool(others)


def test_splits_of_noise_are_marked():
    marks = [could_be_chance(unpruned(weak(seed, 400, strength=0)[0], "y").model)[0] for seed in range(60)]
    assert np.mean(marks) >= 0.9


def test_what_is_shown_does_not_depend_on_what_is_withheld():
    def shown(few, cover):
        frame = table(A=few, B=cover, C=(60, 30), D=(20, 70)).assign(other=lambda frame: frame.index % 2)
        gains = dtnb.id3(frame, "y", ["x", "other"], max_depth=1).gains("yes").frame
        return gains[gains.n == 90][["expected", "low", "high"]]

    pd.testing.assert_frame_equal(shown((3, 0), (10, 20)), shown((0, 3), (13, 17)))


@pytest.mark.parametrize("target", ["classes", "scale"])
def test_a_loaded_tree_and_a_database_tree_expect_the_same(tmp_path, target):
    duckdb, frame = pytest.importorskip("duckdb"), weak(4)[0].iloc[:, -7:].astype({"y": object})
    frame = frame.astype(dict.fromkeys(frame.columns[:-1], int))
    frame = frame.assign(y=frame.q18 / 4 + np.random.default_rng(0).normal(size=800)) if target == "scale" else frame
    tree = unpruned(frame, "y")
    tree.save(tmp_path / "tree.json")
    assert not np.allclose(tree.gains().frame.expected, tree.gains().frame.get("rate", 0))
    for other in (dtnb.load(tmp_path / "tree.json"), unpruned(duckdb.from_df(frame), "y")):
        assert_allclose(*(each.gains().frame[["expected", "low", "high"]] for each in (tree, other)))


def test_an_unchanged_wave_seldom_drifts_and_a_moved_segment_does():
    alarms, found = [], []
    for seed in range(20):
        tree, wave = dtnb.chaid(weak(seed, 1200)[0], "y"), weak(100 + seed, 1200)[0]
        same = tree.score(wave, focus="yes").drift.frame
        alarms.append(same.filter(like="_drifted").any(axis=None))
        segment = same.iloc[(same.n - 200).abs().argmin()]
        inside = wave.index[(tree.apply(wave) == segment.segment) & (wave.y == ("no" if segment.rate < 0.5 else "yes"))]
        moved = wave.y.mask(wave.index.isin(inside[: round(0.2 * segment.n)]), "yes" if segment.rate < 0.5 else "no")
        found.append(tree.score(wave.assign(y=moved), focus="yes").drift.frame.rate_drifted[segment.name])
    assert np.mean(alarms) <= 0.1 and np.mean(found) > 0.5
