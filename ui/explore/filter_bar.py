"""The row of filters. A filter that is on shows its value on its button."""

import textwrap
from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.domain.countries import country_name
from core.domain.filters import year_span
from core.domain.tree import ROOT
from core.services.explore import MISSING, Landscape, Listed

from ..text import plain
from .address import FILTER_PARAMETERS, change_address, tied

_WIDTH = 340
_LONGEST_VALUE = 22
_PARAMETERS = {"owners": "owner", "origins": "origin", "countries": "country"}


def filter_bar(landscape: Landscape) -> None:
    """The filters of a filtered landscape, and how many families pass them."""
    filters, whole = landscape.filters, landscape.whole
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        with _button("Branch", [whole.tree.name(filters.branch)] * (filters.branch != ROOT)):
            tree, bound = whole.tree, tied("branch", filters.branch, lambda node: [node] * (node != ROOT))
            st.selectbox("Branch", [ROOT, *tree.walk()], format_func=lambda n: tree.path(n) or tree.name(n), **bound)
        with _button("Years", [year_span(*filters.years)] if filters.years else []):
            _years(landscape)
        with _button("Owner", filters.owners):
            _choice(landscape, "owners", "Owned by", str)
        origins = [f"From {country_name(code)}" for code in filters.origins]
        with _button("Country", origins + [f"In {country_name(code)}" for code in filters.countries]):
            _choice(landscape, "origins", "Owner from", country_name)
            _choice(landscape, "countries", "Filed in", country_name)
        with _button("Confidence", [f"{filters.confidence:.0%} sure"] * bool(filters.confidence)):
            bound = tied("confidence", round(100 * filters.confidence), lambda least: [str(least)] * bool(least))
            st.slider("The model is at least this sure", 0, 100, step=5, format="%d%%", **bound)
            st.caption("Families that a person has placed always pass.")
        reset = partial(change_address, **dict.fromkeys(FILTER_PARAMETERS, ()))
        st.button("Reset", on_click=reset, disabled=not filters, type="tertiary", icon=":material/filter_alt_off:")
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
        st.multiselect(label, options, format_func=name_of, placeholder="Any", select_all=False, **bound)
    else:
        st.caption(MISSING[column])
