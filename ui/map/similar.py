"""The families that resemble any text, or a patent given by its number."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.domain.errors import InputError
from core.services.importing import table_csv
from core.services.similar import Embedding, MapData, Matches

from .. import state
from ..charts import show_chart
from ..explore.views import CHART_HEIGHT
from ..patents.details import QUERY_HELP
from ..progress import progress_bar
from ..text import plain
from .widgets import choose_embedding, list_families, map_figure


def similar_view(data: MapData, options: DeltaGenerator) -> None:
    """The search form and its matches, beside the map on which they are marked."""
    with options:
        embedding = choose_embedding()
    chart, panel = st.columns([1, 1], gap="medium")
    with panel, st.container(gap="xsmall"):
        matches = _ask(data, embedding)
        if matches:
            _list_matches(data, matches)
    with chart:
        figure = map_figure(data, matches.rows if matches else None, CHART_HEIGHT).update_layout(dragmode=False)
        show_chart(figure, "The families, with the similar ones marked", "similar-map")


def _ask(data: MapData, embedding: Embedding) -> Matches | None:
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
        with progress_bar("Preparing") as progress:
            return data.like_text(text, query, embedding, state.prepared_corpus(data.project), progress)
    except InputError as error:
        st.warning(plain(error), icon=":material/search_off:")
        return None


def _list_matches(data: MapData, matches: Matches) -> None:
    for caution in matches.cautions:
        st.warning(plain(caution), icon=":material/warning:")
    if not matches.rows:
        st.info("No family here resembles it.", icon=":material/search_off:")
        return
    list_families(data, matches.rows, "similar-patents", 320, matches.similarity)
    with st.container(horizontal=True, vertical_alignment="center"):
        # A favoured topic reorders the list, and the similarities would look unsorted.
        in_order = matches.similarity == sorted(matches.similarity, reverse=True)
        order = "The best match is first" if in_order else "Your topic ranks them too"
        st.caption(f"{order}. Click one to read it.", width="stretch")
        st.download_button(
            "This list",
            lambda: table_csv(data.table(matches.rows, matches.similarity), for_excel=True),
            "similar-patents.csv",
            "text/csv",
            on_click="ignore",
            icon=":material/download:",
            type="tertiary",
        )
