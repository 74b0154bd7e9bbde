"""Key drivers, against a Shapley decomposition by brute force."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest

import dtnb
from tests.surveys import noise_columns, random_frame

SATISFIED = ["Very satisfied", "Fairly satisfied", "Neither", "Fairly dissatisfied", "Very dissatisfied"]


def shapley_shares(x, y, weights=None):
    """From the R² of a regression on every subset of the columns."""
    covariance, columns = np.cov(np.column_stack([x, y]).T, aweights=weights), range(x.shape[1])

    def explained(subset):
        return covariance[-1, subset] @ np.linalg.solve(covariance[np.ix_(subset, subset)], covariance[subset, -1])

    values = np.zeros(len(columns))
    for column, size in itertools.product(columns, columns):
        for others in map(list, itertools.combinations(set(columns) - {column}, size)):
            gain = explained([*others, column]) - (explained(others) if others else 0)
            values[column] += gain / math.comb(len(columns) - 1, size)
    return values / values.sum()


def linear(seed, rows=2000):
    """b only stands beside a; d lowers y, and only shows that beside c; f is noise."""
    random, covariance = np.random.default_rng(seed), np.eye(6)
    covariance[0, 1] = covariance[1, 0] = 0.8
    covariance[2, 3] = covariance[3, 2] = 0.6
    x = random.multivariate_normal(np.zeros(6), covariance, rows)
    return x, x @ [1, 0, 0.8, -0.5, 0.3, 0] + random.normal(size=rows)


def by_name(table):
    return table.frame.set_index("variable").sort_index()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("is_weighted", [False, True])
def test_shares_are_those_of_brute_force(seed, is_weighted):
    x, y = linear(seed)
    weights = np.where(np.abs(x[:, 4]) > 1, 3.5, 0.5) if is_weighted else None
    frame = pd.DataFrame(x, columns=list("abcdef")).assign(y=y, w=weights)
    found = by_name(dtnb.drivers(frame, "y", list("abcdef"), weight="w" if is_weighted else None))
    exact = shapley_shares(x, y, weights)
    assert found.share.sum() == pytest.approx(1)
    assert found.share.to_numpy() == pytest.approx(exact, abs=0.025)
    assert ((found.low <= exact) & (exact <= found.high)).all() and (found.high - found.low).max() < 0.13
    assert found.direction.tolist() == ["positive", "positive", "positive", "negative", "positive", "none"]


def test_copies_share_alike_where_a_tree_hides_one():
    frame = random_frame(0, 800, missing=0).assign(again=lambda frame: frame.spend)
    shares = by_name(dtnb.drivers(frame, "y")).share
    assert shares["again"] == pytest.approx(shares["spend"], abs=0.02) and shares["again"] > 0.05
    assert "again" not in set(dtnb.cart(frame, "y").importance().frame.variable)


def test_noise_gets_little_however_many_its_answers():
    random = np.random.default_rng(0)
    frame = noise_columns(random, 600, 40).assign(town=pd.Categorical(random.integers(50, size=600)))
    frame["y"] = random.random(600) < np.where(frame.q0 == "b", 0.7, 0.3)
    assert by_name(dtnb.drivers(frame, "y", list(frame)[:-1])).share["q0"] > 0.85


def test_pure_noise_has_no_drivers():
    random = np.random.default_rng(0)
    table = dtnb.drivers(noise_columns(random, 300, 8).assign(y=random.normal(size=300)), "y")
    assert not table.frame.share.any() and "Nothing was found" in repr(table)


def test_a_peak_and_an_interaction_count():
    random = np.random.default_rng(0)
    frame = noise_columns(random, 2000, 4).assign(a=random.random(2000) < 0.5, b=random.random(2000) < 0.5)
    frame["y"] = random.normal(size=2000) + 1.2 * (frame.a ^ frame.b) - ((frame.q2 - 50) / 25) ** 2
    found = by_name(dtnb.drivers(frame, "y"))
    assert (found.direction["q2"], found.effect["q2"][:13]) == ("mixed", "Highest near ")
    assert abs(float(found.effect["q2"][13:]) - 50) < 10
    assert found.share[["a", "b", "q2"]].min() > 0.12 and found.share[["a", "b", "q2"]].sum() > 0.95


def test_an_effect_of_not_answering_is_named_as_that():
    random = np.random.default_rng(0)
    divorced = pd.Categorical.from_codes(random.choice([-1, 0, 1], 1500, p=[0.3, 0.5, 0.2]), ["No", "Yes"])
    frame = pd.DataFrame({"divorced": divorced, "y": random.random(1500) < np.where(divorced.isna(), 0.19, 0.35)})
    assert dtnb.drivers(frame, "y", focus=True).frame.effect[0] == "Lowest for “No answer”"


def ratings():
    """Price matters and is rated low; staff matters and is rated high; parking does not matter."""
    random = np.random.default_rng(0)
    worst = {"price": (2, 5), "staff": (0, 3), "parking": (0, 5)}
    steps = {name: random.integers(*span, 900) for name, span in worst.items()}
    steps["y"] = np.digitize(steps["price"] + 0.7 * steps["staff"] + random.normal(size=900), [2, 3, 4, 5])
    return pd.DataFrame({name: pd.Categorical.from_codes(codes, SATISFIED, True) for name, codes in steps.items()})


def test_performance_and_direction_know_the_favourable_end():
    frame = ratings()
    table = dtnb.drivers(frame, "y")
    found = by_name(table)
    expected = [1 - frame[name].cat.codes.mean() / 4 for name in found.index]
    assert found.performance.tolist() == pytest.approx(expected)
    assert found.effect["price"] == "Higher towards “Very satisfied”"
    assert "nearer to “Very satisfied”" in repr(table)
    lowest = by_name(dtnb.drivers(frame, "y", focus=SATISFIED[3:]))
    assert lowest.effect["price"] == "Higher towards “Very dissatisfied”"


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_both_charts_name_the_items(lang):
    table = dtnb.drivers(ratings(), "y", lang=lang)
    assert [label.get_text() for label in table.plot().axes[0].get_yticklabels()] == ["price", "staff"]
    assert {"price", "staff", "parking"} <= {text.get_text() for text in table.plot("performance").axes[0].texts}
    assert ("Higher" in repr(table)) == (lang == "en")


def test_a_nominal_target_is_explained_in_all_its_answers():
    random = np.random.default_rng(0)
    first, second = random.random((2, 1500)) < 0.5
    y = np.where(first & (random.random(1500) < 0.9), "red", np.where(second, "green", "blue"))
    frame = pd.DataFrame({"first": first, "second": second, "y": y})
    assert by_name(dtnb.drivers(frame, "y")).share["second"] > 0.2
    assert by_name(dtnb.drivers(frame, "y", focus="red")).share["second"] < 0.01


def test_one_answer_whatever_the_order_of_rows_or_the_tree():
    frame = random_frame(1, 500)
    found = dtnb.drivers(frame, "y").frame
    pd.testing.assert_frame_equal(dtnb.drivers(frame.sample(frac=1, random_state=0), "y").frame, found)
    pd.testing.assert_frame_equal(dtnb.chaid(frame, "y").drivers().frame, found)


def test_clusters_widen_the_intervals():
    x, y = linear(0, rows=150)
    frame = pd.DataFrame(x, columns=list("abcdef")).assign(y=y, psu=range(150))
    copies = dtnb.Survey(pd.concat([frame] * 12, ignore_index=True))
    plain, designed = (by_name(dtnb.drivers(s, "y", list("abcdef"))) for s in (copies, copies.weighted(cluster="psu")))
    assert (designed.high - designed.low)["a"] > 2 * (plain.high - plain.low)["a"]
