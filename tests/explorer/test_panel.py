"""What the panel shows, against pandas; and what its controls do."""

import re

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dtnb
from dtnb.explorer.crosstabs import FEWEST, crosstabs, roundest
from tests.explorer.clicking import Page, edits, press, segments
from tests.surveys import PREDICTORS, random_frame


def words(builder):
    return " ".join(Page(builder).text.split())


@pytest.fixture
def simulated():
    return dtnb.explore(dtnb.cart(random_frame(1), "y", grow=False))


def test_a_node_shows_its_rule_its_figures_why_it_stopped_and_its_candidates(builder, start, cable):
    press(builder, "select", 6)
    own = cable.frame.query("AGE > 40.5 and EDUCATE > 12.5")
    shown = words(builder)
    assert "Age: 41 or over; and Years of education: 13 or over" in shown
    assert f"Yes {(own.NEWSCHAN == 'Yes').mean():.1%}" in shown
    assert f"Cases {len(own)}" in shown
    assert "pruned away. Grow one level" in shown
    assert [m["value"] for m in Page(builder).messages["consider"]] == start.candidates(6).frame.variable.tolist()
    assert re.findall(r'dtnb-path[^>]*data-node="(\d+)"', Page(builder).html) == ["0", "2", "6"]


def test_surrogates_are_listed():
    tree = dtnb.cart(random_frame(2).eval("twin = spend * 2"), "y", missing="surrogate").split(0, "spend")
    assert re.search(r"Surrogates .* twin .* 100%", words(dtnb.explore(tree)))


@pytest.mark.parametrize("target", ["binary", "scale"])
def test_the_charts_are_weighted_crosstabs_of_the_nodes_cases(target):
    frame = random_frame(3, rows=2000, target=target).assign(w=np.random.default_rng(0).uniform(0.2, 3, 2000))
    tree = dtnb.cart(frame, "y", PREDICTORS, weight="w", grow=False).split(0, "owner", groups=[["Yes"], ["No", None]])
    own = frame[frame.owner == "Yes"]
    own = own.assign(total=own.w * (own.y if target == "scale" else own.y == "yes"))
    for name, crosstab in crosstabs(tree.fit, tree.model.node(1), PREDICTORS).items():
        chart = crosstab.charted
        by = pd.cut(own[name], [-np.inf, *chart.edges, np.inf]) if chart.variable.is_scale else own[name]
        groups = own.groupby(by, dropna=False, observed=True)
        assert chart.sums.n.tolist() == groups.size().tolist()
        figures = chart.sums.mean if target == "scale" else chart.sums.shares[:, 1]
        np.testing.assert_allclose(figures, groups.total.sum() / groups.w.sum())


def test_no_band_of_a_scale_shows_one_respondent():
    tree = dtnb.cart(random_frame(4, rows=23, missing=0), "y", PREDICTORS, grow=False)
    for crosstab in crosstabs(tree.fit, tree.model.root, ["age", "spend"]).values():
        assert len(crosstab.charted.tops) > 1
        assert crosstab.charted.sums.n.min() >= FEWEST


@given(st.lists(st.floats(-1e12, 1e12).map(lambda x: round(x, 6)), min_size=2, unique=True))
def test_a_round_cut_parts_the_values_that_it_lies_between(values):
    values = np.sort(values)
    cuts = roundest(values[:-1], values[1:])
    assert ((values[:-1] <= cuts) & (cuts < values[1:])).all()


def test_weights_give_weighted_rates_with_the_unweighted_n():
    frame = pd.DataFrame({"x": ["a", "b"] * 20, "y": ["yes", "no"] * 20, "w": [0.2, 0.3] * 20})
    shown = words(dtnb.explore(dtnb.cart(frame, "y", weight="w")))
    assert "yes 40.0%" in shown
    assert "Unweighted n 40" in shown


def test_split_on_a_pure_node_gives_a_message_and_changes_nothing():
    tree = dtnb.cart(pd.DataFrame({"x": ["a", "b"] * 20, "z": list("ccdd") * 10, "y": ["yes", "no"] * 20}), "y")
    builder = dtnb.explore(tree)
    press(builder, "select", 1)
    assert "apply" in Page(builder).messages
    for action, reason in [("apply", "Node 1 is pure"), ("grow", "same outcome")]:
        refusal = press(builder, action)
        assert reason in refusal
        assert f'role="alert">{refusal[:20]}' in Page(builder).html
        assert (builder.tree, builder.code, builder.session.bench.past) == (tree, "", [])


def test_test_data_that_misses_a_leaf_with_twelve_classes():
    frame = pd.DataFrame({"x": range(240), "y": [f"class {i // 20}" for i in range(240)]})
    tree = dtnb.cart(frame, "y", ["x"])
    builder = dtnb.explore(tree, test=frame[:100])
    builder.select(int(tree.apply(frame).iloc[-1]))
    assert "class 11 100.0% – Cases 20 0" in words(builder)
    press(builder, "data", "training")
    assert "class 11 100.0% Cases 20 Share" in words(builder)


def test_the_tabs_follow_edits_the_focus_and_the_data(cable):
    train, test = cable.holdout(0.3)
    builder = dtnb.explore(dtnb.cart(train, "NEWSCHAN"), test=test)
    builder.split(0, "GENDER")
    press(builder, "focus", 0)
    tree = builder.tree
    for data, given_as in [("test", test), ("training", None)]:
        press(builder, "data", data)
        tables = {"gains": tree.gains("No", data=given_as), "accuracy": tree.confusion(given_as)}
        for tab, table in (tables | {"rules": tree.rules(data=given_as)}).items():
            press(builder, "tab", tab)
            assert table.to_html() in Page(builder).html


def test_the_gains_chart_has_a_point_for_each_leaf_from_the_best_down(builder):
    press(builder, "tab", "gains")
    press(builder, "gains-by", "chart")
    best = f"{builder.tree.gains().frame.cumulative_gain[0]:.0%}"
    points = re.findall(r"Node (\d): (\d+%) → (\d+%)", words(builder))
    assert points[::3] == [("6", "26%", best), ("3", "100%", "100%")]


def test_answers_are_regrouped_in_a_draft_that_changes_nothing_until_it_is_applied(simulated):
    press(simulated, "consider", "region")
    press(simulated, "apart")
    for level, branch in [(1, 0), (3, 2), ("", 4)]:
        press(simulated, "send", branch, key=level)
    assert simulated.code == ""
    assert "1 North, South" in words(simulated)
    press(simulated, "apply")
    groups = '[["North", "South"], ["East", "West"], ["Centre", None]]'
    assert edits(simulated) == [f'tree = tree.split([], "region", groups={groups})']


def test_neighbouring_answers_of_an_ordinal_become_cuts(simulated):
    press(simulated, "consider", "rating")
    press(simulated, "apart")
    press(simulated, "send", 1, key=2)
    press(simulated, "apply")
    assert edits(simulated) == ['tree = tree.split([], "rating", at=["Poor", "Good"], missing=3)']


def test_cuts_are_typed_dragged_added_and_removed(builder, cable):
    def cuts():
        return builder.session.bench.inspection.trying.draft.cuts

    press(builder, "drag-cut", 250, key=0)
    assert abs((cuts()[0] >= cable.frame.AGE).mean() - 0.25) < 0.02
    press(builder, "type-cut", "35", key=0)
    press(builder, "drag-cut", round(1000 * (cable.frame.AGE <= 35).mean()) + 1, key=0)  # as an arrow key does
    assert cuts() == (36,)
    press(builder, "add-cut")
    assert abs(cuts()[1] - cable.frame.AGE[cable.frame.AGE > 36].median()) <= 1
    press(builder, "type-cut", "", key=0)
    press(builder, "type-cut", "60", key=0)
    press(builder, "apply")
    assert edits(builder) == ['tree = tree.split([], "AGE", at=[60], keep=True)']


@pytest.mark.parametrize("typed", ["old", "nan", "1,5", "1e999"])
def test_a_cut_that_is_no_number_is_refused(builder, typed):
    assert "A cut is a number" in press(builder, "type-cut", typed, key=0)


@pytest.mark.parametrize(
    ("clicks", "reason"),
    [
        ([("consider", "same"), ("apply",)], "请自行设定分支"),
        ([("consider", "x"), ("send", 0, 1), ("apply",)], "至少需要两个分支"),
        ([("consider", "age"), ("add-cut",)], "无法再添加切点"),
        ([("consider", "age"), ("type-cut", "old", 0)], "不能是“old”"),
        ([("select", 1), ("apply",)], "节点 1 是纯节点"),
    ],
)
def test_a_refusal_is_in_the_builders_language_and_asks_for_no_python(clicks, reason):
    frame = pd.DataFrame({"x": ["a", "b"] * 20, "age": [20.5, 30.5] * 20, "same": "c", "y": ["yes", "no"] * 20})
    survey = dtnb.Survey(frame).declare("age", measure="scale")
    builder = dtnb.explore(dtnb.cart(survey, "y", ["x", "age", "same"]), lang="zh")
    assert reason in [press(builder, *click) for click in clicks][-1]
    assert builder.code == ""


def test_a_double_click_on_apply_keeps_the_cuts(builder):
    press(builder, "type-cut", "60", key=0)
    assert press(builder, "apply") == press(builder, "apply") == ""
    assert edits(builder) == ['tree = tree.split([], "AGE", at=[60], keep=True)']


def test_a_cut_that_leaves_a_branch_empty_says_so_before_and_when_it_is_applied(builder):
    press(builder, "type-cut", "200", key=0)
    assert "would be empty" in words(builder)
    assert "would be empty" in press(builder, "apply")
    assert builder.code == ""


def test_the_arrow_keys_walk_the_tree_and_stop_at_its_edges(builder):
    visited = []
    for way in ["parent", "child", "previous", "child", "child", "next", "next", "next", "next", "parent"]:
        press(builder, "step", way)
        visited.append(builder.session.bench.node.id)
    assert visited == [0, 1, 1, 3, 3, 4, 5, 6, 6, 2]


def test_a_large_tree_is_folded_until_it_is_clicked_or_unfolded(cable):
    builder = dtnb.explore(dtnb.cart(cable, "NEWSCHAN", prune=None))
    drawn = [len(Page(builder).messages["select"])]
    for action, value in [("select", builder.tree.model.leaves[-1].id), ("select", 0), ("unfold", "")]:
        press(builder, action, value)
        drawn.append(len(Page(builder).messages["select"]))
    assert drawn[0] < drawn[1] == drawn[2] < drawn[3] == len(builder.tree.nodes)


def test_among_hundreds_of_branches_a_number_is_typed():
    frame = pd.DataFrame({"town": [f"town {i % 300}" for i in range(900)], "y": ["no", "yes"] * 450})
    builder = dtnb.explore(dtnb.id3(frame, "y", ["town"], grow=False))
    assert len(Page(builder).html) < 500_000
    assert "from 1 to 300" in press(builder, "type-branch", "0", key=5)
    press(builder, "type-branch", "1", key=5)
    press(builder, "apply")
    assert builder.tree.n_leaves == 299
    assert builder.tree.path(1) == ["town in {town 0, town 5}"]


def test_test_data_that_lacks_a_column_gives_way_when_an_edit_needs_it(start, cable):
    builder = dtnb.explore(start, test=cable.frame.drop(columns="GENDER"))
    builder.split(0, "GENDER")
    assert "'GENDER'" in words(builder)
    assert builder.session.bench.shown_test is None


def test_a_loaded_tree_can_be_read_and_collapsed_and_says_what_needs_its_rows(start, tmp_path):
    start.save(tmp_path / "tree.json")
    builder = dtnb.explore(dtnb.load(tmp_path / "tree.json"))
    assert "tree.attach(data)" in words(builder)
    assert "grow" not in Page(builder).messages and "not split" in press(builder, "grow")
    builder.collapse(2)
    assert builder.tree.n_leaves == 3


def test_a_tree_in_a_database_is_edited_as_one_in_memory():
    frame = random_frame(6, missing=0)[["age", "y"]]
    builders = [dtnb.explore(dtnb.cart(data, "y", ["age"], grow=False)) for data in (frame, duckdb.from_df(frame))]
    for builder in builders:
        press(builder, "drag-cut", 300, key=0)
        assert press(builder, "apply") == ""
    assert segments(builders[0].tree) == segments(builders[1].tree)
    charts = [builder.session.bench.inspection.crosstabs["age"].charted for builder in builders]
    assert charts[0].sums.counts.tolist() == charts[1].sums.counts.tolist()
    assert "The split in use" in words(builders[1])


def test_several_answers_are_one_focus(cable):
    builder = dtnb.explore(dtnb.cart(cable, "INC", ["AGE"], grow=False))
    for position in (0, 1, 2, 0):
        press(builder, "toggle-focus", key=position)
    answers, given = cable["INC"].answers[1:3], cable.frame.INC.dropna()
    assert f"{answers[0]} / {answers[1]} {given.isin(answers).mean():.1%}" in words(builder)
    press(builder, "tab", "gains")
    assert builder.tree.gains(answers).to_html() in Page(builder).html
    press(builder, "focus", "")
    assert builder.session.bench.focus is None


def test_a_searched_segment_shows_what_to_expect_and_a_stated_one_does_not():
    tree = dtnb.cart(random_frame(5, rows=200), "y", prune=None, max_depth=3)
    gains, builder = tree.gains().frame, dtnb.explore(tree)
    flattered = gains.loc[(gains.rate - gains.expected).idxmax()]
    builder.select(int(flattered.node))
    assert f"Expected {flattered.expected:.0%} 95% interval {100 * flattered.low:.0f}–" in words(builder)
    builder.split(0, "owner", groups=["Yes"], keep=False)
    builder.select(1)
    assert "Expected" not in words(builder)


def test_the_profile_tab_is_the_trees_banner(builder):
    builder.name(6, "Fans")
    press(builder, "tab", "profile")
    assert builder.tree.profile().to_html() in Page(builder).html


def test_answers_that_the_tree_has_not_seen_are_counted_or_refused(cable):
    tree, frame = dtnb.cart(cable, "NEWSCHAN", grow=False).split(0, "GENDER"), cable.frame.astype({"GENDER": object})
    frame.loc[:6, "GENDER"] = "Other"
    assert "count as missing, 7 of 442" in words(dtnb.explore(tree, test=frame))
    frame.loc[:300, "GENDER"] = "Other"
    with pytest.raises(dtnb.Error, match="unseen="):
        dtnb.explore(tree, test=frame)
    assert "301" in words(dtnb.explore(tree, test=frame, unseen="missing"))


def test_under_zh_no_page_has_english_and_in_english_none_asks_for_python():
    frame = random_frame(7).assign(weight=np.random.default_rng(0).uniform(0.5, 2, 300))
    own = {
        word for text in [*frame, *frame.astype(str).to_numpy().ravel()] for word in re.findall("[A-Za-z]+", str(text))
    }
    for lang in ("en", "zh"):
        builder, shown = dtnb.explore(frame, lang=lang), ""
        clicks = [("start",), ("target", "y"), ("method", "cart"), ("automatic", "no"), ("start",), ("grow", 1)]
        clicks += [("select", 1), *(("tab", tab) for tab in ("gains", "profile", "accuracy", "rules", "pruning"))]
        for click in clicks:
            press(builder, *click)
            shown += re.sub(r"(?s)<(style|select).*?</\1>|<[^>]+>|&\w+;", " ", Page(builder).html)
        assert re.findall(r".{,50}(?:\w=|\w\(\)|tree\.\w).{,20}", shown) == []
    assert set(re.findall("[A-Za-z]{3,}", shown)) - own <= {"CART", "Brier"}
