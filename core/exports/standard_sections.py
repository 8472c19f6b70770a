"""Makes the standard sections of a report, or says why one cannot be made."""

from collections.abc import Mapping
from itertools import islice

import pandas as pd

from ..analysis import competitors, trends
from ..analysis.findings import Finding, Topic
from ..analysis.timeline import span
from ..analysis.view import LandscapeView
from ..charts.style import ACCENT, CLIENT, GREY, branch_colours
from ..domain.countries import ROUTES, country_name
from ..domain.tree import ROOT
from ..domain.wording import counted, listed
from ..evaluation.scores import MIN_SUPPORT
from .section import SECTION_NAMES, Kind, Section

MOST_ROWS = 12
MOST_YEARS = 30
MOST_REMARKS = 3
SHARED = "A family with several owners counts for each."
KEY_MEASURES = {
    "cited": "Times cited",
    "cited_for_age": "Cited for its age",
    "family_size": "Family size",
    "offices": "Offices",
}


def gather_sections(
    view: LandscapeView, findings: Mapping[Topic, Finding]
) -> tuple[dict[Kind, Section], dict[str, str]]:
    """The sections that have their data; and the names of the others, each with the reason."""
    if not view.landscape.counts[ROOT]:
        return {}, {"Charts": "No family was placed in the tree."}
    maker = _Maker(view, findings)
    made = {kind: getattr(maker, kind)() for kind in SECTION_NAMES}
    return (
        {kind: section for kind, section in made.items() if isinstance(section, Section)},
        {SECTION_NAMES[kind]: reason for kind, reason in made.items() if isinstance(reason, str)},
    )


class _Maker:
    """Has a method for each `Kind`, which gives the section, or the reason why there is none."""

    def __init__(self, view: LandscapeView, findings: Mapping[Topic, Finding]) -> None:
        self.view, self.findings = view, findings
        self.landscape, self.breakdown, self.names = view.landscape, view.breakdown, view.breakdown.names
        self.timeline = self.landscape.timeline
        colours = branch_colours(self.landscape.tree, self.breakdown.general)
        self.colours = {name: colours[node] for node, name in self.names.items()}

    def sizes(self) -> Section:
        view, sizes, counts = self.view, self.view.category_sizes, self.breakdown.counts
        nodes = sorted(sizes, key=lambda node: -sizes[node])
        table = pd.DataFrame({"Families": [sizes[node] for node in nodes]}, [self.names[node] for node in nodes])
        notes = {
            self.names[node]: f"{found.low:,.0f} to {found.high:,.0f}; {counts[node]:,} as sorted"
            if view.is_corrected
            else f"audit: {found.value:,.0f}, from {found.low:,.0f} to {found.high:,.0f}"
            for node, found in view.estimates.items()
            if node in sizes and node not in self.breakdown.general
        }
        measure = "Patent families by category"
        caveat = "Each family counts once, in its main category."
        if notes:
            measure += ", as the audit corrects them" if view.is_corrected else ", as sorted"
            caveat += " The audit corrects for the model's mistakes. Its ranges are 95% intervals."
        elif not self.breakdown.families["by_person"].all():
            caveat += " The model's mistakes move some families between categories."
        return Section(self._says("size"), measure, table, caveat, self.colours, notes=notes)

    def trends(self) -> Section | str:
        if not (timeline := self.timeline) or self.breakdown.families["year"].isna().all():
            return trends.NO_DATES
        table = trends.filings_by_year(self.breakdown, timeline).tail(MOST_YEARS).rename(columns=self.names)
        caveat = timeline.note
        if unseen := len(self.breakdown.families) - int(table.sum().sum()):
            caveat += f" Not shown: {counted(unseen, 'family', 'families')}, undated or from before {table.index[0]}."
        return Section(self._says("trend"), "New patent families by year and category", table, caveat, self.colours)

    def growth(self) -> Section | str:
        if not (timeline := self.timeline) or not timeline.recent:
            return trends.NO_GROWTH if timeline else trends.NO_DATES
        counts, growth = self.breakdown.counts, self.view.growth
        measured = {node: found for node, found in growth.items() if not found.thin}
        rows = {self.names[node]: (counts[node], found.ratio - 1) for node, found in measured.items() if found.earlier}
        if len(rows) < 2:
            return "Fewer than two categories have enough families in those years to measure growth."
        new = [self.names[node] for node, found in measured.items() if not found.earlier]
        thin = [self.names[node] for node in growth if node not in measured]
        caveat = f"Growth is by {timeline.basis}, without incomplete years. In a small category it can be chance."
        caveat += f" Too few families to measure: {listed(thin, 3)}." * bool(thin)
        return Section(
            self._says("growth") or self._says("niche"),
            f"Size against growth in new families, {timeline.comparison}",
            pd.DataFrame(rows.values(), list(rows), ["Families", "Growth"]),
            caveat,
            self.colours,
            _filled({f"New, with no family in {span(timeline.earlier)}": new}),
        )

    def owners(self) -> Section | str:
        if not (owners := self.view.top_owners):
            return competitors.NO_OWNERS
        tally, remarks = self.landscape.tally("owners"), {}
        if self.timeline:
            remarks[f"New entrants since {self.timeline.entry_year}"] = [
                f"{entrant.owner}: {entrant.families:,} families, the first in {entrant.first_year}"
                for entrant in self.view.entrants
            ]
        return Section(
            self._says("leader"),
            f"Patent families of the largest owners, out of {len(tally):,}",
            pd.DataFrame({"Families": [tally[owner] for owner in owners]}, owners),
            f"{SHARED} Owners are as the data names them, after any merges; later sales of patents may not show.",
            {owner: CLIENT if owner == self.view.players.client else ACCENT for owner in owners},
            _filled(remarks),
        )

    def matrix(self) -> Section | str:
        if not (owners := self.view.top_owners):
            return competitors.NO_OWNERS
        if len(self.names) < 2:
            return "It takes at least two categories."
        matrix = competitors.count_matrix(self.breakdown, "owners", owners)
        table, leads = matrix.rename(columns=self.names), self.view.leads(matrix)
        key = "Marked cells are sparse: at most a quarter of what filing like the field would give. " * bool(leads)
        caveat = f"{SHARED} {key}{competitors.NOT_FREEDOM_TO_OPERATE}"
        measure = "Patent families by owner and category"
        return Section(self._says("position"), measure, table, caveat, self.colours, leads=leads)

    def peers(self) -> Section | str:
        view, client, peers = self.view, self.view.players.client, self.view.players.peers
        if view.why_no_standings:
            return view.why_no_standings
        if not any(s.client or s.best for s in view.standings):
            return "Neither the client nor a peer owns any of these families."
        ordered = [*view.strengths, *view.gaps, *(s for s in view.standings if not s.verdict)]
        rows = {self.names[s.category]: (s.client, round(s.peer_mean, 1), s.best) for s in ordered}
        remarks = {
            f"{heading}: {len(found):,}": [f"{self.names[s.category]}: {s.words}" for s in found]
            for heading, found in (("Strengths", view.strengths), ("Gaps", view.gaps))
        }
        columns = {client: CLIENT, "Mean of the peers": GREY, "Largest peer": "#5b6b68"}
        return Section(
            self._says("strength") or self._says("gap"),
            f"Patent families of {client} and {counted(len(peers), 'peer')}",
            pd.DataFrame(rows.values(), list(rows), list(columns)),
            "A strength is where no peer has more, and a gap is under half of the peers' mean. "
            f"Counts say nothing of the patents' worth. Peers: {'; '.join(peers)}",
            columns,
            _filled(remarks),
            {self.names[s.category]: s.verdict for s in ordered if s.verdict},
        )

    def origins(self) -> Section | str:
        if not (tally := self.landscape.tally("origins")):
            return competitors.NO_ORIGINS
        unknown = int((self.breakdown.families["origins"].map(len) == 0).sum())
        caveat = "A family with owners in several countries counts for each."
        caveat += f" The owner's country is unknown for {counted(unknown, 'family', 'families')}." * bool(unknown)
        return _countries(self._says("origin"), "Patent families by the owner's country", tally, caveat)

    def markets(self) -> Section | str:
        if len(tally := self.landscape.tally("countries")) < 2:
            return "The data names only one country of filing." if tally else competitors.NO_COUNTRIES
        caveat = "A family counts for each place where it was filed. Filed does not mean granted or in force."
        caveat += " Grey bars are routes, such as EP and WO, and not countries." * any(c in ROUTES for c in tally)
        return _countries(self._says("market"), "Patent families by country or route of filing", tally, caveat)

    def key(self) -> Section | str:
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
        return Section("", f"Ranked by {ranked_by}", table, caveat)

    def quality(self) -> Section | str:
        evidence = self.landscape.evidence
        scores = evidence.scores.nodes if evidence.scores else {}
        nodes = [node for node in self.names if node not in self.breakdown.general]
        scored = {self.names[n]: scores[n] for n in nodes if n in scores and scores[n].support >= MIN_SUPPORT}
        if not scored:
            return f"No category has {MIN_SUPPORT} checked families."
        rows = {name: (s.f1.value, s.f1.low, s.f1.high) for name, s in scored.items()}
        table = pd.DataFrame(rows.values(), list(rows), ["F1", "Low", "High"])
        table, headline = table.sort_values("F1", ascending=False, kind="stable"), ""
        if (best := f"{table['F1'].iloc[0]:.2f}") != (worst := f"{table['F1'].iloc[-1]:.2f}"):
            headline = f"F1 runs from {best} for {table.index[0]} to {worst} for {table.index[-1]}"
        caveat = f"{evidence.statement} F1 balances families missed against families wrongly included."
        caveat += " The filters do not change the scores." * bool(self.landscape.filters)
        thin = [self.names[node] for node in nodes if self.names[node] not in scored]
        caveat += f" Too few checked to score: {listed(thin, 3)}." * bool(thin)
        notes = {name: f"{score.support:,} checked" for name, score in scored.items()}
        return Section(headline, "F1 by category, with its 95% interval", table, caveat, self.colours, notes=notes)

    def _says(self, topic: Topic) -> str:
        return self.findings[topic].sentence.removesuffix(".") if topic in self.findings else ""


def _countries(headline: str, measure: str, tally: Mapping[str, int], caveat: str) -> Section:
    codes = list(islice(tally, MOST_ROWS))
    table = pd.DataFrame({"Families": [tally[code] for code in codes]}, [*map(country_name, codes)])
    caveat = f"The largest {len(codes)} of {len(tally)}. " * (len(tally) > len(codes)) + caveat
    return Section(headline, measure, table, caveat, {country_name(c): GREY if c in ROUTES else ACCENT for c in codes})


def _filled(remarks: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """The lists that have entries, each cut to what fits beside a chart."""
    return {
        heading: lines[:MOST_REMARKS] + [f"and {len(lines) - MOST_REMARKS:,} more"] * (len(lines) > MOST_REMARKS)
        for heading, lines in remarks.items()
        if lines
    }
