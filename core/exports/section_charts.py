"""The dashboard's chart for each section of a report."""

from dataclasses import replace

import plotly.graph_objects as go

from ..analysis.view import LandscapeView
from ..charts.bars import ranking_chart
from ..charts.competitors import matrix_chart, standings_chart
from ..charts.crosstab import crosstab_chart
from ..charts.style import ACCENT, figure, ink_on, label, name_axis
from ..charts.trends import filings_chart, size_growth_chart
from .contents import Chapter
from .sections.section import Section, cell_text
from .sections.table import SECTIONS, Form

HEIGHT = 420
_RANKED_BY = {"owners": "owners", "origins": "origins", "markets": "countries"}


def category_column(view: LandscapeView) -> str:
    """The column of the patent list that holds a view's categories."""
    return f"{view.landscape.tree.facet_id} {view.level}{view.landscape.filters.branch}"


def section_chart(chapter: Chapter, kind: str) -> tuple[go.Figure, list[str]]:
    """A section's chart, with the columns of the patent list whose values its `customdata` holds."""
    view, timeline, section = chapter.view, chapter.landscape.timeline, chapter.sections[kind]
    rows, category = section.table.index.tolist(), category_column(view)
    if section.crosstab:
        drawn = crosstab_chart(section.crosstab, view.peer_group.client, upright=SECTIONS[kind].form == "years")
        return drawn, [f"{kind} {category} rows", f"{kind} {category} part"]
    match kind:
        case "trends" if timeline:
            return filings_chart(view, timeline.within(rows[0], rows[-1]), HEIGHT), ["year", category]
        case "growth" if timeline:
            return size_growth_chart(view, timeline, HEIGHT), [category]
        case "matrix":
            return matrix_chart(view, view.breakdown.counts_by("owners", rows), HEIGHT, str), ["owners", category]
        case "peers":
            return standings_chart(view, HEIGHT), ["owners", category]
        case "scores":
            return _scores_chart(section), [category]
    if SECTIONS[kind].form != "ranking":
        return _series_chart(section, SECTIONS[kind].form), []
    if not section.keys or not (kind in _RANKED_BY or set(section.keys) <= set(view.breakdown.names)):
        return _ranking_chart(replace(section, keys=rows)).update_traces(customdata=None), []
    return _ranking_chart(section), [_RANKED_BY.get(kind, category)]


def _ranking_chart(section: Section) -> go.Figure:
    names = dict(zip(section.keys, section.table.index, strict=True))
    counts = dict(zip(section.keys, section.table.iloc[:, 0].tolist(), strict=True))
    chart = ranking_chart(counts, max(min(HEIGHT, 60 + 50 * len(names)), 30 * len(names)), name_of=names.__getitem__)
    if notes := section.notes:
        text = [f"{counts[key]:,}" + (f" ({notes[name]})" if name in notes else "") for key, name in names.items()]
        chart.update_traces(text=text).update_layout(margin_r=200)
    return chart.update_traces(marker_color=[section.colours.get(name, ACCENT) for name in names.values()])


def _series_chart(section: Section, form: Form) -> go.Figure:
    """Bars with a part for each column. They list no patents when clicked."""
    table, upright = section.table, form == "years"
    rows, places = [str(row) for row in table.index], list(range(len(table)))
    bars = [
        go.Bar(
            x=rows if upright else column.tolist(),
            y=column.tolist() if upright else places,
            orientation="v" if upright else "h",
            name=label(str(name)),
            marker_color=section.colours.get(str(name)),
            hovertext=[label(f"{row}, {name}: {cell_text(it)}", 40) for row, it in zip(rows, column, strict=True)],
            hoverinfo="text",
        )
        for name, column in table.items()
    ]
    legend = {"orientation": "h", "traceorder": "normal", "x": 0, "y": 1, "yanchor": "bottom"}
    drawn = figure(*bars, height=HEIGHT if upright else 90 + 32 * len(rows), legend=legend, showlegend=len(bars) > 1)
    drawn.update_layout(barmode="group" if form == "comparison" else "stack")
    return drawn if upright else drawn.update_layout(yaxis=name_axis(rows))


def _scores_chart(section: Section) -> go.Figure:
    f1, low, high = (section.table[column] for column in ("F1", "Low", "High"))
    hovers = [f"F1 {f1[n]:.2f} ({low[n]:.2f} to {high[n]:.2f}), from {section.notes[n]}" for n in section.table.index]
    inks = [ink_on(section.colours[name]) for name in section.table.index]
    interval = {"array": (high - f1).tolist(), "arrayminus": (f1 - low).tolist(), "color": "#7c8a87"}
    chart = _ranking_chart(section).update_layout(xaxis={"visible": True, "range": [0, 1]}, margin_r=40)
    chart.update_traces(text=[f"{value:.2f}" for value in f1], hovertext=hovers, error_x=interval)
    return chart.update_traces(textposition="inside", insidetextanchor="start", insidetextfont_color=inks)
