"""What every tab of the Label page works with: the project, its labels and the working model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import streamlit as st

from core.errors import GroveError
from core.labelling.decisions import Decision, record
from core.labelling.desk import Desk
from core.labelling.learner import Learner, WorkingModel, working_settings
from core.methods.instant import InstantSettings
from core.methods.instant.space import Space
from core.progress import Progress
from core.project.runs import Recipe
from core.project.store import Project

from .. import state
from ..encoder_fallback import train_or_offer
from ..navigation import stop_for
from ..text import plain

# In the session: the encoder of a user who chose to go on without embeddings.
_ENCODER = "label-encoder"


@dataclass(frozen=True)
class Bench:
    """`model` may be a few labels behind `desk`: nothing on the page waits for a refit."""

    project: Project
    desk: Desk
    learner: Learner
    model: WorkingModel


def require_bench(project: Project) -> Bench:
    """Without patents, a tree or a first model, the page ends here with the way to get them."""
    if not state.patents(project):
        stop_for("There are no patents to label yet.", "data", "Import patents")
    if not project.tree().nodes:
        stop_for("There are no categories to label them with yet.", "tree", "Add the tree")
    desk, settings = Desk.of(project, state.material(project)), settings_in_use(project)
    if model := _learner(desk, settings).at_hand(desk.setup):
        return Bench(project, desk, _learner(desk, settings), model)

    def first_fit(recipe: Recipe, progress: Progress) -> Bench:
        if recipe.changes:
            st.session_state[_ENCODER] = recipe.changes["encoder"]
        learner = _learner(desk, settings_in_use(project))
        # An earlier training may have left the features on disk.
        Space.of(desk.material.corpus, learner.settings.encoder, progress, project.models_folder)
        return Bench(project, desk, learner, learner.up_to_date(desk.setup, progress))

    return train_or_offer("label", True, Recipe(), first_fit) or st.stop()


def settings_in_use(project: Project) -> InstantSettings:
    """The working model's settings in this browser tab."""
    settings = working_settings(project)
    return replace(settings, encoder=st.session_state.get(_ENCODER, settings.encoder))


def save(project: Project, decisions: Sequence[Decision]) -> bool:
    """Store decisions from a widget's callback, where an error would otherwise end the page."""
    try:
        record(project, decisions)
    except GroveError as error:
        st.toast(plain(error), icon=":material/error:", duration="long")
        return False
    return True


def _learner(desk: Desk, settings: InstantSettings) -> Learner:
    # Kept with the corpus, so that it goes when the patents change.
    return desk.material.corpus.shared((Learner, settings), lambda: Learner(desk.material, settings))
