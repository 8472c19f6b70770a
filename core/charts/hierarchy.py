"""The sunburst, and the same tree as an icicle or a treemap. Area is families; a `Colouring` gives the colour."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import plotly.graph_objects as go
from plotly.colors import hex_to_rgb, label_rgb, sample_colorscale, unlabel_rgb

from ..domain.tree import ROOT, Tree
from ..domain.wording import counted
from .style import GREY, INK, SCORE_SCALE, figure, ink_on, label

Shape = Literal["sunburst", "icicle", "treemap"]
_TRACES = {"sunburst": go.Sunburst, "icicle": go.Icicle, "treemap": go.Treemap}
_NEARLY_WHITE = 215


@dataclass(frozen=True)
class Colouring:
    """A value for each node on a fixed scale. A node without one is grey, for the reason given."""

    title: str
    values: Mapping[str, float]
    hover: Mapping[str, str] = field(default_factory=dict)
    grey_reason: str = ""
    source: str = ""  # stands on the chart itself, so that a copied picture keeps it
    low: float = 0
    high: float = 1
    scale: str = SCORE_SCALE
    tick_format: str = ".1f"
    ticks: Mapping[float, str] = field(default_factory=dict)  # words for the scale, in place of its numbers
    fixed: Mapping[str, str] = field(default_factory=dict)  # colours that stand for no value

    def fill(self, node: str) -> str | None:
        """A node's colour, as `rgb(r, g, b)`, unless it is grey."""
        if node in self.fixed:
            return str(label_rgb(hex_to_rgb(self.fixed[node])))
        if node not in self.values:
            return None
        position = (self.values[node] - self.low) / (self.high - self.low)
        return str(sample_colorscale(self.scale, [min(1.0, max(0.0, position))])[0])

    def ink(self, node: str) -> str:
        """The colour of a node's name."""
        return ink_on(fill) if (fill := self.fill(node)) else INK

    def edge(self, node: str) -> str:
        """The colour of a node's outline. White would not part wedges that are nearly white themselves."""
        return GREY if (fill := self.fill(node)) and min(unlabel_rgb(fill)) > _NEARLY_WHITE else "#ffffff"


def zoom_for(tree: Tree, node: str) -> str:
    """The node at the centre while `node` is chosen: itself, or its parent if it is a leaf."""
    return node if node == ROOT or tree.children(node) else tree[node].parent


def node_after_click(tree: Tree, chosen: str, clicked: str) -> str:
    """Plotly reports the same id for zooming in and out: a click on the centre goes up."""
    return tree[clicked].parent if clicked == zoom_for(tree, chosen) != ROOT else clicked


def hierarchy_chart(
    tree: Tree,
    counts: Mapping[str, int],
    colouring: Colouring,
    shape: Shape = "sunburst",
    chosen: str = ROOT,
    height: int = 560,
    top: str = ROOT,
) -> go.Figure:
    """Draw the nodes that hold any family, from `top` down, zoomed to the chosen one."""
    nodes = [node for node in (top, *tree.walk(top)) if counts.get(node)]
    outlined = [node == chosen and not tree.children(node) for node in nodes]
    trace = _TRACES[shape](
        ids=nodes,
        parents=["" if node == top else tree[node].parent for node in nodes],
        labels=[label(tree.name(node), 24 if shape == "icicle" else 14) for node in nodes],
        values=[counts[node] for node in nodes],
        branchvalues="total",
        level=zoom_for(tree, chosen) if zoom_for(tree, chosen) in nodes else top,
        maxdepth=4,
        sort=False,
        hovertext=[_hover(tree, node, counts[node], colouring) for node in nodes],
        hoverinfo="text",
        hoverlabel={"align": "left", "bgcolor": "#ffffff", "font": {"color": INK}},
        textinfo="label",
        insidetextfont={"size": 14, "color": [colouring.ink(node) for node in nodes]},
        marker={
            "colors": [colouring.values.get(node, colouring.fixed.get(node, GREY)) for node in nodes],
            "colorscale": colouring.scale,
            "cmin": colouring.low,
            "cmax": colouring.high,
            "showscale": bool(colouring.values),
            "colorbar": {
                "title": {"text": label(colouring.title), "font": {"size": 12}, "side": "top"},
                "orientation": "h",
                "tickformat": colouring.tick_format,
                "tickvals": list(colouring.ticks) or None,
                "ticktext": list(colouring.ticks.values()) or None,
                "thickness": 10,
                "len": 150,
                "lenmode": "pixels",
                "x": 1,
                "xanchor": "right",
                "y": 0,
                "yref": "container",
                "yanchor": "bottom",
                "xpad": 16,  # room for the last tick's label
                "ypad": 0,
                "outlinewidth": 0,
            },
            "line": {
                "color": [INK if mark else colouring.edge(node) for node, mark in zip(nodes, outlined, strict=True)],
                "width": [3 if mark else 1 for mark in outlined],
            },
        },
    )
    if round_ := shape == "sunburst":
        trace.update(leaf={"opacity": 1}, rotation=90)
    elif shape == "icicle":
        trace.update(leaf={"opacity": 1})
    key = f"<span style='color:{GREY}'>■</span> {label(colouring.grey_reason)}" if colouring.grey_reason else ""
    footnote = "<br>".join(filter(None, [*map(label, colouring.source.splitlines()), key]))
    foot = 36 if round_ else 54
    chart = figure(
        trace,
        height=height,
        margin={"l": 0, "r": 0, "t": 4 if round_ else 24, "b": foot, "autoexpand": False},
    )
    return chart.add_annotation(
        text=footnote,
        x=0,
        y=0,
        xref="paper",
        yref="paper",
        yanchor="bottom",
        yshift=-foot,
        align="left",
        showarrow=False,
        font_size=12,
    )


def _hover(tree: Tree, node: str, count: int, colouring: Colouring) -> str:
    lines = [f"<b>{label(tree.name(node))}</b>", counted(count, "family", "families"), colouring.hover.get(node, "")]
    return "<br>".join(filter(None, lines))
