"""The map, with search, and a lasso that lists or labels."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.charts.map import MOST_DRAWN, mapped_families
from core.domain.errors import InputError
from core.domain.wording import counted
from core.services.label import Decision
from core.services.similar import MapData

from .. import state
from ..charts import selectable_chart
from ..explore.views import CHART_HEIGHT, level_switch
from ..label.widgets import category_box, save
from ..patents.details import patent_list
from ..text import plain
from ..undo import undo_button
from .widgets import map_figure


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
        hint = "Words, an owner or a number"
        query = st.text_input("Search", type="search", placeholder=hint, label_visibility="collapsed", width=360)
        level_switch(view)
    found = None
    if query:
        with panel:
            found = landscape.families.index.intersection(_search(data, query))
    with chart:
        figure = map_figure(data, None if found is None else found.tolist(), CHART_HEIGHT + 20)
        selection = selectable_chart(
            figure, "The families, with similar ones close together", f"map-{landscape.filters}-{query}"
        )
        sample = f" {MOST_DRAWN:,} are drawn; search and lasso cover all." if len(families) > MOST_DRAWN else ""
        st.caption(f"Each dot is a family. Similar ones lie close; the axes mean nothing.{sample}")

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


def _search(data: MapData, query: str) -> list[int]:
    try:
        rows, some_are_new = data.search(query, state.patents(data.project))
    except InputError as error:
        st.info(plain(error), icon=":material/search_off:")
        return []
    if some_are_new:
        st.info("A patent that came after this run is on the map once you train again.", icon=":material/info:")
    return rows


def _selected(data: MapData, selection: dict[str, Any], families: pd.DataFrame) -> pd.DataFrame | None:
    if outlines := selection.get("lasso"):
        return data.within(families, outlines)
    clicked = [np.ravel(point["customdata"])[0] for point in selection["points"]]
    return families[families.index.isin(clicked)] if clicked else None


def _label_form(data: MapData, chosen: pd.DataFrame) -> None:
    project, families = data.project, data.unplaced(chosen.index)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        with st.popover("Label these", icon=":material/label:"), st.form("map-label", border=False):
            node = category_box("Category", project.tree(), "map-category")
            st.caption("Families that a person has placed, or that are in an audit, stay as they are.")
            wanted = st.form_submit_button(
                f"Label {counted(len(families), 'family', 'families')}", disabled=not families
            )
            if wanted and node and save(project, [Decision(family, node, "search") for family in families]):
                st.session_state.setdefault("map-changes", []).append(project.last_change())
                st.rerun()
        undo_button(project, "labels", only=st.session_state.get("map-changes", []))
