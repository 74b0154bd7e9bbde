"""Reading a split as a user states it: cuts, groups of answers, and the place of missing values."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from dtnb.errors import Error, check_number
from dtnb.model import Split, Test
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
        arity += missing == arity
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
