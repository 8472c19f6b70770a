"""Owners compared: the client and its peers, sparse cells and new entrants.

A family counts once for each of its owners and countries.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import numpy as np
import pandas as pd

from ..domain.arrays import Flags
from ..domain.owner_groups import is_short_for, subsidiaries
from ..domain.owner_names import parse_owner
from .breakdown import Breakdown
from .facts import FamilyFacts, cached_per_facts
from .landscape import Landscape
from .timeline import Timeline

NOT_FREEDOM_TO_OPERATE = (
    "An empty or sparse cell is a lead, not a freedom-to-operate opinion: "
    "the search, the sorting or the publication lag may have missed patents."
)
USUAL_PEERS = 5
# The fewest families that a strength, a gap or an expectation needs.
MIN_FAMILIES = 5
MIN_FOR_ENTRANT = 2
SPARSE_SHARE = 0.25
# A runner-up with this share of the first one's families is too close for the first to be named alone.
NEARLY = 0.95


@dataclass(frozen=True)
class PeerGroup:
    """The client and its peers, as the landscape names them. `missing` are the names that own nothing in it."""

    client: str = ""
    peers: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()


@dataclass(frozen=True)
class Standing:
    """A client's families in one category, beside its peers'."""

    category: str
    client: int
    peer_mean: float
    best_peer: str
    best: int
    general: bool = False  # a “(general)” category gets no verdict

    @property
    def verdict(self) -> Literal["strength", "gap", ""]:
        """A strength where no peer has more; a gap where the client has under half of the peers' mean."""
        if self.general:
            return ""
        if self.client >= max(self.best, MIN_FAMILIES):
            return "strength"
        return "gap" if self.best >= MIN_FAMILIES and 2 * self.client < self.peer_mean else ""

    @property
    def words(self) -> str:
        """The client's count against the best peer's."""
        return f"{self.client:,} against {self.best:,} for {self.best_peer}"


@dataclass(frozen=True)
class SparseCell:
    """A cell with far fewer families than the sizes of its row and its category suggest."""

    row: str
    category: str
    families: int
    expected: float


@dataclass(frozen=True)
class Entrant:
    """An owner that is new to the field."""

    owner: str
    first_year: int
    families: int


def peer_group_of(landscape: Landscape, client: str | None = None, peers: Sequence[str] | None = None) -> PeerGroup:
    """The owners that these names mean, by default the brief's. If no competitor owns anything, the largest do."""
    client = landscape.brief.client if client is None else client
    names = landscape.brief.competitors if peers is None else peers
    found = {name: find_owner(landscape, name) for name in (client, *names) if name}
    client = found.get(client, "")
    others = [owner for owner in dict.fromkeys(map(found.get, names)) if owner and owner != client]
    if peers is None and not others:
        largest = islice(landscape.whole.tally("owners"), USUAL_PEERS + 1)
        others = [owner for owner in largest if owner != client][:USUAL_PEERS]
    return PeerGroup(client, tuple(others), tuple(name for name, owner in found.items() if not owner))


def find_owner(landscape: Landscape, name: str) -> str:
    """The owner that a typed name means: by the merges, else the largest of that name or that it is short for."""
    whole = landscape.whole
    if not name or name in whole.tally("owners"):
        return name
    if (merged := whole.owner_merges.merged(name)) in whole.tally("owners"):
        return merged
    return whole.owners_by_stem.get(parse_owner(name).stem) or next(
        (owner for owner in whole.tally("owners") if is_short_for(name, owner)), ""
    )


def standings(breakdown: Breakdown, client: str, peers: Sequence[str]) -> list[Standing]:
    """The client against at least one peer, in every category."""
    matrix = breakdown.counts_by("owners", [client, *peers])
    found = []
    for node in breakdown.names:
        own, theirs = int(matrix[node].iloc[0]), matrix[node].iloc[1:]
        best_peer, best = str(theirs.idxmax()), int(theirs.max())
        found.append(Standing(node, own, float(theirs.mean()), best_peer, best, node in breakdown.general))
    return found


def sparse_cells(breakdown: Breakdown, matrix: pd.DataFrame) -> list[SparseCell]:
    """The cells with at most a quarter of what the row would have if it filed like the field; the emptiest first."""
    total, sizes = sum(breakdown.counts.values()), breakdown.counts
    cells = [
        SparseCell(str(row), category, int(counts[category]), counts.sum() * size / total)
        for row, counts in matrix.iterrows()
        for category, size in sizes.items()
        if size and category not in breakdown.general
    ]
    sparse = [c for c in cells if c.expected >= MIN_FAMILIES and c.families <= SPARSE_SHARE * c.expected]
    return sorted(sparse, key=lambda cell: cell.families - cell.expected)


def new_entrants(landscape: Landscape, timeline: Timeline) -> list[Entrant]:
    """Owners whose first family in the branch is from the `entry_year` or later, the largest first.

    An owner's first year ignores the other filters, and counts the families that are not sorted.
    """
    if not timeline.recent:
        return []
    sizes, years = landscape.tally("owners"), landscape.whole.families["year"].to_numpy(float, na_value=np.nan)
    large = [owner for owner, count in sizes.items() if count >= MIN_FOR_ENTRANT]
    owners = newcomers(landscape, large, years < timeline.entry_year)
    dated = np.flatnonzero(_history(landscape) & ~np.isnan(years))
    families, columns = landscape.facts.incidence("owners").take(dated).among(owners).nonzero()
    first_years = pd.Series(years[dated[families]]).groupby(columns).min()
    return [Entrant(owners[at], int(first_years[at]), sizes[owners[at]]) for at in first_years.index]


def newcomers(landscape: Landscape, owners: Sequence[str], is_earlier: Flags) -> list[str]:
    """Those owners that have none of the earlier families, in the branch or unsorted, whatever the other filters.

    Nor do they share a name or a brand with an owner that has one: its new subsidiary is no entrant.
    """
    established = landscape.facts.incidence("owners").take(np.flatnonzero(_history(landscape) & is_earlier)).present
    if not (owners := [owner for owner in owners if owner not in established]):
        return []  # which spares reading every owner's name
    brands = _brands(landscape.facts)
    known = {brands[owner] for owner in established}
    return [owner for owner in owners if brands[owner] not in known]


def _history(landscape: Landscape) -> Flags:
    whole = landscape.whole
    return whole.lie_under(landscape.filters.branch) | whole.are_unsorted


@cached_per_facts
def _brands(facts: FamilyFacts) -> dict[str, str]:
    """What each owner has in common with its other legal forms and its likely group, unless the user keeps it apart."""
    merges, sizes = facts.owner_merges, Counter([name for record in facts.records for name in record.assignee])
    pairs, apart = subsidiaries({name: parse_owner(name) for name, _ in sizes.most_common()}, sizes), merges.apart()
    parents = {name: parent for parent, name in pairs if frozenset(map(merges.spelled, (parent, name))) not in apart}
    heads = {owner: merges.merged(parents.get(owner, owner)) for owner in map(merges.merged, sizes)}
    return {owner: parse_owner(head).stem or head for owner, head in heads.items()}
