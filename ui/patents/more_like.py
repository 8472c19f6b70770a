"""“More like this” in the patent view, and the trail of patents that it leads along."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from core.analysis.similarity import Index, more_like
from core.domain.errors import GroveError
from core.features.corpus import PreparedCorpus
from core.features.space import FeatureSpace

from ..text import plain

SHOWN = 8
QUERY_HELP = "Among the 100 most similar, those that are also about this come first."
_TRAIL = "patent-trail"


def forget_trail() -> None:
    """Start afresh, as a patent is opened from a list."""
    st.session_state.pop(_TRAIL, None)


def end_of_trail(opened: int) -> int:
    """The row to show: the one that was opened, or else the last one followed from it, with a way back."""
    trail: list[int] = st.session_state.get(_TRAIL, [])
    if trail:
        st.button("Back to the last patent", type="tertiary", icon=":material/arrow_back:", on_click=_go_back)
    return trail[-1] if trail else opened


def more_like_this(
    row: int, prepared: PreparedCorpus, space: Callable[[], FeatureSpace], note: Callable[[int], str]
) -> None:
    """The nearest families, each with a `note`. Nothing is computed until the user unfolds it."""
    section = st.expander("More like this", icon=":material/join_inner:", key="more-like-this", on_change="rerun")
    if not section.open:
        return
    with section, st.container(gap="xsmall"):
        query = st.text_input("Favour those about", placeholder="Optional", help=QUERY_HELP, key="more-like-query")
        try:
            with st.spinner("Comparing the patents"):
                matches = more_like(Index.of(prepared.corpus, space()), row, query, SHOWN)
        except GroveError as error:
            st.info(plain(error), icon=":material/search_off:")
            return
        for caution in matches.cautions:
            st.warning(plain(caution), icon=":material/warning:")
        for other, similarity in zip(matches.rows, matches.similarity, strict=True):
            patent = prepared.corpus.patents[other]
            with st.container(gap=None):
                follow: dict[str, Any] = {"key": f"more-like-{other}", "on_click": _follow, "args": [other]}
                st.button(plain(patent.title or patent.id), type="tertiary", size="small", wrap=False, **follow)
                facts = [f"Similarity {similarity:.2f}", note(other), "; ".join(patent.assignee), patent.year]
                st.caption(plain(" · ".join(str(fact) for fact in facts if fact)), wrap=False)
        if not matches.rows:
            st.caption("No other family resembles it.")


def _follow(row: int) -> None:
    st.session_state[_TRAIL] = [*st.session_state.get(_TRAIL, []), row]


def _go_back() -> None:
    st.session_state[_TRAIL] = st.session_state.get(_TRAIL, [])[:-1]
