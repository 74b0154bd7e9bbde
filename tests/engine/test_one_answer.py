"""The same cases give the same tree, however they are laid out and wherever they are run."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dtnb
from dtnb.survey.resampling import Resampler
from tests.surveys import METHODS, PREDICTORS, random_frame

seeds = st.integers(0, 10**6)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("grow", METHODS)
def test_the_order_of_rows_is_irrelevant(grow, seed):
    frame = random_frame(seed, target="classes").assign(w=np.random.default_rng(seed).lognormal(size=300))
    assert grow(frame, "y", weight="w") == grow(frame.sample(frac=1, random_state=seed), "y", weight="w")


@pytest.mark.parametrize("missing", ["answer", "surrogate"])
@pytest.mark.parametrize("target", ["binary", "classes", "scale"])
def test_frequencies_are_repeated_rows(target, missing):
    table = random_frame(5, rows=150, target=target).assign(count=np.arange(150) % 3 + 1)
    people = table.loc[table.index.repeat(table["count"])].sample(frac=1, random_state=0)
    counted = dtnb.cart(table, "y", PREDICTORS, frequency="count", missing=missing)
    repeated = dtnb.cart(people, "y", PREDICTORS, missing=missing)
    assert counted == repeated
    for table in ("pruning", "gains") + (("confusion",) if target != "scale" else ()):
        pd.testing.assert_frame_equal(getattr(counted, table)().frame, getattr(repeated, table)().frame)


def test_other_columns_and_rows_that_are_left_out_change_nothing():
    frame = random_frame(2)
    cluttered = pd.concat([frame, random_frame(3, rows=40).assign(y=None)]).assign(other=range(340))
    tree = dtnb.cart(cluttered, "y", PREDICTORS)
    assert tree == dtnb.cart(frame, "y")
    assert tree.model.info.left_out == {"target": 40}


def test_rows_without_a_positive_weight_are_left_out_and_counted():
    frame = random_frame(2).assign(w=[0, -1, None, np.inf] + [0.2, 0.3] * 148)
    tree = dtnb.cart(frame, "y", weight="w")
    assert tree == dtnb.cart(frame[4:], "y", weight="w")
    assert tree.model.info.left_out == {"weight": 4}


def test_the_process_and_its_threads_are_irrelevant():
    script = (
        "import dtnb; from tests.surveys import *;"
        "tree = dtnb.cart(random_frame(1, rows=120_000, target='scale'), 'y', max_depth=4, folds=2);"
        "print(shape(tree), tree.model.pruning.risk.tolist())"
    )
    settings = [{"NUMBA_NUM_THREADS": count, "PYTHONHASHSEED": count} for count in "13"]
    one, other = (subprocess.check_output([sys.executable, "-c", script], env=os.environ | env) for env in settings)
    assert one == other and b"spend" in one


@given(seeds, st.integers(2, 10))
def test_folds_are_even_stratified_and_hold_every_case_once(seed, k):
    random = np.random.default_rng(seed)
    keys, counts, classes = random.integers(5, size=40), random.integers(0, 9, 40), random.integers(3, size=40)
    folds = np.array(list(Resampler([keys], counts, classes).folds(k, seed)))
    assert folds.min() >= 0 and (folds.sum(axis=0) == counts).all()
    for rows in (classes >= 0, classes == 0, classes == 1):
        assert np.ptp(folds[:, rows].sum(axis=1)) <= 1


def test_identical_cases_are_dealt_at_random_not_evenly():
    resampler = Resampler([np.array([0, 1])], np.array([500, 500]))
    firsts = [next(resampler.folds(10, seed))[0] for seed in range(300)]
    assert np.std(firsts) == pytest.approx(np.sqrt(100 * 0.25 * 900 / 999), rel=0.15)  # hypergeometric
