"""Parting a tree from its rows, and giving them back."""

from collections.abc import Mapping
from dataclasses import fields, replace
from itertools import compress, permutations
from typing import Any

import numpy as np

from dtnb.engine.memory.sample import MemorySample
from dtnb.errors import Error, unknown
from dtnb.methods import registry
from dtnb.methods.fit import Fit
from dtnb.methods.method import Method
from dtnb.methods.pruning import weakest_link
from dtnb.model import Model, Moments, Pruning
from dtnb.survey import Survey, Variable, as_survey

OTHER_DATA = "To judge the tree on other data, pass data= to its tables, or use tree.score(data)."


def detached(fit: Fit) -> Model:
    """The model, with what else it needs to know of its rows: the answers that none of them gave."""
    model, sample = fit.model, fit.attached and fit.attached.sample
    if not isinstance(sample, MemorySample):
        return model
    unseen = {}
    for used in sorted({*model.arrays.used, *(model.pruning.full.used if model.pruning else ())}):
        if levels := (variable := model.predictors[used]).levels:
            given = sample.survey.match(variable).values[sample.counts > 0]
            unseen[variable.name] = tuple(compress(levels, np.bincount(given[given >= 0], minlength=len(levels)) == 0))
    return replace(model, info=replace(model.info, unseen={name: codes for name, codes in unseen.items() if codes}))


def attach(model: Model, data: Any, unsaved: Mapping[str, Any]) -> Fit:
    """The model with its method bound to `data`. `unsaved` are options that are data themselves, such as folds."""
    info = model.info
    survey = as_survey(data, weight=info.weight or False, frequency=info.frequency or False)
    model = replace(model, predictors=tuple(_restored(variable, survey) for variable in model.predictors))
    sample = MemorySample.for_model(model, survey, range(len(model.predictors)))
    _check_totals(model, sample)
    sample = replace(sample, weight=info.weight, frequency=info.frequency, unapplied_weights=info.unapplied_weights)
    method = _method(model, sample, unsaved)
    return Fit(replace(model, pruning=model.pruning and _regrown(model.pruning, method)), method)


def _regrown(steps: Pruning, method: Method) -> Pruning:
    """The sequence with the larger subtrees that were left out of the file, if the method grows the same again."""
    if steps.full.is_leaf.sum() >= steps.leaves[-1]:
        return steps
    again = weakest_link.sequence(method.full_tree(), method.priors_and_costs, steps.loss)
    is_same = np.array_equal(again.leaves, steps.leaves) and np.allclose(again.alpha, steps.alpha, atol=0)
    return replace(steps, full=again.full, critical=again.critical, alpha=again.alpha) if is_same else steps


def _restored(saved: Variable, survey: Survey) -> Variable:
    """A predictor that no split reads was saved without its answers, which the data must bring."""
    if saved.is_scale or saved.levels:
        return saved
    own = survey[saved.name]
    if own.measure != saved.measure:
        raise Error(
            f"{saved.name!r} was {saved.measure} when the tree was grown, and is {own.measure} in this data. "
            f"Declare it as it was, such as with survey.declare({saved.name!r}, measure={saved.measure!r})."
        )
    return replace(saved, levels=tuple(code for code in own.levels if not saved.is_missing(code)), labels=own.labels)


def _check_totals(model: Model, sample: MemorySample) -> None:
    problem = "This is not the data that the tree was grown on"
    if not model.target.is_scale and (last := int(sample.y[sample.counts > 0].max())) >= len(model.target.levels):
        raise Error(f"{problem}: {model.target.name!r} has the answer {sample.target.answers[last]!r}. {OTHER_DATA}")
    saved, found = model.arrays.sums, sample.by_node(model.arrays)
    moments = found.moments[..., : saved.moments.shape[-1]]
    agrees = np.isclose(moments, saved.moments, rtol=1e-7, atol=1e-9 * _magnitudes(saved[0])).all(axis=(1, 2))
    if not agrees.all():
        at = int(agrees.argmin())
        what = f"{found.n[at]:,.10g} cases in node {model.ids[at]}, where the tree has {saved.n[at]:,.10g}"
        if np.isclose(found.n[at], saved.n[at]):
            what = f"node {model.ids[at]} other values of {model.target.name!r}, or other weights"
        raise Error(f"{problem}: it gives {what}. {OTHER_DATA}")


def _magnitudes(root: Moments) -> np.ndarray:
    """How large each total is before its terms cancel, as the odd powers of a scale's do."""
    if root.centre is None:
        return root.moments
    ones, fourth = root.moments[:, :1], root.moments[:, 4:]
    return ones * (fourth / ones) ** (np.arange(5) / 4)


def _method(model: Model, sample: MemorySample, unsaved: Mapping[str, Any]) -> Method:
    """The method as it was. An option that was not saved is None unless it is given, never its default."""
    info, answers, priors_and_costs = model.info, model.target.answers, model.priors_and_costs
    algorithm = registry.method_class(info.method)
    known = {field.name: field for field in fields(algorithm) if field.init and field.name != "sample"}
    if strange := [name for name in (*info.options, *unsaved) if name not in known]:
        raise unknown(f"{info.method} option", strange[0], known)
    options = {name: None for name, field in known.items() if not field.repr} | {**info.options, **unsaved}
    if priors_and_costs.priors is not None:
        options["priors"] = dict(zip(answers, priors_and_costs.priors.tolist(), strict=True))
    if priors_and_costs.costs is not None:
        pairs = permutations(range(len(answers)), 2)
        options["costs"] = {
            (answers[actual], answers[told]): float(priors_and_costs.costs[actual, told]) for actual, told in pairs
        }
    return algorithm(sample=replace(sample, target=model.target), **options)
