"""Three ways to count votes.

Ballots are members x patents x classes. A member's row is all zero where it abstains, and so is the result where
all do. A member's column is NaN where it does not know the class.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from ...domain.arrays import Probabilities, Rows

Ballots = NDArray[np.float32]

# No member can veto a class: its probabilities are mixed with this much of an even guess.
_DOUBT = 0.02
_PULL_TO_EQUAL = 2.0


def aligned(probabilities: Probabilities, own_classes: Sequence[str], classes: Sequence[str]) -> Probabilities:
    """One member's probabilities under the ensemble's columns."""
    ballot = np.full((len(probabilities), len(classes)), np.nan, np.float32)
    ballot[:, [classes.index(class_id) for class_id in own_classes]] = probabilities
    return ballot


def soft_vote(ballots: Ballots) -> Probabilities:
    """The mean of the voters' probabilities."""
    return _normalised(np.nansum(ballots, axis=0))


def hard_vote(ballots: Ballots) -> Probabilities:
    """Each class's share of first choices. The soft vote counts as one more voter, which only settles ties."""
    favourites = np.nan_to_num(ballots).argmax(axis=2)
    first_choices = np.eye(ballots.shape[2], dtype=np.float32)[favourites] * _has_voted(ballots)
    return _normalised(first_choices.sum(axis=0) + soft_vote(ballots))


def weighted_vote(ballots: Ballots, weights: Sequence[float]) -> Probabilities:
    """The product of the voters' probabilities, each to the power of its weight.

    Unlike a weighted mean, this can make up for a member that is too timid or too bold.
    """
    pooled = softmax(np.tensordot(np.array(weights, np.float32), _evidence(ballots), axes=1), axis=1)
    votes: Probabilities = pooled * _has_voted(ballots).any(axis=0)
    return votes


def learn_weights(ballots: Ballots, true_columns: Rows) -> list[float]:
    """The weights, none negative, under which held-back examples are likeliest. Few examples leave them near equal."""
    evidence = _evidence(ballots).astype(np.float64)
    for_truth = evidence[:, np.arange(len(true_columns)), true_columns].sum(axis=1)
    equal = np.full(len(ballots), 1 / len(ballots))

    def loss_and_slope(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        logs = log_softmax(np.tensordot(weights, evidence, axes=1), axis=1)
        loss = _PULL_TO_EQUAL * np.sum((weights - equal) ** 2) - logs[np.arange(len(logs)), true_columns].sum()
        return loss, 2 * _PULL_TO_EQUAL * (weights - equal) + (evidence * np.exp(logs)).sum(axis=(1, 2)) - for_truth

    best = minimize(loss_and_slope, equal, jac=True, bounds=[(0, None)] * len(ballots))
    return [float(weight) for weight in best.x]


def _evidence(ballots: Ballots) -> Ballots:
    """The logarithm of how much likelier than chance a member finds each class; 0 where it has no opinion."""
    known_classes = np.isfinite(ballots).sum(axis=2, keepdims=True, dtype=np.float32)
    evidence = np.nan_to_num(np.log((1 - _DOUBT) * known_classes * ballots + _DOUBT))
    return np.where(_has_voted(ballots), evidence, 0).astype(np.float32)


def _has_voted(ballots: Ballots) -> NDArray[np.bool_]:
    return np.asarray((ballots > 0).any(axis=2, keepdims=True))


def _normalised(totals: Probabilities) -> Probabilities:
    sums = totals.sum(axis=1, keepdims=True)
    return (totals / np.where(sums > 0, sums, 1)).astype(np.float32)
