"""A project's blind audits: probability samples of the unlabelled families, and a person's answers on them."""

from collections.abc import Container, Iterable, Mapping, Set
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..domain.arrays import Floats
from ..domain.labels import Families, Label, label_of_each_family
from .history import Document
from .project import Project

# With fewer definite answers than this, an audit scores nothing.
LEAST_ANSWERS = 30

Family = tuple[str, ...]


def inclusion_probabilities(rates: Floats, size: int) -> Floats:
    """Each family's chance of being among the first `size`: in proportion to its rate, but never above 1."""
    if size >= len(rates):
        return np.ones(len(rates))
    certain = np.zeros(len(rates), bool)
    while True:
        chances = np.where(certain, 1, rates * (size - certain.sum()) / rates[~certain].sum())
        if chances.max() <= 1:
            return chances
        certain |= chances > 1


@dataclass(frozen=True)
class Audit:
    """A sample, and all that is needed to weight it back. Its answers are labels with the role "audit"."""

    run_id: int  # whose predictions made the strata
    newest_run_id: int  # when it was drawn
    created: str
    seed: int
    frame: tuple[Family, ...]  # every family that could be drawn, in the order of the draw
    rates: tuple[float, ...]  # their relative chances
    reach: int  # how far down the frame the sample goes
    passed_over: tuple[int, ...] = ()  # places whose families were labelled before the sample was extended to them

    @cached_property
    def places(self) -> list[int]:
        """Where in the frame the families to answer are."""
        return sorted(set(range(self.reach)).difference(self.passed_over))

    def inclusion(self, reach: int) -> Floats:
        """Each family's inclusion probability, for a sample that goes this far down the frame."""
        return inclusion_probabilities(np.array(self.rates), reach)

    def answered_reach(self, labels: Mapping[str, Label]) -> int:
        """The first place that lacks an answer, or `reach` if none does."""
        answers = self._answers(labels)
        return next((place for place in self.places if place not in answers), self.reach)

    def sample(self, labels: Mapping[str, Label]) -> dict[int, Label]:
        """The answers that count, by place: those before the first gap, so that none can be picked or skipped."""
        answers, reach = self._answers(labels), self.answered_reach(labels)
        return {place: answers[place] for place in self.places if place < reach}

    def next_family(self, labels: Mapping[str, Label]) -> Family | None:
        """The family to answer next."""
        place = self.answered_reach(labels)
        return self.frame[place] if place < self.reach else None

    def closed(self, answered: Container[str]) -> "Audit":
        """This audit, ending before its first family that has no `answered` member. The rest leave the audit."""
        unanswered = (place for place in self.places if not any(id_ in answered for id_ in self.frame[place]))
        reach = next(unanswered, self.reach)
        return replace(self, reach=reach, passed_over=tuple(place for place in self.passed_over if place < reach))

    def _answers(self, labels: Mapping[str, Label]) -> dict[int, Label]:
        given = (label for label in labels.values() if label.role == "audit")
        return label_of_each_family(given, self.frame[: self.reach])


AUDITS: Document[tuple[Audit, ...]] = Document("audits", tuple[Audit, ...], ())


def audited_patent_ids(project: Project) -> frozenset[str]:
    """Every member of every family in an audit, answered or not. A replaced audit keeps only the answered."""
    return drawn_patent_ids(project.read(AUDITS))


def drawn_patent_ids(audits: Iterable[Audit]) -> frozenset[str]:
    """Every member of every family in these audits."""
    return frozenset(member for audit in audits for place in audit.places for member in audit.frame[place])


def with_relatives(audited: Set[str], families: Families) -> set[str]:
    """The audited patents, and any that have joined their families since the draw."""
    return {member for family in families if not audited.isdisjoint(family) for member in family}


def without_audited_examples(labels: Iterable[Label], families: Families, audited: Set[str]) -> list[Label]:
    """The labels, with any example in an audited family made a reference, so that no model learns from it."""
    barred = with_relatives(audited, families)
    return [
        replace(label, role="reference") if label.role == "example" and label.patent_id in barred else label
        for label in labels
    ]
