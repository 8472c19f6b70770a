"""A landscape with the filters, client and level that are on screen, and the counts that follow from them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import pandas as pd

from ..domain.countries import ROUTES
from ..domain.filters import Filters
from ..domain.tree import BESIDE_THE_TREE, NONE, OFF_TOPIC, ROOT, Tree
from ..domain.wording import listed, paragraph
from ..evaluation.estimates import Estimate
from .breakdown import Breakdown, break_down, levels_under, usual_level
from .changes import Changes, Period, periods_of
from .competitors import Entrant, PeerGroup, SparseCell, Standing, new_entrants, peer_group_of, sparse_cells, standings
from .crossing import Crossing
from .holder import Holder, holder_of, is_portfolio
from .landscape import Landscape, Listed
from .timeline import Growth

MOST_OWNERS = 12
MOST_MATRIX_ROWS = 9
MOST_CROSSED = 25  # the categories on one side of a facet matrix, unless a level is chosen
OVERLAP = "A family counts in each of its categories, so they add up to more than the total."
MOSTLY_UNSORTED = "Most families are not sorted, so the counts cannot show this."


@dataclass(frozen=True, eq=False)
class LandscapeView:
    """A filtered landscape, its client, its level and its kind of count. Pages, findings and reports all read this."""

    landscape: Landscape
    client: str | None = None  # by default the brief's; empty for none
    peers: tuple[str, ...] | None = None  # by default the brief's competitors, or the largest owners
    depth: int | None = None  # the level to cut the tree at, counted from its top
    corrected: bool = False  # whether sizes are to be the audit's estimates, where it gives any

    def at(self, node: str) -> "LandscapeView":
        """The same view of one branch."""
        return replace(self, landscape=self.landscape.filtered(replace(self.landscape.filters, branch=node)))

    def in_facet(self, facet_id: str, depth: int | None = None) -> "LandscapeView":
        """The same filters, client and kind of count on a facet, at a level of its own."""
        whole = self.landscape.in_facet(facet_id)
        return replace(self, landscape=whole.filtered(self.landscape.filters.in_facet(whole.tree)), depth=depth)

    @property
    def every_facet(self) -> list["LandscapeView"]:
        """This view, and the same `in_facet` of each of the others, in the user's order."""
        trees = (facet.tree for facet in self.landscape.facets)
        return [self if tree is self.landscape.tree else self.in_facet(tree.facet_id) for tree in trees]

    @property
    def other_facets(self) -> list[str]:
        """The ids of the facets that are not on show."""
        return [facet.tree.facet_id for facet in self.landscape.facets if facet.tree is not self.landscape.tree]

    def for_matrix(self) -> "LandscapeView":
        """This view at its `depth`, or else at the finest level that one side of a facet matrix can show."""
        tree, branch = self.landscape.tree, self.landscape.filters.branch
        finest = self.levels[usual_level(tree, branch, MOST_CROSSED) - 1]
        return self if self.depth in self.levels else replace(self, depth=finest)

    def crossed_with(self, other: "LandscapeView") -> Crossing:
        """This view's categories against those of its view `in_facet` of another."""
        return Crossing(self.breakdown, other.breakdown, not (self.mostly_unsorted or other.mostly_unsorted))

    @property
    def mostly_unsorted(self) -> bool:
        """Whether fewer families are sorted than are not, so that no conclusion should be drawn."""
        whole = self.landscape.whole
        return whole.unsorted > whole.counts[ROOT]

    @property
    def holder(self) -> Holder:
        """The company whose portfolio this is, or would be."""
        return holder_of(self.landscape)

    @property
    def is_portfolio(self) -> bool:
        """Whether the patents are one company's."""
        return is_portfolio(self.landscape)

    @cached_property
    def peer_group(self) -> PeerGroup:
        """The client and its peers. A portfolio has no peers: its other owners are co-owners and inventors."""
        if self.is_portfolio:
            return PeerGroup(self.holder.name)
        return peer_group_of(self.landscape, self.client, self.peers)

    @property
    def levels(self) -> range:
        """The levels of the tree that lie under the filtered branch."""
        tree, branch = self.landscape.tree, self.landscape.filters.branch
        first = len(tree.lineage(branch)) + 1
        return range(first, first + levels_under(tree, branch))

    @property
    def level(self) -> int:
        """`depth` if the branch has that level, or else the finest that one chart can show."""
        if self.depth is not None and self.depth in self.levels:
            return self.depth
        return self.levels[usual_level(self.landscape.tree, self.landscape.filters.branch) - 1]

    @cached_property
    def breakdown(self) -> Breakdown:
        """The categories at `level`."""
        return break_down(self.landscape, self.levels.index(self.level) + 1)

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        """The audit's count under each node of the branch, in whole families. It gives none under other filters."""
        landscape = self.landscape
        tree, branch, found = landscape.tree, landscape.filters.branch, landscape.evidence.counts
        if not found or not landscape.counts[ROOT] or landscape.filters != Filters(branch):
            return {}
        values = _rounded(tree, {node: estimate.value for node, estimate in found.items()})
        if NONE in found:  # the landscape has all that are not off-topic, so it is as uncertain as those are
            values[ROOT] += values[NONE]
            total = values[ROOT] + found[OFF_TOPIC].value
            found = found | {ROOT: Estimate(values[ROOT], total - found[OFF_TOPIC].high, total - found[OFF_TOPIC].low)}
        beside = [node for node in BESIDE_THE_TREE if node in found and branch == ROOT]
        return {
            node: Estimate(values[node], min(values[node], found[node].low), max(values[node], found[node].high))
            for node in (branch, *tree.walk(branch), *beside)
        }

    @property
    def is_corrected(self) -> bool:
        """Whether `sizes` are the audit's."""
        return self.corrected and bool(self.estimates)

    @cached_property
    def sizes(self) -> Counter[str]:
        """The families at or under each node: as they were sorted, or as the audit corrects them."""
        if not self.is_corrected:
            return self.landscape.counts
        sizes = {node: int(estimate.value) for node, estimate in self.estimates.items()}
        branch = self.landscape.filters.branch
        return Counter(sizes | dict.fromkeys((ROOT, *self.landscape.tree.lineage(branch)), sizes[branch]))

    @cached_property
    def category_sizes(self) -> dict[str, int]:
        """`sizes` for each category. A general one has what its children leave over."""
        tree, sizes, general = self.landscape.tree, self.sizes, self.breakdown.general
        if tree.takes_several:  # children that share families leave no telling what is over
            return {node: n if node in general - {NONE} else sizes[node] for node, n in self.breakdown.counts.items()}
        return {
            node: sizes[node] - sum(sizes[child] for child in tree.children(node) if node in general)
            for node in self.breakdown.names
        }

    @cached_property
    def areas(self) -> Mapping[str, float]:
        """`sizes` that add up. The audit scales each leaf's share of its families as it scales the leaf."""
        tree, counts, areas = self.landscape.tree, self.landscape.counts, self.landscape.areas
        if not self.is_corrected or not tree.takes_several:
            return self.sizes if self.is_corrected else areas
        scaled: dict[str, float] = {}
        for node in reversed((ROOT, *tree.walk())):
            if children := tree.children(node):
                scaled[node] = areas.get(node, 0) + sum(scaled[child] - areas.get(child, 0) for child in children)
            else:
                scaled[node] = self.sizes[node] * (areas[node] / counts[node] if node in areas else 1)
        return scaled

    @property
    def overlap_note(self) -> str:
        """The caption for any chart of the categories, if they share families."""
        return OVERLAP * self.breakdown.overlaps

    @property
    def size_note(self) -> str:
        """The caption for any chart of `areas`."""
        if self.landscape.tree.takes_several:
            numbers = f"Numbers are whole families{', as the audit corrects them' * self.is_corrected}."
            return f"A family's area is shared equally among its categories. {numbers}"
        return f"Size is the number of families{', as the audit corrects it' * self.is_corrected}."

    @cached_property
    def growth(self) -> dict[str, Growth]:
        """The growth of each category but the remainders. Empty without dates."""
        breakdown, timeline = self.breakdown, self.landscape.timeline
        if not timeline:
            return {}
        earlier, recent = (breakdown.counts_by("year", years).sum() for years in (timeline.earlier, timeline.recent))
        remainders = breakdown.remainders
        nodes = [node for node in breakdown.names if node not in remainders]
        return {node: Growth(int(earlier[node]), int(recent[node])) for node in nodes}

    @property
    def growth_note(self) -> str:
        """The sentences that say which families `growth` leaves out."""
        breakdown = self.breakdown
        left_out = {node for node in breakdown.remainders if breakdown.counts[node]}
        parents = breakdown.general - {NONE}
        names = [f"“{name}”" for node, name in breakdown.names.items() if node in left_out - parents]
        return paragraph(
            names and f"Catch-all categories are left out: {listed(names, 3)}.",
            left_out & parents and "Families that stop at a parent are left out.",
        )

    @cached_property
    def entrants(self) -> list[Entrant]:
        """The owners that are new to the branch. A portfolio has none."""
        timeline = self.landscape.timeline
        return new_entrants(self.landscape, timeline) if timeline and not self.is_portfolio else []

    @property
    def periods(self) -> list[Period]:
        """What changes can be counted over, the most telling first."""
        return periods_of(self.landscape)

    def changes(self, period: Period) -> Changes:
        """What has changed in one of the `periods`."""
        return Changes(self.breakdown, period, has_rivals=not self.is_portfolio)

    @cached_property
    def news(self) -> Changes | None:
        """The changes of the first period that has any worth telling."""
        return next((changes for changes in map(self.changes, self.periods) if changes.is_news), None)

    @property
    def top_owners(self) -> list[str]:
        """The largest owners, and the client wherever it ranks."""
        owners = self.landscape.tally("owners")
        return [owner for rank, owner in enumerate(owners) if rank < MOST_OWNERS or owner == self.peer_group.client]

    @property
    def matrix_choices(self) -> dict[str, tuple[Listed, list[str]]]:
        """The sets of owners or countries that the gap matrix can show, by name."""
        tally, group, wanted = self.landscape.tally, self.peer_group, self.landscape.filters.owners
        passing = [owner for owner in (group.client, *group.peers) if not wanted or owner in wanted]
        choices: dict[str, tuple[Listed, list[str]]] = {
            "Client and peers": ("owners", passing if group.client else []),
            "Largest owners": ("owners", list(tally("owners"))[:MOST_MATRIX_ROWS]),
            "Owners' countries": ("origins", list(tally("origins"))[:MOST_MATRIX_ROWS]),
            "Countries filed in": ("countries", [c for c in tally("countries") if c not in ROUTES][:MOST_MATRIX_ROWS]),
        }
        return {name: choice for name, choice in choices.items() if choice[1]}

    def sparse_cells(self, matrix: pd.DataFrame) -> list[SparseCell]:
        """The sparse cells of a table from `Breakdown.counts_by`."""
        return [] if self.mostly_unsorted else sparse_cells(self.breakdown, matrix)

    @property
    def why_no_standings(self) -> str:
        """Why the client cannot be compared with its peers. Empty if it can."""
        client, peers, wanted = self.peer_group.client, self.peer_group.peers, self.landscape.filters.owners
        if self.mostly_unsorted:
            return MOSTLY_UNSORTED
        if not client or not peers:
            return "It takes a client and at least one peer that own patents here."
        # An owner that the filters hide would seem to own nothing.
        if wanted and not {client, *peers} <= set(wanted):
            return "The owner filter hides the client or some of its peers."
        return ""

    @cached_property
    def standings(self) -> list[Standing]:
        """The client against its peers in every category."""
        group = self.peer_group
        return [] if self.why_no_standings else standings(self.breakdown, group.client, group.peers)

    def with_verdict(self, verdict: Literal["strength", "gap"]) -> list[Standing]:
        """The client's strengths or gaps, with the widest difference from the best peer first."""
        return sorted((s for s in self.standings if s.verdict == verdict), key=lambda s: -abs(s.client - s.best))


def _rounded(tree: Tree, counts: Mapping[str, float]) -> dict[str, int]:
    """Whole numbers; by largest remainder where children add up, so that no parent is smaller than they are."""
    rounded = {node: round(count) for node, count in counts.items()}
    for parent in () if tree.takes_several else tree.parents():
        parts = {child: counts[child] for child in tree.children(parent)}
        floors = {child: int(count) for child, count in parts.items()}
        spare = min(rounded[parent], round(sum(parts.values()))) - sum(floors.values())
        raised = sorted(parts, key=lambda child: floors[child] - parts[child])[: max(0, spare)]
        rounded |= {child: floor + (child in raised) for child, floor in floors.items()}
    return rounded
