"""A tree grown in an engine is the tree grown in memory."""

import subprocess
import sys

import duckdb
import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import dtnb
from dtnb.engine.lazy import column_stats as stats
from dtnb.engine.lazy import frontier
from tests.engine.lazy.engines import assert_same, in_duckdb, in_polars, plain_frame
from tests.surveys import PREDICTORS, random_frame

engines = pytest.mark.parametrize("lazily", [in_duckdb, in_polars])


def both(method, lazily, frame, *arguments, **options):
    lazy, eager = (method(data, *arguments, **options) for data in (lazily(frame), frame))
    assert_same(lazy, eager)
    return lazy, eager


@engines
@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("binary", {"prune": None}),
        ("classes", {"prune": "training", "criterion": "twoing", "weight": "w", "priors": "equal"}),
        ("scale", {"prune": None, "weight": "w", "frequency": "times"}),
        ("binary", {"prune": None, "missing": "surrogate", "weight": "w"}),
        ("scale", {"prune": None, "missing": "surrogate", "small_child": "stop"}),
        ("binary", {"folds": "fold", "frequency": "times", "max_depth": 3}),
        ("scale", {"folds": "fold", "weight": "w", "max_depth": 2}),
    ],
)
def test_cart(lazily, target, options):
    frame = plain_frame(len(str(options)), target=target)
    lazy, _ = both(dtnb.cart, lazily, frame, "y", PREDICTORS, **{"max_depth": 4, **options})
    assert lazy.n_leaves > 2
    assert lazy.model.info.left_out["target"] > 0


@engines
@pytest.mark.parametrize(("target", "options"), [("classes", {}), ("binary", {"weight": "w"}), ("scale", {})])
def test_chaid(lazily, target, options):
    frame = plain_frame(3, 1500, target)
    lazy, _ = both(dtnb.chaid, lazily, frame, "y", PREDICTORS, min_parent=40, min_child=15, **options)
    assert lazy.n_leaves > 4


@pytest.mark.parametrize("held", [in_duckdb, in_polars, pd.DataFrame])
def test_pruning_by_a_test_sample_with_new_answers_and_classes(held):
    frame = plain_frame(1, 900)
    training, test = frame[:600], frame[600:].replace({"region": {"West": "Abroad", "East": " east"}})
    test.loc[600:610, "y"] = "maybe"
    options = {"prune": "test", "weight": "w", "max_depth": 4}
    lazy = dtnb.cart(in_duckdb(training), "y", PREDICTORS, test=held(test), **options)
    assert_same(lazy, dtnb.cart(training, "y", PREDICTORS, test=test, **options))
    assert 1 < lazy.n_leaves < lazy.model.pruning.leaves[-1]


@engines
def test_edits_by_hand(lazily):
    trees = both(dtnb.cart, lazily, plain_frame(2), "y", PREDICTORS, grow=False, max_depth=4)
    edited = [
        tree.split(0, "age", at=[35, 60]).split(1, "region", groups=[["North"], ["East", "West"]]).split(2).grow(3)
        for tree in trees
    ]
    assert_same(*edited)
    assert_same(*(tree.collapse(1).subtree(leaves=4) for tree in edited))


@engines
def test_aggregate_tables(lazily):
    frame, other = plain_frame(4), plain_frame(5)
    lazy, eager = both(dtnb.cart, lazily, frame, "y", PREDICTORS, prune=None, max_depth=3, weight="w")
    tables = [
        lambda tree, _: tree.candidates(2),
        lambda tree, _: tree.importance(),
        lambda tree, _: tree.rules(),
        lambda tree, _: tree.gains("yes", by="decile"),
        lambda tree, data: tree.gains("yes", data=data),
        lambda tree, data: tree.confusion(data),
    ]
    for table in tables:
        frames = table(lazy, lazily(other)).frame, table(eager, other).frame
        pd.testing.assert_frame_equal(*frames)
    assert eager.risk(lazily(other)).estimate == pytest.approx(eager.risk(other).estimate)


@engines
@pytest.mark.parametrize("rows", [300, 30_000])
def test_default_predictors(lazily, rows, monkeypatch):
    monkeypatch.setattr(stats, "GLANCE", 1000)
    random = np.random.default_rng(rows)
    frame = plain_frame(0, rows)[["region", "age", "y"]].assign(
        respondent_id=random.permutation(rows) * 7,
        line=random.permutation(rows) + 1,
        comment=[f"Remark {i}" if i > rows // 10 else None for i in range(rows)],
        when=pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(rows), "min"),
        wave=3,
        nothing=np.nan,
        ticked=np.where(random.random(rows) < 0.3, 1, np.nan),
        member=pd.array(np.where(random.random(rows) < 0.1, None, random.random(rows) < 0.5), "boolean"),
        wt=random.lognormal(0, 0.3, rows),
    )
    lazy, _ = both(dtnb.cart, lazily, frame, "y", prune=None, max_depth=2)
    assert [v.name for v in lazy.model.predictors] == ["region", "age", "ticked", "member"]
    assert lazy.model.info.unapplied_weights == ("wt",)


@engines
def test_targets_of_other_types(lazily):
    frame = plain_frame(6, missing=0)
    frame["spend"] = frame.spend.mask(frame.age < 25, np.inf).astype("float32")
    for y in (frame.y == "yes", (frame.y == "yes") * 1, frame.y.mask(frame.times == 0, "only uncounted")):
        lazy, _ = both(
            dtnb.cart, lazily, frame.assign(y=y), "y", PREDICTORS, prune=None, max_depth=2, frequency="times"
        )
        assert len(lazy.model.target.levels) == 2


def test_an_enum_is_ordinal():
    frame = random_frame(7)[["rating", "y"]]
    order = list(frame.rating.cat.categories)
    eager = dtnb.cart(frame, "y", prune=None)
    assert_same(dtnb.cart(in_polars(frame).cast({"rating": pl.Enum(order)}), "y", prune=None), eager)
    with_enum = in_duckdb(frame).select(f"rating::enum{tuple(order)} as rating, y")
    assert_same(dtnb.cart(with_enum, "y", prune=None), eager)


@pytest.mark.parametrize(
    "convert", [pl.from_pandas, pa.Table.from_pandas, lambda frame: nw.from_native(in_polars(frame))]
)
def test_eager_and_wrapped_frames(convert):
    both(dtnb.cart, convert, plain_frame(8), "y", PREDICTORS, folds="fold", weight="w", max_depth=2)


def test_a_deep_tree():
    frame = pd.DataFrame({"x": np.arange(20), "y": ["a", "b"] * 10})
    lazy, eager = both(dtnb.cart, in_duckdb, frame, "y", prune=None, min_child=1)
    assert len(lazy.model.arrays.levels) == 20
    assert lazy.apply(in_duckdb(frame)).order("x").df().node.tolist() == eager.apply(frame).tolist()


def test_queries_grow_with_the_levels_and_not_the_nodes(monkeypatch):
    frame = pd.DataFrame({"x": np.arange(256.0), "y": np.arange(256.0)})
    queries, fetch = [], frontier.fetch
    monkeypatch.setattr(frontier, "fetch", lambda query: queries.append(query) or fetch(query))
    lazy, _ = both(dtnb.cart, in_duckdb, frame, "y", prune=None, min_child=1)
    assert lazy.n_leaves == 256
    assert len(queries) <= 1 + 2 * 8


def test_nothing_is_left_in_the_database(tmp_path):
    with duckdb.connect(tmp_path / "survey.db") as database:
        database.from_arrow(pa.table(plain_frame(0))).create("answers")
    with duckdb.connect(tmp_path / "survey.db", read_only=True) as database:
        before = database.sql("show all tables").fetchall()
        assert dtnb.cart(database.table("answers"), "y", PREDICTORS, prune=None, max_depth=1).n_leaves == 2
        assert database.sql("show all tables").fetchall() == before


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda data: dtnb.cart(data, "y"), "folds=10 cannot work.*column of fold ids"),
        (lambda data: dtnb.cart(data, "y", folds=[0, 1] * 200), "folds with one id a row"),
        (lambda data: dtnb.cart(data, "y", folds="region", max_depth=1), "every row an id"),
        (lambda data: dtnb.cart(data, "y", folds="flod", max_depth=1), "Did you mean 'fold'"),
        (lambda data: dtnb.c45(data, "y"), "c45 cannot grow on a lazy frame"),
        (lambda data: dtnb.sliq(data, "y"), "sliq cannot grow on a lazy frame"),
        (lambda data: dtnb.cart(data, "y", ["agee"], prune=None), "Did you mean 'age'"),
        (lambda data: dtnb.cart(data, "y", frequency="w", prune=None), "A frequency counts rows"),
        (lambda data: dtnb.cart(data, "y", weight="region", prune=None), "must hold numbers"),
        (lambda data: dtnb.cart(data.filter("y is null"), "y", ["age"], prune=None), "No case is left"),
        (lambda data: dtnb.cart(data.limit(0), "y", ["age"], prune=None), "No case is left"),
        (lambda data: dtnb.cart(data.select("y, [age] as ages"), "y", ["ages"], prune=None), "'ages' holds List"),
        (lambda data: dtnb.cart(data.df(), "y", prune="test", test=data), "test= is a lazy frame"),
        (lambda data: dtnb.cart(data, "y", prune=None, max_depth=1).stability(), "stability.*lazy frame"),
        (lambda data: dtnb.cart(data, "y", prune=None, max_depth=1).risk(cv=True), "cv=True.*lazy frame"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(dtnb.Error, match=message):
        call(in_duckdb(plain_frame(0)))


def test_work_in_memory_loads_no_engine():
    script = """
import sys, dtnb, pandas as pd
frame = pd.DataFrame({"x": list("ABCD") * 10, "y": ["yes", "no"] * 20})
dtnb.cart(frame, "y", prune=None).predict(frame)
print([name for name in sys.modules if name.startswith(("narwhals", "duckdb", "polars", "dtnb.engine.lazy."))])
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"


def test_rows_that_change_between_queries_are_refused():
    frame = plain_frame(0, 20_000)
    with pytest.raises(dtnb.Error, match="gave other rows"):
        dtnb.cart(in_duckdb(frame).filter("random() < 0.5"), "y", ["age", "owner"], prune=None, max_depth=3)


def test_a_repeated_column_name_is_numbered():
    tree = dtnb.cart(in_duckdb(plain_frame(0)).select("age as q, owner as q, y"), "y", prune=None, max_depth=1)
    assert [(v.name, v.measure) for v in tree.model.predictors] == [("q", "scale"), ("q_2", "nominal")]


def test_more_columns_than_one_query_takes():
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 5, (200, 70))).add_prefix("q")
    frame = frame.assign(q69=frame.q69.astype("string"), y=frame.q1 + frame.q69 > 4)
    lazy, _ = both(dtnb.cart, in_duckdb, frame, "y", prune=None, max_depth=2)
    assert lazy.model.arrays.used == [1, 69]


def test_cross_validated_risk_over_a_column_of_folds():
    trees = both(dtnb.cart, in_duckdb, plain_frame(0), "y", ["age", "spend"], folds="fold", max_depth=1)
    lazy, eager = (tree.risk(cv=True, folds="fold").estimate for tree in trees)
    assert lazy == pytest.approx(eager)


@pytest.mark.parametrize(
    ("kind", "setting"),
    [
        ("varchar collate nocase", ""),
        ("varchar collate noaccent.nocase", ""),
        ("varchar", "set default_collation = 'nocase';"),
        ("enum('A', 'a', 'e', 'é')", "set default_collation = 'nocase';"),
    ],
)
def test_text_is_compared_as_in_memory_whatever_the_collation(kind, setting):
    frame = pd.DataFrame({"x": ["a", "A", "e", "é", None] * 20, "y": ["yes", "YES", "YES", "yes", "yes"] * 20})
    database = duckdb.connect().register("answers", pa.table(frame))
    database.sql(f"{setting} create table t (x {kind}, y varchar collate nocase); insert into t from answers")
    tree = dtnb.cart(database.table("t"), "y", ["x"], prune=None)
    assert tree.risk().estimate == 0
    assert tree.model.target.levels == dtnb.cart(frame, "y", ["x"], prune=None).model.target.levels
    scored = tree.predict(database.table("t"))
    assert all(y == prediction for _, y, prediction in scored.fetchall())
    assert len(scored.filter("y = 'Yes'").fetchall()) == 100  # the user's own columns keep their collation
