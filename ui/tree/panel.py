"""One category's name, keywords and scope note. Each is saved as soon as it is changed."""

from collections.abc import Iterable
from typing import Any

import streamlit as st

from core.domain.errors import GroveError, Typed
from core.domain.tree import OFF_TOPIC, Tree
from core.services import tree as trees
from core.services.projects import Project

from .. import state
from ..dialogs import open_dialog
from ..text import plain
from .editing import add_form, choose_node, delete_form, merge_form, move_form, split_form

_PROBLEM = "edit-problem"


def node_panel(project: Project, tree: Tree, node: str) -> None:
    """The chosen category's fields, and the buttons that reshape the tree around it."""
    with st.container(border=True):
        st.selectbox(
            "Category",
            [*tree.walk(), OFF_TOPIC],
            format_func=tree.path,
            key=_synced_key("chosen-category", node),
            on_change=lambda: choose_node(st.session_state["chosen-category"]),
            label_visibility="collapsed",
        )
        if problem := st.session_state.pop(_PROBLEM, None):
            st.error(plain(problem), icon=":material/error:")
        if node == OFF_TOPIC:
            st.caption("Patents that do not belong in the landscape. Give the words of the search's near misses.")
            _keywords(project, tree, node)
            return
        _reshaping_buttons(project, tree, node)
        st.text_input("Name", **_field(project, node, "name", tree[node].name))
        _keywords(project, tree, node)
        placeholder = "What belongs here, and what does not"
        st.text_area("Scope note", height=68, placeholder=placeholder, **_field(project, node, "note", tree[node].note))


def _reshaping_buttons(project: Project, tree: Tree, node: str) -> None:
    actions = [
        ("Add under", "Add a category", add_form, False),
        ("Split", "Split a category", split_form, bool(tree.children(node))),
        ("Merge", "Merge categories", merge_form, len(tree.nodes) < 2),
        ("Move", "Move a category", move_form, len(tree.nodes) < 2),
        ("Delete", "Delete a category", delete_form, False),
    ]
    with st.container(horizontal=True, gap="xsmall"):
        for label, title, form, disabled in actions:
            st.button(label, size="small", disabled=disabled, on_click=open_dialog, args=[title, form, project, node])


def _keywords(project: Project, tree: Tree, node: str) -> None:
    own, prepared = tree.own_keywords(node), state.prepared_corpus(project) if state.patents(project) else None
    suggested = trees.suggested_keywords(project, prepared, tree, node) if prepared else []
    hits = trees.keyword_hits(prepared.corpus, [*own, *suggested]) if prepared else {}
    key = _synced_key(f"keywords-{node}", list(own))

    def with_hits(word: str) -> str:
        return f"{word} · {hits[word]:,}" if word in hits else word

    def save(words: Iterable[str]) -> None:
        keywords = tuple(part for word in words for part in ([word] if word in own else trees.split_keywords(word)))
        _save_field(project, node, "keywords", own, keywords)

    # Above the box, whose list stays open after Enter and covers what is under it.
    notice = st.empty()
    if advice := trees.keyword_advice(own, hits):
        notice.warning("\n\n".join(map(plain, advice)), icon=":material/warning:")
    st.multiselect(
        "Keywords",
        own,
        format_func=with_hits,
        key=key,
        accept_new_options=True,
        select_all=False,
        placeholder="Type a word or phrase, then Enter",
        help="The number counts the families that contain the keyword. A parent also has its children's keywords. "
        + plain("A * stands for any letters, and a ? for one or none."),
        on_change=lambda: save(st.session_state[key]),
    )
    if prepared and (taught := trees.wildcards_in_words(prepared.corpus, own)):
        st.caption(plain(taught))
    if suggested:
        pick = _synced_key(f"suggested-{node}", None)
        st.pills(
            "Suggested: click to add",
            suggested,
            format_func=lambda word: plain(with_hits(word)),
            key=pick,
            size="small",
            on_change=lambda: save([*own, st.session_state[pick] or ""]),
        )


def _field(project: Project, node: str, field: str, value: str) -> dict[str, Any]:
    key = _synced_key(f"{field}-{node}", value)

    return {"key": key, "on_change": lambda: _save_field(project, node, field, value, st.session_state[key])}


def _save_field(project: Project, node: str, field: str, shown: Typed, typed: Any) -> None:
    try:
        trees.edit_field(project, node, field, shown, typed)
        choose_node(node)
    except GroveError as error:
        st.session_state[_PROBLEM] = str(error)


def _synced_key(key: str, value: object) -> str:
    """Set a widget to the stored value, which an undo or another tab may have changed, and return its key."""
    if st.session_state.get(key) != value:
        st.session_state[key] = value
    return key
