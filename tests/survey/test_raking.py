"""Raking to the population's margins."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import dtnb

MARGINS = {"sex": {"F": 51, "M": 49}, "band": {1: 0.3, 2: 0.3, 3: 0.4}}


def poll(seed=0, rows=500):
    random = np.random.default_rng(seed)
    sex, band = random.choice(["F", "M"], rows, p=[0.65, 0.35]), random.choice([1, 2, 3], rows, p=[0.1, 0.4, 0.5])
    y = random.random(rows) < 0.1 + 0.5 * (sex == "M") + 0.3 * (band == 1)
    return pd.DataFrame(
        {"sex": sex, "band": band, "y": y, "w": random.uniform(1, 2, rows), "psu": np.arange(rows) % 25}
    )


def shares(survey, name):
    totals = survey.frame.groupby(name, observed=True)[survey.weight].sum()
    return totals / totals.sum()


def overall(survey, target="y"):
    return dtnb.cart(survey, target, ["band"], grow=False).gains(True if target == "y" else "M").frame.iloc[0]


def test_the_margins_are_met_by_one_factor_for_each_answer():
    frame = poll()
    raked = dtnb.Survey(frame, weight="w").rake(MARGINS)
    assert_allclose([*shares(raked, "sex"), *shares(raked, "band")], [0.51, 0.49, 0.3, 0.3, 0.4])
    factors = (raked.frame.raked_weight / frame.w).groupby([frame.sex, frame.band])
    assert_allclose(factors.std(), 0, atol=1e-12)
    assert np.linalg.matrix_rank(factors.mean().unstack(), 1e-9) == 1
    assert raked.frame.raked_weight.sum() == pytest.approx(frame.w.sum())
    assert not {"w", "raked_weight"} & {*raked.predictors("y")}


def test_trimmed_weights_keep_within_their_limits_and_meet_the_margins():
    raked = dtnb.Survey(poll()).rake(MARGINS, trim=(0.55, 4))
    assert (raked.frame.raked_weight.min(), raked.frame.raked_weight.max()) == pytest.approx((0.55, 4))
    assert_allclose(shares(raked, "band"), [0.3, 0.3, 0.4], atol=1e-4)


def test_rows_without_an_answer_keep_their_share():
    frame = poll()
    raked = dtnb.Survey(frame.assign(sex=frame.sex.mask(frame.index < 50))).rake(MARGINS)
    assert raked.frame.raked_weight[:50].sum() == pytest.approx(50)
    assert_allclose(shares(raked, "sex"), [0.51, 0.49])


@pytest.mark.parametrize("design", [{}, {"cluster": "psu"}, {"cluster": "psu", "replication": "jackknife"}])
def test_a_margin_no_longer_varies(design):
    assert overall(dtnb.Survey(poll()).weighted(**design).rake(MARGINS), "sex").se == pytest.approx(0, abs=1e-6)


def test_the_standard_error_is_the_spread_over_samples():
    found = pd.DataFrame([overall(dtnb.Survey(poll(seed)).rake(MARGINS)) for seed in range(100)])
    assert found.se.mean() == pytest.approx(found.rate.std(), rel=0.15)
    as_plain_weights = overall(dtnb.Survey(dtnb.Survey(poll()).rake(MARGINS).frame, weight="raked_weight"))
    assert as_plain_weights.se > 1.1 * found.se.iloc[0]


@pytest.mark.parametrize(
    ("margins", "trim", "message"),
    [
        ({"sex": {"F": 1}}, None, r"no share to \['M'\]"),
        ({"sex": {"F": 1, "M": 1, "X": 1}}, None, "no 'sex' answer 'X'"),
        ({"sex": [0.5, 0.5]}, None, "must look like"),
        ({"sex": {"F": 1, "M": -1}}, None, "share of 'M'"),
        ({}, None, "needs margins"),
        (MARGINS, 1.5, "Loosen trim"),
        (MARGINS, 0.5, "greatest weight"),
        ({"sex": {"F": 1, "M": 1}, "same": {"F": 1, "M": 3}}, None, "No weights meet"),
    ],
)
def test_mistakes(margins, trim, message):
    with pytest.raises(dtnb.Error, match=message):
        dtnb.Survey(poll().assign(same=lambda frame: frame.sex)).rake(margins, trim=trim)
