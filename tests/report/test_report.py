"""What a report says, and that it says it for every kind of tree."""

import re
import textwrap
from inspect import signature

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.stats import binomtest

import dtnb
from tests.surveys import METHODS, random_frame


def counted(**groups):
    """Rows from each group's numbers of yes and no."""
    rows = [
        (name, y) for name, pair in groups.items() for y, n in zip(("yes", "no"), pair, strict=True) for _ in range(n)
    ]
    return pd.DataFrame(rows, columns=["group", "y"])


def by_group(frame, **options):
    """A leaf for each group, numbered from 1."""
    groups = [[name] for name in sorted(set(frame.group))]
    return dtnb.cart(frame, "y", ["group"], grow=False, **options).split(0, "group", groups=groups)


def wilson(yes, n):
    interval = binomtest(yes, n).proportion_ci(method="wilson")
    return f"The 95% interval is {interval.low:.0%} to {interval.high:.0%}."


@pytest.fixture
def page(tmp_path):
    return tmp_path / "report.html"


def test_findings_against_a_hand_calculation(page):
    report = by_group(counted(A=(80, 20), B=(50, 50), C=(20, 180))).report(page)
    assert [found.claim for found in report.findings] == [
        "“yes” makes up 38% overall.",
        "The tree finds 3 segments, and splits first on “group”.",
        "“yes” is highest in segment 1, at 80%.",
        "“yes” is lowest in segment 3, at 10%.",
        "The top 2 segments have 50% of the cases and 87% of all “yes”.",
        "On the cases that it was grown on, the tree predicts 78% of cases rightly.",
    ]
    overall, _, top, bottom, reach, accuracy = report.findings
    assert top.who == "group: A" and top.detail.startswith(f"{wilson(80, 100)} All of that lies above the overall 38%.")
    assert bottom.detail.startswith(f"{wilson(20, 200)} All of that lies below")
    assert wilson(150, 400) in overall.detail and wilson(130, 200) in reach.detail
    assert wilson(310, 400) in accuracy.detail and "not shown" not in accuracy.detail
    assert "uncertain" not in repr(report) and "may be chance" not in repr(report)


def test_a_gap_within_the_intervals_is_hedged(page):
    *_, top, bottom, accuracy = by_group(counted(A=(21, 19), B=(18, 22))).report(page).findings
    for found in (top, bottom):
        assert "may be chance" in found.detail and "order is uncertain" in found.detail
    assert "not shown to predict" in accuracy.detail


def test_a_small_base_does_not_take_the_headline(page):
    top = by_group(counted(A=(6, 0), B=(60, 40), C=(20, 80))).report(page).findings[2]
    assert top.claim == "“yes” is highest in segment 2, at 60% (small bases aside)."


def test_a_small_base_that_is_far_ahead_takes_the_headline_as_a_hint(page):
    top = by_group(counted(A=(25, 0), B=(45, 55), C=(20, 80))).report(page).findings[2]
    assert top.claim == "“yes” is highest in segment 1, at 100%." and "a hint" in top.detail


def test_a_rare_class_is_highest_where_it_is_found_and_not_where_it_is_absent(page):
    frame = pd.DataFrame({"group": list("A" * 90 + "B" * 40 + "C" * 12), "y": list("p" * 90 + "q" * 40 + "r" * 12)})
    assert [found.claim for found in by_group(frame).report(page).findings[2:5]] == [
        f"“{answer}” is highest in segment {id}, at 100%." for id, answer in enumerate("pqr", 1)
    ]


def test_no_segment_is_called_highest_if_all_above_the_overall_rate_are_withheld(page):
    claims = repr(by_group(counted(A=(4, 0), B=(6, 0), C=(1, 99), D=(0, 100))).report(page))
    assert "lowest in segment 4" in claims and "highest" not in claims


@pytest.mark.parametrize("method", METHODS)
def test_the_settings_grow_the_same_tree(method, page):
    frame = random_frame(3)
    tree = method(frame, "y", prune=None, max_depth=None, min_child=12)
    listed = dict(tree.report(page).note)["Settings"].removeprefix(f"dtnb.{method.__name__}: ")
    settings = {name: value for name, value in eval(f"dict({listed})").items() if name in signature(method).parameters}
    assert method(frame, "y", **settings) == tree


def test_a_segment_that_fails_on_test_data_is_said_to(page):
    tree = by_group(counted(A=(80, 20), B=(20, 80)))
    top = tree.report(page, data=counted(A=(30, 70), B=(70, 30))).findings[2]
    assert top.claim == "“yes” was highest in segment 1 in training, at 80%; in the test data it is 30%."
    assert "lies below the overall 50%" in top.detail


def test_highest_goes_by_the_rate_that_is_shown_whatever_the_priors(page):
    cells = {"A": (50, 50, 0), "B": (60, 30, 10), "C": (5, 95, 0)}
    rows = [(group, y) for group, ns in cells.items() for y, n in zip("pqr", ns, strict=True) for _ in range(n)]
    tree = by_group(pd.DataFrame(rows, columns=["group", "y"]), priors="equal")
    assert tree.report(page, "p").findings[2].claim == "“p” is highest in segment 2, at 60%."


def test_accuracy_is_cross_validated_where_it_can_be(page):
    tree = dtnb.cart(random_frame(1), "y", prune=None)
    claim = tree.report(page, withhold=0).findings[-1].claim
    assert claim == f"In cross-validation, the tree predicts {tree.confusion(cv=True).accuracy:.0%} of cases rightly."


@pytest.mark.parametrize("number", range(len(METHODS)), ids=[method.__name__ for method in METHODS])
def test_every_method(number, page):
    """The kinds of target, the languages, weights and test data take turns."""
    frame = random_frame(number, 400, ("scale", "scale", "classes", "binary")[number if number < 2 else 2 + number % 2])
    frame["w"] = np.random.default_rng(0).uniform(0.5, 2, len(frame))
    tree = METHODS[number](frame[:300], "y", weight="w" if number % 3 else None, max_depth=3)
    report = tree.report(page, data=frame[300:] if number % 2 else None, lang="zh" if number > 3 else "en")
    text = re.sub(r"base64,[^\"]*", "", page.read_text("utf-8"))
    assert not re.search(r"\b(nan|NaN|inf|(?<!=)None)\b", text)
    assert len(report.findings) >= 3 and all(found.claim.replace("'", "&#39;") in text for found in report.findings)
    assert ("主要发现" in text) == (number > 3)


def test_bare_edited_and_loaded_trees(page, tmp_path):
    tree = dtnb.cart(dtnb.example("cable_tv"), "NEWSCHAN")
    assert "left unsplit" in tree.collapse(0).report(page).findings[1].claim
    assert "No split was kept" in dtnb.cart(counted(A=(9, 9), B=(9, 9)), "y").report(page).findings[1].claim
    tree.split(0, "AGE", at=[40]).name(2, "Older").save(tmp_path / "tree.json")
    report = dtnb.load(tmp_path / "tree.json").report(page)
    assert "segment 2 (Older)" in report.findings[2].claim and "by hand" in page.read_text("utf-8")


def test_a_loaded_tree_that_shares_cases_has_all_but_its_accuracy(page, tmp_path):
    dtnb.c45(random_frame(1, 600), "y", min_child=40).save(tmp_path / "tree.json")
    assert list(dtnb.load(tmp_path / "tree.json").report(page).tables) == ["Segments", "Gains", "Importance", "Rules"]


def test_a_class_that_only_the_test_data_has_is_counted(page):
    frame = random_frame(2, target="classes")
    assert "“d” 20%" in dtnb.cart(frame[frame.y != "d"], "y").report(page, data=frame).findings[0].claim


def test_of_too_many_branches_the_largest_get_the_plates(page):
    sizes = {f"G{i:02}": (10 + i, 10 + i) for i in range(20)}
    frame = counted(**sizes).assign(odd=lambda rows: rows.index % 2)
    tree = dtnb.cart(frame, "y", ["group", "odd"], grow=False).split(0, "group", groups=[[name] for name in sizes])
    for node in range(1, 21):
        tree = tree.split(node, "odd", at=0)
    captions = [page.caption for page in tree.report(page).pages[1:]]
    assert captions == [f"From node {i + 1}. group: G{i:02}" for i in range(9, 20)]


def test_a_workbook_holds_numbers_and_pictures(tmp_path):
    by_group(counted(A=(80, 20), B=(50, 50), C=(20, 180))).report(tmp_path / "r.xlsx")
    book = openpyxl.load_workbook(tmp_path / "r.xlsx")
    names = ["Findings", "The tree", "Segments", "Gains", "Importance", "Accuracy", "Rules", "Method and data"]
    assert book.sheetnames == names and len(book["The tree"]._images) == len(book["Gains"]._images) == 1
    interval = binomtest(80, 100).proportion_ci(method="wilson")
    first = [cell.value for cell in book["Segments"][6]]
    assert first[:2] == [1, "group: A"] and first[2:] == pytest.approx([100, 0.25, 0.8, *interval, 0.8 / 0.375])
    assert book["Segments"]["E6"].number_format == "0.0%"
    assert [cell.value for cell in book["Accuracy"][8]][:4] == ["All", 300, 100, 400]


def test_a_workbooks_rows_are_tall_enough_and_long_headings_wrap(tmp_path):
    answers = [f"{word} " * 30 for word in ("first", "second", "third")]
    dtnb.id3(pd.DataFrame({"x": answers * 40, "y": answers * 40}), "y", ["x"]).report(tmp_path / "r.xlsx")
    book, wrapped = openpyxl.load_workbook(tmp_path / "r.xlsx"), 0
    for sheet in book:
        widths = {at: kind.width for kind in sheet.column_dimensions.values() for at in range(kind.min, kind.max + 1)}
        for cell in (cell for row in sheet for cell in row if cell.value and cell.alignment.wrap_text):
            lines = len(textwrap.wrap(cell.value, int(widths[cell.column])))
            assert (sheet.row_dimensions[cell.row].height or 15) >= 15 * lines
            wrapped += lines > 1
    assert wrapped > 10 and book["Answers"].column_dimensions["C"].width < 20


def test_labels_are_no_formulas_or_links_in_a_workbook(tmp_path):
    labels = ["=1+1", "{=A1}", "http://a.example", "<b>'); --"]
    frame = pd.DataFrame({"=2+2": labels * 40, "y": labels * 40})
    dtnb.cart(frame, "y").report(tmp_path / "r.xlsx", title="=3+3", lang="zh")
    cells = [cell for sheet in openpyxl.load_workbook(tmp_path / "r.xlsx") for row in sheet for cell in row]
    assert {cell.data_type for cell in cells} == {"s", "n"} and not any(cell.hyperlink for cell in cells)
    assert {*labels, "=3+3"} <= {cell.value for cell in cells}


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("r.pdf", {}, "End the name in .html or .xlsx"),
        ("absent/r.html", {}, "Cannot write"),
        ("r.html", {"focus": "yse"}, "Did you mean 'yes'"),
        ("r.html", {"withold": 3}, "Did you mean 'withhold'"),
        ("r.html", {"withhold": -1}, "withhold must be"),
        ("r.html", {"lang": "fr"}, "lang"),
        ("r.html", {"data": counted(A=(1, 2))}, "fewer than 5 respondents"),
    ],
)
def test_a_mistake_writes_nothing(tmp_path, name, options, message):
    with pytest.raises(dtnb.Error, match=message):
        by_group(counted(A=(20, 10), B=(10, 20))).report(tmp_path / name, **options)
    assert not list(tmp_path.iterdir())
