"""Labels: a person's decisions on where patents belong."""

import hashlib
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Literal

from .errors import InputError
from .numbers import spellings_of
from .tree import OFF_TOPIC, SEPARATOR, CategoryPath, Tree, fold, split_path, with_comparisons

UNSURE = "unsure"

# What these mean in a label, unless the tree has a category of that name.
_SPECIAL_NAMES = {UNSURE: UNSURE, **dict.fromkeys(("irrelevant", "not relevant", "out of scope"), OFF_TOPIC)}
_OTHER_SEPARATORS = re.compile(r"[/\\|:]| [-–] ")

Role = Literal["example", "reference", "audit"]
Choice = Literal["import", "random", "queue", "search"]

Families = Sequence[tuple[str, ...]]

_PRECEDENCE = {"reference": 0, "audit": 1, "example": 2}


@dataclass(frozen=True, slots=True)
class Label:
    """Places a patent at a leaf, a parent, `OFF_TOPIC` or `UNSURE`. Examples train; the other roles score."""

    patent_id: str
    node: str
    role: Role = "example"
    chosen_by: Choice = "import"
    second_node: str | None = None

    @property
    def typical(self) -> bool:
        """Whether it may count in a score. The queue picks hard cases, and a search easy ones."""
        return self.chosen_by in ("import", "random")


@dataclass(frozen=True, slots=True)
class WrittenLabel:
    """A label as a file states it, before it is matched to a tree."""

    patent_id: str
    category: CategoryPath
    second_category: CategoryPath = ()
    role: Role | None = None  # None if the file states none
    chosen_by: Choice = "import"
    # For a label that a new tree had no place for: the nodes that its categories were. Their paths are then whole.
    former_nodes: tuple[str, ...] = ()

    @property
    def paths(self) -> tuple[CategoryPath, ...]:
        """Its category, and its second if it has one."""
        return tuple(filter(None, (self.category, self.second_category)))


@dataclass(frozen=True)
class Unmatched:
    """A written label that could not be used, and why."""

    label: WrittenLabel
    reason: str


def match_labels(
    written: Iterable[WrittenLabel], tree: Tree, patent_ids: Collection[str]
) -> tuple[list[Label], list[Unmatched]]:
    """Look up each written label's patent and categories."""
    labels: dict[str, Label] = {}
    unmatched = []
    look_up = cache(partial(_look_up, tree))
    for entry in respelt(list(written), patent_ids):
        nodes, problem = look_up(entry.category, entry.second_category, whole=bool(entry.former_nodes))
        if entry.patent_id not in patent_ids:
            problem = "No patent has this number."
        elif nodes:
            label = Label(entry.patent_id, nodes[0], entry.role or "example", entry.chosen_by, *nodes[1:2])
            earlier = labels.setdefault(label.patent_id, label)
            if (earlier.node, earlier.role) != (label.node, label.role):
                place = UNSURE if earlier.node == UNSURE else f"{earlier.role} of “{tree.path(earlier.node)}”"
                problem = f"An earlier row has it as {place}. Put a further one under “second_category”."
        if problem:
            unmatched.append(Unmatched(entry, problem))
    return list(labels.values()), unmatched


def second_beside(tree: Tree, first: str, second: str | None) -> str | None:
    """The second category, if both are in the tree and the second is not the first or above it."""
    return second if first in tree and second and second in tree and second not in tree.lineage(first) else None


def disagreements(labels: Iterable[Label], families: Iterable[Sequence[str]]) -> list[list[str]]:
    """The labelled members of each family whose labels name different places, of which only one can count."""
    node_of = {label.patent_id: label.node for label in labels if label.node != UNSURE}
    labelled = ([member for member in family if member in node_of] for family in families)
    return [members for members in labelled if len({node_of[member] for member in members}) > 1]


def respelt(written: Sequence[WrittenLabel], patent_ids: Collection[str]) -> list[WrittenLabel]:
    """The labels, with numbers that lack or add a kind code spelt as the patents spell them."""
    known_as = spellings_of(patent_ids, (label.patent_id for label in written))
    return [replace(label, patent_id=known_as.get(label.patent_id, label.patent_id)) for label in written]


def nodes_named(tree: Tree, category: CategoryPath) -> list[str]:
    """The nodes that a cell names. The tree decides whether “Oil/gas” is a path, and “Fuel; Waste” two categories."""
    if not tree.matches(category):
        written = SEPARATOR.join(category)
        if special := _SPECIAL_NAMES.get(fold(written)):
            return [special]
        for reading in (
            [with_comparisons(written)],
            [_OTHER_SEPARATORS.sub(SEPARATOR, written)],
            re.split(r"[;,|\n]", written, maxsplit=1),
        ):
            paths = [split_path(part) for part in reading]
            if all(map(tree.matches, paths)):
                return [tree.find(path) for path in paths]
    return [tree.find(category)]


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


def _look_up(tree: Tree, category: CategoryPath, second: CategoryPath, *, whole: bool) -> tuple[list[str], str]:
    """A label's nodes, the main one first; or none, and the reason."""
    if whole:
        nodes = [tree.node_at(path) for path in (category, second) if path]
        return (list(filter(None, nodes)), "") if all(nodes) else ([], "Its category is not in this tree.")
    try:
        return nodes_named(tree, category) + ([tree.find(second)] if second else []), ""
    except InputError as error:
        return [], str(error)


def _rank(label: Label) -> tuple[bool, int]:
    return label.node != UNSURE, _PRECEDENCE[label.role]
