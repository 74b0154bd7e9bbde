"""Native charts, each with its figures in a workbook of its own."""

import io
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import xlsxwriter
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE, XL_LABEL_POSITION, XL_LEGEND_POSITION, XL_MARKER_STYLE, XL_TICK_MARK
from pptx.enum.dml import MSO_LINE
from pptx.enum.shapes import MSO_CONNECTOR
from pptx.enum.text import PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls

from dtnb.display import palette
from dtnb.display.picture.measure import printable, width
from dtnb.report import fitting
from dtnb.report.content import Bars, Curve, Label, Series
from dtnb.report.deck import tables
from dtnb.report.deck.canvas import Box, Paragraph, Slide, paint

TALLEST, SHORTEST = 64, 29  # a row of bars
KEY = 20  # the height of the legend, or of the text at the reference line
WHOLE_FRAME = f"""<c:layout {nsdecls("c")}><c:manualLayout><c:layoutTarget val="inner"/>
<c:xMode val="edge"/><c:yMode val="edge"/><c:x val="0"/><c:y val="{{top}}"/><c:w val="1"/><c:h val="{{height}}"/>
</c:manualLayout></c:layout>"""


class _Data(CategoryChartData):
    """python-pptx would write a label that starts with = into the chart's workbook as a formula."""

    @property
    def xlsx_blob(self) -> bytes:
        options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
        with xlsxwriter.Workbook(blob := io.BytesIO(), options) as book:
            sheet, figure = book.add_worksheet(), book.add_format({"num_format": self.number_format})
            for row, category in enumerate(self.categories, 1):
                sheet.write_string(row, 0, category.label)
            for column, series in enumerate(self, 1):
                sheet.write_string(0, column, series.name)
                sheet.write_column(1, column, series.values, figure)
        return blob.getvalue()


def paged(bars: Bars, room: Box) -> Iterator[tuple[Bars, tuple[float, float]]]:
    """The rows for each slide, with the ends of the axis that all share."""
    for rows in fitting.evenly(range(len(bars.labels)), int((room.height - _key_height(bars, room)) // SHORTEST)):
        part = slice(rows[0], rows[-1] + 1)
        series = [Series(one.name, one.values[part], one.texts[part], one.colours[part]) for one in bars.series]
        yield replace(bars, labels=bars.labels[part], series=series), bars.ends


def _key_height(bars: Bars, room: Box) -> float:
    names = sum(width(one.name, 11) + 30 for one in bars.series) if len(bars.series) > 1 else 1
    return KEY * min(math.ceil(names / (0.4 * room.width)), 6)


def bars(slide: Slide, room: Box, bars: Bars, ends: tuple[float, float], labelled: float = 0.56) -> None:
    """A table of the labels, which take that part of the width, and level with its rows a chart of the bars."""
    key = _key_height(bars, room)
    pitch = min(TALLEST, (room.height - key) / len(bars.labels))
    tag = max(width(label.tag, 13, True) + 14 if label.tag else 0 for label in bars.labels)
    aside = max(min(width(label.aside, 11) + 16, 0.22 * room.width) if label.aside else 0 for label in bars.labels)
    widths = [tag, labelled * room.width - tag - aside, aside]
    inner = widths[1] - 2 * tables.MARGIN, pitch - 2 * tables.PADDING
    size = min(Paragraph(label.text, 13).fitted(*inner, least=9).size for label in bars.labels)
    lines = [
        _label(label, Paragraph(label.text, size).fitted(*inner, least=size), widths, pitch) for label in bars.labels
    ]
    tables.draw(slide, room.left, room.top + key, lines, [length for length in widths if length])
    heading = Paragraph(bars.aside, 11, "muted", align=PP_ALIGN.RIGHT)
    slide.text(Box(room.left, room.top + key - KEY, sum(widths) - tables.MARGIN, KEY - 4), heading)
    box = room.inset(left=labelled * room.width + 8)._replace(height=key + pitch * len(lines))
    _bar_chart(slide, box, bars, ends, key)
    if math.isfinite(bars.reference):
        x = box.left + box.width * (bars.reference - ends[0]) / (ends[1] - ends[0])
        line = slide.line(MSO_CONNECTOR.STRAIGHT, (x, box.top + key - 3), (x, box.bottom), "neutral")
        line.line.dash_style = MSO_LINE.DASH
        slide.shapes[-2].element.addprevious(line.element)  # behind the chart
        text = Paragraph(bars.reference_text, 11, "muted", align=PP_ALIGN.CENTER)
        slide.text(Box(x - 70, box.top + key - KEY, 140, KEY - 4), text)


def _label(label: Label, text: Paragraph, widths: list[float], pitch: float) -> tables.Line:
    aside = Paragraph(label.aside, 11, "muted", align=PP_ALIGN.RIGHT)
    aside = aside.fitted(widths[2] - 2 * tables.MARGIN, pitch - 2 * tables.PADDING, least=9) if label.aside else aside
    paragraphs = Paragraph(label.tag, 13, bold=True), text, aside
    return tables.Line([tables.Entry([one]) for one, length in zip(paragraphs, widths, strict=True) if length], pitch)


def _bar_chart(slide: Slide, box: Box, bars: Bars, ends: tuple[float, float], key: float) -> None:
    data = _Data(bars.excel)
    data.categories = [printable(label.tag or label.text) or " " for label in bars.labels]
    for series in bars.series:
        name = fitting.clipped(series.name, box.width * 0.8, 11, 1)
        data.add_series(name, [value if math.isfinite(value) else None for value in series.values])
    kind = XL_CHART_TYPE.BAR_STACKED if bars.is_stacked else XL_CHART_TYPE.BAR_CLUSTERED
    chart = _chart(slide, kind, box, data, bars.title)
    chart.category_axis.reverse_order, chart.category_axis.visible = True, False
    axis = chart.value_axis
    axis.minimum_scale, axis.maximum_scale = ends
    axis.visible = axis.has_major_gridlines = False
    layout = WHOLE_FRAME.format(top=key / box.height, height=1 - key / box.height)
    area = chart.element.chart.plotArea
    area[:] = [parse_xml(layout), *(child for child in area if not child.tag.endswith("}layout"))]
    if len(bars.series) > 1:
        _legend(chart, key / box.height)
    plot = chart.plots[0]
    plot.gap_width, plot.vary_by_categories = 45, False
    for drawn, series in zip(plot.series, bars.series, strict=True):
        _series(slide, drawn, series, bars, narrowest=30 / box.width)


def _legend(chart: Any, height: float) -> None:
    chart.has_legend = True
    chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.TOP, False
    place = {"xMode": "edge", "yMode": "edge", "x": 0, "y": 0, "w": 1, "h": height}
    manual = "".join(f'<c:{name} val="{value}"/>' for name, value in place.items())
    layout = parse_xml(f"<c:layout {nsdecls('c')}><c:manualLayout>{manual}</c:manualLayout></c:layout>")
    chart.legend._element.replace(chart.legend._element.get_or_add_layout(), layout)


def _series(slide: Slide, drawn: Any, series: Series, bars: Bars, narrowest: float) -> None:
    drawn.invert_if_negative = False
    paint(drawn.format.fill, series.colours[0])
    for point, colour in zip(drawn.points, series.colours, strict=True):
        if colour != series.colours[0]:
            paint(point.format.fill, colour)
    for index in drawn._element.xpath("c:dPt/c:idx"):  # or PowerPoint paints such a bar white if it is negative
        index.addnext(parse_xml(f'<c:invertIfNegative {nsdecls("c")} val="0"/>'))
    labels = drawn.data_labels
    labels.show_value, labels.number_format_is_linked = True, False
    if bars.is_stacked:
        labels.number_format = f'[<{narrowest:.3f}]"";{bars.excel}'
        slide.deck.style(labels.font, Paragraph("", 11, palette.ink_on(series.colours[0])))
    else:
        labels.number_format, labels.position = bars.excel, XL_LABEL_POSITION.OUTSIDE_END
        slide.deck.style(labels.font, Paragraph("", 13 if len(bars.series) == 1 else 10, bold=True))


def curve(slide: Slide, room: Box, curve: Curve) -> None:
    """A line through the points, above the diagonal."""
    data = XyChartData("0%")
    for name, points in ((curve.name, [(0, 0), *curve.points]), (curve.chance, [(0, 0), (1, 1)])):
        series = data.add_series(name)
        for point in points:
            series.add_data_point(*point)
    chart = _chart(slide, XL_CHART_TYPE.XY_SCATTER_LINES, room, data, curve.title)
    for axis, title in ((chart.category_axis, curve.x_title), (chart.value_axis, curve.y_title)):
        axis.minimum_scale, axis.maximum_scale, axis.major_unit = 0, 1, 0.2
        axis.major_tick_mark, axis.has_major_gridlines = XL_TICK_MARK.NONE, True
        axis.tick_labels.number_format, axis.tick_labels.number_format_is_linked = "0%", False
        paint(axis.major_gridlines.format.line.fill, "grid")
        paint(axis.format.line.fill, "line")
        slide.deck.write(axis.axis_title.text_frame, [Paragraph(title, 12, "muted").clipped(0.8 * room.height, 1)])
    ours, chance = chart.plots[0].series
    for series, colour, thickness in ((ours, "below", 2.5), (chance, "neutral", 1)):
        series.format.line.width, series.smooth = slide.deck.emu(thickness), False
        paint(series.format.line.fill, colour)
    chance.marker.style, chance.format.line.dash_style = XL_MARKER_STYLE.NONE, MSO_LINE.DASH
    ours.marker.style, ours.marker.size = XL_MARKER_STYLE.CIRCLE, 7
    paint(ours.marker.format.fill, "below")
    for number, tag in enumerate(curve.tags, 1):
        if tag:
            label = ours.points[number].data_label
            slide.deck.write(label.text_frame, [Paragraph(tag, 11, bold=True)])
            label.position = XL_LABEL_POSITION.BELOW


def _chart(slide: Slide, kind: XL_CHART_TYPE, box: Box, data: Any, description: str) -> Any:
    frame = slide.shapes.add_chart(kind, *map(slide.deck.emu, box), data)
    frame.element.xpath(".//p:cNvPr")[0].set("descr", printable(description))
    chart = frame.chart
    chart.has_title = chart.has_legend = False
    slide.deck.style(chart.font, Paragraph("", 11, "muted"))
    return chart
