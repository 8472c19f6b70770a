"""Accepting clusters as categories."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from core.analysis.themes import Clustering, Theme
from core.domain.errors import InputError
from core.domain.tree import ROOT, Tree
from core.features.corpus import PreparedCorpus
from core.readers.outline import split_keywords
from core.services.clusters import accept_themes
from core.storage.project import Project

from ..dialogs import close_dialog, open_dialog
from ..navigation import link_to
from ..text import plain
from ..undo import undo_button
from .data import MapData

# In the session: the change that the last acceptance made, and the themes that were on show.
_ACCEPTED = "clusters-accepted"
_COLUMNS = {
    "Add": st.column_config.CheckboxColumn(width=45),
    "Branch": st.column_config.TextColumn(width=190, help="Clusters with the same branch share a parent."),
    "Name": st.column_config.TextColumn(width=230),
    "Families": st.column_config.NumberColumn(width=70, disabled=True),
    "Keywords": st.column_config.TextColumn(width=520),
}


def offer_categories(map_data: MapData, clustering: Clustering, themes: list[Theme], leaf: str | None) -> None:
    """The button that leads to the form. Just after that was answered, also what was done and what comes next."""
    project, last = map_data.project, map_data.project.last_change()
    first_tree = not project.tree().nodes
    action = "Make a first tree" if first_tree else "Split the class" if leaf else "Add to the tree"
    accepted, shown = st.session_state.get(_ACCEPTED, (None, None))
    if last and (accepted, shown) == (last, themes):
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
        proposed = clustering.in_branches(themes) if first_tree else themes
        open_dialog(action, _form, project, map_data.prepared, themes, proposed, leaf, width="large")


def _form(
    project: Project, prepared: PreparedCorpus, shown: list[Theme], themes: list[Theme], leaf: str | None
) -> None:
    tree = project.tree()
    parent = _choose_parent(tree, leaf)
    table = pd.DataFrame(
        {
            # A split or a first tree needs most of its parts; an addition is usually one theme among many.
            "Add": bool(leaf or not tree.nodes),
            "Branch": [theme.branch for theme in themes],
            "Name": [theme.name for theme in themes],
            "Families": [len(theme.rows) for theme in themes],
            "Keywords": [", ".join(theme.keywords) for theme in themes],
        }
    )
    edited = st.data_editor(
        table,
        key=f"new-categories-{id(themes)}",
        height=36 + 33 * min(10, len(table)),
        hide_index=True,
        column_config=_COLUMNS,
        column_order=[name for name in _COLUMNS if name != "Branch" or not tree.nodes],
        placeholder="",
        alt="The proposed categories",
    ).fillna("")
    chosen = [
        replace(theme, name=line["Name"], branch=line["Branch"], keywords=split_keywords(line["Keywords"]))
        for theme, line in zip(themes, edited.to_dict("records"), strict=True)
        if line["Add"]
    ]
    st.caption(
        "Tick those to add, and double-click a name or keywords to change them. No patent is labelled: "
        "the most typical ones wait on the Label page for you to confirm."
    )
    if st.button("Add the ticked", type="primary", disabled=not chosen):
        accept_themes(project, prepared, parent, chosen)
        st.session_state[_ACCEPTED] = project.last_change(), shown
        close_dialog()
        st.rerun()


def _choose_parent(tree: Tree, leaf: str | None) -> str:
    if leaf:
        if (place := tree.place_of(leaf)) is None or place not in tree:
            raise InputError("That class is no longer in the tree. Train again, to see the classes as they are now.")
        st.markdown(f"The parts go under **{plain(tree.path(place))}**, where its labels stay.")
        return place
    if not tree.nodes:
        return ROOT
    return st.selectbox("Under", tree.parents(), format_func=lambda node: tree.path(node) or "The top of the tree")
