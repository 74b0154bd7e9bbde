"""The audit of a scored wave: answers that the tree has no branch for, and drift."""

from collections.abc import Iterator

import pandas as pd

from dtnb.analysis.drift import Drift
from dtnb.display import phrases
from dtnb.display.tables.columns import COUNT, ID, P_VALUE, PERCENT, Format, TableColumn, fitted
from dtnb.display.tables.table import Table
from dtnb.model import Model
from dtnb.survey import Survey
from dtnb.text.words import Words

POINTS = Format(lambda change: f"{100 * change:+z.1f}", "+0.0%;-0.0%;0.0%")


def answers_table(model: Model, answers: pd.DataFrame, rows: int, say: Words) -> Table:
    """New and missing answers, and the segments that their rows went to."""
    titles = {variable.name: variable.title for variable in model.predictors}
    found = [
        say("New: {answer}", answer=answer) if kind == "new" else say("Missing")
        for kind, answer in zip(answers.kind, answers.answer, strict=True)
    ]
    went = [phrases.listing([f"{leaf} ({n:,})" for leaf, n in went.items()], say, 4) for went in answers.segments]
    columns = [
        TableColumn("question", say("Question asked")),
        TableColumn("found", say("Found")),
        TableColumn("rows", say("Rows found"), COUNT),
        TableColumn("share", say("Of all rows"), PERCENT),
        TableColumn("went", say("Went to segment (rows)")),
    ]
    return Table(
        say("New and missing answers"),
        say("{n} rows scored. An answer is new if no training case gave it.", n=phrases.count(rows)),
        answers.assign(question=answers.variable.map(titles), found=found, went=went),
        columns,
        highlighted=range((answers.kind == "new").sum()),
        base="rows",
        lang=say.lang,
    )


def drift_table(model: Model, survey: Survey, drift: Drift, focus: int | None, say: Words) -> Table:
    """Each segment's size and rate in training and now."""
    who = {leaf.id: leaf.name or phrases.rule(leaf, say, 4) for leaf in model.leaves}
    frame = drift.frame.assign(who=drift.frame.segment.map(who))
    columns = [
        TableColumn("segment", say("Segment"), ID),
        TableColumn("who", say("Who is in it")),
        TableColumn("n", "n", COUNT),
    ]
    columns += _change_columns("share", say("Share of the sample"), PERCENT, POINTS, say)
    if drift.overall is not None:
        shown = _rate_format(frame, focus)
        signed = POINTS if focus is not None else Format(lambda x: "+" * (x > 0) + shown.write(x), shown.excel)
        columns += _change_columns("rate", _rate_title(model, focus, say), shown, signed, say)
    drifted = frame.filter(like="_drifted").any(axis=1)
    return Table(
        say("Drift since the tree was grown"),
        _verdict(drift, say),
        frame,
        columns,
        notes=list(_notes(model, survey, drift, focus, say)),
        highlighted=frame.index[drifted].tolist(),
        base="n",
        lang=say.lang,
    )


def _change_columns(key: str, title: str, shown: Format, signed: Format, say: Words) -> list[TableColumn]:
    return [
        TableColumn(f"{key}_before", say("Then"), shown, title),
        TableColumn(key, say("Now"), shown, title),
        TableColumn(f"{key}_change", say("Shift"), signed, title, flag=f"{key}_drifted"),
        TableColumn(f"{key}_low", say("95% low"), signed, title),
        TableColumn(f"{key}_high", say("95% high"), signed, title),
    ]


def _rate_format(frame: pd.DataFrame, focus: int | None) -> Format:
    return fitted(frame[["rate_before", "rate"]], 3) if focus is None else PERCENT


def _rate_title(model: Model, focus: int | None, say: Words) -> str:
    if focus is None:
        return say("Average of {target}", target=model.target.title)
    return say("Share with {answer}", answer=model.target.answers[focus])


def _verdict(drift: Drift, say: Words) -> str:
    sizes, of = int(drift.frame.share_drifted.sum()), len(drift.frame)
    if drift.overall is None:
        return say("Segments that changed in size: {sizes} of {of}.", sizes=sizes, of=of)
    rates = int(drift.frame.rate_drifted.sum())
    return say("Segments that changed in size: {sizes} of {of}; in outcome: {rates}.", sizes=sizes, of=of, rates=rates)


def _notes(model: Model, survey: Survey, drift: Drift, focus: int | None, say: Words) -> Iterator[str]:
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
    if overall is not None:
        yield say("A tree is fitted to its training data, so expect its extreme segments to move towards the average.")
    if drift.among_answered:
        yield say("As in training, only cases that answered {target} are counted.", target=model.target.name)
    elif n := model.info.left_out.get("target"):
        yield say("Training left out {n} cases with no outcome, which can look like drift.", n=phrases.count(n))
    if drift.new_classes:
        answers = phrases.listing(list(map(str, drift.new_classes)), say, 5)
        yield say("Outcomes that training never saw, which count in each rate's base: {answers}.", answers=answers)
    if weights := [name for name in (survey.weight, survey.frequency) if name]:
        yield say("This data is weighted by {names}.", names=phrases.listing(weights, say))
    for name, applied in ((model.info.weight, survey.weight), (model.info.frequency, survey.frequency)):
        if name and not applied:
            yield say("The tree was weighted by {name} and this data is not, which can look like drift.", name=name)
