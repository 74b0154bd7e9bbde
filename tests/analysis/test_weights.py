"""What weights and frequencies mean, in every method."""

import numpy as np
import pandas as pd
import pytest

import dtnb
from dtnb.model import PriorsAndCosts
from tests.surveys import METHODS, PREDICTORS, random_frame, shape

WAYS = [(method, target, {}) for method in METHODS for target in ("binary", "classes")] + [
    (dtnb.cart, "scale", {}),
    (dtnb.cart, "classes", {"missing": "surrogate", "prune": "training", "criterion": "twoing"}),
    (dtnb.cart, "binary", {"priors": "equal", "costs": {("yes", "no"): 3}}),
    (dtnb.chaid, "scale", {}),
    (dtnb.chaid, "scale", {"resplit": True, "min_child": 3}),
    (dtnb.chaid, "classes", {"exhaustive": True, "statistic": "likelihood"}),
]
every_way = pytest.mark.parametrize(
    ("method", "target", "options"), WAYS, ids=[" ".join([m.__name__, t, *options]) for m, t, options in WAYS]
)


def weighted_frame(seed, target):
    """Weights that are all different, or of three sizes, which makes ties."""
    random = np.random.default_rng(seed)
    weights = random.lognormal(0, 0.7, 300) if seed % 2 else random.choice([0.3, 0.7, 2.1], 300)
    return random_frame(seed, target=target).assign(w=weights)


@every_way
@pytest.mark.parametrize("seed", range(4))
def test_the_scale_of_the_weights_changes_nothing_but_totals(method, target, options, seed):
    frame = weighted_frame(seed, target)
    small, large = (method(frame.assign(w=frame.w * k), "y", PREDICTORS, weight="w", **options) for k in (1, 7000))
    assert shape(small) == shape(large)
    assert large.model.arrays.sums.weight == pytest.approx(7000 * small.model.arrays.sums.weight)
    assert (small.risk().estimate, small.risk().se) == pytest.approx((large.risk().estimate, large.risk().se))
    figures = ["n", "share", "low", "high", "lift"]
    pd.testing.assert_frame_equal(
        *(tree.gains().frame.set_index("node").sort_index()[figures] for tree in (small, large))
    )


@every_way
@pytest.mark.parametrize("seed", range(4))
def test_frequencies_are_repeated_rows(method, target, options, seed):
    frame = weighted_frame(seed, target)[:200].assign(f=np.random.default_rng(seed).integers(1, 4, 200))
    options = options | {"weight": "w" if seed < 2 else False}
    counted = method(frame, "y", PREDICTORS, frequency="f", **options)
    repeated = method(frame.loc[frame.index.repeat(frame.f)].drop(columns="f"), "y", PREDICTORS, **options)
    assert counted == repeated and shape(counted) == shape(repeated)
    for table in ["gains", "risk", "pruning", *["confusion"] * (target != "scale")]:
        pd.testing.assert_frame_equal(getattr(counted, table)().frame, getattr(repeated, table)().frame)


@pytest.mark.parametrize("method", METHODS)
def test_a_row_with_no_positive_weight_is_left_out_and_counted(method):
    frame = weighted_frame(1, "binary")
    frame.loc[:2, "w"] = [0, -1, np.nan]
    tree = method(frame, "y", PREDICTORS, weight="w")
    assert tree.model.info.left_out == {"weight": 3}
    assert tree == method(frame[3:], "y", PREDICTORS, weight="w")


@pytest.mark.parametrize("method", METHODS)
def test_rates_are_weighted_and_size_limits_count_respondents(method):
    frame = pd.DataFrame({"x": ["a"] * 100 + ["b"] * 100, "y": ["yes"] * 80 + ["no"] * 100 + ["yes"] * 20})
    frame["w"] = np.where(frame.y == "yes", 0.3, 0.2)
    gains = method(frame, "y", "x", weight="w", min_child=100, prune=None).gains("yes").frame
    assert gains.n.tolist() == [100, 100]
    assert gains.weighted_n.tolist() == pytest.approx([28, 22])
    assert gains.rate.tolist() == pytest.approx([24 / 28, 6 / 22])


def test_a_blend_of_leaves_that_rounds_past_one_keeps_its_class():
    assert PriorsAndCosts().decide(np.array([[0, 1 + 2e-16], [0.5, 0.5]])).tolist() == [1, 0]
