"""Keeping respondents out of a saved tree. Its totals are aggregates, but its variables and spare nodes may not be."""

from dataclasses import replace

import numpy as np

from dtnb.model.disclosure import FEWEST, check_anonymous, identifies
from dtnb.model.model import Model, Pruning
from dtnb.survey import Variable
from dtnb.survey.infer.multiple import SPLIT


def redact(model: Model) -> Model:
    """The model without what could single out a respondent and is not needed to predict or to draw."""
    check_anonymous(model, "a saved tree")
    pruning = model.pruning and _shortened(model.pruning, model)
    used = {*model.arrays.used, *(pruning.full.used if pruning else ())}
    predictors = tuple(_bare(variable, i in used) for i, variable in enumerate(model.predictors))
    unseen = {v.name: model.info.unseen[v.name] for v in predictors if v.levels and v.name in model.info.unseen}
    info = replace(model.info, unseen=unseen)
    return replace(model, target=_bare(model.target, True), predictors=predictors, pruning=pruning, info=info)


def _bare(variable: Variable, is_used: bool) -> Variable:
    """Notes may quote cells. Only the one that matching reads is kept, and only a used variable keeps its answers."""
    variable = replace(variable, notes=tuple(note for note in variable.notes if note == SPLIT))
    return variable if is_used else replace(variable, levels=(), labels={})


def _shortened(steps: Pruning, model: Model) -> Pruning:
    """The whole table of steps, but the nodes only of the trees before the first that would single someone out."""
    full = steps.full
    identifying = [i for i, variable in enumerate(model.predictors) if identifies(variable, model)]
    telling = np.isin(full.splits.variable, identifying).any(axis=1) & ~full.is_leaf
    telling[full.parent[(full.sums.n > 0) & (full.sums.n < FEWEST)]] = True
    telling &= steps.critical <= steps.alpha[steps.chosen]
    if not telling.any():
        return steps
    step = int(np.count_nonzero(steps.alpha >= steps.critical[telling].max())) - 1
    kept = steps.critical[full.parent] > steps.alpha[step]
    kept[0] = True
    return replace(steps, full=steps.subtree(step), critical=steps.critical[kept])
