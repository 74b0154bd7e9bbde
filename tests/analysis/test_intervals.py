"""The 95% intervals: against formulas worked by hand, and in simulations with known rates."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import dtnb
from dtnb.analysis.rates import estimate, is_small
from dtnb.model import Moments

SHARES = np.array([0.06, 0.06, 0.08, 0.1, 0.1, 0.15, 0.2, 0.25])
RATES = np.array([0.2, 0.6, 0.08, 0.9, 0.35, 0.75, 0.47, 0.13])


def sums_of(y, w):
    return Moments(np.array([[(w**power)[y == side].sum() for side in (0, 1)] for power in range(3)]))


def wilson(rate, n):
    z = stats.norm.isf(0.025)
    return sorted(np.roots([1 + z**2 / n, -2 * rate - z**2 / n, rate**2]))


@pytest.mark.parametrize("hits", [0, 1, 17, 40])
@pytest.mark.parametrize("weight", [1, 0.3])
def test_with_equal_weights_it_is_wilson_s(hits, weight):
    sums = sums_of(np.arange(40) < hits, np.full(40, weight, float))
    assert estimate(sums, 1, sums)[1:] == pytest.approx(tuple(stats.binomtest(hits, 40).proportion_ci(method="wilson")))


def test_with_weights_it_is_wilson_s_on_the_linearised_n():
    random = np.random.default_rng(0)
    y = random.random(400) < 0.5
    w = random.lognormal(0, 0.5, 400) * np.where(y, 0.25, 1)
    rate = np.average(y, weights=w)
    n = rate * (1 - rate) / ((w * (y - rate) / w.sum()) ** 2).sum()
    assert estimate(sums_of(y, w), 1) == pytest.approx((rate, *wilson(rate, n)))


def test_a_group_without_a_heavy_class_allows_for_its_weight():
    y, w = np.arange(100) < 20, np.where(np.arange(100) < 20, 4.0, 1.0)
    assert estimate(sums_of(y[40:], w[40:]), 1, sums_of(y, w)) == pytest.approx((0, *wilson(0, 60 / 4)))


def test_a_mean_has_student_s_interval():
    y = np.random.default_rng(0).normal(5, 2, 12)
    sums = Moments(np.tile([((y - 4) ** power).sum() for power in range(5)], (3, 1)), centre=4.0)
    assert estimate(sums, None)[1:] == pytest.approx(tuple(stats.ttest_1samp(y, 0).confidence_interval()))


def test_a_base_is_small_by_its_effective_cases():
    y = np.arange(40) % 2
    assert not is_small(sums_of(y, np.full(40, 0.01)))
    assert is_small(sums_of(y, np.where(np.arange(40) < 4, 9.0, 1.0)))


def draw(random, rows, design, is_scale):
    """Cases are sampled with odds of 1 / weight, so that the weights restore the population."""
    x = random.choice(len(SHARES), 12 * rows, p=SHARES)
    y = random.normal(RATES[x] * 5) if is_scale else random.random(len(x)) < RATES[x]
    high, other = y > (2 if is_scale else 0), random.random(len(x))
    w = {
        "none": np.ones(len(x)),
        "by predictor": np.where(x % 2, 3.0, 1.0) * np.where(other < 0.1, 4, 1),
        "target undersampled": np.where(high, 4.0, 1.0),
        "target oversampled": np.where(high, 1.0, 4.0),
        "log-normal": np.ones(len(x)),
    }[design]
    kept = np.flatnonzero(random.random(len(x)) < 1 / w)[:rows]
    w = w[kept] * random.lognormal(0, design == "log-normal", rows)
    return pd.DataFrame({"x": pd.Categorical(x[kept], range(len(SHARES))), "y": y[kept], "w": w})


def coverage(design, is_scale, runs=250):
    """How often the intervals of a tree's segments of 50 or more, on fresh data, cover their true rates or means."""
    random = np.random.default_rng(0)
    training = draw(random, 3000, design, is_scale)
    tree = dtnb.chaid(training, "y", "x", weight=design != "none" and "w", min_child=20)
    leaves = tree.model.leaves
    members = [list(leaf.rule["x"].levels) for leaf in leaves]
    truth = np.array([np.average(RATES[own], weights=SHARES[own]) for own in members]) * (5 if is_scale else 1)
    covered = []
    for _ in range(runs):
        nodes = tree.fit.sums(tree.fit.sample(draw(random, 800, design, is_scale)))
        segments = nodes[[leaf.position for leaf in leaves]]
        _, low, high = estimate(segments, None if is_scale else 1, nodes[0])
        covered.extend(((low <= truth) & (truth <= high))[segments.n >= 50])
    assert len(covered) >= 1000
    return np.mean(covered)


@pytest.mark.parametrize("is_scale", [False, True])
@pytest.mark.parametrize("design", ["none", "by predictor", "target undersampled", "target oversampled", "log-normal"])
def test_intervals_on_test_data_cover_the_truth(design, is_scale):
    assert 0.93 <= coverage(design, is_scale) <= 0.97


def test_the_gains_table_shows_those_intervals():
    random = np.random.default_rng(0)
    tree = dtnb.chaid(draw(random, 3000, "target undersampled", False), "y", "x", weight="w")
    test = draw(random, 150, "target undersampled", False)
    shown = tree.gains(True, data=test).frame.set_index("node")
    assert (shown.rate == 0).any()
    for node, cases in test.groupby(tree.apply(test)):
        expected = estimate(sums_of(cases.y, cases.w), 1, sums_of(test.y, test.w))
        assert shown.loc[node, ["rate", "low", "high"]].tolist() == pytest.approx(np.array(expected))
