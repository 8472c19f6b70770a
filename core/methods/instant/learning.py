"""Instant's training: a first fit to the examples and keywords, then self-training on all the task's patents.

The constants were fitted together, on the benchmarks' training patents.
"""

from dataclasses import dataclass

import numpy as np
import scipy  # loads `optimize` only when it is used, which the first page need not wait for
from scipy.sparse import csr_array
from scipy.special import log_softmax, softmax

from ...domain.arrays import Rows, Vectors, blocks_of
from ...features.languages import Languages
from ...features.terms import with_values
from .matrices import TrainingMatrices

PHRASE_WEIGHT = 4.5  # of a name or keyword, in patents
# A class's centre is drawn towards the pool's as if by this many more members.
SHRINKAGE = 4.5
BAYES_SMOOTHING = 0.02
NAME_WEIGHT = 2.5  # of codes, owners and other names, against words

# Chosen within the benchmarks' training patents, over tasks of 2 to 29 classes and from no examples to all.
_BASE = 0.4
_GAIN_FROM_EXAMPLES = 0.05
_DOUBT = 0.15  # the standard deviation of the usual factor's logarithm

PENALTY = 0.5
LEAST_DOUBT = 0.02
COMMON_LIKENESS = 5  # of any two patents, which lets a whole class grow or shrink
MOST_LABELS = 1000  # the time is cubic in this

SHARPNESS = (0.5, 2, 8)  # of each round's guesses, against calibrated ones
BAYES_WEIGHT = 1.1
FIRST_FIT_WEIGHT = 0.4  # keeps self-training from drifting off what the person meant
CORRECTION_WEIGHT = 0.6
ENOUGH_SPREAD = 0.5  # of the labels over the classes, for the correction to count in full
SIZE_WEIGHT = 0.2  # of a class's log size, so that a class that the pool lacks does not fill up with misfits
ENOUGH_NONE = 10  # examples, for “None of these” to compete as the categories do
_NEGLIGIBLE = 1e-20  # products of smaller shares are subnormal numbers, on which a processor is several times slower


@dataclass(frozen=True)
class Weights:
    """A linear model, with a column for each class."""

    dense: Vectors
    terms: Vectors

    def scores(self, dense: Vectors, terms: csr_array) -> Vectors:
        """Higher is likelier."""
        return np.asarray(dense @ self.dense + terms @ self.terms)


@dataclass(frozen=True)
class Fit:
    """A model, and its scores for the patents that it learnt from, each with that patent left out.

    Self-training keeps those only for the pool's `sample`.
    """

    weights: Weights
    held_out: Vectors

    def __add__(self, other: "Fit") -> "Fit":
        weights = Weights(self.weights.dense + other.weights.dense, self.weights.terms + other.weights.terms)
        return Fit(weights, self.held_out + other.held_out)

    def __rmul__(self, factor: float) -> "Fit":
        return self.scaled(factor)

    def scaled(self, factors: Vectors | float) -> "Fit":
        """With each class's score multiplied."""
        return Fit(Weights(factors * self.weights.dense, factors * self.weights.terms), factors * self.held_out)

    def shifted(self, offsets: Vectors) -> "Fit":
        """With a constant added to each class's score."""
        dense = np.vstack([self.weights.dense[:-1], self.weights.dense[-1] + offsets])
        return Fit(Weights(dense, self.weights.terms), self.held_out + offsets)

    def standardised(self) -> "Fit":
        """At a `spread` of one."""
        return 1 / spread(self.held_out) * self


def chances_from(logits: Vectors) -> Vectors:
    """Each row's softmax, written over the logits, which are as large as a run's predictions."""
    for rows in blocks_of(logits):
        logits[rows] = softmax(logits[rows], axis=1)
    return logits


def spread(scores: Vectors) -> float:
    """How far a patent's best class typically stands above its average one: the unit in which scores are compared."""
    return max(float(np.mean(scores.max(axis=1) - scores.mean(axis=1))), 1e-6)


def centroids(matrices: TrainingMatrices, shares: Vectors, *, by_distance: bool) -> Fit:
    """Score a patent by its nearness to each class's mean, or else by how far it lies in that mean's direction."""
    scatter, phrase_shares = matrices.scatter, PHRASE_WEIGHT * matrices.phrase_shares
    members = shares.sum(axis=0)
    sizes = members + phrase_shares.sum(axis=0) + SHRINKAGE
    sums = (shares.T @ matrices.dense).T - np.outer(scatter.centre, members) + matrices.phrases.T @ phrase_shares
    directions = scatter.damping @ sums / sizes
    squared_lengths = np.sum(directions * sums / sizes, axis=0)
    dense = scatter.with_intercept(directions, -squared_lengths / 2 if by_distance else 0)

    sample = matrices.sample
    held_out = sample.dense @ dense
    held_out[sample.labelled_rows] -= sample.leverage[:, None] * shares[matrices.labelled_rows] / sizes
    return Fit(Weights(dense, np.zeros((matrices.terms.shape[1], matrices.class_count), np.float32)), held_out)


def naive_bayes(matrices: TrainingMatrices, shares: Vectors) -> Fit:
    """Score a patent by how typical its terms are of each class.

    Left in, a patent's rare terms would only repeat its guess. Its share is taken out to first order.
    """
    from_phrases = PHRASE_WEIGHT * (matrices.phrase_terms.T @ matrices.phrase_shares)
    counts = matrices.terms.T @ shares + from_phrases + BAYES_SMOOTHING
    emphasis = np.ones((len(counts), 1), np.float32)
    emphasis[matrices.word_count :] = NAME_WEIGHT
    terms = emphasis * np.log(_frequencies(counts, matrices.term_groups))
    terms -= terms.mean(axis=1, keepdims=True)
    scored = matrices.sample.terms
    squares = with_values(scored, scored.data**2)
    held_out = scored @ terms - shares[matrices.sampled] * (squares @ (emphasis / counts))
    return Fit(Weights(np.zeros((matrices.dense.shape[1], matrices.class_count), np.float32), terms), held_out)


def usual_factor(classes: int, examples: int) -> float:
    """What suits most tasks of this size, for scores in units of their `spread`."""
    return float((_BASE + np.log(classes)) * (1 + min(examples / classes, 10)) ** _GAIN_FROM_EXAMPLES)


def calibrated_factor(held_out_scores: Vectors, true_classes: Rows) -> float:
    """Temperature scaling on leave-one-out scores, with the usual factor as its prior.

    The prior decides where there are few examples. Hard cases do little harm: their scores are close together,
    so they are about as likely under any factor.
    """
    examples, classes = held_out_scores.shape
    usual = np.log(usual_factor(classes, examples))
    scores = held_out_scores.astype(np.float64)

    def loss(log_factor: float) -> float:
        likelihood = log_softmax(np.exp(log_factor) * scores, axis=1)[np.arange(examples), true_classes].sum()
        return float(((log_factor - usual) / _DOUBT) ** 2 / 2 - likelihood)

    best = scipy.optimize.minimize_scalar(loss, bounds=(usual - 4, usual + 2), options={"xatol": 1e-3})
    return float(np.exp(best.x))


def correction(matrices: TrainingMatrices, fit: Fit) -> Fit:
    """Kernel ridge regression on the errors of a standardised fit. Patents are alike by topics and by names.

    A label counts by the model's doubt about it. One far inside a class says nothing of a boundary, and if it
    disagrees, it is more likely an exception than a rule.
    """
    logits = usual_factor(matrices.class_count, 0) * fit.held_out[matrices.labelled_rows]
    chances = softmax(logits, axis=1)
    errors = softmax(np.where(matrices.allowed[matrices.labelled_rows], logits, -np.inf), axis=1) - chances
    doubt = 1 + LEAST_DOUBT - chances.max(axis=1)
    chosen = np.argsort(-doubt, kind="stable")[:MOST_LABELS]
    rows = matrices.labelled_rows[chosen]

    centred, names = matrices.dense[rows] - matrices.scatter.centre, matrices.names[rows]
    topics = centred @ matrices.scatter.topical  # so that a few labels move whole topics, not single patents
    kernel = topics @ centred.T + (names @ names.T).toarray() + COMMON_LIKENESS
    # SciPy's solver has threads of its own, which would wait for NumPy's to yield the cores.
    coefficients = np.linalg.solve(kernel + np.diag(PENALTY / doubt[chosen]), errors[chosen])

    dense = matrices.scatter.with_intercept(topics.T @ coefficients, COMMON_LIKENESS * coefficients.sum(axis=0))
    terms = np.zeros_like(fit.weights.terms)
    terms[matrices.word_count :] = names.T @ coefficients
    held_out = Weights(dense, terms[matrices.word_count :]).scores(matrices.dense, matrices.names)
    held_out[matrices.labelled_rows] = 0
    return Fit(Weights(dense, terms), held_out)


def learn(matrices: TrainingMatrices, correction_share: float = 1) -> Fit:
    """Self-train on the pool, and correct the boundaries by the labels after each round. Scores are logits.

    The early rounds only prepare the guesses for the last, so a large pool's sample is enough for them.
    """
    sample = matrices.sample
    if matrices.class_count == 1:
        dense, terms = (np.zeros((features.shape[1], 1), np.float32) for features in (matrices.dense, matrices.terms))
        return Fit(Weights(dense, terms), sample.dense @ dense)
    # A few examples or keywords show a class's direction, but not how far out it lies.
    initial = centroids(sample, sample.given, by_distance=False).standardised()
    fit = first = _corrected(sample, initial, correction_share)
    for pool, sharpness in zip((sample, sample, matrices), SHARPNESS, strict=True):
        fit = _corrected(sample, _learnt_from(pool, _guesses(pool, fit, sharpness), first), correction_share)

    # Only the initial fit's scores for an example owe nothing at all to its label.
    examples = sample.allowed.sum(axis=1) == 1
    factor = calibrated_factor(initial.held_out[examples], sample.allowed[examples].argmax(axis=1))
    return factor / spread(fit.weights.scores(sample.dense, sample.terms)) * fit


def pool_scores(matrices: TrainingMatrices, fit: Fit) -> Vectors:
    """Every patent's scores: held out in the sample, and the model's own outside it."""
    if matrices.sampled.all():
        return fit.held_out
    scores = fit.weights.scores(matrices.dense, matrices.terms)
    scores[matrices.sampled] = fit.held_out
    return scores


def _frequencies(counts: Vectors, groups: Languages) -> Vectors:
    """Each term's share of its group, so that a class with many patents in one language does not attract the rest."""
    totals = np.stack([counts[groups == group].sum(axis=0) for group in range(groups.max(initial=0) + 1)])
    return np.asarray(counts / totals[groups])


def _learnt_from(matrices: TrainingMatrices, guesses: Vectors, first: Fit) -> Fit:
    by_centre = centroids(matrices, guesses, by_distance=True).standardised()
    by_terms = naive_bayes(matrices, guesses).standardised()
    # Between few classes, naive Bayes tends to draw the line at equal sizes, whatever the examples say.
    bayes_weight = BAYES_WEIGHT * (1 - 1 / matrices.class_count) ** 3
    joined = (by_centre + bayes_weight * by_terms + FIRST_FIT_WEIGHT * first).standardised()
    log_priors = SIZE_WEIGHT * np.log1p(guesses.sum(axis=0))
    if (none := matrices.none_column) is not None:  # or else its first example would draw a whole topic
        log_priors[none] += np.log(min(1, matrices.given[:, none].sum().clip(1) / ENOUGH_NONE))
    return joined.shifted(log_priors / usual_factor(matrices.class_count, 0))


def _corrected(matrices: TrainingMatrices, fit: Fit, share: float) -> Fit:
    """A boundary needs labels on both sides: those of one class alone would only make it grow."""
    if not len(matrices.labelled_rows):
        return fit
    weight = min(1, matrices.label_spread / ENOUGH_SPREAD) * CORRECTION_WEIGHT / (1 - 1 / matrices.class_count)
    return (fit + share * weight * correction(matrices, fit)).standardised()


def _guesses(matrices: TrainingMatrices, fit: Fit, sharpness: float) -> Vectors:
    """Each patent's share in each class. A doubtful patent counts for less."""
    factor = sharpness * usual_factor(matrices.class_count, 0)
    chances = chances_from(np.where(matrices.allowed, factor * pool_scores(matrices, fit), -np.inf))
    chances[chances < _NEGLIGIBLE] = 0
    counts = np.full((len(chances), 1), matrices.stands_for, np.float32)
    counts[matrices.labelled_rows] = 1
    return np.asarray(chances * (counts * chances.max(axis=1, keepdims=True)))
