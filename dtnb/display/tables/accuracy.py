"""The tables that judge predictions: the confusion matrix, the risk and the ROC curve."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from dtnb.analysis import accuracy
from dtnb.analysis.evaluation import Evaluation, GroupedPredictions
from dtnb.analysis.rates import Focus, estimate, focus_of, is_small
from dtnb.display import phrases
from dtnb.display.charts import tables as charts
from dtnb.display.tables import parts
from dtnb.display.tables.columns import COUNT, PERCENT, TableColumn, counted, decimals, fitted
from dtnb.display.tables.table import Table
from dtnb.errors import Error
from dtnb.model import Model, Moments
from dtnb.model.moments import ratio
from dtnb.text.words import Words


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Confusion(Table):
    """A row for each actual class. Under a survey weight the counts are weighted."""

    accuracy: float
    """The share of cases that were predicted rightly."""

    @property
    def matrix(self) -> pd.DataFrame:
        """The counts alone, with the actual classes down and the predicted ones across."""
        classes = pd.Index(self.frame.actual.tolist())
        counts = self.frame[[f"predicted_{answer}" for answer in classes]].to_numpy()
        return pd.DataFrame(counts, classes.rename("actual"), classes.rename("predicted"))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Risk(Table):
    """`estimate` and `se` are on the data that was asked for."""

    estimate: float
    se: float


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Roc(Table):
    """A row for each point of the curve. `auc` is the area under it, and `se` the standard error of that."""

    auc: float
    se: float
    training: "Roc | None" = None
    """The curve on the training data, if this one is on other data."""

    def withheld(self, under: float = 5) -> Self:
        table = super().withheld(under)
        return replace(table, training=table.training and table.training.withheld(under))


def confusion_table(evaluation: Evaluation, say: Words) -> Confusion:
    """Actual classes against predicted ones, with the rate at which each is found."""
    model = _with_classes(evaluation, "confusion matrix")
    source, matrix = evaluation.by_forecast.source, accuracy.confusion(model, evaluation.by_forecast)
    cells = {f"predicted_{answer}": answer for answer in source.target.answers}
    found, right, shown = _class_figures(matrix, list(cells)), say("Correct"), counted(matrix.counts)
    columns = [
        TableColumn("actual", say("Actual")),
        *(TableColumn(key, str(cells[key]), shown, say("Predicted"), highlighted=[i]) for i, key in enumerate(cells)),
        *parts.base_columns(found, source.weight, say),
        TableColumn("recall", "%", PERCENT, right, bar=1),
        TableColumn("low", say("95% interval"), PERCENT, right, until="high"),
        TableColumn("precision", say("Precision"), PERCENT),
        TableColumn("f1", "F1", decimals(3)),
    ]
    if evaluation.in_training:
        before = accuracy.right_and_wrong(accuracy.confusion(model, evaluation.in_training))
        for key, values in (("training_n", before.n), ("training_recall", before.shares[:, 0])):
            found[key] = np.insert(values, -1, np.full(len(cells) - len(model.target.levels), np.nan))
        columns += [
            TableColumn("training_n", "n", COUNT, say("Training"), base="training_n"),
            TableColumn("training_recall", right, PERCENT, say("Training"), base="training_n"),
        ]
    notes = [say("Precision is how often a prediction of the class is right.")]
    if model.priors_and_costs.priors is not None or model.priors_and_costs.costs is not None:
        notes.append(say("Priors and costs decide the predictions; cases count as they were sampled. See risk()."))
    overall = float(found["recall"][-1])
    return Confusion(
        say("Classification: {subject}", subject=model.target.title),
        parts.subtitle(model, source, say, say("{share} correct", share=phrases.percent(overall, 1))),
        pd.DataFrame({"actual": source.target.answers} | {key: values[:-1] for key, values in found.items()}),
        columns,
        totals={"actual": say("All")} | {key: values[-1].item() for key, values in found.items()},
        notes=[*notes, *parts.small_note(found["small_base"], say), *parts.data_notes(model, source, say)],
        base="n",
        charts={"matrix": charts.confusion},
        rebuilt=parts.rebuilding(evaluation, lambda withheld: confusion_table(withheld, say)),
        lang=say.lang,
        accuracy=overall,
    )


def _class_figures(matrix: Moments, keys: list[str]) -> dict[str, np.ndarray]:
    """Each figure for every actual class, and then for all."""
    pairs, predicted, right = accuracy.right_and_wrong(matrix), matrix.counts.sum(axis=0), matrix.counts.diagonal()
    recall, low, high = estimate(pairs, 0)
    return dict(zip(keys, np.vstack([matrix.counts, predicted]).T, strict=True)) | {
        "n": pairs.n,
        "weighted_n": pairs.weight,
        "recall": recall,
        "low": low,
        "high": high,
        "precision": np.append(ratio(right, predicted), np.nan),
        "f1": np.append(ratio(2 * right, predicted + matrix.weight), np.nan),
        "small_base": is_small(pairs) & (pairs.n > 0),
    }


def risk_table(evaluation: Evaluation, say: Words) -> Risk:
    """A row for the data that was asked for, after one for the training data."""
    model, source = evaluation.fit.model, evaluation.by_forecast.source
    rows = [_risk_row(model, grouped, say) for grouped in (evaluation.in_training, evaluation.by_forecast) if grouped]
    frame = pd.DataFrame(rows)
    shown = fitted(frame.root_risk) if model.target.is_scale else decimals(4)
    return Risk(
        say("Risk: {subject}", subject=model.target.title),
        parts.subtitle(model, source, say),
        frame,
        [
            TableColumn("data", say("Data")),
            *parts.base_columns(frame, source.weight, say),
            TableColumn("estimate", say("Risk"), shown),
            TableColumn("se", say("Standard error"), shown),
            TableColumn("low", say("95% interval"), shown, until="high"),
            TableColumn("root_risk", say("With no split"), shown),
            TableColumn("reduction", say("Reduction"), PERCENT),
        ],
        notes=[risk_note(model, "cost", say), *parts.data_notes(model, source, say)],
        highlighted=range(1, len(rows)),
        base="n",
        lang=say.lang,
        estimate=rows[-1]["estimate"],
        se=rows[-1]["se"],
    )


def _risk_row(model: Model, grouped: GroupedPredictions, say: Words) -> dict[str, Any]:
    source, risk, root = grouped.source, accuracy.risk(model, grouped), accuracy.risk_of_root(model, grouped)
    bases = {"n": float(source.whole.n), "weighted_n": float(source.whole.weight)}
    against_root = {"root_risk": root, "reduction": float(1 - ratio(risk.estimate, root))}
    return {"data": parts.data_name(source, say), **bases, **risk._asdict(), **against_root}


def risk_note(model: Model, loss: str, say: Words) -> str:
    """What the risk measures."""
    if model.target.is_scale:
        return say("Risk is the mean squared error.")
    if loss == "brier":
        note = say("Risk is the Brier score: the squared error of the predicted shares.")
    elif model.priors_and_costs.costs is None:
        note = say("Risk is the share of cases that are predicted wrongly.")
    else:
        note = say("Risk is the mean cost of a prediction.")
    return note if model.priors_and_costs.priors is None else note + say(" Each class counts for its prior share.")


def roc_table(evaluation: Evaluation, focus: object, say: Words) -> Roc:
    """One class against the rest."""
    model = _with_classes(evaluation, "ROC curve")
    position = focus_of(model, focus) or Focus.of(model.target, [0])
    training = _roc(model, evaluation.in_training, position, None, say) if evaluation.in_training else None
    rebuilt = parts.rebuilding(evaluation, lambda withheld: roc_table(withheld, focus, say))
    return replace(_roc(model, evaluation.by_forecast, position, training, say), rebuilt=rebuilt)


def _roc(model: Model, grouped: GroupedPredictions, focus: Focus, training: Roc | None, say: Words) -> Roc:
    curve, area = accuracy.roc(grouped, focus)
    if np.isnan(area.estimate):
        facts = [say("no AUC, which needs cases both in the class and outside it")]
    else:
        facts = [say("AUC {estimate:.3f} (95% interval {low:.3f} – {high:.3f})", **area._asdict())]
    if training and not np.isnan(training.auc):
        facts.append(say("{auc:.3f} in training", auc=training.auc))
    notes = [say("Each row calls a case “{answer}” from its predicted share up.", answer=focus.label)]
    if grouped.trees:
        notes.append(say("So that the folds' trees can be pooled, shares are ranked within each."))
    return Roc(
        say("ROC curve: {subject}", subject=parts.subject(model, focus, say)),
        parts.subtitle(model, grouped.source, say, *facts),
        pd.DataFrame(curve),
        [
            TableColumn(
                "threshold", say("Percentile of the share") if grouped.trees else say("Predicted share"), PERCENT
            ),
            TableColumn("cumulative_n", say("Cases called"), COUNT),
            TableColumn("sensitivity", say("Sensitivity"), PERCENT, bar=1),
            TableColumn("specificity", say("Specificity"), PERCENT, bar=1),
            TableColumn("precision", say("Precision"), PERCENT),
        ],
        notes=[*notes, *parts.data_notes(model, grouped.source, say)],
        base="n",
        charts={"roc": charts.roc},
        lang=say.lang,
        auc=area.estimate,
        se=area.se,
        training=training,
    )


def _with_classes(evaluation: Evaluation, table: str) -> Model:
    model = evaluation.fit.model
    if model.target.is_scale:
        raise Error(f"{model.target.name!r} is a scale, so it has no {table}. Use risk() or gains().")
    return model
