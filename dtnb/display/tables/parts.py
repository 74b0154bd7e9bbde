"""What a tree's tables have in common: saying which data they are on, and the columns of a segment."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dtnb.analysis.evaluation import Evaluation, Source
from dtnb.analysis.rates import SMALL_BASE, Focus
from dtnb.display import phrases
from dtnb.display.tables.columns import FLAG, ID, TableColumn, counted
from dtnb.model import Condition, Model, Node
from dtnb.text.words import Words

MOST_ANSWERS = 8  # listed in a segment's description; rules list them all


def data_name(source: Source, say: Words) -> str:
    """Which data this is."""
    if source.kind == "cv":
        return say("Cross-validated, {folds} folds", folds=source.folds)
    return say("Training data") if source.kind == "training" else say("Test data")


def subtitle(model: Model, source: Source, say: Words, *more: str) -> str:
    """The data, the method, the cases and their weight."""
    n = phrases.count(float(source.whole.n))
    if source.weight:
        cases = say("{n} cases, weighted by {weight}", n=n, weight=source.weight)
    else:
        cases = say("1 case, unweighted") if n == "1" else say("{n} cases, unweighted", n=n)
    design = source.design.facts(say) if source.design else []
    return " • ".join([data_name(source, say), phrases.method(model, say), cases, *design, *more])


def subject(model: Model, focus: Focus | None, say: Words) -> str:
    """The target, and the class in focus."""
    if focus is None:
        return model.target.title
    question = model.target.title.rstrip(":： ")
    return say("{question} = {answer}", question=question, answer=focus.label)


def data_notes(model: Model, source: Source, say: Words, flattered: bool = True) -> list[str]:
    """What a reader should know about the data before trusting figures on it."""
    notes = []
    if flattered and source.kind == "training" and len(model.arrays) > 1:
        notes.append(say("These cases chose the splits, so the figures flatter the tree. Test data is a fairer judge."))
    if source.kind == "test" and model.pruning and model.pruning.judged_by == "test":
        notes.append(say("If this is the sample that pruned the tree, the figures flatter it a little."))
    if source.kind == "cv":
        notes.append(say("Each case is judged by a tree that was grown and pruned without it."))
    if model.info.weight and not source.weight:
        notes.append(
            say("The tree is weighted by {weight}, but this data is taken unweighted.", weight=model.info.weight)
        )
    notes += phrases.key(model.target, say)
    notes += phrases.left_out(source.left_out, say, () if source.kind == "test" else model.info.notices)
    notes += [mismatch.note(say) for mismatch in source.mismatches]
    if new := [str(answer) for answer in source.target.answers[len(model.target.levels) :]]:
        notes.append(say("Not in training, so never predicted: {classes}.", classes=phrases.listing(new, say, 10)))
    return notes


def rebuilding(evaluation: Evaluation, make: Callable[[Evaluation], Any]) -> Callable[[float], Any] | None:
    """A table's `rebuilt`. Cross-validated figures pool many trees, and so give no segment away."""
    return None if evaluation.cv else lambda under: make(replace(evaluation, withhold=under))


def small_note(flags: Any, say: Words) -> list[str]:
    """What the star means, if any row has one."""
    return [say("{flag} Small base: under {n} effective cases.", flag=FLAG, n=SMALL_BASE)] if np.any(flags) else []


def base_columns(found: Any, is_weighted: object, say: Words, spanner: str = "") -> list[TableColumn]:
    """The respondents, starred where they are few, and under a weight their weighted number."""
    respondents = TableColumn(
        "n", "n", counted(found["n"]), spanner, flag="small_base" if "small_base" in found else ""
    )
    weighted = TableColumn("weighted_n", say("Weighted"), counted(found["weighted_n"]), spanner)
    return [respondents, weighted] if is_weighted else [respondents]


def node_columns(nodes: Iterable[Node], say: Words) -> list[TableColumn]:
    """A node's id and, if any has one, its name."""
    number, name = TableColumn("node", say("Node"), ID), TableColumn("name", say("Name"))
    return [number, name] if any(node.name for node in nodes) else [number]


def node_values(nodes: Sequence[Node]) -> Mapping[str, Any]:
    """The values for `node_columns`."""
    return {"node": np.array([node.id for node in nodes], int), "name": [node.name for node in nodes]}


def worded_rules(nodes: Iterable[Node], word: Callable[[Condition], str]) -> list[list[str]]:
    """Each node's merged conditions as text. One that many nodes have is worded once."""
    known: dict[tuple, str] = {}

    def once(asked: Condition) -> str:
        key = asked.variable.name, asked.levels, asked.low, asked.high, asked.missing
        return known.get(key) or known.setdefault(key, word(asked))

    return [list(map(once, node.rule.values())) for node in nodes]


def segments(model: Model, nodes: Iterable[Node], say: Words) -> list[str]:
    """Who is in each node, a condition to a line."""
    word = functools.partial(phrases.clause, say=say, most=MOST_ANSWERS, whole=model.info.whole)
    return ["\n".join(clauses) or say("All cases") for clauses in worded_rules(nodes, word)]
