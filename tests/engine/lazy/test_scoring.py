"""An engine's scores are those worked out in memory."""

import duckdb
import narwhals as nw
import numpy as np
import pandas as pd
import pytest

import dtnb
from tests.engine.lazy.engines import assert_same, assert_scores_alike, awkward_frame, in_duckdb, in_polars, plain_frame
from tests.surveys import PREDICTORS

engines = pytest.mark.parametrize("lazily", [in_duckdb, in_polars])


@engines
@pytest.mark.parametrize(("target", "missing"), [("classes", "answer"), ("scale", "surrogate")])
def test_new_rows_with_unseen_and_missing_answers(lazily, target, missing):
    tree = dtnb.cart(plain_frame(0, target=target), "y", PREDICTORS, prune=None, max_depth=5, missing=missing)
    frame = plain_frame(1, missing=0.3).replace({"region": {"North": "NORTH "}})
    frame.loc[::15, "region"] = "Abroad"
    assert_scores_alike(tree.collapse(3).split(3, "age", at=[30, 50]), frame, lazily)


@engines
@pytest.mark.parametrize("form", ["codes", "frame"])
def test_a_tree_from_a_labelled_file_reads_codes_or_labels(lazily, form):
    survey = dtnb.example("cable_tv")
    survey = survey.declare("AGE", missing=[(60, 70)]).declare("GENDER", measure="nominal")
    tree = dtnb.cart(survey, "NEWSCHAN", prune=None, max_depth=5)
    frame = getattr(survey, form)
    assert_scores_alike(tree, frame.astype(dict.fromkeys(frame.select_dtypes("category"), object)), lazily)


@engines
def test_numbers_held_as_text(lazily):
    frame = plain_frame(0)
    tree = dtnb.cart(frame, "y", ["age"], prune=None, max_depth=3)
    assert_scores_alike(tree, frame.assign(age=frame.age.astype("string").fillna("Refused")), lazily)


@engines
def test_a_root_alone(lazily):
    assert_scores_alike(dtnb.cart(plain_frame(0), "y", grow=False), plain_frame(1), lazily)


@engines
def test_awkward_names_and_answers_stay_inert(lazily):
    frame = awkward_frame()
    lazy, eager = (dtnb.cart(data, frame.columns[-1], prune=None, max_depth=4) for data in (lazily(frame), frame))
    assert_same(lazy, eager)
    assert_scores_alike(lazy, frame, lazily)


def test_the_result_is_a_query_that_reads_later_rows():
    tree = dtnb.cart(pd.DataFrame({"x": list("AAABC") * 10, "y": list("nnnyy") * 10}), "y", prune=None)
    database = duckdb.connect()
    database.sql("create table answers as select 'A' as x")
    scored = tree.predict(database.table("answers"))
    database.sql("insert into answers values ('B')")
    assert sorted(scored.fetchall()) == [("A", "n"), ("B", "y")]
    assert isinstance(tree.predict(nw.from_native(database.table("answers"))), nw.LazyFrame)


def test_refusals():
    frame = plain_frame(0)
    tree = dtnb.cart(frame, "y", ["age"], prune=None)
    with pytest.raises(dtnb.Error, match="already has a column 'Node'"):
        tree.apply(in_duckdb(frame.assign(Node=1)))
    with pytest.raises(dtnb.Error, match="no column 'age'"):
        tree.predict(in_duckdb(frame.drop(columns="age")))
    with pytest.raises(dtnb.Error, match=r"does not fit the tree.*'old'"):
        tree.predict(in_duckdb(frame.assign(age=np.where(frame.age > 50, "old", "30"))))
    with pytest.raises(dtnb.Error, match="is a scale"):
        dtnb.cart(frame, "age", prune=None).predict_proba(in_duckdb(frame))
    with pytest.raises(dtnb.Error, match="shares a case"):
        dtnb.c45(frame, "y", PREDICTORS).predict(in_duckdb(frame))
