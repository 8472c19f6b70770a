"""The map of families, as a scatter chart with a series for each category."""

from dataclasses import replace

import numpy as np
from pptx.enum import chart as xl

from ...charts.map import densest, mapped_families
from ...domain.arrays import Vectors
from ...domain.tree import NONE, NOT_SORTED, ROOT
from ...readers.tables.writing import printable
from ..contents import Chapter
from . import charts
from .box import Box
from .canvas import Canvas
from .deck import Topic
from .sunburst import branch_colours
from .text import Line
from .theme import GREY, GROUND, Colour, shaded

MOST_DOTS = 2_000  # more make PowerPoint slow
MOST_CATEGORIES = 15  # that can be told apart


def add_map_slide(topic: Topic, chapter: Chapter, points: Vectors) -> None:
    """A fixed random sample of the families. The largest categories have colours, and names where there is room."""
    breakdown = chapter.view.breakdown
    every, names = mapped_families(breakdown)["category"], breakdown.names | {ROOT: NOT_SORTED}
    drawn = every.sample(min(len(every), MOST_DOTS), random_state=0)
    largest = [str(node) for node in drawn.value_counts().index]
    small, branches = largest[MOST_CATEGORIES:], branch_colours(chapter.view) | {ROOT: GREY}
    shown = [node for node in names if node in largest[:MOST_CATEGORIES]]
    groups = {names[node]: points[drawn.index[drawn == node]] for node in shown}
    colours = shaded({names[node]: branches[node] for node in shown})
    if small:
        groups[others := f"{len(small):,} others"], colours[others] = points[drawn.index[drawn.isin(small)]], GREY
    named = [names[node] for node in largest[:MOST_CATEGORIES] if node not in (ROOT, NONE)]

    caveat = topic.caveat + f" A random {len(drawn):,} of the {len(every):,} are drawn." * (len(drawn) < len(every))
    topic = replace(topic, subtitle=chapter.titled("Patent families by similarity and category"), caveat=caveat)
    for canvas in topic.slide():
        _draw(canvas, topic.subtitle, groups, colours, named)


def _draw(canvas: Canvas, name: str, groups: dict[str, Vectors], colours: dict[str, Colour], named: list[str]) -> None:
    legend, every = charts.Legend(canvas.font, canvas.room, colours), np.vstack(list(groups.values()))
    box = canvas.room.inset(top=legend.height, right=legend.width)
    plot, low, extent = box.inset(*[0.1] * 4), every.min(axis=0), np.maximum(np.ptp(every, axis=0), 1e-6)
    groups = {group: ((spots - low) / extent).astype(float).round(4) for group, spots in groups.items()}
    tags = _tags(canvas, plot, {group: densest(groups[group]).tolist() for group in named})
    data = charts.PointData()
    order = sorted(groups, key=lambda it: -len(groups[it]))  # LibreOffice loses a series that a longer one follows
    for group, spots in (*((it, groups[it].tolist()) for it in order), *((it, [at]) for it, at in tags.items())):
        series = data.add_series(printable(group))
        for spot in spots:
            series.add_data_point(*spot)
    chart = charts.add_chart(canvas, box, plot, name, xl.XL_CHART_TYPE.XY_SCATTER, data)
    for axis in (chart.category_axis, chart.value_axis):
        axis.visible, axis.has_major_gridlines, axis.minimum_scale, axis.maximum_scale = False, False, 0, 1
    every_series = list(chart.plots[0].series)
    for series, group in zip(every_series, order, strict=False):
        charts.style_markers(canvas, series, colours[group], 8 if len(every) < 300 else 5)
    for series, group in zip(every_series[len(groups) :], tags, strict=True):  # last, so that no dot covers them
        series.marker.style = xl.XL_MARKER_STYLE.NONE
        charts.label_point(canvas, series.points[0], _tag(group), xl.XL_LABEL_POSITION.CENTER, GROUND)
    legend.add(canvas, chart, as_text=True)


def _tag(name: str) -> Line:
    return Line(printable(name), 10, bold=True)


def _tags(canvas: Canvas, plot: Box, spots: dict[str, list[float]]) -> dict[str, tuple[float, float]]:
    """Where the names go, as shares of the plot. One that would cover an earlier one is only in the legend."""
    places: dict[str, Box] = {}
    for name, (x, y) in spots.items():
        width, height = canvas.font.width(_tag(name)) + 0.15, _tag(name).row_height + 0.08
        across = min(plot.width - width / 2, max(width / 2, x * plot.width))
        place = Box.around(across, y * plot.height, width, height)
        if width < plot.width / 3 and not any(place.shared_with(other).area for other in places.values()):
            places[name] = place
    return {name: (it.centre[0] / plot.width, it.centre[1] / plot.height) for name, it in places.items()}
