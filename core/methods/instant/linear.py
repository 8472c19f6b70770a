"""Linear models over Instant's features, and how they are added up."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ...encoders.vector_cache import Vectors


@dataclass(frozen=True)
class Weights:
    """A linear model, with a column for each class."""

    dense: Vectors
    terms: Vectors

    def scores(self, dense: Vectors, terms: csr_array) -> Vectors:
        """Higher is likelier."""
        scores: Vectors = dense @ self.dense + terms @ self.terms
        return scores


@dataclass(frozen=True)
class Fit:
    """A model, and its scores for the patents that it learnt from, each without that patent's own say."""

    weights: Weights
    held_out: Vectors

    def __add__(self, other: "Fit") -> "Fit":
        weights = Weights(self.weights.dense + other.weights.dense, self.weights.terms + other.weights.terms)
        return Fit(weights, self.held_out + other.held_out)

    def __rmul__(self, factor: float) -> "Fit":
        return Fit(Weights(factor * self.weights.dense, factor * self.weights.terms), factor * self.held_out)

    def shifted(self, offsets: Vectors) -> "Fit":
        """With a constant added to each class's score."""
        dense = np.vstack([self.weights.dense[:-1], self.weights.dense[-1] + offsets])
        return Fit(Weights(dense, self.weights.terms), self.held_out + offsets)

    def standardised(self) -> "Fit":
        """At a `spread` of one."""
        return 1 / spread(self.held_out) * self


def spread(scores: Vectors) -> float:
    """How far a patent's best class typically stands above its average one: the unit in which scores are compared."""
    return max(float(np.mean(scores.max(axis=1) - scores.mean(axis=1))), 1e-6)
