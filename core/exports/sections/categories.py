"""The sections on the categories: their sizes, years, growth and scores."""

import pandas as pd

from ...analysis.competitors import MIN_FAMILIES
from ...analysis.missing import MISSING
from ...analysis.timeline import span
from ...domain.tree import NONE
from ...domain.wording import counted, listed, paragraph
from ...evaluation.scores import MIN_SUPPORT
from .section import Section, Source, cut_remarks

MOST_YEARS = 30


def sizes(source: Source) -> Section:
    """The families in each category, with the audit's estimates."""
    view, sizes, counts = source.view, source.view.category_sizes, source.breakdown.counts
    nodes = sorted(sizes, key=lambda node: (node == NONE, -sizes[node]))
    table = pd.DataFrame({"Families": [sizes[node] for node in nodes]}, [source.names[node] for node in nodes])
    notes = {
        source.names[node]: f"{found.low:,.0f} to {found.high:,.0f}; {counts[node]:,} as sorted"
        if view.is_corrected
        else f"audit: {found.value:,.0f}, from {found.low:,.0f} to {found.high:,.0f}"
        for node, found in view.estimates.items()
        if node in sizes and node not in source.breakdown.general
    }
    measure = "Patent families by category"
    caveat = view.overlap_note or "Each family counts once, in its main category."
    if notes:
        measure += ", as the audit corrects them" if view.is_corrected else ", as sorted"
        caveat += " The audit corrects for the model's mistakes. Its ranges are 95% intervals."
    elif not source.breakdown.families["by_person"].all():
        caveat += " Mistakes in the sorting move some families between categories."
    return Section(source.headline("size"), measure, table, caveat, source.colours, notes=notes, keys=nodes)


def trends(source: Source) -> Section | str:
    """New families by year and category."""
    if not (timeline := source.timeline) or source.breakdown.families["year"].isna().all():
        return MISSING["dates"]
    counts = source.breakdown.counts_by("year", timeline.years[-MOST_YEARS:])
    counts, undated = source.without_unknown(counts, "year", "dates")
    table, caveat = counts.rename(columns=source.names), f"{timeline.note} {source.view.overlap_note}".strip() + undated
    if unseen := len(source.breakdown.families) - sum(source.breakdown.totals_by("year", table.index)):
        caveat += f" Not shown: {counted(unseen, 'family')}, undated or from before {table.index[0]}."
    headline = source.headline("trend") or _peak(source, table)
    return Section(headline, "New patent families by year and category", table, caveat, source.colours)


def _peak(source: Source, table: pd.DataFrame) -> str:
    """The most families that any category had in a year, unless that is tied or small."""
    general = [source.names[node] for node in source.breakdown.general]
    counts = table.drop(columns=table.columns.intersection(general)).unstack()
    if (
        source.view.mostly_unsorted
        or counts.empty
        or (most := counts.max()) < MIN_FAMILIES
        or (counts == most).sum() > 1
    ):
        return ""
    name, year = counts.index[int(counts.to_numpy().argmax())]
    return f"{name} had the busiest year of any category: {most:,} new families in {year}"


def growth(source: Source) -> Section | str:
    """Each category's size against its growth."""
    if not (timeline := source.timeline) or not timeline.recent:
        return MISSING["years" if timeline else "dates"]
    counts, growth = source.breakdown.counts, source.view.growth
    measured = {node: found for node, found in growth.items() if not found.too_few}
    rows = {source.names[node]: (counts[node], found.ratio - 1) for node, found in measured.items() if found.earlier}
    if len(rows) < 2:
        return "Fewer than two categories have enough families in those years to measure growth."
    new = [source.names[node] for node, found in measured.items() if not found.earlier]
    too_few = [source.names[node] for node in growth if node not in measured]
    caveat = f"Growth is by {timeline.basis}, without incomplete years. In a small category it can be chance."
    caveat += f" Too few families in those years to measure: {listed(too_few, 3)}." * bool(too_few)
    measure = f"Size against growth in new families, {timeline.comparison}"
    table = pd.DataFrame(rows.values(), list(rows), ["Families", "Growth"])
    remarks = cut_remarks({f"New, with no family in {span(timeline.earlier)}": new})
    headline = source.headline("growth")
    if niche := source.findings.get("niche"):  # it is about a category that the chart does not show
        remarks["At a finer level"] = [niche]
    if not headline and not source.view.mostly_unsorted:
        years = f"from {span(timeline.earlier)} to {span(timeline.recent)}"
        chance = f"{'but' if (table['Growth'] > 0).any() else 'and'} each change is small enough to be chance"
        headline = f"{_risen(table['Growth'], len(growth))} {years}, {chance}"
    return Section(headline, measure, table, paragraph(caveat, source.view.growth_note), source.colours, remarks)


def _risen(growth: "pd.Series[float]", categories: int) -> str:
    rising, total = int((growth > 0).sum()), len(growth)
    grew = "shown " * (total < categories) + "grew"
    if rising == total:
        return f"Both categories {grew}" if total == 2 else f"All {total:,} categories {grew}"
    return f"{rising:,} of the {total:,} categories {grew}" if rising else f"No category {grew}"


def scores(source: Source) -> Section | str:
    """Each category's measured F1."""
    evidence = source.landscape.evidence
    scores = evidence.scores.nodes if evidence.scores else {}
    nodes = [node for node in source.names if node not in source.breakdown.general]
    scored = [node for node in nodes if node in scores and scores[node].support >= MIN_SUPPORT]
    if not scored:
        return f"No category has {MIN_SUPPORT} known answers."
    scored.sort(key=lambda node: -scores[node].f1.value)
    rows = {source.names[n]: (scores[n].f1.value, scores[n].f1.low, scores[n].f1.high) for n in scored}
    table, headline = pd.DataFrame(rows.values(), list(rows), ["F1", "Low", "High"]), ""
    if (best := f"{table['F1'].iloc[0]:.2f}") != (worst := f"{table['F1'].iloc[-1]:.2f}"):
        headline = f"F1 runs from {best} for {table.index[0]} to {worst} for {table.index[-1]}"
    caveat = f"{evidence.statement} F1 balances families missed against families wrongly included."
    caveat += " The filters do not change the scores." * bool(source.landscape.filters)
    too_few = [source.names[node] for node in nodes if node not in scored]
    caveat += f" Too few answers to score: {listed(too_few, 3)}." * bool(too_few)
    notes = {source.names[node]: f"{scores[node].support:,} answers" for node in scored}
    measure = "F1 by category, from the known answers alone, with its 95% interval"
    return Section(headline, measure, table, caveat, source.colours, notes=notes, keys=scored)
