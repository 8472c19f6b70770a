"""The report's features (its sections 3.3 and 6): LSA topics of selected stems, and co-occurrence with codes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import snowballstemmer
from scipy.sparse import csr_array, hstack
from scipy.special import rel_entr
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.preprocessing import normalize

from ...domain.arrays import Floats, Rows, Vectors
from ...domain.errors import InputError
from ...domain.patents import Patent
from ...features.terms import FIELDS, Counts, Keys, principal_axes, sections_of, tokens_of

FACTS: dict[str, Callable[[Sequence[Patent]], Counts]] = {
    "assignee": FIELDS["owners"].count,
    "country": lambda patents: Counts.of_names([list(set(patent.assignee_country)) for patent in patents]),
    "citations": FIELDS["citations"].count,
}

_TERMS_PER_BLOCK = 1000
_MOST_FOR_TOPICS = 20_000


def stems_of(patents: Sequence[Patent]) -> list[list[str]]:
    """Each patent's words, without punctuation and stop words, as Porter stems."""
    stem = cache(snowballstemmer.stemmer("porter").stemWord)
    texts = (tokens_of(" ".join(sections_of(patent))) for patent in patents)
    return [[stem(word) for word in words if word.isalnum() and word not in ENGLISH_STOP_WORDS] for words in texts]


def mutual_information(counts: csr_array, truth: csr_array) -> Floats:
    """For each term, the mutual information of its presence and each code, summed over the codes, in nats."""
    patents = counts.shape[0]
    present = (counts.T > 0).astype(float).tocsr()
    code = truth.sum(axis=0).astype(float) / patents
    sums: list[Any] = []
    for start in range(0, present.shape[0], _TERMS_PER_BLOCK):
        block = present[start : start + _TERMS_PER_BLOCK]
        term, both = block.sum(axis=1)[:, None] / patents, (block @ truth).toarray() / patents
        cells = (
            (both, term * code),
            (term - both, term * (1 - code)),
            (code - both, (1 - term) * code),
            (1 - term - code + both, (1 - term) * (1 - code)),
        )
        sums.append(sum(rel_entr(joint.clip(0), chance.clip(1e-300)).sum(axis=1) for joint, chance in cells))
    return np.concatenate(sums)


def chosen_terms(counts: csr_array, truth: csr_array, size: int) -> Rows:
    """The terms that are among both the `size` most informative and the `size` most frequent."""
    informative = np.argsort(-mutual_information(counts, truth), kind="stable")[:size]
    frequent: Rows = np.argsort(-counts.sum(axis=0), kind="stable")[:size]
    return np.intersect1d(informative, frequent)


@dataclass(frozen=True)
class Topics:
    """The chosen terms, and the directions of LSA among them."""

    keys: Keys
    axes: Vectors  # terms x topics

    @classmethod
    def fit(cls, counts: Counts, truth: csr_array, terms: int, topics: int) -> "Topics":
        """Choose the terms, and find their topics."""
        keys = counts.keys[chosen_terms(counts.matrix, truth, terms)] if len(counts.keys) else counts.keys
        if not len(keys):
            raise InputError("No word in these patents is both frequent and informative. Use the fast tagger.")
        sample = np.random.default_rng(0).permutation(truth.shape[0])[:_MOST_FOR_TOPICS]
        return cls(keys, principal_axes(normalize(counts.under(keys)[sample]), topics))

    def of(self, counts: Counts) -> Vectors:
        """Each patent's counts at unit length, as topics."""
        topics: Vectors = normalize(counts.under(self.keys)) @ self.axes
        return topics


@dataclass(frozen=True)
class CodeCooccurrence:
    """For each value of a fact, the number of training patents that have it together with each code."""

    keys: Keys
    joint: csr_array  # values x codes, and a last column for the patents with the value

    @classmethod
    def fit(cls, counts: Counts, truth: csr_array) -> "CodeCooccurrence":
        """Count the pairs."""
        return cls(counts.keys, (counts.matrix.T @ with_ones(truth)).tocsr())

    def shares(self, counts: Counts, own: csr_array | None = None) -> Vectors:
        """The share of each code among the patents that have a value in common with this one, shrunk by one patent.

        A training patent passes its `own` codes to be left out, or the learner would read the answer from here.
        """
        values = counts.under(self.keys)
        pairs = (values @ self.joint).toarray()
        if own is not None:
            pairs -= values.sum(axis=1)[:, None] * with_ones(own).toarray()
        shares: Vectors = pairs[:, :-1] / (pairs[:, -1:] + 1)
        return shares


def with_ones(truth: csr_array) -> csr_array:
    """The matrix with a last column of ones."""
    return hstack([truth, np.ones((truth.shape[0], 1), np.float32)], format="csr")
