"""The row of filters. A filter that is on shows its value on its button."""

import textwrap
from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.domain.countries import country_name
from core.domain.filters import none_of, year_span
from core.domain.tree import NONE, ROOT
from core.services.explore import MISSING, Landscape, Listed, status_note

from ..text import plain
from .address import COLUMN_PREFIX, reset_filters, tied

_WIDTH = 340
_LONGEST_VALUE = 22
_ANY: dict[str, Any] = {"placeholder": "Any", "select_all": False}
_PARAMETERS = {"owners": "owner", "origins": "origin", "countries": "country", "statuses": "status"}


def filter_bar(landscape: Landscape) -> None:
    """The filters of a filtered landscape, and how many families pass them."""
    filters, whole, tree = landscape.filters, landscape.whole, landscape.tree.whole
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        names = [tree.name(node if node in tree else NONE) for node in filters.nodes]
        if tree.nodes:
            with _button("Category" if len(whole.facets) > 1 else "Branch", names):
                _categories(landscape)
        with _button("Years", [year_span(*filters.years)] if filters.years else []):
            _years(landscape)
        with _button("Owner", filters.owners):
            _choice(landscape, "owners", "Owned by", str)
        origins = [f"From {country_name(code)}" for code in filters.origins]
        with _button("Country", origins + [f"In {country_name(code)}" for code in filters.countries]):
            _choice(landscape, "origins", "Owner from", country_name)
            _choice(landscape, "countries", "Filed in", country_name)
        if whole.tally("statuses") or filters.statuses:
            with _button("Status", [status.capitalize() for status in filters.statuses]):
                _choice(landscape, "statuses", "Legal status", str.capitalize)
                st.caption(status_note(landscape))
        if whole.own_columns.choices:
            with _button("Your columns", [value for _, values in filters.columns for value in values]):
                _own_columns(landscape)
        if whole.evidence.source != "people":
            with _button("Confidence", [f"{filters.confidence:.0%} sure"] * bool(filters.confidence)):
                bound = tied("confidence", round(100 * filters.confidence), lambda least: [str(least)] * bool(least))
                st.slider("The model is at least this sure", 0, 100, step=5, format="%d%%", **bound)
                st.caption("Families that a person has placed always pass.")
        st.button(
            "Reset", on_click=reset_filters, disabled=not filters, type="tertiary", icon=":material/filter_alt_off:"
        )
        if filters:
            st.space("stretch")
            passing = f"**{landscape.counts[ROOT]:,}** of {whole.counts[ROOT]:,} families"
            st.markdown(passing, width="content", help=plain(" · ".join(filters.words(whole.tree))))


def _button(name: str, values: Sequence[str]) -> DeltaGenerator:
    shown = name
    if values:
        first = textwrap.wrap(values[0], _LONGEST_VALUE)
        shown = "".join(first[:1]) + "…" * (len(first) > 1) + f" +{len(values) - 1}" * (len(values) > 1)
    button = st.popover(plain(shown), type="primary" if values else "secondary", size="small", key=f"filter-{name}")
    return button.container(width=_WIDTH)


def _categories(landscape: Landscape) -> None:
    chosen = landscape.filters.nodes
    if len(landscape.facets) == 1:
        paths = {ROOT: landscape.tree.name(ROOT)} | _paths(landscape.whole, chosen)
        bound = tied("branch", next(iter(chosen), ROOT), lambda node: [node] * (node != ROOT))
        st.selectbox("Branch", list(paths), format_func=paths.__getitem__, **bound)
        return
    for facet in landscape.facets:
        paths = _paths(facet, chosen)
        own, others = [node for node in chosen if node in paths], [node for node in chosen if node not in paths]
        bound = tied("branch", own, others.__add__, facet.tree.facet_id)
        st.multiselect(plain(facet.tree.facet_name), list(paths), format_func=paths.__getitem__, **_ANY, **bound)
    st.caption("A family needs one of the chosen categories in each facet.")


def _paths(facet: Landscape, chosen: Sequence[str]) -> dict[str, str]:
    """What a facet can be filtered by: its categories, and None of these where it has such families."""
    tree, none = facet.tree, none_of(facet.tree)
    paths = {node: tree.path(node) for node in tree.walk()}
    return paths | {none: tree.name(NONE)} if facet.in_none or none in chosen else paths


def _own_columns(landscape: Landscape) -> None:
    """A list for each column that is filtered, and for one more. A file can have dozens."""
    choices, chosen = landscape.own_columns.choices, dict(landscape.filters.columns)
    picked = st.selectbox("Column", list(choices), key="filtered-column") if len(choices) > 1 else next(iter(choices))
    for heading in dict.fromkeys((picked, *chosen)):
        values = list(chosen.get(heading, ()))
        options = list(dict.fromkeys((*choices[heading], *values)))
        st.multiselect(plain(heading), options, **_ANY, **tied(COLUMN_PREFIX + heading, values, list))


def _years(landscape: Landscape) -> None:
    timeline = landscape.whole.timeline
    if timeline is None:
        st.caption(MISSING["dates"])
        return
    first, last = everything = timeline.years[0], timeline.years[-1]
    if first < last:
        chosen = tuple(min(last, max(first, year)) for year in landscape.filters.years or everything)
        bound = tied("years", chosen, lambda years: ["{}-{}".format(*years)] * (years != everything))
        st.slider("Years", first, last, **bound)
    st.caption(timeline.note if first < last else f"Every dated family is from {first}.")


def _choice(landscape: Landscape, column: Listed, label: str, name_of: Callable[[str], str]) -> None:
    chosen = getattr(landscape.filters, column)
    if options := list(landscape.whole.tally(column) | dict.fromkeys(chosen)):
        bound = tied(_PARAMETERS[column], list(chosen), list)
        st.multiselect(label, options, format_func=name_of, **_ANY, **bound)
    else:
        st.caption(MISSING[column])
