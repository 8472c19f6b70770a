"""What speaks for each of a patent's best codes, beyond the regression's answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from ....domain.arrays import Rows, Vectors
from ....domain.codes import lineage, with_ancestors
from ....features.space import largest_columns
from ..metrics import best_first
from .traits import Traits

CANDIDATES = 20
_NEIGHBOURS = 20


def titles_under(codes: Sequence[str], titles: Mapping[str, str]) -> tuple[list[str], Rows]:
    """The titles of the codes and of all under them, code by code, and the position of the code that each describes."""
    column = {code: position for position, code in enumerate(codes)}
    found = sorted((column[step], title) for code, title in titles.items() for step in lineage(code) if step in column)
    return [title for _, title in found], np.array([position for position, _ in found], np.intp)


@dataclass(frozen=True)
class Clues:
    """The codes to choose among, with the training patents and the titles that describe them."""

    codes: tuple[str, ...]
    truth: csr_array  # training patents x codes
    titles: Traits
    title_codes: Rows

    @cached_property
    def paths(self) -> Rows:
        """For each code, the regression's outputs from its section down to itself."""
        column = {node: position for position, node in enumerate(with_ancestors(self.codes))}
        return np.array([[column[step] for step in lineage(code)] for code in self.codes], np.intp)

    def about(self, traits: Traits, answers: Vectors, kernel: Vectors, rows: Rows) -> tuple[Rows, Vectors]:
        """Each patent's candidates, and the clues about each. `kernel` compares it with the training patents `rows`."""
        own = answers[:, self.paths[:, -1]]
        above = [answers[:, step] for step in self.paths.T[:-1]]
        evidence = [own, *above, *self._votes(kernel, rows), *self._title_matches(traits)]
        candidates = best_first(own, CANDIDATES)
        values = [np.take_along_axis(matrix, candidates, axis=1) for matrix in evidence]
        leads = [value - value.max(axis=1, keepdims=True) for value in values]
        commonness = np.log((1 + self.truth.sum(axis=0)) / self.truth.shape[0])[candidates]
        rank = np.broadcast_to(np.log1p(np.arange(candidates.shape[1])), candidates.shape)
        return candidates, np.stack([*values, *leads, commonness, rank], axis=-1).astype(np.float32)

    def _votes(self, kernel: Vectors, rows: Rows) -> list[Vectors]:
        """The share of the nearest patents that have each code, the nearest counting most."""
        nearest = largest_columns(kernel, min(_NEIGHBOURS, len(rows)))
        weights = np.take_along_axis(kernel, nearest, axis=1).clip(1e-3) ** 4
        weights /= weights.sum(axis=1, keepdims=True)
        starts = np.arange(len(nearest) + 1) * nearest.shape[1]
        graph = csr_array((weights.ravel(), rows[nearest].ravel(), starts), (len(nearest), self.truth.shape[0]))
        return [np.sqrt((graph @ self.truth).toarray())]

    def _title_matches(self, traits: Traits) -> list[Vectors]:
        """For each code, its best title by meaning and by words. A code without titles gets the mean of the others."""
        if not len(self.title_codes):
            return []
        titled, starts = np.unique(self.title_codes, return_index=True)
        matches = []
        for likeness in (traits.meaning @ self.titles.meaning.T, (traits.words @ self.titles.words.T).toarray()):
            best = np.maximum.reduceat(likeness, starts, axis=1)
            matches.append(np.repeat(best.mean(axis=1, keepdims=True), len(self.codes), axis=1))
            matches[-1][:, titled] = best
        return matches
