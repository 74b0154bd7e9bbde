"""The note on method and data."""

import itertools

import numpy as np

from dtnb.display import phrases
from dtnb.model import Model, Stop
from dtnb.report.study import Study
from dtnb.text.words import Words

MOST_CHARACTERS = 700  # in the list of predictors


def note(study: Study) -> list[tuple[str, str]]:
    """Each topic with what there is to say on it."""
    say, model = study.say, study.model
    titles, target = [variable.title for variable in model.predictors], model.target
    fitting = sum(end <= MOST_CHARACTERS for end in itertools.accumulate(map(len, titles)))
    offered = phrases.listing(titles, say, max(fitting, 1))
    named = say("{label} (variable {name}).", label=target.title, name=target.name)
    topics = {
        say("Target"): [target.name if target.title == target.name else named],
        say("Data"): _data(study),
        say("Predictors"): [say("Offered to the tree ({n}): {names}.", n=len(model.predictors), names=offered)],
        say("Method"): [_growing(model, say), _pruning(model, say), *_stakes(model, say)],
        say("To bear in mind"): phrases.notices(model, say),
        say("Intervals"): _intervals(study),
        say("Privacy"): _privacy(study),
        say("Settings"): [_settings(model)],
    }
    return [(topic, study.joined(*sentences)) for topic, sentences in topics.items() if any(sentences)]


def caution(study: Study) -> str:
    """What stands under the findings."""
    say = study.say
    if len(study.model.arrays) == 1:
        return ""
    chosen = say(
        "The segments were chosen because they differ in these very cases, so expect smaller differences in new ones."
    )
    return study.joined(say("A tree shows what goes together, not what causes what."), chosen * (not study.is_tested))


def _data(study: Study) -> list[str]:
    say, model, source = study.say, study.model, study.evaluation.by_node.source
    told = [say("Grown on {cases}.", cases=phrases.cases(model, say))]
    if model.info.weight:
        effective = phrases.count(round(float(model.root.sums.effective_n)))
        told.append(say("Figures are weighted; n is not. The effective number of cases is {n}.", n=effective))
    if study.is_tested:
        n = phrases.count(float(source.whole.n))
        told.append(say("The findings and tables are on {n} test cases, unless they say otherwise.", n=n))
    if model.info.weight and not source.weight:
        told.append(say("The tree is weighted by {weight}, which this data lacks.", weight=model.info.weight))
    return told


def _growing(model: Model, say: Words) -> str:
    ways = {
        "cart": say("each group is split in two, by the question that leaves the parts most uniform"),
        "chaid": say(
            "answers that do not differ significantly are merged, and the most significant question splits each group"
        ),
        "id3": say("each group is split by the question with the highest information gain"),
        "c45": say("each group is split by the question with the highest gain ratio"),
        "rc45": say("weak branches are pooled, and the question with the highest gain after that splits each group"),
    }
    ways |= {"sliq": ways["cart"], "c50": ways["c45"]}
    return say("{method}: {how}.", method=phrases.method(model, say), how=ways[model.info.method])


def _pruning(model: Model, say: Words) -> str:
    ways = {
        "cv": say("The tree was cut back to the size that cross-validation supports."),
        "test": say("The tree was cut back to the size that a test sample supports."),
        "training": say("The tree was cut back by its risk on the training cases."),
        "error": say("Splits that did not lower the estimated error were cut back."),
        "mdl": say("The tree was cut back by minimum description length."),
    }
    if model.edited:
        return say("The analyst then shaped the tree by hand.")
    if model.root.stopped == Stop.NOT_GROWN:
        return ""
    way = model.pruning.judged_by if model.pruning and model.info.method == "cart" else model.info.options.get("prune")
    return ways.get(str(way), say("The tree was not pruned."))


def _stakes(model: Model, say: Words) -> list[str]:
    told, answers, (priors, costs) = (
        [],
        model.target.answers,
        (model.priors_and_costs.priors, model.priors_and_costs.costs),
    )
    if priors is not None:
        shares = [f"{answer} {phrases.percent(share)}" for answer, share in zip(answers, priors, strict=True)]
        told.append(say("Priors: {shares}.", shares=phrases.listing(shares, say)))
    if costs is not None and (pairs := np.argwhere((costs != 1) & (costs != 0)).tolist()):
        listed = [f"{answers[actual]} → {answers[guess]} {costs[actual, guess]:g}" for actual, guess in pairs]
        told.append(say("Costs of mistakes, actual → predicted: {costs}.", costs=phrases.listing(listed, say)))
    return told


def _intervals(study: Study) -> list[str]:
    say = study.say
    kind = say("Student's, at 95%.") if study.focus is None else say("Wilson's, at 95%.")
    weights = [say("They allow for the weights.")] * bool(study.evaluation.by_node.source.weight)
    return [
        kind,
        *weights,
        say(
            "They take the cases as a random sample, and allow for neither strata, clusters nor the search for splits."
        ),
    ]


def _privacy(study: Study) -> list[str]:
    say, under = study.say, f"{study.evaluation.withhold:g}"
    told = say("This report holds totals, and no respondent's row.")
    if study.is_withholding:
        return [told, say("Withheld: segments of under {n} respondents, and any that would reveal them.", n=under)]
    if study.evaluation.withhold:
        return [told, say("No segment has fewer than {n} respondents.", n=under)]
    return [told, say("Nothing is withheld, so a very small segment may identify someone.")]


def _settings(model: Model) -> str:
    options = model.info.options.items()
    plain = [f"{name}={value!r}" for name, value in options if isinstance(value, str | int | float | None)]
    return f"dtnb.{model.info.method}: {', '.join(plain)}"
