"""Whether anything links a patent to what a model was taught. Instant leaves the others unsorted."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ...encoders.vector_cache import Vectors
from .lesson import Lesson
from .space import Mask

LEAST_LINK = 0.04  # the share of a patent's squared tf-idf that must lie in linking terms
_ENOUGH_ALONE = 1e6


def linking_terms(lesson: Lesson, readable: Mask, subject_count: int) -> Vectors:
    """How strongly each term links a patent to the classes.

    One term of a keyword or an example is enough. The words and codes (the first `subject_count` terms) of the patents
    that are linked in that way, or by their embedding, link further ones if they share enough of them.
    """
    share = _holders(lesson.terms) / len(readable)
    taught = (_holders(lesson.phrase_terms) > 0) | ((_holders(lesson.terms[lesson.labelled_rows]) > 0) & (share < 1))
    linked = readable | (lesson.terms @ taught > 0)
    nearby = _holders(lesson.terms[linked]) > 0
    nearby[lesson.word_count :] &= share[lesson.word_count :] <= 0.5  # a code such as “G” would link every patent
    nearby[subject_count:] = False
    return np.where(taught, _ENOUGH_ALONE, nearby).astype(np.float32)


def linked_by_terms(terms: csr_array, links: Vectors) -> Mask:
    """The rows that hold enough of the linking terms."""
    squares = terms.power(2)
    return np.asarray(squares @ links > LEAST_LINK * squares.sum(axis=1))


def _holders(terms: csr_array) -> NDArray[np.intp]:
    return np.bincount(terms.indices, minlength=terms.shape[1])
