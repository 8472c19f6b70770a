"""Replacing a project's tree by another, and the labels that wait for a category which it lacks."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache

from ..domain.errors import InputError
from ..domain.label_matching import answering, facets_named, joined, match_labels
from ..domain.labels import UNSURE, Label, WrittenLabel
from ..domain.limits import check_tree
from ..domain.proposed_tree import list_items
from ..domain.tree import NONE, OFF_TOPIC, CategoryPath, Tree
from ..domain.tree_edits import still_undecided
from ..domain.wording import listed
from .database import transaction
from .history import TREE, Change, Document, History
from .project import Project
from .trees import TREE_CHANGED, replace_tree

# Written labels that name no node of the present tree. They are tried again whenever a tree is loaded.
WAITING_LABELS: Document[tuple[WrittenLabel, ...]] = Document("waiting-labels", tuple[WrittenLabel, ...], ())


def waiting_labels(project: Project) -> list[WrittenLabel]:
    """The labels that wait for a tree with their category, less those that a later label has made pointless."""
    waiting = project.read(WAITING_LABELS)
    with transaction(project.file) as connection:
        labelled = History(connection).labels() if waiting else {}
    return [label for label in waiting if still_waits(label, labelled.get(label.patent_id))]


def still_waits(waiting: WrittenLabel, label: Label | None) -> bool:
    """Whether a waiting label is still of use, given its patent's label. The rest of a label needs the other part."""
    return bool(label and label.node not in (UNSURE, OFF_TOPIC)) if waiting.is_rest else not label


def load_tree(project: Project, tree: Tree, labels: Iterable[Label] = ()) -> None:
    """Replace the tree, and add any labels that come with it.

    Each of a label's categories follows its whole path, and waits if the new tree lacks that.
    """
    with project.change("Load a tree", "tree") as change:
        load_in(change, tree, labels)


def load_in(change: Change, tree: Tree, labels: Iterable[Label] = ()) -> None:
    """`load_tree` as a part of a larger change."""
    old, present, given = change.read(TREE), change.labels(), {label.patent_id: label for label in labels}
    waiting = [it for it in change.read(WAITING_LABELS) if still_waits(it, present.get(it.patent_id))]
    carried, unplaced = _carried([label for id_, label in present.items() if id_ not in given], old, tree)
    change.unlabel(given.keys() & present.keys())  # these are new answers, not old ones carried over
    waiting = [label for label in waiting if label.patent_id not in given]
    _place(change, _succeeding(old, tree), carried | given, waiting, unplaced)


def labels_without_place(project: Project, tree: Tree) -> list[WrittenLabel]:
    """The labels, or the parts of them, that `load_tree` would have to keep waiting."""
    return _carried(list(project.labels().values()), project.tree(), tree)[1]


def unplaced_in(history: History, tree: Tree) -> list[WrittenLabel]:
    """`labels_without_place`, with those of removed patents."""
    return _carried(list(history.labels().values()), history.read(TREE), tree)[1]


def missing_categories(labels: Iterable[WrittenLabel], tree: Tree) -> Counter[CategoryPath]:
    """The categories that labels wait for, each with the number of its labels."""
    return Counter(
        path
        for label in labels
        for path in label.paths
        if not (tree.node_at(path) if label.former_nodes else len(tree.matches(path)) == 1)
    )


def namesake(path: CategoryPath, tree: Tree) -> str | None:
    """The one node whose path ends most like this one. Only a person can tell whether it is the same category."""
    endings = (tree.matches(path[start:]) for start in range(len(path)))
    return next((matches[0] for matches in endings if len(matches) == 1), None)


def place_waiting_labels(project: Project, places: Mapping[CategoryPath, str]) -> None:
    """Put the waiting labels of some categories at the nodes that a person has chosen for them."""
    with project.change("Place the labels that had no place in the tree", "tree") as change:
        tree, waiting = change.read(TREE), waiting_labels(project)
        if any(tree.place_of(node) != node for node in places.values()):
            raise InputError(TREE_CHANGED)
        paths = {path: tree.names(node) for path, node in places.items()}
        heirs = {
            former: places[path]
            for label in waiting
            for former, path in zip(label.former_nodes, label.paths, strict=False)
            if path in paths and former not in tree
        }

        def moved(written: Iterable[CategoryPath]) -> tuple[CategoryPath, ...]:
            return tuple(paths.get(path, path) for path in written)

        waiting = [
            replace(w, category=moved(w.paths)[0], others=moved(w.others), asked=moved(w.asked)) for w in waiting
        ]
        _place(change, replace(tree, heirs=tree.heirs | heirs), change.labels(), waiting)


def add_waiting_categories(project: Project) -> None:
    """Give the tree the categories that waiting labels name and it lacks, and put the labels there."""
    with project.change("Add the categories of the waiting labels", "tree") as change:
        tree = change.read(TREE)
        paths = [*missing_categories(waiting_labels(project), tree)]
        if tree.takes_sets:
            paths = [item for path in paths for item in list_items(path) if not tree.matches(item)]
        if tree.faceted and (bare := [f"“{path[0]}”" for path in paths if len(path) == 1]):
            raise InputError(f"The labels name no facet for {listed(bare, 3)}. Add the category, then place them.")
        load_in(change, check_tree(tree.with_paths(paths), tree))


def discard_waiting_labels(project: Project) -> None:
    """Stop looking for a place for the labels that name no category, such as mistyped ones."""
    with project.change("Discard the labels that have no place in the tree", "tree") as change:
        change.write(WAITING_LABELS, ())


def _place(
    change: Change,
    tree: Tree,
    settled: Mapping[str, Label],
    waiting: Sequence[WrittenLabel],
    unplaced: Sequence[WrittenLabel] = (),
) -> None:
    """Write a tree with the `settled` labels and those `waiting` that have a place in it. The rest go on waiting."""
    found, unmatched = match_labels(waiting, tree, {label.patent_id for label in waiting})
    labels = dict(settled)
    # Labels that were complete when they were given have said no to the categories that the others waited for.
    if awaited := {node for label in found for node in label.nodes} if tree.several else set():
        for patent_id, (given, *_) in change.label_trails().items():
            if (label := labels.get(patent_id)) and label.undecided and set(given.undecided) <= set(tree.facets):
                answered = {node for node in awaited if node in tree and label.in_facet(tree.facet_of(node))}
                still_open = label.open_leaves(tree) - answered
                labels[patent_id] = answering(label, tree, label.nodes, still_open).succeeding(label, tree)
    for label in found:
        labels[label.patent_id] = joined(labels[label.patent_id], label, tree) if label.patent_id in labels else label
    replace_tree(change, tree, labels)
    change.write(WAITING_LABELS, (*unplaced, *(entry.label for entry in unmatched)))


def _carried(labels: Sequence[Label], old: Tree, new: Tree) -> tuple[dict[str, Label], list[WrittenLabel]]:
    """Labels as they read in another tree, and the categories of theirs that it has no place for."""
    paths = _paths_in(new, old)
    places = {node: new.node_at(path) for node, path in paths.items()}
    written = [_written(label, paths, old) for label in labels if label.node in old]
    found, unmatched = match_labels(written, new, {label.patent_id for label in written})
    nodes_of = {label.patent_id: label.nodes for label in found}
    rest = {it.label.patent_id: it.label for it in unmatched}

    @cache
    def open_leaves(undecided: tuple[str, ...]) -> frozenset[str]:
        nodes = still_undecided(Label("", NONE, undecided=undecided), old, new, places.get)
        return frozenset(leaf for node in nodes for leaf in new.leaves(node))

    carried = {}
    for label in labels:
        id_, still_open = label.patent_id, set(open_leaves(label.undecided))
        if label.node in (UNSURE, OFF_TOPIC):
            carried[id_] = label.naming([label.node, *filter(None, map(places.get, label.others))])
        elif id_ in nodes_of or id_ not in rest:
            lacking = {facet for path in rest[id_].paths for facet in facets_named(new, path)} if id_ in rest else ()
            for facet in new.facets if new.faceted and not old.takes_sets else set(lacking) - new.several:
                if not any(node in new.facets[facet] for node in nodes_of.get(id_, ())):
                    still_open.update(new.leaves(facet))
            carried[id_] = answering(label, new, nodes_of.get(id_, ()), still_open).succeeding(label, old)
    return carried, [replace(label, asked=label.paths) if label.is_rest else label for label in rest.values()]


def _paths_in(new: Tree, old: Tree) -> dict[str, CategoryPath]:
    """The path to look for each old node at. A tree that has become a facet, or the reverse, differs by that name."""
    paths = {node: old.names(node) for node in old.walk()}
    readings = [paths]
    if new.faceted and not old.faceted:
        readings += [{node: (new.name(facet), *path) for node, path in paths.items()} for facet in new.facets]
    if old.faceted and not new.faceted:
        readings += [paths | {node: facet.names(node) for node in facet.walk()} for facet in old.facets.values()]
    return max(readings, key=lambda reading: sum(bool(new.node_at(path)) for path in reading.values()))


def _succeeding(old: Tree, new: Tree) -> Tree:
    """The new tree, with `heirs` that map the old tree's ids to its nodes with the same paths."""
    earlier, paths = {node.id: node.id for node in old.nodes} | old.heirs, _paths_in(new, old)
    heirs = {id_: new.node_at(paths.get(place) or old.names(place)) for id_, place in earlier.items() if id_ not in new}
    return replace(new, heirs={former: heir for former, heir in heirs.items() if heir})


def _written(label: Label, paths: Mapping[str, CategoryPath], tree: Tree) -> WrittenLabel:
    """A label by its categories' paths. One that has answered only some of a facet's answers only its own."""
    first, *others = (paths.get(node) or tree.names(node) for node in label.nodes)
    asked = () if set(label.undecided) <= set(tree.facets) else (first, *others)
    return WrittenLabel(label.patent_id, first, tuple(others), label.role, label.chosen_by, label.nodes, asked)
