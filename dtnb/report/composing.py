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
from dtnb.report.study import Study


class Section(NamedTuple):
    """A part, the table that it shows, and the finding that it adds to the summary."""

    part: Part
    table: Table | Profile | None = None
    finding: Finding | None = None


def compose(study: Study, title: str | None) -> tuple[Content, dict[str, Table | Profile]]:
    """All that the report says, and its tables by name."""
    say, target, sections = study.say, study.model.target, list(_sections(study))
    found = [findings.overall(study), *findings.extremes(study), *(one.finding for one in sections if one.finding)]
    content = Content(
        title=target.title if title is None else str(title),
        facts=[study.base()] if title is None else [target.title, study.base()],
        findings=found,
        caution=method.caution(study),
        parts=[section.part for section in sections],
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
    has_answers = bool(study.segments) and len(study.model.target.levels) > 2
    has_gains = bool(study.segments) and study.gains.cumulative_gain.notna().all()
    yield _answers(study) if study.is_mixed and has_answers else _segments(study)
    if study.is_tested and study.segments:
        finding, table, chart = changes(study)
        yield _tabled(Part(study.say("What changed"), finding.claim, finding.detail, chart=chart), table, finding)
    yield _tree(study)
    yield from _people(study)
    if has_answers:
        yield _segments(study) if study.is_mixed else _answers(study)
    if has_gains:
        yield _gains(study)
    if judged := accuracy(study):
        finding, table = judged
        yield _tabled(Part(study.say("Accuracy"), finding.claim, finding.detail), table, finding)
    if not study.evaluation.hidden.any():  # a split's improvement would give a withheld child away
        yield _importance(study)
    rules = Part(study.say("Rules"), study.say("How to tell anyone's segment."), is_technical=True)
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
    chart = exhibits.rates(study) if len(rows) and not study.is_mixed else None
    return _tabled(Part(say("Segments"), headline, chart=chart, is_technical=study.is_mixed), tables.segments(study))


def _answers(study: Study) -> Section:
    headline = study.say("How each segment answers {question}.", question=study.quoted(study.model.target.title))
    return _tabled(Part(study.say("Answers"), headline, chart=exhibits.answers(study)), tables.answers(study))


def _tree(study: Study) -> Section:
    shape = findings.shape(study)
    return Section(Part(study.say("The tree"), shape.claim, shape.detail, diagram=exhibits.diagram(study)), None, shape)


def _people(study: Study) -> Iterator[Section]:
    say = study.say
    if drawn := list(portraits.portraits(study)):
        yield Section(Part(say("Who they are"), say("A closer look at each segment."), portraits=drawn))
    if profile := study.profile:
        grid = replace(profile.grid, subtitle=study.base())
        yield Section(Part(say("Profile"), say("How the segments compare on other questions."), grid=grid), profile)


def _gains(study: Study) -> Section:
    say, reach = study.say, None if study.is_mixed else findings.reach(study)
    chart = exhibits.gains(study)
    how = say("The further the line lies above the diagonal, the more there is to gain by starting at the top.")
    headline, text = (reach.claim, say.joined(reach.detail, how)) if reach else (chart.title + say("."), how)
    part = Part(say("Gains"), headline, text, chart=chart, is_technical=reach is None)
    return _tabled(part, tables.gains(study), reach)


def _importance(study: Study) -> Section:
    say, table = study.say, importance_table(study.model, study.say)
    columns = [TableColumn("label", say("Question")), TableColumn("share", say("Share of the work"), SHARE, bar=1)]
    subtitle = study.base(study.trained)
    part = Part(say("Importance"), say("How much each question does to divide the segments."), is_technical=True)
    return _tabled(part, replace(table, subtitle=subtitle, columns=columns, notes=[], charts={}))
