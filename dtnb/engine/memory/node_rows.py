"""The cases at one depth of a tree, node by node, and the kernels that total them and move them down."""

from typing import NamedTuple

import numpy as np

from dtnb.compiled import AHEAD, inlined, kernel, unsigned
from dtnb.model.cells import Cells, expect, value_at
from dtnb.model.moments import POWERS, WEIGHT, WEIGHT_POWERS
from dtnb.model.routing import branch_for, branch_without_primary
from dtnb.model.tree_arrays import LARGEST, SHARED, UNPLACED, Splits


class NodeRows(NamedTuple):
    """An entry is a row in a node. A shared row has one in each of several nodes, with a fractional count."""

    row: np.ndarray
    """int32 [entry]."""
    load: np.ndarray
    """float64 [entry, 1 to 3]: target, count and weight. Trailing columns that are all 1 are left off."""
    start: np.ndarray
    """int64 [node]."""
    end: np.ndarray
    """int64 [node]."""

    @property
    def is_weighted(self) -> bool:
        """Whether there are survey weights."""
        return self.load.shape[1] > 2

    def only(self, wanted: np.ndarray | bool) -> "NodeRows":
        """The same nodes, with those that are not `wanted` empty."""
        return NodeRows(self.row, self.load, self.start, np.where(wanted, self.end, self.start))


@inlined
def count_of(node_rows: NodeRows, entry: int) -> float:
    """How many cases an entry stands for."""
    return node_rows.load[unsigned(entry), 1] if node_rows.load.shape[1] > 1 else 1.0


@inlined
def weight_of(node_rows: NodeRows, entry: int) -> float:
    """The survey weight of each of its cases."""
    return node_rows.load[unsigned(entry), 2] if node_rows.load.shape[1] > 2 else 1.0


@inlined
def row_after(node_rows: NodeRows, entry: int, steps: int) -> int:
    """The row that a loop will come to after so many more steps."""
    return node_rows.row[unsigned(min(entry + steps, len(node_rows.row) - 1))]


@inlined
def add_entry(node_rows: NodeRows, entry: int, is_scale: bool, sums: np.ndarray, at: int) -> None:
    """Add an entry to `sums[at]`."""
    y = node_rows.load[unsigned(entry), 0]
    add_cases(y, count_of(node_rows, entry), weight_of(node_rows, entry), is_scale, sums, at)


@inlined
def add_cases(y: float, count: float, weight: float, is_scale: bool, sums: np.ndarray, at: int) -> None:
    """Add `count` equal cases to `sums[at]`, which holds the first weight powers and features of `Moments`."""
    amount = count
    for weight_power in range(WEIGHT_POWERS):  # a fixed range is unrolled, and costs less than one of a single step
        if weight_power == sums.shape[1]:
            break
        if is_scale:
            term = amount
            for power in range(POWERS):
                if power < sums.shape[2]:
                    sums[unsigned(at), weight_power, power] += term
                    term *= y
        else:
            sums[unsigned(at), weight_power, unsigned(int(y))] += amount
        amount *= weight


@kernel
def total(node_rows: NodeRows, is_scale: bool, sums: np.ndarray) -> None:
    """Add up each node."""
    for node in range(len(node_rows.start)):
        for entry in range(node_rows.start[node], node_rows.end[node]):
            add_entry(node_rows, entry, is_scale, sums, node)


@kernel
def direct(node_rows: NodeRows, splits: Splits, cells: Cells, branches: np.ndarray, missed: np.ndarray) -> None:
    """Note each entry's branch, which may be SHARED or LARGEST, and the nodes whose primary `missed` some entry."""
    for node in range(len(node_rows.start)):
        missed[node] = splits.arity[node] > 0 and _ask_primary(node_rows, splits, node, cells, branches)
        if not missed[node]:
            continue
        for entry in range(unsigned(node_rows.start[node]), unsigned(node_rows.end[node])):
            if branches[entry] == UNPLACED:
                branches[entry] = branch_without_primary(splits, node, cells, node_rows.row[entry])


@inlined
def _ask_primary(node_rows: NodeRows, splits: Splits, node: int, cells: Cells, answers: np.ndarray) -> bool:
    """Note the branch that the primary test gives each of a node's entries, and tell if any is UNPLACED."""
    predictor, missed = splits.variable[node, 0], False
    place, is_scale = cells.place[predictor], cells.is_scale[predictor]
    cuts, start = splits.cuts[node, 0], splits.slots[node, 0, 0]
    for entry in range(node_rows.start[node], node_rows.end[node]):
        expect(cells, row_after(node_rows, entry, 3 * AHEAD), place)
        value = value_at(cells, node_rows.row[unsigned(entry)], place)
        branch = branch_for(value, is_scale, cuts, splits.branch, start)
        answers[unsigned(entry)] = branch
        missed |= branch == UNPLACED
    return missed


class Partition(NamedTuple):
    """Where a level's entries are bound. Children are numbered through the whole level."""

    branch: np.ndarray
    """int16 [entry], from `direct`."""
    missed: np.ndarray
    """bool [node], from `direct`."""
    share: np.ndarray
    """float64 [child]: its part of a shared entry."""
    size: np.ndarray
    """int64 [child]: the number of its entries. This and `sums` have a spare last item, for entries with no branch."""
    sums: np.ndarray
    """float64 [child, weight power, feature]."""


@kernel
def weigh(node_rows: NodeRows, is_scale: bool, splits: Splits, learn: bool, partition: Partition) -> int:
    """Find each child's size and sums, and return how many entries are shared.

    With `learn`, the cases settle the shares, a LARGEST default and `met_missing`.
    """
    size, sums, spare = partition.size, partition.sums, len(partition.share)
    first = shared = 0
    for node in range(len(node_rows.start)):
        last = first + splits.arity[node]
        if last == first:
            continue
        for entry in range(unsigned(node_rows.start[node]), unsigned(node_rows.end[node])):
            child = unsigned(first + partition.branch[entry] if partition.branch[entry] >= 0 else spare)
            size[child] += 1
            add_entry(node_rows, entry, is_scale, sums, child)
        if learn:
            for child in range(first, last):
                for feature in range(1 if is_scale else sums.shape[2]):
                    partition.share[child] += sums[child, min(WEIGHT, sums.shape[1] - 1), feature]
            settle(splits, node, partition.missed[node], partition.share[first:last])
        if size[spare]:
            if splits.default[node] == SHARED:
                shared += size[spare]
            _hand_out(partition, splits.default[node], first, last)
        first = last
    return shared


@inlined
def _hand_out(partition: Partition, default: int, first: int, last: int) -> None:
    """Empty the spare item into these children."""
    for child in range(first, last):
        share = 1.0 if child == first + default else 0.0
        if default == SHARED:
            share = partition.share[child]
        if share > 0:
            partition.size[child] += partition.size[-1]
            for weight_power in range(partition.sums.shape[1]):
                for feature in range(partition.sums.shape[2]):
                    partition.sums[child, weight_power, feature] += share * partition.sums[-1, weight_power, feature]
    partition.size[-1] = 0
    partition.sums[-1] = 0


@kernel
def settle(splits: Splits, node: int, missed: bool, weights: np.ndarray) -> None:
    """Name the heaviest branch if it is to be the default, and turn the branches' weights into shares."""
    heaviest, whole = 0, 0.0
    for branch in range(len(weights)):
        whole += weights[branch]
        if weights[branch] > weights[heaviest] * (1 + 1e-9):
            heaviest = branch
    for branch in range(len(weights)):
        weights[branch] /= whole
    splits.met_missing[node] = missed
    if splits.default[node] == LARGEST:
        splits.default[node] = heaviest


@kernel
def move(node_rows: NodeRows, splits: Splits, partition: Partition, children: NodeRows) -> None:
    """Copy each entry to its child. The children start empty, and their ends advance."""
    first = 0
    for node in range(len(node_rows.start)):
        if splits.arity[node] == 0:
            continue
        for entry in range(unsigned(node_rows.start[node]), unsigned(node_rows.end[node])):
            branch = partition.branch[entry] if partition.branch[entry] >= 0 else splits.default[node]
            if branch != SHARED:
                _append(node_rows, entry, 1.0, children, first + branch)
                continue
            for child in range(first, first + splits.arity[node]):
                if partition.share[child] > 0:
                    _append(node_rows, entry, partition.share[child], children, child)
        first += splits.arity[node]


@inlined
def _append(node_rows: NodeRows, entry: int, share: float, children: NodeRows, child: int) -> None:
    at = unsigned(children.end[unsigned(child)])
    children.end[unsigned(child)] += 1
    children.row[at] = node_rows.row[entry]
    children.load[at, 0] = node_rows.load[unsigned(entry), 0]
    if children.load.shape[1] > 1:
        children.load[at, 1] = count_of(node_rows, entry) * share
    if children.load.shape[1] > 2:
        children.load[at, 2] = weight_of(node_rows, entry)
