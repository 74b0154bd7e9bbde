"""Against the trees that SPSS Statistics 27 grew on IBM's credit data."""

import math
from xml.etree import ElementTree

import pandas as pd
import pytest

import dtnb

TARGET = "Valoración_credito"


@pytest.fixture(scope="module")
def credit(shared):
    return dtnb.read(shared / "reference/spss/credit.sav")


def confusion(tree, survey):
    return (
        pd.crosstab(survey.frame[TARGET], tree.predict(survey))
        .loc[["Malo", "Bueno"], ["Malo", "Bueno"]]
        .values.tolist()
    )


def matched(ours, theirs):
    """Pair the nodes. SPSS lists a nominal's groups in another order, so children are paired by their sizes."""
    yield ours, theirs
    children = sorted(theirs.findall("{*}Node"), key=lambda node: float(node.get("recordCount")))
    for pair in zip(sorted(ours.children, key=lambda node: node.sums.n), children, strict=True):
        yield from matched(*pair)


def test_every_node_of_the_tree_with_age_first(shared, credit):
    tree = dtnb.chaid(credit, TARGET, grow=False, min_parent=100, min_child=50).split(0, "Edad").grow()
    pmml = ElementTree.parse(shared / "reference/spss/credit_chaid_age_first.pmml")
    pairs = list(matched(tree.model.root, pmml.find("{*}TreeModel/{*}Node")))
    assert (len(pairs), tree.n_leaves) == (34, 21)
    for ours, theirs in pairs:
        assert ours.sums.counts.tolist() == [
            float(c.get("recordCount")) for c in theirs.findall("{*}ScoreDistribution")
        ]
        if ours.split:
            printed, found = theirs.find("{*}Extension//{*}X-NodeStats").attrib, ours.split.primary.statistics
            assert ours.split.variable.name == theirs.find("{*}Node//{*}SimplePredicate").get("field")
            assert (found["statistic"], found["df"], math.exp(found["log_p"])) == pytest.approx(
                [float(printed[name]) for name in ("chiSquare", "df1", "adjPValue")], rel=1e-9, abs=0
            )
    assert tree.model.root.split.primary.cuts == pytest.approx([25.7368, 30.5409, 38.4283, 45.5700], abs=2e-4)
    assert confusion(tree, credit) == [[711, 309], [190, 1254]]
    risk = tree.risk()
    assert (risk.estimate, risk.se) == pytest.approx((0.202516233766234, 0.00809599991486531))


def test_the_tree_of_ibm_s_tutorial(credit):
    tree = dtnb.chaid(credit, TARGET, min_parent=400, min_child=200)
    assert {leaf.path: leaf.sums.n for leaf in tree.model.leaves} == {
        ("Ingresos = Bajo",): 553,
        ("Ingresos = Medio", "Tarjetas_crédito = 5 o más", "Edad <= 28.0793"): 261,
        ("Ingresos = Medio", "Tarjetas_crédito = 5 o más", "Edad > 28.0793"): 483,
        ("Ingresos = Medio", "Tarjetas_crédito = Menos de 5"): 390,
        ("Ingresos = Alto", "Tarjetas_crédito = 5 o más"): 455,
        ("Ingresos = Alto", "Tarjetas_crédito = Menos de 5"): 322,
    }
    assert tree.model.root.split.primary.statistics["statistic"] == pytest.approx(662.457, abs=5e-4)
    assert confusion(tree, credit) == [[665, 355], [149, 1295]]
    assert tree.risk().estimate == pytest.approx(0.2045, abs=5e-5)
