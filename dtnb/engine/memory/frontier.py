"""The nodes at one depth with their cases, when the rows are in memory."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from dtnb.engine.histograms import Histograms
from dtnb.engine.memory.counting import Counted
from dtnb.engine.memory.encoding import Encoding
from dtnb.engine.memory.node_rows import NodeRows, Partition, direct, move, total, weigh
from dtnb.engine.memory.scanning import Scan
from dtnb.engine.memory.subtraction import Parents, count_large, pays
from dtnb.errors import Error
from dtnb.model.moments import POWERS, WEIGHT_POWERS, Moments
from dtnb.model.tree_arrays import SHARED, Splits

MOST_PIECES = 40_000_000  # of shared rows at one depth, which then take about 2 GB
SEARCH_BYTES, SEARCH_BYTES_A_ROW = 4_000_000, 200


@dataclass(frozen=True, eq=False)
class MemoryFrontier:
    """A `Frontier` whose rows are in memory."""

    encoding: Encoding
    node_rows: NodeRows
    sums: Moments
    is_whole: bool
    """Whether no case has been shared among branches."""
    wanted: np.ndarray | bool = True
    parents: Mapping[int, Parents] = field(default_factory=dict)
    counted: dict[int, Counted] = field(default_factory=dict)
    """What a scan leaves for the next level. It and `parents` are keyed by the place in `encoding.coded`."""

    @classmethod
    def of(
        cls, encoding: Encoding, node_rows: NodeRows, classes: int, centre: float | None, is_whole: bool = True
    ) -> "MemoryFrontier":
        """Total the entries."""
        moments = _blank_moments(node_rows, len(node_rows.start), classes or POWERS)
        total(node_rows, centre is not None, moments)
        return cls(encoding, node_rows, _as_sums(moments, centre), is_whole)

    def only(self, wanted: np.ndarray) -> "MemoryFrontier":
        return MemoryFrontier(
            self.encoding, self.node_rows, self.sums, self.is_whole, wanted, self.parents, self.counted
        )

    @property
    def most_nodes(self) -> int:
        return 1 + max(SEARCH_BYTES, SEARCH_BYTES_A_ROW * len(self.node_rows.row)) // self.encoding.candidate_bytes

    def alone(self, node: int | slice) -> "MemoryFrontier":
        nodes = np.r_[node]
        start, end = self.node_rows.start[nodes], self.node_rows.end[nodes]
        own = slice(start[0], end[-1])
        node_rows = NodeRows(self.node_rows.row[own], self.node_rows.load[own], start - own.start, end - own.start)
        return MemoryFrontier(self.encoding, node_rows, self.sums[nodes], self.is_whole)

    def scan(self, read: Callable[[Histograms], object], weight_powers: int = 2, powers: int = 2) -> None:
        node_rows, is_scale = self.node_rows, self.sums.centre is not None
        shape = (weight_powers if node_rows.is_weighted else 1, powers if is_scale else self.sums.moments.shape[-1])
        scan = Scan(node_rows.only(self.wanted), is_scale, shape, read)
        is_exact = self.is_whole and not (is_scale or node_rows.is_weighted)
        for place, coded in enumerate(self.encoding.coded):
            if is_exact and pays(scan.size, coded, shape[1]):
                self.counted[place] = count_large(node_rows, scan.sizes > 0, coded, shape[1], self.parents.get(place))
            scan.coded(coded, self.counted.get(place) or Counted.none(len(node_rows.start)))
        if len(self.encoding.presorted.predictors):
            scan.presorted(self.encoding.presorted)

    def descend(self, splits: Splits, shares: np.ndarray | None = None) -> "MemoryFrontier":
        node_rows, centre, count = self.node_rows, self.sums.centre, int(splits.arity.sum())
        size, moments = np.zeros(count + 1, np.int64), _blank_moments(node_rows, count + 1, self.sums.moments.shape[-1])
        partition = Partition(*self._direct(splits), np.zeros(count) if shares is None else shares, size, moments)
        shared = weigh(node_rows, centre is not None, splits, shares is None, partition)
        bounds = size.cumsum()
        if shared and bounds[-1] > MOST_PIECES + len(self.encoding.cells.narrow):
            raise Error(
                f"Sharing missing answers among branches cuts the cases into over {MOST_PIECES:,} more pieces. "
                'Pass missing="largest", or a larger min_child.'
            )
        start, load = (bounds - size)[:-1], np.empty((bounds[-1], max(node_rows.load.shape[1], 2 if shared else 1)))
        children = NodeRows(np.empty(len(load), np.int32), load, start, start.copy())
        move(node_rows, splits, partition, children)
        parents = {place: Parents(splits.arity, counted) for place, counted in self.counted.items()}
        sums = _as_sums(moments[:-1], centre)
        return MemoryFrontier(self.encoding, children, sums, self.is_whole and not shared, parents=parents)

    def sides(self, splits: Splits) -> "MemoryFrontier":
        primary, unsettled = splits.variable[:, :1].copy(), np.full_like(splits.default, SHARED)
        branch, _ = self._direct(splits._replace(variable=primary, default=unsettled))
        unplaced, load = int(splits.arity.max()), self.node_rows.load.copy()
        load[:, 0] = np.where(branch == SHARED, unplaced, branch)
        node_rows = self.node_rows.only(splits.arity > 0)._replace(load=load)
        return MemoryFrontier.of(self.encoding, node_rows, unplaced + 1, None, self.is_whole)

    def _direct(self, splits: Splits) -> tuple[np.ndarray, np.ndarray]:
        branch, missed = np.empty(len(self.node_rows.row), np.int16), np.empty(len(splits.arity), bool)
        direct(self.node_rows, splits, self.encoding.cells, branch, missed)
        return branch, missed


def _blank_moments(node_rows: NodeRows, nodes: int, features: int) -> np.ndarray:
    """Without weights the three weight powers are alike, so only one is added up."""
    return np.zeros((nodes, WEIGHT_POWERS if node_rows.is_weighted else 1, features))


def _as_sums(moments: np.ndarray, centre: float | None) -> Moments:
    return Moments(moments.repeat(WEIGHT_POWERS // moments.shape[1], axis=1), centre)
