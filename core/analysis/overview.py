"""What a collection holds before it is sorted: its owners, years, countries, legal status and codes."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property, lru_cache
from itertools import chain, filterfalse
from typing import Literal

import numpy as np
import pandas as pd

from ..domain.code_ranges import sort_key
from ..domain.countries import offices_of, origins_of
from ..domain.owner_names import is_nobody, without_inventors
from ..domain.patents import Patent
from ..features.code_search import office_codes
from ..features.terms import sections_of
from .incidence import Incidence
from .timeline import Timeline, bulk_date, latest_date, timeline_of

Aspect = Literal["owners", "years", "origins", "countries", "statuses", "subclasses", "groups"]


def subclasses_of(record: Patent) -> set[str]:
    """The subclasses of a family's CPC and IPC codes."""
    return set(chain.from_iterable(map(_subclass, office_codes(record))))


def groups_of(record: Patent) -> set[str]:
    """Their main groups."""
    return set(chain.from_iterable(map(_group, office_codes(record))))


def _subclass(code: str) -> list[str]:
    return [code[:4]] if len(code) >= 4 else []


def _group(code: str) -> list[str]:
    return [main_group(code)] if len(code) > 4 else []


_VALUES: dict[Aspect, Callable[[Patent], Collection[str]]] = {
    "owners": lambda record: [*filterfalse(is_nobody, without_inventors(record.assignee, record.inventors))],
    "years": lambda record: [str(record.year)] if record.year else [],
    "origins": origins_of,
    "countries": offices_of,
    "statuses": lambda record: [record.legal_status] if record.legal_status else [],
}
_OF_CODES = {"subclasses": _subclass, "groups": _group}
_TEXT = "title or abstract"
_NEEDED: dict[str, Callable[[Patent], object]] = {
    _TEXT: sections_of,
    "CPC or IPC code": office_codes,
    "owner": lambda record: record.assignee,
    "date": lambda record: record.year,
    "legal status": lambda record: record.legal_status,
    "owner's country": origins_of,
}


class Overview:
    """Counts of some families, given as one record each."""

    def __init__(self, records: Sequence[Patent]) -> None:
        self.records = records
        self._incidences: dict[Aspect, Incidence] = {}

    def rows(self, aspect: Aspect, value: str) -> list[int]:
        """The families that have a value."""
        return np.flatnonzero(self._incidence(aspect).any_of([value])).tolist()

    def tally(self, aspect: Aspect, prefix: str = "") -> dict[str, int]:
        """How many families have each value that starts so, the commonest first."""
        return {value: count for value, count in self._incidence(aspect).tally().items() if value.startswith(prefix)}

    @cached_property
    def lacking(self) -> dict[str, int]:
        """For each thing that some families lack, how many do."""
        counts = {name: sum(not of(record) for record in self.records) for name, of in _NEEDED.items()}
        return {name: count for name, count in counts.items() if count}

    @property
    def is_textless(self) -> bool:
        """Whether most families have no text."""
        return 2 * self.lacking.get(_TEXT, 0) > len(self.records)

    @cached_property
    def with_codes(self) -> int:
        """How many families have a code."""
        return int(np.count_nonzero(self._codes.lengths))

    @cached_property
    def _codes(self) -> Incidence:
        return Incidence.of([record.given_codes("cpc") + record.given_codes("ipc") for record in self.records])

    def _incidence(self, aspect: Aspect) -> Incidence:
        if aspect not in self._incidences:
            if aspect in _OF_CODES:
                self._incidences[aspect] = self._codes.grouped(_OF_CODES[aspect])
            else:
                self._incidences[aspect] = Incidence.of(list(map(_VALUES[aspect], self.records)))
        return self._incidences[aspect]

    @cached_property
    def years(self) -> pd.DataFrame:
        """Each family's `year`."""
        return pd.DataFrame({"year": pd.array([record.year for record in self.records], dtype="Int64")})

    def timeline(self, publications: Sequence[Patent]) -> Timeline | None:
        """The families' years. The newest publications show which of those are complete."""
        return timeline_of(self.records, latest_date(publications), bulk_date(publications), publications)


@lru_cache(maxsize=100_000)
def main_group(code: str) -> str:
    """Spelt `H01M4/00`. As with keywords, an indexing code counts in the group that it indexes."""
    return f"{code[:4]}{int(sort_key(code)[4:8])}/00"


def is_indexing(code: str) -> bool:
    """Whether a code is a main group of the CPC's 2000 series, which only adds detail to other codes."""
    return len(code[4:].partition("/")[0]) == len("2000")
