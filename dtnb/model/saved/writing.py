"""A model as plain values, in terms of variables, nodes and splits."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from enum import Enum
from typing import Any

import numpy as np

from dtnb.model.model import Model, Pruning
from dtnb.model.node import Node
from dtnb.model.saved.schema import UNSAVED, Totals
from dtnb.model.split import Split, Test
from dtnb.model.tree_arrays import UNPLACED
from dtnb.survey import Variable
from dtnb.survey.notes import Note


def described(model: Model) -> dict[str, Any]:
    """Everything but the envelope."""
    return {
        "target": _variable(model.target),
        "predictors": list(map(_variable, model.predictors)),
        "origin": _plain(replace(model.info, options=_options(model))),
        "priors": _numbers(model.priors_and_costs.priors),
        "costs": _numbers(model.priors_and_costs.costs),
        "centre": _numbers(model.arrays.sums.centre),
        "edited": model.edited,
        "nodes": list(map(_node, model.nodes)),
        "pruning": model.pruning and _pruning(model.pruning, model),
    }


def _options(model: Model) -> dict[str, Any]:
    """JSON's keys are text, so an option that is keyed by the target's codes, as scores may be, takes its labels."""
    target, options = model.target, dict(model.info.options)
    answers = dict(zip(target.levels, target.answers, strict=True))
    for name, value in options.items():
        if isinstance(value, Mapping):
            options[name] = {
                key if isinstance(key, str) else answers.get(key, key): item for key, item in value.items()
            }
    return options


def _variable(variable: Variable) -> dict[str, Any]:
    return {**_plain(variable), "labels": _plain(list(variable.labels.items()))}


def _node(node: Node) -> dict[str, Any]:
    sums, expected = node.sums, node.model.expected
    saved = {
        "id": node.id,
        "name": node.name,
        "children": [child.id for child in node.children],
        "stopped": node.stopped.name.lower() if node.is_leaf else None,
        "totals": dict(zip(Totals.__struct_fields__, _numbers(sums.moments), strict=True)),
        "split": node.split and {**_split(node.split), "stated": node.id in node.model.stated},
    }
    if sums.design:
        saved["design"] = {field.name: _numbers(getattr(sums.design, field.name)) for field in fields(sums.design)}
    if expected is not None:
        saved["expected"] = _numbers(np.ravel(expected[node.position]))
    return saved


def _split(split: Split) -> dict[str, Any]:
    return {
        **_test(split.primary, split.arity),
        "surrogates": [_test(test, split.arity) for test in split.surrogates],
        "default": split.default,
        "met_missing": split.met_missing,
        "by_hand": split.by_hand,
    }


def _test(test: Test, arity: int) -> dict[str, Any]:
    statistics = {name: _numbers(value) for name, value in test.statistics.items()}
    if test.variable.is_scale:
        branches = [None if branch == UNPLACED else branch for branch in test.branches]
        route = {"cuts": _numbers(test.cuts), "branches": branches}
    else:
        route = {"groups": [[] for _ in range(arity)]}
        for code, branch in zip(test.variable.levels, test.branches, strict=True):
            if branch != UNPLACED:
                route["groups"][branch].append(_plain(code))
    return {"variable": test.variable.name, **route, "statistics": statistics}


def _pruning(steps: Pruning, model: Model) -> dict[str, Any]:
    full = replace(
        model, arrays=steps.full, ids=np.arange(len(steps.full)), names={}, stated=frozenset(), expected=None
    )
    columns = {key: _numbers(getattr(steps, key)) for key in ("leaves", "alpha", "training_risk", "risk", "se")}
    return {
        "loss": steps.loss,
        "judged_by": steps.judged_by,
        "chosen": int(steps.chosen),
        "steps": [dict(zip(columns, step, strict=True)) for step in zip(*columns.values(), strict=True)],
        "nodes": [{**_node(node), "alpha": _numbers(steps.critical[node.position])} for node in full.nodes],
    }


def _numbers(numbers: Any) -> Any:
    """A number or an array of them, with whole ones written as such. JSON has no NaN or infinity."""
    values = np.asarray(numbers, float)
    cells, is_whole = values.astype(object), (np.rint(values) == values) & (abs(values) < 2**53)
    cells[is_whole] = values[is_whole].astype(np.int64)
    cells[np.isinf(values)] = values[np.isinf(values)].astype(str)
    cells[np.isnan(values)] = None
    return cells.tolist()


def _plain(value: Any) -> Any:
    """NumPy's values, and Python's containers, enums and dataclasses, as JSON's."""
    if isinstance(value, Note):
        return {"kind": _plain(value.kind), "facts": _plain(value.facts)}
    if isinstance(value, Enum):
        return value.name.lower()
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value) if field.name not in UNSAVED}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value
