"""Which segment a finding calls the highest or the lowest."""

from typing import NamedTuple

import numpy as np

from dtnb.analysis.rates import estimate, is_small
from dtnb.model import Node
from dtnb.report.study import Study

HIGHEST, LOWEST = 1, -1


class Extreme(NamedTuple):
    """A segment, and whether one with a small base goes further still."""

    node: Node
    is_outdone: bool


def extreme(study: Study, focus: int | None, sign: int) -> Extreme | None:
    """The shown segment that goes furthest beyond the overall figure, if any does.

    It is chosen by training figures, so that its test figure is a fair one. Small bases would win by luck, so they
    are passed over, unless the interval of one clears that of the best of the others.
    """
    arrays, whole = study.model.arrays, study.model.root.sums
    shown = study.shown[arrays.sums.n[study.shown] > 0]
    if len(shown) < 2:
        return None
    sums, overall = arrays.sums[shown], sign * estimate(whole, focus).value
    value, *ends = sign * np.array(estimate(sums, focus, whole))
    near, far = ends[::sign]
    is_beyond = (value > overall) & ~np.isclose(value, overall, rtol=1e-12, atol=0)
    ranked = np.lexsort((-sums.n, -value))
    ranked = ranked[(is_beyond & (study.evaluation.by_node.cases.n[shown] > 0))[ranked]]
    if not len(ranked):
        return None
    sound = ranked[~is_small(sums)[ranked]]
    best = sound[0] if len(sound) and not (near[ranked] > far[sound[0]]).any() else ranked[0]
    return Extreme(study.model.nodes[shown[best]], bool(value[best] < value.max()))
