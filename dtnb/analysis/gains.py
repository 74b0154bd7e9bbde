"""Gains: what the best segments, or the best so many per cent of cases, hold of the target."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dtnb.analysis.evaluation import GroupedPredictions
from dtnb.analysis.expected import training_sums
from dtnb.analysis.rates import Focus, focus_of, is_small, rates
from dtnb.analysis.scores import mean_scores, scores_of
from dtnb.errors import Error, check_choice, check_number
from dtnb.model import Model, Moments
from dtnb.model.moments import ratio

QUANTILES = {"quartile": 4, "quintile": 5, "decile": 10, "vingtile": 20, "percentile": 100}
MOST_QUANTILES = 1000

Columns = dict[str, np.ndarray]
Amounts = Mapping[Any, float] | float | None


@dataclass(frozen=True, eq=False)
class Aim:
    """What a gains table is after: some classes or a high mean, and perhaps a profit."""

    focus: Focus | None
    money: np.ndarray | None = None
    """[revenue or expense, class], per case. A last column is for classes that training lacked."""
    by_profit: bool = False
    steps: np.ndarray | None = None
    """The scores of an ordinal target's answers."""

    @classmethod
    def of(cls, model: Model, focus: object = None, revenue: Amounts = None, expense: Amounts = None) -> "Aim":
        """A single `revenue` is earned by each case of the focus class; a single `expense` is paid for every case."""
        chosen, steps = focus_of(model, focus), scores_of(model)
        if revenue is None and expense is None:
            return cls(chosen, steps=steps)
        if chosen is None:
            raise Error(f"revenue and expense go by class, but {model.target.name!r} is a scale. Leave them out.")
        revenues = _by_class(model, "revenue", revenue, list(chosen.classes))
        money = np.stack([revenues, _by_class(model, "expense", expense, slice(None))])
        profit = (money[0] - money[1])[:-1]
        if focus is not None or np.ptp(profit) == 0:
            return cls(chosen, money, steps=steps)
        return cls(Focus.of(model.target, np.flatnonzero(profit == profit.max())), money, by_profit=True, steps=steps)

    def scores(self, forecasts: np.ndarray) -> np.ndarray:
        """What groups with these forecasts are ranked by."""
        if self.by_profit and self.money is not None:
            return forecasts @ (self.money[0] - self.money[1])[:-1]
        return forecasts if self.focus is None else self.focus.share(forecasts)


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


def best_segments(model: Model, nodes: GroupedPredictions, aim: Aim) -> np.ndarray:
    """The places in `model.segments` of those with cases, best first by what training leads one to expect."""
    trained, seen = (sums.pooled(model.segment_of, len(model.segments)) for sums in (training_sums(model), nodes.cases))
    expected = model.priors_and_costs.weighted(trained, model.root.sums).as_expected()
    scores = aim.scores(expected.mean if model.target.is_scale else expected.shares)
    scores = np.where(trained.n > 0, scores, aim.scores(model.forecasts[[leaves[0] for leaves in model.segments]]))
    ranks = (scores / (abs(scores).max() or 1)).round(12)  # so that rounding error cannot part equals
    order = np.lexsort([model.segment_ids, -trained.n.round(6), -ranks])
    return order[(trained.n + seen.n)[order] > 0]


def of_rows(nodes: GroupedPredictions, row_of: np.ndarray, aim: Aim) -> Columns:
    """The gains of rows, each alone and with those before it. `row_of` has each leaf's row, and -1 for other nodes."""
    groups = nodes.cases.pooled(row_of, row_of.max() + 1)
    return _with_cumulative(groups, groups.cumulative(), nodes.source.whole, aim)


def of_quantiles(grouped: GroupedPredictions, parts: int, aim: Aim) -> Columns:
    """The gains of equal parts of the cases, from the best forecasts down.

    Nothing orders the cases within a group, so where a boundary cuts one, each case counts in part on each side.
    """
    _, groups = grouped.ranked(aim.scores)
    ends = groups.weight.cumsum()
    starts, bounds = ends - groups.weight, np.linspace(0, ends[-1], parts + 1)[1:]
    points = np.union1d(np.append(ends, 0), bounds)
    lengths, middles = np.diff(points), (points[1:] + points[:-1]) / 2
    lengths[lengths < 1e-12 * ends[-1]] = 0
    group, part = np.searchsorted(ends[:-1], middles), np.searchsorted(bounds[:-1], middles)
    alone = groups[group].part(lengths / groups.weight[group]).pooled(part, parts)
    last = np.searchsorted(ends[:-1], bounds)
    before = groups.cumulative()[last - 1].part(np.where(last > 0, 1.0, 0.0))
    so_far = before + groups[last].part((bounds - starts[last]) / groups.weight[last])
    return _with_cumulative(alone, so_far, grouped.source.whole, aim)


def _with_cumulative(alone: Moments, so_far: Moments, whole: Moments, aim: Aim) -> Columns:
    if so_far.expected is not None:  # blends of leaves add up only nearly to what was observed
        whole = replace(whole, expected=so_far.expected[-1])
    running = _columns(so_far, whole, aim)
    return _columns(alone, whole, aim) | {f"cumulative_{name}": values for name, values in running.items()}


def _columns(groups: Moments, whole: Moments, aim: Aim) -> Columns:
    """The size of each group, what was observed in it, and what to expect of it."""
    found = {"n": groups.n, "weighted_n": groups.weight, "effective_n": groups.effective_n}
    found["share"] = groups.weight / whole.weight
    observed, se, expected, low, high = rates(groups, aim.focus, whole)
    if aim.focus is None:
        found |= {"mean": observed, "sd": np.sqrt(groups.variance)}
    else:
        found |= {"hits": aim.focus.share(groups.counts), "rate": observed}
    if aim.steps is not None:
        found["mean_score"] = mean_scores(aim.steps, groups.shares)
    found |= {"se": se, "expected": expected, "low": low, "high": high}
    for prefix, totals, base in (("", groups.as_expected(), whole.as_expected()), ("observed_", groups, whole)):
        yields = _of_means(totals, base, observed) if aim.focus is None else _of_classes(totals, base, aim.focus)
        if aim.money is not None:
            yields |= _profits(totals, aim.money)
        found |= {prefix + name: values for name, values in yields.items()}
    return found | {"small_base": is_small(groups) & (groups.n > 0)}


def _of_means(groups: Moments, whole: Moments, observed: np.ndarray) -> Columns:
    """Gain and lift, which mean nothing if some `observed` mean is negative."""
    share, lift = groups.weight / whole.weight, ratio(groups.mean, np.nan if (observed < 0).any() else whole.mean)
    return {"gain": np.where(share > 0, lift * share, np.nan if np.isnan(lift).all() else 0), "lift": lift}


def _of_classes(groups: Moments, whole: Moments, focus: Focus) -> Columns:
    return {
        "gain": ratio(focus.share(groups.counts), focus.share(whole.counts)),
        "lift": ratio(focus.share(groups.shares), focus.share(whole.shares)),
    }


def _profits(groups: Moments, money: np.ndarray) -> Columns:
    classes = np.minimum(np.arange(groups.counts.shape[-1]), money.shape[1] - 1)
    revenue, expense = money[:, classes] @ groups.counts.T
    profit = revenue - expense
    return {"profit": profit, "mean_profit": ratio(profit, groups.weight), "roi": ratio(profit, expense)}
