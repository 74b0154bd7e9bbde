"""The figures and words of the tab about the selected node."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from dtnb.analysis.competitors import Competitor
from dtnb.analysis.rates import estimate, is_small
from dtnb.display import phrases
from dtnb.display.picture.measure import wrap
from dtnb.errors import Error
from dtnb.explorer.draft import Draft
from dtnb.explorer.inspection import Attempt, Inspection
from dtnb.explorer.view.charts import Bar, Gauge
from dtnb.explorer.workbench import Workbench
from dtnb.model import Condition, Moments, Stop
from dtnb.survey import Variable

MOST_ANSWERS = 6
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
        self.obstacle = ""
        """Why there are no candidates."""
        try:
            self.inspection = bench.inspection
        except Error as error:
            self.obstacle = str(error)

    @property
    def rule(self) -> str:
        """Who is here. Long questions are shortened, or they would push the figures out of sight."""
        conditions = self.node.rule.values()
        clauses = [phrases.asked(_in_brief(asked.variable), self.answers(asked), self.say) for asked in conditions]
        return self.say("; and ").join(clauses) or self.say("All cases")

    @cached_property
    def samples(self) -> list[tuple[str, Moments, Moments]]:
        """The training data and, if it is shown, the test data: its name, and its totals here and at the root."""
        sums = [(self.say("Training"), self.model.arrays.sums), (self.say("Test"), self.bench.test_sums())]
        return [(name, by_node[self.node.position], by_node[0]) for name, by_node in sums if by_node is not None]

    @property
    def figures(self) -> list[tuple[str, str, list[str]]]:
        """The rows of the node's table: a colour, a heading, and a cell for each sample."""
        say, target, here = self.say, self.model.target, [sums for _, sums, _ in self.samples]
        if target.is_scale:
            rows = [
                ("", say("Mean"), [self.gauge.figure(float(sums.mean)) for sums in here]),
                ("", say("Standard deviation"), [self.gauge.figure(math.sqrt(sums.variance)) for sums in here]),
            ]
        else:
            rows = [
                (colour, str(answer), [phrases.percent(float(sums.shares[i]), 1) for sums in here])
                for i, (answer, colour) in enumerate(zip(target.answers, self._class_colours, strict=True))
            ]
        if not self.gauge.is_stacked:
            spans = [self._interval(sums, root) for _, sums, root in self.samples]
            rows.insert(1 + (self.bench.focus or 0), ("", say("95% interval"), spans))
        shares = [phrases.percent(float(sums.weight / root.weight)) for _, sums, root in self.samples]
        base = say("Unweighted n") if self.model.info.weight else say("Cases")
        return [*rows, ("", base, [phrases.count(float(sums.n)) for sums in here]), ("", say("Share"), shares)]

    def _interval(self, sums: Moments, root: Moments) -> str:
        low, high = (self.gauge.figure(float(end)) for end in estimate(sums, self.bench.focus, root)[1:])
        if phrases.BLANK in (low, high):
            return phrases.BLANK
        return f"{low} – {high}" if self.model.target.is_scale else f"{low.removesuffix('%')}–{high}"

    @cached_property
    def _class_colours(self) -> list[str]:
        if self.gauge.is_stacked:
            return self.gauge.colours
        classes = range(len(self.model.target.levels))
        return ["var(--dtnb-accent)" if i == self.bench.focus else "var(--dtnb-line)" for i in classes]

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
        if split := node.split:
            how = say("Split by hand on {variable}.", variable=split.variable.title)
            return [*told, how] if split.by_hand else told
        plain = {Stop.COLLAPSED: say("It was collapsed by hand."), Stop.NOT_GROWN: say("It has not been grown yet.")}
        return [*told, plain.get(node.stopped) or phrases.stopped(self.model, node.stopped, say)]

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
    def yardstick(self) -> tuple[str, str]:
        """The figure that the method ranks by, and its heading."""
        say = self.say
        headings = {
            "log_p": say("Adjusted p"),
            "improvement": say("Improvement"),
            "gain_ratio": say("Gain ratio"),
            "modified_gain": say("Modified gain"),
            "gain": say("Information gain"),
            "gini": say("Gini index"),
        }
        return next((figure, heading) for figure, heading in headings.items() if figure in self.model.info.figures)

    def offers(self, inspection: Inspection) -> list[CompetitorRow]:
        """The candidates, best first."""
        figure = self.yardstick[0]
        scores = [(competitor.statistics or {}).get(figure, math.nan) for competitor in inspection.competitors]
        top = max((score for score in scores if not math.isnan(score)), default=None)
        charted = {name: profile.charted.sums for name, profile in inspection.profiles.items()}
        charted = {name: sums for name, sums in charted.items() if len(sums.moments) <= MOST_COLUMNS}
        gauge, offers = replace(self.gauge, groups=list(charted.values())), []  # one axis, to compare them by
        for competitor, score in zip(inspection.competitors, scores, strict=True):
            bars = gauge.bars(charted[competitor.variable.name]) if competitor.variable.name in charted else []
            shown = phrases.p_value(score) if figure == "log_p" else phrases.mean(score, top)
            split = self._branches(competitor.branches) or self.say("No allowed split")
            offers.append(CompetitorRow(competitor, split, shown, bars, gauge))
        return offers

    def gauge_for(self, attempt: Attempt) -> Gauge:
        """The axis of the split that is being tried."""
        children = [child.sums[None] for _, child in attempt.branches]
        return replace(self.gauge, groups=[attempt.draft.profile.charted.sums, *children])

    def branch_choices(self, draft: Draft) -> list[tuple[int, str]]:
        """Where an answer can be sent, numbered from 1; a plus is a new branch."""
        last = max(draft.numbers, default=-1)
        return [(branch, "+" if branch > last else str(branch + 1)) for branch in draft.choices]

    def missing_choices(self, draft: Draft) -> list[tuple[int | str, str]]:
        """Where the missing can be sent."""
        say, own = self.say, draft.choices[-1]
        branches = [(branch, say("Branch {n}", n=branch + 1)) for branch in draft.choices[:-1]]
        return [("", say("Automatic")), *branches, (own, say("Own branch"))]


def _in_brief(variable: Variable) -> Variable:
    """With the middle of its question left out, if that would take more than two lines."""
    lines = wrap(variable.title, room=190, size=12, most=2)
    return replace(variable, label=" ".join(lines)) if lines and lines[-1].startswith("…") else variable
