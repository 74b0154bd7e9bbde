"""Histograms with the rows that a design adds, so that a method can test any grouping of their bins."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

import numpy as np

from dtnb.engine.design import POWERS, entries_of, of_ratios
from dtnb.engine.histograms import Histograms
from dtnb.engine.interface import Frontier, Rows, Sample
from dtnb.engine.memory.frontier import MemoryFrontier
from dtnb.engine.memory.grouping import Grouping
from dtnb.errors import Error
from dtnb.model.cells import MISSING
from dtnb.model.moments import Moments
from dtnb.survey.design import Design, Replicated

FREEDOM = 3  # after the weight powers: a bin's part of its node's degrees of freedom, in its first feature
DEVIATIONS = 4  # and from this row on, the deviations of its weighted totals
MOST_CELLS = 2000  # answers x classes of one predictor, whose whole covariance is needed


@dataclass(frozen=True)
class DesignTables:
    """The tables of a sample that has a design. Only cases in the first `classes` classes take part."""

    sample: Sample
    classes: int

    def scan(self, frontier: Frontier, edges: np.ndarray) -> Iterator[tuple[Histograms, float]]:
        """For each wanted node and each predictor, histograms with that one table, and the node's df.

        A scale is tallied in the bins that end at `edges[predictor]`.
        """
        cells, nodes = self._rows.cells, len(frontier.sums.n)
        for node, cases in self._cases(frontier):
            df, own = self._df(cases), cells.take(cases.row)
            for predictor, variable in enumerate(self.sample.predictors):
                values = own.column(predictor)
                is_missing = np.isnan(values)
                if variable.is_scale:
                    values = edges[predictor].take(np.searchsorted(edges[predictor], values), mode="clip")
                value, bins = np.unique(np.where(is_missing, MISSING, values), return_inverse=True)
                if len(value) < 2:
                    continue
                if len(value) * (self.classes or POWERS) > MOST_CELLS:
                    raise Error(
                        f"{variable.name!r} has {len(value):,} answers. Under a design, a test can take "
                        f"{MOST_CELLS // (self.classes or POWERS):,}. Group them, or leave it out with exclude=."
                    )
                start, end = np.zeros((2, 1, nodes), np.int64)
                end[0, node] = len(value)
                table = self._table(cases._replace(group=bins, groups=len(value)), df)
                yield Histograms(np.array([predictor]), start, end, value, table), df

    def of_nodes(self, frontier: Frontier) -> tuple[np.ndarray, float]:
        """One table with a bin for each node that has cases, and its df."""
        nodes = [cases for _, cases in self._cases(frontier)]
        row, count = (np.concatenate(field) for field in zip(*((own.row, own.count) for own in nodes), strict=True))
        cases = Grouping(row, np.repeat(np.arange(len(nodes)), [len(own.row) for own in nodes]), count, len(nodes))
        df = self._df(cases)
        return self._table(cases, df), df

    @property
    def _design(self) -> Design:
        return cast(Design, self.sample.questionnaire.design)

    @property
    def _rows(self) -> Rows:
        return self.sample.rows("A design")

    def _cases(self, frontier: Frontier) -> Iterator[tuple[int, Grouping]]:
        frontier = cast(MemoryFrontier, frontier)
        node_rows = frontier.node_rows.only(frontier.wanted)
        for node, (start, end) in enumerate(zip(node_rows.start, node_rows.end, strict=True)):
            row = node_rows.row[start:end].astype(np.int64)
            row = row[self._rows.y[row] < self.classes] if self.classes else row
            if len(row):
                yield node, Grouping(row, np.zeros_like(row), self._rows.counts[row].astype(float), 1)

    def _df(self, cases: Grouping) -> float:
        members = self._design.members(cases.row, np.zeros_like(cases.row), 1)
        return float(self._design.df(members, np.array([cases.count.sum()]))[0])

    def _table(self, cases: Grouping, df: float) -> np.ndarray:
        rows, design, centre = self._rows, self._design, self.sample.centre
        weights = None if rows.weights is None else rows.weights[cases.row]
        sums = cases._replace(row=np.arange(len(cases.row))).totals(rows.y[cases.row], weights, self.classes, centre)
        entries, width = entries_of(sums, rows, cases)
        deviations = design.deviations(entries)
        if isinstance(design, Replicated) and centre is None:  # the test is of each replicate's shares of the table
            as_one = Moments(sums.moments.swapaxes(0, 1).reshape(1, FREEDOM, -1))
            deviations = of_ratios(design, deviations[None], as_one)[0]
        table = np.zeros((cases.groups, DEVIATIONS + len(deviations), width))
        table[:, :FREEDOM], table[:, FREEDOM, 0] = sums.moments[..., :width], df * sums.n / sums.n.sum()
        table[:, DEVIATIONS:] = deviations.reshape(-1, cases.groups, width).swapaxes(0, 1)
        if design.clusters is not None:
            pairs = np.unique(design.clusters[cases.row] * cases.groups + cases.group)
            clusters = len(np.unique(pairs // cases.groups))
            table[:, FREEDOM, 0] = df * np.bincount(pairs % cases.groups) / clusters
        return table
