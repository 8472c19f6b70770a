"""A pass through one category: one family at a time, answered yes or no with one key."""

from functools import partial

import streamlit as st

from core.domain.answers import Answer
from core.domain.tree import OFF_TOPIC
from core.domain.wording import counted
from core.services.label import CategoryQueue, Session, WorkingModel, record

from ..text import plain
from ..widgets import KEPT, guarded
from .reading import family_on_show, read_family, shown_patents
from .widgets import ask_whether, category_to_work_on

_ORDERS = "Likeliest first", "Most doubtful first"
_RECENT = 10


def yes_or_no_tab(session: Session) -> None:
    """The choice of category, and the next family that is undecided on it."""
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        node = category_to_work_on(session.labelling, "yes-or-no-node", "K")
        order = st.segmented_control("Order", _ORDERS, default=_ORDERS[0], required=True, key="yes-or-no-order", **KEPT)
    queue = CategoryQueue(node, doubtful_first=order == _ORDERS[1])
    skipped: set[str] = st.session_state.setdefault(f"yes-or-no-skipped-{node}", set())
    if (shown := family_on_show(session, queue, skipped)) is None:
        st.success("No family is waiting for an answer on this category.", icon=":material/done_all:")
        if skipped:
            st.button(f"Go back to the {len(skipped):,} skipped", on_click=skipped.clear)
        return
    row, model = shown
    text, answers = st.columns([3, 2], gap="medium")
    with text:
        read_family(session, model, row, [node])
    with answers, st.container(gap="xsmall"):
        _question(session, model, row, node, skipped)
        st.caption(_progress(session, queue))


def _question(session: Session, model: WorkingModel, row: int, node: str, skipped: set[str]) -> None:
    labelling, tree, said = session.labelling, session.labelling.tree, session.labelling.answer(row)
    patent_id = labelling.patent(row).id
    # Every key names the family, so that a key pressed twice cannot answer for the next one unseen.
    key = f"yes-or-no-{node}-{patent_id}"

    def button(text: str, answer: Answer, shortcut: str) -> None:
        store = partial(guarded(record), session.project, [labelling.decision(row, answer, "search")])
        st.button(text, f"{key}-{shortcut}", on_click=store, shortcut=shortcut, width="stretch")

    ask_whether(tree, node)
    with st.container(horizontal=True, gap="xsmall", wrap=False):
        button("**Yes**", said.with_yes(tree, node), "Y")
        button("**No**", said.with_no(tree, node), "N")
    with st.container(horizontal=True, gap="xsmall", wrap=False):
        button("Off-topic", Answer((OFF_TOPIC,)), "O")
        st.button("Skip", f"{key}-skip", on_click=skipped.add, args=[patent_id], shortcut="S", width="stretch")
    if chance := float(model.about(node).take([row]).under([node])[0, 0]):
        st.caption(f"The model gives it {chance:.0%}.")
    if row in labelling.labels:
        st.caption(plain(f"Answered so far: {said.in_words(tree, briefly=True)}"))


def _progress(session: Session, queue: CategoryQueue) -> str:
    """The examples so far, and how often the last answers were yes, which tells when to stop."""
    labelling, node = session.labelling, queue.node
    rows = (row for row in map(labelling.row_of, shown_patents(session, queue)) if row in labelling.labels)
    recent = [labelling.answer(row) for row in rows if row is not None and not labelling.awaits(row, node)][-_RECENT:]
    yes = sum(node in answer.nodes for answer in recent)
    lately = f" Yes to {yes} of your last {len(recent)}." if len(recent) > 1 else ""
    examples = counted(labelling.example_counts[node], "example")
    return f"This category has {examples}.{lately} An answer here says nothing of the other categories."
