"""The panel beside the chart: one node's scores, patents, confusions, trend and owners."""

import pandas as pd
import streamlit as st

from core.analysis.breakdown import confusions, families_by_year, top_owners
from core.analysis.competitors import NO_OWNERS
from core.analysis.findings import findings
from core.analysis.landscape import Landscape
from core.analysis.trends import NO_DATES, growth_of
from core.analysis.view import LandscapeView
from core.charts.bars import ranking_chart
from core.charts.colourings import Measure, node_score, why_unscored
from core.charts.style import ACCENT, branch_colours
from core.charts.trends import years_chart
from core.domain.filters import having
from core.domain.tree import NOT_SORTED, OFF_TOPIC, ROOT
from core.evaluation.scores import MIN_SUPPORT

from ..explore.findings import show_finding
from ..explore.marks import Marked, marked_chart, open_patents
from ..explore.views import counts_switch
from ..patents.details import patent_list
from ..text import plain
from .chart import PANEL, choose_node, nodes_on_offer

HEIGHT = 300
MOST_FINDINGS = 5


def node_panel(view: LandscapeView, node: str, measure: Measure) -> None:
    """Everything about the chosen node."""
    landscape = view.landscape
    _node_picker(landscape, node)
    with st.container(gap="xxsmall"):
        _figures(view, node, "end to end" if node == OFF_TOPIC else measure)
    families = landscape.under(node)
    st.session_state.setdefault(PANEL, "Findings" if node == landscape.filters.branch else "Patents")
    found, patents, mix_ups, trend, owners = st.tabs(
        ["Findings", "Patents", "Mix-ups", "Trend", "Owners"], key=PANEL, on_change="rerun"
    )
    if found.open:
        with found:
            _findings(view, node)
    if patents.open:
        with patents:
            patent_list(landscape, families, f"patents-{node}", HEIGHT)
    if mix_ups.open:
        with mix_ups:
            _confusions(landscape, node)
    if trend.open:
        with trend:
            _trend(landscape, node, families)
    if owners.open:
        with owners:
            _owners(view, node, families)


def unsorted_note(view: LandscapeView) -> None:
    """What would sort the families that the chart leaves out, and a way to read them."""
    landscape = view.landscape
    if not landscape.unsorted:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if not view.mostly_unsorted:  # or the top of the page has said it
            st.caption(plain(landscape.unsorted_advice), width="content")
        if st.button("List the unsorted", type="tertiary", icon=":material/list:"):
            open_patents(landscape, Marked(NOT_SORTED, landscape.families[landscape.families["node"] == ROOT]))


def _node_picker(landscape: Landscape, node: str) -> None:
    tree, key = landscape.tree, f"node-picker-{node}"
    nodes = nodes_on_offer(landscape)
    st.selectbox(
        "Category",
        nodes,
        nodes.index(node),
        lambda option: tree.path(option) or tree.name(option),
        key=key,
        on_change=lambda: choose_node(st.session_state[key]),
        label_visibility="collapsed",
    )


def _figures(view: LandscapeView, node: str, measure: Measure) -> None:
    landscape = view.landscape
    scores = landscape.evidence.scores
    found, meaning = node_score(landscape.tree, scores, measure, node) if scores else (None, "")
    count, f1, precision, recall = st.columns([6, 5, 6, 5], gap="xsmall")
    count.metric("Families", f"{view.sizes[node]:,}")
    if correction := _correction(view, node):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
            st.caption(correction)
            counts_switch(view)
    if found is None or found.support < MIN_SUPPORT:
        f1.metric("F1", "–")
        st.caption(f"{why_unscored(scores, measure, node, found)}.")
        return
    f1.metric("F1", f"{found.f1.value:.2f}", help=f"{meaning}. 1 is perfect.")
    precision.metric("Precision", f"{found.precision:.0%}", help="Of the families put here, the share that belongs.")
    recall.metric("Recall", f"{found.recall:.0%}", help="Of the families that belong here, the share that was found.")
    scope = " Scores describe the whole run, whatever the filters." * bool(landscape.filters)
    st.caption(f"F1's 95% interval: {found.f1.low:.2f} to {found.f1.high:.2f}, from {found.support:,} checked.{scope}")


def _correction(view: LandscapeView, node: str) -> str:
    """How the model's count stands against the truth, as far as an audit or a full set of labels tells."""
    landscape = view.landscape
    if true := view.estimates.get(node):
        corrected = f"Corrected by the audit: {true.value:,.0f} families ({true.low:,.0f} to {true.high:,.0f})."
        return corrected + f" As sorted: {landscape.counts[node]:,}." * view.is_corrected
    if node != ROOT and not landscape.filters and landscape.families["by_person"].all():
        by_model = landscape.tree.totals(landscape.families["model_node"].tolist())[node]
        return f"Counted from labels. The model alone would count {by_model:,}."
    return ""


def _findings(view: LandscapeView, node: str) -> None:
    found = {} if node == OFF_TOPIC else findings(view.at(node))
    for finding in list(found.values())[:MOST_FINDINGS]:
        show_finding(finding)
    if not found:
        st.caption("These families are too few, or too evenly spread, for a finding.")


def _confusions(landscape: Landscape, node: str) -> None:
    tree, scores = landscape.tree, landscape.evidence.scores
    if scores is None:
        st.caption("Mix-ups show once there are labels to check the result against.")
    elif found := confusions(scores, tree, node):
        rows = [
            {
                "Times": entry.count,
                "Belongs in": tree.name(entry.belongs),
                "Put in": NOT_SORTED if entry.predicted == ROOT else tree.name(entry.predicted),
            }
            for entry in found
        ]
        widths = {"Belongs in": st.column_config.Column(width=150), "Put in": st.column_config.Column(width=150)}
        st.dataframe(rows, height=HEIGHT, column_config=widths, alt="The commonest mix-ups")
    else:
        st.caption("None of the checked families here was mixed up.")


def _trend(landscape: Landscape, node: str, families: pd.DataFrame) -> None:
    timeline, name = landscape.timeline, landscape.tree.name(node)
    if timeline is None:
        st.caption(NO_DATES)
        return
    marked_chart(
        landscape,
        years_chart(families_by_year(families), timeline, _colour(landscape, node), HEIGHT - 50),
        "Families by year",
        "node-trend",
        lambda year: Marked(f"{name}, {year}", families[families["year"].isin([year])]),
    )
    growth = growth_of(families, timeline)
    words = growth.words.capitalize() if growth.clear else "No clear change"
    change = "" if growth.thin else f"**{words}**, {timeline.comparison}. "
    st.caption(change + timeline.note)


def _owners(view: LandscapeView, node: str, families: pd.DataFrame) -> None:
    landscape = view.landscape
    if not (owners := top_owners(families)):
        st.caption("None of these families names an owner." if landscape.whole.tally("owners") else NO_OWNERS)
        return
    marked_chart(
        landscape,
        ranking_chart(owners, HEIGHT, client=view.players.client, colour=_colour(landscape, node)),
        "The owners with the most families",
        "node-owners",
        lambda owner: Marked(f"{owner}: {landscape.tree.name(node)}", having(families, "owners", [owner])),
    )


def _colour(landscape: Landscape, node: str) -> str:
    return ACCENT if node == ROOT else branch_colours(landscape.tree)[node]
