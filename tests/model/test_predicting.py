"""Predictions, and the conditions that explain them."""

import numpy as np
import pandas as pd
import pytest

import dtnb
from dtnb.model import Missing
from tests.surveys import random_frame

TRAINING = pd.DataFrame({"x": list("AAB") * 10, "other": 1, "y": ["no", "no", "yes"] * 10})


def test_an_unseen_answer_takes_the_route_of_missing_values():
    tree, asked = dtnb.cart(TRAINING, "y"), pd.DataFrame({"x": ["C", None, "B"]}, index=[7, 7, 3])
    assert list(tree.predict(asked).items()) == [(7, "no"), (7, "no"), (3, "yes")]
    assert tree.predict_proba(asked).to_numpy().tolist() == [[1, 0], [1, 0], [0, 1]]


def test_columns_are_found_by_name():
    frame = random_frame(0)
    tree = dtnb.cart(frame, "y")
    assert tree.predict(frame.iloc[:, ::-1].assign(extra=1)).equals(tree.predict(frame))
    needed = tree.model.root.split.variable.name
    with pytest.raises(dtnb.Error, match=needed):
        tree.predict(frame.drop(columns=needed))


def test_no_rows_give_no_predictions():
    assert dtnb.cart(TRAINING, "y").predict(TRAINING[:0]).empty


def test_later_changes_to_the_frame_do_not_reach_the_tree():
    frame = random_frame(0, target="scale")
    expected, tree = dtnb.cart(frame.copy(), "y", prune=None), dtnb.cart(frame, "y", grow=False)
    frame.loc[:, ["spend", "y"]] = 0.0
    assert tree.grow() == expected


def meets(frame, condition):
    column = frame[condition.variable.name]
    if condition.variable.is_scale:
        answered = (column > condition.low) & (column <= condition.high)
    else:
        answered = column.isin([condition.variable.answers[level] for level in condition.levels])
    return answered | (column.isna() & (condition.missing >= Missing.WOULD))


@pytest.mark.parametrize("seed", range(5))
def test_a_rule_selects_exactly_the_rows_of_its_leaf(seed):
    tree = dtnb.cart(random_frame(seed, target="classes", missing=0.05), "y", prune=None)
    fresh = random_frame(seed + 100, rows=1000, missing=0.3)
    leaves = tree.apply(fresh)
    for leaf in tree.model.leaves:
        assert (
            np.all([meets(fresh, condition) for condition in leaf.rule.values()], axis=0) == (leaves == leaf.id)
        ).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "Y"}, "Did you mean 'y'"),
        ({"predictors": ["xx"]}, "Did you mean 'x'"),
        ({"predictors": ["x", "y"]}, "cannot be a predictor too"),
        ({"predictors": []}, "no predictor"),
        ({"max_dept": 2}, "Did you mean 'max_depth'"),
        ({"criterion": "gin"}, "Did you mean 'gini'"),
        ({"costs": {("yess", "no"): 2}}, "Did you mean 'yes'"),
        ({"costs": {"yes": 2}}, "actual, predicted"),
        ({"priors": {"yes": 0.5}}, r"no share to \['no'\]"),
        ({"min_child": -1}, "min_child must be a number of at least 0"),
        ({"max_depth": 2.5}, "whole number"),
        ({"prune": "test"}, "needs a test sample"),
        ({"test": TRAINING}, 'prune="test"'),
        ({"folds": [1, 2]}, "each of the 30 rows"),
        ({"folds": 1}, "at least 2"),
    ],
)
def test_a_mistake_names_its_cure(options, message):
    with pytest.raises(dtnb.Error, match=message):
        dtnb.cart(TRAINING, **{"target": "y"} | options)
