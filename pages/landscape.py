"""The home page: the sorted patents as a sunburst, with a panel for the chosen category. Until then, an overview."""

import streamlit as st

from core.domain.tree import NONE, ROOT
from ui.dialogs import show_open_dialog
from ui.explore.frame import awaits_sorting, explore, freshness_note, unsorted_header
from ui.landscape.chart import chart_switches, chosen_node, tree_chart
from ui.landscape.panel import node_panel, unsorted_note
from ui.navigation import ensure_routed, link_to
from ui.patents import patent_list
from ui.state import current_project

ensure_routed()
project = current_project()
if project is None:
    from ui.landscape.welcome import welcome  # late, as a project has no use for it

    welcome()
    st.stop()

if awaits_sorting(project):
    from ui.overview import overview_section  # late, so that a sorted landscape does not wait for the file readers

    unsorted_header(project)
    overview_section(project)
    show_open_dialog()
    st.stop()

view = explore(project)
counts = view.landscape.counts
if counts[ROOT] > counts[NONE]:
    node = chosen_node(view.landscape)
    chart, panel = st.columns([3, 2], gap="medium")
    with chart, st.container(gap="xsmall"):
        colours, shape = chart_switches(view, node)
        tree_chart(view, node, colours, shape)
    with panel, st.container(gap="xsmall"):
        with st.container(border=True, gap="xsmall"):
            node_panel(view, node, colours.measure)
        link_to("try_a_category", "Is a category missing? Try it")
    unsorted_note(view)
else:
    st.caption("These families are in no category here." if counts[NONE] else "No family was placed in the tree.")
    patent_list(view.landscape, view.landscape.families, "unplaced", 400)
freshness_note(project, view.landscape)
