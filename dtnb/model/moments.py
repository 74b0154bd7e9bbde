"""The aggregates that stand for a group of cases."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

COUNT, WEIGHT, WEIGHT_SQUARED = 0, 1, 2
WEIGHT_POWERS = 3
POWERS = 5  # of a scale target: the standard error of a squared error needs y to the fourth


def ratio(part: Any, whole: Any) -> np.ndarray:
    """Divide, with NaN and no warning where the whole is empty."""
    return np.divide(part, np.where(whole > 0, whole, np.nan))


@dataclass(frozen=True, eq=False)
class DesignSums:
    """How the weighted totals of groups vary from sample to sample under strata, clusters or replicate weights.

    Their covariance is the sum of two parts: that of independent cases whose squared weights add up to
    `squares`, and the sum of the products of `deviations`. Both add up when groups are pooled.
    """

    squares: np.ndarray
    """[..., feature]."""
    deviations: np.ndarray
    """[..., direction, feature]. A direction is a mixture of all the clusters, never one cluster's own totals."""
    df: np.ndarray
    """[...]: the degrees of freedom. Pooled groups have at least as many as any of their parts."""


@dataclass(frozen=True, eq=False)
class Moments:
    """Totals of one group of cases or, along the leading axes, of many.

    `moments[..., p, j]` adds up frequency x weight**p x feature j of the target, for p = 0, 1, 2. The
    features are the indicators of the classes or, for a scale target, the powers 0 to 4 of y - `centre`.

    >>> Moments(np.array([[3.0, 1.0], [6.0, 4.0], [12.0, 16.0]])).shares.tolist()
    [0.6, 0.4]
    """

    moments: np.ndarray
    centre: float | None = None
    """None for classes."""
    design: DesignSums | None = None
    """None if the cases were drawn independently."""
    expected: np.ndarray | None = None
    """[..., feature]: the weighted totals, corrected for the search that chose the groups; None if there was none."""

    def __getitem__(self, groups: Any) -> "Moments":
        return self._regrouped(lambda values, _: values[groups])

    def __add__(self, other: "Moments") -> "Moments":
        """Each group together with its counterpart among other cases of the same sample."""
        return self._joined(other, np.add)

    def __sub__(self, other: "Moments") -> "Moments":
        """Each group without some of its cases."""
        return self._joined(other, np.subtract)

    def _joined(self, other: "Moments", join: np.ufunc) -> "Moments":
        design = None
        if (ours := self.design) and (theirs := other.design):
            deviations = join(ours.deviations, theirs.deviations)
            design = DesignSums(join(ours.squares, theirs.squares), deviations, np.maximum(ours.df, theirs.df))
        expected = None if self.expected is None or other.expected is None else join(self.expected, other.expected)
        return Moments(join(self.moments, other.moments), self.centre, design, expected)

    def pooled(self, into: Any, count: int) -> "Moments":
        """The totals of `count` larger groups. Each group goes `into` one of them, or with -1 into none.

        >>> Moments(np.ones((4, 3, 2))).pooled([1, 0, 1, -1], 2).n.tolist()
        [2.0, 4.0]
        """

        def pool(values: np.ndarray, combine: np.ufunc) -> np.ndarray:
            pools = np.zeros((count + 1, *values.shape[1:]))
            combine.at(pools, np.asarray(into, int), values)
            return pools[:count]

        return self._regrouped(pool)

    def total(self) -> "Moments":
        """All the groups as one."""
        return self._regrouped(lambda values, combine: combine.reduce(values, axis=0, initial=0))

    def cumulative(self) -> "Moments":
        """Each group together with all those before it."""
        return self._regrouped(lambda values, combine: combine.accumulate(values, axis=0))

    def _regrouped(self, regroup: Callable[[np.ndarray, np.ufunc], np.ndarray]) -> "Moments":
        design = self.design and DesignSums(
            regroup(self.design.squares, np.add),
            regroup(self.design.deviations, np.add),
            regroup(self.design.df, np.maximum),
        )
        expected = None if self.expected is None else regroup(self.expected, np.add)
        return Moments(regroup(self.moments, np.add), self.centre, design, expected)

    def reclassed(self, into: np.ndarray) -> "Moments":
        """The same cases in other classes. `into[..., class, new class]` is true for the one that each goes to."""
        into = np.asarray(into, float)

        def reclass(totals: np.ndarray) -> np.ndarray:
            return (totals[..., None, :] @ into)[..., 0, :]

        design = self.design and DesignSums(reclass(self.design.squares), self.design.deviations @ into, self.design.df)
        return Moments(self.moments @ into, None, design, None if self.expected is None else reclass(self.expected))

    def transposed(self) -> "Moments":
        """A table of groups by classes, read the other way: each class is a group, and each group a class."""
        design = self.design and DesignSums(
            self.design.squares.T, self.design.deviations.T, np.full(self.moments.shape[-1], self.design.df.max())
        )
        return Moments(self.moments.T, None, design)

    def reweighted(self, factors: np.ndarray, counted: Any = 1.0) -> "Moments":
        """The cases with their weights multiplied by `factors[..., feature]`, and their number by `counted`."""
        by_power = np.stack(np.broadcast_arrays(counted, factors, factors**2), axis=-2)
        design = self.design and DesignSums(
            self.design.squares * factors**2, self.design.deviations * factors[..., None, :], self.design.df
        )
        expected = None if self.expected is None else self.expected * factors
        return Moments(self.moments * by_power, self.centre, design, expected)

    def part(self, shares: np.ndarray) -> "Moments":
        """The groups with each of their cases counted for only so much."""
        return self.reweighted(shares[..., None], shares[..., None])

    @classmethod
    def concatenate(cls, parts: Sequence["Moments"]) -> "Moments":
        """The groups of samples that are independent of each other, such as folds."""
        moments, designs = np.concatenate([part.moments for part in parts]), [p.design for p in parts if p.design]
        if len(designs) < len(parts):
            return cls(moments, parts[0].centre)
        edges = np.cumsum([0, *(design.deviations.shape[1] for design in designs)])
        apart = [
            np.pad(design.deviations, [(0, 0), (edges[i], edges[-1] - edges[i + 1]), (0, 0)])
            for i, design in enumerate(designs)
        ]
        fields = [design.squares for design in designs], apart, [design.df for design in designs]
        return cls(moments, parts[0].centre, DesignSums(*map(np.concatenate, fields)))

    def as_expected(self) -> "Moments":
        """The groups with their expected totals in place of the observed, for shares and means."""
        if self.expected is None:
            return self
        moments = self.moments.copy()
        moments[..., WEIGHT, :] = self.expected
        return Moments(moments, self.centre)

    def _total(self, power: int) -> np.ndarray:
        features = self.moments[..., power, :]
        return features.sum(axis=-1) if self.centre is None else features[..., 0]

    @cached_property
    def n(self) -> np.ndarray:
        """The number of cases, unweighted."""
        return self._total(COUNT)

    @cached_property
    def weight(self) -> np.ndarray:
        """The weighted number of cases."""
        return self._total(WEIGHT)

    @property
    def effective_n(self) -> np.ndarray:
        """Kish's effective number of cases."""
        return ratio(self.weight**2, self._total(WEIGHT_SQUARED))

    @property
    def counts(self) -> np.ndarray:
        """The weighted number of cases in each class."""
        return self.moments[..., WEIGHT, :]

    @property
    def shares(self) -> np.ndarray:
        """The weighted share of each class."""
        return ratio(self.counts, self.weight[..., None])

    @property
    def mean(self) -> np.ndarray:
        """The weighted mean of a scale target."""
        return ratio(self.moments[..., WEIGHT, 1], self.weight) + (self.centre or 0.0)

    @property
    def variance(self) -> np.ndarray:
        """The weighted variance of a scale target, with the weight as divisor; 0 within rounding error."""
        _, first, second = np.moveaxis(ratio(self.moments[..., WEIGHT, :3], self.weight[..., None]), -1, 0)
        spread = second - first**2
        return np.where(spread <= 1e-13 * second, 0.0, spread)

    @property
    def is_pure(self) -> np.ndarray:
        """Whether all the cases have the same target."""
        if self.centre is None:
            return (self.counts > 0).sum(axis=-1) <= 1
        return self.variance == 0
