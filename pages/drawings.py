"""Sort patent drawings into concepts."""

import streamlit as st

from core.domain.wording import counted
from core.services import drawings
from ui.dialogs import show_open_dialog
from ui.drawings.adding import adding_tab, synthetic_card
from ui.drawings.browsing import gallery_tab, outliers_tab
from ui.drawings.grid import show_opened_figure
from ui.drawings.labelling import labelling_tab
from ui.drawings.training import training_tab
from ui.navigation import ensure_routed, require_project
from ui.state import current_project
from ui.text import plain

TABS = {
    "Figures": adding_tab,
    "Label": labelling_tab,
    "Train": training_tab,
    "Outliers": outliers_tab,
    "Gallery": gallery_tab,
}

ensure_routed()
header = st.container(horizontal=True, vertical_alignment="center")
header.title("Drawings", width="content", anchor=False)
if current_project() is None:
    synthetic_card(None)
collection = drawings.open_collection(require_project())
if collection.damage:
    st.warning(plain(collection.damage), icon=":material/warning:")

if collection.figures:
    count = counted(len(collection.figures), "figure")
    header.caption(f"{count}, {len(collection.labels):,} labelled", width="content")
if any(figure.synthetic for figure in collection.figures):
    header.badge("Synthetic drawings: scores say nothing about real patents", icon=":material/science:", color="orange")

tabs = st.tabs(list(TABS), key="section", on_change="rerun", bind="query-params")
for tab, show in zip(tabs, TABS.values(), strict=True):
    if tab.open:
        with tab:
            (show if collection.figures else adding_tab)(collection)
show_opened_figure(collection)
show_open_dialog()
