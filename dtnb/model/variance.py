"""How much a weighted figure varies from sample to sample, for independent cases and under any design.

Every variance here is linearised: a figure is treated as the weighted total of some value of each case.
`values[..., feature]` gives that value for the cases of each group. For classes it has an item a class. For a
scale target it has the three coefficients of a quadratic in y - centre.
"""

from dataclasses import replace

import numpy as np

from dtnb.model.moments import WEIGHT, WEIGHT_SQUARED, Moments, ratio

Y = np.array([0.0, 1.0, 0.0])  # the values of a scale target itself
ONE = np.array([1.0, 0.0, 0.0])


def total(groups: Moments, values: np.ndarray) -> np.ndarray:
    """Each group's weighted total of `values`."""
    return _dot(groups.moments[..., WEIGHT, :], values)


def centred(groups: Moments, values: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """`values` less a `mean` for each group."""
    return values - mean[..., None] * (1.0 if groups.centre is None else ONE)


def of_total(groups: Moments, values: np.ndarray) -> float:
    """The variance of the total of `values` over all the groups together."""
    own, shared = _parts(groups, values)
    return float(own.sum() + (shared.sum(axis=0) ** 2).sum())


def of_mean(groups: Moments, values: np.ndarray = Y) -> np.ndarray:
    """The variance of each group's mean of `values`. That of a class's indicator is its share.

    >>> forty_of_100 = Moments(np.array([[40.0, 60.0]] * 3))
    >>> float(of_mean(forty_of_100, np.array([1, 0])).round(6))
    0.0024
    """
    own, shared = _parts_of_mean(groups, values)
    return own + (shared**2).sum(axis=-1)


def covariance(groups: Moments) -> np.ndarray:
    """[class, group, group] for the groups' shares of each class, or [1, group, group] for their means."""
    values = np.eye(groups.moments.shape[-1]) if groups.centre is None else Y[None]
    own, shared = _parts_of_mean(groups, values[:, None])
    return own[..., None] * np.eye(own.shape[-1]) + shared @ shared.swapaxes(-1, -2)


def degrees_of_freedom(groups: Moments) -> np.ndarray:
    """Of each group's variance: its clusters less its strata or, without a design, its effective cases less one."""
    return groups.effective_n - 1 if groups.design is None else np.maximum(groups.design.df, 1)


def independent(groups: Moments) -> Moments:
    """The same weighted cases, as if each had been drawn alone."""
    return replace(groups, design=None)


def design_effect(groups: Moments) -> np.ndarray:
    """The variance of each group's mean or shares, over what it would be if its weighted cases were independent."""
    values = np.eye(groups.moments.shape[-1]) if groups.centre is None else Y[None]
    values = values.reshape(len(values), *[1] * groups.n.ndim, -1)
    actual, plain = (of_mean(cases, values).sum(axis=0) for cases in (groups, independent(groups)))
    return np.nan_to_num(ratio(actual, plain), nan=1.0)


def of_contrasts(groups: Moments, values: np.ndarray, family: np.ndarray) -> np.ndarray:
    """The variance of the gap between each group's mean of `values` and that of its whole `family`."""
    own, shared = map(np.nan_to_num, _parts_of_mean(groups, values))
    share = np.nan_to_num(ratio(groups.weight, np.bincount(family, groups.weight)[family]))
    of_family = np.zeros((family.max() + 1, shared.shape[-1]))
    np.add.at(of_family, family, share[:, None] * shared)
    apart = (1 - 2 * share) * own + np.bincount(family, share**2 * own)[family]
    return apart + ((shared - of_family[family]) ** 2).sum(axis=-1)


def terms(groups: Moments, values: np.ndarray) -> np.ndarray:
    """[..., 3]: the sums of w v, w² v and w² v². They add up over groups, however many trees those are from."""
    squares = groups.moments[..., WEIGHT_SQUARED, :]
    return np.stack([total(groups, values), _dot(squares, values), _dot(squares, _squared(groups, values))], axis=-1)


def from_terms(sums: np.ndarray, whole: Moments) -> tuple[np.ndarray, np.ndarray]:
    """The mean value and its variance among independent cases, from `terms` added up over all of `whole`."""
    mean = sums[..., 0] / whole.weight
    spread = sums[..., 2] - 2 * mean * sums[..., 1] + mean**2 * whole.weight**2 / whole.effective_n
    return mean, np.maximum(spread, 0) / whole.weight**2


def _parts_of_mean(groups: Moments, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    residuals = centred(groups, values, ratio(total(groups, values), groups.weight))
    return _parts(groups, ratio(residuals, groups.weight[..., None]))


def _parts(groups: Moments, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each group's total, the variance that is its own, and the deviations that it shares with the others."""
    squares = groups.moments[..., WEIGHT_SQUARED, :] if groups.design is None else groups.design.squares
    own = np.maximum(_dot(squares, _squared(groups, values)), 0)
    if groups.design is None:
        return own, np.zeros((*own.shape, 0))
    return own, _dot(groups.design.deviations, values[..., None, :])


def _squared(groups: Moments, values: np.ndarray) -> np.ndarray:
    if groups.centre is None:
        return values**2
    a, b, c = np.moveaxis(values, -1, 0)
    return np.stack([a * a, 2 * a * b, b * b + 2 * a * c, 2 * b * c, c * c], axis=-1)


def _dot(sums: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Sums of a scale target may stop at the highest power that `values` need."""
    width = min(sums.shape[-1], values.shape[-1])
    return (sums[..., :width] * values[..., :width]).sum(axis=-1)
