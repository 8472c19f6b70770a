"""The families on the map, and finding some of them: by search, with a lasso, or by their likeness to a text."""

from collections.abc import Collection, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.charts.map import MOST_DRAWN, map_chart, mapped_families, plain_map
from core.domain.arrays import Vectors
from core.domain.errors import InputError
from core.domain.wording import counted
from core.services.importing import table_csv
from core.services.similar import EMBEDDINGS, Embedding, MapData, Matches

from .. import state
from ..charts import selectable_chart, show_chart
from ..explore.to_deck import add_to_deck
from ..explore.views import CHART_HEIGHT, level_switch
from ..label.widgets import category_box, save
from ..patents import category_names, clicked_row, patent_list
from ..patents.details import patent_dialog, unsorted_patent_dialog
from ..patents.similar import QUERY_HELP
from ..progress import progress_bar
from ..text import plain
from ..undo import undo_button
from ..widgets import KEPT, download_button

_COLUMNS: Mapping[str, Any] = {
    "title": st.column_config.TextColumn("Title", width=290),
    "similarity": st.column_config.NumberColumn("Similarity", format="%.2f", width=75, help="1 is identical."),
    "category": st.column_config.TextColumn("Category"),
    "owner": st.column_config.TextColumn("Owner"),
    "year": st.column_config.NumberColumn("Year", format="%d"),
    "id": st.column_config.TextColumn("Number"),
}


def map_view(data: MapData, options: DeltaGenerator) -> None:
    """The map, and beside it the families that were searched for or lassoed."""
    project, view = data.project, data.view
    assert view is not None  # the page offers this view only once there is a run
    landscape, families = view.landscape, mapped_families(view.breakdown)
    if families.empty:
        st.info("No family is in the tree or has any text, so there is nothing to draw.", icon=":material/info:")
        return
    chart, panel = st.columns([5, 3], gap="medium")
    with options:
        hint = "Word, owner or number"
        query = st.text_input("Search", type="search", placeholder=hint, label_visibility="collapsed", width=210)
        level_switch(view)
        add_to_deck(view, "map")
    found = None
    if query:
        with panel:
            found = landscape.families.index.intersection(_search(data, query))
    with chart:
        figure = map_figure(data, None if found is None else found.tolist(), CHART_HEIGHT + 20)
        alt = "The families, with similar ones close together"
        selection = selectable_chart(figure, alt, f"map-{landscape.tree.facet_id}-{landscape.filters}-{query}")
        sample = f" {MOST_DRAWN:,} are drawn; search and lasso cover all." if len(families) > MOST_DRAWN else ""
        main = ", in the colour of its main category" * view.breakdown.overlaps
        st.caption(f"Each dot is a family{main}. Similar ones lie close; the axes mean nothing.{sample}")

    lassoed = _selected(data, selection, families)
    with panel:
        if lassoed is None and found is None:
            st.info("Draw around some dots, click one, or search, to list the patents.", icon=":material/lasso_select:")
            return
        chosen = landscape.families if lassoed is None else lassoed
        chosen = chosen if found is None else chosen[chosen.index.isin(found)]
        patent_list(landscape, chosen, "map-patents", 380)
        if not project.read_only and len(chosen):
            _label_form(data, chosen)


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


def map_points(data: MapData) -> Vectors:
    """Where each family lies, with a progress bar the first time."""
    with progress_bar("Drawing the map") as progress:
        return data.points(progress)


def map_figure(data: MapData, found: Collection[int] | None, height: int) -> go.Figure:
    """The map, on which the families that were not `found` fade."""
    points = map_points(data)
    if data.view is None:
        return plain_map(data.prepared.corpus.patents, points, found, height)
    return map_chart(data.view.breakdown, points, found, height)


def list_families(data: MapData, rows: list[int], key: str, height: int, similarity: list[float] | None = None) -> None:
    """Some families in the order given. A click on one opens it."""
    table = data.table(rows, similarity)
    table["title"] = table["title"].where(table["title"] != "", table["id"])
    if landscape := data.landscape:
        table["category"] = category_names(landscape, table.index)
    row = clicked_row(table[[name for name in _COLUMNS if name in table]], _COLUMNS, key, height)
    if row is not None and landscape:
        patent_dialog(landscape, row)
    elif row is not None:
        unsorted_patent_dialog(data, row)


def choose_embedding() -> Embedding:
    """How to compare patents. The choice holds across the views."""
    names = {embedding: f"By {name[0].lower()}{name[1:]}" for embedding, name in EMBEDDINGS.items()}
    chosen: Embedding = st.selectbox("Compare patents by", names, 0, names.__getitem__, "embedding", width=245, **KEPT)
    return chosen


def _search(data: MapData, query: str) -> list[int]:
    try:
        rows, some_are_new = data.search(query, state.patents(data.project))
    except InputError as error:
        st.info(plain(error), icon=":material/search_off:")
        return []
    if some_are_new:
        st.info("A patent that came after this run is on the map once you train again.", icon=":material/info:")
    if data.is_multilingual:
        st.caption("This finds only these exact words. **Similar patents** finds a subject in every language.")
    return rows


def _selected(data: MapData, selection: dict[str, Any], families: pd.DataFrame) -> pd.DataFrame | None:
    if outlines := selection.get("lasso"):
        return data.within(families, outlines)
    clicked = [np.ravel(point["customdata"])[0] for point in selection["points"]]
    return families[families.index.isin(clicked)] if clicked else None


def _label_form(data: MapData, chosen: pd.DataFrame) -> None:
    project = data.project
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        with st.popover("Label these", icon=":material/label:"):
            node = category_box("Category", project.tree(), "map-category")
            st.caption("Families for which a person has decided this, or that are in an audit, stay as they are.")
            decisions = data.decisions(chosen.index, node) if node else []
            action = f"Label {counted(len(decisions), 'family')}" if node else "Label"
            if st.button(action, disabled=not decisions) and save(project, decisions):
                st.session_state.setdefault("map-changes", []).append(project.last_change())
                st.rerun()
        undo_button(project, "labels", only=st.session_state.get("map-changes", []))


def _ask(data: MapData, embedding: Embedding) -> Matches | None:
    with st.form("similar", border=False), st.container(gap="xsmall"):
        hint = "Describe an idea, paste an abstract, or give a patent's number"
        text = st.text_area("Text to compare with", height=68, key="similar-text", placeholder=hint, **KEPT)
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            hint = "Favour those about… (optional)"
            query = st.text_input("Favour those about", key="similar-query", placeholder=hint, **KEPT)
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
        csv = partial(table_csv, data.table(matches.rows, matches.similarity))
        download_button("This list", csv, "similar-patents.csv", "text/csv", type="tertiary")
