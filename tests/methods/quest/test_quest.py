"""QUEST against the tree that SPSS Statistics saved, and against SciPy."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy import linalg, optimize, stats

import dtnb
from tests.engine.lazy.engines import assert_same, in_duckdb, plain_frame
from tests.surveys import PREDICTORS, random_frame, shape

SAVED_AS = {"chiSquare": "chi_square", "fStats": "f", "levenesF": "levene_f", "df1": "df", "df2": "df2"}
STUMP = {"max_depth": 1, "min_child": 1}


def test_the_credit_tree(shared):
    folder = shared / "reference/spss"
    tree = dtnb.quest(folder / "credit.sav", "Valoración_credito")
    saved = {
        int(node.get("id")): node for node in ElementTree.parse(folder / "credit_quest.pmml").findall(".//{*}Node")
    }
    assert len(saved) == len(tree.model.nodes) == 23

    def compare(ours, theirs):
        assert ours.sums.counts.tolist() == [
            float(s.get("recordCount")) for s in theirs.findall("{*}ScoreDistribution")
        ]
        children = {float(child.get("recordCount")): child for child in theirs.findall("{*}Node")}
        assert sorted(children) == sorted(child.sums.n for child in ours.children)
        if not children:
            return
        test, expected = ours.split.primary, theirs.find("{*}Extension//{*}X-NodeStats").attrib
        predicate = theirs.find("{*}Node").find(".//{*}SimplePredicate")
        assert test.variable.name == predicate.get("field")
        if test.variable.is_scale:
            assert test.cuts[0] == pytest.approx(float(predicate.get("value")), rel=2e-6)
        assert np.exp(test.statistics["log_p"]) == pytest.approx(float(expected["adjPValue"]), rel=1e-6, abs=1e-15)
        for name in expected.keys() & SAVED_AS:
            assert test.statistics[SAVED_AS[name]] == pytest.approx(float(expected[name]), rel=1e-9)
        for child in ours.children:
            compare(child, children[float(child.sums.n)])

    compare(tree.model.root, saved[0])
    assert (tree.risk().estimate, tree.risk().se) == pytest.approx((0.1964286, 0.0080038), abs=1e-7)


def root_test(frame, name, **options):
    return dtnb.quest(frame, "y", [name], **STUMP | options).model.root.split.primary


@pytest.mark.parametrize("seed", range(4))
def test_the_tests_are_scipys(seed):
    frame = random_frame(seed, 600, "classes")
    frame["spend"] += 30 * (frame.y == "a")
    groups = [part.dropna() for _, part in frame.spend.groupby(frame.y)]
    found, expected = root_test(frame, "spend").statistics, stats.f_oneway(*groups)
    assert (found["f"], np.exp(found["log_p"])) == pytest.approx((expected.statistic, expected.pvalue))

    expected = stats.chi2_contingency(pd.crosstab(frame.region, frame.y), correction=False)
    found = root_test(frame, "region", alpha_split=1).statistics
    assert (found["chi_square"], np.exp(found["log_p"])) == pytest.approx((expected.statistic, expected.pvalue))


def test_levene_finds_classes_that_differ_only_in_spread():
    narrow = stats.norm.ppf(np.linspace(0.01, 0.99, 200))
    frame = pd.DataFrame({"x": np.r_[narrow, 3 * narrow + 0.1], "y": np.repeat(["a", "b"], 200)})
    found, expected = root_test(frame, "x").statistics, stats.levene(narrow, 3 * narrow, center="mean")
    assert (found["levene_f"], np.exp(found["log_p"])) == pytest.approx((expected.statistic, 2 * expected.pvalue))


def crossing(one, other, odds):
    """Where two fitted normal densities cross between their means."""
    first, second = (stats.norm(np.mean(x), np.std(x, ddof=1)) for x in (one, other))
    return optimize.brentq(lambda x: odds * first.pdf(x) - second.pdf(x), first.mean(), second.mean())


@pytest.mark.parametrize(("options", "odds"), [({}, 1.5), ({"priors": "equal"}, 1), ({"costs": {("b", "a"): 2}}, 0.75)])
@pytest.mark.parametrize("offset", [0, 1e9])
def test_the_cut_is_where_the_densities_cross(options, odds, offset):
    random = np.random.default_rng(0)
    a, b = random.normal(0, 1, 300), random.normal(3, 1.7, 200)
    frame = pd.DataFrame({"x": np.r_[a, b] + offset, "y": ["a"] * 300 + ["b"] * 200})
    (cut,), expected = root_test(frame, "x", **options).cuts, crossing(a, b, odds)
    assert ((frame.x <= cut) == (np.r_[a, b] <= expected)).all()
    assert offset or cut == pytest.approx(expected, rel=1e-5)


def test_classes_with_like_means_form_a_superclass():
    random = np.random.default_rng(1)
    x = {name: random.normal(mean, 1, 100) for name, mean in {"a": 0, "b": 5, "c": 0.5, "d": 6, "e": 5.5}.items()}
    frame = pd.DataFrame(x).melt(var_name="y", value_name="x")
    expected = crossing(np.r_[x["a"], x["c"]], np.r_[x["b"], x["d"], x["e"]], 2 / 3)
    assert root_test(frame, "x").cuts[0] == pytest.approx(expected, rel=1e-5)


def test_a_class_of_one_value_is_cut_off_beside_it():
    frame = pd.DataFrame({"x": [5] * 40 + [1, 2, 3, 4] * 10, "y": ["a"] * 40 + ["b"] * 40})
    assert root_test(frame, "x").cuts == (4.5,)


@pytest.mark.parametrize("seed", range(6))
def test_a_nominal_is_cut_along_its_first_discriminant_coordinate(seed):
    random = np.random.default_rng(seed)
    town = random.integers(9, size=2000)
    y = (random.dirichlet([1] * 4, 9).cumsum(axis=1)[town] < random.random((2000, 1))).sum(axis=1)
    frame = pd.DataFrame({"town": town.astype(str), "y": y.astype(str)})
    dummies = np.eye(9)[town][:, 1:]
    means = pd.DataFrame(dummies).groupby(y).transform("mean")
    _, axes = linalg.eigh(np.cov(means.T), np.cov(dummies.T))
    frame["coordinate"] = dummies @ axes[:, -1]
    by_town, by_coordinate = (dtnb.quest(frame, "y", [name], **STUMP).apply(frame) for name in ("town", "coordinate"))
    assert (by_town == by_coordinate).nunique() == 1


def test_exact_p_values_let_a_strong_nominal_beat_a_weaker_scale():
    random = np.random.default_rng(2)
    y = random.random(3000) < 0.5
    frame = pd.DataFrame({"scale": random.normal(size=3000) + 0.5 * y, "nominal": y ^ (random.random(3000) < 0.25)})
    roots = [dtnb.quest(frame.assign(y=y), "y", p_values=way).model.root for way in ("spss", "exact")]
    assert [root.split.variable.name for root in roots] == ["scale", "nominal"]


@pytest.mark.parametrize("weight", [None, "w"])
def test_noise_is_seldom_split_and_many_answers_are_not_favoured(weight):
    random, chosen, significant = np.random.default_rng(3), [], 0
    for _ in range(150):
        columns = {"few": random.integers(2, size=300), "many": random.integers(12, size=300)}
        frame = pd.DataFrame(columns).astype(str).assign(scale=random.normal(size=300), y=random.random(300) < 0.4)
        tree = dtnb.quest(
            frame.assign(w=random.lognormal(0, 0.6, 300)), "y", [*columns, "scale"], weight=weight, **STUMP
        )
        significant += tree.n_leaves > 1
        chosen.append(tree.fit.candidates(tree.model.root).score.argmax())
    assert significant <= 18
    assert (np.bincount(chosen) > 30).all()


@pytest.mark.parametrize("missing", ["surrogate", "answer"])
def test_frequencies_are_repeated_rows_and_equal_weights_change_nothing(missing):
    frame = plain_frame(4, 500, "classes")
    options = {"min_child": 10, "missing": missing}
    counted = dtnb.quest(frame, "y", PREDICTORS, frequency="times", **options)
    repeated = frame.loc[frame.index.repeat(frame.times)].sample(frac=1, random_state=0).assign(w=7.0)
    assert counted.n_leaves > 3
    assert shape(counted) == shape(dtnb.quest(repeated, "y", PREDICTORS, weight="w", **options))


def test_missing_as_an_answer_joins_the_side_that_it_is_like():
    x = np.r_[np.arange(100.0), [np.nan] * 20]
    for like, sizes in (("low", [70, 50]), ("high", [50, 70])):
        frame = pd.DataFrame({"x": x, "y": ["low"] * 50 + ["high"] * 50 + [like] * 20})
        assert dtnb.quest(frame, "y", ["x"], missing="answer", **STUMP).nodes.n.tolist()[1:] == sizes


@pytest.mark.parametrize("options", [{}, {"weight": "w", "missing": "answer"}])
def test_a_database_gives_the_tree_in_memory(options):
    frame = plain_frame(5, 600, "classes")
    lazy, eager = (
        dtnb.quest(data, "y", PREDICTORS, min_child=20, max_depth=2, **options) for data in (in_duckdb(frame), frame)
    )
    assert eager.n_leaves > 2
    assert_same(lazy, eager)


def test_it_is_pruned_edited_and_saved_like_any_tree(tmp_path):
    frame = random_frame(6, 1500)
    full, pruned = (dtnb.quest(frame, "y", min_child=10, alpha_split=0.9, prune=way, se=1) for way in (None, "cv"))
    assert 1 < pruned.n_leaves < full.n_leaves
    edited = pruned.split(0, "owner", groups=[["No"], ["Yes"]])
    expected = stats.chi2_contingency(edited.model.arrays.sums.counts[1:3], correction=False).statistic
    assert edited.model.root.split.primary.statistics["chi_square"] == pytest.approx(expected)
    pruned.save(tmp_path / "tree.json")
    assert dtnb.load(tmp_path / "tree.json").predict(frame).equals(pruned.predict(frame))


def test_clustered_noise_is_seldom_split_once_the_clusters_are_declared():
    random, cluster, split = np.random.default_rng(7), np.arange(900) // 20, []
    for _ in range(30):
        y, scale, nominal = random.normal(size=(3, 45))[:, cluster] + random.normal(size=(3, 900))
        frame = pd.DataFrame({"y": y > 0, "scale": scale, "nominal": nominal > 0, "village": cluster})
        surveys = dtnb.Survey(frame), dtnb.Survey(frame).weighted(cluster="village")
        split.append([dtnb.quest(survey, "y", ["scale", "nominal"], **STUMP).n_leaves > 1 for survey in surveys])
    ignored, declared = np.sum(split, axis=0)
    assert declared <= 5 < 12 <= ignored
    real = dtnb.Survey(frame.assign(y=y + scale > 0)).weighted(cluster="village")
    tree = dtnb.quest(real, "y", ["nominal", "scale"], **STUMP)
    assert tree.model.root.split.variable.name == "scale"
    assert tree.split(0, "scale", at=0).model.root.split.primary.statistics["df2"] == pytest.approx(44)
