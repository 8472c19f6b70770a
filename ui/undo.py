"""The undo and redo buttons."""

import streamlit as st

from core.project.store import Project

from .callbacks import guarded
from .text import plain


def undo_button(project: Project, shortcut: str | None = None) -> None:
    """Takes back the last change to the tree, the labels or the cleaning. Redo stands beside it."""
    last, undone = project.last_change(), project.last_undone()
    st.button(
        "Undo",
        key="undo",
        icon=":material/undo:",
        help=plain(f"Undo: {last[1]}") if last else "There is nothing to undo.",
        disabled=last is None,
        shortcut=shortcut,
        on_click=_undo,
        args=[project, last],
    )
    # Always drawn: if it came and went, it would slide under a pointer that is pressing Undo.
    st.button(
        "Redo",
        key="redo",
        icon=":material/redo:",
        help=plain(f"Redo: {undone[1]}") if undone else "There is nothing to redo.",
        disabled=undone is None,
        on_click=_redo,
        args=[project, undone],
    )


@guarded
def _undo(project: Project, change: tuple[int, str]) -> None:
    number, summary = change
    undone = project.undo(number)
    st.toast(plain(f"Undone: {summary}" if undone else "The project changed in another tab, so nothing was undone."))


@guarded
def _redo(project: Project, change: tuple[int, str]) -> None:
    number, summary = change
    redone = project.redo(number)
    st.toast(plain(f"Redone: {summary}" if redone else "The project has changed since, so nothing was redone."))
