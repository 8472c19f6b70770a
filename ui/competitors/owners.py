"""The views of the Competitors page that compare owners."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from core.charts.competitors import matrix_chart, portfolio_chart, standings_chart
from core.landscape.analysis.breakdown import Breakdown
from core.landscape.analysis.competitors import (
    MIN_FAMILIES,
    NO_OWNERS,
    NOT_FREEDOM_TO_OPERATE,
    Players,
    Standing,
    count_matrix,
    sparse_cells,
    standings,
)
from core.landscape.filters import having
from core.landscape.view import Landscape, Listed
from core.patents.countries import ROUTES, country_name
from core.wording import counted, listed

from ..explore.marks import Marked, marked_chart
from ..explore.views import CHART_HEIGHT
from ..text import plain

MOST_OWNERS = 12
MOST_COLUMNS = 9
MOST_VERDICTS = 3


def owners_view(breakdown: Breakdown, players: Players) -> None:
    """The largest owners, and the client wherever it ranks."""
    owners = breakdown.landscape.tally("owners")
    shown = [owner for rank, owner in enumerate(owners) if rank < MOST_OWNERS or owner == players.client]
    if not shown:
        st.info("None of these families names an owner.")
        return
    matrix = count_matrix(breakdown, "owners", shown)
    figure = portfolio_chart(breakdown, matrix, players.client, min(CHART_HEIGHT, max(280, 60 * len(shown))))
    marked_chart(breakdown.landscape, figure, "The largest owners", "owners", partial(_cell, breakdown, "owners", str))
    unowned = int((~breakdown.families["owners"].map(bool)).sum())
    st.caption(
        f"{len(shown)} of {counted(len(owners), 'owner')}. A shared family counts for each of its owners. "
        + f"No owner is named for {counted(unowned, 'family', 'families')}. " * bool(unowned)
        + "Click a bar for its patents."
    )


def matrix_view(breakdown: Breakdown, players: Players) -> None:
    """Owners or countries against the technologies, with the sparse cells outlined."""
    landscape = breakdown.landscape
    choices: dict[str, tuple[Listed, list[str]]] = {
        "Client and peers": ("owners", _passing(landscape, players) if players.client else []),
        "Largest owners": ("owners", list(landscape.tally("owners"))[:MOST_COLUMNS]),
        "Owners' countries": ("origins", list(landscape.tally("origins"))[:MOST_COLUMNS]),
        "Countries filed in": (
            "countries",
            [c for c in landscape.tally("countries") if c not in ROUTES][:MOST_COLUMNS],
        ),
    }
    if not (offered := [name for name, (_, rows) in choices.items() if rows]):
        st.info("None of these families names an owner." if landscape.whole.tally("owners") else NO_OWNERS)
        return
    chart, side = st.columns([7, 2], gap="small")
    column, rows = choices[side.selectbox("Across", offered, key="across", bind="query-params")]
    name_of: Callable[[str], str] = str if column == "owners" else country_name
    matrix = count_matrix(breakdown, column, rows)
    sparse = sparse_cells(breakdown, matrix)
    expected = {(cell.row, cell.category): cell.expected for cell in sparse}

    def behind(row: str, category: str) -> Marked:
        marked = _cell(breakdown, column, name_of, row, category)
        if marked.families.empty:
            note = f"None was found. Below is the rest of this category. {NOT_FREEDOM_TO_OPERATE}"
            return Marked(marked.title, breakdown.under(category), note)
        if (row, category) in expected:
            return marked._replace(note=f"About {expected[row, category]:,.0f} were expected. {NOT_FREEDOM_TO_OPERATE}")
        return marked

    with chart:
        figure = matrix_chart(breakdown, matrix, sparse, players.client, name_of, CHART_HEIGHT + 30)
        marked_chart(landscape, figure, "Families by category and owner or country", "matrix", behind)
    with side:
        st.markdown("**Leads**", help="Outlined cells hold at most a quarter of what filing like the field would give.")
        for cell in sorted(sparse, key=lambda cell: cell.row != players.client)[:3]:
            counts = f"{name_of(cell.row)} has {cell.families:,}, where about {cell.expected:,.0f} were expected."
            st.markdown(f"{plain(breakdown.names[cell.category])}  \n:small[:gray[{plain(counts)}]]")
        if not sparse:
            st.caption("No cell is clearly emptier than its row and column suggest.")
    st.caption(f"{NOT_FREEDOM_TO_OPERATE} Click a cell for its patents.")


def standings_view(breakdown: Breakdown, players: Players) -> None:
    """The client against its peers, with its strengths and gaps."""
    if not players.client or not players.peers:
        st.info("Choose a client and at least one peer, under “Client and peers”.")
        return
    if len(_passing(breakdown.landscape, players)) <= len(players.peers):
        st.info("The owner filter hides the client or some of its peers. Clear it to compare them.")
        return
    found = standings(breakdown, players.client, players.peers)
    chart, side = st.columns([2, 1], gap="medium")
    with chart:
        figure = standings_chart(breakdown, found, players.client, CHART_HEIGHT - 20)
        behind = partial(_cell, breakdown, "owners", str)
        marked_chart(breakdown.landscape, figure, "The client against its peers", "standings", behind)
    with side, st.container(gap="xsmall"):
        strengths = sorted((s for s in found if s.verdict == "strength"), key=lambda s: s.best - s.client)
        gaps = sorted((s for s in found if s.verdict == "gap"), key=lambda s: s.client - s.peer_mean)
        _verdicts(breakdown, "Strengths", f"{MIN_FAMILIES} families or more, and no peer has more.", strengths)
        _verdicts(breakdown, "Gaps", f"Under half of the peers' mean, and one has {MIN_FAMILIES} or more.", gaps)
    st.caption(plain(f"Peers: {listed(players.peers, 3).rstrip('.')}. Click a bar for its patents."))


def _verdicts(breakdown: Breakdown, title: str, rule: str, found: list[Standing]) -> None:
    st.markdown(f"**{title}**", help=rule)
    for standing in found[:MOST_VERDICTS]:
        counts = f"{standing.client:,} against {standing.best:,} for {standing.best_peer}"
        st.markdown(f"{plain(breakdown.names[standing.category])}  \n:small[:gray[{plain(counts)}]]")
    if len(found) > MOST_VERDICTS:
        st.caption(plain(f"Also {listed([breakdown.names[s.category] for s in found[MOST_VERDICTS:]])}."))
    if not found:
        st.caption("None that the counts bear out.")


def _passing(landscape: Landscape, players: Players) -> list[str]:
    wanted = landscape.filters.owners
    return [owner for owner in (players.client, *players.peers) if not wanted or owner in wanted]


def _cell(breakdown: Breakdown, column: Listed, name_of: Callable[[str], str], row: str, category: str) -> Marked:
    return Marked(f"{name_of(row)}: {breakdown.names[category]}", having(breakdown.under(category), column, [row]))
