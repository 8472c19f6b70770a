"""“More like this”: the families that resemble the open one."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from core.domain.errors import GroveError
from core.domain.runs import Run
from core.services.projects import PreparedCorpus, Project
from core.services.similar import MapData, project_encoder

from ..text import plain
from .trail import follow

QUERY_HELP = "Among the 100 most similar, those that are also about this come first."
SIMILAR_SHOWN = 8


def more_like_this(row: int, load: Callable[[], MapData], note: Callable[[int], str]) -> None:
    """The nearest families, each with a `note`. Nothing is computed until the user unfolds it."""
    section = st.expander("More like this", icon=":material/join_inner:", key="more-like-this", on_change="rerun")
    if not section.open:
        return
    with section, st.container(gap="xsmall"):
        query = st.text_input("Favour those about", placeholder="Optional", help=QUERY_HELP, key="more-like-query")
        try:
            with st.spinner("Comparing the patents"):
                matches = (data := load()).like_family(row, query, SIMILAR_SHOWN)
        except GroveError as error:
            st.info(plain(error), icon=":material/search_off:")
            return
        for caution in matches.cautions:
            st.warning(plain(caution), icon=":material/warning:")
        for other, similarity in zip(matches.rows, matches.similarity, strict=True):
            patent = data.prepared.corpus.patents[other]
            with st.container(gap=None):
                button: dict[str, Any] = {"key": f"more-like-{other}", "on_click": follow, "args": [other]}
                st.button(plain(patent.title or patent.id), type="tertiary", size="small", wrap=False, **button)
                facts = [f"Similarity {similarity:.2f}", note(other), "; ".join(patent.assignee), patent.year]
                st.caption(plain(" · ".join(str(fact) for fact in facts if fact)), wrap=False)
        if not matches.rows:
            st.caption("No other family resembles it.")


def without_encoding(project: Project, prepared: PreparedCorpus, run: Run) -> MapData:
    """Opening a patent must not start minutes of encoding."""
    return MapData.of(project, prepared, None, project_encoder(project, ready_in=run))
