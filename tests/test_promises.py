"""What holds for the package as a whole: its defaults, its imports and its waiting."""

import ast
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import dtnb
from dtnb import progress
from tests.surveys import METHODS, PREDICTORS, random_frame


def in_a_new_process(code):
    return subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout


def test_reading_growing_and_drawing_import_nothing_else():
    code = "import dtnb, sys; dtnb.cart(dtnb.example('cable_tv'), 'NEWSCHAN').to_svg(); print(*sys.modules)"
    libraries = ("matplotlib", "jinja2", "sqlglot", "tqdm", "xlsxwriter", "sklearn", "scipy.stats")
    ours = ("explorer", "export", "display.tables", "model.saved", "methods.chaid", "methods.entropy")
    needless = (*libraries, *(f"dtnb.{name}" for name in ours))
    assert [module for module in in_a_new_process(code).split() if module.startswith(needless)] == []


def test_a_saved_tree_finds_its_method_in_a_process_that_never_named_it(tmp_path):
    frame = random_frame(0)
    frame.to_pickle(tmp_path / "rows")
    for grow in METHODS:
        grow(frame, "y", PREDICTORS, grow=False).save(tmp_path / f"{grow.__name__}.json")
    code = f"""
import dtnb, pandas, pathlib
folder = pathlib.Path({os.fspath(tmp_path)!r})
for path in folder.glob("*.json"):
    print(dtnb.load(path).attach(pandas.read_pickle(folder / "rows")).fit.method.name)
"""
    assert set(in_a_new_process(code).split()) == {grow.__name__ for grow in METHODS}


def test_type_checkers_see_the_same_names():
    imports = ast.walk(ast.parse(Path(dtnb.__file__).with_name("public.py").read_text()))
    assert sorted(node.name for node in imports if isinstance(node, ast.alias)) == dtnb.__all__


@pytest.mark.parametrize("grow", [dtnb.cart, dtnb.chaid])
def test_a_tick_box_that_is_one_or_empty_is_a_predictor(grow):
    tree = grow(pd.DataFrame({"x": [1, None] * 40, "y": [0, 1] * 40}), "y")
    assert tree.nodes.condition.tolist()[1:] == ["x is not missing", "x is missing"]


def test_pruning_is_by_the_brier_score_until_costs_are_given():
    frame = random_frame(0)
    assert "Brier score" in repr(dtnb.cart(frame, "y").pruning())
    assert "mean cost" in repr(dtnb.cart(frame, "y", costs={("yes", "no"): 2}).pruning())


@pytest.mark.parametrize("grow", METHODS)
def test_a_size_below_one_is_a_share_and_a_path_will_do_for_data(grow, tmp_path):
    random_frame(0).to_parquet(path := tmp_path / "wave.parquet")
    by_share = grow(path, "y", PREDICTORS, min_parent=0.3, min_child=0.1, prune=None)
    assert by_share.n_leaves > 1
    assert by_share == grow(dtnb.read(path), "y", PREDICTORS, min_parent=90, min_child=30, prune=None)


def test_no_text_form_holds_an_address(tmp_path):
    survey = dtnb.example("cable_tv")
    tree = dtnb.cart(survey, "NEWSCHAN")
    results = [tree.draw(), tree.plot(), tree.gains().plot(), tree.score(survey), tree.report(tmp_path / "a.html")]
    for thing in (survey, survey["AGE"], survey.codebook(), tree, tree.risk(), dtnb.explore(tree), *results):
        assert " at 0x" not in repr(thing)


@pytest.mark.parametrize(("patience", "quiet", "shown"), [(-1, "", True), (-1, "1", False), (600, "", False)])
def test_only_long_work_shows_progress(patience, quiet, shown, monkeypatch, capsys):
    monkeypatch.setattr(progress, "PATIENCE", patience)
    monkeypatch.setenv("DTNB_QUIET", quiet)
    assert list(progress.progress(range(4), "Regrowing", 4)) == [0, 1, 2, 3]
    assert ("Regrowing" in capsys.readouterr().err) == shown
