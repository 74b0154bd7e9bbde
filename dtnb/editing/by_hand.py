"""A split as a user states it: cuts, groups of answers, and the place of missing values."""

from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from dtnb.engine.histograms import Histograms
from dtnb.engine.interface import Frontier
from dtnb.errors import Error, check_number
from dtnb.methods.method import Method
from dtnb.model import Condition, Node, Split, Splits, Test
from dtnb.model.tree_arrays import LARGEST, UNPLACED
from dtnb.survey import Variable


def stated_split(variable: Variable, at: Any, groups: Any, missing: int | None) -> Split:
    """The split that `Tree.split` describes. Without `missing`, the method will choose that route."""
    if at is not None and groups is not None:
        raise Error("Give at= or groups=, not both.")
    if groups is not None:
        test, arity, grouped = _by_groups(variable, groups)
        missing = grouped if missing is None else missing
    else:
        test = _by_cuts(variable, _listed(at))
        arity = max(test.branches) + 1
    if missing is not None:
        check_number("missing", missing, 0, arity, whole=True)
        arity = max(arity, int(missing) + 1)
    return Split(test, arity, LARGEST if missing is None else int(missing), by_hand=True)


def _listed(given: Any) -> list:
    return list(given) if np.iterable(given) and not isinstance(given, str) else [given]


def _by_cuts(variable: Variable, cuts: list) -> Test:
    """Each cut is the last value, or the last answer, of a branch."""
    if variable.measure == "nominal":
        raise Error(f"{variable.name!r} is nominal, so it has no order to cut. Use groups=[[...], [...]].")
    if variable.measure == "ordinal":
        ends = sorted({variable.position(cut) for cut in cuts})
        return Test(variable, tuple(np.searchsorted(ends, range(len(variable.levels))).tolist()))
    if wrong := [cut for cut in cuts if not isinstance(cut, Real) or not np.isfinite(float(cut))]:
        raise Error(f"{variable.name!r} is a scale, so at= takes numbers, not {wrong[0]!r}.")
    points = tuple(sorted(set(map(float, cuts))))
    return Test(variable, tuple(range(len(points) + 1)), points)


def _by_groups(variable: Variable, groups: Any) -> tuple[Test, int, int | None]:
    """None stands for missing. Answers that no group names are left for the caller to place."""
    if variable.is_scale:
        raise Error(f"{variable.name!r} is a scale. Cut it with at=[...], or declare it ordinal or nominal.")
    listed = [_listed(group) for group in _listed(groups)]
    branch_of: dict[int | None, int] = {}
    for branch, group in enumerate(listed):
        for answer in group:
            level = None if pd.isna(answer) is True else variable.position(answer)
            if branch_of.setdefault(level, branch) != branch:
                raise Error(f"{answer!r} is in two groups. Each answer of {variable.name!r} can take one branch.")
    branches = tuple(branch_of.get(level, UNPLACED) for level in range(len(variable.levels)))
    return Test(variable, branches), len(listed), branch_of.get(None)


def completed(method: Method, node: Node, frontier: Frontier, predictor: int, stated: Split) -> Splits:
    """Check a stated split against the node's cases, and add its route for missing values and its statistics."""
    if UNPLACED in stated.primary.branches:
        stated = _with_the_rest(stated, frontier, predictor)
    if stated.arity < 2:
        raise Error(f"That keeps all of node {node.id} in one branch. A split needs two or more.")
    splits = stated.pack(node.model.predictors)
    if missing_is_open := stated.default is not None and stated.default < 0:
        splits = method.complete(frontier, splits)
    sizes = frontier.sides(splits).sums.moments[0, 0] if missing_is_open else frontier.descend(splits).sums.n
    if len(empty := np.flatnonzero(sizes[: stated.arity] == 0)):
        condition = Condition.of_test(stated.primary, int(empty[0]))
        raise Error(f"No case in node {node.id} has {condition}, so that branch would be empty.")
    return with_statistics(method, frontier, splits)


def with_statistics(method: Method, frontier: Frontier, splits: Splits) -> Splits:
    """The split of one node, with the statistics that the method gives it on that node's cases."""
    own = method.statistics_of(frontier, splits)
    statistics = np.full((1, splits.variable.shape[1], max(len(own), splits.statistics.shape[2])), np.nan)
    statistics[..., : splits.statistics.shape[2]] = splits.statistics
    statistics[0, 0, : len(own)] = own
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
