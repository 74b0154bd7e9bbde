"""A banner: how each segment answered other questions, and which of the differences are more than chance."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dtnb.analysis.rates import LEVEL, is_small
from dtnb.model import Moments, variance
from dtnb.model.disclosure import is_few, withheld_among
from dtnb.model.moments import ratio
from dtnb.survey import Variable


class Crosstab(NamedTuple):
    """A question's totals in each segment. A last group, which is never shown, has any other cases."""

    variable: Variable
    groups: Moments

    @property
    def answers(self) -> np.ndarray:
        """The positions of the answers that someone gave. A scale has one row, for its mean."""
        return np.array([0]) if self.variable.is_scale else np.flatnonzero(self.groups.counts.any(axis=0))

    @property
    def values(self) -> np.ndarray:
        """[answer, group]: the shares, or the means."""
        return self.groups.mean[None] if self.variable.is_scale else self.groups.shares.T[self.answers]

    @property
    def tests(self) -> int:
        """The number of rows that can differ apart from each other: of two answers, one follows from the other."""
        return 1 if (rows := len(self.answers)) == 2 else rows

    @property
    def strength(self) -> float:
        """How much the segments differ on it: Cramér's V², or eta² for a scale, less what chance would give.

        It is multiplied by the base, so that a question which few were asked does not lead.
        """
        groups, whole = self.groups, self.groups.total()
        segments, n = np.count_nonzero(groups.n), float(whole.effective_n)
        if segments < 2 or whole.is_pure:
            return -np.inf
        if self.variable.is_scale:
            gaps, freedom = (groups.mean - whole.mean) ** 2 / whole.variance, 1
        else:
            gaps = np.nansum(ratio((groups.shares - whole.shares) ** 2, whole.shares), axis=1)
            freedom = len(self.answers) - 1
        chi_square = n * np.nansum(groups.weight * gaps) / whole.weight
        return float(chi_square - freedom * (segments - 1)) / float(np.sqrt(np.minimum(freedom, segments - 1)))


def strongest(crosstabs: Sequence[Crosstab], most: int) -> list[Crosstab]:
    """The questions on which the segments differ most, in that order."""
    strengths = np.array([crosstab.strength for crosstab in crosstabs])
    return [crosstabs[i] for i in np.argsort(-strengths, kind="stable")[:most] if strengths[i] > -np.inf]


@dataclass(frozen=True, eq=False)
class Banner:
    """A row for each answer or mean. Arrays are by row, and then by segment. What is withheld is NaN.

    A difference is tested with the larger of two variances: that of the design, and that of independent cases
    if the segments were alike. The first alone is too small where an answer is rare or a segment unanimous.
    """

    crosstabs: Sequence[Crosstab]
    tests: int
    """The rows that were searched, for Bonferroni's adjustment. They include those that were then not chosen."""
    withhold: float = 0

    @cached_property
    def question(self) -> np.ndarray:
        """Each row's place among the crosstabs."""
        return np.repeat(np.arange(len(self.crosstabs)), [len(crosstab.answers) for crosstab in self.crosstabs])

    @cached_property
    def n(self) -> np.ndarray:
        """The respondents who answered the row's question."""
        return np.where(self._is_withheld, np.nan, self._n)[:, :-1]

    @cached_property
    def values(self) -> np.ndarray:
        """The share or the mean."""
        return np.where(self._is_withheld, np.nan, self._values)[:, :-1]

    @cached_property
    def is_small(self) -> np.ndarray:
        """Whether the base is too small to be tested."""
        return self._by_row([is_small(groups) for _, groups in self.crosstabs])[:, :-1] & (self.n > 0)

    @cached_property
    def overall_n(self) -> np.ndarray:
        """The respondents of all segments together."""
        n = self._n.sum(axis=1)
        return np.where(is_few(n, self.withhold), np.nan, n)

    @cached_property
    def overall(self) -> np.ndarray:
        """The share or the mean of all segments together."""
        return np.where(self.overall_n > 0, np.nansum(self._parts * self._values, axis=1), np.nan)

    @cached_property
    def spread(self) -> np.ndarray:
        """The variance among all cases: of the scale, or of having given the answer."""
        scales = [groups.total().variance if variable.is_scale else np.nan for variable, groups in self.crosstabs]
        of_scale = self._by_row(scales)
        return np.where(np.isnan(of_scale), np.maximum(self.overall * (1 - self.overall), 0), of_scale)

    @cached_property
    def leanings(self) -> np.ndarray:
        """How far each value is from the overall one, in standard deviations."""
        return np.nan_to_num(ratio(self.values - self.overall[:, None], np.sqrt(self.spread)[:, None]))

    @cached_property
    def is_above(self) -> np.ndarray:
        """[row, segment, other segment]: whether the first is significantly higher."""
        segments = self.values.shape[1]
        own = np.diagonal(self._covariance, axis1=1, axis2=2)
        by_design = (own[:, :, None] + own[:, None, :] - 2 * self._covariance)[:, :-1, :-1]
        if_alike = (self._if_alike[:, :, None] + self._if_alike[:, None, :])[:, :-1, :-1]
        tested = np.where(self.is_small, np.nan, self.values)
        t = ratio(tested[:, :, None] - tested[:, None, :], np.sqrt(np.maximum(by_design, if_alike)))
        freedom = np.minimum(self._freedom[:, :, None], self._freedom[:, None, :])
        return _is_significant(t, freedom, self.tests * segments * (segments - 1) / 2)

    @cached_property
    def stands_out(self) -> np.ndarray:
        """Whether each value differs significantly from the overall one."""
        contrasts = np.eye(self._parts.shape[1]) - self._parts[:, None, :]
        by_design = ((contrasts @ self._covariance) * contrasts).sum(axis=-1)
        if_alike = (contrasts**2 * self._if_alike[:, None, :]).sum(axis=-1)
        gaps = np.where(self.is_small, np.nan, self.values) - self.overall[:, None]
        t = ratio(abs(gaps), np.sqrt(np.maximum(by_design, if_alike))[:, :-1])
        return _is_significant(t, self._freedom, self.tests * self.values.shape[1])

    def _by_row(self, by_question: Sequence[np.ndarray | float]) -> np.ndarray:
        return np.array(by_question)[self.question]

    @cached_property
    def _n(self) -> np.ndarray:
        return self._by_row([groups.n for _, groups in self.crosstabs])

    @cached_property
    def _is_withheld(self) -> np.ndarray:
        return withheld_among(self._n, self.withhold)

    @cached_property
    def _values(self) -> np.ndarray:
        return np.concatenate([crosstab.values for crosstab in self.crosstabs])

    @cached_property
    def _parts(self) -> np.ndarray:
        """Each group's part of the weight of those who answered."""
        weights = self._by_row([groups.weight for _, groups in self.crosstabs])
        return np.nan_to_num(ratio(weights, weights.sum(axis=1, keepdims=True)))

    @cached_property
    def _covariance(self) -> np.ndarray:
        return np.nan_to_num(np.concatenate([variance.covariance(one.groups)[one.answers] for one in self.crosstabs]))

    @cached_property
    def _if_alike(self) -> np.ndarray:
        effective_n = self._by_row([groups.effective_n for _, groups in self.crosstabs])
        return np.nan_to_num(ratio(self.spread[:, None], effective_n))

    @cached_property
    def _freedom(self) -> np.ndarray:
        return self._by_row([variance.degrees_of_freedom(groups) for _, groups in self.crosstabs])[:, :-1]


def _is_significant(t: np.ndarray, freedom: np.ndarray, comparisons: float) -> np.ndarray:
    """Which of these are above zero by a two-sided t test, with Bonferroni's adjustment."""
    from scipy.special import ndtri, stdtr

    tail = LEVEL / 2 / max(comparisons, 1)
    passes = t > -ndtri(tail)  # Student's tails are the heavier, so only these need the slow function
    passes[passes] = stdtr(freedom[passes], -t[passes]) < tail
    return passes
