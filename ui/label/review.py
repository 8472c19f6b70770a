"""The review queue: one family at a time, answered with one key."""

from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.domain.labels import UNSURE
from core.domain.numbers import google_patents_url
from core.domain.tree import OFF_TOPIC, ROOT
from core.domain.wording import counted
from core.services.label import Order, Question, Queue, Session, WorkingModel

from ..patents import facts_of, patent_text
from ..text import plain
from ..widgets import KEPT
from .widgets import category_box, save, second_category_box, similar_examples

ORDERS: dict[Order, str] = {"instructive": "Most to learn", "random": "At random", "unsure": "Marked unsure"}
_TEXT_HEIGHT = 285
_ALL_LABELLED = (
    "Every family has a label: as an example to learn from, or as a reference or audit answer that scores the model."
)


def review_tab(session: Session) -> None:
    """The choice of queue, and the family at its head."""
    text, answers = st.columns([3, 2], gap="medium")
    with text:
        queue = _chosen_queue(session)
        if queue.order == "unsure" and (unsure := len(queue.rows(session.labelling, session.model))):
            st.caption(f"{counted(unsure, 'family is', 'families are')} marked unsure.")
    if (shown := _family_on_show(session, queue)) is None:
        why = "" if len(session.labelling.open_rows) else _ALL_LABELLED
        text.success(f"Nothing is waiting in this queue. {why}", icon=":material/done_all:")
        return
    row, model = shown
    question = Question.about(row, session.labelling, model.predictions)
    with text:
        _patent(session, model, question)
    with answers:
        _answers(session, queue, question)
        similar_examples(session.labelling, model.space, row)


def _chosen_queue(session: Session) -> Queue:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        settings: dict[str, Any] = {"format_func": ORDERS.__getitem__, "key": "queue-order", **KEPT}
        order: Any = st.segmented_control("Order", ORDERS, default="instructive", required=True, **settings)
        with _releasing_the_keys("queue-branch"):
            branch = category_box("In any category", session.labelling.tree, "queue-branch")
    return Queue(order, branch or ROOT)


def _family_on_show(session: Session, queue: Queue) -> tuple[int, WorkingModel] | None:
    """A family and its suggestions stay until it is answered, whatever is learnt meanwhile. Undo brings it back."""
    labelling, shown = session.labelling, _shown_patents(queue)
    waiting = (row for row in map(labelling.row_of, shown) if row is not None and queue.holds(labelling, row))
    row = next(waiting, None)
    if row is None or (labelling.to_refine and row not in labelling.to_refine and queue.order != "unsure"):
        row = next(iter(queue.rows(labelling, session.model)), None)
    if row is None:
        return None
    shown[labelling.patent(row).id] = None
    pinned_for, model = st.session_state.get("queue-model", (None, None))
    if pinned_for != (id(session.learner), row, labelling.tree):
        model = session.model_for(row)
        st.session_state["queue-model"] = (id(session.learner), row, labelling.tree), model
    return row, model


def _shown_patents(queue: Queue) -> dict[str, None]:
    """The patents that a queue has shown in this browser tab, in order."""
    shown: dict[str, None] = st.session_state.setdefault(f"queue-trail-{queue.order}-{queue.branch}", {})
    return shown


def _patent(session: Session, model: WorkingModel, question: Question) -> None:
    patent, (best, probability) = session.labelling.patent(question.row), next(iter(question.options), (ROOT, None))
    corpus = session.labelling.prepared.corpus
    words = model.instant.explain(corpus, question.row, best, 6) if model.instant and probability else []
    with st.container(gap=None):
        st.markdown(f"#### {plain(patent.title or patent.id)}", anchors=False, text_alignment="left")
        link = f" · [Google Patents]({url})" if (url := google_patents_url(patent.id)) else ""
        st.caption(facts_of(patent) + link)
    # The key makes each family start at the top of the box.
    with st.container(height=_TEXT_HEIGHT, key=f"text-{question.row}"):
        patent_text(patent, words, open_claims=not patent.abstract)
    if words:
        st.caption(plain(f"Why “{session.labelling.tree.distinct_name(best)}”: {', '.join(words)}"), wrap=False)


def _answers(session: Session, queue: Queue, question: Question) -> None:
    tree, row, label = session.labelling.tree, question.row, session.labelling.labels.get(question.row)
    # Every key names the family, so that a key pressed twice cannot answer for the next one unseen.
    key = f"answer-{session.labelling.patent(row).id}"

    def answer(node: str | None) -> None:
        second = st.session_state.get(f"{key}-second")
        if node and save(session.project, [session.labelling.decision(row, node, queue.chosen_by, second)]):
            st.session_state.pop(f"{key}-other", None)

    def button(text: str, node: str, shortcut: str, **options: Any) -> None:
        st.button(text, f"{key}-{shortcut}-{node}", on_click=answer, args=[node], shortcut=shortcut, **options)

    with st.container(gap="xsmall"):
        if question.refining and question.parent:
            left = counted(len(session.labelling.to_refine), "label")
            st.caption(plain(f"“{tree.name(question.parent)}” was split. Which part is this in? {left} to go."))
        if not question.options:
            st.caption("Nothing links this family to a category yet, so there is no suggestion. Choose one below.")
        for number, (node, probability) in enumerate(question.options, 1):
            chance = "" if probability is None else f" · {probability:.0%}"
            scope = f" — {tree[node].note}" if node in tree and tree[node].note else ""
            text = f"**{plain(tree.distinct_name(node))}**{chance}"
            button(text, node, str(number), width="stretch", wrap=False, help=plain(tree.path(node) + scope))
        if question.parent:
            text = f"Only “{plain(tree.name(question.parent))}”"
            explanation = "It belongs in this branch, but in none of the categories under it."
            button(text, question.parent, "P", width="stretch", wrap=False, help=explanation)
        with st.container(horizontal=True, gap="xsmall", wrap=False):
            button("Off-topic", OFF_TOPIC, "O", width="stretch")
            if queue.order == "unsure":
                later = partial(_later, session, queue, row)
                st.button("Later", f"{key}-later", on_click=later, shortcut="U", width="stretch")
            elif not question.refining:
                button("Unsure", UNSURE, "U", width="stretch")
        other = f"{key}-other"
        category_box("Another category", tree, other, on_change=lambda: answer(st.session_state[other]))
        second = label.second_node if label else None
        with _releasing_the_keys(f"{key}-second"):
            second_category_box("Second category (choose it first)", tree, f"{key}-second", second)


def _releasing_the_keys(key: str) -> DeltaGenerator:
    """A place for a list. It is drawn anew after a choice, or the list would keep the focus and swallow the keys."""
    return st.container(key=f"{key}-holding-{st.session_state.get(key)}")


def _later(session: Session, queue: Queue, row: int) -> None:
    """Send a family to the back of those marked unsure."""
    shown = _shown_patents(queue)
    for waiting in session.labelling.unsure:
        shown.setdefault(session.labelling.patent(waiting).id)
    shown[session.labelling.patent(row).id] = shown.pop(session.labelling.patent(row).id)
