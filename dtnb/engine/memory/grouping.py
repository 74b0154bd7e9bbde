"""Totals of rows by any grouping of them, such as a tree's segments."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dtnb.compiled import kernel, unsigned
from dtnb.engine.memory.node_rows import add_cases
from dtnb.model import Model, predicting
from dtnb.model.cells import Cells
from dtnb.model.moments import POWERS, WEIGHT_POWERS, Moments
from dtnb.model.routing import route
from dtnb.model.tree_arrays import TreeArrays


class Grouping(NamedTuple):
    """Which rows are in which groups. A row that a tree shares among branches has an entry in each of its groups."""

    row: np.ndarray
    """int64 [entry], ascending."""
    group: np.ndarray
    """int64 [entry]."""
    count: np.ndarray  # type: ignore[assignment]
    """float64 [entry]: how many of the row's cases are in the group."""
    groups: int

    @classmethod
    def by_leaves(
        cls, cells: Cells, counts: np.ndarray, arrays: TreeArrays, leaves: Sequence[Sequence[int]]
    ) -> "Grouping":
        """A group for each list of leaves' positions. Rows that reach other leaves are in none."""
        group_of = np.full(len(arrays), -1)
        for group, positions in enumerate(leaves):
            group_of[list(positions)] = group
        row, position, share = route(arrays, cells)
        kept = (counts[row] > 0) & (group_of[position] >= 0)
        return cls(row[kept], group_of[position[kept]], (counts[row] * share)[kept], len(leaves))

    @classmethod
    def by_forecast(cls, cells: Cells, counts: np.ndarray, model: Model) -> tuple["Grouping", np.ndarray]:
        """Rows grouped by their leaf, and each group's forecast. A row that reaches several is a group of its own."""
        arrived, rows = route(model.arrays, cells), np.flatnonzero(counts)
        ends = np.bincount(arrived.row)
        keys = np.where(ends[rows] > 1, ~rows, arrived.position[ends.cumsum()[rows] - 1])
        _, first, group = np.unique(keys, return_index=True, return_inverse=True)
        forecasts = predicting.forecasts(model, arrived, len(ends))[rows[first]]
        return cls(rows, group, counts[rows].astype(float), len(first)), forecasts

    def within(self, units: np.ndarray, count: int) -> "Grouping":
        """Each group divided by the rows' `units`, such as clusters, from 0 to `count`: group * count + unit."""
        return self._replace(group=self.group * count + units[self.row], groups=self.groups * count)

    def totals(self, values: np.ndarray, weights: np.ndarray | None, classes: int, centre: float | None) -> Moments:
        """Each group's totals of a column of classes' positions or, given their `centre`, of numbers.

        Rows without a value, which is a position below 0 or a number that is not finite, are not counted.
        """
        sums = np.zeros((self.groups, 1 if weights is None else WEIGHT_POWERS, classes if centre is None else POWERS))
        y = np.subtract(values, centre or 0, dtype=float)
        _total(self, y, np.empty(0) if weights is None else np.array(weights, float), centre is not None, sums)
        return Moments(sums.repeat(WEIGHT_POWERS // sums.shape[1], axis=1), centre)


@kernel
def _total(grouping: Grouping, y: np.ndarray, weights: np.ndarray, is_scale: bool, sums: np.ndarray) -> None:
    for entry in range(len(grouping.row)):
        row = unsigned(grouping.row[entry])
        if abs(y[row]) < np.inf if is_scale else y[row] >= 0:
            weight = weights[row] if len(weights) else 1.0
            add_cases(y[row], grouping.count[entry], weight, is_scale, sums, grouping.group[entry])
