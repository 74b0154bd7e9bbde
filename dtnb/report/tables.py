"""The tables of the segments. A figure has one name and one rounding, here, in the picture and in the findings."""

from collections.abc import Sequence

import pandas as pd

from dtnb.display.tables import COUNT, Table, TableColumn
from dtnb.display.tables.columns import ID, Format, counted, decimals
from dtnb.display.tables.profile import SHARE
from dtnb.display.tables.rules import rules_table
from dtnb.report import exhibits
from dtnb.report.study import LONGEST_RULE, Study
from dtnb.text import formats

INDEX = decimals(0)
LONGEST_REMINDER = 110  # characters, of a rule that an earlier table gave in full


def named(study: Study, rows: pd.DataFrame, in_full: bool = False) -> pd.DataFrame:
    """Rows of the gains, with each segment's `letter` and `who` is in it."""
    say, letters, described = study.say, [], []
    for segment in map(study.segments.get, rows.node):
        letters.append(segment.tag if segment else "")
        if segment is None:
            described.append(say("Withheld segments, taken together"))
        elif in_full:
            described.append(f"{segment.name}\n{segment.who(say, LONGEST_RULE)}".strip())
        else:
            described.append(formats.shortened(segment.name, LONGEST_REMINDER) or segment.who(say, LONGEST_REMINDER))
    return rows.assign(letter=letters, who=described)


def naming(study: Study) -> list[TableColumn]:
    """The columns for what `named` adds."""
    return [TableColumn("letter", ""), TableColumn("who", study.say("Segment"))]


def _sizes(study: Study) -> list[TableColumn]:
    say = study.say
    return [
        TableColumn("share", say("Share of all"), SHARE),
        TableColumn("n", say("People"), _people(study), flag="small_base"),
    ]


def _people(study: Study) -> Format:
    return Format(COUNT.write, counted(study.gains.n).excel)


def _table(
    study: Study,
    title: str,
    frame: pd.DataFrame,
    columns: Sequence[TableColumn],
    notes: Sequence[str],
    **totals: object,
) -> Table:
    columns = [column for column in columns if frame[column.key].notna().any()]
    return Table(title, study.base(), frame, columns, notes=notes, totals=totals, lang=study.say.lang)


def _everyone(study: Study) -> dict[str, object]:
    return {"who": study.say("Everyone"), "share": 1.0, "n": float(study.source.whole.n)}


def segments(study: Study) -> Table:
    """Who is in each segment, how large it is, its rate or mean, and what to expect of it."""
    say, shown = study.say, study.format
    frame = named(study, study.gains, in_full=True).assign(points=100 * study.gains.lift)
    is_corrected = list(map(shown.write, frame.value)) != list(map(shown.write, frame.expected))
    beyond = say("Beyond this sample") if is_corrected else ""
    longest = float(frame.value.max()) if (frame.value.dropna() >= 0).all() else None
    columns = [
        *naming(study),
        *_sizes(study),
        TableColumn("value", study.subject, shown, bar=longest),
        *([TableColumn("expected", say("Expected"), shown, beyond)] if is_corrected else []),
        TableColumn("low", say("95% range"), shown, beyond, until="high"),
        TableColumn("points", say("Index"), INDEX, beyond),
    ]
    notes = [*exhibits.small_note(study), *exhibits.order_note(study)]
    if is_corrected:
        notes.append(say("“Expected” allows for the luck that makes segments look more different than they are."))
    if frame.lift.notna().any():
        notes.append(say("An index of 100 is the overall figure."))
    return _table(study, study.by_segment, frame, columns, notes, **_everyone(study), value=study.overall)


def answers(study: Study) -> Table:
    """The share of every answer in each segment."""
    rows = study.gains[: len(study.segments)][["node", "name", "n", "share", "small_base"]]
    keys = {f"share_{answer}": str(answer) for answer in study.source.target.answers}
    frame = named(study, rows).join(pd.DataFrame(study.cases.shares, rows.index, list(keys)))

    shares = [TableColumn(key, formats.shortened(answer, 60), SHARE) for key, answer in keys.items()]
    whole = dict(zip(keys, study.source.whole.shares.tolist(), strict=True))
    title = study.say("Answers by segment: {subject}", subject=study.model.target.title)
    columns = [*naming(study), *_sizes(study), *shares]
    return _table(study, title, frame, columns, exhibits.small_note(study), **_everyone(study), **whole)


def gains(study: Study) -> Table:
    """What the best segments hold together."""
    say, frame = study.say, named(study, study.gains).assign(cumulative_points=100 * study.gains.cumulative_lift)
    frame["letter"] = [letter or say("Withheld") for letter in frame.letter]
    columns = [
        TableColumn("letter", say("Down to")),
        TableColumn("cumulative_share", say("Share of all"), SHARE),
        TableColumn("cumulative_observed_gain", say("Reached"), SHARE),
        TableColumn("cumulative_expected", say("Expected"), study.format),
        TableColumn("cumulative_points", say("Index"), INDEX),
    ]
    notes = [say("Each row is for a segment together with all those above it.")]
    return _table(study, say("Gains: {subject}", subject=study.topic), frame, columns, notes)


def rules(study: Study) -> Table:
    """Each leaf's exact conditions, and its segment's figure. A withheld one keeps only its conditions."""
    say, model, table = study.say, study.model, rules_table(study.evaluation, None, study.say)
    leaves = table.frame[["node", "name", "rule", "segment"]]
    places = model.segment_of[pd.Index(model.ids).get_indexer(leaves.node)]
    figures = named(study, study.gains.dropna(subset="node"))[["node", "letter", "n", "small_base", "value"]]
    figures = figures.assign(order=figures.index).set_index("node").reindex(model.segment_ids[places])
    frame = leaves.join(figures.set_axis(leaves.index)).sort_values("order", kind="stable", ignore_index=True)
    is_shown = ~study.evaluation.hidden[pd.Index(model.ids).get_indexer(frame.node)]
    frame["prediction"] = table.frame.set_index("node").prediction.astype(object)[frame.node].where(is_shown).to_numpy()
    columns = [
        TableColumn("letter", ""),
        TableColumn("segment", say("IF")),
        TableColumn("value", study.subject, study.format, say("THEN")),
        TableColumn("node", say("Node"), Format(ID.write, ID.excel)),
    ]
    notes = [note for note in table.notes if note[0] in "†‡"]
    notes.append(say("“Node” is the number that scored data and exported rules go by."))
    if study.is_withholding:
        notes.append(say("A rule with no figures is that of a withheld segment."))
    return _table(study, say("Rules: {subject}", subject=study.topic), frame.drop(columns="order"), columns, notes)
