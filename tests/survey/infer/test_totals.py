"""A score that a file worked out from its own items is not explained by them."""

import numpy as np
import pandas as pd
import pytest

import dtnb


@pytest.mark.parametrize(
    "score", [lambda items: items.sum(axis=1), lambda items: items.mean(axis=1).round(2)], ids=["sum", "rounded mean"]
)
def test_the_items_of_a_labelled_total_are_left_out(score):
    random = np.random.default_rng(0)
    mood = random.normal(size=(400, 1))
    ratings = np.clip(4 + mood + random.normal(size=(400, 8)), 1, 7).round()
    frame = pd.DataFrame(ratings, columns=[*(f"sat{i}" for i in range(6)), "sleep", "health"])
    survey = dtnb.Survey(frame.assign(total=score(frame.filter(like="sat"))))
    tree = dtnb.cart(survey.declare("total", label="Life satisfaction"), "total")
    assert [variable.name for variable in tree.model.predictors] == ["sleep", "health"]
    assert "sat0" in tree.to_text()


def test_a_few_questions_that_start_alike_stay_whole():
    names = [
        f"Do you consider yourself to be a fan of the {films} franchise?"
        for films in ("Star Wars film", "Star Trek", "Alien")
    ]
    survey = dtnb.Survey(pd.DataFrame({name: ["Yes", "No"] for name in names}))
    assert [survey[name].title for name in names] == names
