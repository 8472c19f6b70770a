"""Instant's features for the families of the landscape on show, for the pages Map and Try a category."""

from dataclasses import dataclass, replace

import streamlit as st

from core.analysis.labelling.working_model import working_settings
from core.analysis.landscape import Landscape
from core.domain.progress import Progress
from core.domain.runs import Recipe
from core.features.corpus import PreparedCorpus
from core.features.space import FeatureSpace
from core.methods.instant.method import InstantSettings
from core.storage.project import Project

from .. import state
from ..encoder_fallback import train_or_offer

_ENCODER = "explore-encoder"


@dataclass(frozen=True)
class Prepared:
    """Rows are the landscape's or, without one, the project's."""

    prepared: PreparedCorpus
    settings: InstantSettings
    space: FeatureSpace


def require_space(project: Project, landscape: Landscape | None) -> Prepared:
    """The features, made with a progress bar if need be. The page ends here if the encoder cannot be had."""
    prepared = state.material_of(project, landscape) if landscape else state.prepared_corpus(project)
    usual = working_settings(project)

    def prepare(recipe: Recipe, progress: Progress) -> Prepared:
        if recipe.changes:
            st.session_state[_ENCODER] = recipe.changes["encoder"]
        settings = replace(usual, encoder=st.session_state.get(_ENCODER, usual.encoder))
        return Prepared(
            prepared, settings, FeatureSpace.of(prepared.corpus, settings.encoder, progress, project.models_folder)
        )

    return train_or_offer("explore", True, Recipe(), prepare) or st.stop()
