"""The overview's codes, from subclass to main group, and a first tree from them."""

from collections.abc import Mapping
from itertools import islice

import streamlit as st

from core.domain.code_names import code_with_name
from core.domain.wording import counted
from core.services.overview import Overview, add_titles_to, names_for, subgroup_ends, titles_for, tree_of_codes
from core.services.projects import Project
from core.services.tree import apply_edit, load_tree

from ..code_titles import title_list_controls
from ..navigation import page
from ..widgets import guarded, showing_errors
from .bars import MOST_BARS, bars_of, clickable_bars, opener_of

_SUBCLASS = "overview-subclass"


def codes_card(project: Project, overview: Overview) -> None:
    """The commonest subclasses, beside the main groups of the one that is chosen."""
    names, subclasses = names_for(project), overview.tally("subclasses")

    def name_of(code: str) -> str:
        return code_with_name(code, names)

    with st.card("Codes"):
        # A code that has been retired is in no list, so a few missing titles do not count.
        titled = [code in names for code in islice(overview.tally("groups"), MOST_BARS)]
        if 2 * sum(titled) <= len(titled) or not subgroup_ends():
            st.markdown("**Add the codes' titles.** Only common codes have names here. The official list has all.")
            title_list_controls()
        if not project.tree().nodes:
            _first_tree(project, overview, names)
        else:
            _titles_for_the_tree(project, names)
        left, right = st.columns(2)
        with right, st.container(horizontal=True, vertical_alignment="center"):
            chosen = st.selectbox(
                "Subclass", subclasses, format_func=name_of, key=_SUBCLASS, label_visibility="collapsed"
            )
            listing = f"List {counted(subclasses[chosen], 'family')}"
            st.button(listing, on_click=opener_of(overview, "subclasses", name_of), args=[chosen])
        with left:
            withheld = " Withheld codes are left out." * bool(project.brief.withheld_codes)
            st.caption(f"CPC and IPC together. Click a subclass to see its main groups.{withheld}")
            clickable_bars(
                bars_of(subclasses, name_of), "Subclasses", lambda code: st.session_state.update({_SUBCLASS: code})
            )
        if groups := overview.tally("groups", chosen):
            with right:
                clickable_bars(bars_of(groups, name_of), "Main groups", opener_of(overview, "groups", name_of))


def _first_tree(project: Project, overview: Overview, names: Mapping[str, str]) -> None:
    if not (tree := tree_of_codes(overview, names, titles_for(project))):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        clicked = st.button("Make a tree from these codes", type="primary", icon=":material/account_tree:")
        st.caption(f"{counted(len(tree.leaves()), 'category')}, named after the commonest codes.")
    if clicked:
        with showing_errors():
            load_tree(project, tree)
            st.switch_page(page("tree"))


def _titles_for_the_tree(project: Project, names: Mapping[str, str]) -> None:
    edit = add_titles_to(project.tree(), names, titles_for(project))
    if edit.tree != edit.before:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Add the titles to the tree", type="primary", on_click=guarded(apply_edit), args=[project, edit])
            st.caption("It was made without them. The names and scope notes that you wrote stay.")
