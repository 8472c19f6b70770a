"""Reads the view of the landscape from the address, and offers the choices that change it."""

import re
from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.analysis.landscape import Landscape
from core.analysis.view import LandscapeView
from core.domain.filters import Filters
from core.domain.tree import ROOT
from core.domain.wording import listed

from ..text import plain
from .address import FILTER_PARAMETERS, tied, tied_option

CHART_HEIGHT = 450


def view_in_address(whole: Landscape) -> LandscapeView:
    """What the address asks for. It can be older than the run: a branch may have gone, or an owner been merged."""
    branch, years, owners, origins, countries, confidence = map(_values, FILTER_PARAMETERS)
    span = re.fullmatch(r"(\d{4})-(\d{4})", "".join(years))
    percent = re.fullmatch(r"\d\d?|100", "".join(confidence))
    level = re.fullmatch(r"\d\d?", st.query_params.get("level", ""))
    filters = Filters(
        branch[0] if branch and branch[0] in whole.tree else ROOT,
        (min(map(int, span.groups())), max(map(int, span.groups()))) if span else None,
        tuple(dict.fromkeys(map(whole.owner_merges.merged, owners))),
        origins,
        countries,
        int(percent[0]) / 100 if percent else 0,
    )
    return LandscapeView(
        whole.filtered(filters),
        st.query_params.get("client"),
        _values("peer") if "peer" in st.query_params else None,
        int(level[0]) if level else None,
        st.query_params.get("counts") == "corrected",
    )


def _values(name: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, st.query_params.get_all(name))))


def view_row() -> DeltaGenerator:
    """The row for `choose_tab` and its options."""
    return st.container(horizontal=True, vertical_alignment="center", gap="xsmall")


def choose_tab(tabs: Sequence[str], name: str) -> str:
    """Which part of a page to show. It stands in the address under `name`."""
    tab = st.segmented_control("View", required=True, label_visibility="collapsed", **tied_option(name, tabs))
    st.space("stretch")
    return str(tab)


def level_switch(view: LandscapeView) -> None:
    """How finely to cut the tree."""
    if len(view.levels) > 1:
        bound = tied("level", view.level, lambda level: [str(level)])
        st.selectbox(
            "Level of the tree",
            view.levels,
            format_func="Level {}".format,
            label_visibility="collapsed",
            width=110,
            **bound,
        )


def players_switch(view: LandscapeView) -> None:
    """The client and its peers. An empty parameter stands for none, and a missing one for the usual."""
    players, owners = view.players, list(view.landscape.whole.tally("owners"))
    if not owners:
        return
    with st.popover("Client and peers", size="small", icon=":material/groups:"), st.container(width=420):
        client = tied("client", players.client or None, lambda client: [client or ""])
        st.selectbox("Client", owners, None, placeholder="Choose an owner", **client)
        peers = tied("peer", list(players.peers), lambda peers: peers or [""])
        st.multiselect("Peers", owners, select_all=False, wrap=True, **peers)
        if players.missing:
            st.caption(plain(f"Named, but owning nothing here: {listed(players.missing)}."))


def counts_switch(view: LandscapeView) -> None:
    """Whether sizes are as sorted or as the audit corrects them, where it gives any."""
    if view.estimates:
        st.toggle(
            "Audit's sizes",
            help="Size the categories by the audit's estimates. Lists, years, owners and countries stay as sorted.",
            **tied("counts", view.corrected, lambda corrected: ["corrected"] * corrected),
        )
