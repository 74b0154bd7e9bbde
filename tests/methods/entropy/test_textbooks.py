"""Figures from the textbooks, and worked by hand."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import dtnb
from tests.methods.entropy.textbooks import BUYERS, TENNIS, branches, counted
from tests.surveys import random_frame


def test_the_tennis_figures():
    table = dtnb.candidates(TENNIS, "play")
    assert table.entropy == approx(0.940, abs=5e-4)
    assert table.frame.gain.tolist() == approx([0.246, 0.029, 0.151, 0.048], abs=1e-3)
    assert table.frame.split_information.tolist() == approx([1.577, 1.557, 1.0, 0.985], abs=1e-3)
    assert table.frame.gain_ratio.tolist() == approx([0.156, 0.019, 0.152, 0.049], abs=1e-3)
    assert table.frame.gini.tolist() == approx([0.3429, 0.4405, 0.3673, 0.4286], abs=5e-5)


def test_the_computer_buyers_binary_gini():
    table = dtnb.candidates(BUYERS, "buys")
    assert table.gini == approx(0.4592, abs=5e-5)
    income = table.splits("income").frame.set_index("condition").gini.round(4).to_dict()
    assert income == {"income = low": 0.45, "income in {low, high}": 0.4583, "income in {low, medium}": 0.4429}
    best = table.frame.loc[table.frame.binary_gini.idxmin()]
    assert (best.binary_split, round(best.binary_gini, 4)) == ("age = middle", 0.3571)


@pytest.mark.parametrize("grow", [dtnb.id3, dtnb.c45])
def test_quinlans_tree(grow):
    assert {" AND ".join(leaf.path) for leaf in grow(TENNIS, "play").model.leaves} == {
        "outlook = overcast",
        "outlook = rain AND wind = strong",
        "outlook = rain AND wind = weak",
        "outlook = sunny AND humidity = high",
        "outlook = sunny AND humidity = normal",
    }


def test_quinlans_day_with_an_unknown_outlook():
    days = TENNIS.assign(outlook=TENNIS.outlook.mask(TENNIS.index == 11))
    outlook = dtnb.candidates(days, "play").frame.iloc[0]
    assert (outlook.gain, outlook.split_information) == approx((0.199, 1.809), abs=1e-3)
    tree = dtnb.c45(days, "play", grow=False).split(0, "outlook")
    assert tree.model.root.split.primary.statistics["gain_ratio"] == approx(0.110, abs=1e-3)
    assert tree.nodes.n.tolist()[1:] == approx([3 + 3 / 13, 5 + 5 / 13, 5 + 5 / 13])


def test_plain_gain_favours_an_id_column():
    days = TENNIS.assign(day=list("abcdefghijklmn"))
    assert dtnb.id3(days, "play", ["outlook", "day"]).nodes.variable[0] == "day"
    assert dtnb.c45(days, "play", ["outlook", "day"], prune=None, max_depth=1).nodes.variable[0] != "day"


# A, B, C and D have entropies 0, 1, H(3/8) = 0.9544 and H(1/8) = 0.5436, whose mean is 0.6245.
# Pooling B and C gives 7 against 9, or 0.9887. The node has 16 against 16, or 1 bit.
MIXED = counted(A=(8, 0), B=(4, 4), C=(3, 5), D=(1, 7))


def test_rc45_pools_the_branches_of_high_entropy():
    tree = dtnb.rc45(MIXED, "y", prune=None)
    assert branches(tree) == ["x = A", "x in {B, C}", "x = D"]
    working = tree.pooling(0).frame
    assert working.entropy.tolist() == approx([0, 1, 0.9544, 0.5436], abs=5e-5)
    assert working.pooled.tolist() == [False, True, True, False]
    assert (working.mean_entropy[0], working.gain[0]) == approx((0.6245, 1 - 0.6245), abs=5e-5)
    modified = approx(1 - 0.9887 / 2 - 0.5436 / 4, abs=5e-5)
    assert working.modified_gain[0] == modified
    assert tree.candidates(0).frame.modified_gain[0] == modified
    assert dtnb.candidates(MIXED, "y").frame.modified_gain[0] == modified


def test_pooling_changes_which_predictor_wins():
    # z has 13 against 3 on one side and 3 against 13 on the other: a gain of 1 - H(3/16) = 0.3038.
    # x gains 1 - 0.75 H(1/4), but only 1 - 0.75 once B and C are pooled into 12 against 12.
    frame = counted(A=(4, 0), B=(9, 3), C=(3, 9), D=(0, 4)).sort_values("y", ignore_index=True)
    frame["z"] = list("p" * 13 + "q" * 16 + "p" * 3)
    figures = dtnb.candidates(frame, "y").frame
    assert figures.gain.tolist() == approx([1 - 0.75 * 0.8113, 0.3038], abs=1e-4)
    assert figures.modified_gain.tolist() == approx([0.25, 0.3038], abs=1e-4)
    assert (dtnb.id3(frame, "y").nodes.variable[0], dtnb.rc45(frame, "y", prune=None).nodes.variable[0]) == ("x", "z")


def test_the_graduates_root_is_pooled_only_by_a_plain_mean():
    qualities = {"high": "HHHHHHMMM", "some": "HHHMMMMML", "low": "LL"}
    frame = pd.DataFrame([(x, y) for x, ys in qualities.items() for y in ys], columns=["x", "y"]).astype("category")
    weighted, plain = (dtnb.rc45(frame, "y", prune=None, min_child=1, mean=mean) for mean in ("weighted", "plain"))
    assert round(dtnb.candidates(frame, "y").entropy, 2) == 1.46
    assert round(weighted.pooling().frame.modified_gain[0], 2) == 0.44
    assert (len(branches(weighted)), branches(plain)) == (3, ["x in {high, some}", "x = low"])


def test_nothing_is_pooled_into_a_single_branch():
    assert branches(dtnb.rc45(counted(A=(9, 1), B=(1, 9), C=(9, 1)), "y")) == ["x = A", "x = B", "x = C"]


def test_pooling_names_what_it_cannot_show():
    frame = random_frame(0)
    with pytest.raises(dtnb.Error, match=r"Only dtnb\.rc45"):
        dtnb.c45(frame, "y").pooling()
    with pytest.raises(dtnb.Error, match="'age' is scale"):
        dtnb.rc45(frame, "y").pooling(0, "age")
    assert "nothing to pool" in repr(dtnb.rc45(frame, "y", ["age"]).pooling())


@pytest.mark.parametrize("seed", range(4))
def test_the_best_splits_are_the_best_of_those_listed(seed):
    table = dtnb.candidates(random_frame(seed, target="classes"), "y")
    for row in table.frame.itertuples():
        listed = table.splits(row.variable).frame
        assert row.binary_gini == approx(listed.gini.min())
        assert np.isnan(row.cut) or row.gain == approx(listed.gain.max())


def test_predictors_that_cannot_split_have_a_row():
    frame = MIXED.assign(same="a", one=1.5, blank=np.nan)
    table = dtnb.candidates(frame, "y", ["same", "one", "blank"])
    assert table.frame.gain.tolist() == approx([0, 0, np.nan], nan_ok=True)
    assert "nan" not in repr(table).lower()


def test_every_table_speaks_chinese():
    frame = random_frame(0).assign(w=np.arange(300) % 3 + 0.5)
    table, tree = dtnb.candidates(frame, "y", weight="w", lang="zh"), dtnb.rc45(frame, "y")
    for shown in (table, table.splits("age"), tree.pooling(lang="zh"), tree.rules(simplify=True, lang="zh")):
        assert "gain" not in repr(shown).lower() and not repr(shown).isascii()
