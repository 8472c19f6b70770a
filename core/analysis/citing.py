"""Who cites each family: by the export's columns of citing patents and owners, and by the project's own citations."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

import pandas as pd

from ..domain.names import parties_in
from ..domain.numbers import office, patent_id, without_kind
from ..domain.owner_names import is_nobody, parse_owner
from ..domain.patents import Patent, distinct
from .holder import holder_of
from .landscape import Landscape, cached_per_landscape

_CITING = re.compile(r"citing|cited.?by|forward|zitierend|citant|被[引參]|피인용", re.IGNORECASE)
_OWNERS = re.compile(r"assignee|applicant|owner|anmelder|déposant|申请人|申請人|权人|出願人|출원인", re.IGNORECASE)
_COUNT = re.compile(r"count\b|number of|no\. of|数|數|횟수", re.IGNORECASE)
_BETWEEN_NUMBERS = re.compile(r"[;|\n]|,? ?(?<![A-Z])(?=[A-Z]{2}[A-Z]{0,2}\d{5})")


@cached_per_landscape
def citing_of(landscape: Landscape) -> pd.DataFrame:
    """For each family: the numbers `citing` it, the holder's `own` among them, and the other `citing_owners`.

    A citing patent has an owner only if the project has its family. Citations within a family are left out.
    """
    members = landscape.members
    row_of = {
        without_kind(number): row
        for row, record in enumerate(landscape.records)
        for number in (record.id, *record.family_members)
    }
    citing: dict[int, set[str]] = defaultdict(set)
    for row, family in enumerate(members):
        citing[row].update(number for cell in _cells(family, of_owners=False) for number in _numbers(cell))
        for member in family:
            for cited in member.citations:
                citing[row_of.get(without_kind(cited), -1)].add(without_kind(member.id))

    holder, owners = holder_of(landscape), landscape.families["owners"].tolist()
    stems, spelt = {parse_owner(name).stem for name in holder.names}, dict[str, str]()
    rows = []
    for row, family in enumerate(members):
        numbers = frozenset(number for number in citing[row] if row_of.get(number) != row)
        known = {number: owners[row_of[number]] for number in numbers if number in row_of}
        own = frozenset(number for number, names in known.items() if not holder.names.isdisjoint(names))
        named = [party.name for cell in _cells(family, of_owners=True) for party in parties_in(cell)]
        names = [*named, *(name for number in sorted(known.keys() - own) for name in known[number])]
        merged = (landscape.owner_merges.merged(name) for name in names if not is_nobody(name))
        others = (spelt.setdefault(stem, name) for name in merged if (stem := parse_owner(name).stem) not in stems)
        rows.append((numbers, own, distinct(others), distinct(map(office, sorted(numbers - own))), bool(named)))
    return pd.DataFrame(rows, columns=["citing", "own", "citing_owners", "citing_offices", "citers_named"])


def _cells(family: Sequence[Patent], *, of_owners: bool) -> Iterator[str]:
    for member in family:
        yield from (cell for heading, cell in member.columns.items() if _lists_owners(heading) is of_owners)


@lru_cache(maxsize=10_000)
def _lists_owners(heading: str) -> bool | None:
    """True for a column of citing owners, False for one of citing patents, and None for any other."""
    return bool(_OWNERS.search(heading)) if _CITING.search(heading) and not _COUNT.search(heading) else None


def _numbers(cell: str) -> Iterator[str]:
    ids = map(patent_id, filter(None, _BETWEEN_NUMBERS.split(cell)))
    return (without_kind(id_) for id_ in ids if office(id_))
