"""Dividing the tallying of a level into blocks of columns, which threads then share."""

from collections.abc import Callable

import numpy as np

from dtnb.engine.histograms import Histograms
from dtnb.engine.memory.counting import Counted, Counters, tally_bytes
from dtnb.engine.memory.encoding import Coded, Presorted
from dtnb.engine.memory.node_rows import NodeRows
from dtnb.engine.memory.presorted import LOAD, index_by_row, tally_sorted
from dtnb.threads import each, threads_for

BLOCK_CELLS = 1_000_000  # a block's histograms are made and read while they are in the cache
BIN_WORK = 20  # searching a bin of a histogram takes as long as counting this many bytes


class Scan:
    """One pass over the entries of a level, whose histograms have this `shape` of weight powers and features."""

    def __init__(
        self, node_rows: NodeRows, is_scale: bool, shape: tuple[int, int], read: Callable[[Histograms], object]
    ):
        self.node_rows, self.is_scale, self.shape, self.read = node_rows, is_scale, shape, read
        self.sizes = node_rows.end - node_rows.start
        self.size = int(self.sizes.sum())

    def coded(self, coded: Coded, counted: Counted) -> None:
        """Read the histograms of columns of bytes."""
        columns, nodes = len(coded.predictors), int(np.count_nonzero(self.sizes))

        def tally(block: slice) -> Histograms:
            part, own = coded.block(block)
            bins = min(nodes * len(part.values), self.size * len(part.predictors)) + 1
            histograms = Histograms.blank(part.predictors, len(self.sizes), bins, *self.shape)
            known = Counted(counted.slot, np.ascontiguousarray(counted.counts[..., own]))
            tally_bytes(
                self.node_rows, part, block.start, known, Counters.empty(part, self.is_scale, *self.shape), histograms
            )
            return histograms

        uncounted = int(self.sizes[counted.slot < 0].sum()) if len(counted.counts) else self.size
        self._in_blocks(tally, columns, min(nodes * len(coded.values), self.size * columns), uncounted * columns)

    def presorted(self, presorted: Presorted) -> None:
        """Read the histograms of columns of many values."""
        (columns, rows), width = presorted.orders.shape, self.node_rows.load.shape[1]
        may_be_shared, end = width > 1, self.sizes.cumsum()
        records = np.full((rows + self.size if may_be_shared else rows, LOAD + width), -1.0)
        index_by_row(self.node_rows, rows, records)

        def tally(block: slice) -> Histograms:
            predictors, orders, values = (field[block] for field in presorted)
            dealt = NodeRows(self.node_rows.row, np.empty((self.size, width)), end - self.sizes, end.copy())
            histograms = Histograms.blank(predictors, len(self.sizes), self.size * len(predictors), *self.shape)
            histograms.sums.fill(0)
            tally_sorted(records, self.is_scale, orders, values, dealt, histograms)
            return histograms

        self._in_blocks(tally, columns, 4 * self.size * columns, rows * columns)

    def _in_blocks(self, tally: Callable[[slice], Histograms], columns: int, bins: int, cells: int) -> None:
        """Divide the columns evenly among the threads, and further if their histograms are too large."""
        work = cells + BIN_WORK * bins
        threads = threads_for(work)
        count = min(columns, threads * (1 + bins * self.shape[0] * self.shape[1] // (BLOCK_CELLS * threads)))
        blocks = [slice(columns * i // count, columns * (i + 1) // count) for i in range(count)]
        each(lambda block: self.read(tally(block)), blocks, work)
