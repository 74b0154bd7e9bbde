"""Gains: what the best segments, or the best so many per cent of cases, hold of the target."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from dtnb.analysis.evaluation import GroupedPredictions
from dtnb.analysis.rates import estimate, focus_of, is_small
from dtnb.errors import Error, check_choice, check_number
from dtnb.model import Model, Moments
from dtnb.model.moments import ratio

QUANTILES = {"quartile": 4, "quintile": 5, "decile": 10, "vingtile": 20, "percentile": 100}
MOST_QUANTILES = 1000

Figures = dict[str, np.ndarray]
Amounts = Mapping[Any, float] | float | None


@dataclass(frozen=True, eq=False)
class Aim:
    """What a gains table is after: a class or a high mean, and perhaps a profit."""

    focus: int | None
    money: np.ndarray | None = None
    """[revenue or expense, class], per case. A last column is for classes that training lacked."""
    by_profit: bool = False

    @classmethod
    def of(cls, model: Model, focus: object = None, revenue: Amounts = None, expense: Amounts = None) -> "Aim":
        """A single `revenue` is earned by each case of the focus class; a single `expense` is paid for every case."""
        position = focus_of(model, focus)
        if revenue is None and expense is None:
            return cls(position)
        if position is None:
            raise Error(f"revenue and expense go by class, but {model.target.name!r} is a scale. Leave them out.")
        money = np.stack(
            [_by_class(model, "revenue", revenue, position), _by_class(model, "expense", expense, slice(None))]
        )
        profit = (money[0] - money[1])[:-1]
        if focus is not None or np.ptp(profit) == 0:
            return cls(position, money)
        return cls(int(profit.argmax()), money, by_profit=True)

    def scores(self, forecasts: np.ndarray) -> np.ndarray:
        """What groups with these forecasts are ranked by."""
        if self.by_profit and self.money is not None:
            return forecasts @ (self.money[0] - self.money[1])[:-1]
        return forecasts if self.focus is None else forecasts[:, self.focus]


def _by_class(model: Model, option: str, given: Amounts, where_single: Any) -> np.ndarray:
    amounts = np.zeros(len(model.target.levels) + 1)
    if isinstance(given, Mapping):
        for answer, amount in given.items():
            check_number(f"The {option} of {answer!r}", amount)
            amounts[model.target.position(answer)] = amount
    elif given is not None:
        check_number(option, given)
        amounts[where_single] = given
    return amounts


def quantiles_of(by: Any) -> int | None:
    """The number of equal parts that `by` asks for; None for nodes."""
    if isinstance(by, str):
        check_choice("by", by, "node", *QUANTILES)
        return QUANTILES.get(by)
    check_number("by, the number of equal parts,", by, 1, MOST_QUANTILES, whole=True)
    return int(by)


def best_leaves(model: Model, nodes: GroupedPredictions, aim: Aim) -> np.ndarray:
    """The positions of the leaves that have cases, best first by their training figures; of equals, the larger."""
    trained = model.arrays.sums.n
    leaves = np.flatnonzero(model.arrays.is_leaf & (trained + nodes.cases.n > 0))
    scores = aim.scores(model.forecasts[leaves])
    ranks = (scores / (abs(scores).max() or 1)).round(12)  # so that rounding error cannot part equals
    return leaves[np.lexsort([model.ids[leaves], -trained[leaves].round(6), -ranks])]


def of_leaves(nodes: GroupedPredictions, leaves: np.ndarray, pooled: np.ndarray, aim: Aim) -> Figures:
    """The gains of these leaves, each alone and with those before it. The `pooled` ones make one last group."""
    groups = nodes.cases[leaves]
    if len(pooled):
        groups = Moments(np.vstack([groups.moments, nodes.cases.moments[pooled].sum(0, keepdims=True)]), groups.centre)
    return _with_cumulative(groups, Moments(groups.moments.cumsum(axis=0), groups.centre), nodes.source.whole, aim)


def of_quantiles(grouped: GroupedPredictions, parts: int, aim: Aim) -> Figures:
    """The gains of equal parts of the cases, from the best forecasts down."""
    _, groups = grouped.ranked(aim.scores)
    edges = np.linspace(0, groups.weight.sum(), parts + 1)
    alone, so_far = _between(groups, edges[:-1], edges[1:]), _between(groups, np.zeros(parts), edges[1:])
    return _with_cumulative(alone, so_far, grouped.source.whole, aim)


def _between(groups: Moments, lows: np.ndarray, highs: np.ndarray) -> Moments:
    """The cases between pairs of points on the groups' running weight.

    Nothing orders the cases within a group, so where a point cuts one, each of its cases counts for that part.
    """
    ends, before = groups.weight.cumsum(), groups.moments.cumsum(axis=0) - groups.moments
    first, last = (np.searchsorted(ends[:-1], points) for points in (lows, highs))

    def part(group: np.ndarray) -> np.ndarray:
        overlap = np.minimum(ends[group], highs) - np.maximum(ends[group] - groups.weight[group], lows)
        share = np.where(overlap > 1e-12 * ends[-1], overlap / groups.weight[group], 0)
        return groups.moments[group] * share[:, None, None] ** np.array([[1], [1], [2]])

    beyond_first = part(last) + (before[last] - before[np.minimum(first + 1, last)])
    return Moments(part(first) + beyond_first * (last > first)[:, None, None], groups.centre)


def _with_cumulative(alone: Moments, so_far: Moments, whole: Moments, aim: Aim) -> Figures:
    running = figures(so_far, whole, aim)
    return figures(alone, whole, aim) | {f"cumulative_{name}": values for name, values in running.items()}


def figures(groups: Moments, whole: Moments, aim: Aim) -> Figures:
    """The size and the yield of each group. For a scale target, `gain` and `lift` need means that are not negative."""
    (value, low, high), share = estimate(groups, aim.focus, whole), groups.weight / whole.weight
    found = {"n": groups.n, "weighted_n": groups.weight, "effective_n": groups.effective_n, "share": share}
    if aim.focus is None:
        lift = ratio(value, np.nan if (value < 0).any() else whole.mean)
        found |= {"mean": value, "sd": np.sqrt(groups.variance)}
        gain = np.where(share > 0, lift * share, np.nan if np.isnan(lift).all() else 0)
    else:
        lift, hits = ratio(value, whole.shares[aim.focus]), groups.counts[:, aim.focus]
        found |= {"hits": hits, "rate": value}
        gain = ratio(hits, whole.counts[aim.focus])
    found |= {"low": low, "high": high, "gain": gain, "lift": lift, "small_base": is_small(groups) & (groups.n > 0)}
    return found if aim.money is None else found | _profits(groups, aim.money)


def _profits(groups: Moments, money: np.ndarray) -> Figures:
    classes = np.minimum(np.arange(groups.counts.shape[-1]), money.shape[1] - 1)
    revenue, expense = money[:, classes] @ groups.counts.T
    profit = revenue - expense
    return {"profit": profit, "mean_profit": ratio(profit, groups.weight), "roi": ratio(profit, expense)}
