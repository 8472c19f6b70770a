"""The tab that sends labels to a colleague in Excel, and takes them back."""

import streamlit as st

from core.analysis.labelling.queue import Queue
from core.domain.errors import InputError
from core.domain.wording import counted
from core.readers.source import Source
from core.services.label_workbook import Returned, labels_workbook, take_back

from ..text import plain
from .returned import returned_counts, rows_not_taken
from .session import LabelSession

MOST_TO_LABEL = 5000
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def excel_tab(session: LabelSession) -> None:
    """Out on the left, back on the right."""
    out, back = st.columns(2)
    with out, st.card("Send to a colleague", caption="A workbook with a drop-down list of the categories."):
        _send(session)
    with back, st.card("Take it back", caption="Edited cells change a label, unless you have changed it here since."):
        if returned := _receive(session):
            returned_counts(returned)
    if returned:
        rows_not_taken(session, returned)


def _send(session: LabelSession) -> None:
    labelling, predictions = session.labelling, session.model.predictions
    count = st.number_input("Families to label, from the head of the queue", 0, MOST_TO_LABEL, 50, 10)
    labelled = st.checkbox(
        f"Add the {counted(len(labelling.labels.keys() - labelling.audited), 'label')} so far, to check", True
    )
    st.download_button(
        "Download the workbook",
        lambda: labels_workbook(
            labelling, predictions, Queue().rows(labelling, session.model)[:count], labelled=labelled
        ),
        "labels.xlsx",
        _XLSX,
        type="primary",
        on_click="ignore",
        icon=":material/download:",
    )
    if labelling.audited:
        st.caption("Families in an audit are left out.")


def _receive(session: LabelSession) -> Returned | None:
    upload = st.file_uploader("Returned workbook", label_visibility="collapsed")
    if upload is None:
        return None
    if st.button("Take these labels", type="primary"):
        try:
            returned = take_back(session.project, session.labelling, Source(upload.name, upload.getvalue()))
        except InputError as error:
            st.error(plain(error))
        else:
            st.session_state["returned"] = upload.file_id, returned
            st.rerun()
    file_id, taken = st.session_state.get("returned", (None, None))
    return taken if file_id == upload.file_id else None
