"""C4.5's pruning by estimated errors. To try a branch in its parent's place it must send the rows down again."""

from typing import NamedTuple

import numpy as np

from dtnb.compiled import inlined, kernel
from dtnb.engine.interface import Rows
from dtnb.methods.entropy.pessimistic_error import PessimisticError, upper_rate
from dtnb.model.cells import Cells
from dtnb.model.moments import Moments
from dtnb.model.routing import branch_of
from dtnb.model.tree_arrays import SHARED, Splits, Stop, TreeArrays

MARGIN = 0.1 + 1e-6  # in errors: the simpler tree wins unless it is worse by more
WEIGHT, SQUARES, FIRST = range(3)  # a place's totals: its weight, its squared weights, then its weight by class
NO_ROOM = -1.0


class Shape(NamedTuple):
    """A tree that is being pruned. A place keeps its position, but a raised node may come to stand in it."""

    splits: Splits
    first: np.ndarray
    standing: np.ndarray
    """[place]: the node there."""


class Places(NamedTuple):
    """What the walk knows of each place. One more, the last, takes the cases that a split shares."""

    start: np.ndarray
    end: np.ndarray
    """Its cases in the `Pile`. A leaf needs only its totals."""
    free: np.ndarray
    """Where in the pile its children's cases may go."""
    totals: np.ndarray
    estimate: np.ndarray
    """The errors of its pruned subtree; NaN until its cases have been divided."""
    stack: np.ndarray


class Pile(NamedTuple):
    """The cases of the places on the present path, and of their siblings."""

    row: np.ndarray
    y: np.ndarray
    """The column of its class in the totals."""
    weight: np.ndarray
    """Times the count, so that the mean case weighs 1."""
    child: np.ndarray
    """Scratch space: where each case of one place is bound."""
    unit: np.ndarray
    """[row]: the weight of one of its cases; empty without survey weights."""


def pruned_by_errors(rows: Rows, full: TreeArrays, costs: np.ndarray, confidence: float) -> TreeArrays:
    """The pruned tree. Below a node that was raised, the totals are still those of `full`."""
    kept, places, caution = int(np.count_nonzero(rows.counts)), len(full), PessimisticError.of(confidence)
    capacity = 4 * int(full.inherit(np.minimum(full.sums.n, kept), np.add).max()) + kept
    while True:  # shared cases multiply, so the room that they need is not known beforehand
        shape = Shape(full.splits._replace(arity=full.splits.arity.copy()), full.first, np.arange(places))
        start, end, free = np.zeros((3, places + 1), np.int64)
        totals, stack = np.zeros((places + 1, FIRST + len(costs))), np.zeros(2 * places, np.int64)
        known = Places(start, end, free, totals, np.full(places, np.nan), stack)
        if _prune(shape, known, _pile(rows, full.sums[0], capacity, known), rows.cells, costs, caution):
            break
        capacity *= 4
    stop = np.where(shape.splits.arity == full.splits.arity, full.stop, Stop.PRUNED).astype(full.stop.dtype)
    nodes = shape.standing
    return TreeArrays.relinked(shape.splits.take(nodes), full.first[nodes], full.sums[nodes], stop[nodes])


def _pile(rows: Rows, sums: Moments, capacity: int, places: Places) -> Pile:
    """A pile that holds the cases of the root, whose totals are `sums` and whose place is filled in."""
    row, mean = np.flatnonzero(rows.counts), sums.weight / sums.n
    pile = Pile(
        row=np.empty(capacity, np.uint32),
        y=np.empty(capacity, np.uint16),
        weight=np.empty(capacity),
        child=np.empty(len(row), np.uint32),
        unit=np.empty(0) if rows.weights is None else rows.weights / mean,
    )
    weight = rows.counts[row] if rows.weights is None else rows.counts[row] * rows.weights[row]
    pile.row[: len(row)], pile.y[: len(row)], pile.weight[: len(row)] = row, rows.y[row], weight / mean
    pile.y[: len(row)] += FIRST
    places.end[0] = places.free[0] = len(row)
    places.totals[0] = sums.n, sums.n**2 / sums.effective_n, *(sums.counts / mean)
    return pile


@kernel
def _prune(
    shape: Shape, places: Places, pile: Pile, cells: Cells, costs: np.ndarray, caution: PessimisticError
) -> bool:
    """Prune from the leaves up, or tell that the pile is too small."""
    stack, estimate, arities, height = places.stack, places.estimate, shape.splits.arity, 1
    while height:
        place = stack[height - 1]
        node = shape.standing[place]
        first, arity = shape.first[node], arities[node]
        if arity and np.isnan(estimate[place]):
            if not _divide(shape, places, pile, cells, place):
                return False
            estimate[place] = 0
            for child in range(first, first + arity):
                stack[height], estimate[child] = child, np.nan
                height += 1
            continue
        as_leaf, as_is, heaviest = _leaf_errors(places.totals[place], costs, caution), 0.0, first
        for child in range(first, first + arity):
            as_is += estimate[child]
            if places.totals[child, WEIGHT] > places.totals[heaviest, WEIGHT] - 1e-6:
                heaviest = child
        raised = as_leaf
        if arity and arities[shape.standing[heaviest]]:
            places.start[heaviest], places.end[heaviest] = places.start[place], places.end[place]
            places.free[heaviest] = places.free[place]
            raised = _branch_errors(shape, places, pile, cells, costs, caution, heaviest, height)
            if raised == NO_ROOM:
                return False
        if arity == 0 or as_leaf <= min(as_is, raised) + MARGIN:
            arities[node], estimate[place], height = 0, as_leaf, height - 1
        elif raised <= as_is + MARGIN:
            shape.standing[place], estimate[place] = shape.standing[heaviest], np.nan
        else:
            estimate[place], height = as_is, height - 1
    return True


@inlined
def _branch_errors(
    shape: Shape,
    places: Places,
    pile: Pile,
    cells: Cells,
    costs: np.ndarray,
    caution: PessimisticError,
    top: int,
    floor: int,
) -> float:
    """The estimated errors of the subtree at `top`, as it stands, on the cases that the place now holds."""
    places.stack[floor], height, errors = top, floor + 1, 0.0
    while height > floor:
        height -= 1
        place = places.stack[height]
        if not _divide(shape, places, pile, cells, place):
            return NO_ROOM
        node = shape.standing[place]
        for child in range(shape.first[node], shape.first[node] + shape.splits.arity[node]):
            if shape.splits.arity[shape.standing[child]]:
                places.stack[height] = child
                height += 1
            else:
                errors += _leaf_errors(places.totals[child], costs, caution)
    return errors


@inlined
def _leaf_errors(totals: np.ndarray, costs: np.ndarray, caution: PessimisticError) -> float:
    """The estimated cost of the cheapest class. Errors beyond those seen cost what one does on average."""
    if totals[WEIGHT] < 1e-6:
        return 0.0
    least, best = np.inf, 0
    for predicted in range(len(costs)):
        cost = 0.0
        for actual in range(len(costs)):
            cost += totals[FIRST + actual] * costs[actual, predicted]
        if cost < least - 1e-9:
            least, best = cost, predicted
    wrong, usual = totals[WEIGHT] - totals[FIRST + best], 0.0
    for actual in range(len(costs)):
        usual += costs[actual, best] / (len(costs) - 1)
    return least + usual * (totals[WEIGHT] * upper_rate(wrong, totals[WEIGHT], totals[SQUARES], caution) - wrong)


@inlined
def _divide(shape: Shape, places: Places, pile: Pile, cells: Cells, place: int) -> bool:
    """Total a place's cases in its children, and pile up those of each child that is split; or tell that it is full."""
    node, start, end, totals = shape.standing[place], places.start[place], places.end[place], places.totals
    first, last, shared = shape.first[node], shape.first[node] + shape.splits.arity[node], len(totals) - 1
    rows = pile.row[start:end]
    for case in range(len(rows)):  # a loop of its own, so that the processor overlaps the lookups
        branch = branch_of(shape.splits, node, cells, rows[case])
        pile.child[case] = shared if branch == SHARED else first + branch
    for child in range(first, last + 1):
        _clear(places, child if child < last else shared)
    _total(places, pile, start, end)
    known, free = _add_up_weights(totals, first, last), places.free[place]
    for child in range(first, last):
        size, is_split = places.end[child] + places.end[shared], shape.splits.arity[shape.standing[child]] > 0
        places.start[child] = places.end[child] = free if is_split else -1
        if is_split:
            free += size
    if free > len(pile.row):
        return False
    if free > places.free[place]:
        _hand_down(places, pile, start, end, first, last, known)
    _add_up_weights(totals, shared, shared + 1)
    for child in range(first, last):
        places.free[child], share = free, totals[child, WEIGHT] / known
        for k in range(totals.shape[1]):
            totals[child, k] += share * totals[shared, k]
    return True


@inlined
def _clear(places: Places, place: int) -> None:
    places.end[place] = 0
    for k in range(places.totals.shape[1]):
        places.totals[place, k] = 0


@inlined
def _total(places: Places, pile: Pile, start: int, end: int) -> None:
    """Add each case to the totals of its child, and count it in the child's `end`."""
    rows, y, weights = pile.row[start:end], pile.y[start:end], pile.weight[start:end]
    for case in range(len(rows)):
        child, weight = pile.child[case], weights[case]
        places.end[child] += 1
        places.totals[child, y[case]] += weight
        places.totals[child, SQUARES] += weight * pile.unit[rows[case]] if len(pile.unit) else weight


@inlined
def _hand_down(places: Places, pile: Pile, start: int, end: int, first: int, last: int, known: float) -> None:
    for case in range(np.uint64(start), np.uint64(end)):
        child = pile.child[case - np.uint64(start)]
        if child < last:
            _append(places, pile, case, child, 1.0)
        else:
            for sibling in range(first, last):
                _append(places, pile, case, sibling, places.totals[sibling, WEIGHT] / known)


@inlined
def _add_up_weights(totals: np.ndarray, first: int, last: int) -> float:
    """Give these places their weight, from that of their classes, and return the sum."""
    whole = 0.0
    for place in range(first, last):
        for k in range(FIRST, totals.shape[1]):
            totals[place, WEIGHT] += totals[place, k]
        whole += totals[place, WEIGHT]
    return whole


@inlined
def _append(places: Places, pile: Pile, case: int, child: int, share: float) -> None:
    at = places.end[child]
    if at >= 0 and share > 0:
        places.end[child] = at + 1
        pile.row[at], pile.y[at], pile.weight[at] = pile.row[case], pile.y[case], pile.weight[case] * share
