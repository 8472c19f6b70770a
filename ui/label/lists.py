"""The tabs that label several families at once: proposals for a class, search, and accepting suggestions."""

from collections.abc import Callable, Sequence

import streamlit as st

from core.analysis.labelling.queue import Queue
from core.analysis.labelling.search import (
    names_audited,
    proposals,
    search_similar,
    search_words,
    surest,
    with_suggestion,
)
from core.domain.errors import InputError
from core.domain.labels import Choice
from core.domain.tree import OFF_TOPIC, ROOT
from core.domain.wording import counted, listed
from core.features.keywords import wildcard_advice
from core.storage.decisions import label_in_words

from ..text import plain
from .reading import category_box, facts_of, short_name
from .session import LabelSession, save

PAGE = 6
_LIST_HEIGHT = 410


def proposals_tab(session: LabelSession) -> None:
    """Likely examples of one class, to confirm."""
    labelling, tree = session.labelling, session.labelling.tree
    classes = [*tree.leaves(), *([OFF_TOPIC] if OFF_TOPIC in session.model.predictions.columns else [])]
    if st.session_state.get("proposed-class") not in classes:
        st.session_state["proposed-class"] = min(classes, key=labelling.example_counts.__getitem__)

    def next_class() -> None:
        after = classes.index(st.session_state["proposed-class"]) + 1
        others = classes[after:] + classes[: after - 1]
        st.session_state["proposed-class"] = min(others or classes, key=labelling.example_counts.__getitem__)

    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        node = st.selectbox(
            "Class", classes, format_func=tree.path, key="proposed-class", label_visibility="collapsed", width=420
        )
        st.button("Next class", on_click=next_class, shortcut="N", help="The class with the fewest examples.")
        keywords = listed(tree.keywords(node), 6) or "none, so its name stands in"
        st.caption(plain(f"{counted(labelling.example_counts[node], 'example')} · Keywords: {keywords}"), wrap=False)
    _tick_list(
        session,
        f"proposals-{node}",
        lambda: proposals(labelling, session.model, node),
        lambda row: node,
        "search",
        f"Confirm as “{short_name(tree, node)}”",
        note=lambda row: "From its cluster" if row in labelling.candidates.get(node, ()) else "",
    )


def search_tab(session: LabelSession) -> None:
    """Families found by words or by similarity, to put in a category."""
    searches = {"These words": search_words, "Similar meaning": search_similar}
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        placeholder = 'Words, a "phrase", an owner or a patent number'
        query = st.text_input("Search", placeholder=placeholder, label_visibility="collapsed", icon=":material/search:")
        way = st.segmented_control("By", searches, default="These words", required=True, label_visibility="collapsed")
        node = category_box("Label the ticked as", session.labelling.tree, "search-category", width=300)
    key = f"search-{way}-{query}"
    if st.session_state.get("search-shown") != key:  # a search that is made again starts at its first hit
        st.session_state.update({"search-shown": key, f"{key}-passed": set(), f"{key}-page": []})
    if not query.strip():
        st.caption("Search to find examples of a class that the model misses, or to look up a label.")
        return
    try:
        hits = searches[way](session.labelling, session.model.space, query)
    except InputError as error:
        st.info(plain(error), icon=":material/search_off:")
        return
    if way == "These words" and names_audited(session.labelling, query):
        audited = f"{query.strip()} is in an audit, so it can be judged only on the Quality page."
        st.info(plain(audited), icon=":material/visibility_off:")
        return
    if way == "These words" and (advice := wildcard_advice(query.split())):
        st.caption(plain(advice))
    _tick_list(
        session,
        key,
        lambda: hits,
        (lambda row: node) if node else None,
        "search",
        f"Label as “{short_name(session.labelling.tree, node)}”" if node else "Choose a category above",
        counting=way == "These words",
        staying=True,
    )


def bulk_tab(session: LabelSession) -> None:
    """Families with the model's suggestion beside each, to accept."""
    labelling, predictions = session.labelling, session.model.predictions
    orders = {
        "Most to learn": lambda: [
            row for row in Queue().rows(labelling, session.model) if row not in labelling.to_refine
        ],
        "Surest first": lambda: surest(labelling, predictions),
    }
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        order = st.segmented_control(
            "Order", orders, default="Surest first", required=True, label_visibility="collapsed"
        )
        st.caption("Tick the suggestions that are right. The others stay in the queue.", wrap=False)
    # The suggestions are kept as they were shown, so that a refit cannot change what a tick means.
    tree, shown = st.session_state.get("bulk-shown", (None, {}))
    shown = {
        row: guess for row, guess in shown.items() if tree == labelling.tree and row in _page(session, f"bulk-{order}")
    }
    st.session_state["bulk-shown"] = labelling.tree, shown

    def suggestion(row: int) -> tuple[str, float]:
        guess: tuple[str, float] = shown.setdefault(row, next(iter(predictions.ranked(row, 1)), (ROOT, 0.0)))
        return guess

    _tick_list(
        session,
        f"bulk-{order}",
        lambda: with_suggestion(predictions, orders[order]()),
        lambda row: suggestion(row)[0],
        "queue",
        "Accept the suggestions",
        note=lambda row: f"{short_name(labelling.tree, suggestion(row)[0])} · {suggestion(row)[1]:.0%}",
    )


def _tick_list(
    session: LabelSession,
    key: str,
    find: Callable[[], Sequence[int]],
    node_of: Callable[[int], str] | None,
    chosen_by: Choice,
    action: str,
    *,
    note: Callable[[int], str] | None = None,
    counting: bool = False,
    staying: bool = False,
) -> None:
    """A page of families to tick. It stays put until it is answered or passed over; then `find` gives the next.

    A `staying` page also outlasts an answer, and shows the new labels.
    """
    labelling, passed = session.labelling, st.session_state.setdefault(f"{key}-passed", set())
    rows, found = _page(session, key), find()
    still_found = set(found)
    if not rows or not still_found.issuperset(rows):
        rows = [row for row in found if labelling.patent(row).id not in passed][:PAGE]
        st.session_state[f"{key}-page"] = [labelling.patent(row).id for row in rows]
    if not rows:
        nothing = (
            "No family was found." if counting or len(labelling.open_rows) else "Every family already has a label."
        )
        st.info("You have been through them all." if found else nothing, icon=":material/search_off:")
        if found:
            st.button("Start again", on_click=passed.clear)
        return
    ticks = {row: f"{key}-tick-{labelling.patent(row).id}" for row in rows}
    nodes = {row: node_of(row) for row in rows} if node_of else {}

    def turn_page() -> None:
        passed.update(st.session_state.pop(f"{key}-page", ()))

    def confirm() -> None:
        ticked = [row for row in nodes if st.session_state.get(ticks[row])]
        if save(session.project, [labelling.decision(row, nodes[row], chosen_by) for row in ticked]):
            st.session_state.update(dict.fromkeys(ticks.values(), False))
            if not staying:
                turn_page()

    def tick_all() -> None:
        st.session_state.update(dict.fromkeys(ticks.values(), not all(map(st.session_state.get, ticks.values()))))

    with st.container(height=_LIST_HEIGHT, gap="xsmall", key=f"list-{rows[0]}"):
        ticked = sum([_entry(session, row, ticks[row], note(row) if note else "") for row in rows])
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.button(plain(action), f"{key}-confirm", type="primary", on_click=confirm, disabled=not (ticked and nodes))
        st.button("Tick these", f"{key}-all", on_click=tick_all)
        st.button("Show others", f"{key}-others", on_click=turn_page)
        st.caption(f"{ticked} ticked" + (f" · {counted(len(found), 'family', 'families')} found" if counting else ""))


def _page(session: LabelSession, key: str) -> list[int]:
    rows = map(session.labelling.row_of, st.session_state.get(f"{key}-page", ()))
    return [row for row in rows if row is not None]


def _entry(session: LabelSession, row: int, key: str, note: str) -> bool:
    patent, label = session.labelling.patent(row), session.labelling.labels.get(row)
    note = f"Labelled {label_in_words(session.labelling.tree, label)}" if label else note
    with st.container(gap=None):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            ticked = st.checkbox(f"**{plain(patent.title or patent.id)}**", key=key, width="stretch", wrap=False)
            if note:
                st.badge(plain(note), color="gray" if label else "primary")
            with st.popover("Read", type="tertiary", size="small"):
                st.caption(facts_of(patent))
                st.text(patent.abstract or patent.claims or "This patent has no abstract.")
        st.caption(plain((patent.abstract or patent.claims)[:400]) or facts_of(patent), wrap=False)
    return ticked
