"""What has changed in a landscape since a baseline, or in the last twelve months.

Both sides are counted with today's families, owners, tree and model, so only the data can make a difference.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

import pandas as pd

from ..domain.baselines import Baseline
from ..domain.filters import tally_of
from ..domain.legal_status import family_status, with_listed_members
from ..domain.patents import LegalStatus, Patent
from ..domain.updates import last_publication
from ..domain.wording import counted, day_in_words, listed
from .breakdown import Breakdown
from .competitors import MIN_FAMILIES, MIN_FOR_ENTRANT, NEARLY, newcomers
from .landscape import Landscape, cached_per_landscape

NEW, TWELVE_MONTHS = "New", "twelve-months"
# A family's status then and now.
STATUS_CHANGES = {
    ("pending", "active"): "Granted",
    ("active", "dead"): "Lapsed",
    ("pending", "dead"): "Abandoned",
    ("dead", "active"): "Revived",
    ("dead", "pending"): "Revived",
}
KINDS = (NEW, *dict.fromkeys(STATUS_CHANGES.values()))
MIN_FOR_MOVER = 3
_MONTHS_TO_PUBLICATION = 18


@dataclass(frozen=True, eq=False)
class Period:
    """The time since a baseline or, without one, the last twelve months."""

    key: str  # in addresses and stored decks
    name: str
    start: str  # the last day before it, if the data tells
    end: str
    changes: pd.Series  # for every row of the run, one of `KINDS` or else nothing
    baseline: Baseline | None = None

    @property
    def words(self) -> str:
        """How a sentence on it opens."""
        if not self.baseline:
            return f"In the twelve months to {day_in_words(self.end)}"
        if self.key.startswith("export-") and self.start:
            return f"Since the data of {day_in_words(self.start)}"
        return "Since the previous landscape" if self.baseline.kind == "published" else "Since the previous export"


@dataclass(frozen=True)
class Mover:
    """An owner or category that has gained families. Equal counts share a rank, and one that had none had no rank."""

    key: str
    before: int
    gained: int
    rank_before: int | None
    rank: int

    @property
    def ranks(self) -> str:
        """Such as `rank 5 → 2`."""
        return (
            f"rank {self.rank}" if self.rank_before in (None, self.rank) else f"rank {self.rank_before} → {self.rank}"
        )


@cached_per_landscape
def periods_of(landscape: Landscape) -> list[Period]:
    """What a landscape's changes can be counted over, the most telling first."""
    periods, end, seen = [], landscape.data_date, Counter[str]()
    for baseline in landscape.baselines():
        known = (landscape.patents[id_] for id_ in baseline.statuses if id_ in landscape.patents)
        start = last_publication(known)
        seen[baseline.kind] += 1
        key, name = str(baseline.kind), f"Since the last {'export' if baseline.kind == 'export' else 'published run'}"
        if (count := seen[baseline.kind]) > 1:
            key, name = f"{key}-{count}", f"Since {count} exports ago"
        found = [_change(members, baseline.statuses) for members in landscape.facts.members]
        periods.append(Period(key, name, start, end, pd.Series(found, dtype=object), baseline))
    if any(record.publication_date for record in landscape.records):
        start = _months_before(end, 12)
        found = [NEW * _is_first_published_after(start, landscape, row) for row in range(len(landscape.records))]
        periods.append(Period(TWELVE_MONTHS, "Last twelve months", start, end, pd.Series(found, dtype=object)))
    return periods


@dataclass(frozen=True, eq=False)
class Changes:
    """The changes among the families of one view."""

    breakdown: Breakdown
    period: Period
    has_rivals: bool  # a portfolio has no entrants, and no owners to rank

    @cached_property
    def families(self) -> pd.DataFrame:
        """The view's families that are new or have another status, with that `change`."""
        changes = self.period.changes[self.breakdown.families.index]
        changes = changes[changes != ""]
        return self.breakdown.families.loc[changes.index].assign(change=changes)

    def of_kind(self, kind: str) -> pd.DataFrame:
        """The families with one of `KINDS`."""
        return self.families[self.families["change"] == kind]

    @cached_property
    def counts(self) -> dict[str, int]:
        """How many families have each of `KINDS`, where any has."""
        counts = Counter(self.families["change"].tolist())
        return {kind: counts[kind] for kind in KINDS if counts[kind]}

    @property
    def is_news(self) -> bool:
        """Whether a report should tell of them unasked. Any twelve months bring a few families."""
        return len(self.families) >= (1 if self.period.baseline else MIN_FAMILIES)

    @cached_property
    def by_category(self) -> pd.DataFrame:
        """`counts` (columns) for the categories that have any (rows), those with the most new families first."""
        tallies = {kind: tally_of(self.of_kind(kind), "categories") for kind in self.counts}
        rows = {node: [tally[node] for tally in tallies.values()] for node in self.breakdown.names}
        nodes = sorted((node for node, row in rows.items() if any(row)), key=rows.__getitem__, reverse=True)
        return pd.DataFrame([rows[node] for node in nodes], nodes, list(tallies))

    @cached_property
    def categories(self) -> list[Mover]:
        """The categories that have gained, the most first."""
        sizes = {node: count for node, count in self.breakdown.counts.items() if node not in self.breakdown.general}
        return _movers(sizes, tally_of(self.of_kind(NEW), "categories"))

    @cached_property
    def owners(self) -> list[Mover]:
        """The owners that have gained, the most first."""
        sizes = self.breakdown.landscape.tally("owners") if self.has_rivals else {}
        return _movers(sizes, tally_of(self.of_kind(NEW), "owners"))

    @cached_property
    def entrants(self) -> list[Mover]:
        """The `owners` with several families and none before in the branch or unsorted, whatever the other filters."""
        owners = {owner.key: owner for owner in self.owners if owner.gained >= MIN_FOR_ENTRANT}
        is_earlier = self.period.changes.to_numpy() != NEW
        return [owners[key] for key in newcomers(self.breakdown.landscape, list(owners), is_earlier)]

    @property
    def late_arrivals(self) -> int:
        """How many new families had been published by the baseline's date, so that its search could have had them."""
        landscape, start = self.breakdown.landscape, self.period.start
        dated = [row for row in self.of_kind(NEW).index if start and landscape.records[row].publication_date]
        return sum(not _is_first_published_after(start, landscape, row) for row in dated)

    @property
    def waiting(self) -> int:
        """How many patents have arrived since the baseline that the run has not sorted, and that so are not counted."""
        landscape, baseline = self.breakdown.landscape, self.period.baseline
        return (
            len(landscape.patents.keys() - landscape.run.setup.patent_ids - set(baseline.statuses)) if baseline else 0
        )

    @property
    def definition(self) -> str:
        """What counts as a change."""
        period = self.period
        if not period.baseline:
            start = day_in_words(period.start)
            return f"A family is new if it was first published after {start}. Later members do not make it new."
        until = f", which ran to {day_in_words(period.start)}" * bool(period.start)
        note = f"A family is new if none of its members was in the earlier data{until}."
        if late := self.late_arrivals:
            note += f" Of the new ones, {late:,} seem to have been published by then, and are new only to the data."
        note += " A family lapses with its last active member." * ("Lapsed" in self.counts)
        return note + " An abandoned one ended while it was pending." * ("Abandoned" in self.counts)

    @property
    def findings(self) -> dict[str, str]:
        """A sentence on the families, and one on the owners, where there is anything to say."""
        when, found = self.period.words, {}
        if self.counts:
            found["changes"] = f"{when}, {self._on_families()}."
        if owners := self._on_owners():
            found["movers"] = f"{owners} {when[0].lower()}{when[1:]}."
        return found

    def _on_families(self) -> str:
        parts: list[str] = []
        for kind, count in self.counts.items():
            subject = f"{count:,}" if parts else counted(count, "family")
            parts.append(f"{subject} {self._verbs(kind)[count > 1]}")
        if len(parts) == 1 and len(self.breakdown.names) > 1 and (top := _ahead(self.categories)):
            close = [it for it in self.categories[:2] if it.gained >= NEARLY * top.gained]
            return f"{parts[0]}, led by " + listed([f"{self.breakdown.names[it.key]} ({it.gained:,})" for it in close])
        return listed(parts)

    def _verbs(self, kind: str) -> tuple[str, str]:
        if kind == NEW and self.period.baseline:
            return "is new", "are new"
        done = "first published" if kind == NEW else kind.lower()
        return (done, done) if kind == "Lapsed" else (f"was {done}", f"were {done}")

    def _on_owners(self) -> str:
        if not self.period.baseline and all(owner.gained < MIN_FOR_MOVER for owner in self.owners):
            return ""  # in any twelve months, some owners gain a family or two
        top, entrants = _ahead(self.owners), self.entrants
        if top and entrants == [top]:
            return f"{top.key} entered the field and added the most families ({top.gained:,})"
        who = entrants[0].key if len(entrants) == 1 else f"{len(entrants):,} owners"
        parts = [f"{top.key} added the most families ({top.gained:,})"] if top else []
        return listed(parts + [f"{who} entered the field"] * bool(entrants))


def _change(members: list[Patent], then: Mapping[str, LegalStatus]) -> str:
    if not (known := [then[member.id] for member in members if member.id in then]):
        return NEW
    was = family_status(known)
    # A status that was missing then may have been the same as now. And a dead family's new member was merely unseen.
    telling = (member for member in members if then.get(member.id, was != "dead"))
    now = family_status(member.legal_status for member in telling)
    lives_on = now == "dead" and with_listed_members(now, (member.members_status for member in members)) != now
    return "" if lives_on else STATUS_CHANGES.get((was, now), "")


def _is_first_published_after(day: str, landscape: Landscape, row: int) -> bool:
    """The data may hold only a later member. The first was then published 18 months after the priority date."""
    record, members = landscape.records[row], landscape.run.setup.families[row]
    if record.publication_date <= day:
        return False
    is_whole = max(record.family_size or 0, len({record.id, *record.family_members})) <= len(members)
    first_filed = min(filter(None, (record.priority_date, record.filing_date)), default="")
    return is_whole or not first_filed or first_filed.ljust(10, "~") > _months_before(day, _MONTHS_TO_PUBLICATION)


@lru_cache(maxsize=64)
def _months_before(day: str, months: int) -> str:
    """A bare year stands for its last day."""
    return f"{pd.Timestamp(day if day[4:] else f'{day}-12-31') - pd.DateOffset(months=months):%Y-%m-%d}"


def _movers(sizes: Mapping[str, int], gains: Counter[str]) -> list[Mover]:
    before = {key: size - gains[key] for key, size in sizes.items()}
    ranks, ranks_before = dict(_ranks(sizes)), dict(_ranks(before))
    movers = [Mover(key, before[key], gains[key], ranks_before.get(key), ranks[key]) for key in sizes if gains[key]]
    return sorted(movers, key=lambda mover: (-mover.gained, mover.rank))


def _ranks(sizes: Mapping[str, int]) -> Iterator[tuple[str, int]]:
    first: dict[int, int] = {}
    for rank, key in enumerate(sorted(filter(sizes.get, sizes), key=lambda key: -sizes[key]), 1):
        yield key, first.setdefault(sizes[key], rank)


def _ahead(movers: list[Mover]) -> Mover | None:
    """The one that has gained the most, unless it is tied or has gained only one."""
    return movers[0] if movers and movers[0].gained > max((it.gained for it in movers[1:]), default=1) else None
