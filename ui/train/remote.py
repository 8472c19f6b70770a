"""Sending experiments and encoding to a Dask cluster.

The address lives in this tab and never in a project, whose file could otherwise send a client's texts to its author.
"""

import os

import streamlit as st

from core.domain.errors import GroveError
from core.domain.wording import counted
from core.services import experiment
from core.services.methods import chosen_recipe
from core.services.projects import Project
from core.services.sharing import sign_in_file

from ..jobs import job_panel
from ..text import plain

_USED, _ADDRESS = "use-cluster", "cluster-address"
_READ_HELP = "Computes Instant's embeddings there, so that training here starts from them."


def chosen_scheduler() -> str:
    """The scheduler that this tab sends work to, or nothing."""
    if not st.session_state.get(_USED):
        return ""
    # A scheduler can run code on this computer, so the visitors of a shared dashboard do not get to name one.
    return _preset() if sign_in_file() else str(st.session_state.get(_ADDRESS, "")).strip()


def cluster_section(project: Project) -> None:
    """The switch, the address, and any reading in progress."""
    shared = sign_in_file() is not None
    if (_preset() or not shared) and st.toggle("Use a cluster", key=_USED, persist_state="session"):
        with st.container(border=True):
            _controls(project, shared)
    for job in experiment.take_encoding_jobs(project):
        if job.status != "done":
            job_panel(job)
            continue
        read = f"The cluster read {counted(job.result, 'new text')}." if job.result else "No text was left to read."
        st.success(f"{read} Training here will use the embeddings.", icon=":material/check_circle:")


def _controls(project: Project, shared: bool) -> None:
    recipe = chosen_recipe(project)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input(
            "Dask scheduler",
            _preset(),
            key=_ADDRESS,
            placeholder="tcp://gpu-server:8786",
            disabled=shared,
            persist_state="session",
        )
        check = st.button("Check it")
        read = st.button("Read the patents there", help=_READ_HELP, disabled=not experiment.encoders_of([recipe]))
    st.caption(
        "**The patents' texts go to the cluster**, and for an experiment their other fields, the tree and the labels "
        "too. Use only one that you and the client trust. The Train button still trains on this computer."
    )
    if not (address := chosen_scheduler()):
        if check or read:
            st.error("Give the scheduler's address first.")
    elif read:
        experiment.submit_encoding(project, recipe, address)
    elif check:
        try:
            with st.spinner("Asking the scheduler"):
                st.success(f"The cluster is ready, with {counted(experiment.count_workers(address), 'worker')}.")
        except GroveError as error:
            st.error(plain(error), icon=":material/error:")


def _preset() -> str:
    return os.environ.get(experiment.SCHEDULER_VARIABLE, "")
