"""The textbook table of split criteria, and the working of R-C4.5's pooling."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dtnb.analysis import textbook
from dtnb.display import phrases
from dtnb.display.tables.columns import COUNT, Format, TableColumn, decimals
from dtnb.display.tables.table import Table
from dtnb.engine.interface import Sample
from dtnb.methods.entropy.information import entropy, gini
from dtnb.methods.fit import Fit
from dtnb.model import Node
from dtnb.text.words import Words

BITS = decimals(4)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Criteria(Table):
    """The split criteria of every predictor, with the `entropy` and the `gini` impurity of the target."""

    sample: Sample
    entropy: float
    gini: float

    def splits(self, variable: str) -> Table:
        """Every way to split one predictor in two, with the least Gini impurity marked.

        >>> len(dtnb.candidates(survey, "NEWSCHAN").splits("GENDER").frame)
        1
        """
        say, frame = Words(self.lang), textbook.binary_splits(self.sample, variable)
        title = say("Binary splits of {variable}", variable=frame.condition[0].variable.title)
        frame.insert(1, "branch", [phrases.answers(condition, say) for condition in frame.condition])
        columns = [
            TableColumn("branch", say("One branch")),
            *_entropy_columns(say),
            TableColumn("gini", say("Gini after"), BITS),
        ]
        best = np.flatnonzero(frame.gini <= frame.gini.min() + 1e-12).tolist()
        frame = frame.assign(condition=frame.condition.map(str))
        return Table(title, self.subtitle, frame, columns, highlighted=best, lang=self.lang)


def criteria_table(sample: Sample, mean: str, lang: str) -> Criteria:
    """The table of `dtnb.candidates`."""
    say, frame, counts = Words(lang), textbook.criteria(sample, mean), sample.sums.counts
    before = {"entropy": float(entropy(counts)), "gini": float(gini(counts))}
    subtitle = say(
        "{n} cases; entropy {entropy:.4f} bits, Gini impurity {gini:.4f}",
        n=phrases.count(float(sample.sums.n)),
        **before,
    )
    notes = [say("Entropy and Gini impurity are what is left after the split: the lower, the better.")]
    if frame.cut.notna().any():
        notes.append(say("A number is cut in two where its gain is greatest, with no charge for choosing the cut."))
    if (frame.n < sample.sums.n - 1e-6).any():
        notes.append(say("Figures are on the cases that answered. A gain is scaled down by their share."))
    if sample.weight:
        notes.append(say("Weighted by {weight}.", weight=sample.weight))
    columns = [
        TableColumn("label", say("Predictor")),
        TableColumn("branches", say("Branches"), COUNT),
        *_entropy_columns(say),
        TableColumn("modified_gain", say("Modified gain"), BITS, "R-C4.5"),
        TableColumn("gini", say("Multiway"), BITS, say("Gini after")),
        TableColumn("binary_gini", say("Best binary"), BITS, say("Gini after")),
        TableColumn("binary_branch", say("One branch"), spanner=say("Gini after")),
    ]
    binary = frame.pop("binary")
    frame = frame.astype(dict.fromkeys(textbook.CRITERIA, float)).assign(
        cut=[cut.high if cut else np.nan for cut in frame.cut],
        binary_split=[condition and str(condition) for condition in binary],
        binary_branch=[condition and phrases.answers(condition, say, most=6) for condition in binary],
    )
    title = say("Ways to split {target}", target=sample.target.title)
    return Criteria(title, subtitle, frame, columns, notes=notes, lang=lang, sample=sample, **before)  # type: ignore[arg-type]


def _entropy_columns(say: Words) -> list[TableColumn]:
    return [
        TableColumn("entropy", say("Entropy after"), BITS, "ID3"),
        TableColumn("gain", say("Information gain"), BITS, "ID3"),
        TableColumn("split_information", say("Split information"), BITS, "C4.5"),
        TableColumn("gain_ratio", say("Gain ratio"), BITS, "C4.5"),
    ]


def pooling_table(fit: Fit, node: Node, variable: str | None, lang: str) -> Table:
    """The table of `Tree.pooling`. A predictor's name and gains are shown once, beside its first answer."""
    say, frame = Words(lang), textbook.pooling(fit, node, variable)
    once = frame[["label", "mean_entropy", "gain", "modified_gain"]].mask(frame.variable.duplicated(), axis=0)
    columns = [
        TableColumn("label_once", say("Predictor")),
        TableColumn("answer", say("Answer")),
        TableColumn("n", "n", COUNT),
        TableColumn("entropy", say("Entropy"), BITS),
        TableColumn("pooled", say("Pooled"), Format(lambda pooled: "✓" if pooled else "", is_figure=False)),
        TableColumn("mean_entropy_once", say("Average entropy"), BITS),
        TableColumn("gain_once", say("Information gain"), BITS),
        TableColumn("modified_gain_once", say("Modified gain"), BITS),
    ]
    notes = [say("Answers of at least the average entropy share one branch, unless that would leave no split.")]
    if frame.empty:
        notes = [say("No nominal predictor can split this node, so there is nothing to pool.")]
    chosen = node.split.variable.name if node.split and not node.split.by_hand else None
    return Table(
        say("Pooling at node {id}", id=node.id),
        phrases.rule(node, say),
        pd.concat([frame, once.add_suffix("_once")], axis=1),
        columns,
        notes=notes,
        highlighted=np.flatnonzero(frame.variable == chosen).tolist(),
        base="n",
        lang=lang,
    )
