"""Accepting clusters as categories."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from core.domain.errors import InputError
from core.domain.tree import ROOT, Tree
from core.services.clusters import Cluster, Clustering, accept, split_keywords
from core.services.similar import MapData

from ..dialogs import close_dialog, open_dialog
from ..navigation import link_to
from ..text import plain
from ..undo import undo_button

# In the session: the change that the last acceptance made, and the clusters that were on show.
_ACCEPTED = "clusters-accepted"
_COLUMNS = {
    "Add": st.column_config.CheckboxColumn(width=45),
    "Branch": st.column_config.TextColumn(width=190, help="Clusters with the same branch share a parent."),
    "Name": st.column_config.TextColumn(width=230),
    "Families": st.column_config.NumberColumn(width=70, disabled=True),
    "Keywords": st.column_config.TextColumn(width=520),
}


def offer_categories(data: MapData, clustering: Clustering, clusters: list[Cluster], leaf: str | None) -> None:
    """The button that leads to the form. Just after that was answered, also what was done and what comes next."""
    project, last = data.project, data.project.last_change()
    first_tree = not project.tree().nodes
    action = "Make a first tree" if first_tree else "Split the category" if leaf else "Add to the tree"
    accepted, shown = st.session_state.get(_ACCEPTED, (None, None))
    if last and (accepted, shown) == (last, clusters):
        st.markdown(f":green[:material/check_circle:] Done: {plain(last[1])}.")
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            undo_button(project, "tree", only=[accepted])
            wanted = st.button("Add more…")
            link_to("label", "Confirm the examples", section="Proposals")
    else:
        with st.container(horizontal=True, gap="xsmall"):
            wanted = st.button(f"{action}…", type="primary", icon=":material/account_tree:")
            if accepted and accepted == project.last_undone():
                undo_button(project, "tree", only=[accepted])
    if wanted:
        proposed = clustering.in_branches(clusters) if first_tree else clusters
        open_dialog(action, _form, data, clusters, proposed, leaf, width="large")


def _form(data: MapData, shown: list[Cluster], clusters: list[Cluster], leaf: str | None) -> None:
    project, tree = data.project, data.project.tree()
    parent = _choose_parent(tree, leaf)
    # A split or a first tree needs most of its parts; an addition is usually one of many.
    ticked = bool(leaf or not tree.nodes)
    lines = [(ticked, each.branch, each.name, len(each.rows), ", ".join(each.keywords)) for each in clusters]
    table = pd.DataFrame(lines, columns=list(_COLUMNS))
    edited = st.data_editor(
        table,
        key=f"new-categories-{id(clusters)}",
        height=36 + 33 * min(10, len(table)),
        hide_index=True,
        column_config=_COLUMNS,
        column_order=[name for name in _COLUMNS if name != "Branch" or not tree.nodes],
        placeholder="",
        alt="The proposed categories",
    ).fillna("")
    chosen = [
        replace(cluster, name=line["Name"], branch=line["Branch"], keywords=split_keywords(line["Keywords"]))
        for cluster, line in zip(clusters, edited.to_dict("records"), strict=True)
        if line["Add"]
    ]
    st.caption(
        "Tick those to add, and double-click a name or keywords to change them. No patent is labelled: "
        "the most typical ones wait on the Label page for you to confirm."
    )
    if st.button("Add the ticked", type="primary", disabled=not chosen):
        accept(project, data.prepared, parent, chosen)
        st.session_state[_ACCEPTED] = project.last_change(), shown
        close_dialog()
        st.rerun()


def _choose_parent(tree: Tree, leaf: str | None) -> str:
    if leaf:
        if (place := tree.place_of(leaf)) is None or place not in tree:
            raise InputError(
                "That category is no longer in the tree. Train again, to see the categories as they are now."
            )
        st.markdown(f"The parts go under **{plain(tree.path(place))}**, where its labels stay.")
        return place
    if not tree.nodes:
        return ROOT
    return st.selectbox("Under", tree.parents(), format_func=lambda node: tree.path(node) or "The top of the tree")
