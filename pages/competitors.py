"""Who files what and where, how the client stands among its peers, and where the gaps are."""

import streamlit as st

from core.analysis.competitors import NO_OWNERS
from ui.competitors.owners import matrix_view, owners_view, standings_view
from ui.competitors.reach import countries_view, key_patents_view
from ui.explore.findings import headline
from ui.explore.frame import explore, freshness_note, require_sorted
from ui.explore.views import choose_tab, level_switch, players_switch, view_row
from ui.navigation import require_project, stop_for

project = require_project()
view = explore(project)
require_sorted(project, view)
with view_row():
    tab = choose_tab(["Top owners", "Gap matrix", "Client against peers", "Countries", "Key patents"], "view")
    players_switch(view)
    if tab not in ("Countries", "Key patents"):
        level_switch(view)

with st.container(gap="xsmall"):
    if tab == "Key patents":
        key_patents_view(view.landscape)
    elif tab == "Countries":
        headline(view, "origin", "market")
        countries_view(view.landscape)
    elif tab == "Gap matrix":
        matrix_view(view)
    elif not view.landscape.whole.tally("owners"):
        stop_for(NO_OWNERS, "data", "Add owners")
    elif tab == "Top owners":
        headline(view, "leader", "position")
        owners_view(view)
    else:
        headline(view, "strength", "gap")
        standings_view(view)
freshness_note(project, view.landscape)
