"""The views of the Competitors page that compare owners."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from core.analysis.breakdown import Breakdown
from core.analysis.competitors import MIN_FAMILIES, NO_OWNERS, NOT_FREEDOM_TO_OPERATE, Standing, count_matrix
from core.analysis.landscape import Listed
from core.analysis.view import MOSTLY_UNSORTED, LandscapeView
from core.charts.competitors import matrix_chart, portfolio_chart, standings_chart
from core.domain.countries import ROUTES, country_name
from core.domain.filters import having
from core.domain.wording import counted, listed

from ..explore.address import tied_option
from ..explore.marks import Marked, marked_chart
from ..explore.views import CHART_HEIGHT
from ..text import plain

MOST_COLUMNS = 9
MOST_VERDICTS = 3


def owners_view(view: LandscapeView) -> None:
    """The largest owners, and the client wherever it ranks."""
    breakdown, players, owners, shown = view.breakdown, view.players, view.landscape.tally("owners"), view.top_owners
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


def matrix_view(view: LandscapeView) -> None:
    """Owners or countries against the technologies, with the sparse cells outlined."""
    landscape, breakdown, players = view.landscape, view.breakdown, view.players
    choices: dict[str, tuple[Listed, list[str]]] = {
        "Client and peers": ("owners", _passing(view) if players.client else []),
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
    column, rows = choices[side.selectbox("Across", **tied_option("across", offered))]
    name_of: Callable[[str], str] = str if column == "owners" else country_name
    matrix = count_matrix(breakdown, column, rows)
    sparse = view.leads(matrix)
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
            even = "No cell is clearly emptier than its row and column suggest."
            st.caption(MOSTLY_UNSORTED if view.mostly_unsorted else even)
    st.caption(f"{NOT_FREEDOM_TO_OPERATE} Click a cell for its patents.")


def standings_view(view: LandscapeView) -> None:
    """The client against its peers, with its strengths and gaps."""
    if view.why_no_standings:
        st.info(view.why_no_standings)
        return
    breakdown, players = view.breakdown, view.players
    chart, side = st.columns([2, 1], gap="medium")
    with chart:
        figure = standings_chart(breakdown, view.standings, players.client, CHART_HEIGHT - 20)
        behind = partial(_cell, breakdown, "owners", str)
        marked_chart(breakdown.landscape, figure, "The client against its peers", "standings", behind)
    with side, st.container(gap="xsmall"):
        _verdicts(breakdown, "Strengths", f"{MIN_FAMILIES} families or more, and no peer has more.", view.strengths)
        _verdicts(breakdown, "Gaps", f"Under half of the peers' mean, and one has {MIN_FAMILIES} or more.", view.gaps)
    st.caption(plain(f"Peers: {listed(players.peers, 3).rstrip('.')}. Click a bar for its patents."))


def _verdicts(breakdown: Breakdown, title: str, rule: str, found: list[Standing]) -> None:
    st.markdown(f"**{title}: {len(found):,}**", help=rule)
    for standing in found[:MOST_VERDICTS]:
        st.markdown(f"{plain(breakdown.names[standing.category])}  \n:small[:gray[{plain(standing.words)}]]")
    if len(found) > MOST_VERDICTS:
        st.caption(plain(f"Also {listed([breakdown.names[s.category] for s in found[MOST_VERDICTS:]])}."))
    if not found:
        st.caption("None that the counts bear out.")


def _passing(view: LandscapeView) -> list[str]:
    players, wanted = view.players, view.landscape.filters.owners
    return [owner for owner in (players.client, *players.peers) if not wanted or owner in wanted]


def _cell(breakdown: Breakdown, column: Listed, name_of: Callable[[str], str], row: str, category: str) -> Marked:
    return Marked(f"{name_of(row)}: {breakdown.names[category]}", having(breakdown.under(category), column, [row]))
