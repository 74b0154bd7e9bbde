"""A report's charts as scenes, for the writers that take pictures."""

import io
import math
from collections.abc import Callable, Iterator

from dtnb.display import palette
from dtnb.display.picture.measure import width, wrap
from dtnb.display.picture.scene import LEADING, SMALL, Box, Line, Mark, Scene, Text, paragraph, plain
from dtnb.report.content import Bars, Curve
from dtnb.text.formats import percent

WIDTH = 640
LABELS = 310
MOST_BARS = 26


def scene(chart: Bars | Curve) -> Scene:
    """The chart without its title."""
    return _bars(chart) if isinstance(chart, Bars) else _curve(chart)


def png(scene: Scene, scale: float = 1, dpi: float = 192) -> bytes:
    """A scene as an image."""
    from dtnb.display.picture import plotting

    plotting.painted(scene, "", scale).savefig(image := io.BytesIO(), format="png", dpi=dpi)
    return image.getvalue()


def _bars(bars: Bars) -> Scene:
    """A chart that would pass a page has its first and last rows, and a gap between them."""
    low, high = bars.ends

    def x(value: float) -> float:
        return LABELS + 10 + (WIDTH - LABELS - 14) * (value - low) / (high - low)

    marks, top = _legend(bars)
    start, rows = top, [*range(len(bars.labels))]
    if len(rows) > MOST_BARS:
        rows[MOST_BARS // 2 : -MOST_BARS // 2] = [-1]
    indent = max(width(label.tag, SMALL, True) + 8 if label.tag else 0 for label in bars.labels)
    for row in rows:
        label = bars.labels[row]
        lines = wrap(label.text, LABELS - indent, SMALL, most=2 if len(rows) > 8 else 3) if row >= 0 else ["…"]
        height = max(LEADING * len(lines), 16 if bars.is_stacked else 13 * len(bars.series), 18) + (
            6 if len(rows) > 12 else 10
        )
        marks += paragraph(lines, indent, top + (height - LEADING * len(lines)) / 2, "ink")
        if row >= 0:
            marks += [Text(0, top + height / 2 + 4, label.tag, "ink", bold=True), *_row(bars, row, x, top + height / 2)]
        top += height
    if math.isfinite(bars.reference):
        across = x(bars.reference)
        marks.insert(0, Line([(across, start), (across, top)], "neutral", dashed=True))
        marks.append(Text(across, start - 6, bars.reference_text, anchor="middle"))
    return Scene(marks, WIDTH, top + 2)


def _legend(bars: Bars) -> tuple[list[Mark], float]:
    marks: list[Mark] = []
    left, top = 0.0, 0.0
    for series in bars.series if len(bars.series) > 1 else ():
        name = "".join(wrap(series.name, 280, SMALL, most=1))
        if left + width(name, SMALL) + 14 > WIDTH:
            left, top = 0, top + 18
        marks += [Box(left, top + 3, 10, 10, series.colours[0]), Text(left + 14, top + SMALL, name, "ink")]
        left += width(name, SMALL) + 30
    return marks, top + 22


def _row(bars: Bars, row: int, x: Callable[[float], float], middle: float) -> Iterator[Mark]:
    thickness = 18 if bars.is_stacked or len(bars.series) == 1 else 12
    reached, top = 0.0, middle - thickness * (1 if bars.is_stacked else len(bars.series)) / 2
    for series in bars.series:
        value, text, colour = series.values[row], series.texts[row], series.colours[row]
        if math.isfinite(value):
            left, right = sorted([x(reached), x(reached + value)])
            yield Box(left, top, right - left, thickness, colour, "paper", thickness=0.5)
            baseline, length = top + thickness / 2 + 4, width(text, SMALL, True)
            if not bars.is_stacked:
                start = right + 4 if value >= 0 else left - 4 - length
                yield Box(start - 1, baseline - 10, length + 2, 12, "paper")  # clears the reference line
                yield Text(start, baseline, text, "ink", bold=len(bars.series) == 1)
            elif right - left > length + 2:
                yield Text((left + right) / 2, baseline, text, palette.ink_on(plain(colour)), anchor="middle")
        if bars.is_stacked:
            reached += value if math.isfinite(value) else 0
        else:
            top += thickness


def _curve(curve: Curve) -> Scene:
    left, top, across, down = 44, 30, 400, 220

    def at(x: float, y: float) -> tuple[float, float]:
        return left + across * x, top + down * (1 - y)

    marks: list[Mark] = [Text(0, SMALL, "".join(wrap(curve.y_title, left + across, SMALL, most=1)))]
    for tick in (0, 0.25, 0.5, 0.75, 1):
        x, y = at(tick, tick)
        marks += [Line([at(0, tick), at(1, tick)], "grid"), Text(left - 6, y + 4, percent(tick), "faint", anchor="end")]
        marks.append(Text(x, top + down + 18, percent(tick), "faint", anchor="middle"))
    marks += [Line([at(0, 0), at(1, 1)], "neutral", dashed=True), Text(*at(0.6, 0.5), curve.chance, "faint")]
    points = [at(*point) for point in curve.points]
    marks.append(Line([at(0, 0), *points], "below", 2))
    for (x, y), tag in zip(points, curve.tags, strict=True):
        if tag:
            marks += [
                Box(x - 3, y - 3, 6, 6, "below", radius=3),
                Text(x - 3, y - 6, tag, "ink", bold=True, anchor="end"),
            ]
    marks.append(Text(left + across / 2, top + down + 38, curve.x_title, anchor="middle"))
    return Scene(marks, left + across + 20, top + down + 44)
