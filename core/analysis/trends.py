"""How filing has changed over time."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import pandas as pd

from ..domain.tree import ROOT
from .breakdown import Breakdown
from .landscape import Landscape
from .timeline import Timeline

NO_DATES = "A priority, filing or publication date column would give trends."
NO_GROWTH = "Growth takes at least two complete years."
# In both periods together. With fewer, chance alone often doubles a count.
MIN_FOR_GROWTH = 12
MIN_FOR_ENTRANT = 2


@dataclass(frozen=True)
class Growth:
    """The families in a timeline's earlier and recent years."""

    earlier: int
    recent: int

    @property
    def thin(self) -> bool:
        """Whether there are too few families to speak of growth."""
        return self.earlier + self.recent < MIN_FOR_GROWTH

    @property
    def ratio(self) -> float:
        """Recent over earlier; infinite for something new."""
        return self.recent / self.earlier if self.earlier else math.inf

    @property
    def clear(self) -> bool:
        """Whether the change is over two standard errors of what steady filing would give."""
        return self.clear_among(1)

    def clear_among(self, categories: int) -> bool:
        """`clear`, with a bar so much higher that chance passes it no more often in any of this many (Bonferroni)."""
        errors = -NormalDist().inv_cdf(NormalDist().cdf(-2) / categories)
        return not self.thin and abs(self.recent - self.earlier) > round(errors, 2) * math.sqrt(
            self.earlier + self.recent
        )

    def outpaces(self, field: "Growth") -> bool:
        """Whether it rises, and gains three standard errors in share: two would often pick one class in thirty."""
        families, all_families = self.earlier + self.recent, field.earlier + field.recent
        if self.thin or self.recent <= self.earlier or families == all_families:
            return False
        lately = field.recent / all_families
        variance = families * lately * (1 - lately) * (all_families - families) / (all_families - 1)  # hypergeometric
        return self.recent - families * lately > 3 * math.sqrt(variance)

    @property
    def words(self) -> str:
        """Such as `up 45%`."""
        if self.recent == self.earlier:
            return "unchanged"
        if not self.earlier:
            return "new"
        return f"{'up' if self.ratio > 1 else 'down'} {abs(self.ratio - 1):,.0%}"


@dataclass(frozen=True)
class Entrant:
    """An owner that is new to the field."""

    owner: str
    first_year: int
    families: int


def filings_by_year(breakdown: Breakdown, timeline: Timeline) -> pd.DataFrame:
    """Families, with a row for every year and a column for every category. Undated ones are left out."""
    counts = breakdown.families.groupby(["year", "category"]).size().unstack(fill_value=0)
    return counts.reindex(index=list(timeline.years), columns=list(breakdown.names), fill_value=0).astype(int)


def growth_of(families: pd.DataFrame, timeline: Timeline) -> Growth:
    """The growth of some families."""
    return Growth(*(int(families["year"].isin(years).sum()) for years in (timeline.earlier, timeline.recent)))


def growth_by_category(breakdown: Breakdown, timeline: Timeline) -> dict[str, Growth]:
    """The growth of every category."""
    filings = filings_by_year(breakdown, timeline)
    earlier, recent = (filings.loc[list(years)].sum() for years in (timeline.earlier, timeline.recent))
    return {category: Growth(int(earlier[category]), int(recent[category])) for category in breakdown.names}


def growth_by_node(landscape: Landscape, timeline: Timeline) -> dict[str, Growth]:
    """The growth at or under every node."""
    tree, families = landscape.tree, landscape.families
    earlier, recent = (
        tree.totals(families["node"][families["year"].isin(years)].tolist())
        for years in (timeline.earlier, timeline.recent)
    )
    return {node: Growth(earlier[node], recent[node]) for node in (ROOT, *tree.walk())}


def new_entrants(landscape: Landscape, timeline: Timeline) -> list[Entrant]:
    """Owners whose first family in the branch is from the `entry_year` or later, the largest first.

    No other filter hides an owner's past, and a family that is not sorted may belong to the branch.
    """
    if not timeline.recent:
        return []
    whole = landscape.whole
    unsorted = whole.families[whole.families["node"] == ROOT]
    history = pd.concat([whole.under(landscape.filters.branch), unsorted])[["owners", "year"]]
    first_years = history.explode("owners").dropna().groupby("owners")["year"].min()
    newcomers = first_years[first_years >= timeline.entry_year].to_dict()
    return [
        Entrant(owner, int(newcomers[owner]), count)
        for owner, count in landscape.tally("owners").items()
        if owner in newcomers and count >= MIN_FOR_ENTRANT
    ]
