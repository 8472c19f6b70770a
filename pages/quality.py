"""How far to trust a run: a blind audit, corrected counts, and what to do next."""

import streamlit as st

from ui.dialogs import show_open_dialog
from ui.navigation import require_project
from ui.publishing import offer_to_publish_again, waiting_note
from ui.quality.advice import advice_section
from ui.quality.audit import audit_section, stale_warning
from ui.quality.checking import blind_check, family_to_check
from ui.quality.correcting import correction, is_correcting
from ui.quality.counts import countries_section, counts_section
from ui.quality.header import chosen_landscape, headline

project = require_project()
if is_correcting(project):
    correction(project)
    st.stop()
if family := family_to_check(project):
    blind_check(project, family)
    st.stop()

run_id, landscape = chosen_landscape(project)
headline(landscape)
stale_warning(project)
offer_to_publish_again(project, waiting_note(project))

sections = ["Audit", "Counts", "Advice", "Countries"]
audit, counts, advice, countries = st.tabs(sections, key="quality-section", on_change="rerun")
if audit.open:
    with audit:
        audit_section(project, run_id, landscape)
if counts.open:
    with counts:
        counts_section(landscape)
if advice.open:
    with advice:
        advice_section(project, run_id, landscape)
if countries.open:
    with countries:
        countries_section(landscape)
show_open_dialog()
