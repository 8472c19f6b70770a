"""The families that resemble any text, or a patent given by its number."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.analysis.similarity import Embedding, Matches, matches_table, more_like, subject_named
from core.domain.errors import InputError
from core.readers.tables.writing import table_csv

from .. import state
from ..charts import show_chart
from ..explore.views import CHART_HEIGHT
from ..patents.more_like import QUERY_HELP
from ..text import plain
from .data import MapData, choose_embedding

LISTED = 25


def similar_view(map_data: MapData, options: DeltaGenerator) -> None:
    """The question and its answers, and beside them the map on which the answers stand out."""
    with options:
        embedding = choose_embedding()
    chart, panel = st.columns([1, 1], gap="medium")
    with panel, st.container(gap="xsmall"):
        matches = _ask(map_data, embedding)
        if matches:
            _answers(map_data, matches)
    with chart:
        figure = map_data.figure(matches.rows if matches else None, CHART_HEIGHT).update_layout(dragmode=False)
        show_chart(figure, "The families, with the similar ones marked", "similar-map")


def _ask(map_data: MapData, embedding: Embedding) -> Matches | None:
    with st.form("similar", border=False), st.container(gap="xsmall"):
        text = st.text_area(
            "Text to compare with",
            height=68,
            key="similar-text",
            placeholder="Describe an idea, paste an abstract, or give a patent's number",
            label_visibility="collapsed",
            persist_state="session",
        )
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            query = st.text_input(
                "Favour those about",
                key="similar-query",
                placeholder="Favour those about… (optional)",
                label_visibility="collapsed",
                persist_state="session",
            )
            asked = st.form_submit_button("Find similar", type="primary", icon=":material/search:")
    if not (asked or text):
        st.caption(f"Lists the families that are most like your text. You may add a topic to favour. {QUERY_HELP}")
        return None
    try:
        subject = subject_named(map_data.prepared, text, state.prepared_corpus(map_data.project))
        return more_like(map_data.index(embedding), subject, query, LISTED, map_data.rows)
    except InputError as error:
        st.warning(plain(error), icon=":material/search_off:")
        return None


def _answers(map_data: MapData, matches: Matches) -> None:
    for caution in matches.cautions:
        st.warning(plain(caution), icon=":material/warning:")
    if not matches.rows:
        st.info("No family here resembles it.", icon=":material/search_off:")
        return
    map_data.list_families(matches.rows, "similar-patents", 320, matches.similarity.tolist())
    with st.container(horizontal=True, vertical_alignment="center"):
        # A favoured topic reorders the list, and the similarities would look unsorted.
        order = "The best match is first" if matches.similarity.is_monotonic_decreasing else "Your topic ranks them too"
        st.caption(f"{order}. Click one to read it.", width="stretch")
        st.download_button(
            "This list",
            lambda: table_csv(matches_table(map_data.prepared.corpus, matches), for_excel=True),
            "similar-patents.csv",
            "text/csv",
            on_click="ignore",
            icon=":material/download:",
            type="tertiary",
        )
