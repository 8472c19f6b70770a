"""Advice cards, and the learning curve."""

import streamlit as st

from core.analysis.landscape import Landscape
from core.evaluation.advice import advice_for, curve_in_words, forecast_in_words
from core.evaluation.learning_curve import LEAST_EXAMPLES, forecast, measure_learning
from core.services.train import needs_worker
from core.storage.project import Project

from .. import state
from ..navigation import link_to
from ..progress import progress_bar
from ..text import plain


def advice_section(project: Project, run_id: int, landscape: Landscape) -> None:
    """What would improve the run, and what it would cost."""
    columns, cards = st.columns(2), advice_for(landscape.run, landscape.evidence)
    for position, advice in enumerate(cards):
        with columns[position % 2], st.card(advice.title):
            st.markdown("\n".join(f"- {plain(line)}" for line in advice.lines))
            if advice.page:
                link_to(advice.page, f"Go to {advice.page.capitalize()}")
    with columns[len(cards) % 2], st.card("How many more examples?"):
        _labels_needed(project, run_id, landscape)


def _labels_needed(project: Project, run_id: int, landscape: Landscape) -> None:
    run, evidence, checked = landscape.run, landscape.evidence, landscape.evidence.checked
    if not checked or not checked.at_leaf.any() or evidence.source == "cross-validation":
        st.markdown("It is too early to say. A learning curve takes an audit or reference labels to score on.")
        return
    if run.summary.examples < LEAST_EXAMPLES:
        st.markdown(f"It is too early to say. A learning curve takes {LEAST_EXAMPLES} examples.")
        return
    if needs_worker(run.summary.recipe):
        st.markdown("This method is too slow to retrain here. Choose an Instant run, or run an experiment on Train.")
        return
    truth = {row: node for row, node, leaf in zip(checked.rows, checked.truth, checked.at_leaf, strict=True) if leaf}
    key = f"learning-curve-{run_id}-{hash(tuple(truth.items()))}"
    if key not in st.session_state:
        st.markdown("Training again on parts of the examples shows what more of them would give.")
        if st.button("Measure the learning curve"):
            weights = checked.weights[checked.at_leaf]
            with progress_bar("Starting") as progress:
                st.session_state[key] = measure_learning(state.prepared_corpus(project), run, truth, weights, progress)
            st.rerun()
        return
    curve = st.session_state[key]
    st.markdown(curve_in_words(curve))
    if evidence.audit:
        st.caption("These are plain shares of the weighted answers, so they can differ from the corrected one above.")
    points = st.number_input("Wanted gain in accuracy, points", 1, 30, 3, width=240)
    st.markdown(plain(forecast_in_words(forecast(curve, points / 100), points, curve.sizes[-1])))
