"""The map, with search, and a lasso that lists or labels."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.analysis.labelling.search import rows_matching
from core.analysis.landscape import Landscape
from core.analysis.map import Points, inside
from core.charts.map import MOST_DRAWN, mapped_families
from core.domain.errors import InputError
from core.domain.labels import UNSURE
from core.domain.number_lookup import patents_numbered
from core.domain.wording import counted
from core.storage.audits import audited_patent_ids
from core.storage.decisions import Decision
from core.storage.project import Project

from .. import state
from ..charts import selectable_chart
from ..explore.views import CHART_HEIGHT, level_switch
from ..label.reading import category_box
from ..label.session import save
from ..patents.details import patent_list
from ..text import plain
from ..undo import undo_button
from .data import MapData


def map_view(map_data: MapData, options: DeltaGenerator) -> None:
    """The map, and beside it the families that were searched for or lassoed."""
    project, view = map_data.project, map_data.view
    assert view is not None  # the page offers this view only once there is a run
    landscape, families = view.landscape, mapped_families(view.breakdown)
    if families.empty:
        st.info("No family is in the tree or has any text, so there is nothing to draw.", icon=":material/info:")
        return
    points = map_data.points
    chart, panel = st.columns([5, 3], gap="medium")
    query = options.text_input(
        "Search",
        type="search",
        placeholder="Words, an owner or a number",
        label_visibility="collapsed",
        width=360,
    )
    with options:
        level_switch(view)
    found = None
    if query:
        with panel:
            found = landscape.families.index.intersection(_search(map_data, query))
    with chart:
        figure = map_data.figure(None if found is None else found.tolist(), CHART_HEIGHT + 20)
        selection = selectable_chart(figure, "The families, with like beside like", f"map-{landscape.filters}-{query}")
        sample = f" {MOST_DRAWN:,} are drawn; search and lasso cover all." if len(families) > MOST_DRAWN else ""
        st.caption(f"Each dot is a family. Similar ones lie close; the axes mean nothing.{sample}")

    lassoed = _selected(selection, families, points)
    with panel:
        if lassoed is None and found is None:
            st.info("Draw around some dots, click one, or search, to list the patents.", icon=":material/lasso_select:")
            return
        chosen = landscape.families if lassoed is None else lassoed
        chosen = chosen if found is None else chosen[chosen.index.isin(found)]
        patent_list(landscape, chosen, "map-patents", 380)
        if not project.read_only and len(chosen):
            _label_form(project, landscape, chosen)


def _search(map_data: MapData, query: str) -> list[int]:
    try:
        numbered = patents_numbered(query, state.patents(map_data.project))
    except InputError as error:
        st.info(plain(error), icon=":material/search_off:")
        return []
    rows_by_id = map_data.prepared.rows_by_id
    if not rows_by_id.keys() >= set(numbered):
        st.info("A patent that came after this run is on the map once you train again.", icon=":material/info:")
    if numbered:
        return [rows_by_id[id_] for id_ in numbered if id_ in rows_by_id]
    return [int(row) for row in rows_matching(map_data.prepared.corpus, query)]


def _selected(selection: dict[str, Any], families: pd.DataFrame, points: Points) -> pd.DataFrame | None:
    if outlines := selection.get("lasso"):
        within = [inside(points[families.index], outline["x"], outline["y"]) for outline in outlines]
        return families[np.any(within, axis=0)]
    clicked = [np.ravel(point["customdata"])[0] for point in selection["points"]]
    return families[families.index.isin(clicked)] if clicked else None


def _label_form(project: Project, landscape: Landscape, chosen: pd.DataFrame) -> None:
    # A published landscape does not show the labels and audits since.
    placed = {id_ for id_, label in project.labels().items() if label.node != UNSURE} | audited_patent_ids(project)
    families = landscape.run.setup.families
    rows = [row for row in chosen.index if placed.isdisjoint(families[row])]
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        with st.popover("Label these", icon=":material/label:"), st.form("map-label", border=False):
            node = category_box("Category", project.tree(), "map-category")
            st.caption("Families that a person has placed, or that are in an audit, stay as they are.")
            wanted = st.form_submit_button(f"Label {counted(len(rows), 'family', 'families')}", disabled=not rows)
            if wanted and node and save(project, [Decision(families[row], node, "search") for row in rows]):
                st.session_state.setdefault("map-changes", []).append(project.last_change())
                st.rerun()
        undo_button(project, "labels", only=st.session_state.get("map-changes", []))
