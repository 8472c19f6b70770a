"""The sections on owners and countries."""

from collections.abc import Mapping
from itertools import islice

import pandas as pd

from ...analysis import competitors
from ...analysis.missing import MISSING, unowned_note
from ...charts.style import ACCENT, CLIENT, GREY, MUTED
from ...domain.countries import ROUTES, country_name
from ...domain.wording import counted
from .section import MOST_ROWS, Section, Source, cut_remarks

SHARED = "A family with several owners counts for each."
SPARSE = "Marked cells are sparse: at most a quarter of what filing like the field would give. "
LONGEST_IN_LEGEND = 20  # letters. More would push the legend beside the chart


def owners(source: Source) -> Section | str:
    """The largest owners, and the new entrants."""
    if not (owners := source.view.top_owners):
        return MISSING["owners"]
    tally, remarks = source.landscape.tally("owners"), {}
    if source.timeline:
        remarks[f"New since {source.timeline.entry_year}, with {competitors.MIN_FOR_ENTRANT} or more families"] = [
            f"{entrant.owner}: {entrant.families:,} families, the first in {entrant.first_year}"
            for entrant in source.view.entrants
        ]
    measure = f"Patent families of the largest owners, out of {len(tally):,}"
    table = pd.DataFrame({"Families": [tally[owner] for owner in owners]}, owners)
    caveat = f"{SHARED} Owners are as the data names them, after any merges; later sales of patents may not show."
    caveat = f"{caveat} {unowned_note(source.landscape)}".strip()
    colours = {owner: CLIENT if owner == source.view.peer_group.client else ACCENT for owner in owners}
    headline = "; ".join(filter(None, map(source.headline, ("leader", "rank"))))
    return Section(headline, measure, table, caveat, colours, cut_remarks(remarks), keys=owners)


def matrix(source: Source) -> Section | str:
    """The largest owners against the categories."""
    if not (owners := source.view.top_owners):
        return MISSING["owners"]
    if len(source.names) < 2:
        return "It takes at least two categories."
    counts = source.breakdown.counts_by("owners", owners)
    matrix, unowned = source.without_unknown(counts, "owners", "owners")
    table = matrix.rename(columns=source.names)
    sparse = [cell for cell in source.view.sparse_cells(counts) if cell.category in matrix]
    key = SPARSE * bool(sparse)
    shared = "A family counts for each of its owners and categories." if source.breakdown.overlaps else SHARED
    caveat = f"{shared} {key}{competitors.NOT_FREEDOM_TO_OPERATE}{unowned}"
    measure = "Patent families by owner and category"
    headline = source.headline("position") or _busiest(source, matrix)
    return Section(headline, measure, table, caveat, source.colours, sparse=sparse)


def _busiest(source: Source, matrix: pd.DataFrame) -> str:
    """The category in which the most of these owners have families, unless that is tied."""
    present = (matrix.drop(columns=list(source.breakdown.general), errors="ignore") > 0).sum()
    if source.view.mostly_unsorted or (present == present.max()).sum() != 1 or present.max() < 2:
        return ""
    owners = f"{present.max()} of these {len(matrix)} owners"
    return f"{source.names[str(present.idxmax())]} is the most contested category: {owners} have families in it"


def peers(source: Source) -> Section | str:
    """The client against its peers."""
    view, client, peers = source.view, source.view.peer_group.client, source.view.peer_group.peers
    if view.why_no_standings:
        return view.why_no_standings
    if not any(s.client or s.best for s in view.standings):
        return "Neither the client nor a peer owns any of these families."
    strengths, gaps = view.with_verdict("strength"), view.with_verdict("gap")
    ordered = [*strengths, *gaps, *(s for s in view.standings if not s.verdict and (s.client or s.best))]
    rows = {source.names[s.category]: (s.client, round(s.peer_mean, 1), s.best) for s in ordered}
    remarks = {
        f"{heading}: {len(found):,}": [f"{source.names[s.category]}: {s.words}" for s in found]
        for heading, found in (("Strengths", strengths), ("Gaps", gaps))
    }
    counts = source.breakdown.counts
    absent = [s.category for s in view.standings if not (s.client or s.best or s.general) and counts[s.category]]
    remarks["Left to other owners"] = [
        f"{source.names[node]}: {counted(counts[node], 'family')}"
        for node in sorted(absent, key=lambda node: -counts[node])
    ]
    own = client if len(client) <= LONGEST_IN_LEGEND else "Own families"
    columns = {own: CLIENT, "Mean of the peers": GREY, "Largest peer": MUTED}
    measure = f"Patent families of {client} and {counted(len(peers), 'peer')}"
    table = pd.DataFrame(rows.values(), list(rows), list(columns))
    caveat = "A strength is where no peer has more, and a gap is under half of the peers' mean. "
    caveat += f"Counts say nothing of the patents' worth. Peers: {'; '.join(peers)}"
    verdicts = {source.names[s.category]: s.verdict for s in ordered if s.verdict}
    headline = source.headline("strength", "gap", "absence")
    return Section(headline, measure, table, caveat, columns, cut_remarks(remarks), verdicts)


def origins(source: Source) -> Section | str:
    """Where the owners are from."""
    if not (tally := source.landscape.tally("origins")):
        return MISSING["origins"]
    unknown = len(source.breakdown.families) - source.landscape.known("origins")
    if 2 * unknown > len(source.breakdown.families):
        return f"The owner's country is unknown for {unknown:,} of {len(source.breakdown.families):,} families."
    caveat = "A family with owners in several countries counts for each."
    caveat += f" The owner's country is unknown for {counted(unknown, 'family')}." * bool(unknown)
    return _countries(source.headline("origin"), "Patent families by the owner's country", tally, caveat)


def markets(source: Source) -> Section | str:
    """Where the families are filed."""
    if len(tally := source.landscape.tally("countries")) < 2:
        return "The data names only one country of filing." if tally else MISSING["countries"]
    caveat = "A family counts for each filing place that the data lists. Filed does not mean granted or in force."
    unknown = len(source.breakdown.families) - source.landscape.known("countries")
    caveat += f" That place is unknown for {counted(unknown, 'family')}." * bool(unknown)
    caveat += " Grey bars are routes, such as EP and WO, and not countries." * any(c in ROUTES for c in tally)
    return _countries(source.headline("market"), "Patent families by country or route of filing", tally, caveat)


def _countries(headline: str, measure: str, tally: Mapping[str, int], caveat: str) -> Section:
    codes = list(islice(tally, MOST_ROWS))
    table = pd.DataFrame({"Families": [tally[code] for code in codes]}, [*map(country_name, codes)])
    caveat = f"The largest {len(codes)} of {len(tally)}. " * (len(tally) > len(codes)) + caveat
    colours = {country_name(code): GREY if code in ROUTES else ACCENT for code in codes}
    return Section(headline, measure, table, caveat, colours, keys=codes)
