"""The parts of a report, and their order."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from dtnb.display.tables import Table, TableColumn
from dtnb.display.tables.grid import Grid
from dtnb.display.tables.growth import importance_table
from dtnb.display.tables.profile import SHARE, Profile
from dtnb.report import exhibits, findings, method, portraits, tables
from dtnb.report.accuracy import accuracy
from dtnb.report.changes import changes
from dtnb.report.content import Content, Finding, Part
from dtnb.report.drivers import drivers
from dtnb.report.study import Study


class Section(NamedTuple):
    """A part, the table that it shows, and the finding that it adds to the summary."""

    part: Part
    table: Table | Profile | None = None
    finding: Finding | None = None
    is_shown: bool = True


def compose(study: Study, title: str | None) -> tuple[Content, dict[str, Table | Profile]]:
    """All that the report says, and its tables by name."""
    say, target, sections = study.say, study.model.target, list(_sections(study))
    found = [findings.overall(study), *findings.extremes(study), *(one.finding for one in sections if one.finding)]
    content = Content(
        title=target.title if title is None else str(title),
        facts=[study.base()] if title is None else [target.title, study.base()],
        findings=found,
        caution=method.caution(study),
        parts=[section.part for section in sections if section.is_shown],
        topics=method.topics(study),
        method=method.paragraphs(study),
        references=method.references(study),
        say=say,
    )
    return content, {section.part.name: section.table for section in sections if section.table}


def _sections(study: Study) -> Iterator[Section]:
    """From what a client asks first to what only an analyst reads."""
    if not study.is_split:
        yield _whole(study)
        return
    answers = [_answers(study)] if study.segments and len(study.model.target.levels) > 2 else []
    yield from [*answers, _segments(study)] if study.is_mixed else [_segments(study), *answers]
    if study.is_tested and study.segments:
        finding, table, chart = changes(study)
        yield _tabled(Part(study.say("What changed"), finding.claim, finding.detail, chart=chart), table, finding)
    yield _tree(study)
    yield from _people(study)
    if study.segments and study.gains.cumulative_gain.notna().all():
        yield _gains(study)._replace(is_shown=study.has_total)
    if driven := drivers(study):
        finding, table, chart = driven
        part = Part(study.say("Key drivers"), finding.claim, finding.detail, chart=chart, is_chart_enough=True)
        yield _tabled(part, table, finding)
    if judged := accuracy(study):
        finding, table = judged
        yield _tabled(Part(study.say("Accuracy"), finding.claim, finding.detail), table, finding)
    if not study.evaluation.hidden.any():  # a split's improvement would give a withheld child away
        yield _importance(study)._replace(is_shown=driven is None)  # a reader gets one ranking of the questions
    rules = Part(study.say("Rules"), study.say("These rules give anyone's segment."), is_technical=True)
    yield _tabled(rules, tables.rules(study))


def _tabled(part: Part, table: Table, finding: Finding | None = None) -> Section:
    return Section(replace(part, grid=Grid.of(table)), table, finding)


def _whole(study: Study) -> Section:
    chart = None if study.focus is None else exhibits.distribution(study)
    part = Part(study.say("Segments"), findings.overall(study).claim, chart=chart)
    return _tabled(part, tables.segments(study), findings.shape(study))


def _segments(study: Study) -> Section:
    say, rows = study.say, study.gains[: len(study.segments)].dropna(subset="value")
    sound = rows if rows.small_base.sum() > len(rows) - 2 else rows[~rows.small_base]
    facts = {"low": study.number(sound.value.min()), "high": study.number(sound.value.max())}
    facts["among"] = say("the segments") if len(sound) == len(rows) else say("the larger segments")
    if len(rows) < 2:
        headline = say("The segments.")
    elif study.focus is None:
        headline = say("Across {among}, the average runs from {low} to {high}.", **facts)
    else:
        answer = study.answer(study.focus)
        headline = say("Across {among}, the share of {answer} runs from {low} to {high}.", answer=answer, **facts)
    chart = exhibits.rates(study) if len(rows) else None
    return _tabled(Part(say("Segments"), headline, chart=chart), tables.segments(study))


def _answers(study: Study) -> Section:
    say, is_asked_for = study.say, study.shows_all_answers
    headline = say("Each segment has its own mix of answers to {question}.", question=study.question)
    chart = exhibits.answers(study) if is_asked_for else None
    part = Part(say("Answers"), headline, chart=chart, is_technical=not is_asked_for, is_chart_enough=True)
    return _tabled(part, tables.answers(study))


def _tree(study: Study) -> Section:
    shape = findings.shape(study)
    return Section(Part(study.say("The tree"), shape.claim, shape.detail, diagram=exhibits.diagram(study)), None, shape)


def _people(study: Study) -> Iterator[Section]:
    say = study.say
    if drawn := list(portraits.portraits(study)):
        yield Section(Part(say("Who they are"), say("Here are the segments one by one."), portraits=drawn))
    if profile := study.profile:
        grid = replace(profile.grid, subtitle=study.base())
        yield Section(Part(say("Profile"), findings.differences(study, profile), grid=grid), profile)


def _gains(study: Study) -> Section:
    say, reach = study.say, None if study.is_mixed else findings.reach(study)
    chart = exhibits.gains(study)
    how = say("The further the line lies above the diagonal, the more there is to gain by starting at the top.")
    headline, text = (reach.claim, say.joined(reach.detail, how)) if reach else (chart.title + say("."), how)
    part = Part(say("Gains"), headline, text, chart=chart, is_technical=reach is None, is_chart_enough=True)
    return _tabled(part, tables.gains(study), reach)


def _importance(study: Study) -> Section:
    say, table = study.say, importance_table(study.model, study.say)
    columns = [TableColumn("label", say("Question")), TableColumn("share", say("Share of the work"), SHARE, bar=1)]
    subtitle = study.base(study.trained)
    part = Part(say("Importance"), say("How much each question does to divide the segments."), is_technical=True)
    return _tabled(part, replace(table, subtitle=subtitle, columns=columns, notes=[], charts={}))
