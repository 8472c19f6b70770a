"""Instant's training where each class is a yes or no of its own.

Several scores rank the patents for each class. Their weighted sum is calibrated on the examples, each left out in turn,
and shifted until it adds up to the class's share. The constants were fitted on the benchmarks' training patents.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, log_softmax

from ...domain.arrays import Rows, Vectors
from ..contract import Answers, SetTask
from ..shares import ENOUGH_EXAMPLES
from .learning import Fit, Weights, learn, pool_scores
from .matrices import TrainingMatrices
from .set_calibration import calibrated, offsets_for, usual_shares

PENALTY = 1.5
MOST_AT_ONCE = 2000  # examples in one regression, whose time is cubic in this
HALF_TAUGHT = 30  # the examples with which a class is halfway from the first of each pair of weights to the second
GUESS_WEIGHT = 12  # of the pool's guess at a term's precision, in examples
# A term's patents count as this many more, and their guesses as this much less, so that a rare term proves nothing.
UNSEEN_PATENTS, OWN_GUESS = 4, 0.7
TERM_POWER = 6  # the higher, the more a patent's strongest term counts alone
_PAIR_PRIOR = 2

MEANING_WEIGHT = (0.28, 0.02)
KEYWORD_WEIGHT = (0.18, 0.18)
REGRESSION_WEIGHT = (0.0, 1.3)
CONTEST_WEIGHT = (0.57, 0.2)
TERM_WEIGHT = (0.27, 0.45)
TOGETHER_WEIGHT = 0.4


@dataclass(frozen=True)
class SetWeights:
    """Each class's own linear score, joined by how the class fares in a contest of all, and by the other classes."""

    own: Weights
    contest: Weights  # it may have a last column for patents without any class
    precisions: Vectors  # terms x classes: the share of the patents with a term that are in a class, to scale
    contest_weight: Vectors
    together: Vectors  # classes x classes: what the probability of one adds to the log-odds of another
    offsets: Vectors

    @classmethod
    def of_screen(cls, screen: Weights) -> "SetWeights":
        """A single class, whose log-odds are the first score less the second."""
        own = Weights(*(each[:, :1] - each[:, 1:] for each in (screen.dense, screen.terms)))
        zero = np.zeros(1, np.float32)
        return cls(own, screen, np.zeros_like(own.terms), zero, zero[None], zero)

    def logits(self, dense: Vectors, terms: csr_array) -> Vectors:
        """The log-odds of each class."""
        contest = log_softmax(self.contest.scores(dense, terms), axis=1)[:, : len(self.offsets)]
        first = self.own.scores(dense, terms) + strongest_term(terms, self.precisions) + self.contest_weight * contest
        return np.asarray(first + expit(first) @ self.together + self.offsets)


def learn_sets(matrices: TrainingMatrices, task: SetTask) -> SetWeights:
    """Learn the task's classes, which are the first of the matrices'. Its rows are the matrices' pool."""
    answers, count = task.answers, len(task.classes)
    rows, members = np.searchsorted(matrices.pool, answers.rows), answers.yes.sum(axis=0)

    def weight(pair: tuple[float, float]) -> Vectors:
        return np.asarray(pair[0] + (pair[1] - pair[0]) * members / (members + HALF_TAUGHT), np.float32)

    meaning, keywords = phrase_scores(matrices, count)
    own = (
        z_scores(meaning, weight(MEANING_WEIGHT))
        + z_scores(keywords, weight(KEYWORD_WEIGHT))
        + z_scores(regression(matrices, rows, answers), weight(REGRESSION_WEIGHT))
    )
    # A few labels with several classes each would pass for labels that are spread over all of them.
    contest = learn(matrices, correction_share=min(1, len(rows) / ENOUGH_EXAMPLES))
    log_chances = log_softmax(pool_scores(matrices, contest), axis=1)[:, :count]
    # Among few classes, a patent that has none of them still wins the contest for one.
    contest_weight = weight(CONTEST_WEIGHT) * (1 - 1 / matrices.class_count) ** 2
    scores = own.held_out + contest_weight * log_chances
    usual = usual_shares(task, np.exp(log_chances).mean(axis=0), hit_shares(matrices)[:count])
    # Self-training carries an example's label back to it by way of its neighbours, so the contest is not held out.
    factor, offsets = calibrated(task, rows, scores, own.held_out, usual)

    # These first probabilities show which terms go with a class, also where no example has them.
    precisions, by_term = term_precisions(matrices.terms, rows, answers, expit(factor * scores + offsets))
    term_weight = per_deviation(by_term, weight(TERM_WEIGHT))
    own = own.shifted(-term_weight * by_term.mean(axis=0))
    held_out = own.held_out + term_weight * by_term
    scores = held_out + contest_weight * log_chances
    factor, offsets = calibrated(task, rows, scores, held_out, usual)

    first = factor * scores + offsets
    together = factor * TOGETHER_WEIGHT * log_lifts(answers)
    shift = offsets_for(first + expit(first) @ together, expit(first).mean(axis=0))
    linear, precisions = (factor * own).shifted(offsets).weights, factor * term_weight * precisions
    return SetWeights(linear, contest.weights, precisions, factor * contest_weight, together, shift)


def per_deviation(scores: Vectors, weights: Vectors) -> Vectors:
    """The factors that give each class's score its weight as a standard deviation, unless it is constant."""
    deviations = scores.std(axis=0)
    return np.asarray(np.divide(weights, deviations, out=np.zeros_like(weights), where=deviations > 1e-6))


def z_scores(fit: Fit, weights: Vectors) -> Fit:
    """Each class's score in standard deviations of the pool, times its weight."""
    return fit.shifted(-fit.held_out.mean(axis=0)).scaled(per_deviation(fit.held_out, weights))


def phrase_scores(matrices: TrainingMatrices, classes: int) -> tuple[Fit, Fit]:
    """Likeness to each class's name and keywords, in meaning and in terms."""
    shares, scatter = matrices.phrase_shares[:, :classes], matrices.scatter
    meaning = scatter.with_intercept(scatter.damping @ (matrices.phrases.T @ shares))
    terms = matrices.phrase_terms.T @ shares
    return _fit(matrices, meaning, 0 * terms), _fit(matrices, 0 * meaning, terms)


def hit_shares(matrices: TrainingMatrices) -> Vectors:
    """The share of the pool that has every term of one of each class's phrases."""
    found = matrices.terms.sign() @ matrices.phrase_terms.power(2).T  # a phrase's squares add up to 1
    return np.asarray(((found > 0.99) @ matrices.phrase_shares > 0).mean(axis=0), np.float32)


def regression(matrices: TrainingMatrices, rows: Rows, answers: Answers) -> Fit:
    """Kernel ridge regression on each class's answers. Many examples are dealt into parts, whose scores add up."""
    centred, terms = matrices.dense[rows] - matrices.scatter.centre, matrices.terms[rows]
    coefficients, own_parts = np.zeros((2, *answers.yes.shape), np.float32)
    parts = math.ceil(len(rows) / MOST_AT_ONCE)
    for part in (np.arange(first, len(rows), parts) for first in range(parts)):
        kernel = centred[part] @ centred[part].T + (terms[part] @ terms[part].T).toarray()
        kernel[np.diag_indices(len(part))] += PENALTY
        # Classes that the same examples answer share one inverse.
        patterns, pattern_of = np.unique(answers.known[part], axis=1, return_inverse=True)
        for number, known in enumerate(patterns.T):
            if known.any():
                cells, inverse = np.ix_(part[known], pattern_of == number), np.linalg.inv(kernel[np.ix_(known, known)])
                yes = answers.yes[cells]
                coefficients[cells] = inverse @ (yes - yes.sum(axis=0) / (len(yes) + 1)).astype(np.float32)
                own_parts[cells] = coefficients[cells] * (1 / inverse.diagonal() - PENALTY)[:, None]
    fit = _fit(matrices, matrices.scatter.with_intercept(centred.T @ coefficients), terms.T @ coefficients)
    fit.held_out[rows] -= own_parts
    return fit


def term_precisions(terms: csr_array, rows: Rows, answers: Answers, guesses: Vectors) -> tuple[Vectors, Vectors]:
    """The share of each term's patents that are in each class, and the pool's `strongest_term` with examples left out.

    The examples that have a term decide, starting from the guesses for the whole pool.
    """
    present = terms.sign()
    guessed = (present.T @ guesses - OWN_GUESS).clip(0) / (present.sum(axis=0)[:, None] + UNSEEN_PATENTS)
    yes = present[rows].T @ answers.yes.astype(np.float32) + GUESS_WEIGHT * guessed
    known = present[rows].T @ answers.known.astype(np.float32) + GUESS_WEIGHT
    precisions = yes / known
    held_out = strongest_term(terms, precisions)
    without_yes, without_no = (strongest_term(terms[rows], (yes - own) / (known - 1)) for own in (1, 0))
    held_out[rows] = np.select([answers.yes, answers.no], [without_yes, without_no], held_out[rows])
    return precisions, held_out


def strongest_term(terms: csr_array, precisions: Vectors) -> Vectors:
    """A soft maximum over each patent's terms. One telling term is enough, where a regression would dilute it."""
    return np.asarray((terms.sign() @ precisions**TERM_POWER) ** (1 / TERM_POWER))


def log_lifts(answers: Answers) -> Vectors:
    """How much more often than by chance each two classes go together, among the examples that answer both."""
    yes, known = answers.yes.astype(np.float32), answers.known.astype(np.float32)
    members = yes.T @ known
    by_chance = members * members.T / np.maximum(known.T @ known, 1)
    lifts: Vectors = np.log((yes.T @ yes + _PAIR_PRIOR) / (by_chance + _PAIR_PRIOR))
    np.fill_diagonal(lifts, 0)
    return lifts


def _fit(matrices: TrainingMatrices, dense: Vectors, terms: Vectors) -> Fit:
    weights = Weights(dense, terms)
    return Fit(weights, weights.scores(matrices.dense, matrices.terms))
