"""The key patents, each with its reason, and the consultant's choices among them."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.domain.tree import ROOT
from core.domain.wording import listed
from core.services import browse
from core.services.browse import NOT_A_VALUATION, KeyPatents
from core.services.explore import MISSING, LandscapeView
from core.services.projects import Project

from ..explore.to_deck import add_to_deck
from ..publishing import offer_to_publish_again
from ..text import plain
from ..undo import undo_button
from ..widgets import guarded
from .details import reading_pane
from .notes import listing_button, show_notes
from .tables import PANE_HEIGHT
from .trail import forget_followed
from .wording import status_badge

NEXT_IN_LINE = 10
_READING = "key-patent-reading"


def key_patents_tab(project: Project, view: LandscapeView, options: DeltaGenerator) -> None:
    """The list that a report gives, and for the consultant those that came close."""
    landscape = view.landscape.in_facet(view.landscape.tree.facet_id).filtered(view.landscape.filters)
    key = KeyPatents(landscape, browse.notes_on(project, landscape))
    if not project.read_only:
        with options:
            if key.rows and landscape.counts[ROOT]:
                add_to_deck(view, "key")
            undo_button(project, ("labels", "notes"))
        if browse.notes_await_publishing(project):
            offer_to_publish_again(project, "Reports and viewers still have the pins and notes that were published.")
    parts = {"": key.rows}
    if not project.read_only:
        parts |= {"Next in line, and in no report": key.next_in_line(NEXT_IN_LINE), "Left out": key.left_out}
    if not key.rows:
        why = "None of these families stands out from the average." if key.can_rank else MISSING["key patents"]
        st.info(why + " You can pin any family under All patents." * (not project.read_only), icon=":material/info:")
    if not (rows := [row for part in parts.values() for row in part]):
        return
    reading = next((row for row in rows if landscape.records[row].id == st.session_state.get(_READING)), rows[0])
    listing, pane = st.container(key="list-and-pane").columns([3, 2], gap="small")
    with listing, st.container(height=PANE_HEIGHT, gap="xsmall", key="window-high-key-patents"):
        ranked = f"Ranked by {key.measure}. " * key.can_rank
        st.caption(f"{'Pinned families come first. ' * bool(key.pinned)}{ranked}{NOT_A_VALUATION}", help=key.method)
        for heading, part in parts.items():
            if heading and part:
                st.subheader(heading, anchor=False, divider="gray")
            for place, row in enumerate(part, 1):
                _entry(project, key, row, "" if heading else f"{place}. ", is_open=row == reading)
    with pane, st.container(height=PANE_HEIGHT, key=f"window-high-pane-{reading}"):
        reading_pane(project, landscape, reading)


def _entry(project: Project, key: KeyPatents, row: int, place: str, *, is_open: bool) -> None:
    record, owners = key.landscape.records[row], key.landscape.whole.families["owners"][row]

    def read() -> None:
        forget_followed()
        st.session_state[_READING] = record.id

    with st.container(horizontal=True, wrap=False, key=f"key-patent-{row}"):
        with st.container(gap=None):
            name = f"**{plain(place + (record.title or record.id))}**"
            name = f":primary[{name}]" if is_open else name
            st.button(name, f"read-{row}", type="tertiary", size="small", wrap=False, on_click=read)
            about = [record.id * bool(record.title), listed(owners, 1), str(record.year or "")]
            about += [f"Rating {key.ratings[row]:.1f}"] * (row not in key.pinned and key.can_rank)
            badges = f"{':primary-badge[:material/keep: Pinned]' * (row in key.pinned)} {status_badge(record)}"
            st.markdown(f"{badges} :small[:gray[{plain(' · '.join(filter(None, about)))}]]".strip())
            if why := key.why(row):
                st.markdown(f":small[{plain(why)}]")
            if row in key.notes:
                show_notes(project, key.notes[row])
        if not project.read_only:
            _choices(project, key, row)


def _choices(project: Project, key: KeyPatents, row: int) -> None:
    family = key.landscape.run.setup.families[row]
    with st.container(horizontal=True, width="content", wrap=False):
        if row in key.pinned:
            if row != key.pinned[0]:
                act = guarded(browse.move_to_the_top)
                st.button(
                    "To the top", f"top-{row}", size="small", type="tertiary", on_click=act, args=[project, family]
                )
            listing_button(project, [family], "", "Unpin", f"unpin-{row}", type="tertiary")
        elif row in key.left_out:
            listing_button(project, [family], "", "Put back", f"back-{row}", type="tertiary")
        else:
            listing_button(project, [family], "pinned", "Pin", f"pin-{row}", type="tertiary")
            listing_button(project, [family], "left out", "Leave out", f"out-{row}", type="tertiary")
