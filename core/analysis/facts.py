"""What a landscape's families are, wherever they are placed: the part that outlasts labels and trainings."""

import threading
from collections.abc import Callable, Hashable, Mapping
from functools import cache, cached_property, wraps
from itertools import chain
from typing import Any, Concatenate, ParamSpec, TypeVar
from weakref import WeakSet

import pandas as pd

from ..domain.collector import collector_paused
from ..domain.countries import offices_of, origins_of
from ..domain.families import family_record
from ..domain.labels import Families
from ..domain.legal_status import UNKNOWN
from ..domain.owner_names import is_nobody, without_inventors
from ..domain.owners import OwnerMerges
from ..domain.patents import Patent
from .incidence import Incidence

P = ParamSpec("P")
T = TypeVar("T")

_in_use: "WeakSet[FamilyFacts]" = WeakSet()
_finding = threading.Lock()


def cached_per_facts(work: Callable[Concatenate["FamilyFacts", P], T]) -> Callable[Concatenate["FamilyFacts", P], T]:
    """Keep the result for each set of further arguments, for as long as the facts."""

    @wraps(work)
    def kept(facts: "FamilyFacts", /, *arguments: P.args, **options: P.kwargs) -> T:
        if (key := (work, arguments, *options.items())) not in facts.results:
            with collector_paused():
                facts.results[key] = work(facts, *arguments, **options)
        result: T = facts.results[key]
        return result

    return kept


class FamilyFacts:
    """Families with their patents and merged owners. Landscapes share one, so change nothing that it gives."""

    def __init__(self, families: Families, all_members: list[Patent], owner_merges: OwnerMerges) -> None:
        self.families, self.all_members, self.owner_merges = families, all_members, owner_merges
        self.results: dict[Hashable, Any] = {}

    @classmethod
    def of(cls, families: Families, patents: Mapping[str, Patent], owner_merges: OwnerMerges) -> "FamilyFacts":
        """The same as any other landscape's that is still in memory and has these very families, or else new ones."""
        wanted = families, list(map(patents.__getitem__, chain.from_iterable(families))), owner_merges
        with _finding:
            found = (it for it in _in_use if (it.families, it.all_members, it.owner_merges) == wanted)
            _in_use.add(facts := next(found, None) or cls(*wanted))
        return facts

    @property
    def members(self) -> list[list[Patent]]:
        """The patents of each family."""
        patents = iter(self.all_members)
        return [[next(patents) for _ in family] for family in self.families]

    @cached_property
    def records(self) -> list[Patent]:
        """Each family as one record."""
        return list(map(family_record, self.members))

    @cached_property
    def table(self) -> pd.DataFrame:
        """The columns of `Landscape.families` that are the same in every facet."""
        records = self.records
        owners_of = cache(lambda names: tuple(dict.fromkeys(map(self.owner_merges.merged, names))))
        has_status = any(record.legal_status for record in records)
        return pd.DataFrame(
            {
                "id": [record.id for record in records],
                "title": [record.title for record in records],
                "owners": [owners_of(without_inventors(record.assignee, record.inventors)) for record in records],
                "year": pd.array([record.year for record in records], dtype="Int64"),
                "origins": [origins_of(record) for record in records],
                "countries": [offices_of(record) for record in records],
                "statuses": [(record.legal_status or UNKNOWN,) * has_status for record in records],
                "cited": pd.array([record.times_cited for record in records], dtype="Int64"),
                "family_size": pd.array([record.family_size for record in records], dtype="Int64"),
            }
        )

    @cached_per_facts
    def incidence(self, column: str) -> Incidence:
        """The years, or a column of lists, of the `table`. Placeholders for owners are left out."""
        found = Incidence.of_column(self.table[column])
        return found.grouped(lambda name: [name] * (not is_nobody(name))) if column == "owners" else found
