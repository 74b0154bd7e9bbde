"""Strata, clusters and replicate weights: against R's survey package, svy, and formulas worked by hand."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, stats

import dtnb
from dtnb.analysis.expected import could_be_chance
from dtnb.engine import design as design_engine
from dtnb.model import variance

CASES = ["apistrat", "apiclus1", "apiclus2", "apiclus1_jk1", "apiclus1_raked"]
CASES += ["nhanes_age", "nhanes_race", "nhanes_jkn", "nmihs_bootstrap"]


def reference(folder, case):
    """The survey of one of R's cases, with its outcome as `y`, its grouping as `by`, and any mean as `amount`."""
    frame = pd.read_csv(
        folder / {"nhanes": "nhanes.csv", "nmihs": "nmihs_subset.csv"}.get(case.split("_")[0], f"{case[:8]}.csv")
    )
    if case.startswith("nmihs"):
        frame = frame.assign(y=frame.birth_weight < 2500, amount=frame.birth_weight, by=(frame.index % 2 == 0))
        return dtnb.Survey(frame).weighted("finalwgt", replicates="bsrw*", replication="bootstrap")
    replication = "jackknife" if "_jk" in case else None
    if case.startswith("nhanes"):
        by = frame.agecat if case == "nhanes_age" else frame.race.astype(str)
        survey = dtnb.Survey(frame.assign(y=frame.HI_CHOL.astype("boolean"), by=by))
        return survey.weighted("WTMEC2YR", strata="SDMVSTRA", cluster="SDMVPSU", replication=replication)
    by = pd.cut(frame.meals, [-1, 30, 60, 100], labels=list("abc"))
    survey = dtnb.Survey(frame.assign(y=frame["sch.wide"] == "Yes", by=by, amount=frame.api00))
    if case == "apistrat":
        return survey.weighted("pw", strata="stype", fpc="fpc")
    if case == "apiclus2":
        return survey.weighted(cluster=["dnum", "snum"], fpc=["fpc1", "fpc2"])
    survey = survey.weighted("pw", cluster="dnum", fpc="fpc", replication=replication)
    population = pd.read_csv(folder / "apipop.csv")
    return survey.rake({v: population[v].value_counts() for v in ("stype", "awards")}) if "raked" in case else survey


def stated(survey, target="y", by="by", grow=dtnb.chaid):
    return grow(survey, target, [by], grow=False).split(0, by, groups=[[answer] for answer in survey[by].answers])


def by_node(tree, focus=None, **options):
    return tree.gains(focus, **options).frame.sort_values("node", ignore_index=True)


def clustered(seed=0, clusters=24, size=25, strata=6):
    """Clusters that differ, with weights that vary. `by` differs within clusters, and `area` only between them."""
    random = np.random.default_rng(seed)
    psu = np.arange(clusters).repeat(size)
    by, level = random.integers(3, size=len(psu)), random.normal(0, 0.7, clusters)[psu]
    amount = level + 0.6 * by + random.normal(size=len(psu))
    columns = {"stratum": psu % strata, "psu": psu, "w": random.lognormal(0, 0.4, len(psu)), "amount": amount}
    return pd.DataFrame(columns).assign(
        y=amount > 0.8, by=pd.Categorical(by), area=pd.Categorical(random.integers(2, size=clusters)[psu])
    )


def designed(frame):
    return dtnb.Survey(frame).weighted("w", strata="stratum", cluster="psu")


def se_by_hand(frame, inside, values):
    """Of the weighted mean of `values` over the rows `inside`, from the clusters' totals of its residuals."""
    weights = frame.w * inside
    residuals = weights * (values - np.average(values, weights=weights)) / weights.sum()
    totals = residuals.groupby([frame.stratum, frame.psu]).sum().groupby(level=0)
    return np.sqrt((totals.var() * totals.size()).fillna(totals.sum() ** 2).sum())


@pytest.mark.parametrize("case", CASES)
def test_rates_intervals_means_and_tests_are_r_s(shared, case):
    folder = shared / "reference/designs"
    theirs, survey = json.loads((folder / "expected.json").read_text())["cases"][case], reference(folder, case)
    tree, segments, test = stated(survey), pd.DataFrame(theirs["segments"]), theirs["tests"]["F"]
    gains, root = by_node(tree, True), tree.nodes.loc[0]
    assert_allclose(gains[["n", "rate", "se", "expected"]], segments[["n", "rate", "se", "rate"]], rtol=1e-8)
    assert_allclose(gains[["low", "high"]], segments.wilson.tolist(), rtol=1e-8)
    assert_allclose([root.statistic, root.df, root.df2], [test["statistic"], *test["df"]], rtol=1e-8)
    assert np.exp(root.log_p) == pytest.approx(test["p"], rel=1e-8)
    searched = dtnb.chaid(survey, "y", ["by"], alpha_merge=1, min_child=5, grow=False).split(0, "by")
    assert searched.nodes.statistic[0] == pytest.approx(test["statistic"], rel=1e-8)
    if theirs["mean"]:
        assert_allclose(by_node(stated(survey, "amount"))[["mean", "se"]], segments[["mean", "mean_se"]], rtol=1e-8)


@pytest.mark.parametrize("target", ["y", "amount"])
def test_segments_their_pools_and_the_risk_vary_as_their_clusters_do(target):
    frame = clustered()
    tree = stated(designed(frame), target, grow=dtnb.cart)
    leaf, values, focus = tree.apply(frame), frame[target].astype(float), True if target == "y" else None
    gains = tree.gains(focus).frame
    assert_allclose(gains.se, [se_by_hand(frame, leaf == node, values) for node in gains.node])
    assert gains.cumulative_se[1] == pytest.approx(se_by_hand(frame, leaf.isin(gains.node[:2]), values))
    named = tree.name(1, "Ends").name(3, "Ends").gains(focus).frame.set_index("node")
    assert named.se[1] == pytest.approx(se_by_hand(frame, leaf != 2, values))
    errors = (tree.predict(frame).astype(float) - values) ** 2
    assert tree.risk().se == pytest.approx(se_by_hand(frame, True, errors))


def test_two_means_are_tested_by_the_square_of_their_t():
    frame = clustered()
    tree = stated(designed(frame), "amount", "area")
    children = tree.model.arrays.sums[1:]
    t = np.ptp(children.mean) / np.sqrt([1, -1] @ variance.covariance(children)[0] @ [1, -1])
    assert np.exp(tree.nodes.log_p[0]) == pytest.approx(2 * stats.t.sf(t, 24 - 6))


@pytest.mark.parametrize("rho", [0, 0.3, 0.5])
def test_half_samples_give_the_spread_of_their_rates(rho):
    frame = clustered(clusters=14, strata=7)
    signs = linalg.hadamard(8)[1 + frame.stratum] * np.where(frame.psu < 7, 1, -1)[:, None]
    weights = pd.DataFrame(frame.w.to_numpy()[:, None] * (1 + (1 - rho) * signs)).add_prefix("brr_")
    survey = dtnb.Survey(frame.join(weights)).weighted("w", replicates="brr_*", replication="fay" if rho else "brr")
    rates = weights.mul(frame.y, axis=0).groupby(frame.by).sum() / weights.groupby(frame.by).sum()
    gains = by_node(stated(survey), True)
    assert_allclose(
        gains.se, np.sqrt(((rates.to_numpy() - gains.rate.to_numpy()[:, None]) ** 2).mean(axis=1)) / (1 - rho)
    )
    assert all(set(part.codes.psu.value_counts()) == {25} for part in survey.holdout(0.5))
    if rho:
        with pytest.raises(dtnb.Error, match="vary too little"):
            survey.weighted(replication="brr")


@pytest.mark.parametrize("strata", [1, 8, 12])
def test_a_file_s_jackknife_is_told_from_its_weights(strata):
    frame = clustered(strata=strata)
    made = designed(frame).weighted(replication="jackknife")
    weights = pd.DataFrame(frame.w.to_numpy()[:, None] * made.design.factors).add_prefix("jk")
    given = dtnb.Survey(frame.join(weights)).weighted("w", replicates=list(weights), replication="jackknife")
    assert_allclose(by_node(stated(given)).se, by_node(stated(made)).se)
    assert_allclose(by_node(stated(made)).se, by_node(stated(designed(frame))).se, rtol=0.05)
    assert_allclose(by_node(stated(given.weighted(scale=4 * made.design.scales))).se, 2 * by_node(stated(made)).se)


def test_a_part_of_the_rows_keeps_the_whole_design():
    frame = clustered()
    inside = frame.area == 0
    gains = by_node(stated(designed(frame).where(inside)), True)
    assert_allclose(gains.se, [se_by_hand(frame, inside & (frame.by == by), frame.y) for by in range(3)])


def test_a_stratum_s_only_cluster_is_set_against_the_overall_mean():
    frame = clustered()
    frame = frame.assign(stratum=frame.stratum.mask(frame.psu == 0, 99))
    tree = stated(designed(frame))
    assert by_node(tree, True).se[0] == pytest.approx(se_by_hand(frame, frame.by == 0, frame.y))
    assert tree.model.info.design.lonely == 1


def test_a_segment_within_one_cluster_is_not_taken_for_certain():
    frame = clustered().assign(by=lambda frame: frame.psu == 3)
    for target in ("y", "amount"):
        alone, plain = (by_node(stated(survey, target)).iloc[1] for survey in (designed(frame), dtnb.Survey(frame)))
        assert alone.low < plain.low and alone.high > plain.high


def test_a_row_of_several_cases_is_several_rows():
    counted = clustered().assign(f=lambda frame: 1 + frame.index % 3)
    repeated = counted.loc[counted.index.repeat(counted.f)]
    for design in ({"strata": "stratum"}, {"cluster": "psu"}):
        one, other = dtnb.Survey(counted, frequency="f"), dtnb.Survey(repeated)
        pd.testing.assert_frame_equal(*(by_node(stated(survey.weighted("w", **design))) for survey in (one, other)))


@pytest.mark.parametrize("grow", [dtnb.cart, dtnb.chaid, dtnb.c50, dtnb.segment])
def test_the_order_of_rows_and_the_size_of_weights_change_nothing(grow):
    frame = clustered(1)
    other = frame.sample(frac=1, random_state=0).assign(w=lambda frame: 7000 * frame.w)
    one, two = (grow(designed(rows), "y", ["by", "area"]).gains().frame for rows in (frame, other))
    assert len(one) > 1
    pd.testing.assert_frame_equal(*(gains[["node", "n", "se", "expected", "low", "high"]] for gains in (one, two)))


@pytest.mark.parametrize("target", ["y", "amount"])
def test_a_large_tree_keeps_each_node_s_own_variance(monkeypatch, target):
    survey = designed(clustered())
    exact = dtnb.cart(survey, target, ["by", "area"], prune=None)
    monkeypatch.setattr(design_engine, "MOST_CELLS", 2)
    large = dtnb.cart(survey, target, ["by", "area"], prune=None)
    assert large.model.arrays.sums.design.deviations.size == 0
    assert_allclose(by_node(large).se, by_node(exact).se)


@pytest.mark.parametrize("replication", [None, "jackknife"])
@pytest.mark.parametrize("target", ["y", "amount"])
def test_saved_edited_and_tested_trees_keep_the_design(tmp_path, target, replication):
    frame = clustered()
    tree = dtnb.cart(designed(frame).weighted(replication=replication), target, ["by", "area"], prune="training", se=0)
    tree.save(tmp_path / "tree.json")
    loaded = dtnb.load(tmp_path / "tree.json")
    for change in (lambda tree: tree, lambda tree: tree.collapse(1), lambda tree: tree.subtree(2)):
        pd.testing.assert_frame_equal(change(loaded).gains().frame, change(tree).gains().frame)
    pd.testing.assert_frame_equal(loaded.attach(frame).grow().gains().frame, tree.grow().gains().frame)
    wave = clustered(5)
    with_design = designed(wave).weighted(replication=replication)
    pd.testing.assert_frame_equal(loaded.gains(data=wave).frame, tree.gains(data=with_design).frame)
    assert "states none" in repr(tree.score(wave.drop(columns="psu")))


def test_folds_holdouts_and_bootstrap_samples_take_whole_clusters():
    frame = clustered()
    sample = dtnb.cart(designed(frame), "y", ["by"]).fit.sample()
    held = np.array([fold.counts for _, fold in sample.folds(4, 0)])
    assert (held.sum(axis=0) == 1).all() and (held.sum(axis=1) == 150).all()
    for counts in (*held, *(drawn.counts for drawn in sample.bootstraps(3, 0))):
        assert (pd.Series(counts).groupby(frame.psu).nunique() == 1).all()
    training, test = (part.codes for part in designed(frame).holdout(0.25))
    assert not {*training.psu} & {*test.psu} and test.stratum.value_counts().tolist() == [25] * 6
    assert len(list(sample.folds(50, 0))) == 24


@pytest.mark.parametrize("target", ["y", "amount", "steps"])
def test_differences_between_clusters_are_no_finding(target):
    def split(seed):
        frame = clustered(seed, clusters=40)
        frame = frame.assign(steps=pd.qcut(frame.amount, 4, labels=list("abcd")))
        trees = [dtnb.chaid(survey, target, ["area"]) for survey in (designed(frame), dtnb.Survey(frame))]
        forced = dtnb.cart(designed(frame), target, ["area"], grow=False).split(0, "area")
        return [trees[0].n_leaves > 1, not could_be_chance(forced.model)[0], trees[1].n_leaves > 1]

    with_design, unmarked, ignoring = np.mean([split(seed) for seed in range(40)], axis=0)
    assert max(with_design, unmarked) <= 0.1 and ignoring >= 0.3


def test_the_design_s_columns_are_no_predictors_and_can_be_turned_off():
    survey = designed(clustered()).rename({"psu": "school"})
    assert survey.predictors("y") == ["amount", "by", "area"] and survey.design.info.cluster == ("school",)
    assert "6 strata" in dtnb.cart(survey, "y").to_text()
    assert survey.weighted(strata=False, cluster=False).design is None


def test_a_database_is_refused_with_the_cure():
    duckdb, frame = pytest.importorskip("duckdb"), clustered()
    tree = stated(designed(frame), by="area")
    table = duckdb.from_df(frame.assign(area=frame.area.astype(int), by=0))
    with pytest.raises(dtnb.Error, match="Collect the rows"):
        tree.gains(data=table)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cluster": "pus"}, "Did you mean 'psu'"),
        ({"strata": "psu", "cluster": "stratum"}, "swapped"),
        ({"cluster": "gaps"}, "empty in 25 rows"),
        ({"cluster": np.arange(600)}, "must name columns"),
        ({"cluster": "psu", "fpc": "w"}, "throughout each stratum"),
        ({"cluster": "psu", "fpc": "ten"}, "24 were drawn"),
        ({"replicates": ["ten", "w"]}, "replication="),
        ({"replication": "brr"}, "replicates="),
        ({"replicates": ["ten", "psu"], "replication": "brr"}, "about as large"),
        ({"replicates": ["gaps", "psu"], "replication": "brr"}, "number in every row"),
        ({"replicates": "ten", "replication": "jacknife"}, "Did you mean 'jackknife'"),
    ],
)
def test_mistakes(options, message):
    frame = clustered().assign(ten=10, gaps=lambda frame: frame.psu.mask(frame.psu == 2))
    with pytest.raises(dtnb.Error, match=message):
        dtnb.Survey(frame).weighted("w", **options)
