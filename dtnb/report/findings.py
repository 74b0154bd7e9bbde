"""The findings, in a client's words. Each claims no more than its interval bears out."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from dtnb.analysis.expected import could_be_chance
from dtnb.analysis.importance import share_held
from dtnb.analysis.profile import strongest
from dtnb.analysis.rates import SMALL_BASE, Focus, estimate
from dtnb.display.tables.profile import Profile
from dtnb.model import Stop
from dtnb.report import portraits
from dtnb.report.content import Finding
from dtnb.report.study import Study
from dtnb.survey.infer.wording import is_non_answer
from dtnb.text.formats import count, percent, text_width

MOST_CLASSES = 5  # that get a finding of their own
LEAST_LIFT = 1.1  # of the leading segments together, to be worth telling
NOTICEABLE_GAIN = 0.02
HIGHEST, LOWEST = 1, -1


def overall(study: Study) -> Finding:
    """The figure for everyone, and whom it counts."""
    say, whole, question = study.say, study.source.whole, study.question
    base = [study.base() + say("."), *_left_out(study)]
    if study.is_mixed:
        answers, common = study.source.target.answers, _commonest_first(study)
        shares = [
            say("{rate} {answer}", answer=study.quoted(answers[i]), rate=percent(whole.shares[i])) for i in common
        ]
        claim = say("On {question}, the answers are {shares}.", question=question, shares=study.listed(shares))
        return Finding(claim, say.joined(*base), figure=percent(whole.shares[common[0]]))
    value, low, high = (study.number(float(end)) for end in estimate(whole, study.focus))
    if study.focus is None:
        claim = say("The average for {question} is {value}.", question=question, value=value)
        ends = [say("{code} is {label}", code=code, label=study.quoted(text)) for code, text in study.model.target.ends]
        base.insert(0, say("On this scale, {ends}.", ends=study.listed(ends)) if ends else "")
    else:
        answer = study.answer(study.focus)
        claim = say("Overall, {value} answer {answer} to {question}.", value=value, answer=answer, question=question)
    margin = say("The true figure is likely to lie between {low} and {high}.", low=low, high=high)
    return Finding(claim, say.joined(*base, margin if low != high else ""), figure=value)


def _left_out(study: Study) -> list[str]:
    n = study.source.left_out.get("target")
    return [study.say("Another {n} were not asked, or gave no usable answer.", n=count(n))] if n else []


def _commonest_first(study: Study) -> list[int]:
    """The classes' positions. Other data may have some that the tree does not know."""
    return np.argsort(-study.source.whole.shares, kind="stable").tolist()


def shape(study: Study) -> Finding:
    """How many segments there are, and which questions make them."""
    say, model = study.say, study.model
    if not study.is_split:
        return _unsplit(study)
    split = [node for node in model.nodes if node.split]
    first, *later = dict.fromkeys(study.quoted(node.split.variable.title) for node in split if node.split)
    n, doubtful = count(_all_segments(study)), could_be_chance(model)
    doubtful[model.arrays.parent[study.evaluation.hidden]] = False  # it would tell of a withheld branch
    claim = say("Respondents fall into {n} segments, divided first by {question}.", n=n, question=first)
    detail = [say("They are then divided by {questions}.", questions=study.listed(later, 4)) if later else ""]
    if doubtful[0]:
        claim = say("Respondents fall into {n} segments, but these could be chance: take them as ideas to test.", n=n)
        detail = [say("They are divided by {questions}.", questions=study.listed([first, *later], 4))]
    elif any(doubtful[node.position] for node in split):
        detail.append(say("Some of the finer divisions could be chance."))
    if (held := share_held(model)) and not study.is_withholding:
        detail.append(say("The segments hold {share} of what all the questions can explain.", share=percent(held)))
    if study.is_withholding:
        hidden = count(_all_segments(study) - len(study.segments))
        detail.append(say("To protect respondents, the figures of {n} of them are withheld.", n=hidden))
    return Finding(claim, say.joined(*detail), figure=n)


def _all_segments(study: Study) -> int:
    model = study.model
    return int(np.count_nonzero(model.by_segment(model.arrays.sums.n + study.evaluation.by_node.cases.n)))


def _unsplit(study: Study) -> Finding:
    say = study.say
    if study.model.edited or study.model.root.stopped == Stop.NOT_GROWN or len(study.model.arrays) > 1:
        return Finding(say("Respondents were left as one group, so there are no segments to compare."))
    return Finding(
        say("No question divides respondents into segments that reliably differ."),
        say("That does not show that groups are alike: more cases, or other questions, might tell them apart."),
    )


def extremes(study: Study) -> Iterator[Finding]:
    """The highest and the lowest segment or, of several classes, the highest for each."""
    if not study.is_split or not study.segments:
        return
    target = study.model.target
    if study.gains.small_base[: len(study.segments)].all():
        claim = study.say("Every segment has under {n} respondents, too few to single any out.", n=SMALL_BASE)
        yield Finding(claim)
    elif study.is_mixed:
        known = [
            i for i in _commonest_first(study) if i < len(target.steps) and not is_non_answer(str(target.answers[i]))
        ]
        yield from _once_each(study, [(Focus.of(target, [answer]), HIGHEST) for answer in known[:MOST_CLASSES]])
    else:
        yield from _once_each(study, [(study.focus, HIGHEST), (study.focus, LOWEST)])


def _once_each(study: Study, aims: list[tuple[Focus | None, int]]) -> Iterator[Finding]:
    told = set()
    for focus, sign in aims:
        if (row := _furthest(study, focus, sign)) is not None and row.node not in told:
            told.add(row.node)
            yield _extreme(study, focus, sign, row)


def _furthest(study: Study, focus: Focus | None, sign: int) -> Any:
    """A row of the gains, or None. The training data alone picks it, so that its figure in other data is a fair one."""
    rows, trained = study.gains_of(focus).dropna(subset=["node", "value"]), study.value_of(study.model.root.sums, focus)
    is_beyond = sign * (rows.before - trained) > 1e-12 * abs(trained)
    beyond = rows[is_beyond & ~rows.small_base & (study.is_tested | (sign * rows.value > sign * trained))]
    return None if beyond.empty else beyond.loc[(sign * beyond.before).idxmax()]


def _extreme(study: Study, focus: Focus | None, sign: int, row: Any) -> Finding:
    say, rows = study.say, study.gains_of(focus).dropna(subset=["node", "value"])
    segment, everyone = study.segments[int(row.node)], study.value_of(study.source.whole, focus)
    subject, who = study.introduced(segment)
    further = rows[sign * rows.value > sign * row.value + 1e-12 * abs(row.value)]
    facts = {"segment": subject, "value": study.number(row.value), "overall": study.number(everyone)}
    if study.is_tested and (not further.small_base.all() or sign * row.value <= sign * everyone):
        claim = say(
            "{segment} had {rank} ({before}), but in the new data stands at {value}, against {overall} overall.",
            rank=_rank(study, focus, sign),
            before=study.number(row.before),
            **facts,
        )
    else:
        claim = _claim(study, focus, sign, is_clear=not row.low <= everyone <= row.high, facts=facts)
    detail = [
        say("They are {share} of respondents.", share=percent(row.share)),
        portraits.expectation(study, row) if study.is_corrected(row) else "",
        portraits.stands_out(study, segment),
        _rivals(study, row, rows[~rows.small_base]),
        *_passed_over(study, further),
    ]
    return Finding(claim, say.joined(*detail), who, study.number(row.value))


def _rank(study: Study, focus: Focus | None, sign: int) -> str:
    say = study.say
    if focus is None:
        return say("the highest average") if sign == HIGHEST else say("the lowest average")
    if sign == HIGHEST:
        return say("the highest share of {answer}", answer=study.answer(focus))
    return say("the lowest share of {answer}", answer=study.answer(focus))


def _claim(study: Study, focus: Focus | None, sign: int, is_clear: bool, facts: dict[str, str]) -> str:
    say, rank = study.say, _rank(study, focus, sign)
    if not is_clear:
        return say("{segment} has {rank}, at {value} against {overall}, but that could be chance.", rank=rank, **facts)
    if focus is None:
        return say("{segment} has {rank}: {value}, against {overall} overall.", rank=rank, **facts)
    facts = {"answer": study.answer(focus), **facts}
    if sign == HIGHEST:
        return say("{segment} is the most likely to answer {answer}: {value}, against {overall} overall.", **facts)
    return say("{segment} is the least likely to answer {answer}: {value}, against {overall} overall.", **facts)


def _rivals(study: Study, row: Any, sound: pd.DataFrame) -> str:
    """The segments whose figure lies within this one's interval, or the other way round."""
    say, others = study.say, sound[sound.node != row.node]
    is_close = others.expected.between(row.low, row.high) | (
        (others.low <= row.expected) & (row.expected <= others.high)
    )
    if (close := others.node[is_close]).empty:
        return ""
    if len(close) == 1:
        return say("Segment {tag} is too close to rank apart from it.", tag=study.tags(close))
    return say("Segments {tags} are too close to rank apart from it.", tags=study.tags(close))


def _passed_over(study: Study, further: pd.DataFrame) -> Iterator[str]:
    """Why the segments whose figures go further still are not the finding."""
    say, small, lucky = study.say, further.node[further.small_base], further.node[~further.small_base]
    if len(lucky) and not study.is_tested:
        yield say("Further out in this sample, but on weaker evidence: {tags}.", tags=study.tags(lucky))
    if len(small):
        yield say("Left aside as too small to rely on: {tags}.", tags=study.tags(small))
    if study.is_withholding:
        yield say("Withheld segments are left aside.")


def reach(study: Study) -> Finding | None:
    """What the leading segments, those that were above the overall figure in training, hold together."""
    say, rows, trained = study.say, study.gains, study.value_of(study.model.root.sums, study.focus)
    above = rows[(rows.node.notna() & (rows.before > trained)).cummin()]
    if above.empty or not study.has_total or rows.small_base[above.index].all():
        return None
    row = above.iloc[-1]
    if not (row.cumulative_low > study.overall and row.cumulative_lift >= LEAST_LIFT):
        return None
    facts = {"share": percent(row.cumulative_share), "gain": percent(row.cumulative_observed_gain)}
    facts["top"] = say("Segment A is") if len(above) == 1 else say("The top {n} segments are", n=len(above))
    if study.focus is None:
        claim = say("{top} {share} of respondents, but {gain} of the total.", **facts)
    else:
        answer = study.answer(study.focus)
        claim = say("{top} {share} of respondents, but {gain} of all who answer {answer}.", answer=answer, **facts)
    together = say(
        "Together, expect them to stand at {value}, against {overall} overall.",
        value=study.number(row.cumulative_expected),
        overall=study.number(study.overall),
    )
    is_flattered = row.cumulative_observed_gain - row.cumulative_gain >= NOTICEABLE_GAIN
    expected = say("Beyond this sample, expect that to be about {gain}.", gain=percent(row.cumulative_gain))
    detail = say.joined(expected if is_flattered else "", together if len(above) > 1 else "")
    return Finding(claim, detail, figure=facts["gain"])


def differences(study: Study, profile: Profile) -> str:
    """The questions, other than those that define the segments, on which they clearly differ most."""
    say, model, banner = study.say, study.model, profile.banner
    defining = {model.predictors[used].name for used in model.arrays.used}
    clear = [banner.crosstabs[i] for i in np.unique(banner.question[banner.is_above.any(axis=(1, 2))])]
    if not (others := strongest([one for one in clear if one.variable.name not in defining], 2)):
        return say("Here is how the segments compare on other questions.")
    titles = [study.quoted(one.variable.title) for one in others]
    named = study.listed(titles) if sum(map(text_width, titles)) < 100 else titles[0]
    return say("Beyond what defines them, the segments differ most on {questions}.", questions=named)
