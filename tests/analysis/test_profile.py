"""The banner's figures against pandas, and its letters against noise and against other tests."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import dtnb
from benchmarks.profile_letters import DESIGNS, QUESTIONS, shares_with_letters
from tests.surveys import random_frame


def by_group(data, **options):
    """A leaf for each value of `group`, numbered from 1."""
    groups = [[answer] for answer in dtnb.Survey(data)["group"].answers] if isinstance(data, pd.DataFrame) else None
    return dtnb.cart(data, "y", ["group"], grow=False, **options).split(0, "group", groups=groups)


def answered(**groups):
    """Rows from each group's numbers of p and q. The groups rank in the order that they are given."""
    rows = [
        (name, answer, float(-rank))
        for rank, (name, pair) in enumerate(groups.items())
        for answer, n in zip("pq", pair, strict=True)
        for _ in range(n)
    ]
    return pd.DataFrame(rows, columns=["group", "x", "y"]).assign(y=lambda frame: frame.y + frame.index % 7 / 10)


def letters(profile, answer="p"):
    return profile.frame[profile.frame.answer == answer].letters.tolist()


@pytest.mark.parametrize(("seed", "weight"), [(0, None), (1, "w"), (2, "w")])
def test_the_figures_are_those_of_pandas(seed, weight):
    frame = random_frame(seed, 900, ("binary", "classes", "scale")[seed])
    frame["w"] = np.random.default_rng(seed).uniform(0.2, 3, len(frame)) if weight else 1.0
    tree = dtnb.cart(frame, "y", ["region", "age"], weight=weight, prune=None, max_depth=3, min_child=20)
    found, segment = tree.profile(["rating", "region", "spend"]).frame, tree.apply(frame)
    assert set(found.segment) == set(segment) and len(set(segment)) > 4
    for name in ("rating", "region"):
        ours = found[found.variable == name]
        theirs = pd.crosstab(frame[name], segment, frame.w, aggfunc="sum", normalize="columns")
        assert ours.value.tolist() == pytest.approx(
            [theirs.at[a, s] for a, s in zip(ours.answer, ours.segment, strict=True)]
        )
        assert ours.n.tolist() == frame[name].notna().groupby(segment).sum()[ours.segment].tolist()
        overall = frame.w.groupby(frame[name], observed=True).sum() / frame.w[frame[name].notna()].sum()
        assert ours.overall.tolist() == pytest.approx(overall[ours.answer].tolist())
    means = (frame.spend * frame.w).groupby(segment).sum() / frame.w.where(frame.spend.notna()).groupby(segment).sum()
    ours = found[found.variable == "spend"]
    assert ours.value.tolist() == pytest.approx(means[ours.segment].tolist())


def test_a_table_of_counts_gives_the_profile_of_its_rows():
    frame = answered(A=(70, 30), B=(40, 60)).assign(y=lambda rows: rows.y.round())
    counts = frame.value_counts().reset_index()
    pd.testing.assert_frame_equal(
        by_group(counts, frequency="count").profile("x").frame, by_group(frame).profile("x").frame
    )


@pytest.mark.parametrize("yes", range(58, 68))
def test_two_columns_get_a_letter_just_when_the_pooled_test_does(yes):
    pooled = (yes + 50) / 200
    t = (yes - 50) / 100 / np.sqrt(pooled * (1 - pooled) / 50)
    expected = "B" if 2 * stats.t.sf(t, 99) < 0.05 else ""
    assert (expected == "B") == (yes >= 64)
    assert letters(by_group(answered(A=(yes, 100 - yes), B=(50, 50))).profile("x")) == [expected, ""]


def test_a_letter_goes_to_the_higher_figure_and_allows_for_the_other_comparisons():
    two, five = {"A": (50, 50), "B": (66, 34)}, dict.fromkeys("CDE", (58, 42))
    profile = by_group(answered(**two)).profile("x")
    assert (letters(profile), letters(profile, "q")) == (["", "A"], ["B", ""])
    assert not any(letters(by_group(answered(**two, **five)).profile("x")))


def test_a_small_base_is_marked_and_not_tested():
    profile = by_group(answered(A=(20, 0), B=(10, 90), C=(80, 20))).profile("x")
    assert letters(profile) == ["", "", "B"] and "*100%" in profile.to_text()


def test_clusters_that_answer_alike_take_a_letter_away():
    frame = answered(A=(140, 60), B=(100, 100)).assign(school=lambda rows: rows.index // 20)
    assert letters(by_group(frame).profile("x")) == ["B", ""]
    clustered = dtnb.cart(dtnb.Survey(frame).weighted(cluster="school"), "y", ["group"], grow=False)
    assert letters(clustered.split(0, "group", groups=[["A"], ["B"]]).profile("x")) == ["", ""]


@pytest.mark.parametrize("design", DESIGNS)
def test_noise_seldom_gets_a_letter(design):
    """At a true rate of 5%, more than 5 of 25 would happen once in 800 runs."""
    assert shares_with_letters(design, 25, 600, [QUESTIONS]) <= 5 / 25


def test_without_variables_it_shows_those_that_differ_most():
    random = np.random.default_rng(0)
    frame = answered(A=(150, 150), B=(150, 150))
    noise = {f"noise{i}": random.choice(list("abc"), 600) for i in range(30)}
    is_a = (frame.group == "A").to_numpy()
    planted = {"weak": random.normal(0.4 * is_a), "strong": np.where(random.random(600) < 0.2 + 0.5 * is_a, "u", "v")}
    typed = [f"what I think about it, number {row}" for row in range(600)]
    found = by_group(frame.assign(**noise, **planted, comment=typed)).profile().frame
    assert found.variable.unique().tolist()[:3] == ["group", "strong", "weak"] and found.variable.nunique() == 11
    assert set(found.variable[found.letters != ""]) == {"group", "strong", "weak"}


def test_a_tick_all_question_is_one_block_with_a_row_an_option():
    frame = answered(A=(60, 60), B=(60, 60))
    frame["travel"] = ["Bus;Bike", "Bus", "Car;Bus", "Bike"] * 30 + ["Car", "Car;Bike", "Car", "Bus;Car"] * 30
    profile = by_group(frame).profile("travel")
    rows = [[cell.text for cell in row.cells] for row in profile.grid.rows[1:]]
    assert rows[0] == ["travel"]
    assert sorted(rows[1:]) == [
        ["Bike", "38%", "50%", "25%"],
        ["Bus", "50%", "75%", "25%"],
        ["Car", "63%", "25%", "100%"],
    ]


def test_leaves_of_one_name_are_one_column():
    tree = by_group(answered(A=(30, 10), B=(10, 50), C=(20, 20))).name(1, "Most").name(2, "Most")
    found = tree.profile("x").frame.query("answer == 'p'")
    assert found[["segment", "name", "n", "value"]].to_numpy().tolist() == [[1, "Most", 100, 0.4], [3, "", 40, 0.5]]


def test_other_data_a_database_and_a_loaded_tree_give_the_same_figures(tmp_path):
    frame = random_frame(4, 500).astype({"region": object, "owner": object}).drop(columns="rating")
    tree = dtnb.cart(frame, "y", ["age", "region"], prune=None, max_depth=2)
    tree.save(tmp_path / "tree.json")
    loaded, expected = dtnb.load(tmp_path / "tree.json"), tree.profile(["owner", "spend"]).frame
    for data in (frame[::-1], duckdb.from_df(frame)):
        pd.testing.assert_frame_equal(loaded.profile(["owner", "spend"], data=data).frame, expected)
    with pytest.raises(dtnb.Error, match="attach"):
        loaded.profile()


def test_a_base_of_few_is_withheld_with_the_column_that_would_give_it_away():
    frame = answered(A=(30, 30), B=(20, 20), C=(50, 50)).assign(pay=lambda rows: rows.index * 100.0)
    frame.loc[2:59, "pay"] = np.nan
    profile = by_group(frame).profile("pay")
    assert profile.frame.n.tolist() == [2, 40, 100]
    assert profile.withheld().frame[["n", "value"]].isna().to_numpy().tolist() == [[True] * 2, [True] * 2, [False] * 2]


def test_what_one_person_typed_is_never_a_row():
    frame = answered(A=(30, 30), B=(20, 20))
    frame.loc[0, "x"], frame.loc[1, "x"] = "I am the only one who typed this", "Ann"
    profile = by_group(frame).profile("x")
    assert "only one" not in profile.to_html() + profile.frame.to_csv() and "Ann" not in profile.withheld().to_html()
    assert profile.frame.groupby("segment").value.sum().tolist() == pytest.approx([1, 1])


def test_a_large_tree_shows_its_largest_segments_against_everyone():
    frame = answered(**{f"G{i:02}": (i + 1, 5) for i in range(70)})
    found = by_group(frame).profile("x").frame.query("answer == 'p'")
    assert found.n.tolist() == list(range(16, 76)) and found.overall.iloc[0] == pytest.approx((frame.x == "p").mean())


def test_labels_stay_text_in_the_page_and_the_heat_map():
    frame = answered(A=(30, 10), B=(10, 30)).replace({"p": "<b>$p$</b>"}).rename(columns={"x": "<u>x"})
    profile = by_group(frame).name(1, "<i>one").profile("<u>x", lang="zh")
    assert not any(tag in profile.to_html() for tag in ("<b>$", "<u>x", "<i>one")) and "各群体画像" in profile.to_html()
    assert {"<b>$p$</b>", "75%", "<u>x"} <= {
        text.get_text() for text in profile.plot().findobj(lambda a: hasattr(a, "get_text"))
    }


@pytest.mark.parametrize(
    ("variables", "message"),
    [("regoin", "region"), ("remark", "would list respondents"), ("town", "Group them"), ([], "no question")],
)
def test_mistakes(variables, message):
    frame = random_frame(0, 1500).assign(
        remark=[f"my own words {row} on it" for row in range(1500)], town=[f"T{row % 150}" for row in range(1500)]
    )
    with pytest.raises(dtnb.Error, match=message):
        dtnb.cart(frame, "y", ["age"]).profile(variables)


def test_regrouped_copies_of_a_question_are_not_chosen():
    frame = random_frame(0, 400, missing=0)
    copies = {"age (Binned)": frame.age // 20, "Age 3 groups": frame.age // 25}
    survey = dtnb.Survey(frame.assign(**copies)).recode("rating", {"Top": ["Good", "Great"]}, into="box")
    tree = dtnb.cart(survey, "y", grow=False).split(0, "age", at=[45])
    assert set(tree.profile().frame.variable) == {"age", "region", "owner", "rating", "spend"}
