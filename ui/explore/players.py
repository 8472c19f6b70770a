"""The client and its peers. One choice holds on every Explore page."""

from dataclasses import replace

import streamlit as st

from core.landscape.analysis.competitors import Players, players_of
from core.landscape.view import Landscape
from core.wording import listed

from ..text import plain


def choose_players(landscape: Landscape) -> Players:
    """The client and its peers, at first the brief's. The choice lives in the address."""
    usual, owners = players_of(landscape), list(landscape.whole.tally("owners"))
    if not owners:
        return usual

    def peers_of(client: str | None) -> list[str]:
        return list(players_of(landscape, client or "").peers)

    def follow_client() -> None:
        if "peer" not in st.query_params:  # only peers that the user chose are in the address
            st.session_state["peer"] = peers_of(st.session_state["client"])

    with st.popover("Client and peers", size="small", icon=":material/groups:"), st.container(width=420):
        client = st.selectbox(
            "Client",
            owners,
            owners.index(usual.client) if usual.client else None,
            key="client",
            bind="query-params",
            placeholder="Choose an owner",
            on_change=follow_client,
        )
        peers = st.multiselect(
            "Peers", owners, peers_of(client), key="peer", bind="query-params", select_all=False, wrap=True
        )
        if usual.missing:
            st.caption(plain(f"In the project's details, but owning nothing here: {listed(usual.missing)}."))
    return Players(client or "", tuple(peer for peer in peers if peer != client), usual.missing)


def chosen_players(landscape: Landscape) -> Players:
    """For a page without the chooser: what this tab last chose, as far as those owners still exist."""
    owners = landscape.whole.tally("owners")
    client = st.session_state.get("client")
    usual = players_of(landscape, client if client in owners else None)
    peers = st.session_state.get("peer", usual.peers)
    return replace(usual, peers=tuple(peer for peer in peers if peer in owners and peer != usual.client))
