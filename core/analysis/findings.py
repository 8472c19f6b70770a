"""What a landscape says, in plain sentences. A finding that rests on too few families is left out."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

from ..domain.countries import ROUTES, country_name
from ..domain.tree import ROOT
from ..domain.wording import counted, listed
from .competitors import MIN_FAMILIES
from .landscape import Landscape
from .timeline import Timeline, span
from .trends import Growth, growth_of
from .view import LandscapeView

# The fewest families that a share is taken of.
MIN_FOR_SHARE = 20

Topic = Literal[
    "unsorted",
    "size",
    "growth",
    "niche",
    "leader",
    "strength",
    "gap",
    "trend",
    "entrants",
    "origin",
    "market",
    "position",
]
Key = TypeVar("Key")


@dataclass(frozen=True)
class Finding:
    """One sentence, as plain text. `node` is the category that it speaks of."""

    topic: Topic
    sentence: str
    node: str = ROOT


def findings(view: LandscapeView) -> dict[Topic, Finding]:
    """At most one finding a topic, the most telling first."""
    landscape, whole = view.landscape, view.landscape.whole
    if view.mostly_unsorted:
        families = f"{whole.unsorted:,} of {counted(len(whole.families), 'family', 'families')}"
        return {"unsorted": Finding("unsorted", f"{families} could not be sorted, so no finding can be drawn.")}
    if landscape.counts[ROOT] < MIN_FOR_SHARE:
        return {}
    found = (
        *_size(view),
        *_growth(view),
        *_leader(landscape),
        *_standing(view),
        *_trend(view),
        *_countries(landscape),
        *_position(view),
    )
    return {finding.topic: finding for finding in found}


def _size(view: LandscapeView) -> Iterator[Finding]:
    top, names = _largest_category(view), view.breakdown.names
    if top is None:
        return
    share = f"{view.category_sizes[top] / view.sizes[ROOT]:.0%} of {view.sizes[ROOT]:,} families"
    sentence = f"{names[top]} is the largest category, with {share}."
    if view.is_corrected:
        sentence = f"By the audit, {names[top]} is the largest category, with about {share}."
    elif view.estimates:
        audited = replace(view, corrected=True)
        first = max(audited.category_sizes, key=lambda node: (audited.category_sizes[node], node == top))
        estimate = f"about {audited.category_sizes[first] / max(1, audited.sizes[ROOT]):.0%}"
        if first == top:
            sentence = f"{names[top]} is the largest category: {share} as sorted, and {estimate} by the audit."
        else:
            sentence = f"{names[top]} has {share} as sorted, but the audit puts {names[first]} first, at {estimate}."
    yield Finding("size", sentence, top)


def _largest_category(view: LandscapeView) -> str | None:
    sizes = {category: size for category, size in view.category_sizes.items() if size}
    top = _sole_top(sizes)
    return top if len(sizes) > 1 and top not in view.breakdown.general else None


def _growth(view: LandscapeView) -> Iterator[Finding]:
    if not (timeline := view.landscape.timeline):
        return
    if mover := _mover(view, timeline, rising=True):
        yield mover
        return
    # A rising leaf can hide in a level at which nothing grows.
    leaves = replace(view, depth=view.levels[-1])
    if niche := _mover(leaves, timeline, rising=True) or _against_the_decline(leaves, timeline):
        category = view.landscape.tree.lineage(niche.node)[: view.level][-1]
        within = f"Within {view.breakdown.names[category]}, " * (category != niche.node)
        yield Finding("niche", within + niche.sentence, niche.node)
    if mover := _mover(view, timeline, rising=False):
        yield mover


def _mover(view: LandscapeView, timeline: Timeline, *, rising: bool) -> Finding | None:
    measured = [(node, growth) for node, growth in view.growth.items() if not growth.thin]
    measured.sort(key=lambda entry: (entry[1].ratio, entry[1].recent - entry[1].earlier), reverse=rising)
    for rank, (node, growth) in enumerate(measured):
        if growth.clear_among(len(measured)) and (growth.ratio > 1) == rising:
            verb = ("grows" if rising else "shrinks") + " fastest" * (rank == 0 and len(measured) > 1)
            return Finding("growth", f"{view.breakdown.names[node]} {verb}: {_change(growth, timeline)}.", node)
    return None


def _against_the_decline(view: LandscapeView, timeline: Timeline) -> Finding | None:
    """In a field that clearly shrinks, a rise too small to be clear by itself can be a clear gain in share."""
    field, growth = growth_of(view.breakdown.families, timeline), view.growth
    rising = [node for node in growth if growth[node].outpaces(field)]
    if not field.clear or field.ratio >= 1 or not rising:
        return None
    node = max(rising, key=lambda node: growth[node].ratio)
    sentence = f"{view.breakdown.names[node]} goes against the decline: {_change(growth[node], timeline)}."
    return Finding("niche", sentence, node)


def _change(growth: Growth, timeline: Timeline) -> str:
    recent = f"{counted(growth.recent, 'family', 'families')} in {span(timeline.recent)}"
    return f"{recent}, {'up' if growth.ratio > 1 else 'down'} from {growth.earlier:,} in {span(timeline.earlier)}"


def _trend(view: LandscapeView) -> Iterator[Finding]:
    if not (timeline := view.landscape.timeline):
        return
    growth, entrants = growth_of(view.breakdown.families, timeline), view.entrants
    counts = f"{growth.recent:,} in {span(timeline.recent)} against {growth.earlier:,}" if timeline.recent else ""
    if growth.earlier + growth.recent >= MIN_FOR_SHARE and growth.earlier:
        change = f"is {growth.words}" if growth.clear else "shows no clear change"
        yield Finding("trend", f"The number of new families {change}: {counts} in {span(timeline.earlier)}.")
    if entrants and (top := entrants[0]).families >= MIN_FAMILIES:
        ahead = len(entrants) > 1 and entrants[1].families < top.families
        first = f"{top.families:,} families since {top.first_year}"
        yield Finding("entrants", f"{top.owner} is {'the largest' if ahead else 'a'} new entrant, with {first}.")


def _leader(landscape: Landscape) -> Iterator[Finding]:
    owners = landscape.tally("owners")
    if len(landscape.filters.owners) != 1 and (top := _sole_top(owners)):
        share = owners[top] / landscape.counts[ROOT]
        yield Finding("leader", f"{top} owns the most: {owners[top]:,} families, or {share:.0%}.")


def _standing(view: LandscapeView) -> Iterator[Finding]:
    client, names = view.players.client, view.breakdown.names
    if view.strengths and (top := view.strengths[0]).client > top.best:
        counts = f"{top.client:,} families against {top.best:,} for the nearest"
        yield Finding("strength", f"{client} leads its peers in {names[top.category]}: {counts}.", top.category)
    for top in view.gaps[:1]:
        counts = f"{counted(top.client, 'family', 'families')} against {top.best:,} for {top.best_peer.rstrip('.')}"
        yield Finding("gap", f"{client} has its widest gap in {names[top.category]}: {counts}.", top.category)


def _position(view: LandscapeView) -> Iterator[Finding]:
    breakdown = view.breakdown
    pairs = breakdown.families[["owners", "category"]].explode("owners").value_counts().head(2)
    positions = dict(zip(pairs.index.tolist(), pairs.tolist(), strict=True))
    if len(breakdown.names) > 1 and (top := _sole_top(positions)):
        owner, node = top
        if owner in view.top_owners and node not in breakdown.general:
            families = f"{positions[top]:,} families in {breakdown.names[node]}"
            yield Finding("position", f"{owner} has the most in any one category: {families}.", node)


def _countries(landscape: Landscape) -> Iterator[Finding]:
    families, filters = landscape.under(ROOT), landscape.filters
    origins = landscape.tally("origins")
    known = int(families["origins"].map(bool).sum())
    if not filters.origins and len(origins) > 1 and known >= MIN_FOR_SHARE and (top := _sole_top(origins)):
        share = f"{origins[top] / known:.0%} of the families" + " whose origin is known" * (known < len(families))
        yield Finding("origin", f"{country_name(top)} is the largest origin, with {share}.")
    markets = {code: count for code, count in landscape.tally("countries").items() if code not in ROUTES}
    top_three = [f"{country_name(code)} ({count:,})" for code, count in markets.items() if count >= MIN_FAMILIES][:3]
    if not filters.countries and len(top_three) > 1:
        yield Finding("market", f"The countries with the most families filed are {listed(top_three)}.")


def _sole_top(counts: Mapping[Key, int]) -> Key | None:
    most = max(counts.values(), default=0)
    top = [name for name, count in counts.items() if count == most]
    return top[0] if len(top) == 1 and most >= MIN_FAMILIES else None
