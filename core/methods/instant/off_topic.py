"""Whether a patent belongs in a tree of several categories at all.

Off-topic is not learnt as one more class there: a few strays describe no subject, and every class takes a share of the
corpus. A patent is off-topic if it stands out from the bulk, as unlike the categories and like the strays.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from ...encoders.vector_cache import Vectors
from .lesson import Lesson
from .profiles import PHRASE_WEIGHT
from .space import Mask
from .views import unit

# Chosen on the benchmarks' training patents, mixed with strays from other fields and from other branches.
ATYPICAL_WEIGHT = 5  # in patents, of the direction that leads away from the corpus's mean text
CATEGORY_WEIGHT = 0.5  # of the likeness to the nearest category, against that to the strays
KEYWORD_WEIGHT = 2  # in labelled strays, of all the patents that contain one off-topic keyword
PLAINLY_ON_TOPIC = 0.8  # a share of the pool
GUESS_WEIGHT = 0.3  # against an example
ODD_LABELS = 0.15  # the share of labels that the scores cannot be expected to explain
# These are in standard deviations of the bulk's scores.
USUAL_CUT = 2.2  # where `_USUAL_TAIL` of the patents lie beyond the bulk
CUT_PER_LOG_ODDS = 0.3
CUT_DOUBT = 0.15
SLOPE = 3
_CUTS = np.arange(-1, 5, 0.05)
_BULK_LIMIT = 2.5
_USUAL_TAIL = 0.06
_NORMAL_QUARTILE_RANGE = 1.349


@dataclass(frozen=True)
class OffTopicFilter:
    """A logistic model on a patent's likeness to the strays, less its likeness to the nearest category."""

    directions: Vectors  # dense features x classes, with Off-topic last

    @classmethod
    def fit(cls, lesson: Lesson, atypical: Vectors, keyword_hits: Sequence[Mask]) -> Self:
        """Off-topic is the lesson's last class. `keyword_hits` marks the patents with each of its keywords."""
        dense, given = lesson.dense[:, :-1], lesson.given
        sums = given.T @ dense + PHRASE_WEIGHT * lesson.phrase_shares.T @ lesson.phrases[:, :-1]
        sums[-1] += ATYPICAL_WEIGHT * atypical
        weights = np.append(np.full(len(sums) - 1, CATEGORY_WEIGHT), 1)
        # The plainly on-topic patents join their nearest category, or those that no keyword covers would be lost.
        likeness = weights * held_out_cosines(dense, sums, given)
        scores = _margin(likeness)
        joining = np.flatnonzero((scores < np.quantile(scores, PLAINLY_ON_TOPIC)) & ~given.any(axis=1))
        guessed = np.zeros_like(given)
        guessed[joining, likeness[joining, :-1].argmax(axis=1)] = GUESS_WEIGHT
        sums += guessed.T @ dense
        scores = _margin(weights * held_out_cosines(dense, sums, given + guessed))
        centre, deviation = bulk_of(scores)

        strays = given[:, -1] + sum(KEYWORD_WEIGHT * hits / hits.sum() for hits in keyword_hits if hits.any())
        cut = likeliest_cut((scores - centre) / deviation, strays, given[:, :-1].sum(axis=1))
        directions = np.vstack([weights * unit(sums).T, np.zeros(len(sums))]) / deviation
        directions[-1, -1] = -centre / deviation - cut
        return cls((SLOPE * directions).astype(np.float32))

    def probabilities(self, dense: Vectors) -> Vectors:
        """Each patent's probability of being off-topic."""
        probabilities: Vectors = expit(_margin(dense @ self.directions))
        return probabilities

    def rest_of(self, lesson: Lesson) -> Lesson:
        """The lesson without Off-topic and the patents that are labelled so or likely to be."""
        inside = self.probabilities(lesson.dense) < 0.5
        inside[lesson.labelled_rows] = ~lesson.allowed[lesson.labelled_rows, -1]
        return lesson.only(inside, lesson.class_count - 1)


def held_out_cosines(dense: Vectors, sums: Vectors, shares: Vectors) -> Vectors:
    """The cosine of each unit row with each class's sum, once the row's own share is taken out of that sum."""
    products = dense @ sums.T
    squared_lengths = np.sum(sums**2, axis=1) - 2 * shares * products + shares**2
    cosines: Vectors = (products - shares) / np.sqrt(np.maximum(squared_lengths, 1e-4))
    return cosines


def bulk_of(scores: Vectors) -> tuple[float, float]:
    """The centre and standard deviation of the on-topic scores, by sigma clipping.

    It starts from the lower half, so that it stops below a large cluster of strays.
    """
    limit = np.median(scores)
    for _ in range(12):
        low, centre, high = np.quantile(scores[scores <= limit], [0.25, 0.5, 0.75]).tolist()
        deviation = max((high - low) / _NORMAL_QUARTILE_RANGE, 1e-3)
        limit = centre + _BULK_LIMIT * deviation
    return centre, deviation


def likeliest_cut(scores: Vectors, strays: Vectors, members: Vectors) -> float:
    """The standardised score above which a patent is off-topic: the usual one, moved as far as the labels justify.

    The fewer patents lie beyond the bulk, the fewer strays there are, and the further out the usual cut lies.

    People label the strays that they come across, so their number says nothing of the strays' share. Each label is
    taken as a draw from its own side of the cut instead.
    """
    tail = max(float(np.mean(scores > _BULK_LIMIT)), _USUAL_TAIL / 10)
    usual = USUAL_CUT - CUT_PER_LOG_ODDS * np.log(tail / _USUAL_TAIL)
    labelled = np.flatnonzero(strays + members)
    quantiles = np.quantile(scores, np.linspace(0, 1, 201))
    shares = expit(SLOPE * (quantiles - _CUTS[:, None])).mean(axis=1, keepdims=True).clip(1e-4, 1 - 1e-4)
    chances = expit(SLOPE * (scores[labelled] - _CUTS[:, None]))
    log_posterior = (
        np.log(ODD_LABELS + (1 - ODD_LABELS) * chances / shares) @ strays[labelled]
        + np.log(ODD_LABELS + (1 - ODD_LABELS) * (1 - chances) / (1 - shares)) @ members[labelled]
        - ((_CUTS - usual) / CUT_DOUBT) ** 2 / 2
    )
    return float(_CUTS[log_posterior.argmax()])


def _margin(likeness: Vectors) -> Vectors:
    margin: Vectors = likeness[:, -1] - likeness[:, :-1].max(axis=1)
    return margin
