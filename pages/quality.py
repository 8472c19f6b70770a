"""The Audit page: how far to trust a run, its corrected counts, and what to do next."""

import streamlit as st

from ui.audit import answering, results, sample
from ui.dialogs import show_open_dialog
from ui.navigation import require_project
from ui.publishing import offer_to_publish_again
from ui.state import waiting_note

project = require_project()
if answering.blind_screen(project):
    st.stop()

run_id, landscape = results.chosen_landscape(project)
results.headline(landscape)
sample.stale_warning(project)
offer_to_publish_again(project, waiting_note(project))

sections = ["Sample", "Counts", "Advice", "Countries"]
drawn, counts, advice, countries = st.tabs(sections, key="quality-section", on_change="rerun")
with next(tab for tab in (drawn, counts, advice, countries) if tab.open):
    if drawn.open:
        sample.audit_section(project, run_id, landscape)
    elif counts.open:
        results.counts_section(landscape)
    elif advice.open:
        results.advice_section(project, run_id, landscape)
    else:
        results.countries_section(landscape)
show_open_dialog()
