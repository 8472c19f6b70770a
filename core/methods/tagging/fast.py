"""The default tagger: kernel ridge regression proposes each patent's best codes, and a small network reranks them.

A large corpus is divided into overlapping clusters of similar patents, with one exact regression for each.
"""

import math
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from scipy.linalg import inv
from scipy.sparse import csr_array
from scipy.special import expit

from ...domain.arrays import Flags, Rows, Vectors
from ...domain.codes import code_matrix, with_ancestors
from ...domain.patents import Patent
from ...domain.progress import Progress, Step, silent
from ...features.terms import FIELDS, TermView, unit
from ...storage.model_files import load_files, restored, restored_sparse, save_files
from .contract import FILE_STEM, Scores, TaggingTask
from .fast_features import Candidates, Extractor, KernelFeatures, titles_under
from .learners import Layer, forward, restored_layers, saved_layers
from .table import FastSettings

PENALTY = 0.7

_OVERLAP = 2  # the clusters that a patent is in, on average
_MOST_FOR_RERANKER = 6000
_PATENTS_PER_BLOCK = 500
_HIDDEN_UNITS = 16
_L2 = 10.0
_ITERATIONS = 150


@dataclass(frozen=True)
class LocalRidge:
    """One cluster's regression, for the codes that its patents have."""

    rows: Rows
    outputs: Rows
    weights: Vectors  # rows x outputs

    @classmethod
    def fit(cls, rows: Rows, kernel: Vectors, truth: csr_array) -> tuple["LocalRidge", Vectors]:
        """The regression, and its leave-one-out predictions."""
        outputs = np.unique(truth[rows].indices)
        targets = truth[rows][:, outputs].toarray()
        penalised = kernel.copy()
        penalised[np.diag_indices_from(penalised)] += PENALTY
        inverse = inv(penalised, overwrite_a=True, check_finite=False, assume_a="pos")
        weights = inverse @ targets
        return cls(rows, outputs, weights), targets - weights / inverse.diagonal()[:, None]

    def spread(self, answers: Vectors, width: int) -> Vectors:
        """Its predictions in a matrix of all the outputs, with zeros for those that it lacks."""
        full = np.zeros((len(answers), width), np.float32)
        full[:, self.outputs] = answers
        return full


@dataclass(frozen=True)
class _Manifest:
    codes: tuple[str, ...]
    encoder: str


@dataclass(frozen=True)
class FastModel:
    """The regressions and the reranker, with the features of the training patents for the kernel."""

    extractor: Extractor
    known: KernelFeatures
    centres: Vectors
    ridges: list[LocalRidge]
    candidates: Candidates
    layers: list[Layer]

    @classmethod
    def fit(cls, task: TaggingTask, settings: FastSettings, progress: Progress = silent) -> Self:
        """The reranker is trained on leave-one-out predictions, which are like those for a new patent."""
        extractor, known = Extractor.fit(task.patents, settings.encoder, progress)
        titles, title_codes = titles_under(task.codes, task.titles)
        described = extractor.transform([Patent("", title) for title in titles], progress) if titles else known[:0]
        candidates = Candidates(task.codes, task.truth, described, title_codes)
        targets = code_matrix(task.code_lists, with_ancestors(task.codes))
        centres = _cluster_centres(known.meaning, settings.district_size, task.seed)
        clusters = (known.meaning @ centres.T).argmax(axis=1)
        sampled = np.random.default_rng(task.seed).permutation(len(known)) < _MOST_FOR_RERANKER

        ridges, examples, right = [], [], []
        for number, rows in enumerate(_cluster_members(known.meaning, centres, settings.district_size)):
            progress(Step("Comparing the patents", number, len(centres)))
            kernel = known[rows].kernel(known[rows])
            ridge, left_out = LocalRidge.fit(rows, kernel, targets)
            ridges.append(ridge)
            np.fill_diagonal(kernel, 0)
            for block in _blocks((clusters[rows] == number) & sampled[rows]):
                answers = ridge.spread(left_out[block], targets.shape[1])
                columns, found = candidates.describe(known[rows[block]], answers, kernel[block], rows)
                examples.append(found.reshape(columns.size, -1))
                right.append(np.take_along_axis(task.truth[rows[block]].toarray(), columns, axis=1).ravel())
        progress(Step("Learning to rank the codes"))
        layers = fit_reranker(np.vstack(examples), np.concatenate(right) > 0, task.seed)
        return cls(extractor, known, centres, ridges, candidates, layers)

    def scores(self, patents: Sequence[Patent], progress: Progress = silent) -> Scores:
        """The candidates' probabilities. The other codes follow them in the regression's order."""
        features, outputs = self.extractor.transform(patents, progress), self.candidates.paths[:, -1]
        clusters = (features.meaning @ self.centres.T).argmax(axis=1)
        scores = np.zeros((len(patents), len(outputs)), np.float32)
        for number, ridge in enumerate(self.ridges):
            for block in _blocks(clusters == number):
                kernel = features[block].kernel(self.known[ridge.rows])
                answers = ridge.spread(kernel @ ridge.weights, outputs.max() + 1)
                columns, found = self.candidates.describe(features[block], answers, kernel, ridge.rows)
                probabilities = forward(self.layers, found)[..., 0]
                scores[block] = probabilities.min(axis=1, keepdims=True) * expit(answers[:, outputs])
                scores[block[:, None], columns] = probabilities
        return scores

    def save(self, folder: Path) -> None:
        """Write every part."""
        extractor, candidates = self.extractor, self.candidates
        parts = {"centre": extractor.centre, **extractor.views, "known": self.known, "centres": self.centres}
        parts |= {"truth": candidates.truth, "titles": candidates.titles, "title_codes": candidates.title_codes}
        parts |= {f"district{number}": ridge for number, ridge in enumerate(self.ridges)}
        save_files(folder, _Manifest(candidates.codes, extractor.encoder), parts | saved_layers(self.layers), FILE_STEM)

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read what `save` wrote."""
        manifest, arrays = load_files(folder, _Manifest, FILE_STEM)
        ridges = [restored(LocalRidge, f"district{number}", arrays) for number in range(len(arrays["centres"]))]
        known, titles = restored(KernelFeatures, "known", arrays), restored(KernelFeatures, "titles", arrays)
        candidates = Candidates(manifest.codes, restored_sparse("truth", arrays), titles, arrays["title_codes"])
        views = {name: restored(TermView, name, arrays) for name in FIELDS if f"{name}.keys" in arrays}
        extractor = Extractor(manifest.encoder, views, arrays["centre"])
        return cls(extractor, known, arrays["centres"], ridges, candidates, restored_layers(arrays))


def fit_reranker(features: Vectors, right: Flags, seed: int) -> list[Layer]:
    """A network for the probability that a candidate code is right, from its row of features."""
    # Slow to import, and scoring does not need them.
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    if right.all() or not right.any():  # nothing to tell apart, which scikit-learn would take for "never"
        odds = (right.sum() + 1) / ((~right).sum() + 1)
        return [Layer(np.zeros((features.shape[1], 1), np.float32), np.log([odds], dtype=np.float32))]
    centre, spread = features.mean(axis=0), features.std(axis=0).clip(1e-3)
    network = MLPClassifier(_HIDDEN_UNITS, solver="lbfgs", alpha=_L2, max_iter=_ITERATIONS, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # it would change no ranking
        network.fit((features - centre) / spread, right)
    (first, last), (first_bias, last_bias) = network.coefs_, network.intercepts_
    layers = (first / spread[:, None], first_bias - (centre / spread) @ first), (last, last_bias)
    return [Layer(*(part.astype(np.float32) for part in layer)) for layer in layers]


def _cluster_centres(meaning: Vectors, size: int, seed: int) -> Vectors:
    """Enough k-means centres for clusters of `size` patents."""
    if len(meaning) <= size:
        return np.zeros((1, meaning.shape[1]), np.float32)
    from sklearn.cluster import MiniBatchKMeans  # slow to import, and most corpora are smaller

    count = math.ceil(_OVERLAP * len(meaning) / size)
    return unit(MiniBatchKMeans(count, n_init=3, random_state=seed).fit(meaning).cluster_centers_)


def _cluster_members(meaning: Vectors, centres: Vectors, size: int) -> list[Rows]:
    """For each centre, the patents that are nearest to it, and then those for which it is most nearly the nearest."""
    nearness = meaning @ centres.T
    detours = nearness.max(axis=1, keepdims=True) - nearness
    return [np.sort(np.lexsort((-near, detour))[:size]) for detour, near in zip(detours.T, nearness.T, strict=True)]


def _blocks(chosen: Flags) -> Iterator[Rows]:
    rows = np.flatnonzero(chosen)
    return (rows[start : start + _PATENTS_PER_BLOCK] for start in range(0, len(rows), _PATENTS_PER_BLOCK))
