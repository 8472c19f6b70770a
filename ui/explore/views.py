"""The view in the page's address, the switches that change it, and its headlines."""

import re
from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.domain.filters import Filters
from core.domain.tree import ROOT
from core.domain.wording import listed
from core.services.explore import Landscape, LandscapeView, findings

from ..text import plain
from .address import FILTER_PARAMETERS, tied, tied_option

CHART_HEIGHT = 450


def view_in_address(whole: Landscape) -> LandscapeView:
    """The view that the address describes. A branch in it may since have gone, or an owner been merged."""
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


def view_row() -> DeltaGenerator:
    """The row for `choose_tab` and its options."""
    return st.container(horizontal=True, vertical_alignment="center", gap="xsmall")


def choose_tab(tabs: Sequence[str], name: str) -> str:
    """Which part of a page to show. It is kept in the address under `name`."""
    tab = st.segmented_control("View", required=True, label_visibility="collapsed", **tied_option(name, tabs))
    st.space("stretch")
    return str(tab)


def level_switch(view: LandscapeView) -> None:
    """Choose the level of the tree."""
    if len(view.levels) > 1:
        bound = tied("level", view.level, lambda level: [str(level)])
        st.selectbox(
            "Level of the tree", view.levels, 0, "Level {}".format, label_visibility="collapsed", width=110, **bound
        )


def peers_switch(view: LandscapeView) -> None:
    """Choose the client and its peers. An empty parameter means none, and a missing one the default."""
    group, owners = view.peer_group, list(view.landscape.whole.tally("owners"))
    if not owners:
        return
    with st.popover("Client and peers", size="small", icon=":material/groups:"), st.container(width=420):
        client = tied("client", group.client or None, lambda client: [client or ""])
        st.selectbox("Client", owners, None, placeholder="Choose an owner", **client)
        peers = tied("peer", list(group.peers), lambda peers: peers or [""])
        st.multiselect("Peers", owners, select_all=False, wrap=True, **peers)
        if group.missing:
            st.caption(plain(f"Named, but owning nothing here: {listed(group.missing)}."))


def counts_switch(view: LandscapeView) -> None:
    """Choose between the sizes as sorted and the audit's estimates, if there are any."""
    if view.estimates:
        hint = "Size the categories by the audit's estimates. Lists, years, owners and countries stay as sorted."
        st.toggle("Audit's sizes", help=hint, **tied("counts", view.corrected, lambda on: ["corrected"] * on))


def headline(view: LandscapeView, *topics: str) -> None:
    """The findings on these topics, above their chart."""
    found = findings(view)
    if sentences := [found[topic] for topic in topics if topic in found]:
        st.markdown("  \n".join(f"**{plain(sentence)}**" for sentence in sentences))


def _values(name: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, st.query_params.get_all(name))))
