"""Kernel ridge regression, exact within overlapping districts of like patents. A small corpus is one district."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg import inv
from scipy.sparse import csr_array

from ....domain.arrays import Rows, Vectors
from ....features.term_views import unit

PENALTY = 0.7
_OVERLAP = 2  # the districts that a patent is in, on average


def district_centres(meaning: Vectors, size: int, seed: int) -> Vectors:
    """Enough k-means centres for districts of `size` patents."""
    if len(meaning) <= size:
        return np.zeros((1, meaning.shape[1]), np.float32)
    from sklearn.cluster import MiniBatchKMeans  # slow to import, and most corpora are smaller

    count = math.ceil(_OVERLAP * len(meaning) / size)
    return unit(MiniBatchKMeans(count, n_init=3, random_state=seed).fit(meaning).cluster_centers_)


def homes_of(meaning: Vectors, centres: Vectors) -> Rows:
    """The district that answers for each patent."""
    homes: Rows = (meaning @ centres.T).argmax(axis=1)
    return homes


def district_members(meaning: Vectors, centres: Vectors, size: int) -> list[Rows]:
    """For each district, the patents at home there, and then those that most nearly are."""
    nearness = meaning @ centres.T
    detours = nearness.max(axis=1, keepdims=True) - nearness
    return [np.sort(np.lexsort((-near, detour))[:size]) for detour, near in zip(detours.T, nearness.T, strict=True)]


@dataclass(frozen=True)
class District:
    """One regression, for the outputs that its patents have."""

    rows: Rows
    outputs: Rows
    weights: Vectors  # rows x outputs

    @classmethod
    def fit(cls, rows: Rows, kernel: Vectors, truth: csr_array) -> tuple["District", Vectors]:
        """The district, and what it would answer for each of its patents if that one were left out."""
        outputs = np.unique(truth[rows].indices)
        targets = truth[rows][:, outputs].toarray()
        ridge = kernel.copy()
        ridge[np.diag_indices_from(ridge)] += PENALTY
        inverse = inv(ridge, overwrite_a=True, check_finite=False, assume_a="pos")
        weights = inverse @ targets
        return cls(rows, outputs, weights), targets - weights / inverse.diagonal()[:, None]

    def spread(self, answers: Vectors, width: int) -> Vectors:
        """Answers for its own outputs, among zeros for all the others."""
        full = np.zeros((len(answers), width), np.float32)
        full[:, self.outputs] = answers
        return full
