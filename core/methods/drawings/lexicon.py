"""Captions as tf-idf over their most frequent stems."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
import snowballstemmer

from ...domain.arrays import Vectors

SIZE = 250

_WORD = re.compile(r"[^\W\d_]{2,40}")
# scikit-learn's list holds words that tell one drawing from another.
_TELLING = {"top", "bottom", "front", "back", "side", "system", "part", "detail", "thin", "thick", "fire", "mill"}
_IN_ANY_CAPTION = {"fig", "figs", "figure", "figures", "thereof"}


@dataclass(frozen=True)
class Lexicon:
    """Stems, with their inverse document frequencies."""

    idf: dict[str, float]

    @classmethod
    def of(cls, captions: Sequence[str]) -> "Lexicon":
        """The most frequent stems of some captions."""
        documents = [stems(caption) for caption in captions if caption]
        frequency = Counter(stem for document in documents for stem in document)
        spread = Counter(stem for document in documents for stem in set(document))
        kept = sorted(frequency, key=lambda stem: (-frequency[stem], stem))[:SIZE]
        return cls({stem: float(np.log((1 + len(documents)) / (1 + spread[stem])) + 1) for stem in kept})

    def vectors(self, captions: Sequence[str]) -> Vectors:
        """A row of unit length for each caption, or of zeros if it has none of the stems."""
        column_of = {stem: column for column, stem in enumerate(self.idf)}
        vectors = np.zeros((len(captions), len(self.idf)), np.float32)
        for row, caption in enumerate(captions):
            for stem in filter(column_of.__contains__, stems(caption)):
                vectors[row, column_of[stem]] += self.idf[stem]
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
        return vectors


def stems(caption: str) -> list[str]:
    """A caption's words as Porter stems, without stop words and numerals."""
    return [_stem(word) for word in _WORD.findall(caption.casefold()) if word not in _stop_words()]


@cache
def _stop_words() -> frozenset[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS  # slow to import

    return frozenset(ENGLISH_STOP_WORDS - _TELLING | _IN_ANY_CAPTION)


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    return str(snowballstemmer.stemmer("porter").stemWord(word))  # a stemmer has state, so threads cannot share one
