"""Changing a project's tree without losing a label."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from ..database import transaction
from ..errors import InputError
from ..tree.edits import Edit, needs_refining, placed
from ..tree.labels import UNSURE, Label, Role, WrittenLabel, match_labels
from ..tree.model import CategoryPath, Tree
from .history import TREE, Change, Document, History
from .importing import WAITING_LABELS
from .store import Project

# The patents whose label a change of the tree has left less exact than the tree.
TO_REFINE: Document[tuple[str, ...]] = Document("to-refine", tuple[str, ...], ())
# By category, the patents that are likely examples of it. They are not labels until a person confirms them.
CANDIDATES: Document[dict[str, tuple[str, ...]]] = Document("candidates", dict[str, tuple[str, ...]], {})


@dataclass(frozen=True)
class LabelEffect:
    """What an edit would do to the labels."""

    moved: Counter[Role]
    second_classes: int  # labels of which only the second class changes
    to_refine: Counter[Role]


def label_effect(edit: Edit, labels: Iterable[Label]) -> LabelEffect:
    """What to tell the user before an edit is made."""
    pairs = [(label, edit.carry(label)) for label in labels]
    return LabelEffect(
        Counter(old.role for old, new in pairs if old.node != new.node),
        sum(old.node == new.node and old != new for old, new in pairs),
        Counter(old.role for old, new in pairs if needs_refining(old, edit.before, new, edit.tree)),
    )


def apply_edit(project: Project, edit: Edit, candidates: Mapping[str, tuple[str, ...]] | None = None) -> None:
    """Make an edit, and carry the labels of every role across it, as one step that can be undone."""
    with project.change(edit.summary) as change:
        if change.read(TREE) != edit.before:
            raise InputError("The tree has just been changed in another tab. Look at it, and try again.")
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
            return bool(tree.children(label.node))
        return label.patent_id in present and needs_refining(present[label.patent_id], before, label, tree)

    change.write(TREE, tree)
    change.unlabel(patent_id for patent_id in present if patent_id not in labels)
    change.label(label for patent_id, label in labels.items() if present.get(patent_id) != label)
    change.write(TO_REFINE, tuple(patent_id for patent_id, label in labels.items() if inexact(label)))


def awaiting_refinement(project: Project) -> list[str]:
    """The patents, of any role, whose label sits at a node that was split and that nobody has labelled since.

    So too those that another edit, such as a deletion, has left at a parent.
    """
    with transaction(project.file) as connection:
        return _awaiting(History(connection))


def load_tree(project: Project, tree: Tree, labels: Iterable[Label] = ()) -> None:
    """Replace the tree, and add any labels that come with it.

    A label follows its category's path or, failing that, its name. One that finds no place waits for a later tree.
    """
    given = {label.patent_id: label for label in labels}
    with project.change("Load a tree") as change:
        old, present = change.read(TREE), change.labels()
        unsure = {
            id_: placed(label, UNSURE, label.second_node and _counterpart(label.second_node, old, tree))
            for id_, label in present.items()
            if label.node == UNSURE
        }
        written = [_written(label, old, tree) for label in present.values() if label.node != UNSURE]
        waiting = [label for label in change.read(WAITING_LABELS) if label.patent_id not in present]
        moved, unmatched = match_labels([*written, *waiting], tree, {w.patent_id for w in (*written, *waiting)})
        change.unlabel(given.keys() & present.keys())  # these are new answers, not old ones carried over
        carried = {label.patent_id: placed(label, label.node, label.second_node) for label in moved}
        replace_tree(change, _succeeding(old, tree), unsure | carried | given)
        change.write(WAITING_LABELS, tuple(entry.label for entry in unmatched))


def labels_without_place(project: Project, tree: Tree) -> int:
    """How many labels `load_tree` would have to keep waiting."""
    old, labels = project.tree(), project.labels()
    written = (_written(label, old, tree) for label in labels.values() if label.node != UNSURE)
    return len(match_labels(written, tree, labels)[1])


def tree_with_waiting_categories(project: Project) -> Tree:
    """The project's tree, plus the categories that waiting labels name and it lacks."""
    tree = project.tree()
    paths = (path for label in project.read(WAITING_LABELS) for path in (label.category, label.second_category))
    return tree.with_paths(path for path in paths if path and not tree.matches(path))


def discard_waiting_labels(project: Project) -> None:
    """Stop looking for a place for the labels that name no category, such as mistyped ones."""
    with project.change("Discard the labels that have no place in the tree") as change:
        change.write(WAITING_LABELS, ())


def _awaiting(history: History) -> list[str]:
    queued = history.read(TO_REFINE)
    seen = history.labelled_since(TO_REFINE) if queued else set()
    return [patent_id for patent_id in queued if patent_id not in seen]


def _succeeding(old: Tree, new: Tree) -> Tree:
    """The new tree, knowing which of its nodes stand for the old one's under other ids."""
    earlier = {node.id: node.id for node in old.nodes} | old.heirs
    heirs = {former: _counterpart(place, old, new) for former, place in earlier.items() if former not in new}
    return replace(new, heirs={former: heir for former, heir in heirs.items() if heir})


def _counterpart(node: str, old: Tree, new: Tree) -> str | None:
    matches = new.matches(_path_in(new, node, old))
    return matches[0] if len(matches) == 1 else None


def _path_in(new: Tree, node: str | None, old: Tree) -> CategoryPath:
    """The longest ending of a node's path that names one node of the new tree, or else its whole path."""
    names = tuple(map(old.name, old.lineage(node))) if node else ()
    endings = (names[start:] for start in range(len(names)))
    return next((ending for ending in endings if len(new.matches(ending)) == 1), names)


def _written(label: Label, old: Tree, new: Tree) -> WrittenLabel:
    first, second = _path_in(new, label.node, old), _path_in(new, label.second_node, old)
    return WrittenLabel(label.patent_id, first, second, label.role, label.chosen_by)
