"""The tabs of the Trends page."""

import streamlit as st

from core.charts.bars import ranking_chart
from core.charts.trends import filings_chart, size_growth_chart
from core.domain.filters import having
from core.domain.wording import counted, listed, paragraph
from core.services.explore import MIN_FOR_ENTRANT, MIN_FOR_GROWTH, MISSING, LandscapeView, Timeline

from .explore.marks import Selection, clickable_chart
from .explore.views import CHART_HEIGHT, headline
from .text import plain

MOST_ENTRANTS = 12


def filings_tab(view: LandscapeView, timeline: Timeline) -> None:
    """Families by year and category."""
    headline(view, "trend")
    breakdown = view.breakdown

    def select(year: int, category: str) -> Selection:
        families = breakdown.under(category)
        note = timeline.note if year in timeline.incomplete else ""
        return Selection(f"{breakdown.names[category]}, {year}", families[families["year"].isin([year])], note)

    figure = filings_chart(view, timeline, CHART_HEIGHT)
    clickable_chart(breakdown.landscape, figure, "Families by year and category", "filings", select)
    undated = int(breakdown.families["year"].isna().sum())
    left_out = f" Not drawn: {counted(undated, 'family')} without a date." * bool(undated)
    click = f"{view.overlap_note} Click a point" if breakdown.overlaps else "Click a bar"
    st.caption(f"{timeline.note}{left_out} {click} for its patents.")


def growth_tab(view: LandscapeView, timeline: Timeline) -> None:
    """Each category's size against its growth."""
    headline(view, "growth", "niche")
    if not timeline.recent:
        st.info(f"{MISSING['years']} {timeline.note}")
        return
    breakdown, growth = view.breakdown, view.growth
    too_few = [breakdown.names[category] for category in growth if growth[category].too_few]
    if len(too_few) == len(growth):
        st.info(f"No category has the {MIN_FOR_GROWTH} families that it takes to compare {timeline.comparison}.")
        return

    def select(category: str) -> Selection:
        return Selection(breakdown.names[category], breakdown.under(category))

    figure = size_growth_chart(view, timeline, CHART_HEIGHT)
    clickable_chart(view.landscape, figure, "The categories by size and growth", "size-growth", select)
    notes = paragraph(timeline.note, too_few and f"Too few families to judge: {listed(too_few)}.", view.growth_note)
    st.caption(plain(f"Growth uses complete years only. {notes} Click a bubble for its patents."))


def entrants_tab(view: LandscapeView, timeline: Timeline) -> None:
    """The owners that are new to the field."""
    headline(view, "entrants")
    landscape, breakdown = view.landscape, view.breakdown
    if not landscape.whole.tally("owners") or not timeline.recent:
        st.info(MISSING["owners"] if timeline.recent else "Telling who is new takes at least two complete years.")
        return
    rule = f"entered since {timeline.entry_year} with {MIN_FOR_ENTRANT} or more families"
    if not (entrants := view.entrants):
        st.info(f"No owner has {rule}.")
        return

    def select(owner: str) -> Selection:
        return Selection(owner, having(breakdown.families, "owners", [owner]))

    counts = {entrant.owner: entrant.families for entrant in entrants[:MOST_ENTRANTS]}
    since = {entrant.owner: f"since {entrant.first_year}" for entrant in entrants}
    figure = ranking_chart(counts, min(CHART_HEIGHT, 40 + 48 * len(counts)), view.peer_group.client, notes=since)
    clickable_chart(landscape, figure, "The largest new entrants", "entrants", select)
    st.caption(
        f"{counted(len(entrants), 'owner has', 'owners have')} {rule}, by {timeline.basis}. "
        "A renamed owner, or a spelling that is not yet merged, also looks new. Click a bar for its patents."
    )
