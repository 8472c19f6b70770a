"""The blind check: one drawn family at a time, with nothing of the model's on screen."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from core.domain.families import family_record
from core.domain.labels import UNSURE
from core.domain.tree import OFF_TOPIC
from core.evaluation.sampling import reading_time
from core.services.audit import answer_audit
from core.storage.audits import AUDITS, Family
from core.storage.project import Project

from .. import state
from ..callbacks import guarded
from ..label.keys import ignore_key_repeats
from ..patents.details import patent_heading, patent_text
from ..text import plain
from ..undo import undo_button

CHECKING = "audit-checking"
CORRECTING = "audit-correcting"
_ANSWER = "audit-answer"


def set_checking(checking: bool) -> None:
    """Enter or leave the blind check. Every answer is already saved."""
    st.session_state[CHECKING] = checking


def set_correcting(correcting: bool) -> None:
    """Enter or leave the correction of earlier answers."""
    st.session_state[CORRECTING] = correcting


def family_to_check(project: Project) -> Family | None:
    """The next family, while the user is checking."""
    audits = project.read(AUDITS) if st.session_state.get(CHECKING) else ()
    family = audits[-1].next_family(project.labels()) if audits else None
    set_checking(family is not None)
    return family


def blind_check(project: Project, family: Family) -> None:
    """The patent, and the choice of its category."""
    audit = project.read(AUDITS)[-1]
    done, total = len(audit.sample(project.labels())), len(audit.places)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title("Blind audit", width="content", anchor=False)
        st.space("stretch")
        st.button("Correct an answer", disabled=not done, on_click=set_correcting, args=[True])
        undo_button(project, "audit")
        st.button("Pause", icon=":material/pause:", on_click=set_checking, args=[False])
    st.progress(done / total, f"{done:,} of {total:,} checked · {reading_time(total - done)} left")
    blind_question(project, family, partial(answer_audit, project, family[0]))


def blind_question(project: Project, family: Family, save: Callable[[str], None]) -> None:
    """A family's text, beside the choice of a node to `save`."""
    tree, patents = project.tree(), state.patents(project)
    reading, choosing = st.columns([3, 2], gap="large")
    with reading:
        patent = family_record([patents[member] for member in family])
        patent_heading(patent)
        patent_text(patent)
        ignore_key_repeats()
    with choosing, st.container(border=True):
        # One box serves every family, so that it keeps the keyboard's focus.
        st.selectbox(
            "Where does it belong?",
            tree.walk(),
            None,
            tree.path,
            key=_ANSWER,
            placeholder="Type to search the categories",
            on_change=lambda: _answer(save, st.session_state[_ANSWER]),
        )
        with st.container(horizontal=True):
            for name, node in (("Off-topic", OFF_TOPIC), ("Unsure", UNSURE)):
                st.button(name, key=f"{_ANSWER}-{family[0]}-{node}", on_click=_answer, args=[save, node])
        st.caption("The model's guess is hidden, so that it cannot sway you. Choose a parent only if no child fits.")
        if noted := [node for node in tree.walk() if tree[node].note]:
            with st.expander("Scope notes"), st.container(height=260, border=False):
                for node in noted:
                    st.caption(f"**{plain(tree.path(node))}:** {plain(tree[node].note)}")


@guarded
def _answer(save: Callable[[str], None], node: str | None) -> None:
    st.session_state[_ANSWER] = None
    if node:
        save(node)
