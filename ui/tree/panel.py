"""One category's name, keywords and scope note. Each is saved as soon as it is changed."""

from collections.abc import Iterable
from typing import Any

import streamlit as st

from core.domain.errors import Typed, refuse_stale
from core.domain.tree import OFF_TOPIC, Tree
from core.domain.tree_edits import Edit, describe_node
from core.features.keywords import keyword_advice, keyword_hits, suggest_keywords, wildcards_in_words
from core.readers.outline import split_keywords
from core.storage.project import Project

from .. import state
from ..dialogs import open_dialog
from ..text import plain
from .editing import choose_node, edit_in_place, show_problem
from .reshaping import add_form, delete_form, merge_form, move_form, split_form

SUGGESTIONS = 8
# With fewer examples than this, the patents that have a category's keywords say more about it.
ENOUGH_EXAMPLES = 3


def node_panel(project: Project, tree: Tree, node: str) -> None:
    """Everything that can be done to the chosen category."""
    with st.container(border=True):
        st.selectbox(
            "Category",
            [*tree.walk(), OFF_TOPIC],
            format_func=tree.path,
            key=_showing("chosen-category", node),
            on_change=lambda: choose_node(st.session_state["chosen-category"]),
            label_visibility="collapsed",
        )
        show_problem()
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
        ("Split", "Split a class", split_form, bool(tree.children(node))),
        ("Merge", "Merge categories", merge_form, len(tree.nodes) < 2),
        ("Move", "Move a category", move_form, len(tree.nodes) < 2),
        ("Delete", "Delete a category", delete_form, False),
    ]
    with st.container(horizontal=True, gap="xsmall"):
        for label, title, form, disabled in actions:
            st.button(label, size="small", disabled=disabled, on_click=open_dialog, args=[title, form, project, node])


def _keywords(project: Project, tree: Tree, node: str) -> None:
    own = tree.off_topic_keywords if node == OFF_TOPIC else tree[node].keywords
    suggested = _suggestions(project, tree, node)
    hits = keyword_hits(state.prepared_corpus(project).corpus, [*own, *suggested]) if state.patents(project) else {}
    key = _showing(f"keywords-{node}", list(own))

    def with_hits(word: str) -> str:
        return f"{word} · {hits[word]:,}" if word in hits else word

    def save(words: Iterable[str]) -> None:
        keywords = tuple(part for word in words for part in ([word] if word in own else split_keywords(word)))
        _describe(project, node, "keywords", own, keywords)

    # Above the box, whose list stays open after Enter and covers what is under it.
    notice = st.empty()
    if advice := keyword_advice(own, hits):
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
    if hits and (taught := wildcards_in_words(state.prepared_corpus(project).corpus, own)):
        st.caption(plain(taught))
    if suggested:
        pick = _showing(f"suggested-{node}", None)
        st.pills(
            "Suggested: click to add",
            suggested,
            format_func=lambda word: plain(with_hits(word)),
            key=pick,
            size="small",
            on_change=lambda: save([*own, st.session_state[pick] or ""]),
        )


def _suggestions(project: Project, tree: Tree, node: str) -> list[str]:
    if not state.patents(project):
        return []
    prepared = state.prepared_corpus(project)
    # Examples only: keywords drawn from the labels that score a run would flatter it.
    examples = prepared.setup(tree, project.labels().values()).labelled("example")
    rows = [row for row, label in examples.items() if node in tree.lineage(label.node)]
    return suggest_keywords(
        prepared.corpus,
        tree.keywords(node) or [tree.name(node)],
        rows if len(rows) >= ENOUGH_EXAMPLES else (),
        sibling_keywords=[word for other in tree.nodes for word in other.keywords],
        count=SUGGESTIONS,
    )


def _field(project: Project, node: str, field: str, value: str) -> dict[str, Any]:
    key = _showing(f"{field}-{node}", value)

    def save() -> None:
        _describe(project, node, field, value, st.session_state[key])

    return {"key": key, "on_change": save}


def _describe(project: Project, node: str, field: str, shown: Typed, typed: Any) -> None:
    def describe(tree: Tree) -> Edit:
        edit = describe_node(tree, node, **{field: typed})
        refuse_stale(field, shown, typed, tree.off_topic_keywords if node == OFF_TOPIC else getattr(tree[node], field))
        return edit

    edit_in_place(project, describe)


def _showing(key: str, value: object) -> str:
    """A widget's key, once its value is the stored one, which an undo or another tab may have changed."""
    if st.session_state.get(key) != value:
        st.session_state[key] = value
    return key
