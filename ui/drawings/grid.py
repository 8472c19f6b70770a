"""A grid of thumbnails, and the dialog that shows one figure in full."""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

import streamlit as st

from core.domain.figures import Figure
from core.domain.numbers import google_patents_url, spellings_of
from core.services.drawings import FigureCollection

from .. import state
from ..patents import patent_text
from ..progress import progress_bar
from ..text import plain

T = TypeVar("T")
COLUMNS = 6
PER_PAGE = 2 * COLUMNS
DIALOG_HEIGHT = 280
LARGE_SIDE = 1_000

_OPEN, _IN_DIALOG = "figure-to-open", "figure-in-dialog"


def one_page(items: Sequence[T], key: str) -> Sequence[T]:
    """Draw the page numbers, and give what is on the chosen page."""
    if (pages := math.ceil(len(items) / PER_PAGE)) < 2:
        return items
    page = min(st.pagination(pages, key=key, max_visible_pages=5), pages)
    return items[(page - 1) * PER_PAGE : page * PER_PAGE]


def figure_grid(
    collection: FigureCollection, shown: Sequence[Figure], key: str, below: Callable[[Figure], object]
) -> None:
    """Thumbnails, each over what `below` draws for it and a button that opens it."""
    pictures = collection.thumbnails(shown)
    for start in range(0, len(shown), COLUMNS):
        for column, figure in zip(st.columns(COLUMNS, gap="xsmall"), shown[start : start + COLUMNS], strict=False):
            with column.container(border=True, gap=None, height="stretch"):
                if figure.id in pictures:
                    st.image(pictures[figure.id], width="stretch", output_format="PNG", alt=_described(figure))
                below(figure)
                st.button(
                    plain(figure.patent or figure.name.rpartition("/")[2]),
                    key=f"{key}-open-{figure.id}",
                    type="tertiary",
                    icon=":material/zoom_in:",
                    wrap=False,
                    on_click=st.session_state.update,
                    args=[{_OPEN: figure.id}],
                )


def show_opened_figure(collection: FigureCollection) -> None:
    """The figure whose button was just pressed, over the page."""
    if figure_id := st.session_state.pop(_OPEN, None):
        st.session_state[_IN_DIALOG] = figure_id
        _dialog(collection)


def label_or_guess(collection: FigureCollection, figure: Figure) -> str:
    """A figure's label, or else the model's guess, as Markdown."""
    if figure.id in collection.labels:
        return f"**{plain(collection.labels[figure.id])}**"
    guess = collection.guess(figure)
    return f"{plain(guess[0])}?" if guess else "No label"


@st.dialog("Figure", width="large")
def _dialog(collection: FigureCollection) -> None:
    state.current_project()  # leaves the page if another tab has deleted it
    # A look-alike's button reruns only the dialog, which then turns to that figure.
    wanted = st.session_state[_IN_DIALOG] = st.session_state.pop(_OPEN, None) or st.session_state[_IN_DIALOG]
    if (figure := next((other for other in collection.figures if other.id == wanted), None)) is None:
        st.caption("This figure has been removed.")
        return
    picture, facts = st.columns([1, 2], gap="medium")
    large = collection.picture(figure, LARGE_SIDE)
    picture.image(large, width=DIALOG_HEIGHT, output_format="PNG", alt=_described(figure))
    with facts.container(height=DIALOG_HEIGHT, border=False):
        _facts(collection, figure)
    heading = st.container(horizontal=True, vertical_alignment="center")
    title = heading.empty()
    same_patent = heading.toggle("Also from the same patent")
    with progress_bar("Measuring the figures") as progress:
        alike, measure = collection.look_alikes(figure, COLUMNS, same_patent, progress)
    title.markdown(f"**Figures that look like this one**, judged by {measure}", width="stretch")
    figure_grid(collection, alike, "alike", lambda other: st.caption(label_or_guess(collection, other), wrap=False))
    if not alike:
        st.caption("There is no other figure to compare it with.")


def _facts(collection: FigureCollection, figure: Figure) -> None:
    known = state.patents(collection.project)  # the offices' file names lack the kind code
    patent = known.get(spellings_of(known, [figure.patent]).get(figure.patent, figure.patent))
    title, *details = filter(None, [patent.title if patent else "", figure.patent, figure.name])
    st.header(plain(title), anchor=False)
    st.caption(plain(" · ".join(details)))
    st.text(figure.caption or "This figure has no caption.")
    if figure.caption_is_guess:
        st.caption("This patent has more or fewer sheets than figures, so the caption may be a neighbouring sheet's.")
    said = [f"Labelled as **{plain(collection.labels[figure.id])}**."] if figure.id in collection.labels else []
    if guess := collection.guess(figure):
        said.append(f"The model says **{plain(guess[0])}** ({guess[1]:.0%}).")
    st.markdown(" ".join(said))
    if url := google_patents_url(figure.patent):
        st.link_button("Open on Google Patents", url, icon=":material/open_in_new:")
    if patent:
        patent_text(patent)


def _described(figure: Figure) -> str:
    return plain(figure.caption[:200] or figure.name)
