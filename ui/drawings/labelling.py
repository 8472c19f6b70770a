"""Labelling figures: tick some thumbnails, and name their concept."""

from collections import Counter
from collections.abc import Callable, Sequence
from textwrap import shorten

import streamlit as st

from core.domain.errors import InputError
from core.domain.figures import Figure
from core.domain.labels import Choice
from core.domain.tree import fold
from core.domain.wording import counted
from core.services import drawings
from core.services.drawings import FigureCollection

from ..text import plain
from ..undo import undo_button
from ..widgets import guarded
from .adding import offer_removal
from .grid import PER_PAGE, figure_grid, label_or_guess, one_page

_CAPTION_LENGTH = 90
# A concept cannot start with a space, so these clash with none.
_UNLABELLED, AT_RANDOM, _ALL = " Unlabelled", " At random", " All figures"


def labelling_tab(collection: FigureCollection) -> None:
    """The grid, with what to show in it. Once there is a model, the figures that it is least sure of come first."""
    unlabelled = len(collection.figures) - len(collection.labels)
    counts = {_UNLABELLED: unlabelled, AT_RANDOM: unlabelled, _ALL: len(collection.figures)}
    counts.update(sorted(Counter(collection.labels.values()).items()))
    if not collection.results:
        st.caption(
            "Tick some figures and name their concept: three or more each, from several patents. Then **Train**."
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        which = st.selectbox(
            "Show",
            [name for name, count in counts.items() if count],
            format_func=str.strip,  # a count in the name would reset the choice whenever it changes
            key="figures-shown",
            label_visibility="collapsed",
            width=230,
        )
        if which == AT_RANDOM:
            # No search, pages or guesses, which would let the easy figures be picked out.
            st.caption("These give the scores. Label them all, as “Other” if no concept fits.", width="stretch")
        else:
            found, shown = _search(collection, which)
    if which == AT_RANDOM:
        drawn = collection.unlabelled(at_random=True)[:PER_PAGE]
        tickable_grid(collection, drawn, drawn, "label-random", lambda figure: "No label", chosen_by="random")
    else:
        tickable_grid(collection, found, shown, f"label-{which}", lambda figure: label_or_guess(collection, figure))


def tickable_grid(
    collection: FigureCollection,
    found: Sequence[Figure],
    shown: Sequence[Figure],
    key: str,
    name_of: Callable[[Figure], str],
    concept: str = "",
    *,
    captioned: bool = False,
    chosen_by: Choice = "search",
) -> None:
    """A page of the `found` figures, under the buttons that label the ticked ones. `concept` is offered first.

    Ticks stay from page to page of the list that `key` names. Those on figures that have left the list are dropped.
    """
    listed = {figure.id for figure in found}
    _tick(key, [f for f in collection.figures if f.id not in listed and st.session_state.get(_box(key, f))], False)
    ticked = [figure for figure in found if st.session_state.get(_box(key, figure))]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.button("Tick page", disabled=not shown, on_click=_tick, args=[key, shown, True])
        st.button("Untick", disabled=not ticked, on_click=_tick, args=[key, ticked, False])
        st.selectbox(
            "Concept",
            collection.concepts,
            index=collection.concepts.index(concept) if concept in collection.concepts else None,
            key=(chosen := f"{key}-concept"),
            accept_new_options=True,
            placeholder="Choose a concept, or type a new one",
            label_visibility="collapsed",
        )
        st.button(
            f"Label {counted(len(ticked), 'figure')}" if ticked else "Label",
            key=f"{key}-apply",
            type="primary",
            disabled=not (ticked and fold(st.session_state.get(chosen) or "")),
            on_click=lambda: _label(collection, key, ticked, st.session_state[chosen] or "", chosen_by),
        )
        labelled = any(figure.id in collection.labels for figure in ticked)
        st.button("Unlabel", disabled=not labelled, on_click=_label, args=[collection, key, ticked, "", chosen_by])
        offer_removal(collection.project, "Delete", ticked)
        undo_button(collection.project, "figures")

    def below(figure: Figure) -> None:
        st.checkbox(name_of(figure), key=_box(key, figure), wrap=False, persist_state="page")
        if captioned:
            st.caption(plain(shorten(figure.caption, _CAPTION_LENGTH, placeholder="…")))

    figure_grid(collection, shown, key, below)
    if not shown:
        st.caption("There is no such figure.")


def _search(collection: FigureCollection, which: str) -> tuple[Sequence[Figure], Sequence[Figure]]:
    """The figures that match, and those of them on the chosen page."""
    query = st.text_input("Search", placeholder="Search captions, patents and files", label_visibility="collapsed")
    try:
        matching = collection.matching(query)
    except InputError as error:
        st.caption(plain(error))
        return [], []
    listed = [figure for figure in collection.figures if which in (_ALL, collection.labels.get(figure.id))]
    found = [
        figure for figure in (collection.unlabelled() if which == _UNLABELLED else listed) if figure.id in matching
    ]
    st.caption(counted(len(found), "figure"), width="content")
    return found, one_page(found, f"label-page-{which}-{query}")


def _box(key: str, figure: Figure) -> str:
    return f"{key}-tick-{figure.id}"


def _tick(key: str, figures: Sequence[Figure], ticked: bool) -> None:
    st.session_state.update({_box(key, figure): ticked for figure in figures})


@guarded
def _label(collection: FigureCollection, key: str, figures: Sequence[Figure], concept: str, chosen_by: Choice) -> None:
    drawings.label_figures(collection.project, [figure.id for figure in figures], concept, chosen_by)
    _tick(key, figures, False)
