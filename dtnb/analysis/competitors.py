"""The best split that each predictor has at one node, ranked as the tree's method ranks them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from dtnb.engine.candidates import Candidates
from dtnb.methods.fit import Fit
from dtnb.model import Condition, Missing, Node, Split, Stop
from dtnb.survey import Variable


@dataclass(frozen=True)
class Competitor:
    """One predictor's best split at a node. If the method allows none, it has no rank, branches or statistics."""

    variable: Variable
    rank: int | None = None
    """From 1. Those that tie have the same."""
    branches: tuple[Condition, ...] = ()
    """Narrowed to what the node's path still allows."""
    statistics: Mapping[str, float] | None = None
    is_tied: bool = False
    is_best: bool = False
    """Whether the method would take it, of all the competitors."""


def competitors(fit: Fit, node: Node) -> tuple[list[Competitor], Stop]:
    """Every predictor's split, best first; and `Stop.SPLIT`, or why the method would refuse even the best."""
    method, nodes = fit.method, node.sums[None]
    if node.sums.is_pure or node.sums.n == 0:
        return [Competitor(variable) for variable in fit.model.predictors], Stop.PURE if node.sums.n else Stop.EMPTY
    found = fit.candidates(node)
    best, verdict = (int(values[0]) for values in method.choose(found, nodes))
    ranked: list[Competitor] = []
    for tie in _ties(found, float(method.tolerance(nodes)[0])):
        rank = len(ranked) + 1
        ranked += [
            replace(_competitor(fit, node, found, i), rank=rank, is_tied=len(tie) > 1, is_best=i == best) for i in tie
        ]
    return ranked + [Competitor(fit.model.predictors[i]) for i in np.flatnonzero(found.arity[0] == 0)], Stop(verdict)


def _ties(found: Candidates, tolerance: float) -> list[list[int]]:
    """The predictors that have a split, in groups of equal score from the highest down, each in their own order."""
    scores, ties = found.score[0], list[list[int]]()
    for predictor in sorted(np.flatnonzero(found.arity[0]).tolist(), key=lambda i: -scores[i]):
        if not ties or scores[predictor] < scores[ties[-1][0]] - tolerance:
            ties.append([])
        ties[-1].append(predictor)
    return [sorted(tie) for tie in ties]


def _competitor(fit: Fit, node: Node, found: Candidates, predictor: int) -> Competitor:
    split = Split.unpack(found.pick(np.array([predictor])), 0, fit.model.predictors, fit.model.info.statistics)
    branches = [
        Condition.of_test(split.primary, branch, Missing.YES if branch == split.default else Missing.NO)
        for branch in range(split.arity)
    ]
    if so_far := node.rule.get(split.variable.name):
        branches = [so_far & branch for branch in branches]
    return Competitor(split.variable, branches=tuple(branches), statistics=split.primary.statistics)
