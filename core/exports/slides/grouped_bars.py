"""Bars for categories and their parts, in two columns a slide."""

from itertools import pairwise

import pandas as pd
from pptx.enum import chart as xl

from ..sections.section import Section
from . import charts
from .box import Box
from .canvas import Canvas
from .deck import GAP, Topic
from .tables import runs
from .text import SMALLEST, Line
from .theme import INK, Colour

NAMES_SHARE = 0.6  # of a column's width, at most
LEAST_ROW, TALLEST_ROW = 0.22, 0.42
_VALUE_WIDTH = 0.5


def add_grouped_bar_slides(topic: Topic, section: Section, colour: Colour) -> None:
    """A section of `subcategories`. Every column has the same scale."""
    font, room, table = topic.deck.layout.font, topic.room, section.table
    width = (room.width - GAP) / 2
    plans = []
    for size in (12, 11, 10, SMALLEST):
        lines = [Line(name, size) for name in table.index]
        names_width = min(max(map(font.width, lines)) + 0.3, NAMES_SHARE * width)
        row = max(LEAST_ROW, *(font.height([line], names_width - 0.2) + 0.03 for line in lines))
        names = ["\n".join(map(str.rstrip, font.wrapped(line, names_width - 0.2))) for line in lines]
        plans.append((_columns(table, max(1, int(room.height / row))), size, names_width, names, row))
    columns, size, names_width, names, row = min(plans, key=lambda plan: (len(plan[0]) + 1) // 2)
    row = min(max(row, TALLEST_ROW), room.height / max(column.stop - column.start for column in columns))
    table, longest = table.set_axis(names), int(table["Families"].max()) or 1
    for canvas, pair in topic.slides([columns[at : at + 2] for at in range(0, len(columns), 2)]):
        for side, column in enumerate(pair):
            rows = table.iloc[column]
            box = Box(canvas.room.left + side * (width + GAP), canvas.room.top, width, row * len(rows))
            _draw(canvas, topic.subtitle, rows, box, box.inset(left=names_width), size, longest, colour)


def _columns(table: pd.DataFrame, most: int) -> list[slice]:
    """Runs of at most so many rows, and at least two runs. A category stays with its parts where they fit."""
    tops = [at for at, parent in enumerate(table["Part of"]) if not parent]
    starts = [start for top, end in pairwise([*tops, len(table)]) for start in range(top, end, most)]
    edges = [*starts, len(table)]
    sizes = [end - start for start, end in pairwise(edges)]
    return [slice(edges[run.start], edges[run.stop]) for run in runs(sizes, min(most, max(1, len(table) - 1)))]


def _draw(
    canvas: Canvas, name: str, rows: pd.DataFrame, box: Box, plot: Box, size: int, longest: int, colour: Colour
) -> None:
    data = charts.category_data(rows[["Families"]])
    chart = charts.add_chart(canvas, box, plot, name, xl.XL_CHART_TYPE.BAR_CLUSTERED, data)
    chart.plots[0].gap_width, chart.plots[0].vary_by_categories = 35, False
    charts.style_category_axis(canvas, chart.category_axis, size)
    chart.category_axis.reverse_order = True
    axis, (series,) = chart.value_axis, chart.plots[0].series
    axis.visible, axis.has_major_gridlines, axis.minimum_scale = False, False, 0
    axis.maximum_scale = longest * plot.width / max(plot.width - _VALUE_WIDTH, plot.width / 2)
    charts.label_values(canvas, series, size, INK, charts.COUNT, xl.XL_LABEL_POSITION.OUTSIDE_END)
    for point, parent in zip(series.points, rows["Part of"], strict=True):
        canvas.theme.paint(point.format.fill, colour._replace(fade=0.6 * bool(parent)))
