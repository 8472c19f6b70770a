"""What each class is like, given each patent's share in it: its centre among the dense features, and its terms."""

import numpy as np

from ...encoders.vector_cache import Vectors
from .lesson import Lesson
from .linear import Fit, Weights

PHRASE_WEIGHT = 4.5  # of a name or keyword, in patents
# A class's centre is drawn towards the pool's as if by this many more members.
SHRINKAGE = 4.5
BAYES_SMOOTHING = 0.02
NAME_WEIGHT = 2.5  # of codes, owners and other names, against words


def centroids(lesson: Lesson, shares: Vectors, *, by_distance: bool) -> Fit:
    """Score a patent by its nearness to each class's mean, or else by how far it lies in that mean's direction."""
    scatter, phrase_shares = lesson.scatter, PHRASE_WEIGHT * lesson.phrase_shares
    sizes = shares.sum(axis=0) + phrase_shares.sum(axis=0) + SHRINKAGE
    sums = lesson.dense.T @ shares - np.outer(scatter.centre, shares.sum(axis=0)) + lesson.phrases.T @ phrase_shares
    directions = scatter.evening @ sums / sizes
    squared_lengths = np.sum(directions * sums / sizes, axis=0)
    dense = scatter.with_intercept(directions, -squared_lengths / 2 if by_distance else 0)

    held_out, rows = lesson.dense @ dense, lesson.labelled_rows
    held_out[rows] -= lesson.leverage[:, None] * shares[rows] / sizes
    return Fit(Weights(dense, np.zeros((lesson.terms.shape[1], lesson.class_count), np.float32)), held_out)


def naive_bayes(lesson: Lesson, shares: Vectors) -> Fit:
    """Score a patent by how typical its terms are of each class.

    Left in, a patent's rare terms would only repeat its guess. Its share is taken out to first order.
    """
    counts = lesson.terms.T @ shares + PHRASE_WEIGHT * (lesson.phrase_terms.T @ lesson.phrase_shares) + BAYES_SMOOTHING
    emphasis = np.ones((len(counts), 1), np.float32)
    emphasis[lesson.word_count :] = NAME_WEIGHT
    terms = emphasis * np.log(counts / counts.sum(axis=0))
    terms -= terms.mean(axis=1, keepdims=True)
    held_out = lesson.terms @ terms - shares * (lesson.terms.power(2) @ (emphasis / counts))
    return Fit(Weights(np.zeros((lesson.dense.shape[1], lesson.class_count), np.float32), terms), held_out)
