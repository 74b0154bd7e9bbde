"""A split while it is being worked on: its cuts or its groups of answers, and the branch for the missing."""

import math
import re
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, Self

from dtnb.editing.history import Option
from dtnb.explorer.crosstabs import Crosstab
from dtnb.explorer.messages import Refusal
from dtnb.model import Split
from dtnb.text.words import Words


@dataclass(frozen=True, eq=False)
class Draft:
    """Branches count from 0. Their numbers may have gaps, so that none changes while answers are moved about."""

    crosstab: Crosstab
    cuts: tuple[float, ...] = ()
    branches: dict[int, int] = field(default_factory=dict)
    """For each level that occurs at the node."""
    missing: int | None = None
    """None leaves the missing to the method."""

    @classmethod
    def of(cls, crosstab: Crosstab, split: Split | None) -> Self:
        """Start from a split on the crosstab's variable, or from a single branch."""
        levels = [] if crosstab.variable.is_scale else crosstab.tops.astype(int).tolist()
        if split is None:
            return cls(crosstab, branches=dict.fromkeys(levels, 0))
        test, missing = split.primary, None if split.surrogates or not crosstab.has_missing else split.default
        if crosstab.variable.is_scale:
            if missing is not None:
                missing = test.branches.index(missing) if missing in test.branches else len(test.branches)
            return cls(crosstab, test.cuts, missing=missing)
        placed = {level: test.branches[level] if test.branches[level] >= 0 else split.default or 0 for level in levels}
        return cls(crosstab, branches=placed, missing=missing)

    @property
    def numbers(self) -> list[int]:
        """The branches in use."""
        answered = range(len(self.cuts) + 1) if self.crosstab.variable.is_scale else self.branches.values()
        return sorted({*answered, *([] if self.missing is None else [self.missing])})

    @property
    def choices(self) -> range:
        """The branches that an answer, or the missing, can be sent to: a new one is always among them."""
        if self.crosstab.variable.is_scale:
            return range(len(self.cuts) + 2)
        has_room = len(self.numbers) < len(self.crosstab.sums.moments)
        return range(max(self.numbers, default=0) + (2 if has_room else 1))

    @property
    def options(self) -> dict[Option, Any]:
        """What `Tree.split` takes to make this split, in its shortest form."""
        variable, numbers = self.crosstab.variable, self.numbers
        missing = None if self.missing is None else numbers.index(self.missing)
        if variable.is_scale:
            return {"at": list(self.cuts), "missing": missing}
        order = [numbers.index(branch) for branch in self.branches.values()]
        groups: list[list[Any]] = [[] for _ in numbers]
        for level, branch in zip(self.branches, order, strict=True):
            groups[branch].append(variable.answers[level])
        if variable.measure == "ordinal" and order == sorted(order) and groups and all(groups[: max(order) + 1]):
            return {"at": [group[-1] for group in groups[: max(order)]], "missing": missing}
        if missing is not None:
            groups[missing].append(None)
        return {"groups": groups}

    def sending(self, level: int | None, branch: int | None) -> Self:
        """With an answer, or the missing if `level` is None, in another branch."""
        if level is None:
            return replace(self, missing=branch)
        return replace(self, branches={**self.branches, level: branch or 0})

    def apart(self) -> Self:
        """With a branch for each answer."""
        branches = {level: branch for branch, level in enumerate(self.branches)}
        return replace(self, branches=branches, missing=len(branches) if self.crosstab.has_missing else None)

    def cut_at(self, cuts: list[float]) -> Self:
        """With other cuts. The missing keep a branch of their own, if they have one."""
        points, missing = tuple(sorted(set(cuts))), self.missing
        if missing is not None:
            missing = len(points) + 1 if missing > len(self.cuts) else min(missing, len(points))
        return replace(self, cuts=points, missing=missing)

    def moving(self, cut: int, share: float) -> Self:
        """With one cut dragged to where about this share of the cases is below it."""
        if cut >= len(self.cuts) or not len(self.crosstab.edges):
            return self
        return self.replacing_cut(cut, [self.crosstab.cut_near(share, leaving=self.cuts[cut])])

    def replacing_cut(self, cut: int, others: list[float]) -> Self:
        """With others, or none, in place of one cut."""
        return self.cut_at([*self.cuts[:cut], *others, *self.cuts[cut + 1 :]])

    def with_another_cut(self, say: Words) -> Self:
        """With the widest branch halved."""
        crosstab = self.crosstab
        ends = [0, *map(crosstab.share_up_to, self.cuts), crosstab.share_up_to(math.inf)]
        for low, high in sorted(pairwise(ends), key=lambda span: span[0] - span[1]):
            if len(crosstab.edges) and low < crosstab.share_up_to(cut := crosstab.cut_near((low + high) / 2)) < high:
                return self.cut_at([*self.cuts, cut])
        raise Refusal(say("There is no room for another cut here."))


def typed_cut(text: str, say: Words) -> list[float]:
    """The cut that was typed in a box; none if it was emptied.

    >>> typed_cut("42,500.5", Words()), typed_cut(" ", Words())
    ([42500.5], [])
    """
    plain = text.replace(",", "") if re.fullmatch(r"\s*-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?\s*", text) else text
    try:
        cuts = [float(plain)] if text.strip() else []
    except ValueError:
        cuts = [math.nan]
    if not all(map(math.isfinite, cuts)):
        raise Refusal(say("A cut is a number such as 35 or 2.5, not “{text}”.", text=text))
    return cuts
