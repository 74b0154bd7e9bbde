"""How a sample was drawn, and the covariance that this gives the totals of any cells that its rows fall in."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from dtnb.survey.resampling import ClusterResampler
from dtnb.text.formats import count
from dtnb.text.words import Words

Matrix = Any
"""A NumPy array or a SciPy sparse one, as `added_up` gives."""


@dataclass(frozen=True)
class DesignInfo:
    """The columns that state a design, and its size. A tree keeps this."""

    strata: str | None = None
    cluster: tuple[str, ...] = ()
    """A column for each stage of sampling."""
    fpc: tuple[str, ...] = ()
    replicates: tuple[str, ...] = ()
    replication: str | None = None
    scale: tuple[float, ...] = ()
    """The factor on the replicates' squared deviations, if the user gave it: one for all, or one for each."""
    raked: tuple[str, ...] = ()
    n_strata: int = 0
    n_clusters: int = 0
    lonely: int = 0
    """The strata that have only one cluster."""

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of the columns that are there only for the design."""
        return tuple(name for name in (self.strata, *self.cluster, *self.fpc, *self.replicates) if name)

    def facts(self, say: Words) -> list[str]:
        """The design in a few short phrases, for a heading."""
        facts = []
        if self.strata:
            facts.append(say("{n} strata", n=count(self.n_strata)))
        if self.cluster:
            facts.append(say("{n} clusters", n=count(self.n_clusters)))
        if self.replication:
            facts.append(say("{n} replicate weights", n=count(len(self.replicates) or self.n_clusters)))
        if self.fpc:
            facts.append(say("finite population"))
        if self.raked:
            facts.append(say("raked to {names}", names=say(", ").join(self.raked)))
        return facts

    def sentences(self, say: Words) -> list[str]:
        """The design and its rules, for a note on method."""
        told = [
            say("Intervals and tests allow for the sample's design: {facts}.", facts=say(", ").join(self.facts(say)))
        ]
        if self.lonely and not self.replicates:
            rule = "Strata with only one cluster ({n}) are set against the overall mean, which errs on the safe side."
            told.append(say(rule, n=count(self.lonely)))
        return told


class Entries(NamedTuple):
    """What rows add to the totals of `cells` cells. A row may add to several."""

    row: np.ndarray
    cell: np.ndarray
    amount: np.ndarray
    cells: int
    counts: np.ndarray
    """By row of the survey, how many cases it stands for."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Design(ABC):
    """A design over the rows of a survey. Some of the rows, taken apart, are a domain of the same design."""

    info: DesignInfo
    strata: np.ndarray
    """[row], numbered from 0."""
    clusters: np.ndarray | None
    """[row], numbered from 0 through all the strata; None if cases were drawn one by one."""

    @abstractmethod
    def deviations(self, entries: Entries) -> np.ndarray:
        """[direction, cell], whose products add up to the covariance of the cells' totals."""

    @abstractmethod
    def df(self, members: Matrix, cases: np.ndarray) -> np.ndarray:
        """The degrees of freedom of groups that have these `members` and so many `cases`."""

    def members(self, row: np.ndarray, group: np.ndarray, groups: int) -> Matrix:
        """[cluster, group], positive where a group has rows of a cluster. Without clusters, it is by stratum."""
        units = (self.strata if self.clusters is None else self.clusters)[row]
        return added_up(np.ones(len(row)), units, group, (units.max(initial=0) + 1, groups))

    def take(self, rows: np.ndarray) -> Self:
        """The design of some of the rows."""
        return replace(self, strata=self.strata[rows], clusters=None if self.clusters is None else self.clusters[rows])

    def resampler(self, counts: np.ndarray) -> ClusterResampler | None:
        """What deals these cases by whole clusters, if they are in several."""
        if self.clusters is None or np.ptp(self.clusters[counts > 0]) == 0:
            return None
        return ClusterResampler(self.clusters, self.strata, counts)


class Calibration(NamedTuple):
    """The margins that weights were raked to. Only the part of a total that they do not explain can vary."""

    margins: Matrix
    """[row, answer]: for each answer that the row gave, its weight before raking over that after."""
    inverse: np.ndarray
    """[answer, answer]: of the answers' cross-products under the weights before raking."""
    totals: Matrix
    """[unit, answer], under the raked weights."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Linearised(Design):
    """Strata and clusters, with the variance from the spread of the clusters' totals within each stratum.

    That is a sum of squared totals: each cluster's with a positive coefficient, and each stratum's with a negative
    one. Here both are called units.
    """

    units: np.ndarray
    """[level, row]. The levels are the clusters and then the strata of each stage."""
    coefficients: np.ndarray
    """[unit]."""
    stratum_of_cluster: np.ndarray
    calibration: Calibration | None = None

    def unit_totals(self, entries: Entries) -> Matrix:
        """[unit, cell]."""
        amounts = np.tile(entries.amount, (len(self.units), 1))
        if self.clusters is None:  # a row of several cases is that many clusters, each with its part of the amount
            amounts[0] /= np.sqrt(entries.counts[entries.row])
        places = self.units[:, entries.row].ravel(), np.tile(entries.cell, len(self.units))
        return added_up(amounts.ravel(), *places, (len(self.coefficients), entries.cells))

    def deviations(self, entries: Entries) -> np.ndarray:
        totals = self.unit_totals(entries)
        covariance = self._products(totals, totals)
        if self.calibration:
            margins, inverse, known = self.calibration
            slopes = inverse @ dense(_by_cell(entries, margins.shape[0]) @ margins).T
            explained = self._products(totals, known) @ slopes
            covariance += slopes.T @ self._products(known, known) @ slopes - explained - explained.T
        return _square_root(covariance, np.sqrt(np.bincount(entries.cell, entries.amount**2, entries.cells)))

    def _products(self, one: Matrix, other: Matrix) -> np.ndarray:
        return dense(one.T @ (other * self.coefficients[:, None]))

    def df(self, members: Matrix, cases: np.ndarray) -> np.ndarray:
        unit, group = members.nonzero()
        if self.clusters is None:
            return np.maximum(cases - np.bincount(group, minlength=len(cases)), 0)
        in_strata = np.unique(self.stratum_of_cluster[unit] * len(cases) + group) % len(cases)
        return np.bincount(group, minlength=len(cases)) - np.bincount(in_strata, minlength=len(cases)).astype(float)

    def take(self, rows: np.ndarray) -> Self:
        calibration = self.calibration and self.calibration._replace(margins=self.calibration.margins[rows])
        return replace(super().take(rows), units=self.units[:, rows], calibration=calibration)


@dataclass(frozen=True, eq=False, kw_only=True)
class Replicated(Design):
    """Replicate weights, with the variance from the spread of the figures that they give."""

    factors: np.ndarray
    """[row, replicate]: its weight in the replicate over its weight in the full sample."""
    scales: np.ndarray
    """[replicate]."""
    patterns: np.ndarray
    """[cluster, replicate]: the mean factors of each cluster."""

    def deviations(self, entries: Entries) -> np.ndarray:
        cells = _by_cell(entries, len(self.factors))
        return np.sqrt(self.scales)[:, None] * ((cells @ self.factors).T - cells.sum(axis=1))

    def df(self, members: Matrix, cases: np.ndarray) -> np.ndarray:
        """As in R's survey package: the rank of a group's replicate weights, less one."""
        (group, cluster), enough = members.T.nonzero(), 4 * len(self.scales)
        order, ranks = np.lexsort([cluster, group]), np.zeros(len(cases))
        for place, own in enumerate(np.split(cluster[order], np.bincount(group, minlength=len(cases)).cumsum()[:-1])):
            if len(own):
                sizes = np.linalg.svd(self.patterns[own[:: 1 + len(own) // enough]], compute_uv=False)
                ranks[place] = np.count_nonzero(sizes > 1e-5 * sizes[0]) - 1
        return ranks

    def take(self, rows: np.ndarray) -> Self:
        return replace(super().take(rows), factors=self.factors[rows])


def added_up(amounts: np.ndarray, rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> Matrix:
    """A matrix with each amount added at its row and column. It is sparse if it would be large and mostly empty."""
    height, width = map(int, shape)
    if height * width <= max(len(amounts), 20_000):
        return np.bincount(rows.astype(np.int64) * width + columns, amounts, height * width).reshape(shape)
    from scipy.sparse import csr_array

    return csr_array((amounts, (rows, columns)), shape=shape)


def dense(matrix: Matrix) -> np.ndarray:
    """Either kind of matrix as a NumPy array."""
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def _by_cell(entries: Entries, rows: int) -> Matrix:
    """[cell, row]."""
    return added_up(entries.amount, entries.cell, entries.row, (entries.cells, rows))


def _square_root(covariance: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """As few rows as will give `covariance` as their products. `sizes` bring cells of any unit to one scale."""
    sizes = np.where(sizes > 0, sizes, 1)
    spreads, directions = np.linalg.eigh(covariance / np.outer(sizes, sizes))
    kept = spreads > 1e-12 * spreads.max(initial=1)
    return np.sqrt(spreads[kept])[:, None] * directions.T[kept] * sizes
