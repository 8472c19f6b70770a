"""The landscape on screen, as slides, a workbook or a page that opens offline."""

import streamlit as st

from core.reports.contents import gather
from ui.explore.frame import explore, freshness_note
from ui.explore.players import choose_players
from ui.explore.views import choose_level
from ui.navigation import require_project
from ui.report.downloads import download_cards, outline

project = require_project()
landscape = explore(project)
with st.container(horizontal=True, vertical_alignment="center"):
    st.caption("A report holds what passes the filters above, and says which are on.")
    players = choose_players(landscape)
    level = choose_level(landscape)

contents = gather(project.name, landscape, players, level)
download_cards(contents)
freshness_note(project, landscape)
outline(contents)
