"""What a landscape says, in plain sentences. A finding with too few families is left out."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice
from operator import eq, gt
from typing import TypeVar

import numpy as np

from ..domain.countries import ROUTES, the_country
from ..domain.filters import having
from ..domain.tree import NONE, ROOT
from ..domain.wording import counted, listed, ordinal
from .competitors import MIN_FAMILIES
from .crossing import Crossing
from .portfolio import portfolio_findings
from .status import status_findings
from .timeline import Growth, Timeline, span
from .view import LandscapeView

# The fewest families that a share is taken of.
MIN_FOR_SHARE = 20
# A field is fragmented where the largest owner, and the ten largest, have less than these shares.
FRAGMENTED_BELOW, TOP_TEN_BELOW = 0.05, 0.25

# The topics that come first. The others follow as they were found.
_FIELD_ORDER = (
    "size",
    "changes",
    "growth",
    "niche",
    "leader",
    "strength",
    "gap",
    "absence",
    "status",
    "trend",
    "rank",
    "movers",
    "entrants",
    "origin",
    "market",
)
_PORTFOLIO_ORDER = (
    "status",
    "size",
    "changes",
    "expiry",
    "growth",
    "niche",
    "trend",
    "market",
    "citing",
    "partners",
    "inventors",
)

Finding = tuple[str, str]  # a topic and a sentence
Key = TypeVar("Key")


def findings(view: LandscapeView) -> dict[str, str]:
    """At most one plain-text sentence for each topic, the most important first."""
    landscape, whole = view.landscape, view.landscape.whole
    if view.mostly_unsorted:
        families = f"{whole.unsorted:,} of {counted(len(whole.families), 'family')}"
        return {"unsorted": f"{families} could not be sorted, so no finding can be drawn."}
    if landscape.counts[ROOT] < MIN_FOR_SHARE:
        return {}
    of_owners = (portfolio_findings,) if view.is_portfolio else (_leader, _standing, _absence, _position)
    finders = (_size, _changes, _growth, status_findings, _trend, _countries, *of_owners)
    found = dict(finding for find in finders for finding in find(view))
    first = _PORTFOLIO_ORDER if view.is_portfolio else _FIELD_ORDER
    return {topic: found[topic] for topic in (*first, *found) if topic in found}


def crossing_findings(crossing: Crossing) -> dict[str, str]:
    """What a facet matrix says: its fullest cell, its emptiest, and the one that grows fastest."""
    cells, found = crossing.specific_cells, {}
    if not crossing.reliable or len(crossing.down.families) < MIN_FOR_SHARE or len(cells) < 2:
        return {}
    counts = {cell: crossing.cell_counts[cell] for cell in cells}
    if top := _sole_top(counts):
        found["pair"] = f"The most common pair is {crossing.name(*top)}: {counts[top]:,} families."
    for cell in crossing.sparse[:1]:
        numbers = f"{counted(cell.families, 'family')}, where about {cell.expected:,.0f} were expected"
        found["sparse pair"] = f"{crossing.name(cell.row, cell.category)} is sparse: {numbers}."
    if (timeline := crossing.down.landscape.timeline) and crossing.growth:
        growth = {cell: crossing.growth[cell] for cell in cells}
        if mover := _fastest(growth, {cell: crossing.name(*cell) for cell in cells}, timeline, rising=True):
            found["growing pair"] = mover[1]
    return found


def _size(view: LandscapeView) -> Iterator[Finding]:
    sizes, names = {node: n for node, n in view.category_sizes.items() if n and node != NONE}, view.breakdown.names
    if view.breakdown.overlaps and view.landscape.tree.facet_id in view.landscape.filters.by_facet(view.landscape.tree):
        return  # the categories that were asked for would be the largest
    if (top := _sole_top(sizes)) is None or len(sizes) < 2 or top in view.breakdown.general:
        return
    share = f"{view.category_sizes[top] / view.sizes[ROOT]:.0%} of {view.sizes[ROOT]:,} families"
    # "With" would suggest that the shares add up.
    largest = "the most common category, in" if view.breakdown.overlaps else "the largest category, with"
    sentence = f"{names[top]} is {largest} {share}."
    if view.is_corrected:
        sentence = f"By the audit, {names[top]} is {largest} about {share}."
        second = max((node for node in sizes if node != top), key=sizes.__getitem__)
        if not _is_clearly_larger(view, top, second):
            shares = listed([f"{sizes[node] / view.sizes[ROOT]:.0%}" for node in (top, second)])
            pair = f"{names[top]} and {names[second]} are the largest categories"
            sentence = f"By the audit, {pair}, with about {shares} of {view.sizes[ROOT]:,} families."
    elif view.estimates:
        audited, specific = replace(view, corrected=True), [node for node in names if node != NONE]
        first = max(specific, key=lambda node: (audited.category_sizes[node], node == top))
        total = audited.sizes[ROOT]
        estimate = f"about {audited.category_sizes[first] / max(1, total):.0%}"
        estimate += f" of {total:,}" * (total != view.sizes[ROOT])
        if first == top:
            sentence = f"{names[top]} is the largest category: {share} as sorted, and {estimate} by the audit."
        elif _is_clearly_larger(view, first, top):
            sentence = f"{names[top]} has {share} as sorted, but the audit puts {names[first]} first, at {estimate}."
        else:
            sentence = f"{names[top]} leads as sorted, but by the audit {names[first]} may be as large: {estimate}."
    yield "size", sentence


def _is_clearly_larger(view: LandscapeView, node: str, other: str) -> bool:
    """Whether the audit's intervals for two categories lie apart."""
    return view.estimates[node].low > view.estimates[other].high


def _changes(view: LandscapeView) -> Iterator[Finding]:
    yield from view.news.findings.items() if view.news else ()


def _growth(view: LandscapeView) -> Iterator[Finding]:
    if not (timeline := view.landscape.timeline):
        return
    if mover := _fastest(view.growth, view.breakdown.names, timeline, rising=True):
        yield "growth", mover[1]
        return
    # A leaf can grow although no category at the view's level does.
    leaves = replace(view, depth=view.levels[-1])
    niche = _fastest(leaves.growth, leaves.breakdown.names, timeline, rising=True)
    if niche := niche or _against_the_decline(leaves, timeline):
        leaf, sentence = niche
        category = view.landscape.tree.lineage(leaf)[: view.level][-1]
        yield "niche", f"Within {view.breakdown.names[category]}, " * (category != leaf) + sentence
    if mover := _fastest(view.growth, view.breakdown.names, timeline, rising=False):
        yield "growth", mover[1]


def _fastest(
    growths: Mapping[Key, Growth], names: Mapping[Key, str], timeline: Timeline, *, rising: bool
) -> tuple[Key, str] | None:
    """The category with the largest significant rise or fall, and its sentence."""
    if len(names) == 1:  # the trend of the whole says the same
        return None
    measured = [(node, growth) for node, growth in growths.items() if not growth.too_few]
    measured.sort(key=lambda entry: (entry[1].ratio, entry[1].recent - entry[1].earlier), reverse=rising)
    for rank, (node, growth) in enumerate(measured):
        if growth.is_significant(len(measured)) and (growth.ratio > 1) == rising:
            verb = ("grows" if rising else "shrinks") + " fastest" * (rank == 0 and len(measured) > 1)
            return node, f"{names[node]} {verb}: {_change(growth, timeline)}."
    return None


def _against_the_decline(view: LandscapeView, timeline: Timeline) -> tuple[str, str] | None:
    """In a shrinking field, the rising category that gains a significant share, and its sentence."""
    field, growth = timeline.growth_of(view.breakdown.families), view.growth
    rising = [node for node in growth if growth[node].outpaces(field)]
    if not field.is_significant() or field.ratio >= 1 or not rising:
        return None
    node = max(rising, key=lambda node: growth[node].ratio)
    return node, f"{view.breakdown.names[node]} goes against the decline: {_change(growth[node], timeline)}."


def _change(growth: Growth, timeline: Timeline) -> str:
    recent = f"{counted(growth.recent, 'family')} in {span(timeline.recent)}"
    return f"{recent}, {'up' if growth.ratio > 1 else 'down'} from {growth.earlier:,} in {span(timeline.earlier)}"


def _trend(view: LandscapeView) -> Iterator[Finding]:
    if not (timeline := view.landscape.timeline):
        return
    growth, entrants = timeline.growth_of(view.breakdown.families), view.entrants
    counts = f"{growth.recent:,} in {span(timeline.recent)} against {growth.earlier:,}" if timeline.recent else ""
    if growth.earlier + growth.recent >= MIN_FOR_SHARE and growth.earlier:
        change = f"is {growth.words}" if growth.is_significant() else "shows no clear change"
        yield "trend", f"The number of new families {change}: {counts} in {span(timeline.earlier)}."
    if entrants and (top := entrants[0]).families >= MIN_FAMILIES:
        ahead = len(entrants) > 1 and entrants[1].families < top.families
        first = f"{top.families:,} families since {top.first_year}"
        yield "entrants", f"{top.owner} is {'the largest' if ahead else 'a'} new entrant, with {first}."


def _leader(view: LandscapeView) -> Iterator[Finding]:
    landscape, owners = view.landscape, view.landscape.tally("owners")
    most, client = max(owners.values(), default=0), view.peer_group.client
    leaders = [owner for owner, count in owners.items() if count == most >= MIN_FAMILIES]
    if fragmented := _fragmented(view):
        ahead_of_all = f", and {listed(leaders)} {'lead' if leaders[1:] else 'leads'} with {most:,}"
        yield "leader", f"The field is fragmented: {fragmented}{ahead_of_all * (len(leaders) in (1, 2))}."
    elif len(landscape.filters.owners) != 1 and len(leaders) in (1, 2):
        verb, each = ("own", " each") if leaders[1:] else ("owns", "")
        share = most / landscape.counts[ROOT]
        yield "leader", f"{listed(leaders)} {verb} the most: {most:,} families{each}, or {share:.0%}."
    if client in owners and not landscape.filters.owners and (client not in leaders or leaders[2:]):
        ahead, level = (sum(test(count, owners[client]) for count in owners.values()) for test in (gt, eq))
        rank = f"{'joint ' * (level > 1)}{ordinal(ahead + 1)} of {len(owners):,} owners"
        yield "rank", f"{client} ranks {rank}, with {counted(owners[client], 'family')}."


def _fragmented(view: LandscapeView) -> str:
    """The ten largest owners' share, if even the first has little. Families without a known owner prove nothing."""
    families, owners = view.landscape.under(ROOT), view.landscape.tally("owners")
    owned = view.landscape.known("owners")
    if view.landscape.filters.owners or not owners or max(owners.values()) >= FRAGMENTED_BELOW * owned:
        return ""
    share = len(having(families, "owners", list(owners)[:10])) / owned
    known = " with a known owner" * (owned < len(families))
    return f"{share:.0%} of the families{known} belong to the top ten owners" * (share < TOP_TEN_BELOW)


def _standing(view: LandscapeView) -> Iterator[Finding]:
    client, names = view.peer_group.client, view.breakdown.names
    if (strengths := view.with_verdict("strength")) and (top := strengths[0]).client > top.best:
        counts = f"{top.client:,} families against {top.best:,} for the nearest"
        yield "strength", f"{client} leads its peers in {names[top.category]}: {counts}."
    for top in view.with_verdict("gap")[:1]:
        own = counted(top.client, "family") if top.client else "no family,"
        counts = f"{own} against {top.best:,} for {top.best_peer.rstrip('.')}"
        yield "gap", f"{client} has its widest gap in {names[top.category]}: {counts}."


def _absence(view: LandscapeView) -> Iterator[Finding]:
    """The client's widest gaps are against its peers, so they miss what all of them have left to others."""
    counts, names = view.breakdown.counts, view.breakdown.names
    untouched = [it.category for it in view.standings if not (it.client or it.best or it.general)]
    if nodes := sorted((node for node in untouched if counts[node] >= MIN_FOR_SHARE), key=lambda node: -counts[node]):
        where = listed([f"{names[node]} ({counts[node]:,} by others)" for node in nodes[:2]], last="or")
        yield "absence", f"Neither {view.peer_group.client} nor its peers have a family in {where}."


def _position(view: LandscapeView) -> Iterator[Finding]:
    breakdown = view.breakdown
    owners = [owner for owner, count in view.landscape.tally("owners").items() if count >= MIN_FAMILIES]
    table = breakdown.counts_by("owners", owners).drop(columns=NONE, errors="ignore")
    counts = table.to_numpy()
    fullest = zip(*np.nonzero(counts == counts.max(initial=1)), strict=True)
    positions = {(table.index[row], table.columns[at]): int(counts[row, at]) for row, at in islice(fullest, 2)}
    if len(breakdown.names) > 1 and (top := _sole_top(positions)):
        owner, node = top
        if owner in view.top_owners and node not in breakdown.general:
            families = f"{positions[top]:,} of the {breakdown.counts[node]:,} families in {breakdown.names[node]}"
            yield "position", f"{owner} has the largest holding in one category: {families}."


def _countries(view: LandscapeView) -> Iterator[Finding]:
    landscape, families, filters = view.landscape, view.breakdown.families, view.landscape.filters
    origins = landscape.tally("origins")
    known = landscape.known("origins")
    is_asked = not (filters.origins or view.is_portfolio)
    if is_asked and len(origins) > 1 and known >= max(MIN_FOR_SHARE, len(families) / 2) and (top := _sole_top(origins)):
        share = f"{origins[top] / known:.0%} of the families" + " whose origin is known" * (known < len(families))
        yield "origin", f"The largest origin is {the_country(top)}, with {share}."
    places = landscape.tally("countries")
    markets = [code for code, count in places.items() if count >= MIN_FAMILIES and code not in ROUTES]
    # A third country is named only where it is also third on the chart, which shows the routes too.
    main = markets[:2] + [code for code in markets[2:3] if code in islice(places, 3)]
    if not filters.countries and len(main) > 1:
        named = listed([f"{the_country(code)} ({places[code]:,}{' families' * (code == main[0])})" for code in main])
        yield "market", f"The main countries of filing are {named}."


def _sole_top(counts: Mapping[Key, int]) -> Key | None:
    """The key with the highest count, unless it is tied or too small."""
    most = max(counts.values(), default=0)
    top = [name for name, count in counts.items() if count == most]
    return top[0] if len(top) == 1 and most >= MIN_FAMILIES else None
