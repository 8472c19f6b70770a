"""Teach the model with as few labels as will do."""

import streamlit as st

from ui.label.check import check_tab
from ui.label.excel import excel_tab
from ui.label.header import label_header
from ui.label.keys import ignore_key_repeats
from ui.label.lists import bulk_tab, proposals_tab, search_tab
from ui.label.review import review_tab
from ui.label.session import require_session
from ui.navigation import require_project

TABS = {
    "Review": review_tab,
    "Proposals": proposals_tab,
    "Search": search_tab,
    "Accept several": bulk_tab,
    "Check": check_tab,
    "Excel": excel_tab,
}

project = require_project()
header = st.container(horizontal=True, vertical_alignment="center", wrap=False)
header.title("Label", width="content", anchor=False)
with header:
    ignore_key_repeats()
session = require_session(project)
label_header(session, header)

tabs = st.tabs(list(TABS), key="section", on_change="rerun", bind="query-params")
for tab, show in zip(tabs, TABS.values(), strict=True):
    if tab.open:
        with tab:
            show(session)

# Last, so that drawing the page never competes with the refit.
session.learner.catch_up(session.labelling.setup)
