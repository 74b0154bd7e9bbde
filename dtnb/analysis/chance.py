"""How the differences among a split's branches compare with those that the same search would find in noise."""

from typing import NamedTuple

import numpy as np

from dtnb.model import Model, Moments, variance
from dtnb.model.moments import ratio

CUTS = 60  # independent tries that a search of every cut of a scale amounts to, since neighbouring cuts are alike
BINS = 10  # from which a scale is split several ways
MOST_CLASSES = 10  # the commonest, from which a design effect is taken
FEW = 30  # cases, among which a scale's answers may all agree within the branches by luck


class Evidence(NamedTuple):
    """For each node that is split; meaningless for a leaf."""

    statistic: np.ndarray
    """The likelihood ratio among its branches, over their design effect."""
    df: np.ndarray
    design_df: np.ndarray | None
    """Under a design, those of the branch that has fewest."""
    groupings: np.ndarray
    """About how many splits of that predictor there were to choose from."""
    unmerged_df: np.ndarray
    """Of all the predictor's answers apart. No grouping of them has a larger statistic."""
    predictors: np.ndarray
    """How many there were to choose from."""

    @property
    def p(self) -> np.ndarray:
        """Bonferroni's bound on the chance that the search finds as strong a split in noise."""
        from scipy.special import chdtrc, fdtrc

        def tail(df: np.ndarray) -> np.ndarray:
            if self.design_df is None:
                return chdtrc(df, self.statistic)
            return fdtrc(df, df * self.design_df, self.statistic / df)

        own = np.fmin(self.groupings * tail(self.df), tail(self.unmerged_df))
        return np.minimum(self.predictors * own, 1)

    def of_noise(self, p: float) -> np.ndarray:
        """The statistic whose bound is `p`."""
        from scipy.special import chdtri

        return np.fmin(
            chdtri(self.df, p / self.predictors / self.groupings), chdtri(self.unmerged_df, p / self.predictors)
        )


def evidence(model: Model, branches: Moments, node: np.ndarray) -> Evidence:
    """By position, from groups that are each a branch of some `node`. Their expected totals count, if any."""
    sums = model.arrays.sums
    count = np.bincount(node, branches.n > 0, len(sums.n))
    classes = np.full(len(sums.n), 2) if model.target.is_scale else np.maximum((sums.counts > 0).sum(axis=-1), 2)
    df = np.maximum(count - 1, 1) * (classes - 1)
    statistic = ratio(
        _likelihood_ratio(sums, branches.as_expected(), node, count), _design_effect(sums, branches, node, count)
    )
    groupings, answers = _groupings(model)
    is_stated = np.isin(model.ids, list(model.stated))
    return Evidence(
        np.fmax(statistic, 0),
        df,
        None if branches.design is None else _fewest_df(sums, branches, node),
        np.where(is_stated, 1, groupings),
        np.where(is_stated, df, np.maximum((answers - 1) * (classes - 1), df)),
        np.where(is_stated, 1, len(model.predictors)),
    )


def _by_node(values: np.ndarray, node: np.ndarray, sums: Moments) -> np.ndarray:
    return np.bincount(node, np.nan_to_num(values), len(sums.n))


def _fewest_df(sums: Moments, branches: Moments, node: np.ndarray) -> np.ndarray:
    fewest, has_cases = variance.degrees_of_freedom(sums), branches.n > 0
    np.minimum.at(fewest, node[has_cases], variance.degrees_of_freedom(branches)[has_cases])
    return fewest


def _likelihood_ratio(sums: Moments, branches: Moments, node: np.ndarray, count: np.ndarray) -> np.ndarray:
    """Of the weighted cases. For a scale it is the normal one, on the degrees of freedom that are left."""
    from scipy.special import xlogy

    together = branches.pooled(node, len(sums.n))[node]
    if sums.centre is None:
        relative = np.nan_to_num(ratio(branches.shares, together.shares))
        return 2 * _by_node(xlogy(branches.counts, relative).sum(axis=-1), node, sums)
    between = _by_node(branches.weight * (branches.mean - together.mean) ** 2, node, sums)
    left = np.maximum(1 - ratio(between, sums.weight * sums.variance), np.where(sums.n < FEW, 1e-3, 0))
    spare = sums.weight * np.fmax(1 - ratio(count + 1, sums.effective_n), 0)
    return -xlogy(spare, np.where(left < 1e-10, 0, left))


def _design_effect(sums: Moments, branches: Moments, node: np.ndarray, count: np.ndarray) -> np.ndarray:
    """The factor by which chance inflates the likelihood ratio, in units of weight.

    It is that of the weights, times any more that a design adds. A small branch may also stand out by an outlier, or
    by a few cases of a rare class. Its own spread then exceeds the pooled one, and the square root of that counts.
    """
    others = 1 - ratio(branches.weight, sums.weight[node])
    of_weights = ratio(_by_node(others * ratio(branches.weight, branches.effective_n), node, sums), count - 1)
    if sums.centre is None:
        commonest = np.argsort(-sums.counts[0], kind="stable")[:MOST_CLASSES]
        values, shares = np.eye(sums.counts.shape[-1])[commonest], sums.shares[:, commonest]
        pooled = (shares * (1 - shares)).sum(axis=1)
    else:
        values, pooled = variance.Y[None], ratio(_by_node(branches.weight * branches.variance, node, sums), sums.weight)

    def spread(cases: Moments) -> np.ndarray:
        return _by_node(cases.weight * sum(variance.of_contrasts(cases, value, node) for value in values), node, sums)

    own = spread(variance.independent(branches))
    of_design = 1 if branches.design is None else np.fmax(ratio(spread(branches), own), 1)
    return of_weights * of_design * np.sqrt(np.fmax(ratio(own, of_weights * (count - 1) * pooled), 1))


def _groupings(model: Model) -> tuple[np.ndarray, np.ndarray]:
    """By node, about how many ways there are to make as many branches from its predictor, and its number of answers."""
    from scipy.special import comb, gammaln

    splits, used = model.arrays.splits, model.arrays.splits.variable[:, 0]
    is_nominal = np.array([variable.measure == "nominal" for variable in model.predictors])[used]
    arity, answers = np.maximum(splits.arity, 2.0), np.array([len(v.levels) for v in model.predictors])[used]
    answers = np.where(answers > 0, answers, np.where(arity == 2, CUTS, BINS))
    answers = np.maximum(np.minimum(answers + splits.met_missing, model.arrays.sums.n), arity)
    unordered = np.exp(np.minimum(answers * np.log(arity) - gammaln(arity + 1), 500)) - 1
    ways = np.where(is_nominal, unordered, np.minimum(comb(answers - 1, arity - 1), 1e200))
    return np.where(answers > arity, np.maximum(ways, 1), 1), answers
