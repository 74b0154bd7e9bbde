"""The charts of a tree's tables. Each reads nothing but the table that it is given."""

import functools
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from dtnb.display import palette
from dtnb.display.tables.columns import COUNT, PERCENT
from dtnb.display.tables.table import Chart, Table
from dtnb.text.formats import percent, shortened
from dtnb.text.words import Words

if TYPE_CHECKING:
    from matplotlib.figure import Figure

GAINS_KINDS = {"gains": "gain", "lift": "lift", "response": "rate", "mean": "mean", "profit": "profit", "roi": "roi"}
"""Each chart of a gains table, with the figure whose cumulative value it shows."""
MOST_BARS = 25
MOST_CLASSES = 15  # of a confusion matrix whose cells are labelled
MAIN: dict[str, Any] = {"color": palette.BELOW, "linewidth": 2, "markersize": 4.5, "zorder": 3, "clip_on": False}
BESIDE: dict[str, Any] = {"color": palette.ABOVE, "linewidth": 1.3, "linestyle": (0, (5, 2))}
CHANCE: dict[str, Any] = {"color": palette.NEUTRAL, "linewidth": 1, "linestyle": (0, (1, 2))}


@contextmanager
def headed(table: Table, height: float = 4.2, width: float = 6.8) -> Iterator[Any]:
    """The axes of a new figure, under the table's title and the facts that say which data it is on."""
    from dtnb.display.figures import figure

    with figure(width, height, table.title) as made:
        made.get_layout_engine().set(rect=(0, 0, 1, 1 - 0.6 / height))  # type: ignore[union-attr, call-arg]
        title, facts = shortened(table.title, int(width * 10.5)), shortened(table.subtitle, int(width * 16))
        made.text(0.01, 1 - 0.26 / height, title, size=12, weight="bold")
        made.text(0.01, 1 - 0.47 / height, facts, size=9, color=palette.MUTED)
        yield made.subplots()


def of_gains(figures: Mapping[str, np.ndarray]) -> dict[str, Chart]:
    """The charts that these figures allow."""
    kinds = [kind for kind, key in GAINS_KINDS.items() if key in figures and not np.isnan(figures[key]).all()]
    return {kind: functools.partial(gains, key=GAINS_KINDS[kind]) for kind in kinds}


def gains(table: Table, key: str) -> "Figure":
    """A cumulative figure against the share of the cases that has been taken, from the best down."""
    say, frame, column = Words(table.lang), table.frame, f"cumulative_{key}"
    names = {"gain": say("Cumulative gain"), "lift": say("Cumulative index (lift)"), "roi": say("Cumulative ROI")}
    names |= {"rate": say("Cumulative response"), "mean": say("Cumulative mean"), "profit": say("Cumulative profit")}
    if key in ("rate", "mean") and "cumulative_expected" in frame:
        column = "cumulative_expected"
    from_zero = key in ("gain", "profit")

    def curve(prefix: str = "") -> np.ndarray:
        points = (
            frame[[f"{prefix}cumulative_share", f"{prefix}cumulative_{key}" if prefix else column]].dropna().to_numpy()
        )
        return (np.vstack([[0, 0], points]) if from_zero else points).T

    titles = {"lift": say("Lift"), "rate": say("Response"), "mean": say("Mean"), "profit": say("Profit"), "roi": "ROI"}
    title = table.title.replace(say("Gains"), titles.get(key, say("Gains")), 1)
    with headed(replace(table, title=title)) as axes:
        x, y = curve()
        axes.plot(x, y, marker="o" if len(x) <= 30 else "", label=data_name(table), **MAIN)
        if key in ("rate", "mean"):
            band = frame[["cumulative_share", "cumulative_low", "cumulative_high"]].to_numpy().T
            axes.fill_between(*band, color=palette.BELOW, alpha=0.12, linewidth=0, label=say("95% interval"))
        if f"training_cumulative_{key}" in frame:
            axes.plot(*curve("training_"), label=say("Training data"), **BESIDE)
        if len(x) and np.isclose(x[-1], 1):
            axes.plot([0, 1], [0 if from_zero else y[-1], y[-1]], label=say("At random"), **CHANCE)
        axes.set(xlim=(0, 1), xlabel=say("Share of cases, best first"), ylabel=names[key])
        if key in ("gain", "lift", "rate"):
            axes.set_ylim(0, 1 if key == "gain" else None)
        _in_per_cent(axes.xaxis)
        if key not in ("mean", "profit"):
            _in_per_cent(axes.yaxis)
        axes.grid()
        axes.legend()
    return axes.figure


def roc(table: Any) -> "Figure":
    """Sensitivity against false alarms, from a table with an `auc` and perhaps a `training` table beside it."""
    say = Words(table.lang)
    with headed(table, height=5) as axes:
        for curve, style in ((table, MAIN), (table.training, BESIDE)):
            if curve and not np.isnan(curve.auc):
                points = curve.frame[["specificity", "sensitivity"]].dropna().to_numpy()
                specificity, sensitivity = np.vstack([[1, 0], points, [0, 1]]).T
                label = say("{data}: AUC {auc:.3f}", data=data_name(curve), auc=curve.auc)
                axes.plot(1 - specificity, sensitivity, label=label, **style)
        axes.plot([0, 1], [0, 1], label=say("At random"), **CHANCE)
        axes.set(xlim=(0, 1), ylim=(0, 1), xlabel=say("1 − specificity"), ylabel=say("Sensitivity"))
        _in_per_cent(axes.xaxis, axes.yaxis)
        axes.grid()
        axes.legend(loc="lower right")
    return axes.figure


def confusion(table: Any) -> "Figure":
    """The `matrix` of a confusion table, shaded by each cell's share of its actual class."""
    from matplotlib.colors import LinearSegmentedColormap

    say, matrix = Words(table.lang), table.matrix
    shares, size = matrix.div(matrix.sum(axis=1), axis=0).to_numpy(), len(matrix)
    shades = LinearSegmentedColormap.from_list("share", [palette.PAPER, palette.BELOW])
    with headed(table, height=min(3 + 0.35 * size, 8), width=min(6.2 + 0.3 * size, 10)) as axes:
        axes.imshow(shares, cmap=shades, vmin=0, vmax=1, aspect="auto")
        axes.set(xlabel=say("Predicted"), ylabel=say("Actual"))
        if size <= MOST_CLASSES:
            names = [shortened(str(answer), 32) for answer in matrix.index]
            slant = {"rotation": 35, "ha": "right"} if size * max(map(len, names)) > 60 else {}
            axes.set_xticks(range(size), names, **slant)
            axes.set_yticks(range(size), names)
            for row, column in np.argwhere(~np.isnan(shares)):
                share, count = shares[row, column], COUNT.write(matrix.iat[row, column])
                ink = palette.ink_on(palette.mix(palette.PAPER, palette.BELOW, share))
                label = f"{count}\n{percent(share)}" if size <= 6 else count
                axes.text(column, row, label, ha="center", va="center", color=ink)
    return axes.figure


def importance(table: Table) -> "Figure":
    """A bar for each of the predictors that do most."""
    say, top = Words(table.lang), table.frame.head(MOST_BARS).fillna(0)
    with headed(table, height=1.4 + 0.3 * max(len(top), 2)) as axes:
        own = top.relative * (top.as_primary / top.importance).fillna(1)
        axes.barh(top.index, own, 0.65, color=palette.BELOW, label=say("In its own splits"))
        bars = axes.barh(top.index, top.relative - own, 0.65, own, color=palette.LIGHT, label=say("As a surrogate"))
        axes.bar_label(bars, [PERCENT.write(share) for share in top.relative], padding=4, color=palette.MUTED)
        axes.set_yticks(top.index, [shortened(label, 52) for label in top.label])
        axes.set(xlim=(0, 1.15), ylim=(max(len(top), 1) - 0.4, -0.6), xlabel=say("Relative to the top"))
        _in_per_cent(axes.xaxis)
        if top.as_surrogate.any():
            axes.legend(loc="lower right")
    return axes.figure


def pruning(table: Table, risk_name: str) -> "Figure":
    """Risk against the number of leaves, with the subtree that was chosen."""
    from matplotlib import ticker

    say, steps = Words(table.lang), table.frame
    with headed(table) as axes:
        axes.plot(steps.leaves, steps.risk, marker="o" if len(steps) <= 40 else "", label=data_name(table), **MAIN)
        ends = steps.risk - steps.se, steps.risk + steps.se
        axes.fill_between(steps.leaves, *ends, color=palette.BELOW, alpha=0.12, linewidth=0, label=say("± 1 SE"))
        if not steps.risk.equals(steps.training_risk):
            axes.plot(steps.leaves, steps.training_risk, label=say("Training data"), **BESIDE)
        for leaves, risk in steps.loc[steps.chosen, ["leaves", "risk"]].itertuples(index=False):
            label = say("This tree ({leaves})", leaves=leaves)
            axes.plot(leaves, risk, "o", color=palette.INK, markersize=12, fillstyle="none", label=label)
        if steps.leaves.max() > 20:
            axes.set_xscale("log")
            axes.xaxis.set(major_locator=ticker.LogLocator(subs=(1, 2, 5)), minor_locator=ticker.NullLocator())
        else:
            axes.set_xticks(range(1, steps.leaves.max() + 1))
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.set(xlabel=say("Leaves"), ylabel=risk_name)
        axes.grid()
        axes.legend()
    return axes.figure


def data_name(table: Table) -> str:
    """Which data a table is on."""
    return table.subtitle.partition(" • ")[0]


def _in_per_cent(*axes: Any) -> None:
    for axis in axes:
        axis.set_major_formatter(lambda share, _: f"{100 * share:z,.6g}%")
