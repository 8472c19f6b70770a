"""Which encoder a project uses for labelling, similar patents, the map and clusters."""

from ..domain.runs import Recipe, Run
from ..features.embedding import DEFAULT_ENCODER, NO_ENCODER, needs_torch
from ..methods.instant.method import INSTANT
from ..storage.project import Project
from ..storage.runs import chosen_recipe, list_runs


def encoder_of(recipe: Recipe) -> str | None:
    """The encoder whose features a training with this recipe stores. Only Instant stores any."""
    return INSTANT.settings(recipe.preset, recipe.changes).encoder if recipe.method == INSTANT.name else None


def project_encoder(project: Project, ready_in: Run | None = None) -> str:
    """The newest run's encoder, else the chosen recipe's, else the default; never one that loads torch.

    A caller that must not start encoding passes the run on show. Unless that run has read the present patents with the
    project's encoder, the answer is then `NO_ENCODER`.
    """
    recipes = [*(entry.summary.recipe for entry in list_runs(project)[:1]), chosen_recipe(project)]
    named = filter(None, map(encoder_of, recipes))
    encoder = next((name for name in named if name == NO_ENCODER or not needs_torch(name)), DEFAULT_ENCODER)
    if ready_in is None:
        return encoder
    has_read = encoder_of(ready_in.summary.recipe), ready_in.setup.patents_revision
    return encoder if has_read == (encoder, project.patents_revision) else NO_ENCODER
