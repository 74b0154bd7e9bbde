"""Which nodes a picture shows, and what it folds away."""

import heapq
import math

import numpy as np

from dtnb.display.picture.options import PictureOptions
from dtnb.model import Model, Node, TreeArrays


def shown(model: Model, options: PictureOptions) -> list[Node]:
    """The nodes to draw, each before its descendants. One whose children are absent is folded."""
    top = model.root if options.node is None else model.node(options.node)
    opened = _largest(model.arrays, top.position, options)
    for name in [*options.opened, *([] if options.selected is None else [options.selected])]:
        opened.update(node.position for node in model.node(name).lineage)
    nodes, waiting = [], [top]
    while waiting:
        nodes.append(node := waiting.pop())
        if node.position in opened:
            waiting.extend(reversed(node.children))
    return nodes


def holders(arrays: TreeArrays, tops: list[int]) -> np.ndarray:
    """For each leaf, the place in `tops` of the node that it is under; -1 for the rest, and for inner nodes."""
    places = np.full(len(arrays), -1)
    places[tops] = np.arange(len(tops))
    return np.where(arrays.is_leaf, arrays.inherit(places, np.maximum), -1) if tops else places


def _largest(arrays: TreeArrays, top: int, options: PictureOptions) -> set[int]:
    """The positions to open: the heaviest first, while the rows last. The top opens even if they do not."""
    rows = (options.max_leaves or math.inf) - 1
    depth = math.inf if options.depth is None else options.depth
    if options.depth is None and np.count_nonzero(holders(arrays, [top]) == 0) > rows + 1:
        depth = max(4, (rows + 1) // 5)  # it has to be folded anyway, so keep it about as wide as a screen
    arity, first, weight = arrays.splits.arity, arrays.first, arrays.sums.weight
    opened, waiting = set(), [(0.0, top, 0)]
    while waiting:
        _, position, level = heapq.heappop(waiting)
        branches = int(arity[position])
        if branches and level < depth and (branches - 1 <= rows or position == top):
            opened.add(position)
            rows -= branches - 1
            for child in range(first[position], first[position] + branches):
                heapq.heappush(waiting, (-float(weight[child]), child, level + 1))
    return opened
