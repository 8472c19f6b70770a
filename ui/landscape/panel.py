"""The panel beside the chart: one category's scores, findings, patents, mix-ups, trend and owners."""

from itertools import islice
from typing import Any

import streamlit as st

from core.charts.bars import ranking_chart
from core.charts.colourings import Measure, node_score
from core.charts.style import ACCENT, branch_colours
from core.charts.trends import years_chart
from core.domain.filters import having
from core.domain.tree import BESIDE_THE_TREE, NOT_SORTED, ROOT
from core.domain.wording import counted
from core.services.explore import MISSING, Landscape, LandscapeView, findings, mix_ups, unsorted_advice, why_none

from ..explore.marks import Selection, clickable_chart, open_patents
from ..explore.views import counts_switch
from ..patents import patent_list
from ..text import plain
from .chart import PANEL, choose_node, selectable_nodes

HEIGHT = 300
MOST_FINDINGS = 5
MOST_OWNERS = 8
_SCORES_HELP = (
    "**Correct** (precision): of the families put here, the share that belongs. "
    "**Found** (recall): of those that belong here, the share that was put here. **F1** joins the two."
)
_ICONS = {
    "unsorted": "help",
    "size": "donut_large",
    "changes": "update",
    "growth": "show_chart",
    "niche": "trending_up",
    "leader": "trophy",
    "rank": "leaderboard",
    "strength": "star",
    "gap": "search",
    "absence": "block",
    "trend": "timeline",
    "movers": "moving",
    "entrants": "login",
    "origin": "flag",
    "market": "public",
    "position": "grid_view",
    "status": "verified",
    "lapsed": "cancel",
    "live leader": "trophy",
    "expiry": "hourglass_bottom",
    "age": "schedule",
    "partners": "handshake",
    "inventors": "person",
    "citing": "format_quote",
}


def node_panel(view: LandscapeView, node: str, measure: Measure) -> None:
    """Everything about the chosen node."""
    landscape = view.landscape
    _node_picker(landscape, node)
    with st.container(gap="xxsmall"):
        _metrics(view, node, "end to end" if node in BESIDE_THE_TREE else measure)
    st.session_state.setdefault(PANEL, "Findings" if node == landscape.filters.branch else "Patents")
    tabs = {"Findings": _findings, "Patents": _patents, "Mix-ups": _mix_ups, "Trend": _trend, "Owners": _owners}
    if landscape.evidence.source == "people":
        del tabs["Mix-ups"]
    if view.is_portfolio:
        del tabs["Owners"]
    for tab, draw in zip(st.tabs(list(tabs), key=PANEL, on_change="rerun"), tabs.values(), strict=True):
        if tab.open:
            with tab:
                draw(view, node)


def unsorted_note(view: LandscapeView) -> None:
    """What would sort the families that the chart leaves out, and a way to read them."""
    landscape = view.landscape
    if not landscape.unsorted:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if not view.mostly_unsorted:  # in which case the top of the page says it
            st.caption(plain(unsorted_advice(landscape)), width="content")
        if st.button("List the unsorted", type="tertiary", icon=":material/list:"):
            open_patents(landscape, Selection(NOT_SORTED, landscape.families[landscape.families["node"] == ROOT]))


def _node_picker(landscape: Landscape, node: str) -> None:
    tree, key = landscape.tree, f"node-picker-{node}"
    nodes = selectable_nodes(landscape)
    names = {option: tree.path(option) or tree.name(option) for option in nodes}
    bound: dict[str, Any] = {"key": key, "on_change": lambda: choose_node(st.session_state[key])}
    st.selectbox("Category", nodes, nodes.index(node), names.__getitem__, label_visibility="collapsed", **bound)


def _metrics(view: LandscapeView, node: str, measure: Measure) -> None:
    landscape = view.landscape
    found, meaning = node_score(landscape.tree, landscape.evidence.scores, measure, node)
    count, f1, precision, recall = st.columns([6, 6, 5, 5], gap="xsmall")
    count.metric("Families", f"{view.sizes[node]:,}")
    if landscape.evidence.source == "people":
        st.caption(_correction(view, node) or f"{landscape.evidence.headline}.")
        return
    if correction := _correction(view, node):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
            st.caption(correction)
            counts_switch(view)
    if measure == "end to end" and (estimate := landscape.f1.estimated.get(node)):
        f1.metric("F1", f"≈{estimate.f1.value:.2f}")
        answers = f" So far {counted(estimate.checked, 'known answer')} here." * bool(estimate.checked)
        st.caption(f"Estimated, not measured: likely {estimate.f1.range('.2f')}.{answers} {landscape.f1.statement}")
        return
    if found is None:
        f1.metric("F1", "–")
        st.caption(landscape.f1.withheld or f"{meaning}.")
        return
    f1.metric("F1", f"{found.f1.value:.2f}", help=f"{meaning}. 1 is perfect.")
    precision.metric("Correct", f"{found.precision:.0%}")
    recall.metric("Found", f"{found.recall:.0%}")
    scope = " Scores describe the whole run, whatever the filters." * bool(landscape.filters)
    interval = f"F1's 95% interval: {found.f1.range('.2f')}, from {found.support:,} known answers."
    st.caption(interval + scope, help=_SCORES_HELP)


def _correction(view: LandscapeView, node: str) -> str:
    """The model's count beside the true one, where an audit or a full set of labels gives that."""
    landscape = view.landscape
    if true := view.estimates.get(node):
        corrected = f"Corrected by the audit: {true.value:,.0f} families ({true.low:,.0f} to {true.high:,.0f})."
        return corrected + f" As sorted: {landscape.counts[node]:,}." * view.is_corrected
    has_model = landscape.run.summary.trained
    if has_model and node != ROOT and not landscape.filters and landscape.families["by_person"].all():
        by_model = landscape.tree.totals(landscape.whole.model_nodes.tolist())[node]
        return f"Counted from labels. The model alone would count {by_model:,}."
    return ""


def _findings(view: LandscapeView, node: str) -> None:
    found = {} if node in BESIDE_THE_TREE else findings(view.at(node))
    for topic, sentence in islice(found.items(), MOST_FINDINGS):
        with st.container(horizontal=True, wrap=False, gap="xsmall"):
            st.markdown(f":primary[:material/{_ICONS.get(topic, 'lightbulb')}:]", width="content")
            st.markdown(plain(sentence))
    if not found:
        st.caption("These families are too few, or too evenly spread, for a finding.")


def _patents(view: LandscapeView, node: str) -> None:
    patent_list(view.landscape, view.landscape.under(node), f"patents-{node}", HEIGHT)


def _mix_ups(view: LandscapeView, node: str) -> None:
    if view.landscape.evidence.scores is None:
        st.caption("Mix-ups show once there are labels to score the result against.")
    elif found := mix_ups(view.landscape, node):
        rows = [{"Times": times, "Belongs in": right, "Put in": wrong} for times, right, wrong in found]
        widths = dict.fromkeys(("Belongs in", "Put in"), st.column_config.Column(width=150))
        st.dataframe(rows, height=HEIGHT, column_config=widths, alt="The commonest mix-ups")
    else:
        st.caption("None of the families with a known answer here was mixed up.")


def _trend(view: LandscapeView, node: str) -> None:
    landscape, families = view.landscape, view.landscape.under(node)
    if not (timeline := landscape.timeline):
        st.caption(MISSING["dates"])
        return

    def select(year: int) -> Selection:
        return Selection(f"{landscape.tree.name(node)}, {year}", families[families["year"].isin([year])])

    figure = years_chart(families, timeline, _colour(landscape, node), HEIGHT - 50)
    clickable_chart(landscape, figure, "Families by year", "node-trend", select)
    growth = timeline.growth_of(families)
    words = growth.words.capitalize() if growth.is_significant() else "No clear change"
    st.caption(f"**{words}**, {timeline.comparison}. " * (not growth.too_few) + timeline.note)


def _owners(view: LandscapeView, node: str) -> None:
    landscape = view.landscape
    if not (owners := dict(islice(landscape.tally("owners", node).items(), MOST_OWNERS))):
        st.caption(why_none(landscape, "owners"))
        return

    def select(owner: str) -> Selection:
        return Selection(f"{owner}: {landscape.tree.name(node)}", having(landscape.under(node), "owners", [owner]))

    figure = ranking_chart(owners, HEIGHT, view.peer_group.client, colour=_colour(landscape, node))
    clickable_chart(landscape, figure, "The owners with the most families", "node-owners", select)


def _colour(landscape: Landscape, node: str) -> str:
    return ACCENT if node == ROOT else branch_colours(landscape.tree)[node]
