"""The one rule by which a case finds its way, in growing and in predicting."""

from typing import NamedTuple

import numpy as np

from dtnb.compiled import inlined, kernel, unsigned
from dtnb.model.cells import MISSING, Cells, value_at
from dtnb.model.tree_arrays import SHARED, UNPLACED, Splits, TreeArrays, spans


@inlined
def branch_for(value: float, is_scale: bool, cuts: np.ndarray, branch: np.ndarray, start: int) -> int:
    """The child that a test gives a value, or UNPLACED. The test's slots in `branch` begin at `start`."""
    if value == MISSING:
        return UNPLACED
    if not is_scale:
        return branch[unsigned(start + int(value))]
    interval = int(value > cuts[0])
    while len(cuts) > 1 and interval < len(cuts) and value > cuts[interval]:  # one cut needs no jump
        interval += 1
    return branch[unsigned(start + interval)]


@inlined
def branch_by(splits: Splits, node: int, test: int, cells: Cells, row: int) -> int:
    """The child that one of a node's tests gives a row, or UNPLACED."""
    at, predictor = unsigned(node), unsigned(splits.variable[unsigned(node), test])
    value = value_at(cells, row, cells.place[predictor])
    return branch_for(value, cells.is_scale[predictor], splits.cuts[at, test], splits.branch, splits.slots[at, test, 0])


@inlined
def branch_without_primary(splits: Splits, node: int, cells: Cells, row: int) -> int:
    """The child for a row that the primary test cannot place: by a surrogate, or else the default."""
    for test in range(1, splits.variable.shape[1]):
        if splits.variable[node, test] < 0:
            break
        branch = branch_by(splits, node, test, cells, row)
        if branch != UNPLACED:
            return branch
    return splits.default[node]


@inlined
def branch_of(splits: Splits, node: int, cells: Cells, row: int) -> int:
    """The child that a row takes, or SHARED."""
    branch = branch_by(splits, node, 0, cells, row)
    return branch if branch != UNPLACED else branch_without_primary(splits, node, cells, row)


class Arrivals(NamedTuple):
    """Where rows end. A row that was shared arrives in several leaves; then the arrays outnumber the rows."""

    row: np.ndarray
    position: np.ndarray
    share: np.ndarray


def route(arrays: TreeArrays, cells: Cells) -> Arrivals:
    """Send every row down the tree. The arrivals are in the order of the rows."""
    n, splits = len(cells.narrow), arrays.splits
    moving, arrived = Arrivals(np.arange(n), np.zeros(n, np.int64), np.ones(n)), list[Arrivals]()
    while True:
        _walk(splits, arrays.first, cells, moving.row, moving.position)
        stuck = ~arrays.is_leaf[moving.position]
        if not arrived and not stuck.any():
            return moving
        arrived.append(Arrivals(*(field[~stuck] for field in moving)))
        if not stuck.any():
            fields = [np.concatenate(field) for field in zip(*arrived, strict=True)]
            order = np.argsort(fields[0], kind="stable")
            return Arrivals(*(field[order] for field in fields))
        row, position, share = (field[stuck] for field in moving)
        arity = splits.arity[position]
        child = spans(arrays.first[position], arity)
        parts = Arrivals(np.repeat(row, arity), child, np.repeat(share, arity) * arrays.shares[child])
        moving = Arrivals(*(field[parts.share > 0] for field in parts))


@kernel
def _walk(splits: Splits, first: np.ndarray, cells: Cells, rows: np.ndarray, positions: np.ndarray) -> None:
    """Move each row on to a leaf, or to a node that shares it.

    Rows step down in small teams, so the processor overlaps their lookups instead of waiting on each.
    """
    for top in range(0, len(rows), 32):
        moved = True
        while moved:
            moved = False
            for i in range(unsigned(top), unsigned(min(top + 32, len(rows)))):
                node = unsigned(positions[i])
                branch = branch_of(splits, node, cells, rows[i]) if splits.arity[node] else SHARED
                if branch != SHARED:
                    positions[i] = first[node] + branch
                    moved = True
