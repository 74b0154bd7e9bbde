"""What a store of rows must answer for trees to grow on it. Memory and databases both do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

import numpy as np

from dtnb.engine.histograms import Histograms
from dtnb.errors import Error
from dtnb.model import Model
from dtnb.model.cells import Cells
from dtnb.model.moments import Moments
from dtnb.model.tree_arrays import Splits, TreeArrays
from dtnb.survey import Survey, Variable
from dtnb.survey.design import DesignInfo
from dtnb.survey.matching import Mismatch
from dtnb.survey.notes import Note

if TYPE_CHECKING:
    from dtnb.engine.memory.sample import MemorySample


class Frontier(Protocol):
    """The nodes at one depth with their cases: the grower's whole view of the data."""

    @property
    def sums(self) -> Moments:
        """The totals of each node."""

    def only(self, wanted: np.ndarray) -> "Frontier":
        """The same nodes, of which a scan leaves the tables of those not `wanted` empty."""

    @property
    def most_nodes(self) -> int:
        """How many nodes a method may search at once, if its memory is to stay in step with the rows."""

    def alone(self, node: int | slice) -> "Frontier":
        """One of the nodes, or several adjacent ones, as a frontier of their own."""

    def scan(self, read: Callable[[Histograms], object], weight_powers: int = 2, powers: int = 2) -> None:
        """Hand `read` the histograms of every predictor, in blocks and perhaps from several threads.

        They have this many `weight_powers` of `Moments` if there are weights, and `powers` of a scale target.
        """

    def descend(self, splits: Splits, shares: np.ndarray | None = None) -> "Frontier":
        """The children, in order. Without their `shares`, the cases settle what `splits` left open, in place."""

    def sides(self, splits: Splits) -> "Frontier":
        """The same nodes, with the primary's branch as the class; a last class is for cases it cannot place."""


class Rows(NamedTuple):
    """A sample row by row, for the few algorithms that totals cannot serve. Rows that are left out are here too."""

    cells: Cells
    """The predictors' values."""
    y: np.ndarray
    """The class's position, or the number. It means nothing in a row that is left out."""
    counts: np.ndarray
    """How many cases each row stands for; 0 if it is left out."""
    weights: np.ndarray | None


class Overlap(NamedTuple):
    """The pairs of leaves, one of each of two trees, that have cases in common."""

    ours: np.ndarray
    theirs: np.ndarray
    n: np.ndarray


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
    notices: tuple[Note, ...] = ()
    """What was left out or mended that could change the result."""
    sources: tuple[Path, ...] = ()
    """The files that the rows came from."""
    reduced: tuple[str, ...] = ()
    """Scales that a database had to bin."""
    whole: tuple[str, ...] = ()
    """Scales that are known to hold only whole numbers."""
    mismatches: tuple[Mismatch, ...] = ()
    """In other data than a tree's own, the answers that the tree does not know."""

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

    @property
    @abstractmethod
    def questionnaire(self) -> Survey:
        """All the data's columns, to look variables up in. Its rows need not be the sample's."""

    @property
    def design(self) -> DesignInfo | None:
        """The strata, clusters or replicate weights that the totals allow for."""
        return None

    # Totals.

    def with_design(self, arrays: TreeArrays) -> TreeArrays:
        """A tree that was grown on these cases, with what the design adds to its totals."""
        return arrays if self.design is None else replace(arrays, sums=self.by_node(arrays))

    def by_node(self, arrays: TreeArrays) -> Moments:
        """The totals of each node of a tree, by position. A case that the tree shares counts in part in several."""
        frontier = self.root
        moments = [frontier.sums.moments]
        for level, below in pairwise(arrays.levels):
            frontier = frontier.descend(arrays.splits.part(level), arrays.shares[below])
            moments.append(frontier.sums.moments)
        return Moments(np.concatenate(moments), self.centre)

    def by_forecast(self, model: Model) -> tuple[Moments, np.ndarray]:
        """Every case once, in groups that get the same forecast from `predict`: their totals, and those forecasts."""
        leaves = model.arrays.is_leaf
        return self.by_node(model.arrays)[leaves], model.forecasts[leaves]

    @abstractmethod
    def by_answer(
        self, variables: Sequence[Variable], arrays: TreeArrays, segments: Sequence[Sequence[int]]
    ) -> list[Moments]:
        """For each variable, the totals that each segment would have if that variable were the target.

        A segment is a list of leaves' positions. The variables may be any of the data's, and cases that did not
        answer one are not in its totals.
        """

    def overlap(self, ours: TreeArrays, theirs: TreeArrays) -> Overlap:
        """The cases in the leaves of one tree by those of another. A shared case is in the leaf with most of it."""
        raise _needs_rows("Comparing two trees' segments")

    def rows(self, purpose: str) -> Rows:
        """The rows themselves. A database refuses, and names the `purpose`, such as 'prune="error"'."""
        raise _needs_rows(purpose)

    def has_same_cases(self, other: "Sample") -> bool:
        """Whether two samples are of the same rows. Those in a database are known only by their totals."""
        ours, theirs = (_summary(sample.sums) for sample in (self, other))
        return len(ours) == len(theirs) and np.allclose(ours, theirs, rtol=1e-9)

    # Other samples.

    @abstractmethod
    def alike(self, data: Any, used: Sequence[int]) -> "Sample":
        """Other data, such as a test sample, in this sample's terms. Only the `used` predictors are read."""

    @abstractmethod
    def binned(self, edges: Mapping[int, np.ndarray]) -> "Sample":
        """The sample with these scales tallied in bins. A bin's value is its upper edge; the last is open."""

    @abstractmethod
    def drawn(self, most: int, seed: int) -> "MemorySample":
        """The cases in memory, or about `most` of them at random if they are in more rows than that.

        No row of the result is left out, and their order does not depend on the order of the data.
        """

    @abstractmethod
    def folds(self, folds: Any, seed: int) -> Iterator[tuple["Sample", "Sample"]]:
        """For each fold, the cases outside it and those in it."""

    def common_folds(self, folds: Any, samples: Sequence["Sample"]) -> Any:
        """A value for `folds` that divides these samples of the same cases alike, whatever their predictors."""
        if not isinstance(folds, str):
            raise Error(
                "compare cannot deal the rows of a lazy frame. Pass folds= a column of fold ids, or data= other rows."
            )
        return folds

    def bootstraps(self, times: int, seed: int) -> Iterator["Sample"]:
        """Samples of the same size, drawn with replacement."""
        raise Error("stability draws the rows again, which a lazy frame cannot do. Collect a part of them first.")


def _needs_rows(purpose: str) -> Error:
    return Error(f"{purpose} needs the rows in memory. Collect the frame first, or a part of it.")


def _summary(sums: Moments) -> list[float]:
    """What totals say, whatever their centre or their order of classes."""
    outcomes = sorted(sums.counts) if sums.centre is None else [sums.mean, sums.variance]
    return list(map(float, [sums.n, sums.weight, *outcomes]))
