"""A model's probabilities over a tree, and the order of review that they imply."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .arrays import Flags, Probabilities, Rows
from .labels import UNSURE, Label
from .tree import BESIDE_THE_TREE, NONE, OFF_TOPIC, ROOT, Tree

# Keeps a branch that a model rules out from reaching zero, so that the choices below it can still be scored.
FLOOR = 1e-12
OFF_TOPIC_ABOVE = 0.5
# However many families a category is expected to have, it takes none below the first, and all above the second.
LOWEST_THRESHOLD, HIGHEST_THRESHOLD = 0.05, 0.5


@dataclass(frozen=True, eq=False)
class Predictions:
    """A facet that takes one category. One row a family, summing to 1.

    Columns are leaves, off-topic, none, and any parent at which a model could go no further. `ROOT` means not sorted.
    """

    tree: Tree
    columns: tuple[str, ...]
    probabilities: Probabilities

    def __len__(self) -> int:
        return len(self.probabilities)

    def take(self, rows: Sequence[int] | Rows) -> "Predictions":
        """Some of the rows."""
        return replace(self, probabilities=self.probabilities[np.asarray(rows, np.intp)])

    def nodes(self) -> list[tuple[str, ...]]:
        """Where the model puts each row, the likeliest node first. No row is empty."""
        return [(node,) for node in self.best()]

    def placed(self, labels: Mapping[int, Label], least_confidence: float = 0) -> list[tuple[str, ...]]:
        """`nodes` under the facet's labels, by row. The model decides only what a label leaves undecided."""
        places = self._settled_nodes(least_confidence)
        for row, label in labels.items():
            if label.undecided:
                places[row] = self._completed(row, label, places[row])
            elif label.node != UNSURE:
                places[row] = label.counted(self.tree) or (NONE,)
        return places

    def _settled_nodes(self, least_confidence: float) -> list[tuple[str, ...]]:
        return [(node,) for node in self.settled(least_confidence)[0]]

    def _completed(self, row: int, label: Label, guessed: tuple[str, ...]) -> tuple[str, ...]:
        possible = (node for node, _ in self.ranked(row, len(self.columns)) if label.says(self.tree, node) is None)
        return (next(possible, ROOT),)

    def best(self) -> list[str]:
        """Each row's most probable node."""
        return [self.columns[column] for column in self.probabilities.argmax(axis=1).tolist()]

    def confidence(self) -> Probabilities:
        """The probability of each row's most probable node."""
        return np.asarray(self.probabilities.max(axis=1))

    def settled(self, least_confidence: float) -> tuple[list[str], Probabilities]:
        """Each row's best node and its probability, moved up towards the top branch until it is that sure."""
        nodes, confidence = self.best(), self.confidence().copy()
        parents = self.tree.parents()
        under_parent = dict(zip(parents, self.under(parents).T, strict=True))
        for row in np.flatnonzero(confidence < least_confidence):
            for parent in reversed(self.tree.lineage(nodes[row])[:-1]):
                nodes[row], confidence[row] = parent, min(1, under_parent[parent][row])
                if confidence[row] >= least_confidence:
                    break
        return nodes, confidence

    def ranked(self, row: int, most: int = 3) -> list[tuple[str, float]]:
        """One row's most probable nodes, best first."""
        order = np.argsort(-self.probabilities[row], kind="stable")[:most]
        ranked = [(self.columns[column], float(self.probabilities[row, column])) for column in order]
        return [(node, probability) for node, probability in ranked if probability > 0 and node != ROOT]

    def runners_up(self) -> list[str | None]:
        """Each row's second most probable node, where it has two that are `ranked`."""
        order = np.argsort(-self.probabilities, axis=1, kind="stable")[:, :2]
        chances, is_node = np.take_along_axis(self.probabilities, order, axis=1), np.array(self.columns) != ROOT
        is_ranked = (chances > 0) & is_node[order]
        seconds = zip(order[:, -1].tolist(), (is_ranked.sum(axis=1) == 2).tolist(), strict=True)
        return [self.columns[column] if has_two else None for column, has_two in seconds]

    def under(self, nodes: Sequence[str]) -> Probabilities:
        """The probability of lying at or under each of these nodes."""
        lineages = [{ROOT, *self.tree.lineage(column)} for column in self.columns]
        membership = np.array([[node in lineage for node in nodes] for lineage in lineages], np.float32)
        return np.asarray(self.probabilities @ membership)

    def beside_off_topic(self, chances: Probabilities) -> "Predictions":
        """With the project's probabilities of being off-topic, which alone decide that, so that all facets agree."""
        inside = self.probabilities * (1 - chances[:, None])
        outside = np.where(chances > OFF_TOPIC_ABOVE, chances, np.minimum(chances, 0.99 * inside.max(axis=1)))
        joined = np.column_stack([inside, outside])
        return Predictions(self.tree, (*self.columns, OFF_TOPIC), joined / joined.sum(axis=1, keepdims=True))

    def doubt(self) -> Probabilities:
        """How close each row is to another answer, from 0 to 1."""
        if len(self.columns) < 2:
            return np.zeros(len(self), np.float32)
        second, first = np.partition(self.probabilities, -2, axis=1)[:, -2:].T
        # Where every class is equally likely, the patent says nothing, and its label would teach nothing.
        return np.asarray((1 - first + second) * (first > self.probabilities.min(axis=1)))


@dataclass(frozen=True)
class Thresholds:
    """The probability from which a family is put in each category of a facet that takes several."""

    by_node: dict[str, float]
    at_least_one: bool = False  # whether a family that reaches none gets its likeliest,
    likeliest_from: float = 0  # if that has this probability

    @classmethod
    def matching_counts(cls, nodes: Sequence[str], chances: Probabilities, filled: float) -> "Thresholds":
        """The thresholds at which each category gets as many families as its probabilities add up to.

        Of the families that reach none, the share `filled` that come nearest get their likeliest.
        """
        columns, expected = np.arange(len(nodes)), np.rint(chances.sum(axis=0)).astype(int)
        descending = np.pad(-np.sort(-chances, axis=0), [(1, 1), (0, 0)], constant_values=[(1, 0), (0, 0)])
        wanted = expected
        for _ in range(4 if filled else 1):  # those families make up part of the count
            cuts = (descending[wanted, columns] + descending[wanted + 1, columns]) / 2
            cuts = cuts.clip(LOWEST_THRESHOLD, HIGHEST_THRESHOLD)
            left = chances[(chances < cuts).all(axis=1) & chances.any(axis=1)]
            nearest = left[np.argsort(-left.max(axis=1))[: round(filled * len(left))]]
            wanted = (expected - np.bincount(nearest.argmax(axis=1), minlength=len(nodes))).clip(0)
        likeliest_from = float(nearest.max(axis=1).min(initial=HIGHEST_THRESHOLD)) if 0 < filled < 1 else 0
        return cls(dict(zip(nodes, cuts.tolist(), strict=True)), filled > 0, likeliest_from)


@dataclass(frozen=True, eq=False)
class SetPredictions(Predictions):
    """A facet that takes several categories. Each column has a probability of its own, and is chosen or not.

    Columns are leaves, off-topic and `ROOT`. A row that has either of the last two chosen has nothing else.
    """

    chosen: Flags

    @classmethod
    def of(cls, tree: Tree, chances: Probabilities, thresholds: Thresholds) -> "SetPredictions":
        """From a column of probabilities for each threshold. A row of zeros is not sorted."""
        chosen, unsorted = chances >= list(thresholds.by_node.values()), ~chances.any(axis=1)
        if thresholds.at_least_one:
            left = np.flatnonzero(~chosen.any(axis=1) & ~unsorted & (chances.max(axis=1) >= thresholds.likeliest_from))
            chosen[left, chances[left].argmax(axis=1)] = True
        columns = tuple(thresholds.by_node)
        if not unsorted.any():
            return cls(tree, columns, chances, chosen)
        return cls(tree, (*columns, ROOT), np.column_stack([chances, unsorted]), np.column_stack([chosen, unsorted]))

    def take(self, rows: Sequence[int] | Rows) -> "SetPredictions":
        """Some of the rows."""
        rows = np.asarray(rows, np.intp)
        return replace(self, probabilities=self.probabilities[rows], chosen=self.chosen[rows])

    def nodes(self) -> list[tuple[str, ...]]:
        """Each row's chosen nodes, the likeliest first, or else `NONE`."""
        order = np.argsort(-(self.probabilities + 2 * self.chosen), axis=1, kind="stable").tolist()
        rows = zip(order, self.chosen.sum(axis=1).tolist(), strict=True)
        return [tuple(self.columns[column] for column in columns[:count]) or (NONE,) for columns, count in rows]

    def best(self) -> list[str]:
        """Each row's main node."""
        return [nodes[0] for nodes in self.nodes()]

    def confidence(self) -> Probabilities:
        """The probability of each row's main node."""
        main = (self.probabilities * self.chosen).max(axis=1)
        return np.asarray(np.where(self.chosen.any(axis=1), main, np.prod(1 - self.probabilities, axis=1)))

    def settled(self, least_confidence: float) -> tuple[list[str], Probabilities]:
        """Each row's main node and its probability. Every category has its own threshold, so none stops at a parent."""
        return self.best(), self.confidence()

    def under(self, nodes: Sequence[str]) -> Probabilities:
        """The probability of having any category at or under each of these nodes, if those were independent."""
        logs = replace(self, probabilities=np.log1p(-np.minimum(self.probabilities, 1 - 1e-6)))
        return np.asarray(-np.expm1(Predictions.under(logs, nodes)))

    def beside_off_topic(self, chances: Probabilities) -> "SetPredictions":
        """With the project's probabilities of being off-topic, which alone decide that, so that all facets agree."""
        outside = chances > OFF_TOPIC_ABOVE
        probabilities = np.column_stack([self.probabilities * (1 - chances[:, None]), chances])
        chosen = np.column_stack([self.chosen & ~outside[:, None], outside])
        return SetPredictions(self.tree, (*self.columns, OFF_TOPIC), probabilities, chosen)

    def doubt(self) -> Probabilities:
        """How close each row's least certain category is to an even chance, from 0 to 1."""
        return np.asarray(1 - np.abs(2 * self.probabilities - 1).min(axis=1))

    def _settled_nodes(self, least_confidence: float) -> list[tuple[str, ...]]:
        return self.nodes()

    def _completed(self, row: int, label: Label, guessed: tuple[str, ...]) -> tuple[str, ...]:
        undecided = label.open_leaves(self.tree)
        found = tuple(dict.fromkeys((*label.nodes, *(node for node in guessed if node in undecided))))
        return found or (guessed if guessed[0] not in self.tree else (NONE,))


class PathProbabilities:
    """A leaf's probability is the product down its path. Where a model abstains or is missing, it stays above."""

    def __init__(self, tree: Tree, rows: int) -> None:
        self._tree = tree
        self._mass = {ROOT: np.ones(rows)}
        self._routed = {ROOT: np.arange(rows)}

    def reached(self, node: str) -> bool:
        """Whether a choice above has made this node possible."""
        return node in self._mass

    def routed(self, node: str) -> Rows:
        """The rows for which every choice so far led to this node."""
        return self._routed[node]

    def choose(self, node: str, options: Sequence[str], probabilities: Probabilities | None = None) -> None:
        """Share a node's probability among its options. A single option needs no probabilities."""
        mass, routed = self._mass.pop(node), self._routed[node]
        shares = np.ones((len(mass), 1)) if probabilities is None else probabilities
        answered = shares.max(axis=1) > 0
        routed = routed[answered[routed]]
        best = shares.argmax(axis=1)[routed]
        if not answered.all():
            self._mass[node] = mass * ~answered
        masses = (mass * answered)[:, None] * np.maximum(shares, FLOOR)
        for column, option in enumerate(options):
            self._mass[option] = masses[:, column]
            self._routed[option] = routed[best == column]

    def predictions(self) -> Predictions:
        """The probabilities of the nodes at which no further choice was made."""
        columns = tuple(node for node in (*self._tree.walk(), *BESIDE_THE_TREE, ROOT) if node in self._mass)
        return Predictions(self._tree, columns, np.stack([self._mass[c] for c in columns], axis=1, dtype=np.float32))


def not_sorted(facet: Tree, rows: int) -> Predictions:
    """A facet that no model has sorted."""
    everywhere = np.ones((rows, 1), np.float32)
    if facet.takes_several:
        return SetPredictions(facet, (ROOT,), everywhere, everywhere > 0)
    return Predictions(facet, (ROOT,), everywhere)


def stacked(parts: Sequence[Predictions]) -> Predictions:
    """The rows of several predictions for one facet, one after another, under all their columns."""
    columns = tuple(dict.fromkeys(column for part in parts for column in part.columns))
    places = [np.array([[own == column for column in columns] for own in part.columns]) for part in parts]
    probabilities = np.vstack([part.probabilities @ at for part, at in zip(parts, places, strict=True)])
    if chosen := [part.chosen @ at for part, at in zip(parts, places, strict=True) if isinstance(part, SetPredictions)]:
        return SetPredictions(parts[0].tree, columns, probabilities, np.vstack(chosen))
    return Predictions(parts[0].tree, columns, probabilities)


def review_order(by_facet: Sequence[Predictions], plan: Sequence[int], closed: Collection[int]) -> list[int]:
    """The rows that are not `closed`: those of the plan, and then the rest by their doubt over all facets."""
    by_doubt = np.argsort(-np.sum([facet.doubt() for facet in by_facet], axis=0), kind="stable").tolist()
    return [row for row in dict.fromkeys([*plan, *by_doubt]) if row not in closed]
