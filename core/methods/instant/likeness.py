"""How like a category's words the patents are, on a scale that owes nothing to the corpus.

Instant's features are centred on the corpus, so in them half of any corpus is unlike any category. Here zero is the
likeness of an unrelated technology, and the unit is the spread among unrelated ones. Both come from `fields.txt`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Self

import numpy as np

from ...domain.arrays import Rows, Vectors
from ...features.corpus import Corpus
from ...features.embedding import embed
from ...features.languages import centres_by_language
from ...features.space import FeatureSpace, embedded_texts
from ...features.terms import unit
from .matrices import TrainingMatrices

MOST_SAMPLED = 2000
# Neighbours are sought in parts of about this size, or they would be nearer in a larger corpus.
PART, NEIGHBOURS = 500, 10
OWN_WEIGHT = 0.4  # of a patent's likeness, against its neighbours'
SKEW_WEIGHT, NEGATIVE_SKEW_WEIGHT = 0.4, 3  # the second where the larger group is the one like the category
OFF_TOPIC_WEIGHT = 3  # of the amount by which a patent is more like the off-topic keywords
BY_CHANCE = 1.2  # a likeness to those keywords that says nothing yet
_TINY = 1e-4


@dataclass(frozen=True)
class Likeness:
    """A sample of a pool's patents, with their likeness to a category and the mean of their neighbours'."""

    rows: Rows  # in the pool
    own: Vectors
    nearby: Vectors

    @classmethod
    def of(
        cls, space: FeatureSpace, corpus: Corpus, pool: Rows, phrases: Sequence[str], against: Sequence[str]
    ) -> Self | None:
        """None where the encoder reads too few of the patents. `against` are the off-topic keywords."""
        shuffled = np.random.default_rng(0).permutation(np.flatnonzero(space.readable(corpus)))  # alike for any pool
        rows = np.searchsorted(pool, shuffled[np.isin(shuffled, pool)][:MOST_SAMPLED])
        if len(rows) < 2 * NEIGHBOURS or not phrases:
            return None
        texts = embed(embedded_texts([corpus.patents[row] for row in pool[rows]]), space.encoder)
        words = np.stack([embed(each, space.encoder).mean(axis=0) for each in (phrases, against) if each])
        fields = embed(files(__package__).joinpath("fields.txt").read_text("utf-8").splitlines(), space.encoder)
        languages = space.fitted.languages[pool[rows]]
        in_one_language = texts - centres_by_language(texts, languages)[languages] + texts.mean(axis=0)
        return cls.between(rows, in_one_language, words, fields)

    @classmethod
    def between(cls, rows: Rows, texts: Vectors, words: Vectors, fields: Vectors) -> Self:
        """From embeddings. `words` has the category's, and then perhaps those of the off-topic keywords."""
        common = unit(fields.mean(axis=0, keepdims=True))
        texts, words, fields = (unit(each - each @ common.T @ common) for each in (texts, words, fields))
        each = texts @ words.T / (fields @ fields.T)[np.triu_indices(len(fields), 1)].std()
        own = each[:, 0] - OFF_TOPIC_WEIGHT * (each[:, -1] - each[:, 0].clip(BY_CHANCE)).clip(0)
        parts = np.array_split(np.arange(len(rows)), max(1, round(len(rows) / PART)))
        return cls(rows, own, np.concatenate([_among_neighbours(own[part], texts[part]) for part in parts]))

    @property
    def smoothed(self) -> Vectors:
        """Each patent's likeness, with less of the chance in its wording."""
        return OWN_WEIGHT * self.own + (1 - OWN_WEIGHT) * self.nearby

    @property
    def division(self) -> float:
        """How plainly the patents fall into a smaller group that is like the category and a larger one that is not.

        Within one subject, likeness varies with the wording, so a patent's says less of its neighbours'.
        """
        centred = self.smoothed - self.smoothed.mean()
        skew = np.mean(centred**3) / max(centred.std(), _TINY) ** 3
        agreement = np.arctanh(min(_correlation(self.own, self.nearby), 0.99))
        return float(agreement + (SKEW_WEIGHT if skew > 0 else NEGATIVE_SKEW_WEIGHT) * skew)


def word_agreement(matrices: TrainingMatrices) -> float:
    """Without an encoder: how well having any of the first class's words goes with the neighbours' having one."""
    rows = np.random.default_rng(0).permutation(len(matrices.pool))[:PART]
    if len(rows) < 2 * NEIGHBOURS:
        return 0.0
    found = np.sign(matrices.terms[rows] @ (matrices.phrase_terms.T @ matrices.phrase_shares[:, 0]))
    return _correlation(found, _among_neighbours(found, matrices.dense[rows]))


def _correlation(first: Vectors, second: Vectors) -> float:
    """Zero where it is negative, or either is constant."""
    return max(0, float(np.corrcoef(first, second)[0, 1])) if min(first.std(), second.std()) > _TINY else 0.0


def _among_neighbours(values: Vectors, texts: Vectors) -> Vectors:
    centred = unit(texts - texts.mean(axis=0))
    cosines = centred @ centred.T
    np.fill_diagonal(cosines, -np.inf)
    return np.asarray(values[np.argpartition(-cosines, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]].mean(axis=1))
