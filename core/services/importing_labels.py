"""Importing labels, from a file of their own or from the patents' table, over those that a project has."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from operator import attrgetter

import msgspec

from ..domain.families import group_families
from ..domain.label_matching import laid_over, match_labels, pooled_in_families, respelt
from ..domain.labels import UNSURE, Families, Label, Unmatched, WrittenLabel
from ..domain.limits import check_tree
from ..domain.proposed_tree import proposed_tree
from ..domain.tree import Tree
from ..domain.wording import listed
from ..storage.audits import AUDITS, drawn_patent_ids, with_relatives
from ..storage.cleaning import FAMILY_RULE
from ..storage.history import TREE, Change, History
from ..storage.imported_labels import SUPPLIED_LABELS, SuppliedLabels
from ..storage.imports import for_import
from ..storage.patents import TAKEN_BACK
from ..storage.project import Project
from ..storage.tree_loading import WAITING_LABELS, load_in, missing_categories, still_waits

_IN_AUDIT = "It is in an audit, so it can be answered only on the Audit page."


def add_labels(
    project: Project, written: Sequence[WrittenLabel], tree: Tree | None = None, name: str = "A labels file"
) -> tuple[int, list[Unmatched]]:
    """Apply a labels file over the present labels. Returns how many were used, and those that were not."""
    patent_ids = set(project.patent_ids())
    with project.all_or_nothing(), for_import(project, name).change("Import labels", "import") as change:
        take_tree(change, written, tree)
        labels, unmatched = _match(change, written, patent_ids, families_of(project))
        change.label(labels)
        _keep_waiting(change, unmatched, labels, patent_ids)
    return len(labels), unmatched


def take_categories(
    change: Change, written: Sequence[WrittenLabel], patent_ids: set[str], families: Callable[[], Families]
) -> tuple[int, int, list[Unmatched]]:
    """Take the labels that came with patents. Returns how many, how many of them corrected one, and the unused."""
    tree, present, past = change.read(TREE), change.labels(), _past_labels(change)
    labels, unmatched = _match(change, written, patent_ids, families)
    entries, taken, corrected = {entry.patent_id: entry for entry in reversed(written)}, [], 0
    for label in labels:
        old = present.get(label.patent_id)
        if old and _agrees(label, old, tree):
            continue
        if not old or _only_adds(label, old, tree):
            taken.append(label)
        elif _is_correction(label, old, past[label.patent_id], tree):
            taken.append(label)
            corrected += 1
        else:
            unmatched.append(Unmatched(entries[label.patent_id], _reason_to_keep(old, tree)))
    change.label(taken)
    _keep_waiting(change, unmatched, taken, patent_ids)
    return len(taken), corrected, unmatched


def families_of(project: Project) -> Callable[[], Families]:
    """The project's families, grouped only if they are asked for. Call it within `all_or_nothing`."""
    return cache(lambda: group_families(project.patents(), project.read(FAMILY_RULE)))


def take_tree(change: Change, written: Sequence[WrittenLabel], tree: Tree | None) -> bool:
    """Write the tree that comes with some labels. Returns whether it is the project's first."""
    if not (present := change.read(TREE)).nodes:
        change.write(TREE, check_tree(tree or proposed_tree(written)))
    elif tree and tree != present:
        load_in(change, tree)
    return not present.nodes


def _match(
    change: Change, written: Sequence[WrittenLabel], patent_ids: set[str], families: Callable[[], Families]
) -> tuple[list[Label], list[Unmatched]]:
    """The labels that a file would leave its patents with, and the entries that cannot be used.

    What the file says is stored as it is, for when this import or another is taken back.
    """
    tree, present, audited = change.read(TREE), change.labels(), drawn_patent_ids(change.read(AUDITS))
    written, references = respelt(written, patent_ids), _reference_families(present, families)
    free = [
        replace(entry, role="reference") if entry.role is None and entry.patent_id in references else entry
        for entry in written
        if entry.patent_id not in audited
    ]
    labels, unmatched = match_labels(free, tree, patent_ids)
    labels = pooled_in_families(labels, families(), tree) if tree.takes_sets else labels
    labels.sort(key=attrgetter("patent_id"))  # where a family's labels disagree, the rows' order must not decide
    without_place = (entry.label for entry in unmatched if entry.label.patent_id in patent_ids)
    change.write(SUPPLIED_LABELS, SuppliedLabels(tuple(labels), tuple(without_place)))
    barred = [Unmatched(entry, _IN_AUDIT) for entry in written if entry.patent_id in audited]
    return [_replacing(present.get(new.patent_id), new, tree) for new in labels], unmatched + barred


def _reference_families(labels: Mapping[str, Label], families: Callable[[], Families]) -> set[str]:
    """The patents of the families that are held back to score on. A label that states no role leaves them so."""
    roles = {patent_id: label.role for patent_id, label in labels.items()}
    if not (references := {patent_id for patent_id, role in roles.items() if role == "reference"}):
        return references
    return {patent_id for patent_id in with_relatives(references, families()) if roles.get(patent_id) != "example"}


def _replacing(old: Label | None, new: Label, tree: Tree) -> Label:
    """The new label, with how the old one was chosen, and its answers to what the new one does not mention."""
    return replace(laid_over(new, old, tree), chosen_by=old.chosen_by) if old else new


def _agrees(new: Label, old: Label, tree: Tree) -> bool:
    """Whether a label says nothing that an older one does not. A parent says less than its child."""
    places = _places(old, tree)
    if not tree.takes_sets:
        has_place = new.node == old.node or bool(places and new.node in tree.lineage(places[0]))
        return has_place and new.role == old.role and set(new.others) <= set(old.others)
    if new.role != old.role or not new.open_leaves(tree) >= old.open_leaves(tree):
        return False
    if UNSURE in (new.node, old.node):
        return new.node == old.node
    lineages = [set(tree.lineage(place)) for place in places]
    return set(new.nodes) <= set[str]().union(*lineages) and all(it.intersection(new.nodes) for it in lineages)


def _only_adds(new: Label, old: Label, tree: Tree) -> bool:
    """Whether a label answers what an older one left undecided, and changes nothing else."""
    was_open = old.open_leaves(tree)
    added = (leaf for node in set(new.nodes) - set(old.nodes) for leaf in tree.leaves(node))
    return bool(was_open) and new.role == old.role and set(old.nodes) <= set(new.nodes) and was_open.issuperset(added)


def _is_correction(new: Label, old: Label, past: Sequence[tuple[Label, bool]], tree: Tree) -> bool:
    """Whether a patent's label is still the one that came with it, and a file gives one that it has never had."""
    if not (imported := [label for label, came_with_patent in past if came_with_patent]):
        return False
    if tree.takes_sets:
        is_untouched = set(old.nodes) == set(_places(imported[-1], tree))
    else:
        is_untouched = old.node in (imported[-1].node, tree.place_of(imported[-1].node))
    return is_untouched and not any(_agrees(new, label, tree) for label, _ in past)


def _places(label: Label, tree: Tree) -> list[str]:
    """Where the nodes that a past label counted in are now."""
    return [place for node in label.nodes[: None if tree.takes_sets else 1] if (place := tree.place_of(node))]


def _reason_to_keep(label: Label, tree: Tree) -> str:
    paths = [f"“{tree.path(node)}”" for node in _places(label, tree)] or ["no category"]
    place = "unsure" if label.node == UNSURE else f"{label.role} of {listed(paths, 3)}"
    return f"The project has it as {place}. To overrule that, import the file under Labels."


def _past_labels(history: History) -> Mapping[str, list[tuple[Label, bool]]]:
    """Every label that each patent has had, oldest first, and whether it was taken from the patents' own table."""
    past, decode, taken_back = defaultdict(list), msgspec.json.Decoder(Label).decode, history.read(TAKEN_BACK)
    for patent_id, label, subject, import_id in history.connection.execute(
        "SELECT patent_id, label, subject, import_id FROM labels JOIN changes ON change = id"
        " WHERE NOT undone AND label IS NOT NULL ORDER BY labels.rowid"
    ):
        if import_id not in taken_back:
            past[patent_id].append((decode(label), subject == "categories"))
    return past


def _keep_waiting(change: Change, unmatched: Iterable[Unmatched], taken: Iterable[Label], patent_ids: set[str]) -> None:
    """Store for a later tree the unmatched categories of the project's patents that are in no audit and need them."""
    earlier, labels, audited = change.read(WAITING_LABELS), change.labels(), drawn_patent_ids(change.read(AUDITS))
    tree, new = change.read(TREE), [entry.label for entry in unmatched if entry.label.patent_id in patent_ids]
    answered = {label.patent_id for label in taken}
    if tree.takes_sets:  # a row of its own is a part of the patent's label, like an item of a list
        new = [
            replace(it, is_rest=True) if it.patent_id in answered and missing_categories([it], tree) else it
            for it in new
        ]
    replaced = answered.union(label.patent_id for label in new)
    candidates = dict.fromkeys([*(label for label in earlier if label.patent_id not in replaced), *new])
    waiting = tuple(
        it for it in candidates if it.patent_id not in audited and still_waits(it, labels.get(it.patent_id))
    )
    if waiting != earlier:
        change.write(WAITING_LABELS, waiting)
