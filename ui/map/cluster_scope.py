"""Choosing the families to cluster."""

from dataclasses import dataclass

import streamlit as st

from core.analysis.themes import DOUBTFUL_BELOW, rows_by_class, rows_fitting_nowhere
from core.domain.arrays import Rows
from core.domain.tree import OFF_TOPIC, ROOT

from ..label.reading import short_name
from .data import MapData


@dataclass(frozen=True, eq=False)
class Scope:
    """Some families, and what their clusters would be good for."""

    rows: Rows
    purpose: str
    leaf: str | None = None  # the class that they would split


def choose_scope(map_data: MapData) -> Scope:
    """All the families, those that fit nowhere, or one class."""
    landscape = map_data.landscape
    everything = Scope(
        map_data.rows, "Clusters are the groups that the patents form by themselves, without any labels."
    )
    if landscape is None:
        first_tree = Scope(map_data.rows, f"{everything.purpose} They can be a first draft of the tree.")
        return everything if map_data.project.tree().nodes else first_tree

    tree, classes = landscape.tree, rows_by_class(landscape)
    scopes = {
        ROOT: everything,
        OFF_TOPIC: Scope(
            rows_fitting_nowhere(landscape),
            f"These families are off-topic, or the model is under {DOUBTFUL_BELOW:.0%} sure of their class. "
            "A theme among them may be a category that the tree lacks.",
        ),
        **{
            leaf: Scope(rows, f"Clusters within “{tree.name(leaf)}” show how it could be split.", leaf)
            for leaf, rows in classes.items()
        },
    }
    # Set on every run, or the box would keep the count that it showed before the filters changed.
    wanted = st.query_params.pop("split", None) or st.session_state.get("cluster-scope")
    st.session_state["cluster-scope"] = wanted if wanted in scopes else ROOT
    names = {ROOT: "All families", OFF_TOPIC: "Those that fit nowhere"}
    chosen = st.selectbox(
        "Families to cluster",
        list(scopes),
        format_func=lambda key: f"{names.get(key) or short_name(tree, key)} · {len(scopes[key].rows):,}",
        key="cluster-scope",
        persist_state="session",
        label_visibility="collapsed",
        width=300,
    )
    return scopes[chosen]
