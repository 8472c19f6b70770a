"""Finished landscapes: where people have placed every family, the charts need no model.

Such a project has an untrained run, which predicts nothing and is replaced whenever the project changes.
"""

from collections.abc import Callable

from .. import __version__
from ..domain.labels import places_all
from ..domain.predictions import not_sorted
from ..domain.runs import Recipe, Run, RunSummary, Setup
from ..features.corpus import PreparedCorpus, present_setup
from ..storage.database import now
from ..storage.project import Project
from ..storage.runs import chosen_recipe, list_runs, load_run, published_run, remove_runs, save_run, shown_run
from .deleting_runs import deletable_runs


def is_finished(setup: Setup) -> bool:
    """Whether people have placed every family in every facet, and held no label back to score a model on."""
    return bool(setup.tree.nodes) and places_all(setup.family_labels, len(setup.families))


def needs_no_model(project: Project) -> bool:
    """Whether the run on show is an untrained one that places every family."""
    shown = shown_run(project)
    is_untrained = any(entry.id == shown and not entry.summary.trained for entry in list_runs(project))
    if not (shown and is_untrained):
        return False
    setup = load_run(project, shown).setup
    return setup.patents_revision == project.patents_revision and is_finished(setup)


def untrained_run(setup: Setup, recipe: Recipe) -> Run:
    """A run in which only the labels place families. `recipe` is how the project would be trained."""
    by_facet = tuple(not_sorted(facet, len(setup.families)) for facet in setup.tree.facets.values())
    summary = RunSummary(recipe, {}, {"patentgrove": __version__}, now(), 0, len(setup.families), 0, trained=False)
    return Run(summary, setup, (), by_facet)


def follow_labels(project: Project, prepared: Callable[[Project], PreparedCorpus] = PreparedCorpus.of_project) -> None:
    """Keep the run on show up to date, if the project is finished or was, and has not been trained since."""
    if not project.read_only and published_run(project) is None:
        update_untrained_run(project, prepared)


def update_untrained_run(project: Project, prepared: Callable[[Project], PreparedCorpus]) -> int | None:
    """The number of an untrained run of the project as it stands, unless the project needs a model or has one."""
    newest = next(iter(list_runs(project)), None)
    if newest.summary.trained if newest else not project.labels():
        return None
    setup = present_setup(project, prepared(project))
    if not (setup.tree.nodes and setup.families and (newest or is_finished(setup))):
        return None
    if newest and load_run(project, newest.id).setup == setup:
        return newest.id
    with project.all_or_nothing():
        if next(iter(list_runs(project)), None) != newest:  # another tab has stored one meanwhile
            return None
        return save_untrained(project, untrained_run(setup, chosen_recipe(project)))


def save_untrained(project: Project, run: Run) -> int:
    """Store an untrained run, in place of the earlier ones that are neither named nor published."""
    with project.all_or_nothing():
        untrained = {entry.id for entry in list_runs(project) if not entry.summary.trained}
        remove_runs(project, untrained.intersection(deletable_runs(project)))
        return save_run(project, run)
