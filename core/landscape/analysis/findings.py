"""What a landscape says, in plain sentences. A finding that rests on too few families is left out."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from ...patents.countries import ROUTES, country_name
from ...tree.model import ROOT
from ...wording import counted, listed
from ..timeline import Timeline, span
from ..view import Landscape
from .breakdown import Breakdown, break_down, levels_under
from .competitors import MIN_FAMILIES, Players, players_of, standings
from .trends import Growth, growth_by_category, growth_of, new_entrants

# The fewest families that a share is taken of.
MIN_FOR_SHARE = 20

Topic = Literal["size", "growth", "niche", "leader", "strength", "gap", "trend", "entrants", "origin", "market"]


@dataclass(frozen=True)
class Finding:
    """One sentence, as plain text. `node` is the category that it speaks of."""

    topic: Topic
    sentence: str
    node: str = ROOT


def findings(landscape: Landscape, players: Players | None = None, level: int | None = None) -> dict[Topic, Finding]:
    """At most one finding a topic, the most telling first. By default the players are the brief's."""
    breakdown = break_down(landscape, level)
    if len(breakdown.families) < MIN_FOR_SHARE:
        return {}
    found = (
        *_size(breakdown),
        *_growth(breakdown),
        *_leader(landscape),
        *_position(breakdown, players or players_of(landscape)),
        *_trend(landscape),
        *_countries(landscape),
    )
    return {finding.topic: finding for finding in found}


def _size(breakdown: Breakdown) -> Iterator[Finding]:
    counts = {category: count for category, count in breakdown.counts.items() if count}
    if len(counts) > 1 and (top := _sole_top(counts)) and top not in breakdown.general:
        total = len(breakdown.families)
        share = f"{counts[top] / total:.0%} of {total:,} families"
        yield Finding("size", f"{breakdown.names[top]} is the largest category, with {share}.", top)


def _growth(breakdown: Breakdown) -> Iterator[Finding]:
    landscape = breakdown.landscape
    mover = _mover(breakdown, "growth", rising=True)
    if mover is None:
        # A rising leaf can hide in a level at which nothing grows.
        leaves = break_down(landscape, levels_under(landscape.tree, landscape.filters.branch))
        if niche := _mover(leaves, "niche", rising=True) or _against_the_tide(leaves):
            yield niche
        mover = _mover(breakdown, "growth", rising=False)
    if mover:
        yield mover


def _mover(breakdown: Breakdown, topic: Topic, *, rising: bool) -> Finding | None:
    if not (timeline := breakdown.landscape.timeline):
        return None
    measured = [(node, growth) for node, growth in _growth_of_subjects(breakdown, timeline).items() if not growth.thin]
    measured.sort(key=lambda entry: (entry[1].ratio, entry[1].recent - entry[1].earlier), reverse=rising)
    for rank, (node, growth) in enumerate(measured):
        if growth.clear and (growth.ratio > 1) == rising:
            verb = ("grows" if rising else "shrinks") + " fastest" * (rank == 0 and len(measured) > 1)
            return Finding(topic, f"{breakdown.names[node]} {verb}: {_change(growth, timeline)}.", node)
    return None


def _against_the_tide(breakdown: Breakdown) -> Finding | None:
    """In a shrinking field, a rise too small to be clear by itself can be a clear gain in share."""
    if not (timeline := breakdown.landscape.timeline):
        return None
    field, growth = growth_of(breakdown.families, timeline), _growth_of_subjects(breakdown, timeline)
    rising = [node for node in growth if growth[node].outpaces(field)]
    if field.ratio >= 1 or not rising:
        return None
    node = max(rising, key=lambda node: growth[node].ratio)
    return Finding(
        "niche", f"{breakdown.names[node]} goes against the decline: {_change(growth[node], timeline)}.", node
    )


def _growth_of_subjects(breakdown: Breakdown, timeline: Timeline) -> dict[str, Growth]:
    """What was left at a parent is no technology, so no finding speaks of it."""
    growth = growth_by_category(breakdown, timeline)
    return {category: growth[category] for category in growth if category not in breakdown.general}


def _change(growth: Growth, timeline: Timeline) -> str:
    recent = f"{counted(growth.recent, 'family', 'families')} in {span(timeline.recent)}"
    return f"{recent}, {'up' if growth.ratio > 1 else 'down'} from {growth.earlier:,} in {span(timeline.earlier)}"


def _trend(landscape: Landscape) -> Iterator[Finding]:
    if not (timeline := landscape.timeline):
        return
    growth = growth_of(landscape.under(ROOT), timeline)
    counts = f"{growth.recent:,} in {span(timeline.recent)} against {growth.earlier:,}" if timeline.recent else ""
    if growth.earlier + growth.recent >= MIN_FOR_SHARE and growth.earlier:
        change = f"is {growth.words}" if growth.clear else "shows no clear change"
        yield Finding("trend", f"The number of new families {change}: {counts} in {span(timeline.earlier)}.")
    entrants = new_entrants(landscape, timeline)
    if entrants and (top := entrants[0]).families >= MIN_FAMILIES:
        ahead = len(entrants) > 1 and entrants[1].families < top.families
        first = f"{top.families:,} families since {top.first_year}"
        yield Finding("entrants", f"{top.owner} is {'the largest' if ahead else 'a'} new entrant, with {first}.")


def _leader(landscape: Landscape) -> Iterator[Finding]:
    owners = landscape.tally("owners")
    if len(landscape.filters.owners) != 1 and (top := _sole_top(owners)):
        share = owners[top] / landscape.counts[ROOT]
        yield Finding("leader", f"{top} owns the most: {owners[top]:,} families, or {share:.0%}.")


def _position(breakdown: Breakdown, players: Players) -> Iterator[Finding]:
    client, wanted = players.client, breakdown.landscape.filters.owners
    # An owner that the filters hide would seem to own nothing.
    if not client or not players.peers or (wanted and not {client, *players.peers} <= set(wanted)):
        return
    found = standings(breakdown, client, players.peers)
    if ahead := [standing for standing in found if standing.verdict == "strength" and standing.client > standing.best]:
        top = max(ahead, key=lambda standing: standing.client - standing.best)
        counts = f"{top.client:,} families against {top.best:,} for the nearest"
        yield Finding(
            "strength", f"{client} leads its peers in {breakdown.names[top.category]}: {counts}.", top.category
        )
    if gaps := [standing for standing in found if standing.verdict == "gap"]:
        top = max(gaps, key=lambda standing: standing.peer_mean - standing.client)
        counts = f"{counted(top.client, 'family', 'families')} against {top.best:,} for {top.best_peer.rstrip('.')}"
        yield Finding("gap", f"{client} trails most in {breakdown.names[top.category]}: {counts}.", top.category)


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


def _sole_top(counts: dict[str, int]) -> str | None:
    most = max(counts.values(), default=0)
    top = [name for name, count in counts.items() if count == most]
    return top[0] if len(top) == 1 and most >= MIN_FAMILIES else None
