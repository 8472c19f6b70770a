"""The page's charts. They are the dashboard's own figures, with what a click on each one means."""

from dataclasses import dataclass
from itertools import islice

import plotly.graph_objects as go

from ...analysis import competitors, trends
from ...analysis.landscape import Listed
from ...charts.bars import ranking_chart
from ...charts.colourings import branch_colouring, growth_colouring
from ...charts.competitors import matrix_chart, standings_chart
from ...charts.hierarchy import hierarchy_chart, zoom_for
from ...charts.style import ink_on
from ...charts.trends import filings_chart, size_growth_chart
from ..contents import Contents
from ..section import Kind, Section

HEIGHT = 420


@dataclass(frozen=True)
class Chart:
    """`columns` say, in order, which of the patent list's columns a mark's `customdata` holds values of."""

    figure: go.Figure
    columns: tuple[str, ...]


def sunbursts(contents: Contents) -> dict[str, go.Figure]:
    """The sunburst in each colouring that has its data."""
    landscape = contents.landscape
    tree, timeline, fictional = landscape.tree, landscape.timeline, "(fictional data)" * landscape.brief.fictional
    colourings = {"Branches": branch_colouring(tree, f"{contents.view.size_note} {fictional}")}
    if timeline and timeline.recent:
        colourings["Growth"] = growth_colouring(landscape, timeline, fictional)
    colourings["Quality (F1)"] = contents.f1_colours
    top = zoom_for(tree, landscape.filters.branch)
    return {
        name: hierarchy_chart(tree, contents.view.sizes, colouring, chosen=top, height=560, top=top)
        for name, colouring in colourings.items()
    }


def charts(contents: Contents) -> dict[Kind, Chart]:
    """A chart for every section but the key patents, which are a table."""
    return {kind: _chart(contents, kind, section) for kind, section in contents.sections.items() if kind != "key"}


def _chart(contents: Contents, kind: Kind, section: Section) -> Chart:
    view = contents.view
    breakdown, timeline, client = view.breakdown, view.landscape.timeline, view.players.client
    rows, node_named = section.table.index.tolist(), {name: node for node, name in breakdown.names.items()}
    match kind:
        case "trends" if timeline:
            years = timeline.within(rows[0], rows[-1])
            figure = filings_chart(breakdown, trends.filings_by_year(breakdown, years), years, HEIGHT)
            return Chart(figure, ("year", "category"))
        case "growth" if timeline:
            return Chart(size_growth_chart(breakdown, view.growth, timeline, HEIGHT), ("category",))
        case "matrix":
            matrix = competitors.count_matrix(breakdown, "owners", rows)
            return Chart(matrix_chart(breakdown, matrix, section.leads, client, height=HEIGHT), ("owners", "category"))
        case "peers":
            return Chart(standings_chart(breakdown, view.standings, client, HEIGHT), ("owners", "category"))
        case "origins" | "markets":
            column: Listed = "origins" if kind == "origins" else "countries"
            codes = list(islice(contents.landscape.tally(column), len(rows)))
            return Chart(_ranking(section, codes), (column,))
        case "owners":
            return Chart(_ranking(section, rows), ("owners",))
        case "quality":
            return Chart(_scores(section, [node_named[name] for name in rows]), ("category",))
    return Chart(_ranking(section, [node_named[name] for name in rows]), ("category",))


def _ranking(section: Section, keys: list[str]) -> go.Figure:
    """A bar for each of a section's rows, which `keys` identify."""
    names = dict(zip(keys, section.table.index, strict=True))
    counts = dict(zip(keys, section.table.iloc[:, 0].tolist(), strict=True))
    height = max(min(HEIGHT, 60 + 50 * len(keys)), 30 * len(keys))
    figure = ranking_chart(counts, height, name_of=names.__getitem__)
    if notes := section.notes:
        text = [f"{counts[key]:,}" + (f" ({notes[name]})" if name in notes else "") for key, name in names.items()]
        figure.update_traces(text=text).update_layout(margin_r=200)
    return figure.update_traces(marker_color=[section.colours[name] for name in names.values()])


def _scores(section: Section, keys: list[str]) -> go.Figure:
    f1, low, high = (section.table[column] for column in ("F1", "Low", "High"))
    hovers = [f"F1 {f1[n]:.2f} ({low[n]:.2f} to {high[n]:.2f}), from {section.notes[n]}" for n in section.table.index]
    inks = [ink_on(section.colours[name]) for name in section.table.index]
    interval = {"array": (high - f1).tolist(), "arrayminus": (f1 - low).tolist(), "color": "#7c8a87"}
    return (
        _ranking(section, keys)
        .update_traces(text=[f"{value:.2f}" for value in f1], hovertext=hovers, error_x=interval)
        .update_traces(textposition="inside", insidetextanchor="start", insidetextfont_color=inks)
        .update_layout(xaxis={"visible": True, "range": [0, 1]}, margin_r=40)
    )
