"""The merging step against a plain rendering of IBM's notes, and against cases worked by hand."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import dtnb
from tests.methods.chaid.frames import branches, factor, figures, from_counts, groups_of
from tests.methods.chaid.naive import MISSING, Naive


def one_predictor(seed, classes, ordered):
    random = np.random.default_rng(seed)
    levels, rows = random.integers(3, 9), 400
    x = random.choice(levels + seed % 2, rows, p=random.dirichlet([4] * (levels + seed % 2)))
    signal = random.normal(0, random.choice([0.1, 0.4, 0.8]), levels + 1)[x] + random.normal(size=rows)
    y = np.array(list("abcd"))[np.digitize(signal, [0, 0.7, 1.6][: classes - 1])] if classes else signal
    column = pd.Categorical.from_codes(np.where(x < levels, x, -1), [f"L{i}" for i in range(levels)], ordered)
    return pd.DataFrame({"x": column, "y": y}), np.where(x < levels, x, MISSING), y


@pytest.mark.parametrize("way", ["plain", "exhaustive", "resplit"])
@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize(("classes", "statistic"), [(2, "pearson"), (4, "pearson"), (3, "likelihood"), (0, "pearson")])
def test_groups_statistic_and_p_value_are_those_of_the_plain_algorithm(classes, statistic, ordered, way):
    options = {"exhaustive": way == "exhaustive", "resplit": way == "resplit"}
    for seed in range(16):
        frame, x, y = one_predictor(seed, classes, ordered)
        alpha, least = (0.05, 0.3, 0.001)[seed % 3], (1, 40)[seed // 8]
        naive = Naive(x, y, ordered, statistic)
        groups = naive.merge(alpha, least, **options)
        tree = dtnb.chaid(
            frame,
            "y",
            "x",
            max_depth=1,
            alpha_split=1,
            alpha_merge=alpha,
            min_child=least,
            statistic=statistic,
            **options,
        )
        assert groups_of(tree, frame, x) == groups, seed
        if len(groups) > 1:
            value, p = naive.test(groups)
            assert figures(tree)["statistic"] == pytest.approx(value)
            adjusted = min(1, p * naive.factor(groups, options["exhaustive"]))
            assert figures(tree)["log_p"] == pytest.approx(math.log(adjusted))


@pytest.mark.parametrize(("ordered", "expected"), [(True, 4), (False, 15)])
def test_five_levels_in_two_groups_have_kass_s_factor(ordered, expected):
    frame = from_counts({"a": (40, 10), "b": (41, 9), "c": (10, 40), "d": (11, 39), "e": (9, 41)}, ordered)
    tree = dtnb.chaid(frame, "y")
    assert branches(tree) == ["x in {a, b}", "x in {c, d, e}"]
    assert factor(tree, dtnb.chaid(frame, "y", bonferroni=False)) == pytest.approx(expected)


def test_missing_floats_to_the_level_that_it_resembles():
    counts = {1: (90, 10), 2: (70, 30), 3: (50, 50), 4: (30, 70), 5: (10, 90), None: (49, 51)}
    tree = dtnb.chaid(from_counts(counts, ordered=True), "y")
    assert branches(tree) == ["x = 1", "x = 2", "x = 3 or missing", "x = 4", "x = 5"]


@pytest.mark.parametrize("exhaustive", [False, True])
@pytest.mark.parametrize("answers", [[1, 2], [1, 1], [0.5, 7.25]])
@pytest.mark.parametrize("measure", ["scale", "ordinal", "nominal"])
def test_it_splits_on_is_missing(measure, answers, exhaustive):
    frame = pd.DataFrame({"x": [*answers, None, None] * 20, "y": ["no", "no", "yes", "yes"] * 20})
    tree = dtnb.chaid(dtnb.Survey(frame).declare("x", measure=measure), "y", "x", exhaustive=exhaustive)
    assert branches(tree) == ["x is not missing", "x is missing"]
    assert tree.predict(frame).tolist() == frame.y.tolist()


def test_a_small_group_is_merged_and_growth_goes_on():
    tree = dtnb.chaid(from_counts({"a": (95, 5), "b": (70, 30), "c": (0, 3)}), "y", min_child=30)
    assert branches(tree) == ["x = a", "x in {b, c}"]


def test_a_predictor_whose_only_other_group_is_small_gives_way():
    frame = from_counts({"a": (110, 10), "b": (97, 23)}).assign(rare="no")
    frame.loc[frame.index[frame.y == "yes"][:3], "rare"] = "yes"
    assert dtnb.chaid(frame, "y", ["rare", "x"], min_child=1).model.root.split.variable.name == "rare"
    assert dtnb.chaid(frame, "y", ["rare", "x"], min_child=30).model.root.split.variable.name == "x"


def test_alpha_merge_of_one_keeps_even_equal_levels_apart():
    frame = from_counts({"a": (40, 10), "b": (40, 10), "c": (10, 40)})
    assert branches(dtnb.chaid(frame, "y", alpha_merge=1)) == ["x = a", "x = b", "x = c"]


def test_resplitting_changes_some_trees():
    frames = [one_predictor(seed, 4, ordered=False)[0] for seed in range(60)]
    options = {"max_depth": 1, "alpha_split": 1, "min_child": 1}
    assert any(dtnb.chaid(f, "y", **options) != dtnb.chaid(f, "y", resplit=True, **options) for f in frames)


@pytest.mark.parametrize("options", [{}, {"exhaustive": True}, {"resplit": True}])
@pytest.mark.parametrize("target", ["two", "three", "scale"])
@pytest.mark.parametrize("levels", [92, 1000])
def test_many_levels_fall_into_their_two_kinds(levels, target, options):
    random = np.random.default_rng(0)
    x = np.arange(levels).repeat(20)
    signal = 3 * (x % 2) + random.normal(size=len(x))
    cuts = {"two": [1.5], "three": [0, 1.5]}.get(target)
    y = np.array(list("abc"))[np.digitize(signal, cuts)] if cuts else signal
    frame = pd.DataFrame({"x": pd.Categorical(x), "y": y})
    groups = groups_of(dtnb.chaid(frame, "y", "x", max_depth=1, min_child=1, **options), frame, x)
    assert 2 <= len(groups) <= 40
    assert all(len({level % 2 for level in group}) == 1 for group in groups)


def test_the_factor_of_a_thousand_levels_is_exact_in_logs():
    frame = from_counts({f"L{i}": (9, 1) if i % 2 else (1, 9) for i in range(1000)})
    adjusted, plain = (figures(dtnb.chaid(frame, "y", "x", bonferroni=on)) for on in (True, False))
    assert plain["log_p"] == pytest.approx(math.log(2) + stats.norm.logsf(math.sqrt(6400)))
    assert adjusted["log_p"] - plain["log_p"] == pytest.approx(math.log(2**999 - 1))
