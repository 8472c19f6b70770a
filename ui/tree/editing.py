"""Which category is chosen, and making an edit."""

from collections.abc import Callable

import streamlit as st

from core.domain.errors import GroveError
from core.domain.tree import OFF_TOPIC, Tree
from core.domain.tree_edits import Edit
from core.storage.project import Project
from core.storage.trees import apply_edit

from ..text import plain

NODE = "node"
_PROBLEM = "edit-problem"


def chosen_node(tree: Tree) -> str:
    """The category in the panel. It lives in the address, so that a link or a refresh keeps it."""
    return tree.place_of(st.query_params.get(NODE, "")) or next(iter(tree.walk()), OFF_TOPIC)


def choose_node(node: str) -> None:
    """Show a category in the panel."""
    st.query_params[NODE] = node


def make_edit(project: Project, edit: Edit) -> None:
    """Save an edit, and turn to the category that it concerns."""
    if edit.tree != edit.before:
        apply_edit(project, edit)
    choose_node(edit.node)


def edit_in_place(project: Project, edit: Callable[[Tree], Edit]) -> None:
    """`make_edit` for a widget's callback. `show_problem` says why it was refused."""
    try:
        make_edit(project, edit(project.tree()))
    except GroveError as error:
        st.session_state[_PROBLEM] = str(error)


def show_problem() -> None:
    """Say why the last edit in place was refused, if it was."""
    if problem := st.session_state.pop(_PROBLEM, None):
        st.error(plain(problem), icon=":material/error:")
