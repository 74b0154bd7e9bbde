"""A whole method in one file: split a node where the two sides' shares of the first class lie furthest apart."""

from dataclasses import dataclass

import numpy as np

from dtnb.engine.candidates import Candidates, Slots
from dtnb.methods.description import Description, Statistic
from dtnb.methods.pruning.cost_complexity import CostComplexity
from dtnb.methods.registry import register
from dtnb.model import Stop


@register
@dataclass(frozen=True, eq=False, kw_only=True)
class Widest(CostComplexity):
    """It sets one answer of a nominal or an ordinal against the others."""

    name = "widest"
    least_gap: float = 0.1

    @classmethod
    def describe(cls, options, is_scale, say):
        description = Description(
            "Widest gap",
            (Statistic("gap", "Gap in share"),),
            growing="one answer is set against the others",
            citation="Nobody, 2000",
            advice={Stop.MIN_IMPROVEMENT: "No gap is wide enough. Lower least_gap."},
        )
        return cls.with_pruning(description, options, say)

    def default_min_child(self):
        return 20

    def search(self, frontier, nodes):
        found = Candidates.blank(Slots.of(self.sample.predictors), len(nodes.n), 1)

        def read(histograms):
            for (column, node), start in np.ndenumerate(histograms.start):
                predictor, bins = histograms.predictors[column], slice(start, histograms.end[column, node])
                if self.sample.predictors[predictor].levels:
                    self._try(found, node, predictor, histograms.value[bins], histograms.sums[bins, -1])

        frontier.scan(read)
        return found

    def _try(self, found, node, predictor, levels, counts):
        for level, one, others in zip(levels, counts, counts.sum(axis=0) - counts, strict=True):
            if level < np.inf and min(one.sum(), others.sum()) >= self.least_child:
                gap = abs(one[0] / one.sum() - others[0] / others.sum())
                if gap > found.score[node, predictor]:
                    found.arity[node, predictor] = 2
                    found.score[node, predictor] = found.statistics[node, predictor] = gap
                    first, end = found.slots.offset[predictor : predictor + 2]
                    found.branch[node, first:end] = np.arange(end - first) != level

    def choose(self, found, nodes):
        is_wide = found.score.max(axis=1) >= self.least_gap
        return found.best(self.tolerance(nodes)), np.where(is_wide, Stop.SPLIT, Stop.MIN_IMPROVEMENT)

    def assess(self, children):
        return (float(np.ptp(children.shares[:, 0])),)
