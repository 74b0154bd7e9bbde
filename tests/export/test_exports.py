"""Every export is really run, and must give what the tree gives."""

import runpy
import shutil
import sqlite3
import subprocess
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
import sqlglot

import dtnb
from tests.export.waves import GROWERS, IDS, NAME, grown, wave

TARGETS = ["classes", "text", "bool"]


def in_sqlite(tree, survey, folder, dialect="sqlite"):
    with closing(sqlite3.connect(":memory:")) as database:
        survey.codes.to_sql("wave", database, index=False)
        columns = ", ".join(tree.to_sql(dialect, value=value) for value in ("segment", "prediction"))
        return zip(*database.execute(f"SELECT {columns} FROM wave ORDER BY rowid"), strict=True)


def in_duckdb(tree, survey, folder, dialect="duckdb"):
    """NaN reaches the database as NaN, not as NULL."""
    cells = {name: pa.array(c.to_numpy(), from_pandas=c.dtype.kind != "f") for name, c in survey.codes.items()}
    with duckdb.connect() as database:
        database.register("wave", pa.table(cells))
        columns = ", ".join(tree.to_sql(dialect, value=value) for value in ("segment", "prediction"))
        return zip(*database.execute(f"SELECT {columns} FROM wave").fetchall(), strict=True)


def run_pspp(syntax, survey, folder):
    if not shutil.which("pspp"):
        pytest.skip("PSPP is not installed")
    survey.save(folder / "wave.sav")
    assert max(len(line.encode()) for line in syntax.splitlines()) <= 251
    (folder / "tree.sps").write_text(f"GET FILE='wave.sav'.\n{syntax}SAVE OUTFILE='out.sav'.\n", "utf-8")
    done = subprocess.run(["pspp", "--syntax-encoding=UTF-8", "tree.sps"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0 and "tree.sps" not in done.stdout, done.stdout[:2000]
    return pyreadstat.read_sav(folder / "out.sav")


def in_pspp(tree, survey, folder):
    out, _ = run_pspp(tree.to_spss(), survey, folder)
    target = tree.model.target
    answers = dict(zip(target.levels, target.answers, strict=True))
    return out.tree_segment, out.tree_prediction if target.is_scale else out.tree_prediction.map(answers.get)


def in_python(tree, survey, folder):
    (folder / "exported.py").write_text(tree.to_python(), "utf-8")
    module, rows = runpy.run_path(folder / "exported.py"), survey.codes.to_dict("records")
    return map(module["segment"], rows), map(module["predict"], rows)


RUNNERS = [in_sqlite, in_duckdb, in_pspp, in_python]
everywhere = pytest.mark.parametrize("run", RUNNERS)


def check(run, tree, survey, folder, **options):
    segments, predictions = map(list, run(tree, survey, folder, **options))
    assert segments == tree.apply(survey).tolist()
    expected = tree.predict(survey).tolist()
    assert predictions == (pytest.approx(expected, rel=1e-14) if tree.model.target.is_scale else expected)


@everywhere
@pytest.mark.parametrize("grower", range(len(GROWERS)), ids=IDS)
def test_every_method_on_missing_and_unseen_answers(run, grower, tmp_path):
    target = TARGETS[grower % 3]
    tree = grown(*GROWERS[grower], wave(grower, target=target))
    assert tree.n_leaves > 4
    check(run, tree, wave(100 + grower, 1000, target, later=True), tmp_path)


@everywhere
@pytest.mark.parametrize("method", [dtnb.cart, dtnb.chaid])
def test_a_scale_target(run, method, tmp_path):
    check(run, grown(method, {}, wave(1, target="scale")), wave(2, later=True), tmp_path)


@everywhere
@pytest.mark.parametrize("missing", ["answer", "surrogate"])
def test_each_split_variable_blanked_in_turn(run, missing, tmp_path):
    tree, later = grown(dtnb.cart, {"missing": missing}, wave(3)), wave(4, 60)
    blanked = [
        later.codes.assign(**{name: later.codes[name].where(later.codes.y < 0)}) for name in later if name != "y"
    ]
    check(run, tree, dtnb.Survey(pd.concat(blanked, ignore_index=True)), tmp_path)


@everywhere
def test_a_tree_edited_by_hand_and_a_bare_root(run, tmp_path):
    root = dtnb.cart(wave(5), "y", grow=False)
    tree = root.split(0, "income", at=[200, 998, 2000], missing=4).split(1, "by", groups=[[1], [3, None]])
    tree = tree.split(2, "select", at=[-0.5, 0], missing=0).split(3, NAME).collapse(1).split(1, "tiny")
    check(run, tree, wave(6, later=True), tmp_path)
    check(run, root, wave(6, 20, later=True), tmp_path)


@everywhere
def test_a_split_on_being_missing(run, tmp_path):
    survey = dtnb.Survey(pd.DataFrame({"x": [1, 2, None, 99] * 20, "y": [0, 0, 1, 1] * 20})).declare("x", missing=[99])
    tree = dtnb.cart(survey, "y")
    assert tree.n_leaves == 2
    check(run, tree, survey, tmp_path)


@pytest.fixture(scope="module")
def big():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": np.arange(2000.0), "z": random.random(2000), "y": random.integers(2, size=2000)})
    frame.loc[:299, ["z", "y"]] = [[0.5, row % 2] for row in range(300)]  # peeled one row at a time
    survey = dtnb.Survey(frame)
    return dtnb.cart(survey, "y", ["x", "z"], min_child=1, prune=None), survey


@everywhere
def test_a_big_deep_tree(run, big, tmp_path):
    tree, survey = big
    assert tree.n_leaves > 500 and len(tree.model.arrays.levels) > 120
    check(run, tree, survey, tmp_path)


@everywhere
def test_cuts_between_neighbouring_floats(run, tmp_path):
    bases = np.array([1e-7, 0.1, 1 / 3, 123456.789, 2.0**40 + 0.5, 1e22])
    singles = np.float32([0.1, 0.3, 7.7])
    for x in (np.r_[bases, np.nextafter(bases, np.inf)], np.r_[singles, np.nextafter(singles, np.float32(9))]):
        survey = dtnb.Survey(pd.DataFrame({"x": x, "y": np.repeat(["a", "b"], len(x) // 2)}))
        tree = dtnb.cart(survey, "y", min_child=1, prune=None)
        assert tree.n_leaves == len(x)
        check(run, tree, survey, tmp_path)


@pytest.mark.parametrize("run", [in_sqlite, in_duckdb])
def test_sql_of_no_dialect_runs_too(run, tmp_path):
    check(run, grown(dtnb.cart, {}, wave(7)), wave(8, later=True), tmp_path, dialect=None)


@pytest.mark.parametrize("dialect", ["postgres", "mysql", "tsql", "spark", "snowflake", "oracle"])
def test_other_dialects_read_back_with_their_text_whole(dialect):
    tree = dtnb.id3(wave(9), "y", [NAME], missing="largest")
    expression = sqlglot.parse_one(tree.to_sql(dialect), dialect)
    texts = {node.name for node in expression.find_all(sqlglot.exp.Literal, sqlglot.exp.National)}
    assert {"'); --", "back\\slash", "two\nlines.", "是：否"} <= texts
    assert {column.name for column in expression.find_all(sqlglot.exp.Column)} == {NAME}


def test_sqlite_does_not_take_an_absent_column_for_a_string():
    query = dtnb.cart(dtnb.example("cable_tv"), "NEWSCHAN").to_sql("sqlite")
    with closing(sqlite3.connect(":memory:")) as database, pytest.raises(sqlite3.OperationalError, match="AGE"):
        database.execute(f"SELECT {query}")


@everywhere
@pytest.mark.parametrize(("file", "target"), [("zh_utf8.sav", "party"), ("credit.sav", "Valoración_credito")])
def test_real_files(run, file, target, shared, tmp_path):
    survey = dtnb.read(next(shared.rglob(file)))
    tree = dtnb.cart(survey, target, min_child=1, max_depth=6, prune=None)
    assert tree.n_leaves > 1
    check(run, tree, survey, tmp_path)


def test_probabilities(tmp_path):
    tree, later = grown(dtnb.cart, {}, wave(10)), wave(11, later=True)
    shares = tree.predict_proba(later)
    with duckdb.connect() as database:
        database.register("wave", later.codes)
        found = database.execute(f"SELECT {tree.to_sql(value='probability', focus='高')} FROM wave").fetchall()
    assert np.ravel(found).astype(float).tolist() == shares["高"].tolist()
    assert run_pspp(tree.to_spss(focus="高"), later, tmp_path)[0].tree_probability.tolist() == shares["高"].tolist()
    module = {}
    exec(tree.to_python(), module)
    assert list(map(module["predict_proba"], later.codes.to_dict("records"))) == shares.to_dict("records")


def test_spss_labels_stay_text(tmp_path):
    name = "it's\nERASE FILE='wave.sav'.\n" + "长" * 100
    tree = dtnb.cart(wave(12), "y", max_depth=1, prune=None).name(1, name)
    _, described = run_pspp(tree.to_spss(), wave(12), tmp_path)
    assert described.variable_value_labels["tree_segment"][1] == f"it's ERASE FILE='wave.sav'. {'长' * 29}..."
    assert described.variable_value_labels["tree_prediction"] == {1: "it's low", 2: "<b> =1+1", 3: "高"}


def test_spss_names_follow_the_whole_file_and_overwrite_nothing(tmp_path):
    frame = pd.DataFrame({"q 1": 0, "q-1": [1, 2] * 10, "TREE_segment": 5, "y": ["a", "b"] * 10})
    tree = dtnb.cart(frame, "y", "q-1")
    with pytest.raises(dtnb.Error, match="overwrite the variable 'TREE_segment'"):
        tree.to_spss()
    with pytest.raises(dtnb.Error, match="prefix must begin"):
        tree.to_spss(prefix="1. ")
    out, _ = run_pspp(tree.to_spss(prefix="new_"), dtnb.Survey(frame), tmp_path)
    assert out.new_prediction.tolist() == frame.y.tolist()


@pytest.mark.parametrize("answers", [["a", "A", "b"], ["a", "a ", "b"], ["b", "", "a"], [1, "one", 2.5]])
@everywhere
def test_answers_that_are_nearly_alike(run, answers, tmp_path):
    frame = pd.DataFrame({"x": pd.Categorical([*answers, None] * 10), "y": ["no", "yes", "no", "no"] * 10})
    survey = dtnb.Survey(frame)
    tree = dtnb.cart(survey, "y", "x")
    if run is in_pspp and answers[1] in ("a ", ""):
        with pytest.raises(dtnb.Error, match="SPSS pads strings"):
            tree.to_spss()
    else:
        stored = survey.assign(x=frame.x.map(str, na_action="ignore")) if run is not in_python else survey
        check(run, tree, stored, tmp_path)


@pytest.mark.parametrize("export", ["to_sql", "to_spss", "to_python"])
def test_a_shared_case_is_refused_with_the_cure(export):
    with pytest.raises(dtnb.Error, match='missing="largest"'):
        getattr(dtnb.c45(wave(13), "y"), export)()


@pytest.mark.parametrize(
    ("options", "message"),
    [({"dialect": "postgress"}, "'postgres'"), ({"value": "predicton"}, "'prediction'"), ({"focus": 1}, "focus")],
)
def test_sql_options_are_checked(options, message):
    with pytest.raises(dtnb.Error, match=message):
        dtnb.cart(wave(14), "y", prune=None).to_sql(**options)


def test_sql_refuses_names_that_differ_only_in_case():
    with pytest.raises(dtnb.Error, match="only in case"):
        dtnb.cart(pd.DataFrame({"x": [1, 1, 2, 2] * 5, "X": [1, 2] * 10, "y": ["a", "b"] * 10}), "y").to_sql()
