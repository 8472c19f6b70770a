"""Start, open, copy, export and delete projects."""

import streamlit as st

from ui.navigation import ensure_routed
from ui.projects.listing import brief_form, new_project_card, other_projects, project_actions, project_file_opener
from ui.projects.samples import fictional_sample_card, real_sample_card
from ui.state import current_project
from ui.text import plain

ensure_routed()
project = current_project()
st.title("Projects")

own, sample, real = st.columns(3)
with own:
    new_project_card()
with sample:
    fictional_sample_card()
with real:
    real_sample_card()
other_projects(project)
project_file_opener()

if project:
    with st.card(plain(project.name), caption="The open project"):
        project_actions(project)
        brief_form(project)
