"""Which questions a profile shows, and their totals."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from dtnb.analysis.evaluation import Evaluation
from dtnb.analysis.profile import Banner, Crosstab, strongest
from dtnb.errors import Error
from dtnb.model import Model
from dtnb.model.disclosure import identifies, is_few
from dtnb.model.moments import COUNT
from dtnb.survey import Survey, Variable
from dtnb.survey.infer.typed import private
from dtnb.survey.infer.wording import says
from dtnb.survey.notes import Notice

MOST_QUESTIONS = 10  # that are chosen, besides those that the tree splits on
REGROUPED = re.compile(
    r"(\b\d+\W?)?\b(binned|recoded?|group(s|ed)?|band(s|ed)?|categor(y|ies))\b|[(（]?分[组段][)）]?", re.I
)
RARE = "Rare answers, taken together"
MOST_ANSWERS = 100
MOST_ANSWERS_UNASKED = 20
MOST_DEMOGRAPHICS = 5


def banner_of(
    evaluation: Evaluation, names: str | Iterable[str] | None, groups: Sequence[Sequence[int]], with_demographics: bool
) -> Banner:
    """The questions that were named, or else those on which the groups of leaves differ most."""
    model, sample = evaluation.fit.model, evaluation.sample
    survey = sample.questionnaire
    variables = _candidates(model, survey) if names is None else _named(model, survey, names)
    totals = sample.by_answer(variables, model.arrays, groups)
    answered = (crosstab for crosstab in map(Crosstab, variables, totals) if crosstab.groups.n.any())
    searched = [_discreet(crosstab, evaluation.withhold) for crosstab in answered]
    if not searched:
        raise Error("There is no question to profile that anyone in these segments answered. Name others.")
    shown = searched if names is not None else _chosen(searched, {model.predictors[i].name for i in model.arrays.used})
    if names is None and with_demographics:
        basics = [one for one in searched if is_demographic(one.variable)][:MOST_DEMOGRAPHICS]
        shown = list({one.variable.name: one for one in (*basics, *shown)}.values())
    return Banner(shown, sum(crosstab.tests for crosstab in searched), evaluation.withhold)


def _subject(variable: Variable) -> str:
    """What a question is about, which is the same for its regrouped copies, such as "Age" and "Age (5 groups)"."""
    return " ".join(re.findall(r"\w+", REGROUPED.sub(" ", variable.title))).casefold() or variable.name


def is_tick_box(variable: Variable) -> bool:
    """Whether it is one option of a tick-all question."""
    return bool(variable.group) and variable.levels == (0, 1)


def _discreet(crosstab: Crosstab, under: float) -> Crosstab:
    """Rare sentences, which may be someone's own words, become one answer. When withholding, any rare text does."""
    variable, groups = crosstab
    n = groups.moments[:, COUNT].sum(axis=0)
    typed = {
        code: given for code, given in zip(variable.levels, n, strict=False) if code not in variable.labels and given
    }
    rare = private(typed, n.sum()) | {
        code for code, given in typed.items() if isinstance(code, str) and is_few(given, under)
    }
    if not rare or variable.measure == "ordinal":  # the steps of a scale were offered, not typed
        return crosstab
    levels = [*(code for code in variable.levels if code not in rare), RARE]
    into = np.eye(len(levels))[[levels.index(RARE if code in rare else code) for code in variable.levels]]
    return Crosstab(replace(variable, levels=tuple(levels), off_scale=()), groups.reclassed(into))


def is_demographic(variable: Variable) -> bool:
    """Whether it is one of the questions by which a client pictures people, such as their age."""
    return not variable.group and any(
        says(text.rstrip("?？"), "demographic") for text in (variable.name, variable.title)
    )


def _chosen(crosstabs: Sequence[Crosstab], defining: set[str]) -> list[Crosstab]:
    """The segments differ on the questions that define them by design, so those crowd out none of the others."""
    own = strongest([one for one in crosstabs if one.variable.name in defining], MOST_QUESTIONS // 2)
    others = strongest([one for one in crosstabs if one.variable.name not in defining], MOST_QUESTIONS)
    ranked = strongest([*own, *others], len(crosstabs)) or crosstabs[:MOST_QUESTIONS]
    blocks: dict[str, list[Crosstab]] = {}
    for one in ranked:
        blocks.setdefault(one.variable.group if is_tick_box(one.variable) else one.variable.name, []).append(one)
    return [one for block in blocks.values() for one in block]


def _candidates(model: Model, survey: Survey) -> list[Variable]:
    """All that could have been predictors, but for those that only repeat the target or another question."""
    echoes = (Notice.SOURCES, Notice.FOLLOW_UPS, Notice.RESTATEMENTS)
    left_out = {name for notice in model.info.notices if notice.kind in echoes for name in notice.facts["names"]}
    used = [model.predictors[i] for i in model.arrays.used]
    offered = [variable.name for variable in (*used, *model.predictors) if variable.name in survey]
    names = dict.fromkeys([*offered, *(name for name in survey.predictors(model.target.name) if name not in left_out)])
    by_subject: dict[str, Variable] = {}
    for variable in map(survey.__getitem__, names):
        is_made = len(variable.made_from) == 1 and variable.made_from[0] in survey
        if len(variable.levels) <= MOST_ANSWERS_UNASKED and not identifies(variable, model):
            by_subject.setdefault(_subject(survey[variable.made_from[0]] if is_made else variable), variable)
    return list(by_subject.values())


def _named(model: Model, survey: Survey, names: str | Iterable[str]) -> list[Variable]:
    """A tick-all question, or a grid, stands for all its items."""
    if isinstance(names, str) or not isinstance(names, Iterable):
        names = [names]
    found: dict[str, Variable] = {}
    for name in sorted(names, key=str) if isinstance(names, set | frozenset) else names:
        items = [] if name in survey.names else [item for item in survey if name and survey[item].group == name]
        found |= {item: survey[item] for item in items or survey.options(survey.matching([name]))}
    for variable in found.values():
        if identifies(variable, model):
            raise Error(
                f"{variable.name!r} is {variable.set_aside}, so a profile would list respondents. If its answers are "
                f"categories, use survey.declare({variable.name!r}, measure='nominal')."
            )
        if len(variable.levels) > MOST_ANSWERS:
            raise Error(
                f"{variable.name!r} has {len(variable.levels):,} answers, and a profile takes {MOST_ANSWERS}. "
                "Group them with survey.recode."
            )
    return list(found.values())
