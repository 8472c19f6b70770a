"""Bringing later hand work into the published landscape."""

import streamlit as st

from core.project.runs import published_run
from core.project.runs.publishing import publish_run, unpublished_work
from core.project.store import Project
from core.wording import listed

from . import state
from .callbacks import guarded


def waiting_note(project: Project) -> str:
    """What the published landscape does not show yet; empty if nothing waits."""
    run_id = published_run(project)
    waiting = unpublished_work(project, state.run(project, run_id)) if run_id else []
    return f"Changed since Run {run_id} was published: {listed(waiting)}." if waiting else ""


def offer_to_publish_again(project: Project, note: str) -> None:
    """A `waiting_note`, beside the button that settles it."""
    if note:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f":material/history: {note}", width="content")
            st.button("Publish again", on_click=guarded(publish_run), args=[project, published_run(project)])
