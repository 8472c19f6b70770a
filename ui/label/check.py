"""The tab for second thoughts: examples that look mislabelled, and every label."""

import pandas as pd
import streamlit as st

from core.analysis.labelling.suspects import FOLDS, Suspect, find_suspects, unresolved, uphold
from core.domain.labels import Label
from core.domain.tree import Tree
from core.domain.wording import counted
from core.storage.decisions import label_in_words, record

from ..callbacks import guarded
from ..progress import progress_bar
from ..text import plain
from .correction import correction_form
from .reading import facts_of, short_name
from .session import LabelSession

_HEIGHT = 470
_MOST_SHOWN = 10
_CHOSEN_BY = {"import": "Import", "random": "Random draw", "queue": "Queue", "search": "Search"}


def check_tab(session: LabelSession) -> None:
    """Doubtful examples beside the list of labels."""
    doubts, labels = st.columns(2, gap="medium")
    with doubts:
        _suspects(session)
    with labels:
        _all_labels(session)


def _suspects(session: LabelSession) -> None:
    labelling = session.labelling
    if len(labelling.examples) < FOLDS:
        st.caption(f"From {FOLDS} examples on, each is checked against the others here.")
        return
    # Correcting one suspect does not start another search, which would reshuffle the list under the reader.
    basis = id(session.learner), labelling.tree, frozenset(labelling.examples)
    if st.session_state.get("suspects", (None,))[0] != basis:
        with progress_bar("Checking the examples against each other") as progress:
            st.session_state["suspects"] = basis, find_suspects(labelling, session.learner.settings, progress)
    suspects = unresolved(session.project, labelling, st.session_state["suspects"][1])
    shown = f". The {_MOST_SHOWN} most doubtful are shown."
    st.markdown(
        f"**{counted(len(suspects), 'example looks', 'examples look')} mislabelled**"
        + (shown if len(suspects) > _MOST_SHOWN else ""),
        help="A model that was not taught the example is fairly sure of another class. It may be the one in error.",
    )
    with st.container(height=_HEIGHT, border=False):
        for suspect in suspects[:_MOST_SHOWN]:
            _suspect(session, suspect)


def _suspect(session: LabelSession, suspect: Suspect) -> None:
    tree, patent, label = session.labelling.tree, session.labelling.patent(suspect.row), suspect.label
    change = session.labelling.decision(suspect.row, suspect.likelier, label.chosen_by, label.second_node)
    with st.container(border=True, gap="xsmall"):
        st.markdown(f"**{plain(patent.title or patent.id)}**", wrap=False)
        st.caption(
            plain(
                f"Labelled “{short_name(tree, label.node)}”. The other examples point to "
                f"“{short_name(tree, suspect.likelier)}” ({suspect.probability:.0%})."
            )
        )
        with st.container(horizontal=True, gap="xsmall"):
            st.button(
                "Change it",
                f"change-{patent.id}",
                on_click=guarded(record),
                args=[session.project, [change]],
                size="small",
            )
            st.button(
                "Keep it", f"keep-{patent.id}", on_click=guarded(uphold), args=[session.project, label], size="small"
            )
            if st.button("Read", f"read-{patent.id}", type="tertiary", size="small"):
                _label_dialog(session, suspect.row)


def _all_labels(session: LabelSession) -> None:
    labelling = session.labelling
    age = {label.patent_id: position for position, label in enumerate(labelling.setup.labels)}
    rows = sorted(labelling.labels.keys() - labelling.audited, key=lambda row: -age[labelling.labels[row].patent_id])
    st.markdown(f"**{counted(len(rows), 'label')}**, newest first. Click one to correct it.")
    if not rows:
        return
    table = pd.DataFrame(
        {
            "Title": labelling.patent(row).title or labelling.patent(row).id,
            "Label": _briefly(labelling.tree, labelling.labels[row]),
            "Role": labelling.labels[row].role.capitalize(),
            "Found by": _CHOSEN_BY[labelling.labels[row].chosen_by],
        }
        for row in rows
    )
    # A new key after each click clears the selection, so that the same row can open again.
    clicks = st.session_state.get("labels-clicks", 0)

    def remember_click() -> None:
        for position, _ in st.session_state[f"labels-{clicks}"]["selection"]["cells"]:
            st.session_state.update({"labels-open": rows[position], "labels-clicks": clicks + 1})

    st.dataframe(
        table,
        key=f"labels-{clicks}",
        height=_HEIGHT,
        hide_index=True,
        column_config={
            "Title": st.column_config.TextColumn(width=200),
            "Label": st.column_config.TextColumn(width=150),
        },
        on_select=remember_click,
        selection_mode="single-cell",
        alt="Labels",
    )
    if (row := st.session_state.pop("labels-open", None)) is not None:
        _label_dialog(session, row)


def _briefly(tree: Tree, label: Label) -> str:
    """A narrow column would cut a path off before the class."""
    if label.node not in tree:
        return label_in_words(tree, label)
    return " + ".join(short_name(tree, node) for node in (label.node, label.second_node) if node)


@st.dialog("Label", width="medium")
def _label_dialog(session: LabelSession, row: int) -> None:
    patent = session.labelling.patent(row)
    st.subheader(plain(patent.title or patent.id), anchor=False)
    st.caption(facts_of(patent))
    st.text(patent.abstract or patent.claims or "This patent has no abstract.")
    correction_form(session.project, session.labelling, row)
