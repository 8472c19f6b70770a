"""What all native charts share. Each carries its numbers in a workbook, so that "Edit data" works."""

from collections.abc import Mapping, Sequence
from io import BytesIO
from typing import Any

import pandas as pd
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum import chart as xl
from xlsxwriter import Workbook

from ...readers.tables.writing import literal_sheet, printable
from .box import Box
from .canvas import Canvas, describe, elements
from .text import Font, Line
from .theme import INK, MUTED, RULE, Colour

COUNT = "#,##0"
KEY_SHARE = 0.32  # of the width, at most
LEGEND_HEIGHT = 0.35
_SIZE = 11


class _LiteralWorkbook:
    """Writes a chart's data as text. python-pptx would let a name such as `=1+1` become a formula."""

    _workbook_writer: Any

    @property
    def xlsx_blob(self) -> bytes:
        with Workbook(file := BytesIO(), {"in_memory": True}) as workbook:
            self._workbook_writer._populate_worksheet(workbook, literal_sheet(workbook))
        return file.getvalue()


class _CategoryData(_LiteralWorkbook, CategoryChartData):
    pass


class PointData(_LiteralWorkbook, XyChartData):
    """The points of a scatter chart."""


def category_data(table: pd.DataFrame, number_format: str = COUNT) -> Any:
    """A table's rows as categories, and its columns as series."""
    data = _CategoryData(number_format)
    data.categories = ["\n".join(map(printable, str(name).split("\n"))) for name in table.index]
    for name, column in table.items():
        data.add_series(printable(str(name)), [None if pd.isna(value) else value for value in column.tolist()])
    return data


def add_chart(canvas: Canvas, box: Box, plot: Box, name: str, kind: xl.XL_CHART_TYPE, data: object) -> Any:
    """A chart whose `plot` area is fixed, so that its labels have the room that was measured for them."""
    frame = canvas.shapes.add_chart(kind, *map(canvas.length, box), data)
    describe(frame, name)
    chart = frame.chart
    chart.has_title = chart.has_legend = False
    canvas.set_font(chart.font, _SIZE)
    shares = {"x": (plot.left - box.left) / box.width, "y": (plot.top - box.top) / box.height}
    shares |= {"w": plot.width / box.width, "h": plot.height / box.height}
    place = "".join(f'<c:{side} val="{share:.4f}"/>' for side, share in shares.items())
    modes = '<c:layoutTarget val="inner"/><c:xMode val="edge"/><c:yMode val="edge"/>'
    area = chart._chartSpace.chart.plotArea
    for automatic in area.findall("{*}layout"):
        area.remove(automatic)
    area.insert(0, *elements(f"<c:layout><c:manualLayout>{modes}{place}</c:manualLayout></c:layout>"))
    return chart


class Legend:
    """A chart's own legend if its names fit in one row. It would cut longer ones, so those are listed at the right."""

    def __init__(self, font: Font, box: Box, colours: Mapping[str, Colour]) -> None:
        self.lines = [Line(name, _SIZE, before=5, bullet="■", bullet_colour=it) for name, it in colours.items()]
        widest = max((font.width(line) + 0.45 for line in self.lines), default=0)
        is_beside = len(colours) > 1 and widest * len(colours) > 0.9 * box.width
        self.height = LEGEND_HEIGHT * (len(colours) > 1 and not is_beside)  # what it takes above the plot
        self.width = min(widest, KEY_SHARE * box.width) * is_beside  # what it takes beside the chart

    def add(self, canvas: Canvas, chart: Any, *, upwards: bool = False, as_text: bool = False) -> None:
        """Draw it. A list runs `upwards` to follow a stack. A row `as_text` has the same order in every viewer."""
        if self.width:
            add_key(canvas, self.lines[::-1] if upwards else self.lines, self.width)
        elif self.height and as_text:
            widths = [canvas.font.width(line) + 0.45 for line in self.lines]
            left = canvas.room.centre[0] - sum(widths) / 2
            with canvas.group("Legend"):
                for line, width in zip(self.lines, widths, strict=True):
                    canvas.text([line], Box(left, canvas.room.top, width, self.height - 0.1))
                    left += width
        elif self.height:
            chart.has_legend = True
            chart.legend.position, chart.legend.include_in_layout = xl.XL_LEGEND_POSITION.TOP, False
            canvas.set_font(chart.legend.font, _SIZE)


def add_key(canvas: Canvas, lines: Sequence[Line], width: float) -> None:
    """List a chart's names at the right."""
    describe(canvas.text(lines, canvas.room.inset(left=canvas.room.width - width + 0.1)), "Legend")


def label_values(
    canvas: Canvas, series: Any, size: float, ink: Colour, number_format: str, position: xl.XL_LABEL_POSITION
) -> Any:
    """Write a series' values on it."""
    labels = series.data_labels
    labels.show_value, labels.position, labels.number_format = True, position, number_format
    canvas.set_font(labels.font, size, ink)
    return labels


def style_markers(canvas: Canvas, series: Any, colour: Colour, size: int) -> None:
    """Draw a scatter chart's series as dots."""
    series.marker.style, series.marker.size = xl.XL_MARKER_STYLE.CIRCLE, size
    canvas.theme.paint(series.marker.format.fill, colour)
    canvas.theme.paint(series.format.fill, colour)  # which LibreOffice takes for the marker's
    series.marker.format.line.fill.background()


def label_point(
    canvas: Canvas, point: Any, line: Line, position: xl.XL_LABEL_POSITION, ground: Colour | None = None
) -> None:
    """Write a text at a point."""
    label = point.data_label
    label.text_frame.text, label.text_frame.word_wrap, label.position = line.text, False, position
    canvas.set_font(label.text_frame.paragraphs[0].runs[0].font, line.size, line.colour, bold=line.bold)
    label._dLbl.find("{*}tx").addnext(*elements(f"<c:spPr>{canvas.theme.solid(ground)}</c:spPr>"))


def with_totals(table: pd.DataFrame) -> pd.DataFrame:
    """A stacked chart's table with a last part for `label_totals`. Its blank name keeps it out of the legend."""
    return table.assign(**{" ": table.sum(axis=1)})


def label_totals(canvas: Canvas, chart: Any, size: float) -> None:
    """Hide the last part of each stack but for its label."""
    *_, totals = chart.plots[0].series
    totals.format.fill.background()
    label_values(canvas, totals, size, INK, COUNT, xl.XL_LABEL_POSITION.INSIDE_BASE)


def style_category_axis(canvas: Canvas, axis: Any, size: float, *, upright: bool = False) -> None:
    """A faint line with names."""
    axis.major_tick_mark = xl.XL_TICK_MARK.NONE
    canvas.theme.paint(axis.format.line.fill, RULE)
    canvas.set_font(axis.tick_labels.font, size)
    if upright:
        axis._element.txPr.bodyPr.set("rot", str(-90 * 60_000))  # in 60,000ths of a degree


def style_value_axis(canvas: Canvas, axis: Any, number_format: str, title: str = "") -> None:
    """Numbers and faint gridlines."""
    axis.major_tick_mark, axis.has_major_gridlines = xl.XL_TICK_MARK.NONE, True
    axis.tick_labels.number_format = number_format
    axis.format.line.fill.background()
    canvas.theme.paint(axis.major_gridlines.format.line.fill, RULE)
    canvas.set_font(axis.tick_labels.font, 10, MUTED)
    if title:
        axis.axis_title.text_frame.text = title
        canvas.set_font(axis.axis_title.text_frame.paragraphs[0].runs[0].font, 10, MUTED)


def round_step(span: float, least: float) -> float:
    """The step of an axis that has about five, as 1, 2 or 5 times a power of ten."""
    return float(next(step for power in range(12) for n in (1, 2, 5) if (step := least * n * 10**power) >= span / 6))
