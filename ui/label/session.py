"""What every tab of the Label page works with: the project, its labels and the working model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import streamlit as st

from core.analysis.labelling.state import LabellingState
from core.analysis.labelling.working_model import Learner, WorkingModel, working_settings
from core.domain.errors import GroveError
from core.domain.progress import Progress
from core.domain.runs import Recipe
from core.features.space import FeatureSpace
from core.methods.instant.method import InstantSettings
from core.storage.decisions import Decision, record
from core.storage.project import Project

from .. import state
from ..encoder_fallback import train_or_offer
from ..navigation import stop_for
from ..text import plain

# In the session: the encoder of a user who chose to go on without embeddings.
_ENCODER = "label-encoder"


@dataclass(frozen=True)
class LabelSession:
    """`model` may be a few labels behind `desk`: nothing on the page waits for a refit."""

    project: Project
    labelling: LabellingState
    learner: Learner
    model: WorkingModel


def require_session(project: Project) -> LabelSession:
    """Without patents, a tree or a first model, the page ends here with the way to get them."""
    if not state.patents(project):
        stop_for("There are no patents to label yet.", "data", "Import patents")
    if not project.tree().nodes:
        stop_for("There are no categories to label them with yet.", "tree", "Add the tree")
    labelling, settings = LabellingState.of(project, state.prepared_corpus(project)), settings_in_use(project)
    if model := _learner(labelling, settings).at_hand(labelling.setup):
        return LabelSession(project, labelling, _learner(labelling, settings), model)

    def first_fit(recipe: Recipe, progress: Progress) -> LabelSession:
        if recipe.changes:
            st.session_state[_ENCODER] = recipe.changes["encoder"]
        learner = _learner(labelling, settings_in_use(project))
        # An earlier training may have left the features on disk.
        FeatureSpace.of(labelling.prepared.corpus, learner.settings.encoder, progress, project.models_folder)
        return LabelSession(project, labelling, learner, learner.up_to_date(labelling.setup, progress))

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


def _learner(labelling: LabellingState, settings: InstantSettings) -> Learner:
    # Kept with the corpus, so that it goes when the patents change.
    return labelling.prepared.corpus.shared((Learner, settings), lambda: Learner(labelling.prepared, settings))
