"""Label families, starting with those from which the model learns most."""

import streamlit as st

from ui.label.excel import excel_tab
from ui.label.header import label_header, require_session
from ui.label.lists import bulk_tab, doubtful_tab, proposals_tab, search_tab
from ui.label.review import review_tab
from ui.label.widgets import ignore_key_repeats
from ui.navigation import require_project

TABS = {
    "Review": review_tab,
    "Proposals": proposals_tab,
    "Search": search_tab,
    "Accept several": bulk_tab,
    "Doubtful labels": doubtful_tab,
    "Excel": excel_tab,
}

project = require_project()
header = st.container(horizontal=True, vertical_alignment="center", wrap=False)
header.title("Label", width="content", anchor=False)
with header:
    ignore_key_repeats()
session = require_session(project)
label_header(session, header)

if st.query_params.get("section") == "Check":  # a released address of this tab
    st.session_state["section"] = "Doubtful labels"
tabs = st.tabs(list(TABS), key="section", on_change="rerun", bind="query-params")
for tab, show in zip(tabs, TABS.values(), strict=True):
    if tab.open:
        with tab:
            show(session)

# Last, so that drawing the page never competes with the refit.
session.learner.refit_in_background(session.labelling.setup)
