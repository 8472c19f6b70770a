"""Makes the standard views of a landscape, or says why one cannot be made."""

from collections.abc import Mapping
from itertools import islice

import pandas as pd

from ..charts.style import ACCENT, CLIENT, GREY, branch_colours
from ..evaluation.scores import MIN_SUPPORT
from ..landscape.analysis import competitors, trends
from ..landscape.analysis.breakdown import MOST_CATEGORIES, Breakdown
from ..landscape.analysis.competitors import Players
from ..landscape.analysis.findings import Finding, Topic
from ..landscape.timeline import span
from ..patents.countries import ROUTES, country_name
from ..wording import counted, listed
from .view import VIEW_NAMES, Kind, View

MOST_ROWS = 12
MOST_YEARS = 30
MOST_REMARKS = 4
SHARED = "A family with several owners counts for each."
KEY_MEASURES = {
    "cited": "Times cited",
    "cited_for_age": "Cited for its age",
    "family_size": "Family size",
    "offices": "Offices",
}


def gather_views(
    breakdown: Breakdown, players: Players, findings: Mapping[Topic, Finding]
) -> tuple[dict[Kind, View], dict[str, str]]:
    """The views that have their data; and the names of the others, each with the reason."""
    maker = _Maker(breakdown, players, findings)
    made = {kind: getattr(maker, kind)() for kind in VIEW_NAMES}
    return (
        {kind: view for kind, view in made.items() if isinstance(view, View)},
        {VIEW_NAMES[kind]: reason for kind, reason in made.items() if isinstance(reason, str)},
    )


def shown_categories(breakdown: Breakdown, findings: Mapping[Topic, Finding]) -> list[str]:
    """As many as a chart can show, in the tree's order: those that a finding names, and then the largest."""
    named, counts = {finding.node for finding in findings.values()}, breakdown.counts
    kept = sorted(counts, key=lambda node: (node not in named, -counts[node]))[:MOST_CATEGORIES]
    return [node for node in counts if node in kept]


class _Maker:
    """Has a method for each `Kind`, which gives the view, or the reason why there is none."""

    def __init__(self, breakdown: Breakdown, players: Players, findings: Mapping[Topic, Finding]) -> None:
        self.breakdown, self.players, self.findings = breakdown, players, findings
        self.landscape, self.names, self.counts = breakdown.landscape, breakdown.names, breakdown.counts
        self.timeline = self.landscape.timeline
        self.shown = shown_categories(breakdown, findings)
        hidden = len(self.names) - len(self.shown)
        self.cut = f"Not shown: {counted(hidden, 'small category', 'smaller categories')}. " * bool(hidden)
        colours = branch_colours(self.landscape.tree, self.breakdown.general)
        self.colours = {self.names[node]: colours[node] for node in self.shown}

    def sizes(self) -> View:
        nodes = sorted(self.shown, key=lambda node: -self.counts[node])
        table = pd.DataFrame({"Families": [self.counts[node] for node in nodes]}, [self.names[n] for n in nodes])
        caveat = f"{self.cut}Each family counts once, in its main category."
        if not self.breakdown.families["by_person"].all():
            caveat += " The model's mistakes move some families between categories."
        corrected = {} if self.landscape.filters else self.landscape.evidence.counts
        estimates = [
            f"{self.names[node]}: {count.value:,.0f} ({count.low:,.0f} to {count.high:,.0f})"
            for node in nodes
            if (count := corrected.get(node)) and not self._is_remainder(node)
        ]
        remarks = {"Corrected by the audit, with 95% intervals": estimates} if estimates else {}
        return View(self._says("size"), "Patent families by category", table, caveat, self.colours, remarks)

    def trends(self) -> View | str:
        if not (timeline := self.timeline) or self.breakdown.families["year"].isna().all():
            return trends.NO_DATES
        filings = trends.filings_by_year(self.breakdown, timeline).tail(MOST_YEARS)
        table = filings[self.shown].rename(columns=self.names)
        if self.cut:
            table[f"{len(self.names) - len(self.shown):,} other categories"] = filings.sum(axis=1) - table.sum(axis=1)
        caveat = timeline.note
        if unseen := len(self.breakdown.families) - int(filings.sum().sum()):
            caveat += f" Not shown: {counted(unseen, 'family', 'families')}, undated or from before {table.index[0]}."
        colours = {name: self.colours.get(name, GREY) for name in table.columns}
        return View(self._says("trend"), "New patent families by year and category", table, caveat, colours)

    def growth(self) -> View | str:
        if not (timeline := self.timeline) or not timeline.recent:
            return trends.NO_GROWTH if timeline else trends.NO_DATES
        growth = trends.growth_by_category(self.breakdown, timeline)
        shown = [node for node in self.shown if node not in self.breakdown.general]
        rows = {
            self.names[node]: (self.counts[node], growth[node].ratio - 1)
            for node in shown
            if not growth[node].thin and growth[node].earlier
        }
        if len(rows) < 2:
            return "Fewer than two categories have enough families in those years to measure growth."
        new = [self.names[node] for node in shown if not growth[node].thin and not growth[node].earlier]
        thin = [self.names[node] for node in shown if growth[node].thin]
        caveat = (
            f"{self.cut}Growth is by {timeline.basis}, without incomplete years. In a small category it can be chance."
        )
        caveat += f" Too few families to measure: {listed(thin, 3)}." * bool(thin)
        rising = any(found.clear and found.ratio > 1 for found in growth.values())
        return View(
            self._says("growth") if rising else "None of these categories shows clear growth",
            f"Size against growth in new families, {timeline.comparison}",
            pd.DataFrame(rows.values(), list(rows), ["Families", "Growth"]),
            caveat,
            self.colours,
            _filled({f"New, with no family in {span(timeline.earlier)}": new}),
        )

    def owners(self) -> View | str:
        if not (owners := self._top_owners()):
            return competitors.NO_OWNERS
        tally, timeline, remarks = self.landscape.tally("owners"), self.timeline, {}
        if timeline and timeline.recent:
            remarks[f"New entrants since {timeline.entry_year}"] = [
                f"{entrant.owner}: {entrant.families:,} families, the first in {entrant.first_year}"
                for entrant in trends.new_entrants(self.landscape, timeline)
            ]
        return View(
            self._says("leader"),
            f"Patent families of the largest owners, out of {len(tally):,}",
            pd.DataFrame({"Families": [tally[owner] for owner in owners]}, owners),
            f"{SHARED} Owners are as the data names them, after any merges; later sales of patents may not show.",
            {owner: CLIENT if owner == self.players.client else ACCENT for owner in owners},
            _filled(remarks),
        )

    def matrix(self) -> View | str:
        if not (owners := self._top_owners()):
            return competitors.NO_OWNERS
        if len(self.shown) < 2:
            return "It takes at least two categories."
        matrix = competitors.count_matrix(self.breakdown, "owners", owners)
        table = matrix[self.shown].rename(columns=self.names)
        leads = [cell for cell in competitors.sparse_cells(self.breakdown, matrix) if cell.category in self.shown]
        positions, headline = self.breakdown.families.explode("owners").value_counts(["owners", "category"]), ""
        ((owner, node), most), *rivals = zip(positions.index[:2].tolist(), positions.tolist(), strict=False)
        alone = most >= competitors.MIN_FAMILIES and all(count < most for _, count in rivals)
        if alone and owner in owners and node in self.shown:
            headline = f"{owner} has the largest position: {most:,} families in {self.names[node]}"
        key = "Marked cells are sparse: at most a quarter of what filing like the field would give. " * bool(leads)
        caveat = f"{self.cut}{SHARED} {key}{competitors.NOT_FREEDOM_TO_OPERATE}"
        return View(headline, "Patent families by owner and category", table, caveat, self.colours, leads=leads)

    def peers(self) -> View | str:
        client, peers, wanted = self.players.client, self.players.peers, self.landscape.filters.owners
        if not client or not peers:
            return "No client is named, or it or its peers own no patent here."
        if wanted and not {client, *peers} <= set(wanted):
            return "The owner filter hides the client or a peer."
        standings = competitors.standings(self.breakdown, client, peers)
        if not (found := [s for s in standings if s.category in self.shown and (s.client or s.best)]):
            return "Neither the client nor a peer owns any of these families."
        rows = {self.names[s.category]: (s.client, round(s.peer_mean, 1), s.best) for s in found}
        remarks = {
            heading: [
                f"{self.names[s.category]}: {s.client:,} against {s.best:,} for {s.best_peer}"
                for s in sorted(found, key=lambda s: -abs(s.client - s.peer_mean))
                if s.verdict == verdict
            ]
            for heading, verdict in (("Strengths", "strength"), ("Gaps", "gap"))
        }
        columns = {client: CLIENT, "Mean of the peers": GREY, "Largest peer": "#5b6b68"}
        return View(
            self._says("strength") or self._says("gap"),
            f"Patent families of {client} and {counted(len(peers), 'peer')}",
            pd.DataFrame(rows.values(), list(rows), list(columns)),
            f"{self.cut}A strength is where no peer has more, and a gap is under half of the peers' mean. "
            f"Counts say nothing of the patents' worth. Peers: {'; '.join(peers)}",
            columns,
            _filled(remarks),
        )

    def origins(self) -> View | str:
        if not (tally := self.landscape.tally("origins")):
            return competitors.NO_ORIGINS
        unknown = int((self.breakdown.families["origins"].map(len) == 0).sum())
        caveat = "A family with owners in several countries counts for each."
        caveat += f" The owner's country is unknown for {counted(unknown, 'family', 'families')}." * bool(unknown)
        return _countries(self._says("origin"), "Patent families by the owner's country", tally, caveat)

    def markets(self) -> View | str:
        if len(tally := self.landscape.tally("countries")) < 2:
            return "The data names only one country of filing." if tally else competitors.NO_COUNTRIES
        caveat = "A family counts for each place where it was filed. Filed does not mean granted or in force."
        caveat += " Grey bars are routes, such as EP and WO, and not countries." * any(c in ROUTES for c in tally)
        return _countries(self._says("market"), "Patent families by country or route of filing", tally, caveat)

    def key(self) -> View | str:
        if (found := competitors.key_patents(self.landscape, 10)).empty:
            return competitors.NO_KEY_PATENTS
        measures = {name: title for name, title in KEY_MEASURES.items() if name in found}
        table = pd.DataFrame({"Title": found["title"], "Owner": found["owners"].map("; ".join), "Year": found["year"]})
        table = table.join(found[list(measures)].round(1).rename(columns=measures)).set_axis(found["id"].tolist())
        ranked_by = (
            "citations against other families of the same year"
            if "cited_for_age" in found
            else "the reach of the family"
        )
        caveat = "Citations and the reach of a family are signs of interest, not a valuation."
        return View("", f"Ranked by {ranked_by}", table, caveat)

    def quality(self) -> View | str:
        evidence = self.landscape.evidence
        scores = evidence.scores.nodes if evidence.scores else {}
        nodes = [node for node in self.shown if not self._is_remainder(node)]
        scored = {self.names[n]: scores[n] for n in nodes if n in scores and scores[n].support >= MIN_SUPPORT}
        if not scored:
            return f"No category has {MIN_SUPPORT} checked families."
        rows = {name: (s.f1.value, s.f1.low, s.f1.high, s.support) for name, s in scored.items()}
        table = pd.DataFrame(rows.values(), list(rows), ["F1", "Low", "High", "Checked"])
        table, headline = table.sort_values("F1", ascending=False, kind="stable"), ""
        if (best := f"{table['F1'].iloc[0]:.2f}") != (worst := f"{table['F1'].iloc[-1]:.2f}"):
            headline = f"F1 runs from {best} for {table.index[0]} to {worst} for {table.index[-1]}"
        caveat = f"{self.cut}{evidence.statement} F1 balances families missed against families wrongly included."
        caveat += " The filters do not change the scores." * bool(self.landscape.filters)
        thin = [self.names[node] for node in nodes if self.names[node] not in scored]
        caveat += f" Too few checked to score: {listed(thin, 3)}." * bool(thin)
        return View(headline, "F1 by category, with its 95% interval", table, caveat, self.colours)

    def _is_remainder(self, node: str) -> bool:
        """Whether a category holds only what went no deeper than a parent, whose figures then do not apply."""
        return any(below in self.names for below in self.landscape.tree.walk(node))

    def _says(self, topic: Topic) -> str:
        return self.findings[topic].sentence.removesuffix(".") if topic in self.findings else ""

    def _top_owners(self) -> list[str]:
        """The largest, and the client in the last place if it is not among them."""
        tally, client = self.landscape.tally("owners"), self.players.client
        top = list(islice(tally, MOST_ROWS))
        return [*top[:-1], client] if client in tally and client not in top else top


def _countries(headline: str, measure: str, tally: Mapping[str, int], caveat: str) -> View:
    codes = list(islice(tally, MOST_ROWS))
    table = pd.DataFrame({"Families": [tally[code] for code in codes]}, [*map(country_name, codes)])
    caveat = f"The largest {len(codes)} of {len(tally)}. " * (len(tally) > len(codes)) + caveat
    return View(headline, measure, table, caveat, {country_name(c): GREY if c in ROUTES else ACCENT for c in codes})


def _filled(remarks: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """The lists that have entries, each cut to what fits beside a chart."""
    return {
        heading: lines[:MOST_REMARKS] + [f"and {len(lines) - MOST_REMARKS:,} more"] * (len(lines) > MOST_REMARKS)
        for heading, lines in remarks.items()
        if lines
    }
