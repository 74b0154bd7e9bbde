from itertools import product

import pandas as pd
import pytest

import dtnb
from dtnb.survey.infer.titles import titles


@pytest.mark.parametrize(
    ("label", "title"),
    [
        ("Q.B42a Do you vote? [IF DEPENDS PROBE ONCE WITH: Do you usually", "Do you vote?"),
        ("12 - How old are you?", "How old are you?"),
        ("3、您的年龄[单选题]", "您的年龄"),
        ("MARITAL Are you married? (Select one)", "Are you married?"),
        (
            "ASK ALL.\nINTERVIEWER: SHOW CARD 7\nDo not read out the options.\nQ7. Do you <b>own</b> a car?",
            "Do you own a car?",
        ),
        ("Should abortion be [READ IN ORDER]?", "Should abortion be …?"),
        ("Which do you use? Select all that apply.", "Which do you use?"),
    ],
)
def test_numbers_and_instructions_are_left_out(label, title):
    assert titles({"marital": label}) == {"marital": title}


@pytest.mark.parametrize(
    "label",
    [
        "2016 vote",
        "15-24",
        "10 - 20 years",
        "U.S. citizen",
        "Weight (kg)",
        "READING SCORE",
        "Quarter 3 sales",
        "CO2 emissions",
    ],
)
def test_other_labels_stay(label):
    assert titles({"x": label}) == {}


BRANDS = [f"{maker} {kind}" for maker, kind in product(["Acme", "Bolt", "Crest", "Dune"], ["Cola", "Tea", "Water"])]


@pytest.mark.parametrize(
    "wording",
    [
        "Thinking about the drinks that you bought last year, how would you rate {brand} "
        "on its {aspect} when you compare it with all others?",
        "How far do you agree with each of the following statements about soft drinks? [{brand} has a good {aspect}]",
        "Please rate {brand} on each of the following, from one for very poor to five for excellent, "
        "whether you buy it or not - {aspect}",
        "请根据您过去一年中购买和饮用各种饮料的实际体验，评价{brand}的{aspect}在同类产品当中处于什么样的水平",
    ],
)
def test_grid_items_start_with_what_differs(wording):
    items = dict(enumerate(product(BRANDS, ["price", "taste", "bottle"])))
    survey = dtnb.Survey(pd.DataFrame({wording.format(brand=b, aspect=a): [1, 2] for b, a in items.values()}))
    for name, (brand, aspect) in zip(survey, items.values(), strict=True):
        assert brand in survey[name].title[:50] and aspect in survey[name].title[:50]


def test_questions_that_differ_only_in_their_numbers_stay_apart():
    assert titles({"q1": "Q1. Why?", "q2": "Q2. Why?"}) == {"q1": "Why? (q1)", "q2": "Why? (q2)"}
    assert titles({"3. Why?": "3. Why?", "4. Why?": "4. Why?"}) == {}


def test_a_label_that_the_user_gives_is_shown_as_it_is():
    survey = dtnb.Survey(pd.DataFrame({"Q1. Age": [1, 2]}))
    assert (survey["Age"].title, survey.declare("Age", label="1. Years")["Years"].title) == ("Age", "1. Years")
