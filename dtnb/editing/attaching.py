"""Parting a tree from its rows, and giving them back."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields, replace
from itertools import compress, permutations
from typing import Any

import numpy as np

from dtnb.engine.interface import Sample
from dtnb.engine.samples import sample_for, training_sample
from dtnb.errors import Error, unknown
from dtnb.methods import registry
from dtnb.methods.fit import Fit
from dtnb.methods.method import Method
from dtnb.methods.pruning import weakest_link
from dtnb.model import Model, Moments, Pruning, Stop, Wave
from dtnb.model.moments import POWERS
from dtnb.survey import Survey, Variable, as_survey
from dtnb.survey.notes import Notice, listed

OTHER_DATA = "To judge the tree on other data, pass data= to its tables, or use tree.score(data)."


def detached(fit: Fit) -> Model:
    """The model, with what else it needs to know of its rows: the answers that none of them gave."""
    model = fit.model
    if fit.attached is None or not fit.attached.sample.cells_in_memory:  # a database is not asked again
        return model
    used = sorted({*model.arrays.used, *(model.pruning.full.used if model.pruning else ())})
    variables = [model.predictors[i] for i in used if model.predictors[i].levels]
    root = model.arrays.cut([0], Stop.COLLAPSED)
    unseen = {
        variable.name: tuple(compress(variable.levels, given.counts[0] == 0))
        for variable, given in zip(variables, fit.attached.sample.by_answer(variables, root, [[0]]), strict=True)
    }
    return replace(model, info=replace(model.info, unseen={name: codes for name, codes in unseen.items() if codes}))


def attach(model: Model, data: Any, unsaved: Mapping[str, Any]) -> Fit:
    """The model with its method bound to `data`. `unsaved` are options that are data themselves, such as folds."""
    info = model.info
    if info.imported:
        return _adopted(model, as_survey(data, weight=info.weight, frequency=info.frequency), unsaved)
    survey = as_survey(data, weight=info.weight or False, frequency=info.frequency or False)
    model = replace(model, predictors=tuple(_restored(variable, survey) for variable in model.predictors))
    sample = sample_for(model, Wave(survey, unseen="missing"), range(len(model.predictors)))
    if info.design and not sample.design:
        raise Error(
            f"The tree was grown under a design, and this data lacks its columns: {listed(info.design.columns)}."
        )
    notices = tuple(notice for notice in info.notices if notice.kind is not Notice.SPREAD_WITHHELD)
    is_masked = notices != info.notices
    found = _checked_totals(model, sample, is_exact=not is_masked)
    model = replace(model, info=replace(info, notices=notices, sources=survey.sources))
    kept = ("weight", "frequency", "unapplied_weights", "notices", "whole")
    method = _method(model, replace(sample, **{name: getattr(model.info, name) for name in kept}), unsaved)
    if is_masked:
        return Fit(_unmasked(model, found, method), method)
    return Fit(replace(model, pruning=model.pruning and _regrown(model.pruning, method)), method)


def _adopted(model: Model, survey: Survey, unsaved: Mapping[str, Any]) -> Fit:
    """Another program's tree, with exact totals. Its file names few predictors, so it gains the data's others."""
    known = {variable.name: _restored(variable, survey) for variable in model.predictors}
    usual = training_sample(survey, model.target.name, None)
    model = replace(model, predictors=(*known.values(), *(v for v in usual.predictors if v.name not in known)))
    sample = sample_for(model, Wave(survey, unseen="missing"), range(len(model.predictors)))
    arrays = replace(model.arrays, sums=_checked_totals(model, sample, is_exact=False))
    method = _method(model, replace(sample, whole=usual.whole), unsaved)
    info = replace(method.info(arrays), options={}, imported=model.info.imported, sources=survey.sources)
    return Fit(replace(model, arrays=arrays, info=info), method)


def _unmasked(model: Model, found: Moments, method: Method) -> Model:
    """The model with the exact totals that its file withheld; and if it can be grown again, with all the rest."""
    with suppress(Error):  # for want of its folds or its test sample
        again = replace(method.fit(), names=model.names)
        if again.matches(model):
            return replace(model, arrays=again.arrays, pruning=again.pruning)
    return replace(model, arrays=replace(model.arrays, sums=found))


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
    own = survey.discreet(saved.name).variable if saved.is_open else survey[saved.name]
    if own.measure not in (saved.measure, "ordinal"):
        raise Error(
            f"{saved.name!r} was {saved.measure} when the tree was grown, and is {own.measure} in this data. "
            f"Declare it as it was, such as with survey.declare({saved.name!r}, measure={saved.measure!r})."
        )
    levels = tuple(code for code in own.levels if not saved.is_missing(code))
    return replace(saved, levels=levels, labels=own.labels, off_scale=tuple(filter(levels.__contains__, own.off_scale)))


def _checked_totals(model: Model, sample: Sample, is_exact: bool) -> Moments:
    """The totals that the sample gives each node. They must be the tree's; unless `is_exact`, but for the spread."""
    problem, arrays, classes = "This is not the data that the tree was grown on", model.arrays, model.target.levels
    if new := list(compress(sample.target.answers[len(classes) :], sample.sums.counts[len(classes) :])):
        raise Error(f"{problem}: {model.target.name!r} has the answer {new[0]!r}. {OTHER_DATA}")
    found, saved = replace(sample, target=model.target).by_node(arrays), arrays.sums
    close = np.isclose(found.counts, saved.counts, rtol=1e-7, atol=1e-9 * _magnitudes(saved[0]))
    agrees = (close if is_exact or classes else close[:, :2]).all(axis=1)
    if not model.info.imported:  # PMML has the weighted counts alone
        agrees &= np.isclose(found.n, saved.n, rtol=1e-9)
    if not agrees.all():
        at = int(agrees.argmin())
        what = f"{found.n[at]:,.10g} cases in node {model.ids[at]}, where the tree has {saved.n[at]:,.10g}"
        if np.isclose(found.n[at], saved.n[at]):
            what = f"node {model.ids[at]} other values of {model.target.name!r}, or other weights"
        raise Error(f"{problem}: it gives {what}. {OTHER_DATA}")
    return found


def _magnitudes(root: Moments) -> np.ndarray:
    """How large each total is before its terms cancel, as the odd powers of a scale's do."""
    if root.centre is None:
        return root.counts
    return root.weight * (root.counts[4] / root.weight) ** (np.arange(POWERS) / 4)


def _method(model: Model, sample: Sample, unsaved: Mapping[str, Any]) -> Method:
    """The method as it was. An option that was not saved is None unless it is given, never its default."""
    info, answers, priors_and_costs = model.info, model.target.answers, model.priors_and_costs
    algorithm = registry.method_class(info.method)
    known = {field.name: field for field in fields(algorithm) if field.init and field.name != "sample"}
    if strange := [name for name in (*info.options, *unsaved) if name not in known]:
        raise unknown(f"{info.method} option", strange[0], known)
    options: dict[str, Any] = {name: None for name, field in known.items() if not (field.repr or info.imported)}
    options |= {**info.options, **unsaved}
    if priors_and_costs.priors is not None:
        options["priors"] = dict(zip(answers, priors_and_costs.priors.tolist(), strict=True))
    if priors_and_costs.costs is not None:
        pairs = permutations(range(len(answers)), 2)
        options["costs"] = {
            (answers[actual], answers[told]): float(priors_and_costs.costs[actual, told]) for actual, told in pairs
        }
    return algorithm(sample=replace(sample, target=model.target), **options)
