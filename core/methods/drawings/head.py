"""Logistic regression from a pretrained model's vectors to concepts, with a cross-validated penalty."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from ...domain.arrays import Flags, Rows, Vectors

# scikit-learn's C, for vectors that are centred and then have a mean length of about 1.
STRENGTHS = (1.0, 3.0, 10.0, 30.0, 100.0)
# What a cosine of 1 between a caption and a concept's name adds to that concept's logit.
NAME_WEIGHTS = (0, 5, 10, 20, 40)
INNER_FOLDS = 4

_ABSENT_BIAS = -1e4
_LEAST_PROBABILITY = 1e-6


def assign_folds(truth: Rows, groups: Rows, folds: int, seed: int) -> Rows:
    """A fold for each figure. Each group goes, the largest first, where its concepts are rarest so far.

    Unlike scikit-learn's StratifiedGroupKFold, this takes concepts that have fewer figures than there are folds.
    """
    group_of = np.unique(groups, return_inverse=True)[1]
    counts = np.zeros((group_of.max() + 1, truth.max() + 1))
    np.add.at(counts, (group_of, truth), 1)
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    shuffled = np.random.default_rng(seed).permutation(len(counts))
    held, fold_of = np.zeros((folds, counts.shape[1])), np.zeros(len(counts), np.intp)
    for group in shuffled[np.argsort(-counts[shuffled].sum(axis=1), kind="stable")]:
        fold_of[group] = np.lexsort([held.sum(axis=1), held @ shares[group]])[0]
        held[fold_of[group]] += shares[group]
    return fold_of[group_of]


@dataclass(frozen=True)
class Head:
    """A column of weights and a bias for each concept."""

    weights: Vectors
    bias: Vectors

    def probabilities(self, vectors: Vectors) -> Vectors:
        """The concepts' probabilities for each vector."""
        return np.asarray(softmax(vectors @ self.weights + self.bias, axis=1), np.float32)

    def shifted(self, directions: Vectors, centre: Vectors) -> "Head":
        """A head that adds to each logit the product of the concept's direction and the centred vector."""
        return Head(self.weights + directions, self.bias - centre @ directions)


def fit_head(
    vectors: Vectors, truth: Rows, concepts: int, groups: Rows, seed: int, names: Vectors | None = None
) -> tuple[Head, float]:
    """The head with the least loss on patents that it had not seen, and its accuracy on those.

    `names` are the concepts' own vectors, if they lie in the same space. Their weight is cross-validated too.
    """

    def candidates(rows: Flags) -> list[Head]:
        heads = [_fit(vectors[rows], truth[rows], concepts, strength) for strength in STRENGTHS]
        if names is None:
            return heads
        directions, centre = (names - names.mean(axis=0)).T, vectors[rows].mean(axis=0)
        return [head.shifted(weight * directions, centre) for weight in NAME_WEIGHTS for head in heads]

    heads, folds = candidates(np.full(len(truth), True)), assign_folds(truth, groups, INNER_FOLDS, seed)
    if not folds.any():
        return heads[len(heads) // 2], 0.0
    held_out = np.zeros((len(heads), len(truth), concepts), np.float32)
    for fold in np.unique(folds):
        out = folds == fold
        held_out[:, out] = [head.probabilities(vectors[out]) for head in candidates(~out)]
    losses = -np.log(np.maximum(held_out[:, np.arange(len(truth)), truth], _LEAST_PROBABILITY))
    best = int(np.average(losses, axis=1, weights=1 / np.bincount(truth)[truth]).argmin())
    return heads[best], float((held_out[best].argmax(axis=1) == truth).mean())


def _fit(vectors: Vectors, truth: Rows, concepts: int, strength: float) -> Head:
    from sklearn.linear_model import LogisticRegression  # slow to import

    present = np.unique(truth)
    weights, bias = np.zeros((vectors.shape[1], concepts), np.float32), np.full(concepts, _ABSENT_BIAS, np.float32)
    bias[present] = 0
    if len(present) > 1:
        centre = vectors.mean(axis=0)
        spread = max(float(np.linalg.norm(vectors - centre, axis=1).mean()), 1e-6)
        regression = LogisticRegression(C=strength, class_weight="balanced", max_iter=1_000)
        regression.fit((vectors - centre) / spread, truth)
        fitted = present[-len(regression.coef_) :]  # of two concepts, only the second has coefficients
        weights[:, fitted] = regression.coef_.T / spread
        bias[fitted] = regression.intercept_ - centre @ weights[:, fitted]
    return Head(weights, bias)
