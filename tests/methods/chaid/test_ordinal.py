"""An ordinal target, by the row-effects test."""

import json
import math

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special

import dtnb
from tests.methods.chaid.frames import figures
from tests.surveys import shape

STEPS = ["Very dissatisfied", "Dissatisfied", "Neither satisfied nor dissatisfied", "Satisfied", "Very satisfied"]
TABLE = np.array([[30, 22, 18, 9, 4], [14, 25, 30, 21, 12], [3, 0, 19, 28, 40]])


def from_table(table):
    x, y = np.indices(np.shape(table)).reshape(2, -1)
    return pd.DataFrame({"x": pd.Categorical(x), "y": pd.Categorical(y, ordered=True), "n": np.ravel(table)})


def of_all_rows(frame, **options):
    root = dtnb.chaid(frame, "y", "x", frequency="n", grow=False, **options)
    return figures(root.split(0, "x", groups=list(frame.x.cat.categories)))


def by_optimiser(table, scores):
    """Twice the gain in log-likelihood over independence, from a general optimiser."""

    def loss(parameters):
        logits = parameters[: len(scores)] + np.outer(parameters[len(scores) :], scores)
        return -(table * special.log_softmax(logits, axis=1)).sum()

    best = optimize.minimize(loss, np.zeros(sum(table.shape)), tol=1e-9).fun
    return 2 * (-best - special.xlogy(table, table.sum(axis=0) / table.sum()).sum())


def trend(seed, rows=800, slope=0.5):
    random = np.random.default_rng(seed)
    x, age = random.integers(4, size=rows), random.integers(18, 80, rows)
    y = np.digitize(slope * (x > 1) + slope * (age - 50) / 20 + random.normal(size=rows), [-1, -0.2, 0.5, 1.3])
    return pd.DataFrame({"x": pd.Categorical(x), "age": age, "y": pd.Categorical.from_codes(y, STEPS, ordered=True)})


def test_the_statistics_are_those_of_r_s_glm(shared):
    cases = json.loads((shared / "reference/ordinal-chaid.json").read_text())
    assert len(cases) == 5
    for case in cases:
        frame = from_table(case["table"])
        searched = dtnb.chaid(frame, "y", "x", frequency="n", alpha_merge=1, alpha_split=1, min_child=1, max_depth=1)
        for found in (of_all_rows(frame), figures(searched)):
            assert (found["statistic"], found["df"]) == pytest.approx((case["H2"], case["df"]), rel=1e-8)
            assert found["log_p"] == pytest.approx(math.log(case["p"]), rel=1e-7)


@pytest.mark.parametrize("scores", [None, [0, 1, 2, 10, 11], {4: -3, 3: 0, 2: 0, 1: 0.5, 0: 7}])
def test_the_statistic_is_the_greatest_likelihood_under_the_scores(scores):
    listed = [scores[step] for step in range(5)] if scores else [1, 2, 3, 4, 5]
    found = of_all_rows(from_table(TABLE), scores=scores)
    assert (found["statistic"], found["df"]) == pytest.approx((by_optimiser(TABLE, listed), 2), rel=1e-7)


def test_a_step_that_no_one_gave_keeps_its_place():
    table = TABLE * [1, 0, 1, 1, 1]
    assert of_all_rows(from_table(table))["statistic"] == pytest.approx(
        by_optimiser(TABLE[:, [0, 2, 3, 4]], [1, 3, 4, 5])
    )


def test_groups_that_do_not_overlap_reach_the_limit():
    assert of_all_rows(from_table([[20, 10, 0, 0], [0, 0, 15, 15]]))["statistic"] == pytest.approx(
        120 * math.log(2), rel=0.01
    )


def test_pearson_ignores_the_order():
    frame = from_table(TABLE)
    assert of_all_rows(frame, statistic="pearson") == pytest.approx(
        of_all_rows(frame.assign(y=frame.y.cat.as_unordered())), nan_ok=True
    )


@pytest.mark.parametrize("options", [{}, {"exhaustive": True}, {"resplit": True}])
def test_equal_weights_change_nothing(options):
    plain, weighted = (dtnb.chaid(trend(0).assign(w=0.3), "y", ["x", "age"], weight=w, **options) for w in (False, "w"))
    assert plain.n_leaves > 2 and shape(plain) == shape(weighted)
    assert figures(plain) == pytest.approx(figures(weighted), nan_ok=True)


@pytest.mark.parametrize("weights", [0, 1])
def test_noise_passes_one_time_in_twenty_and_a_trend_more_often_than_by_chi_square(weights):
    def share_split(slope, **options):
        frame = trend(1, 600 * 150, slope).assign(run=pd.Categorical(np.arange(600).repeat(150)))
        frame = frame.assign(
            x=frame.x.cat.codes > 1, w=np.random.default_rng(2).lognormal(0, 0.6 * weights, len(frame))
        )
        root = dtnb.chaid(frame, "y", ["x", "run"], weight="w", min_child=20, grow=False, **options)
        return (root.split(0, "run", groups=range(600)).grow(levels=1).n_leaves - 600) / 600

    assert 0.025 <= share_split(0) <= 0.075
    assert share_split(0.4) > share_split(0.4, statistic="pearson") + 0.1


def test_answers_off_the_scale_choose_no_split_but_count_in_the_rates():
    frame = trend(3)
    unsure = (frame.x == 0) & (np.arange(len(frame)) % 2 == 0) | (frame.age > 75)
    answers = frame.y.cat.add_categories("Don't know").mask(unsure, "Don't know")
    tree, without = dtnb.chaid(frame.assign(y=answers), "y"), dtnb.chaid(frame[~unsure], "y")
    assert tree.model.target.off_scale == ("Don't know",)
    assert tree.n_leaves > 4 and tree.nodes.condition.equals(without.nodes.condition)
    assert figures(tree) == pytest.approx(figures(without), nan_ok=True)
    assert tree.gains("Very satisfied").frame.cumulative_rate.iloc[-1] == pytest.approx((answers == STEPS[-1]).mean())
    with pytest.raises(dtnb.Error, match="off the scale"):
        dtnb.chaid(frame.assign(y=answers), "y", scores=dict(zip([*STEPS, "Don't know"], range(6), strict=True)))


def test_scores_are_saved_and_give_the_mean_score(tmp_path):
    frame, scores = trend(4), dict(zip(STEPS, [0, 25, 50, 90, 100], strict=True))
    tree = dtnb.chaid(frame, "y", scores=scores)
    tree.save(tmp_path / "tree.json")
    loaded = dtnb.load(tmp_path / "tree.json")
    assert loaded.attach(frame).collapse(0).grow() == tree.collapse(0).grow()
    means = frame.y.map(scores).astype(float).groupby(tree.apply(frame)).mean()
    assert loaded.gains().frame.set_index("node").mean_score.to_dict() == pytest.approx(means.to_dict())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scores": [1, 2]}, "a number for each"),
        ({"scores": {"Satisfied": 1}}, "score of 'Very dissatisfied'"),
        ({"scores": [1] * 5}, "all the same"),
        ({"scores": [1, 2, 3, 4, "five"]}, "score of 'Very satisfied'"),
        ({"scores": range(5), "statistic": "pearson"}, "leave statistic out"),
    ],
)
def test_mistakes(options, message):
    with pytest.raises(dtnb.Error, match=message):
        dtnb.chaid(trend(0, 50), "y", **options)
