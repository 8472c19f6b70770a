"""Charts of owners and countries. Each mark's `customdata` is its owner or country, then its category."""

from collections.abc import Callable, Sequence

import pandas as pd
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

from ..analysis.breakdown import Breakdown
from ..analysis.competitors import SparseCell, Standing
from ..domain.wording import counted
from .style import ACCENT, CLIENT, GREY, branch_colours, figure, label, name_axis, short_label

# Sparse cells of others, beside the client's.
_OUTLINE = "rgba(128,140,138,0.6)"


def portfolio_chart(breakdown: Breakdown, matrix: pd.DataFrame, client: str = "", height: int = 420) -> go.Figure:
    """A bar for each owner in a `count_matrix`, stacked by category."""
    colours, owners = branch_colours(breakdown.landscape.tree, breakdown.general), list(matrix.index)
    positions, totals = list(range(len(owners))), matrix.sum(axis=1).tolist()
    stacks = [
        go.Bar(
            x=matrix[node].tolist(),
            y=positions,
            orientation="h",
            name=short_label(name, 40),
            marker_color=colours[node],
            customdata=[[owner, node] for owner in owners],
            hovertext=[_hover(owner, name, count) for owner, count in matrix[node].items()],
            hoverinfo="text",
        )
        for node, name in breakdown.names.items()
        if matrix[node].any()
    ]
    sums = _numbers(totals, positions, [f" {total:,}" for total in totals]).update(textposition="middle right")
    return figure(
        *stacks,
        sums,
        height=height,
        barmode="stack",
        showlegend=True,
        legend={"traceorder": "normal"},
        xaxis={"visible": False, "range": [0, 1.1 * max(totals, default=1)]},
        yaxis=name_axis(owners, client),
    )


def matrix_chart(
    breakdown: Breakdown,
    matrix: pd.DataFrame,
    sparse: Sequence[SparseCell] = (),
    client: str = "",
    name_of: Callable[[str], str] = str,
    height: int = 420,
) -> go.Figure:
    """A `count_matrix` with the categories down, where long names fit. Sparse cells are outlined."""
    colours, most = (
        branch_colours(breakdown.landscape.tree, breakdown.general),
        max(1, int(matrix.to_numpy().max(initial=0))),
    )
    expected = {(cell.row, cell.category): cell.expected for cell in sparse}
    cells = [(owner, node) for owner in matrix.index for node in breakdown.names]
    counts = matrix.to_numpy().ravel().tolist()
    across, down = zip(*(divmod(index, len(breakdown.names)) for index in range(len(cells))), strict=True)
    hovers = [
        _hover(name_of(owner), breakdown.names[node], count)
        + (f"<br>Sparse: about {expected[owner, node]:,.0f} expected" if (owner, node) in expected else "")
        for (owner, node), count in zip(cells, counts, strict=True)
    ]
    # Bars stand in for a heat map, whose cells cannot be selected.
    tiles = go.Bar(
        base=[column - 0.48 for column in across],
        x=[0.96] * len(cells),
        y=down,
        width=0.88,
        orientation="h",
        marker={
            "color": [_tint(colours[node], count / most) for (_, node), count in zip(cells, counts, strict=True)],
            "line": {
                "color": [CLIENT if owner == client or client not in matrix.index else _OUTLINE for owner, _ in cells],
                "width": [1.5 * (cell in expected) for cell in cells],
            },
        },
        customdata=[list(cell) for cell in cells],
        hovertext=hovers,
        hoverinfo="text",
    )
    heads = name_axis([name_of(owner) for owner in matrix.index], client, width=max(12, 100 // len(matrix)), lines=4)
    return figure(
        tiles,
        _numbers(across, down, [f"{count:,}" for count in counts]),
        height=max(height, 80 + 24 * len(breakdown.names)),
        barmode="overlay",
        showlegend=False,
        xaxis=heads | {"side": "top", "tickangle": 0, "range": [-0.5, len(matrix) - 0.5]},
        yaxis=name_axis(list(breakdown.names.values()), width=44, lines=1),
    )


def standings_chart(breakdown: Breakdown, standings: Sequence[Standing], client: str, height: int = 420) -> go.Figure:
    """The client's bar in each category, over its best peer's, with a tick at the peers' mean."""
    positions, nodes = list(range(len(standings))), [standing.category for standing in standings]

    def bars(name: str, owners: list[str], counts: list[int], colour: str) -> go.Bar:
        rows = list(zip(owners, nodes, counts, strict=True))
        return go.Bar(
            x=counts,
            y=positions,
            orientation="h",
            name=name,
            marker_color=colour,
            text=[f"{count:,}" for count in counts],
            textposition="outside",
            constraintext="none",
            cliponaxis=False,
            customdata=[[owner, node] for owner, node, _ in rows],
            hovertext=[_hover(owner, breakdown.names[node], count) for owner, node, count in rows],
            hoverinfo="text",
        )

    means = go.Scatter(
        x=[standing.peer_mean for standing in standings],
        y=[position + 0.2 for position in positions],
        mode="markers",
        name="Peers' mean",
        marker={"symbol": "diamond", "size": 8, "color": ACCENT},
        hoverinfo="skip",
    )
    return figure(
        bars(short_label(client), [client] * len(nodes), [standing.client for standing in standings], CLIENT),
        bars("Best peer", [s.best_peer for s in standings], [standing.best for standing in standings], GREY),
        means,
        height=max(height, 40 + 32 * len(nodes)),
        showlegend=True,
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        margin={"r": 30},
        xaxis={"visible": False},
        yaxis=name_axis([breakdown.names[s.category] + f" ({s.verdict})" * bool(s.verdict) for s in standings]),
    )


def _numbers(x: Sequence[float], y: Sequence[float], texts: list[str]) -> go.Scatter:
    # A trace of their own, so that they take the page's text colour in light and dark.
    return go.Scatter(x=x, y=y, text=texts, mode="text", hoverinfo="skip", showlegend=False, cliponaxis=False)


def _tint(colour: str, share: float) -> str:
    red, green, blue = hex_to_rgb(colour)
    return f"rgba({red},{green},{blue},{0.1 + 0.6 * share**0.7:.2f})" if share else "rgba(128,140,138,0.05)"


def _hover(owner: object, category: str, count: int) -> str:
    return f"<b>{label(str(owner), 40)}</b><br>{label(category, 40)}: {counted(count, 'family', 'families')}"
