"""The same trees and scores from a real Spark session, on loopback."""

import os
import shutil

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import dtnb
from tests.engine.lazy.engines import assert_same, assert_scores_alike, awkward_frame, plain_frame
from tests.surveys import PREDICTORS


@pytest.fixture(scope="module")
def in_spark(tmp_path_factory):
    sql = pytest.importorskip("pyspark.sql", reason="pyspark is not installed; it is the spark extra")
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        pytest.skip("Spark needs Java 17 or later, and none is installed")
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",  # short work: do not wait for the optimising JIT
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        session = sql.SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    yield lambda frame: session.createDataFrame(pa.Table.from_pandas(frame, preserve_index=False))
    session.stop()


def test_cart_pruned_by_a_test_sample(in_spark):
    frame = plain_frame(1, 900, "scale")
    training, test = frame[:600], frame[600:]
    options = {"prune": "test", "weight": "w", "frequency": "times", "max_depth": 2, "missing": "surrogate"}
    lazy = dtnb.cart(in_spark(training), "y", PREDICTORS, test=in_spark(test), **options)
    assert_same(lazy, dtnb.cart(training, "y", PREDICTORS, test=test, **options))
    assert lazy.n_leaves > 2
    assert_scores_alike(lazy, training, in_spark)


def test_chaid(in_spark):
    frame = plain_frame(3, 1500, "classes")
    lazy, eager = (dtnb.chaid(data, "y", PREDICTORS, max_depth=2) for data in (in_spark(frame), frame))
    assert_same(lazy, eager)
    assert lazy.n_leaves > 3


def test_folds_and_awkward_names(in_spark):
    frame = awkward_frame().assign(**{"fold.id": np.arange(300) % 2})
    *predictors, target, folds = frame.columns
    lazy, eager = (dtnb.cart(data, target, predictors, folds=folds, max_depth=1) for data in (in_spark(frame), frame))
    assert_same(lazy, eager)
    assert lazy.n_leaves == 2
    assert_scores_alike(lazy, frame, in_spark)


def test_a_binned_scale(in_spark):
    frame = plain_frame(0, 2500, missing=0)[["y"]].assign(x=np.random.default_rng(0).normal(size=2500))
    frame["y"] = frame.y.mask(frame.x > 0.5, "yes")
    tree = dtnb.cart(in_spark(frame), "y", prune=None, max_depth=1)
    assert tree.model.info.binned == ("x",)
    assert tree.model.arrays.splits.cuts[0, 0, 0] == pytest.approx(0.5, abs=0.02)
    assert [leaf.sums.n for leaf in tree.model.leaves] == tree.apply(frame).value_counts().sort_index().tolist()


def test_a_collation_a_banner_and_a_drawn_sample(in_spark):
    frame = pd.DataFrame({"x": ["a", "A"] * 200, "y": ["yes", "no"] * 200, "age": np.arange(400) % 50})
    tree = dtnb.cart(in_spark(frame).selectExpr("x COLLATE UTF8_LCASE AS x", "y", "age"), "y", prune=None)
    assert tree.risk().estimate == 0
    sample = tree.fit.method.sample
    (age,) = sample.by_answer([sample.questionnaire["age"]], tree.model.arrays, [[1], [2]])
    assert sorted(age.mean) == pytest.approx([24, 25])
    assert 70 < sample.drawn(100, 0).sums.n < 130
