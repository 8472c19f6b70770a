"""The review queue: one family at a time, answered with one key."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from core.domain.answers import Answer
from core.domain.labels import UNSURE
from core.domain.tree import OFF_TOPIC, ROOT
from core.domain.wording import counted, paragraph
from core.services.label import Draft, Order, Question, Queue, Session

from ..text import plain
from ..widgets import KEPT
from .card import answer_card
from .reading import family_on_show, read_family, shown_patents
from .widgets import (
    ask_whether,
    category_box,
    releasing_the_keys,
    save,
    second_category_box,
    second_of,
    similar_examples,
    with_second,
)

ORDERS: dict[Order, str] = {
    "instructive": "Most to learn",
    "random": "At random",
    "unsure": "Marked unsure",
    "unfinished": "Unfinished",
}
_ALL_LABELLED = (
    "Every family has a label: as an example to learn from, or as a reference or audit answer that scores the model."
)


def review_tab(session: Session) -> None:
    """The choice of queue, and the family at its head."""
    labelling = session.labelling
    text, answers = st.columns(2 if labelling.tree.takes_sets else [3, 2], gap="medium")
    with text:
        queue = _chosen_queue(session)
        if queue.order in ("unsure", "unfinished") and (waiting := len(queue.rows(labelling, session.model))):
            st.caption(f"{counted(waiting, 'family is', 'families are')} {ORDERS[queue.order].lower()}.")
    skipped: set[str] = st.session_state.setdefault("queue-skipped", set())
    if (shown := family_on_show(session, queue, skipped)) is None:
        why = "" if len(labelling.open_rows) else _ALL_LABELLED
        left = len(labelling.unfinished) if queue.order != "unfinished" else 0
        why += f" {counted(left, 'label leaves', 'labels leave')} something undecided: see Unfinished." * bool(left)
        text.success(f"Nothing is waiting in this queue. {why}", icon=":material/done_all:")
        if skipped:
            text.button("Go back to those that you skipped", on_click=skipped.clear)
        return
    row, model = shown
    if labelling.tree.takes_sets:
        draft = Draft.about(row, labelling, model.by_facet)
        with text:
            read_family(session, model, row, list(draft.guesses))
        with answers:
            _card(session, queue, row, draft, skipped)
    else:
        question = Question.about(row, labelling, model.predictions)
        with text:
            read_family(session, model, row, [node for node, chance in question.options[:1] if chance])
        with answers:
            _answers(session, queue, question)
    with answers:
        similar_examples(labelling, model.space, row)


def _chosen_queue(session: Session) -> Queue:
    labelling = session.labelling
    any_unfinished = labelling.unfinished or st.session_state.get("queue-order") == "unfinished"
    orders = [order for order in ORDERS if order != "unfinished" or any_unfinished]
    with st.container(horizontal=True, vertical_alignment="center", wrap=labelling.tree.takes_sets):
        settings: dict[str, Any] = {
            "format_func": ORDERS.__getitem__,
            "key": "queue-order",
            "wrap": labelling.tree.takes_sets,
            **KEPT,
        }
        order: Any = st.segmented_control("Order", orders, default="instructive", required=True, **settings)
        if labelling.tree.sole_category:
            return Queue(order)
        with releasing_the_keys("queue-branch"):
            branch = category_box("In any category", labelling.tree, "queue-branch")
    return Queue(order, branch or ROOT)


def _card(session: Session, queue: Queue, row: int, draft: Draft, skipped: set[str]) -> None:
    labelling, said = session.labelling, session.labelling.answer(row)
    key = f"answer-{labelling.patent(row).id}"

    def store(answer: Answer) -> None:
        if answer.outside == said.outside == UNSURE:
            _later(session, queue, row)
        elif answer.outside == UNSURE and row in labelling.labels:  # which would take away what has been answered
            skipped.add(labelling.patent(row).id)
            st.toast("Skipped for now. What was answered earlier stays.")
        else:
            save(session.project, [labelling.decision(row, answer, queue.chosen_by)])

    if row in labelling.to_refine:
        split = labelling.tree.quoted(node for node in said.nodes if labelling.tree.children(node))
        st.caption(
            plain(f"{split} was split. Which part is this in? {counted(len(labelling.to_refine), 'label')} to go.")
        )
    elif row in labelling.unfinished:
        st.caption(plain(f"Answered so far: {said.in_words(labelling.tree, briefly=True)}"))
    if draft.off_topic:
        st.caption(f"The model suggests **Off-topic** · {draft.off_topic:.0%}")
    answer_card(labelling.tree, key, store, draft.answer, draft.options)


def _answers(session: Session, queue: Queue, question: Question) -> None:
    tree, row, said = session.labelling.tree, question.row, session.labelling.answer(question.row)
    # Every key names the family, so that a key pressed twice cannot answer for the next one unseen.
    key = f"answer-{session.labelling.patent(row).id}"

    def answer(node: str | None) -> None:
        given = with_second(tree, said, node, st.session_state.get(f"{key}-second")) if node else None
        if given and save(session.project, [session.labelling.decision(row, given, queue.chosen_by)]):
            st.session_state.pop(f"{key}-other", None)

    def button(text: str, node: str, shortcut: str, **options: Any) -> None:
        options |= {"shortcut": shortcut, "width": "stretch"}
        st.button(text, f"{key}-{shortcut}-{node}", on_click=answer, args=[node], **options)

    def unsure_button() -> None:
        if queue.order == "unsure":
            later = partial(_later, session, queue, row)
            st.button("Later", f"{key}-later", on_click=later, shortcut="U", width="stretch")
        elif not question.refining:
            button("Unsure", UNSURE, "U")

    with st.container(gap="xsmall"):
        if sole := tree.sole_category:
            ask_whether(tree, sole)
            with st.container(horizontal=True, gap="xsmall", wrap=False):
                button("**Yes**", sole, "Y")
                button("**No**", OFF_TOPIC, "N")
                unsure_button()
            chance = dict(question.options).get(sole)
            st.caption(paragraph(chance and f"The model gives it {chance:.0%}.", "A no labels it Off-topic."))
            return
        _suggestions(session, question, button)
        with st.container(horizontal=True, gap="xsmall", wrap=False):
            button("Off-topic", OFF_TOPIC, "O")
            unsure_button()
        other = f"{key}-other"
        category_box("Another category", tree, other, on_change=lambda: answer(st.session_state[other]))
        with releasing_the_keys(f"{key}-second"):
            second_category_box("Second category (choose it first)", tree, f"{key}-second", second_of(tree, said))


def _suggestions(session: Session, question: Question, button: Callable[..., None]) -> None:
    tree = session.labelling.tree
    if question.refining and question.parent:
        left = counted(len(session.labelling.to_refine), "label")
        st.caption(plain(f"“{tree.name(question.parent)}” was split. Which part is this in? {left} to go."))
    if not question.options:
        st.caption("Nothing links this family to a category yet, so there is no suggestion. Choose one below.")
    for number, (node, probability) in enumerate(question.options, 1):
        chance = "" if probability is None else f" · {probability:.0%}"
        scope = f" — {tree[node].note}" if node in tree and tree[node].note else ""
        text = f"**{plain(tree.distinct_name(node))}**{chance}"
        button(text, node, str(number), wrap=False, help=plain(tree.path(node) + scope))
    if question.parent:
        text = f"Only “{plain(tree.name(question.parent))}”"
        explanation = "It belongs in this branch, but in none of the categories under it."
        button(text, question.parent, "P", wrap=False, help=explanation)


def _later(session: Session, queue: Queue, row: int) -> None:
    """Send a family to the back of those marked unsure."""
    shown = shown_patents(session, queue)
    for waiting in session.labelling.unsure:
        shown.setdefault(session.labelling.patent(waiting).id)
    shown[session.labelling.patent(row).id] = shown.pop(session.labelling.patent(row).id)
