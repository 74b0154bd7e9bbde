"""A simplified rule set, as a table that can also predict."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from dtnb.analysis.evaluation import Evaluation
from dtnb.analysis.rates import focus_of, is_small
from dtnb.display import phrases
from dtnb.display.tables import parts
from dtnb.display.tables.columns import COUNT, ID, PERCENT, TableColumn
from dtnb.display.tables.table import Table
from dtnb.methods.entropy.rule_set import RuleSet, simplified
from dtnb.model import Condition, Model
from dtnb.model.moments import ratio
from dtnb.survey import as_survey
from dtnb.text.words import Words


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RuleSetTable(Table):
    """Rules in order, of which the first that a case meets decides.

    >>> rules = tree.rules(simplify=True)
    >>> rules.frame.rule.iloc[-1], set(rules.predict(survey)) == {"No", "Yes"}
    ('otherwise', True)
    """

    rule_set: RuleSet

    def apply(self, data: Any) -> pd.Series:
        """The number of the rule that decides each row."""
        survey = as_survey(data)
        return pd.Series(self.rule_set.apply(survey) + 1, survey.index, name="rule")

    def predict(self, data: Any) -> pd.Series:
        """The predicted answer of each row. Columns are found by name, and the index is kept."""
        rules, target = self.apply(data), self.rule_set.target
        predicted = pd.Index(target.answers).take(self.rule_set.verdicts[rules.to_numpy() - 1])
        return pd.Series(predicted, rules.index, name=target.name)


def rule_set_table(evaluation: Evaluation, focus: object, say: Words) -> RuleSetTable:
    """The rules, with their figures on the evaluated data. Their order matters, so a `focus` only marks its own."""
    model, found = evaluation.fit.model, simplified(evaluation.fit)
    position = None if focus is None else focus_of(model, focus)
    source, (covered, decided) = evaluation.by_node.source, found.totals(evaluation.fit.sample(evaluation.data))
    own_class = np.arange(len(found.rules)), found.verdicts
    frame = pd.DataFrame(
        {
            "number": np.arange(1, len(found.rules) + 1),
            "rule": [" AND ".join(map(str, rule)) or "otherwise" for rule in found.rules],
            "segment": [_worded(model, rule, say) for rule in found.rules],
            "prediction": [model.target.answers[verdict] for verdict in found.verdicts],
            "n": covered.n,
            "confidence": covered.shares[own_class],
            "lift": ratio(covered.shares[own_class], source.whole.shares[found.verdicts]),
            "decides": decided.n,
            "small_base": is_small(covered) & (covered.n > 0),
        }
    )
    notes = [
        say("Rules overlap, and the first that a case meets decides. Those that are surest in training come first."),
        say("A missing or unseen answer meets no condition that does not say so."),
        *parts.small_note(frame.small_base.to_numpy(), say),
        *parts.data_notes(model, source, say),
    ]
    accuracy = phrases.percent(decided.counts[own_class].sum() / source.whole.weight, 1)
    return RuleSetTable(
        say("Simplified rules: {subject}", subject=parts.subject(model, position, say)),
        say("{data}; {share} predicted right", data=parts.subtitle(model, source, say), share=accuracy),
        frame,
        _columns(say),
        notes=notes,
        highlighted=np.flatnonzero(np.isin(found.verdicts, position.classes if position else ())).tolist(),
        base="n",
        lang=say.lang,
        rule_set=found,
    )


def _worded(model: Model, rule: tuple[Condition, ...], say: Words) -> str:
    clauses = [phrases.clause(condition, say, whole=model.info.whole) for condition in rule]
    return say("\nAND ").join(clauses) or say("Otherwise")


def _columns(say: Words) -> list[TableColumn]:
    return [
        TableColumn("number", say("Rule"), ID),
        TableColumn("segment", say("IF")),
        TableColumn("prediction", say("THEN")),
        TableColumn("n", "n", COUNT, flag="small_base"),
        TableColumn("confidence", say("Confidence"), PERCENT, bar=1),
        TableColumn("lift", say("Index"), PERCENT),
        TableColumn("decides", say("Decides"), COUNT, base="decides"),
    ]
