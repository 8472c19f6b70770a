"""Charts over time. Each mark's `customdata` says which families it stands for."""

import math
from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from ..analysis.breakdown import Breakdown
from ..analysis.timeline import Timeline, span
from ..analysis.trends import Growth
from ..domain.wording import counted
from .style import ACCENT, FAINT, GREY, branch_colours, figure, label, short_label

# Growth is drawn in doublings, so that a halving is as far from no change as a doubling.
MOST_DOUBLINGS = 3


def years_chart(counts: Mapping[int, int], timeline: Timeline, colour: str = ACCENT, height: int = 280) -> go.Figure:
    """Families by year. `customdata` is the year."""
    bars = _year_bars({year: counts.get(year, 0) for year in timeline.years}, timeline, colour)
    bars.update(customdata=[[year] for year in timeline.years], hovertemplate="%{x}: %{y:,}<extra></extra>")
    return _over_years([bars], timeline, height)


def filings_chart(breakdown: Breakdown, filings: pd.DataFrame, timeline: Timeline, height: int = 420) -> go.Figure:
    """Families by year, stacked by category. `customdata` is the year and the category."""
    colours = branch_colours(breakdown.landscape.tree, breakdown.general)
    stacks = [
        _year_bars(dict(zip(timeline.years, filings[node], strict=True)), timeline, colours[node]).update(
            name=short_label(name, 40),
            customdata=[[year, node] for year in timeline.years],
            hovertemplate=f"<b>{label(name, 40)}</b><br>%{{x}}: %{{y:,}}<extra></extra>",
        )
        for node, name in breakdown.names.items()
        if filings[node].any()
    ]
    chart = _over_years(stacks, timeline, height)
    return chart.update_layout(barmode="stack", showlegend=True, legend={"traceorder": "reversed"})


def size_growth_chart(
    breakdown: Breakdown, growth: Mapping[str, Growth], timeline: Timeline, height: int = 420
) -> go.Figure:
    """A bubble for each of the growths that has enough families. `customdata` is the category."""
    colours, sizes = branch_colours(breakdown.landscape.tree, breakdown.general), breakdown.counts
    nodes = [node for node in growth if not growth[node].thin]
    largest = max((sizes[node] for node in nodes), default=1)
    places = [(sizes[node], doublings(growth[node])) for node in nodes]
    low, high = min(0, *(y for _, y in places), 0) - 0.5, max(0, *(y for _, y in places), 0) + 0.5
    bubbles = go.Scatter(
        x=[x for x, _ in places],
        y=[y for _, y in places],
        mode="markers+text",
        text=[short_label(breakdown.names[node]) for node in nodes],
        textposition=_label_sides([(x / largest, y / (high - low)) for x, y in places]),
        cliponaxis=False,
        marker={
            "color": [colours[node] for node in nodes],
            "size": [10 + 24 * math.sqrt(sizes[node] / largest) for node in nodes],
            "opacity": 0.9,
        },
        customdata=[[node] for node in nodes],
        hovertext=[
            f"<b>{label(breakdown.names[node], 40)}</b><br>{counted(sizes[node], 'family', 'families')}<br>"
            + growth_hover(growth[node], timeline)
            for node in nodes
        ],
        hoverinfo="text",
    )
    ratios = (1 / 8, 1 / 4, 1 / 2, 1, 2, 4, 8, *((0.75, 1.25, 1.5) if high - low < 3 else ()))
    xaxis = {"title": "Families, all years", "range": [0, 1.18 * largest], "showgrid": False, "zeroline": False}
    yaxis = {
        "title": f"Growth, {timeline.comparison}",
        "range": [low, high],
        "tickvals": [math.log2(ratio) for ratio in ratios],
        "ticktext": [f"{ratio - 1:+.0%}".replace("-", "−") if ratio != 1 else "same" for ratio in ratios],
        "zerolinecolor": GREY,
    }
    return figure(bubbles, height=height, xaxis=xaxis, yaxis=yaxis)


def doublings(growth: Growth) -> float:
    """Growth as it is drawn."""
    limit = 2.0**MOST_DOUBLINGS
    return math.log2(min(limit, max(1 / limit, growth.ratio)))


def growth_hover(growth: Growth, timeline: Timeline) -> str:
    """A growth with the counts behind it."""
    counts = f"{growth.recent:,} in {span(timeline.recent)}, {growth.earlier:,} in {span(timeline.earlier)}"
    if growth.thin:
        return f"{counts}: too few to judge"
    return f"{growth.words.capitalize()}: {counts}" + "<br><i>Within what chance gives</i>" * (not growth.clear)


def _year_bars(counts: Mapping[int, int], timeline: Timeline, colour: str) -> go.Bar:
    opacity = [0.5 if year in timeline.incomplete else 1 for year in counts]
    return go.Bar(x=list(counts), y=list(counts.values()), marker={"color": colour, "opacity": opacity})


def _over_years(bars: list[go.Bar], timeline: Timeline, height: int) -> go.Figure:
    years, layout = timeline.years, {}
    if late := timeline.incomplete:
        place = {"xref": "x", "yref": "paper"}
        band = {"x0": late[0] - 0.5, "x1": late[-1] + 0.5, "y0": 0, "y1": 1, "fillcolor": FAINT, "layer": "below"}
        words = {"x": late[-1] + 0.5, "y": 1, "xanchor": "right", "yanchor": "bottom", "showarrow": False}
        layout = {
            "shapes": [{"type": "rect", "line": {"width": 0}, **place, **band}],
            "annotations": [{"text": "Incomplete", "font": {"size": 12}, **place, **words}],
        }
    xaxis = {
        "title": f"Earliest {timeline.basis}",
        "tickformat": "d",
        "range": [years.start - 0.5, years.stop - 0.5],
        "dtick": 1 if len(years) < 8 else None,
    }
    return figure(*bars, height=height, xaxis=xaxis, yaxis={"title": "Families"}, margin={"t": 24}, **layout)


def _label_sides(places: list[tuple[float, float]]) -> list[str]:
    """For each bubble, the side on which its name is farthest from the other bubbles and names."""
    offsets = {"top center": (0, 0.06), "bottom center": (0, -0.06), "middle right": (0.1, 0), "middle left": (-0.1, 0)}
    taken, sides = list(places), []
    for index, (x, y) in enumerate(places):
        others = taken[:index] + taken[index + 1 :]
        # A name is about a seventh of the chart wide and a twentieth high.
        room = {
            side: min([1, *(max(abs(x + dx - ox) * 7, abs(y + dy - oy) * 20) for ox, oy in others)])
            for side, (dx, dy) in offsets.items()
        }
        sides.append(max(room, key=room.__getitem__))
        taken.append((x + offsets[sides[-1]][0], y + offsets[sides[-1]][1]))
    return sides
