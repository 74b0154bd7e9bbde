"""Edits by hand. Each gives a new fit, in which the nodes that stay keep their ids."""

from dataclasses import replace
from typing import Any

import numpy as np

from dtnb.editing.by_hand import stated_split
from dtnb.engine import grower
from dtnb.engine.histograms import Histograms
from dtnb.engine.interface import Frontier
from dtnb.errors import Error, check_number, unknown
from dtnb.methods.fit import Fit
from dtnb.methods.pruning import weakest_link
from dtnb.model import Condition, Model, Node, NodeName, Pruning, Split, Splits, Stop, Test, TreeArrays
from dtnb.model.tree_arrays import UNPLACED


def split(fit: Fit, name: NodeName, variable: str | None, at: Any, groups: Any, missing: int | None) -> Fit:
    """Split a node, in place of whatever was below it. The stopping rules give way where they must."""
    node, method = fit.model.node(name), fit.method
    frontier = grower.reach(method.sample.root, fit.model.arrays, node.position)
    predictor = None if variable is None else _predictor(fit, variable)
    if at is None and groups is None and missing is None:
        chosen = _best_split(fit, node, frontier, predictor)
    elif predictor is None or (at is None and groups is None):
        raise Error("A split by hand needs its variable, and at= or groups=.")
    else:
        stated = stated_split(fit.model.predictors[predictor], at, groups, missing)
        chosen = _stated(fit, node, frontier, predictor, stated)
    chosen.by_hand[:] = True
    arrays = fit.model.arrays.grafted(node.position, chosen)
    return _regrown(fit, arrays, np.zeros(len(arrays), int))


def _predictor(fit: Fit, variable: str) -> int:
    names = [predictor.name for predictor in fit.model.predictors]
    if str(variable) not in names:
        raise unknown("predictor", variable, names)
    return names.index(str(variable))


def _best_split(fit: Fit, node: Node, frontier: Frontier, predictor: int | None) -> Splits:
    """The method's own split, on one predictor or on the best; within the size limit if there is such a split."""
    if node.sums.is_pure:
        raise Error(f"Node {node.id} is pure: its cases all have the same {fit.model.target.name!r}.")
    for method in (fit.method, replace(fit.method, min_child=1)):
        found = method.search(frontier, frontier.sums)
        best = int(method.choose(found, frontier.sums)[0][0]) if predictor is None else predictor
        if found.arity[0, best]:
            return method.complete(frontier, found.pick(np.array([best])))
    what = "No predictor" if predictor is None else f"No split on {fit.model.predictors[predictor].name!r}"
    raise Error(f"{what} tells the cases of node {node.id} apart. To force a split, give at= or groups=.")


def _stated(fit: Fit, node: Node, frontier: Frontier, predictor: int, stated: Split) -> Splits:
    """Check a split that the user spelt out against the node's cases, and add its route and its figures."""
    if UNPLACED in stated.primary.branches:
        stated = _with_the_rest(stated, frontier, predictor)
    if stated.arity < 2:
        raise Error(f"That keeps all of node {node.id} in one branch. A split needs two or more.")
    splits = stated.pack(fit.model.predictors)
    if missing_is_open := stated.default is not None and stated.default < 0:
        splits = fit.method.complete(frontier, splits)
    sizes = frontier.sides(splits).sums.moments[0, 0] if missing_is_open else frontier.descend(splits).sums.n
    if len(empty := np.flatnonzero(sizes[: stated.arity] == 0)):
        condition = Condition.of_test(stated.primary, int(empty[0]))
        raise Error(f"No case in node {node.id} has {condition}, so that branch would be empty.")
    figures = fit.method.figures_of(frontier, splits)
    statistics = np.full((1, splits.variable.shape[1], max(len(figures), splits.statistics.shape[2])), np.nan)
    statistics[..., : splits.statistics.shape[2]] = splits.statistics
    statistics[0, 0, : len(figures)] = figures
    return splits._replace(statistics=statistics)


def _with_the_rest(stated: Split, frontier: Frontier, predictor: int) -> Split:
    """Give the answers that no group names a branch of their own, if the node has any."""
    occurring: set[float] = set()

    def note(histograms: Histograms) -> None:
        for column in np.flatnonzero(histograms.predictors == predictor):
            occurring.update(histograms.value[histograms.start[column, 0] : histograms.end[column, 0]].tolist())

    frontier.scan(note)
    branches = stated.primary.branches
    if not any(branch == UNPLACED and level in occurring for level, branch in enumerate(branches)):
        return stated
    placed = tuple(stated.arity if branch == UNPLACED else branch for branch in branches)
    return replace(stated, primary=Test(stated.variable, placed), arity=stated.arity + 1)


def grow(fit: Fit, name: NodeName | None, levels: int | None) -> Fit:
    """Grow the leaves at or below a node under the stopping rules, by so many levels or to the end."""
    if levels is not None:
        check_number("levels", levels, 1, whole=True)
    arrays = fit.model.arrays
    allowance = np.zeros(len(arrays), int)
    allowance[0 if name is None else fit.model.node(name).position] = min(levels or np.inf, grower.UNLIMITED)
    grown = _regrown(fit, arrays, arrays.inherit(allowance, np.maximum))
    return grown if levels else _without_idle_growth(fit, grown.model)


def _without_idle_growth(fit: Fit, grown: Model) -> Fit:
    is_new = ~np.isin(grown.ids, fit.model.ids[~fit.model.arrays.is_leaf])
    return _reshaped(fit, grown.arrays.cut(is_new & fit.method.idle_splits(grown.arrays), Stop.NO_SPLIT))


def _regrown(fit: Fit, arrays: TreeArrays, allowance: np.ndarray) -> Fit:
    return _reshaped(fit, grower.grow(fit.method.sample.root, fit.method.decide, arrays, allowance))


def collapse(fit: Fit, name: NodeName) -> Fit:
    """Make a node a leaf."""
    node = fit.model.node(name)
    return fit if node.is_leaf else _reshaped(fit, fit.model.arrays.cut(node.position, Stop.COLLAPSED))


def pruning_of(fit: Fit) -> Pruning:
    """The sequence that the tree was chosen from or, failing that, the sequence of its own subtrees."""
    model = fit.model
    return model.pruning or weakest_link.sequence(model.arrays, model.priors_and_costs, model.info.options.get("loss"))


def subtree(fit: Fit, leaves: int) -> Fit:
    """The largest tree of the pruning sequence with at most so many leaves."""
    check_number("leaves", leaves, 1, whole=True)
    steps = pruning_of(fit)
    step = int(np.searchsorted(steps.leaves, leaves, side="right")) - 1
    if (arrays := steps.subtree(step)).is_leaf.sum() < steps.leaves[step]:
        raise Error(
            f"This tree was saved with its subtrees of up to {arrays.is_leaf.sum()} leaves, since larger ones could "
            "single out respondents. Use tree.attach(data) first, or grow it again."
        )
    return _reshaped(fit, arrays, replace(steps, chosen=step))


def name(fit: Fit, node: NodeName, text: str) -> Fit:
    """Name a segment; an empty name takes it away."""
    if not isinstance(text, str):
        raise Error(f"A segment's name is text, not {text!r}.")
    names = {**fit.model.names, fit.model.node(node).id: text.strip()}
    return replace(fit, model=replace(fit.model, names={node: text for node, text in names.items() if text}))


def _reshaped(fit: Fit, arrays: TreeArrays, pruning: Pruning | None = None) -> Fit:
    return replace(fit, model=fit.model.reshaped(arrays, pruning))
