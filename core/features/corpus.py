"""The patents as a method may see them: one record a family, with owners merged and withheld codes removed."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from operator import attrgetter
from threading import RLock
from typing import Generic, TypeVar, cast

import numpy as np

from ..domain.arrays import Rows, digest_of_many
from ..domain.codes import code_parts
from ..domain.collector import collector_paused
from ..domain.families import FamilyRule, families_and_twins, family_record
from ..domain.labels import Label, split_groups
from ..domain.owners import OwnerMerges
from ..domain.patents import Patent
from ..domain.runs import Setup
from ..domain.tree import Tree
from ..storage.audits import audited_patent_ids, without_audited_examples
from ..storage.cleaning import FAMILY_RULE, OWNER_MERGES
from ..storage.predicted_codes import Provenance, provenance_of
from ..storage.project import Project
from ..storage.reader_answers import present_answers

T = TypeVar("T")


@dataclass(frozen=True)
class SharedKey(Generic[T]):
    """Names a result of type `T` that a corpus keeps. Each kind of result declares one, as a module constant."""

    name: str
    inputs: tuple[Hashable, ...] = ()

    def of(self, *inputs: Hashable) -> "SharedKey[T]":
        """The key of the result for these inputs: all that it depends on besides the corpus."""
        return SharedKey(self.name, inputs)


class Corpus:
    """The patents that a method may see, one a family, and the work on them that nodes and retrains share."""

    def __init__(self, patents: Sequence[Patent]) -> None:
        self.patents = patents
        self._shared: dict[object, object] = {}
        self._computing: dict[object, RLock] = {}

    def __len__(self) -> int:
        return len(self.patents)

    @property
    def rows(self) -> Rows:
        """Every row."""
        return np.arange(len(self))

    @cached_property
    def digest(self) -> str:
        """Identifies the patents by their content."""
        return digest_of_many(self.patents)

    def shared(self, key: SharedKey[T], compute: Callable[[], T]) -> T:
        """Compute something label-free once for this corpus, such as features or a masked-word pass.

        Other threads that want the same result wait for it. If its thread fails or is cancelled, the next takes over.
        """
        if key not in self._shared:
            with self._computing.setdefault(key, RLock()):
                if key not in self._shared:
                    self._shared[key] = compute()
        return cast(T, self._shared[key])


@dataclass(frozen=True)
class PreparedCorpus:
    """Patents grouped into families and cleaned for the methods. It holds no labels, so retrains can share it."""

    families: tuple[tuple[str, ...], ...]
    corpus: Corpus
    owner_merges: OwnerMerges
    withheld_codes: tuple[str, ...]
    patents_revision: str = ""
    exposed: tuple[str, ...] = ()  # the patents that taught the taggers of any predicted codes
    twins: tuple[tuple[str, ...], ...] = ()  # the patents of separate families that have the same text

    @classmethod
    def of(
        cls,
        patents: Sequence[Patent],
        rule: FamilyRule | None = None,
        owner_merges: OwnerMerges | None = None,
        withheld_codes: tuple[str, ...] = (),
        provenance: Provenance | None = None,
    ) -> "PreparedCorpus":
        """Group patents, merge their owners' names and remove the withheld codes.

        Families are in the order of their numbers, so that no result depends on the order of a file's rows.
        """
        families, twins = families_and_twins(sorted(patents, key=attrgetter("id")), rule or FamilyRule())
        by_id = {patent.id: patent for patent in patents}
        prepared = cls.of_families(tuple(families), by_id, owner_merges or OwnerMerges(), withheld_codes)
        return replace(prepared, exposed=(provenance or Provenance()).exposed(patents), twins=twins)

    @classmethod
    def of_families(
        cls,
        families: tuple[tuple[str, ...], ...],
        by_id: Mapping[str, Patent],
        owner_merges: OwnerMerges,
        withheld_codes: tuple[str, ...],
    ) -> "PreparedCorpus":
        """The same for families that are already known, such as an earlier run's."""
        withheld = frozenset(withheld_codes)
        records = (family_record([by_id[member] for member in family]) for family in families)
        owners_of = cache(lambda names: tuple(dict.fromkeys(map(owner_merges.merged, names))))
        corpus = Corpus([_cleaned(record, owners_of(record.assignee), withheld) for record in records])
        return cls(families, corpus, owner_merges, withheld_codes)

    @classmethod
    @collector_paused()
    def of_project(cls, project: Project) -> "PreparedCorpus":
        """The project's patents as they stand."""
        revision, rule, merges = project.patents_revision, project.read(FAMILY_RULE), project.read(OWNER_MERGES)
        prepared = cls.of(project.patents(), rule, merges, project.brief.withheld_codes, provenance_of(project))
        return replace(prepared, patents_revision=revision)

    @cached_property
    def groups(self) -> list[tuple[str, ...]]:
        """The sets of patents that stay on one side of any split."""
        return split_groups(self.families, self.twins)

    @cached_property
    def rows_by_id(self) -> dict[str, int]:
        """The family that holds each patent."""
        return {member: row for row, family in enumerate(self.families) for member in family}

    def setup(self, tree: Tree, labels: Iterable[Label]) -> Setup:
        """What a run on these patents is given, with a tree and labels."""
        cleaning = self.owner_merges, self.withheld_codes, self.patents_revision, self.exposed
        return Setup(tree, tuple(labels), self.families, *cleaning, twins=self.twins)


def present_setup(project: Project, prepared: PreparedCorpus) -> Setup:
    """What a run would be given now. An audited family is never an example."""
    audited = audited_patent_ids(project)
    held = (label for id_, label in project.labels().items() if id_ in prepared.rows_by_id)
    labels = without_audited_examples(held, prepared.families, audited)
    answers = tuple(answer for id_, answer in present_answers(project).items() if id_ in prepared.rows_by_id)
    return replace(prepared.setup(project.tree(), labels), reserved=tuple(sorted(audited)), reader_answers=answers)


def _cleaned(patent: Patent, owners: tuple[str, ...], withheld: frozenset[str]) -> Patent:
    if owners == patent.assignee and not withheld:
        return patent
    return replace(patent, assignee=owners, cpc=_allowed(patent.cpc, withheld), ipc=_allowed(patent.ipc, withheld))


def _allowed(codes: tuple[str, ...], withheld: frozenset[str]) -> tuple[str, ...]:
    return tuple(code for code in codes if withheld.isdisjoint(code_parts(code))) if withheld else codes
