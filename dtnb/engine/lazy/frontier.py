"""The nodes at one depth with their cases, when the rows are in an engine. Each answer is one group-by."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import narwhals as nw
import numpy as np
import pandas as pd

from dtnb.engine.histograms import Histograms
from dtnb.engine.lazy.routes import NOWHERE, SHARING, Routes
from dtnb.engine.lazy.table import batches, by_type, fetch, moment, stacked
from dtnb.engine.memory.node_rows import settle
from dtnb.errors import Error
from dtnb.model.cells import MISSING
from dtnb.model.moments import POWERS, WEIGHT, Moments
from dtnb.model.tree_arrays import SHARED, Splits, spans

if TYPE_CHECKING:
    from dtnb.engine.lazy.sample import LazySample


@dataclass(frozen=True, eq=False)
class LazyFrontier:
    """A `Frontier` that writes nothing to the engine: every query finds each row's node again."""

    sample: "LazySample"
    routes: Routes
    ends: np.ndarray
    """[node, 1]: its position in the routes, or NOWHERE. After `sides`, [node, class]."""
    by_side: bool = False
    known: np.ndarray | None = None
    """The nodes' moments, if an earlier query gave them."""

    @property
    def _classes(self) -> int:
        return self.ends.shape[1] if self.by_side else len(self.sample.target.levels)

    @cached_property
    def sums(self) -> Moments:
        centre = None if self.by_side else self.sample.centre
        if self.known is not None:
            return Moments(self.known, centre)
        weight_powers = 3 if self.sample.weight else 1
        found = self._totals(self._routed(()), [], weight_powers, POWERS)
        moments = self._added(found, found["node"].to_numpy(), len(self.ends), weight_powers, POWERS)
        return Moments(moments.repeat(3 // weight_powers, axis=1), centre)

    def only(self, wanted: np.ndarray) -> "LazyFrontier":
        known = None if self.known is None else self.known * wanted[:, None, None]
        return replace(self, ends=np.where(wanted[:, None], self.ends, NOWHERE), known=known)

    @property
    def most_nodes(self) -> int:
        return len(self.ends)  # each batch would be another pass over the table

    def alone(self, node: int | slice) -> "LazyFrontier":
        nodes = np.r_[node]
        return replace(self, ends=self.ends[nodes], known=None if self.known is None else self.known[nodes])

    def scan(self, read: Callable[[Histograms], object], weight_powers: int = 2, powers: int = 2) -> None:
        sample, weight_powers = self.sample, weight_powers if self.sample.weight else 1
        for batch in batches(list(sample.fields)):
            routed, predictors = self._routed(batch), {f"t{predictor}": predictor for predictor in batch}
            for columns in by_type(routed, list(predictors)):
                long = stacked(routed, columns, ["end", *sample.load])
                found = self._totals(long, ["column", "value"], weight_powers, powers)
                rows = found.groupby("column").indices
                for column in columns:
                    read(self._tallies(predictors[column], found.iloc[rows.get(column, [])], weight_powers, powers))

    def _routed(self, tallied: Sequence[int]) -> nw.LazyFrame:
        return self.routes.follow(self.sample.cases(self.routes.used, tallied), self.ends.ravel())

    def descend(self, splits: Splits, shares: np.ndarray | None = None) -> "LazyFrontier":
        if (splits.default[splits.arity > 0] == SHARED).any():
            raise Error(SHARING)
        known = self._learn(splits) if shares is None else None
        routes, children = self.routes.extended(self.ends[:, 0], splits)
        return LazyFrontier(self.sample, routes, children[:, None], known=known)

    def sides(self, splits: Splits) -> "LazyFrontier":
        return replace(self._fanned(splits._replace(variable=splits.variable[:, :1])), by_side=True)

    def _fanned(self, splits: Splits) -> "LazyFrontier":
        """Each node's ends are its branches and, last of all, one for the cases that no test places."""
        arity, ways = splits.arity, splits.arity + (splits.arity > 0)
        routes, children = self.routes.extended(self.ends[:, 0], splits._replace(arity=ways, default=arity))
        branch = np.arange(arity.max() + 1)
        ends = np.full((len(arity), len(branch)), NOWHERE)
        ends[(branch < arity[:, None]) | ((branch == branch[-1]) & (arity[:, None] > 0))] = children
        return LazyFrontier(self.sample, routes, ends)

    def _learn(self, splits: Splits) -> np.ndarray:
        """Settle the defaults and `met_missing` in place, and give the children's moments."""
        fan = self._fanned(splits)
        sums = replace(fan, ends=fan.ends.reshape(-1, 1)).sums
        sums = Moments(sums.moments.reshape(*fan.ends.shape, *sums.moments.shape[1:]), sums.centre)
        if not np.allclose(sums.n.sum(axis=1), self.sums.n * (splits.arity > 0), rtol=1e-12):
            raise Error(
                "The lazy frame gave other rows when it was run again, as a random sample, a stream or a changing "
                "table does. Store it in a table or a file first."
            )
        has_surrogates = (splits.variable[splits.arity > 0, 1:] >= 0).any()
        missed = self.sides(splits).sums.moments[:, WEIGHT, -1] if has_surrogates else sums.n[:, -1]
        weights = sums.weight.copy()
        for node in np.flatnonzero(splits.arity).tolist():
            settle(splits, node, missed[node] > 0, weights[node, : splits.arity[node]])
            sums.moments[node, splits.default[node]] += sums.moments[node, -1]
        nodes = np.repeat(np.arange(len(splits.arity)), splits.arity)
        return sums.moments[nodes, spans(np.zeros_like(splits.arity), splits.arity)]

    def _totals(self, frame: nw.LazyFrame, by: list[str], weight_powers: int, powers: int) -> pd.DataFrame:
        """Ask for the sums of each group, node and class."""
        by_class = self._classes > 0 and not self.by_side
        terms = {}
        for weight_power, power in np.ndindex(weight_powers, 1 if self._classes else powers):
            terms[f"sum{weight_power}_{power}"] = moment(self.sample.load, weight_power, "y", power)
        # Rows outside the nodes are dropped only here: engines copy a filtered column's whole expression.
        keys = [*by, "end", "y"] if by_class else [*by, "end"]
        found = fetch(frame.group_by(keys).agg(**terms))
        found = found[found["end"] != NOWHERE]
        node, side = np.divmod(found["end"].to_numpy(np.int64), self.ends.shape[1])
        return found.assign(node=node, y=self.sample.outcome.decode(found["y"]).astype(int) if by_class else side)

    def _added(self, found: pd.DataFrame, bin: np.ndarray, bins: int, weight_powers: int, powers: int) -> np.ndarray:
        """Add each row of a result to its bin of an array [bin, weight power, feature]."""
        sums = np.zeros((bins, weight_powers, self._classes or powers))
        for weight_power, power in np.ndindex(weight_powers, 1 if self._classes else powers):
            feature = found["y"].to_numpy() if self._classes else power
            np.add.at(sums, (bin, weight_power, feature), found[f"sum{weight_power}_{power}"].to_numpy(float))
        return sums

    def _tallies(self, predictor: int, found: pd.DataFrame, weight_powers: int, powers: int) -> Histograms:
        values, rank = np.unique(self.sample.fields[predictor].decode(found["value"]), return_inverse=True)
        cells, bin = np.unique(found["node"].to_numpy() * len(values) + rank, return_inverse=True)
        node, rank = np.divmod(cells, max(len(values), 1))
        value, sums = values[rank], self._added(found, bin, len(cells), weight_powers, powers)
        if predictor in self.sample.rough and predictor not in self.sample.edges:
            node, value, sums = _with_floors(self.sample.rough[predictor], node, value, sums)
        bounds = np.searchsorted(node, np.arange(len(self.ends) + 1))[None]
        return Histograms(np.array([predictor]), bounds[:, :-1].copy(), bounds[:, 1:].copy(), value, sums)


def _with_floors(edges: np.ndarray, node: np.ndarray, value: np.ndarray, sums: np.ndarray) -> tuple[np.ndarray, ...]:
    """Where a scale is tallied in ranges, put an empty bin at the least number of each range that follows another.

    A method cuts midway between two bins' values, and between two upper edges that is inside a range. The empty bin
    offers the same partition with a cut that lies between the ranges, and of tied cuts the lower wins.
    """
    at = 1 + np.flatnonzero((node[1:] == node[:-1]) & (value[1:] != MISSING))
    floors = np.nextafter(edges[np.searchsorted(edges, value[at]) - 1], np.inf)
    return np.insert(node, at, node[at]), np.insert(value, at, floors), np.insert(sums, at, 0, axis=0)
