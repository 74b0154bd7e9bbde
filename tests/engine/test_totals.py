"""What a sample tells the layers above it, against pandas."""

import numpy as np
import pandas as pd
import pytest

import dtnb
from dtnb.engine.samples import respondents, sample_for, training_sample
from dtnb.methods.binary.cart import Cart
from tests.engine.lazy.engines import in_duckdb, in_polars, plain_frame
from tests.surveys import PREDICTORS

STORES = [pytest.param(lambda frame: frame, id="memory"), in_duckdb, in_polars]


@pytest.mark.parametrize("store", STORES)
@pytest.mark.parametrize("amounts", [{}, {"weight": "w", "frequency": "times"}])
def test_answers_by_segment_are_a_crosstab(store, amounts):
    frame = plain_frame(1).assign(far=lambda frame: frame.spend + 1e9)
    tree = dtnb.cart(frame, "y", ["age", "owner", "spend"], prune=None, max_depth=2, **amounts)
    model, sample = tree.model, sample_for(tree.model, store(frame))
    first, second, third, _ = np.flatnonzero(model.arrays.is_leaf)
    variables = [sample.questionnaire[name] for name in ("region", "far")]
    region, far = sample.by_answer(variables, model.arrays, [[first, third], [second]])

    cases = frame.assign(segment=tree.apply(frame).map({first: 0, third: 0, second: 1})).dropna(subset=["y", "segment"])
    cases = cases.dropna(subset="w") if amounts else cases.assign(w=1.0, times=1)
    for power in range(3):
        expected = pd.crosstab(cases.segment, cases.region, cases.times * cases.w**power, aggfunc="sum")
        np.testing.assert_allclose(region.moments[:, power], expected[list(variables[0].levels)].fillna(0))
    for segment, part in cases.dropna(subset="far").groupby("segment"):
        mean = np.average(part.spend, weights=part.times * part.w)
        variance = np.average((part.spend - mean) ** 2, weights=part.times * part.w)
        np.testing.assert_allclose([far.mean[int(segment)] - 1e9, far.variance[int(segment)]], [mean, variance], 1e-6)


def test_shared_cases_are_counted_once_with_their_blended_forecast():
    frame = plain_frame(2, missing=0.3).dropna(subset="y")
    tree = dtnb.c45(frame, "y", PREDICTORS)
    cases, forecasts = tree.fit.method.sample.by_forecast(tree.model)
    assert len(forecasts) > tree.model.arrays.is_leaf.sum()
    np.testing.assert_allclose(
        cases.counts.T @ forecasts, pd.get_dummies(frame.y, dtype=float).T @ tree.predict_proba(frame)
    )


def test_two_trees_overlap_as_their_leaves_cross():
    frame = plain_frame(3).dropna(subset="y")
    one, other = (dtnb.cart(frame, "y", names, prune=None, max_depth=2) for names in (["age"], ["spend", "region"]))
    both = dtnb.cart(frame, "y", PREDICTORS, prune=None, max_depth=3)
    small = dtnb.cart(frame, "y", PREDICTORS, prune=None, max_depth=1)
    ours, theirs, n = both.fit.method.sample.overlap(both.model.arrays, small.model.arrays)
    expected = pd.DataFrame({"ours": both.apply(frame), "theirs": small.apply(frame)}).value_counts()
    assert dict(zip(zip(ours, theirs, strict=True), n, strict=True)) == expected.to_dict()
    assert one.fit.method.sample.has_same_cases(other.fit.method.sample)
    assert not one.fit.method.sample.has_same_cases(training_sample(frame, "y", ["age"], weight="w"))


def test_respondents_need_no_target():
    frame = plain_frame(4)
    tree = dtnb.cart(frame, "y", PREDICTORS, prune=None, max_depth=2, weight="w")
    sums = respondents(tree.model, frame.drop(columns="y")).by_node(tree.model.arrays)
    expected = frame.w.groupby(tree.apply(frame)).sum()
    np.testing.assert_allclose(sums.weight[expected.index], expected)


@pytest.mark.parametrize("store", STORES)
def test_drawn_cases_do_not_depend_on_the_order_of_rows(store):
    frame = plain_frame(5, rows=3000)
    for predictors in (PREDICTORS, ["owner"]):
        whole, shuffled = (training_sample(store(f), "y", predictors) for f in (frame, frame.sample(frac=1)))
        np.testing.assert_allclose(whole.drawn(5000, 0).sums.moments, whole.sums.moments)
        one, other = whole.drawn(1000, 0), shuffled.drawn(1000, 0)
        assert 900 < one.sums.n < 1100
        assert one.counts.all()
        np.testing.assert_allclose(one.sums.shares, whole.sums.shares, atol=0.05)
        np.testing.assert_array_equal(*(np.c_[s.cells.column(0), s.y, s.counts] for s in (one, other)))


def test_shares_of_classes_grow_the_tree_of_repeated_rows():
    frame = plain_frame(6).dropna(subset="y")
    yes = np.where(frame.y == "yes", 3, 1)
    repeated = pd.concat([frame.assign(y="no", w=4 - yes), frame.assign(y="yes", w=yes)])
    soft = training_sample(frame, "y", PREDICTORS).relabelled(np.c_[4 - yes, yes] / 4)
    grown = Cart(sample=soft, prune=None, max_depth=3, min_child=9.9).full_tree()
    expected = dtnb.cart(repeated, "y", PREDICTORS, frequency="w", prune=None, max_depth=3, min_child=40).model.arrays
    np.testing.assert_allclose(4 * grown.sums.counts, expected.sums.counts)


def test_a_database_names_what_needs_its_rows():
    with pytest.raises(dtnb.Error, match="simplify=True needs the rows in memory"):
        training_sample(in_duckdb(plain_frame(7)), "y", PREDICTORS).rows("simplify=True")


@pytest.mark.parametrize("store", STORES)
def test_scales_of_small_integers_are_known_unless_some_are_negative(store):
    frame = plain_frame(8, missing=0.1)
    frame = frame.assign(balance=frame.age - 50, income=frame.age * 1000, late=frame.age.mask(frame.index > 390, 0.5))
    assert training_sample(store(frame), "y", ["age", "balance", "spend", "income", "late"]).whole == ("age",)
