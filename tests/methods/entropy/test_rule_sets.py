"""`tree.rules(simplify=True)`."""

import itertools

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import dtnb
from dtnb.methods.entropy import rule_set
from tests.surveys import PREDICTORS, random_frame

# y is (a and b) or (c and d). A tree must repeat c and d below both ways of failing a and b.
LOGIC = pd.DataFrame(list(itertools.product("FT", repeat=4)) * 10, columns=list("abcd"))
LOGIC["y"] = np.where(LOGIC.eval("(a == 'T' and b == 'T') or (c == 'T' and d == 'T')"), "yes", "no")


def test_a_repeated_subtree_becomes_one_rule():
    tree = dtnb.id3(LOGIC, "y")
    rules = tree.rules(simplify=True)
    yes = rules.frame.query("prediction == 'yes' and rule != 'otherwise'")
    assert len(tree.rules("yes").frame) == 3
    assert {frozenset(rule.split(" AND ")) for rule in yes.rule} == {
        frozenset({"a = T", "b = T"}),
        frozenset({"c = T", "d = T"}),
    }
    assert yes[["n", "confidence"]].to_numpy().tolist() == [[40, 1], [40, 1]]
    assert (rules.predict(LOGIC) == LOGIC.y).all()


def meets(rule, frame):
    met = pd.Series(True, frame.index)
    for asked in rule:
        column = frame[asked.variable.name]
        if asked.variable.is_scale:
            inside = (asked.low < column) & (column <= asked.high)
        else:
            inside = column.isin([asked.variable.answers[level] for level in asked.levels])
        met &= inside | (column.isna() & str(asked).endswith(("or missing", "is missing")))
    return met


@pytest.mark.parametrize("grow", [dtnb.c45, dtnb.c50, dtnb.cart])
@pytest.mark.parametrize("seed", range(3))
def test_the_table_says_what_the_rules_do(grow, seed):
    training, test = np.split(random_frame(seed, 900, "classes").index, [600])
    frame = random_frame(seed, 900, "classes").loc[test]
    table = grow(random_frame(seed, 900, "classes").loc[training], "y").rules(data=frame, simplify=True)
    undecided, predicted = pd.Series(True, frame.index), table.predict(frame[frame.columns[::-1]])
    for rule, row in zip(table.rule_set.rules, table.frame.itertuples(), strict=True):
        met = meets(rule, frame) if rule else undecided
        assert (row.n, row.decides) == (met.sum(), (met & undecided).sum())
        assert row.confidence == approx((frame.y[met] == row.prediction).mean(), nan_ok=True)
        assert (predicted[met & undecided] == row.prediction).all()
        undecided = undecided & ~met
    assert not undecided.any()


@pytest.mark.parametrize("seed", range(4))
def test_rules_are_fewer_than_leaves_and_about_as_accurate(seed):
    frame = random_frame(seed, 4000, "classes", missing=0)
    tree, test = dtnb.c45(frame[:1000], "y"), frame[1000:]
    rules = tree.rules(simplify=True)
    assert len(rules.frame) < 0.75 * len(tree.rules().frame)
    assert (rules.predict(test) == test.y).mean() > (tree.predict(test) == test.y).mean() - 0.02


@pytest.mark.parametrize("seed", range(4))
def test_order_frequencies_and_the_scale_of_weights_change_nothing(seed):
    random = np.random.default_rng(seed)
    frame = random_frame(seed).assign(f=random.integers(0, 4, 300), w=random.lognormal(size=300))
    repeated = frame.loc[frame.index.repeat(frame.f)].sample(frac=1, random_state=0).assign(w=lambda d: d.w * 7000)
    one = dtnb.c50(frame, "y", PREDICTORS, weight="w", frequency="f").rules(simplify=True)
    other = dtnb.c50(repeated, "y", PREDICTORS, weight="w").rules(simplify=True)
    pd.testing.assert_frame_equal(one.frame, other.frame)


def test_costs_reach_the_rules():
    frame = random_frame(1, 1000)
    plain, wary = (dtnb.c50(frame, "y", costs=costs).rules(simplify=True) for costs in (None, {("yes", "no"): 8}))
    missed = [((rules.predict(frame) == "no") & (frame.y == "yes")).sum() for rules in (plain, wary)]
    assert missed[1] < missed[0] / 2


def test_a_root_alone_has_only_the_default():
    rules = dtnb.c45(LOGIC, "y", grow=False).rules(simplify=True)
    assert rules.frame.rule.tolist() == ["otherwise"]
    assert set(rules.predict(LOGIC)) == {"no"}


def test_unseen_answers_and_no_rows():
    rules = dtnb.id3(LOGIC, "y").rules(simplify=True)
    assert rules.apply(LOGIC[:2].assign(a=["T", "?"], b=["T", "?"], c=["F", "?"], d=["F", None])).iloc[1] == len(
        rules.frame
    )
    assert rules.predict(LOGIC[:0]).empty


def test_what_cannot_be_simplified_is_refused(monkeypatch):
    with pytest.raises(dtnb.Error, match="needs classes"):
        dtnb.cart(random_frame(0, target="scale"), "y").rules(simplify=True)
    monkeypatch.setattr(rule_set, "MOST_WORK", 500)
    with pytest.raises(dtnb.Error, match="at most 3 leaves on 160 rows"):
        dtnb.id3(LOGIC, "y").rules(simplify=True)
