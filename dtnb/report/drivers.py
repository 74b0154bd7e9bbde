"""The key drivers: which questions go most with the result, whether or not the tree uses them."""

from dataclasses import replace

import pandas as pd

from dtnb.analysis.drivers.directions import Direction
from dtnb.display.tables import Table, TableColumn
from dtnb.display.tables.drivers import drivers_table
from dtnb.display.tables.profile import SHARE
from dtnb.errors import Error
from dtnb.report.content import Bars, Finding, Label, Series
from dtnb.report.study import Study
from dtnb.text.formats import percent, shortened

MOST_DRIVERS = 10


def drivers(study: Study) -> tuple[Finding, Table, Bars] | None:
    """Those of the data that the tree was grown on, if it is at hand and at least two questions matter."""
    say = study.say
    try:
        table = drivers_table(study.evaluation.fit, study.asked_focus, say)
    except Error:  # the tree was loaded without its rows
        return None
    rows = table.frame[table.frame.direction != Direction.NONE.value].head(MOST_DRIVERS)
    if len(rows) < 2:
        return None
    columns = [
        TableColumn("label", say("Question")),
        TableColumn("effect", say("Direction")),
        TableColumn("share", say("Importance"), SHARE, bar=rows.share.max()),
        TableColumn("low", say("95% range"), SHARE, until="high"),
    ]
    base, notes = (
        study.base(study.trained),
        [say("Importance is a question's share of what all of them explain together.")],
    )
    is_of_all = study.asked_focus is None and len(study.model.target.levels) > 2
    if is_of_all and study.focus is not None:
        notes.append(say("It is for the whole range of answers."))
        notes.append(say("“Higher” means more often {answer}.", answer=study.answer(study.focus)))
    title = say("Key drivers: {subject}", subject=study.model.target.title if is_of_all else study.topic)
    labels = [Label(row.label, aside=shortened(row.effect, 44)) for row in rows.itertuples()]
    shares = Series(say("Importance"), rows.share.tolist(), [*map(percent, rows.share)], ["below"] * len(rows))
    chart = Bars(title, labels, [shares], SHARE.excel, aside=say("Direction"), note=say.joined(base + say("."), *notes))
    table = replace(table, title=title, subtitle=base, frame=rows, columns=columns, notes=notes)
    return _finding(study, rows), table, chart


def _finding(study: Study, rows: pd.DataFrame) -> Finding:
    """One question is said to lead only if its whole range lies above the next one's share."""
    say, (first, second) = study.say, rows.head(2).itertuples()
    if first.low > second.share:
        leaders, share = 1, percent(first.share)
        claim = say(
            "{question} matters most, with {share} of what can be explained.",
            question=study.quoted(first.label),
            share=share,
        )
    else:
        leaders, share = 2, percent(first.share + second.share)
        both = study.listed([study.quoted(first.label), study.quoted(second.label)])
        claim = say("{questions} matter most, with {share} of what can be explained.", questions=both, share=share)
    later = [
        say("{question} ({share})", question=study.quoted(row.label), share=percent(row.share))
        for row in rows[leaders : leaders + 2].itertuples()
    ]
    detail = say("Next: {questions}.", questions=study.listed(later)) if later else ""
    return Finding(
        claim, say.joined(detail, say("This is on the original data.") if study.is_tested else ""), figure=share
    )
