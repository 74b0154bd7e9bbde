"""The charts of a tree's stability."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from dtnb.display import palette, phrases
from dtnb.display.charts.tables import MOST_BARS, headed
from dtnb.display.tables.table import Chart, Table
from dtnb.survey import Variable
from dtnb.text.formats import shortened
from dtnb.text.words import Words

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_PANELS, MOST_LINES, MOST_LABELS = 6, 4, 12


def variables(table: Table) -> "Figure":
    """A bar for each of the predictors that are used most, with the part in which it is the root."""
    say, top = Words(table.lang), table.frame.head(MOST_BARS)
    with headed(table, height=1.8 + 0.3 * max(len(top), 2)) as axes:
        _share_bars(axes, top.used, [shortened(label, 44) for label in top.label], palette.LIGHT, say, say("Anywhere"))
        axes.barh(top.index, top.root, 0.65, color=palette.BELOW, label=say("At the root"))
        for label, in_tree in zip(axes.get_yticklabels(), top.in_tree, strict=True):
            label.set_fontweight("bold" if in_tree else "normal")
        axes.figure.legend(loc="outside lower center", ncols=2)
    return axes.figure


def segments(table: Table) -> "Figure":
    """A bar for each of the largest segments, with the steadiest on top."""
    say, top = Words(table.lang), table.frame.dropna().nlargest(MOST_BARS, "n")
    top = top.sort_values("returns", ascending=False, kind="stable")
    lines = [(name or text).split("\n") for name, text in zip(top.name, top.segment, strict=True)]
    lines = [["…", *own[1 - MOST_LINES :]] if len(own) > MOST_LINES else own for own in lines]
    labels = ["\n".join(shortened(line, 56) for line in own) for own in lines]
    row = 0.16 + 0.15 * max(map(len, lines), default=1)
    with headed(table, height=1.4 + row * max(len(top), 2), width=8) as axes:
        _share_bars(axes, top.returns, labels, palette.BELOW, say)
        axes.tick_params(axis="y", labelsize=9)
    return axes.figure


def _share_bars(axes: Any, shares: pd.Series, labels: list[str], colour: str, say: Words, name: str = "") -> None:
    bars = axes.barh(range(len(shares)), shares, 0.65, color=colour, label=name)
    axes.bar_label(bars, list(map(phrases.percent, shares)), padding=4, color=palette.MUTED)
    axes.set_yticks(range(len(shares)), labels)
    axes.set_xticks(np.linspace(0, 1, 5), map(phrases.percent, np.linspace(0, 1, 5)))
    axes.set(xlim=(0, 1.12), ylim=(max(len(shares), 1) - 0.4, -0.6), xlabel=say("Share of trees"))


def of_cuts(predictors: Sequence[Variable], all_cuts: pd.DataFrame) -> Chart:
    """The chart with a panel for each of these predictors: all the trees' cuts, and lines at this tree's."""

    def chart(table: Table) -> "Figure":
        say, shown = Words(table.lang), predictors[:MOST_PANELS]
        with headed(table, height=1.2 + 1.5 * len(shown)) as first:
            figure = first.figure
            first.remove()
            for axes, variable in zip(figure.subplots(len(shown), squeeze=False)[:, 0], shown, strict=True):
                _panel(axes, variable, all_cuts[all_cuts.variable == variable.name], say)
                own = table.frame.cut[table.frame.variable == variable.name]
                across = axes.get_xaxis_transform()
                axes.vlines(
                    own, 0, 1, colors=palette.ABOVE, linestyles="dashed", label=say("This tree"), transform=across
                )
            figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
        return figure

    return chart


def _panel(axes: Any, variable: Variable, cuts: pd.DataFrame, say: Words) -> None:
    style = {"color": palette.BELOW, "label": say("Regrown trees")}
    if variable.is_scale:
        axes.hist(cuts.cut, 40, weights=cuts.share, **style)
    else:
        axes.bar(cuts.cut, cuts.share, 0.5, **style)
        levels = range(0, len(variable.levels) - 1, 1 + len(variable.levels) // MOST_LABELS)
        axes.set_xticks(levels, [shortened(f"≤ {variable.answers[i]}", 80 // len(levels)) for i in levels])
        axes.set_xlim(-0.6, len(variable.levels) - 1.4)
    axes.set_title(shortened(variable.title, 80), size=10)
    axes.set_ylabel(say("Cuts per tree"))
