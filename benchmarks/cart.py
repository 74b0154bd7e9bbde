"""CART, from DataFrame to tree."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

import dtnb
from benchmarks import peers
from benchmarks.harness import Row, race, seconds
from benchmarks.simulated import as_numbers, measurements, questions

PEERS = {"scikit-learn": peers.scikit_learn, "LightGBM": peers.light_gbm, "XGBoost": peers.xg_boost}


def unpruned(frame: pd.DataFrame, depth: int) -> dtnb.Tree:
    return dtnb.cart(frame, "y", max_depth=depth, min_child=1, prune=None, weight="w" if "w" in frame else None)


def against_all(job: str, frame: pd.DataFrame, depth: int, target: float) -> Row:
    competitors = {name: peer(frame, depth) for name, peer in PEERS.items()}
    return race(f"CART, {job}, depth {depth}", partial(unpruned, frame, depth), competitors, target)


def rows() -> Iterator[Row]:
    yield against_all("600 x 10", questions(600, 10), 5, 1)
    yield against_all("8,000 x 32", questions(8_000, 32), 6, 5)
    survey = questions(100_000)
    yield against_all("100,000 x 40", survey, 8, 8)
    yield against_all("100,000 x 40 as floats", as_numbers(survey).astype(float).assign(y=survey.y), 8, 2)
    yield against_all("100,000 x 40, weighted", survey.assign(w=np.random.default_rng(0).lognormal(size=100_000)), 8, 2)
    yield against_all("100,000 x 40, 10% missing", questions(100_000, missing=0.1), 8, 2)
    yield against_all("100,000 x 40, 7 classes", questions(100_000, classes=7), 8, 2)
    yield against_all("100,000 x 40, scale target", questions(100_000, classes=0), 8, 2)
    yield against_all("1,000,000 x 40", questions(1_000_000), 8, 4)

    continuous, job = measurements(200_000), "CART, 200,000 x 20 continuous, depth 8"
    ours = partial(unpruned, continuous, 8)
    exact = {"YDF": peers.ydf_exact(continuous, 8), "scikit-learn": peers.scikit_learn(continuous, 8)}
    yield race(f"{job}, against exact splits", ours, exact, 4)
    binned = {name: PEERS[name](continuous, 8) for name in ("LightGBM", "XGBoost")}
    yield race(f"{job}, against binned splits", ours, binned, 1)

    gappy = questions(100_000, missing=0.05)
    call = "rpart(y ~ ., d, control = rpart.control(cp = 0, maxdepth = 8, minsplit = 20, minbucket = 7, xval = 10))"
    if theirs := peers.r_seconds(gappy, "rpart", call):
        ours = partial(dtnb.cart, gappy, "y", max_depth=8, min_parent=20, min_child=7, missing="surrogate")
        yield Row("CART, 10-fold pruning and surrogates, 100,000 x 40, depth 8", seconds(ours), "rpart", theirs, 20)
