"""Stacked bars of a crosstab. Each mark's `customdata` is its row's key, then its part."""

import plotly.graph_objects as go

from ..analysis.crosstab import Crosstab
from ..analysis.portfolio import AGES, SHARING
from ..analysis.status import ALL, PARTS
from ..domain.wording import counted
from .grid import numbers
from .style import ACCENT, DEAD, GREY, PENDING, figure, ink_on, label, name_axis

# Parts differ in lightness, or as blue from orange, so that they stay apart with any common colour blindness.
PART_COLOURS = {
    **dict(zip(PARTS, ("#08519c", PENDING, DEAD, GREY, ACCENT), strict=True)),
    **dict(zip(AGES, ("#b3ded6", "#62b5a7", "#217a6c", "#0b3b34", GREY), strict=True)),
    **dict(zip(SHARING, ("#217a6c", "#b3ded6"), strict=True)),
}
_NARROWEST_LABELLED = 0.025  # of the longest bar


def crosstab_chart(crosstab: Crosstab, client: str = "", *, upright: bool = False) -> go.Figure:
    """A bar for each row, with its total at the end. `upright` ones are for years."""
    names, totals, places = list(crosstab.names.values()), list(crosstab.totals.values()), range(len(crosstab.names))
    longest, is_split = max(totals, default=0) or 1, len(crosstab.counts.columns) > 1
    bars = []
    for part, column in crosstab.counts.items():
        counts, colour = column.tolist(), PART_COLOURS[str(part)]
        hovers = [
            f"<b>{label(name, 40)}</b><br>{f'{part}: ' * is_split}{counted(count, 'family')}"
            for name, count in zip(names, counts, strict=True)
        ]
        text = [
            f"{count:,}" * (not upright and _NARROWEST_LABELLED * longest <= count < total)
            for count, total in zip(counts, totals, strict=True)
        ]
        lengths = {"x": list(places), "y": counts} if upright else {"x": counts, "y": list(places), "orientation": "h"}
        bar = go.Bar(name=part, marker_color=colour, customdata=[[key, part] for key in crosstab.names], **lengths)
        bar.update(text=text, textposition="inside", insidetextanchor="middle", textangle=0)
        bars.append(bar.update(textfont_color=ink_on(colour), hovertext=hovers, hoverinfo="text"))

    lengths_axis = {"visible": False, "range": [0, 1.1 * longest]}
    if upright:
        sums = numbers(list(places), totals, [f"{n:,}" * bool(n) for n in totals]).update(textposition="top center")
        axes = {"xaxis": {"tickvals": list(places), "ticktext": names, "showgrid": False}, "yaxis": lengths_axis}
    else:
        sums = numbers(totals, list(places), [f" {n:,}" for n in totals]).update(textposition="middle right")
        axes = {"xaxis": lengths_axis, "yaxis": name_axis(names, client)}
    height = 380 if upright else 50 + max(32, min(44, 400 // max(1, len(names)))) * len(names)
    legend = {"orientation": "h", "traceorder": "normal", "x": 0, "y": 1, "yanchor": "bottom"}
    shown = list(crosstab.counts.columns) != [ALL]
    return figure(*bars, sums, height=height, barmode="stack", showlegend=shown, legend=legend, **axes)
