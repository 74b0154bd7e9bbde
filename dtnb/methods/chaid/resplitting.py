"""Undoing a merger that has gone too far: the best way to part one group in two."""

import math

from dtnb.compiled import called, inlined
from dtnb.engine.candidates import sort_by
from dtnb.methods.chaid.groups import FIRST, Kind, MergeWorkspace, add_sums, clear_sums, exceeds, likeness, recount
from dtnb.methods.chaid.tables import ROW_EFFECTS, TOTAL, F, moment, weight_row

EVERY_PARTING = 10  # the most nominal categories for which each parting is tried


@called
def resplit(workspace: MergeWorkspace, kind: Kind, group: int, log_alpha: float) -> int:
    """Part a group of three or more categories if some two parts differ. Return the new group, or -1.

    Each trial moves one category across: along their order, or in a Gray code that visits every parting.
    """
    count = _line_up(workspace, kind, group)
    if count < 3:
        return -1
    every = not kind.ordered and count <= EVERY_PARTING
    stayed, left = len(workspace.table) - 2, len(workspace.table) - 1
    clear_sums(workspace.table, stayed)
    clear_sums(workspace.table, left)
    add_sums(workspace.table, group, 1.0, workspace.table, stayed)
    best, best_trial = math.inf, FIRST
    for trial in range(1, 1 << (count - 1) if every else count):
        member = _lowest_bit(trial) if every else trial - 1
        sign = 1.0 if _has_left(member, trial, every) else -1.0
        add_sums(workspace.categories, workspace.kept[workspace.order[member]], sign, workspace.table, left)
        add_sums(workspace.categories, workspace.kept[workspace.order[member]], -sign, workspace.table, stayed)
        log_p = likeness(workspace, kind, stayed, left)
        if exceeds(best, log_p):
            best, best_trial = log_p, trial
    return _part(workspace, kind, count, best_trial, every) if best <= log_alpha else -1


@inlined
def _line_up(workspace: MergeWorkspace, kind: Kind, group: int) -> int:
    """List a group's categories in `kept`, with their `order`: a nominal's is by mean, or by the commonest class."""
    row, feature, count = weight_row(workspace.table), 0, 0
    for other in range(workspace.table.shape[2] - 1):
        if workspace.table[group, row, other] > workspace.table[group, row, feature] * (1 + 1e-9):
            feature = other
    for category in range(group, kind.size):
        if workspace.group[category] == group:
            level = workspace.categories[category, row, feature]
            if kind.test in (F, ROW_EFFECTS):
                level = moment(workspace.categories, category, row, 1, workspace.testing.scores)
            level /= workspace.categories[category, row, TOTAL]
            workspace.kept[count], workspace.scratch[count] = category, category if kind.ordered else level
            count += 1
    sort_by(workspace.scratch, workspace.order[:count])
    return count


@inlined
def _lowest_bit(number: int) -> int:
    bit = 0
    while not number >> bit & 1:
        bit += 1
    return bit


@inlined
def _has_left(member: int, trial: int, every: bool) -> bool:
    return (trial ^ trial >> 1) >> member & 1 == 1 if every else member < trial


@inlined
def _part(workspace: MergeWorkspace, kind: Kind, count: int, trial: int, every: bool) -> int:
    """Make the two parts of a trial into groups, each known by its first category."""
    first_stayed = first_left = kind.size
    for member in range(count):
        if _has_left(member, trial, every):
            first_left = min(first_left, workspace.kept[workspace.order[member]])
        else:
            first_stayed = min(first_stayed, workspace.kept[workspace.order[member]])
    for member in range(count):
        workspace.group[workspace.kept[workspace.order[member]]] = (
            first_left if _has_left(member, trial, every) else first_stayed
        )
    recount(workspace, kind)
    return max(first_left, first_stayed)
