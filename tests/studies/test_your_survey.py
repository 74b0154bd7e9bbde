"""The starter notebook runs on other surveys when only its settings change."""

import pytest

import dtnb


@pytest.mark.parametrize("method", ["cart", "chaid", "quest", "c50", "c45", "rc45", "id3", "sliq"])
def test_it_runs_with_each_method_that_it_offers(run, method, tmp_path):
    names = run("your_survey", METHOD=method, REPORT=tmp_path / "report.html")
    assert names["tree"] == getattr(dtnb, method)(dtnb.example("cable_tv"), "NEWSCHAN")
    assert "Would take the news channel" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("settings", "cases"),
    [
        ({"FILE": "../data/titanic.csv", "TARGET": "survived", "FREQUENCY": "people", "FOCUS": "No"}, 2201),
        ({"FILE": "../data/graduates.sav", "TARGET": "quality", "LANG": "zh"}, 20),
        ({"TARGET": "AGE", "WEIGHT": "EDUCATE", "PREDICTORS": ["CHILDS", "INC"]}, 442),
    ],
    ids=["counts", "a bare root in Chinese", "a weighted number"],
)
def test_it_runs_on_other_kinds_of_survey(run, settings, cases, tmp_path):
    tree = run("your_survey", **settings, REPORT=tmp_path / "report.xlsx")["tree"]
    assert (tree.model.target.name, tree.nodes.n[0]) == (settings["TARGET"], cases)
    assert (tmp_path / "report.xlsx").exists()
