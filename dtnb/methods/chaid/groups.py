"""One predictor's categories at one node, as they are gathered into groups."""

import math
from typing import NamedTuple, cast

import numpy as np

from dtnb.compiled import called, inlined
from dtnb.methods.chaid.significance import TOTAL, Outcome, significance
from dtnb.model.moments import COUNT

FIRST = cast(int, np.int64(0))  # given a plain 0, numba would compile each helper over again


class MergeWorkspace(NamedTuple):
    """Working space, with a line for each category. A group is known by its first category."""

    value: np.ndarray
    """Each category's level, or its bin's upper edge."""
    categories: np.ndarray
    """Their sums, as a table for `significance`."""
    table: np.ndarray
    """The sums of the groups; two more lines at the end are for trials."""
    group: np.ndarray
    """The group that each category is in."""
    bound: np.ndarray
    """No later group is more like this one than this log p."""
    listed: np.ndarray
    """The lines of `table` that are being tested."""
    order: np.ndarray
    kept: np.ndarray
    scratch: np.ndarray

    @classmethod
    def of(cls, lines: int, planes: int, features: int) -> "MergeWorkspace":
        """Space for up to this many categories."""
        categories, table = np.empty((2, lines + 2, planes, features + 1))
        value, bound, scratch = np.empty((3, lines + 2))
        group, listed, order, kept = np.empty((4, lines + 2), np.int64)
        return cls(value, categories, table, group, bound, listed, order, kept, scratch)


class Kind(NamedTuple):
    """What is in the room."""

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
def add_line(source: np.ndarray, line: int, times: float, table: np.ndarray, to: int) -> None:
    """Add a multiple of one table's line to a line of another."""
    for plane in range(source.shape[1]):
        for feature in range(source.shape[2]):
            table[to, plane, feature] += times * source[line, plane, feature]


@inlined
def clear_line(table: np.ndarray, line: int) -> None:
    """Set a line's sums to zero."""
    for plane in range(table.shape[1]):
        for feature in range(table.shape[2]):
            table[line, plane, feature] = 0


@inlined
def cases_in(workspace: MergeWorkspace, group: int) -> float:
    """A group's number of respondents."""
    return workspace.table[group, COUNT, TOTAL]


@called
def recount(workspace: MergeWorkspace, kind: Kind) -> None:
    """Total the groups anew."""
    for category in range(kind.size):
        clear_line(workspace.table, category)
        add_line(workspace.categories, category, 1.0, workspace.table, workspace.group[category])


@called
def join(workspace: MergeWorkspace, kind: Kind, one: int, other: int) -> int:
    """Merge two groups, and return the group that they make."""
    first, second = min(one, other), max(one, other)
    add_line(workspace.table, second, 1.0, workspace.table, first)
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
        count += workspace.group[category] == category
    return count


@called
def overall(workspace: MergeWorkspace, kind: Kind, end: int) -> Outcome:
    """The test of all the groups that start before `end`."""
    return significance(workspace.table, workspace.listed[: list_groups(workspace, end)], kind.test, workspace.scratch)


@called
def likeness(workspace: MergeWorkspace, kind: Kind, one: int, other: int) -> float:
    """The log p of the difference between two lines of the table."""
    workspace.listed[0], workspace.listed[1] = one, other
    return significance(workspace.table, workspace.listed[:2], kind.test, workspace.scratch)[3]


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
