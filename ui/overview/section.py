"""The overview's totals, gaps, owners, years, countries and legal status."""

from collections.abc import Callable

import streamlit as st

from core.charts.style import ACCENT
from core.charts.trends import years_chart
from core.domain.countries import country_name
from core.domain.filters import year_span
from core.domain.wording import listed, paragraph
from core.services.overview import Aspect, Overview, overview_of
from core.services.projects import Project

from .. import state
from ..navigation import link_to
from ..text import plain
from .bars import MOST_BARS, bars_of, clickable_bars, opener_of
from .codes import codes_card

_RANKINGS: dict[Aspect, tuple[str, Callable[[str], str]]] = {
    "owners": ("Owners", str),
    "countries": ("Filed in", country_name),
    "origins": ("Owners' countries", country_name),
    "statuses": ("Legal status", str.capitalize),
}


def overview_section(project: Project) -> None:
    """Everything that can be counted without a tree. The page must end with `show_open_dialog`."""
    if not (patents := state.patents(project)):
        st.info("Add patents first. Their owners, years, countries and codes are then shown here.")
        return
    overview = overview_of(state.prepared_corpus(project))
    timeline = overview.timeline(list(patents.values()))
    with st.container(horizontal=True):
        st.metric("Families", f"{len(overview.records):,}")
        st.metric("Patents", f"{len(patents):,}")
        if owners := overview.tally("owners"):
            st.metric("Owners", f"{len(owners):,}")
        if timeline:
            st.metric("Years", year_span(timeline.years[0], timeline.years[-1]))
    _gaps(overview)
    st.caption("Every bar counts families. Click one to list them.")
    # Without text, the codes are all that says what the patents are about.
    codes_place = st.container() if overview.is_textless else None
    present = [aspect for aspect in _RANKINGS if overview.tally(aspect)]
    for first in range(0, len(present), 2):
        for column, aspect in zip(st.columns(2), present[first : first + 2], strict=False):
            with column:
                _ranking(overview, aspect)
    if timeline:
        with st.card("Families by year"):
            chart = years_chart(overview.years, timeline, ACCENT, 220)
            clickable_bars(chart, "Families by year", opener_of(overview, "years"))
    if overview.tally("subclasses"):
        with codes_place or st.container():
            codes_card(project, overview)


def _gaps(overview: Overview) -> None:
    total = len(overview.records)
    absent = [name for name, count in overview.lacking.items() if count == total]
    partial = [f"{name} for {count:,}" for name, count in overview.lacking.items() if count < total]
    sentences = [
        f"The data has no {listed(absent, len(absent), 'or')}." if absent else "",
        f"Of the {total:,} families, there is no {listed(partial, len(partial))}." if partial else "",
    ]
    if overview.lacking:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f":material/info: {plain(paragraph(*sentences))}", width="content")
            link_to("data", "Health of the data", section="Health")


def _ranking(overview: Overview, aspect: Aspect) -> None:
    heading, name_of = _RANKINGS[aspect]
    tally = overview.tally(aspect)
    with st.card(heading):
        clickable_bars(bars_of(tally, name_of), heading, opener_of(overview, aspect, name_of))
        if len(tally) > MOST_BARS:
            st.caption(f"The largest {MOST_BARS} of {len(tally):,}.")
