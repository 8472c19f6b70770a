"""The report's tagger: its features, one of three routes through the code hierarchy, and one of three learners."""

import importlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack

from ...domain.arrays import Flags, Vectors
from ...domain.codes import code_matrix, lineage, parent_of, with_ancestors
from ...domain.patents import Patent
from ...domain.progress import Progress, Step, silent
from ...features.terms import Counts, unit
from ...storage.model_files import flattened, load_files, restored_sparse, save_files
from .contract import FILE_STEM, Scores, TaggingTask
from .learners import Layer, Targets, fit_linear, forward, restored_layers, saved_layers
from .metrics import best_first
from .report_features import FACTS, CodeCooccurrence, Topics, stems_of, with_ones
from .table import LinearSettings, ReportSettings, Route

# Beside shares of at most 1, this length lets one penalty suit both kinds of feature.
TOPICS_LENGTH = 3

_PATENTS_PER_BLOCK = 2000
_PRUNED_SCORE = 1e-6


def top_down_targets(task: TaggingTask, most_copies: float) -> Targets:
    """An output for every code and all above it, trained only on the patents that are under its parent."""
    nodes = with_ancestors(task.codes)
    truth = code_matrix(task.code_lists, nodes)
    column = {"": len(nodes)} | {node: position for position, node in enumerate(nodes)}
    return Targets(truth, with_ones(truth)[:, [column[parent_of(node)] for node in nodes]], most_copies)


def down_the_paths(outputs: Scores, codes: Sequence[str]) -> Scores:
    """Each code's score as the product of the outputs from its section down to it."""
    column = {node: position for position, node in enumerate(with_ancestors(codes))}
    scores = np.ones((len(outputs), len(codes)), np.float32)
    for step in zip(*map(lineage, codes), strict=True):
        scores *= outputs[:, [column[node] for node in step]]
    return scores


@dataclass(frozen=True)
class Pruning:
    """Deep classification (Xue and others, 2008): a cheap similarity leaves a few plausible codes to choose among."""

    sums: Vectors  # of the features of each code's patents
    count: int

    def similarity(self, features: Vectors) -> Vectors:
        """The cosine of each patent and each code's centre."""
        return unit(features) @ unit(self.sums).T

    def targets(self, features: Vectors, truth: csr_array, most_copies: float) -> Targets:
        """Each code is trained on its own patents, and on those that would be mistaken for them."""
        starts = range(0, len(features), _PATENTS_PER_BLOCK)
        kept = vstack([csr_array(self._kept(self.similarity(features[at : at + _PATENTS_PER_BLOCK]))) for at in starts])
        return Targets(truth, truth.maximum(kept).astype(np.float32).tocsr(), most_copies)

    def applied(self, outputs: Scores, features: Vectors) -> Scores:
        """The candidates keep their scores. The other codes follow them, near zero, in the order of similarity."""
        similarity = self.similarity(features)
        return np.where(self._kept(similarity), outputs.clip(_PRUNED_SCORE), _PRUNED_SCORE * (1 + similarity) / 3)

    def _kept(self, similarity: Vectors) -> Flags:
        kept = np.zeros(similarity.shape, bool)
        np.put_along_axis(kept, best_first(similarity, self.count), True, axis=1)
        return kept


@dataclass(frozen=True)
class _Manifest:
    codes: tuple[str, ...]
    route: Route
    facts: tuple[str, ...]
    candidates: int


@dataclass(frozen=True)
class ReportModel:
    """The fitted features and layers. It scores in numpy, whichever learner trained it."""

    manifest: _Manifest
    topics: Topics
    centre: Vectors
    cooccurrence: dict[str, CodeCooccurrence]
    pruning: Pruning
    layers: list[Layer]

    @classmethod
    def fit(cls, task: TaggingTask, settings: ReportSettings, progress: Progress = silent) -> Self:
        """Compute the features, and train the learner."""
        progress(Step("Choosing the words"))
        stems = Counts.of_names(stems_of(task.patents))
        topics = Topics.fit(stems, task.truth, settings.terms, settings.topics)
        centre = topics.of(stems).mean(axis=0)
        text = TOPICS_LENGTH * unit(topics.of(stems) - centre)

        progress(Step("Counting owners and citations"))
        # No deeper than the class, so that there are never thousands of these features.
        classes = code_matrix(task.code_lists, sorted({code[:3] for code in task.codes}))
        cooccurrence, blocks = {}, [text]
        for fact in ("assignee", "country") * settings.owners + ("citations",) * settings.citations:
            counts = FACTS[fact](task.patents)
            if (counts.documents_with > 1).any():
                cooccurrence[fact] = CodeCooccurrence.fit(counts, classes)
                blocks.append(cooccurrence[fact].shares(counts, own=classes))
        features = np.hstack(blocks)

        pruning = Pruning(task.truth.T @ text, settings.candidates)
        if settings.route == "top-down":
            targets = top_down_targets(task, settings.most_copies)
        elif settings.route == "pruned":
            targets = pruning.targets(text, task.truth, settings.most_copies)
        else:
            targets = Targets(task.truth, most_copies=settings.most_copies)
        if isinstance(settings, LinearSettings):
            layers = fit_linear(features, targets, settings.loss, settings.inverse_penalty, progress)
        else:  # by name, so that the dashboard can score with the result and not import torch
            network = importlib.import_module(".network", __package__)
            layers = network.fit_network(features, targets, settings, task.seed, progress)
        manifest = _Manifest(task.codes, settings.route, tuple(cooccurrence), settings.candidates)
        return cls(manifest, topics, centre, cooccurrence, pruning, layers)

    def scores(self, patents: Sequence[Patent], progress: Progress = silent) -> Scores:
        """Pass the features forward the layers, and the outputs along the route."""
        text = TOPICS_LENGTH * unit(self.topics.of(Counts.of_names(stems_of(patents))) - self.centre)
        shares = [pairs.shares(FACTS[fact](patents)) for fact, pairs in self.cooccurrence.items()]
        outputs = forward(self.layers, np.hstack([text, *shares]))
        if self.manifest.route == "top-down":
            return down_the_paths(outputs, self.manifest.codes)
        return self.pruning.applied(outputs, text) if self.manifest.route == "pruned" else outputs

    def save(self, folder: Path) -> None:
        """Write every part."""
        parts = {"terms": self.topics.keys, "axes": self.topics.axes, "centre": self.centre, "sums": self.pruning.sums}
        for fact, pairs in self.cooccurrence.items():
            parts |= {fact: pairs.keys} | flattened({fact: pairs.joint})
        save_files(folder, self.manifest, parts | saved_layers(self.layers), FILE_STEM)

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read what `save` wrote."""
        manifest, arrays = load_files(folder, _Manifest, FILE_STEM)
        pairs = {fact: CodeCooccurrence(arrays[fact], restored_sparse(fact, arrays)) for fact in manifest.facts}
        topics, pruning = Topics(arrays["terms"], arrays["axes"]), Pruning(arrays["sums"], manifest.candidates)
        return cls(manifest, topics, arrays["centre"], pairs, pruning, restored_layers(arrays))
