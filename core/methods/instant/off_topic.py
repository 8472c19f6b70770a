"""Whether a patent belongs in a tree of several categories at all.

Off-topic is not learnt as one more class there: its examples (strays) share no subject, and every class takes a share
of the corpus. A patent is off-topic if it is like the strays, unlike the corpus, and far from every category.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from ...domain.arrays import Vectors
from ...features.corpus import Corpus
from ...features.keywords import rows_with
from ...features.space import FeatureSpace
from ...features.terms import unit
from ..contract import Category
from .learning import PHRASE_WEIGHT
from .matrices import TrainingMatrices, phrases_of

# Chosen on the benchmarks' training patents, mixed with strays from other fields and from other branches.
ATYPICAL_WEIGHT = 5  # in patents, of the direction that leads away from the corpus's mean text
PLAINLY_ON_TOPIC = 0.8  # a share of the pool
GUESS_WEIGHT = 0.3  # against an example
KEYWORD_WEIGHT = 2  # in labelled strays, of all the patents that contain one off-topic keyword
ODD_LABELS = 0.15  # the share of labels that the scores cannot be expected to explain
# These are in cosines. A patent of median likeness to its nearest category is off-topic above this one with the strays.
USUAL_LIKENESS = 0.335
CUT_DOUBT = 0.012
SLOPE = 22
_CUTS = np.arange(-0.3, 0.3, 0.002)


@dataclass(frozen=True)
class OffTopicFilter:
    """A logistic model on a patent's likeness to the strays, less its likeness to the nearest category."""

    directions: Vectors  # dense features x categories, with Off-topic last

    @classmethod
    def fit(cls, matrices: TrainingMatrices, classes: Sequence[Category], space: FeatureSpace, corpus: Corpus) -> Self:
        """Off-topic is the last class. The leaves under a class count as categories too."""
        dense = matrices.dense[:, :-1]
        leaves = [space.phrases(phrases_of(leaf)).dense.sum(axis=0) for c in classes for leaf in c.leaves]
        phrases = np.vstack([*leaves, matrices.phrase_shares.T @ matrices.phrases])[:, :-1]
        given = np.pad(matrices.given, [(0, 0), (len(leaves), 0)])
        sums = given.T @ dense + PHRASE_WEIGHT * phrases
        sums[-1] += ATYPICAL_WEIGHT * space.atypical
        # The plainly on-topic patents join their nearest category, or those that no keyword covers would be lost.
        cosines = held_out_cosines(dense, sums, given)
        scores = _margin(_weights(cosines) * cosines)
        joining = np.flatnonzero((scores < np.quantile(scores, PLAINLY_ON_TOPIC)) & ~given.any(axis=1))
        guessed = np.zeros_like(given)
        guessed[joining, cosines[joining, :-1].argmax(axis=1)] = GUESS_WEIGHT
        sums += guessed.T @ dense
        cosines = held_out_cosines(dense, sums, given + guessed)
        weights = _weights(cosines)

        keyword_hits = (np.isin(matrices.pool, rows_with(corpus, keyword)) for keyword in classes[-1].keywords)
        strays = given[:, -1] + sum(KEYWORD_WEIGHT * hits / hits.sum() for hits in keyword_hits if hits.any())
        intercepts = np.zeros(len(sums))
        intercepts[-1] = -likeliest_cut(_margin(weights * cosines), strays, given[:, :-1].sum(axis=1))
        return cls(SLOPE * np.vstack([weights * unit(sums).T, intercepts], dtype=np.float32))

    def probabilities(self, dense: Vectors) -> Vectors:
        """Each patent's probability of being off-topic."""
        return np.asarray(expit(_margin(dense @ self.directions)))

    def rest_of(self, matrices: TrainingMatrices) -> TrainingMatrices:
        """The matrices without Off-topic and the patents that are labelled so or likely to be."""
        inside = self.probabilities(matrices.dense) < 0.5
        inside[matrices.labelled_rows] = ~matrices.allowed[matrices.labelled_rows, -1]
        return matrices.only(inside, matrices.class_count - 1)


def held_out_cosines(dense: Vectors, sums: Vectors, shares: Vectors) -> Vectors:
    """The cosine of each unit row with each class's sum, once the row's own share is taken out of that sum."""
    products = dense @ sums.T
    squared_lengths = np.sum(sums**2, axis=1) - 2 * shares * products + shares**2
    return np.asarray((products - shares) / np.sqrt(np.maximum(squared_lengths, 1e-4)))


def likeliest_cut(scores: Vectors, strays: Vectors, members: Vectors) -> float:
    """The score above which a patent is off-topic: zero, moved as far as the labels justify.

    People label the strays that they come across, so their number says nothing of the strays' share. Each label is
    taken as a draw from its own side of the cut instead.
    """
    labelled = np.flatnonzero(strays + members)
    quantiles = np.quantile(scores, np.linspace(0, 1, 201))
    shares = expit(SLOPE * (quantiles - _CUTS[:, None])).mean(axis=1, keepdims=True).clip(1e-4, 1 - 1e-4)
    chances = expit(SLOPE * (scores[labelled] - _CUTS[:, None]))
    log_posterior = (
        np.log(ODD_LABELS + (1 - ODD_LABELS) * chances / shares) @ strays[labelled]
        + np.log(ODD_LABELS + (1 - ODD_LABELS) * (1 - chances) / (1 - shares)) @ members[labelled]
        - (_CUTS / CUT_DOUBT) ** 2 / 2
    )
    return float(_CUTS[log_posterior.argmax()])


def _weights(cosines: Vectors) -> Vectors:
    """Evens out that patents lie nearer to one of many narrow categories than to one of a few broad ones."""
    usual = max(float(np.median(cosines[:, :-1].max(axis=1))), USUAL_LIKENESS / 4)
    return np.array([USUAL_LIKENESS / usual] * (cosines.shape[1] - 1) + [1], np.float32)


def _margin(likeness: Vectors) -> Vectors:
    return np.asarray(likeness[:, -1] - likeness[:, :-1].max(axis=1))
