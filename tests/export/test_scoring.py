"""Scoring a new wave, and the audit of it."""

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

import dtnb
from dtnb.analysis.drift import difference
from dtnb.analysis.rates import estimate
from dtnb.model import Moments
from tests.export.waves import NAME, grown, wave
from tests.surveys import METHODS, random_frame


def table(**cells):
    """Rows from counts such as A_yes=30."""
    return pd.DataFrame([key.split("_") for key, n in cells.items() for _ in range(n)], columns=["x", "y"])


@pytest.fixture(scope="module")
def tree():
    return dtnb.cart(table(A_yes=48, A_no=32, B_yes=6, B_no=114), "y")


@pytest.mark.parametrize("method", METHODS)
def test_the_frame_is_what_the_tree_predicts(method):
    tree, later = method(wave(0), "y"), wave(1, later=True).where(np.arange(400) % 3 > 0)
    score = tree.score(later)
    assert score.frame.segment.equals(tree.apply(later))
    assert score.frame.prediction.tolist() == tree.predict(later).tolist()
    assert score.frame.iloc[:, 2:].equals(tree.predict_proba(later).add_prefix("p_"))
    assert score.drift.frame.n.sum() == pytest.approx(len(later))


@pytest.mark.parametrize("method", METHODS)
def test_the_training_data_has_not_drifted(method):
    frame = random_frame(2).assign(w=np.random.default_rng(2).uniform(0.2, 3, 300))
    frame.loc[frame.age > 70, "y"] = None
    drift = method(frame, "y", weight="w").score(frame).drift.frame
    assert drift[["share_change", "rate_change"]].abs().max().max() < 1e-9
    assert not drift.share_drifted.any() and not drift.rate_drifted.any()


def test_an_unseen_answer_gets_a_real_class_and_is_counted(tree):
    score = tree.score(pd.DataFrame({"x": ["A", "C", "C", None, "B"]}))
    assert score.frame.iloc[1].tolist() == [2, "no", 0.95, 0.05]
    assert score.answers.frame[["kind", "answer", "rows", "segments"]].to_numpy().tolist() == [
        ["new", "C", 2, {2: 2}],
        ["missing", None, 1, {2: 1}],
    ]
    assert "New: C" in repr(score) and "only sizes are compared" in repr(score)


@pytest.mark.parametrize("method", METHODS)
def test_a_declared_answer_that_no_training_case_gave_is_new(method, tmp_path):
    tree = method(table(A_yes=80, B_no=120).astype({"x": pd.CategoricalDtype(["A", "B", "C"])}), "y")
    tree.save(tmp_path / "tree.json")
    for either in (tree, dtnb.load(tmp_path / "tree.json")):
        answers = either.score(pd.DataFrame({"x": ["C", "A"]})).answers.frame
        assert answers[["kind", "answer", "rows"]].to_numpy().tolist() == [["new", "C", 1]]


def test_a_new_outcome_is_named_and_counts_in_the_base(tree):
    score = tree.score(table(A_yes=6, A_maybe=4))
    assert score.drift.frame.rate[0] == 0.6 and "base: maybe." in repr(score)


def test_columns_are_found_by_name():
    frame = random_frame(3)
    tree = dtnb.cart(frame, "y")
    assert tree.score(frame.iloc[:, ::-1].assign(extra=1)).frame.equals(tree.score(frame).frame)
    with pytest.raises(dtnb.Error, match="no column 'spend'"):
        tree.score(frame.drop(columns="spend"))


def test_a_csv_of_labels_scores_as_the_file_of_codes(tmp_path):
    survey = dtnb.example("cable_tv")
    tree = dtnb.chaid(survey, "NEWSCHAN")
    survey.save(tmp_path / "labels.csv")
    score = tree.score(tmp_path / "labels.csv")
    assert score.frame.equals(tree.score(survey).frame)
    assert score.drift.frame.rate_change.abs().max() == 0


def test_a_code_that_changed_its_meaning_is_refused():
    def coded(labels):
        return dtnb.Survey(pd.DataFrame({"x": [1, 2] * 10, "y": ["a", "b"] * 10})).declare(
            "x", measure="nominal", labels=labels
        )

    with pytest.raises(dtnb.Error, match="meant 'Men' and now means 'Women'"):
        dtnb.cart(coded({1: "Men", 2: "Women"}), "y").score(coded({1: "Women", 2: "Men"}))


def test_the_interval_is_newcombe_s():
    """Newcombe (1998), Statistics in Medicine 17, table II, method 10: 56/70 - 48/80 and 9/10 - 3/10."""

    def rates(*counts):
        return estimate(Moments(np.array([[pair] * 3 for pair in counts], float)), 0)

    change = difference(rates((48, 32), (3, 7)), rates((56, 14), (9, 1)))
    assert [*change.low, *change.high] == pytest.approx([0.0524, 0.1705, 0.3339, 0.8090], abs=5e-5)


def test_drift_in_size_and_rate(tree):
    tree = tree.split(0, "x", groups=[["A"], ["B"]])  # stated, so that Newcombe's interval is exact
    drift = tree.score(table(A_yes=56, A_no=14, B_yes=15, B_no=315)).drift.frame
    assert drift.share_before.tolist() == [0.4, 0.6] and drift.share.tolist() == [0.175, 0.825]
    assert drift.share_drifted.tolist() == [True, True] and drift.rate_drifted.tolist() == [True, False]
    assert drift.loc[0, ["rate_before", "rate", "rate_low"]].tolist() == pytest.approx([0.6, 0.8, 0.0524], abs=5e-5)


def test_frequencies_are_repeated_rows_and_weights_have_no_unit(tree):
    counted = table(A_yes=1, A_no=1, B_yes=1, B_no=1).assign(f=[56, 14, 15, 315])
    repeated = counted.loc[counted.index.repeat(counted.f)]
    pd.testing.assert_frame_equal(tree.score(counted, frequency="f").drift.frame, tree.score(repeated).drift.frame)
    small, large = (tree.score(repeated.assign(w=repeated.f * k), weight="w").drift.frame for k in (1, 7000))
    pd.testing.assert_frame_equal(small, large)
    assert small.rate[0] == pytest.approx(56**2 / (56**2 + 14**2))


def test_false_alarms_are_rare_under_heavy_weights():
    def drawn(seed):
        random = np.random.default_rng(seed)
        columns = {"x": random.integers(4, size=600), "y": random.integers(2, size=600)}
        return pd.DataFrame(columns | {"w": random.lognormal(8, 0.8, 600)})

    def alarms(seed):
        tree = dtnb.cart(drawn(seed), "y", "x", weight="w", grow=False).split(0, "x", at=[0, 1, 2])
        return tree.score(drawn(1000 + seed)).drift.frame[["share_drifted", "rate_drifted"]].any()

    assert np.mean([alarms(seed) for seed in range(100)], axis=0).max() <= 0.1


def test_a_lost_weight_is_asked_for():
    frame = random_frame(4).assign(w=np.random.default_rng(4).uniform(0.2, 3, 300))
    tree, renamed = dtnb.cart(frame, "y", weight="w"), frame.rename(columns={"w": "wt"})
    with pytest.raises(dtnb.Error, match="weight=False"):
        tree.score(renamed)
    assert tree.score(renamed, weight="wt").drift.frame.equals(tree.score(frame).drift.frame)
    assert "weighted by w and this data is not" in repr(tree.score(renamed, weight=False))


def test_the_audit_lists_what_was_matched_despite_its_spelling():
    tree = dtnb.cart(pd.DataFrame({"age": ["18-24", "25-34"] * 10, "y": ["a", "b"] * 10}), "y")
    score = tree.score(pd.DataFrame({"age": ["18 – 24", "25-34", "18 – 24"]}))
    assert score.frame.prediction.tolist() == ["a", "b", "a"]
    assert score.answers.frame[["kind", "answer", "rows"]].to_numpy().tolist() == [["respelt", "18 – 24", 2]]
    assert "taken as: 18-24" in repr(score)


def test_leaves_of_one_name_are_one_segment(tmp_path):
    frame = table(A_yes=30, B_no=30, C_yes=20, C_no=10)
    tree = dtnb.id3(frame, "y").name(1, "Keen").name(3, "Keen")
    score = tree.score(frame)
    assert score.frame.segment.value_counts().to_dict() == {1: 60, 2: 30}
    assert score.frame.p_yes.equals(tree.predict_proba(frame).yes) and score.drift.frame.n.tolist() == [60, 30]
    score.save(tmp_path / "scored.sav")
    assert dtnb.read(tmp_path / "scored.sav")["segment"].labels == {1: "Keen", 2: "2. x: B"}


@pytest.mark.parametrize("target", ["scale", "text"])
@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_audit_shows_whatever_the_wave(target, lang):
    tree, later = grown(dtnb.cart, {"max_depth": 3}, wave(5, target=target)), wave(6, target=target, later=True)
    for data in (
        later,
        later.codes[:1],
        later.codes[:0],
        later.codes.assign(y=None),
        later.codes.assign(**{NAME: "<i>"}),
    ):
        score = tree.score(data, lang=lang, unseen="missing")
        assert len(score.frame) == len(data) and ("Drift" in repr(score)) == (lang == "en")
        assert "<i>" not in score._repr_html_()
    assert "&lt;i&gt;" in score._repr_html_()


@pytest.mark.parametrize("target", ["classes", "text", "bool", "scale"])
def test_the_saved_wave_is_labelled_and_keeps_the_user_s_columns(target, tmp_path):
    tree = dtnb.cart(wave(7, target=target), "y", max_depth=1, prune=None).name(1, "Keen")
    later = wave(8, target=target).assign(Segment=7, prediction="mine")
    score = tree.score(later)
    score.save(tmp_path / "scored.sav")
    back = dtnb.read(tmp_path / "scored.sav")
    assert back.names[: len(later.names) + 2] == (*later.names, "segment_2", "prediction_2")
    assert set(back.codes.Segment) == {7} and set(back.codes.prediction) == {"mine"}
    assert back.codes.segment_2.tolist() == score.frame.segment.tolist() and back["segment_2"].labels[1] == "Keen"
    assert back.frame.prediction_2.tolist() == score.frame.prediction.tolist()


def test_the_client_s_variables_come_out_as_they_went_in(tmp_path):
    frame = pd.DataFrame({"q": [1.0, 2, 3, 9] * 25, "age": [30.0, 60, 99, 45, 70] * 20, "y": [1.0, 2, 1, 9] * 25})
    labels = {"q": {1: "Good", 2: "Fair", 3: "Poor", 9: "Don't know"}, "y": {1: "Yes", 2: "No", 9: "Don't know"}}
    described = {"variable_value_labels": labels | {"age": {99: "Refused"}}, "missing_ranges": {"age": [99.0]}}
    pyreadstat.write_sav(frame, tmp_path / "in.sav", variable_measure=dict.fromkeys(frame, "scale"), **described)
    score = dtnb.cart(tmp_path / "in.sav", "y").score(tmp_path / "in.sav")
    score.save(tmp_path / "out.sav")
    (_, before), (cells, after) = (pyreadstat.read_sav(tmp_path / f"{n}.sav", user_missing=True) for n in ("in", "out"))
    assert cells[frame.columns].equals(frame)
    for part in ("variable_value_labels", "missing_ranges", "variable_measure"):
        assert {name: kept for name, kept in getattr(after, part).items() if name in frame} == getattr(before, part)
    score.save(tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv").age.notna().all()


def test_neither_wave_is_replaced_unless_that_is_asked_for(tmp_path):
    first, second = tmp_path / "first.csv", tmp_path / "second.csv"
    for path in (first, second):
        table(A_yes=30, B_no=30).to_csv(path, index=False)
    score = dtnb.cart(first, "y").score(second)
    for path in (first, second):
        with pytest.raises(dtnb.Error, match="came from"):
            score.save(path)
        assert dtnb.read(path).names == ("x", "y")
    score.save(second, overwrite=True)
    assert "segment" in dtnb.read(second)


def test_spreadsheets_get_ids_labels_and_no_formulas(tree, tmp_path):
    score = tree.name(1, "=1+1").score(pd.DataFrame({"x": ["A"]}))
    score.save(tmp_path / "scored.xlsx")
    score.save(tmp_path / "scored.csv")
    heading, row = openpyxl.load_workbook(tmp_path / "scored.xlsx").active.rows
    assert [cell.value for cell in heading] == ["x", "segment", "segment_label", "prediction", "p_no", "p_yes"]
    assert [cell.value for cell in row] == ["A", 1, "=1+1", "yes", 0.4, 0.6] and row[2].data_type == "s"
    assert (tmp_path / "scored.csv").read_text("utf-8-sig").splitlines()[1] == "A,1,'=1+1,yes,0.4,0.6"


def test_a_segment_that_lost_its_heavy_class_has_not_drifted_for_that():
    """Its 60 cases weigh as much as 6 of the absent class, so Wilson's upper end for 0 is z² / (6 + z²) = 39%."""
    then, now = table(A_yes=3, A_no=57, B_yes=50, B_no=10), table(A_no=60, B_yes=50, B_no=10)
    then, now = (wave.assign(w=np.where(wave.y == "yes", 10.0, 1.0)) for wave in (then, now))
    tree = dtnb.cart(then, "y", ["x"], weight="w", grow=False).split(0, "x")
    before, segment = tree.gains().frame.set_index("node").loc[1], tree.score(now).drift.frame.iloc[0]
    assert segment.rate_high - segment.rate_change == pytest.approx(np.hypot(0.390334, before.expected - before.low))
    assert not segment.rate_drifted


@pytest.mark.parametrize("unit", [1e-15, 1, 1e9])
def test_drift_is_told_from_rounding_in_any_unit(unit):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.choice(list("ABC"), 300), "w": random.lognormal(size=300)})
    frame["y"] = frame.x.map({"A": 0.1234567, "B": 9.87654323, "C": 3.0000001}) * unit
    tree = dtnb.cart(dtnb.Survey(frame).declare("y", measure="scale"), "y", ["x"], weight="w")
    assert not tree.score(frame[:170]).drift.frame.rate_drifted.any()
    assert tree.score(frame.assign(y=2 * frame.y)).drift.frame.rate_drifted.all()
