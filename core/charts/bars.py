"""Bar charts of counts."""

from collections.abc import Callable, Mapping, Sequence

import pandas as pd
import plotly.graph_objects as go

from .style import ACCENT, CLIENT, GREY, SERIES, figure, label, name_axis


def horizontal_bars(counts: Sequence[float], marks: object, hovers: Sequence[str], **style: object) -> go.Bar:
    """A bar at each tick of a `name_axis`. `marks` are their `customdata`."""
    bars = go.Bar(x=counts, y=list(range(len(counts))), orientation="h", customdata=marks, cliponaxis=False)
    return bars.update(hovertext=hovers, hoverinfo="text", **style)


def ranking_chart(
    counts: Mapping[str, int],
    height: int,
    client: str = "",
    name_of: Callable[[str], str] = str,
    colour: str = ACCENT,
    notes: Mapping[str, str] | None = None,
) -> go.Figure:
    """Names with their counts, the first at the top. `customdata` is the key of `counts`."""
    hovers = [f"{label(name_of(key), 40)}: {count:,}" for key, count in counts.items()]
    bars = horizontal_bars(list(counts.values()), [[key] for key in counts], hovers, textposition="outside")
    bars.update(
        text=[f"{n:,}" for n in counts.values()], marker_color=[CLIENT if k == client else colour for k in counts]
    )
    names = name_axis([name_of(key) for key in counts], client, notes=notes)
    return figure(bars, height=height, xaxis={"visible": False}, yaxis=names, margin={"r": 40})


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
