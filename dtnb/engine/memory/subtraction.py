"""Saving most of the counting in large nodes: a family's largest child is its parent less its siblings.

That is exact only for whole counts, so it is not done with weights, shared cases or a scale target.
"""

from typing import NamedTuple

import numpy as np

from dtnb.compiled import kernel
from dtnb.engine.memory.counting import Counted, count
from dtnb.engine.memory.encoding import Coded
from dtnb.engine.memory.node_rows import NodeRows
from dtnb.threads import each, threads_for

LEAST_CELLS = 500_000  # in a level
CELLS_PER_BIN = 16  # in a node; this also keeps the counters smaller than the data


class Parents(NamedTuple):
    """What a level hands down to the next."""

    arity: np.ndarray
    counted: Counted


def pays(rows: int, coded: Coded, classes: int) -> bool:
    """Whether a level with so many rows is large enough to save time, when each thread has its own counters."""
    cells = rows * len(coded.predictors)
    return cells > max(LEAST_CELLS, CELLS_PER_BIN * classes * len(coded.values) * threads_for(cells))


def count_large(
    node_rows: NodeRows, wanted: np.ndarray, coded: Coded, classes: int, parents: Parents | None
) -> Counted:
    """The counts of the large nodes that are `wanted`, and of any siblings that help to find them."""
    size = node_rows.end - node_rows.start
    least = CELLS_PER_BIN * classes * len(coded.values) / len(coded.predictors)
    arity, above = parents or (np.array([len(size)]), Counted.none(1))
    parent, first = np.repeat(np.arange(len(arity)), arity), arity.cumsum() - arity
    subtracts = (above.slot >= 0) & (np.bincount(parent, size * wanted, len(arity)) > least * arity)
    kept = subtracts[parent] | (wanted & (size > least))
    heirs = np.lexsort([-size, parent])[first[subtracts]]
    size[heirs] = 0
    slot = np.where(kept, kept.cumsum() - 1, -1)
    counts = _counts(node_rows, node_rows.start[kept], size[kept], coded, classes)
    for family, heir in zip(np.flatnonzero(subtracts).tolist(), slot[heirs].tolist(), strict=True):
        siblings = counts[slot[first[family]] :][: arity[family]]
        counts[heir] = above.counts[above.slot[family]] - siblings.sum(axis=0)
    return Counted(slot, counts)


def _counts(node_rows: NodeRows, start: np.ndarray, size: np.ndarray, coded: Coded, classes: int) -> np.ndarray:
    """The counts of some runs of entries. They do not depend on the order, so threads can share a run."""
    passed, rows = size.cumsum() - size, int(size.sum())
    cells = rows * len(coded.predictors)
    parts = threads_for(cells)

    def count_part(part: int) -> tuple[np.ndarray, np.ndarray]:
        low, high = (start + (rows * edge // parts - passed).clip(0, size) for edge in (part, part + 1))
        runs = np.flatnonzero(high > low)
        pairs = np.zeros((len(runs), classes, len(coded.values), 2))
        _count_nodes(NodeRows(node_rows.row, node_rows.load, low[runs], high[runs]), coded, pairs)
        return runs, pairs[..., 0]

    counts = np.zeros((len(size), classes, len(coded.values)))
    for runs, found in each(count_part, range(parts), cells):
        counts[runs] += found
    return counts


@kernel
def _count_nodes(node_rows: NodeRows, coded: Coded, pairs: np.ndarray) -> None:
    for node in range(len(pairs)):
        count(node_rows, node, coded.codes, 0, coded.offsets, 0, 1, pairs[node])
