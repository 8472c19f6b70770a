"""One family in full, in a dialog or beside a list."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import pandas as pd
import streamlit as st

from core.domain.notes import FamilyNote, notes_by_family
from core.domain.numbers import google_patents_url
from core.domain.patents import Patent
from core.domain.wording import counted, listed
from core.services import browse
from core.services.explore import Landscape
from core.services.projects import Project
from core.services.similar import MapData

from .. import state
from ..text import plain
from .notes import notes_button, pin_button, show_notes
from .placement import AWAITS_AUDIT, categories, guesses, label_button, placement_in_full
from .similar import more_like_this, without_encoding
from .trail import row_to_show
from .wording import category_names, codes_of, found_elsewhere, marked, patent_heading, patent_text, status_badge

_MOST_COLUMNS_OPEN = 8
_MOST_MEMBERS_OPEN = 8


@st.dialog("Patent", width="large")
def patent_dialog(landscape: Landscape, row: int) -> None:
    """Show a family over the page."""
    patent_details(landscape, row)


@st.dialog("Patent", width="large")
def unsorted_patent_dialog(data: MapData, row: int) -> None:
    """Show a family of a project that has no run."""
    row = row_to_show(row)
    project, patent, family = data.project, data.prepared.corpus.patents[row], data.prepared.families[row]
    note = notes_by_family(project.read(browse.NOTES), [family]).get(0, FamilyNote(patent.id))
    patent_heading(patent)
    _buttons(project, patent, family, note)
    patent_text(patent)
    _members([state.patents(project)[id_] for id_ in family])
    more_like_this(row, lambda: data, lambda other: "")


def patent_details(landscape: Landscape, row: int) -> None:
    """A family's text, where the model and any person put it, and the families that are like it."""
    row = row_to_show(row)
    project, patent, tree = state.current_project(), landscape.records[row], landscape.tree
    if project is None:
        return
    family, note = landscape.run.setup.families[row], _note_on(project, landscape, row)
    is_blind = row in state.awaiting_audit(project, landscape)
    patent_heading(patent)
    text, placement = st.columns([3, 2], gap="large")
    with text:
        nodes = [node for node in landscape.whole.families["nodes"][row] if node in tree and not is_blind]
        patent_text(patent, [word for node in nodes for word in (tree.name(node), *tree.keywords(node))])
        _buttons(project, patent, family, note)
        _members([landscape.patents[id_] for id_ in family])
        _own_columns(landscape.own_columns.cells_of(patent))
        _more_like_this(project, landscape, row)
    with placement:
        if is_blind:
            st.info(AWAITS_AUDIT, icon=":material/visibility_off:")
        else:
            placement_in_full(project, landscape, row)


def reading_pane(project: Project, landscape: Landscape, row: int, sought: Sequence[str] = ()) -> None:
    """The same in one narrow column, with the `sought` terms marked."""
    row = row_to_show(row)
    patent, family, note = landscape.records[row], landscape.run.setup.families[row], _note_on(project, landscape, row)
    members, is_blind = [landscape.patents[id_] for id_ in family], row in state.awaiting_audit(project, landscape)
    with st.container(gap="xsmall"):
        st.markdown(f"**{marked(patent.title or patent.id, sought)}**")
        owners = listed(landscape.whole.families["owners"][row], 5)
        facts = " · ".join(filter(None, [patent.id * bool(patent.title), owners, str(patent.year or "")]))
        st.markdown(status_badge(patent) + f" :small[:gray[{marked(facts, sought)}]]" * bool(facts))
        can_label = bool(landscape.tree.nodes) and not is_blind
        _buttons(project, patent, family, note, partial(label_button, project, patent.id) if can_label else None)
        if is_blind:
            st.info(AWAITS_AUDIT, icon=":material/visibility_off:")
        elif landscape.tree.nodes:
            categories(landscape, row)
        patent_text(patent, sought=sought)
        if codes := codes_of(patent, 8):
            st.caption(plain(codes))
        found_elsewhere(patent, members, sought)
        _members(members)
        if landscape.run.summary.trained and not is_blind:
            with st.expander("The model's guesses", icon=":material/query_stats:"):
                guesses(landscape, row)
        _own_columns(landscape.own_columns.cells_of(patent))
        _more_like_this(project, landscape, row)


def _note_on(project: Project, landscape: Landscape, row: int) -> FamilyNote:
    return browse.notes_on(project, landscape).get(row, FamilyNote(landscape.records[row].id))


def _buttons(
    project: Project, patent: Patent, family: tuple[str, ...], note: FamilyNote, label: Callable[[], None] | None = None
) -> None:
    """What can be done with a family, and under that its notes."""
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if not project.read_only:
            pin_button(project, family, note)
            notes_button(project, family, note)
            if label:
                label()
        if url := google_patents_url(patent.id):
            st.link_button("Google Patents", url, icon=":material/open_in_new:", type="tertiary", size="small")
    show_notes(project, note)


def _members(members: Sequence[Patent]) -> None:
    """The family's publications in the project, each with its status, and the others that their databases list."""
    held = {member.id for member in members}
    others = list(dict.fromkeys(id_ for member in members for id_ in member.family_members if id_ not in held))
    table = pd.DataFrame(
        {
            "Number": [member.id for member in members],
            "Status": [member.legal_status.capitalize() for member in members],
            "Published": [member.publication_date for member in members],
            "Status as written": [it.status * (it.status.casefold() != it.legal_status) for it in members],
        }
    )
    known = max(len(members) + len(others), *(member.publications for member in members))
    title = "Family: " + f"{len(members):,} of " * (known > len(members)) + counted(known, "publication")
    with st.expander(title, 1 < len(members) <= _MOST_MEMBERS_OPEN, icon=":material/family_history:"):
        st.dataframe(table.loc[:, table.any()], hide_index=True, alt="The family's publications")
        if others:
            st.caption(plain(f"Also published as {listed(others, 40)}."))


def _own_columns(cells: Mapping[str, str]) -> None:
    if cells:
        with st.expander("Your columns", expanded=len(cells) <= _MOST_COLUMNS_OPEN):
            st.text("\n".join(f"{heading}: {cell}" for heading, cell in cells.items()))


def _more_like_this(project: Project, landscape: Landscape, row: int) -> None:
    def data() -> MapData:
        return without_encoding(project, state.corpus_of(project, landscape), landscape.run)

    more_like_this(row, data, lambda other: category_names(landscape, [other])[0])
