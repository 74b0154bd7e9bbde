"""No figure that leaves the notebook rests on a few respondents, even after subtraction."""

import json
import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import dtnb
from dtnb.model.disclosure import withheld, withheld_among, withheld_segments
from tests.surveys import random_frame


@pytest.mark.parametrize(
    ("n", "hidden"),
    [([50, 3, 47], [0, 1, 1]), ([50, 3, 2], [0, 1, 1]), ([50, 0, 5], [0, 0, 0]), ([1, 1, 9, 8], [1, 1, 0, 1])],
)
def test_a_small_group_takes_the_smallest_other_with_it(n, hidden):
    assert withheld_among(np.array([n, [9] * len(n)])).tolist() == [list(map(bool, hidden)), [False] * len(n)]


@pytest.mark.parametrize("seed", range(8))
def test_no_few_leaves_follow_from_what_is_shown(seed):
    """A total can be worked out if it is a linear combination of those of the shown nodes and segments."""
    tree, dice = (
        dtnb.cart(random_frame(seed, 90), "y", min_child=1, max_depth=4, prune=None),
        np.random.default_rng(seed),
    )
    for leaf in tree.model.leaves:
        tree = tree.name(leaf.id, dice.choice(["", "A", "B", "C"]))
    model, leaves = tree.model, tree.model.leaves
    hidden = withheld(model.arrays, model.arrays.sums)
    nodes = np.array([[node in leaf.lineage for leaf in leaves] for node in model.nodes])
    segments = np.array([[leaf.position in segment for leaf in leaves] for segment in model.segments])
    shown = np.vstack([nodes[~hidden], segments[~withheld_segments(model, hidden)]]).astype(float)
    n = np.array([leaf.sums.n for leaf in leaves])
    few = [list(group) for size in (1, 2, 3) for group in combinations(range(len(n)), size) if n[list(group)].sum() < 5]
    assert few
    for group in few:
        wanted = np.isin(range(len(n)), group)
        assert np.linalg.matrix_rank(np.vstack([shown, wanted])) > np.linalg.matrix_rank(shown)


def test_a_withheld_table_follows_the_report_s_rule():
    frame = pd.DataFrame({"x": np.repeat(list("ABC"), [50, 3, 47]), "y": ["yes"] * 52 + ["no"] * 48})
    tree = dtnb.cart(frame, "y", grow=False).split(0, "x", groups=[["A"], ["B"], ["C"]])
    table = tree.gains().withheld()
    assert table.frame.n.tolist() == [50, 50] and table.frame.cumulative_share.tolist() == [0.5, 1]
    assert tree.rules().withheld().frame.n.dropna().tolist() == [50]
    named = tree.name(2, "Rest").name(3, "Rest").gains().withheld().frame
    assert named.name.tolist() == ["", "Rest"] and named.n.tolist() == [50, 50]


def payroll(board, weighted=False):
    random = np.random.default_rng(0)
    role = np.repeat(["Board", "Clerk", "Engineer"], [len(board), 60, 40])
    salary = np.r_[board, random.normal(40_000, 5_000, 60).round(), random.normal(70_000, 9_000, 40).round()]
    weight = np.r_[np.full(len(board), 2), random.uniform(0.5, 2, 100)] if weighted else 1
    return pd.DataFrame(
        {"role": role, "salary": salary, "w": weight, "site": np.arange(len(role)) % 2 * (role != "Board")}
    )


@pytest.mark.parametrize("suffix", [".json", ".pmml"])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("method", [dtnb.cart, dtnb.chaid])
def test_a_saved_tree_tells_only_the_mean_of_a_small_leaf(method, weighted, suffix, tmp_path):
    """Boards with the same mean give the same file, so nothing in it can lead to their salaries."""
    files = []
    for board in ([300_000, 450_000, 900_000], [250_000, 650_000, 750_000], [550_000] * 3):
        frame, path = payroll(board, weighted), tmp_path / f"tree{suffix}"
        tree = method(frame, "salary", ["role", "site"], weight="w", grow=False)
        tree = tree.split(0, "role", groups=[["Board"], ["Clerk"], ["Engineer"]])
        tree.save(path)
        loaded = dtnb.load(path)
        assert loaded == tree and loaded.predict(frame).equals(tree.predict(frame)) and "<svg" in loaded.to_svg()
        assert loaded.attach(frame).risk().estimate == pytest.approx(tree.risk().estimate)
        loaded.save(tmp_path / "again.json")
        files.append(json.loads((tmp_path / "again.json").read_text("utf-8")) | {"checksum": None})
    assert files[0] == files[1] == files[2]


def test_what_a_file_withholds_comes_back_with_the_data_or_on_request(tmp_path):
    frame, path = payroll([300_000, 450_000, 900_000]), tmp_path / "tree.json"
    tree = dtnb.cart(frame, "salary", "role", min_child=2, prune="training")
    tree.save(path)
    assert dtnb.load(path).model.pruning is None and dtnb.load(path).risk().estimate < tree.risk().estimate / 5
    assert dtnb.load(path).attach(frame).pruning().frame.equals(tree.pruning().frame)
    assert "withholds the spread" in dtnb.load(path).to_text()
    assert dtnb.load(path).attach(frame).to_text() == tree.to_text()
    tree.save(path, withhold=0)
    assert dtnb.load(path).risk().estimate == tree.risk().estimate


def test_a_design_s_variances_tell_nothing_of_a_small_leaf(tmp_path):
    errors, path = [], tmp_path / "tree.json"
    for board in ([300_000, 450_000, 900_000], [250_000, 650_000, 750_000]):
        survey = dtnb.Survey(payroll(board, weighted=True).assign(psu=np.arange(103) % 20)).weighted("w", cluster="psu")
        tree = dtnb.cart(survey, "salary", "role", grow=False)
        tree = tree.split(0, "role", groups=[["Board"], ["Clerk"], ["Engineer"]])
        tree.save(path)
        loaded = dtnb.load(path)
        errors.append([*loaded.gains().frame.se, *loaded.collapse(0).gains().frame.se])
        assert errors[-1][1:3] == pytest.approx(tree.gains().frame.se.tolist()[1:])
    assert errors[0] == pytest.approx(errors[1], abs=1e-3)


@pytest.mark.parametrize("suffix", [".json", ".pmml"])
def test_a_saved_tree_holds_nothing_that_one_respondent_typed(suffix, tmp_path):
    comments = ["none"] * 200 + [None] * 88 + [f"My secret is that I once saw {i} of them there" for i in range(12)]
    frame = pd.DataFrame({"comment": comments, "age": ["secret", *(str(20 + i % 50) for i in range(299))]})
    frame["y"] = np.where(frame.comment.eq("none") & (np.arange(300) % 50 > 20), "yes", "no")
    frame.to_csv(tmp_path / "wave.csv", index=False)
    tree = dtnb.cart(tmp_path / "wave.csv", "y", ["age"], prune=None)
    tree.save(tmp_path / f"tree{suffix}")
    assert tree.n_leaves > 1 and not re.search("secret|wave.csv", (tmp_path / f"tree{suffix}").read_text("utf-8"))
    with pytest.raises(dtnb.Error, match="would list respondents"):
        dtnb.cart(tmp_path / "wave.csv", "y", ["comment"], prune=None).save(tmp_path / f"tree{suffix}")
