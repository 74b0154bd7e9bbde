"""PMML out, scored by JPMML; and PMML in, from SPSS Statistics, Modeler and dtnb."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest

import dtnb
from dtnb.export.pmml import xml
from tests.export.waves import GROWERS, IDS, grown, wave

SHARING = [(dtnb.id3, {}), (dtnb.c45, {}), (dtnb.rc45, {}), (dtnb.c50, {})]
TARGETS = ["classes", "text", "bool"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "tree.pmml"


@pytest.fixture(scope="module")
def jpmml():
    """Scores rows of codes. It gives None for a row that the document refuses."""
    evaluator = pytest.importorskip("jpmml_evaluator")
    if not shutil.which("java"):
        pytest.skip("Java is not installed")
    backend = pytest.importorskip("jpmml_evaluator.py4j").Py4JBackend()

    def score(document, codes):
        return evaluator.make_evaluator(document, backend=backend).verify().evaluateAll(codes)

    yield score
    backend.destroyGateway()


def check(jpmml, tree, survey, path):
    path.write_text(tree.to_pmml(unseen="missing"), "utf-8")
    found, target = jpmml(str(path), survey.codes), tree.model.target
    predicted = tree.predict(survey).tolist()
    if target.is_scale:
        assert found[target.name].tolist() == pytest.approx(predicted, rel=1e-14)
    else:
        assert [target.answers[target.levels.index(code)] for code in found[target.name]] == predicted
        np.testing.assert_allclose(found.filter(like="probability"), tree.predict_proba(survey), atol=1e-10)
    if not tree.model.arrays.sharing.any():
        assert found["node(id)"].astype(int).tolist() == tree.apply(survey).tolist()


def later(seed):
    """PMML compares text exactly."""
    survey = wave(seed, 200, later=True)
    return survey.where(~survey.codes.iloc[:, 0].isin(["  A,B ", "DON'T KNOW"]).to_numpy())


@pytest.mark.parametrize("grower", range(len(GROWERS) + 4), ids=[*IDS, "id3", "c45", "rc45", "c50"])
def test_jpmml_scores_every_method_as_predict_does(jpmml, grower, path):
    tree = grown(*[*GROWERS, *SHARING][grower], wave(grower, target=TARGETS[grower % 3]))
    assert tree.n_leaves > 3
    check(jpmml, tree, later(100 + grower), path)


def test_jpmml_on_a_scale_costs_edits_segment_and_quest(jpmml, path):
    root = dtnb.c45(wave(5), "y", grow=False)
    for tree in (
        grown(dtnb.cart, {"missing": "surrogate"}, wave(1, target="scale")),
        grown(dtnb.cart, {"priors": "equal", "costs": {(1, 2): 5}}, wave(2)),
        root.split(0, "income", at=[200, 998], missing=3).split(1, "by", groups=[[1], [3, None]]).split(2, "select"),
        root,
        dtnb.segment(wave(3), "y", leaves=6),
        dtnb.quest(wave(4), "y", min_child=10, min_parent=20),
    ):
        check(jpmml, tree, later(6), path)


def test_jpmml_gives_nothing_for_an_unknown_answer(jpmml, path):
    dtnb.cart(pd.DataFrame({"sex": ["Male", "Female"] * 10, "y": ["a", "b"] * 10}), "y").save(path)
    assert jpmml(str(path), pd.DataFrame({"sex": ["Male", "M", "Female"]})).y.fillna("").tolist() == ["a", "", "b"]


def without_extension(document):
    return re.sub("<Extension.*</Extension>", "", document, flags=re.DOTALL)


@pytest.mark.parametrize(("method", "options"), GROWERS, ids=IDS)
def test_our_own_documents_load_whole_and_from_their_predicates_alone(method, options, path):
    survey, rows = wave(3), wave(4)
    tree = grown(method, options, survey)
    tree.save(path)
    assert dtnb.load(path) == tree == dtnb.load(path).attach(survey)
    path.write_text(without_extension(path.read_text("utf-8")), "utf-8")
    loaded = dtnb.load(path)
    assert loaded.model.info.imported == "dtnb"
    assert loaded.apply(rows).equals(tree.apply(rows)) and loaded.apply(rows.codes).equals(tree.apply(rows))
    assert loaded.predict(rows).equals(tree.predict(rows))


def test_a_document_that_was_changed_since_is_read_as_it_stands(path):
    tree = dtnb.cart(pd.DataFrame({"x": range(40), "y": ["a"] * 20 + ["b"] * 20}), "y", "x")
    path.write_text(tree.to_pmml().replace('value="19.5"', 'value="9.5"'), "utf-8")
    assert dtnb.load(path).path(1) == ["x <= 9.5"]


SPSS = [
    ("car_crt", "car.sav", 15, 68.4848457, 2.9846951),
    ("credit_chaid_age_first", "credit.sav", 21, 0.2025162, 0.0080960),
    ("credit_quest", "credit.sav", 12, 0.1964286, 0.0080038),
    ("drug_c50", "drug.csv", 6, 0, 0),
    ("drug_raw_c50", "drug_raw.csv", 11, 7 / 200, (7 * 193 / 200**3) ** 0.5),
]


@pytest.mark.parametrize(("name", "data", "leaves", "risk", "se"), SPSS)
def test_spss_s_trees_give_spss_s_risk_and_can_be_edited(name, data, leaves, risk, se, shared, tmp_path):
    folder = shared / "reference" / "spss"
    tree, survey = dtnb.load(folder / f"{name}.pmml"), dtnb.read(folder / data)
    survey = survey.rename({"Na_to_K": "Na/K"}) if data == "drug.csv" else survey
    attached = tree.attach(survey)
    assert tree.n_leaves == leaves and "<svg" in tree.to_svg()
    for table in (tree.risk(), tree.risk(survey), attached.risk()):
        assert (table.estimate, table.se) == pytest.approx((risk, se), abs=1e-7)
    assert attached.collapse(0).grow(levels=2).n_leaves > 2 and len(attached.candidates().frame) > 2
    attached.report(tmp_path / "report.html")
    for either in (tree, attached):
        either.save(tmp_path / "tree.json")
        assert dtnb.load(tmp_path / "tree.json").attach(survey) == attached


@pytest.mark.parametrize(("name", "data"), [case[:2] for case in SPSS[:3]])
def test_spss_s_surrogates_route_as_in_jpmml(jpmml, name, data, shared):
    file = shared / "reference" / "spss" / f"{name}.pmml"
    tree, codes = dtnb.load(file), dtnb.read(file.with_name(data)).codes[:400]
    codes, target = codes.mask(np.random.default_rng(0).random(codes.shape) < 0.3), tree.model.target
    theirs = jpmml(str(file), codes.drop(columns=target.name))[target.name].tolist()
    assert tree.score(codes).survey.codes.prediction.tolist() == pytest.approx(theirs)


def document(children, model="", fields='<DataField name="x" optype="continuous" dataType="double"/>', names="x"):
    """A tree of one split. Each child is its predicate, its score, and its counts of a and b."""
    nodes = "".join(
        f'<Node id="n{i}" score="{score}" recordCount="{a + b}">{predicate}<ScoreDistribution value="a" '
        f'recordCount="{a}"/><ScoreDistribution value="b" recordCount="{b}"/></Node>'
        for i, (predicate, score, a, b) in enumerate(children)
    )
    schema = "".join(f'<MiningField name="{name}"/>' for name in names)
    return (
        f'<PMML><DataDictionary>{fields}<DataField name="y" optype="categorical" dataType="string"/></DataDictionary>'
        f'<TreeModel functionName="classification" {model}><MiningSchema>{schema}<MiningField name="y" '
        f'usageType="target"/></MiningSchema><Node defaultChild="n0"><True/>{nodes}</Node></TreeModel></PMML>'
    )


def simple(operator, value, field="x"):
    return f'<SimplePredicate field="{field}" operator="{operator}" value="{value}"/>'


HALVES = [(simple("lessThan", 5), "a", 9, 1), (simple("greaterOrEqual", 5), "b", 5, 25)]


@pytest.mark.parametrize(
    ("strategy", "share"), [("none", 25 / 30), ("defaultChild", 1 / 10), ("weightedConfidence", 26 / 40)]
)
def test_strict_cuts_and_the_strategies_for_missing_values(strategy, share, path):
    path.write_text(document(HALVES, f'missingValueStrategy="{strategy}"'), "utf-16")
    shares = dtnb.load(path).predict_proba(pd.DataFrame({"x": [4.999, 5, None]})).b
    assert shares.tolist() == pytest.approx([1 / 10, 25 / 30, share])


def test_sets_of_quoted_answers_and_the_file_s_choice_in_a_tie(path):
    array = '<Array>"New York" "5\\"" Rome</Array>'
    among = f'<SimpleSetPredicate field="x" booleanOperator="isIn">{array}</SimpleSetPredicate>'
    values = "".join(f"<Value value='{value}'/>" for value in ("New York", '5"', "Rome", "Oslo"))
    field = f'<DataField name="x" optype="categorical" dataType="string">{values}</DataField>'
    path.write_text(document([(among, "b", 5, 5), ("<True/>", "a", 9, 1)], fields=field), "utf-8")
    assert dtnb.load(path).predict(pd.DataFrame({"x": ["New York", '5"', "Rome", "Oslo"]})).tolist() == list("bbba")


TWO = "".join(f'<DataField name="{name}" optype="continuous" dataType="double"/>' for name in "xz")
BOTH = (
    f'<CompoundPredicate booleanOperator="and">{simple("lessThan", 5)}{simple("lessThan", 5, "z")}</CompoundPredicate>'
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<!DOCTYPE a [<!ENTITY e SYSTEM "neighbour.txt">]><PMML>&e;</PMML>', "DOCTYPE"),
        ('<!DOCTYPE a [<!ENTITY e "ha"><!ENTITY f "&e;&e;">]><PMML a="&f;"/>', "DOCTYPE"),
        (document(HALVES)[:-40], "damaged"),
        ("<html/>", "no PMML"),
        ("<PMML><RegressionModel/></PMML>", "but a RegressionModel"),
        (document([(simple("lessThan", 5, "log(x)"), "a", 9, 1), ("<True/>", "b", 1, 9)]), "worked out"),
        (document([(simple("lessThan", "five"), "a", 9, 1), ("<True/>", "b", 1, 9)]), "where a number belongs"),
        (document([(simple("equal", 5), "a", 9, 1), ("<True/>", "b", 1, 9)]), "no test of one variable"),
        (document([(BOTH, "a", 9, 1), ("<True/>", "b", 1, 9)], fields=TWO, names="xz"), "no test of one variable"),
        (document([(simple("lessThan", 5), "b", 9, 1), ("<True/>", "b", 1, 9)]), "costs"),
        (document([(simple("lessThan", 5), "a", 0, 0), ("<True/>", "b", 0, 0)]), "does not count"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_what_cannot_be_read_exactly_is_refused(text, message, path):
    path.write_text(text, "utf-8")
    with pytest.raises(dtnb.Error, match=message):
        dtnb.load(path)


def test_a_document_past_the_limit_is_refused(path, monkeypatch):
    path.write_text(document(HALVES), "utf-8")
    monkeypatch.setattr(xml, "MOST_BYTES", 100)
    with pytest.raises(dtnb.Error, match="limit for PMML is 100"):
        dtnb.load(path)


def test_a_changed_attribute_is_refused_or_safe(path):
    text = without_extension(grown(dtnb.cart, {"max_depth": 2, "missing": "surrogate"}, wave(7)).to_pmml())
    dice, rows, outcomes = np.random.default_rng(0), wave(8, 30).codes, set()
    for found in dice.choice(np.array(list(re.finditer(r' \w+="([^"]*)"', text)), object), 150):
        odd = dice.choice(["", "-1", "0", "nan", "1e400", "y", "continuous", "or", "gone"])
        cut = found.span(0 if odd == "gone" else 1)
        path.write_text(text[: cut[0]] + odd.replace("gone", "") + text[cut[1] :], "utf-8")
        try:
            assert dtnb.load(path).predict(rows, unseen="missing").notna().all()
            outcomes.add("safe")
        except dtnb.Error:
            outcomes.add("refused")
    assert outcomes == {"safe", "refused"}
