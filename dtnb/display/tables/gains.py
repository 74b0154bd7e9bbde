"""The gains table, by node or by quantile, in SPSS's layout."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from dtnb.analysis import gains
from dtnb.analysis.evaluation import Evaluation, GroupedPredictions, Source
from dtnb.analysis.gains import Aim, Figures
from dtnb.display import phrases
from dtnb.display.charts import tables as charts
from dtnb.display.tables import parts
from dtnb.display.tables.columns import COUNT, PERCENT, Format, TableColumn, counted, fitted
from dtnb.display.tables.table import Table
from dtnb.errors import Error, check_choice
from dtnb.model import Model
from dtnb.text.words import Words

PERCENTILE = Format("{:.4g}".format, "0.##", is_figure=False)
BESIDE = ("n", "rate", "mean", *(f"cumulative_{name}" for name in ("share", "gain", "lift", "rate", "mean", "roi")))
"""The training figures that come along with those on other data."""


@dataclass(frozen=True)
class _Rows:
    """What differs between gains by node and by quantile."""

    grouped: GroupedPredictions
    training: GroupedPredictions | None
    figures: Callable[[GroupedPredictions], Figures]
    names: Mapping[str, Any]
    columns: Sequence[TableColumn]
    notes: Sequence[str]
    base: str
    hidden: Sequence[str] = ()


def gains_table(evaluation: Evaluation, aim: Aim, by: Any, priors: bool, say: Words) -> Table:
    """The leaves, or equal parts of the cases, from the best down."""
    model, quantiles = evaluation.fit.model, gains.quantiles_of(by)
    check_choice("priors", priors, False, True)
    if priors and model.priors_and_costs.priors is None:
        raise Error("priors=True weights the cases to the tree's priors, but it was grown with none.")
    rows = _by_node(evaluation, aim, say) if quantiles is None else _by_quantile(evaluation, aim, quantiles, say)
    found, source = _figures(model, rows, priors), rows.grouped.source
    hidden = [*rows.hidden, *["hits", "cumulative_rate", "cumulative_lift"] * ("profit" in found)]
    columns = [column for column in _columns(found, source.weight or priors, say) if column.key not in hidden]
    if aim.focus is None:
        overall = phrases.mean(found["cumulative_mean"][-1], np.sqrt(source.whole.variance))
    else:
        overall = phrases.percent(found["cumulative_rate"][-1], 1)
    notes = [*rows.notes, *_notes(model, source, found, aim, say)]
    if model.priors_and_costs.priors is not None and not priors:
        notes.insert(0, say("Cases count as they were sampled; priors=True weights every figure to the priors."))
    return Table(
        say("Gains: {subject}", subject=parts.subject(model, aim.focus, say)),
        parts.subtitle(model, source, say, *[say("with priors")] * priors, say("{value} overall", value=overall)),
        pd.DataFrame({**rows.names, **found}),
        [*rows.columns, *columns],
        notes=notes,
        base=rows.base,
        charts=charts.of_gains(found),
        lang=say.lang,
    )


def _by_node(evaluation: Evaluation, aim: Aim, say: Words) -> _Rows:
    model, grouped = evaluation.fit.model, evaluation.by_node
    training = None if grouped.source.kind == "training" else Evaluation(evaluation.fit).by_node
    leaves = gains.best_leaves(model, grouped, aim)
    leaves, pooled = leaves[~evaluation.hidden[leaves]], np.sort(leaves[evaluation.hidden[leaves]])
    nodes = [model.nodes[position] for position in leaves]
    names = {**parts.node_values(nodes), "segment": parts.segments(model, nodes, say)}
    if len(pooled):  # last, since even their rank would tell of their figures
        ids = phrases.listing(list(map(str, model.ids[pooled])), say, parts.MOST_ANSWERS)
        last = {"node": np.nan, "name": "", "segment": say("Withheld, taken together: nodes {ids}", ids=ids)}
        names = {key: [*values, last[key]] for key, values in names.items()}
    return _Rows(
        grouped,
        training,
        lambda cases: gains.of_leaves(cases, leaves, pooled, aim),
        names,
        [*parts.node_columns(nodes, say), TableColumn("segment", say("Segment"))],
        [say("The segments keep their training order.")] if training else [],
        base="n",
    )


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


def _figures(model: Model, rows: _Rows, priors: bool) -> Figures:
    found = rows.figures(rows.grouped.under_priors(model) if priors else rows.grouped)
    if model.priors_and_costs.priors is not None and not priors and "node" in rows.names:
        found["rate_under_priors"] = rows.figures(rows.grouped.under_priors(model))["rate"]
    if rows.training:
        before = rows.figures(rows.training.under_priors(model) if priors else rows.training)
        found |= {f"training_{name}": before[name] for name in BESIDE if name in before}
    return found


def _columns(found: Figures, is_weighted: object, say: Words) -> list[TableColumn]:
    """Of all the columns that a gains table can have, those with figures."""
    cases, gain, running, profit = say("Cases"), say("Gain"), say("Cumulative"), say("Profit")
    key, heading = ("rate", say("Response")) if "rate" in found else ("mean", say("Mean"))
    shown = PERCENT if key == "rate" else fitted(found[key])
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
        TableColumn("rate_under_priors", say("Under priors"), PERCENT),
        TableColumn("training_n", "n", COUNT, say("Training"), base="training_n"),
        TableColumn(f"training_{key}", heading, shown, say("Training"), base="training_n"),
        TableColumn("cumulative_share", cases, PERCENT, running),
        TableColumn("cumulative_gain", gain, PERCENT, running),
        TableColumn(f"cumulative_{key}", heading, shown, running),
        TableColumn("cumulative_lift", say("Index"), PERCENT, running),
        TableColumn("mean_profit", say("Per case"), each, profit),
        TableColumn("profit", say("Total"), total, profit),
        TableColumn("cumulative_profit", running, total, profit),
        TableColumn("roi", say("ROI"), PERCENT, profit),
    ]
    return [column for column in columns if column.key in found and not np.isnan(found[column.key]).all()]


def _notes(model: Model, source: Source, found: Figures, aim: Aim, say: Words) -> list[str]:
    if aim.focus is None:
        notes = [say("Gain is the row's share of the target's total. Index is its mean over the overall mean.")]
        notes *= not np.isnan(found["lift"]).all()
    else:
        answer = model.target.answers[aim.focus]
        notes = [
            say(
                "Gain is the row's share of all “{answer}” cases. Index is its response over the overall response.",
                answer=answer,
            )
        ]
    if aim.by_profit:
        notes.append(say("Ranked by the profit that training leads one to expect."))
    return [*notes, *parts.small_note(found["small_base"], say), *parts.data_notes(model, source, say)]
