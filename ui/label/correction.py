"""Labelling one family wherever it is met."""

import streamlit as st

from core.labelling.decisions import Decision
from core.labelling.desk import Desk
from core.methods.instant import NO_ENCODER
from core.methods.instant.space import Space
from core.methods.table import method_named
from core.project.presenting import is_presenting
from core.project.runs import Run
from core.project.store import Project
from core.tree.labels import UNSURE
from core.tree.model import OFF_TOPIC

from .. import state
from .bench import save
from .reading import category_box, second_class_box, similar_examples


def examples_and_correction(run: Run, patent_id: str) -> None:
    """Beside a patent of a run: the examples that resemble it and, except in a presentation, a way to label it."""
    if (project := state.current_project()) is None:
        return
    material = state.material(project)
    published = material.setup(run.setup.tree, run.setup.labels)
    desk = Desk(material, published) if is_presenting() else Desk.of(project, material)
    if (row := desk.row_of(patent_id)) is None:
        return
    if desk.examples:
        with st.spinner("Finding similar examples"):
            space = Space.of(desk.material.corpus, encoder_at_hand(project, run), shelf=project.models_folder)
        similar_examples(desk, space, row)
    if not is_presenting():
        with st.expander("Correct this label" if row in desk.labels else "Label this patent", icon=":material/edit:"):
            correction_form(project, desk, row)


def correction_form(project: Project, desk: Desk, row: int) -> None:
    """Give, change or remove a family's label. Saving reruns the page, which closes any dialog."""
    if row in desk.audited:
        st.caption("This family is in an audit, so it can be judged only on the Quality page.")
        return
    tree, family, label = desk.tree, desk.material.families[row], desk.labels.get(row)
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
