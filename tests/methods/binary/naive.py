"""CART's definitions, written as slowly and plainly as possible, to check the kernels against."""

from itertools import combinations

import numpy as np
import pandas as pd


def shares(rows):
    return rows.groupby("y").w.sum().reindex(sorted(rows.attrs["classes"]), fill_value=0).to_numpy() / rows.w.sum()


def impurity(rows, criterion):
    if criterion == "squares":
        return np.average((rows.y - np.average(rows.y, weights=rows.w)) ** 2, weights=rows.w)
    p = shares(rows)
    return 1 - (p**2).sum() if criterion == "gini" else -(p[p > 0] * np.log2(p[p > 0])).sum()


def improvement(rows, goes_left, criterion):
    """Times the weight of the rows."""
    left, right = rows[goes_left], rows[~goes_left]
    if criterion in ("twoing", "ordered"):
        gaps = shares(left) - shares(right)
        contrast = abs(gaps).sum() if criterion == "twoing" else abs(gaps.cumsum()).max()
        return left.w.sum() * right.w.sum() / rows.w.sum() * contrast**2
    return sum(sign * part.w.sum() * impurity(part, criterion) for sign, part in [(1, rows), (-1, left), (-1, right)])


def partitions(column):
    """Every binary split of a column in which missing is an answer of its own."""
    values, missing = column.dropna().sort_values().unique(), column.isna()
    if isinstance(column.dtype, pd.CategoricalDtype) and not column.cat.ordered:
        lefts = [column.isin(group) for size in range(1, len(values) + 1) for group in combinations(values, size)]
    else:
        lefts = [column <= value for value in values]
    return [side for left in lefts for side in (left, left | missing) if 0 < side.sum() < len(column)]


def best_improvement(rows, name, criterion, min_child=1):
    allowed = [left for left in partitions(rows[name]) if min(left.sum(), (~left).sum()) >= min_child]
    return max((improvement(rows, left, criterion) for left in allowed), default=0)


def best_subtree(node, risk, alpha):
    """The cost and the leaves of the smallest subtree that minimises risk + alpha x leaves."""
    below = [best_subtree(child, risk, alpha) for child in node.children]
    cost = sum(cost for cost, _ in below)
    if not below or risk(node) + alpha <= cost + 1e-12:
        return risk(node) + alpha, [node]
    return cost, [leaf for _, leaves in below for leaf in leaves]
