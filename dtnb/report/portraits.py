"""Each segment in turn: who is in it, its size and rate, and what else sets it apart."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from dtnb.analysis.profile_questions import is_tick_box
from dtnb.display import phrases
from dtnb.display.tables.grid import Cell, Grid, Heading, Row
from dtnb.display.tables.profile import FULL_HEAT, MOST_SEGMENTS
from dtnb.display.tables.profile_segments import Segment
from dtnb.report import exhibits
from dtnb.report.content import Bars, Finding, Label, Portrait, Series
from dtnb.report.study import Study
from dtnb.text.formats import count, percent, shortened

MOST_TRAITS = 4
LEAST_LEANING = 0.1  # standard deviations from the overall figure, for a trait to be worth a line
UNSURE = "†"


class Trait(NamedTuple):
    """An answer that a segment gives more than others do, or a mean that differs."""

    text: str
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
        answer, colour = study.quoted(label), exhibits.class_colours(study)[leaning]
        chart = exhibits.stacked(study, labels, np.array([shares, whole]))
    else:
        value, overall, label, colour = row.value, study.overall, study.subject, exhibits.colour(study, row.value)
        answer = "" if study.focus is None else study.answer(study.focus)
        both = Series(label, [value, overall], [study.number(value), study.number(overall)], [colour, "neutral"])
        chart = Bars(study.topic, labels, [both], study.format.excel)
        facts.append(expectation(study, row))
    figures = {"segment": subject, "value": study.number(value), "overall": study.number(overall)}
    if answer:
        claim = say("{segment}: {value} answer {answer}, against {overall} overall.", answer=answer, **figures)
    else:
        claim = say("{segment}: an average of {value}, against {overall} overall.", **figures)
    if row.small_base:
        facts.append(say("Too few to rely on: take this as a hint."))
    detail = say.joined(say("They are {text}", text=facts[0]), *facts[1:], stands_out(study, segment, MOST_TRAITS))
    finding = Finding(claim, detail, who and who + say("."), figures["value"])
    return Portrait(
        segment.tag,
        segment.name,
        segment.rules,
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
    if value == study.number(row.value):
        return study.say("The true figure is likely to lie between {low} and {high}.", low=low, high=high)
    return study.say("Beyond this sample, expect about {value} ({low} to {high}).", value=value, low=low, high=high)


def stands_out(study: Study, segment: Segment, most: int = 1) -> str:
    """A sentence on the traits that are more than chance."""
    say = study.say
    sure = [
        say("{trait} ({value}, against {overall})", trait=study.quoted(one.text), value=one.value, overall=one.overall)
        for one in _traits(study, segment)[:most]
        if one.is_sure
    ]
    return say("They also stand out on {traits}.", traits=study.listed(sure)) if sure else ""


def _traits(study: Study, segment: Segment) -> list[Trait]:
    """The most telling row of each question that is not in the segment's own rule, the sure ones first."""
    profile, say = study.profile, study.say
    if profile is None or segment.id not in (ids := [one.id for one in profile.segments]):
        return []
    banner, column = profile.banner, ids.index(segment.id)
    taken = {name for leaf in segment.leaves for name in study.model.nodes[leaf].rule}
    leanings, is_sure = banner.leanings[:, column], banner.stands_out[:, column]
    traits = []
    for row in np.lexsort([-abs(leanings), ~is_sure]):
        variable, answer, shown = profile.lines[row]
        is_telling = (abs(leanings[row]) if answer is None else leanings[row]) >= LEAST_LEANING
        if is_telling and variable.name not in taken and not banner.is_small[row, column]:
            taken.add(variable.name)
            is_ticked = is_tick_box(variable) and answer == variable.answers[1]
            given = say("Average") if answer is None else shortened(str(answer), 70)
            text = variable.title if is_ticked else phrases.asked(variable, given, say)
            values = map(shown.write, (banner.values[row, column], banner.overall[row]))
            traits.append(Trait(text, *values, float(leanings[row]), bool(is_sure[row])))
    return traits[:MOST_TRAITS]


def _grid(study: Study, segment: Segment) -> Grid:
    say, traits, rows = study.say, _traits(study, segment), []
    for trait in traits:
        heat = round(float(np.clip(trait.leaning / FULL_HEAT, -1, 1)), 2)
        value = Cell(trait.value, heat=heat) if trait.is_sure else Cell(UNSURE + trait.value)
        rows.append(Row([Cell(shortened(trait.text, 150)), value, Cell(trait.overall)]))
    headings = [Heading(say("What else sets them apart"), is_figure=False), Heading(say("Them")), Heading(say("All"))]
    notes = [study.base() + say(".")]
    if not all(trait.is_sure for trait in traits):
        notes.append(unsure_note(study))
    return Grid("", "", headings, rows, notes, say.lang)


def unsure_note(study: Study) -> str:
    """What the dagger means."""
    return study.say("{flag} This difference could be chance.", flag=UNSURE)
