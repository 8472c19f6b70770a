"""A small network that weighs the clues about a code, and gives the probability that it is right."""

import warnings

import numpy as np

from ....domain.arrays import Flags, Vectors
from ..layers import Layer

_HIDDEN_UNITS = 16
_PENALTY = 10.0
_ITERATIONS = 150


def fit_second_look(clues: Vectors, right: Flags, seed: int) -> list[Layer]:
    """Learn from one row of clues for each pair of a patent and a candidate."""
    # Slow to import, and scoring does not need them.
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    if right.all() or not right.any():  # nothing to tell apart, which scikit-learn would take for "never"
        odds = (right.sum() + 1) / ((~right).sum() + 1)
        return [Layer(np.zeros((clues.shape[1], 1), np.float32), np.log([odds], dtype=np.float32))]
    centre, spread = clues.mean(axis=0), clues.std(axis=0).clip(1e-3)
    network = MLPClassifier(_HIDDEN_UNITS, solver="lbfgs", alpha=_PENALTY, max_iter=_ITERATIONS, random_state=seed)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the last digits of the loss change no ranking
        network.fit((clues - centre) / spread, right)
    (first, last), (first_bias, last_bias) = network.coefs_, network.intercepts_
    standardising = Layer(first / spread[:, None], first_bias - (centre / spread) @ first)
    return [Layer(*(part.astype(np.float32) for part in layer)) for layer in (standardising, Layer(last, last_bias))]
