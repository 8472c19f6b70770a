"""Instant's features for the families of the landscape on show, for the pages Map and Try a category."""

from dataclasses import dataclass, replace

import streamlit as st

from core.labelling.learner import working_settings
from core.landscape.view import Landscape
from core.methods.instant import InstantSettings
from core.methods.instant.space import Space
from core.progress import Progress
from core.project.runs import Recipe
from core.project.store import Project
from core.training.material import Material

from .. import state
from ..encoder_fallback import train_or_offer

_ENCODER = "explore-encoder"


@dataclass(frozen=True)
class Prepared:
    """Rows are the landscape's or, without one, the project's."""

    material: Material
    settings: InstantSettings
    space: Space


def require_space(project: Project, landscape: Landscape | None) -> Prepared:
    """The features, made with a progress bar if need be. The page ends here if the encoder cannot be had."""
    material = state.material_of(project, landscape) if landscape else state.material(project)
    usual = working_settings(project)

    def prepare(recipe: Recipe, progress: Progress) -> Prepared:
        if recipe.changes:
            st.session_state[_ENCODER] = recipe.changes["encoder"]
        settings = replace(usual, encoder=st.session_state.get(_ENCODER, usual.encoder))
        return Prepared(
            material, settings, Space.of(material.corpus, settings.encoder, progress, project.models_folder)
        )

    return train_or_offer("explore", True, Recipe(), prepare) or st.stop()
