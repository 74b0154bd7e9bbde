"""Each segment in turn: who is in it, its size and rate, and what else sets it apart."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from dtnb.analysis.profile_questions import is_demographic, is_tick_box
from dtnb.display import phrases
from dtnb.display.tables.grid import Cell, Grid, Heading, Row
from dtnb.display.tables.profile import FULL_HEAT, MOST_SEGMENTS, Line
from dtnb.display.tables.profile_segments import Segment
from dtnb.report import exhibits
from dtnb.report.content import Bars, Finding, Label, Portrait, Series
from dtnb.report.study import Study
from dtnb.text.formats import count, percent, shortened, text_width

MOST_TRAITS = 4
LONGEST_TRAIT = 140  # characters, in a sentence
LEAST_ANSWERED = 0.75  # of a segment; a question that fewer answered does not describe it
LEAST_SHARE = 0.1  # of a segment, for an answer to describe it
LEAST_LEANING = 0.15  # standard deviations from the overall figure, for a trait to be worth a line


class Trait(NamedTuple):
    """An answer that a segment gives more than others do, or a mean that differs."""

    text: str
    sentence: str
    value: str
    overall: str
    leaning: float
    is_sure: bool


def portraits(study: Study) -> Iterator[Portrait]:
    """Of a large tree, only the largest segments."""
    rows = study.gains[: len(study.segments)]
    for place, row in rows[rows.n > 0].nlargest(MOST_SEGMENTS, "n").sort_index().iterrows():
        yield _portrait(study, study.segments[int(row.node)], row, place)


def _portrait(study: Study, segment: Segment, row: Any, place: Any) -> Portrait:
    say, (subject, who) = study.say, study.introduced(segment)
    facts = [say("{share} of respondents ({n} people).", share=percent(row.share), n=count(row.n))]
    labels = [Label(say("This segment")), Label(say("Everyone"))]
    if study.is_mixed:
        shares, whole = study.cases.shares[place], study.source.whole.shares
        leaning = int(np.argmax(shares - whole))
        value, overall, label = shares[leaning], whole[leaning], str(study.source.target.answers[leaning])
        answer, colour = study.quoted(label), "below"
        chart = exhibits.stacked(study, labels, np.array([shares, whole]))
    else:
        value, overall, label, colour = row.value, study.overall, study.subject, exhibits.colour(study, row.value)
        answer = "" if study.focus is None else study.answer(study.focus)
        both = Series(label, [value, overall], [study.number(value), study.number(overall)], [colour, "neutral"])
        chart = Bars(study.topic, labels, [both], study.format.excel)
        facts.append(expectation(study, row))
    figures = {"segment": subject, "value": study.number(value), "overall": study.number(overall)}
    if row.small_base:
        claim = say("{segment} has too few people to rely on.", segment=subject)
    elif answer:
        claim = say("{segment}: {value} answer {answer}, against {overall} overall.", answer=answer, **figures)
    else:
        claim = say("{segment}: an average of {value}, against {overall} overall.", **figures)
    if row.small_base:
        facts.append(say("Take its {value} as a hint.", value=figures["value"]))
    detail = say.joined(say("They are {text}", text=facts[0]), *facts[1:], stands_out(study, segment, 2))
    finding = Finding(claim, detail, who and say("Who they are: {who}.", who=who), figures["value"])
    return Portrait(
        segment.tag,
        segment.name,
        segment.rules,
        segment.brief_rules,
        finding,
        label,
        [*filter(None, facts)],
        colour,
        chart,
        _grid(study, segment),
    )


def expectation(study: Study, row: Any) -> str:
    """What a row of the gains lets one expect beyond the sample."""
    if np.isnan(row.low):
        return ""
    value, low, high = map(study.number, (row.expected, row.low, row.high))
    if not study.is_corrected(row):
        return study.say("The true figure is likely to lie between {low} and {high}.", low=low, high=high)
    return study.say("Beyond this sample, expect about {value} ({low} to {high}).", value=value, low=low, high=high)


def stands_out(study: Study, segment: Segment, most: int = 1) -> str:
    """Sentences on the traits that are more than chance, and can be put briefly."""
    told = [
        one.sentence for one in _traits(study, segment) if one.is_sure and text_width(one.sentence) <= LONGEST_TRAIT
    ]
    return study.say.joined(*told[:most])


def _traits(study: Study, segment: Segment) -> list[Trait]:
    """The most telling row of each question outside the segment's rule. The sure come first, led by the basic."""
    profile = study.profile
    if profile is None or segment.id not in (ids := [one.id for one in profile.segments]):
        return []
    banner, column = profile.banner, ids.index(segment.id)
    taken = {name for leaf in segment.leaves for name in study.model.nodes[leaf].rule}
    values, leanings, is_sure = banner.values[:, column], banner.leanings[:, column], banner.stands_out[:, column]
    is_mean = np.array([line.answer is None for line in profile.lines])
    is_telling = np.where(is_mean, abs(leanings), np.where(values >= LEAST_SHARE, leanings, 0)) >= LEAST_LEANING
    is_telling &= ~banner.is_small[:, column] & (banner.n[:, column] >= LEAST_ANSWERED * profile.sizes[segment.id])
    is_basic, traits = np.array([is_demographic(line.variable) for line in profile.lines]), []
    for row in np.lexsort([-abs(leanings), ~is_basic, ~is_sure]):
        line = profile.lines[row]
        if is_telling[row] and line.variable.name not in taken:
            taken.add(line.variable.name)
            value, overall = map(line.format.write, (values[row], banner.overall[row]))
            traits.append(Trait(*_worded(study, line, value, overall), value, overall, leanings[row], is_sure[row]))
    return traits[:MOST_TRAITS]


def _worded(study: Study, line: Line, value: str, overall: str) -> tuple[str, str]:
    """A trait as a row's label, and as a sentence."""
    say, (variable, answer, _) = study.say, line
    facts = {"question": study.quoted(variable.title), "value": value, "overall": overall}
    if answer is None:
        sentence = say("Their average for {question} is {value}, against {overall} overall.", **facts)
        return phrases.asked(variable, line.words(say), say), sentence
    if is_tick_box(variable) and answer == variable.answers[1]:
        return variable.title, say("Of them, {value} pick {question}, against {overall} overall.", **facts)
    facts["answer"] = study.quoted(line.words(say))
    sentence = say("Of them, {value} answer {answer} to {question}, against {overall} overall.", **facts)
    return phrases.asked(variable, shortened(line.words(say), 70), say), sentence


def _grid(study: Study, segment: Segment) -> Grid:
    say, rows = study.say, []
    for trait in _traits(study, segment):
        heat = round(float(np.clip(trait.leaning / FULL_HEAT, -1, 1)), 2) if trait.is_sure else 0
        rows.append(Row([Cell(shortened(trait.text, 170)), Cell(trait.value, heat=heat), Cell(trait.overall)]))
    headings = [Heading(say("Where else they differ"), is_figure=False), Heading(say("Them")), Heading(say("All"))]
    tints = say("Tinted differences are more than chance.")
    return Grid("", "", headings, rows, [study.base() + say("."), tints if rows else ""], say.lang)
