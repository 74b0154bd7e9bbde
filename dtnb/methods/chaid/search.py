"""From histograms to candidates: each predictor's categories are merged, tested and written as a split."""

import numpy as np

from dtnb.compiled import kernel, view
from dtnb.engine.candidates import NOMINAL, SCALE, Candidates, branches_of
from dtnb.engine.histograms import Histograms
from dtnb.methods.chaid.bonferroni import log_factor
from dtnb.methods.chaid.groups import Kind, MergeWorkspace, clear_sums, list_groups, overall
from dtnb.methods.chaid.merging import MergeRules, merge
from dtnb.methods.chaid.tables import TOTAL
from dtnb.model.cells import MISSING
from dtnb.model.moments import COUNT


def search_block(
    histograms: Histograms, edges: np.ndarray, rules: MergeRules, scores: np.ndarray, df: float, found: Candidates
) -> None:
    """Fill in the candidates of the predictors that were tallied. `scores` and `df` are for the tests."""
    size, (rows, features) = (
        min(histograms.longest, int(np.diff(found.slots.offset).max()) + 1),
        histograms.sums.shape[1:],
    )
    _search(histograms, edges, rules, MergeWorkspace.of(size, rows, rules.classes or features, scores, df), found)


@kernel
def _search(
    histograms: Histograms, edges: np.ndarray, rules: MergeRules, workspace: MergeWorkspace, found: Candidates
) -> None:
    for column in range(len(histograms.predictors)):
        predictor = histograms.predictors[column]
        measure = found.slots.measure[predictor]
        for node in range(histograms.start.shape[1]):
            size = _gather(histograms, column, node, edges[predictor], measure == SCALE, rules.classes, workspace)
            if size < 2:
                continue
            answered = size - 1 if workspace.value[size - 1] == MISSING else size
            kind = Kind(size, 0 if measure == NOMINAL else answered, rules.test)
            if merge(workspace, kind, rules) > 1:
                _write_branches(workspace, kind, answered, found, node, predictor)
                _write_statistics(workspace, kind, rules, found, node, predictor)


@view
def _gather(
    histograms: Histograms,
    column: int,
    node: int,
    edges: np.ndarray,
    binned: bool,
    classes: int,
    workspace: MergeWorkspace,
) -> int:
    """Copy a table's categories into the workspace, and count them. A scale may have been tallied in bins or not."""
    size = place = 0
    for entry in range(histograms.start[column, node], histograms.end[column, node]):
        if 0 < classes < histograms.sums.shape[2] and histograms.sums[entry, COUNT, :classes].sum() == 0:
            continue
        value = histograms.value[entry]
        if binned and value != MISSING:
            while value > edges[place]:
                place += 1
            value = edges[place]
        if size == 0 or value != workspace.value[size - 1]:
            workspace.value[size] = value
            clear_sums(workspace.categories, size)
            size += 1
        for row in range(histograms.sums.shape[1]):
            for feature in range(workspace.categories.shape[2] - 1):
                amount = histograms.sums[entry, row, feature]
                workspace.categories[size - 1, row, feature] += amount
                if classes or feature == 0:
                    workspace.categories[size - 1, row, TOTAL] += amount
    return size


@view
def _write_branches(
    workspace: MergeWorkspace, kind: Kind, answered: int, found: Candidates, node: int, predictor: int
) -> None:
    """Ordered values that the node lacks go with the next that it has, or else with the last."""
    child_of, branches = workspace.order, branches_of(found, node, predictor)
    found.arity[node, predictor] = list_groups(workspace, kind.size)
    for child in range(found.arity[node, predictor]):
        child_of[workspace.listed[child]] = child
    if answered < kind.size:
        found.default[node, predictor] = child_of[workspace.group[answered]]
    level = 0
    for category in range(answered):
        child, value, is_last = child_of[workspace.group[category]], workspace.value[category], category == answered - 1
        if found.slots.measure[predictor] == SCALE:
            branches[child] = child
            if not is_last and workspace.group[category + 1] != workspace.group[category]:
                found.cuts[node, predictor, child] = value
        elif kind.ordered:
            branches[level : len(branches) if is_last else int(value) + 1] = child
            level = int(value) + 1
        else:
            branches[int(value)] = child


@view
def _write_statistics(
    workspace: MergeWorkspace, kind: Kind, rules: MergeRules, found: Candidates, node: int, predictor: int
) -> None:
    """The adjusted p-value stops at 1, but the score goes on, so that hopeless candidates still have an order."""
    statistic, df, df2, log_p = overall(workspace, kind, kind.size)
    if rules.bonferroni:
        groups = found.arity[node, predictor]
        log_p += log_factor(kind.size, kind.ordered, groups, rules.exhaustive, workspace.scratch)
    written = found.statistics[node, predictor]
    written[0], written[1], written[2], written[3] = statistic, df, df2, min(log_p, 0.0)
    found.score[node, predictor] = -log_p
