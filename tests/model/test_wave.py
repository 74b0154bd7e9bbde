"""Data that does not fit a tree is refused wherever it is taken, and smaller mismatches are counted."""

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest

import dtnb


def people(rows=900, seed=0):
    random = np.random.default_rng(seed)
    sex, age = random.choice(["Male", "Female"], rows), random.integers(18, 80, rows)
    buys = random.random(rows) < 0.1 + 0.4 * (sex == "Male") + 0.4 * (age > 50)
    return pd.DataFrame({"sex": sex, "age": age, "y": np.where(buys, "Yes", "No"), "w": random.uniform(0.2, 3, rows)})


@pytest.fixture(scope="module")
def tree():
    return dtnb.cart(people(), "y", ["sex", "age"], max_depth=2)


def with_strangers(count, rows=900):
    frame = people(rows, seed=1)
    frame.loc[: count - 1, "sex"] = "X"
    return frame


TABLES = ["gains", "risk", "confusion", "roc", "rules", "draw", "profile"]
USES = {name: lambda tree, data, name=name, **how: getattr(tree, name)(data=data, **how) for name in TABLES}
USES |= {
    name: lambda tree, data, name=name, **how: getattr(tree, name)(data, **how)
    for name in ("predict", "predict_proba", "apply", "score")
}
USES["report"] = lambda tree, data, **how: tree.report("report.html", data=data, **how)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("use", USES)
def test_another_coding_is_refused_with_the_answers_and_the_cure(tree, use):
    initials = people(seed=1).assign(sex=lambda frame: frame.sex.str[0])
    with pytest.raises(dtnb.Error, match=r"'sex', 900 of 900 .*'[MF]', '[MF]'.*'Female', 'Male'.*recode.*unseen="):
        repr(USES[use](tree, initials))
    assert repr(USES[use](tree, initials, unseen="missing"))


def test_the_cures_work(tree):
    frame = people(seed=1)
    initials = dtnb.Survey(frame.assign(sex=frame.sex.str[0]).rename(columns={"age": "years"}))
    with pytest.raises(dtnb.Error, match=r"no column 'age'.*rename"):
        tree.apply(initials)
    initials = initials.rename({"years": "age"})
    assert tree.apply(initials.recode("sex", {"Male": ["M"], "Female": ["F"]})).equals(tree.apply(frame))
    assert tree.apply(initials, unseen="missing").equals(tree.apply(frame.assign(sex=None)))


@pytest.mark.parametrize("engine", [pd.DataFrame, duckdb.from_df, lambda frame: pl.from_pandas(frame).lazy()])
@pytest.mark.parametrize(("count", "rows", "is_refused"), [(20, 99, True), (20, 100, False), (19, 19, False)])
def test_the_limit_is_a_fifth_of_the_answers_and_twenty_rows(tree, engine, count, rows, is_refused):
    data = engine(with_strangers(count, rows))
    for use in (tree.apply, tree.risk):
        use(data, unseen="missing")
        if is_refused:
            with pytest.raises(dtnb.Error, match="20 of 99 answers are new: 'X'"):
                use(data)
        else:
            use(data)


def test_a_table_of_counts_is_judged_by_its_cases(tree):
    counts = dtnb.Survey(pd.DataFrame({"sex": ["M", "Female"], "age": 30, "n": [300, 600]}), frequency="n")
    with pytest.raises(dtnb.Error, match="300 of 900"):
        tree.predict(counts)


def test_a_target_in_other_words_is_refused(tree):
    with pytest.raises(dtnb.Error, match=r"In 'y'.*'Y'"):
        tree.risk(people(seed=1).replace({"y": {"Yes": "Y"}}))


@pytest.mark.parametrize("use", [*TABLES, "report"])
@pytest.mark.parametrize("engine", [pd.DataFrame, duckdb.from_df])
def test_fewer_are_counted_wherever_the_result_shows(tree, use, engine, tmp_path):
    frame = with_strangers(30)
    frame.loc[899, "sex"] = "I am the only one who typed this"
    shown = USES[use](tree, engine(frame))
    text = (tmp_path / "report.html").read_text("utf-8") if use == "report" else shown.to_text()
    assert "31 of 900, such as “X”" in " ".join(text.split()) and "only one" not in text


@pytest.mark.parametrize("engine", [pd.DataFrame, duckdb.from_df])
def test_a_missing_weight_is_asked_for(engine):
    tree, frame = dtnb.cart(people(), "y", ["sex", "age"], weight="w"), people(seed=1)
    renamed = engine(frame.rename(columns={"w": "wt"}))
    with pytest.raises(dtnb.Error, match=r"weighted by 'w'.*weight=False"):
        tree.gains(data=renamed)
    assert tree.risk(renamed, weight="wt").estimate == pytest.approx(tree.risk(frame).estimate)
    assert tree.risk(renamed, weight=False).estimate == pytest.approx((tree.predict(frame) != frame.y).mean())


def test_a_row_s_result_does_not_depend_on_the_other_rows(tmp_path):
    labels = {1: "0", 2: "1", 3: "2", 4: "3", 5: "4 or more"}
    frame = pd.DataFrame({"cars": np.arange(200) % 5 + 1}).assign(
        y=lambda frame: frame.cars.map(dict(enumerate("-abcde")))
    )
    survey = dtnb.Survey(frame).declare("cars", measure="ordinal", labels=labels)
    tree, outcomes = dtnb.cart(survey, "y"), []
    for as_labels in (True, False):
        for kept in ([1, 2, 3, 4, 5], [2, 3, 4], [1, 2], [4, 5], [3]):
            part = survey.where(frame.cars.isin(kept))
            part.save("part.csv", labels=as_labels)
            try:
                assert tree.predict("part.csv").tolist() == part.codes.y.tolist()
                outcomes.append("same")
            except dtnb.Error as error:
                outcomes.append("codes or labels" in str(error) and "refused")
    assert outcomes == ["same", "refused", "same", "same", "refused", "same", "same", "refused", "same", "refused"]


def test_a_few_words_among_numbers_are_missing_and_many_are_refused(tree):
    frame = people(50, seed=1).astype({"age": object})
    slipped, blank = (frame.assign(age=[cell, *frame.age[1:]]) for cell in ("forty", None))
    assert tree.apply(slipped).equals(tree.apply(blank))
    with pytest.raises(dtnb.Error, match=r"'age' should hold numbers.*'forty'"):
        tree.apply(slipped[:2])
