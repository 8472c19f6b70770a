"""The row above the Label page's tabs: counts, undo, stopping at a parent, and updating the landscape."""

from dataclasses import asdict

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.analysis.labelling.queue import moves
from core.domain.runs import Recipe
from core.domain.wording import counted
from core.methods.instant.method import InstantSettings
from core.services.train import needs_worker
from core.storage.project import Project
from core.storage.publishing import least_confidence, set_least_confidence
from core.storage.runs import chosen_recipe, list_runs, published_run, shown_run

from .. import state
from ..callbacks import guarded
from ..navigation import link_to
from ..text import plain
from ..train.start import train_now
from ..undo import undo_button
from .session import LabelSession

ENOUGH_EXAMPLES = 10


def label_header(session: LabelSession, row: DeltaGenerator) -> None:
    """Fill the title's row."""
    project, labelling = session.project, session.labelling
    leaves = labelling.tree.leaves()
    full = sum(labelling.example_counts[leaf] >= ENOUGH_EXAMPLES for leaf in leaves)
    with row:
        st.caption(
            f"{counted(len(labelling.examples), 'example')} · {full} of {counted(len(leaves), 'class', 'classes')} "
            f"with {ENOUGH_EXAMPLES} or more",
            wrap=False,
        )
        undo_button(project, "labels", shortcut="Z")
        stopping = st.popover("Stop at a parent", key="stopping", on_change="rerun")
        clicked = st.button("Update the landscape", type="primary", help="Sort every patent again with these labels.")
    if session.model.problem:
        st.info(plain(f"No suggestions yet: {session.model.problem}"), icon=":material/info:")
    if stopping.open:
        with stopping:
            _stopping_control(project)

    earlier = list_runs(project)[:1] if clicked or st.session_state.get("update-without") else []
    if run_id := train_now(project, _quick_recipe(session), clicked, key="update"):
        _what_moved(project, earlier[0].id if earlier else None, run_id)


def _quick_recipe(session: LabelSession) -> Recipe:
    """The project's own method if it trains within seconds, and otherwise the working model's."""
    recipe = chosen_recipe(session.project)
    if recipe.method != "instant" and not needs_worker(recipe):
        return recipe
    settings = session.learner.settings
    return Recipe(mode=recipe.mode, changes={} if settings == InstantSettings() else asdict(settings), seed=recipe.seed)


@st.dialog("The landscape is updated", width="large")
def _what_moved(project: Project, before: int | None, after: int) -> None:
    run = state.run(project, after)
    summary = (
        f"Sorted {counted(run.summary.families, 'family', 'families')} from {counted(run.summary.examples, 'example')}."
    )
    flows = moves(state.run(project, before), run) if before else []
    if before:
        summary += (
            f" Besides the examples, the model moved {counted(sum(f.count for f in flows), 'family', 'families')}."
        )
    st.markdown(summary)
    if flows:
        table = pd.DataFrame({"Families": flow.count, "From": flow.source, "To": flow.target} for flow in flows)
        st.dataframe(table, hide_index=True, height=min(285, 38 + 35 * len(flows)), alt="What moved where")
    if chosen_recipe(project).method != run.summary.recipe.method:
        st.caption("This run used Instant. The method that you chose takes longer, and starts from the Train page.")
    if published_run(project):
        st.caption("Others still see the published run, until you publish this one.")
    link_to("landscape", "See the landscape")


def _stopping_control(project: Project) -> None:
    @guarded
    def store() -> None:
        set_least_confidence(project, st.session_state["least-confidence"] / 100)

    st.markdown("Where the model is unsure between classes, it can count a family under their parent instead.")
    # Not a slider, whose steps follow each other so fast that an earlier one can be stored last.
    least = st.session_state["least-confidence"] = round(100 * least_confidence(project))
    st.selectbox(
        "Confidence needed for a class",
        sorted({least, *range(0, 100, 5)}),
        format_func=lambda percent: f"{percent}%" if percent else "None: always choose a class",
        key="least-confidence",
        on_change=store,
    )
    if (run_id := shown_run(project)) is None:
        st.caption("This takes effect once there is a landscape.")
        return
    landscape = state.landscape(project, run_id)
    by_model = ~landscape.families["by_person"]
    st.caption(
        f"Of the {counted(int(by_model.sum()), 'family', 'families')} that the model places, "
        f"{landscape.stopped:,} stop at a parent. People's labels and the scores are not affected."
    )
    if published_run(project):
        st.caption("The published landscape keeps its own setting until a run is published again.")
