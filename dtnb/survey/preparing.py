"""Making a survey ready for one tree: its target, its predictors, and what its reader must be told of both."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from dtnb.errors import Error
from dtnb.survey.column import Column
from dtnb.survey.infer.plain import plain_answer
from dtnb.survey.infer.restating import parts_of_sum, restatements
from dtnb.survey.infer.routing import Routing
from dtnb.survey.infer.screening import named_role, suggested_by
from dtnb.survey.infer.titles import shared_start
from dtnb.survey.notes import Note, Notice, Remark, SetAside
from dtnb.survey.predictor import as_predictor
from dtnb.survey.survey import Survey
from dtnb.survey.target import base_notices, with_typed_answers_pooled
from dtnb.survey.variable import Filter, Variable

Names = dict[str, Notice]
"""Predictors, each with what is to be said of it."""


class Prepared(NamedTuple):
    """A survey made ready for one tree. `survey.values` of each variable's name is in that variable's terms."""

    survey: Survey
    target: Variable
    predictors: tuple[Variable, ...]
    notices: tuple[Note, ...]
    """What was left out or mended that could change the result."""


def prepare(survey: Survey, target: str, predictors: Any, exclude: Any, folds: Any, has_rows: bool) -> Prepared:
    """Settle the target and the predictors. Unless the survey `has_rows`, each column is right only alone."""
    survey = survey if has_rows else survey.unsplit()
    counts, frequencies = survey.counts(), survey.frequencies
    outcome = with_typed_answers_pooled(survey.as_target(target).column(target), frequencies)
    unwanted = set(survey.options(survey.matching(() if exclude is None else exclude)))
    if isinstance(folds, str) and predictors is None:
        unwanted.add(folds)
    names = _candidates(survey, outcome.name, predictors, unwanted)
    columns = [as_predictor(survey.column(name), frequencies) for name in names]
    notices = [note for note in survey.notes if isinstance(note.kind, Notice)]
    reasons = {} if predictors is not None else _made_from_the_same(outcome.variable, columns)
    if has_rows:
        is_answered = np.isfinite(outcome.values) if outcome.variable.is_scale else outcome.values >= 0
        cases = is_answered & (counts > 0)
        if not is_answered.all():
            notices += base_notices(outcome, counts * ~is_answered)
        routing = Routing(columns, cases)
        if predictors is None:
            reasons = _giveaways(outcome, columns, reasons, routing, cases)
            notices += _blanks_counted(outcome, [survey.column(name) for name in reasons], reasons, counts * cases)
        columns = _with_filters(survey, outcome, columns, routing)
    if len(reasons) == len(columns):  # a tree that says so is more use than none
        reasons = dict.fromkeys(reasons, Notice.GIVEAWAYS)
    notices += _told(columns, reasons)
    columns = [column for column in columns if reasons.get(column.name, Notice.GIVEAWAYS) is Notice.GIVEAWAYS]
    notices += _mended(columns if has_rows else [outcome, *columns])
    if predictors is None:
        mixed = [name for name in survey if survey[name].set_aside is SetAside.MIXED and name not in unwanted]
        mixed = [name for name in mixed if not suggested_by(name)]
        notices += [Notice.MIXED(names=mixed)] if mixed else []
    notices += _unapplied_design(survey, has_rows)
    variables = tuple(column.variable for column in columns)
    return Prepared(survey.analysed([outcome, *columns]), outcome.variable, variables, tuple(notices))


def _candidates(survey: Survey, target: str, wanted: Any, unwanted: set[str]) -> list[str]:
    """The predictors that were named, or else all that make sense, less those that were excluded."""
    if wanted is None:
        names = survey.predictors(target)
    else:
        given = list(wanted) if isinstance(wanted, Iterable) and not isinstance(wanted, str) else [wanted]
        names = survey.options(survey.matching(given))
        if target in names and target in survey.matching(
            [name for name in given if "*" not in str(name) or name in survey]
        ):
            raise Error(f"{target!r} is the target, so it cannot be a predictor too.")
        if isinstance(wanted, set | frozenset):  # its order, which settles ties, differs from process to process
            names = [name for name in survey if name in names]
    if not (kept := [name for name in names if name != target and name not in unwanted]):
        cure = "exclude= leaves out all that there are" if names else "The codebook says why columns were set aside"
        raise Error(f"There is no predictor for {target!r}. {cure}.")
    return kept


def _made_from_the_same(target: Variable, columns: Sequence[Column]) -> Names:
    """What the target was made from, and all else that was made from that: an option's fellows too."""
    origins = {target.name, *target.made_from, *([target.group] if _is_option(target) else [])}
    related = (c for c in columns if not origins.isdisjoint((c.name, c.variable.group, *c.variable.made_from)))
    return {column.name: Notice.SOURCES for column in related}


def _giveaways(target: Column, columns: Sequence[Column], known: Names, routing: Routing, cases: np.ndarray) -> Names:
    """The predictors that give the target away by how the survey was made, and not by what people said.

    In data with no sign of a questionnaire, a perfect predictor may be the very finding, so it is only pointed out.
    """
    reasons, by_name = dict(known), {column.name: column for column in columns}
    if (target.variable.has(Remark.ASSIGNED) or _is_question(target.variable)) and not known:
        reasons = dict.fromkeys(parts_of_sum(target, columns, cases), Notice.SOURCES)
    for name, gives in restatements(target, [c for c in columns if c.name not in known], cases).items():
        pair = target.variable, by_name[name].variable
        if any(variable.has(Remark.ASSIGNED) for variable in pair):
            reasons[name] = Notice.SOURCES
        elif any(map(_is_question, pair)) or _are_named_alike(*pair):
            reasons[name] = Notice.RESTATEMENTS
        elif gives:
            reasons[name] = Notice.GIVEAWAYS
    questions = [target, *(by_name[name] for name, reason in reasons.items() if reason is not Notice.GIVEAWAYS)]
    for question in questions:  # a follow-up has follow-ups of its own
        for name, is_clear in routing.follow_ups(question).items():
            is_sure = (is_clear and len(by_name[name].counts) > 1) or _is_question(by_name[name].variable)
            if name != question.name and is_sure and reasons.get(name, Notice.GIVEAWAYS) is Notice.GIVEAWAYS:
                reasons[name] = Notice.FOLLOW_UPS
                questions.append(by_name[name])
    return reasons


def _is_option(variable: Variable) -> bool:
    return bool(variable.group) and (variable.has(Remark.OPTION) or variable.has(Remark.TICK_BOX))


def _is_question(variable: Variable) -> bool:
    """Whether it has a label, a question for a name, or answers that were found to form a scale."""
    is_rating = variable.measure == "ordinal" and variable.has(Remark.MEASURE_INFERRED)
    return bool(variable.label or variable.name.count(" ") > 2 or variable.name.endswith(("?", "？")) or is_rating)


def _are_named_alike(one: Variable, other: Variable) -> bool:
    """As "party" and "partysum" are, or "q5" and "top2_q5"."""
    short, long = sorted((one.name.casefold(), other.name.casefold()), key=len)
    return (len(short) > 1 and short in long) or len(shared_start([short, long])) > 3


def _blanks_counted(target: Column, sources: Sequence[Column], reasons: Names, counts: np.ndarray) -> list[Note]:
    """A test such as `isin` gives False for those who were not asked, which puts them in the base."""
    sources = [source for source in sources if reasons[source.name] is Notice.SOURCES]
    if not (target.variable.has(Remark.ASSIGNED) and len(sources) == 1):
        return []
    (source,) = sources
    is_blank = np.isnan(source.values) if source.variable.is_scale else source.values < 0
    n = int(counts[is_blank & (source.positions(source.variable.undeclared) < 0)].sum())
    return [Notice.COUNTED_THOUGH_BLANK(name=source.name, n=n)] if n else []


def _with_filters(survey: Survey, target: Column, columns: Sequence[Column], routing: Routing) -> list[Column]:
    """The columns, each with the question that decided who was asked it, if there is one."""
    if not routing.names:
        return list(columns)
    ready = {column.name: column for column in columns}
    questions = [ready.get(name) or survey.column(name) for name in survey.predictors(target.name)]
    for name, (question, answers) in routing.filters(questions).items():
        values = ready[name].values[routing.cases]
        missing = np.count_nonzero(np.isnan(values) if ready[name].variable.is_scale else values < 0)
        if 0.8 * missing <= routing.blank[name] <= missing:  # or else they did not know, or have a level of their own
            asked_if = Filter(question.variable.title, tuple(plain_answer(str(answer)) for answer in answers))
            ready[name] = ready[name].changed(filter=asked_if, blank=survey[name].blank)
    return list(ready.values())


def _told(columns: Sequence[Column], reasons: Names) -> list[Note]:
    """A notice for each reason. A tick-all question is named once, and one or two questions are given in words."""
    named: dict[Notice, dict[str, str]] = {}
    for variable in (column.variable for column in columns if column.name in reasons):
        name = variable.group if _is_option(variable) else variable.name
        is_bare = variable.label and name == variable.name and " " not in name
        named.setdefault(reasons[variable.name], {})[name] = f"{name}: {variable.title}" if is_bare else name
    shown = {kind: names.values() if len(names) < 3 else names for kind, names in named.items()}
    return [kind(names=list(shown[kind])) for kind in Notice if kind in shown]


def _mended(columns: Sequence[Column]) -> list[Note]:
    notes = [(column.name, note) for column in columns for note in column.variable.notes]
    strays = [name for name, note in notes if note.kind is Remark.STRAYS]
    far = {name: note.facts["codes"] for name, note in notes if note.kind is Remark.SENTINELS}
    told = [Notice.STRAYS(names=strays)] if strays else []
    if far:
        told.append(Notice.SENTINELS(names=list(far), codes=sorted(set().union(*far.values()))))
    return told


def _unapplied_design(survey: Survey, has_rows: bool) -> list[Note]:
    """The call that applies the columns which look like a sample design, unless the survey has a design."""
    roles = {
        SetAside.STRATA: "strata",
        SetAside.CLUSTER: "cluster",
        SetAside.FPC: "fpc",
        SetAside.REPLICATE: "replicates",
    }
    found: dict[str, list[str]] = {role: [] for role in roles.values()}
    for name, column in survey.given.items():
        if named_role(name, column.label) and (role := roles.get(column.variable.set_aside)):
            found[role].append(name)
    if survey.design or not (found["strata"] or found["cluster"] or found["replicates"]):
        return []
    arguments = [f'weight="{name}"' for name in survey.unapplied_weights()[:1]]
    if found["replicates"]:
        stem = re.sub(r"[0-9]+$", "", found["replicates"][0])
        arguments.append(f'replicates="{stem}*", replication=...')
    else:
        arguments += [f'{role}="{names[0]}"' for role, names in found.items() if names]
    return [(Notice.DESIGN if has_rows else Notice.DESIGN_IN_MEMORY)(call=f"survey.weighted({', '.join(arguments)})")]
