"""Trees side by side."""

import numpy as np
import pandas as pd
import pytest

import dtnb
from tests.surveys import METHODS, PREDICTORS, random_frame

FRAME = random_frame(5, 200)


def test_every_method_gets_its_own_cross_validated_risk():
    trees = [method(FRAME, "y", PREDICTORS) for method in METHODS]
    table = dtnb.compare(*trees, folds=3)
    assert table.frame.risk.tolist() == pytest.approx([tree.risk(cv=True, folds=3).estimate for tree in trees])
    assert table.frame.training_risk.tolist() == pytest.approx([tree.risk().estimate for tree in trees])
    assert table.frame.accuracy.tolist() == pytest.approx(1 - table.frame.risk)
    assert table.frame.leaves.tolist() == [tree.n_leaves for tree in trees]
    assert table.frame.risk.idxmin() in table.highlighted


def test_folds_are_shared_whatever_the_predictors_and_the_orders():
    def risks(frame, *sets):
        trees = [dtnb.chaid(frame.assign(idle=1), "y", names, max_depth=1) for names in sets]
        return dtnb.compare(*trees, folds=5).frame.risk.tolist()

    same = risks(FRAME, ["spend", "region"], ["idle", "region", "spend"])
    assert same[0] == same[1]
    unlike = risks(FRAME, ["owner"], ["spend", "region"])
    assert unlike == risks(FRAME.sample(frac=1, random_state=0), ["spend", "region"], ["owner"])[::-1]


@pytest.mark.parametrize("target", ["binary", "scale"])
def test_leaving_one_out_is_what_a_loop_gives(target):
    frame = random_frame(1, 40, target)
    predicted = pd.concat(dtnb.chaid(frame.drop(i), "y", PREDICTORS).predict(frame.loc[[i]]) for i in frame.index)
    errors = (predicted - frame.y) ** 2 if target == "scale" else predicted != frame.y
    table = dtnb.compare(dtnb.chaid(frame, "y", PREDICTORS), folds=40)
    assert table.frame.risk[0] == pytest.approx(errors.mean())
    assert "auc" not in table.frame


def test_test_data_serves_for_edited_trees():
    training, test = FRAME[:120], FRAME[120:]
    trees = [dtnb.chaid(training, "y", PREDICTORS), dtnb.cart(training, "y", PREDICTORS).split(0, "age", at=45)]
    expected = [(tree.predict(test) != test.y).mean() for tree in trees]
    assert dtnb.compare(*trees, data=test).frame.risk.tolist() == pytest.approx(expected)
    with pytest.raises(dtnb.Error, match="Tree 2 was shaped by hand"):
        dtnb.compare(*trees)


def test_trees_with_other_costs_are_judged_by_plain_errors():
    plain, costly = (dtnb.chaid(FRAME, "y", PREDICTORS, costs=costs) for costs in (None, {("yes", "no"): 9}))
    table = dtnb.compare(plain, costly, data=FRAME)
    wrong = np.array([(tree.predict(FRAME) != FRAME.y).mean() for tree in (plain, costly)])
    assert table.frame.risk.tolist() == pytest.approx(wrong)
    assert table.frame.se.tolist() == pytest.approx(np.sqrt(wrong * (1 - wrong) / 200))
    assert "differ in priors or costs" in repr(table)


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_trees_are_named_by_what_sets_them_apart(lang):
    trees = [dtnb.id3(FRAME, "y", "owner"), *(dtnb.chaid(FRAME, "y", max_depth=depth) for depth in (1, 2, 2))]
    table = dtnb.compare(*trees, folds=2, lang=lang)
    assert table.frame.tree.tolist() == [
        "ID3",
        "CHAID, max_depth=1",
        "CHAID, max_depth=2 (3)",
        "CHAID, max_depth=2 (4)",
    ]
    assert table.plot().get_label() == table.title
    assert dtnb.compare(*trees[:2], names=["old", "new"], folds=2).frame.tree.tolist() == ["old", "new"]


def test_mistakes_are_named():
    tree = dtnb.chaid(FRAME, "y")
    for others, options, message in [
        ([dtnb.chaid(FRAME, "owner")], {}, "different targets"),
        ([dtnb.chaid(FRAME[1:], "y")], {}, "different rows"),
        ([dtnb.chaid(FRAME[::-1], "y")], {}, "another order"),
        ([dtnb.chaid(FRAME.assign(w=0.5), "y", weight="w")], {}, "same weight="),
        ([[tree]], {}, "takes trees"),
        ([tree], {"names": ["one"]}, "2 names"),
        ([tree], {"folds": 1}, "folds must be"),
        ([tree], {"folds": 5, "data": FRAME}, "either"),
        ([tree], {"fold": 5}, "Did you mean 'folds'"),
    ]:
        with pytest.raises(dtnb.Error, match=message):
            dtnb.compare(tree, *others, **options)
