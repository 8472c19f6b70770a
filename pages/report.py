"""The landscape on screen, as slides, a workbook or a page that opens offline."""

import streamlit as st

from core.services.report import Contents
from ui.explore.frame import explore, freshness_note
from ui.explore.views import counts_switch, level_switch, peers_switch
from ui.navigation import require_project
from ui.report import download_cards, outline

project = require_project()
view = explore(project)
with st.container(horizontal=True, vertical_alignment="center"):
    st.caption("A report holds what passes the filters above, and says which are on.")
    counts_switch(view)
    peers_switch(view)
    level_switch(view)

contents = Contents(project.name, view)
download_cards(contents)
freshness_note(project, view.landscape)
outline(contents)
