"""Labelling one family wherever it is met."""

import streamlit as st

from core.analysis.labelling.state import LabellingState
from core.domain.labels import UNSURE
from core.domain.runs import Run
from core.domain.tree import OFF_TOPIC
from core.features.embedding import NO_ENCODER
from core.features.space import FeatureSpace
from core.methods.table import method_named
from core.storage.decisions import Decision
from core.storage.library import is_presenting
from core.storage.project import Project

from .. import state
from .reading import category_box, second_class_box, similar_examples
from .session import save


def examples_and_correction(run: Run, patent_id: str) -> None:
    """Beside a patent of a run: the examples that resemble it and, except in a presentation, a way to label it."""
    if (project := state.current_project()) is None:
        return
    prepared = state.prepared_corpus(project)
    published = prepared.setup(run.setup.tree, run.setup.labels)
    labelling = LabellingState(prepared, published) if is_presenting() else LabellingState.of(project, prepared)
    if (row := labelling.row_of(patent_id)) is None:
        return
    if labelling.examples:
        with st.spinner("Finding similar examples"):
            space = FeatureSpace.of(
                labelling.prepared.corpus, encoder_at_hand(project, run), store=project.models_folder
            )
        similar_examples(labelling, space, row)
    if not is_presenting():
        with st.expander(
            "Correct this label" if row in labelling.labels else "Label this patent", icon=":material/edit:"
        ):
            correction_form(project, labelling, row)


def correction_form(project: Project, labelling: LabellingState, row: int) -> None:
    """Give, change or remove a family's label. Saving reruns the page, which closes any dialog."""
    if row in labelling.audited:
        st.caption("This family is in an audit, so it can be judged only on the Quality page.")
        return
    tree, family, label = labelling.tree, labelling.prepared.families[row], labelling.labels.get(row)
    place = {node: index for index, node in enumerate([*tree.walk(), OFF_TOPIC])}
    first, second = (label.node, label.second_node) if label else (UNSURE, None)
    # A submitted form is read in the next run, when the label may no longer be the one that it showed.
    key = f"correct-{family[0]}"
    seen, st.session_state[f"{key}-seen"] = st.session_state.get(f"{key}-seen", label), label
    node, also = (st.session_state.get(f"{key}-{seen}-{box}") for box in ("first", "second"))
    with st.form(key, border=False):
        category_box("Category", tree, f"{key}-{label}-first", index=place.get(first))
        second_class_box("Second class (optional)", tree, f"{key}-{label}-second", second)
        with st.container(horizontal=True):
            saving = st.form_submit_button("Save the label", type="primary")
            removing = label is not None and st.form_submit_button("Remove the label")
    if saving and node is None:
        st.warning("Choose a category first.")
    elif (saving or removing) and save(project, [Decision(family, node if saving else None, "search", also, seen)]):
        st.rerun()
    if label and label.role == "reference":
        st.caption("This label is a reference. It scores the model, so change it only if it is wrong.")


def encoder_at_hand(project: Project, run: Run) -> str:
    """Opening a patent must not start minutes of encoding. Where Instant has not run, words and codes will do."""
    recipe, instant = run.summary.recipe, method_named("instant")
    if recipe.method != instant.name or run.setup.patents_revision != project.patents_revision:
        return NO_ENCODER
    settings = instant.settings(recipe.preset, recipe.changes)
    return NO_ENCODER if instant.uses_torch(settings) else str(settings.encoder)
