"""The top of every Explore page: the project's name, its totals and the filters."""

from dataclasses import replace

import streamlit as st

from core.domain.tree import OFF_TOPIC, ROOT
from core.domain.wording import counted
from core.services.explore import (
    Landscape,
    LandscapeView,
    published_run,
    shown_run,
    sorted_csv,
    unsorted_advice,
)
from core.services.projects import Project

from .. import state
from ..navigation import stop_for
from ..text import plain
from .address import keep_address
from .filter_bar import filter_bar
from .views import facet_switch, view_in_address


def explore(project: Project, *, needs_sorted: bool = False, with_switch: bool = True) -> LandscapeView:
    """Draw the header and the filter bar, and return the view. The page ends here if it has no family to show."""
    keep_address(project.id)
    view = view_in_address(_require_landscape(project))
    landscape, whole = view.landscape, view.landscape.whole
    with st.container(gap="xsmall"):
        _header(project, landscape, with_switch=with_switch)
        if whole.counts[ROOT] or landscape.filters:
            filter_bar(landscape)
    if view.mostly_unsorted:
        rest = " The charts count only the sorted families." * bool(whole.counts[ROOT])
        st.warning(plain(unsorted_advice(whole) + rest), icon=":material/help:")
    if landscape.filters and not landscape.counts[ROOT]:
        st.info("No sorted family passes these filters. Loosen one, or press Reset.", icon=":material/info:")
        st.stop()
    if needs_sorted and not landscape.counts[ROOT]:
        st.info("No family was placed in the tree, so there is nothing to count here.", icon=":material/info:")
        freshness_note(project, landscape)
        st.stop()
    return view


def explore_all(project: Project) -> LandscapeView:
    """The same for a list of every family, also the off-topic and the unsorted. It needs no tree and no run."""
    keep_address(project.id)
    is_unsorted = awaits_sorting(project)
    view = view_in_address(state.unsorted_landscape(project) if is_unsorted else _require_landscape(project))
    landscape = view.landscape.whole.everything.filtered(view.landscape.filters)
    with st.container(gap="xsmall"):
        if is_unsorted:
            unsorted_header(project)
        else:
            _header(project, view.landscape, with_switch=False)
        filter_bar(landscape)
    return replace(view, landscape=landscape)


def awaits_sorting(project: Project) -> bool:
    """Whether a project has patents, but no landscape to show yet."""
    state.follow_labels(project)
    return shown_run(project) is None and bool(state.patents(project))


def unsorted_header(project: Project) -> None:
    """The top of a page that can do without a run, in place of `explore`."""
    keep_address(project.id)
    with st.container(gap="xsmall"):
        st.container(key="explore-title").title(plain(project.name), anchor=False)
        st.caption(f"{counted(len(state.prepared_corpus(project).families), 'family')}, not sorted yet.")


def freshness_note(project: Project, landscape: Landscape) -> None:
    """Say what has changed in the project since the run on show."""
    if note := state.why_not_latest(project, landscape.run):
        st.caption(f":material/history: {plain(note)}")


def _require_landscape(project: Project) -> Landscape:
    """The unfiltered landscape to show. Without one, the page ends with a link to the next step."""
    state.follow_labels(project)
    run_id = shown_run(project)
    if run_id is None:
        st.title(plain(project.name), anchor=False)
        action, has_patents = state.next_step(project).action, bool(state.patents(project))
        missing = "The patents have not been sorted yet." if has_patents else "This project has no patents yet."
        stop_for(missing, action.page, action.name, **action.address)
    return state.published(project) if published_run(project) else state.landscape(project, run_id)


def _header(project: Project, landscape: Landscape, *, with_switch: bool) -> None:
    brief, whole = landscape.brief, landscape.whole
    blind = state.awaiting_audit(project, landscape)
    with st.container(horizontal=True, vertical_alignment="center", key="explore-title"):
        st.title(plain(project.name), width="content", anchor=False)
        if brief.fictional:
            st.badge("Fictional data", color="orange", help="Model-written patents. Real ones score lower.")
        if note := state.why_not_latest(project, landscape.run):
            st.badge("Not the latest", icon=":material/history:", color="gray", help=plain(note))
        st.space("stretch")
        with st.container(horizontal=True, vertical_alignment="center", width="content"):
            if with_switch:
                facet_switch(landscape)
            st.download_button(
                "Sorted list",
                lambda: sorted_csv(landscape, blind),
                "sorted-patents.csv",
                "text/csv",
                help="What passes the filters, as CSV. Its rows are publications, where the charts count families.",
                on_click="ignore",
                icon=":material/download:",
                type="tertiary",
            )
    of_facet = whole.tree.facet_name and f" of {whole.tree.facet_name}"
    facts = [
        whole.totals_in_words,
        whole.in_none and f"{whole.in_none:,} of them in no category{of_facet}",
        whole.counts[OFF_TOPIC] and f"{whole.counts[OFF_TOPIC]:,} off-topic",
        whole.unsorted and f"{whole.unsorted:,} not sorted",
        whole.stopped and f"{whole.stopped:,} left at a parent, as under {whole.least_confidence:.0%} sure",
        whole.data_date and f"{'Data as of' if whole.date_is_stated else 'Latest date in the data:'} {whole.data_date}",
        brief.credit,
    ]
    st.caption(plain(" · ".join(str(fact) for fact in facts if fact)))
