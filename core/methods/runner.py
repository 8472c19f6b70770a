"""Trains one run: finds the off-topic families, fits a model to each task of each facet, and joins their answers."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from .. import __version__
from ..domain.arrays import Probabilities, Rows
from ..domain.errors import InputError
from ..domain.predictions import OFF_TOPIC_ABOVE, PathProbabilities, Predictions, SetPredictions, Thresholds, not_sorted
from ..domain.progress import Progress, Step, silent, within_part
from ..domain.reader_trust import ReaderTrust
from ..domain.runs import NodeOutcome, Recipe, Report, Run, RunSummary, Setup
from ..domain.tree import OFF_TOPIC, ROOT, Tree
from ..domain.wording import counted, listed
from ..features.corpus import Corpus, PreparedCorpus
from ..features.devices import SUGGESTED_ENCODERS
from ..features.embedding import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, NO_ENCODER
from ..features.encoder_names import known_commit
from ..features.languages import encoder_for, languages_of
from ..features.libraries import library_versions, require_torch
from ..storage.database import now
from ..storage.model_files import UNREADABLE
from ..storage.predicted_codes import TrainedOnScoredFamilies, TrainingFamilies
from .contract import CannotTrain, Category, Method, Model, SetTask, Task
from .instant.method import INSTANT
from .model_store import Fitted, ModelStore
from .reader_trust.weighing import carried_over, weigh
from .shares import share_to_fill
from .table import METHODS, needs_worker, settings_of
from .tasks import build_task, model_name, off_topic_task, plan_choices, set_task, teaches_off_topic


@dataclass(frozen=True)
class Sorting:
    """Every family's predictions, and the models that made them."""

    by_facet: tuple[Predictions, ...]
    outcomes: tuple[NodeOutcome, ...]
    models: Mapping[str, Model]  # by their outcomes' nodes
    reader: ReaderTrust | None = None


def with_exposure(setup: Setup, corpus: Corpus, settings: object) -> Setup:
    """The setup, with the families that the settings' encoder has seen. Raises if one of those would score it."""
    exposure = TrainingFamilies.of_encoder(settings)
    seen = (patent.id for patent in corpus.patents if exposure.covers(patent))
    setup = replace(setup, exposed=tuple(dict.fromkeys((*setup.exposed, *seen))))
    require_unseen(setup, [*setup.labelled("reference"), *setup.labelled("audit")])
    return setup


def require_unseen(setup: Setup, scored_rows: Iterable[int]) -> None:
    """Raise `TrainedOnScoredFamilies` if any of these families has taught a tagger that feeds the run."""
    if seen := setup.exposed_rows.intersection(scored_rows):
        better = "a tagger that leaves the labelled families out and use its codes or its language model instead"
        raise TrainedOnScoredFamilies(
            len(seen), f"On the Code tagger page, remove the predicted codes, or train {better}."
        )


def refusal_of_sets(method: Method[Any], tree: Tree) -> CannotTrain | None:
    """Why a method leaves some of a project's facets unsorted, if it does."""
    several = [facet for facet in tree.facets.values() if facet.takes_several]
    if method.set_trainer or not several:
        return None
    able = listed([other.label for other in METHODS.values() if other.set_trainer], last="or")
    problem = f"{method.label} gives a family exactly one category, so it cannot sort where one may have several."
    return CannotTrain(model_name(several[0]), problem, f"Use {able}.")


def train(
    corpus: Corpus, setup: Setup, recipe: Recipe, store: ModelStore | None = None, progress: Progress = silent
) -> Run:
    """`sort`, as a run."""
    began, settings = time.perf_counter(), settings_of(recipe)
    setup = with_exposure(setup, corpus, settings)
    sorting = sort(corpus, setup, recipe, store, progress)
    versions = {"patentgrove": __version__, **library_versions()}
    seconds, examples = time.perf_counter() - began, len(setup.labelled("example"))
    used = msgspec.to_builtins(settings)
    if "encoder" in used:
        used["encoder"] = encoder_for(corpus, used["encoder"])
        if needs_worker(recipe) and (commit := known_commit(used["encoder"])):
            versions["language model"] = commit
    summary = RunSummary(recipe, used, versions, now(), seconds, len(corpus), examples, read=len(setup.answered))
    return Run(summary, setup, sorting.outcomes, sorting.by_facet, reader=sorting.reader)


def sort(
    corpus: Corpus, setup: Setup, recipe: Recipe, store: ModelStore | None = None, progress: Progress = silent
) -> Sorting:
    """Train, and predict every family. The AI reader's answers teach and are blended in, as far as they are trusted."""
    if not setup.answered:
        return _sort(corpus, setup, recipe, store, progress)
    try:
        alone = _sort(corpus, setup, instant_for(recipe), None, progress).by_facet
    except CannotTrain:  # the answers may be just what it lacks
        alone = tuple(not_sorted(facet, len(corpus)) for facet in setup.tree.facets.values())
    weighing = weigh(setup, alone)
    sorting = _sort(corpus, replace(setup, labels=weighing.lessons), recipe, store, progress)
    by_facet = weighing.delivered(sorting.by_facet, len(setup.labelled("example")))
    return replace(sorting, by_facet=by_facet, reader=weighing.trust)


def instant_for(recipe: Recipe) -> Recipe:
    """The flat Instant that goes with a recipe. It uses an encoder only if the recipe is Instant's own."""
    if recipe.method == INSTANT.name:
        return Recipe(preset=recipe.preset, changes=recipe.changes, seed=recipe.seed)
    return Recipe(changes={"encoder": NO_ENCODER}, seed=recipe.seed)


def _sort(corpus: Corpus, setup: Setup, recipe: Recipe, store: ModelStore | None, progress: Progress) -> Sorting:
    """By the labels alone. A node that cannot train keeps its patents; if no facet can, this raises."""
    tree, method = setup.tree, METHODS[recipe.method]
    if not setup.families:
        raise InputError("There are no patents to sort. Import some first.")
    if not any(facet.nodes for facet in tree.facets.values()):
        raise InputError("There are no categories to sort into. Give a tree, or labels to make one from.")
    single = {id_: setup.of_facet(id_) for id_, facet in tree.facets.items() if not facet.takes_several}
    if (refusal := refusal_of_sets(method, tree)) and not single:
        raise refusal
    if needs_worker(recipe):
        require_torch(progress)

    has_filter = tree.takes_sets and teaches_off_topic(setup)
    choices = sum(len(options) > 1 for own in single.values() for options in plan_choices(own, recipe).values())
    several = [facet for facet in tree.facets.values() if facet.takes_several and facet.nodes]
    training = _Training(corpus, recipe, method, store or ModelStore(), progress, has_filter + bool(several) + choices)
    outside = training.off_topic(setup) if has_filter else None
    on_topic = corpus.rows if outside is None else np.flatnonzero(outside <= OFF_TOPIC_ABOVE)
    by_facet = {id_: not_sorted(facet, len(corpus)) for id_, facet in tree.facets.items()}
    by_facet |= training.sets(setup, several, on_topic) if several else {}
    by_facet |= {id_: training.choices(own, on_topic) for id_, own in single.items()}
    if training.refusals and training.models.keys() <= {OFF_TOPIC}:
        raise training.refusals[0]

    outcomes = tuple(training.outcomes[node] for node in (OFF_TOPIC, ROOT, *tree.walk()) if node in training.outcomes)
    return Sorting(_joined(by_facet.values(), outside), outcomes, training.models)


def refusal_to_extend(old: Run, corpus: Corpus) -> InputError | None:
    """Why a run's models should not sort a grown corpus, if a new training would read patents that they cannot."""
    chosen = getattr(settings_of(old.summary.recipe), "encoder", NO_ENCODER)
    if encoder_for(corpus, chosen) == MULTILINGUAL_ENCODER and (unread := _unread_among_new(old, corpus)):
        return InputError(f"{unread} Train again instead: the new run will read every language.")
    return None


def extend(old: Run, old_id: int, prepared: PreparedCorpus, models: Path, progress: Progress = silent) -> Run:
    """A run in which an earlier run's stored models, unchanged, sort a corpus that has gained patents."""
    corpus, recipe, setup = prepared.corpus, old.summary.recipe, prepared.setup(old.setup.tree, old.setup.labels)
    if refusal := refusal_to_extend(old, corpus):
        raise refusal
    if needs_worker(recipe):
        require_torch(progress)
    setup = replace(
        setup, reserved=old.setup.reserved, taught=old.setup.taught, exposed=(*old.setup.exposed, *setup.exposed)
    )
    setup = replace(setup, reader_answers=old.setup.reader_answers)
    setup, method = with_exposure(setup, corpus, settings_of(recipe)), METHODS[recipe.method]
    stored = {outcome.model_key: outcome for outcome in old.outcomes if outcome.model_key}
    fitted = {}
    for done, (key, outcome) in enumerate(stored.items()):
        report = within_part(progress, setup.tree.name(outcome.node), done, len(stored))
        report(Step("Loading the model"))
        try:
            model = (method.for_sets if outcome.node in setup.tree.several else method).model.load(models / key)
        except UNREADABLE as error:
            problem = "That run's models are damaged or no longer in the project. Train again instead."
            raise InputError(problem) from error
        fitted[key] = Fitted(key, model, model.predict_proba(corpus, corpus.rows, report), reused=True)

    outside = next((fitted[key].of([OFF_TOPIC])[:, 0] for key, it in stored.items() if it.node == OFF_TOPIC), None)
    by_facet = _joined((_sorted_again(facet, fitted, len(corpus)) for facet in old.facets.values()), outside)
    if old.reader:
        by_facet = carried_over(old.setup, old.by_facet, old.reader, setup).delivered(by_facet, old.summary.examples)
    summary = replace(old.summary, created=now(), families=len(corpus), extends=old_id)
    outcomes = old.outcomes
    if unread := _unread_among_new(old, corpus):
        warning = f"{unread} To have them read, train Instant with {MULTILINGUAL_ENCODER} as the language model."
        outcomes = tuple(
            replace(it, report=replace(it.report, warnings=(*it.report.warnings, warning))) if it.model_key else it
            for it in outcomes
        )
    return Run(summary, setup, outcomes, by_facet, reader=old.reader)


def _unread_among_new(old: Run, corpus: Corpus) -> str:
    """A sentence on the families added since a run whose language its encoder cannot read, if there are any."""
    if old.summary.settings.get("encoder") not in {ENGLISH_ENCODER, *(each.name for each in SUGGESTED_ENCODERS)}:
        return ""
    is_new = np.array([patent.id not in old.setup.patent_ids for patent in corpus.patents], bool)
    if not (count := int(np.count_nonzero(languages_of(corpus)[is_new]))):
        return ""
    return (
        f"This run reads only English, and {counted(count, 'new family is', 'new families are')} in another language."
    )


@dataclass
class _Training:
    """Fits one run's models, and records how each went."""

    corpus: Corpus
    recipe: Recipe
    method: Method[Any]
    store: ModelStore
    progress: Progress
    parts: int
    parts_done: int = 0
    outcomes: dict[str, NodeOutcome] = field(default_factory=dict)
    models: dict[str, Model] = field(default_factory=dict)
    refusals: list[CannotTrain] = field(default_factory=list)

    def off_topic(self, setup: Setup) -> Probabilities | None:
        """Each family's probability of being off-topic, if that can be learnt."""
        fitted = self._fit(self.method, off_topic_task(self.corpus, setup, self.recipe), {OFF_TOPIC: {OFF_TOPIC}})
        return fitted.of([OFF_TOPIC])[:, 0] if fitted else None

    def sets(self, setup: Setup, facets: Sequence[Tree], on_topic: Rows) -> dict[str, Predictions]:
        """Those of the facets that take several categories and can be learnt. They share one model."""
        if refusal := refusal_of_sets(self.method, setup.tree):
            self._refuse([NodeOutcome(facet.facet_id, "failed") for facet in facets], refusal)
            return {}
        task = set_task(self.corpus, setup, self.recipe, on_topic)
        fitted = self._fit(self.method.for_sets, task, {facet.facet_id: set(facet.walk()) for facet in facets})
        by_facet: dict[str, Predictions] = {}
        for position, facet in enumerate(facets):
            if fitted and (learnt := [node for node in fitted.model.classes if node in facet]):
                id_, chances = facet.facet_id, fitted.of(learnt)
                thresholds = Thresholds.matching_counts(learnt, chances[task.rows], share_to_fill(task, position))
                self.outcomes[id_] = replace(self.outcomes[id_], thresholds=thresholds)
                by_facet[id_] = SetPredictions.of(facet, chances, thresholds)
        return by_facet

    def choices(self, setup: Setup, on_topic: Rows) -> Predictions:
        """A facet that takes one category."""
        paths = PathProbabilities(setup.tree, len(self.corpus))
        for node, options in plan_choices(setup, self.recipe).items():
            whole_node = setup.tree.facet_id if node == ROOT else node
            if len(options) > 1 and not paths.reached(node):
                self.outcomes[whole_node] = NodeOutcome(whole_node, "not reached")
                self.parts_done += 1
            elif len(options) > 1:
                routed = np.intersect1d(paths.routed(node), on_topic, assume_unique=True)
                task = build_task(self.corpus, setup, self.recipe, node, options, routed)
                if fitted := self._fit(self.method, task, {whole_node: set(options)}):
                    paths.choose(node, fitted.model.classes, fitted.probabilities)
            elif options and paths.reached(node):
                paths.choose(node, options)
        return paths.predictions()

    def _fit(self, method: Method[Any], task: Task | SetTask, classes_of: Mapping[str, set[str]]) -> Fitted | None:
        """Fit one model, and record an outcome for each node that it serves with some of its classes."""
        report, began = within_part(self.progress, task.node, self.parts_done, self.parts), time.perf_counter()
        self.parts_done += 1
        sizes = len(task.rows) - len(task.unlabelled), len(task.unlabelled)
        try:
            fitted = self.store.fit(method, settings_of(self.recipe), task, report)
        except CannotTrain as refusal:
            self._refuse([NodeOutcome(node, "failed", *sizes) for node in classes_of], refusal)
            return None
        seconds = time.perf_counter() - began
        for node, own in classes_of.items():
            found = _report(fitted.model, [category for category in task.classes if category.id in own])
            outcome = NodeOutcome(node, "reused" if fitted.reused else "trained", *sizes, seconds)
            self.outcomes[node], self.models[node] = replace(outcome, model_key=fitted.key, report=found), fitted.model
        return fitted

    def _refuse(self, outcomes: Iterable[NodeOutcome], refusal: CannotTrain) -> None:
        for outcome in outcomes:
            self.outcomes[outcome.node] = replace(outcome, problem=f"{refusal.problem} {refusal.remedy}")
            self.refusals += [refusal] * (outcome.node != OFF_TOPIC)  # the facets are sorted without that model


def _report(model: Model, classes: Iterable[Category]) -> Report:
    if missing := [category.quoted for category in classes if category.id not in model.classes]:
        warning = f"Nothing can be sorted into {listed(missing)}: this method had nothing to learn them from."
        return replace(model.report, warnings=(*model.report.warnings, warning))
    return model.report


def _sorted_again(facet: Run, fitted: Mapping[str, Fitted], families: int) -> Predictions:
    """One facet of a run, as its models sort another corpus."""
    tree, trained = facet.setup.tree, {outcome.node: outcome for outcome in facet.outcomes if outcome.model_key}
    if tree.takes_several:
        if ROOT in trained and (thresholds := trained[ROOT].thresholds):
            return SetPredictions.of(tree, fitted[trained[ROOT].model_key].of(list(thresholds.by_node)), thresholds)
        return not_sorted(tree, families)
    paths = PathProbabilities(tree, families)
    for node, options in plan_choices(facet.setup, facet.summary.recipe).items():
        if node in trained:
            found = fitted[trained[node].model_key]
            paths.choose(node, found.model.classes, found.probabilities)
        elif len(options) == 1 and paths.reached(node):
            paths.choose(node, options)
    return paths.predictions()


def _joined(by_facet: Iterable[Predictions], outside: Probabilities | None) -> tuple[Predictions, ...]:
    return tuple(facet if outside is None else facet.beside_off_topic(outside) for facet in by_facet)
