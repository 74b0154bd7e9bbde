"""What a report is about, and the tables that it draws on. Every figure passes through a withholding `Evaluation`."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dtnb.analysis.evaluation import Evaluation, GroupedPredictions
from dtnb.analysis.gains import Aim
from dtnb.analysis.rates import focus_of
from dtnb.display import phrases
from dtnb.display.tables import PERCENT, Table, TableColumn, parts
from dtnb.display.tables.accuracy import confusion_table, risk_table
from dtnb.display.tables.gains import gains_table
from dtnb.display.tables.growth import importance_table
from dtnb.display.tables.rules import rules_table
from dtnb.errors import Error
from dtnb.model import Model
from dtnb.text.words import Words

NAMING = ("node", "name", "segment")


@dataclass(frozen=True, eq=False)
class Study:
    """A tree on its training or test data, seen from one class, in one language."""

    evaluation: Evaluation
    asked_focus: object
    say: Words
    _rankings: dict[int | None, Table] = field(default_factory=dict, init=False)

    @property
    def model(self) -> Model:
        return self.evaluation.fit.model

    @cached_property
    def focus(self) -> int | None:
        return focus_of(self.model, self.asked_focus)

    @property
    def is_mixed(self) -> bool:
        """Whether it is about all of three or more classes."""
        return len(self.model.target.levels) > 2 and self.focus is not None and self.asked_focus is None

    @property
    def is_tested(self) -> bool:
        return self.evaluation.by_node.source.kind == "test"

    @property
    def is_withholding(self) -> bool:
        return bool(self.evaluation.hidden.any())

    @cached_property
    def leaves(self) -> np.ndarray:
        """The positions of the segments: the leaves that have cases."""
        arrays = self.model.arrays
        return np.flatnonzero(arrays.is_leaf & (arrays.sums.n + self.evaluation.by_node.cases.n > 0))

    @cached_property
    def shown(self) -> np.ndarray:
        """The positions of the segments whose figures may be told."""
        return self.leaves[~self.evaluation.hidden[self.leaves]]

    @cached_property
    def judged(self) -> GroupedPredictions | None:
        """The cases with their forecasts, if any are left to judge."""
        try:
            grouped = self.evaluation.by_forecast
        except Error:  # it shares cases among its branches, which takes rows, and it was loaded without them
            return None
        return grouped if grouped.source.whole.n > 0 else None

    def number(self, value: float) -> str:
        """A rate or a mean, as the picture writes it."""
        whole = self.model.root.sums
        if self.focus is None:
            return phrases.mean(value, 2 * float(np.sqrt(whole.variance)))
        return phrases.percent(value, int(not self.is_mixed and 0 < whole.shares[self.focus] < 0.05))

    def joined(self, *sentences: str) -> str:
        """Sentences as a paragraph. Chinese puts no space between them."""
        return (" " if self.say.lang == "en" else "").join(filter(None, sentences))

    def ranking(self, focus: int | None) -> Table:
        """The whole gains table of one class, or of the mean."""
        if focus not in self._rankings:
            self._rankings[focus] = gains_table(self.evaluation, Aim(focus), "node", False, self.say)
        return self._rankings[focus]

    def segments(self) -> Table:
        """Who is in each segment, how large it is, and its rate or mean."""
        table, subject = self.ranking(self.focus), parts.subject(self.model, self.focus, self.say)
        columns = [c for c in table.columns if c.key not in ("hits", "gain") and not c.key.startswith("cumulative")]
        return replace(table, title=self.say("Segments: {subject}", subject=subject), columns=columns, charts={})

    def gains(self) -> Table:
        """What the best segments hold together. They are described in `segments`."""
        table, kept = self.ranking(self.focus), ("node", "name", "n", "share", "hits", "gain", "rate", "mean")
        columns = [c for c in table.columns if c.key in kept or c.key.startswith("cumulative")]
        notes = [self.say("A cumulative figure is for a segment together with all those above it.")]
        notes += [self.say("The last row is the withheld segments, taken together.")] * self.is_withholding
        return replace(table, columns=columns, notes=[*notes, *table.notes])

    def classes(self) -> Table:
        """The share of every class in each segment, in the order of `segments`."""
        table, source = self.ranking(self.focus), self.evaluation.by_node.source
        frame = table.frame.dropna(subset="node")[["node", "name", "n", "small_base"]]
        positions = pd.Index(self.model.ids).get_indexer(frame.node)
        answers = {f"share_{answer}": str(answer) for answer in source.target.answers}
        shares = pd.DataFrame(self.evaluation.by_node.cases[positions].shares, frame.index, list(answers))
        whole = dict(zip(answers, source.whole.shares.tolist(), strict=True))
        columns = [replace(column, spanner="") for column in table.columns if column.key in frame]
        return Table(
            self.say("Answers by segment: {subject}", subject=self.model.target.title),
            parts.subtitle(self.model, source, self.say),
            frame.join(shares),
            [*columns, *(TableColumn(key, answer, PERCENT, bar=1) for key, answer in answers.items())],
            totals={"n": float(source.whole.n), **whole},
            notes=[self.say("The last row is all cases."), *parts.small_note(frame.small_base, self.say)],
            lang=self.say.lang,
        )

    def accuracy(self) -> Table:
        """The confusion matrix, or for a scale the mean squared error."""
        table = (risk_table if self.focus is None else confusion_table)(self.evaluation, self.say)
        notes = [self.say("The cases of withheld segments are left out.")] * self.is_withholding
        return replace(table, notes=[*notes, *table.notes], charts={})

    def importance(self) -> Table:
        """What each question does for the tree. A split's improvement would give a withheld child away."""
        table = importance_table(self.model, self.say)
        columns = [column for column in table.columns if column.key in ("label", "relative", "share", "splits")]
        return replace(table, columns=columns, charts={})

    def rules(self) -> Table:
        """Every rule. That of a withheld segment keeps its conditions, and loses its prediction and its figures."""
        table = rules_table(self.evaluation, None, self.say)
        frame, is_shown = table.frame.astype({"prediction": object}), table.frame.node.isin(self.model.ids[self.shown])
        frame = frame.assign(**{key: frame[key].where(is_shown) for key in frame if key not in NAMING})
        notes = [self.say("A rule with no figures is that of a withheld segment.")] * self.is_withholding
        return replace(table, frame=frame, notes=[*notes, *table.notes])

    def tables(self) -> dict[str, Table]:
        """The tables that this tree allows, by a short name."""
        say, is_split, has_shown = self.say, len(self.model.arrays) > 1, len(self.shown) > 0
        offered: list[tuple[str, Any, object]] = [
            (say("Segments"), self.segments, True),
            (say("Answers"), self.classes, has_shown and len(self.model.target.levels) > 2),
            (say("Gains"), self.gains, is_split and has_shown),
            (say("Importance"), self.importance, is_split and not self.is_withholding),
            (say("Accuracy"), self.accuracy, self.judged),
            (say("Rules"), self.rules, True),
        ]
        return {name: make() for name, make, is_possible in offered if is_possible}
