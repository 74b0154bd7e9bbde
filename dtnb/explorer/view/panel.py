"""The numbers and words of the tab about the selected node."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from dtnb.analysis.competitors import Competitor
from dtnb.analysis.expected import could_be_chance, training_sums
from dtnb.analysis.rates import is_small, rates
from dtnb.display import phrases
from dtnb.errors import Error
from dtnb.explorer.draft import Draft
from dtnb.explorer.inspection import Attempt, Inspection
from dtnb.explorer.messages import Message, why_leaf
from dtnb.explorer.view.charts import Bar, Gauge
from dtnb.explorer.workbench import Workbench
from dtnb.methods import registry
from dtnb.methods.description import Statistic
from dtnb.model import Condition, Moments
from dtnb.survey import Variable
from dtnb.text.formats import shortened

ACCENT = "var(--dtnb-accent)"
MOST_ANSWERS = 6
MOST_LETTERS = 56  # of a question in a rule
MOST_COLUMNS = 40  # in a candidate's thumbnail


class CompetitorRow(NamedTuple):
    """A line in the list of candidates."""

    competitor: Competitor
    split: str
    score: str
    bars: list[Bar]
    gauge: Gauge


class Panel:
    """Who is in the node, how they answered, and what could split them."""

    def __init__(self, bench: Workbench) -> None:
        self.bench, self.say, self.node, self.model = bench, bench.say, bench.node, bench.tree.model
        self.gauge = Gauge(self.model, bench.focus, self.node.sums)
        self.inspection: Inspection | None = None
        self.obstacle = Message()
        """Why there are no candidates."""
        try:
            self.inspection = bench.inspection
        except Error as error:
            self.obstacle = Message.of(error, self.say)

    @property
    def rule(self) -> str:
        """Who is here. Long questions are shortened, or they would push the figures out of sight."""
        conditions = self.node.rule.values()
        clauses = [phrases.asked(in_brief(asked.variable), self.answers(asked), self.say) for asked in conditions]
        return self.say("; and ").join(clauses) or self.say("All cases")

    @cached_property
    def samples(self) -> list[tuple[str, Moments, Moments]]:
        """The training data and, if it is shown, the test data: its name, and its totals here and at the root."""
        sums = {self.say("Training"): training_sums(self.model)}
        if tested := self.bench.tested():
            sums[self.say("Test")] = tested.sums
        return [(name, by_node[self.node.position], by_node[0]) for name, by_node in sums.items()]

    @property
    def rows(self) -> list[tuple[str, str, list[str]]]:
        """The rows of the node's table: a colour, a heading, and a cell for each sample."""
        say, target, focus = self.say, self.model.target, self.bench.focus
        here = [sums for _, sums, _ in self.samples]
        if target.is_scale:
            rows = [("", say("Standard deviation"), [self.gauge.figure(math.sqrt(sums.variance)) for sums in here])]
        else:
            rows = [
                (colour, str(answer), [phrases.percent(float(sums.shares[i]), 1) for sums in here])
                for i, (answer, colour) in enumerate(zip(target.answers, self._class_colours, strict=True))
                if focus is None or focus.classes != (i,)
            ]
        if not self.gauge.is_stacked:
            rows = self._estimates() + rows
        shares = [phrases.percent(float(sums.weight / root.weight)) for _, sums, root in self.samples]
        base = say("Unweighted n") if self.model.info.weight else say("Cases")
        return [*rows, ("", base, [phrases.count(float(sums.n)) for sums in here]), ("", say("Share"), shares)]

    def _estimates(self) -> list[tuple[str, str, list[str]]]:
        """The rows of the focus or the mean: as observed, as expected if that differs, and the interval."""
        say, focus, figure = self.say, self.bench.focus, self.gauge.figure
        found = [rates(sums, focus, root) for _, sums, root in self.samples]
        observed = [float(rate.observed) for rate in found]
        if focus is None:
            rows = [("", say("Mean"), list(map(figure, observed)))]
        else:
            rows = [(ACCENT, focus.label, [phrases.percent(share, 1) for share in observed])]
        if (expected := [figure(float(rate.expected)) for rate in found]) != list(map(figure, observed)):
            rows.append(("", say("Expected"), expected))
        return [*rows, ("", say("95% interval"), [self._span(float(rate.low), float(rate.high)) for rate in found])]

    def _span(self, start: float, end: float) -> str:
        low, high = self.gauge.figure(start), self.gauge.figure(end)
        if phrases.BLANK in (low, high):
            return phrases.BLANK
        return f"{low} – {high}" if self.model.target.is_scale else f"{low.removesuffix('%')}–{high}"

    @cached_property
    def _class_colours(self) -> list[str]:
        if self.gauge.is_stacked:
            return self.gauge.colours
        classes = range(len(self.model.target.levels))
        in_focus = () if self.bench.focus is None else self.bench.focus.classes
        return [ACCENT if i in in_focus else "var(--dtnb-line)" for i in classes]

    @property
    def distribution(self) -> list[tuple[float, str]]:
        """Each class's per cent and colour; none for a scale target or an empty node."""
        if self.model.target.is_scale or not self.node.sums.n:
            return []
        return list(zip((100 * self.node.sums.shares).round(2).tolist(), self._class_colours, strict=True))

    @property
    def remarks(self) -> list[str]:
        """What it predicts, whether its base is small, and how it is split or why it is not."""
        node, say, told = self.node, self.say, []
        if not self.model.target.is_scale:
            predicted = self.model.target.answers[int(self.model.predictions[node.position])]
            told.append(say("It predicts “{answer}”.", answer=predicted))
        if node.sums.n and is_small(node.sums):
            told.append(say("Its base is small, so read its figures with care."))
        if not node.split:
            return [*told, why_leaf(node, say)]
        if node.split.by_hand:
            told.append(say("Split by hand on {variable}.", variable=in_brief(node.split.variable).title))
        if could_be_chance(self.model)[node.position]:
            told.append(say("Chance alone could well have made its split."))
        return told

    @property
    def surrogates(self) -> list[tuple[str, str, str]]:
        """For each: its question, the answers that it sends down each branch, and its agreement with the split."""
        if not (split := self.node.split):
            return []
        return [
            (
                test.variable.title,
                self._branches(Condition.of_test(test, branch) for branch in range(split.arity)),
                phrases.percent(test.statistics["agreement"]),
            )
            for test in split.surrogates
        ]

    def answers(self, condition: Condition) -> str:
        """The answers in a branch, worded as in the picture."""
        whole = condition.variable.name in self.model.info.whole
        return phrases.answers(condition, self.say, MOST_ANSWERS, whole=whole)

    def _branches(self, branches: Iterable[Condition]) -> str:
        return " | ".join(self.answers(branch) for branch in branches if branch.missing or not branch.admits_no_answer)

    @cached_property
    def criterion(self) -> Statistic:
        """The statistic by which the method ranks splits."""
        return registry.describe(self.model, self.say).criterion or Statistic("", "")

    def competitors(self, inspection: Inspection) -> list[CompetitorRow]:
        """The candidates, best first."""
        criterion = self.criterion
        scores = [(competitor.statistics or {}).get(criterion.name, math.nan) for competitor in inspection.competitors]
        top = max((score for score in scores if not math.isnan(score)), default=None)
        charted = {name: crosstab.charted.sums for name, crosstab in inspection.crosstabs.items()}
        charted = {name: sums for name, sums in charted.items() if len(sums.moments) <= MOST_COLUMNS}
        gauge, rows = replace(self.gauge, groups=list(charted.values())), []  # one axis, to compare them by
        for competitor, score in zip(inspection.competitors, scores, strict=True):
            bars = gauge.bars(charted[competitor.variable.name]) if competitor.variable.name in charted else []
            shown = phrases.p_value(score) if criterion.format == "log_p" else phrases.mean(score, top)
            split = self._branches(competitor.branches) or self.say("No allowed split")
            rows.append(CompetitorRow(competitor, split, shown, bars, gauge))
        return rows

    def gauge_for(self, attempt: Attempt) -> Gauge:
        """The axis of the split that is being tried."""
        children = [child.sums[None] for _, child in attempt.branches]
        return replace(self.gauge, groups=[attempt.draft.crosstab.charted.sums, *children])

    def branch_choices(self, draft: Draft) -> list[tuple[int, str]]:
        """Where an answer can be sent, numbered from 1; a plus is a new branch."""
        last = max(draft.numbers, default=-1)
        return [(branch, "+" if branch > last else str(branch + 1)) for branch in draft.choices]

    def missing_choices(self, draft: Draft) -> list[tuple[int | str, str]]:
        """Where the missing can be sent."""
        say, own = self.say, draft.choices[-1]
        branches = [(branch, say("Branch {n}", n=branch + 1)) for branch in draft.choices[:-1]]
        return [("", say("Automatic")), *branches, (own, say("Own branch"))]


def in_brief(variable: Variable) -> Variable:
    """The variable without the middle of a long question."""
    return replace(variable, short_label=shortened(variable.title, MOST_LETTERS))
