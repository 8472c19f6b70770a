"""The codes that go with a patent's assignee, its country and its citations (the report's sections 3.3 and 6)."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack

from ....domain.arrays import Vectors
from ....domain.numbers import without_kind
from ....domain.patents import Patent
from ....features.terms import Counts, Keys

FACTS: dict[str, Callable[[Patent], Iterable[str]]] = {
    "assignee": lambda patent: map(str.casefold, patent.assignee),
    "country": lambda patent: patent.assignee_country,
    # With its own numbers, a patent meets those that it cites, those that cite it, and those that cite alike.
    "citations": lambda patent: map(without_kind, (patent.id, *patent.family_members, *patent.citations)),
}


def count_facts(fact: str, patents: Sequence[Patent]) -> Counts:
    """Which values of one of `FACTS` each patent has."""
    return Counts.of_names([list(set(FACTS[fact](patent))) for patent in patents])


@dataclass(frozen=True)
class CodeCooccurrence:
    """For each value of a fact, the number of training patents that have it together with each code."""

    keys: Keys
    joint: csr_array  # values x codes, and a last column for the patents with the value

    @classmethod
    def fit(cls, counts: Counts, truth: csr_array) -> "CodeCooccurrence":
        """Count the pairs."""
        return cls(counts.keys, (counts.matrix.T @ _with_ones(truth)).tocsr())

    def shares(self, counts: Counts, own: csr_array | None = None) -> Vectors:
        """The share of each code among the patents that have a value in common with this one, shrunk by one patent.

        A training patent passes its `own` codes to be left out, or the learner would read the answer from here.
        """
        values = counts.under(self.keys)
        pairs = (values @ self.joint).toarray()
        if own is not None:
            pairs -= values.sum(axis=1)[:, None] * _with_ones(own).toarray()
        shares: Vectors = pairs[:, :-1] / (pairs[:, -1:] + 1)
        return shares


def _with_ones(truth: csr_array) -> csr_array:
    return hstack([truth, np.ones((truth.shape[0], 1), np.float32)], format="csr")
