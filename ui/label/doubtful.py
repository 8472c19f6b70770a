"""The tab with the examples that look mislabelled, and the list of every label."""

from functools import partial

import pandas as pd
import streamlit as st

from core.domain.labels import Label
from core.domain.tree import Tree
from core.domain.wording import counted
from core.services import label
from core.services.label import FOLDS, Session, Suspect

from ..callbacks import guarded
from ..patents.details import clicked_row, facts_of, patent_text
from ..progress import progress_bar
from ..text import plain
from .widgets import correction_form

_HEIGHT = 470
_MOST_SHOWN = 10
_COLUMNS = {"Title": st.column_config.TextColumn(width=200), "Label": st.column_config.TextColumn(width=150)}
_CHOSEN_BY = {"import": "Import", "random": "Random draw", "queue": "Queue", "search": "Search"}


def doubtful_tab(session: Session) -> None:
    """Doubtful examples beside the list of labels."""
    doubts, labels = st.columns(2, gap="medium")
    with doubts:
        _suspects(session)
    with labels:
        _all_labels(session)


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
    shown = f". The {_MOST_SHOWN} most doubtful are shown."
    st.markdown(
        f"**{counted(len(suspects), 'example looks', 'examples look')} mislabelled**"
        + (shown if len(suspects) > _MOST_SHOWN else ""),
        help="A model that was not taught the example is fairly sure of another category. It may be the one in error.",
    )
    with st.container(height=_HEIGHT, border=False):
        for suspect in suspects[:_MOST_SHOWN]:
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
    if rows and (row := clicked_row(pd.DataFrame(columns, rows), _COLUMNS, "labels", _HEIGHT)) is not None:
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
