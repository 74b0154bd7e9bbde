"""A tree as IF-THEN rules: one for each leaf, with one condition for each variable."""

import itertools
from collections.abc import Sequence

import numpy as np
import pandas as pd

from dtnb.analysis.evaluation import Evaluation, GroupedPredictions, Source
from dtnb.analysis.rates import Focus, estimate, focus_of, is_small
from dtnb.display import phrases
from dtnb.display.tables import parts
from dtnb.display.tables.columns import COUNT, PERCENT, TableColumn, fitted
from dtnb.display.tables.table import Table
from dtnb.model import Condition, Missing, Model, Moments, Node
from dtnb.model.moments import ratio
from dtnb.text.words import Words

MARKS = {Missing.WOULD: " †", Missing.MAYBE: " ‡"}


def rules_table(evaluation: Evaluation, focus: object, say: Words) -> Table:
    """The rules in the order of the picture; or those that predict one class, the surest in training first."""
    model, grouped = evaluation.fit.model, evaluation.by_node
    position = None if focus is None else focus_of(model, focus)
    leaves = _leaves(model, grouped, position)
    if position is not None:  # that a withheld leaf predicts the focus would tell its answers
        leaves = [leaf for leaf in leaves if not evaluation.hidden[leaf.position]]
    found = _figures(model, grouped.cases, leaves)
    if grouped.source.kind != "training":
        before = _figures(model, model.arrays.sums, leaves)
        found |= {f"training_{key}": before[key] for key in ("n", "confidence", "mean") if key in before}
    notes = _missing_notes(model, leaves, say) if leaves else [say("No leaf predicts this class. See gains().")]
    frame = pd.DataFrame({**parts.node_values(leaves), **_words(model, leaves, say), **found})
    if (hidden := evaluation.hidden[[leaf.position for leaf in leaves]]).any():
        told = frame.astype({"prediction": object})[["prediction", *found]]
        frame = frame.assign(**{key: column.mask(hidden) for key, column in told.items()})
        notes.insert(0, say("A rule with no figures is that of a withheld segment."))
    return Table(
        say("Rules: {subject}", subject=parts.subject(model, position, say)),
        parts.subtitle(model, grouped.source, say),
        frame,
        [*parts.node_columns(leaves, say), *_columns(model, grouped.source, found, say)],
        notes=[*notes, *parts.small_note(found["small_base"], say), *parts.data_notes(model, grouped.source, say)],
        base="n",
        rebuilt=parts.rebuilding(evaluation, lambda withheld: rules_table(withheld, focus, say)),
        lang=say.lang,
    )


def _leaves(model: Model, grouped: GroupedPredictions, focus: Focus | None) -> list[Node]:
    reached, leaves, waiting = model.arrays.sums.n + grouped.cases.n > 0, [], [model.root]
    while waiting:
        node = waiting.pop()
        waiting.extend(node.children[::-1])
        if not node.children and reached[node.position]:
            leaves.append(node)
    if focus is None:
        return leaves
    chosen = [leaf for leaf in leaves if model.predictions[leaf.position] in focus.classes]
    return sorted(chosen, key=lambda leaf: -focus.share(model.forecasts[leaf.position]))


def _words(model: Model, leaves: Sequence[Node], say: Words) -> dict[str, list]:
    """Each rule exactly, in the variables' names, and as people read it."""

    def word(condition: Condition) -> str:
        return phrases.clause(condition, say, whole=model.info.whole) + MARKS.get(condition.missing, "")

    predictions = model.predictions[[leaf.position for leaf in leaves]].tolist()
    return {
        "rule": [" AND ".join(conditions) for conditions in parts.worded_rules(leaves, str)],
        "segment": [say("\nAND ").join(clauses) or say("All cases") for clauses in parts.worded_rules(leaves, word)],
        "prediction": predictions if model.target.is_scale else [model.target.answers[i] for i in predictions],
    }


def _figures(model: Model, nodes: Moments, leaves: Sequence[Node]) -> dict[str, np.ndarray]:
    positions = [leaf.position for leaf in leaves]
    groups, whole = nodes[positions], nodes[0]
    found = {"n": groups.n, "weighted_n": groups.weight, "share": groups.weight / whole.weight}
    found["small_base"] = is_small(groups) & (groups.n > 0)
    if model.target.is_scale:
        return found | dict(zip(("mean", "low", "high"), estimate(groups, None), strict=True))
    predicted, estimates = model.predictions[positions], np.empty((3, len(leaves)))
    for verdict in np.unique(predicted):
        estimates[:, predicted == verdict] = estimate(groups[predicted == verdict], verdict, whole)
    found |= dict(zip(("confidence", "low", "high"), estimates, strict=True))
    found["lift"] = ratio(found["confidence"], whole.shares[predicted])
    if model.priors_and_costs.priors is not None:
        found["confidence_under_priors"] = model.priors_and_costs.forecasts(nodes)[positions, predicted]
    return found


def _columns(model: Model, source: Source, found: dict[str, np.ndarray], say: Words) -> list[TableColumn]:
    shown = fitted(model.forecasts) if model.target.is_scale else PERCENT
    then = (
        TableColumn("prediction", say("THEN"), shown)
        if model.target.is_scale
        else TableColumn("prediction", say("THEN"))
    )
    figures = [
        *parts.base_columns(found, source.weight, say, say("Cases")),
        TableColumn("share", "%", PERCENT, say("Cases")),
        *([] if source.kind == "training" else [TableColumn("mean", say("Mean"), shown)]),
        TableColumn("confidence", say("Confidence"), PERCENT, bar=1),
        TableColumn("low", say("95% interval"), shown, until="high"),
        TableColumn("lift", say("Index"), PERCENT),
        TableColumn("confidence_under_priors", say("Under priors"), PERCENT),
        TableColumn("training_n", "n", COUNT, say("Training"), base="training_n"),
        TableColumn("training_confidence", say("Confidence"), PERCENT, say("Training"), base="training_n"),
    ]
    return [TableColumn("segment", say("IF")), then, *(column for column in figures if column.key in found)]


def _missing_notes(model: Model, leaves: Sequence[Node], say: Words) -> list[str]:
    """Where a missing answer, or one that training never saw, goes."""
    ways = {asked.missing for asked in itertools.chain.from_iterable(leaf.rule.values() for leaf in leaves)}
    notes = []
    if Missing.YES in ways:
        notes.append(say("“No answer” includes answers that training never saw."))
    if Missing.WOULD in ways:
        notes.append(say("† A missing or unseen answer meets this too, though no training case here had one."))
    if Missing.MAYBE in ways:
        splits = model.arrays.splits
        if (splits.variable[splits.arity > 0, 1:] >= 0).any():
            note = say("‡ A missing or unseen answer follows the surrogates in tree.nodes, or else the larger branch.")
        else:
            note = say("‡ A case with a missing or unseen answer is shared among the branches by their size.")
        notes.append(note + say(" It is counted where it goes."))
    if Missing.NO in ways:
        notes.append(say("A missing or unseen answer meets no condition that does not say so."))
    return notes
