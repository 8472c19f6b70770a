"""The start of the Label page: its session, and the row with counts, undo and updating the landscape."""

from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.domain.tree import OFF_TOPIC
from core.domain.wording import counted
from core.services import explore, label, methods
from core.services.label import Session
from core.services.projects import Project

from .. import state
from ..encoder_fallback import encoder_in_use, with_encoder
from ..navigation import link_to, require_patents_and_tree, stop_for
from ..text import plain
from ..train.start import train_now
from ..undo import undo_button
from ..widgets import guarded

ENOUGH_EXAMPLES = 10


def require_session(project: Project) -> Session:
    """The labels and the working model. Without patents or a tree, the page ends here with a link to that step."""
    no_tree = "There are no categories to label them with yet."
    require_patents_and_tree(project, "There are no patents to label yet.", no_tree)
    if not any(facet.nodes for facet in project.tree().facets.values()):
        stop_for(no_tree, "tree", "Add categories")
    prepared = state.prepared_corpus(project)
    resumed = Session.resume(project, prepared, encoder_in_use(project))
    return resumed or with_encoder(project, partial(Session.start, project, prepared))


def label_header(session: Session, row: DeltaGenerator) -> None:
    """Fill the title's row."""
    project, labelling = session.project, session.labelling
    leaves = [leaf for facet in labelling.tree.facets.values() for leaf in facet.leaves()]
    full = sum(labelling.example_counts[leaf] >= ENOUGH_EXAMPLES for leaf in leaves)
    with row:
        examples = counted(len(labelling.examples), "example")
        categories = counted(len(leaves), "category")
        progress = f"{full} of {categories} with {ENOUGH_EXAMPLES} or more"
        if sole := labelling.tree.sole_category:
            progress = f"{labelling.example_counts[sole]:,} yes, {labelling.example_counts[OFF_TOPIC]:,} no"
        st.caption(f"{examples} · {progress}", width="stretch")
        undo_button(project, "labels", shortcut="Z")
        can_stop = any(it.walk() != it.leaves() and not it.takes_several for it in labelling.tree.facets.values())
        stopping = st.popover("Stop at a parent", key="stopping", on_change="rerun") if can_stop else None
        clicked = st.button("Update the landscape", type="primary", help="Sort every patent again with these labels.")
    if session.model.problem and not clicked:  # a refused training gives the same advice
        st.info(plain(f"No suggestions yet: {session.model.problem}"), icon=":material/info:")
    if stopping and stopping.open:
        with stopping:
            _stopping_control(project)
    if run_id := train_now(project, session.quick_recipe(), clicked, key="update"):
        _what_moved(project, run_id)


@st.dialog("The landscape is updated", width="large")
def _what_moved(project: Project, run_id: int) -> None:
    run, moves = state.run(project, run_id).summary, label.moves(project, run_id)
    summary = f"Sorted {counted(run.families, 'family')} from {counted(run.examples, 'example')}."
    if moves is not None:
        summary += f" Besides the examples, the model moved {counted(moves.families, 'family')}."
    st.markdown(summary)
    if moves and (
        rows := [(count, lost or "(added)", won or "(removed)") for (lost, won), count in moves.paths.most_common()]
    ):
        table = pd.DataFrame(rows, columns=["Families", "From", "To"])
        st.dataframe(table, hide_index=True, height=min(285, 38 + 35 * len(rows)), alt="What moved where")
    if methods.chosen_recipe(project).method != run.recipe.method:
        st.caption("This run used Instant. The method that you chose takes longer, and starts from the Train page.")
    if explore.published_run(project):
        st.caption("Others still see the published run, until you publish this one.")
    link_to("landscape", "See the landscape")


def _stopping_control(project: Project) -> None:
    @guarded
    def store() -> None:
        label.set_least_confidence(project, st.session_state["least-confidence"] / 100)

    st.markdown("Where the model is unsure between categories, it can count a family under their parent instead.")
    # Not a slider, whose steps follow each other so fast that an earlier one can be stored last.
    least = st.session_state["least-confidence"] = round(100 * label.least_confidence(project))
    steps = {step: f"{step}%" if step else "None: always choose a leaf" for step in sorted({least, *range(0, 100, 5)})}
    st.selectbox("Confidence needed for a leaf", steps, 0, steps.__getitem__, "least-confidence", on_change=store)
    if (run_id := explore.shown_run(project)) is None:
        st.caption("This takes effect once there is a landscape.")
        return
    landscape = state.landscape(project, run_id)
    by_model = ~landscape.families["by_person"]
    st.caption(
        f"Of the {counted(int(by_model.sum()), 'family')} that the model places, "
        f"{landscape.stopped:,} stop at a parent. People's labels and the scores are not affected."
    )
    if explore.published_run(project):
        st.caption("The published landscape keeps its own setting until a run is published again.")
