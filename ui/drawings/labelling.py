"""Labelling figures: tick some thumbnails, and name their concept."""

from collections import Counter
from collections.abc import Callable, Sequence
from textwrap import shorten

import streamlit as st

from core.project.figures import Figure, label_figures
from core.tree.model import fold
from core.wording import counted

from ..callbacks import guarded
from ..text import plain
from ..undo import undo_button
from .adding import offer_removal
from .album import Album
from .grid import figure_grid, one_page, standing

_CAPTION_LENGTH = 90
# A concept cannot start with a space, so these clash with none.
_UNLABELLED, _ALL = " Unlabelled", " All figures"


def labelling_tab(album: Album) -> None:
    """The grid, with what to show in it. Once there is a model, the figures that it is least sure of come first."""
    counts = {_UNLABELLED: len(album.figures) - len(album.labels), _ALL: len(album.figures)}
    counts.update(sorted(Counter(album.labels.values()).items()))
    if not album.results:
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
        words = st.text_input(
            "Search", placeholder="Search captions, patents and files", label_visibility="collapsed"
        ).casefold()
        found = [figure for figure in _figures(album, which) if _mentions(figure, words)]
        st.caption(counted(len(found), "figure"), width="content")
        shown = one_page(found, f"label-page-{which}-{words}")
    tickable_grid(album, shown, f"label-{which}", lambda figure: standing(album, figure))


def tickable_grid(
    album: Album,
    shown: Sequence[Figure],
    key: str,
    name_of: Callable[[Figure], str],
    concept: str = "",
    *,
    captioned: bool = False,
) -> None:
    """Thumbnails under the buttons that label the ticked ones. `concept` is the one to offer first.

    Ticks stay from page to page of the list that `key` names.
    """
    ticked = [figure for figure in album.figures if st.session_state.get(_box(key, figure))]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.button("Tick page", disabled=not shown, on_click=_tick, args=[key, shown, True])
        st.button("Untick", disabled=not ticked, on_click=_tick, args=[key, ticked, False])
        st.selectbox(
            "Concept",
            album.concepts,
            index=album.concepts.index(concept) if concept in album.concepts else None,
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
            on_click=lambda: _label(album, key, ticked, st.session_state[chosen] or ""),
        )
        labelled = any(figure.id in album.labels for figure in ticked)
        st.button("Unlabel", disabled=not labelled, on_click=_label, args=[album, key, ticked, ""])
        offer_removal(album.project, "Delete", ticked)
        undo_button(album.project, "figures")

    def below(figure: Figure) -> None:
        st.checkbox(name_of(figure), key=_box(key, figure), wrap=False, persist_state="page")
        if captioned:
            st.caption(plain(shorten(figure.caption, _CAPTION_LENGTH, placeholder="…")))

    figure_grid(album, shown, key, below)
    if not shown:
        st.caption("There is no such figure.")


def _figures(album: Album, which: str) -> list[Figure]:
    if which == _ALL:
        return album.figures
    if which != _UNLABELLED:
        return [figure for figure in album.figures if album.labels.get(figure.id) == which]

    def confidence(figure: Figure) -> float:
        return guess[1] if (guess := album.results and album.results.guess(figure)) else 0

    return sorted((figure for figure in album.figures if figure.id not in album.labels), key=confidence)


def _mentions(figure: Figure, words: str) -> bool:
    text = f"{figure.caption} {figure.patent} {figure.file}".casefold()
    return all(word in text for word in words.split())


def _box(key: str, figure: Figure) -> str:
    return f"{key}-tick-{figure.id}"


def _tick(key: str, figures: Sequence[Figure], ticked: bool) -> None:
    st.session_state.update({_box(key, figure): ticked for figure in figures})


@guarded
def _label(album: Album, key: str, figures: Sequence[Figure], concept: str) -> None:
    label_figures(album.project, [figure.id for figure in figures], concept)
    _tick(key, figures, False)
