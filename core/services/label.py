"""Labelling families: the queue, proposals, search, doubtful labels, and updating the landscape."""

from collections import Counter
from dataclasses import asdict, dataclass

import numpy as np

from ..analysis.labelling.questions import Draft, Question
from ..analysis.labelling.queue import (
    CategoryQueue,
    Order,
    Queue,
    nearest_examples,
    proposals,
    search_similar,
    search_words,
)
from ..analysis.labelling.state import LabellingState
from ..analysis.labelling.suspects import Suspect, find_suspects, unresolved, uphold
from ..analysis.labelling.working_model import Learner, WorkingModel
from ..domain.answers import Answer
from ..domain.arrays import Probabilities
from ..domain.predictions import Predictions, SetPredictions
from ..domain.progress import Progress
from ..domain.runs import Recipe
from ..domain.tree import NOT_SORTED, ROOT, Tree
from ..evaluation.splits import FOLDS
from ..features.corpus import PreparedCorpus, SharedKey
from ..features.keywords import wildcard_advice
from ..features.space import FeatureSpace
from ..methods.instant.method import InstantSettings
from ..storage.decisions import IN_AN_AUDIT, Decision, label_in_words, record
from ..storage.project import Project
from ..storage.publishing import least_confidence, set_least_confidence
from ..storage.runs import chosen_recipe, load_run, trained_runs
from .train import needs_worker

__all__ = [
    "FOLDS",
    "IN_AN_AUDIT",
    "CategoryQueue",
    "Decision",
    "Draft",
    "FeatureSpace",
    "LabellingState",
    "Order",
    "Question",
    "Queue",
    "Session",
    "Suspect",
    "WorkingModel",
    "find_suspects",
    "label_in_words",
    "least_confidence",
    "moves",
    "nearest_examples",
    "proposals",
    "record",
    "search_similar",
    "search_words",
    "set_least_confidence",
    "unresolved",
    "uphold",
    "wildcard_advice",
]

_LEARNER = SharedKey[Learner]("learner")


@dataclass(frozen=True)
class Session:
    """A project's labels and its working model. The model may be a few labels behind, so that nobody waits for it."""

    project: Project
    labelling: LabellingState
    learner: Learner
    model: WorkingModel

    @classmethod
    def resume(cls, project: Project, prepared: PreparedCorpus, encoder: str) -> "Session | None":
        """The session at once, or None if no model of the present tree has been fitted."""
        labelling, learner = LabellingState.of(project, prepared), _learner(prepared, encoder)
        model = learner.latest(labelling.setup)
        return cls(project, labelling, learner, model) if model else None

    @classmethod
    def start(cls, project: Project, prepared: PreparedCorpus, encoder: str, progress: Progress) -> "Session":
        """Fit the first model, on any features that a training has stored."""
        FeatureSpace.of(prepared.corpus, encoder, progress, project.models_folder)
        labelling, learner = LabellingState.of(project, prepared), _learner(prepared, encoder)
        return cls(project, labelling, learner, learner.up_to_date(labelling.setup, progress))

    def model_for(self, row: int) -> WorkingModel:
        """The model to suggest a family's category. One that has learnt an undone label would suggest it again."""
        outdated = self.model.setup.family_labels.get(row) not in (None, self.labelling.labels.get(row))
        return self.learner.up_to_date(self.labelling.setup) if outdated else self.model

    def with_suggestions(self, *, surest_first: bool) -> list[int]:
        """The open families that the model has sorted, by its confidence or else in the order of the queue."""
        labelling, by_facet = self.labelling, self.model.by_facet
        if surest_first:
            confidence = np.prod([_all_right(predictions) for predictions in by_facet], axis=0)
            rows = labelling.open_rows[np.argsort(-confidence[labelling.open_rows], kind="stable")].tolist()
        else:
            rows = [row for row in Queue().rows(labelling, self.model) if row not in labelling.to_refine]
        is_sorted = np.any([np.array(predictions.best()) != ROOT for predictions in by_facet], axis=0)
        return [row for row in rows if is_sorted[row]]

    def suggestion(self, row: int) -> tuple[Answer, float]:
        """The model's whole answer for a family, and the probability that all of it is right."""
        by_facet = self.model.by_facet
        confidence = np.prod([_all_right(predictions.take([row])) for predictions in by_facet])
        return Draft.about(row, self.labelling, by_facet).accepted(), float(confidence)

    def quick_recipe(self) -> Recipe:
        """The project's own method if it trains within seconds, and otherwise the working model's."""
        recipe, settings = chosen_recipe(self.project), self.learner.settings
        if recipe.method != "instant" and not needs_worker(recipe):
            return recipe
        changes = {} if settings == InstantSettings() else asdict(settings)
        return Recipe(mode=recipe.mode, changes=changes, seed=recipe.seed)


@dataclass(frozen=True)
class Moves:
    """How many families moved, and how often one left some categories of a facet for others. Either may be empty."""

    families: int
    paths: Counter[tuple[str, str]]


def moves(project: Project, run_id: int) -> Moves | None:
    """What the model has moved since the run before, examples aside. None for a first run."""
    if (earlier := next((entry.id for entry in trained_runs(project) if entry.id < run_id), None)) is None:
        return None
    before, after = load_run(project, earlier), load_run(project, run_id)
    taught, paths, moved = after.setup.labelled("example"), Counter[tuple[str, str]](), set[int]()
    for facet_id in (facet_id for facet_id in after.facets if facet_id in before.facets):
        old, new = before.of_facet(facet_id), after.of_facet(facet_id)
        was = dict(zip(before.setup.families, map(set, old.predictions.nodes()), strict=True))
        for row, (family, now) in enumerate(zip(after.setup.families, map(set, new.predictions.nodes()), strict=True)):
            if row not in taught and was.get(family, now) != now:
                moved.add(row)
                paths[_paths(old.setup.tree, was[family] - now), _paths(new.setup.tree, now - was[family])] += 1
    return Moves(len(moved), paths)


def _paths(facet: Tree, nodes: set[str]) -> str:
    paths = "; ".join(sorted(NOT_SORTED if node == ROOT else facet.path(node) for node in nodes))
    return f"{facet.facet_name}: {paths}" if facet.facet_name and paths else paths


def _all_right(predictions: Predictions) -> Probabilities:
    """The probability of each row's whole answer in a facet."""
    if not isinstance(predictions, SetPredictions):
        return predictions.confidence()
    chances = predictions.probabilities
    return np.asarray(np.where(predictions.chosen, chances, 1 - chances).prod(axis=1))


def _learner(prepared: PreparedCorpus, encoder: str) -> Learner:
    # Kept with the corpus, so that it goes when the patents change.
    return prepared.corpus.shared(_LEARNER.of(encoder), lambda: Learner(prepared, InstantSettings(encoder)))
