"""What a report says, and that it says it for every kind of tree."""

import html
import re
from inspect import signature

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import dtnb
from dtnb.report.content import Bars
from tests.report.trees import by_group, counted, three
from tests.surveys import METHODS, random_frame


def wilson(yes, n):
    interval = binomtest(yes, n).proportion_ci(method="wilson")
    return f"between {interval.low:.0%} and {interval.high:.0%}."


def part(report, name):
    return next(part for part in report.content.parts if part.name == name)


def column(grid, heading):
    return [cell.text for cell in grid.column([one.text for one in grid.headings].index(heading))]


@pytest.fixture
def page(tmp_path):
    return tmp_path / "report.html"


def test_findings_against_a_hand_calculation(page):
    report = three().report(page)
    assert [found.claim for found in report.findings] == [
        "Overall, 38% answer “yes” to “y”.",
        "Segment A (group: P) is the most likely to answer “yes”: 80%, against 38% overall.",
        "Segment C (group: R) is the least likely to answer “yes”: 10%, against 38% overall.",
        "Respondents fall into 3 segments, divided first by “group”.",
        "The top 2 segments are 50% of respondents, but 87% of all who answer “yes”.",
        "A person's segment predicts their answer 78% of the time.",
    ]
    assert report.findings[0].detail.endswith(wilson(150, 400))
    assert report.findings[1].detail == (
        "They are 25% of respondents. Of them, 90% answer “Yes” to “owner”, against 28% overall."
    )
    assert part(report, "Who they are").portraits[0].facts[1].endswith(wilson(80, 100))
    assert "too close" not in repr(report) and "chance" not in repr(report)


def test_a_gap_within_the_intervals_is_hedged(page):
    _, top, bottom, *_, accuracy = by_group(counted(P=(21, 19), Q=(18, 22))).report(page).findings
    assert all("could be chance" in found.claim and "too close" in found.detail for found in (top, bottom))
    assert "not individuals" in accuracy.claim


def test_eight_people_at_100_percent_are_no_finding(page):
    report = by_group(counted(P=(8, 0), Q=(60, 40), R=(20, 80))).report(page)
    assert report.findings[1].claim.startswith("Segment B (group: Q) is the most likely")
    assert "too small to rely on: A" in report.findings[1].detail and "100%" not in repr(report)
    assert part(report, "Who they are").portraits[0].finding.claim.endswith("(group: P) has too few people to rely on.")
    assert part(report, "Segments").title.endswith("the larger segments, the share of “yes” runs from 20% to 60%")
    assert "too few to single any out" in by_group(counted(P=(8, 0), Q=(2, 9))).report(page).findings[1].claim


def test_a_search_in_noise_is_said_to_be_chance_and_its_rates_are_drawn_in(page):
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.integers(5, size=(400, 20))).add_prefix("q").assign(y=random.choice(["yes", "no"], 400))
    report = dtnb.cart(frame, "y", prune=None, max_depth=2, min_child=35).report(page)
    top, rates = report.findings[1], report.tables["Segments"].frame
    assert "could be chance" in top.claim and "expect about" in top.detail and "ideas to test" in repr(report)
    assert np.ptp(rates.expected) < np.ptp(rates.rate) / 2 and "Key drivers" not in report.tables


def test_each_of_several_answers_is_told_where_it_is_most_common(page):
    frame = pd.DataFrame({"group": list("P" * 90 + "Q" * 40 + "R" * 32), "y": list("p" * 90 + "q" * 40 + "r" * 32)})
    overall, *by_answer = (found.claim for found in by_group(frame).report(page).findings[:4])
    assert overall == "On “y”, the answers are 56% “p”, 25% “q” and 20% “r”."
    assert [re.search(r"group: (.)\) is the most likely to answer “(.)”: 100%", c).groups() for c in by_answer] == [
        ("P", "p"),
        ("Q", "q"),
        ("R", "r"),
    ]


def test_a_focus_of_several_answers_and_leaves_of_one_name(page):
    cells = {"P": (50, 30, 20), "Q": (10, 50, 40), "R": (5, 15, 80)}
    rows = [(group, y) for group, ns in cells.items() for y, n in zip("pqr", ns, strict=True) for _ in range(n)]
    report = (
        by_group(pd.DataFrame(rows, columns=["group", "y"])).name(1, "Keen").name(2, "Keen").report(page, ["p", "q"])
    )
    claim = "“Keen” (segment A) is the most likely to answer “p” or “q”: 70%, against 53% overall."
    assert report.findings[1].claim == claim and "fall into 2 segments" in repr(report)
    assert report.findings[-1].claim == "A person's segment predicts whether they answer “p” or “q” 73% of the time."
    assert report.tables["Accuracy"].matrix.to_numpy().tolist() == [[140, 20], [60, 80]]
    rules = part(report, "Rules").grid
    assert (column(rules, ""), column(rules, "p / q")) == (["A", "A", "B"], ["70%", "70%", "20%"])


def test_highest_goes_by_the_rate_that_is_shown_whatever_the_priors(page):
    cells = {"P": (50, 50, 0), "Q": (60, 30, 10), "R": (5, 95, 0)}
    rows = [(group, y) for group, ns in cells.items() for y, n in zip("pqr", ns, strict=True) for _ in range(n)]
    tree = by_group(pd.DataFrame(rows, columns=["group", "y"]), priors="equal")
    assert "(group: Q) is the most likely to answer “p”: 60%" in tree.report(page, "p").findings[1].claim


def test_no_segment_is_called_highest_if_all_above_the_overall_rate_are_withheld(page):
    claims = repr(by_group(counted(P=(4, 0), Q=(6, 0), R=(1, 99), S=(0, 100))).report(page))
    assert "(group: S) is the least likely" in claims and "most likely" not in claims and "highest" not in claims


def test_a_mean_of_codes_says_what_its_ends_are(page):
    frame = pd.DataFrame({"group": ["P"] * 60 + ["Q"] * 60, "y": [1, 2] * 30 + [3, 4] * 30})
    survey = dtnb.Survey(frame).declare("y", measure="scale", labels={1: "Very satisfied", 4: "Very dissatisfied"})
    report = dtnb.cart(survey, "y").report(page)
    assert "1 is “Very satisfied” and 4 is “Very dissatisfied”" in report.findings[0].detail
    assert "1 = Very satisfied" in report.tables["Segments"].title and "of the total" not in repr(report)
    assert "criterion" not in dict(report.content.topics)["Settings"]


def test_what_the_top_segments_hold_is_a_fact_of_the_sample_and_only_of_amounts(page):
    frame = counted(P=(60, 20), Q=(0, 120)).assign(noise=lambda rows: rows.index % 7)
    assert "but 100% of all who answer “yes”" in repr(dtnb.segment(frame, "y").report(page))
    frame["y"] = np.where(frame.group == "P", 20, 10) + frame.noise
    assert "of the total" not in repr(by_group(frame).report(page))
    assert "of the total" in repr(by_group(frame.assign(y=frame.y - 10)).report(page))


def test_with_other_data_a_figure_is_the_same_wherever_it_stands(page):
    tree = dtnb.chaid(dtnb.example("happiness_1994"), "happy")
    later = dtnb.example("happiness_2006")
    report = tree.report(page, "Very happy", data=later)
    frame = later.frame[later.frame.happy.notna()]
    is_happy = frame.happy == "Very happy"
    rates = is_happy.groupby(tree.apply(later)).mean()[report.tables["Segments"].frame.node]
    shown, table = [f"{rate:.0%}" for rate in rates], part(report, "Segments").grid
    picture = part(report, "The tree").diagram.draw()
    cards = sorted(picture.outline.rows, key=picture.outline.tag)
    assert column(table, "Very happy")[:-1] == column(part(report, "Rules").grid, "Very happy") == shown
    assert [picture.outline.figure(card, card.main) for card in cards] == shown
    assert [portrait.finding.figure for portrait in part(report, "Who they are").portraits] == shown
    indices = [f"{100 * rate / is_happy.mean():.0f}" for rate in rates]
    assert column(table, "Index")[:-1] == indices and all(f">{index}<" in picture.to_svg() for index in indices)


def test_a_second_wave_has_a_part_on_what_changed(page):
    tree = by_group(counted(P=(160, 40), Q=(100, 100), R=(40, 160)))
    wave = counted(P=(60, 140), Q=(100, 100), R=(80, 320))
    report = tree.report(page, data=wave)
    assert report.findings[1].claim == (
        "Segment A (group: P) had the highest share of “yes” (80%), but in the new data stands at 30%, "
        "against 30% overall."
    )
    changed = part(report, "What changed")
    assert changed.headline == "The share of “yes” has fallen from 50% to 30% in the new data."
    assert column(changed.grid, "Clear change")[:3] == ["Fell, Shrank", "Shrank", "Grew"]
    assert repr(tree.report(page, data=duckdb.from_df(wave))) == repr(report)
    same = part(tree.report(page, data=counted(P=(157, 43), Q=(104, 98), R=(41, 160))), "What changed")
    assert "no clear change" in same.headline and not any(column(same.grid, "Clear change"))


def test_the_accuracy_that_is_told_is_cross_validated_and_in_the_table(page):
    tree = dtnb.cart(random_frame(1), "y", prune=None)
    report, validated = tree.report(page, withhold=0), tree.confusion(cv=True).accuracy
    assert validated < tree.confusion().accuracy == pytest.approx(1, abs=0.2)
    assert report.findings[-1].figure == column(part(report, "Accuracy").grid, "Predicted rightly")[-1]
    assert report.tables["Accuracy"].accuracy == validated


def test_key_drivers_come_from_all_the_predictors(page):
    frame = random_frame(3, 800)
    report = dtnb.cart(frame, "y", max_depth=1).report(page)
    shown, drivers = report.tables["Key drivers"].frame, dtnb.drivers(frame, "y").frame
    assert len(shown) > 1 and shown.share.tolist() == pytest.approx(drivers.share[: len(shown)].tolist())
    assert part(report, "Key drivers").headline.startswith(f"“{drivers.label[0]}”")


def test_what_was_left_out_mended_or_unseen_is_told(page):
    frame = counted(P=(80, 20), Q=(20, 80)).assign(age=[str(20 + row % 50) for row in range(200)])
    frame.loc[:9, "y"], frame.loc[50, "age"] = None, "forty"
    tree = dtnb.cart(frame, "y", max_depth=1)
    report = tree.report(page, data=counted(P=(80, 20), Q=(20, 80), S=(3, 3)))
    assert "age" in dict(report.content.topics)["Left out or mended"] and "6" in report.content.caution
    assert "Another 10 were not asked" in tree.report(page).findings[0].detail
    with pytest.raises(dtnb.Error, match="does not fit"):
        tree.report(page, data=counted(P=(40, 10), S=(50, 50)))
    assert "100" in tree.report(page, data=counted(P=(40, 10), S=(50, 50)), unseen="missing").content.caution


def test_the_profile_has_the_questions_that_are_asked_for(page):
    tree = dtnb.cart(dtnb.example("cable_tv"), "NEWSCHAN", max_depth=1, prune=None)
    assert set(tree.report(page, profile=["Sex"]).tables["Profile"].frame.variable) == {"GENDER"}
    assert "Profile" not in tree.report(page, profile=False).tables


@pytest.mark.parametrize("number", range(len(METHODS)), ids=[method.__name__ for method in METHODS])
def test_every_method(number, page):
    """The kinds of target, the languages, weights and test data take turns."""
    frame = random_frame(number, 400, ("scale", "scale", "classes", "binary")[number if number < 2 else 2 + number % 2])
    frame["w"] = np.random.default_rng(0).uniform(0.5, 2, len(frame))
    method, weight = METHODS[number], "w" if number % 3 else None
    tree = method(frame[:300], "y", weight=weight, max_depth=3)
    report = tree.report(page, data=frame[300:] if number % 2 else None, lang="zh" if number > 3 else "en")
    text = html.unescape(page.read_text("utf-8"))
    assert not re.search(r"\b(nan|NaN|inf|(?<!=)None)\b", text) and all(
        found.claim in text for found in report.findings
    )
    assert ("主要发现" in text) == (number > 3)
    listed = report.content.topics[-1][1].removeprefix(f"dtnb.{method.__name__}: ")
    settings = {name: value for name, value in eval(f"dict({listed})").items() if name in signature(method).parameters}
    assert method(frame[:300], "y", weight=weight, **settings) == tree


def test_bare_edited_and_loaded_trees(page, tmp_path):
    tree = dtnb.cart(dtnb.example("cable_tv"), "NEWSCHAN")
    bare = tree.collapse(0).report(page)
    assert "one group" in bare.findings[1].claim and isinstance(bare.content.parts[0].chart, Bars)
    assert "No question divides" in dtnb.cart(counted(P=(9, 9), Q=(9, 9)), "y").report(page).findings[1].claim
    tree.split(0, "AGE", at=[40]).name(2, "Older").save(tmp_path / "tree.json")
    report = dtnb.load(tmp_path / "tree.json").report(page)
    assert "“Older” (segment A)" in report.findings[1].claim and "by hand" in page.read_text("utf-8")


def test_a_loaded_tree_that_shares_cases_has_all_that_needs_no_rows(page, tmp_path):
    dtnb.c45(random_frame(1, 600), "y", min_child=40).save(tmp_path / "tree.json")
    assert list(dtnb.load(tmp_path / "tree.json").report(page).tables) == ["Segments", "Gains", "Importance", "Rules"]


def test_a_class_that_only_the_test_data_has_is_counted(page):
    frame = random_frame(2, target="classes")
    assert (
        "20% “d”" in dtnb.cart(frame[frame.y != "d"], "y").report(page, data=frame, unseen="missing").findings[0].claim
    )


def test_a_report_never_replaces_the_data(tmp_path):
    for name in ("wave.xlsx", "later.xlsx"):
        dtnb.Survey(counted(P=(20, 10), Q=(10, 20))).save(tmp_path / name)
    tree, before = dtnb.cart(tmp_path / "wave.xlsx", "y"), {path: path.read_bytes() for path in tmp_path.iterdir()}
    for path in before:
        with pytest.raises(dtnb.Error, match="would be lost"):
            tree.report(path, data=tmp_path / "later.xlsx")
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("r.pdf", {}, "print that from a browser"),
        ("r.sav", {}, ".pptx, .docx or .xlsx"),
        ("absent/r.html", {}, "Cannot write"),
        ("r.html", {"focus": "yse"}, "Did you mean 'yes'"),
        ("r.html", {"profile": "gruop"}, "group"),
        ("r.html", {"withold": 3}, "Did you mean 'withhold'"),
        ("r.html", {"withhold": -1}, "withhold must be"),
        ("r.html", {"lang": "fr"}, "lang"),
        ("r.html", {"data": counted(P=(1, 2))}, "fewer than 5 respondents"),
        ("r.docx", {"template": "house.pptx"}, "is for a deck"),
        ("r.pptx", {"template": "absent.pptx"}, "No such file"),
        ("r.pptx", {"template": __file__}, "no .pptx or .potx"),
    ],
)
def test_a_mistake_writes_nothing(tmp_path, name, options, message):
    with pytest.raises(dtnb.Error, match=message):
        by_group(counted(P=(20, 10), Q=(10, 20))).report(tmp_path / name, **options)
    assert not list(tmp_path.iterdir())
