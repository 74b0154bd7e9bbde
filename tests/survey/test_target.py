import numpy as np
import pandas as pd
import pyreadstat
import pytest

import dtnb
from dtnb.survey import Variable
from dtnb.survey.infer.focus import default_focus
from tests.survey.simulated import SATISFACTION, coded, poll, said, with_columns

APPROVAL = {1: "Approve", 2: "Disapprove", 8: "Don't know", 9: "Refused"}


def shares(tree):
    return dict(zip(tree.model.target.answers, tree.model.root.sums.shares.round(6).tolist(), strict=True))


def test_the_base_is_everyone_who_was_asked(read_text):
    answers = ["Approve"] * 400 + ["Disapprove"] * 500 + ["Don't know"] * 100 + [None] * 1000
    frame = poll(2000).assign(q=answers)
    codes = frame.q.map({label: code for code, label in APPROVAL.items()})
    for data in (frame, read_text(frame.to_csv(index=False)), with_columns(poll(2000), coded("q", codes, APPROVAL))):
        tree = dtnb.cart(data, "q")
        assert shares(tree) == {"Approve": 0.4, "Disapprove": 0.5, "Don't know": 0.1}
        assert said(tree) == {"NOT_ASKED": {"n": 1000}}
        assert "Approve" in tree.draw().outline.title and "not asked" in tree.to_svg()


def test_the_not_asked_and_the_declared_missing_are_counted_apart():
    codes = [1] * 40 + [2] * 50 + [8] * 10 + [9] * 7 + [0] * 20 + [np.nan] * 3
    survey = with_columns(poll(130).assign(n=2), coded("q", codes, APPROVAL | {0: "Not asked"}, missing=(9,)))
    tree = dtnb.chaid(survey, "q", frequency="n")
    assert shares(tree)["Approve"] == 0.4 and tree.model.info.left_out == {"target": 60}
    assert said(tree) == {"NOT_ASKED": {"n": 46}, "DECLARED_MISSING": {"n": 14}}
    assert shares(dtnb.cart(survey.declare("q", missing=[0, 8, 9]), "q"))["Approve"] == pytest.approx(4 / 9)


def test_dont_know_is_no_step_and_no_number():
    survey = with_columns(poll(100), coded("q", [1, 2, 3, 4, 8] * 20, SATISFACTION | {8: "Don't know"}))
    target = dtnb.cart(survey, "q").model.target
    assert (target.steps, target.off_scale) == ((1, 2, 3, 4), (8,))
    mean = dtnb.cart(survey.declare("q", measure="scale"), "q")
    assert mean.model.root.sums.mean == pytest.approx(2.5)
    assert said(mean) == {"NO_NUMBER": {"n": 20, "answers": ("Don't know",)}}
    assert mean.model.target.ends == ((1, "Very satisfied"), (4, "Very dissatisfied"))


def test_a_scale_in_words_can_be_averaged(read_text):
    text = poll(90).assign(q=["Poor", "Good", "Good", "Fair", "Not sure", "Poor"] * 15).to_csv(index=False)
    tree = dtnb.cart(read_text(text).declare("q", measure="scale"), "q")
    assert tree.model.root.sums.mean == pytest.approx(2) and tree.model.target.ends == ((1, "Poor"), (3, "Good"))
    assert said(tree)["NO_NUMBER"]["n"] == 15


@pytest.mark.parametrize(
    ("measure", "answers", "focus"),
    [
        ("ordinal", "|".join(SATISFACTION.values()), "Very satisfied"),
        ("nominal", "Agree|Disagree|Don't know|Strongly agree", "Strongly agree"),
        ("ordinal", "Excellent|Good|Only fair|Poor", "Excellent"),
        ("ordinal", "Very likely|2|3|4|Not at all likely", "Very likely"),
        ("ordinal", "1|2|3|4|5", "5"),
        ("ordinal", "非常满意|满意|不满意", "非常满意"),
        ("nominal", "Approve|Disapprove|Refused", "Approve"),
        ("nominal", "No, I don't|Refused|Yes, I own one", "Yes, I own one"),
        ("nominal", "Did not vote|Voted", "Voted"),
        ("nominal", "Nein|Ja", "Ja"),
        ("nominal", "Tea|Coffee|Don't know", "Coffee"),
        ("nominal", "Don't know|Tea|Coffee|Milk", "Tea"),
    ],
)
def test_the_default_focus_is_favourable(measure, answers, focus):
    levels = tuple(answers.split("|"))
    falling = np.arange(len(levels), 0, -1.0)
    assert levels[default_focus(Variable("q", measure, levels=levels), falling)] == focus


@pytest.mark.parametrize("as_file", [True, False])
def test_a_bare_code_far_off_the_scale_is_no_number(read_text, as_file):
    frame = poll(500).assign(rating=[*range(1, 10), -99] * 50)
    data = read_text(frame.to_csv(index=False)) if as_file else frame
    tree = dtnb.cart(data, "rating")
    assert tree.model.root.sums.mean == pytest.approx(5) and said(tree) == {"NO_NUMBER": {"n": 50, "answers": (-99,)}}
    assert said(dtnb.cart(data, "own")) == {"SENTINELS": {"names": ("rating",), "codes": (-99,)}}


@pytest.mark.parametrize(
    ("values", "missing"),
    [
        ([*range(11), 99], (99,)),
        ([*range(18, 90), 999], (999,)),
        ([1, 2, 3, 4, 5, -8, -9], (-9, -8)),
        ([*range(18, 100)], ()),
        ([*range(-9, 30)], ()),
        ([0, 10, 20, 50, 99], ()),
        ([0.5, 1, 2, -99], ()),
    ],
)
def test_only_codes_that_stand_apart_are_taken_for_non_answers(values, missing):
    survey = dtnb.Survey(pd.DataFrame({"x": values * 8}))
    assert survey["x"].missing == missing and survey.declare("x", missing=[]).frame.x.notna().all()


@pytest.mark.parametrize("as_file", [True, False])
@pytest.mark.parametrize(("name", "stray"), [("age", "forty"), ("rating", "UNK")])
def test_one_stray_cell_does_not_cost_a_variable(read_text, as_file, name, stray):
    clean = poll(500).assign(rating=lambda frame: frame.age // 8).astype({name: float})[[name, "own"]]
    clean.loc[7, name] = np.nan
    dirty = clean.assign(**{name: clean[name].map(lambda value: stray if np.isnan(value) else f"{value:g}")})
    data = read_text(dirty.to_csv(index=False)) if as_file else dirty
    tree, expected = dtnb.cart(data, "own"), dtnb.cart(clean, "own")
    assert tree.n_leaves > 1 and tree.predict_proba(data).equals(expected.predict_proba(clean))
    assert said(tree) == {"STRAYS": {"names": (name,)}}
    assert said(dtnb.cart(data, name)) == {"TARGET_STRAYS": {"n": 1}}


@pytest.mark.parametrize("style", [".2f", "d"])
def test_many_numbers_stored_as_strings_are_averaged(tmp_path, style):
    scores = np.arange(60) // 2 * 3 + 50
    pyreadstat.write_sav(poll(60).assign(score=[f"{score:{style}}" for score in scores]), tmp_path / "poll.sav")
    assert dtnb.cart(tmp_path / "poll.sav", "score").model.root.sums.mean == pytest.approx(scores.mean())
