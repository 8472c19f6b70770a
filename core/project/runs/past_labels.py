"""Labels in the terms of an earlier tree. Tree edits move labels, so an older run cannot be scored on today's."""

import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import groupby, pairwise

import msgspec

from ...database import transaction
from ...tree.labels import UNSURE, Label
from ...tree.model import ROOT, Tree
from ..history import TREE, History
from ..store import Project

Labels = dict[str, Label]


def shape_of(tree: Tree) -> set[tuple[str, str]]:
    """What a tree's labels depend on: its nodes and their parents, but not names or keywords."""
    return {(node.id, node.parent) for node in tree.nodes}


def labels_under(project: Project, tree: Tree, if_undone: Iterable[Label] = ()) -> dict[str, Label]:
    """The labels as they stood when another tree was last in force. No later edit of the tree changes them.

    A label given since is read in the tree that it was given in. It is lifted to the deepest node that is still
    certain, and left out if there is none. `if_undone` stands in for the past of a tree that has left the history.
    """
    present_tree, present = project.tree(), project.labels()
    if shape_of(tree) == shape_of(present_tree):
        return present
    with transaction(project.file) as connection:
        past, between = _states_since(connection, tree) or ({label.patent_id: label for label in if_undone}, [])
    found = dict(past)
    for later_tree, labels in (*between, (present_tree, present)):
        merged = _merged_nodes(tree, past, later_tree, labels)
        for patent_id, label in labels.items():
            if not _stands(found.get(patent_id), label):
                found[patent_id] = replace(label, node=_lifted(label.node, later_tree, tree, merged), second_node=None)
    return {patent_id: label for patent_id, label in found.items() if label.node != ROOT}


def _stands(earlier: Label | None, later: Label) -> bool:
    """Outside an audit, Unsure is no answer, so a later label takes its place."""
    return earlier is not None and earlier.role == later.role and (earlier.node != UNSURE or earlier.role == "audit")


def _lifted(node: str, source: Tree, tree: Tree, merged: Mapping[str, set[str]]) -> str:
    if node not in source:  # off-topic or unsure
        return node
    place = next((step for step in source.lineage(node)[::-1] if step in tree), ROOT)
    for absorbed in merged.get(node, ()):
        place = _common_ancestor(tree, place, absorbed)
    return place


def _states_since(connection: sqlite3.Connection, tree: Tree) -> tuple[Labels, list[tuple[Tree, Labels]]] | None:
    """The labels when a tree was last in force, and each tree that has come and gone since with its last labels.

    Trees under which nobody labelled are passed over.
    """
    history, between = History(connection), list[tuple[Tree, Labels]]()
    versions = connection.execute(
        "SELECT change, body FROM documents JOIN changes ON change = id WHERE kind = ? AND NOT undone"
        " ORDER BY documents.rowid DESC",
        [TREE.kind],
    ).fetchall()
    labelling = connection.execute("SELECT DISTINCT change FROM labels JOIN changes ON change = id WHERE NOT undone")
    changes = [change for (change,) in labelling]
    trees = [(version["change"], msgspec.json.decode(version["body"], type=Tree)) for version in versions]
    # A new name or keyword starts no new period. Each is the change that began it, and its tree; the newest first.
    periods = [list(alike)[-1] for _, alike in groupby(trees, lambda version: shape_of(version[1]))]
    if not any(shape_of(earlier) == shape_of(tree) for _, earlier in periods[1:]):
        return None
    for (end, _), (start, earlier) in pairwise(periods):
        if shape_of(earlier) == shape_of(tree):
            break
        if any(start < change < end for change in changes):
            between.insert(0, (earlier, history.labels(before=end)))
    return history.labels(before=end), between


def _merged_nodes(
    tree: Tree, past: Mapping[str, Label], present_tree: Tree, present: Mapping[str, Label]
) -> dict[str, set[str]]:
    """For each node of a later tree, the vanished ones that it may have absorbed."""
    merged: dict[str, set[str]] = {}
    for gone in (node for node in tree.nodes if node.id not in present_tree):
        heirs = {present[id_].node for id_, label in past.items() if label.node == gone.id and id_ in present}
        for heir in heirs or present_tree.children(gone.parent):  # with no label to follow, any sibling may have
            merged.setdefault(heir, set()).add(gone.id)
    return merged


def _common_ancestor(tree: Tree, first: str, second: str) -> str:
    return next((step for step in tree.lineage(first)[::-1] if step in tree.lineage(second)), ROOT)
