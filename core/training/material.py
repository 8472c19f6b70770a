"""From patents as they are stored to the corpus that a method may see."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter

from ..bulk import collector_paused
from ..evaluation.splits import split_groups
from ..methods.task import Corpus
from ..patents.codes import code_parts
from ..patents.families import FamilyRule, family_record, find_twins, group_families
from ..patents.owners import OwnerMerges
from ..patents.record import Patent
from ..project.cleaning import FAMILY_RULE, OWNER_MERGES
from ..project.predicted_codes import Provenance, provenance_of
from ..project.runs import Setup
from ..project.store import Project
from ..tree.labels import Label
from ..tree.model import Tree


@dataclass(frozen=True)
class Material:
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
    ) -> "Material":
        """Group patents, merge their owners' names and remove the withheld codes.

        Families are in the order of their numbers, so that no result depends on the order of a file's rows.
        """
        families = tuple(group_families(sorted(patents, key=attrgetter("id")), rule or FamilyRule()))
        by_id = {patent.id: patent for patent in patents}
        material = cls.of_families(families, by_id, owner_merges or OwnerMerges(), withheld_codes)
        twins = find_twins([[by_id[member] for member in family] for family in families])
        return replace(material, exposed=(provenance or Provenance()).exposed(patents), twins=twins)

    @classmethod
    def of_families(
        cls,
        families: tuple[tuple[str, ...], ...],
        by_id: Mapping[str, Patent],
        owner_merges: OwnerMerges,
        withheld_codes: tuple[str, ...],
    ) -> "Material":
        """The same for families that are already known, such as an earlier run's."""
        withheld = frozenset(withheld_codes)
        records = (family_record([by_id[member] for member in family]) for family in families)
        corpus = Corpus([_cleaned(record, owner_merges, withheld) for record in records])
        return cls(families, corpus, owner_merges, withheld_codes)

    @classmethod
    @collector_paused()
    def of_project(cls, project: Project) -> "Material":
        """The project's patents as they stand."""
        revision, rule, merges = project.patents_revision, project.read(FAMILY_RULE), project.read(OWNER_MERGES)
        material = cls.of(project.patents(), rule, merges, project.brief.withheld_codes, provenance_of(project))
        return replace(material, patents_revision=revision)

    @cached_property
    def groups(self) -> list[tuple[str, ...]]:
        """The sets of patents that stay on one side of any split."""
        return split_groups(self.families, self.twins)

    @cached_property
    def rows_by_id(self) -> dict[str, int]:
        """The family that holds each patent."""
        return {member: row for row, family in enumerate(self.families) for member in family}

    def setup(self, tree: Tree, labels: Iterable[Label]) -> Setup:
        """A snapshot of this material with a tree and labels."""
        cleaning = self.owner_merges, self.withheld_codes
        return Setup(
            tree, tuple(labels), self.families, *cleaning, self.patents_revision, self.exposed, twins=self.twins
        )


def _cleaned(patent: Patent, owner_merges: OwnerMerges, withheld: frozenset[str]) -> Patent:
    def allowed(codes: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(code for code in codes if withheld.isdisjoint(code_parts(code))) if withheld else codes

    owners = tuple(dict.fromkeys(map(owner_merges.merged, patent.assignee)))
    if owners == patent.assignee and not withheld:
        return patent
    return replace(patent, assignee=owners, cpc=allowed(patent.cpc), ipc=allowed(patent.ipc))
