import duckdb
import numpy as np
import pandas as pd
import pytest

import dtnb
from dtnb.survey import Filter
from dtnb.survey.notes import Evidence, Notice, Remark, SetAside
from dtnb.text.words import Words, chinese
from tests.survey.simulated import SATISFACTION, coded, poll, predictors, said, with_columns

random = np.random.default_rng(1)
COIN, DIE = random.choice(["Heads", "Tails"], 600), random.integers(1, 5, 600)


@pytest.mark.parametrize("blank", [None, "Not applicable"])
@pytest.mark.parametrize("grow", [dtnb.cart, dtnb.chaid, dtnb.segment])
def test_a_follow_up_of_the_target_is_left_out_and_named(grow, blank):
    frame = poll().assign(could_own=lambda frame: np.where(frame.own == "No", COIN, blank))
    frame.loc[frame.index[frame.own == "Yes"][0], "could_own"] = "Heads"  # someone was asked by mistake
    tree = grow(frame, "own")
    assert predictors(tree) == ["age", "region"] and said(tree) == {"FOLLOW_UPS": {"names": ("could_own",)}}
    assert "could_own" in tree.to_svg()
    assert predictors(grow(frame, "own", ["could_own"])) == ["could_own"]


def test_follow_ups_that_only_some_were_asked_or_that_others_were_asked_too():
    frame = poll()
    frame["half"] = np.where((frame.own == "No") & (DIE < 3), COIN, None)
    frame["Which make is, or was, your car?"] = np.where((frame.own == "Yes") | (DIE == 1), COIN, None)
    frame["split_form"] = np.where(DIE < 3, COIN, None)
    frame["often_refused"] = np.where(random.random(600) < np.where(frame.own == "No", 0.5, 0.15), None, COIN)
    assert predictors(dtnb.cart(frame, "own")) == ["age", "region", "split_form", "often_refused"]


def test_a_follow_up_of_what_the_target_was_made_from():
    survey = dtnb.Survey(poll().assign(q5=DIE, why=np.where(DIE == 4, COIN, None)))
    tree = dtnb.cart(survey.recode("q5", {"Low": [1]}, others="Not", into="low"), "low")
    assert said(tree) == {"SOURCES": {"names": ("q5",)}, "FOLLOW_UPS": {"names": ("why",)}}


def test_missing_that_is_a_filter_is_named():
    faith = np.array(["Catholic", "Protestant", "Jewish", "None"])[DIE - 1]
    frame = poll().assign(
        faith=faith, born=np.where(DIE < 3, COIN, None), gaps=np.where(random.random(600) < 0.4, None, COIN)
    )
    frame["own"] = np.where(DIE < 3, frame.own, "No")
    frame.loc[:60, "own"] = "Yes"
    for rows in (frame, frame.sort_values("faith")):
        tree = dtnb.chaid(rows, "own", ["born", "gaps"])
        assert [variable.filter for variable in tree.model.predictors] == [
            Filter("faith", ("Catholic", "Protestant")),
            None,
        ]
    assert "not asked" in tree.to_svg().lower()
    named = dtnb.chaid(dtnb.Survey(frame).declare("born", blank="Not a Christian"), "own", ["born"])
    assert "Not a Christian" in named.to_svg()


def test_missing_that_is_all_one_label_is_called_by_it():
    survey = with_columns(poll(), coded("q", np.where(COIN == "Heads", DIE, 9), SATISFACTION | {9: "(VOL) Refused"}))
    assert dtnb.cart(survey, "own", ["q"]).model.predictors[0].blank_name(Words()) == "Refused"


@pytest.mark.parametrize(
    "make",
    [
        lambda s: s.recode("q5", {"Satisfied": [1, 2]}, others="Not", into="y"),
        lambda s: s.recode("q5", {"Satisfied": [1, 2]}, others="Not", into="box").recode(
            "box", {1: "Satisfied"}, others=0, into="y"
        ),
        lambda s: s.assign(y=lambda frame: frame.q5 == "Very satisfied"),
        lambda s: s.assign(y=np.where(s.codes.q5 < 3, "a", "b")),
        lambda s: s.recode("q5", {"Top": [1]}, others="Rest", into="top").recode(
            "q5", {"Two": [1, 2]}, others="Rest", into="y"
        ),
    ],
)
def test_what_the_target_was_made_from_is_no_predictor(make):
    tree = dtnb.cart(make(with_columns(poll(), coded("q5", DIE, SATISFACTION))).rename({"q5": "sat"}), "y")
    assert predictors(tree) == ["age", "region", "own"] and "sat" in said(tree)["SOURCES"]["names"]


def test_the_items_of_an_index_are_no_predictors():
    items = pd.DataFrame(random.integers(1, 6, (600, 6)), columns=list("abcdef")).mask(random.random((600, 6)) < 0.03)
    survey = dtnb.Survey(poll().join(items))
    for index in (lambda frame: frame[["a", "b", "c"]].mean(axis=1), items[["a", "b", "c"]].mean(axis=1)):
        assert said(dtnb.cart(survey.assign(y=index), "y"))["SOURCES"] == {"names": ("a", "b", "c")}


def test_a_test_that_counts_the_not_asked_is_pointed_out():
    survey = with_columns(poll(), coded("q5", [*DIE[:400], *[np.nan] * 200], SATISFACTION))
    tree = dtnb.cart(survey.assign(y=survey.frame.q5.isin(["Very satisfied", "Fairly satisfied"])), "y")
    assert said(tree)["COUNTED_THOUGH_BLANK"] == {"name": "q5", "n": 200}


def test_a_restatement_is_left_out_or_named():
    frame = poll().assign(
        age_band=lambda frame: pd.cut(frame.age, [0, 30, 50, 99]), born=lambda frame: 2020 - frame.age
    )
    assert said(dtnb.cart(frame, "age")) == {
        "RESTATEMENTS": {"names": ("age_band",)},
        "GIVEAWAYS": {"names": ("born",)},
    }
    labelled = dtnb.Survey(frame).declare("age_band", label="Age group")
    assert predictors(dtnb.cart(labelled, "age_band")) == ["region", "own"]
    nearly = frame.assign(own_again=np.where(DIE + (COIN == "Heads") > 4, "No", frame.own))
    assert "own_again" in predictors(dtnb.cart(nearly, "own"))


def test_exclude_takes_names_patterns_and_labels():
    frame = poll().assign(q6a=DIE, Q6b=COIN, q61=DIE[::-1], q7=COIN[::-1])
    survey = dtnb.Survey(frame).declare("q7", label="Trust in banks")
    assert predictors(dtnb.cart(survey, "own", exclude=["q6*", "banks"])) == ["age", "region"]
    assert predictors(dtnb.cart(survey, "own", ["*"], exclude="q*")) == ["age", "region"]
    for exclude, message in [("regoin", "Did you mean 'region'"), ("z*", "fits the pattern"), ("*", "leaves out all")]:
        with pytest.raises(dtnb.Error, match=message):
            dtnb.cart(survey, "own", exclude=exclude)


SENTENCES = [f"The number {n} bus is never on time, and Pat shouts" for n in range(12)]


def test_comments_are_typed_text_even_if_most_say_none(read_text):
    comments = ["none"] * 400 + [None] * 188 + SENTENCES
    for survey in (dtnb.Survey(poll().assign(q9=comments)), read_text(poll().assign(q9=comments).to_csv(index=False))):
        assert survey["q9"].set_aside is SetAside.TYPED and "shouts" not in survey.codebook()._repr_html_()


@pytest.mark.parametrize("measure", [None, "nominal"])
def test_no_rare_sentence_is_printed_whatever_the_column_is_taken_for(tmp_path, measure):
    frame = poll()
    frame["travel"] = [*SENTENCES[:3], "Kim's van", *np.where(frame.own[4:] == "Yes", "I drive my own car", COIN[4:])]
    survey = dtnb.Survey(frame).declare("travel", measure=measure)
    for tree in (dtnb.cart(survey, "own", prune=None, min_child=1), dtnb.chaid(survey, "travel")):
        tree.save(tmp_path / "tree.json")
        tree.report(tmp_path / "report.html", data=survey)
        shown = [(tmp_path / name).read_text() for name in ("tree.json", "report.html")]
        shown = " ".join([*shown, tree.to_svg(), tree.to_sql(), repr(tree.rules()), repr(survey.codebook())])
        assert "I drive my own car" in shown and "shouts" not in shown and "Kim" not in shown
    assert tree.model.root.sums.n == 600 and survey.frame.travel[0] == SENTENCES[0]


def test_an_odd_answer_floats_beside_the_steps(read_text):
    sizes = np.array(["2-10", "11-50", "51-250", "251-1000", "Over 1000", "Only me"])[random.integers(0, 6, 600)]
    survey = read_text(poll().assign(size=sizes, y=np.isin(sizes, ["2-10", "Only me"])).to_csv(index=False))
    assert survey["size"].off_scale == ("Only me",) and survey.frame["size"].notna().all()
    tree = dtnb.chaid(survey, "y", ["size"])
    assert tree.n_leaves == 2 and "Only me" in tree.to_svg() and (tree.predict(survey) == survey.frame.y).all()


def test_a_design_that_is_not_applied_is_no_predictor_and_gets_its_call():
    frame = poll().assign(
        WTMEC2YR=random.lognormal(9, 1, 600), SDMVSTRA=DIE, SDMVPSU=np.arange(600) % 2, cluster=DIE[::-1]
    )
    tree = dtnb.cart(frame, "own")
    call = 'survey.weighted(weight="WTMEC2YR", strata="SDMVSTRA", cluster="SDMVPSU")'
    assert predictors(tree) == ["age", "region", "cluster"] and said(tree) == {"DESIGN": {"call": call}}
    assert said(dtnb.cart(frame, "own", ["age"])) == said(tree)
    assert said(dtnb.cart(eval(call, {"survey": dtnb.Survey(frame)}), "own")) == {}
    replicates = poll().assign(**{f"brr_{n}": DIE * n for n in range(1, 5)})
    assert 'replicates="brr_*"' in said(dtnb.cart(replicates, "own"))["DESIGN"]["call"]


def test_a_database_table_keeps_its_columns():
    frame = poll().assign(q=np.array(["a;b", "a", "b", "b;c"])[DIE - 1], rating=np.where(DIE == 1, -99, DIE), skip=DIE)
    tree = dtnb.chaid(duckdb.from_df(frame), "own", exclude="sk*")
    assert predictors(tree) == ["age", "region", "q", "rating"] and said(tree).keys() == {"SENTINELS"}


@pytest.mark.parametrize("kinds", [SetAside, Remark, Evidence, Notice])
def test_every_note_exists_in_chinese(kinds):
    assert [kind.name for kind in kinds if kind and kind.value not in chinese()] == []


def test_a_follow_up_of_a_follow_up_is_left_out():
    frame = poll().assign(cars=lambda frame: np.where(frame.own == "Yes", DIE, np.nan))
    frame["Where do you park them all?"] = np.where((frame.cars > 2) | (random.random(600) < 0.3), COIN, None)
    assert predictors(dtnb.cart(frame, "own")) == ["age", "region"]


def test_an_option_is_not_predicted_from_its_fellows():
    frame = poll().assign(q=np.array(["tap_water well", "tap_water", "well", "well rain"])[DIE - 1])
    assert said(dtnb.cart(frame, "q - well")) == {"SOURCES": {"names": ("q",)}}


@pytest.mark.parametrize("name", ["poll.sav", "poll.csv"])
def test_a_box_that_was_saved_and_read_is_not_predicted_from_its_question(tmp_path, name):
    survey = with_columns(poll(), coded("q5", DIE, SATISFACTION, "Q5. Are you content?"))
    survey.recode("q5", {"Top": [1, 2]}, others="Rest", into="box").save(tmp_path / name)
    tree = dtnb.cart(tmp_path / name, "box")
    assert predictors(tree) == ["age", "region", "own"] and tree.model.target.title in ("Are you content?", "box")


def test_a_target_that_is_all_typed_is_refused():
    with pytest.raises(dtnb.Error, match="look typed"):
        dtnb.cart(poll(12).assign(why=SENTENCES), "why")
