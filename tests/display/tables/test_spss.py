"""The figures that SPSS prints for its QUEST tree of credit.sav, which is rebuilt here by hand."""

import numpy as np
import pytest

import dtnb

CARDS = "Tarjetas_crédito"
CUTS = {
    0: ("Ingresos", "Bajo"),
    1: None,
    2: ("Edad", 25.0062146382991),
    5: ("Ingresos", "Medio"),
    6: ("Ingresos", "Medio"),
    9: ("Edad", 29.690087625565),
    10: None,
    11: None,
    12: None,
    13: ("Edad", 34.1456053971559),
    14: ("Edad", 35.5969593389106),
}


@pytest.fixture(scope="module")
def quest(shared):
    tree = dtnb.cart(shared / "reference/spss/credit.sav", "Valoración_credito", grow=False)
    for node, cut in CUTS.items():
        tree = tree.split(node, cut[0], at=cut[1]) if cut else tree.split(node, CARDS, groups=[[1], [2]])
    return tree


def test_gains_rows(quest):
    top = quest.gains("Malo").frame.head(4)
    assert top[["node", "n", "hits"]].to_numpy().tolist() == [
        [4, 467, 421],
        [7, 201, 151],
        [16, 154, 107],
        [18, 430, 180],
    ]
    printed = [[19.0, 41.3, 90.1, 217.8], [8.2, 14.8, 75.1, 181.5], [6.3, 10.5, 69.5, 167.8], [17.5, 17.6, 41.9, 101.1]]
    np.testing.assert_allclose(100 * top[["share", "gain", "rate", "lift"]], printed, atol=0.05 + 1e-9)


def test_gains_rows_are_printed_as_spss_prints_them(quest):
    lines = quest.gains("Malo").to_text().splitlines()
    for cells in ("467 19.0% 421 41.3% 90.1%", "201 8.2% 151 14.8% 75.1%", "154 6.3% 107 10.5% 69.5%"):
        assert any(cells in " ".join(line.split()) for line in lines)


def test_risk_and_confusion(quest):
    risk = quest.risk()
    assert (len(quest.nodes), quest.n_leaves) == (23, 12)
    np.testing.assert_allclose([risk.estimate, risk.se], [0.1964286, 0.0080038], atol=5e-8)
    assert quest.confusion().matrix.to_numpy().tolist() == [[679, 341], [143, 1301]]


def test_regression_risk(shared):
    limits = {"max_depth": 5, "min_parent": 100, "min_child": 50, "min_improvement": 0.0001, "small_child": "stop"}
    tree = dtnb.cart(shared / "reference/spss/car.sav", "coche", prune="training", se=0, **limits)
    np.testing.assert_allclose([tree.risk().estimate, tree.risk().se], [68.4848457, 2.9846951], atol=5e-7)
    assert tree.candidates().frame.improvement[0] == pytest.approx(347.8832, abs=5e-5)
