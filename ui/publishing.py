"""Confirming a publish, and bringing later work into the published landscape."""

import streamlit as st

from core.services.projects import Project
from core.services.publish import publish_again, publish_token, published_run

from .widgets import guarded


def confirm_publishing(project: Project) -> None:
    """Say so when a run has been published or unpublished since this tab last drew a page, whichever button did it."""
    key, latest = f"publication-{project.id}", publish_token(project)
    if st.session_state.setdefault(key, latest) != latest and not project.read_only:
        st.session_state[key] = latest
        if run_id := published_run(project):
            message = f"Run {run_id} is published. Viewers see it as it is now, until you publish again."
        else:
            message = "No run is published. The Explore pages show the newest, and a presentation shows nothing."
        st.toast(message, icon=":material/check_circle:", duration="long")


def offer_to_publish_again(project: Project, note: str) -> None:
    """Show a `state.waiting_note` beside a button that publishes again."""
    if note:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f":material/history: {note}", width="content")
            st.button("Publish again", on_click=guarded(publish_again), args=[project])
