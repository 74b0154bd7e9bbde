"""The scikit-learn estimators."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import dtnb
from dtnb.sklearn import TreeClassifier, TreeRegressor
from tests.surveys import METHODS, PREDICTORS, random_frame


@parametrize_with_checks([TreeClassifier(), TreeClassifier("c45"), TreeRegressor(), TreeClassifier("segment")])
def test_scikit_learn_s_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("method", METHODS)
def test_it_grows_the_tree_that_dtnb_does(method):
    frame = random_frame(0, target="classes")
    model, tree = (
        TreeClassifier(method.__name__, max_depth=3).fit(frame[PREDICTORS], frame.y),
        method(frame, "y", max_depth=3),
    )
    assert model.tree_ == tree
    assert model.predict(frame[PREDICTORS]).tolist() == tree.predict(frame).tolist()
    assert (model.predict_proba(frame[PREDICTORS]) == tree.predict_proba(frame).to_numpy()).all()


@pytest.mark.parametrize(
    ("weights", "weighting", "kind"),
    [([1, 2], "default", "frequency"), ([1, 2], "weight", "weight"), ([0.5, 2], "default", "weight")],
)
def test_sample_weights(weights, weighting, kind):
    frame = random_frame(1, target="scale").assign(w=weights * 150)
    model = TreeRegressor(weighting=weighting).fit(frame[PREDICTORS], frame.y, frame.w)
    assert model.tree_ == dtnb.cart(frame, "y", PREDICTORS, **{kind: "w"})


def test_a_class_with_no_weight_keeps_its_column():
    X, y = np.arange(30).reshape(-1, 1), np.repeat([5, 6, 7], 10)
    model = TreeClassifier().fit(X, y, y != 6)
    assert model.predict_proba([[0], [29]]).tolist() == [[1, 0, 0], [0, 0, 1]]
    assert model.predict([[0], [29]]).tolist() == [5, 7]


def test_importances_are_in_the_order_of_the_columns():
    X = np.random.default_rng(0).random((100, 3))
    assert TreeClassifier().fit(X, X[:, 1] > 0.5).feature_importances_.tolist() == [0, 1, 0]
    assert TreeClassifier(max_depth=0).fit(X, X[:, 1] > 0.5).feature_importances_.tolist() == [0, 0, 0]


def test_a_column_may_share_the_target_s_name():
    X = pd.DataFrame({"y": np.arange(20), "sample_weight": 0})
    assert TreeClassifier().fit(X, X.y > 9, np.ones(20)).score(X, X.y > 9) == 1


def test_grid_search_over_methods_in_a_pipeline():
    frame = random_frame(2)
    scaling = make_column_transformer((StandardScaler(), ["age"]), remainder="passthrough")
    grid = {"treeclassifier__method": ["cart", "chaid"], "treeclassifier__max_depth": [0, 3]}
    search = GridSearchCV(make_pipeline(scaling, TreeClassifier()), grid, cv=3, error_score="raise")
    assert search.fit(frame[PREDICTORS], frame.y).best_params_["treeclassifier__max_depth"] == 3


@pytest.mark.parametrize(
    ("model", "message"), [(TreeClassifier("chiad"), "'chaid'"), (TreeClassifier(confidence=0.1), "no cart option")]
)
def test_mistakes_are_named(model, message):
    with pytest.raises(dtnb.Error, match=message):
        model.fit([[0], [1]], [0, 1])


@pytest.mark.parametrize("order", [["c", "a", "unused", "d", "b"], [3, 1, 9, 4, 2]])
def test_an_ordered_target_keeps_its_order(order):
    frame = random_frame(1, target="classes")
    y = frame.y.map(dict(zip("abcd", order[:2] + order[3:], strict=True)))
    frame["y"] = pd.Categorical(y, order, ordered=True)
    model = TreeClassifier(criterion="ordered", prune=None).fit(frame[PREDICTORS], frame.y)
    tree = dtnb.cart(frame, "y", PREDICTORS, criterion="ordered", prune=None)
    assert model.predict(frame[PREDICTORS]).tolist() == tree.predict(frame).tolist()
    np.testing.assert_allclose(model.predict_proba(frame[PREDICTORS]), tree.predict_proba(frame)[sorted(set(y))])


def test_a_polars_enum_keeps_its_order():
    polars = pytest.importorskip("polars")
    steps = ["low", "mid", "high"]
    table = polars.DataFrame({"x": steps * 20, "y": ["c", "a", "b"] * 20})
    table = table.cast({"x": polars.Enum(steps), "y": polars.Enum(["c", "a", "b"])})
    model = TreeClassifier(criterion="ordered", prune=None).fit(table.drop("y"), table["y"])
    target, (predictor,) = model.tree_.model.target, model.tree_.model.predictors
    assert (target.measure, target.answers) == ("ordinal", ("c", "a", "b"))
    assert (predictor.measure, predictor.answers) == ("ordinal", tuple(steps))
    assert model.predict(table.drop("y")).tolist() == table["y"].to_list()


def test_unseen_answers_are_taken_as_missing_however_many():
    X = pd.DataFrame({"sex": ["Male"] * 60 + ["Female"] * 40})
    model = TreeClassifier().fit(X, X.sex == "Male")
    assert model.predict(pd.DataFrame({"sex": ["M", "F"] * 50})).all()


def test_a_column_of_joined_options_stays_one_feature():
    X = pd.DataFrame({"travel": ["Bus;Bike", "Bus", "Bike", "Car;Bus", "Car", "Car;Bike"] * 20})
    assert TreeClassifier().fit(X, X.travel.str.contains("Bus")).feature_importances_.tolist() == [1]


def test_the_number_of_segments_can_be_searched_for():
    frame = random_frame(3, target="scale")
    search = GridSearchCV(TreeRegressor("segment"), {"leaves": [1, 4]}, cv=3, error_score="raise")
    assert search.fit(frame[PREDICTORS], frame.y).best_estimator_.tree_.n_leaves == 4
