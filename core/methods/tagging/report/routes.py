"""Three ways through the hierarchy. They differ in which outputs there are, and which patents teach each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from ....domain.arrays import Flags, Rows, Vectors
from ....domain.codes import code_matrix, lineage, parent_of, with_ancestors
from ....features.term_views import unit
from ..contract import Scores, TaggingTask
from ..metrics import best_first

_PATENTS_PER_BLOCK = 2000
_PRUNED_SCORE = 1e-6


@dataclass(frozen=True)
class Goal:
    """What a learner is to reproduce: patents by outputs. `asked` marks the pairs that count, where not all do."""

    truth: csr_array
    asked: csr_array | None = None
    most_copies: float = 1.0

    @cached_property
    def copies(self) -> Vectors:
        """For each output, how often a patent that has it is repeated to balance those that lack it."""
        having = self.truth.sum(axis=0)
        lacking = (self.truth.shape[0] if self.asked is None else self.asked.sum(axis=0)) - having
        copies: Vectors = np.clip(lacking / having.clip(1), 1, self.most_copies).astype(np.float32)
        return copies

    def block(self, rows: Rows | slice, outputs: slice) -> tuple[Vectors, Vectors]:
        """The answers, and their weights. A weight of n has the loss of n copies, without their memory."""
        truth = self.truth[rows, outputs].toarray()
        weights = 1 + truth * (self.copies[outputs] - 1)
        return truth, weights if self.asked is None else weights * self.asked[rows, outputs].toarray()


def top_down_goal(task: TaggingTask, most_copies: float) -> Goal:
    """An output for every code and all above it, taught only by the patents that are under its parent."""
    nodes = with_ancestors(task.codes)
    truth = code_matrix(task.code_lists, nodes)
    column = {"": len(nodes)} | {node: position for position, node in enumerate(nodes)}
    with_root = hstack([truth, np.ones((truth.shape[0], 1), np.float32)], format="csr")
    return Goal(truth, with_root[:, [column[parent_of(node)] for node in nodes]], most_copies)


def down_the_paths(outputs: Scores, codes: Sequence[str]) -> Scores:
    """Each code's score as the product of the outputs from its section down to it."""
    column = {node: position for position, node in enumerate(with_ancestors(codes))}
    scores = np.ones((len(outputs), len(codes)), np.float32)
    for step in zip(*map(lineage, codes), strict=True):
        scores *= outputs[:, [column[node] for node in step]]
    return scores


@dataclass(frozen=True)
class Pruning:
    """Deep classification (Xue and others, 2008): a cheap similarity leaves a few plausible codes to choose among."""

    sums: Vectors  # of the features of each code's patents
    count: int

    def likeness(self, features: Vectors) -> Vectors:
        """The cosine of each patent and each code's centre."""
        return unit(features) @ unit(self.sums).T

    def goal(self, features: Vectors, truth: csr_array, most_copies: float) -> Goal:
        """Each code is taught by its own patents, and by those that would be mistaken for them."""
        starts = range(0, len(features), _PATENTS_PER_BLOCK)
        kept = vstack([csr_array(self._kept(self.likeness(features[at : at + _PATENTS_PER_BLOCK]))) for at in starts])
        return Goal(truth, truth.maximum(kept).astype(np.float32).tocsr(), most_copies)

    def applied(self, outputs: Scores, features: Vectors) -> Scores:
        """The candidates keep their scores. The other codes follow them, near zero, in the order of likeness."""
        likeness = self.likeness(features)
        return np.where(self._kept(likeness), outputs.clip(_PRUNED_SCORE), _PRUNED_SCORE * (1 + likeness) / 3)

    def _kept(self, likeness: Vectors) -> Flags:
        kept = np.zeros(likeness.shape, bool)
        np.put_along_axis(kept, best_first(likeness, self.count), True, axis=1)
        return kept
