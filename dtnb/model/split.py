"""One split, as objects to read: the view of a row of `Splits`, and the way to write one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from dtnb.model.tree_arrays import SHARED, Splits
from dtnb.survey import Variable


@dataclass(frozen=True)
class Test:
    """A map from a variable's levels, or from its intervals, to children.

    >>> age = Test(Variable("age", "scale"), branches=(0, 1, 2), cuts=(35, 65))
    """

    __test__ = False  # not one of pytest's

    variable: Variable
    branches: tuple[int, ...]
    """The child for each level or interval; UNPLACED for a level that the test cannot place."""
    cuts: tuple[float, ...] = ()
    """The inclusive upper end of each interval but the last."""
    statistics: Mapping[str, float] = field(default_factory=dict, compare=False)


@dataclass(frozen=True)
class Split:
    """A primary test, and the route for the cases that it cannot place: missing and unseen answers."""

    primary: Test
    arity: int
    default: int | None
    """The child of last resort; None shares a case among all children, by their weights."""
    surrogates: tuple[Test, ...] = ()
    met_missing: bool = field(default=False, compare=False)
    by_hand: bool = field(default=False, compare=False)

    @property
    def variable(self) -> Variable:
        """The variable that is split on."""
        return self.primary.variable

    @classmethod
    def unpack(cls, splits: Splits, row: int, predictors: Sequence[Variable], names: Sequence[str]) -> "Split":
        """Read one row. `names` are those of the method's statistics."""
        tests = []
        for test, predictor in enumerate(splits.variable[row].tolist()):
            if predictor < 0:
                break
            variable, branches = predictors[predictor], splits.branches(row, test).tolist()
            cuts = [cut for cut in splits.cuts[row, test].tolist() if variable.is_scale and cut < np.inf]
            own = SURROGATE_STATISTICS if test else names
            statistics = dict(zip(own, splits.statistics[row, test].tolist(), strict=False))
            slots = len(cuts) + 1 if variable.is_scale else len(variable.levels)
            tests.append(Test(variable, tuple(branches[:slots]), tuple(cuts), statistics))
        default = None if splits.default[row] == SHARED else int(splits.default[row])
        flags = bool(splits.met_missing[row]), bool(splits.by_hand[row])
        return cls(tests[0], int(splits.arity[row]), default, tuple(tests[1:]), *flags)

    def pack(self, predictors: Sequence[Variable]) -> Splits:
        """Write this as a table of one row."""
        tests, names = (self.primary, *self.surrogates), [variable.name for variable in predictors]

        def padded(rows: list[Sequence[float]], blank: float, dtype: type) -> np.ndarray:
            width = max(1, *map(len, rows))
            return np.array([[[*row, *[blank] * (width - len(row))] for row in rows]], dtype)

        return Splits.from_padded(
            arity=np.array([self.arity], np.int32),
            variable=np.array([[names.index(test.variable.name) for test in tests]], np.int32),
            cuts=padded([test.cuts for test in tests], np.inf, np.float64),
            branch=padded([test.branches for test in tests], -1, np.int16),
            statistics=padded([list(test.statistics.values()) for test in tests], np.nan, np.float64),
            default=np.array([SHARED if self.default is None else self.default], np.int32),
            met_missing=np.array([self.met_missing]),
            by_hand=np.array([self.by_hand]),
        )


SURROGATE_STATISTICS = ("agreement", "adjusted")
