"""Where the field is growing, and who is new to it."""

import streamlit as st

from core.analysis.trends import NO_DATES
from ui.explore.findings import headline
from ui.explore.frame import explore, freshness_note, require_sorted
from ui.explore.views import choose_tab, level_switch, view_row
from ui.navigation import require_project, stop_for
from ui.trends.views import entrants_view, filings_view, growth_view

project = require_project()
view = explore(project)
require_sorted(project, view)
timeline = view.landscape.timeline or stop_for(NO_DATES, "data", "Add dates")

with view_row():
    tab = choose_tab(["Filings by year", "Size and growth", "New entrants"], "trend")
    if tab != "New entrants":
        level_switch(view)

with st.container(gap="xsmall"):
    if tab == "Filings by year":
        headline(view, "trend")
        filings_view(view.breakdown, timeline)
    elif tab == "Size and growth":
        headline(view, "growth", "niche")
        growth_view(view, timeline)
    else:
        headline(view, "entrants")
        entrants_view(view, timeline)
freshness_note(project, view.landscape)
