"""Every export is really run, and must give what the tree gives."""

import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pytest
import sqlglot

import dtnb
from tests.export.runners import in_duckdb, in_postgres, in_pspp, in_python, in_sqlite, run_pspp
from tests.export.waves import GROWERS, IDS, NAME, grown, wave

TARGETS = ["classes", "text", "bool"]
RUNNERS = [in_sqlite, in_duckdb, in_postgres, in_pspp, in_python]
everywhere = pytest.mark.parametrize("run", RUNNERS, indirect=True)


@pytest.fixture
def run(request):
    """A runner, with the server that it needs."""
    if request.param is in_postgres:
        request.getfixturevalue("postgres")
    return request.param


def check(run, tree, survey, folder, **options):
    segments, predictions = map(list, run(tree, survey, folder, unseen="missing", **options))
    assert segments == tree.apply(survey, unseen="missing").tolist()
    expected = tree.predict(survey, unseen="missing").tolist()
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
def test_segment_gives_its_expected_figures_and_quest_its_surrogates(run, tmp_path):
    for tree in (dtnb.segment(wave(1, target="scale"), "y", leaves=6), dtnb.quest(wave(1), "y", min_child=10)):
        assert tree.n_leaves > 2
        check(run, tree, wave(2, later=True), tmp_path)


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


QUOTED = {"tsql": f"[{NAME}]"} | dict.fromkeys(["mysql", "spark"], '`Q1. "how" ``much``?\n是`')


@pytest.mark.parametrize("dialect", ["postgres", "mysql", "tsql", "spark", "snowflake", "oracle"])
def test_other_dialects_read_back_with_their_text_whole(dialect):
    tree = dtnb.id3(wave(9), "y", [NAME], missing="largest")
    query, name = tree.to_sql(dialect), QUOTED.get(dialect, '"Q1. ""how"" `much`?\n是"')
    expression = sqlglot.parse_one(query.replace(name, "x"), dialect)
    texts = {node.name for node in expression.find_all(sqlglot.exp.Literal, sqlglot.exp.National)}
    assert {"'); --", "back\\slash", "two\nlines.", "是：否"} <= texts
    assert {column.name for column in expression.find_all(sqlglot.exp.Column)} == {"x"}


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
    tree, later = grown(dtnb.cart, {}, wave(10)), wave(11)
    shares, query = tree.predict_proba(later), tree.to_sql(value="probability", focus="高")
    with duckdb.connect() as database:
        database.register("wave", later.codes)
        found = database.execute(f"SELECT {query} FROM wave").fetchall()
    assert np.ravel(found).astype(float).tolist() == shares["高"].tolist()
    assert run_pspp(tree.to_spss(focus="高"), later, tmp_path)[0].tree_probability.tolist() == shares["高"].tolist()
    both = run_pspp(tree.to_spss(focus=["高", 1]), later, tmp_path)[0].tree_probability
    assert both.tolist() == pytest.approx((shares["高"] + shares["it's low"]).tolist())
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
    assert out.new_prediction.map({1: "a", 2: "b"}).tolist() == frame.y.tolist()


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
    [({"dialect": "postgress"}, "'postgres'"), ({"value": "predicton"}, "'prediction'"), ({"focus": 1}, "focus")]
    + [({"dialect": name}, "no SQL") for name in ("dax", "prql", "tableau")],
)
def test_sql_options_are_checked(options, message):
    with pytest.raises(dtnb.Error, match=message):
        dtnb.cart(wave(14), "y", prune=None).to_sql(**options)


def test_sql_refuses_names_that_differ_only_in_case():
    with pytest.raises(dtnb.Error, match="only in case"):
        dtnb.cart(pd.DataFrame({"x": [1, 1, 2, 2] * 5, "X": [1, 2] * 10, "y": ["a", "b"] * 10}), "y").to_sql()


# Data that an export cannot read as predict does.


def answers(**columns):
    return dtnb.Survey(pd.DataFrame(columns))


@everywhere
def test_a_row_gets_what_predict_gives_or_nothing(run, tmp_path):
    tree, later = grown(dtnb.cart, {}, wave(15)), wave(16, later=True)
    segments = pd.Series(next(iter(run(tree, later, tmp_path))), dtype=float)
    codes = later.codes
    is_new = (codes[NAME] == "new") | codes["by"].isin([0, 5]) | (codes["select"] == 7)
    assert segments.isna().equals(is_new) and 20 < is_new.sum() < 100
    assert (segments == tree.apply(later))[~is_new].all()


@everywhere
@pytest.mark.parametrize(
    ("known", "asked"), [("18-24", "18 – 24"), ("Yes", "Yes."), ("Male", "M"), ("是(1)", "是（1）")]
)
def test_another_spelling_gets_no_wrong_segment(run, known, asked, tmp_path):
    tree = dtnb.cart(answers(x=[known, "other", "other"] * 10, y=["a", "b", "b"] * 10), "y")
    later = answers(x=[asked, known, None])
    segments = pd.Series(next(iter(run(tree, later, tmp_path))), dtype=float)
    assert np.isnan(segments[0]) and segments[1:].tolist() == tree.apply(later)[1:].tolist()


@pytest.mark.parametrize("dialect", [None, "sqlite"])
@pytest.mark.parametrize("as_text", [False, True])
def test_a_csv_of_labels_in_sqlite(dialect, as_text, tmp_path):
    survey = dtnb.example("cable_tv")
    tree = dtnb.cart(survey, "NEWSCHAN", grow=False).split(0, "GENDER").split(1, "AGE")
    survey.save(tmp_path / "w.csv")
    with closing(sqlite3.connect(":memory:")) as database:
        pd.read_csv(tmp_path / "w.csv", dtype=str if as_text else None).to_sql("w", database)
        as_codes, as_labels = (
            [segment for (segment,) in database.execute(f"SELECT {tree.to_sql(dialect, labels=labels)} FROM w")]
            for labels in (None, True)
        )
    assert set(as_codes) == {None}
    assert as_labels == ([None] * len(survey) if as_text else tree.apply(survey).tolist())


@pytest.mark.parametrize("run", [in_sqlite, in_python])
def test_labels_that_pass_for_codes_must_be_told_apart(run, tmp_path):
    coded = answers(cars=[1, 2, 3] * 10, y=list("abc") * 10).declare(
        "cars", measure="ordinal", labels={1: "0", 2: "1", 3: "2"}
    )
    tree = dtnb.cart(coded, "y")
    with pytest.raises(dtnb.Error, match="labels=False"):
        run(tree, coded, tmp_path)
    for survey, labels in ((coded, False), (answers(cars=[0, 1, 2] * 10), True)):
        assert list(list(run(tree, survey, tmp_path, labels=labels))[1]) == list("abc") * 10


def test_a_collation_that_ignores_case_gives_nothing():
    tree = dtnb.cart(pd.DataFrame({"x": pd.Categorical(list("aAb") * 10), "y": ["no", "yes", "no"] * 10}), "y")
    with duckdb.connect() as database:
        database.execute("CREATE TABLE w (x VARCHAR COLLATE NOCASE); INSERT INTO w VALUES ('a'), ('A'), ('b')")
        found = database.execute(f"SELECT {tree.to_sql('duckdb', value='prediction')} FROM w").fetchall()
    assert found in ([(None,), (None,), ("no",)], [("no",), ("yes",), ("no",)])


def test_postgresql_tables_made_with_and_without_quotes(postgres):
    tree = dtnb.cart(answers(**{"Âge_X": [20, 60] * 10, "Own Home": ["a"] * 20, "y": ["no", "yes"] * 10}), "y")
    for quoted, name in ((False, "Âge_X"), (True, '"Âge_X"')):
        query = tree.to_sql("postgres", value="prediction", quoted=quoted)
        made = f"CREATE TEMP TABLE w ({name} int); INSERT INTO w VALUES (20), (60);"
        assert postgres(f"{made} SELECT json_agg({query}) FROM w") == ["no", "yes"]


# SPSS.


def test_spss_syntax_runs_twice_on_legal_names_and_a_scale_of_words(tmp_path):
    steps = pd.Categorical(["Never", "Often", "Always"] * 20, ["Never", "Often", "Always"], ordered=True)
    frame = pd.DataFrame({"@1.income": [1, 2] * 30, "รายได้": steps})
    survey = dtnb.Survey(frame.assign(y=np.where((frame.iloc[:, 0] == 1) & (steps > "Never"), "yes", "no")))
    tree = dtnb.cart(survey, "y")
    for labels in (True, False):
        out, described = run_pspp(tree.to_spss() * 2, survey, tmp_path, labels)
        assert out.columns.tolist() == [*survey.names, "tree_segment", "tree_prediction", "tree_probability"]
        predicted = out.tree_prediction.map(described.variable_value_labels["tree_prediction"])
        assert predicted.tolist() == survey.codes.y.tolist()


def test_value_labels_differ_under_a_long_question(tmp_path):
    survey = answers(q=["很满意", "一般", "不满意"] * 20, y=list("abc") * 20).declare("q", label="问" * 40)
    tree = dtnb.id3(survey, "y", missing="largest")
    tree.score(survey).save(tmp_path / "scored.sav")
    in_syntax = run_pspp(tree.to_spss(), survey, tmp_path)[1].variable_value_labels["tree_segment"]
    assert in_syntax == dtnb.read(tmp_path / "scored.sav")["segment"].labels
    for leaf in tree.model.leaves:
        assert in_syntax[leaf.id].startswith(f"{leaf.id}. {survey['q'].answers[leaf.condition.levels[0]]} ")
    named = tree.name(1, "长" * 50 + "甲").name(2, "长" * 50 + "乙")
    assert len(set(run_pspp(named.to_spss(), survey, tmp_path)[1].variable_value_labels["tree_segment"].values())) == 3


def test_spss_finds_the_options_of_a_long_question(tmp_path):
    """Their names are alike within SPSS's 64 bytes, and the file has the joined question before them."""
    cells, question = ["公交;地铁", "地铁", "公交", "步行;公交", "步行;地铁", "步行"] * 20, "您平时使用哪些交通方式" * 3
    survey = answers(**{question: cells, "y": ["地铁" in cell for cell in cells]}).declare(question, multiple=";")
    tree = dtnb.cart(survey, "y", f"{question} - 地铁")
    tree.save(tmp_path / "tree.json")
    assert tree.n_leaves == 2
    for either in (tree, dtnb.load(tmp_path / "tree.json")):
        check(in_pspp, either, survey, tmp_path)
