"""One predictor's categories at one node, as they are gathered into groups."""

import math
from typing import NamedTuple, cast

import numpy as np

from dtnb.compiled import called, inlined
from dtnb.methods.chaid.significance import Outcome, significance
from dtnb.methods.chaid.tables import TOTAL, TestWorkspace
from dtnb.model.moments import COUNT

FIRST = cast(int, np.int64(0))  # given a plain 0, numba would compile each helper over again


class MergeWorkspace(NamedTuple):
    """Working space, with an item for each category. A group is known by its first category."""

    value: np.ndarray
    """Each category's level, or its bin's upper edge."""
    categories: np.ndarray
    """Their sums, as a table for `significance`."""
    table: np.ndarray
    """The sums of the groups; two more at the end are for trials."""
    group: np.ndarray
    """The group that each category is in."""
    bound: np.ndarray
    """No later group is more like this one than this log p."""
    listed: np.ndarray
    """The groups of `table` that are being tested."""
    order: np.ndarray
    kept: np.ndarray
    scratch: np.ndarray
    testing: TestWorkspace

    @classmethod
    def of(cls, size: int, rows: int, features: int, scores: np.ndarray, df: float) -> "MergeWorkspace":
        """Space for up to this many categories."""
        categories, table = np.empty((2, size + 2, rows, features + 1))
        value, bound, scratch = np.empty((3, size + 2))
        group, listed, order, kept = np.empty((4, size + 2), np.int64)
        return cls(
            value,
            categories,
            table,
            group,
            bound,
            listed,
            order,
            kept,
            scratch,
            TestWorkspace.of(size, rows, features, scores, df),
        )


class Kind(NamedTuple):
    """The categories that are being merged, and the test that tells them apart."""

    size: int
    """The number of categories."""
    ordered: int
    """How many of them, from the first, may join only their neighbours. An ordinal's missing category floats."""
    test: int


@inlined
def exceeds(log_p: float, other: float) -> bool:
    """Whether one log p is above another by more than rounding error."""
    return log_p - other > 1e-9 * (1 + min(abs(log_p), abs(other), 1e12))  # either may be infinite


@inlined
def add_sums(source: np.ndarray, group: int, times: float, table: np.ndarray, to: int) -> None:
    """Add a multiple of one group's sums to those of a group in another table."""
    for row in range(source.shape[1]):
        for feature in range(source.shape[2]):
            table[to, row, feature] += times * source[group, row, feature]


@inlined
def clear_sums(table: np.ndarray, group: int) -> None:
    """Set a group's sums to zero."""
    for row in range(table.shape[1]):
        for feature in range(table.shape[2]):
            table[group, row, feature] = 0


@inlined
def cases_in(workspace: MergeWorkspace, group: int) -> float:
    """A group's number of respondents."""
    return workspace.table[group, COUNT, TOTAL]


@called
def recount(workspace: MergeWorkspace, kind: Kind) -> None:
    """Total the groups anew."""
    for category in range(kind.size):
        clear_sums(workspace.table, category)
        add_sums(workspace.categories, category, 1.0, workspace.table, workspace.group[category])


@called
def join(workspace: MergeWorkspace, kind: Kind, one: int, other: int) -> int:
    """Merge two groups, and return the group that they make."""
    first, second = min(one, other), max(one, other)
    add_sums(workspace.table, second, 1.0, workspace.table, first)
    for category in range(second, kind.size):
        if workspace.group[category] == second:
            workspace.group[category] = first
    return first


@inlined
def list_groups(workspace: MergeWorkspace, end: int) -> int:
    """Put the groups that start before `end` in `listed`, and return their number."""
    count = 0
    for category in range(end):
        workspace.listed[count] = category
        if workspace.group[category] == category:
            count += 1
    return count


@called
def overall(workspace: MergeWorkspace, kind: Kind, end: int) -> Outcome:
    """The test of all the groups that start before `end`."""
    return significance(workspace.table, workspace.listed[: list_groups(workspace, end)], kind.test, workspace.testing)


@called
def likeness(workspace: MergeWorkspace, kind: Kind, one: int, other: int) -> float:
    """The log p of the difference between two groups of the table."""
    workspace.listed[0], workspace.listed[1] = one, other
    return significance(workspace.table, workspace.listed[:2], kind.test, workspace.testing)[3]


@called
def most_alike(workspace: MergeWorkspace, kind: Kind, group: int, start: int, end: int) -> tuple[int, float]:
    """The first of the likest groups from `start` to `end` that `group` may join, with their log p; or -1."""
    before, after = group - 1, group + 1
    if group < kind.ordered:
        before = workspace.group[before] if group else before
        while after < kind.ordered and workspace.group[after] != after:
            after += 1
    partner, best = -1, -math.inf
    for other in range(start, end):
        allowed = max(group, other) >= kind.ordered or other in (before, after)
        if allowed and other != group and workspace.group[other] == other:
            log_p = likeness(workspace, kind, group, other)
            if exceeds(log_p, best):
                partner, best = other, log_p
            if best == 0:
                break
    return partner, best
