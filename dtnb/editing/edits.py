"""Edits by hand. Each gives a new fit, in which the nodes that stay keep their ids."""

from collections.abc import Mapping, Set
from dataclasses import replace
from typing import Any

import numpy as np

from dtnb.editing.by_hand import completed, stated_split
from dtnb.editing.history import Edit, EditedFit, plain, recorded
from dtnb.editing.keeping import resplit, with_old_ids
from dtnb.engine import grower
from dtnb.engine.interface import Frontier
from dtnb.errors import Error, check_choice, check_number
from dtnb.methods.fit import Fit
from dtnb.methods.pruning import weakest_link
from dtnb.model import Model, Node, NodeName, Pruning, Splits, Stop, TreeArrays
from dtnb.survey.naming import find, relabelled


def split(
    fit: Fit, name: NodeName, variable: str | None, at: Any, groups: Any, missing: int | None, keep: bool = False
) -> Fit:
    """Split a node, in place of whatever was below it unless that is to be kept. The stopping rules give way."""
    check_choice("keep", keep, False, True)
    node, method, (at, groups, missing) = fit.model.node(name), fit.method, plain([at, groups, missing])
    frontier = grower.reach(method.root, fit.model.arrays, node.position)
    predictor = (
        None if variable is None else fit.model.predictors.index(find(variable, fit.model.predictors, "predictor"))
    )
    if at is None and groups is None and missing is None:
        chosen = _best_split(fit, node, frontier, predictor)
    elif predictor is None or (at is None and groups is None):
        raise Error("A split by hand needs its variable, and at= or groups=.")
    else:
        stated = stated_split(fit.model.predictors[predictor], at, groups, missing)
        chosen = completed(method, node, frontier, predictor, stated)
    chosen.by_hand[:] = True
    if keep and not node.is_leaf:
        arrays, forebears = resplit(fit, node, frontier, chosen)
        model = with_old_ids(_recounted(fit, arrays), node, forebears)
    else:
        model = _recounted(fit, fit.model.arrays.grafted(node.position, chosen))
    subject, stated_before = None if predictor is None else model.predictors[predictor].name, fit.model.stated
    if at is None and groups is None:
        model = _with_stated(model, stated_before - {node.id})
    elif keep and node.split and node.split.variable.name == subject:  # a cut that is only moved stands on its search
        model = _with_stated(model, stated_before)
    else:
        model = _with_stated(model, stated_before | {node.id})
    edit = Edit("split", node.path, subject, {"at": at, "groups": groups, "missing": missing, "keep": keep or None})
    return recorded(fit, edit, fit.with_expected(model))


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


def grow(fit: Fit, name: NodeName | None, levels: int | None) -> Fit:
    """Grow the leaves at or below a node under the stopping rules, by so many levels or to the end."""
    if levels is not None:
        check_number("levels", levels, 1, whole=True)
    arrays, node = fit.model.arrays, fit.model.node(0 if name is None else name)
    allowance = np.zeros(len(arrays), int)
    allowance[node.position] = min(levels or np.inf, grower.UNLIMITED)
    grown = _regrown(fit, arrays, arrays.inherit(allowance, np.maximum))
    edit = Edit("grow", node.path, options={"levels": plain(levels)})
    return recorded(fit, edit, grown if levels else _without_idle_growth(fit, grown))


def _without_idle_growth(fit: Fit, grown: Model) -> Model:
    is_new = ~np.isin(grown.ids, fit.model.ids[~fit.model.arrays.is_leaf])
    return _reshaped(fit, grown.arrays.cut(is_new & fit.method.idle_splits(grown.arrays), Stop.NO_SPLIT))


def _recounted(fit: Fit, arrays: TreeArrays) -> Model:
    return _regrown(fit, arrays, np.zeros(len(arrays), int))


def _regrown(fit: Fit, arrays: TreeArrays, allowance: np.ndarray) -> Model:
    return _reshaped(fit, grower.grow(fit.method.root, fit.method.decide, arrays, allowance))


def collapse(fit: Fit, name: NodeName) -> Fit:
    """Make a node a leaf."""
    node = fit.model.node(name)
    if node.is_leaf:
        return fit
    model = _reshaped(fit, fit.model.arrays.cut(node.position, Stop.COLLAPSED))
    return recorded(fit, Edit("collapse", node.path), model)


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
    model = _reshaped(fit, arrays, replace(steps, chosen=step))
    return recorded(fit, Edit("subtree", options={"leaves": plain(leaves)}), model)


def name(fit: Fit, node: NodeName, text: str) -> Fit:
    """Name a segment; an empty name takes it away."""
    if not isinstance(text, str):
        raise Error(f"A segment's name is text, not {text!r}.")
    named = fit.model.node(node)
    names = {**fit.model.names, named.id: text.strip()}
    model = replace(fit.model, names={node: text for node, text in names.items() if text})
    return recorded(fit, Edit("name", named.path, str(text)), model)


def relabel(fit: Fit, labels: Mapping[object, str]) -> Fit:
    """Give variables new labels. This is no edit: the unedited tree gets them too."""
    target, *predictors = relabelled([fit.model.target, *fit.model.predictors], labels)
    fit = replace(fit, model=replace(fit.model, target=target, predictors=tuple(predictors)))
    return replace(fit, origin=relabel(fit.origin, labels)) if isinstance(fit, EditedFit) else fit


def _reshaped(fit: Fit, arrays: TreeArrays, pruning: Pruning | None = None) -> Model:
    return _with_stated(fit.reshaped(arrays, pruning).model, fit.model.stated)


def _with_stated(model: Model, nodes: Set[int]) -> Model:
    """The model in which, of these nodes, those that are split had their branches stated and not searched for."""
    return replace(model, stated=frozenset(model.ids[~model.arrays.is_leaf].tolist()) & nodes)
