"""The offer to go on without embeddings when the encoder cannot be had."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

import streamlit as st

from core.domain.errors import EncoderUnavailable, GroveError
from core.domain.progress import Progress
from core.domain.runs import Recipe
from core.services.explore import LandscapeView
from core.services.projects import Project
from core.services.similar import NO_ENCODER, MapData, project_encoder

from . import state
from .progress import progress_bar
from .text import plain

T = TypeVar("T")
_WITHOUT = "without-encoder"  # set in a browser tab whose user chose to go on without embeddings


def run_or_offer(key: str, clicked: bool, recipe: Recipe, work: Callable[[Recipe, Progress], T]) -> T | None:
    """Do `work` with a progress bar once `clicked`. If the encoder fails, say so and let the user choose."""
    if st.session_state.get(f"{key}-without"):
        clicked, recipe = True, replace(recipe, changes={**recipe.changes, "encoder": NO_ENCODER})
    if not clicked:
        return None
    try:
        with progress_bar("Starting") as progress:
            return work(recipe, progress)
    except EncoderUnavailable as error:
        st.warning(plain(error), icon=":material/cloud_off:")
        if recipe.method == "instant":
            st.caption("Instant can work from the words, codes and owners alone. It is a few points less accurate.")
            st.button("Go on without embeddings", key=f"{key}-without", type="primary")
    except GroveError as error:  # the rest of the page may hold the remedy
        st.error(plain(error), icon=":material/error:")
    return None


def encoder_in_use(project: Project) -> str:
    """The project's encoder, unless the user chose to go on without it."""
    return NO_ENCODER if st.session_state.get(_WITHOUT) else project_encoder(project)


def with_encoder(project: Project, work: Callable[[str, Progress], T]) -> T:
    """Do `work` with `encoder_in_use`. If that fails, the page ends with the offer."""

    def attempt(recipe: Recipe, progress: Progress) -> T:
        if recipe.changes:
            st.session_state[_WITHOUT] = True
        return work(encoder_in_use(project), progress)

    return run_or_offer("features", True, Recipe(), attempt) or st.stop()


def require_map_data(project: Project, view: LandscapeView | None) -> MapData:
    """The features of a view's families or, without one, of the project's."""
    prepared = state.corpus_of(project, view.landscape) if view else state.prepared_corpus(project)
    return with_encoder(project, partial(MapData.of, project, prepared, view))
