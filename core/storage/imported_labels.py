"""The labels and the tree that an import brought, and what a project would have without them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import TypeVar

import msgspec

from ..domain.label_matching import laid_over
from ..domain.labels import UNSURE, Label, WrittenLabel
from ..domain.tree import Tree
from .history import TREE, Change, Document, History, Subject
from .past_labels import carried_to
from .tree_loading import WAITING_LABELS, load_in, unplaced_in

T = TypeVar("T")


@dataclass(frozen=True)
class SuppliedLabels:
    """All that a file said, including what the project had already or overruled."""

    labels: tuple[Label, ...] = ()
    waiting: tuple[WrittenLabel, ...] = ()

    @property
    def patent_ids(self) -> set[str]:
        """The patents that it speaks of."""
        return {label.patent_id for label in chain[Label | WrittenLabel](self.labels, self.waiting)}


SUPPLIED_LABELS = Document("supplied-labels", SuppliedLabels, SuppliedLabels())


@dataclass(frozen=True)
class _Step:
    """A change that gave a patent a label, or took it away."""

    change: int
    subject: Subject
    label: Label | None


def supplied_labels(history: History) -> dict[int, list[tuple[int, Subject, SuppliedLabels]]]:
    """By import, its changes that supplied labels and are not undone."""
    found = defaultdict(list)
    for change, subject, import_id, supplied in _versions(history, SUPPLIED_LABELS):
        found[import_id].append((change, subject, supplied))
    return found


def withdraw_labels(change: Change, import_id: int, taken_back: frozenset[int]) -> set[str]:
    """Give an import's patents the labels that they would have without it. Returns those whose label changes.

    A label that a person has given since stays. `taken_back` includes this import.
    """
    by_import = supplied_labels(change)
    if not (own := by_import.get(import_id)):
        return set()
    others = [entry for id_, entries in by_import.items() if id_ not in taken_back for entry in entries]
    affected = set[str]().union(*(supplied.patent_ids for *_, supplied in own))
    waited = {label for *_, supplied in own for label in supplied.waiting}
    steps = _steps_by_hand(change, affected, own[0][0], {label.patent_id for label in waited})
    by_hand_since = {
        id_ for id_, its in steps.items() if any(s.change > own[-1][0] and s.subject != "hold-out" for s in its)
    }
    for number, subject, supplied in others:
        for label in (label for label in supplied.labels if label.patent_id in affected):
            steps[label.patent_id].append(_Step(number, subject, label))

    present, trees = change.labels(), {0: Tree()} | {number: tree for number, *_, tree in _versions(change, TREE)}
    labels = {id_: _replayed(steps[id_], trees) for id_ in sorted(affected - by_hand_since)}
    changed = {id_: label for id_, label in labels.items() if label != present.get(id_)}
    change.unlabel(id_ for id_ in changed if id_ in present)  # these are other answers, not today's carried over
    change.label(filter(None, changed.values()))

    waited -= {label for *_, supplied in others for label in supplied.waiting}
    only_its = {id_ for id_ in affected if not steps[id_]}.difference(*(it.patent_ids for *_, it in others))
    waiting = change.read(WAITING_LABELS)
    if (rest := tuple(it for it in waiting if it not in waited and it.patent_id not in only_its)) != waiting:
        change.write(WAITING_LABELS, rest)
    return set(changed)


def withdraw_tree(change: Change, import_id: int) -> bool | None:
    """Bring back the tree from before an import, unless the import's has since been edited or holds other labels.

    Returns whether it did, or None if the import left the tree as it was.
    """
    versions = [(0, Tree()), *((owner, tree) for _, _, owner, tree in _versions(change, TREE))]
    if not (places := [place for place, (owner, _) in enumerate(versions) if owner == import_id]):
        return None
    before, after = versions[places[0] - 1][1], versions[places[-1]][1]
    if before == after:
        return None
    if replace(change.read(TREE), heirs=after.heirs) != after or unplaced_in(change, before):
        return False
    load_in(change, before)
    return True


def categories_brought_by(history: History, imports: frozenset[int]) -> set[str]:
    """The nodes that these imports added to the tree."""
    found, before = set[str](), Tree()
    for _, _, import_id, tree in _versions(history, TREE):
        if import_id in imports:
            found |= {node.id for node in tree.nodes if node.id not in before}
        before = tree
    return found


def _versions(history: History, document: Document[T]) -> Iterator[tuple[int, Subject, int, T]]:
    """Each version of a document, with its change, that change's subject and its import."""
    rows = history.connection.execute(
        "SELECT id, subject, import_id, body FROM documents JOIN changes ON change = id"
        " WHERE kind = ? AND NOT undone ORDER BY documents.rowid",
        [document.kind],
    )
    for change, subject, import_id, body in rows:
        yield change, subject, import_id, msgspec.json.decode(body, type=document.type)


def _steps_by_hand(
    history: History, patent_ids: set[str], imported_at: int, waited: set[str]
) -> defaultdict[str, list[_Step]]:
    """What happened to some patents' labels, apart from imports, taking those back, and being carried to a new tree."""
    query = "SELECT id, subject FROM changes WHERE subject != 'patents' AND (NOT import_id OR subject = 'hold-out')"
    subjects: dict[int, Subject] = dict(history.connection.execute(query))
    steps, labelled = defaultdict[str, list[_Step]](list), set[str]()
    for change, patent_id, stored, wrote_tree in history.label_rows():
        if patent_id not in patent_ids:
            continue
        is_carried = wrote_tree and (patent_id in labelled or (patent_id in waited and change > imported_at))
        (labelled.add if stored else labelled.discard)(patent_id)
        if change in subjects and not is_carried:
            label = msgspec.json.decode(stored, type=Label) if stored else None
            steps[patent_id].append(_Step(change, subjects[change], label))
    return steps


def _replayed(steps: list[_Step], trees: Mapping[int, Tree]) -> Label | None:
    """The label that some steps leave, in today's tree. A patent's own table corrects only what such a table gave."""
    tree, label, is_settled = trees[max(trees)], None, False
    for step in sorted(steps, key=lambda step: step.change):
        new = step.label and _in_tree(tree, step.label, trees[max(at for at in trees if at <= step.change)])
        if step.subject == "hold-out":
            label = replace(label, role=step.label.role) if label and step.label else label
        elif step.subject not in ("import", "categories"):
            label, is_settled = new, True
        elif new and label and step.subject == "categories" and is_settled:
            label = laid_over(label, new, tree) if label.undecided else label
        elif new and not (step.subject == "categories" and is_settled):
            label, is_settled = laid_over(new, label, tree) if label else new, step.subject == "import"
    return label


def _in_tree(tree: Tree, label: Label, source: Tree) -> Label | None:
    read = label if source is tree else carried_to(tree, label, source)
    return None if read.node == UNSURE != label.node else read
