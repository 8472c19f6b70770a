"""Bar charts with a row for each name, on as many slides as the names need."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from pptx.enum import chart as xl

from ..sections.section import Section
from ..sections.table import Form
from . import charts
from .canvas import Canvas, elements
from .deck import Topic
from .tables import runs
from .text import SMALLEST, Line
from .theme import ACCENT, INK, Colour, series_colours

NAMES_SHARE = 0.45  # of the width, at most
TALLEST_ROW = 0.9
_AXIS_HEIGHT, _VALUE_WIDTH = 0.3, 0.6
_NO_LABEL = '<c:dLbl><c:idx val="{}"/><c:delete val="1"/></c:dLbl>'


def add_bar_slides(
    topic: Topic, section: Section, form: Form, colours: Mapping[str, Colour], key: Mapping[str, Colour]
) -> None:
    """A ranking, stacks, a comparison or scores, on one scale. A `key` explains the colours of a ranking."""
    bars = _Bars(topic, section, form, colours, key)
    for canvas, rows in topic.slides(bars.parts):
        bars.draw(canvas, rows)


class _Bars:
    def __init__(
        self, topic: Topic, section: Section, form: Form, colours: Mapping[str, Colour], key: Mapping[str, Colour]
    ) -> None:
        font, room, notes = topic.deck.layout.font, topic.room, section.notes
        self.section, self.form, self.colours, self.name = section, form, colours, topic.subtitle
        self.table = section.table.iloc[:, :1] if form in ("ranking", "scores") else section.table
        labels = [f"{name} ({notes[name]})" if name in notes else str(name) for name in self.table.index]
        spare = series_colours()
        self.series = {name: colours.get(name) or next(spare) for name in map(str, self.table.columns)}
        self.legend = charts.Legend(font, room, key or self.series)
        self.below = _AXIS_HEIGHT * (form == "scores")
        thickness = 0.135 * len(self.series) + 0.04 if form == "comparison" else 0.23
        plans = []
        for size in (12, 11, 10, SMALLEST):
            lines = [Line(name, size) for name in labels]
            width = min(max(map(font.width, lines)) + 0.3, NAMES_SHARE * (room.width - self.legend.width))
            height = max(thickness, *(font.height([line], width - 0.2) + 0.03 for line in lines))
            parts = runs([height] * len(lines), room.height - self.legend.height - self.below)
            # Viewers wrap an axis's names in different ways, or not at all.
            names = ["\n".join(map(str.rstrip, font.wrapped(line, width - 0.2))) for line in lines]
            plans.append((size, width, height, parts, names))
        # The smallest letters are only worth it for keeping to one slide.
        best = min(plans, key=lambda plan: (plan[0] == SMALLEST and len(plan[3]) > 1, len(plan[3])))
        self.size, self.names_width, self.row_height, self.parts, self.names = best

    def draw(self, canvas: Canvas, rows: slice) -> None:
        table, is_stacked = self.table.iloc[rows].set_axis(self.names[rows]), self.form == "stacked"
        height = self.legend.height + self.below + len(table) * max(TALLEST_ROW, 1.8 * self.row_height)
        box = canvas.room.inset(right=self.legend.width, bottom=max(0, canvas.room.height - height))
        plot = box.inset(self.names_width, self.legend.height, 0.15, self.below)
        # LibreOffice reverses a chart's own legend for bars that stand side by side.
        if legend_apart := self.form in ("comparison", "ranking"):
            box = box.inset(top=self.legend.height)
        kind = xl.XL_CHART_TYPE.BAR_STACKED if is_stacked else xl.XL_CHART_TYPE.BAR_CLUSTERED
        data = charts.category_data(charts.with_totals(table) if is_stacked else table, "General")
        chart = charts.add_chart(canvas, box, plot, self.name, kind, data)
        chart.plots[0].gap_width, chart.plots[0].vary_by_categories = (
            45 if len(self.series) == 1 or is_stacked else 35,
            False,
        )
        charts.style_category_axis(canvas, chart.category_axis, self.size)
        chart.category_axis.reverse_order = True
        axis, longest = chart.value_axis, (self.table.sum(axis=1) if is_stacked else self.table.max()).max() or 1
        axis.visible, axis.has_major_gridlines, axis.minimum_scale = False, False, 0
        axis.maximum_scale = float(longest * plot.width / (plot.width - _VALUE_WIDTH))
        totals = table.sum(axis=1).tolist()
        for series, colour in zip(chart.plots[0].series, self.series.values(), strict=False):
            canvas.theme.paint(series.format.fill, colour)
            if is_stacked:
                least = (
                    axis.maximum_scale * (0.07 + 0.08 * len(f"{longest:,}")) / plot.width
                )  # that has room for a label
                shown, ink = f'[>={least:.2f}]{charts.COUNT};""', canvas.theme.ink_on(colour)
                labels = charts.label_values(
                    canvas, series, min(10, self.size), ink, shown, xl.XL_LABEL_POSITION.CENTER
                )
                whole = (
                    at for at, (part, total) in enumerate(zip(series.values, totals, strict=True)) if part == total
                )
                labels._element[:0] = elements("".join(_NO_LABEL.format(at) for at in whole))  # the total says it
            else:
                size = self.size if len(self.series) == 1 else SMALLEST
                shown = charts.COUNT if (self.table.fillna(0) % 1 == 0).all(axis=None) else "General"
                charts.label_values(canvas, series, size, INK, shown, xl.XL_LABEL_POSITION.OUTSIDE_END)
        if is_stacked:
            charts.label_totals(canvas, chart, self.size)
        elif self.form == "scores":
            self._add_intervals(canvas, chart, self.section.table.iloc[rows])
        elif self.form == "ranking":
            for point, name in zip(chart.plots[0].series[0].points, self.table.index[rows], strict=True):
                if (colour := self.colours.get(name, ACCENT)) not in self.series.values():
                    canvas.theme.paint(point.format.fill, colour)
        self.legend.add(canvas, chart, as_text=legend_apart)

    def _add_intervals(self, canvas: Canvas, chart: Any, table: pd.DataFrame) -> None:
        """Put F1 on a fixed scale, with error bars. Its labels stand clear of them, at the foot of a pale bar."""
        series, axis = chart.plots[0].series[0], chart.value_axis
        axis.visible, axis.maximum_scale, axis.major_unit = True, 1, 0.2
        axis.tick_label_position = xl.XL_TICK_LABEL_POSITION.HIGH
        charts.style_value_axis(canvas, axis, "0.0")
        canvas.theme.paint(series.format.fill, ACCENT._replace(fade=0.6))
        charts.label_values(canvas, series, self.size, INK, "0.00", xl.XL_LABEL_POSITION.INSIDE_BASE)
        plus, minus = _literal(table["High"] - table["F1"]), _literal(table["F1"] - table["Low"])
        (bars,) = elements(
            '<c:errBars><c:errBarType val="both"/><c:errValType val="cust"/><c:noEndCap val="0"/>'
            f"<c:plus>{plus}</c:plus><c:minus>{minus}</c:minus>"
            f"<c:spPr><a:ln>{canvas.theme.solid(INK)}</a:ln></c:spPr></c:errBars>"
        )
        series._element.cat.addprevious(bars)


def _literal(values: "pd.Series[float]") -> str:
    points = "".join(f'<c:pt idx="{index}"><c:v>{value:.4f}</c:v></c:pt>' for index, value in enumerate(values))
    return f'<c:numLit><c:formatCode>General</c:formatCode><c:ptCount val="{len(values)}"/>{points}</c:numLit>'
