"""The forms that change the tree's shape. Each says what will become of the labels before it is confirmed."""

from collections.abc import Callable
from typing import get_args

import streamlit as st

from core.domain.errors import InputError
from core.domain.labels import UNSURE, Role
from core.domain.tree import OFF_TOPIC, ROOT, Tree
from core.domain.tree_edits import Edit, add_node, delete_node, heirs_on_deletion, merge_nodes, move_node, split_node
from core.domain.wording import counted, listed
from core.features.keywords import keyword_advice, keyword_hits
from core.readers.outline import split_keywords
from core.storage.project import Project
from core.storage.runs import shown_run
from core.storage.trees import label_effect

from .. import state
from ..dialogs import close_dialog
from ..navigation import link_to
from ..text import plain
from .editing import make_edit

_ROLE_NAMES = {"example": "example", "reference": "reference", "audit": "audit answer"}
_KEYWORDS_HELP = "Part them with commas or semicolons."


def add_form(project: Project, parent: str) -> None:
    """A new category, anywhere in the tree."""
    tree = _tree_with(project, parent)
    name = st.text_input("Name of the new category", live=True)
    parent = _parent_box(tree, [ROOT, *tree.walk()], parent)
    keywords = split_keywords(st.text_input("Its keywords", help=_KEYWORDS_HELP, live=True))
    _hits(project, keywords)
    rule = "Every label stays where it is."
    _confirm(project, "Add the category", rule, bool(name.strip()), lambda: add_node(tree, parent, name, keywords))


def split_form(project: Project, node: str) -> None:
    """Two or more children for a class."""
    tree = _tree_with(project, node)
    if shown_run(project):
        link_to("map", "Have the parts proposed from its patents", show="Clusters", split=node)
    st.markdown(f"Split **{plain(tree.name(node))}** into:")
    parts: list[tuple[str, tuple[str, ...]]] = []
    number = 0
    while number < 2 or len(parts) == number:  # one empty row follows the filled ones
        number += 1
        left, right = st.columns([2, 3])
        name = left.text_input(f"Part {number}", live=True)
        keywords = right.text_input(f"Keywords of part {number}", help=_KEYWORDS_HELP, live=True)
        parts += [(name, split_keywords(keywords))] if name.strip() else []
    _hits(project, tuple(word for _, keywords in parts for word in keywords))
    rule = f"Its labels stay on “{tree.name(node)}”, which becomes the parent of the parts."
    _confirm(project, "Split the class", rule, len(parts) > 1, lambda: split_node(tree, node, parts))


def merge_form(project: Project, node: str) -> None:
    """One category out of several."""
    tree = _tree_with(project, node)
    others = [other for other in tree.walk() if other != node]
    others.sort(key=lambda other: tree[other].parent != tree[node].parent)
    label = f"Merge **{plain(tree.name(node))}** with"
    nodes = [node, *st.multiselect(label, others, format_func=tree.path, select_all=False)]
    name = st.text_input("Name of the merged category", listed(list(dict.fromkeys(map(tree.name, nodes)))), live=True)
    rule = "The merged category takes over all their labels, keywords, scope notes and children."
    _confirm(project, "Merge them", rule, len(nodes) > 1, lambda: merge_nodes(tree, nodes, name))


def move_form(project: Project, node: str) -> None:
    """Another parent, or another place among the siblings."""
    tree = _tree_with(project, node)
    st.markdown(f"Move **{plain(tree.name(node))}**")
    parents = [other for other in (ROOT, *tree.walk()) if node not in tree.lineage(other)]
    parent = _parent_box(tree, parents, tree[node].parent)
    places = {ROOT: "Last"} | {other: f"Before {tree.name(other)}" for other in tree.children(parent) if other != node}
    before = st.selectbox("Place", places, format_func=places.__getitem__)
    rule = "Its labels, and all that lies under it, move with it."
    _confirm(project, "Move it", rule, True, lambda: move_node(tree, node, parent, before))


def delete_form(project: Project, node: str) -> None:
    """Remove a category, and choose where its labels go."""
    tree = _tree_with(project, node)
    below = f" and the {counted(count, 'category', 'categories')} under it" if (count := len(tree.walk(node))) else ""
    st.markdown(f"Delete **{plain(tree.name(node))}**{below}.")
    names = {UNSURE: "Unsure", OFF_TOPIC: "Off-topic"}
    heir = st.radio(
        "Its labels go to",
        heirs_on_deletion(tree, node),
        format_func=lambda heir: names.get(heir) or f"Its parent, {plain(tree.name(heir))}",
    )
    rule = "No label is deleted." + (" A patent that has a second class goes there instead." if heir in names else "")
    _confirm(project, "Delete it", rule, True, lambda: delete_node(tree, node, heir))


def _tree_with(project: Project, node: str) -> Tree:
    tree = project.tree()
    if node != ROOT and node not in tree:
        raise InputError("That category is no longer in the tree.")
    return tree


def _parent_box(tree: Tree, parents: list[str], default: str) -> str:
    return st.selectbox("Under", parents, parents.index(default), lambda node: tree.path(node) or "The top of the tree")


def _hits(project: Project, keywords: tuple[str, ...]) -> None:
    if keywords and state.patents(project):
        hits = keyword_hits(state.prepared_corpus(project).corpus, keywords)
        st.caption(plain(f"Families that contain them: {', '.join(f'{word} {n:,}' for word, n in hits.items())}."))
        for advice in keyword_advice(keywords, hits):
            st.caption(f":orange[:material/warning:] {plain(advice)}")


def _confirm(project: Project, action: str, rule: str, ready: bool, propose: Callable[[], Edit]) -> None:
    edit = propose() if ready else None
    st.info(plain(f"{rule} {_effect_in_words(project, edit) if edit else ''}"), icon=":material/label:")
    if st.button(action, type="primary", disabled=edit is None or edit.tree == edit.before) and edit:
        make_edit(project, edit)
        close_dialog()
        st.rerun()


def _effect_in_words(project: Project, edit: Edit) -> str:
    effect = label_effect(edit, project.labels().values())
    moved = [counted(effect.moved[role], _ROLE_NAMES[role]) for role in get_args(Role) if effect.moved[role]]
    moved += [counted(effect.second_classes, "second class", "second classes")] if effect.second_classes else []
    audited = effect.to_refine["audit"]
    queued = effect.to_refine.total() - audited
    sentences = [
        moved and f"This moves {listed(moved)}.",
        queued and f"{counted(queued, 'label')} will wait at the head of the review queue, to be made more exact.",
        audited and f"{counted(audited, 'audit answer')} will name only a parent, and cannot score its children.",
    ]
    return " ".join(str(sentence) for sentence in sentences if sentence)
