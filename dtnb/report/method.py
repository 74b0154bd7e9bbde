"""The note on method and data: as topics for a client, and as the paragraphs of a paper."""

import itertools

import numpy as np

from dtnb import __version__
from dtnb.display import phrases
from dtnb.methods import registry
from dtnb.model import Model, Stop
from dtnb.report.study import Study
from dtnb.survey.notes import Notice
from dtnb.text.formats import count, percent, shortened
from dtnb.text.words import Words

MOST_CHARACTERS = 400  # in the list of predictors
WILSON = (
    "Wilson, E. B. (1927). Probable inference, the law of succession, and statistical inference. "
    "Journal of the American Statistical Association, 22(158), 209–212."
)


def topics(study: Study) -> list[tuple[str, str]]:
    """Each topic with what there is to say on it."""
    say, model = study.say, study.model
    told = {
        say("Question"): [_question(study)],
        say("Who was asked"): _respondents(study),
        say("Left out or mended"): [*_notices(study), *_mismatches(study)],
        say("Questions tried"): [_predictors(study)],
        say("Method"): _method(model, say),
        say("How sure"): _intervals(study),
        say("Privacy"): _privacy(study),
        say("Settings"): [f"dtnb.{model.info.method}: {', '.join(_options(study).values())}"],
    }
    return [(topic, say.joined(*sentences)) for topic, sentences in told.items() if any(sentences)]


def paragraphs(study: Study) -> list[str]:
    """The data, the method with its settings, and the inference."""
    say, model = study.say, study.model
    outcome = say("The outcome is {question}.", question=say("“{text}”", text=_question(study)))
    software = say("The analysis was made with dtnb {version}.", version=__version__)
    sections = (
        [outcome, *_respondents(study), *_notices(study), *_mismatches(study), _predictors(study)],
        [*_method(model, say), _settings(study), software],
        [*_intervals(study), *_privacy(study)],
    )
    return [say.joined(*sentences) for sentences in sections]


def references(study: Study) -> list[str]:
    """The works that `paragraphs` cites."""
    cited = registry.describe(study.model, study.say).reference, "" if study.focus is None else WILSON
    return sorted(filter(None, cited))


def caution(study: Study) -> str:
    """What stands under the findings."""
    causes = study.say("Segments show what goes together, not what causes what.") if study.is_split else ""
    return study.say.joined(*_mismatches(study), causes)


def _question(study: Study) -> str:
    target = study.model.target
    return shortened(target.label or target.name, 600)


def _notices(study: Study) -> list[str]:
    """What was left out of the data that the tree was grown on, or mended in it."""
    say, info = study.say, study.model.info
    has_cure = (Notice.DESIGN, Notice.DESIGN_IN_MEMORY)  # which is a line of Python, and no use to a client
    told = phrases.left_out(info.left_out, say, info.notices)
    told += [note.said(say) for note in info.notices if note.kind not in has_cure]
    if any(note.kind in has_cure for note in info.notices):
        told.append(say("The sample looks stratified or clustered, which the figures do not allow for."))
    return list(dict.fromkeys(told))


def _mismatches(study: Study) -> list[str]:
    return [mismatch.note(study.say) for mismatch in study.source.mismatches]


def _respondents(study: Study) -> list[str]:
    say, model, source = study.say, study.model, study.source
    told = [say("The tree was grown on {n} respondents.", n=count(float(model.root.sums.n)))]
    if weight := model.info.weight:
        effective = count(round(float(model.root.sums.effective_n)))
        told.append(say("Figures are weighted by {weight}; numbers of people are not.", weight=weight))
        told.append(say("The effective sample size is {n}.", n=effective))
    elif model.info.unapplied_weights:
        told.append(say("Figures are unweighted, though the data has what looks like a weight."))
    if study.is_tested:
        n = count(float(source.whole.n))
        told.append(say("It was then applied to new data of {n}, from which the figures come unless stated.", n=n))
    if model.info.weight and not source.weight:
        told.append(say("The new data is unweighted."))
    return told


def _predictors(study: Study) -> str:
    titles = [study.quoted(variable.title) for variable in study.model.predictors]
    fitting = sum(end <= MOST_CHARACTERS for end in itertools.accumulate(map(len, titles)))
    offered = study.listed(titles, max(fitting, 1))
    return study.say("The tree could choose among these predictors ({n}): {names}.", n=len(titles), names=offered)


def _method(model: Model, say: Words) -> list[str]:
    method = registry.describe(model, say)
    name = (
        say("{title} ({citation})", title=method.title, citation=method.citation) if method.citation else method.title
    )
    if method.growing:
        told = [
            say(
                "The segments are the leaves of a decision tree, grown by {name}: {how}.", name=name, how=method.growing
            )
        ]
    else:
        told = [say("The segments are the leaves of a decision tree, grown by {name}.", name=name)]
    if model.edited:
        told.append(say("The analyst then shaped the tree by hand."))
    elif model.root.stopped != Stop.NOT_GROWN:
        told.append(method.pruning)
    if len(model.segments) < model.arrays.is_leaf.sum():
        told.append(say("Leaves that were given one name count as one segment."))
    return [*told, *_priors_and_costs(model, say)]


def _priors_and_costs(model: Model, say: Words) -> list[str]:
    told, answers = [], model.target.answers
    if (priors := model.priors_and_costs.priors) is not None:
        shares = [f"{answer} {percent(share)}" for answer, share in zip(answers, priors, strict=True)]
        told.append(say("Priors: {shares}.", shares=phrases.listing(shares, say, 12)))
    costs = model.priors_and_costs.costs
    if costs is not None and (pairs := np.argwhere((costs != 1) & (costs != 0)).tolist()):
        listed = [f"{answers[actual]} → {answers[guess]} {costs[actual, guess]:g}" for actual, guess in pairs]
        told.append(say("Costs of mistakes, actual → predicted: {costs}.", costs=phrases.listing(listed, say, 12)))
    return told


def _given(study: Study) -> dict[str, object]:
    return registry.settings(study.model, study.evaluation.fit.attached)


def _options(study: Study) -> dict[str, str]:
    """The settings that applied, each as Python."""
    plain = str | int | float | None
    return {name: f"{name}={value!r}" for name, value in _given(study).items() if isinstance(value, plain)}


def _settings(study: Study) -> str:
    """The settings that a reader of any method would look for are put in words, and the rest as they are typed."""
    say, given, typed = study.say, _given(study), _options(study)
    worded = {
        "max_depth": say("a depth of at most {x}", x="{}"),
        "min_parent": say("at least {x} cases in a node that is split", x="{}"),
        "min_child": say("at least {x} cases in each branch", x="{}"),
        "leaves": say("at most {x} leaves", x="{}"),
        "criterion": say("the {x} criterion", x="{}"),
        "alpha_split": say("a significance level of {x} for splitting", x="{}"),
        "alpha_merge": say("a significance level of {x} for merging", x="{}"),
        "confidence": say("a pruning confidence of {x}", x="{}"),
        "folds": say("{x}-fold cross-validation", x="{}"),
    }
    is_worded = {name: isinstance(given.get(name), str if name == "criterion" else int | float) for name in worded}
    told = [phrase.format(given[name]) for name, phrase in worded.items() if is_worded[name]]
    told += [text for name, text in typed.items() if not is_worded.get(name)]
    return say("The settings were: {settings}.", settings=say("; ").join(told)) if told else ""


def _intervals(study: Study) -> list[str]:
    say = study.say
    if study.focus is None:
        told = [say("Ranges are 95% confidence intervals, by Student's t.")]
    else:
        told = [say("Ranges are 95% confidence intervals (Wilson, 1927).")]
    if design := study.source.design:
        told += design.sentences(say)
    elif study.source.weight:
        told.append(say("They allow for the weights, and otherwise take the respondents as a random sample."))
    else:
        told.append(say("They take the respondents as a random sample."))
    if study.is_split and not study.is_tested:
        told.append(
            say(
                "A search for segments also picks up luck, so each segment's expected figure is drawn towards the "
                "overall one, the more so the weaker the evidence, and its range allows for that."
            )
        )
    if study.profile:
        told.append(say("Differences in the profile are tested by t tests, with Bonferroni's adjustment."))
    return told


def _privacy(study: Study) -> list[str]:
    say, under = study.say, f"{study.evaluation.withhold:g}"
    told = say("This report holds totals, and no respondent's row.")
    if not study.evaluation.withhold:
        return [told, say("Nothing is withheld, so a very small segment may identify someone.")]
    return [told, say("Figures for groups of under {n} respondents, or that would reveal them, are left out.", n=under)]
