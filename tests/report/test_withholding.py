"""A report holds no rows, and nothing in it depends on what it withholds."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest

import dtnb
from dtnb.analysis.evaluation import Evaluation
from dtnb.report import tables
from dtnb.report.study import Study
from dtnb.text.words import Words
from tests.report.trees import by_group, counted
from tests.surveys import random_frame

# A is tiny and B covers for it. Their sum is the same in both, but not their sizes, ranks or predictions.
ONE = counted(A=(3, 0), B=(5, 12), C=(60, 40), D=(20, 80))
OTHER = counted(A=(0, 1), B=(8, 11), C=(60, 40), D=(20, 80))
LARGE = counted(A=(30, 10), B=(15, 25), C=(60, 40), D=(20, 80))


def written(tree, path, **options):
    tree.report(path, **options)
    if path.suffix == ".html":
        return path.read_text("utf-8")
    return unpacked(path)


def unpacked(file):
    """The parts of an Office file, and of the workbooks in it, but for the one that has the time."""
    with zipfile.ZipFile(file) as package:
        parts = {name: package.read(name) for name in package.namelist() if name != "docProps/core.xml"}
    return {name: unpacked(io.BytesIO(part)) if name.endswith(".xlsx") else part for name, part in parts.items()}


@pytest.mark.parametrize("name", ["r.html", "r.xlsx", "r.pptx", "r.docx"])
def test_surveys_that_differ_only_in_what_is_withheld_give_the_same_file(tmp_path, name):
    one, other = (written(by_group(frame), tmp_path / name) for frame in (ONE, OTHER))
    assert one == other


def test_they_differ_if_nothing_is_withheld(tmp_path):
    assert len({written(by_group(frame), tmp_path / "r.html", withhold=0) for frame in (ONE, OTHER)}) == 2


def test_so_do_leaves_deep_in_a_large_tree(tmp_path):
    def folded(**last):
        frame = counted(**{f"G{i}": (10 + 3 * i, 70 - 2 * i) for i in range(30)}, **last)
        tree = dtnb.cart(frame.assign(x=frame.group.str[1:].astype(int)), "y", ["x"], grow=False)
        tree = tree.split(0, "x", at=[7, 15, 23])
        for node, first in enumerate(range(0, 32, 8), 1):
            tree = tree.split(node, "x", at=range(first, first + 7))
        return written(tree, tmp_path / "r.html")

    one = folded(G30=(3, 0), G31=(5, 12))
    assert "32 segments" in one and one == folded(G30=(1, 1), G31=(7, 11))


def test_so_do_test_samples(tmp_path):
    assert len({written(by_group(LARGE), tmp_path / "r.html", data=frame) for frame in (ONE, OTHER)}) == 1


def test_so_do_trees_that_are_judged_on_large_test_samples(tmp_path):
    assert len({written(by_group(frame), tmp_path / "r.html", data=LARGE) for frame in (ONE, OTHER)}) == 1


def test_so_do_scales(tmp_path):
    frame = LARGE.assign(y=np.arange(len(LARGE)) % 17 + 20.0, group=["B"] * 80 + ["C"] * 100 + ["D"] * 100)
    one, other = frame.copy(), frame.copy()
    one.loc[[0, 1], "group"], other.loc[[14, 15, 16], "group"] = "A", "A"
    assert written(by_group(one), tmp_path / "r.html") == written(by_group(other), tmp_path / "r.html")


def test_withheld_segments_are_pooled_so_that_the_gains_still_add_up(tmp_path):
    report = by_group(ONE).report(tmp_path / "r.html")
    tables, gains = report.tables, report.tables["Gains"].frame
    assert "(group: C) is the most likely" in report.findings[1].claim and "Withheld" in report.findings[1].detail
    assert gains.n.tolist() == [100, 100, 20] and gains.cumulative_observed_gain.tolist() == [60 / 88, 80 / 88, 1]
    assert gains.segment.iloc[-1] == "Withheld, taken together: nodes 1, 2"
    assert tables["Accuracy"].matrix.to_numpy().tolist() == [[80, 40], [20, 60]]
    assert tables["Rules"].frame.prediction.isna().tolist() == [False, False, True, True]


@pytest.mark.parametrize("seed", range(6))
def test_no_sum_or_difference_of_what_is_shown_isolates_a_small_node(seed):
    """Each figure is a sum over leaves. A small node is safe if its own sum is outside the span of those."""
    frame = random_frame(seed, 160)
    tree = (dtnb.cart, dtnb.c45, dtnb.id3)[seed % 3](frame, "y", prune=None, min_child=1, max_depth=4)
    study = Study(Evaluation(tree.fit, withhold=5), None, Words())
    nodes, leaves = tree.model.nodes, [leaf for leaf in tree.model.leaves if leaf.sums.n > 0]
    under = {node: [node in leaf.lineage for leaf in leaves] for node in nodes}
    cards = tree.draw(withhold=5, max_leaves=None).outline.cards
    tabled = {*tables.segments(study).frame.node, *tables.rules(study).frame.dropna(subset="n").node}
    shown = [under[card.node] for card in cards if not card.main.withheld]
    shown += [under[node] for node in nodes if node.id in tabled]
    small = [node for node in nodes if 0 < node.sums.n < 5 - 1e-6]
    rank = np.linalg.matrix_rank(np.array(shown, float))
    assert small and all(np.linalg.matrix_rank(np.array([*shown, under[node]], float)) > rank for node in small)


def test_no_respondent_is_in_a_report(tmp_path):
    frame = random_frame(0, 200).assign(
        respondent_id=[f"R-77{row:04}" for row in range(200)],
        remark=[f"my own words {row} on it" for row in range(200)],
    )
    text = written(dtnb.cart(frame, "y"), tmp_path / "r.html")
    assert "R-77" not in text and "my own words" not in text
    with pytest.raises(dtnb.Error, match="a report would list respondents"):
        dtnb.id3(pd.DataFrame(frame), "y", ["respondent_id"], min_child=1).report(tmp_path / "r.html")
