"""Predict CPC and IPC codes for any text."""

import streamlit as st

from core.services import tag
from ui.navigation import require_project
from ui.tagger.landscape import landscape_section, removal_buttons
from ui.tagger.results import chosen_tagger, scores_section, text_section
from ui.tagger.training import training_section
from ui.train.start import training_jobs

project = require_project()
names = tag.tagger_names(project)
with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    st.title("Code tagger", width="content")
    if not names:
        st.caption("Learns the patent offices' CPC or IPC codes, and then finds them for any text.", width="stretch")
    tagger = chosen_tagger(project, names)
training_jobs(project, tag.JOB_KIND)

sections = ["Tag a text", "Scores", "Use in the landscape", "Train another"]
known = st.session_state.get(key := f"known-taggers-{project.id}", names)
st.session_state[key] = names
if not set(names) <= set(known):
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
