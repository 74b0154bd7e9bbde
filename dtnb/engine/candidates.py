"""The best split on each predictor at each node of a level: what a method's kernel makes of the histograms."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dtnb.compiled import inlined, kernel, view
from dtnb.model.tree_arrays import LARGEST, UNPLACED, Splits
from dtnb.survey import Variable

SCALE, ORDINAL, NOMINAL = 0, 1, 2


class Slots(NamedTuple):
    """Each predictor's measure, and the place of its levels or intervals in a row of `Candidates.branch`."""

    measure: np.ndarray
    offset: np.ndarray
    cuts: int
    widest: int
    """The most slots that one predictor has."""

    @classmethod
    def of(cls, predictors: Sequence[Variable], cuts: int = 1) -> "Slots":
        """Make room for splits with at most this many `cuts` on a scale."""
        measures = [("scale", "ordinal", "nominal").index(variable.measure) for variable in predictors]
        widths = [cuts + 1 if variable.is_scale else len(variable.levels) for variable in predictors]
        return cls(np.array(measures, np.int64), np.cumsum([0, *widths]), cuts, max(widths))


class Candidates(NamedTuple):
    """Arrays by [node, predictor], with the meanings that they have in `Splits`. Arity 0 is no candidate."""

    slots: Slots
    arity: np.ndarray
    score: np.ndarray
    """What the method ranks by: higher is better."""
    statistics: np.ndarray
    cuts: np.ndarray
    branch: np.ndarray
    """int16 [node, slot]: see `branches_of`."""
    default: np.ndarray

    @classmethod
    def blank(cls, slots: Slots, nodes: int, statistics: int) -> "Candidates":
        """No candidates yet. A kernel that sets an arity must write that candidate's statistics."""
        shape = (nodes, len(slots.measure))
        return cls(
            slots,
            arity=np.zeros(shape, np.int32),
            score=np.full(shape, -np.inf),
            statistics=np.zeros((*shape, statistics)),
            cuts=np.full((*shape, slots.cuts), np.inf),
            branch=np.full((nodes, slots.offset[-1]), UNPLACED, np.int16),
            default=np.full(shape, LARGEST, np.int32),
        )

    @property
    def extra_steps(self) -> int:
        """For telling a small job from a large one: a search may compare every pair of a predictor's answers."""
        return 20 * int((np.diff(self.slots.offset) ** 2).sum())

    def best(self, tolerance: np.ndarray | float) -> np.ndarray:
        """Each node's top predictor; the earliest, of those within `tolerance` of the top score."""
        return (self.score >= (self.score.max(axis=1) - tolerance)[:, None]).argmax(axis=1)

    def pick(self, chosen: np.ndarray) -> Splits:
        """Splits whose tests are the candidates of the predictors `chosen`, by [node] or [node, test]; -1 is none."""
        chosen = chosen.astype(np.int32).reshape(len(chosen), -1)
        slots = np.empty((*chosen.shape, 2), np.int64)
        splits = Splits(
            arity=np.zeros(len(chosen), np.int32),
            variable=chosen,
            cuts=np.empty((*chosen.shape, self.cuts.shape[2])),
            slots=slots,
            statistics=np.empty((*chosen.shape, self.statistics.shape[2])),
            default=np.empty(len(chosen), np.int32),
            met_missing=np.zeros(len(chosen), bool),
            by_hand=np.zeros(len(chosen), bool),
            branch=np.empty(_lay_out(self.slots.offset, chosen, slots), np.int16),
        )
        _copy_chosen(self, splits)
        return splits


@kernel
def _lay_out(offset: np.ndarray, chosen: np.ndarray, slots: np.ndarray) -> int:
    """Give each chosen test its `slots`, and return how many there are."""
    end = 0
    for node in range(len(chosen)):
        for test in range(chosen.shape[1]):
            predictor, slots[node, test, 0] = chosen[node, test], end
            if predictor >= 0:
                end += offset[predictor + 1] - offset[predictor]
            slots[node, test, 1] = end
    return end


@kernel
def _copy_chosen(found: Candidates, splits: Splits) -> None:
    for node in range(len(splits.arity)):
        splits.default[node] = LARGEST
        for test in range(splits.variable.shape[1]):
            predictor, start = splits.variable[node, test], splits.slots[node, test, 0]
            if predictor >= 0 and test == 0:
                splits.arity[node] = found.arity[node, predictor]
                splits.default[node] = found.default[node, predictor]
            for slot in range(splits.slots[node, test, 1] - start):
                splits.branch[start + slot] = found.branch[node, found.slots.offset[predictor] + slot]
            for cut in range(splits.cuts.shape[2]):
                splits.cuts[node, test, cut] = found.cuts[node, predictor, cut]
            for statistic in range(splits.statistics.shape[2]):
                splits.statistics[node, test, statistic] = found.statistics[node, predictor, statistic]


@view
def branches_of(found: Candidates, node: int, predictor: int) -> np.ndarray:
    """The child for each level or interval of one candidate, to be written in place."""
    return found.branch[node, found.slots.offset[predictor] : found.slots.offset[predictor + 1]]


@inlined
def set_threshold(found: Candidates, node: int, predictor: int, cut: float, below: int, above: int) -> None:
    """Make a candidate on a scale or an ordinal send the values up to `cut` one way, and the rest another."""
    branches = branches_of(found, node, predictor)
    if found.slots.measure[predictor] == SCALE:
        found.cuts[node, predictor, 0], branches[0], branches[1] = cut, below, above
    else:
        for level in range(len(branches)):
            branches[level] = below if level <= cut else above


@inlined
def midway(low: float, high: float) -> float:
    """The cut between two neighbouring values: their midpoint, or infinity if `high` is MISSING."""
    return shortened(low / 2 + high / 2, low, high) if high < math.inf else math.inf


@inlined
def shortened(cut: float, low: float, high: float) -> float:
    """`cut` to six digits, or to as many as keep it between two values, so that what is printed is what applies."""
    size = math.floor(math.log10(abs(cut))) if cut else 0
    if abs(size) < 250:
        for places in range(5 - size, 17 - size):
            scale = 10.0 ** abs(places)
            short = np.rint(cut * scale) / scale if places >= 0 else np.rint(cut / scale) * scale
            if low < short < high or short == cut < high:
                return short
    return cut if cut < high else low


@inlined
def sort_by(keys: np.ndarray, order: np.ndarray) -> None:
    """Fill `order` with the positions that sort `keys`, equal keys first come first. A Shell sort, in place."""
    gap = 1
    for i in range(len(order)):
        order[i] = i
    while gap < len(order) // 3:
        gap = 3 * gap + 1
    while gap:
        for i in range(gap, len(order)):
            item, j = order[i], i
            while j >= gap and (keys[order[j - gap]], order[j - gap]) > (keys[item], item):
                order[j] = order[j - gap]
                j -= gap
            order[j] = item
        gap //= 3
