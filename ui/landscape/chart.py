"""The clickable tree chart and its switches."""

from typing import Any, get_args

import streamlit as st

from core.charts.hierarchy import Shape, hierarchy_chart, node_after_click, zoom_for
from core.domain.tree import BESIDE_THE_TREE, NONE, OFF_TOPIC, ROOT
from core.services.explore import Landscape, LandscapeView

from ..charts import show_chart
from ..explore.address import change_address, tied_option
from ..explore.to_deck import add_to_deck
from ..text import plain
from .colours import Colours, colour_switches, colouring_for, measure_switch

PANEL = "panel"
LEAST_HEIGHT = 516  # `projector.css` makes the chart grow with the window
_F1_HELP = "F1 runs from 0 to 1. It is 1 if every family that belongs in a category is put there, and no other is."


def chosen_node(landscape: Landscape) -> str:
    """The node in the panel. It is kept in the address, so that a link or a refresh keeps it."""
    node = st.query_params.get("node", "")
    return node if node in selectable_nodes(landscape) else landscape.filters.branch


def selectable_nodes(landscape: Landscape) -> list[str]:
    """The filtered branch and all that is under it, and what lies beside the tree unless it is empty."""
    branch = landscape.filters.branch
    beside = {OFF_TOPIC: landscape.counts[OFF_TOPIC], NONE: landscape.in_none}
    return [branch, *landscape.tree.walk(branch), *(node for node, count in beside.items() if count)]


def choose_node(node: str) -> None:
    """Show a node in the chart and the panel. The panel leaves Findings for the tab that suits the colouring."""
    change_address(node=[node])
    if node != ROOT and st.session_state.get(PANEL) == "Findings":
        tabs = {"Growth": "Trend", "Owner": "Owners"}
        st.session_state[PANEL] = tabs.get(st.query_params.get("colour", ""), "Patents")


def chart_switches(view: LandscapeView, node: str) -> tuple[Colours, Shape]:
    """What the colour stands for, and the chart's shape."""
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        colours = colour_switches(view)
        st.space("stretch")
        with st.popover("Options", size="small"), st.container(width=260):
            shape: Shape = st.selectbox("Shape", **tied_option("shape", get_args(Shape), str.capitalize))
            if colours.meaning == "F1":
                colours = colours._replace(measure=measure_switch())
        _add_to_deck(view, node, colours)
    return colours, shape


def _add_to_deck(view: LandscapeView, node: str, colours: Colours) -> None:
    """The branch that the chart is zoomed to, in its colours."""
    tree, top = view.landscape.tree, view.landscape.filters.branch
    if node not in BESIDE_THE_TREE and node != top and (zoomed := zoom_for(tree, node)) in tree.walk(top):
        view = view.at(zoomed)
    if colours.meaning == "branch":
        add_to_deck(view, "overview")
    elif colours == Colours("F1"):
        add_to_deck(view, "trust")
    else:
        add_to_deck(view, "sunburst", colour=colours.meaning, measure=colours.measure, owner=colours.owner)


def tree_chart(view: LandscapeView, node: str, colours: Colours, shape: Shape) -> None:
    """The chart. A click zooms it and chooses the node."""
    landscape = view.landscape
    tree, evidence = landscape.tree, landscape.evidence
    node = ROOT if node in BESIDE_THE_TREE else node

    def clicked(point: dict[str, Any]) -> None:
        choose_node(node_after_click(tree, node, point["id"]))

    colouring = colouring_for(landscape, colours)
    figure = hierarchy_chart(
        tree, view.sizes, colouring, shape, node, LEAST_HEIGHT, landscape.filters.branch, view.areas
    )
    with st.container(key="growing-chart"):
        alt = f"The tree, sized by families and coloured by {colours.meaning}"
        show_chart(figure, alt, f"tree-chart-{node}", clicked, height="stretch")
    size_note = view.size_note * (view.is_corrected or not tree.takes_several)  # or else the chart itself says it
    if colours.meaning == "F1":
        detail = evidence.statement.removeprefix(evidence.headline).lstrip(". ")
        if colouring.hatched:
            is_in_panel = node in landscape.f1.estimated
            detail = f"{detail} " * bool(landscape.f1.answers) + landscape.f1.statement * (not is_in_panel)
        alone = ", at each level alone" * (colours.measure == "this split")
        st.caption(f"{size_note} Colour is how reliably it is sorted{alone}. {detail}", help=_F1_HELP)
        if landscape.f1.warning:
            st.warning(plain(landscape.f1.warning))
    else:
        dates = landscape.timeline.note if colours.meaning == "growth" and landscape.timeline else ""
        st.caption(f"{size_note} {dates}")
