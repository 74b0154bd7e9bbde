"""Trees side by side, and the chart of their risks."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from dtnb.analysis import comparison
from dtnb.analysis.evaluation import Evaluation
from dtnb.display import palette, phrases
from dtnb.display.charts import tables as charts
from dtnb.display.tables import parts
from dtnb.display.tables.accuracy import risk_note
from dtnb.display.tables.columns import COUNT, PERCENT, TableColumn, decimals, fitted
from dtnb.display.tables.table import Table
from dtnb.model import Model
from dtnb.progress import progress
from dtnb.text.formats import shortened
from dtnb.text.words import Words

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def comparison_table(evaluations: Sequence[Evaluation], names: Sequence[str] | None, say: Words) -> Table:
    """A row for each tree, in the order given, with the least risk marked."""
    models = [evaluation.fit.model for evaluation in evaluations]
    by_cost = comparison.have_same_priors_and_costs(models)
    frame = pd.DataFrame(
        [
            comparison.statistics(evaluation, by_cost)
            for evaluation in progress(evaluations, "Comparing", len(evaluations))
        ]
    )
    frame.insert(0, "tree", _names(models, say) if names is None else list(names))
    model, source = models[0], evaluations[0].by_forecast.source
    judged, shown = parts.data_name(source, say), fitted(frame.risk) if model.target.is_scale else decimals(4)
    columns = [
        TableColumn("tree", say("Tree")),
        TableColumn("leaves", say("Leaves"), COUNT),
        TableColumn("depth", say("Depth"), COUNT),
        TableColumn("variables", say("Predictors used"), COUNT),
        TableColumn("training_risk", say("Risk"), shown, say("Training")),
        TableColumn("risk", say("Risk"), shown, judged),
        TableColumn("se", say("Standard error"), shown, judged),
        TableColumn("accuracy", say("Correct"), PERCENT, judged),
        TableColumn("auc", "AUC", decimals(3), judged),
        TableColumn("r_squared", "R²", decimals(3), judged),
    ]
    if source.kind == "training":
        columns = [column for column in columns if column.key != "training_risk"]
    unlike = say("The trees differ in priors or costs, so risk here is the share of cases predicted wrongly.")
    return Table(
        say("Comparison: {subject}", subject=model.target.title),
        " • ".join([judged, phrases.cases(model, say, float(source.whole.n))]),
        frame,
        [column for column in columns if column.key in frame],
        notes=[
            risk_note(model, "cost", say) if by_cost else unlike,
            say("All the trees are judged on the same cases. A gap of less than a standard error is weak evidence."),
            *parts.data_notes(model, source, say),
        ],
        highlighted=frame.index[frame.risk <= frame.risk.min() * (1 + 1e-9)].tolist(),
        charts={"risk": _chart},
        lang=say.lang,
    )


def _names(models: Sequence[Model], say: Words) -> list[str]:
    """Each tree's method; then the options in which trees of one method differ; then, if need be, its number."""
    methods, names = [phrases.method(model, say) for model in models], []
    for method, model in zip(methods, models, strict=True):
        peers = [other.info.options for name, other in zip(methods, models, strict=True) if name == method]
        own = [f"{key}={value!r}" for key, value in model.info.options.items() if _differ(peers, key)]
        names.append(", ".join([method, *own]))
    times = Counter(names)
    return [f"{name} ({number})" if times[name] > 1 else name for number, name in enumerate(names, start=1)]


def _differ(options: Sequence[Any], key: str) -> bool:
    return any(other.get(key) != options[0].get(key) for other in options)


def _chart(table: Table) -> "Figure":
    """Each tree's risk with its interval, beside its risk in training."""
    say, frame = Words(table.lang), table.frame
    with charts.headed(table, height=2 + 0.4 * len(frame)) as axes:
        axes.hlines(frame.index, frame.low, frame.high, color=palette.BELOW, label=say("95% interval"))
        axes.plot(frame.risk, frame.index, "o", color=palette.BELOW, label=charts.data_name(table))
        axes.plot(frame.training_risk, frame.index, "D", color=palette.ABOVE, mfc="none", label=say("Training data"))
        axes.set_yticks(frame.index, [shortened(name, 40) for name in frame.tree])
        axes.set(ylim=(len(frame) - 0.5, -0.5), xlabel=say("Risk"))
        axes.grid(axis="x")
        axes.figure.legend(loc="outside lower center", ncols=3)
    return axes.figure
