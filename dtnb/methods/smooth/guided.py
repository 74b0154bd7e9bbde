"""Two frontiers that descend a tree together: one is counted, and the other is searched."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from dtnb.engine.histograms import Histograms
from dtnb.engine.interface import Frontier
from dtnb.model import Moments, Splits


@dataclass(frozen=True, eq=False)
class Guided:
    """A `Frontier` of the real cases, beside the same nodes of the guide, on which splits are searched for."""

    cases: Frontier
    guide: Frontier

    @property
    def sums(self) -> Moments:
        """The totals of the real cases."""
        return self.cases.sums

    def only(self, wanted: np.ndarray) -> "Guided":
        """See `Frontier.only`."""
        return Guided(self.cases.only(wanted), self.guide.only(wanted))

    @property
    def most_nodes(self) -> int:
        """See `Frontier.most_nodes`."""
        return self.guide.most_nodes

    def alone(self, node: int | slice) -> "Guided":
        """See `Frontier.alone`."""
        return Guided(self.cases.alone(node), self.guide.alone(node))

    def scan(self, read: Callable[[Histograms], object], *shape: Any, **named: Any) -> None:
        """Scan the real cases."""
        self.cases.scan(read, *shape, **named)

    def descend(self, splits: Splits, shares: np.ndarray | None = None) -> "Guided":
        """The real cases settle what the splits left open, and the guide follows."""
        cases = self.cases.descend(splits, shares)
        return Guided(cases, self.guide.descend(splits, np.zeros(splits.arity.sum()) if shares is None else shares))

    def sides(self, splits: Splits) -> Frontier:
        """The sides of the real cases."""
        return self.cases.sides(splits)
