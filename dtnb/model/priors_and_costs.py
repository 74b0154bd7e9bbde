"""What it costs to be wrong, and so what a node predicts and what it loses."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from dtnb.errors import Error, check_choice, check_number
from dtnb.model import variance
from dtnb.model.moments import Moments, ratio
from dtnb.survey import Variable

Priors = Mapping[Any, float] | Literal["equal"] | None
Costs = Mapping[tuple[Any, Any], float] | None
Loss = Literal["brier", "cost"]


@dataclass(frozen=True, eq=False)
class PriorsAndCosts:
    """Priors and costs, in the order of the classes. A scale target has neither, and loses squared error."""

    priors: np.ndarray | None = None
    costs: np.ndarray | None = None
    """[actual, predicted]."""

    @classmethod
    def of(cls, target: Variable, priors: Priors, costs: Costs) -> "PriorsAndCosts":
        """Check what a user gave, and put it in order."""
        if target.is_scale and (priors is not None or costs is not None):
            raise Error(f"priors and costs need classes, but {target.name!r} is a scale. Declare it nominal.")
        return cls(
            None if priors is None else _priors(target, priors),
            None if costs is None else _costs(target, costs),
        )

    def cost_matrix(self, classes: int) -> np.ndarray:
        """[actual, predicted] for this many classes; those that training never saw cost 1."""
        matrix = 1 - np.eye(classes)
        if self.costs is not None:
            matrix[: len(self.costs), : len(self.costs)] = self.costs
        return matrix

    def factors(self, whole: Moments) -> np.ndarray:
        """The factor on each class's weight that gives it its prior share of `whole`."""
        classes = whole.moments.shape[-1]
        if self.priors is None:
            return np.ones(classes)
        return np.nan_to_num(ratio(np.pad(self.priors, (0, classes - len(self.priors))), whole.shares))

    def splitting_factors(self, whole: Moments) -> np.ndarray:
        """The `factors`, altered by what it costs to miss each class."""
        factors = self.factors(whole)
        if self.costs is not None and (altered := factors * self.costs.sum(axis=1)) @ whole.shares > 0:
            return altered / (altered @ whole.shares)
        return factors

    def forecasts(self, nodes: Moments) -> np.ndarray:
        """The mean of each node, or its class shares under the priors. Node 0 is the whole sample."""
        if nodes.centre is not None:
            return nodes.mean
        counts = nodes.counts * self.factors(nodes[0])
        return ratio(counts, counts.sum(axis=-1, keepdims=True))

    def decide(self, shares: np.ndarray) -> np.ndarray:
        """The class of least expected cost; the first, of equals."""
        expected = np.maximum(1 - shares, 0) if self.costs is None else shares @ self.costs  # a blend can round past 1
        return np.argmax(expected <= expected.min(axis=-1, keepdims=True) * (1 + 1e-9), axis=-1)

    def errors(self, forecasts: np.ndarray, cases: Moments, loss: Loss = "cost") -> np.ndarray:
        """For each group of `cases` given its forecast, the error of a case, as `variance` takes values."""
        if cases.centre is not None:  # (y - forecast)², expanded in the powers of y - centre
            return np.array([1, 2, 1]) * (cases.centre - forecasts)[..., None] ** np.array([2, 1, 0])
        classes = cases.moments.shape[-1]
        if loss == "cost":
            return self.cost_matrix(classes).T[self.decide(forecasts)]
        shares = np.pad(forecasts, [(0, 0), (0, classes - forecasts.shape[-1])])
        return 1 - 2 * shares + (shares**2).sum(axis=-1, keepdims=True)

    def weighted(self, cases: Moments, whole: Moments) -> Moments:
        """The cases under the weights that give each class its prior share of `whole`."""
        return cases if self.priors is None else cases.reweighted(self.factors(whole))

    def losses(self, forecasts: np.ndarray, cases: Moments, whole: Moments, loss: Loss = "cost") -> np.ndarray:
        """For each group of `cases` given its forecast, the `variance.terms` of its errors under the priors.

        `whole` is the sample that the groups are from.
        """
        return np.maximum(variance.terms(self.weighted(cases, whole), self.errors(forecasts, cases, loss)), 0)

    def risk(self, losses: np.ndarray, whole: Moments) -> tuple[np.ndarray, np.ndarray]:
        """The mean error and its standard error, from `losses` added up over all of `whole`."""
        mean, spread = variance.from_terms(losses, self.weighted(whole, whole))
        return mean, np.sqrt(spread)


def _priors(target: Variable, priors: Any) -> np.ndarray:
    shares = np.ones(len(target.levels))
    if isinstance(priors, Mapping):
        shares *= np.nan
        for answer, share in priors.items():
            check_number(f"The prior of {answer!r}", share, 1e-12)
            shares[target.position(answer)] = share
        if absent := [answer for answer, share in zip(target.answers, shares, strict=True) if np.isnan(share)]:
            raise Error(f"priors gives no share to {absent}. Name every class of {target.name!r}.")
    elif isinstance(priors, str):
        check_choice("priors", priors, "equal")
    else:
        raise Error(f'priors must be "equal" or look like {{class: share}}, not a {type(priors).__name__}.')
    return shares / shares.sum()


def _costs(target: Variable, costs: Any) -> np.ndarray:
    if not isinstance(costs, Mapping) or not all(isinstance(key, tuple) and len(key) == 2 for key in costs):
        raise Error(f"costs must look like {{(actual, predicted): cost}}, not {costs!r}.")
    matrix = 1 - np.eye(len(target.levels))
    for (actual, predicted), cost in costs.items():
        check_number(f"The cost of {(actual, predicted)!r}", cost)
        matrix[target.position(actual), target.position(predicted)] = cost
    if matrix.diagonal().any():
        raise Error("costs charges for a right prediction. Give only pairs of different classes.")
    return matrix
