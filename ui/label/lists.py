"""The Label page's tabs that list families: proposals, search, accepting suggestions, and doubtful labels."""

from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd
import streamlit as st

from core.domain.errors import InputError
from core.domain.labels import Choice, Label
from core.domain.tree import OFF_TOPIC, ROOT, Tree
from core.domain.wording import counted, listed
from core.services import label
from core.services.label import FOLDS, Session, Suspect

from ..patents import clicked_row, facts_of, patent_text
from ..progress import progress_bar
from ..text import plain
from ..widgets import guarded
from .widgets import category_box, correction_form, save

PAGE = 6
_LIST_HEIGHT = 410

_LABELS_HEIGHT = 470
_MOST_SUSPECTS = 10
_COLUMNS = {"Title": st.column_config.TextColumn(width=200), "Label": st.column_config.TextColumn(width=150)}
_CHOSEN_BY = {"import": "Import", "random": "Random draw", "queue": "Queue", "search": "Search"}


def proposals_tab(session: Session) -> None:
    """Likely examples of one category, to confirm."""
    labelling, tree = session.labelling, session.labelling.tree
    nodes = [*tree.leaves(), *([OFF_TOPIC] if OFF_TOPIC in session.model.predictions.columns else [])]
    if st.session_state.get("proposed-node") not in nodes:
        st.session_state["proposed-node"] = min(nodes, key=labelling.example_counts.__getitem__)

    def next_category() -> None:
        after = nodes.index(st.session_state["proposed-node"]) + 1
        others = nodes[after:] + nodes[: after - 1]
        st.session_state["proposed-node"] = min(others or nodes, key=labelling.example_counts.__getitem__)

    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        node = st.selectbox(
            "Category", nodes, format_func=tree.path, key="proposed-node", label_visibility="collapsed", width=420
        )
        st.button("Next category", on_click=next_category, shortcut="N", help="The one with the fewest examples.")
        keywords = listed(tree.keywords(node), 6) or "none, so its name stands in"
        st.caption(plain(f"{counted(labelling.example_counts[node], 'example')} · Keywords: {keywords}"), wrap=False)
    found, action = label.proposals(labelling, session.model, node), f"Confirm as “{tree.distinct_name(node)}”"
    notes = dict.fromkeys(labelling.candidates.get(node, ()), "From its cluster")
    _tick_list(session, f"proposals-{node}", found, lambda row: node, "search", action, note=notes.get)


def search_tab(session: Session) -> None:
    """Families found by words or by similarity, to put in a category."""
    searches = {"These words": label.search_words, "Similar meaning": label.search_similar}
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        placeholder = 'Words, a "phrase", an owner or a patent number'
        query = st.text_input("Search", placeholder=placeholder, label_visibility="collapsed", icon=":material/search:")
        way = st.segmented_control("By", searches, default="These words", required=True, label_visibility="collapsed")
        node = category_box("Label the ticked as", session.labelling.tree, "search-category", width=300)
    key = f"search-{way}-{query}"
    if st.session_state.get("search-shown") != key:  # a search that is made again starts at its first hit
        st.session_state.update({"search-shown": key, f"{key}-passed": set(), f"{key}-page": []})
    if not query.strip():
        st.caption("Search to find examples of a category that the model misses, or to look up a label.")
        return
    try:
        hits = searches[way](session.labelling, session.model.space, query)
    except InputError as error:
        st.info(plain(error), icon=":material/search_off:")
        return
    if way == "These words" and (advice := label.wildcard_advice(query.split())):
        st.caption(plain(advice))
    action = f"Label as “{session.labelling.tree.distinct_name(node)}”" if node else "Choose a category above"
    node_of = (lambda row: node) if node else None
    _tick_list(session, key, hits, node_of, "search", action, counting=way == "These words", staying=True)


def bulk_tab(session: Session) -> None:
    """Families with the model's suggestion beside each, to accept."""
    labelling, predictions = session.labelling, session.model.predictions
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        orders = "Most to learn", "Surest first"
        order = st.segmented_control("Order", orders, default=orders[1], required=True, label_visibility="collapsed")
        st.caption("Tick the suggestions that are right. The others stay in the queue.", wrap=False)
    # The suggestions are kept as they were shown, so that a refit cannot change what a tick means.
    tree, shown = st.session_state.get("bulk-shown", (None, {}))
    on_page = _page(session, f"bulk-{order}") if tree == labelling.tree else []
    shown = {row: guess for row, guess in shown.items() if row in on_page}
    st.session_state["bulk-shown"] = labelling.tree, shown

    def suggestion(row: int) -> tuple[str, float]:
        guess: tuple[str, float] = shown.setdefault(row, next(iter(predictions.ranked(row, 1)), (ROOT, 0.0)))
        return guess

    def note(row: int) -> str:
        return f"{labelling.tree.distinct_name(suggestion(row)[0])} · {suggestion(row)[1]:.0%}"

    found, action = session.with_suggestions(surest_first=order == orders[1]), "Accept the suggestions"
    _tick_list(session, f"bulk-{order}", found, lambda row: suggestion(row)[0], "queue", action, note=note)


def doubtful_tab(session: Session) -> None:
    """Doubtful examples beside the list of labels."""
    doubts, labels = st.columns(2, gap="medium")
    with doubts:
        _suspects(session)
    with labels:
        _all_labels(session)


def _tick_list(
    session: Session,
    key: str,
    found: Sequence[int],
    node_of: Callable[[int], str] | None,
    chosen_by: Choice,
    action: str,
    *,
    note: Callable[[int], str | None] = lambda row: None,
    counting: bool = False,
    staying: bool = False,
) -> None:
    """A page of families to tick. It stays until it is answered or passed over; then the next of `found` follow.

    With `counting`, it says how many were found. With `staying`, it stays after an answer too, and shows the labels.
    """
    labelling, passed = session.labelling, st.session_state.setdefault(f"{key}-passed", set())
    rows = _page(session, key)
    if not rows or not set(found).issuperset(rows):
        rows = [row for row in found if labelling.patent(row).id not in passed][:PAGE]
        st.session_state[f"{key}-page"] = [labelling.patent(row).id for row in rows]
    if not rows:
        searched = counting or len(labelling.open_rows)
        nothing = "No family was found." if searched else "Every family already has a label."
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
        ticked = sum([_entry(session, row, ticks[row], note(row)) for row in rows])
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.button(plain(action), f"{key}-confirm", type="primary", on_click=confirm, disabled=not (ticked and nodes))
        st.button("Tick these", f"{key}-all", on_click=tick_all)
        st.button("Show others", f"{key}-others", on_click=turn_page)
        st.caption(f"{ticked} ticked" + (f" · {counted(len(found), 'family', 'families')} found" if counting else ""))


def _page(session: Session, key: str) -> list[int]:
    rows = map(session.labelling.row_of, st.session_state.get(f"{key}-page", ()))
    return [row for row in rows if row is not None]


def _entry(session: Session, row: int, key: str, note: str | None) -> bool:
    patent, given = session.labelling.patent(row), session.labelling.labels.get(row)
    note = f"Labelled {label.label_in_words(session.labelling.tree, given)}" if given else note
    with st.container(gap=None):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            ticked = st.checkbox(f"**{plain(patent.title or patent.id)}**", key=key, width="stretch", wrap=False)
            if note:
                st.badge(plain(note), color="gray" if given else "primary")
            with st.popover("Read", type="tertiary", size="small"):
                st.caption(facts_of(patent))
                st.text(patent.abstract or patent.claims or "This patent has no abstract.")
        st.caption(plain((patent.abstract or patent.claims)[:400]) or facts_of(patent), wrap=False)
    return ticked


def _suspects(session: Session) -> None:
    labelling = session.labelling
    if len(labelling.examples) < FOLDS:
        st.caption(f"From {FOLDS} examples on, each is compared with the others here.")
        return
    # Correcting one suspect does not start another search, which would reshuffle the list under the reader.
    basis = id(session.learner), labelling.tree, frozenset(labelling.examples)
    if st.session_state.get("suspects", (None,))[0] != basis:
        with progress_bar("Comparing the examples with each other") as progress:
            st.session_state["suspects"] = basis, label.find_suspects(labelling, session.learner.settings, progress)
    suspects = label.unresolved(session.project, labelling, st.session_state["suspects"][1])
    cut = f". The {_MOST_SUSPECTS} most doubtful are shown." if len(suspects) > _MOST_SUSPECTS else ""
    hint = "A model that was not taught the example is fairly sure of another category. It may be the one in error."
    st.markdown(f"**{counted(len(suspects), 'example looks', 'examples look')} mislabelled**{cut}", help=hint)
    with st.container(height=_LABELS_HEIGHT, border=False):
        for suspect in suspects[:_MOST_SUSPECTS]:
            _suspect(session, suspect)


def _suspect(session: Session, suspect: Suspect) -> None:
    project, labelling, given = session.project, session.labelling, suspect.label
    patent, name = labelling.patent(suspect.row), labelling.tree.distinct_name
    change = labelling.decision(suspect.row, suspect.likelier, given.chosen_by, given.second_node)
    button = partial(st.button, size="small")
    with st.container(border=True, gap="xsmall"):
        st.markdown(f"**{plain(patent.title or patent.id)}**", wrap=False)
        likelier = f"“{name(suspect.likelier)}” ({suspect.probability:.0%})"
        st.caption(plain(f"Labelled “{name(given.node)}”. The other examples point to {likelier}."))
        with st.container(horizontal=True, gap="xsmall"):
            button("Change it", f"change-{patent.id}", on_click=guarded(label.record), args=[project, [change]])
            button("Keep it", f"keep-{patent.id}", on_click=guarded(label.uphold), args=[project, given])
            if button("Read", f"read-{patent.id}", type="tertiary"):
                _label_dialog(session, suspect.row)


def _all_labels(session: Session) -> None:
    labelling, labels = session.labelling, session.labelling.labels
    age = {given.patent_id: position for position, given in enumerate(labelling.setup.labels)}
    rows = sorted(labels.keys() - labelling.audited, key=lambda row: -age[labels[row].patent_id])
    st.markdown(f"**{counted(len(rows), 'label')}**, newest first. Click one to correct it.")
    columns = {
        "Title": [patent.title or patent.id for patent in map(labelling.patent, rows)],
        "Label": [_briefly(labelling.tree, labels[row]) for row in rows],
        "Role": [labels[row].role.capitalize() for row in rows],
        "Found by": [_CHOSEN_BY[labels[row].chosen_by] for row in rows],
    }
    if rows and (row := clicked_row(pd.DataFrame(columns, rows), _COLUMNS, "labels", _LABELS_HEIGHT)) is not None:
        _label_dialog(session, row)


def _briefly(tree: Tree, given: Label) -> str:
    """A label by its categories' names, since a narrow column would cut a path off before its last name."""
    if given.node not in tree:
        return label.label_in_words(tree, given)
    return " + ".join(tree.distinct_name(node) for node in (given.node, given.second_node) if node)


@st.dialog("Label", width="medium")
def _label_dialog(session: Session, row: int) -> None:
    patent = session.labelling.patent(row)
    st.subheader(plain(patent.title or patent.id), anchor=False)
    st.caption(facts_of(patent))
    patent_text(patent, open_claims=not patent.abstract)
    correction_form(session.project, session.labelling, row)
