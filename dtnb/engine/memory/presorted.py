"""Tallying columns of many values, as SLIQ does: from their rows in sorted order."""

import numpy as np

from dtnb.compiled import AHEAD, inlined, kernel, prefetch, unsigned
from dtnb.engine.histograms import Histograms
from dtnb.engine.memory.node_rows import NodeRows, add_entry

NODE, NEXT, LOAD = range(3)


@kernel
def index_by_row(node_rows: NodeRows, rows: int, records: np.ndarray) -> None:
    """Write each entry as a record: its NODE, the row's NEXT record or -1, and its LOAD.

    A row's first record is at its own number; more, of a shared row, come after all the rows. NODE starts as -1.
    """
    spare = rows
    for node in range(len(node_rows.start)):
        for entry in range(node_rows.start[node], node_rows.end[node]):
            row = at = node_rows.row[entry]
            if records[row, NODE] >= 0:
                at, spare = spare, spare + 1
                records[at, NEXT], records[row, NEXT] = records[row, NEXT], at
            records[at, NODE] = node
            for k in range(node_rows.load.shape[1]):
                records[at, LOAD + k] = node_rows.load[entry, k]


@kernel
def tally_sorted(
    records: np.ndarray, is_scale: bool, orders: np.ndarray, values: np.ndarray, dealt: NodeRows, histograms: Histograms
) -> None:
    """Tally columns of many values. One pass over a column's presorted rows deals them to their nodes in order.

    `dealt` has the nodes' starts, and room for their loads.
    """
    for column in range(len(histograms.predictors)):
        top = column * len(dealt.load)
        for node in range(len(dealt.start)):
            dealt.end[node] = dealt.start[node]
        _deal(records, orders[column], values[column], dealt, histograms.value[top:])
        for node in range(len(dealt.start)):
            start = histograms.start[column, node] = top + dealt.start[node]
            bin, previous = start - 1, np.nan
            for entry in range(dealt.start[node], dealt.end[node]):
                value = histograms.value[unsigned(top + entry)]
                bin += value != previous  # a jump here would be mispredicted half of the time
                histograms.value[unsigned(bin)] = previous = value
                add_entry(dealt, entry, is_scale, histograms.sums, bin)
            histograms.end[column, node] = bin + 1


@inlined
def _deal(
    records: np.ndarray, order: np.ndarray, values: np.ndarray, dealt: NodeRows, dealt_values: np.ndarray
) -> None:
    width = dealt.load.shape[1]
    for rank in range(len(order)):
        prefetch(records, records.shape[1] * order[unsigned(min(rank + 2 * AHEAD, len(order) - 1))])
        record = np.int64(order[rank])
        while record >= 0 and records[unsigned(record), NODE] >= 0:
            node = unsigned(int(records[unsigned(record), NODE]))
            at = dealt.end[node]
            dealt.end[node] = at + 1
            prefetch(dealt_values, at + 8)
            prefetch(dealt.load, at * width + 8)
            dealt_values[unsigned(at)] = values[rank]
            dealt.load[unsigned(at), 0] = records[unsigned(record), LOAD]
            for k in range(1, min(width, 3)):
                dealt.load[unsigned(at), k] = records[unsigned(record), LOAD + k]
            record = np.int64(records[unsigned(record), NEXT])
