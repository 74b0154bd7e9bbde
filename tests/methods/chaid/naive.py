"""CHAID's merging step as IBM's algorithm notes put it, written plainly on rows with SciPy's tests."""

import itertools
import math

import numpy as np
import pandas as pd
from scipy import special, stats

MISSING = 10**6


class Naive:
    """`x` holds whole numbers, with MISSING. Groups are tuples of them."""

    def __init__(self, x, y, ordered, statistic="pearson"):
        self.ordered, self.is_scale, self.statistic = ordered, y.dtype.kind == "f", statistic
        y = y if self.is_scale else pd.factorize(y)[0]
        self.rows = {level: y[x == level] for level in np.unique(x).tolist()}
        self.classes = 0 if self.is_scale else y.max() + 1

    def cases(self, group):
        return np.concatenate([self.rows[level] for level in group])

    def test(self, groups):
        samples = [self.cases(group) for group in groups]
        if self.is_scale:
            grand, n, k = np.concatenate(samples).mean(), sum(map(len, samples)), len(samples)
            between = sum(len(sample) * (sample.mean() - grand) ** 2 for sample in samples)
            f = between / (k - 1) / (sum(len(sample) * sample.var() for sample in samples) / (n - k))
            return f, special.fdtrc(k - 1, n - k, f)
        table = np.array([np.bincount(sample, minlength=self.classes) for sample in samples])
        table = table[:, table.any(axis=0)]
        expected = stats.contingency.expected_freq(table)
        terms = (
            (table - expected) ** 2 / expected if self.statistic == "pearson" else 2 * special.rel_entr(table, expected)
        )
        df = (table.shape[0] - 1) * (table.shape[1] - 1)
        return terms.sum(), special.chdtrc(df, terms.sum()) if df and terms.sum() > 1e-9 else 1

    def p(self, groups):
        return float(f"{self.test(groups)[1]:.10g}")

    def pairs(self, groups):
        for i, j in itertools.combinations(range(len(groups)), 2):
            if not self.ordered or j == i + 1 or groups[j] == (MISSING,):
                yield groups[i], groups[j]

    @staticmethod
    def joined(groups, pair):
        return sorted([group for group in groups if group not in pair] + [tuple(sorted(pair[0] + pair[1]))])

    def partings(self, group):
        if self.ordered:
            return [(group[:cut], group[cut:]) for cut in range(1, len(group))]
        parts = (part for size in range(1, len(group)) for part in itertools.combinations(group[1:], size))
        return [(tuple(level for level in group if level not in part), part) for part in parts]

    def merge(self, alpha, least, exhaustive, resplit):
        floats = self.ordered and MISSING in self.rows
        groups = [(level,) for level in self.rows if not (floats and level == MISSING)]
        stages, resplits = [groups], len(groups) * resplit
        while len(groups) > 2:
            pair = max(self.pairs(groups), key=self.p)
            if not exhaustive and self.p(pair) <= alpha:
                break
            stages.append(groups := self.joined(groups, pair))
            compound = tuple(sorted(pair[0] + pair[1]))
            if resplits and len(compound) > 2 and self.p(parts := min(self.partings(compound), key=self.p)) <= alpha:
                groups, resplits = sorted([group for group in groups if group != compound] + list(parts)), resplits - 1
        if exhaustive:
            groups = min(stages[::-1], key=self.p)
        if floats:
            apart = [*groups, (MISSING,)]
            choices = [apart, self.joined(apart, max(((group, (MISSING,)) for group in groups), key=self.p))]
            if len(groups) == 2 and self.p(groups) > alpha and len(self.rows[MISSING]) >= least:
                choices.append(self.joined(apart, groups))
            groups = min(choices[::-1], key=self.p)
        while len(groups) > 1 and len(self.cases(small := min(groups, key=lambda g: len(self.cases(g))))) < least:
            groups = self.joined(groups, max((pair for pair in self.pairs(groups) if small in pair), key=self.p))
        return groups

    def factor(self, groups, exhaustive):
        c, r = len(self.rows), len(groups)
        if exhaustive:
            return c * (c - 1) // 2 if self.ordered else c * (c**2 - 1) // 2
        if not self.ordered:
            return sum((-1) ** i * math.comb(r, i) * (r - i) ** c for i in range(r)) // math.factorial(r)
        if MISSING in self.rows:
            return math.comb(c - 2, r - 2) + r * math.comb(c - 2, r - 1)
        return math.comb(c - 1, r - 1)
