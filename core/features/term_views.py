"""Tf-idf and latent topics of each field of a patent, fitted to a corpus without labels."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import csr_array

from ..domain.arrays import Rows, Vectors
from ..domain.codes import code_parts
from ..domain.numbers import without_kind
from ..domain.patents import Patent
from .terms import Counts, Keys, sections_of

WORDS = "words"
# Below this many patents a term that occurs once is kept: a keyword may have no other way to its patent.
_SMALL_CORPUS = 1000
_MOST_TERMS = 60_000


def _count_words(patents: Sequence[Patent]) -> Counts:
    """The title is counted twice."""
    return Counts.of_texts(". ".join([*sections[:1], *sections]) for sections in map(sections_of, patents))


def _counter(names: Callable[[Patent], Iterable[str]]) -> Callable[[Sequence[Patent]], Counts]:
    return lambda patents: Counts.of_names([list(set(names(patent))) for patent in patents])


def _codes(patent: Patent) -> Iterable[str]:
    return (part for code in (*patent.cpc, *patent.ipc) for part in code_parts(code))


def _owners(patent: Patent) -> Iterable[str]:
    return map(str.casefold, patent.assignee)


def _inventors(patent: Patent) -> Iterable[str]:
    """Name parts are sorted, because databases differ on whether the family name comes first."""
    return (" ".join(sorted(name.casefold().replace(",", " ").split())) for name in patent.inventors)


def _links(patent: Patent) -> Iterable[str]:
    """Its own numbers link a patent to those that cite it, and its citations to those that cite alike."""
    return map(without_kind, (patent.id, *patent.family_members, *patent.citations))


@dataclass(frozen=True)
class Field:
    """Something countable about a patent, its weight beside the embedding's 1, and the topics that sum it up."""

    count: Callable[[Sequence[Patent]], Counts]
    weight: float
    topics: int
    # Whether every value is a statement of subject. An owner that few patents share is not, and is left faint.
    is_topical: bool = False


FIELDS = {
    WORDS: Field(_count_words, 0.7, 200, is_topical=True),
    "codes": Field(_counter(_codes), 0.5, 100, is_topical=True),
    "owners": Field(_counter(_owners), 0.25, 30),
    "inventors": Field(_counter(_inventors), 0.25, 30),
    "citations": Field(_counter(_links), 0.3, 30),
}


@dataclass(frozen=True)
class TermView:
    """Tf-idf over one field, and its latent semantic analysis."""

    keys: Keys
    rarity: Vectors
    topics: Vectors  # terms x topics

    @classmethod
    def fit(cls, name: str, counts: Counts, sample: Rows) -> "TermView | None":
        """None where the patents have nothing in common in this field."""
        patents = counts.matrix.shape[0]
        spread = counts.documents_with
        commonest = np.sort(np.argsort(-spread, kind="stable")[:_MOST_TERMS])
        kept = commonest[spread[commonest] >= (1 if name == WORDS and patents < _SMALL_CORPUS else 2)]
        if not len(kept):
            return None
        keys, rarity = counts.keys[kept], (1 + np.log((1 + patents) / (1 + spread[kept]))).astype(np.float32)
        return cls(keys, rarity, principal_axes(_tf_idf(counts.under(keys)[sample], rarity), FIELDS[name].topics))

    def weigh(self, counts: Counts) -> csr_array:
        """Unit rows of tf-idf."""
        return _tf_idf(counts.under(self.keys), self.rarity)


def _tf_idf(counts: csr_array, rarity: Vectors) -> csr_array:
    weights = counts.copy()
    weights.data = (1 + np.log(counts.data)) * rarity[counts.indices]
    weights.data /= np.repeat(np.sqrt(weights.power(2).sum(axis=1)), np.diff(weights.indptr))
    return weights


def principal_axes(matrix: csr_array, count: int) -> Vectors:
    """The leading right singular vectors, by subspace iteration from a fixed start.

    Only the short, document side is ever orthogonalised, which makes it several times quicker than scikit-learn's.
    """
    basis = np.random.default_rng(0).standard_normal((matrix.shape[0], min(count, *matrix.shape)), np.float32)
    for _ in range(3):
        basis = _orthonormal(matrix @ (matrix.T @ basis))
    return _orthonormal(matrix.T @ basis)


def _orthonormal(columns: Vectors) -> Vectors:
    """An orthonormal basis of the columns' span."""
    precise = columns.astype(np.float64)
    energy, directions = eigh(precise.T @ precise)
    real = energy > 1e-10 * energy.max(initial=0)
    basis: Vectors = columns @ (directions[:, real] / np.sqrt(energy[real])).astype(np.float32)
    return basis


def unit(vectors: Vectors) -> Vectors:
    """Rows scaled to length 1. Empty rows stay empty."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    return (vectors / np.where(lengths > 1e-5, lengths, np.inf)).astype(np.float32, copy=False)
