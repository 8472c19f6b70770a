"""The method's steps around the forests: outliers, synthetic cases, fusion, and pooling over a patent."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ...domain.arrays import Vectors
from .forest import Codes

SMOTE_NEIGHBOURS = 5

# Breiman's code gives a case that is near no other the raw measure 1,000.
_LEAST_NEARNESS = 1e-3
# Agreement within a few patents may be luck, so this many imagined patents without any are counted too.
_DOUBTING_PATENTS = 2


def outlier_measure(leaves: NDArray[np.int32], truth: Codes) -> NDArray[np.float64]:
    """Breiman's measure, from the leaf that each case reaches in each tree.

    It is 1 over the sum of squared proximities to the concept's other cases, as a distance above the concept's
    median in mean absolute deviations. It cannot exceed the number of cases, so a small concept loses none.
    """
    scores, trees = np.zeros(len(truth)), leaves.shape[1]
    for concept in np.unique(truth):
        own = leaves[truth == concept]
        reached = sparse.csr_array((np.ones(own.size), own.ravel(), np.arange(0, own.size + 1, trees)))
        proximity = reached @ reached.T / trees
        raw = 1 / np.maximum(proximity.power(2).sum(axis=1) - 1, _LEAST_NEARNESS)
        above = raw - np.median(raw)
        if (spread := np.abs(above).mean()) > 1e-9:
            scores[truth == concept] = np.maximum(above / spread, 0)
    return scores


def with_synthetic_cases(cases: Vectors, truth: Codes, percent: int, seed: int) -> tuple[Vectors, Codes]:
    """The real cases, followed by `percent` as many again from SMOTE, for each concept on its own."""
    from imblearn.over_sampling import SMOTE  # slow to import, and the dashboard has no use for it

    parts = [(cases, truth)]
    for concept in np.unique(truth):
        own = cases[truth == concept]
        wanted = len(own) * percent // 100
        if len(own) == 1:  # no neighbour to draw a line to, and without copies the others would drown it
            made = np.repeat(own, wanted, axis=0)
        else:
            neighbours = min(SMOTE_NEIGHBOURS, len(own) - 1)
            smote = SMOTE(sampling_strategy={1: len(own) + wanted}, k_neighbors=neighbours, random_state=seed)
            # It insists on a second class, which takes no part.
            made = smote.fit_resample(np.r_[own, own[:1]], [1] * len(own) + [0])[0][len(own) + 1 :]
        parts.append((made, np.full(wanted, concept)))
    return np.concatenate([part for part, _ in parts]), np.concatenate([codes for _, codes in parts])


def fused(opinions: Mapping[str, Vectors], accuracy: Mapping[str, float]) -> Vectors:
    """The views' probabilities, weighted by their accuracy. A row of zeros is a view that has nothing to go on."""
    total = np.sum([max(accuracy[view], 1e-6) * opinion for view, opinion in opinions.items()], axis=0)
    return np.asarray(total / total.sum(axis=1, keepdims=True), np.float32)


def sibling_agreement(truth: Codes, patents: Codes) -> float:
    """How far two figures of one patent share a concept beyond chance, from 0 to 1."""
    counts = sparse.coo_array((np.ones(len(truth)), (patents, truth))).toarray()
    counts = counts[counts.sum(axis=1) > 1]
    chance = ((np.bincount(truth) / len(truth)) ** 2).sum()
    if chance == 1:
        return 0.0
    sizes = counts.sum(axis=1)
    agreeing = (counts * (counts - 1)).sum(axis=1) / (sizes * (sizes - 1))
    return max(0.0, float(((agreeing - chance) / (1 - chance)).sum() / (len(counts) + _DOUBTING_PATENTS)))


def pooled(probabilities: Vectors, patents: Codes, share: float) -> Vectors:
    """Each figure's probabilities, moved by `share` towards the mean of its patent's figures."""
    sums = np.zeros((patents.max() + 1, probabilities.shape[1]))
    np.add.at(sums, patents, probabilities)
    means = sums[patents] / np.bincount(patents)[patents, None]
    return np.asarray((1 - share) * probabilities + share * means, np.float32)
