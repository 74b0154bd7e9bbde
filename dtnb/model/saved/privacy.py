"""Keeping respondents out of a saved tree. Its totals are aggregates, but its variables and spare nodes may not be."""

from dataclasses import replace

import numpy as np

from dtnb.errors import Error
from dtnb.model.model import Model, Pruning
from dtnb.survey import Variable
from dtnb.survey.infer import screening
from dtnb.survey.infer.multiple import SPLIT

IDENTIFYING = (screening.ID, screening.FREE_TEXT, screening.TYPED, screening.ADMINISTRATIVE)
FEWEST = 5  # cases in a node that is saved although the tree does not show it


def redact(model: Model) -> Model:
    """The model without what could single out a respondent and is not needed to predict or to draw."""
    check_anonymous(model, "a saved tree")
    pruning = model.pruning and _shortened(model.pruning, model)
    used = {*model.arrays.used, *(pruning.full.used if pruning else ())}
    predictors = tuple(_bare(variable, i in used) for i, variable in enumerate(model.predictors))
    unseen = {v.name: model.info.unseen[v.name] for v in predictors if v.levels and v.name in model.info.unseen}
    info = replace(model.info, unseen=unseen)
    return replace(model, target=_bare(model.target, True), predictors=predictors, pruning=pruning, info=info)


def check_anonymous(model: Model, product: str) -> None:
    """Refuse a tree whose very splits name respondents."""
    for variable in (model.predictors[used] for used in model.arrays.used):
        if _identifies(variable, model):
            raise Error(
                f"The tree splits on {variable.name!r}, which is {variable.set_aside}, so {product} would list "
                f"respondents. Leave it out, or if its answers are categories, use "
                f"survey.declare({variable.name!r}, measure='nominal')."
            )


def _identifies(variable: Variable, model: Model) -> bool:
    """Whether its levels stand for single respondents, as they do not in a table of counts."""
    is_tabulated = model.info.frequency and model.root.sums.n >= 2 * len(variable.levels)
    return bool(variable.levels) and variable.set_aside in IDENTIFYING and not is_tabulated


def _bare(variable: Variable, is_used: bool) -> Variable:
    """Notes may quote cells. Only the one that matching reads is kept, and only a used variable keeps its answers."""
    variable = replace(variable, notes=tuple(note for note in variable.notes if note == SPLIT))
    return variable if is_used else replace(variable, levels=(), labels={})


def _shortened(steps: Pruning, model: Model) -> Pruning:
    """The whole table of steps, but the nodes only of the trees before the first that would single someone out."""
    full = steps.full
    identifying = [i for i, variable in enumerate(model.predictors) if _identifies(variable, model)]
    telling = np.isin(full.splits.variable, identifying).any(axis=1) & ~full.is_leaf
    telling[full.parent[(full.sums.n > 0) & (full.sums.n < FEWEST)]] = True
    telling &= steps.critical <= steps.alpha[steps.chosen]
    if not telling.any():
        return steps
    step = int(np.count_nonzero(steps.alpha >= steps.critical[telling].max())) - 1
    kept = steps.critical[full.parent] > steps.alpha[step]
    kept[0] = True
    return replace(steps, full=steps.subtree(step), critical=steps.critical[kept])
