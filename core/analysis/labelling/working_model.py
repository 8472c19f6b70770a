"""The working model: Instant, kept in memory and refitted in the background as labels come in."""

import time
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from functools import cached_property
from threading import Lock

from ...domain.predictions import Predictions, not_sorted
from ...domain.progress import Progress, silent
from ...domain.reader_trust import ReaderTrust
from ...domain.runs import Recipe, Setup
from ...domain.tree import OFF_TOPIC
from ...features.code_search import matching_codes
from ...features.corpus import Corpus, PreparedCorpus
from ...features.space import FeatureSpace
from ...methods.contract import CannotTrain, Model
from ...methods.instant.method import InstantSettings
from ...methods.instant.model import InstantModel
from ...methods.instant.set_model import InstantSetModel
from ...methods.runner import sort
from .review_plan import plan_for

# A refit waits this long, because it would slow the sending and drawing of the next family.
_DRAWING_SECONDS = 0.25


@dataclass(frozen=True, eq=False)
class WorkingModel:
    """One flat fit of Instant to every facet, with the setup that it was fitted to. It is never stored as a run."""

    setup: Setup
    space: FeatureSpace
    by_facet: tuple[Predictions, ...]
    models: Mapping[str, Model] = field(default_factory=dict)  # by facet id
    problem: str = ""  # why there is no model yet, and nothing is sorted
    reader: ReaderTrust | None = None

    @classmethod
    def fit(
        cls, prepared: PreparedCorpus, setup: Setup, settings: InstantSettings, progress: Progress = silent
    ) -> "WorkingModel":
        """Train as a run does. Where nothing can be learnt yet, the model has a `problem` instead."""
        corpus = prepared.corpus
        space = FeatureSpace.of(corpus, settings.encoder, progress)
        try:
            sorting = sort(corpus, setup, Recipe(changes=asdict(settings)), progress=progress)
        except CannotTrain as error:  # labelling must go on, because labels are the remedy
            by_facet = tuple(not_sorted(facet, len(corpus)) for facet in setup.tree.facets.values())
            return cls(setup, space, by_facet, problem=f"{error.problem} {error.remedy}")
        return cls(setup, space, sorting.by_facet, sorting.models, reader=sorting.reader)

    @property
    def predictions(self) -> Predictions:
        """The predictions of a model that has one facet."""
        (only,) = self.by_facet
        return only

    def about(self, node: str) -> Predictions:
        """The predictions of a category's facet. Every facet has those for off-topic."""
        return next(each for each in self.by_facet if node == OFF_TOPIC or node in each.tree)

    def explain(self, corpus: Corpus, row: int, node: str, count: int) -> list[str]:
        """A family's codes and words that count most towards a category, the strongest first."""
        model = self.models.get(self.about(node).tree.facet_id)
        if not isinstance(model, InstantModel | InstantSetModel):
            return []
        tree = self.setup.tree
        codes = matching_codes(corpus.patents[row], tree.keywords(node)) if node in tree else []
        return [*codes[:1], *model.explain(corpus, row, node, count)][:count]

    @cached_property
    def review_plan(self) -> tuple[int, ...]:
        """The rows to label next, in order."""
        return plan_for(self.setup, self.by_facet, self.space, self.reader)

    def knows(self, setup: Setup) -> bool:
        """Whether fitting again would give the same model and plan."""
        same_examples = self.setup.labelled("example") == setup.labelled("example")
        same_answers = self.setup.reader_answers == setup.reader_answers
        return same_examples and same_answers and (self.setup.tree, self.setup.reserved) == (setup.tree, setup.reserved)


class Learner:
    """Holds the newest working model of one project. Any number of threads may share it."""

    def __init__(self, prepared: PreparedCorpus, settings: InstantSettings) -> None:
        self.prepared = prepared
        self.settings = settings
        self._model: WorkingModel | None = None
        self._wanted: Setup | None = None
        self._refit: Future[None] | None = None
        self._fitting = Lock()
        self._worker = ThreadPoolExecutor(1, "learner")

    def latest(self, setup: Setup) -> WorkingModel | None:
        """Without waiting: the newest model of this tree, which may be a few labels behind."""
        if (refit := self._refit) and refit.done():
            self._refit = None
            refit.result()  # a failure in the background is raised here
        model = self._model
        return model if model and model.setup.tree == setup.tree else None

    def up_to_date(self, setup: Setup, progress: Progress = silent) -> WorkingModel:
        """A model that has learnt from every example, fitted now if need be."""
        with self._fitting:
            if not (self._model and self._model.knows(setup)):
                model = WorkingModel.fit(self.prepared, setup, self.settings, progress)
                _ = model.review_plan  # worked out here, so that the page never waits for it
                self._model = model
            return self._model

    def refit_in_background(self, setup: Setup) -> Future[None]:
        """Of the requests that arrive during a fit, only the last is fitted next."""
        self._wanted = setup

        def refit() -> None:
            if self._wanted is setup:
                time.sleep(_DRAWING_SECONDS)
            if self._wanted is setup:
                self.up_to_date(setup)

        self._refit = started = self._worker.submit(refit)
        return started
