"""The run whose quality is shown, and its main figures."""

import streamlit as st

from core.analysis.landscape import Landscape
from core.evaluation.advice import percent_range
from core.storage.project import Project
from core.storage.runs import list_runs, shown_run

from .. import state
from ..navigation import stop_for
from ..text import plain
from ..train.results import run_title

_BOX = "quality-run"
_CHOSEN = "quality-run-chosen"


def choose_run(project: Project, run_id: int) -> None:
    """Have the page show this run."""
    st.session_state[_CHOSEN] = {shown_run(project): run_id}


def chosen_landscape(project: Project) -> tuple[int, Landscape]:
    """The title row, with a choice of run that starts at the one on the Landscape page."""
    row = st.container(horizontal=True, vertical_alignment="center")
    row.title("Quality", width="content", anchor=False)
    if (shown := shown_run(project)) is None:
        stop_for("The patents have not been sorted yet, so there is nothing to check.", "train", "Train")
    if project.brief.fictional:
        row.badge("Fictional data", color="orange", help="Model-written patents. Real ones score lower.")
    row.space("stretch")
    titles = {entry.id: run_title(entry) for entry in list_runs(project)}
    # A box forgets its value during the blind check, so the choice is kept beside it. It lasts until `shown` changes.
    chosen = st.session_state.get(_CHOSEN, {}).get(shown)
    st.session_state[_BOX] = chosen if chosen in titles else shown
    run_id = row.selectbox(
        "Run",
        list(titles),
        format_func=titles.__getitem__,
        key=_BOX,
        on_change=lambda: choose_run(project, st.session_state[_BOX]),
        label_visibility="collapsed",
        width=440,
    )
    return run_id, state.landscape(project, run_id)


def headline(landscape: Landscape) -> None:
    """Accuracy and F1 with their intervals, and where they come from."""
    scores = landscape.evidence.scores
    if scores and (leaves := scores.leaves):
        accuracy, f1, top = leaves.micro_f1, leaves.macro_f1, scores.levels[0].end_to_end.micro_f1
        average = f"{f1.value:.2f}", f"95% interval {f1.low:.2f} to {f1.high:.2f}"
        if leaves.macro_withheld:
            average = "Too early", leaves.macro_withheld.capitalize()
        name, meaning = "In the right class", "Accuracy over the leaves."
        if landscape.evidence.audit:
            name += ", corrected"
            meaning += " The audit's plain share, which Compare shows, is corrected by the model's confidence."
        figures = [
            (name, f"{accuracy.value:.0%}", f"95% interval {percent_range(accuracy)}", meaning),
            (
                "In the right top branch",
                f"{top.value:.0%}",
                f"95% interval {percent_range(top)}",
                "Accuracy at the top level.",
            ),
            ("Average F1", *average, "Macro F1: each class counts alike."),
        ]
        for column, (name, value, note, meaning) in zip(st.columns(3), figures, strict=True):
            column.metric(name, value, note, "off", delta_arrow="off", help=meaning, border=True)
    st.caption(plain(landscape.evidence.statement))
