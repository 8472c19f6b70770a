"""Predict CPC and IPC codes for any text."""

import streamlit as st

from core.services.tag import JOB_KIND, tagger_names
from ui.navigation import require_project
from ui.tagger.choosing import chosen_tagger, has_new_tagger
from ui.tagger.landscape import landscape_section, removal_buttons
from ui.tagger.scores import scores_section
from ui.tagger.text import text_section
from ui.tagger.training import training_section
from ui.train.start import training_jobs

project = require_project()
names = tagger_names(project)
with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    st.title("Code tagger", width="content")
    if not names:
        st.caption("Learns the patent offices' CPC or IPC codes, and then finds them for any text.", width="stretch")
    tagger = chosen_tagger(project, names)
training_jobs(project, JOB_KIND)

sections = ["Tag a text", "Scores", "Use in the landscape", "Train another"]
if has_new_tagger(project, names):
    st.toast("The new tagger is ready.", icon=":material/check_circle:")
    st.session_state["section"] = sections[0]

if tagger is None:
    training_section(project)
    removal_buttons(project)
    st.stop()

text, scores, landscape, training = st.tabs(sections, key="section", on_change="rerun", bind="query-params")
if text.open:
    with text:
        text_section(project, tagger)
if scores.open:
    with scores:
        scores_section(tagger)
if landscape.open:
    with landscape:
        landscape_section(project, tagger)
if training.open:
    with training:
        training_section(project)
