"""What holds for every table."""

import html
import io

import numpy as np
import pandas as pd
import pytest

import dtnb
from dtnb.display.tables import COUNT, PERCENT, Table, TableColumn
from tests.engine.lazy.engines import in_duckdb
from tests.surveys import METHODS, PREDICTORS, random_frame

AWKWARD = ["a,b", "Don't know", '<5 & "x"', "$10-$20", "=1+1", "是：否", "<script>{x}</script>"]


def tables(tree, data=None, needs_rows=True, **options):
    found = [tree.gains(data=data, **options), tree.gains(by="decile", data=data, **options)]
    found += [tree.risk(data, **options), tree.rules(data=data, **options)]
    found += [tree.importance(**options), tree.pruning(**options)]
    if not tree.model.target.is_scale:
        found += [tree.confusion(data, **options), tree.roc(data=data, **options)]
    return [*found, tree.candidates(**options)] if needs_rows else found


def assert_same(ours, theirs, but=()):
    for one, other in zip(ours, theirs, strict=True):
        kept = [key for key in one.frame if not any(word in key for word in but)]
        pd.testing.assert_frame_equal(one.frame[kept], other.frame[kept], atol=1e-7)


@pytest.mark.parametrize("grow", METHODS)
def test_frequencies_are_repeated_rows(grow):
    frame = random_frame(4, 150).assign(n=np.arange(150) % 3 + 1)
    counted = grow(frame, "y", PREDICTORS, frequency="n")
    assert_same(tables(counted), tables(grow(frame.loc[frame.index.repeat(frame.n)], "y", PREDICTORS)))


@pytest.mark.parametrize("target", ["classes", "scale"])
def test_the_scale_of_the_weights_changes_only_totals(target):
    frame = random_frame(4, target=target).assign(w=np.random.default_rng(0).lognormal(size=300))
    trees = [dtnb.cart(frame.assign(w=frame.w * factor), "y", PREDICTORS, weight="w") for factor in (1, 7000)]
    assert_same(*map(tables, trees), but=("weighted_n", "hits", "predicted_"))


def test_a_loaded_tree_has_the_same_tables(tmp_path):
    tree, test = dtnb.cart(random_frame(0), "y", missing="surrogate", priors="equal"), random_frame(1)
    tree.save(tmp_path / "tree.json")
    loaded = dtnb.load(tmp_path / "tree.json")
    for data in (None, test):
        assert_same(tables(tree, data, needs_rows=False), tables(loaded, data, needs_rows=False))
    pd.testing.assert_frame_equal(tree.nodes, loaded.nodes)
    for needs_rows in (loaded.candidates, lambda: loaded.risk(cv=True)):
        with pytest.raises(dtnb.Error, match="attach"):
            needs_rows()


def test_a_loaded_tree_that_shared_cases_does_not_guess_its_training_risk(tmp_path):
    tree, test = dtnb.c45(random_frame(0), "y"), random_frame(1)
    tree.save(tmp_path / "tree.json")
    loaded = dtnb.load(tmp_path / "tree.json")
    assert loaded.risk(test).frame.estimate.tolist() == pytest.approx([tree.risk(test).estimate])
    with pytest.raises(dtnb.Error, match="attach"):
        loaded.risk()


def test_a_tree_in_a_database_has_the_same_tables():
    frame, test = random_frame(0, missing=0)[["age", "spend", "y"]], random_frame(1, missing=0)
    frame["fold"] = np.arange(300) % 3
    inside, outside = (
        dtnb.cart(data, "y", ["age", "spend"], prune=None, max_depth=3) for data in (in_duckdb(frame), frame)
    )
    words = ("segment", "split")  # only in memory are ages known to be whole numbers; `rule` has the cuts
    assert_same(tables(inside), tables(outside), but=words)
    assert_same(tables(inside, in_duckdb(test)), tables(outside, test), but=words)
    assert_same([inside.risk(test)], [outside.risk(test)])
    assert_same([inside.risk(cv=True, folds="fold")], [outside.risk(cv=True, folds="fold")])


def test_tables_follow_a_collapse(by_hand):
    root = by_hand().collapse(0)
    assert root.gains().frame.node.tolist() == root.rules().frame.node.tolist() == [0]
    assert root.risk().estimate == 0.4 and root.importance().frame.empty


def test_chinese_changes_the_words_and_not_the_figures():
    tree, test = dtnb.cart(random_frame(0), "y"), random_frame(1)
    english, chinese = tables(tree, test), tables(tree, test, lang="zh")
    assert_same(english, chinese, but=("segment", "split", "remark", "data"))
    for ours, theirs in zip(english, chinese, strict=True):
        assert list(ours.frame) == list(theirs.frame)
        assert ours.subtitle.startswith(("Test data", "Training data", "Cross-validated"))
        assert theirs.subtitle.startswith(("测试数据", "训练数据", "交叉验证"))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("grow", METHODS)
@pytest.mark.parametrize("y", [["yes"] * 10, ["yes", "no"] * 5])
def test_a_bare_root_tabulates(grow, y):
    frame = pd.DataFrame({"x": range(10), "y": y})
    tree = grow(frame, "y", "x", min_parent=100)
    assert len(tree.nodes) == 1 and tree.gains().frame.n.tolist() == [10]
    assert tree.risk(cv=True, folds=5).estimate == y.count("no") / 10
    for table in tables(tree) + tables(tree, frame[:1]):
        assert "nan" not in repr(table) + table.to_html()


@pytest.mark.filterwarnings("error")
def test_users_text_stays_text_in_tables_and_charts():
    frame = pd.DataFrame({"<b>$x$": AWKWARD * 10, "$<i>y^$": AWKWARD * 10})
    tree = dtnb.cart(frame, "$<i>y^$", prune=None)
    for table in tables(tree):
        page = table.to_html()
        assert not any(tag in page for tag in ("<script", "<b>$", "<i>")) and "mathjax_ignore" in page
    for table in (tree.confusion(), tree.rules()):
        assert all(answer in html.unescape(table.to_html()) and answer in repr(table) for answer in AWKWARD)
    for table in (tree.confusion(), tree.importance()):
        table.plot().savefig(io.BytesIO(), dpi=30)


def test_charts_draw_the_tables_figures(by_hand, rows):
    tree, test = by_hand(), rows(A=(1, 9), B=(6, 4))
    gains = tree.gains("yes", data=test, revenue=10, expense=1)
    curves = {kind: gains.plot(kind).axes[0].lines[0].get_ydata()[[0, -1]] for kind in gains.charts}
    expected = {"gains": [0, 1], "lift": [12 / 7, 1], "response": [0.6, 0.35], "profit": [0, 50], "roi": [5, 2.5]}
    assert {kind: pytest.approx(ends) for kind, ends in expected.items()} == {k: list(v) for k, v in curves.items()}
    roc = tree.roc("yes", test)
    x, y = roc.plot().axes[0].lines[0].get_data()
    assert np.trapezoid(y, x) == pytest.approx(roc.auc)
    assert tree.pruning().plot().axes[0].lines[0].get_ydata()[0] == pytest.approx(0.48)
    with pytest.raises(dtnb.Error, match="Did you mean 'lift'"):
        gains.plot("lif")
    with pytest.raises(dtnb.Error, match="no chart"):
        tree.rules().plot()


def test_figures_on_tiny_bases_can_be_withheld(by_hand, rows):
    tree = by_hand(rows(A=(5, 45), B=(2, 1), C=(12, 18)))
    gains = tree.gains("yes", data=rows(A=(2, 8), B=(5, 5), C=(1, 6))).withheld()
    assert gains.frame[["n", "training_n"]].to_numpy().tolist() == [[10, 50], [17, 33]]  # B is pooled with C
    for table in (gains, tree.gains(), tree.rules(), tree.roc()):
        assert "66.7%" not in table.withheld().to_html() and "40.0%" not in table.withheld().to_html()
    assert "withheld" in repr(tree.rules().withheld()).lower()
    assert tree.gains().withheld(3).frame.n.tolist() == [3, 30, 50]


def test_a_long_table_is_cut_with_a_note():
    table = Table("Long", "Test data", pd.DataFrame({"n": range(1000)}), [TableColumn("n", "n", COUNT)])
    assert table._repr_html_().count("<td") == 120 and "The first 120 of 1,000 rows" in repr(table)
    assert table.to_html().count("<td") == 1000


def test_text_lines_up_under_spanners_and_chinese():
    frame = pd.DataFrame({"who": ["北京\n上海市", "Hull"], "n": [7, 1200], "rate": [0.0625, np.nan]})
    columns = [
        TableColumn("who", "Who"),
        TableColumn("n", "n", COUNT, "Cases"),
        TableColumn("rate", "%", PERCENT, "Cases"),
    ]
    assert repr(Table("T", "S", frame, columns)).splitlines()[2:] == [
        "        Cases -----",
        "Who         n     %",
        "北京        7  6.3%",
        "上海市",
        "Hull    1,200",
    ]
