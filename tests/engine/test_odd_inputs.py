"""Inputs that are unusual but no mistake get the usual tree, and those past a limit get an `Error`."""

import numpy as np
import pandas as pd
import pytest

import dtnb
from tests.surveys import METHODS, PREDICTORS, random_frame, shape

FRAME = random_frame(1)
SCALE = random_frame(1, target="scale")
WEIGHTS = np.random.default_rng(1).lognormal(size=300)


def reloaded(tree, folder):
    tree.save(folder / "tree.json")
    return dtnb.load(folder / "tree.json")


def test_numpy_scalars_are_options_like_any_other():
    plain = dtnb.chaid(FRAME, "y", exhaustive=True, min_child=25)
    assert dtnb.chaid(FRAME, "y", exhaustive=np.True_, min_child=np.uint8(25), weight=np.False_) == plain
    assert plain.risk(cv=np.True_, folds=np.int8(2)).estimate == plain.risk(cv=True, folds=2).estimate


@pytest.mark.parametrize("folds", [3.0, np.int16(3)])
def test_a_number_of_folds_is_saved_whatever_its_type(folds, tmp_path):
    assert reloaded(dtnb.cart(FRAME, "y", folds=folds), tmp_path).model.info.options["folds"] == 3


def test_a_column_of_fold_ids_is_no_default_predictor():
    ids = np.arange(300) % 5
    tree = dtnb.cart(FRAME.assign(fold=ids), "y", folds="fold")
    assert [variable.name for variable in tree.model.predictors] == PREDICTORS
    assert tree == dtnb.cart(FRAME, "y", folds=ids)


def test_a_set_of_predictors_takes_the_order_of_the_columns():
    tree = dtnb.cart(FRAME, "y", set(PREDICTORS), grow=False)
    assert [variable.name for variable in tree.model.predictors] == PREDICTORS


def test_one_predictor_can_be_named_by_a_number():
    frame = pd.DataFrame({0: list("ab") * 10, 1: list("cd") * 10})
    assert dtnb.cart(frame, 1, 0).n_leaves == 2


def test_a_frequency_that_was_turned_off_stays_off(tmp_path):
    survey = dtnb.Survey(FRAME.assign(count=np.arange(300) % 3 + 1), frequency="count")
    tree = dtnb.cart(survey, "y", frequency=False)
    loaded = reloaded(tree, tmp_path)
    for judged in (tree, loaded, loaded.attach(survey)):
        assert judged.confusion(survey).matrix.to_numpy().sum() == 300


@pytest.mark.parametrize("unit", [1e-28, 1e28])
@pytest.mark.parametrize("grow", METHODS)
def test_weights_may_have_any_unit_within_the_limit(grow, unit):
    plain, scaled = (grow(FRAME.assign(w=w), "y", PREDICTORS, weight="w") for w in (WEIGHTS, WEIGHTS * unit))
    assert shape(scaled) == shape(plain)
    assert scaled.risk().se == pytest.approx(plain.risk().se)


@pytest.mark.parametrize("unit", [1e-28, 1e28])
@pytest.mark.parametrize("grow", [dtnb.cart, dtnb.chaid])
def test_so_may_a_scale_target(grow, unit):
    plain, scaled = (grow(SCALE.assign(y=SCALE.y * k, w=WEIGHTS * k), "y", PREDICTORS, weight="w") for k in (1, unit))
    assert shape(scaled) == shape(plain)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: dtnb.cart(FRAME.assign(w=1e100), "y", weight="w"), "'w' reach a size of 1e.100"),
        (lambda: dtnb.cart(FRAME.assign(w=1e-100), "y", weight="w"), "'w' reach a size of 1e-100"),
        (lambda: dtnb.cart(SCALE.assign(y=SCALE.y.where(SCALE.index > 0, -1.79e308)), "y"), "declare it missing"),
        (lambda: dtnb.chaid(FRAME.assign(count=1e19), "y", frequency="count"), "'count' counts over"),
        (lambda: dtnb.cart(FRAME.head(1), "y", PREDICTORS).gains(by=4, cv=True), "One case cannot be dealt"),
        (lambda: dtnb.cart(FRAME, "y", priors=[0.5, 0.5]), "look like {class: share}"),
        (lambda: dtnb.chaid(FRAME, "y").split(0, "region", groups=[[["North", "East"]]]), "no 'region' answer"),
        (lambda: dtnb.chaid(FRAME, "y").collapse([["age > 30"]]), "The path"),
    ],
)
def test_what_cannot_work_is_refused(mistake, message):
    with pytest.raises(dtnb.Error, match=message):
        mistake()


def test_a_tree_too_large_to_hold_is_refused_before_it_is_grown():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {name: random.integers(size, size=8000) for name, size in (("a", 2000), ("b", 2000), ("y", 2))}
    )
    with pytest.raises(dtnb.Error, match="too large to hold"):
        dtnb.id3(frame.astype("category"), "y", ["a", "b"])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("grow", [dtnb.cart, dtnb.c45])
def test_a_fold_may_lack_the_only_class_that_is_costly_to_miss(grow):
    frame = FRAME.assign(y=["rare"] + ["usual"] * 299)
    assert grow(frame, "y", costs={("usual", "rare"): 0}).risk(cv=True, folds=2).estimate <= 1 / 300


@pytest.mark.parametrize("grow", [dtnb.id3, dtnb.c45, dtnb.rc45, dtnb.c50, dtnb.sliq])
def test_a_method_that_only_classifies_takes_a_few_whole_numbers_as_classes(grow):
    frame = pd.DataFrame({"x": list("ABC") * 20, "y": [1, 2, 5] * 20})
    assert grow(frame, "y").predict(frame).tolist() == frame.y.tolist()
    assert dtnb.candidates(frame, "y").frame.gain[0] == pytest.approx(np.log2(3))
    for scale in (frame.assign(y=frame.y / 2), dtnb.Survey(frame).declare("y", measure="scale")):
        with pytest.raises(dtnb.Error, match="needs classes"):
            grow(scale, "y")
