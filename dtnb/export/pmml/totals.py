"""The totals of an imported tree's nodes, and predictions that are the file's own."""

from collections.abc import Sequence
from dataclasses import replace
from xml.etree.ElementTree import Element

import numpy as np

from dtnb.export.pmml.predicates import code_of
from dtnb.export.pmml.xml import Unreadable, attribute, number
from dtnb.model import Model, Moments, PriorsAndCosts
from dtnb.model.moments import WEIGHT_POWERS
from dtnb.survey import Variable

NUDGE = 1e-7  # enough to settle a tie between classes


def node_totals(tree: Element, nodes: Sequence[Element], arity: np.ndarray, target: Variable) -> Moments:
    """The leaves' totals, added up for the nodes above. PMML's counts may be weighted, but do not say so."""
    leaves = [node for node, children in zip(nodes, arity, strict=True) if not children]
    centre = float(round(number(nodes[0].get("score", "0")))) if target.is_scale else None
    with np.errstate(all="ignore"):
        found = _by_class(leaves, target, "recordCount") if centre is None else _powers(tree, leaves, centre)
    sizes = found.sum(axis=1) if centre is None else found[:, 0]
    if not (np.abs(found).max() < 1e150 and sizes.sum() > 0) or (found if centre is None else sizes).min() < 0:
        raise Unreadable("does not count the cases in its leaves")
    totals = np.zeros((len(nodes), found.shape[1]))
    totals[arity == 0] = found
    for child, parent in reversed(list(enumerate(np.repeat(np.arange(len(nodes)), arity), start=1))):
        totals[parent] += totals[child]
    return Moments(np.repeat(totals[:, None], WEIGHT_POWERS, axis=1), centre)


def _by_class(nodes: Sequence[Element], target: Variable, name: str) -> np.ndarray:
    """One attribute of the nodes' score distributions, as [node, class]."""
    values = np.zeros((len(nodes), len(target.levels)))
    for row, node in zip(values, nodes, strict=True):
        for part in node.iterfind("ScoreDistribution"):
            row[_class_of(attribute(part, "value"), target)] = number(part.get(name, "0"))
    return values


def _class_of(text: str, target: Variable) -> int:
    if (code := code_of(text, target)) not in target.levels:
        raise Unreadable(f"is damaged: {text!r} is no class of {target.name!r}")
    return target.levels.index(code)


def _powers(tree: Element, leaves: Sequence[Element], centre: float) -> np.ndarray:
    """Sums of the powers 0 to 4. SPSS gives each leaf's deviation, and the risk's error gives their common kurtosis."""
    n, mean = (np.array([number(attribute(leaf, name)) for leaf in leaves]) for name in ("recordCount", "score"))
    deviation = np.array([_extension(leaf, "X-Node/X-RegInfo", "stdDev") for leaf in leaves])
    second, mean = np.maximum(n - 1, 0) * deviation**2, mean - centre
    fourth, total = second**2 / np.maximum(n, 1), n.sum()
    if (error := _extension(tree, "X-seOfRisk", "value")) and fourth.any():
        fourth *= ((error * total) ** 2 + second.sum() ** 2 / total) / fourth.sum()
    else:
        fourth *= 3
    about_mean = [0 * n, 0 * n, second, 3 * mean * second, 6 * mean**2 * second + fourth]
    return n[:, None] * mean[:, None] ** np.arange(5) + np.transpose(about_mean)


def _extension(element: Element, path: str, name: str) -> float:
    found = element.find(f"Extension/{path}")
    return 0.0 if found is None else number(found.get(name, "0"))


def predicting_as_scored(model: Model, tree: Element, nodes: Sequence[Element]) -> Model:
    """The model under the file's priors and probabilities, and with the class that the file gives each leaf."""
    target, leaves = model.target, np.flatnonzero(model.arrays.is_leaf)
    scores = {at: nodes[at].attrib["score"] for at in leaves.tolist() if "score" in nodes[at].attrib}
    if target.is_scale:
        return model
    model = replace(model, priors_and_costs=PriorsAndCosts(_priors(tree, model)))
    stated = _by_class(nodes, target, "probability")
    is_stated = np.isclose(stated.sum(axis=1), 1) & (stated >= 0).all(axis=1)
    shares = np.where(is_stated[:, None], stated, model.forecasts)
    for at, score in scores.items():
        scored = _class_of(score, target)
        if not (is_stated[at] or model.arrays.sums.n[at]):
            shares[at] = np.eye(len(target.levels))[scored] if shares[at].argmax() != scored else shares[at]
        if shares[at].max() - shares[at, scored] > NUDGE / 2:
            raise Unreadable(
                f"predicts {score!r} at node {model.ids[at]}, which is not its likeliest class, and does not give the "
                "costs that made it so. Grow the tree in dtnb with costs=, or without costs in its own program"
            )
        if model.priors_and_costs.decide(shares[at]) != scored:
            shares[at] *= 1 - NUDGE
            shares[at, scored] += NUDGE
    return model if np.allclose(shares, model.forecasts, rtol=0, atol=1e-12) else replace(model, expected=shares)


def _priors(tree: Element, model: Model) -> np.ndarray | None:
    """SPSS's priors, unless they are the sample's own shares."""
    priors = np.zeros(len(model.target.levels))
    for part in tree.iterfind("Extension/X-TreeModel/X-Priors/X-Prior-Value"):
        priors[_class_of(attribute(part, "targetCategory"), model.target)] = number(attribute(part, "value"))
    if priors.min() <= 0 or np.allclose(priors := priors / priors.sum(), model.root.sums.shares):
        return None
    return priors
