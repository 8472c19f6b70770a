"""The report's features, a route through the hierarchy and a learner, put together."""

import importlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from ....domain.arrays import Vectors
from ....domain.codes import code_matrix
from ....domain.patents import Patent
from ....domain.progress import Progress, Step, silent
from ....features.term_views import unit
from ....features.terms import Counts
from ....storage.arrays import Arrays
from ..contract import Scores, TaggingTask, load_arrays, packed, save_arrays, unpacked
from ..layers import Layer, packed_layers, through, unpacked_layers
from .company import CodeCooccurrence, count_facts
from .linear import fit_linear
from .method import LinearSettings, ReportSettings, Route
from .routes import Goal, Pruning, down_the_paths, top_down_goal
from .words import Topics, stems_of

# Beside shares of at most 1, this length lets one penalty suit both kinds of feature.
TOPICS_LENGTH = 3


@dataclass(frozen=True)
class _Manifest:
    codes: tuple[str, ...]
    route: Route
    facts: tuple[str, ...]
    candidates: int


@dataclass(frozen=True)
class ReportModel:
    """Scores in numpy, whichever learner made its layers."""

    manifest: _Manifest
    topics: Topics
    centre: Vectors
    company: dict[str, CodeCooccurrence]
    pruning: Pruning
    layers: list[Layer]

    @classmethod
    def fit(cls, task: TaggingTask, settings: ReportSettings, progress: Progress = silent) -> Self:
        """Make the features, then learn."""
        progress(Step("Choosing the words"))
        stems = Counts.of_names(stems_of(task.patents))
        topics = Topics.fit(stems, task.truth, settings.terms, settings.topics)
        centre = topics.of(stems).mean(axis=0)
        text = TOPICS_LENGTH * unit(topics.of(stems) - centre)

        progress(Step("Counting owners and citations"))
        # No deeper than the class, so that there are never thousands of these features.
        classes = code_matrix(task.code_lists, sorted({code[:3] for code in task.codes}))
        company, blocks = {}, [text]
        for fact in ("assignee", "country") * settings.owners + ("citations",) * settings.citations:
            counts = count_facts(fact, task.patents)
            if (counts.documents_with > 1).any():
                company[fact] = CodeCooccurrence.fit(counts, classes)
                blocks.append(company[fact].shares(counts, own=classes))
        features = np.hstack(blocks)

        pruning = Pruning(task.truth.T @ text, settings.candidates)
        if settings.route == "top-down":
            goal = top_down_goal(task, settings.most_copies)
        elif settings.route == "pruned":
            goal = pruning.goal(text, task.truth, settings.most_copies)
        else:
            goal = Goal(task.truth, most_copies=settings.most_copies)
        if isinstance(settings, LinearSettings):
            layers = fit_linear(features, goal, settings.loss, settings.inverse_penalty, progress)
        else:  # by name, so that the dashboard can score with the result and not import torch
            network = importlib.import_module(".network", __package__)
            layers = network.fit_network(features, goal, settings, task.seed, progress)
        manifest = _Manifest(task.codes, settings.route, tuple(company), settings.candidates)
        return cls(manifest, topics, centre, company, pruning, layers)

    def scores(self, patents: Sequence[Patent], progress: Progress = silent) -> Scores:
        """Pass the features through the layers, and the outputs along the route."""
        text = TOPICS_LENGTH * unit(self.topics.of(Counts.of_names(stems_of(patents))) - self.centre)
        shares = [company.shares(count_facts(fact, patents)) for fact, company in self.company.items()]
        outputs = through(self.layers, np.hstack([text, *shares]))
        if self.manifest.route == "top-down":
            return down_the_paths(outputs, self.manifest.codes)
        return self.pruning.applied(outputs, text) if self.manifest.route == "pruned" else outputs

    def save(self, folder: Path) -> None:
        """Write every part."""
        arrays: Arrays = {"terms": self.topics.keys, "axes": self.topics.axes}
        arrays |= {"centre": self.centre, "sums": self.pruning.sums}
        for fact, company in self.company.items():
            arrays |= {fact: company.keys} | packed(fact, company.joint)
        save_arrays(folder, self.manifest, arrays | packed_layers(self.layers))

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read what `save` wrote."""
        manifest, arrays = load_arrays(folder, _Manifest)
        company = {fact: CodeCooccurrence(arrays[fact], unpacked(fact, arrays)) for fact in manifest.facts}
        topics, pruning = Topics(arrays["terms"], arrays["axes"]), Pruning(arrays["sums"], manifest.candidates)
        return cls(manifest, topics, arrays["centre"], company, pruning, unpacked_layers(arrays))
