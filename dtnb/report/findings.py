"""The findings, in sentences. Each claims no more than its interval bears out."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dtnb.analysis import accuracy
from dtnb.analysis.evaluation import Evaluation, GroupedPredictions
from dtnb.analysis.rates import estimate
from dtnb.display import phrases
from dtnb.display.tables import parts
from dtnb.errors import Error
from dtnb.model import Stop
from dtnb.report.extremes import HIGHEST, LOWEST, extreme
from dtnb.report.study import Study

MOST_CLASSES = 6  # that get a finding of their own
MOST_QUESTIONS = 6
MOST_VALIDATED = 100_000  # cases; beyond this, ten more trees would keep the user waiting


class Finding(NamedTuple):
    """A claim, who it is about if it is about a segment, and what stands behind it."""

    claim: str
    detail: str = ""
    who: str = ""


def findings(study: Study) -> list[Finding]:
    """The whole, the tree's shape, the segments that stand out, and how well it predicts."""
    if len(study.model.arrays) == 1:
        return [_overall(study), _bare_root(study)]
    standing_out = _by_class(study) if study.is_mixed else _by_rate(study)
    return [_overall(study), _shape(study), *standing_out, *_accuracy(study)]


def _overall(study: Study) -> Finding:
    say, source = study.say, study.evaluation.by_node.source
    whole, answers = source.whole, source.target.answers
    n = phrases.count(float(whole.n))
    base = say("This rests on {n} test cases.", n=n) if study.is_tested else say("This rests on {n} cases.", n=n)
    if study.is_mixed:
        named = [
            say("“{answer}” {rate}", answer=answers[i], rate=study.number(whole.shares[i])) for i in _common(study)
        ]
        return Finding(say("Overall: {shares}.", shares=phrases.listing(named, say, MOST_CLASSES)), base)
    value, low, high = map(float, estimate(whole, study.focus))
    if study.focus is None:
        claim = say("The mean is {mean} overall.", mean=study.number(value))
    else:
        claim = say("“{answer}” makes up {rate} overall.", answer=answers[study.focus], rate=study.number(value))
    return Finding(claim, study.joined(_interval(study, low, high), base))


def _common(study: Study) -> list[int]:
    """The classes, the commonest first. Test data may have some that the tree does not know."""
    return np.argsort(-study.evaluation.by_node.source.whole.shares, kind="stable").tolist()


def _bare_root(study: Study) -> Finding:
    say = study.say
    if study.model.edited or study.model.root.stopped == Stop.NOT_GROWN:
        return Finding(say("The tree was left unsplit, so it has no segments to compare."))
    return Finding(
        say("No split was kept, so there are no segments to compare."),
        say("That does not show that groups are alike: more cases, or other questions, might tell them apart."),
    )


def _shape(study: Study) -> Finding:
    say, splits = study.say, [node.split for node in study.model.nodes if node.split]
    first, *later = (say("“{text}”", text=title) for title in dict.fromkeys(s.variable.title for s in splits))
    n, hidden = len(study.leaves), len(study.leaves) - len(study.shown)
    claim = say("The tree finds {n} segments, and splits first on {question}.", n=phrases.count(n), question=first)
    detail = [say("Each segment goes by the number of its node in the tree.")]
    if later:
        detail.insert(0, say("It goes on to use {questions}.", questions=phrases.listing(later, say, MOST_QUESTIONS)))
    if hidden:
        told = say("The figures of {n} segments are withheld, and what follows passes them over.", n=f"{hidden:,}")
        detail.append(told)
    return Finding(claim, study.joined(*detail))


def _by_rate(study: Study) -> Iterator[Finding]:
    yield from _extreme(study, study.focus, HIGHEST)
    yield from _extreme(study, study.focus, LOWEST)
    yield from _reach(study)


def _by_class(study: Study) -> Iterator[Finding]:
    for focus in _common(study)[:MOST_CLASSES]:
        if focus < len(study.model.target.levels):
            yield from _extreme(study, focus, HIGHEST)


def _extreme(study: Study, focus: int | None, sign: int) -> Iterator[Finding]:
    if not (found := extreme(study, focus, sign)):
        return
    say, key, node = study.say, "mean" if focus is None else "rate", found.node
    ranking = study.ranking(focus).frame.dropna(subset=["node", key])[::sign]
    row, others = ranking[ranking.node == node.id].iloc[0], ranking[ranking.node != node.id]
    numbered, named = say("segment {id}", id=node.id), say("segment {id} ({name})", id=node.id, name=node.name)
    facts = {
        "subject": say("The mean") if focus is None else say("“{answer}”", answer=study.model.target.answers[focus]),
        "extreme": say("highest") if sign == HIGHEST else say("lowest"),
        "segment": named if node.name else numbered,
        "value": study.number(row[key]),
    }
    if study.is_tested:
        facts["before"] = study.number(row[f"training_{key}"])
        claim = say(
            "{subject} was {extreme} in {segment} in training, at {before}; in the test data it is {value}.", **facts
        )
    else:
        claim = say("{subject} is {extreme} in {segment}, at {value}.", **facts)
    if aside := [say("small bases")] * found.is_outdone + [say("withheld segments")] * study.is_withholding:
        claim = say("{claim} ({those} aside).", claim=claim[:-1], those=say(" and ").join(aside))
    detail = study.joined(
        _interval(study, row.low, row.high),
        _against_overall(study, focus, row),
        _order(study, row, others if row.small_base else others[~others.small_base]),
        say("The base is small, so treat this as a hint.") if row.small_base else "",
        say("The segment has {share} of the cases (n={n}).", share=phrases.percent(row.share), n=phrases.count(row.n)),
    )
    yield Finding(claim, detail, phrases.rule(node, say, parts.MOST_ANSWERS))


def _against_overall(study: Study, focus: int | None, row: Any) -> str:
    say, whole = study.say, study.evaluation.by_node.source.whole
    overall = float(whole.mean if focus is None else whole.shares[focus])
    if row.low > overall:
        return say("All of that lies above the overall {value}.", value=study.number(overall))
    if row.high < overall:
        return say("All of that lies below the overall {value}.", value=study.number(overall))
    return say("The difference from the overall {value} may be chance.", value=study.number(overall))


def _order(study: Study, row: Any, others: pd.DataFrame) -> str:
    say, close = study.say, others.node[~((others.high < row.low) | (others.low > row.high))]
    ids = phrases.listing([f"{node:.0f}" for node in close], say, 4)
    if len(close) > 1:
        return say("The interval overlaps those of segments {ids}, so their order is uncertain.", ids=ids)
    return say("The interval overlaps that of segment {id}, so their order is uncertain.", id=ids) if ids else ""


def _reach(study: Study) -> Iterator[Finding]:
    """What the leading segments that were above the overall figure in training hold together."""
    say, whole, focus, ranking = study.say, study.model.root.sums, study.focus, study.ranking(study.focus).frame
    key, overall = ("mean", whole.mean) if focus is None else ("rate", whole.shares[focus])
    above = ranking[(ranking.node.notna() & (ranking.get(f"training_{key}", ranking[key]) > overall)).cummin()]
    if len(above) < 2 or np.isnan((row := above.iloc[-1]).cumulative_gain):
        return
    facts = {
        "n": len(above),
        "share": phrases.percent(row.cumulative_share),
        "gain": phrases.percent(row.cumulative_gain),
    }
    if focus is None:
        claim = say("The top {n} segments have {share} of the cases and {gain} of the total.", **facts)
    else:
        answer = study.model.target.answers[focus]
        claim = say(
            "The top {n} segments have {share} of the cases and {gain} of all “{answer}”.", answer=answer, **facts
        )
    together = say("Taken together they stand at {value}.", value=study.number(row[f"cumulative_{key}"]))
    yield Finding(claim, study.joined(together, _interval(study, row.cumulative_low, row.cumulative_high)))


def _accuracy(study: Study) -> Iterator[Finding]:
    say, validated = study.say, _validated(study)
    if not (grouped := validated or study.judged):
        return
    if validated:
        where, caveat = (
            say("In cross-validation"),
            say("Each case is judged by a tree that was grown and pruned without it."),
        )
    elif study.is_tested:
        where, caveat = say("On the test data"), ""
    else:
        where, caveat = say("On the cases that it was grown on"), say("Expect it to do less well on new cases.")
    claim, *detail = (_error if study.focus is None else _hits)(study, grouped, where)
    detail += [say("The cases of withheld segments are left out.")] * (study.is_withholding and not validated)
    yield Finding(claim, study.joined(*detail, caveat))


def _validated(study: Study) -> GroupedPredictions | None:
    """The cross-validated cases, if there is no test data and the tree can be grown again."""
    if study.is_tested or study.model.root.sums.n > MOST_VALIDATED:
        return None
    try:
        return Evaluation(study.evaluation.fit, cv=True).by_forecast
    except Error:  # it was shaped by hand, or its rows are out of reach
        return None


def _hits(study: Study, grouped: GroupedPredictions, where: str) -> list[str]:
    say, model = study.say, study.model
    right, low, high = map(float, estimate(accuracy.right_and_wrong(accuracy.confusion(model, grouped))[-1], 0))
    commonest = int(model.root.sums.shares.argmax())
    plain, answer = float(grouped.source.whole.shares[commonest]), model.target.answers[commonest]
    told = [
        say("{where}, the tree predicts {share} of cases rightly.", where=where, share=phrases.percent(right)),
        say("The 95% interval is {low} to {high}.", low=phrases.percent(low), high=phrases.percent(high)),
        say("Always predicting “{answer}” would get {share} right.", answer=answer, share=phrases.percent(plain)),
    ]
    if model.priors_and_costs.priors is not None or model.priors_and_costs.costs is not None:
        return [*told, say("A tree with priors or costs does not aim to be right most often.")]
    return told + [say("So the tree is not shown to predict single cases any better.")] * (low <= plain)


def _error(study: Study, grouped: GroupedPredictions, where: str) -> list[str]:
    say, risk, plain = study.say, accuracy.risk(study.model, grouped), accuracy.risk_of_root(study.model, grouped)
    error, low, high, without = np.sqrt(np.maximum([risk.estimate, risk.low, risk.high, plain], 0))
    told = [
        say("{where}, the tree's root mean squared error is {error}.", where=where, error=study.number(error)),
        _interval(study, low, high),
        say("Always predicting the overall mean would give {error}.", error=study.number(without)),
    ]
    return told + [say("So the tree is not shown to predict single cases any better.")] * (not high < without)


def _interval(study: Study, low: float, high: float) -> str:
    if np.isnan(low):
        return ""
    return study.say("The 95% interval is {low} to {high}.", low=study.number(low), high=study.number(high))
