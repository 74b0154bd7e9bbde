"""What a picture says, against hand calculations."""

import re

import numpy as np
import pandas as pd
import pytest

import dtnb
from dtnb.display.picture.scene import Box, Line, Text, flattened
from dtnb.model.disclosure import withheld
from tests.display.picture.trees import SVG, by_group, having, nodes, table, texts
from tests.surveys import METHODS, PREDICTORS, random_frame

LAYOUTS = pytest.mark.parametrize("layout", ["sideways", "down"])


@pytest.fixture(scope="module")
def large():
    return dtnb.cart(random_frame(1, 3000), "y", prune=None, min_child=1)


def test_cards_and_columns_hold_the_rates_indices_and_shares():
    svg = by_group(table(a=(60, 40), b=(30, 270))).to_svg()
    assert [texts(group) for group in nodes(svg).values()] == [
        ["All", "23%", "n 400", "0"],
        ["a", "60%", "n 100", "1"],
        ["b", "10%", "n 300", "2"],
    ]
    assert texts(svg)[-7:-1] == ["Index", "267", "44", "Share", "25%", "75%"]


def test_dots_and_intervals_lie_at_their_values_on_the_axis():
    stated = by_group(table(a=(81, 182), b=(15, 133))).split(0, "group", groups=[["a"], ["b"]])
    marks = list(flattened(stated.draw().scene.marks))
    ticks = {mark.text: mark.x for mark in marks if isinstance(mark, Text) and mark.anchor == "middle"}

    def value(x):
        return 0.2 * (x - ticks["0%"]) / (ticks["20%"] - ticks["0%"])

    dots = [value(mark.x + 4) for mark in marks if isinstance(mark, Box) and mark.width == 8]
    ends = [value(x) for m in marks if isinstance(m, Line) and m.thickness == 2 for x, _ in m.points]
    assert dots == pytest.approx([81 / 263, 15 / 148])
    assert ends == pytest.approx([0.2553, 0.3662, 0.0624, 0.1605], abs=1e-4)  # Wilson's, in Newcombe (1998)


def test_rates_are_weighted_and_n_is_not():
    frame = table(a=(20, 20), b=(0, 40))
    svg = by_group(frame.assign(w=np.where(frame.y == "yes", 0.3, 0.2)), weight="w").to_svg()
    assert texts(nodes(svg)[1])[:3] == ["a", "60%", "n 40"]
    assert "80 cases, weighted by w" in texts(svg)[1]


def test_a_scale_target_shows_means_and_no_index_below_zero():
    frame = pd.DataFrame({"group": ["a"] * 40 + ["b"] * 40, "y": [-10.5, -11.5] * 20 + [30.25, 31.75] * 20})
    svg = dtnb.cart(frame, "y", prune=None).to_svg()
    assert [texts(group)[1] for group in nodes(svg).values()] == ["10.0", "-11.0", "31.0"]
    assert "Index" not in texts(svg)


@LAYOUTS
def test_test_data_that_misses_a_leaf_among_twelve_classes(layout):
    frame = pd.DataFrame({"group": np.repeat(list("abc"), 80), "y": [f"c{i // 20}" for i in range(240)]})
    test = pd.concat([frame[:80], pd.DataFrame({"group": ["b"], "y": ["never seen"]})])
    shown = nodes(by_group(frame).to_svg(data=test, layout=layout, withhold=0))
    assert {"Test 25%", "n 80"} <= {*texts(shown[1])}
    assert {"Test 0%", "n 1*"} <= {*texts(shown[2])}
    assert {"Test –", "n 0"} <= {*texts(shown[3])}


def test_shared_cases_give_a_fractional_n():
    frame = table(a=(9, 1), b=(0, 30), gone=(1, 0)).replace({"gone": None})
    assert "[2] group: b → 2%, n 30.8" in dtnb.c45(frame, "y").to_text()


def test_small_bases_hand_made_splits_and_names_are_marked():
    tree = dtnb.cart(table(a=(20, 9), b=(5, 25)), "y", grow=False).split(0, "group").name(2, "Doubters")
    svg = tree.to_svg()
    assert having(svg, "small") == {1}
    assert {"n 29*", "n 30", "group (by hand)", "Doubters"} <= {*texts(svg)}
    assert any(text.startswith("Edited by hand") for text in texts(svg))


def test_a_collapsed_node_is_a_leaf_of_the_picture(large):
    svg = large.collapse(1).collapse(2).to_svg()
    assert (set(nodes(svg)), having(svg, "leaf"), having(svg, "folded")) == ({0, 1, 2}, {1, 2}, set())


@pytest.mark.parametrize("grow", METHODS)
def test_a_bare_root_draws_and_says_why(grow):
    tree = grow(table(a=(5, 0), b=(0, 5)), "y", min_parent=100)
    assert "Lower min_parent" in " ".join(texts(tree.to_svg()))
    assert "same outcome" in " ".join(texts(grow(table(a=(5, 0), b=(5, 0)), "y").to_svg(layout="down")))


@pytest.mark.parametrize("limit", [2, 7, 20, 60])
def test_folded_groups_account_for_every_leaf(large, limit):
    outline = large.draw(max_leaves=limit).outline
    assert limit / 2 < len(outline.rows) <= limit
    for card in outline.rows:
        rates = [outline.focus.share(leaf.sums.shares) for leaf in large.model.leaves if card.node in leaf.lineage]
        assert card.fold == (None if card.node.is_leaf else (len(rates), min(rates), max(rates)))
    assert sum(card.main.n for card in outline.rows) == 3000


def test_drawing_from_a_node_to_a_depth(large):
    children = [child.id for child in large.model.node(2).children]
    svg = large.to_svg(node=large.path(2), depth=1)
    assert list(nodes(svg)) == [2, *children]
    assert any(text.startswith("From node 2.") for text in texts(svg))
    assert having(large.to_svg(depth=0), "folded") == {0}
    assert large.to_text(heading=False).count(" → ") == len(large.model.nodes)


@LAYOUTS
def test_the_selection_is_never_folded_away(large, layout):
    deepest = large.model.nodes[-1]
    svg = large.to_svg(selected=deepest.id, depth=1, layout=layout)
    assert having(svg, "selected") == {deepest.id}
    assert having(svg, "path") == {node.id for node in deepest.lineage}
    assert having(large.to_svg(depth=1, opened=[1]), "folded").isdisjoint({0, 1})


def test_a_tree_deeper_than_the_call_stack_draws():
    frame = pd.DataFrame({"x": np.arange(1100.0), "y": ["a", "b"] * 550})
    tree = dtnb.cart(frame, "y", ["x"], prune=None, min_child=1)
    assert tree.model.nodes[-1].depth > 1000
    assert len(nodes(tree.to_svg())) < 20


@LAYOUTS
def test_withheld_figures_leave_no_trace(layout):
    """Two surveys that differ only within what is withheld give the very same picture."""
    first, second = table(a=(3, 0), b=(10, 20), c=(50, 10)), table(a=(0, 2), b=(13, 18), c=(50, 10))
    pictures = [by_group(frame).draw(withhold=5, layout=layout, data=frame) for frame in (first, second)]
    assert pictures[0].to_svg() == pictures[1].to_svg()
    assert pictures[0].to_text() == pictures[1].to_text()
    assert {"83%", "n 60"} <= {*texts(nodes(pictures[0].to_svg())[3])}
    assert by_group(first).to_svg(layout=layout, withhold=0) != by_group(second).to_svg(layout=layout, withhold=0)


@pytest.mark.parametrize("seed", range(8))
def test_no_small_segment_follows_from_the_figures_that_are_shown(seed):
    model = (dtnb.cart, dtnb.id3)[seed % 2](random_frame(seed, 150, missing=0), "y", prune=None, min_child=1).model
    n, hidden = model.arrays.sums.n, withheld(model.arrays, model.arrays.sums, 5)
    holds = np.array([[node in leaf.lineage for leaf in model.leaves if leaf.sums.n] for node in model.nodes], float)
    small = holds[(n > 0) & (n < 5)]
    rebuilt = small @ np.linalg.pinv(holds[~hidden]) @ holds[~hidden]
    assert len(small)
    assert not np.isclose(rebuilt, small).all(axis=1).any()


def test_the_tooltip_has_in_full_what_the_card_shortens():
    answers = [f"A rather long answer that is number {i}" for i in range(30)]
    frame = pd.DataFrame({"q": answers * 10, "y": ["yes", "no"] * 150})
    card = nodes(dtnb.cart(frame, "y", ["q"], prune=None).to_svg())[1]
    assert " ".join(texts(card)[:-3]).endswith(" more")
    assert card.find(f"{SVG}title").text.count("A rather long answer") == 15


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"layout": "dwon"}, "Did you mean 'down'"),
        ({"max_leafs": 3}, "Did you mean 'max_leaves'"),
        ({"focus": "yess"}, "Did you mean 'yes'"),
        ({"depth": -1}, "depth must be"),
        ({"max_leaves": 0}, "max_leaves must be"),
        ({"withhold": "5"}, "withhold must be"),
        ({"opened": 3}, "list of nodes"),
        ({"node": 10**6}, "no node"),
        ({"lang": "fr"}, "lang"),
    ],
)
def test_mistakes_are_named(large, options, message):
    with pytest.raises(dtnb.Error, match=message):
        large.to_svg(**options)


def test_it_says_when_only_one_of_training_and_test_is_weighted():
    plain = pd.DataFrame({"x": list("AB") * 30, "y": ["no", "yes"] * 30})
    weighted = dtnb.Survey(plain.assign(w=[0.5, 1, 2] * 20), weight="w")
    assert "The test data is unweighted." in dtnb.cart(weighted, "y").to_text(data=plain, weight=False)
    assert "The test figures are weighted" in dtnb.cart(plain, "y").to_text(data=weighted)
    assert "The test" not in dtnb.cart(weighted, "y").to_text(data=weighted)


def test_a_file_withholds_small_segments_and_a_notebook_does_not(tmp_path):
    picture = by_group(table(a=(2, 1), b=(10, 20), c=(55, 5))).draw()
    with pytest.warns(UserWarning, match="withhold=0"):
        picture.save(tmp_path / "tree.svg")
    assert "67%" in picture._repr_mimebundle_()["image/svg+xml"]
    assert not re.search(">(67|33)%<|n 3\\b", (tmp_path / "tree.svg").read_text("utf-8"))


def test_only_a_segment_whose_rate_will_not_hold_says_what_to_expect():
    assert "expect" not in by_group(table(a=(300, 100), b=(100, 300))).to_text()
    frame = random_frame(0, 200).assign(y=np.random.default_rng(7).choice(["no", "yes"], 200))
    noise = dtnb.cart(frame, "y", PREDICTORS, prune=None, max_depth=2, min_child=20)
    pairs = [(int(a), int(b)) for a, b in re.findall(r"(\d+)% here, expect (\d+)%", noise.to_text())]
    here, expected = max(pairs)
    assert 45 < expected < here
    assert "† Chance could well have made this split." in noise.to_text()


def test_a_rating_shows_its_focus_its_bars_and_its_mean_score():
    steps = ["Poor", "Fair", "Good"]
    answers = np.repeat(steps * 2, [10, 60, 30, 40, 50, 10])
    frame = pd.DataFrame({"x": ["a"] * 100 + ["b"] * 100, "y": pd.Categorical(answers, steps, ordered=True)})
    svg = dtnb.chaid(frame, "y").to_svg()
    assert [texts(card)[1] for card in nodes(svg).values()] == ["20%", "30%", "10%"]
    assert all(f">{text}<" in svg for text in ("y: Good", "2.20", "1.70", "Mean: 1 = Poor, 3 = Good."))


def test_a_list_of_answers_is_one_focus():
    frame = pd.DataFrame({"x": list("ab") * 40, "y": list("PPQRQSRS") * 10})
    assert dtnb.chaid(frame, "y", grow=False).to_text(["P", "Q"]).startswith("y: P / Q")
    assert "All → 50%" in dtnb.chaid(frame, "y", grow=False).to_text(["P", "Q"])


@pytest.mark.parametrize(
    ("question", "said"), [("是否满意", "全部"), ("満足していますか", "All"), ("Happy 满意", "All")]
)
def test_it_speaks_chinese_of_a_chinese_question_unless_told_otherwise(question, said):
    tree = dtnb.chaid(pd.DataFrame({"x": list("ab") * 20, question: [0, 1] * 20}), question)
    assert f"[0] {said} " in tree.to_text() and "[0] All " in tree.to_text(lang="en")
