"""The offer to go on without embeddings when the encoder cannot be had."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import streamlit as st

from core.domain.errors import EncoderUnavailable
from core.domain.progress import Progress
from core.domain.runs import Recipe
from core.features.embedding import NO_ENCODER

from .progress import progress_bar
from .text import plain

T = TypeVar("T")


def train_or_offer(key: str, clicked: bool, recipe: Recipe, work: Callable[[Recipe, Progress], T]) -> T | None:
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
        return None
