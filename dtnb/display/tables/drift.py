"""The table of what has changed in a new wave."""

from collections.abc import Iterator

import pandas as pd

from dtnb.analysis.drift import Drift
from dtnb.analysis.rates import Focus
from dtnb.display import phrases
from dtnb.display.tables.columns import COUNT, ID, P_VALUE, PERCENT, Format, TableColumn, fitted
from dtnb.display.tables.table import Table
from dtnb.model import Model
from dtnb.text import formats
from dtnb.text.words import Words

POINTS = Format(lambda change: formats.fixed(100 * change, 1), "+0.0%;-0.0%;0.0%")


def drift_table(model: Model, drift: Drift, say: Words) -> Table:
    """Each segment's size and rate in training and now."""
    who = {
        node: model.names.get(node) or phrases.rule(model.nodes[leaves[0]], say, 4)
        for node, leaves in zip(model.segment_ids.tolist(), model.segments, strict=True)
    }
    frame = drift.frame.assign(who=drift.frame.segment.map(who))
    columns = [
        TableColumn("segment", say("Segment"), ID),
        TableColumn("who", say("Who is in it")),
        TableColumn("n", "n", COUNT),
        *_change_columns(frame, "share", say("Share of the sample"), PERCENT, say),
    ]
    if drift.overall is not None:
        title = _rate_title(model, drift.focus, say)
        columns += _change_columns(frame, "rate", title, _rate_format(frame, drift.focus), say)
    drifted = frame.filter(like="_drifted").any(axis=1)
    return Table(
        say("Drift since the tree was grown"),
        _verdict(drift, say),
        frame,
        columns,
        notes=list(_notes(model, drift, say)),
        highlighted=frame.index[drifted].tolist(),
        base="n",
        lang=say.lang,
    )


def _change_columns(frame: pd.DataFrame, key: str, title: str, shown: Format, say: Words) -> list[TableColumn]:
    plain = POINTS if shown is PERCENT else shown
    signed = Format(lambda change: f"+{plain.write(change)}" if change > 0 else plain.write(change), plain.excel)
    columns = [
        TableColumn(f"{key}_before", say("Then"), shown, title),
        TableColumn(key, say("Now"), shown, title),
        TableColumn(f"{key}_change", say("Shift"), signed, title, flag=f"{key}_drifted"),
        TableColumn(f"{key}_low", say("95% interval"), signed, title, until=f"{key}_high"),
    ]
    if key == "rate" and _is_corrected(frame):
        columns.insert(1, TableColumn("rate_expected", say("Expected"), shown, title))
    return columns


def _is_corrected(frame: pd.DataFrame) -> bool:
    return not frame.rate_expected.equals(frame.rate_before)


def _rate_format(frame: pd.DataFrame, focus: Focus | None) -> Format:
    return fitted(frame[["rate_before", "rate"]], 3) if focus is None else PERCENT


def _rate_title(model: Model, focus: Focus | None, say: Words) -> str:
    if focus is None:
        return say("Average of {target}", target=model.target.title)
    return say("Share with {answer}", answer=focus.label)


def _verdict(drift: Drift, say: Words) -> str:
    sizes, of = int(drift.frame.share_drifted.sum()), len(drift.frame)
    if drift.overall is None:
        return say("Segments that changed in size: {sizes} of {of}.", sizes=sizes, of=of)
    rates = int(drift.frame.rate_drifted.sum())
    return say("Segments that changed in size: {sizes} of {of}; in outcome: {rates}.", sizes=sizes, of=of, rates=rates)


def _notes(model: Model, drift: Drift, say: Words) -> Iterator[str]:
    focus = drift.focus
    if (overall := drift.overall) is None:
        yield say("This data has no answers to {target}, so only sizes are compared.", target=model.target.name)
    else:
        write = _rate_format(drift.frame, focus).write
        yield say(
            "{what}, overall: {then} then, {now} now (p: {p}).",
            what=_rate_title(model, focus, say),
            then=write(overall.rate_before),
            now=write(overall.rate),
            p=P_VALUE.write(overall.rate_p) if pd.notna(overall.rate_p) else phrases.BLANK,
        )
    yield say("* More than chance explains: p < 0.05 with Holm's adjustment. Percentages shift by points.")
    if overall is not None and _is_corrected(drift.frame):
        yield say("The training cases chose the segments and flatter them, so the shift is from what was expected.")
    if drift.among_answered:
        yield say("As in training, only cases that answered {target} are counted.", target=model.target.name)
    elif n := model.info.left_out.get("target"):
        yield say("Training left out {n} cases with no outcome, which can look like drift.", n=phrases.count(n))
    if drift.new_classes:
        answers = phrases.listing(list(map(str, drift.new_classes)), say, 5)
        yield say("Outcomes that training never saw, which count in each rate's base: {answers}.", answers=answers)
    if drift.weights:
        yield say("This data is weighted by {names}.", names=phrases.listing(list(drift.weights), say))
    elif name := model.info.weight or model.info.frequency:
        yield say("The tree was weighted by {name} and this data is not, which can look like drift.", name=name)
    if drift.lacks_design:
        yield say("The tree's sample has clusters and this data states none, so chance can look like drift.")
