"""Instant's training: a first sketch of each class from what a person gave, then self-training on the pool.

The constants here and in `profiles` and `correction` were fitted together, as docs/instant.md describes.
"""

import numpy as np
from scipy.special import softmax

from ...encoders.vector_cache import Vectors
from .calibration import calibrated_factor, usual_factor
from .correction import correction
from .lesson import Lesson
from .linear import Fit, Weights, spread
from .profiles import centroids, naive_bayes

SHARPNESS = (0.5, 2, 8)  # of each round's guesses, against calibrated ones
BAYES_WEIGHT = 1.1
FIRST_FIT_WEIGHT = 0.4  # keeps self-training from drifting off what the person meant
CORRECTION_WEIGHT = 0.6
ENOUGH_SPREAD = 0.5  # of the labels over the classes, for the correction to count in full
SIZE_WEIGHT = 0.2  # of a class's log size, so that a class that the pool lacks does not fill up with strays


def learn(lesson: Lesson) -> Weights:
    """Let the pool pull the classes onto its own clusters, and the labels set their boundaries. Scores are logits."""
    if lesson.class_count == 1:
        return Weights(*(np.zeros((features.shape[1], 1), np.float32) for features in (lesson.dense, lesson.terms)))
    # A few examples or keywords show a class's direction, but not how far out it lies.
    sketch = centroids(lesson, lesson.given, by_distance=False).standardised()
    fit = first = _corrected(lesson, sketch)
    for sharpness in SHARPNESS:
        fit = _corrected(lesson, _learnt_from(lesson, _guesses(lesson, fit, sharpness), first))

    # Only the sketch's scores for an example owe nothing at all to its label.
    examples = lesson.allowed.sum(axis=1) == 1
    factor = calibrated_factor(sketch.held_out[examples], lesson.allowed[examples].argmax(axis=1))
    return (factor / spread(fit.weights.scores(lesson.dense, lesson.terms)) * fit).weights


def _learnt_from(lesson: Lesson, guesses: Vectors, first: Fit) -> Fit:
    by_centre = centroids(lesson, guesses, by_distance=True).standardised()
    by_terms = naive_bayes(lesson, guesses).standardised()
    # Between few classes, naive Bayes tends to draw the line at equal sizes, whatever the examples say.
    bayes_weight = BAYES_WEIGHT * (1 - 1 / lesson.class_count) ** 3
    joined = (by_centre + bayes_weight * by_terms + FIRST_FIT_WEIGHT * first).standardised()
    return joined.shifted(SIZE_WEIGHT * np.log1p(guesses.sum(axis=0)) / usual_factor(lesson.class_count, 0))


def _corrected(lesson: Lesson, fit: Fit) -> Fit:
    """A boundary needs labels on both sides: those of one class alone would only make it grow."""
    if not len(lesson.labelled_rows):
        return fit
    weight = min(1, lesson.label_spread / ENOUGH_SPREAD) * CORRECTION_WEIGHT / (1 - 1 / lesson.class_count)
    return (fit + weight * correction(lesson, fit)).standardised()


def _guesses(lesson: Lesson, fit: Fit, sharpness: float) -> Vectors:
    """Each patent's share in each class. A doubtful patent counts for less."""
    logits = sharpness * usual_factor(lesson.class_count, 0) * fit.held_out
    chances = softmax(np.where(lesson.allowed, logits, -np.inf), axis=1)
    guesses: Vectors = chances * chances.max(axis=1, keepdims=True)
    return guesses
