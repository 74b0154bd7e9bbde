"""The tables that tell how a tree came about: candidates at a node, importance, and the pruning sequence."""

from collections.abc import Sequence
from functools import partial
from itertools import compress

import numpy as np
import pandas as pd

from dtnb.analysis import importance
from dtnb.analysis.competitors import Competitor, competitors
from dtnb.analysis.evaluation import Source
from dtnb.display import phrases
from dtnb.display.charts import tables as charts
from dtnb.display.tables import parts, statistics
from dtnb.display.tables.accuracy import risk_note
from dtnb.display.tables.columns import COUNT, ID, PERCENT, TableColumn, fitted
from dtnb.display.tables.table import Table
from dtnb.editing.edits import pruning_of
from dtnb.methods import registry
from dtnb.methods.fit import Fit
from dtnb.model import Model, Node, NodeName, Pruning
from dtnb.model.moments import ratio
from dtnb.text.words import Words


def candidates_table(fit: Fit, name: NodeName, say: Words) -> Table:
    """Each predictor's best split at one node."""
    model, node = fit.model, fit.model.node(name)
    ranked, verdict = competitors(fit, node)
    frame = _competitors_frame(model, node, ranked, say)
    notes = []
    if node.parent:
        notes.append(say("Who is here: {segment}.", segment=phrases.rule(node, say, parts.MOST_ANSWERS)))
    if ranking := registry.describe(model, say).ranking:
        notes.append(ranking)
    if why := verdict or node.stopped:
        notes.append(say("The method does not split this node. {why}", why=phrases.stopped(model, why, say)))
    if frame.tied.any():
        notes.append(say("Of predictors that tie, the earlier one is taken."))
    return Table(
        say("Candidates at node {node}", node=node.id),
        parts.subtitle(model, Source("training", model.target, node.sums, model.info.weight), say),
        frame,
        [
            TableColumn("rank", say("Rank"), ID),
            TableColumn("label", say("Predictor")),
            TableColumn("split", say("Best split")),
            *statistics.columns_of(model, frame, say),
            TableColumn("remark", ""),
        ],
        notes=notes,
        highlighted=np.flatnonzero(frame.best).tolist(),
        lang=say.lang,
    )


def _competitors_frame(model: Model, node: Node, ranked: Sequence[Competitor], say: Words) -> pd.DataFrame:
    names, info = model.info.statistics, model.info
    values = np.array([[(competitor.statistics or {}).get(name, np.nan) for name in names] for competitor in ranked])
    flags = {
        "best": [competitor.is_best for competitor in ranked],
        "in_use": [bool(node.split and node.split.variable.name == competitor.variable.name) for competitor in ranked],
        "tied": [competitor.is_tied for competitor in ranked],
        "exhaustive": [competitor.variable.name not in (*info.approximated, *info.binned) for competitor in ranked],
    }
    words = say("best"), say("in use"), say("tied"), say("not exhaustive")
    remarks = [
        compress(words, (best, used, tied, not whole)) for best, used, tied, whole in zip(*flags.values(), strict=True)
    ]
    return pd.DataFrame(
        {
            "rank": pd.array([competitor.rank for competitor in ranked], "Int64"),
            "variable": [competitor.variable.name for competitor in ranked],
            "label": [competitor.variable.title for competitor in ranked],
            "split": [_split_words(competitor, say, competitor.variable.name in info.whole) for competitor in ranked],
            **statistics.with_plain_values(names, values),
            **flags,
            "remark": [say(", ").join(remark) for remark in remarks],
        }
    )


def _split_words(competitor: Competitor, say: Words, whole: bool) -> str:
    """The answers in each branch that some case could take."""
    branches = [branch for branch in competitor.branches if branch.missing or not branch.admits_no_answer]
    words = [phrases.answers(branch, say, parts.MOST_ANSWERS, whole=whole) for branch in branches]
    if len(words) > parts.MOST_ANSWERS:
        words[parts.MOST_ANSWERS - 1 :] = [say("{n} more branches", n=len(words) - parts.MOST_ANSWERS + 1)]
    return " | ".join(words) or say("No allowed split")


def importance_table(model: Model, say: Words) -> Table:
    """The predictors that the tree reads, by how much they do."""
    found = importance.importance(model)
    total = found["as_primary"] + found["as_surrogate"]
    names = {"variable": [v.name for v in model.predictors], "label": [v.title for v in model.predictors]}
    shares = {"importance": total, "share": ratio(total, total.sum()), "relative": ratio(total, total.max())}
    frame = pd.DataFrame(names | shares | found).iloc[model.arrays.used]
    frame = frame.sort_values("importance", ascending=False, kind="stable", ignore_index=True)
    shown = fitted(total)
    columns = [
        TableColumn("label", say("Predictor")),
        TableColumn("relative", say("Relative to the top"), PERCENT, bar=1),
        TableColumn("share", say("Share"), PERCENT),
        TableColumn("importance", say("Importance"), shown),
        TableColumn("splits", say("Splits"), COUNT),
    ]
    if frame.as_surrogate.any():
        columns.insert(-1, TableColumn("as_surrogate", say("Of that, as surrogate"), shown))
    return Table(
        say("Importance: {subject}", subject=model.target.title),
        parts.subtitle(model, Source.training(model), say),
        frame,
        columns,
        notes=_importance_notes(model, frame, say),
        charts={"bars": charts.importance},
        lang=say.lang,
    )


def _importance_notes(model: Model, frame: pd.DataFrame, say: Words) -> list[str]:
    if statistic := importance.criterion(model, say):
        measure = statistic.heading.lower()
    else:
        measure = say("fall in variance") if model.target.is_scale else say("fall in Gini impurity")
    notes = [say("Importance adds up the {measure} of a predictor's splits.", measure=measure)]
    if frame.as_surrogate.any():
        notes.append(say("A surrogate earns the split's improvement times its adjusted agreement."))
    if unused := len(model.predictors) - len(frame):
        notes.append(say("Not used: {n} of the predictors. One may matter, yet be hidden by a similar one.", n=unused))
    return notes


def pruning_table(fit: Fit, say: Words) -> Table:
    """The nested subtrees, from the root alone upwards."""
    model, steps = fit.model, pruning_of(fit)
    is_this = (np.arange(len(steps.leaves)) == steps.chosen) & (steps.leaves == model.arrays.is_leaf.sum())
    values = {"leaves": steps.leaves, "alpha": steps.alpha, "cp": ratio(steps.alpha, steps.training_risk[0])}
    values |= {"training_risk": steps.training_risk, "risk": steps.risk, "se": steps.se, "chosen": is_this}
    judge = {"cv": say("Cross-validated"), "test": say("Test data"), "training": say("Training data")}[steps.judged_by]
    method, cases, *priors_and_costs = phrases.facts(model, say)
    shown, is_brier = fitted(steps.risk), steps.loss == "brier" and not model.target.is_scale
    columns = [
        TableColumn("leaves", say("Leaves"), ID),
        TableColumn("alpha", say("Alpha"), fitted(steps.alpha)),
        TableColumn("cp", say("Alpha over root's risk"), fitted(values["cp"])),
        TableColumn("risk", say("Risk"), shown, judge),
        TableColumn("se", say("Standard error"), shown, judge),
    ]
    if steps.judged_by != "training":
        columns.insert(-2, TableColumn("training_risk", say("Training risk"), shown))
    return Table(
        say("Pruning: {subject}", subject=model.target.title),
        " • ".join([judge, method, say("grown on {cases}", cases=cases), *priors_and_costs]),
        pd.DataFrame(values),
        columns,
        notes=_pruning_notes(model, steps, say),
        highlighted=np.flatnonzero(is_this).tolist(),
        charts={"curve": partial(charts.pruning, risk_name=say("Risk (Brier score)") if is_brier else say("Risk"))},
        lang=say.lang,
    )


def _pruning_notes(model: Model, steps: Pruning, say: Words) -> list[str]:
    notes = [risk_note(model, steps.loss, say), say("Alpha is the price of a leaf from which a subtree is the best.")]
    if model.pruning is None:
        return [*notes, say("These are this tree's own subtrees, and did not choose it.")]
    if model.edited or "se" not in model.info.options:
        return [*notes, say("Marked: the subtree that was kept.")]
    if model.info.design and steps.judged_by == "cv" and steps.chosen == 0 and steps.risk.argmin():
        return [*notes, say("Marked: the root, since no subtree is clearly better across the folds.")]
    if not model.info.options["se"]:
        return [*notes, say("Marked: the one with the least risk.")]
    se = f"{model.info.options['se']:g}"
    return [*notes, say("Marked: the smallest within {se} × the standard error of the least risk.", se=se)]
