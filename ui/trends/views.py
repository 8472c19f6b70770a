"""The views of the Trends page."""

import streamlit as st

from core.analysis.breakdown import Breakdown
from core.analysis.competitors import NO_OWNERS
from core.analysis.timeline import Timeline
from core.analysis.trends import MIN_FOR_ENTRANT, MIN_FOR_GROWTH, NO_GROWTH, filings_by_year
from core.analysis.view import LandscapeView
from core.charts.bars import ranking_chart
from core.charts.trends import filings_chart, size_growth_chart
from core.domain.filters import having
from core.domain.wording import counted, listed

from ..explore.marks import Marked, marked_chart
from ..explore.views import CHART_HEIGHT
from ..text import plain

MOST_ENTRANTS = 12


def filings_view(breakdown: Breakdown, timeline: Timeline) -> None:
    """Families by year and category."""

    def behind(year: int, category: str) -> Marked:
        families = breakdown.under(category)
        note = timeline.note if year in timeline.incomplete else ""
        return Marked(f"{breakdown.names[category]}, {year}", families[families["year"].isin([year])], note)

    figure = filings_chart(breakdown, filings_by_year(breakdown, timeline), timeline, CHART_HEIGHT)
    marked_chart(breakdown.landscape, figure, "Families by year and category", "filings", behind)
    undated = int(breakdown.families["year"].isna().sum())
    left_out = f" Not drawn: {counted(undated, 'family', 'families')} without a date." * bool(undated)
    st.caption(f"{timeline.note}{left_out} Click a bar for its patents.")


def growth_view(view: LandscapeView, timeline: Timeline) -> None:
    """Each category's size against its growth."""
    if not timeline.recent:
        st.info(f"{NO_GROWTH} {timeline.note}")
        return
    breakdown, growth = view.breakdown, view.growth
    thin = [breakdown.names[category] for category in growth if growth[category].thin]
    if len(thin) == len(growth):
        st.info(f"No category has the {MIN_FOR_GROWTH} families that it takes to compare {timeline.comparison}.")
        return
    marked_chart(
        breakdown.landscape,
        size_growth_chart(breakdown, growth, timeline, CHART_HEIGHT),
        "The categories by size and growth",
        "size-growth",
        lambda category: Marked(breakdown.names[category], breakdown.under(category)),
    )
    left_out = f" Too few families to judge: {listed(thin)}." * bool(thin)
    left_out += " Families that stop at a parent are left out." * bool(breakdown.general)
    st.caption(plain(f"Growth uses complete years only. {timeline.note}{left_out} Click a bubble for its patents."))


def entrants_view(view: LandscapeView, timeline: Timeline) -> None:
    """The owners that are new to the field."""
    landscape, breakdown = view.landscape, view.breakdown
    if not landscape.whole.tally("owners") or not timeline.recent:
        st.info(NO_OWNERS if timeline.recent else "Telling who is new takes at least two complete years.")
        return
    rule = f"entered since {timeline.entry_year} with {MIN_FOR_ENTRANT} or more families"
    if not (entrants := view.entrants):
        st.info(f"No owner has {rule}.")
        return
    shown = {entrant.owner: entrant for entrant in entrants[:MOST_ENTRANTS]}
    figure = ranking_chart(
        {owner: entrant.families for owner, entrant in shown.items()},
        min(CHART_HEIGHT, 40 + 48 * len(shown)),
        client=view.players.client,
        name_of=lambda owner: f"{owner} (since {shown[owner].first_year})",
    )
    marked_chart(
        landscape,
        figure,
        "The largest new entrants",
        "entrants",
        lambda owner: Marked(owner, having(breakdown.families, "owners", [owner])),
    )
    st.caption(
        f"{counted(len(entrants), 'owner has', 'owners have')} {rule}, by {timeline.basis}. "
        "A renamed company, or a spelling that is not yet merged, also looks new. Click a bar for its patents."
    )
