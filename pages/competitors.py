"""Who files what and where, how the client stands among its peers, and where the gaps are."""

import streamlit as st

from core.landscape.analysis.breakdown import break_down
from core.landscape.analysis.competitors import NO_OWNERS
from core.landscape.analysis.findings import findings
from ui.competitors.owners import matrix_view, owners_view, standings_view
from ui.competitors.reach import countries_view, key_patents_view
from ui.explore.findings import headline
from ui.explore.frame import explore, freshness_note
from ui.explore.players import choose_players
from ui.explore.views import choose_level, choose_view, view_row
from ui.navigation import require_project, stop_for

project = require_project()
landscape = explore(project)
with view_row():
    view = choose_view(["Top owners", "Gap matrix", "Client against peers", "Countries", "Key patents"], "view")
    players = choose_players(landscape)
    level = choose_level(landscape) if view not in ("Countries", "Key patents") else None

with st.container(gap="xsmall"):
    if view == "Key patents":
        key_patents_view(landscape)
    elif view == "Countries":
        headline(findings(landscape), "origin", "market")
        countries_view(landscape)
    elif view == "Gap matrix":
        matrix_view(break_down(landscape, level), players)
    elif not landscape.whole.tally("owners"):
        stop_for(NO_OWNERS, "data", "Add owners")
    elif view == "Top owners":
        headline(findings(landscape), "leader")
        owners_view(break_down(landscape, level), players)
    else:
        headline(findings(landscape, players, level), "strength", "gap")
        standings_view(break_down(landscape, level), players)
freshness_note(project, landscape)
