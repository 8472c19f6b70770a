"""Uploading, fetching and deleting figures."""

from collections.abc import Sequence
from dataclasses import astuple
from typing import Literal

import pandas as pd
import streamlit as st

from core.domain.figures import Figure, Remark
from core.domain.numbers import google_patents_url
from core.domain.progress import duration_in_words
from core.domain.wording import counted
from core.services import drawings, fetch_drawings, importing
from core.services.drawings import FigureCollection
from core.services.projects import Project

from ..dialogs import close_dialog, open_dialog
from ..navigation import link_to
from ..progress import latest_job_panel, progress_bar
from ..state import switch_to
from ..widgets import guarded, showing_errors

_REPORT, _UPLOADS = "figures-report", "figures-uploads"


def adding_tab(collection: FigureCollection) -> None:
    """The Figures tab."""
    if not collection.figures:
        synthetic_card(collection.project)
    if report := st.session_state.get(_REPORT):
        message, skipped = report
        (st.warning if skipped else st.success)(message)
        _list_skipped(skipped, "upload")
    left, right = st.columns(2)
    with left.card("Upload figures", icon=":material/upload:"):
        _upload(collection)
    with right.card("Fetch this project’s figures", icon=":material/cloud_download:"):
        _download(collection)
    if outcomes := fetch_drawings.outcomes(collection.project):
        _list_skipped([remark for outcome in outcomes.values() for remark in outcome.skipped], "download")
    if collection.figures:
        with st.container(horizontal=True):
            if synthetic := [figure for figure in collection.figures if figure.synthetic]:
                offer_removal(collection.project, "Delete the synthetic figures", synthetic)
            if len(synthetic) < len(collection.figures):
                offer_removal(collection.project, "Delete all figures", collection.figures)


def synthetic_card(project: Project | None) -> None:
    """Offer the synthetic set, in a project of its own if none is open."""
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(
            "**Sort patent drawings into concepts, from a few that you label.** "
            "To see how, try it on 120 synthetic line drawings.",
            width="stretch",
        )
        st.button("Try it on synthetic drawings", type="primary", on_click=_add_synthetic, args=[project])


def offer_removal(project: Project, label: str, figures: Sequence[Figure]) -> None:
    """A button that deletes figures, after asking."""
    asking = ["Delete figures", _confirm_removal, project, figures]
    st.button(label, icon=":material/delete:", disabled=not figures, on_click=open_dialog, args=asking)


@guarded
def _add_synthetic(project: Project | None) -> None:
    filled = drawings.add_synthetic(project)
    if project is None:
        switch_to(filled)
    st.session_state["section"] = "Label"


def _upload(collection: FigureCollection) -> None:
    st.caption(
        "PNG, JPEG or TIFF images, zipped or not, with a table of **file, caption** and, if you have them, "
        "**patent, concept**. They stay on this machine. A table alone corrects the figures that are here."
    )
    whole_folder = st.toggle("Choose a whole folder")
    uploads = st.file_uploader(
        "Images and their table",
        accept_multiple_files="directory" if whole_folder else True,
        key=f"{_UPLOADS}-{whole_folder}-{st.session_state.get(_UPLOADS, 0)}",
        label_visibility="collapsed",
    )
    if not st.button("Add figures", type="primary", disabled=not uploads):
        return
    sources = [importing.Source(upload.name, upload.getvalue()) for upload in uploads]
    with showing_errors():
        with progress_bar("Reading the figures") as progress:
            report = drawings.add_uploads(collection.project, sources, progress)
        st.session_state.update({_REPORT: report, _UPLOADS: st.session_state.get(_UPLOADS, 0) + 1})
        st.rerun()


def _download(collection: FigureCollection) -> None:
    project = collection.project
    st.caption(
        "This **sends the patent numbers to Google**, to fetch each patent’s page and drawing sheets. "
        "Nothing else is sent. Captions come from the description."
    )
    job = latest_job_panel(project.id, fetch_drawings.JOB_KIND)
    if job and job.active:
        return
    if tried := fetch_drawings.outcomes(project):
        fetched = [figure.patent for figure in collection.figures if figure.patent in tried]
        patents = f"{len(set(fetched)):,} of {counted(len(tried), 'patent')}"
        st.markdown(f"**{counted(len(fetched), 'figure')}** from {patents} tried.")
    if not any(map(google_patents_url, project.patent_ids())):
        st.caption("This project has no real publications.")
        link_to("data", "Add patents")
        return
    with st.container(horizontal=True):
        most = st.number_input("Patents, at most", 1, 2_000, 25)
        sheets = st.number_input("Sheets of each, at most", 1, 50, 4)
    waiting, site = fetch_drawings.still_to_fetch(project, sheets), fetch_drawings.Site.chosen()
    if not waiting:
        st.caption("There is nothing more to fetch.")
        return
    chosen = st.multiselect("Only these patents", waiting, placeholder="Any", max_selections=most) or waiting[:most]
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Fetch figures"):
            fetch_drawings.start_downloading(project, chosen, sheets, site)
            st.rerun()
        wait = duration_in_words(len(chosen) * (sheets + 1) * site.delay)
        st.caption(f"{len(chosen):,} of {counted(len(waiting), 'patent')} to go, in about {wait}.", width="stretch")


def _list_skipped(skipped: Sequence[Remark], source: str) -> None:
    if skipped:
        with st.expander(f"Skipped in the {source} ({len(skipped):,})", expanded=source == "upload"):
            table = pd.DataFrame(map(astuple, skipped), columns=["Skipped", "Why"])
            height: int | Literal["auto"] = 180 if len(table) > 4 else "auto"
            st.dataframe(table, hide_index=True, height=height, alt=f"Skipped in the {source}")


def _confirm_removal(project: Project, figures: Sequence[Figure]) -> None:
    st.write(f"This deletes {counted(len(figures), 'figure')} from the project, with any label. It cannot be undone.")
    if st.button("Delete for good", type="primary"):
        drawings.remove(project, [figure.id for figure in figures])
        st.session_state.pop(_REPORT, None)
        close_dialog()
        st.rerun()
