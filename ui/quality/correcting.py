"""Correcting one earlier answer of the audit, as blind as when it was given."""

from functools import partial

import streamlit as st

from core.services.audit import correct_answer
from core.storage.audits import AUDITS
from core.storage.decisions import place_in_words
from core.storage.project import Project

from .. import state
from ..text import plain
from ..undo import undo_button
from .checking import CORRECTING, blind_question, set_correcting


def is_correcting(project: Project) -> bool:
    """Whether the user has asked to correct an answer, and there is one."""
    audits = project.read(AUDITS) if st.session_state.get(CORRECTING) else ()
    correcting = bool(audits and audits[-1].sample(project.labels()))
    set_correcting(correcting)
    return correcting


def correction(project: Project) -> None:
    """The checked families, the latest first, and the question again for one of them."""
    audit, patents = project.read(AUDITS)[-1], state.patents(project)
    answers = audit.sample(project.labels())
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title("Correct an answer", width="content", anchor=False)
        st.space("stretch")
        undo_button(project, "audit")
        st.button("Done", type="primary", on_click=set_correcting, args=[False])
    titles = {
        place: f"{number}. {label.patent_id} {patents[label.patent_id].title}"
        for number, (place, label) in enumerate(answers.items(), 1)
    }
    place = st.selectbox("Checked family", list(titles)[::-1], format_func=titles.__getitem__)
    answer = answers[place]
    st.markdown(f"Your answer: **{plain(place_in_words(project.tree(), answer.node))}**")
    st.caption("Correct slips only. Changing an answer because you have seen the model's guess flatters the scores.")
    blind_question(project, audit.frame[place], partial(correct_answer, project, answer.patent_id, seen=answer.node))
