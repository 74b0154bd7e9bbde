"""What a store of rows must answer for trees to grow on it. Memory and databases both do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, Protocol

import numpy as np

from dtnb.engine.histograms import Histograms
from dtnb.model.moments import Moments
from dtnb.model.tree_arrays import Splits
from dtnb.survey import Variable


class Frontier(Protocol):
    """The nodes at one depth with their cases: the grower's whole view of the data."""

    @property
    def sums(self) -> Moments:
        """The totals of each node."""

    def only(self, wanted: np.ndarray) -> "Frontier":
        """The same nodes, of which a scan leaves the tables of those not `wanted` empty."""

    def alone(self, node: int) -> "Frontier":
        """One of the nodes, as a frontier of its own."""

    def scan(self, read: Callable[[Histograms], object], planes: int = 2, powers: int = 2) -> None:
        """Hand `read` the histograms of every predictor, in blocks and perhaps from several threads.

        They have this many `planes` of `Moments` if there are weights, and `powers` of a scale target.
        """

    def descend(self, splits: Splits, shares: np.ndarray | None = None) -> "Frontier":
        """The children, in order. Without their `shares`, the cases settle what `splits` left open, in place."""

    def sides(self, splits: Splits) -> "Frontier":
        """The same nodes, with the primary's branch as the class; a last class is for cases it cannot place."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Sample(ABC):
    """A target and its predictors, over rows that may be in memory or in a database."""

    target: Variable
    """Its levels are the classes."""
    predictors: tuple[Variable, ...]
    centre: float | None
    """Taken off a scale target before it is summed, for precision; None for classes."""
    weight: str | Literal[False] | None = None
    frequency: str | Literal[False] | None = None
    """Either is False if the user turned the survey's own off."""
    left_out: Mapping[str, float] = field(default_factory=dict)
    unapplied_weights: tuple[str, ...] = ()
    reduced: tuple[str, ...] = ()
    """Scales that a database had to bin."""
    whole: tuple[str, ...] = ()
    """Scales that are known to hold only whole numbers."""

    @property
    @abstractmethod
    def root(self) -> Frontier:
        """All the cases, as one node."""

    @property
    def cells_in_memory(self) -> int:
        """By which work is shared among threads. A database has threads of its own."""
        return 0

    @cached_property
    def sums(self) -> Moments:
        """The totals of all the cases."""
        return self.root.sums[0]

    @abstractmethod
    def alike(self, data: Any, used: Sequence[int]) -> "Sample":
        """Other data, such as a test sample, in this sample's terms. Only the `used` predictors are read."""

    @abstractmethod
    def binned(self, edges: Mapping[int, np.ndarray]) -> "Sample":
        """The sample with these scales tallied in bins. A bin's value is its upper edge; the last is open."""

    @abstractmethod
    def folds(self, folds: Any, seed: int) -> Iterator[tuple["Sample", "Sample"]]:
        """For each fold, the cases outside it and those in it."""
