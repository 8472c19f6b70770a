"""Paste a text, and see its codes."""

import pandas as pd
import streamlit as st

from core.charts.codes import tags_chart
from core.domain.errors import GroveError
from core.domain.patents import Patent
from core.methods.tagging.tagger import Tag
from core.services.tag_text import patent_meant, tag_patent
from core.storage.project import Project

from .. import state
from ..charts import show_chart
from ..text import plain
from .choosing import Chosen
from .titles import title_list_upload

_ANSWER = "tagger-answer"
_SCORE = st.column_config.ProgressColumn(format="%d%%", min_value=0, max_value=100, width=110)


def text_section(project: Project, tagger: Chosen) -> None:
    """The text on the left, and its codes on the right."""
    asking, answer = st.columns([2, 3], gap="medium")
    with asking:
        with st.form("text-to-tag", border=False):
            text = st.text_area(
                "Text",
                height=250,
                key="tagger-text",
                placeholder="Paste an abstract, a claim or a product description in English, or a patent's number.",
                persist_state="session",
            )
            asked = st.form_submit_button("Find codes", type="primary", icon=":material/sell:")
        found = tagger.card.assessment
        st.caption(
            f"On {found.patents:,} patents that it had not seen, its best code was right {found.top_1:.0%} of the "
            f"time. It knows {len(tagger.card.counts):,} codes."
        )
        untitled = not tagger.card.counts.keys() <= tagger.titles.keys()
        if untitled and title_list_upload(project, "Add the codes' titles"):
            st.rerun()
    if not (asked or text):
        return
    with answer:
        try:
            patent = patent_meant(text, state.prepared_corpus(project))
            tags = _tags_of(tagger, patent)
        except GroveError as error:
            st.error(plain(error))
            return
        if patent.id:
            st.caption(plain(f"{patent.id} · {patent.title}"), wrap=False)
        _tags(tags, tagger.titles)


def _tags_of(tagger: Chosen, patent: Patent) -> list[Tag]:
    """The last answer is kept, because a BERT tagger takes seconds."""
    question = tagger.folder, patent
    if st.session_state.get(_ANSWER, [None])[0] != question:
        with st.spinner("Reading the text"):
            st.session_state[_ANSWER] = question, tag_patent(*question)
    tags: list[Tag] = st.session_state[_ANSWER][1]
    return tags


def _tags(tags: list[Tag], titles: dict[str, str]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        likely = ", ".join(tag.code for tag in tags if tag.likely)
        verdict = f"Most likely: **{plain(likely)}**" if likely else "**No code is likely.** These come closest."
        st.markdown(verdict, width="stretch")
        views = ["Hierarchy", "Ranked"]
        view = st.segmented_control("View", views, default=views[0], required=True, label_visibility="collapsed")
    if view == "Hierarchy":
        show_chart(tags_chart(tags, titles), "The best codes in their hierarchy, with their scores", "tags")
    else:
        rows = [{"Code": tag.code, "Score": 100 * tag.score, "Title": titles.get(tag.code, "")} for tag in tags]
        st.dataframe(pd.DataFrame(rows), hide_index=True, column_config={"Score": _SCORE}, alt="The best codes")
