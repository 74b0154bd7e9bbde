"""Under other settings the studies still run, and their sentences follow their tables."""

import pytest

import dtnb


def test_a_dearer_offer_is_sent_to_fewer(run):
    names = run("cable_tv", EXPENSE=15, YES=1)
    [advice] = [line for line in names["said"].splitlines() if line.startswith("Mail")]
    segments = names["money"].frame
    paying = segments[30 * segments.expected > 15]
    assert segments.observed_profit[0] == 92 * 30 - 117 * 15
    assert advice.count("“") == len(paying) < 3  # at the usual expense, three pay
    assert f"{paying.n.sum():.0f} offers and an expected profit of {paying.profit.sum():,.0f}," in advice


def test_nobody_is_mailed_if_the_offer_costs_more_than_a_sale_brings(run):
    assert "Mail nobody" in run("cable_tv", EXPENSE=40)["said"]


def test_cable_tv_runs_on_predictors_that_tell_nothing(run):
    names = run("cable_tv", PREDICTORS=["GENDER", "ORGS"])
    assert names["tree"].n_leaves == 1 and "Mail “All cases”" in names["said"]


def test_the_claim_on_rain_fails_where_the_saving_is_smaller(run):
    names = run("rainfall", RANGES=16, TEST_YEAR=2014, PREDICTORS=["temp_max", "wind"])
    assert names["mean"].saving < 0.63
    assert "does not hold" in names["said"] and "of the days of 2014" in names["said"]


def test_fewer_attributes_do_not_give_the_papers_rules(run):
    names = run("graduates", PREDICTORS=["Collective", "Score"], MIN_CHILD=400)
    agreed = names["rules"].verdict.eq("agrees").sum()
    assert agreed < 11 and f"{agreed} of the 11 rules agree" in names["said"]


def test_another_question_is_worked_by_hand(run):
    said = run("splits", QUESTION="wind", PREDICTORS=["sex"])["said"]
    assert "Knowing the wind saves 0.05 bits" in said  # Quinlan prints 0.048
    assert "from 73% (sex: Female) to 21% (sex: Male)" in said


@pytest.mark.parametrize("settings", [{"FOCUS": "Not too happy", "PREDICTORS": ["educ"]}, {"PREDICTORS": ["female"]}])
def test_the_tour_runs_on_few_predictors(run, settings, tmp_path):
    names = run("tour", **settings, REPORT=tmp_path / "report.html")
    assert f"answer “{names['FOCUS']}”" in names["said"] and (tmp_path / "report.html").exists()


@pytest.mark.parametrize("settings", [{"TARGET": "high_lead", "BY": "race"}, {"PREDICTORS": ["region"]}])
def test_the_design_study_names_only_what_its_tree_asks(run, settings):
    names = run("nhanes", **settings)
    claim = names["said"].splitlines()[-1].partition("Without the design")[0]
    assert ("Region" in claim) == ("region" in {*names["honest"].nodes.variable})


def test_a_remark_keeps_labels_as_text():
    html = dtnb.remark("$10-$20 <b>", "", lead="R&D")._repr_html_()
    assert "<b>R&amp;D</b> $10-$20 &lt;b&gt;</p>" in html and "mathjax_ignore" in html
