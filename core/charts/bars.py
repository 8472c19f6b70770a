"""Bar charts of counts."""

from collections.abc import Callable, Mapping

import pandas as pd
import plotly.graph_objects as go

from .style import ACCENT, CLIENT, GREY, SERIES, figure, label, name_axis


def ranking_chart(
    counts: Mapping[str, int],
    height: int = 280,
    *,
    client: str = "",
    name_of: Callable[[str], str] = str,
    colour: str = ACCENT,
) -> go.Figure:
    """Names with their counts, the first at the top. `customdata` is the key of `counts`."""
    names = [name_of(key) for key in counts]
    bars = go.Bar(
        x=list(counts.values()),
        y=list(range(len(counts))),
        orientation="h",
        marker_color=[CLIENT if key == client else colour for key in counts],
        text=[f"{count:,}" for count in counts.values()],
        textposition="outside",
        cliponaxis=False,
        customdata=[[key] for key in counts],
        hovertext=[f"{label(name, 40)}: {count:,}" for name, count in zip(names, counts.values(), strict=True)],
        hoverinfo="text",
    )
    return figure(bars, height=height, xaxis={"visible": False}, yaxis=name_axis(names, client), margin={"r": 40})


def steps_chart(summary: pd.DataFrame, height: int = 200) -> go.Figure:
    """A group of bars for each view, with a bar for each row of `summary`. The first row is the baseline."""
    bars = [
        go.Bar(
            x=list(summary.columns),
            y=scores.tolist(),
            name=steps,
            marker_color=colour,
            texttemplate="%{y:.0f}",
            textposition="outside",
            cliponaxis=False,
            hovertemplate="%{x}<br>%{fullData.name}: %{y:.1f}<extra></extra>",
        )
        for (steps, scores), colour in zip(summary.iterrows(), (GREY, *SERIES), strict=False)
    ]
    legend = {"orientation": "h", "x": 0, "y": 1.08, "yanchor": "bottom"}
    return figure(*bars, height=height, yaxis={"visible": False, "rangemode": "tozero"}, legend=legend, showlegend=True)
