"""How often a tree's predictors, cuts and segments come back on bootstrap samples."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from dtnb.analysis.evaluation import is_shaped_by_hand
from dtnb.analysis.stability import SAME_SEGMENT, Regrowth
from dtnb.display import phrases
from dtnb.display.charts import stability as stability_charts
from dtnb.display.tables import parts
from dtnb.display.tables.columns import COUNT, Format, TableColumn
from dtnb.display.tables.table import Table
from dtnb.survey import Variable
from dtnb.text.words import Words

SHARE = Format(phrases.percent, "0%")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Stability(Table):
    """The table of predictors, which shows those of the `cuts` and the `segments` below itself.

    >>> tree.stability(20).segments.frame.columns.tolist()
    ['node', 'name', 'segment', 'n', 'returns', 'overlap']
    """

    cuts: Table
    segments: Table
    all_cuts: pd.DataFrame
    """Every cut that any tree made, with the share of the trees that made it."""

    @property
    def variables(self) -> Table:
        """The table of predictors alone."""
        parts = self.title, self.subtitle, self.frame, self.columns
        return Table(*parts, notes=self.notes, highlighted=self.highlighted, lang=self.lang)

    def withheld(self, under: float = 5) -> Self:
        return replace(self, segments=self.segments.withheld(under))

    def to_html(self, rows: int | None = None) -> str:
        return "\n".join([super().to_html(rows), *(table.to_html(rows) for table in self._below)])

    def to_text(self, rows: int | None = None) -> str:
        return "\n\n".join([super().to_text(rows), *(table.to_text(rows) for table in self._below)])

    @property
    def _below(self) -> list[Table]:
        return [table for table in (self.cuts, self.segments) if len(table.frame)]


def stability_table(regrowth: Regrowth, say: Words) -> Stability:
    """The three tables."""
    model, frame = regrowth.model, regrowth.variables()
    samples = say("{n} bootstrap samples of the training data", n=phrases.count(len(regrowth.leaves)))
    subtitle = " • ".join([samples, phrases.method(model, say), phrases.cases(model, say)])
    cuts, segments = _cuts(regrowth, subtitle, say), _segments(regrowth, subtitle, say)
    return Stability(
        say("Stability: {subject}", subject=model.target.title),
        subtitle,
        frame,
        [
            TableColumn("label", say("Predictor")),
            TableColumn("root", say("At the root"), SHARE, say("Share of trees"), bar=1),
            TableColumn("used", say("Anywhere"), SHARE, say("Share of trees"), bar=1),
        ],
        notes=_notes(regrowth, say),
        highlighted=frame.index[frame.in_tree].tolist(),
        charts={
            "variables": stability_charts.variables,
            **({"cuts": lambda table: table.cuts.plot()} if cuts.charts else {}),
            "segments": lambda table: table.segments.plot(),
        },
        lang=say.lang,
        cuts=cuts,
        segments=segments,
        all_cuts=regrowth.all_cuts(),
    )


def _notes(regrowth: Regrowth, say: Words) -> list[str]:
    model = regrowth.model
    low, median, high = np.quantile(regrowth.leaves, [0.05, 0.5, 0.95], method="inverted_cdf").tolist()
    sizes = {"own": int(model.arrays.is_leaf.sum()), "median": median, "low": low, "high": high}
    notes = [
        say("Bold predictors are in this tree."),
        say("Leaves: {own} in this tree; {median} in a typical one, and {low} to {high} in nine of ten.", **sizes),
    ]
    if bare := float(np.mean(regrowth.roots < 0)):
        notes.append(say("{share} of the trees have no split at all.", share=phrases.percent(bare)))
    if model.info.options.get("prune") == "cv":
        notes.append(say("Each is pruned at the alpha that cross-validation chose on the whole data."))
    if is_shaped_by_hand(model):
        notes.append(say("This tree was shaped by hand. The others are the method's own, with no edit repeated."))
    return notes


def _cuts(regrowth: Regrowth, subtitle: str, say: Words) -> Table:
    frame, known = regrowth.own_cuts(), {variable.name: variable for variable in regrowth.model.predictors}
    variables = [known[name] for name in frame.variable]
    frame["label"] = [variable.title for variable in variables]
    frame["cut_text"] = list(map(_cuts_text, variables, frame.cut))
    frame["median_text"] = list(map(_cuts_text, variables, frame["median"]))
    frame["range_text"] = list(map(_cuts_text, variables, frame.low, frame.high))
    chart = stability_charts.of_cuts([known[name] for name in frame.variable.unique()], regrowth.all_cuts())
    nearest = say("Their nearest cut")
    return Table(
        say("Where the cuts fall"),
        subtitle,
        frame,
        [
            TableColumn("label", say("Predictor")),
            TableColumn("cut_text", say("Cut after")),
            TableColumn("found", say("Trees that cut it"), SHARE, bar=1),
            TableColumn("median_text", say("Typically"), spanner=nearest),
            TableColumn("range_text", say("In nine of ten"), spanner=nearest),
        ],
        charts={"cuts": chart} if variables else {},
        lang=say.lang,
    )


def _cuts_text(variable: Variable, *ends: float) -> str:
    """A cut, or the range between two."""
    cuts = [cut for cut in dict.fromkeys(ends) if not np.isnan(cut)]
    return " – ".join(phrases.threshold(cut) if variable.is_scale else str(variable.answers[int(cut)]) for cut in cuts)


def _segments(regrowth: Regrowth, subtitle: str, say: Words) -> Table:
    nodes = regrowth.segments
    figures = {
        "segment": parts.segments(regrowth.model, nodes, say),
        "n": [float(node.sums.n) for node in nodes],
        "returns": (regrowth.overlaps >= SAME_SEGMENT).mean(axis=0),
        "overlap": regrowth.overlaps.mean(axis=0),
    }
    meaning = say(
        "Overlap is the cases that a segment shares with its closest node in a tree, over the cases in either. "
        "A segment comes back when that is {share} or more.",
        share=phrases.percent(SAME_SEGMENT),
    )
    return Table(
        say("Which segments come back"),
        subtitle,
        pd.DataFrame({**parts.node_values(nodes), **figures}),
        [
            *parts.node_columns(nodes, say),
            TableColumn("segment", say("Segment")),
            TableColumn("n", "n", COUNT),
            TableColumn("returns", say("Comes back"), SHARE, bar=1),
            TableColumn("overlap", say("Mean overlap"), SHARE),
        ],
        notes=[meaning],
        base="n",
        charts={"segments": stability_charts.segments},
        lang=say.lang,
    )
