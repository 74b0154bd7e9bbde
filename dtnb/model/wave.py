"""Data that a tree was not grown on. Whatever predicts or judges takes it in here, so all refuse the same data."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Protocol

import numpy as np

from dtnb.errors import Error, check_choice
from dtnb.survey import Survey, Variable, as_survey
from dtnb.survey.design import DesignInfo
from dtnb.survey.matching import Mismatch

Unseen = Literal["refuse", "missing"]


class Weighted(Protocol):
    """A tree's record of its weights, or a sample's."""

    @property
    def weight(self) -> str | Literal[False] | None: ...

    @property
    def frequency(self) -> str | Literal[False] | None: ...

    @property
    def design(self) -> DesignInfo | None: ...


@dataclass(frozen=True, eq=False)
class Wave:
    """A Survey, DataFrame, path or lazy frame, with what the user said about how to take it."""

    data: Any
    unseen: Unseen = "refuse"
    """What to do if many answers are new to the tree. A few always count as missing."""
    weight: Any = None
    frequency: Any = None

    def __post_init__(self) -> None:
        check_choice("unseen", self.unseen, "refuse", "missing")

    @classmethod
    def of(cls, data: Any) -> "Wave":
        """A wave as it is, and bare data under the defaults."""
        return data if isinstance(data, Wave) else cls(data)

    @classmethod
    def optional(cls, data: Any, unseen: Unseen = "refuse", weight: Any = None) -> "Wave | None":
        """The wave of a function whose `data` may be left out for the training data."""
        if data is None and (unseen != "refuse" or weight is not None):
            raise Error("unseen= and weight= say how to take other data. Add data=, or leave them out.")
        return data if data is None or isinstance(data, Wave) else cls(data, unseen, weight)

    @cached_property
    def survey(self) -> Survey:
        """The rows, in memory."""
        return as_survey(self.data, weight=self.weight, frequency=self.frequency)

    def weighted_like(self, tree: Weighted) -> "Wave":
        """The wave under the weights that the user named, or else the tree's, or else its own."""
        survey = self.survey
        weight, frequency = (
            own if said is None and (own is False or own in survey) else said
            for said, own in ((self.weight, tree.weight), (self.frequency, tree.frequency))
        )
        weighted = replace(self, data=survey, weight=weight, frequency=frequency)
        if tree.weight and weight is None and not weighted.survey.weight:
            raise Error(
                f"The tree is weighted by {tree.weight!r}, and this data has no such column, so their figures cannot "
                "be compared. Name its weight with weight=, or pass weight=False to take it unweighted."
            )
        return replace(weighted, data=weighted.survey.designed_like(tree.design))

    def matched(
        self, predictors: Sequence[Variable], used: Iterable[int]
    ) -> tuple[dict[int, np.ndarray], tuple[Mismatch, ...]]:
        """The values of the `used` predictors in the tree's terms, and where the answers differ from the tree's."""
        matches = {i: self.survey.match(predictors[i]) for i in used}
        mismatches = self.accepted(match.mismatch(self._cases) for match in matches.values())
        return {i: match.values for i, match in matches.items()}, mismatches

    def check_target(self, target: Variable) -> None:
        """Refuse a target with too many new answers. A few are new classes, or missing on a scale."""
        self.accepted([self.survey.match(target).mismatch(self._cases)])

    def accepted(self, mismatches: Iterable[Mismatch | None]) -> tuple[Mismatch, ...]:
        """The mismatches that there are, unless one is so large that the data does not fit the tree."""
        found = tuple(filter(None, mismatches))
        if self.unseen == "refuse" and (large := [mismatch for mismatch in found if mismatch.is_large]):
            raise Error(" ".join(["This data does not fit the tree.", *map(str, large[:3]), large[0].cure]))
        return found

    @cached_property
    def _cases(self) -> np.ndarray | None:
        """How many respondents each row stands for, in a table of counts."""
        name = self.survey.frequency
        return np.fmax(self.survey.column(name).codes, 0) if name else None
