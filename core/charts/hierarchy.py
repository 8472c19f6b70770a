"""The sunburst, and the same tree as an icicle or a treemap. Area is families; a `Colouring` gives the colour."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

import plotly.graph_objects as go
from plotly.colors import find_intermediate_color, hex_to_rgb, label_rgb, sample_colorscale, unlabel_rgb

from ..domain.tree import NONE, ROOT, Tree
from ..domain.wording import counted
from .style import GREY, INK, SCORE_SCALE, WHITE, figure, ink_on, label

Shape = Literal["sunburst", "icicle", "treemap"]
_TRACES = {"sunburst": go.Sunburst, "icicle": go.Icicle, "treemap": go.Treemap}
_NEARLY_WHITE = 215
HATCHED = "Hatched: estimated, not measured"
SHARED_AREA = "Areas are shared. Numbers are whole families"
# A thin bar at the bottom right, with room for the last tick's label, and for the footnote's longest line under it.
_COLOUR_BAR = {"orientation": "h", "thickness": 10, "len": 150, "lenmode": "pixels", "outlinewidth": 0, "xpad": 16}
_HATCHING = {"fillmode": "replace", "fgopacity": 1, "size": 7, "solidity": 0.25}
_BOTTOM_RIGHT = {"x": 1, "xanchor": "right", "y": 0, "yref": "container", "yanchor": "bottom", "ypad": 19}


@dataclass(frozen=True)
class Colouring:
    """A value for each node on a fixed scale. A node without one is grey, for the reason given."""

    title: str
    values: Mapping[str, float]
    hover: Mapping[str, str] = field(default_factory=dict)
    grey_reason: str = ""
    source: str = ""  # is written on the chart, so that a copied picture keeps it
    low: float = 0
    high: float = 1
    scale: str = SCORE_SCALE
    ticks: Mapping[float, str] = field(default_factory=dict)  # words for the scale, in place of its numbers
    fixed: Mapping[str, str] = field(default_factory=dict)  # colours that do not come from a value
    hatched: Collection[str] = ()  # the nodes whose values are estimates

    def fill(self, node: str) -> str:
        """A node's colour, as `rgb(r, g, b)`."""
        if node not in self.values:
            return str(label_rgb(hex_to_rgb(self.fixed.get(node, GREY))))
        position = (self.values[node] - self.low) / (self.high - self.low)
        return _colour_at(self.scale, min(1.0, max(0.0, position)))

    def stripe(self, node: str, strength: float = 0.2) -> str:
        """The colour of the hatching on a node: its fill, moved a little towards the colour of its text."""
        fill = self.fill(node)
        mixed = find_intermediate_color(unlabel_rgb(fill), hex_to_rgb(ink_on(fill)), strength)
        return str(label_rgb(tuple(map(round, mixed))))

    def edge(self, node: str) -> str:
        """The colour of a node's outline. It is grey around a nearly white fill, and else white."""
        return GREY if min(unlabel_rgb(self.fill(node))) > _NEARLY_WHITE else WHITE


@lru_cache(maxsize=10_000)  # Plotly parses the whole scale for each colour, and a chart asks for each several times
def _colour_at(scale: str, position: float) -> str:
    return str(sample_colorscale(scale, [position])[0])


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
    areas: Mapping[str, float] | None = None,
) -> go.Figure:
    """Draw the nodes that hold any family, from `top` down, zoomed to the chosen one.

    Where categories share families, `areas` gives each its share, as `Landscape.areas` does.
    """
    sizes: dict[str, float] = {}
    for node in reversed((top, *tree.walk(top))):  # Plotly draws nothing if a parent is smaller than its children
        below = sum(sizes[child] for child in tree.children(node))
        sizes[node] = max(below, (counts if areas is None else areas).get(node, 0))
    nodes = [node for node in (top, *tree.walk(top)) if sizes[node]]
    drawn = {node: counts.get(node, 0) - (node == ROOT) * counts.get(NONE, 0) for node in nodes}
    outlined = None if tree.children(chosen) else chosen
    key = {
        "title": {"text": label(colouring.title), "font": {"size": 12}, "side": "top"},
        "tickformat": ".1f",
        "tickvals": list(colouring.ticks) or None,
        "ticktext": list(colouring.ticks.values()) or None,
    }
    trace = _TRACES[shape](
        ids=nodes,
        parents=["" if node == top else tree[node].parent for node in nodes],
        labels=[label(tree.name(node), 24 if shape == "icicle" else 14) for node in nodes],
        values=[sizes[node] for node in nodes],
        branchvalues="total",
        level=zoom_for(tree, chosen) if zoom_for(tree, chosen) in nodes else top,
        maxdepth=4,
        sort=False,
        hovertext=[_hover(tree, node, drawn[node], colouring) for node in nodes],
        hoverinfo="text",
        hoverlabel={"align": "left", "bgcolor": WHITE, "font": {"color": INK}},
        text=[f"{drawn[node]:,}" for node in nodes] if tree.takes_several else None,
        textinfo="label+text" if tree.takes_several else "label",
        insidetextfont={"size": 14, "color": [ink_on(colouring.fill(node)) for node in nodes]},
        marker={
            "colors": [colouring.values.get(node, colouring.fixed.get(node, GREY)) for node in nodes],
            "colorscale": colouring.scale,
            "cmin": colouring.low,
            "cmax": colouring.high,
            "showscale": bool(colouring.values),
            "colorbar": _COLOUR_BAR | _BOTTOM_RIGHT | key,
            "line_color": [INK if node == outlined else colouring.edge(node) for node in nodes],
            "line_width": [3 if node == outlined else 1 for node in nodes],
        },
    )
    if colouring.hatched:
        # Plotly paints a wedge black if it alone has no pattern, so the others get stripes of their own colour.
        trace.marker.pattern = _HATCHING | {
            "shape": ["/"] * len(nodes),
            "bgcolor": list(map(colouring.fill, nodes)),
            "fgcolor": [(colouring.stripe if node in colouring.hatched else colouring.fill)(node) for node in nodes],
        }
    if round_ := shape == "sunburst":
        trace.update(leaf={"opacity": 1}, rotation=90)
    elif shape == "icicle":
        trace.update(leaf={"opacity": 1})
    has_grey = bool(colouring.grey_reason) and any(node not in colouring.values for node in nodes)
    grey = f"<span style='color:{GREY}'>■</span> {label(colouring.grey_reason)}" * has_grey
    none = f"Not drawn: {counts[NONE]:,} in no category" if top == ROOT and counts.get(NONE) else ""
    shared = SHARED_AREA * (tree.takes_several and areas is not None)
    footnote = "<br>".join(filter(None, [none, shared, grey, *map(label, colouring.source.splitlines())]))
    head, foot = (4, 36) if round_ else (24, 68)
    foot += 16 * bool(shared)
    chart = figure(trace, height=height, margin={"l": 0, "r": 0, "t": head, "b": foot, "autoexpand": False})
    bottom_left = {"x": 0, "y": 0, "xref": "paper", "yref": "paper", "yanchor": "bottom", "yshift": -foot}
    return chart.add_annotation(text=footnote, align="left", showarrow=False, font_size=12, **bottom_left)


def _hover(tree: Tree, node: str, count: int, colouring: Colouring) -> str:
    lines = [f"<b>{label(tree.name(node))}</b>", counted(count, "family"), colouring.hover.get(node, "")]
    return "<br>".join(filter(None, lines))
