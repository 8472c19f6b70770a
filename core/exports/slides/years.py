"""Charts by year, which keep to one slide."""

import math
from collections.abc import Container, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
from pptx.enum import chart as xl
from pptx.enum.dml import MSO_LINE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls

from . import charts
from .canvas import Canvas
from .deck import Topic
from .text import Line
from .theme import GREY, SERIES, Colour, series_colours, told_apart

MOST_PARTS = 9  # more cannot be told apart
MOST_SHADES, MOST_SHADES_OF_LINES = 6, 2  # of one colour. A stack keeps them in the order of its legend
LABEL_HEIGHT = 0.3


def add_years_slide(
    topic: Topic, table: pd.DataFrame, colours: Mapping[str, Colour], incomplete: Container[int], *, stacked: bool
) -> None:
    """Stacked columns, which join the smallest categories; or else lines for the largest, which share families."""
    if not stacked and len(table.columns) > len(SERIES):
        topic = replace(topic, subtitle=f"{topic.subtitle}, for the largest {len(SERIES)} of {len(table.columns):,}")
    font, room = topic.deck.layout.font, topic.room
    for most in range(MOST_PARTS if stacked else len(SERIES), 1, -1):
        small = table.sum().nsmallest(len(table.columns) - most + stacked if len(table.columns) > most else 0).index
        shown, others = table.drop(columns=small), f"{len(small):,} others"
        if stacked and len(small):
            shown[others] = table[small].sum(axis=1)
        known, spare = {**colours, others: GREY}, series_colours()
        series = {name: known.get(name) or next(spare) for name in map(str, shown.columns)}
        series = told_apart(series, MOST_SHADES if stacked else MOST_SHADES_OF_LINES)
        legend = charts.Legend(font, room, series)
        if not stacked or not legend.width or font.fitted(legend.lines, room._replace(width=legend.width - 0.1)):
            break
    for canvas in topic.slide():
        _draw(canvas, topic.subtitle, shown, series, legend, incomplete, stacked=stacked)


def _draw(
    canvas: Canvas,
    name: str,
    table: pd.DataFrame,
    colours: Mapping[str, Colour],
    legend: charts.Legend,
    incomplete: Container[int],
    *,
    stacked: bool,
) -> None:
    late = [position for position, year in enumerate(table.index) if year in incomplete]
    table = table.set_axis([f"{year}{'*' * (year in incomplete)}" for year in table.index])  # stays if it is copied
    box, tallest = canvas.room.inset(right=legend.width), (table.sum(axis=1) if stacked else table.max()).max() or 1
    column, widest = (box.width - 0.7) / len(table), max(canvas.font.width(Line(year, 10)) for year in table.index)
    upright = widest + 0.08 > column
    plot = box.inset(0.6, legend.height + 0.1, 0.1, widest + 0.15 if upright else 0.3)
    kind = xl.XL_CHART_TYPE.COLUMN_STACKED if stacked else xl.XL_CHART_TYPE.LINE_MARKERS
    has_totals = stacked and canvas.font.width(Line(f"{tallest:,}", 10)) < column
    data = charts.category_data(charts.with_totals(table) if has_totals else table)
    chart = charts.add_chart(canvas, box, plot, name, kind, data)
    charts.style_category_axis(canvas, chart.category_axis, 10, upright=upright)
    axis, step = chart.value_axis, charts.round_step(tallest, 1)
    charts.style_value_axis(canvas, axis, charts.COUNT)
    top = float(tallest * (1 + LABEL_HEIGHT / plot.height)) if has_totals else step * math.ceil(tallest / step)
    axis.minimum_scale, axis.major_unit, axis.maximum_scale = 0, step, top
    for series, colour in zip(chart.plots[0].series, colours.values(), strict=False):
        (_style_columns if stacked else _style_line)(canvas, series, colour, late)
    if has_totals:
        charts.label_totals(canvas, chart, 10)
    if stacked:
        chart.plots[0].gap_width = 35
    legend.add(canvas, chart, upwards=stacked)


def _style_columns(canvas: Canvas, series: Any, colour: Colour, incomplete: list[int]) -> None:
    canvas.theme.paint(series.format.fill, colour)
    for position in incomplete:
        fill = series.points[position].format.fill
        canvas.theme.paint(fill, colour)
        fill.fore_color._color._xClr.append(parse_xml(f'<a:alpha {nsdecls("a")} val="40000"/>'))


def _style_line(canvas: Canvas, series: Any, colour: Colour, incomplete: list[int]) -> None:
    series.smooth, series.marker.style, series.marker.size = False, xl.XL_MARKER_STYLE.CIRCLE, 5
    canvas.theme.paint(series.marker.format.fill, colour)
    series.marker.format.line.fill.background()
    for part in (series, *(series.points[position] for position in incomplete)):
        canvas.theme.paint(part.format.line.fill, colour)
        part.format.line.width = canvas.length(2 / 72)
        part.format.line.dash_style = MSO_LINE.SOLID if part is series else MSO_LINE.DASH
