import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import dtnb
from dtnb.survey import as_survey
from tests.survey.cells import cells


@pytest.fixture
def survey():
    frame = pd.DataFrame(
        {"age": [30, 99, 41, 52], "owns": [1, 2, 9, 1], "city": ["York", "Bath", None, "York"]}, index=list("abcd")
    )
    labels = {1: "Yes", 2: "No", 9: "Refused"}
    return dtnb.Survey(frame).declare("owns", measure="nominal", labels=labels, missing=[9], label="Owns a car")


@pytest.mark.parametrize(
    ("column", "measure", "levels", "values"),
    [
        (pd.Series(["b10", "b9", None]), "nominal", ("b9", "b10"), [1, 0, -1]),
        (pd.Series(["yes", "Yes", "yes"]), "nominal", ("Yes", "yes"), [1, 0, 1]),
        (pd.Series([True, False, True]), "nominal", (False, True), [1, 0, 1]),
        (pd.Series([True, None, False], dtype="boolean"), "nominal", (False, True), [1, -1, 0]),
        (pd.Series([2, "x", None], dtype=object), "nominal", (2, "x"), [0, 1, -1]),
        (
            pd.Categorical(["lo", "hi", "lo"], ["lo", "mid", "hi"], ordered=True),
            "ordinal",
            ("lo", "mid", "hi"),
            [0, 2, 0],
        ),
        (pd.Categorical([2.0, 1.0, None], [2.0, 1.0]), "nominal", (2, 1), [0, 1, -1]),
        (pd.cut([1, 7, 2], [0, 5, 9]), "ordinal", ("(0, 5]", "(5, 9]"), [0, 1, 0]),
        (pd.Series([1, None, 3], dtype="Int64"), "scale", (), [1, np.nan, 3]),
        (pd.Series([1.5, None, 3], dtype="float64[pyarrow]"), "scale", (), [1.5, np.nan, 3]),
        (pd.Series([1, None, 2.5], dtype=object), "scale", (), [1, np.nan, 2.5]),
        (pd.Series([1, 2, 3], dtype="float16"), "scale", (), [1, 2, 3]),
    ],
)
def test_a_frames_types_decide_the_measures(column, measure, levels, values):
    survey = dtnb.Survey(pd.DataFrame({"x": column}))
    assert (survey["x"].measure, survey["x"].levels) == (measure, levels)
    np.testing.assert_array_equal(survey.values("x"), values)
    json.dumps(asdict(survey["x"]), allow_nan=False)


@pytest.mark.skipif(pd.__version__ < "3", reason="without copy-on-write, a snapshot needs a copy")
def test_numbers_and_categories_are_not_copied():
    frame = pd.DataFrame({"x": [1.5, 2.5], "c": pd.Categorical(["a", "b"])})
    survey = dtnb.Survey(frame)
    assert np.shares_memory(survey.values("x"), frame["x"].to_numpy())
    assert np.shares_memory(survey.values("c"), frame["c"].array.codes)
    assert np.shares_memory(survey.match(survey["c"]).values, frame["c"].array.codes)


def test_a_survey_is_a_snapshot():
    frame = pd.DataFrame({"x": [1.0, 2.0], "c": pd.Categorical(["a", "b"]), "t": ["u", "v"]})
    expected, extra = frame.copy(), np.array([5, 6])
    survey = dtnb.Survey(frame).assign(extra=extra)
    frame.loc[0] = [9.0, "b", "w"]
    extra[0] = 0
    for view in (survey.frame, survey.codes):
        view.loc[0, "x"] = 7.0
    pd.testing.assert_frame_equal(survey.codes, expected.assign(extra=[5, 6]))


def test_frame_has_labels_and_codes_has_codes(survey):
    survey = survey.declare("age", missing=[(98, np.inf)])
    assert cells(survey.frame["owns"]) == ["Yes", "No", None, "Yes"]
    assert cells(survey.frame["age"]) == [30, None, 41, 52]
    assert survey.codes[["age", "owns"]].to_numpy().tolist() == [[30, 1], [99, 2], [41, 9], [52, 1]]
    assert list(survey.frame.index) == list("abcd")


def test_names_that_are_not_text_or_occur_twice():
    survey = dtnb.Survey(pd.DataFrame([[1, 2, 3, 4]], columns=[0, "Q1", "Q1", "Q1_2"]))
    assert survey.names == ("0", "Q1", "Q1_3", "Q1_2")
    assert survey.values(0) == [1] and "Renamed" in survey["Q1_3"].notes[0]


@pytest.mark.parametrize("make", [pl.DataFrame, pa.table])
def test_other_frames(make):
    assert as_survey(make({"x": [1, None], "t": ["b", "a"]}))["t"].levels == ("a", "b")


def test_polars_categories_do_not_follow_the_rows_but_an_enum_keeps_its_order():
    frame = pl.DataFrame({"c": ["b", "a"], "e": ["a", "b"]}, {"c": pl.Categorical, "e": pl.Enum(["b", "a"])})
    survey = as_survey(frame)
    assert (survey["c"].levels, survey["e"].levels, survey["e"].measure) == (("a", "b"), ("b", "a"), "ordinal")
    with pytest.raises(dtnb.Error, match="Collect it first"):
        as_survey(frame.lazy())


def test_declaring_and_undoing(survey):
    assert survey.declare("owns", missing=[])["owns"].answers == ("Yes", "No", "Refused")
    assert survey.declare("owns", missing=["No", "Refused"])["owns"].levels == (1,)
    assert survey.declare("owns", labels={2: "Nope"})["owns"].answers == ("Yes", "Nope")
    turned = survey.declare("owns", order=["No", 1])
    assert (turned["owns"].measure, turned.values("owns").tolist()) == ("ordinal", [1, 0, -1, 1])
    assert turned.declare("owns", label="Car")["owns"].levels == (2, 1)
    assert survey.declare(["age", "city"], measure="nominal")["age"].levels == (30, 41, 52, 99)
    assert survey["owns"].missing == (9,)


def test_a_non_answer_is_off_the_scale_however_the_scale_came_about():
    answers = ["No", "Not sure", "Yes", "Refused"]
    survey = dtnb.Survey(
        pd.DataFrame({"cut": pd.Categorical(answers, answers, ordered=True), "text": answers, "n": 99})
    )
    assert (survey["cut"].levels, survey["text"].missing) == (("No", "Not sure", "Yes"), ())
    assert survey.declare("text", order=["No", "Not sure", "Yes"])["text"].missing == ("Refused",)
    assert survey.declare("text", order=answers)["text"].missing == ()
    assert survey.declare("n", labels={99: "Don't know"})["n"].missing == (99,)
    assert survey.declare("n", labels={99: "Don't know"}, missing=[]).declare("n", measure="scale")["n"].missing == ()


def test_numbers_that_all_get_a_label_show_them():
    survey = dtnb.Survey(pd.DataFrame({"q": [1, 2, 3, 9]}))
    scale = {1: "Agree", 2: "Neutral", 3: "Disagree", 9: "Refused"}
    assert cells(survey.declare("q", labels=scale).frame["q"]) == ["Agree", "Neutral", "Disagree", None]
    assert survey.declare("q", labels=scale)["q"].measure == "ordinal"
    assert cells(survey.declare("q", labels=scale, missing=[]).frame["q"]) == list(scale.values())
    assert survey.declare("q", labels={1: "Bus", 2: "Car", 3: "Tram"}, missing=[9])["q"].measure == "nominal"
    assert survey.declare("q", labels={1: "Low", 9: "High"})["q"].is_scale
    assert survey.declare("q", measure="scale").declare("q", labels=scale)["q"].is_scale


def test_a_number_and_its_text_are_told_apart():
    assert cells(dtnb.Survey(pd.DataFrame({"x": [1, "1"]})).frame["x"]) == ["1 (1)", "1 ('1')"]


def test_text_can_be_declared_a_scale():
    survey = dtnb.Survey(pd.DataFrame({"x": ["3", "lots", " 4.5", "NA"]}))
    with pytest.raises(dtnb.Error, match="lots"):
        survey.declare("x", measure="scale")
    assert cells(survey.declare("x", measure="scale", missing="lots").frame["x"]) == [3, None, 4.5, None]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda s: s["agee"], "Did you mean 'age'"),
        (lambda s: s.declare("owns", mesure="scale"), "Did you mean 'measure'"),
        (lambda s: s.declare("owns", measure="ordnal"), "Did you mean 'ordinal'"),
        (lambda s: s.declare("owns", missing=["Refusd"]), "Did you mean 'Refused'"),
        (lambda s: s.declare("city", order=["York"]), "leaves out 'Bath'"),
        (lambda s: s.declare("city", order=["York", "York", "Bath"]), "twice"),
        (lambda s: s.declare("city", labels={"Yrok": "North"}), "Did you mean 'York'"),
        (lambda s: s.declare("age", missing=[(1, 2, 3)]), "two numbers"),
        (lambda s: s.where([1, 0, 1, 1]), "True or False"),
        (lambda s: s.where([True]), "each of the 4 rows"),
        (lambda s: s.assign(x=pd.Series([1, 2, 3, 4])), "another index"),
        (lambda s: s.holdout(0.01), "empty"),
        (lambda s: s.weighted(weight="city"), "numbers"),
        (lambda s: s.weighted(weight="age", frequency="age"), "both"),
        (lambda s: s.assign(n=1.5).weighted(frequency="n").weights(), "weight='n'"),
        (lambda s: s.assign(day=pd.Timestamp("2024-01-31")).values("day"), "dates"),
        (lambda s: as_survey([1, 2]), "not list"),
        (lambda s: dtnb.example("cabel_tv"), "Did you mean 'cable_tv'"),
    ],
)
def test_mistakes_name_their_cure(survey, mistake, message):
    with pytest.raises(dtnb.Error, match=message):
        mistake(survey)


def test_where_keeps_labels_levels_and_index(survey):
    part = survey.where((survey.frame["city"] == "York")[::-1])
    assert list(part.index) == ["a", "d"] and part["owns"] == survey["owns"] and part["city"] == survey["city"]


def test_assign_keeps_what_still_holds(survey):
    assert survey.assign(owns=survey.codes["owns"].replace(2, 1))["owns"] == survey["owns"]
    changed = survey.assign(owns=[5, 6, 7, 8], band=lambda frame: pd.cut(frame.age, [0, 45, 99], labels=["y", "o"]))
    assert (changed["owns"].label, changed["owns"].labels) == ("Owns a car", {})
    assert changed["band"].answers == ("y", "o")


def test_arithmetic_does_not_turn_answers_into_non_answers():
    survey = dtnb.Survey(pd.DataFrame({"age": [98, 99, 40]})).declare("age", missing=[99])
    assert cells(survey.assign(age=lambda frame: frame.age + 1).frame["age"]) == [99, None, 41]
    assert cells(survey.assign(age=survey.codes.age.replace(40, 41)).frame["age"]) == [98, None, 41]


def test_holdout_deals_cases_whatever_their_order_or_form():
    random = np.random.default_rng(0)
    counts = pd.DataFrame({"a": list("xyzxyz"), "b": [1, 1, 1, 2, 2, 2], "n": random.integers(1, 30, 6)})
    people = counts.loc[counts.index.repeat(counts.n), ["a", "b"]].sample(frac=1, random_state=1)
    for tabulated, listed in zip(
        dtnb.Survey(counts, frequency="n").holdout(0.3, seed=4), dtnb.Survey(people).holdout(0.3, seed=4), strict=True
    ):
        assert tabulated.codes.set_index(["a", "b"]).n.to_dict() == listed.codes.value_counts().to_dict()
    assert len(listed) == round(0.3 * len(people))


def test_holdout_ignores_the_unit_of_the_weights():
    frame = pd.DataFrame({"x": np.arange(50) % 3, "w": np.random.default_rng(0).random(50)})
    tests = [dtnb.Survey(frame.assign(w=frame.w * k), weight="w").holdout(0.4)[1].index for k in (1, 7000)]
    assert tests[0].equals(tests[1])
    assert not tests[0].equals(dtnb.Survey(frame, weight="w").holdout(0.4, seed=1)[1].index)


def test_weights_can_be_overridden_and_turned_off():
    survey = dtnb.Survey(pd.DataFrame({"x": [1, 2], "a": [1, 2], "b": [0.5, np.inf]}), weight="a")
    assert (as_survey(survey, frequency="a").weight, as_survey(survey, frequency="a").frequency) == (None, "a")
    np.testing.assert_array_equal(as_survey(survey, weight="b").weights()[1], [0.5, np.nan])
    unweighted = as_survey(survey, weight=False)
    assert unweighted.weights() == (None, None) and unweighted.predictors("x") == ["b"]


@pytest.mark.parametrize(
    ("values", "labels", "measure"),
    [
        ([0, 1, 1], {}, "nominal"),
        ([1, 2, 3], {1: "a", 2: "b", 3: "c"}, "nominal"),
        ([1, 2, 3], {1: "a", 3: "c"}, "scale"),
    ],
)
def test_a_target_of_classes_is_not_averaged(values, labels, measure):
    survey = dtnb.Survey(pd.DataFrame({"y": values})).declare("y", labels=labels)
    assert survey.as_target("y")["y"].measure == measure
    assert survey.declare("y", measure="scale").as_target("y")["y"].is_scale


def test_too_many_levels_are_refused():
    survey = dtnb.Survey(pd.DataFrame({"t": np.arange(10_001).astype(str)}))
    for part in (survey, survey.where(survey.index < 5)):
        assert part.frame["t"][3] == "3" and not part.predictors()
        with pytest.raises(dtnb.Error, match="limit is 10,000"):
            part.values("t")
