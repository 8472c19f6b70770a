"""Who cites each family: by the export's columns of citing patents and owners, and by the project's own citations."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

import pandas as pd

from ..domain.names import parties_in
from ..domain.numbers import office, patent_id, without_kind
from ..domain.owner_names import is_nobody, parse_owner
from ..domain.patents import Patent, distinct
from .facts import FamilyFacts, cached_per_facts
from .holder import holder_of
from .landscape import Landscape

_CITING = re.compile(r"citing|cited.?by|forward|zitierend|citant|被[引參]|피인용", re.IGNORECASE)
_OWNERS = re.compile(r"assignee|applicant|owner|anmelder|déposant|申请人|申請人|权人|出願人|출원인", re.IGNORECASE)
_COUNT = re.compile(r"count\b|number of|no\. of|数|數|횟수", re.IGNORECASE)
_BETWEEN_NUMBERS = re.compile(r"[;|\n]|,? ?(?<![A-Z])(?=[A-Z]{2}[A-Z]{0,2}\d{5})")


def citing_of(landscape: Landscape) -> pd.DataFrame:
    """For each family: the numbers `citing` it, the holder's `own` among them, and the other `citing_owners`.

    A citing patent has an owner only if the project has its family. Citations within a family are left out.
    """
    return _citing_of(landscape.facts, holder_of(landscape).names)


def has_citing_owners(landscape: Landscape) -> bool:
    """Whether the export has a column of citing owners."""
    return bool(_citing_headings(landscape.facts)[1])


@cached_per_facts
def _citing_headings(facts: FamilyFacts) -> tuple[list[str], list[str]]:
    """The columns of citing patents, and those of citing owners."""
    headings = sorted(set[str]().union(*(member.columns for member in facts.all_members)))
    citing = [it for it in headings if _CITING.search(it) and not _COUNT.search(it)]
    return [it for it in citing if not _OWNERS.search(it)], list(filter(_OWNERS.search, citing))


@cached_per_facts
def _citing_of(facts: FamilyFacts, company: frozenset[str]) -> pd.DataFrame:
    row_of = {
        without_kind(number): row
        for row, record in enumerate(facts.records)
        for number in (record.id, *record.family_members)
    }
    members, owners = facts.members, facts.table["owners"].tolist()
    of_patents, of_owners = _citing_headings(facts)
    citing, number_in = _citing_within(facts.all_members, row_of), cache(_number_in)
    stems, spelt = {parse_owner(name).stem for name in company}, dict[str, str]()

    @cache
    def other_owner(name: str) -> str:
        merged = facts.owner_merges.merged(name)
        return "" if is_nobody(name) or (stem := parse_owner(merged).stem) in stems else spelt.setdefault(stem, merged)

    rows = []
    for row, family in enumerate(members):
        written = (part for cell in _cells(family, of_patents) for part in _BETWEEN_NUMBERS.split(cell) if part)
        numbers = frozenset(it for it in (*citing[row], *map(number_in, written)) if it and row_of.get(it) != row)
        known = {number: owners[row_of[number]] for number in numbers if number in row_of}
        own = frozenset(number for number, names in known.items() if not company.isdisjoint(names))
        named = [party.name for cell in _cells(family, of_owners) for party in parties_in(cell)]
        names = [*named, *(name for number in sorted(known.keys() - own) for name in known[number])]
        offices = distinct(map(office, sorted(numbers - own)))
        rows.append((numbers, own, distinct(map(other_owner, names)), offices, bool(named)))
    return pd.DataFrame(rows, columns=["citing", "own", "citing_owners", "citing_offices", "citers_named"])


def _citing_within(patents: Iterable[Patent], row_of: Mapping[str, int]) -> dict[int, list[str]]:
    """By row, the numbers of those of the patents that cite it."""
    citing = defaultdict(list)
    for patent in patents:
        # Most citations lead elsewhere, which shows without parsing: a kind code has at most two characters.
        likely = [it for it in patent.citations if it[:-2] in row_of or it[:-1] in row_of or it in row_of]
        number = without_kind(patent.id) if likely else ""
        for cited in likely:
            citing[row_of.get(without_kind(cited), -1)].append(number)
    return citing


def _cells(family: Sequence[Patent], headings: Sequence[str]) -> list[str]:
    return [member.columns[heading] for member in family for heading in headings if heading in member.columns]


def _number_in(text: str) -> str:
    """A publication's number without its kind code. Empty for any other text."""
    return without_kind(id_) if office(id_ := patent_id(text)) else ""
