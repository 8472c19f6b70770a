"""Editing a project's tree without losing a label."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ..domain.errors import InputError
from ..domain.labels import Label, Role
from ..domain.tree import Tree
from ..domain.tree_edits import Edit, inexact_nodes, needs_refining
from .database import transaction
from .history import TREE, Change, Document, History
from .patents import removed_ids
from .project import Project

# The patents whose label a change of the tree has left less exact than the tree.
TO_REFINE: Document[tuple[str, ...]] = Document("to-refine", tuple[str, ...], ())
# By category, the patents that are likely examples of it. They are not labels until a person confirms them.
CANDIDATES: Document[dict[str, tuple[str, ...]]] = Document("candidates", dict[str, tuple[str, ...]], {})

TREE_CHANGED = "The tree has just been changed in another tab. Look at it, and try again."


@dataclass(frozen=True)
class LabelEffect:
    """What an edit would do to the labels."""

    moved: Counter[Role]
    second_categories: int  # labels of which only a category that does not count changes
    undecided: int  # labels that are left with more to answer
    to_refine: Counter[Role]
    counted: int  # the change in the number of categories that count, over the labels that do not move


def label_effect(edit: Edit, labels: Iterable[Label]) -> LabelEffect:
    """What to tell the user before an edit is made."""
    pairs = [(label, edit.carry(label)) for label in labels]
    changed = [(old, new) for old, new in pairs if set(old.nodes) != set(new.nodes) or old.node != new.node]
    moved = Counter(old.role for old, new in changed if old.node != new.node or edit.before.takes_sets)
    return LabelEffect(
        moved,
        len(changed) - moved.total(),
        sum(
            new.undecided != old.undecided and bool(new.open_leaves(edit.tree) - old.open_leaves(edit.before))
            for old, new in pairs
        ),
        Counter(old.role for old, new in pairs if needs_refining(old, edit.before, new, edit.tree)),
        sum(
            len(new.counted_in(edit.tree)) - len(old.counted_in(edit.before))
            for old, new in pairs
            if old.nodes == new.nodes
        ),
    )


def apply_edit(project: Project, edit: Edit, candidates: Mapping[str, tuple[str, ...]] | None = None) -> None:
    """Make an edit, and carry the labels of every role across it, as one step that can be undone."""
    with project.change(edit.summary, "tree") as change:
        if change.read(TREE) != edit.before:
            raise InputError(TREE_CHANGED)
        replace_tree(change, edit.tree, {id_: edit.carry(label) for id_, label in change.labels().items()})
        if candidates:
            change.write(CANDIDATES, {**change.read(CANDIDATES), **candidates})


def candidates_of(project: Project) -> dict[str, list[str]]:
    """The candidate examples of each category that has any. They follow it into a merge."""
    tree = project.tree()
    found: dict[str, list[str]] = {}
    for node, patent_ids in project.read(CANDIDATES).items():
        if place := tree.place_of(node):
            found.setdefault(place, []).extend(patent_ids)
    return found


def replace_tree(change: Change, tree: Tree, labels: Mapping[str, Label]) -> None:
    """Write a tree with all the labels that it is to have, and queue those that it leaves inexact."""
    before, present = change.read(TREE), change.labels()
    queued = set(_awaiting(change))

    def inexact(label: Label) -> bool:
        if label.patent_id in queued:
            return bool(inexact_nodes(label, tree))
        return label.patent_id in present and needs_refining(present[label.patent_id], before, label, tree)

    change.write(TREE, tree)
    change.unlabel(patent_id for patent_id in present if patent_id not in labels)
    change.label(label for patent_id, label in labels.items() if present.get(patent_id) != label)
    change.write(TO_REFINE, tuple(patent_id for patent_id, label in labels.items() if inexact(label)))


def awaiting_refinement(project: Project) -> list[str]:
    """The patents whose label an edit of the tree has left at a parent, and that nobody has labelled since."""
    with transaction(project.file) as connection:
        removed = removed_ids(connection)
        return [patent_id for patent_id in _awaiting(History(connection)) if patent_id not in removed]


def _awaiting(history: History) -> list[str]:
    queued = history.read(TO_REFINE)
    seen = history.labelled_since(TO_REFINE) if queued else set()
    return [patent_id for patent_id in queued if patent_id not in seen]
