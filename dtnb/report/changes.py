"""What changed between the data that a tree was grown on and a later wave."""

from typing import Any

import pandas as pd

from dtnb.analysis.drift import drift_of
from dtnb.display.tables import Table, TableColumn
from dtnb.display.tables.profile import MOST_SEGMENTS, SHARE
from dtnb.report import exhibits, tables
from dtnb.report.content import Bars, Finding, Series
from dtnb.report.study import Study
from dtnb.text.formats import count


def changes(study: Study) -> tuple[Finding, Table, Bars]:
    """Each segment's size and rate, then and now. Only what is more than chance is called a change."""
    found = drift_of(study.model, study.evaluation.by_node.cases, study.focus)
    rows = study.gains[: len(study.segments)][["node", "name", "share", "value", "small_base"]]
    frame = tables.named(study, rows.join(found.frame.set_index("segment").drop(columns="share"), on="node"))
    frame["verdict"] = [_verdict(study, row) for row in frame.itertuples()]
    return _finding(study, found.overall, frame), _table(study, found.overall, frame), _chart(study, frame)


def _verdict(study: Study, row: Any) -> str:
    say, told = study.say, []
    if row.rate_drifted:
        told.append(say("Rose") if row.rate_change > 0 else say("Fell"))
    if row.share_drifted:
        told.append(say("Grew") if row.share_change > 0 else say("Shrank"))
    return say(", ").join(told)


def _finding(study: Study, overall: Any, frame: pd.DataFrame) -> Finding:
    say = study.say
    facts = {"then": study.number(overall.rate_before), "now": study.number(overall.rate)}
    if study.focus is None:
        facts["subject"] = say("The average")
    else:
        facts["subject"] = say("The share of {answer}", answer=study.answer(study.focus))
    if not overall.rate_drifted:
        claim = say("{subject} shows no clear change overall: {then} before, and {now} in the new data.", **facts)
    elif overall.rate_change > 0:
        claim = say("{subject} has risen from {then} to {now} in the new data.", **facts)
    else:
        claim = say("{subject} has fallen from {then} to {now} in the new data.", **facts)
    moved, resized = frame[frame.rate_drifted], frame[frame.share_drifted]
    rose, fell = (study.tags(moved.node[sign * moved.rate_change > 0]) for sign in (1, -1))
    grew, shrank = (study.tags(resized.node[sign * resized.share_change > 0]) for sign in (1, -1))
    detail = [
        rose and say("Segments where it rose: {tags}.", tags=rose),
        fell and say("Segments where it fell: {tags}.", tags=fell),
        say("In no segment did it move by more than chance.") if moved.empty else "",
        grew and say("Segments that grew: {tags}.", tags=grew),
        shrank and say("Segments that shrank: {tags}.", tags=shrank),
        say("No segment has clearly grown or shrunk.") if resized.empty else "",
    ]
    return Finding(claim, say.joined(*detail), figure=facts["now"])


def _table(study: Study, overall: Any, frame: pd.DataFrame) -> Table:
    say, shown = study.say, study.format
    is_corrected = list(map(shown.write, frame.rate_before)) != list(map(shown.write, frame.rate_expected))
    columns = [
        *tables.naming(study),
        TableColumn("share_before", say("Before"), SHARE, say("Share of all")),
        TableColumn("share", say("Now"), SHARE, say("Share of all")),
        TableColumn("rate_before", say("Before"), shown, study.subject),
        *([TableColumn("rate_expected", say("Forecast"), shown, study.subject)] if is_corrected else []),
        TableColumn("value", say("Now"), shown, study.subject, flag="small_base"),
        TableColumn("verdict", say("Clear change")),
    ]
    notes = [say("A change is clear if it is more than chance explains (95%, allowing for all comparisons).")]
    if is_corrected:
        notes.append(say("It is measured from the forecast: what the original data led one to expect of new people."))
    totals = {"who": say("Everyone"), "rate_before": overall.rate_before, "value": overall.rate}
    notes += exhibits.small_note(study)
    title = say("Before and now: {subject}", subject=study.topic)
    return Table(title, _bases(study), frame, columns, notes=notes, totals=totals, lang=say.lang)


def _bases(study: Study) -> str:
    before, now = (count(float(whole.n)) for whole in (study.model.root.sums, study.source.whole))
    return study.say("Base: {before} respondents before, and {now} now", before=before, now=now)


def _chart(study: Study, frame: pd.DataFrame) -> Bars:
    say, rows = study.say, frame.nlargest(MOST_SEGMENTS, "n").sort_index()
    labels = [exhibits.label(study, study.segments[int(row.node)], row.verdict) for row in rows.itertuples()]
    series = [
        Series(name, rows[key].tolist(), [*map(study.number, rows[key])], [colour] * len(rows))
        for name, key, colour in ((say("Before"), "rate_before", "line"), (say("Now"), "value", "below"))
    ]
    aside = say("Clear change") if any(rows.verdict) else ""
    return Bars(study.topic, labels, series, study.format.excel, aside=aside, note=_bases(study) + say("."))
