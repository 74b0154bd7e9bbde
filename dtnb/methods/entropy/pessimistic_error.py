"""C4.5's pessimistic estimate of the errors that a leaf or a rule will make on new cases."""

import math
from statistics import NormalDist
from typing import NamedTuple

from dtnb.compiled import inlined


class PessimisticError(NamedTuple):
    """The chance that the true error rate is above the estimate, and the normal deviate of that chance."""

    confidence: float
    z: float

    @classmethod
    def of(cls, confidence: float) -> "PessimisticError":
        """From a user's `confidence`."""
        return cls(float(confidence), NormalDist().inv_cdf(1 - confidence))


@inlined
def upper_rate(wrong: float, weight: float, squares: float, caution: PessimisticError) -> float:
    """The upper limit of the error rate `wrong / weight`, on the effective n that the `squares` of weights imply."""
    n = weight * weight / squares
    errors = max(wrong, 0.0) / weight * n
    if errors >= 1:
        return _wilson(errors, n, caution.z)
    flawless = 1 - caution.confidence ** (1 / n)  # the exact binomial limit; up to one error, interpolate
    return flawless + errors * (max(_wilson(1.0, n, caution.z), 1 / n) - flawless)


@inlined
def _wilson(errors: float, n: float, z: float) -> float:
    rate = (errors + 0.5) / n
    if rate >= 1:
        return 1.0
    return (rate + z * z / (2 * n) + z * math.sqrt(rate * (1 - rate) / n + z * z / (4 * n * n))) / (1 + z * z / n)
