"""The aggregates that stand for a group of cases."""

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

    def __getitem__(self, groups: Any) -> "Moments":
        return Moments(self.moments[groups], self.centre)

    def _total(self, plane: int) -> np.ndarray:
        features = self.moments[..., plane, :]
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
