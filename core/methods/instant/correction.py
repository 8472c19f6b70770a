"""Moving the boundaries between classes to where a person's labels say that they lie."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import softmax

from .calibration import usual_factor
from .lesson import Lesson
from .linear import Fit, Weights

PENALTY = 0.5
LEAST_DOUBT = 0.02
COMMON_LIKENESS = 5  # of any two patents, which lets a whole class grow or shrink
MOST_LABELS = 1000  # the time is cubic in this


def correction(lesson: Lesson, fit: Fit) -> Fit:
    """Kernel ridge regression on the errors of a standardised fit. Patents are alike by topics and by names.

    A label counts by the model's doubt about it. One far inside a class says nothing of a boundary, and if it
    disagrees, it is more likely an oddity than a lesson.
    """
    logits = usual_factor(lesson.class_count, 0) * fit.held_out[lesson.labelled_rows]
    chances = softmax(logits, axis=1)
    errors = softmax(np.where(lesson.allowed[lesson.labelled_rows], logits, -np.inf), axis=1) - chances
    doubt = 1 + LEAST_DOUBT - chances.max(axis=1)
    telling = np.argsort(-doubt, kind="stable")[:MOST_LABELS]
    rows = lesson.labelled_rows[telling]

    centred, names = lesson.dense[rows] - lesson.scatter.centre, lesson.terms[rows][:, lesson.word_count :]
    topics = centred @ lesson.scatter.topical  # so that a few labels move whole topics, not single patents
    kernel = topics @ centred.T + (names @ names.T).toarray() + COMMON_LIKENESS
    pulls = cho_solve(cho_factor(kernel + np.diag(PENALTY / doubt[telling])), errors[telling])

    dense = lesson.scatter.with_intercept(topics.T @ pulls, COMMON_LIKENESS * pulls.sum(axis=0))
    terms = np.zeros_like(fit.weights.terms)
    terms[lesson.word_count :] = names.T @ pulls
    weights = Weights(dense, terms)
    held_out = weights.scores(lesson.dense, lesson.terms)
    held_out[lesson.labelled_rows] = 0
    return Fit(weights, held_out)
