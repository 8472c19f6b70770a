"""Labels: a person's decisions on where patents belong."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

from .tree import NONE, OFF_TOPIC, ROOT, CategoryPath, Tree

UNSURE = "unsure"

Role = Literal["example", "reference", "audit"]
Choice = Literal["import", "random", "queue", "search"]

Key = TypeVar("Key")
Families = Sequence[tuple[str, ...]]

_PRECEDENCE = {"reference": 0, "audit": 1, "example": 2}


@dataclass(frozen=True, slots=True)
class Label:
    """A person's answer on one patent, in every facet. Examples train; the other roles score.

    It names leaves or parents, or else `OFF_TOPIC` or `UNSURE`. It says no to every other category, but for those at
    or under an `undecided` node. A facet that takes one category counts the first of its own, and keeps the rest.
    """

    patent_id: str
    node: str  # the main one. With no category it is `NONE`, or `ROOT` if it has so far only ruled some out
    role: Role = "example"
    chosen_by: Choice = "import"
    others: tuple[str, ...] = ()
    undecided: tuple[str, ...] = ()

    @property
    def typical(self) -> bool:
        """Whether it may count in a score. The queue picks hard cases, and a search easy ones."""
        return self.chosen_by in ("import", "random")

    @property
    def is_picked(self) -> bool:
        """Whether the patent may have been chosen for its answer."""
        return self.chosen_by in ("import", "search")

    @property
    def nodes(self) -> tuple[str, ...]:
        """All that it names, the main one first."""
        return () if self.node in (NONE, ROOT) else (self.node, *self.others)

    def naming(self, nodes: Iterable[str], undecided: Iterable[str] = ()) -> "Label":
        """This label with another answer."""
        undecided = tuple(undecided)
        named = dict.fromkeys(node for node in nodes if node not in (NONE, ROOT))
        main, *others = named or [ROOT if undecided else NONE]
        return replace(self, node=main, others=tuple(others), undecided=undecided)

    def is_on_topic(self, tree: Tree) -> bool:
        """Whether it says that the patent belongs in the project: by a category, or by None of these in any facet."""
        if self.node != ROOT:
            return self.node not in (UNSURE, OFF_TOPIC)
        return any(part and part.node == NONE for part in map(self.in_facet, tree.facets.values()))

    def succeeding(self, earlier: "Label", its_tree: Tree) -> "Label":
        """This label in place of an earlier one. If that was on topic it stays so, whatever has become undecided."""
        return replace(self, node=NONE) if self.node == ROOT and earlier.is_on_topic(its_tree) else self

    def in_facet(self, facet: Tree) -> "Label | None":
        """The part of this label that is about one facet, unless it says nothing of that facet."""
        if facet is facet.whole and not self.undecided:
            return self
        nodes = [node for node in self.nodes if node in facet]
        if self.node in (UNSURE, OFF_TOPIC):
            return self.naming([self.node, *nodes])
        if nodes and not facet.takes_several:
            return self.naming(nodes)
        is_open = facet.facet_id in self.undecided or (facet.facet_id in self.nodes and not nodes)
        undecided = facet.children() if is_open else tuple(node for node in self.undecided if node in facet)
        return self.naming(nodes, undecided) if nodes or set(undecided) != set(facet.children()) else None

    def counted(self, facet: Tree) -> tuple[str, ...]:
        """The nodes that count, for a label that is `in_facet`."""
        return self.nodes if facet.takes_several and self.node in facet else self.nodes[:1]

    def counted_in(self, tree: Tree) -> tuple[str, ...]:
        """The nodes that count, in all the facets of a tree."""
        parts = ((self.in_facet(facet), facet) for facet in tree.facets.values())
        return tuple(dict.fromkeys(node for part, facet in parts if part for node in part.counted(facet)))

    def says(self, facet: Tree, node: str) -> bool | None:
        """Whether the patent belongs at or under a node, for a label that is `in_facet`. None if it does not tell."""
        # One that only rules categories out does not tell whether the patent is on topic, or has any of the others.
        if self.node == UNSURE or (self.node == ROOT and node in (OFF_TOPIC, NONE)):
            return None
        named, above = self.counted(facet), facet.lineage(node)
        if node == self.node or any(node in (ROOT, *facet.lineage(each)) for each in named if each in facet):
            return True
        unknown = any(each in above or node in (ROOT, *facet.lineage(each)) for each in self.undecided)
        return None if unknown or any(each in above for each in named) else False

    def open_leaves(self, tree: Tree) -> set[str]:
        """The leaves at or under the undecided nodes."""
        return {leaf for node in self.undecided for leaf in tree.leaves(node)}


@dataclass(frozen=True, slots=True)
class WrittenLabel:
    """A label as a file states it, before it is matched to a tree."""

    patent_id: str
    category: CategoryPath
    others: tuple[CategoryPath, ...] = ()
    role: Role | None = None  # None if the file states none
    chosen_by: Choice = "import"
    # For a label that a new tree had no place for: the nodes that its categories were. Their paths are then whole.
    former_nodes: tuple[str, ...] = ()
    asked: tuple[CategoryPath, ...] = ()  # if it answers only these categories, such as the columns of a matrix
    is_rest: bool = False  # whether the patent's other categories are in use, so that these add to its label

    @property
    def paths(self) -> tuple[CategoryPath, ...]:
        """All its categories, the main one first."""
        return tuple(filter(None, (self.category, *self.others)))


@dataclass(frozen=True)
class Unmatched:
    """A written label that could not be used, and why."""

    label: WrittenLabel
    reason: str


def labels_in_facet(labels: Mapping[Key, Label], facet: Tree) -> dict[Key, Label]:
    """The labels that say something of a facet, each cut down to that."""
    return {key: part for key, label in labels.items() if (part := label.in_facet(facet))}


def disagreements(labels: Iterable[Label], families: Iterable[Sequence[str]], tree: Tree) -> list[list[str]]:
    """The labelled members of each family whose labels name different places, of which only one can count."""
    label_of = {label.patent_id: label for label in labels if label.node != UNSURE}
    labelled = ([member for member in family if member in label_of] for family in families)
    return [ids for ids in labelled if ids[1:] and len({frozenset(label_of[it].counted_in(tree)) for it in ids}) > 1]


def label_of_each_family(labels: Iterable[Label], families: Families) -> dict[int, Label]:
    """One label for each labelled family, by its position.

    An example outranks the scoring roles, which keeps its family out of every score. Among equals the last counts.
    """
    row_of = {patent_id: row for row, family in enumerate(families) for patent_id in family}
    chosen: dict[int, Label] = {}
    for label in labels:
        row = row_of.get(label.patent_id)
        if row is not None and (row not in chosen or _rank(label) >= _rank(chosen[row])):
            chosen[row] = label
    return dict(sorted(chosen.items()))


def places_all(by_row: Mapping[int, Label], families: int) -> bool:
    """Whether every family has an example that leaves nothing for a model to decide."""
    whole = (label.role == "example" and label.node != UNSURE and not label.undecided for label in by_row.values())
    return 0 < len(by_row) == families and all(whole)


def split_groups(families: Families, twins: Families) -> list[tuple[str, ...]]:
    """The sets of patents that stay on one side of any split: each family, together with its twins."""
    group_of = {patent_id: group for group in twins for patent_id in group}
    return list(dict.fromkeys(group_of.get(family[0], family) for family in families))


def with_twins(patent_ids: set[str], twins: Families) -> set[str]:
    """Some patents, and those that must stay on their side of a split because they are their twins."""
    return patent_ids.union(*(group for group in twins if not patent_ids.isdisjoint(group)))


def shuffle_key(patent_id: str, seed: int) -> bytes:
    """Sorts patents into a random order that does not depend on the order of the file."""
    return hashlib.sha256(f"{seed} {patent_id}".encode()).digest()


def _rank(label: Label) -> tuple[bool, int]:
    return label.node != UNSURE, _PRECEDENCE[label.role]
