"""Gains, against hand calculations and against sorting the rows."""

import shutil

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import dtnb
from tests.surveys import METHODS, PREDICTORS, random_frame


def test_by_node(by_hand):
    gains = by_hand().gains("yes").frame
    assert gains.node.tolist() == [2, 3, 1]
    assert_allclose(gains[["n", "hits", "rate", "gain", "lift"]].iloc[0], [20, 15, 0.75, 0.375, 1.875])
    assert_allclose(gains.cumulative_share, [0.2, 0.5, 1])
    assert_allclose(gains.cumulative_gain, [0.375, 0.875, 1])
    assert_allclose(gains.cumulative_lift, [1.875, 1.75, 1])
    assert_allclose(gains[["low", "high"]].iloc[0], [0.53130, 0.88814], atol=1e-5)  # Wilson, 15 of 20
    assert gains.small_base.tolist() == [True, False, False]


def test_a_quantile_takes_its_part_of_a_segment(by_hand):
    gains = by_hand().gains("yes", by="quartile").frame
    assert_allclose(gains.hits, [15 + 5 * 2 / 3, 25 * 2 / 3, 2.5, 2.5])
    assert_allclose(gains.cumulative_n, [25, 50, 75, 100])
    assert_allclose(gains.effective_n[1:], [30, 50, 50])
    assert_allclose(gains[["low", "high"]].iloc[3], by_hand().gains("yes").frame[["low", "high"]].iloc[2].astype(float))


def test_profit_and_roi(by_hand):
    gains = by_hand().gains(revenue={"yes": 10}, expense={"yes": 3, "no": 2}).frame
    assert_allclose(gains.profit, [15 * 7 - 10, 20 * 7 - 20, 35 - 90])
    assert_allclose(gains.roi, [95 / 55, 120 / 80, -55 / 105])
    assert_allclose(gains.cumulative_mean_profit, [95 / 20, 215 / 50, 160 / 100])
    assert_allclose(by_hand().gains("yes", revenue=10, expense=2).frame.profit, [110, 140, -50])


def test_with_no_focus_the_most_profitable_come_first(by_hand):
    assert by_hand().gains(revenue={"no": 5}).frame.node.tolist() == [1, 3, 2]
    assert by_hand().gains("yes", revenue={"no": 5}).frame.node.tolist() == [2, 3, 1]


def test_test_data_keeps_the_training_order_and_may_miss_a_leaf(by_hand, rows):
    table = by_hand().gains("yes", data=rows(A=(9, 1), B=(2, 8)))
    assert table.subtitle.startswith("Test data")
    assert table.frame.node.tolist() == [2, 3, 1]
    assert_allclose(table.frame[["n", "rate", "training_rate"]], [[10, 0.2, 0.75], [0, np.nan, 2 / 3], [10, 0.9, 0.1]])
    assert_allclose(by_hand().gains("yes", by=2, data=rows(A=(9, 1), B=(2, 8))).frame.rate, [0.2, 0.9])


def test_the_training_data_is_never_called_test_data(by_hand, rows):
    assert by_hand().gains(data=rows(C=(20, 10), A=(5, 45), B=(15, 5))).subtitle.startswith("Training data")


def test_a_segment_with_no_case_of_a_heavy_class_keeps_a_wide_interval(by_hand, rows):
    frame = rows(A=(0, 50), B=(15, 5), C=(20, 10))
    tree = by_hand(frame.assign(w=np.where(frame.y == "yes", 10, 1.0)), weight="w")
    high = 1.96**2 / (5 + 1.96**2)  # Wilson, for none of the 5 yeses that would weigh as much as these 50
    assert tree.gains("yes").frame.high.iloc[-1] == pytest.approx(high, abs=1e-4)
    assert tree.rules("no").frame.low[0] == pytest.approx(1 - high, abs=1e-4)


def test_priors(by_hand):
    tree = by_hand(priors={"yes": 0.1, "no": 0.9})
    in_b = 0.1 * 15 / 40 / (0.1 * 15 / 40 + 0.9 * 5 / 60)
    assert tree.predict_proba(pd.DataFrame({"x": ["B"]})).yes[0] == pytest.approx(in_b)
    assert_allclose(tree.gains("yes").frame.loc[0, ["rate", "rate_under_priors"]].tolist(), [0.75, in_b])
    weighted = tree.gains("yes", priors=True).frame
    assert_allclose([weighted.rate[0], weighted.lift[0], weighted.n[0]], [in_b, in_b / 0.1, 20])


def test_a_scale_target_has_means():
    frame = pd.DataFrame({"x": list("AABB"), "y": [1.5, 2.5, 5.0, 7.0]})
    tree = dtnb.cart(frame, "y", "x", grow=False).split(0, "x", groups=[["A"], ["B"]])
    assert_allclose(tree.gains().frame[["mean", "sd", "gain", "lift"]], [[6, 1, 0.75, 1.5], [2, 0.5, 0.25, 0.5]])
    below_zero = dtnb.cart(frame.assign(y=frame.y - 3), "y", "x", grow=False).split(0, "x").gains()
    assert below_zero.frame[["gain", "lift"]].isna().all(axis=None)
    assert list(below_zero.charts) == ["mean"]


@pytest.mark.parametrize("grow", METHODS)
@pytest.mark.parametrize("seed", range(2))
def test_quantiles_agree_with_sorting_the_rows_by_predict_proba(grow, seed):
    frame = random_frame(seed, 600, "classes").assign(w=np.random.default_rng(seed).lognormal(size=600))
    tree, test = grow(frame[:300], "y", PREDICTORS, weight="w"), frame[300:]
    score = tree.predict_proba(test)["a"].round(11)
    ranked = test.assign(hit=test.w * (test.y == "a")).groupby(-score)[["w", "hit"]].sum().cumsum()
    expected = np.interp(np.arange(1, 8) / 7 * test.w.sum(), [0, *ranked.w], [0, *ranked.hit])
    gains = tree.gains("a", by=7, data=test).frame
    assert_allclose(gains.cumulative_hits, expected)
    assert_allclose(gains.hits.cumsum(), expected)
    assert gains.n.sum() == pytest.approx(300)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "decil"}, "Did you mean 'decile'"),
        ({"by": 0}, "whole number from 1"),
        ({"focus": "yess"}, "Did you mean 'yes'"),
        ({"focus": pd.DataFrame({"x": ["A"]})}, "goes in data="),
        ({"revenu": 3}, "Did you mean 'revenue'"),
        ({"revenue": {"yes": "ten"}}, "revenue of 'yes'"),
        ({"priors": True}, "grown with none"),
        ({"cv": True}, "holdout"),
        ({"folds": 5}, "cv=True"),
    ],
)
def test_mistakes(by_hand, options, message):
    with pytest.raises(dtnb.Error, match=message):
        by_hand().gains(**options)


def test_a_focus_of_several_answers_is_their_union():
    frame = random_frame(0, 400, "classes")
    tree = dtnb.chaid(frame, "y", PREDICTORS)
    table, inside = tree.gains(["b", "a"], revenue=2), frame.y.isin(["a", "b"])
    gains = table.frame.set_index("node")
    assert gains.rate.to_dict() == pytest.approx(inside.groupby(tree.apply(frame)).mean().to_dict())
    assert_allclose(gains.expected, sum(tree.gains(one).frame.set_index("node").expected for one in "ab")[gains.index])
    assert gains.observed_profit.sum() == pytest.approx(2 * inside.sum())
    assert table.title.endswith("a / b")
    assert tree.roc(["a", "b"]).auc == pytest.approx(tree.roc(["c", "d"]).auc)
    assert tree.score(frame, focus=["a", "b"]).drift.frame.rate.tolist() == pytest.approx(
        gains.rate.sort_index().tolist()
    )


def test_leaves_of_one_name_are_one_segment(by_hand, rows):
    tree = by_hand().name(1, "Ends").name(3, "Ends")
    gains = tree.gains("yes").frame
    assert gains[["node", "name", "n", "hits"]].to_numpy().tolist() == [[2, "", 20, 15], [1, "Ends", 80, 25]]
    assert "A" in gains.segment[1] and "C" in gains.segment[1]
    drift = tree.score(rows(A=(5, 5), B=(1, 9), C=(10, 20))).drift.frame
    assert drift[["segment", "who", "n", "rate"]].iloc[0].tolist() == [1, "Ends", 40, 15 / 40]


def test_a_withheld_leaf_cannot_be_found_by_subtraction(by_hand, rows):
    gains = by_hand(rows(A=(30, 20), B=(3, 0), C=(7, 40))).gains("yes").withheld().frame
    assert gains[["n", "hits", "cumulative_n"]].to_numpy().tolist() == [[50, 30, 50], [50, 10, 100]]


def test_the_table_fits_a_notebook_with_its_profit_columns():
    chromium = shutil.which("chromium") or pytest.skip("Chromium is not installed")
    training, test = dtnb.example("cable_tv").assign(w=1250.5).weighted("w").holdout()
    tree, money = dtnb.chaid(training, "NEWSCHAN"), {"revenue": 30, "expense": 10}
    tables = [
        tree.gains(**money),
        tree.gains(data=test, **money),
        tree.gains(by="decile", data=test, lang="zh", **money),
    ]
    assert all({"profit", "cumulative_profit", "roi"} <= {column.key for column in table.columns} for table in tables)
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page(viewport={"width": 930, "height": 768})
        page.set_content("".join(table.to_html() for table in [*tables, tree.score(test).drift]))
        assert page.evaluate("[...document.querySelectorAll('.scroll')].map(box => box.scrollWidth)") == [914] * 4
