"""Who files what, and where. A family counts once for each of its owners and countries."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import pandas as pd

from ..domain.owners import parse_owner
from ..domain.tree import ROOT
from .breakdown import Breakdown
from .landscape import Landscape, Listed

NO_OWNERS = "An assignee or applicant column would show the owners."
NO_ORIGINS = "An assignee country column would show where the owners are from."
NO_COUNTRIES = "Publication numbers, or a column of family countries or members, would show where patents are filed."
NO_KEY_PATENTS = "A column of times cited, family size or family countries would show the key patents."
NOT_FREEDOM_TO_OPERATE = (
    "A sparse cell is a lead, not a freedom-to-operate opinion: "
    "the search, the model or the publication lag may have missed patents."
)
USUAL_PEERS = 5
# The fewest families that a strength, a gap or an expectation rests on.
MIN_FAMILIES = 5
SPARSE_SHARE = 0.25


@dataclass(frozen=True)
class Players:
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
    general: bool = False  # the category holds only what was placed no deeper, which is no field to lead or trail in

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


def players_of(landscape: Landscape, client: str | None = None, peers: Sequence[str] | None = None) -> Players:
    """The owners that these names mean, by default the brief's. If no competitor owns anything, the largest do."""
    client = landscape.brief.client if client is None else client
    names = landscape.brief.competitors if peers is None else peers
    found = {name: find_owner(landscape, name) for name in (client, *names) if name}
    client = found.get(client, "")
    others = [owner for owner in dict.fromkeys(map(found.get, names)) if owner and owner != client]
    if peers is None and not others:
        largest = islice(landscape.whole.tally("owners"), USUAL_PEERS + 1)
        others = [owner for owner in largest if owner != client][:USUAL_PEERS]
    return Players(client, tuple(others), tuple(name for name, owner in found.items() if not owner))


def find_owner(landscape: Landscape, name: str) -> str:
    """The owner that a typed name means: by the merges, else the largest of that name in any legal form."""
    whole = landscape.whole
    if name in whole.tally("owners"):
        return name
    if (merged := whole.owner_merges.merged(name)) in whole.tally("owners"):
        return merged
    return whole.owners_by_stem.get(parse_owner(name).stem, "")


def count_matrix(breakdown: Breakdown, column: Listed, rows: Sequence[str]) -> pd.DataFrame:
    """Families, with these owners or countries down and every category across."""
    pairs = breakdown.families[[column, "category"]].explode(column)
    counts = pairs[pairs[column].isin(rows)].groupby([column, "category"]).size().unstack(fill_value=0)
    return counts.reindex(index=list(rows), columns=list(breakdown.names), fill_value=0).astype(int)


def standings(breakdown: Breakdown, client: str, peers: Sequence[str]) -> list[Standing]:
    """The client against at least one peer, in every category."""
    matrix = count_matrix(breakdown, "owners", [client, *peers])
    ours, theirs = matrix.iloc[0], matrix.iloc[1:]
    return [
        Standing(
            node,
            int(ours[node]),
            float(theirs[node].mean()),
            str(theirs[node].idxmax()),
            int(theirs[node].max()),
            node in breakdown.general,
        )
        for node in breakdown.names
    ]


def sparse_cells(breakdown: Breakdown, matrix: pd.DataFrame) -> list[SparseCell]:
    """The cells with at most a quarter of what the row would have if it filed like the field; the emptiest first."""
    total, sizes = len(breakdown.families), breakdown.counts
    cells = [
        SparseCell(str(row), category, int(counts[category]), counts.sum() * size / total)
        for row, counts in matrix.iterrows()
        for category, size in sizes.items()
        if size and category not in breakdown.general
    ]
    sparse = [c for c in cells if c.expected >= MIN_FAMILIES and c.families <= SPARSE_SHARE * c.expected]
    return sorted(sparse, key=lambda cell: cell.families - cell.expected)


def key_patents(landscape: Landscape, most: int = 25) -> pd.DataFrame:
    """The strongest families, with whichever of `cited`, `cited_for_age`, `family_size` and `offices` tell them apart.

    `cited_for_age` is the citations over the mean of the family's year in the whole landscape, each plus one so that
    a single citation in a young year does not top the list. It ranks first. Empty if none of the measures is known.
    """
    field = landscape.whole.under(ROOT)
    cited = field["cited"].astype(float)
    measures = pd.DataFrame(
        {
            "cited_for_age": (cited + 1) / (cited.groupby(field["year"], dropna=False).transform("mean") + 1),
            "cited": cited,
            "family_size": field["family_size"].astype(float),
            "offices": field["countries"].map(len),
        }
    )
    known = [name for name in measures.columns if measures[name].nunique() > 1]
    families = landscape.under(ROOT).drop(columns=["cited", "family_size"])
    if not known:
        return families.iloc[:0]
    return families.join(measures[known]).sort_values(known, ascending=False, kind="stable").head(most)
