"""What the views of the Map page share: the map, a list of families, and the choice of embedding."""

from collections.abc import Collection, Mapping
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from core.charts.map import map_chart, plain_map
from core.services.similar import EMBEDDINGS, Embedding, MapData

from ..patents.details import category_name, clicked_row, patent_dialog, unsorted_patent_dialog
from ..progress import progress_bar

_COLUMNS: Mapping[str, Any] = {
    "title": st.column_config.TextColumn("Title", width=290),
    "similarity": st.column_config.NumberColumn("Similarity", format="%.2f", width=75, help="1 is identical."),
    "category": st.column_config.TextColumn("Category"),
    "owner": st.column_config.TextColumn("Owner"),
    "year": st.column_config.NumberColumn("Year", format="%d"),
    "id": st.column_config.TextColumn("Number"),
}


def map_figure(data: MapData, found: Collection[int] | None, height: int) -> go.Figure:
    """The map, on which the families that were not `found` fade."""
    with progress_bar("Drawing the map") as progress:
        points = data.points(progress)
    if data.view is None:
        return plain_map(data.prepared.corpus.patents, points, found, height)
    return map_chart(data.view.breakdown, points, found, height)


def list_families(data: MapData, rows: list[int], key: str, height: int, similarity: list[float] | None = None) -> None:
    """Some families in the order given. A click on one opens it."""
    table = data.table(rows, similarity)
    table["title"] = table["title"].where(table["title"] != "", table["id"])
    if landscape := data.landscape:
        table["category"] = [category_name(landscape.tree, node) for node in landscape.families["node"][table.index]]
    row = clicked_row(table[[name for name in _COLUMNS if name in table]], _COLUMNS, key, height)
    if row is not None and landscape:
        patent_dialog(landscape, row)
    elif row is not None:
        unsorted_patent_dialog(data, row)


def choose_embedding() -> Embedding:
    """How to compare patents. The choice holds across the views."""
    return st.selectbox(
        "Compare patents by",
        list(EMBEDDINGS),
        format_func=lambda name: f"By {EMBEDDINGS[name][0].lower()}{EMBEDDINGS[name][1:]}",
        key="embedding",
        persist_state="session",
        label_visibility="collapsed",
        width=245,
    )
