"""The words for conditions, numbers and stops."""

import math
import re
from dataclasses import replace

import pandas as pd
import pytest

import dtnb
from dtnb.display import phrases
from dtnb.model import Condition, Missing, Stop
from dtnb.survey import Variable
from dtnb.text.words import Words
from tests.surveys import METHODS, random_frame

AGE = dtnb.Variable("age", "scale", "How old are you?")
SCHOOL = dtnb.Variable("school", "ordinal", levels=("Less than school", "School", "College", "Bachelor", "Master"))
AGREE = dtnb.Variable("agree", "ordinal", levels=("Strongly agree", "Agree", "Neutral", "Disagree"))
CITY = dtnb.Variable("city", "nominal", levels=("A", "B", "C", "D", "E", "F, G"))


@pytest.mark.parametrize(
    ("condition", "english", "chinese"),
    [
        (Condition(AGE, high=28), "28 or under", "28 及以下"),
        (Condition(AGE, low=0, missing=Missing.YES), "Over 0, or no answer", "大于 0，或未作答"),
        (Condition(AGE, low=1.00001, high=1.00002), "Over 1.00001, up to 1.00002", "大于 1.00001，至多 1.00002"),
        (Condition(AGE, low=math.inf, high=-math.inf, missing=Missing.YES), "No answer", "未作答"),
        (Condition(AGE), "Answered", "有作答"),
        (Condition(SCHOOL, (0, 1, 2)), "College or less", "College及以下"),
        (Condition(SCHOOL, (2, 3, 4)), "College or more", "College及以上"),
        (Condition(SCHOOL, (1, 2, 3)), "School to Bachelor", "School 至 Bachelor"),
        (Condition(SCHOOL, (1, 2, 4)), "School, College, Master", "School、College、Master"),
        (Condition(AGREE, (0, 1, 2)), "Strongly agree to Neutral", "Strongly agree 至 Neutral"),
        (Condition(CITY, (0, 2, 3, 4, 5)), "All except B", "除B以外"),
        (Condition(CITY, (0, 2, 3, 4, 5), missing=Missing.YES), "All except B (no answer too)", "除B以外（含未作答）"),
        (Condition(CITY, (0, 5), missing=Missing.WOULD), "A; F, G", "A；F, G"),
    ],
)
def test_answers(condition, english, chinese):
    assert [phrases.answers(condition, Words(lang)) for lang in ("en", "zh")] == [english, chinese]


@pytest.mark.parametrize(
    "levels",
    [
        ("Highly satisfied", "Satisfied", "Neutral", "Highly dissatisfied"),
        ("Less than a day ago", "Last week", "Last month", "Never"),
        ("High", "Medium", "Low", "None"),
        (5, 4, 3, 2),
    ],
)
def test_or_less_is_kept_for_answers_that_plainly_ascend(levels):
    condition = Condition(dtnb.Variable("q", "ordinal", levels=levels), (0, 1, 2))
    assert phrases.answers(condition, Words()) == f"{levels[0]} to {levels[2]}"


def test_a_rule_gives_its_cuts_in_full():
    assert phrases.clause(Condition(AGE, high=28.0792058), Words()) == "How old are you? 28.0792058 or under"


def test_numbers_that_are_absent_or_nearly_nothing():
    assert {say(math.nan) for say in (phrases.percent, phrases.count, phrases.mean, phrases.p_value)} == {"–"}
    assert (phrases.mean(-0.001, 50), phrases.percent(0.0004, 1), phrases.count(0.02)) == ("0.0", "<0.1%", "<0.1")


@pytest.mark.parametrize("grow", METHODS)
def test_every_stop_names_only_options_that_the_method_has(grow):
    model = grow(random_frame(0), "y").model
    for why in {Stop.PRUNED if model.info.options.get("prune") else Stop.PURE, *model.arrays.stop} - {Stop.SPLIT}:
        told = phrases.stopped(model, why, Words())
        assert told != phrases.stopped(model, why, Words("zh"))
        assert {*re.findall(r"(?:[Ll]ower|Raise) (\w+_\w+|se|confidence)\b", told)} <= {*model.info.options}


def test_notices_tell_of_what_was_left_out_or_approximated():
    frame = random_frame(0)
    model = dtnb.cart(frame.assign(y=frame.y.mask(frame.index < 7)), "y").model
    asked = model.root.split.variable.name
    info = replace(model.info, unapplied_weights=("wt",), approximated=("unused", asked), binned=("pay",))
    told = phrases.notices(replace(model, info=info), Words())
    assert [re.search(r": (\w+)", notice)[1] for notice in told] == ["7", "wt", asked, "pay"]
    assert phrases.facts(model, Words()) == ["CART", "293 cases, unweighted"]


@pytest.mark.parametrize(
    ("bands", "lower", "upper"),
    [
        ("Under $10|$10-$19|$20-$29|$30-$39|$40+", "$29 or less", "$20 or more"),
        ("Under 18|18 to 24|25 to 34|35 to 44|45+", "34 or less", "25 or more"),
        ("Under 1k|1-2k|2-3k|3-4k|4k+", "3k or less", "2k or more"),
    ],
)
def test_a_run_of_bands_is_named_by_its_end(bands, lower, upper):
    variable = Variable("x", "ordinal", levels=tuple(bands.split("|")))
    runs = [Condition(variable, levels) for levels in [(0, 1, 2), (2, 3, 4)]]
    assert [phrases.answers(run, Words()) for run in runs] == [lower, upper]


def test_two_bands_at_an_end_are_a_run_and_two_words_are_not():
    variable = Variable("x", "ordinal", levels=("Under 10", "10-19", "20-29", "30 or more"))
    pairs = [Condition(variable, levels) for levels in [(0, 1), (1, 2), (2, 3)]]
    assert [phrases.answers(pair, Words()) for pair in pairs] == ["19 or less", "10 to 29", "20 or more"]
    assert " or " not in phrases.answers(Condition(SCHOOL, (0, 1)), Words())


def test_bands_that_share_their_currency_and_thousands_are_read_whole():
    bands = ("Less than $30,000", "30 to under $40,000", "40 to under $50,000", "50 to under $75,000", "$75,000+")
    income = dtnb.Variable("income", "ordinal", levels=bands)
    said = [phrases.answers(Condition(income, run), Words()) for run in [(0, 1, 2), (1, 2), (2, 3, 4)]]
    assert said == ["Under $50,000", "$30,000 to under $50,000", "$40,000 or more"]
    yuan = dtnb.Variable("income", "ordinal", levels=("5000元以下", "5000-1万元", "1-2万元", "2万元以上"))
    assert phrases.answers(Condition(yuan, (1, 2, 3)), Words()) == "5000元 or more"


def test_a_cut_reads_the_same_in_a_picture_and_in_a_rule():
    condition = Condition(dtnb.Variable("x", "scale"), high=36.9986)
    assert phrases.answers(condition, Words()) == "36.9986 or under"
    assert phrases.clause(condition, Words()) == "x: 36.9986 or under"
    assert phrases.answers(replace(condition, high=25.0062146382991), Words()) == "25.0062 or under"


def test_a_branch_with_negative_numbers_is_not_named_by_its_top():
    frame = pd.DataFrame({"balance": list(range(-5, 6)) * 10, "y": (["no"] * 6 + ["yes"] * 5) * 10})
    assert "balance: 0.5 or under →" in dtnb.cart(frame, "y").to_text()


def test_a_description_names_a_grids_item_alone_if_its_answers_say_what_was_asked():
    title = "The buses – How satisfied are you with each of these services in your town?"
    worded = dtnb.Variable("q1", "ordinal", title, levels=("Not satisfied", "Neutral", "Satisfied"))
    assert phrases.clause(Condition(worded, (2,)), Words(), most=8) == "The buses: Satisfied"
    assert phrases.clause(Condition(replace(worded, levels=(1, 2, 3)), (2,)), Words(), most=8) == f"{title} 3"
