"""Comparing trees that were grown in an engine."""

import pandas as pd
import pytest

import dtnb
from tests.engine.lazy.engines import in_duckdb, plain_frame
from tests.surveys import PREDICTORS


def trees(data):
    options = {"weight": "w", "frequency": "times", "max_depth": 2}
    return dtnb.cart(data, "y", PREDICTORS, prune=None, **options), dtnb.chaid(data, "y", PREDICTORS, **options)


@pytest.mark.parametrize("target", ["binary", "scale"])
def test_a_comparison_is_the_one_in_memory(target):
    frame, test = plain_frame(0, target=target), plain_frame(1, target=target)
    lazy, eager = trees(in_duckdb(frame)), trees(frame)
    expected = dtnb.compare(*eager, folds="fold").frame
    for pair in (lazy, (lazy[0], eager[1])):
        pd.testing.assert_frame_equal(dtnb.compare(*pair, folds="fold").frame, expected)
    pd.testing.assert_frame_equal(
        dtnb.compare(*lazy, data=in_duckdb(test)).frame, dtnb.compare(*eager, data=test).frame
    )
    pd.testing.assert_frame_equal(lazy[1].importance().frame, eager[1].importance().frame)


def test_what_cannot_work_is_refused_by_name():
    frame = plain_frame(0)
    cart, chaid = trees(in_duckdb(frame))
    with pytest.raises(dtnb.Error, match="compare cannot deal"):
        dtnb.compare(cart, chaid)
    with pytest.raises(dtnb.Error, match="stability"):
        cart.stability()
    for other in (in_duckdb(plain_frame(1)), frame.assign(y=frame.y.mask(frame.age > 70, "no"))):
        with pytest.raises(dtnb.Error, match="different rows"):
            dtnb.compare(cart, trees(other)[1], folds="fold")
