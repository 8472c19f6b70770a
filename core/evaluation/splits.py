"""Which labelled families teach, and which are held out to score."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from ..tree.labels import UNSURE, Label

Families = Sequence[tuple[str, ...]]
TEST_SHARE = 0.25

_PRECEDENCE = {"reference": 0, "audit": 1, "example": 2}


def label_of_each_family(labels: Iterable[Label], families: Families) -> dict[int, Label]:
    """One label for each labelled family, by its position.

    An example outranks the scoring roles, which keeps its family out of every score. Among equals the last counts.
    """
    row_of = {patent_id: row for row, family in enumerate(families) for patent_id in family}
    chosen: dict[int, Label] = {}
    for label in labels:
        row = row_of.get(label.patent_id)
        if row is not None and (row not in chosen or _standing(label) >= _standing(chosen[row])):
            chosen[row] = label
    return dict(sorted(chosen.items()))


def split_groups(families: Families, twins: Families) -> list[tuple[str, ...]]:
    """The sets of patents that stay on one side of any split: each family, together with its twins."""
    group_of = {patent_id: group for group in twins for patent_id in group}
    return list(dict.fromkeys(group_of.get(family[0], family) for family in families))


def with_twins(patent_ids: set[str], twins: Families) -> set[str]:
    """Some patents, and those that must stay on their side of a split because they are their twins."""
    return patent_ids.union(*(group for group in twins if not patent_ids.isdisjoint(group)))


def draw_examples(labels: Sequence[Label], groups: Families, per_class: int, seed: int = 0) -> list[Label]:
    """Make `per_class` random `split_groups` of each class its examples, and all the others references."""
    usable = [label for label in labels if label.node != UNSURE and label.role != "audit"]
    by_row = label_of_each_family((replace(label, role="example") for label in usable), groups)
    drawn = [row for rows in _shuffled_classes(by_row, seed) for row in rows[:per_class]]
    teaching = {patent_id for row in drawn for patent_id in groups[row]}
    return [replace(label, role="example" if label.patent_id in teaching else "reference") for label in usable]


@dataclass(frozen=True)
class Split:
    """A fixed test part, and for each draw the order in which the other labelled patents become examples."""

    test: frozenset[str]
    draws: tuple[Mapping[str, int], ...]

    @classmethod
    def stratified(cls, labels: Sequence[Label], groups: Families, draws: int, seed: int = 0) -> "Split":
        """Hold out a quarter of each class's `split_groups`, as in thesis 4.6."""
        by_row = label_of_each_family((label for label in labels if label.node != UNSURE), groups)
        test_rows = {row for rows in _shuffled_classes(by_row, seed) for row in rows[: round(len(rows) * TEST_SHARE)]}
        training = {row: label for row, label in by_row.items() if row not in test_rows}
        orders = tuple(
            {
                training[row].patent_id: rank
                for rows in _shuffled_classes(training, seed + draw)
                for rank, row in enumerate(rows, 1)
            }
            for draw in range(1, draws + 1)
        )
        return cls(frozenset(by_row[row].patent_id for row in test_rows), orders)

    def labels(self, truth: Sequence[Label], per_class: int | None, draw: int) -> list[Label]:
        """The test part as references, and one draw's examples. `None` labels the whole training part."""
        ranks = self.draws[draw - 1]
        training = [label for label in truth if label.patent_id in ranks and label.patent_id not in self.test]
        by_class = defaultdict(list)
        for label in sorted(training, key=lambda label: ranks[label.patent_id]):
            by_class[label.node].append(replace(label, role="example", chosen_by="random"))
        references = [replace(label, role="reference") for label in truth if label.patent_id in self.test]
        return references + [label for examples in by_class.values() for label in examples[:per_class]]


def shuffle_key(patent_id: str, seed: int) -> bytes:
    """Sorts patents into a random order that does not depend on the order of the file."""
    return hashlib.sha256(f"{seed} {patent_id}".encode()).digest()


def _shuffled_classes(by_row: Mapping[int, Label], seed: int) -> list[list[int]]:
    classes = defaultdict(list)
    for row in sorted(by_row, key=lambda row: shuffle_key(by_row[row].patent_id, seed)):
        classes[by_row[row].node].append(row)
    return list(classes.values())


def _standing(label: Label) -> tuple[bool, int]:
    return label.node != UNSURE, _PRECEDENCE[label.role]
