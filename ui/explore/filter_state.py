"""Keeps the filters in the tab's memory, for a change of page, and in the address, for a refresh or a link."""

import re
from dataclasses import replace
from typing import Any

import streamlit as st

from core.landscape.filters import Filters
from core.landscape.view import Landscape
from core.tree.model import ROOT

_FILTERS = "filters"
_WRITTEN = "filters-in-address"
_JUST_CHANGED = "filters-just-changed"
_PARAMETERS = ("branch", "years", "owner", "origin", "country", "confidence")

Address = dict[str, list[str]]


def current_filters(whole: Landscape) -> Filters:
    """The filters of a link that was just opened, or else this tab's."""
    address = {name: values for name in _PARAMETERS if (values := st.query_params.get_all(name))}
    # A change of page empties the address, and that is no wish to drop the filters.
    # A quick click comes with the address of the click before last, and that is no link.
    if not st.session_state.pop(_JUST_CHANGED, False) and address and address != st.session_state.get(_WRITTEN):
        st.session_state[_FILTERS] = _from_address(address)
    filters = st.session_state[_FILTERS] = _fitted(st.session_state.get(_FILTERS, Filters()), whole)
    wanted = st.session_state[_WRITTEN] = _to_address(filters)
    for name in address.keys() - wanted.keys():
        del st.query_params[name]
    if changed := {name: values for name, values in wanted.items() if address.get(name) != values}:
        st.query_params.update(changed)
    return filters


def change_filters(**changes: Any) -> None:
    """Set some of the fields of `Filters`, from a widget's callback."""
    _choose(replace(st.session_state.get(_FILTERS, Filters()), **changes))


def reset_filters() -> None:
    """Drop every filter."""
    _choose(Filters())


def _choose(filters: Filters) -> None:
    st.session_state.update({_FILTERS: filters, _JUST_CHANGED: True})


def _to_address(filters: Filters) -> Address:
    values = (
        [filters.branch] * (filters.branch != ROOT),
        ["{}-{}".format(*filters.years)] if filters.years else [],
        filters.owners,
        filters.origins,
        filters.countries,
        [f"{100 * filters.confidence:.0f}"] * bool(filters.confidence),
    )
    return {name: list(value) for name, value in zip(_PARAMETERS, values, strict=True) if value}


def _from_address(address: Address) -> Filters:
    branch, years, owners, origins, countries, confidence = (
        tuple(dict.fromkeys(address.get(name, []))) for name in _PARAMETERS
    )
    span = re.fullmatch(r"(\d{4})-(\d{4})", "".join(years))
    percent = re.fullmatch(r"\d\d?|100", "".join(confidence))
    return Filters(
        branch[0] if branch else ROOT,
        (min(map(int, span.groups())), max(map(int, span.groups()))) if span else None,
        owners,
        origins,
        countries,
        int(percent[0]) / 100 if percent else 0,
    )


def _fitted(filters: Filters, whole: Landscape) -> Filters:
    """Filters can be older than the run: a branch may have gone, or an owner been merged into another."""
    owners = tuple(dict.fromkeys(map(whole.owner_merges.merged, filters.owners)))
    return replace(filters, branch=filters.branch if filters.branch in whole.tree else ROOT, owners=owners)
