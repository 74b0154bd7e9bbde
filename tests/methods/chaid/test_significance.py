"""The tests of significance: their tails, their weighted forms, and how often noise passes them."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import dtnb
from dtnb.methods.chaid.tails import log_chi_square_tail, log_f_tail
from dtnb.model import Stop
from tests.methods.chaid.frames import figures, from_counts
from tests.surveys import PREDICTORS, random_frame, shape

RUNS = 1000


@pytest.mark.parametrize("df", [1.0, 1.37, 2.0, 3.0, 9.0, 63.5, 4000.0])
def test_tails_are_scipy_s(df):
    for p in (0.999999, 0.9, 0.5, 0.3, 0.05, 1e-5, 1e-40, 1e-250):
        x = stats.chi2.isf(p, df)
        assert log_chi_square_tail(x, df) == pytest.approx(math.log(p), rel=1e-7)
        for df2 in (0.4, 1.0, 7.5, 300.0, 1e6):
            if (expected := stats.f.sf(x / df, df, df2)) > 1e-300:
                assert log_f_tail(x / df, df, df2) == pytest.approx(math.log(expected), rel=1e-6, abs=1e-9)


def test_tails_go_on_where_p_underflows():
    assert log_chi_square_tail(1e5, 1.0) == pytest.approx(math.log(2) + stats.norm.logsf(math.sqrt(1e5)), rel=1e-12)
    assert log_chi_square_tail(1e5, 4.0) == pytest.approx(-5e4 + math.log(1 + 5e4), rel=1e-12)
    assert log_f_tail(1e4, 2.0, 5e4) == pytest.approx(-2.5e4 * math.log(1 + 2e4 / 5e4), rel=1e-10)


def test_the_stronger_of_two_underflowing_predictors_wins():
    y = np.arange(40_000) % 2
    weaker, stronger = (np.where(np.arange(len(y)) < spoilt, 1 - y, y) for spoilt in (2000, 1990))
    frame = pd.DataFrame({"weaker": weaker, "stronger": stronger, "y": y}).astype("category")
    tree = dtnb.chaid(frame, "y", max_depth=1)
    assert math.exp(figures(tree)["log_p"]) == 0
    assert tree.model.root.split.variable.name == "stronger"


@pytest.mark.parametrize(
    ("target", "statistic"), [("classes", "pearson"), ("binary", "likelihood"), ("scale", "pearson")]
)
def test_equal_weights_give_the_classical_tests(target, statistic):
    frame = random_frame(3, 600, target)
    plain = dtnb.chaid(frame, "y", PREDICTORS, statistic=statistic)
    weighted = dtnb.chaid(frame.assign(w=0.37), "y", PREDICTORS, statistic=statistic, weight="w")
    assert plain.n_leaves > 3 and shape(plain) == shape(weighted)
    assert figures(weighted) == pytest.approx(figures(plain), nan_ok=True)


@pytest.mark.parametrize("seed", range(6))
def test_rao_scott_agrees_with_its_definition_by_matrices(seed):
    random = np.random.default_rng(seed)
    x, y = random.integers(4, size=900), random.choice(3, 900, p=[0.5, 0.3, 0.2])
    w = random.lognormal(0, 0.6, 900) * (1 + 3 * (x == 0)) * (1 + (y == 1))
    cells, squares = (pd.crosstab(x, y, w**power, aggfunc="sum").to_numpy() for power in (1, 2))
    rows, columns = cells.sum(axis=1) / w.sum(), cells.sum(axis=0) / w.sum()
    independent = np.outer(rows, columns).ravel()
    residual = np.kron(np.eye(4) - rows[:, None], np.eye(3) - columns[:, None]) / np.sqrt(independent)[:, None]
    effects = np.linalg.eigvalsh(residual @ np.diag(independent * (squares / cells).ravel()) @ residual.T)
    frame = pd.DataFrame({"x": pd.Categorical(x), "y": pd.Categorical(y), "w": w})
    found = figures(dtnb.chaid(frame, "y", "x", weight="w", alpha_merge=1, alpha_split=1, max_depth=1))
    assert found["df"] == pytest.approx(effects.sum() ** 2 / (effects**2).sum())
    by_row, by_column = (squares.sum(axis=axis) / cells.sum(axis=axis) for axis in (1, 0))
    by_margins = (1 - rows) @ by_row * ((1 - columns) @ by_column) / (squares.sum() / w.sum())
    pearson = stats.chi2_contingency(cells)[0]
    assert found["statistic"] == pytest.approx(pearson * found["df"] / max(effects.sum(), by_margins))


def test_groups_with_no_spread_inside_them_are_split():
    frame = pd.DataFrame({"x": list("abc") * 30, "y": [0.1, 0.7, 0.1] * 30})
    tree = dtnb.chaid(dtnb.Survey(frame).declare("y", measure="scale"), "y")
    assert tree.predict(frame).tolist() == pytest.approx(frame.y.tolist())
    assert tree.n_leaves == 2 and math.isfinite(figures(tree)["log_p"])


def test_a_split_stated_by_hand_is_tested_without_a_factor():
    frame = from_counts({"a": (30, 20), "b": (25, 25), "c": (10, 40)})
    found = figures(dtnb.chaid(frame, "y", grow=False).split(0, "x", groups=[["a"], ["b", "c"]]))
    expected = stats.chi2_contingency([[30, 20], [35, 65]], correction=False)
    assert (found["statistic"], found["df"], math.exp(found["log_p"])) == pytest.approx((expected[0], 1, expected[1]))


def false_splits(predictor, weights, target="binary", rows=500, **options):
    """The share of seeded runs that split on noise. Each run is one child of a split on the run's number."""
    random = np.random.default_rng(0)
    run, n = np.arange(RUNS).repeat(rows), RUNS * rows
    x = (random.random(n) < 0.1).astype(int) if predictor == "yes/no" else random.integers(10, size=n)
    y = random.normal(size=n) if target == "scale" else random.choice(3, n, p=[0.5, 0.3, 0.2])
    y = y % 2 if target == "binary" else y
    w = {
        "none": np.ones(n),
        "log-normal": random.lognormal(0, 1, n),
        "by predictor": 1 + 3.0 * (x == 1),
        "by target": 1 + 3.0 * (y > 0),
    }[weights]
    frame = pd.DataFrame({"run": pd.Categorical(run), "x": pd.Categorical(x, ordered=predictor == "ordinal"), "w": w})
    frame["y"] = y if target == "scale" else pd.Categorical(y)
    root = dtnb.chaid(frame, "y", ["x", "run"], weight=weights != "none" and "w", min_child=25, grow=False, **options)
    tree = root.split(0, "run", groups=range(RUNS)).grow(levels=1)
    stops = tree.model.arrays.stop[1 : RUNS + 1]
    assert set(stops.tolist()) <= {Stop.SPLIT, Stop.NOT_SIGNIFICANT, Stop.NO_SPLIT}
    return np.mean(stops == Stop.SPLIT)


@pytest.mark.parametrize("target", ["binary", "classes", "scale"])
@pytest.mark.parametrize("weights", ["none", "log-normal"])
@pytest.mark.parametrize("predictor", ["nominal", "ordinal"])
def test_noise_of_ten_levels_is_seldom_split(predictor, weights, target):
    assert false_splits(predictor, weights, target) <= 0.07


@pytest.mark.parametrize("target", ["binary", "classes", "scale"])
@pytest.mark.parametrize("weights", ["none", "log-normal", "by predictor", "by target"])
def test_yes_no_noise_is_split_about_one_time_in_twenty(weights, target):
    assert 0.025 <= false_splits("yes/no", weights, target) <= 0.07


def test_without_bonferroni_noise_is_often_split():
    assert false_splits("nominal", "none", bonferroni=False) > 0.5
