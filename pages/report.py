"""The landscape on screen, as slides, a workbook or a page that opens offline; and the editor of the slides."""

import streamlit as st

from core.services.deck import has_map
from core.services.report import Contents
from ui.encoder_fallback import require_map_data
from ui.explore.frame import explore
from ui.explore.views import counts_switch, peers_switch
from ui.map.families import map_points
from ui.navigation import require_project
from ui.report import choose_facets, report_section

project = require_project()
view = explore(project, with_switch=False)
with st.container(horizontal=True, vertical_alignment="center"):
    st.caption("A report holds what passes the filters above. An added slide keeps its own.", width="stretch")
    counts_switch(view)
    peers_switch(view)
    facets = choose_facets(view)

contents = Contents(project.name, view, facets)
if has_map(project):  # from the features that the Map page has kept
    contents.map_points = map_points(require_map_data(project, view))
report_section(project, contents)
