"""The gains table, by node or by quantile, in SPSS's layout."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from dtnb.analysis import gains
from dtnb.analysis.evaluation import Evaluation, GroupedPredictions, Source
from dtnb.analysis.gains import Aim, Columns
from dtnb.display import phrases
from dtnb.display.charts import tables as charts
from dtnb.display.tables import parts
from dtnb.display.tables.columns import COUNT, PERCENT, TEXT, Format, TableColumn, counted, fitted
from dtnb.display.tables.table import Table
from dtnb.errors import Error, check_choice
from dtnb.model import Model
from dtnb.model.disclosure import withheld_segments
from dtnb.text.formats import text_width
from dtnb.text.words import Words

PERCENTILE = Format("{:.4g}".format, "0.##", is_figure=False)
BESIDE = ("n", "rate", "mean", *(f"cumulative_{name}" for name in ("share", "gain", "lift", "rate", "mean", "roi")))
"""The training figures that come along with those on other data."""
WIDTH = 914  # px: a notebook's output area on a laptop
SPARE = (
    *("cumulative_lift", "hits", "training_n", "sd", "cumulative_rate", "cumulative_mean", "cumulative_expected"),
    *("weighted_n", "gain", "share", "mean_score", "lift", "mean_profit", "cumulative_gain", "roi"),
)
"""The columns that are left to the frame, in this order, until the table fits."""


@dataclass(frozen=True)
class _Rows:
    """What differs between gains by node and by quantile."""

    grouped: GroupedPredictions
    training: GroupedPredictions | None
    gains: Callable[[GroupedPredictions], Columns]
    names: Mapping[str, Any]
    columns: Sequence[TableColumn]
    notes: Sequence[str]
    base: str
    hidden: Sequence[str] = ()


def gains_table(evaluation: Evaluation, aim: Aim, by: Any, priors: bool, say: Words) -> Table:
    """The segments, or equal parts of the cases, from the best down."""
    model, quantiles = evaluation.fit.model, gains.quantiles_of(by)
    check_choice("priors", priors, False, True)
    if priors and model.priors_and_costs.priors is None:
        raise Error("priors=True weights the cases to the tree's priors, but it was grown with none.")
    rows = _by_node(evaluation, aim, say) if quantiles is None else _by_quantile(evaluation, aim, quantiles, say)
    found, source = _found(model, rows, priors), rows.grouped.source
    values, is_corrected = {**rows.names, **found}, _is_corrected(found)
    columns = [
        column
        for column in _columns(found, source.weight or priors, is_corrected, say)
        if column.key not in rows.hidden
    ]
    if aim.focus is None:
        overall = phrases.mean(found["cumulative_mean"][-1], np.sqrt(source.whole.variance))
    else:
        overall = phrases.percent(found["cumulative_rate"][-1], 1)
    notes = [*rows.notes, *_notes(model, source, found, aim, is_corrected, say)]
    if model.priors_and_costs.priors is not None and not priors:
        notes.insert(0, say("Cases count as they were sampled; priors=True weights every figure to the priors."))
    facts = [say("with priors")] if priors else []
    return Table(
        say("Gains: {subject}", subject=parts.subject(model, aim.focus, say)),
        parts.subtitle(model, source, say, *facts, say("{value} overall", value=overall)),
        pd.DataFrame(values),
        _fitting([*rows.columns, *columns], values),
        notes=notes,
        base=rows.base,
        charts=charts.of_gains(found),
        lang=say.lang,
        rebuilt=parts.rebuilding(evaluation, lambda withheld: gains_table(withheld, aim, by, priors, say)),
    )


def _by_node(evaluation: Evaluation, aim: Aim, say: Words) -> _Rows:
    model, grouped = evaluation.fit.model, evaluation.by_node
    training = None if grouped.source.kind == "training" else Evaluation(evaluation.fit).by_node
    order = gains.best_segments(model, grouped, aim)
    is_hidden = withheld_segments(model, evaluation.hidden)[order]
    shown, pooled = order[~is_hidden], np.sort(order[is_hidden])
    rows = np.full(len(model.segments) + 1, -1)
    rows[shown], rows[pooled] = np.arange(len(shown)), len(shown)
    nodes = [model.nodes[model.segments[segment][0]] for segment in shown]
    names = {**parts.node_values(nodes), "segment": _members(model, shown, say)}
    if len(pooled):  # last, since even their rank would tell of their figures
        ids = phrases.listing(list(map(str, model.segment_ids[pooled])), say, parts.MOST_ANSWERS)
        last = {"node": np.nan, "name": "", "segment": say("Withheld, taken together: nodes {ids}", ids=ids)}
        names = {key: [*values, last[key]] for key, values in names.items()}
    return _Rows(
        grouped,
        training,
        lambda cases: gains.of_rows(cases, rows[model.segment_of], aim),
        names,
        [*parts.node_columns(nodes, say), TableColumn("segment", say("Segment"))],
        [say("The segments keep their training order.")] if training else [],
        base="n",
    )


def _members(model: Model, segments: np.ndarray, say: Words) -> list[str]:
    """Who is in each of these segments: the conditions of each of its leaves."""
    leaves = [model.segments[segment] for segment in segments]
    rules = iter(parts.segments(model, [model.nodes[leaf] for own in leaves for leaf in own], say))
    return [f"\n{say('— or —')}\n".join(next(rules) for _ in own) for own in leaves]


def _by_quantile(evaluation: Evaluation, aim: Aim, count: int, say: Words) -> _Rows:
    return _Rows(
        evaluation.by_forecast,
        evaluation.in_training,
        lambda cases: gains.of_quantiles(cases, count, aim),
        {"percentile": 100 * np.arange(1, count + 1) / count},
        [TableColumn("percentile", say("Percentile"), PERCENTILE)],
        [say("Where a boundary cuts through a segment, each side takes its part at the segment's rate.")],
        base="effective_n",
        hidden=("share", "cumulative_share", "training_n"),
    )


def _found(model: Model, rows: _Rows, priors: bool) -> Columns:
    found = rows.gains(rows.grouped.under_priors(model) if priors else rows.grouped)
    if model.priors_and_costs.priors is not None and not priors and "node" in rows.names:
        found["rate_under_priors"] = rows.gains(rows.grouped.under_priors(model))["rate"]
    if rows.training:
        before = rows.gains(rows.training.under_priors(model) if priors else rows.training)
        found |= {f"training_{name}": before[name] for name in BESIDE if name in before}
    return found


def _is_corrected(found: Columns) -> bool:
    """Whether the expected figures differ from the observed by enough to show."""
    observed = found["rate" if "rate" in found else "mean"]
    shown = PERCENT if "rate" in found else fitted(observed)
    pairs = zip(observed.tolist(), found["expected"].tolist(), strict=True)
    return any(one != other and shown.write(one) != shown.write(other) for one, other in pairs if not math.isnan(one))


def _fitting(columns: list[TableColumn], values: Mapping[str, Any]) -> list[TableColumn]:
    """The columns without as many of the SPARE ones as it takes to fit the WIDTH."""
    widths = {column.key: _width(column, values[column.key]) for column in columns}
    for key in SPARE:
        if sum(widths.values()) > WIDTH:
            widths.pop(key, None)
    return [column for column in columns if column.key in widths]


def _width(column: TableColumn, values: Any) -> float:
    """About how many px a column needs, with its padding. Headings and long names wrap."""
    if column.format is TEXT:
        letters = min(max(len(text) for text in values), 25)
    else:
        letters = max(len(column.format.write(end.reduce(values, initial=0))) for end in (np.fmin, np.fmax))
    letters = max(2 * letters + 2 if column.until else letters, *map(text_width, column.heading.split()))
    return 16 + max(7.4 * letters, 48 if column.bar else 0)


def _columns(found: Columns, is_weighted: object, is_corrected: bool, say: Words) -> list[TableColumn]:
    """Of all the columns that a gains table can have, those with figures."""
    cases, gain, running, profit = say("Cases"), say("Gain"), say("Cumulative"), say("Profit")
    key, heading = ("rate", say("Response")) if "rate" in found else ("mean", say("Mean"))
    shown = PERCENT if key == "rate" else fitted(found[key])
    best = "expected" if is_corrected else key
    full = 1 if key == "rate" else None if np.isnan(found["lift"]).all() else np.nanmax(found[key])
    total, each = fitted(found.get("cumulative_profit", 0), 3), fitted(found.get("mean_profit", 0), 3)
    columns = [
        *parts.base_columns(found, is_weighted, say, cases),
        TableColumn("share", "%", PERCENT, cases),
        TableColumn("hits", say("Weighted") if is_weighted else "n", counted(found.get("hits", [])), gain),
        TableColumn("gain", "%", PERCENT, gain),
        TableColumn(key, heading, shown, bar=full),
        TableColumn("low", say("95% interval"), shown, until="high"),
        TableColumn("sd", say("SD"), shown),
        TableColumn("lift", say("Index"), PERCENT),
        TableColumn("mean_score", say("Mean score"), fitted(found.get("mean_score", 0), 3)),
        TableColumn("rate_under_priors", say("Under priors"), PERCENT),
        TableColumn("training_n", "n", COUNT, say("Training"), base="training_n"),
        TableColumn(f"training_{key}", heading, shown, say("Training"), base="training_n"),
        TableColumn("cumulative_share", cases, PERCENT, running),
        TableColumn("cumulative_gain", gain, PERCENT, running),
        TableColumn(f"cumulative_{best}", heading, shown, running),
        TableColumn("cumulative_lift", say("Index"), PERCENT, running),
        TableColumn("mean_profit", say("Per case"), each, profit),
        TableColumn("profit", say("Total"), total, profit),
        TableColumn("cumulative_profit", running, total, profit),
        TableColumn("roi", say("ROI"), PERCENT, profit),
    ]
    if is_corrected:  # the count of hits would not give the expected gain beside it
        place = [column.key for column in columns].index(key)
        columns[place : place + 2] = [
            TableColumn(key, say("Here"), shown, heading),
            TableColumn(best, say("Expected"), shown, heading, bar=full),
            replace(columns[place + 1], spanner=heading),
        ]
        columns = [replace(c, heading=gain, spanner="") if c.key == "gain" else c for c in columns if c.key != "hits"]
    return [column for column in columns if column.key in found and not np.isnan(found[column.key]).all()]


def _notes(model: Model, source: Source, found: Columns, aim: Aim, is_corrected: bool, say: Words) -> list[str]:
    notes = []
    if is_corrected:
        notes.append(
            say(
                "These cases chose the segments, and so flatter them. “Expected” allows for that: it is the estimate "
                "for the population, and the figures after it, and the gain, follow from it."
            )
        )
    if aim.focus is not None:
        notes.append(
            say(
                "Gain is the row's share of all “{answer}” cases. Index is its response over the overall response.",
                answer=aim.focus.label,
            )
        )
    elif not np.isnan(found["lift"]).all():
        notes.append(say("Gain is the row's share of the target's total. Index is its mean over the overall mean."))
    if aim.by_profit:
        notes.append(say("Ranked by the profit that training leads one to expect."))
    return [*notes, *parts.small_note(found["small_base"], say), *parts.data_notes(model, source, say, flattered=False)]
