"""Charts of owners and countries. Each mark's `customdata` is its owner or country, then its category."""

from collections.abc import Callable, Sequence

import pandas as pd
import plotly.graph_objects as go

from ..analysis.view import LandscapeView
from ..domain.wording import counted
from .bars import horizontal_bars
from .grid import column_heads, head_height, numbers, tiles, tint
from .style import ACCENT, CLIENT, GREY, branch_colours, figure, label, name_axis, short_label

_OUTLINE = "rgba(128,140,138,0.6)"  # of sparse cells that are not the client's


def portfolio_chart(view: LandscapeView, height: int) -> go.Figure:
    """A bar for each of the view's top owners, stacked by category. Its length is the owner's families."""
    breakdown, owners = view.breakdown, view.top_owners
    colours, matrix = branch_colours(view.landscape.tree, breakdown.general), breakdown.counts_by("owners", owners)
    totals = breakdown.totals_by("owners", owners)
    lengths = matrix.mul(totals / matrix.sum(axis=1).clip(lower=1), axis=0) if breakdown.overlaps else matrix
    stacks = [
        _bars(
            view, [(owner, node, n) for owner, n in zip(owners, matrix[node], strict=True)], name, colours[node]
        ).update(x=lengths[node].tolist())
        for node, name in breakdown.names.items()
        if matrix[node].any()
    ]
    sums = numbers(totals, list(range(len(owners))), [f" {n:,}" for n in totals]).update(textposition="middle right")
    xaxis = {"visible": False, "range": [0, 1.1 * max(totals, default=1)]}
    chart = figure(*stacks, sums, height=height, xaxis=xaxis, yaxis=name_axis(owners, view.peer_group.client))
    return chart.update_layout(barmode="stack", showlegend=True, legend_traceorder="normal")


def matrix_chart(view: LandscapeView, matrix: pd.DataFrame, height: int, name_of: Callable[[str], str]) -> go.Figure:
    """A table from `Breakdown.counts_by`, with the categories down, where long names fit. Sparse cells are outlined."""
    breakdown, client = view.breakdown, view.peer_group.client
    colours, most = branch_colours(view.landscape.tree, breakdown.general), int(matrix.to_numpy().max(initial=1))
    expected = {(cell.row, cell.category): cell.expected for cell in view.sparse_cells(matrix)}
    cells = [(owner, node) for owner in matrix.index for node in breakdown.names]
    counts = matrix.to_numpy().ravel().tolist()
    hovers = [
        _hover(name_of(owner), breakdown.names[node], count)
        + (f"<br>Sparse: about {expected[owner, node]:,.0f} expected" if (owner, node) in expected else "")
        for (owner, node), count in zip(cells, counts, strict=True)
    ]
    outlines = [CLIENT if owner == client or client not in matrix.index else _OUTLINE for owner, _ in cells]
    traces = tiles(
        [divmod(index, len(breakdown.names)) for index in range(len(cells))],
        [list(cell) for cell in cells],
        [f"{count:,}" for count in counts],
        hovers,
        [tint(colours[node], count / most) for (_, node), count in zip(cells, counts, strict=True)],
        [outline * (cell in expected) for cell, outline in zip(cells, outlines, strict=True)],
    )
    across = [name_of(owner) for owner in matrix.index]
    names = name_axis(list(breakdown.names.values()), width=30)
    chart = figure(*traces, height=max(height, head_height(across) + 30 * matrix.shape[1]))
    return chart.update_layout(barmode="overlay", showlegend=False, xaxis=column_heads(across, client), yaxis=names)


def standings_chart(view: LandscapeView, height: int) -> go.Figure:
    """The client's bar in each category, above its best peer's, with a marker at the peers' mean."""
    standings, client = view.standings, view.peer_group.client
    ours = _bars(view, [(client, s.category, s.client) for s in standings], client, CLIENT)
    best = _bars(view, [(s.best_peer, s.category, s.best) for s in standings], "Best peer", GREY)
    for bars in (ours, best):
        bars.update(text=[f"{count:,}" for count in bars.x], textposition="outside", constraintext="none")
    means = go.Scatter(x=[s.peer_mean for s in standings], y=[y + 0.2 for y in ours.y], name="Peers' mean")
    means.update(mode="markers", marker={"symbol": "diamond", "size": 8, "color": ACCENT}, hoverinfo="skip")
    verdicts = {view.breakdown.names[it.category]: it.verdict for it in standings}
    names = name_axis(list(verdicts), notes=verdicts)
    chart = figure(ours, best, means, height=max(height, 40 + 32 * len(standings)), xaxis_visible=False, yaxis=names)
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"}
    return chart.update_layout(showlegend=True, legend=legend, margin_r=30)


def _bars(view: LandscapeView, cells: Sequence[tuple[str, str, int]], name: str, colour: str) -> go.Bar:
    """One series, with a bar for each owner, category and count."""
    hovers = [_hover(owner, view.breakdown.names[node], count) for owner, node, count in cells]
    marks, counts = [[owner, node] for owner, node, _ in cells], [count for *_, count in cells]
    return horizontal_bars(counts, marks, hovers, name=short_label(name, 40), marker_color=colour)


def _hover(owner: str, category: str, count: int) -> str:
    return f"<b>{label(owner, 40)}</b><br>{label(category, 40)}: {counted(count, 'family')}"
