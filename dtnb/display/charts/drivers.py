"""The charts of key drivers. Each reads nothing but the table that it is given."""

from typing import TYPE_CHECKING, Any

import numpy as np

from dtnb.display import palette
from dtnb.display.charts.tables import headed
from dtnb.display.tables.table import Table
from dtnb.text.formats import percent, shortened
from dtnb.text.words import Words

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_BARS = 15
MOST_NAMED = 20  # points; the others are drawn without their names


def bars(table: Table) -> "Figure":
    """The largest shares, each with its interval and its direction in words."""
    say, shown = Words(table.lang), table.frame[table.frame.direction != "none"].head(MOST_BARS)
    places = np.arange(len(shown))
    with headed(table, height=1.4 + 0.34 * len(shown), width=8.4) as axes:
        axes.barh(places, shown.share, 0.62, color=palette.LIGHT)
        axes.hlines(places, shown.low, shown.high, color=palette.BELOW, linewidth=1.3)
        axes.plot(shown.share, places, "o", color=palette.BELOW, markersize=4)
        for place, share, high in zip(places, shown.share, shown.high, strict=True):
            axes.annotate(percent(share), (high, place), (5, 0), textcoords="offset points", va="center", size=9)
        axes.set_yticks(places, [shortened(label, 40) for label in shown.label])
        directions = axes.secondary_yaxis("right")
        directions.set_yticks(places, [shortened(effect, 36) for effect in shown.effect], size=9)
        directions.spines["right"].set_visible(False)
        directions.tick_params(length=0)
        axes.tick_params(axis="y", length=0, labelcolor=palette.INK)
        axes.set(xlim=(0, 1.18 * shown.high.max()), ylim=(len(shown) - 0.5, -0.5))
        axes.set_xlabel(say("Share of what is explained, with its 95% interval"))
        axes.xaxis.set_major_formatter(lambda share, _: f"{100 * share:.6g}%")
    return axes.figure


def performance(table: Table) -> "Figure":
    """Each rating item's share against its mean rating, in four quarters."""
    say, items = Words(table.lang), table.frame.dropna(subset="performance")
    middle, importance = items.performance.mean(), items.share.mean()
    reach = max((items.performance - middle).abs().max() * 1.5, 0.05)
    with headed(table, height=5.6, width=7.6) as axes:
        is_weak_spot = (items.share > importance) & (items.performance < middle)
        axes.scatter(items.performance, items.share, 36, np.where(is_weak_spot, palette.ABOVE, palette.BELOW), zorder=3)
        axes.axvline(middle, color=palette.NEUTRAL, linewidth=0.8)
        axes.axhline(importance, color=palette.NEUTRAL, linewidth=0.8)
        top = max(items.share.max(), 0.01)
        axes.set(xlim=(middle - reach, middle + reach), ylim=(-0.14 * top, 1.18 * top))
        axes.set(
            xlabel=say("Performance: mean rating, worst 0% to best 100%"), ylabel=say("Importance: share explained")
        )
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(lambda share, _: f"{100 * share:.6g}%" if -1e-9 < share < 1 + 1e-9 else "")
        corners = {
            (0.01, 0.97): say("Improve first"),
            (0.99, 0.97): say("Keep up"),
            (0.01, 0.02): say("Low priority"),
            (0.99, 0.02): say("Good enough"),
        }
        for (x, y), text in corners.items():
            side = "left" if x < 0.5 else "right"
            axes.text(x, y, text, transform=axes.transAxes, ha=side, color=palette.FAINT, size=9, weight="bold")
        _name_points(axes, items.head(MOST_NAMED))
    return axes.figure


def _name_points(axes: Any, items: Any) -> None:
    """From the most important down, put each name in the nearest free place. One that finds none is left out."""
    axes.figure.draw_without_rendering()
    taken = [text.get_window_extent() for text in axes.texts]
    points = axes.transData.transform(items[["performance", "share"]].to_numpy())
    places = [(side * 6, rise) for rise in (0, 9, -9, 20, -20, 31, 42) for side in (1, -1)]
    for item in items.itertuples():
        for offset in places:
            name = axes.annotate(
                shortened(item.label, 30),
                (item.performance, item.share),
                offset,
                textcoords="offset points",
                ha="left" if offset[0] > 0 else "right",
                va="center",
                size=8.5,
                in_layout=False,
            )
            box = name.get_window_extent()
            is_inside = axes.bbox.contains(*box.min) and axes.bbox.contains(*box.max)
            if is_inside and not box.count_overlaps(taken) and not box.padded(3).count_contains(points):
                taken.append(box)
                if abs(offset[1]) > 10:
                    line = {"arrowstyle": "-", "color": palette.LINE, "shrinkA": 0}
                    axes.annotate("", name.xy, offset, textcoords="offset points", arrowprops=line, in_layout=False)
                break
            name.remove()
