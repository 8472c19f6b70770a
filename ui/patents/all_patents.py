"""The list of every family, with its search, its columns and its reading pane."""

import math
from collections.abc import Mapping, Sequence

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.domain.notes import FamilyNote
from core.domain.queries import LONGEST_QUERY, wanted_terms
from core.domain.tree import NOT_SORTED, OFF_TOPIC, ROOT
from core.domain.wording import counted, listed, paragraph
from core.services import browse
from core.services.browse import FamilyTable
from core.services.explore import Landscape, LandscapeView
from core.services.projects import Project
from core.services.report import MEDIA_TYPES

from .. import state
from ..explore.address import change_address, tied, tied_option
from ..text import plain
from ..undo import undo_button
from ..widgets import download_button
from .details import reading_pane
from .notes import listing_button
from .relabelling import relabel_button
from .tables import PANE_HEIGHT, Order, list_beside_pane

PAGE = 500
_PLACES = ("Sorted", "Off-topic", NOT_SORTED)
_SEARCH_HELP = """Finds the families with all the words, in any member's text, owners or inventors, or in those of your
columns that are shown.

| Type | To find |
|---|---|
| `"solid state"` | A phrase |
| `anode OR cathode` | Either |
| `-lithium` | Those without it |
| `electro*` | Any ending |
| `G06Q20` | A code, and those under it |
| `US 7,654,321` | Numbers, in any spelling |
"""


def all_patents_tab(project: Project, view: LandscapeView, options: DeltaGenerator) -> None:
    """The families that pass the filters and the search, off-topic and unsorted ones too."""
    landscape = view.landscape
    notes, blind = browse.notes_on(project, landscape), state.awaiting_audit(project, landscape)
    families = FamilyTable(landscape, notes, blind)
    with options:
        query = _search_box()
        among = _among(landscape, notes)
        headings = _columns(families)
    rows = _found(project, families, among, query, headings)
    if blind and (landscape.filters.tell_places or st.query_params.get("among") in _PLACES):
        rows = rows[~rows.isin(blind)]
        st.caption("Families that await the audit are not listed by category or confidence.")
    order = _order_in_address(headings)
    rows = families.in_order(rows, order.heading, ascending=order.ascending) if order else rows
    if rows.empty:
        st.info("No family was found. Change the search, or loosen a filter.", icon=":material/search_off:")
        _undo(project)
        return
    listing, pane = st.container(key="list-and-pane").columns([3, 2], gap="small")
    with listing, st.container(height=PANE_HEIGHT, border=False, gap="xsmall", key="window-high-list"):
        place = st.container(height="stretch")
        footer = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
        with footer:
            shown = _page_of(rows)
        with place:
            reading, ticked = list_beside_pane(families.table(shown, headings), "all", order, _sort_by)
        _actions(project, families, ticked, rows, headings)
    with pane, st.container(height=PANE_HEIGHT, key=f"window-high-pane-{reading}"):
        reading_pane(project, landscape, reading, wanted_terms(query))


def _search_box() -> str:
    query = st.query_params.get("search", "")[:LONGEST_QUERY]
    bound = tied("search", query, lambda typed: [typed] * bool(typed))
    hint = "Words, owners, codes or numbers"
    st.text_input("Search", type="search", placeholder=hint, label_visibility="collapsed", width=280, **bound)
    st.popover("", icon=":material/help:", type="tertiary", help="How to search").markdown(_SEARCH_HELP)
    return query


def _among(landscape: Landscape, notes: Mapping[int, FamilyNote]) -> pd.Index:
    """The families that pass the filters, of the kind that the user chooses."""
    rows, nodes = landscape.families.index, landscape.families["node"]
    kinds = {"All families": rows}
    if landscape.tree.nodes:
        places = ~nodes.isin([OFF_TOPIC, ROOT]), nodes == OFF_TOPIC, nodes == ROOT
        kinds |= {name: rows[is_there] for name, is_there in zip(_PLACES, places, strict=True)}
    kinds["Pinned"] = rows[rows.isin([row for row, note in notes.items() if note.listing == "pinned"])]
    kinds["With a note"] = rows[rows.isin([row for row, note in notes.items() if note.note or note.private_note])]
    return kinds[st.selectbox("Among", label_visibility="collapsed", width=150, **tied_option("among", list(kinds)))]


def _columns(families: FamilyTable) -> list[str]:
    usual = families.usual_headings
    chosen = [it for it in dict.fromkeys(st.query_params.get_all("columns")) if it in families.headings] or usual
    with st.popover("Columns", icon=":material/view_column:", size="small"), st.container(width=440):
        bound = tied("columns", chosen, lambda headings: headings * (headings != usual))
        st.multiselect("Columns to show, in this order", families.headings, wrap=True, **bound)
        st.caption("Your own columns are at the end of the list. A click on a heading in the table sorts by it.")
    return chosen


def _found(project: Project, families: FamilyTable, among: pd.Index, query: str, headings: Sequence[str]) -> pd.Index:
    if not query.strip():
        return among
    own = [families.own_headings[heading] for heading in headings if heading in families.own_headings]
    with st.spinner("Searching"):
        found = state.family_search(project, families.landscape).find(query, own)
    rows = among[found.hits[among]]
    remarks = [
        found.unknown_numbers and f"No patent here has the number {listed(found.unknown_numbers, 10)}.",
        (hidden := int(found.hits.sum()) - len(rows)) and f"The filters hide {hidden:,} that the search found.",
    ]
    if any(remarks):
        st.caption(plain(paragraph(*remarks)))
    return rows


def _order_in_address(headings: Sequence[str]) -> Order | None:
    heading = st.query_params.get("sort", "")
    return Order(heading, st.query_params.get("order") != "descending") if heading in headings else None


def _sort_by(order: Order) -> None:
    change_address(sort=[order.heading], order=["descending"] * (not order.ascending))


def _page_of(rows: pd.Index) -> pd.Index:
    """The families to draw. A browser is slow to take 50,000 at every click."""
    count = st.empty()
    pages = math.ceil(len(rows) / PAGE)
    page = st.pagination(pages, max_visible_pages=5, key=f"page-{hash(rows.to_numpy().tobytes())}") if pages > 1 else 1
    shown = rows[(page - 1) * PAGE : page * PAGE]
    part = f"{(page - 1) * PAGE + 1:,}–{(page - 1) * PAGE + len(shown):,} of " * (pages > 1)
    hint = ". Click one to read it, or tick some." * (pages == 1)
    count.caption(f"{part}{counted(len(rows), 'family')}{hint}")
    return shown


def _actions(project: Project, families: FamilyTable, ticked: list[int], found: pd.Index, headings: list[str]) -> None:
    landscape, rows = families.landscape, ticked or found.tolist()
    which = f"{len(ticked):,} ticked" if ticked else f"all {len(rows):,}"
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if not project.read_only and project.tree().nodes:
            relabel_button(project, landscape, rows, which)
        if not project.read_only and ticked:
            chosen = [landscape.run.setup.families[row] for row in ticked]
            listing_button(project, chosen, "pinned", "Pin", "pin-ticked", icon=":material/keep:")
        with st.popover(f"Export {which}", icon=":material/download:", size="small"), st.container(width=320):
            _export(families, rows, headings)
        st.space("stretch")
        _undo(project)


def _export(families: FamilyTable, rows: Sequence[int], shown: Sequence[str]) -> None:
    others = [heading for heading in families.headings if heading != browse.PRIVATE_NOTE]
    headings = list(dict.fromkeys(["Number", *shown, *others * st.toggle("Every column, not only those shown")]))
    private = "It has your private notes, as their column is shown." * (browse.PRIVATE_NOTE in headings)
    st.caption(f"One row a family. {private}")

    def table() -> pd.DataFrame:
        return families.table(rows, headings)

    with st.container(horizontal=True):
        download_button("Excel", lambda: browse.table_xlsx(table()), "families.xlsx", MEDIA_TYPES[".xlsx"])
        download_button("CSV", lambda: browse.table_csv(table()), "families.csv", "text/csv")


def _undo(project: Project) -> None:
    if not project.read_only:
        with st.container(horizontal=True, width="content", gap="xsmall"):
            undo_button(project, ("labels", "notes"))
