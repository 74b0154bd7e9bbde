"""The figures by which textbooks choose a split, and the working of R-C4.5's pooling."""

from dataclasses import replace
from itertools import combinations
from math import inf
from typing import Any

import numpy as np
import pandas as pd

from dtnb.compiled import kernel
from dtnb.engine.answers import AnswerCounts, answers_at
from dtnb.engine.candidates import Candidates, midway
from dtnb.engine.grower import reach
from dtnb.engine.interface import Sample
from dtnb.errors import Error, unknown
from dtnb.methods.binary.cart import Cart
from dtnb.methods.entropy.family import Id3, Rc45, unordered
from dtnb.methods.entropy.information import entropy, gini
from dtnb.methods.fit import Fit
from dtnb.model import Condition, Node, Split
from dtnb.survey import Variable

MOST_SUBSET_LEVELS = 12
CRITERIA = ("branches", "entropy", "gain", "split_information", "gain_ratio", "modified_gain", "gini", "binary_gini")


def criteria(sample: Sample, mean: str) -> pd.DataFrame:
    """A row a predictor. `cut` and `binary` are the conditions of the first branch of ID3's and of CART's split."""
    sample = replace(sample, predictors=unordered(sample.predictors))
    root, whole = sample.root, float(sample.sums.weight)
    methods = (
        Id3(sample=sample),
        Rc45(sample=sample, min_child=1, mean=mean),
        Cart(sample=sample, min_child=1, missing="surrogate"),
    )
    multiway, pooled, binary = (method.search(root, root.sums) for method in methods)
    rows = []
    for predictor, (variable, answers) in enumerate(zip(sample.predictors, answers_at(root), strict=True)):
        row: dict[str, Any] = {"variable": variable.name, "label": variable.title, "n": answers.n.sum()}
        cut = _first_branch(multiway, predictor, sample.predictors) if variable.is_scale else None
        if len(answers.values):
            counts = answers.counts if not variable.is_scale else _either_side(answers, cut.high if cut else inf)
            row |= _figures(counts, whole)
            has_pooled = pooled.arity[0, predictor] and not variable.is_scale
            row["modified_gain"] = pooled.score[0, predictor] if has_pooled else row["gain"]
            fall = binary.statistics[0, predictor, 0] * whole / counts.sum()
            row["binary_gini"] = max(0.0, gini(counts.sum(axis=0)) - fall)
        rows.append(row | {"cut": cut, "binary": _first_branch(binary, predictor, sample.predictors)})
    return pd.DataFrame(rows, columns=["variable", "label", "n", *CRITERIA, "cut", "binary"])


def _first_branch(found: Candidates, predictor: int, predictors: tuple[Variable, ...]) -> Condition | None:
    if not found.arity[0, predictor]:
        return None
    return Condition.of_test(Split.unpack(found.pick(np.array([predictor])), 0, predictors, ()).primary, 0)


def _either_side(answers: AnswerCounts, cut: float) -> np.ndarray:
    below = answers.values <= cut
    return np.stack([answers.counts[side].sum(axis=0) for side in (below, ~below) if side.any()])


def _figures(counts: np.ndarray, whole: float) -> dict[str, Any]:
    """The figures of splits whose counts are by [..., branch, class]. The rest of `whole` gave no answer."""
    sizes = counts.sum(axis=-1)
    known = sizes.sum(axis=-1, keepdims=True)
    after = (entropy(counts) * sizes / known).sum(axis=-1)
    gain = np.maximum(entropy(counts.sum(axis=-2)) - after, 0) * known[..., 0] / whole
    information = entropy(np.concatenate([sizes, np.maximum(whole - known, 0)], axis=-1))
    return {
        "branches": counts.shape[-2],
        "entropy": after,
        "gain": gain,
        "split_information": information,
        "gain_ratio": gain / np.where(information > 1e-9, information, np.nan),
        "gini": (gini(counts) * sizes / known).sum(axis=-1),
    }


def binary_splits(sample: Sample, name: str) -> pd.DataFrame:
    """Every way to split one predictor in two, by the `condition` of its first branch."""
    predictor = _position(sample.predictors, name)
    variable, answers = unordered(sample.predictors)[predictor], answers_at(sample.root)[predictor]
    if len(answers.values) < 2:
        raise Error(f"{name!r} has fewer than two different answers here, so it cannot be split.")
    conditions, sides = (_cuts if variable.is_scale else _subsets)(variable, answers)
    counts = np.stack([sides, np.maximum(answers.counts.sum(axis=0) - sides, 0)], axis=1)
    return pd.DataFrame({"condition": conditions} | _figures(counts, float(sample.sums.weight))).drop(
        columns="branches"
    )


def _cuts(variable: Variable, answers: AnswerCounts) -> tuple[list[Condition], np.ndarray]:
    cuts = map(_midway, answers.values[:-1], answers.values[1:])
    return [Condition(variable, high=cut) for cut in cuts], answers.counts.cumsum(axis=0)[:-1]


@kernel
def _midway(low: float, high: float) -> float:
    return midway(low, high)


def _subsets(variable: Variable, answers: AnswerCounts) -> tuple[list[Condition], np.ndarray]:
    if (bins := len(answers.values)) > MOST_SUBSET_LEVELS:
        raise Error(
            f"{variable.name!r} has {bins} answers, and their groupings are listed for at most {MOST_SUBSET_LEVELS}. "
            "The best one is in the column binary_split."
        )
    subsets = [[0, *rest] for size in range(bins - 1) for rest in combinations(range(1, bins), size)]
    conditions = [Condition(variable, tuple(answers.values[subset].astype(int).tolist())) for subset in subsets]
    return conditions, np.array([answers.counts[subset].sum(axis=0) for subset in subsets])


def _position(predictors: tuple[Variable, ...], name: str) -> int:
    names = [variable.name for variable in predictors]
    if str(name) not in names:
        raise unknown("predictor", name, names)
    return names.index(str(name))


def pooling(fit: Fit, node: Node, name: str | None) -> pd.DataFrame:
    """A row for each answer of each nominal that could split a node, the best modified gain first."""
    if not isinstance(method := fit.method, Rc45):
        raise Error(f"Only dtnb.rc45 pools branches, and this tree is from {method.name}. See tree.candidates(node).")
    predictors = fit.model.predictors
    wanted = range(len(predictors)) if name is None else [_position(predictors, name)]
    if name is not None and (measure := predictors[wanted[0]].measure) != "nominal":
        raise Error(f"{name!r} is {measure}, so it is cut in two and never pooled. Declare it nominal to pool it.")
    frontier = reach(method.sample.root, fit.model.arrays, node.position)
    found, tables = method.search(frontier, frontier.sums), answers_at(frontier)
    nominals = [p for p in wanted if predictors[p].measure == "nominal" and found.arity[0, p]]
    rows = []
    for predictor in sorted(nominals, key=lambda p: -round(found.score[0, p], 9)):
        variable, answers = predictors[predictor], tables[predictor]
        levels, counts = answers.values.astype(int), answers.counts * method.factors
        branch, entropies = found.branch[0, found.slots.offset[predictor] + levels], entropy(counts)
        mean = np.average(entropies, weights=counts.sum(axis=1) if method.mean == "weighted" else None)
        pooled, (modified_gain, gain) = np.bincount(branch)[branch] > 1, found.statistics[0, predictor]
        for level, n, bits, is_pooled in zip(levels, answers.n, entropies, pooled, strict=True):
            answer = variable.answers[level]
            rows.append((variable.name, variable.title, answer, n, bits, mean, is_pooled, gain, modified_gain))
    columns = ["variable", "label", "answer", "n", "entropy", "mean_entropy", "pooled", "gain", "modified_gain"]
    return pd.DataFrame(rows, columns=columns)
