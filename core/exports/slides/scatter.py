"""Size against growth, as named points."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import median
from typing import Any, NamedTuple

import pandas as pd
from pptx.enum import chart as xl

from ...analysis.breakdown import MOST_CATEGORIES
from ...readers.tables.writing import printable
from ..sections.section import Section
from . import charts
from .box import Box
from .canvas import Canvas, elements
from .deck import Topic
from .text import NUMBERED, Font, Line
from .theme import ACCENT, MUTED, Colour

MARKER = 0.17  # across
LABEL_SIZE = 11
OUTLIER = 4  # times the median, from which an axis counts in doublings
_MARGINS = (0.85, 0.15, 0.2, 0.6)
_POSITIONS = xl.XL_LABEL_POSITION
_SIDES = {_POSITIONS.RIGHT: (1, 0), _POSITIONS.LEFT: (-1, 0), _POSITIONS.ABOVE: (0, -1), _POSITIONS.BELOW: (0, 1)}


def add_scatter_slide(topic: Topic, section: Section, colours: Mapping[str, Colour]) -> None:
    """The largest categories and the one in the title. Where names would collide, points are numbered instead."""
    table, font = section.table, topic.deck.layout.font
    ranked = sorted(table.index, key=lambda name: (name not in section.headline, -table["Families"][name]))
    for most in range(MOST_CATEGORIES, 1, -1):
        shown = table.loc[ranked[:most]].sort_values("Growth", ascending=False)
        which = f", for {len(shown)} of {len(table):,} categories, mostly the largest" * (len(shown) < len(table))
        worded, points = replace(topic, subtitle=topic.subtitle + which), _Points(shown)
        room = worded.room
        if points.named(font, room) or font.fitted(points.key, _key_box(room)):
            break
    for canvas in worded.slide():
        points.draw(canvas, worded.subtitle, [colours.get(name, ACCENT) for name in shown.index])


def _key_box(room: Box) -> Box:
    return room.inset(left=(1 - charts.KEY_SHARE) * room.width + 0.1)


class _Axis(NamedTuple):
    """Without a `step`, it counts in doublings."""

    values: Sequence[float]
    low: float
    high: float
    title: str
    number_format: str
    step: float | None = None

    def share(self, value: float) -> float:
        """How far along a value lies."""
        if self.step:
            return (value - self.low) / (self.high - self.low)
        return math.log(value / self.low, self.high / self.low)

    def style(self, canvas: Canvas, axis: Any) -> None:
        charts.style_value_axis(canvas, axis, self.number_format, self.title)
        axis.minimum_scale, axis.maximum_scale, axis.major_unit = self.low, self.high, self.step or 2
        axis.has_major_gridlines = False  # they would strike through the names
        axis.tick_label_position = xl.XL_TICK_LABEL_POSITION.LOW
        if not self.step:
            axis._element.scaling.insert(0, *elements('<c:logBase val="2"/>'))


def _size_axis(sizes: Sequence[float]) -> _Axis:
    if _has_outlier(sizes):
        return _Axis(sizes, *_doublings(sizes), "Families, all years (each step doubles)", charts.COUNT)
    step = charts.round_step(max(sizes), 1)
    return _Axis(sizes, 0, step * math.ceil(1.1 * max(sizes) / step), "Families, all years", charts.COUNT, step)


def _growth_axis(growths: Sequence[float]) -> _Axis:
    if _has_outlier(factors := [1 + growth for growth in growths]):
        low, high = _doublings([1.25, *filter(None, factors)])
        low /= 1 if all(factors) else 2  # a fall to nothing has no logarithm, and lies on the lower edge
        values = [factor or low for factor in factors]
        return _Axis(values, low, high, "Growth, where ×2 is a doubling", '"×"General')
    low, high = min(0, *growths), max(0.01, *growths)
    step = charts.round_step(high - low, 0.01)
    low = max(-1, step * math.floor(low / step - 0.2)) if step <= 1 else -step * (low < 0)
    return _Axis(growths, low, step * math.ceil(high / step + 0.2), "Growth", "+0%;−0%;0%", step)


def _has_outlier(values: Sequence[float]) -> bool:
    """Whether the largest would press the others together."""
    *others, largest = sorted(values)
    return largest > OUTLIER * max(1, median(others))


def _doublings(values: Sequence[float]) -> tuple[float, float]:
    return 2.0 ** math.floor(math.log2(min(values)) - 0.05), 2.0 ** math.ceil(math.log2(max(values)) + 0.05)


class _Points:
    def __init__(self, table: pd.DataFrame) -> None:
        self.names, growths = list(map(printable, table.index)), table["Growth"].tolist()
        self.across, self.up = _size_axis(table["Families"].tolist()), _growth_axis(growths)
        words = (f"{it:+,.0%}".replace("-", "−") if self.up.step else f"×{1 + it:.1f}" for it in growths)
        self.with_growth = [f"{name}: {growth}" for name, growth in zip(self.names, words, strict=True)]
        self.key = [Line(text, 11, before=4, bullet=NUMBERED) for text in self.with_growth]

    def named(self, font: Font, box: Box) -> list[str] | None:
        """The fullest labels that have room beside every point."""
        choices = [self.with_growth, *[self.names] * (self.up.low not in self.up.values)]
        return next((labels for labels in choices if all(self.sides(font, box, labels))), None)

    def sides(self, font: Font, box: Box, labels: Sequence[str]) -> list[xl.XL_LABEL_POSITION | None]:
        """For each point, a side on which its label covers nothing."""
        plot = box.inset(*_MARGINS)
        centres = [
            (plot.left + plot.width * self.across.share(x), plot.bottom - plot.height * self.up.share(y))
            for x, y in zip(self.across.values, self.up.values, strict=True)
        ]
        markers, choices = [Box.around(*centre, MARKER, MARKER) for centre in centres], []
        for (x, y), label in zip(centres, labels, strict=True):
            width, height = font.width(line := Line(label, LABEL_SIZE)) + 0.08, line.row_height
            reach = (width + MARKER + 0.02) / 2, (height + MARKER + 0.06) / 2
            places = {
                side: Box.around(x + dx * reach[0], y + dy * reach[1], width, height)
                for side, (dx, dy) in _SIDES.items()
            }
            inside = {side: it for side, it in places.items() if it.shared_with(plot).area > 0.95 * it.area}
            choices.append({side: it for side, it in inside.items() if _is_clear(it, markers)})
        taken, sides = list[Box](), list[xl.XL_LABEL_POSITION | None]([None] * len(labels))
        for at in sorted(range(len(labels)), key=lambda at: len(choices[at])):  # the most hemmed in chooses first
            sides[at] = side = next((side for side, place in choices[at].items() if _is_clear(place, taken)), None)
            taken += [choices[at][side]] if side else []
        return sides

    def draw(self, canvas: Canvas, name: str, colours: Sequence[Colour]) -> None:
        box = canvas.room
        if not (labels := self.named(canvas.font, box)):
            charts.add_key(canvas, self.key, charts.KEY_SHARE * box.width)
            box, labels = box.inset(right=charts.KEY_SHARE * box.width), [str(n + 1) for n in range(len(self.names))]
        data = charts.PointData()
        for series_name, *point in zip(self.names, self.across.values, self.up.values, strict=True):
            data.add_series(series_name).add_data_point(*point)
        chart = charts.add_chart(canvas, box, box.inset(*_MARGINS), name, xl.XL_CHART_TYPE.XY_SCATTER, data)
        self.across.style(canvas, chart.category_axis)
        self.up.style(canvas, chart.value_axis)
        chart.value_axis.crosses_at = 0 if self.up.step else 1
        canvas.theme.paint(chart.category_axis.format.line.fill, MUTED)
        marks = zip(chart.plots[0].series, colours, labels, self.sides(canvas.font, box, labels), strict=True)
        for series, colour, text, side in marks:
            charts.style_markers(canvas, series, colour, round(canvas.length(MARKER).pt))
            charts.label_point(canvas, series.points[0], Line(text, LABEL_SIZE), side or _POSITIONS.CENTER)


def _is_clear(place: Box, others: Sequence[Box]) -> bool:
    return not any(place.shared_with(other).area for other in others)
