"""The same rows in an engine and in memory, and what it means for their trees to be the same."""

from dataclasses import replace

import duckdb
import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

from tests.surveys import random_frame

DATABASE = duckdb.connect(config={"threads": 2})


def in_duckdb(frame):
    return DATABASE.from_arrow(pa.Table.from_pandas(frame, preserve_index=False))


def in_polars(frame):
    return pl.from_pandas(frame).lazy()


def plain_frame(seed, rows=400, target="binary", missing=0.1):
    """A simulated survey in the types that every engine has, with weights, counts and fold ids."""
    frame, random = random_frame(seed, rows, target, missing), np.random.default_rng([seed, 1])
    return frame.astype(dict.fromkeys(["region", "owner", "rating"], object)).assign(
        y=frame.y.mask(random.random(rows) < missing / 2),
        w=np.where(random.random(rows) < 0.03, np.nan, random.lognormal(0, 0.4, rows)),
        times=random.integers(0, 4, rows),
        fold=random.integers(0, 3, rows),
    )


def assert_same(lazy, eager):
    ours, theirs = lazy.model, eager.model
    assert (ours.target, ours.predictors) == (theirs.target, theirs.predictors)
    assert replace(ours.info, notices=()) == replace(theirs.info, notices=())  # some need the rows side by side
    assert [node.path for node in ours.nodes] == [node.path for node in theirs.nodes]
    assert ours.matches(theirs)
    assert ours.arrays.stop.tolist() == theirs.arrays.stop.tolist()
    inner = ~ours.arrays.is_leaf
    assert (ours.arrays.splits.met_missing == theirs.arrays.splits.met_missing)[inner].all()
    for figure in ("n", "weight", "effective_n"):
        np.testing.assert_allclose(getattr(ours.arrays.sums, figure), getattr(theirs.arrays.sums, figure))
    if theirs.pruning:
        np.testing.assert_allclose(ours.pruning.risk, theirs.pruning.risk)
        np.testing.assert_allclose(ours.pruning.se, theirs.pruning.se, atol=1e-9)


def awkward_frame():
    """Names and answers that an engine might take for syntax, or for the names that dtnb gives its own columns."""
    random = np.random.default_rng(0)
    answers = ["", "'; drop table t; --", 'say "no"', "back\\slash", "${x}", "NULL", "很好", "?", "a", "A", None]
    names = ["a.b", 'x" from t; --', "it's", "`tick`", "*", "^a.*$", "问 题", "end", "c0", "x0", "value"]
    frame = pd.DataFrame({name: random.choice(answers, 300) for name in names})
    signal = sum(frame[name].isin(answers[::2]) for name in names[:6]) > 2
    return frame.assign(**{'y."`': np.where(signal, 'it\'s "so"', "no.`t`")})


def assert_scores_alike(tree, frame, lazily):
    frame = frame.assign(line=np.arange(len(frame)))
    expected = {tree.predict: tree.predict(frame).to_frame("prediction"), tree.apply: tree.apply(frame).to_frame()}
    if not tree.model.target.is_scale:
        expected[tree.predict_proba] = tree.predict_proba(frame).add_prefix("p_")
    data = lazily(frame)
    for score, columns in expected.items():
        scored = score(data)
        assert type(scored) is type(data)
        found = nw.from_native(scored).collect(backend="pyarrow").to_pandas().sort_values("line", ignore_index=True)
        pd.testing.assert_frame_equal(found, frame.join(columns), check_dtype=False)
