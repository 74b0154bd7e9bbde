"""Regrowing on bootstrap samples."""

import numpy as np
import pandas as pd
import pytest

import dtnb
from dtnb.analysis.stability import regrow
from dtnb.methods.fit import Fit
from tests.surveys import METHODS, PREDICTORS, random_frame


def planted(rows=600):
    """Only `age` matters, with a step at 40."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"noise": random.normal(size=rows), "age": random.integers(18, 70, rows)})
    return frame.assign(y=np.where(random.random(rows) < np.where(frame.age > 40, 0.85, 0.15), "yes", "no"))


def test_a_planted_step_comes_back_and_noise_does_not():
    found = dtnb.cart(planted(), "y").stability(40)
    assert found.frame[["variable", "root", "in_tree"]].values.tolist() == [["age", 1, True], ["noise", 0, False]]
    assert found.frame.used[1] <= 0.1  # with folds inside each sample, copies of a case would keep noise in
    assert found.cuts.frame[["variable", "cut", "found", "median"]].values.tolist() == [["age", 40.5, 1, 40.5]]
    assert found.segments.frame.returns.tolist() == [1, 1]


def test_segments_of_noise_seldom_come_back():
    frame = planted().assign(y=np.random.default_rng(1).choice(["no", "yes"], 600))
    assert (
        dtnb.cart(frame, "y", prune=None, max_depth=4, min_child=15).stability(30).segments.frame.returns.mean() < 0.3
    )


def test_equal_rivals_share_the_root():
    cells = [(a, b, y, (10, 50, 90)[a + b] if y else (90, 50, 10)[a + b]) for a, b, y in np.ndindex(2, 2, 2)]
    frame = pd.DataFrame(cells, columns=["a", "b", "y", "f"])
    found = dtnb.chaid(frame, "y", ["a", "b"], frequency="f").stability(100).frame
    assert found.used.tolist() == [1, 1] and found.root.between(0.35, 0.65).all()


@pytest.mark.parametrize("method", METHODS)
def test_each_tree_s_notes_are_those_of_growing_it_plainly(method):
    frame = random_frame(2, 200, missing=0)
    frame.loc[:9, "y"] = None
    tree = method(frame, "y", PREDICTORS, max_depth=3, prune=None)
    found, ours = regrow(tree.fit, 4, seed=5), tree.apply(frame[10:])
    for i, sample in enumerate(tree.fit.method.sample.bootstraps(4, 5)):
        other = dtnb.Tree(Fit(tree.fit.method.on(sample).fit()))
        theirs, members = other.apply(frame[10:]), {}
        for leaf in other.model.leaves:
            for node in leaf.lineage[1:]:
                members[node.id] = members.get(node.id, False) | (theirs == leaf.id)
        for leaf, overlap in zip(found.segments, found.overlaps[i], strict=True):
            own = ours == leaf.id
            assert overlap == pytest.approx(max((own & rows).sum() / (own | rows).sum() for rows in members.values()))
        assert set(np.array(PREDICTORS)[found.used[i]]) == {n.split.variable.name for n in other.model.nodes if n.split}
        assert (PREDICTORS[found.roots[i]], found.leaves[i]) == (other.model.root.split.variable.name, other.n_leaves)


def test_it_depends_on_the_seed_and_not_on_the_order_of_rows():
    frame = random_frame(4)
    first, shuffled = (dtnb.chaid(rows, "y", PREDICTORS) for rows in (frame, frame.sample(frac=1, random_state=0)))
    assert repr(first.stability(15)) == repr(shuffled.stability(15)) != repr(first.stability(15, seed=1))


def test_an_ordinal_s_cuts_are_named_by_its_answers():
    rating = pd.Categorical.from_codes(np.arange(400) % 4, ["Poor", "<Fair>", "Good", "Great"], ordered=True)
    found = dtnb.chaid(pd.DataFrame({"rating": rating, "y": rating.codes > 1}), "y").stability(10)
    assert found.cuts.frame[["cut", "cut_text", "range_text"]].values.tolist() == [[1, "<Fair>", "<Fair>"]]
    assert "<Fair>" not in found.to_html() and "&lt;Fair&gt;" in found.to_html()


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_it_shows_itself_and_its_charts(lang):
    found = dtnb.chaid(random_frame(1, 600, "scale"), "y", PREDICTORS).stability(5, lang=lang)
    assert all(table.title in found._repr_html_() for table in (found, found.cuts, found.segments))
    titles = [found.plot(kind).get_label() for kind in ("variables", "cuts", "segments")]
    assert titles == [found.title, found.cuts.title, found.segments.title]


def test_a_bare_root_says_so():
    found = dtnb.chaid(planted(), "y", min_parent=1000).stability(5)
    assert "100% of the trees have no split" in repr(found)
    assert list(found.charts) == ["variables", "segments"]
    assert found.segments.frame.returns.tolist() == [1]


def test_a_tree_edited_by_hand_is_set_against_the_method_s_own():
    found = dtnb.cart(planted(), "y").split(0, "noise", at=0).stability(10)
    assert "shaped by hand" in repr(found)
    assert found.frame.variable[0] == "age" and found.segments.frame.returns.tolist() == [0, 0]


def test_mistakes_are_named():
    tree = dtnb.chaid(planted(), "y")
    with pytest.raises(dtnb.Error, match="times must be"):
        tree.stability(0)
    with pytest.raises(dtnb.Error, match="attach"):
        dtnb.Tree(Fit(tree.model)).stability()
