"""The merging step: join the categories that do not differ, place the missing ones, absorb the small."""

import math
from typing import NamedTuple

from dtnb.compiled import called, view
from dtnb.methods.chaid.groups import (
    FIRST,
    Kind,
    MergeWorkspace,
    cases_in,
    exceeds,
    join,
    likeness,
    list_groups,
    most_alike,
    overall,
    recount,
)
from dtnb.methods.chaid.resplitting import resplit


class MergeRules(NamedTuple):
    """The options that a kernel needs."""

    test: int
    classes: int
    """How many of the target's classes, from the first, take part; 0 for a scale."""
    log_alpha_merge: float
    least_child: float
    exhaustive: bool
    resplit: bool
    bonferroni: bool


@view
def merge(workspace: MergeWorkspace, kind: Kind, rules: MergeRules) -> int:
    """Gather the categories into groups, and return how many there are."""
    end = kind.ordered or kind.size
    for category in range(kind.size):
        workspace.group[category], workspace.bound[category] = category, math.inf
    recount(workspace, kind)
    if rules.exhaustive:
        _merge_to_best(workspace, kind, end)
    else:
        _merge_while_alike(workspace, kind, end, rules)
    if end < kind.size:
        _place_missing(workspace, kind, rules)
    return _absorb_small(workspace, kind, rules.least_child)


@view
def _merge_while_alike(workspace: MergeWorkspace, kind: Kind, end: int, rules: MergeRules) -> None:
    """Kass's way: join the likest pair until it differs significantly."""
    groups, resplits = end, end if rules.resplit else 0  # or joining and resplitting could take turns for ever
    while groups > 2:
        one, other, log_p = _likest_pair(workspace, kind, end)
        if log_p <= rules.log_alpha_merge:
            break
        join(workspace, kind, one, other)
        parted = resplit(workspace, kind, one, rules.log_alpha_merge) if resplits else -1
        _note_change(workspace, kind, one)
        if parted < 0:
            groups -= 1
        else:
            _note_change(workspace, kind, parted)
            resplits -= 1


@view
def _merge_to_best(workspace: MergeWorkspace, kind: Kind, end: int) -> None:
    """Biggs's way: join the likest pair until two groups are left, and go back to the most significant stage."""
    best = math.inf
    for groups in range(end, 1, -1):
        log_p = overall(workspace, kind, end)[3]
        if not exceeds(log_p, best):
            best = log_p
            for category in range(end):
                workspace.kept[category] = workspace.group[category]
        if groups > 2:
            one, other, _ = _likest_pair(workspace, kind, end)
            _note_change(workspace, kind, join(workspace, kind, one, other))
    if end > 1:
        for category in range(end):
            workspace.group[category] = workspace.kept[category]
    recount(workspace, kind)


@called
def _likest_pair(workspace: MergeWorkspace, kind: Kind, end: int) -> tuple[int, int, float]:
    """Only the group with the highest bound is looked at again, so all the merging takes about size² tests."""
    while True:
        top = FIRST
        for group in range(1, end):
            if workspace.group[group] == group and exceeds(workspace.bound[group], workspace.bound[top]):
                top = group
        promised = workspace.bound[top]
        partner, workspace.bound[top] = most_alike(workspace, kind, top, top + 1, end)
        if not exceeds(promised, workspace.bound[top]):
            return top, partner, workspace.bound[top]


@called
def _note_change(workspace: MergeWorkspace, kind: Kind, changed: int) -> None:
    """Keep the bounds true after a group has changed."""
    workspace.bound[changed] = math.inf
    for group in range(changed - 1, -1, -1):
        if workspace.group[group] == group:
            workspace.bound[group] = max(workspace.bound[group], likeness(workspace, kind, group, changed))
            if kind.ordered:
                break


@view
def _place_missing(workspace: MergeWorkspace, kind: Kind, rules: MergeRules) -> None:
    """Join an ordinal's missing category to the group most like it, if that is more significant than to stay apart.

    Two groups of answers that do not differ may instead join each other, which splits on "is missing".
    """
    missing, groups = kind.ordered, list_groups(workspace, kind.ordered)
    if groups < 2:
        return
    second, best, choice = workspace.listed[1], overall(workspace, kind, kind.size)[3], (-1, -1)
    may_pool = groups == 2 and cases_in(workspace, missing) >= rules.least_child
    may_pool = may_pool and likeness(workspace, kind, FIRST, second) > rules.log_alpha_merge
    pairs = ((most_alike(workspace, kind, missing, FIRST, missing)[0], missing), (FIRST, second))
    for trial in range(2 if may_pool else 1):
        log_p = _if_joined(workspace, kind, pairs[trial][0], pairs[trial][1])
        if not exceeds(log_p, best):
            best, choice = log_p, pairs[trial]
    if choice[0] >= 0:
        join(workspace, kind, choice[0], choice[1])


@view
def _if_joined(workspace: MergeWorkspace, kind: Kind, one: int, other: int) -> float:
    """The log p that all the groups would have if these two were one."""
    for category in range(kind.size):
        workspace.kept[category] = workspace.group[category]
    join(workspace, kind, one, other)
    log_p = overall(workspace, kind, kind.size)[3]
    for category in range(kind.size):
        workspace.group[category] = workspace.kept[category]
    recount(workspace, kind)
    return log_p


@view
def _absorb_small(workspace: MergeWorkspace, kind: Kind, least: float) -> int:
    """Join each group that is too small, from the smallest up, to the group most like it."""
    groups = list_groups(workspace, kind.size)
    while groups > 1:
        smallest = FIRST
        for group in range(kind.size):
            if workspace.group[group] == group and cases_in(workspace, group) < cases_in(workspace, smallest):
                smallest = group
        if cases_in(workspace, smallest) >= least:
            break
        join(workspace, kind, smallest, most_alike(workspace, kind, smallest, FIRST, kind.size)[0])
        groups -= 1
    return groups
