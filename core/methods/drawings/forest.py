"""A random forest as plain arrays, with the outlier measure and SMOTE that prepare its cases.

scikit-learn grows the trees. The bagging is done here, so that a patent's figures can be drawn together.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import psutil
from numpy.typing import NDArray
from scipy import sparse

from ...domain.arrays import Flags, Floats, Rows, Vectors

SMOTE_NEIGHBOURS = 5

_LEAF = -1
_TREES_PER_STEP = 50
_CASES_AT_ONCE = 256
# Breiman's code gives a case that is near no other the raw measure 1,000.
_LEAST_NEARNESS = 1e-3


@dataclass(frozen=True)
class Forest:
    """The nodes of all trees, end to end. At a leaf, both of `children` give its row of `shares`."""

    roots: NDArray[np.int32]
    feature: NDArray[np.int16]
    threshold: Vectors
    children: NDArray[np.int32]
    shares: Vectors

    def leaves(self, cases: Vectors) -> NDArray[np.int32]:
        """The node at which each case ends in each tree."""
        nodes = np.tile(self.roots, len(cases))
        moving = np.arange(len(nodes))
        while len(moving := moving[self.feature[nodes[moving]] != _LEAF]):
            at = nodes[moving]
            above = cases[moving // len(self.roots), self.feature[at]] > self.threshold[at]
            nodes[moving] = self.children[at, above.view(np.int8)]
        return nodes.reshape(len(cases), len(self.roots))

    def probabilities(self, cases: Vectors, voters: Flags | None = None) -> Vectors:
        """The mean of the trees' answers. `voters` has a row for each case, which marks the trees that may answer."""
        voters = np.ones((len(cases), len(self.roots)), bool) if voters is None else voters
        votes = np.zeros((len(cases), self.shares.shape[1]), np.float32)
        for start in range(0, len(cases), _CASES_AT_ONCE):
            rows = slice(start, start + _CASES_AT_ONCE)
            answers = self.shares[self.children[self.leaves(cases[rows]), 0]]
            votes[rows] = np.einsum("ctk,ct->ck", answers, voters[rows].astype(np.float32))
        votes /= np.maximum(votes.sum(axis=1, keepdims=True), np.finfo(np.float32).tiny)
        return votes

    def balanced(self, truth: Rows) -> "Forest":
        """Divide each concept's votes by the root of its number of cases, so that large concepts do not dominate."""
        cases = np.maximum(np.bincount(truth, minlength=self.shares.shape[1]), 1)
        return replace(self, shares=(self.shares / np.sqrt(cases)).astype(np.float32))

    def fits(self, features: int, concepts: int) -> bool:
        """Whether arrays from a file make a forest of this shape, in which every path ends."""
        inner, nodes = self.feature != _LEAF, np.arange(len(self.feature))[:, None]
        forward = (self.children > nodes) & (self.children < len(nodes))
        return bool(self.shares.shape[1] == concepts and self.feature.max() < features and forward[inner].all())


def grow_forest(
    cases: Vectors,
    truth: Rows,
    concepts: int,
    *,
    trees: int,
    seed: int,
    groups: Rows | None = None,
    on_trees: Callable[[int], None] = lambda grown: None,
) -> tuple[Forest, Flags]:
    """A forest, and for each case the trees that did not see it. The cases of a group are drawn together."""
    import sklearn.tree  # slow to import, so every command would pay for it

    cases, random = np.ascontiguousarray(cases, np.float32), np.random.default_rng(seed)
    group_of = np.arange(len(truth)) if groups is None else np.unique(groups, return_inverse=True)[1]
    size = group_of.max() + 1

    def grow(tree_seed: int) -> tuple[Any, Flags]:
        bag = np.bincount(np.random.default_rng(tree_seed).integers(size, size=size), minlength=size)[group_of]
        tree = sklearn.tree.DecisionTreeClassifier(max_features="sqrt", random_state=tree_seed)
        with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
            return tree.fit(cases, truth, bag.astype(float), check_input=False).tree_, bag == 0

    seeds, grown = random.integers(2**31, size=trees).tolist(), list[tuple[Any, Flags]]()
    with ThreadPoolExecutor(psutil.cpu_count(logical=False)) as threads:
        for start in range(0, trees, _TREES_PER_STEP):
            on_trees(start)
            grown += threads.map(grow, seeds[start : start + _TREES_PER_STEP])
    forest = _flattened([tree for tree, _ in grown], np.unique(truth), concepts)
    return forest, np.stack([unseen for _, unseen in grown], axis=1)


def out_of_bag_accuracy(forest: Forest, unseen: Flags, cases: Vectors, truth: Rows) -> float:
    """The share of cases that the trees which did not see them get right."""
    judged = unseen.any(axis=1)
    right = forest.probabilities(cases, unseen).argmax(axis=1) == truth
    return float(right[judged].mean()) if judged.any() else 0.0


def outlier_measure(leaves: NDArray[np.int32], truth: Rows) -> Floats:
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


def with_synthetic_cases(cases: Vectors, truth: Rows, percent: int, seed: int) -> tuple[Vectors, Rows]:
    """The real cases, followed by `percent` as many again from SMOTE, for each concept on its own."""
    from imblearn.over_sampling import SMOTE  # slow to import, and the dashboard has no use for it

    parts = [(cases, truth)]
    for concept in np.unique(truth):
        own = cases[truth == concept]
        wanted = len(own) * percent // 100
        if len(own) == 1:  # SMOTE needs a neighbour, so copies keep the concept in proportion
            made = np.repeat(own, wanted, axis=0)
        else:
            neighbours = min(SMOTE_NEIGHBOURS, len(own) - 1)
            smote = SMOTE(sampling_strategy={1: len(own) + wanted}, k_neighbors=neighbours, random_state=seed)
            # SMOTE requires a second class, which does not affect the result.
            made = smote.fit_resample(np.r_[own, own[:1]], [1] * len(own) + [0])[0][len(own) + 1 :]
        parts.append((made, np.full(wanted, concept)))
    return np.concatenate([part for part, _ in parts]), np.concatenate([codes for _, codes in parts])


def _flattened(trees: list[Any], present: Rows, concepts: int) -> Forest:
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]], dtype=np.int32)
    children = np.concatenate([np.c_[tree.children_left, tree.children_right] for tree in trees])
    is_leaf = children[:, 0] < 0
    children += np.repeat(roots, sizes)[:, None]

    # Nearly every leaf holds one concept. Those share the rows of an identity matrix.
    answers = np.concatenate([tree.value[tree.children_left < 0, 0] for tree in trees])
    mixed = answers.max(axis=1) < 1
    shares = np.eye(concepts + mixed.sum(), concepts, dtype=np.float32)
    shares[concepts:, present] = answers[mixed]
    children[is_leaf] = np.where(mixed, concepts + np.cumsum(mixed) - 1, present[answers.argmax(axis=1)])[:, None]

    exact = np.concatenate([tree.threshold for tree in trees])
    threshold = exact.astype(np.float32)
    threshold = np.where(threshold > exact, np.nextafter(threshold, np.float32(-np.inf)), threshold)
    feature = np.where(is_leaf, _LEAF, np.concatenate([tree.feature for tree in trees])).astype(np.int16)
    return Forest(roots, feature, threshold, children.astype(np.int32), shares)
