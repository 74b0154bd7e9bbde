import numpy as np
import pandas as pd
import pytest

import dtnb
from tests.survey.cells import cells

TICKS = np.random.default_rng(0).random((300, 3)) < [0.6, 0.4, 0.3]


def joined(options, joint):
    return [joint.join(np.array(options)[row]) or None for row in TICKS]


@pytest.mark.parametrize(
    ("options", "joint"),
    [
        (["Bus", "Bike", "Car"], ";"),
        (["Bus", "Bike", "Car"], ", "),
        (["Bus", "Bus, express", "Car"], "|"),
        (["IRA", "401(k)", "529 plan"], ","),
        (["Tools (Chef, Puppet)", "Yes, at home", "Over $1,000"], ", "),
        (["1", "2", "3"], ","),
        (["公交", "地铁", "步行"], "、"),
    ],
)
def test_each_option_becomes_a_variable(read_text, options, joint):
    frame = pd.DataFrame({"q": joined(options, joint), "n": 1})
    expected = np.where(TICKS.any(axis=1, keepdims=True), TICKS, np.nan)
    for survey in (dtnb.Survey(frame), read_text(frame.to_csv(index=False))):
        names = [f"q - {option}" for option in options]
        assert set(survey.names) == {*names, "n"}
        np.testing.assert_array_equal(survey.codes[names], expected)


@pytest.mark.parametrize(
    "answers",
    [
        "Austin, TX|Dallas, TX|Reno, NV|Austin",
        "White, non-Hisp|Black, non-Hisp|Hispanic|Other",
        "Yes, always|Yes, sometimes|No, never|No",
        "Married, kids|Married, no kids|Single, kids|Single, no kids",
        "Under $10,000|$10,000 to $20,000|More",
        "Paris;France|Lyon;France|Rome;Italy",
    ],
)
def test_one_answer_with_a_comma_is_left_whole(answers):
    assert dtnb.Survey(pd.DataFrame({"q": answers.split("|") * 30})).names == ("q",)


def test_what_someone_typed_in_is_no_option():
    answers = [*joined(["Bus", "Bike", "Car"], ";"), "Bus;my neighbour Kim takes me", "Unicycle"]
    survey = dtnb.Survey(pd.DataFrame({"q": answers}))
    assert survey.names == ("q - Bike", "q - Bus", "q - Car") and cells(survey.frame["q - Bus"])[-2:] == ["Yes", "No"]


def test_declaring_splits_and_joins():
    survey = dtnb.Survey(pd.DataFrame({"q": ["a+b", "b", None]}))
    split = survey.declare("q", multiple="+", label="Letters")
    assert cells(split.frame["q - a"]) == ["Yes", "No", None] and split["q - a"].title == "Letters - a"
    assert split.rename({"q": "r"}).where([True, False, True]).names == ("r - a", "r - b")
    assert split.declare("q", multiple=False).frame.equals(survey.frame)


def test_a_tree_takes_the_question_by_name_and_scores_any_single_row():
    frame = pd.DataFrame({"q": joined(["Bus", "Bike", "Car"], ", "), "y": TICKS[:, 1], "x": np.arange(300) % 7})
    tree = dtnb.cart(frame, "y", ["q"])
    assert [tree.predict(frame.iloc[[row]]).item() for row in range(12)] == TICKS[:12, 1].tolist()
    assert [variable.name for variable in dtnb.cart(frame, "y", exclude="q").model.predictors] == ["x"]
    with pytest.raises(dtnb.Error, match="Choose one as the target: 'q - Bike'"):
        dtnb.cart(frame, "q")
