"""Adding what was read from files to a project."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...patents.numbers import spellings_of
from ...sources.reading import Reading
from ...tree.labels import UNSURE, Label, Unmatched, WrittenLabel, match_labels, respelt, second_beside
from ...tree.model import Tree
from ..audits import AUDITS, drawn_patent_ids
from ..history import TREE, Change, Document
from ..store import Additions, Project, merge_patents

# Written labels that name no node of the present tree. They are tried again whenever a tree is loaded.
WAITING_LABELS: Document[tuple[WrittenLabel, ...]] = Document("waiting-labels", tuple[WrittenLabel, ...], ())


@dataclass(frozen=True)
class ImportSummary:
    """What an import changed."""

    patents: Additions
    labelled: int
    unmatched: list[Unmatched]
    made_tree: bool


def add_reading(project: Project, reading: Reading) -> ImportSummary:
    """Add patents and their categories. Existing labels stay; a project with no tree takes the categories as one."""
    reading = _as_known(reading, set(project.patent_ids()))
    if not reading.labels:
        return ImportSummary(project.add_patents(reading.patents), 0, [], made_tree=False)
    with project.change("Take labels from the imported categories") as change:
        additions = merge_patents(change.connection, reading.patents)
        made_tree = not change.read(TREE).nodes
        if made_tree:
            change.write(TREE, tree_from_labels(reading.labels))
        existing = change.labels()
        fresh = [label for label in reading.labels if label.patent_id not in existing]
        labels, unmatched = match_labels(fresh, change.read(TREE), {patent.id for patent in reading.patents})
        change.label(labels)
        _keep_waiting(change, unmatched)
    return ImportSummary(additions, len(labels), unmatched, made_tree)


def add_labels(project: Project, written: Sequence[WrittenLabel]) -> tuple[int, list[Unmatched]]:
    """Apply a labels file over the present labels. Returns how many were used, and those that were not."""
    patent_ids = set(project.patent_ids())
    with project.change("Import labels") as change:
        if not change.read(TREE).nodes:
            change.write(TREE, tree_from_labels(written))
        labels, unmatched = match_labels(written, change.read(TREE), patent_ids)
        audited = drawn_patent_ids(change.read(AUDITS))
        barred = [entry for entry in respelt(written, patent_ids) if entry.patent_id in audited]
        tree, present = change.read(TREE), change.labels()
        labels = [_over(present.get(new.patent_id), new, tree) for new in labels if new.patent_id not in audited]
        unmatched = [entry for entry in unmatched if entry.label.patent_id not in audited]
        change.label(labels)
        _keep_waiting(change, [entry for entry in unmatched if entry.label.patent_id in patent_ids])
    reason = "It is in an audit, so it can be judged only on the Quality page."
    return len(labels), [*unmatched, *(Unmatched(entry, reason) for entry in barred)]


def tree_from_labels(written: Sequence[WrittenLabel]) -> Tree:
    """The tree that the categories spell out, in alphabetical order. A lone name that ends a path is that node."""
    paths = sorted({path for label in written for path in (label.category, label.second_category) if path})
    no_new_nodes = {UNSURE, *(path[-1].casefold() for path in paths if len(path) > 1)}
    return Tree.from_paths(path for path in paths if len(path) > 1 or path[0].casefold() not in no_new_nodes)


def _over(old: Label | None, new: Label, tree: Tree) -> Label:
    """A label that names no second class keeps the one that it finds."""
    return (
        new if new.second_node or not old else replace(new, second_node=second_beside(tree, new.node, old.second_node))
    )


def _as_known(reading: Reading, known: set[str]) -> Reading:
    known_as = spellings_of(known, (patent.id for patent in reading.patents))
    patents = [
        replace(patent, id=known_as[patent.id]) if patent.id in known_as else patent for patent in reading.patents
    ]
    return replace(reading, patents=patents, labels=respelt(reading.labels, {patent.id for patent in patents}))


def _keep_waiting(change: Change, unmatched: Sequence[Unmatched]) -> None:
    if unmatched:
        waiting = (*change.read(WAITING_LABELS), *(entry.label for entry in unmatched))
        change.write(WAITING_LABELS, tuple({label.patent_id: label for label in waiting}.values()))
