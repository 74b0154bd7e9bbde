"""CART against the trees that rpart grew, node by node."""

import math

import numpy as np
import pytest

import dtnb
from dtnb.model.predicting import arrivals
from tests.references import cases, dataset, load

TIE = "a marked tie"
STRANDED = "rpart leaves rows in an inner node"
TOO_GOOD = "rpart drops a nominal surrogate that is nearly perfect"
DIFFERENCES = {
    "Soybean__gini": {11: TIE},
    "Soybean__information": {15: TOO_GOOD},
    "TitanicSurvival__gini_nosurrogates": {2: STRANDED, 6: STRANDED, 14: STRANDED},
    "cu_summary__anova": {12: STRANDED, 37: TOO_GOOD, 38: TOO_GOOD},
}
# Cases whose folds meet no tie that matters, no weights, and no held-out value that lies exactly on a cut.
CROSS_VALIDATED = ["CES11__gini", "Titanic__gini", "Titanic__information", "GSSvocab__anova", "solder__anova"]


def grown_like(shared, case, **options):
    frame, _ = dataset(shared, case["data"])
    settings, classes = case["settings"], case["classes"]
    if settings["loss_matrix"]:
        pairs = [(i, j) for i in range(len(classes)) for j in range(len(classes)) if i != j]
        options["costs"] = {(classes[i], classes[j]): settings["loss_matrix"][i][j] for i, j in pairs}
    tree = dtnb.cart(
        frame,
        case["target"],
        case["predictors"],
        criterion="entropy" if settings["criterion"] == "information" else "gini",
        missing="surrogate",
        max_depth=settings["max_depth"],
        min_parent=settings["min_rows_to_split"],
        min_child=settings["min_rows_in_child"],
        weight=settings["weight_column"],
        priors=settings["priors"] and dict(zip(classes, settings["priors"], strict=True)),
        loss="cost",
        **options,
    )
    return frame, tree


def rows_by_node(leaf_of_row, parent_of):
    rows = {}
    for row, node in enumerate(leaf_of_row):
        while node is not None:
            rows.setdefault(node, set()).add(row)
            node = parent_of(node)
    return rows


class Comparison:
    """Walks both trees from the root. `excused` lists the nodes below which they may differ, with the reason."""

    def __init__(self, case, frame, tree):
        self.case, self.frame, self.model, self.excused, self.compared = case, frame, tree.model, [], 0
        self.nodes = {node["id"]: node for node in case["nodes"]}
        self.theirs = rows_by_node(case["leaf_of_row"], lambda id: self.nodes[id]["parent"])
        leaves = [self.model.nodes[p] for p in arrivals(self.model, dtnb.Survey(frame)).position]
        self.ours = rows_by_node(leaves, lambda node: node.parent)
        self.walk(self.model.root, self.nodes[1])

    def walk(self, ours, theirs):
        self.compared += 1
        self.check_totals(ours, theirs)
        if theirs["variable"] is None:
            assert ours.is_leaf or self.case["settings"]["snip_subtrees_without_risk_gain"]
            return
        assert self.improvement(ours) == pytest.approx(theirs["improvement"], rel=1e-6, abs=1e-6), theirs
        children = [self.nodes[2 * theirs["id"] + side] for side in (0, 1)]
        pairs = [(a, b) for a in ours.children for b in children if self.ours[a] == self.theirs[b["id"]]]
        if ours.split.variable.name != theirs["variable"]:
            assert theirs.get("tied"), theirs
        if len(pairs) < 2:
            self.excused.append((theirs["id"], self.excuse(ours, theirs)))
            return
        for pair in pairs:
            self.walk(*pair)

    def check_totals(self, ours, theirs):
        assert ours.sums.n == theirs["n"]
        if self.case["classes"] is None:
            assert ours.sums.mean == pytest.approx(theirs["mean"])
            return
        assert ours.sums.counts == pytest.approx(theirs["counts"])
        predicted = self.model.target.answers[self.model.predictions[ours.position]]
        assert predicted == theirs["prediction"] or theirs.get("prediction_tied")

    def improvement(self, node):
        """On rpart's scale."""
        fall = node.split.primary.statistics["improvement"] * self.model.root.sums.weight
        if self.case["classes"] is None:
            return fall / (node.sums.variance * node.sums.weight)
        return fall * math.log(2) if self.case["settings"]["criterion"] == "information" else fall

    def excuse(self, ours, theirs):
        """The only reasons for which the children may hold other rows."""
        if theirs.get("tied"):
            return TIE
        differing = min((self.ours[c] ^ self.theirs[2 * theirs["id"]] for c in ours.children), key=len)
        assert self.frame[theirs["variable"]].iloc[list(differing)].isna().all(), theirs
        if theirs["id"] in self.case["leaf_of_row"]:
            return STRANDED
        listed = [surrogate["variable"] for surrogate in theirs["surrogates"]]
        extra = [test for test in ours.split.surrogates if test.variable.name not in listed]
        assert extra and all(self.is_nearly_perfect(ours, test) for test in extra), theirs
        return TOO_GOOD

    def is_nearly_perfect(self, node, test):
        """Whether fewer than two rows from some side disagree with a nominal surrogate."""
        if test.variable.measure != "nominal":
            return False
        wrong = []
        for side, child in enumerate(node.children):
            rows = self.frame.iloc[list(self.ours[child])].dropna(subset=[node.split.variable.name, test.variable.name])
            wrong.append((np.array(test.branches)[rows[test.variable.name].cat.codes] != side).sum())
        return min(wrong) < 2


@pytest.mark.parametrize("name", cases("rpart"))
def test_nodes_and_pruning_sequence(shared, name):
    case = load(shared, f"cases/{name}")
    frame, tree = grown_like(shared, case, prune=None)
    comparison = Comparison(case, frame, tree)
    assert dict(comparison.excused) == DIFFERENCES.get(name.removeprefix("rpart__").removesuffix(".json"), {})
    if comparison.excused:
        return
    assert comparison.compared == len(case["nodes"])
    if "cptable" not in case:
        return
    _, snipped = grown_like(shared, case, prune="training", se=0)
    steps, table = snipped.model.pruning, case.get("textbook_cptable") or case["cptable"]
    assert snipped.n_leaves == case["n_leaves"]
    assert (steps.leaves - 1).tolist() == [row["n_splits"] for row in table]
    assert steps.risk / steps.risk[0] == pytest.approx([row["rel_error"] for row in table], abs=1e-6)
    assert steps.alpha[:-1] / steps.risk[0] == pytest.approx([row["cp"] for row in table[:-1]], abs=1e-6)


@pytest.mark.parametrize("name", CROSS_VALIDATED)
def test_cross_validated_risk_and_its_standard_error(shared, name):
    case = load(shared, f"cases/rpart__{name}.json")
    steps = grown_like(shared, case, folds=case["folds"])[1].model.pruning
    root = steps.training_risk[0]
    assert steps.risk / root == pytest.approx([row["xerror"] for row in case["cptable"]], abs=1e-6)
    assert steps.se / root == pytest.approx([row["xstd"] for row in case["cptable"]], abs=1e-6)
