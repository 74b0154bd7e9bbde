import numpy as np
import pandas as pd
import pytest

import dtnb
from tests.survey.cells import cells
from tests.survey.simulated import SATISFACTION, coded, poll, with_columns

TOP_TWO = {"Satisfied": ["Very satisfied", "Fairly satisfied"]}


@pytest.fixture
def survey():
    labels, codes = SATISFACTION | {8: "Don't know", 9: "Refused"}, [1, 2, 3, 4, 8, 9, np.nan]
    frame = pd.DataFrame({"age": [18, 29, 30, 64, 65, 99, None], "sex": [*"MFMFMX", None], "w": np.arange(1, 8) / 4})
    items = [
        coded(name, codes, labels, f"How do you like the {what}?", missing=(9,))
        for name, what in [("q5", "bus"), ("q6", "tram")]
    ]
    return with_columns(frame, *items).declare("age", missing=[99])


def test_a_top_two_box_has_the_base_of_its_question(survey):
    boxed = survey.recode("q5", TOP_TWO, others="Not", into="top2")
    assert cells(boxed.frame.top2) == ["Satisfied", "Satisfied", "Not", "Not", "Not", None, None]
    assert boxed["q5"] == survey["q5"] and boxed["top2"].title == "How do you like the bus?"
    assert boxed["top2"].missing == ("Refused",) and boxed["top2"].made_from == ("q5",)


def test_the_box_is_the_focus(survey):
    boxed = survey.recode("q5", {"Unhappy": [(3, 4)]}, others="Happy", into="y")
    assert "Unhappy" in dtnb.cart(boxed, "y").draw().outline.title


def test_unlisted_answers_stay_in_their_order(survey):
    merged = survey.recode("q5", {"Dissatisfied": [3, 4]})
    assert merged["q5"].answers == ("Very satisfied", "Fairly satisfied", "Dissatisfied")
    assert merged["q5"].measure == "ordinal" and dtnb.cart(merged, "q5", "age").model.target.off_scale == (
        "Don't know",
    )
    assert survey.recode("q5", {"Strong": [1, 4], "Mild": [2, 3]})["q5"].measure == "nominal"
    assert cells(survey.recode("sex", {"Male": "M", "Female": "F"}).frame.sex)[4:] == ["Male", "X", None]


def test_bands_are_ordinal_and_no_range_takes_a_non_answer(survey):
    banded = survey.recode("age", {"Old": [(65, np.inf)], "Young": (18, 29), "Middle": [(30, 64)]})
    assert (banded["age"].measure, banded["age"].answers) == ("ordinal", ("Young", "Middle", "Old"))
    assert cells(banded.frame.age) == ["Young", "Young", "Middle", "Middle", "Old", None, None]


@pytest.mark.parametrize("ends", [("0", "10"), ("0 - Not at all likely", "10 - Extremely likely")])
def test_a_net_promoter_score(read_text, ends):
    answers = [ends[1]] * 30 + ["9"] * 20 + ["7", "8"] * 15 + ["6", ends[0]] * 10 + [None] * 9
    survey = read_text(poll(109).assign(q=answers).to_csv(index=False))
    tree = dtnb.cart(survey.recode("q", {100: [(9, 10)], -100: [(0, 6)]}, others=0, into="nps"), "nps")
    assert tree.model.root.sums.mean == pytest.approx(50 - 20)


def test_reversing_a_scale_keeps_its_key(survey):
    turned = survey.recode("q5", {4: 1, 3: 2, 2: 3, 1: 4})
    assert cells(turned.frame.q5) == [4, 3, 2, 1, None, None, None]
    assert turned["q5"].ends == ((1, "Very dissatisfied"), (4, "Very satisfied"))


def test_a_grid_is_recoded_at_once(survey):
    for into in ("*_top", ["q5_top", "q6_top"]):
        assert survey.recode("q*", TOP_TWO, others="Not", into=into).names[-2:] == ("q5_top", "q6_top")


def test_a_recode_makes_a_wave_fit_a_tree():
    frame = poll().assign(own=lambda frame: np.where(frame.region == "East", "Yes", frame.own))
    tree, wave = (
        dtnb.cart(frame, "own"),
        dtnb.Survey(frame.assign(region=frame.region.str[0]).rename(columns={"age": "v1"})),
    )
    mended = wave.recode("region", {"North": "N", "South": "S", "East": "E"}).rename({"v1": "age"})
    assert tree.apply(mended).equals(tree.apply(frame))


def test_renaming_keeps_labels_order_and_weights(survey):
    renamed = survey.weighted("w").rename({"q5": "q6", "q6": "q5", "w": "weight"})
    assert renamed.names == ("age", "sex", "weight", "q6", "q5") and renamed.weight == "weight"
    assert renamed["q6"].label == "How do you like the bus?"


def test_a_variable_goes_by_its_label_or_a_part_of_it(survey):
    survey = survey.recode("bus", TOP_TWO, into="top").declare("age", label="您的年龄是多少")
    assert [survey[words].name for words in ("how do you like the TRAM?", "bus", "年龄")] == ["q6", "q5", "age"]
    assert dtnb.cart(survey, "tram", ["年龄"]).model.target.name == "q6" and "bus" not in survey


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda s: s["like"], "fits 2 questions: 'q5'"),
        (lambda s: s["liking for trams"], r"nearest questions are 'q6' \(How do you like the tram"),
        (lambda s: s["ram"], "no column 'ram'"),
        (lambda s: s.recode("q5", {"A": ["Very satisfed"]}), "Did you mean 'Very satisfied'"),
        (lambda s: s.recode("q5", {"A": [7]}), "no code 7"),
        (lambda s: s.recode("q5", {"A": [1, 2], "B": [2]}), "in both 'A' and 'B'"),
        (lambda s: s.recode("q5", {(1, 2): "A"}), "old ones go on the right"),
        (lambda s: s.recode("sex", {1: ["M"]}), "would have no number"),
        (lambda s: s.recode("sex", {"A": [(1, 2)]}), "holds words"),
        (lambda s: s.recode("q5", TOP_TWO, into="age"), "already"),
        (lambda s: s.recode(["q5", "q6"], TOP_TWO, into="top"), "a name for each"),
        (lambda s: s.rename({"q5": "age"}), "Two variables"),
        (lambda s: s.declare("sex", multiple=";"), "No cell"),
    ],
)
def test_mistakes_name_their_cure(survey, mistake, message):
    with pytest.raises(dtnb.Error, match=message):
        mistake(survey)
