"""A project's families and labels, as labelling needs them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ...domain.arrays import Rows
from ...domain.labels import UNSURE, Choice, Label
from ...domain.patents import Patent
from ...domain.runs import Setup
from ...domain.tree import Tree
from ...features.corpus import PreparedCorpus, present_setup
from ...storage.decisions import AS_IT_IS, Decision
from ...storage.project import Project
from ...storage.trees import awaiting_refinement, candidates_of


@dataclass(frozen=True)
class LabellingState:
    """A project's tree and labels as they were when it was read. Rows are positions in `prepared.families`."""

    prepared: PreparedCorpus
    setup: Setup
    audited: frozenset[int] = frozenset()
    to_refine: tuple[int, ...] = ()  # labelled at a node that has since been split
    candidates: dict[str, list[int]] = field(default_factory=dict)  # of the categories that were made from clusters
    last_change: int = 0  # the number of the newest change in the project's history

    @classmethod
    def of(cls, project: Project, prepared: PreparedCorpus) -> "LabellingState":
        """Read the project."""
        last_change, _ = project.last_change() or (0, "")
        setup = present_setup(project, prepared)
        row_of, labels = prepared.rows_by_id, setup.family_labels

        def rows(patent_ids: Iterable[str]) -> list[int]:
            return [row_of[patent_id] for patent_id in patent_ids if patent_id in row_of]

        audited = frozenset(rows(setup.reserved))
        audited |= {row for row, label in labels.items() if label.role == "audit"}
        awaiting = (row for row in dict.fromkeys(rows(awaiting_refinement(project))) if row not in audited)
        to_refine = (row for row in awaiting if row in labels and setup.tree.children(labels[row].node))
        candidates = {node: rows(patent_ids) for node, patent_ids in candidates_of(project).items()}
        return cls(prepared, setup, audited, tuple(to_refine), candidates, last_change)

    @property
    def tree(self) -> Tree:
        """The present tree."""
        return self.setup.tree

    @property
    def labels(self) -> dict[int, Label]:
        """The label of each labelled family."""
        return self.setup.family_labels

    @cached_property
    def examples(self) -> dict[int, str]:
        """The node of each family that the model learns from."""
        return {row: label.node for row, label in self.setup.labelled("example").items()}

    @cached_property
    def example_counts(self) -> Counter[str]:
        """How many examples lie at or under each node."""
        return self.tree.totals(self.examples.values())

    @cached_property
    def unsure(self) -> list[int]:
        """The families that were set aside as unsure."""
        return [row for row, label in self.labels.items() if label.node == UNSURE and row not in self.audited]

    @cached_property
    def closed(self) -> frozenset[int]:
        """The families that are not to be offered: the labelled, the unsure and the audited."""
        return self.audited.union(self.labels)

    @cached_property
    def open_rows(self) -> Rows:
        """The families that may be offered."""
        return np.setdiff1d(self.prepared.corpus.rows, list(self.closed)).astype(np.intp)

    def decision(self, row: int, node: str | None, chosen_by: Choice, second: str | None = AS_IT_IS) -> Decision:
        """A decision about a family, made by someone who sees its label as it is here."""
        return Decision(self.prepared.families[row], node, chosen_by, second, self.labels.get(row))

    def patent(self, row: int) -> Patent:
        """A family as one record, without any codes that are withheld."""
        return self.prepared.corpus.patents[row]

    def row_of(self, patent_id: str) -> int | None:
        """The family that holds a patent."""
        return self.prepared.rows_by_id.get(patent_id)
