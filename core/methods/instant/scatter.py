"""How a pool of patents is spread over the dense features."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...encoders.vector_cache import Vectors

# A direction with this many times the typical variance counts half in `evening`.
HALVING_VARIANCE = 2
# What a direction without variance counts in `topical`, against a typical one.
LEAST_TOPICALITY = 0.36
MOST_ROWS = 8000
_TINY = 1e-9


@dataclass(frozen=True)
class Scatter:
    """The pool's centre, and two inner products for features that are measured from it."""

    centre: Vectors
    evening: Vectors  # keeps the largest topics from drowning the rest
    topical: Vectors  # counts directions by their variance, and gives a patent a length of about 1

    @classmethod
    def of(cls, dense: Vectors) -> Self:
        """The last feature must be the constant."""
        centre, identity = dense.mean(axis=0), np.eye(dense.shape[1], dtype=np.float32)
        sample = dense[:: math.ceil(len(dense) / MOST_ROWS)] - centre
        covariance = sample.T @ sample / len(sample)
        total = float(covariance.trace()) + _TINY
        relative = covariance / (float(np.sum(covariance**2)) / total + _TINY)
        evening = np.linalg.inv(identity + relative / HALVING_VARIANCE)
        return cls(centre, evening, (relative + LEAST_TOPICALITY * identity) / (total * (1 + LEAST_TOPICALITY)))

    def with_intercept(self, directions: Vectors, at_centre: Vectors | float = 0) -> Vectors:
        """Weights for the features as they are, from directions that start at the centre."""
        return np.vstack([directions[:-1], at_centre - self.centre[:-1] @ directions[:-1]])
