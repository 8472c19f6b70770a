"""What the fast tagger sees of a patent, and how alike that makes two of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack

from ....domain.arrays import Rows, Vectors
from ....domain.errors import InputError
from ....domain.patents import Patent
from ....domain.progress import Progress
from ....features.embedding import NO_ENCODER, embed
from ....features.term_views import FIELDS, WORDS, TermView, unit
from ....features.terms import Counts, sections_of
from ....storage.arrays import Arrays
from ..contract import packed, unpacked

# Never the codes, which are the answer.
FACT_WEIGHTS = {"owners": 0.3, "inventors": 0.2, "citations": 0.3}
MEANING_WEIGHT = 3.0
SHARPNESS = 2.0
_MOST_FOR_TOPICS = 4000
_ROWS_PER_BLOCK = 500


@dataclass(frozen=True)
class Traits:
    """Patents as rows."""

    meaning: Vectors  # unit length: the centred embedding, or without an encoder the topics of the words
    words: csr_array  # unit tf-idf of words and two-word phrases
    facts: csr_array  # owners, inventors and citations

    def __getitem__(self, rows: Rows | slice) -> "Traits":
        return Traits(self.meaning[rows], self.words[rows], self.facts[rows])

    def __len__(self) -> int:
        return len(self.meaning)

    def likeness(self, others: "Traits") -> Vectors:
        """The kernel. Sums and products of kernels are kernels, so it is positive semi-definite."""
        words, facts = others.words.T.tocsr(), others.facts.T.tocsr()
        kernel = np.empty((len(self), len(others)), np.float32)
        for start in range(0, len(self), _ROWS_PER_BLOCK):
            block = self[start : start + _ROWS_PER_BLOCK]
            near = np.exp(SHARPNESS * (block.meaning @ others.meaning.T - 1))
            shared = (block.facts @ facts).toarray()
            kernel[start : start + _ROWS_PER_BLOCK] = MEANING_WEIGHT * near + (block.words @ words).toarray() + shared
        return kernel

    def arrays(self, name: str) -> Arrays:
        """For saving."""
        return (
            {f"{name}.meaning": self.meaning}
            | packed(f"{name}.words", self.words)
            | packed(f"{name}.facts", self.facts)
        )

    @classmethod
    def from_arrays(cls, name: str, arrays: Arrays) -> "Traits":
        """Undo `arrays`."""
        return cls(arrays[f"{name}.meaning"], unpacked(f"{name}.words", arrays), unpacked(f"{name}.facts", arrays))


@dataclass(frozen=True)
class Reader:
    """Turns patents into traits, with the vocabularies and the centre of those that it was fitted to."""

    encoder: str
    views: dict[str, TermView]
    centre: Vectors

    @classmethod
    def fit(cls, patents: Sequence[Patent], encoder: str, progress: Progress) -> tuple["Reader", Traits]:
        """The reader, and these patents' traits."""
        counts = _count(patents)
        sample = np.random.default_rng(0).permutation(len(patents))[: _MOST_FOR_TOPICS if encoder == NO_ENCODER else 1]
        views = {name: view for name in counts if (view := TermView.fit(name, counts[name], sample))}
        if WORDS not in views:
            raise InputError("These patents have no words in common, so there is nothing to learn from.")
        raw = cls(encoder, views, np.zeros(1, np.float32))._traits(patents, counts, progress)
        centre = raw.meaning.mean(axis=0)
        return cls(encoder, views, centre), Traits(unit(raw.meaning - centre), raw.words, raw.facts)

    def read(self, patents: Sequence[Patent], progress: Progress) -> Traits:
        """Any patents' traits."""
        return self._traits(patents, _count(patents), progress)

    def _traits(self, patents: Sequence[Patent], counts: dict[str, Counts], progress: Progress) -> Traits:
        words = self.views[WORDS].weigh(counts[WORDS])
        if self.encoder == NO_ENCODER:
            meaning = unit(words @ self.views[WORDS].topics)
        else:
            meaning = embed([". ".join(sections_of(patent)) for patent in patents], self.encoder, progress)
        facts = [csr_array((len(patents), 0), dtype=np.float32)] + [
            weight**0.5 * self.views[name].weigh(counts[name])
            for name, weight in FACT_WEIGHTS.items()
            if name in self.views
        ]
        return Traits(unit(meaning - self.centre), words, hstack(facts, format="csr"))

    def arrays(self) -> Arrays:
        """For saving."""
        parts = {f"{name}.{part}": array for name, view in self.views.items() for part, array in vars(view).items()}
        return parts | {"centre": self.centre}

    @classmethod
    def from_arrays(cls, encoder: str, arrays: Arrays) -> "Reader":
        """Undo `arrays`."""
        names = [name for name in FIELDS if f"{name}.keys" in arrays]
        views = {name: TermView(*(arrays[f"{name}.{part}"] for part in ("keys", "rarity", "topics"))) for name in names}
        return cls(encoder, views, arrays["centre"])


def _count(patents: Sequence[Patent]) -> dict[str, Counts]:
    return {name: FIELDS[name].count(patents) for name in (WORDS, *FACT_WEIGHTS)}
