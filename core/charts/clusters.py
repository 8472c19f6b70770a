"""The elbow that suggests a number of clusters, and the coherence of each embedding's clusters."""

import pandas as pd
import plotly.graph_objects as go

from ..analysis.clusters import NGRAMS, Elbow
from ..analysis.similarity import EMBEDDINGS
from .style import ACCENT, FAINT, GREY, SERIES, figure

_LEGEND_ABOVE = {"orientation": "h", "y": 1.02, "yanchor": "bottom", "x": 0}


def elbow_chart(elbow: Elbow, chosen: int, height: int = 380) -> go.Figure:
    """Inertia and distortion as shares of their values for one cluster, with the suggested and chosen numbers."""
    counts = list(range(1, elbow.most + 1))
    curves = {"Squared distance (inertia)": (elbow.inertia, ACCENT), "Distance (distortion)": (elbow.distortion, GREY)}
    lines = [
        go.Scatter(
            x=counts,
            y=[value / values[0] for value in values],
            name=name,
            mode="lines+markers",
            line_color=colour,
            hovertemplate="%{x} clusters: %{y:.0%}<extra></extra>",
        )
        for name, (values, colour) in curves.items()
    ]
    chart = figure(
        *lines,
        height=height,
        legend=_LEGEND_ABOVE,
        xaxis={"title": "Clusters", "showgrid": False, "zeroline": False, "dtick": 1 if elbow.most <= 15 else 5},
        yaxis={"title": "Spread that is left", "tickformat": ".0%", "gridcolor": FAINT, "zeroline": False},
    )
    chart.add_vline(elbow.suggested, line={"color": ACCENT, "dash": "dot"}, annotation_text=" Suggested")
    if chosen != elbow.suggested:
        chart.add_vline(chosen, line_color=SERIES[1], annotation_text=" Chosen", annotation_position="bottom right")
    return chart


def coherence_chart(coherence: pd.DataFrame, height: int = 380) -> go.Figure:
    """The table of `compare_embeddings` in hundredths of a bit, as a group of bars for each length of phrase."""
    bars = [
        go.Bar(
            x=list(NGRAMS.values()),
            y=(100 * coherence.T[embedding][list(NGRAMS)]).round(2).tolist(),
            name=name,
            marker_color=colour,
            texttemplate="%{y:.1f}",
            textposition="outside",
            cliponaxis=False,
            hovertemplate="%{fullData.name}: %{y:.2f}<extra></extra>",
        )
        for (embedding, name), colour in zip(EMBEDDINGS.items(), SERIES, strict=False)
        if embedding in coherence.index
    ]
    yaxis = {"title": "More alike than at random", "gridcolor": FAINT, "zerolinecolor": GREY}
    return figure(*bars, height=height, showlegend=True, legend=_LEGEND_ABOVE, yaxis=yaxis)
