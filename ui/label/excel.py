"""The tab that sends labels to a colleague in Excel, and takes them back."""

import streamlit as st

from core.errors import InputError
from core.labelling.queue import Queue
from core.labelling.returned import Returned, take_back
from core.labelling.workbook import labels_workbook
from core.sources.source import Source
from core.wording import counted

from ..text import plain
from .bench import Bench
from .returned import returned_counts, rows_not_taken

MOST_TO_LABEL = 5000
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def excel_tab(bench: Bench) -> None:
    """Out on the left, back on the right."""
    out, back = st.columns(2)
    with out, st.card("Send to a colleague", caption="A workbook with a drop-down list of the categories."):
        _send(bench)
    with back, st.card("Take it back", caption="Edited cells change a label, unless you have changed it here since."):
        if returned := _receive(bench):
            returned_counts(returned)
    if returned:
        rows_not_taken(bench, returned)


def _send(bench: Bench) -> None:
    desk, predictions = bench.desk, bench.model.predictions
    count = st.number_input("Families to label, from the head of the queue", 0, MOST_TO_LABEL, 50, 10)
    labelled = st.checkbox(f"Add the {counted(len(desk.labels.keys() - desk.audited), 'label')} so far, to check", True)
    st.download_button(
        "Download the workbook",
        lambda: labels_workbook(desk, predictions, Queue().rows(desk, bench.model)[:count], labelled=labelled),
        "labels.xlsx",
        _XLSX,
        type="primary",
        on_click="ignore",
        icon=":material/download:",
    )
    if desk.audited:
        st.caption("Families in an audit are left out.")


def _receive(bench: Bench) -> Returned | None:
    upload = st.file_uploader("Returned workbook", label_visibility="collapsed")
    if upload is None:
        return None
    if st.button("Take these labels", type="primary"):
        try:
            returned = take_back(bench.project, bench.desk, Source(upload.name, upload.getvalue()))
        except InputError as error:
            st.error(plain(error))
        else:
            st.session_state["returned"] = upload.file_id, returned
            st.rerun()
    file_id, taken = st.session_state.get("returned", (None, None))
    return taken if file_id == upload.file_id else None
