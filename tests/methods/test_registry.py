"""A method that is declared in one file reaches every part of the product."""

import importlib
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import dtnb
from dtnb.cli import main
from dtnb.methods import registry
from dtnb.sklearn import TreeClassifier
from dtnb.text.words import Words
from tests.explorer.clicking import Page, press, replayed
from tests.surveys import noise_columns


@pytest.fixture(autouse=True)
def widest(monkeypatch):
    monkeypatch.setattr(registry, "METHODS", dict(registry.METHODS))
    monkeypatch.delitem(sys.modules, "tests.methods.toy", raising=False)
    importlib.import_module("tests.methods.toy")


@pytest.fixture
def frame():
    """Of the North's 100, 80 say yes; of the other 200, 40."""
    region = np.repeat(["North", "South", "West"], 100)
    y = np.where(np.arange(300) % 100 < np.where(region == "North", 80, 20), "yes", "no")
    return noise_columns(np.random.default_rng(0), 300, 3).assign(region=region, y=y)


def test_it_grows_and_inherits_cross_validated_pruning(frame):
    tree = dtnb.widest(frame, "y", se=1)
    assert tree.nodes.condition.tolist()[1:] == ["region = North", "region in {South, West}"]
    assert tree.nodes.gap[0] == pytest.approx(0.6)
    assert dtnb.widest(frame, "y", prune=None, least_gap=0.01).n_leaves > 2
    assert "Cross-validated" in repr(tree.pruning())
    with pytest.raises(dtnb.Error, match="Did you mean 'least_gap'"):
        dtnb.widest(frame, "y", least_gaps=1)


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_its_picture_tables_and_report_use_its_own_words(frame, lang, tmp_path):
    tree = dtnb.widest(frame, "y", se=1)
    assert "Widest gap" in tree.to_svg(lang=lang)
    assert "Gap in share" in repr(tree.candidates(lang=lang))
    assert "Lower least_gap" in dtnb.widest(frame, "y", least_gap=0.9).to_text(lang=lang)
    assert tree.importance(lang=lang).frame.variable.tolist() == ["region"]
    assert tree.gains(lang=lang).frame.rate.tolist() == pytest.approx([0.8, 0.2])
    tree.report(tmp_path / "report.html", lang=lang)
    assert "one answer is set against the others" in (tmp_path / "report.html").read_text("utf-8")


def test_the_builder_offers_it(frame):
    builder = dtnb.explore(frame)
    assert "Widest gap" in Page(builder).text
    for action, value in [("target", "y"), ("method", "widest"), ("start", "")]:
        assert press(builder, action, value) == ""
    assert "Gap in share" in Page(builder).text
    assert builder.tree == replayed(builder, frame=frame, explored_frame=frame) == dtnb.widest(frame, "y")


def test_the_command_and_the_estimator_take_it(frame, tmp_path):
    frame.to_csv(data := tmp_path / "wave.csv", index=False)
    assert main(["report", str(data), "-t", "y", "--method", "widest", "-o", str(tmp_path / "out.html")]) == 0
    assert "Widest gap" in (tmp_path / "out.html").read_text("utf-8")
    assert TreeClassifier("widest", se=1).fit(frame[["region"]], frame.y).tree_.n_leaves == 2


def test_its_saved_tree_grows_on_and_opens_where_the_method_is_unknown(frame, tmp_path):
    tree = dtnb.widest(frame, "y", se=1, least_gap=0.05)
    tree.save(path := tmp_path / "tree.json")
    assert dtnb.load(path).attach(frame).grow() == tree.grow() != tree
    del registry.METHODS["widest"]
    assert "WIDEST" in dtnb.load(path).to_svg()
    pd.testing.assert_series_equal(dtnb.load(path).predict(frame), tree.predict(frame))
    with pytest.raises(dtnb.Error, match="no method 'widest'"):
        dtnb.load(path).attach(frame)


def test_it_is_refused_where_it_has_not_said_that_it_works(frame):
    with pytest.raises(dtnb.Error, match="widest needs classes"):
        dtnb.widest(frame.assign(y=np.arange(300) / 7), "y")
    with pytest.raises(dtnb.Error, match=r"widest cannot grow on a lazy frame\. Use segment, cart"):
        dtnb.widest(pytest.importorskip("duckdb").from_df(frame), "y")


def test_every_method_is_listed_under_its_own_name():
    assert [registry.method_class(name).name for name in registry.METHODS] == list(registry.menu(Words("zh")))


def test_the_names_are_known_without_importing_any_method():
    code = "import sys, dtnb.methods.registry as r; print(r.DEFAULT in r.METHODS, 'numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split() == [
        "True",
        "False",
    ]


def test_settings_are_those_that_grow_the_same_tree(frame):
    tree = dtnb.cart(frame.assign(y=np.arange(300) / 7), "y", prune=None)
    settings = registry.settings(tree.model, tree.fit.method)
    assert (settings["prune"], settings["min_child"]) == (None, 5)
    assert not {"criterion", "se", "folds", "max_depth"} & set(settings)
    assert dtnb.cart(frame.assign(y=np.arange(300) / 7), "y", **settings) == tree


@pytest.mark.parametrize("name", ["drug_c50", "car_crt"])
def test_a_tree_without_its_method_s_statistics_has_importance_from_its_totals(shared, name):
    assert dtnb.load(shared / f"reference/spss/{name}.pmml").importance().frame.share.sum() == pytest.approx(1)
