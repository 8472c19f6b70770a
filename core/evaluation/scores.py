"""A run's scores over a tree: end to end, split by split, level by level, and over the leaves."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean

import numpy as np

from ..domain.arrays import Flags, Floats
from ..domain.labels import UNSURE
from ..domain.predictions import Predictions
from ..domain.tree import OFF_TOPIC, ROOT, Tree
from .metrics import ChoiceScore, ClassScore, calibration_error, score_choice, score_class

# Fewer families than this behind a score, and it is not shown.
MIN_SUPPORT = 5


@dataclass(frozen=True)
class LevelScore:
    """One level of the tree, the top being 1. The means over its splits are the thesis's measure."""

    level: int
    split_macro_f1: float | None
    split_micro_f1: float | None
    end_to_end: ChoiceScore


@dataclass(frozen=True)
class Scores:
    """All the scores of some predictions on a set of known answers."""

    support: int
    leaves: ChoiceScore | None  # None if every answer names only a parent
    nodes: dict[str, ClassScore]  # "belongs under this node", end to end
    splits: dict[str, ChoiceScore]  # the choice among a parent's children, given the right parent
    levels: tuple[LevelScore, ...]
    calibration_error: float | None


def score(truth: Sequence[str], predictions: Predictions, weights: Floats | None = None) -> Scores:
    """Score predictions against known nodes. An answer that names a parent says nothing about its children.

    One that is `UNSURE` could be any class, so it widens every interval.
    """
    tree, best = predictions.tree, predictions.best()
    weights = np.ones(len(truth)) if weights is None else weights
    splits = {
        parent: split
        for parent in tree.parents()
        if (split := _score_split(parent, truth, predictions, weights)) is not None
    }
    depth = max((len(tree.lineage(leaf)) for leaf in tree.leaves()), default=1)
    cuts = {level: _score_cut(tree, level, truth, best, weights) for level in range(1, depth + 1)}
    at_leaf = is_class(tree, truth)
    right = np.array(truth) == np.array(best)
    confidence = class_confidence(predictions)
    return Scores(
        support=sum(node != UNSURE for node in truth),
        leaves=cuts[depth],
        nodes=_score_nodes(tree, truth, best, weights),
        splits=splits,
        levels=tuple(_level(tree, level, splits, cut) for level, cut in cuts.items() if cut),
        calibration_error=calibration_error(confidence[at_leaf], right[at_leaf]) if at_leaf.any() else None,
    )


def is_class(tree: Tree, nodes: Sequence[str]) -> Flags:
    """Which of some answers or predictions name a leaf or Off-topic."""
    return np.array([node != UNSURE and not tree.children(node) for node in nodes], bool)


def class_confidence(predictions: Predictions) -> Floats:
    """The probability of each row's best class. It is 0 for a family that is not sorted, or is left at a parent."""
    return np.where(is_class(predictions.tree, predictions.best()), predictions.confidence().astype(float), 0)


def _score_nodes(tree: Tree, truth: Sequence[str], best: Sequence[str], weights: Floats) -> dict[str, ClassScore]:
    seen, codes = np.unique([*truth, *best], return_inverse=True)
    true, guess = codes[: len(truth)], codes[len(truth) :]
    lineages = [() if node == UNSURE else tree.lineage(node) for node in seen]
    unsure = (seen == UNSURE)[true]
    scores = {}
    for node in (*tree.walk(), OFF_TOPIC):
        under = np.array([node in lineage for lineage in lineages])
        known = ~np.isin(seen, tree.lineage(node)[:-1])[true]
        scores[node] = score_class(under[true][known], under[guess][known], weights[known], unsure[known])
    return scores


def _score_split(parent: str, truth: Sequence[str], predictions: Predictions, weights: Floats) -> ChoiceScore | None:
    tree = predictions.tree
    options = list(tree.children(parent))
    if parent == ROOT and OFF_TOPIC in (*predictions.columns, *truth):
        options.append(OFF_TOPIC)
    branch = {node: child for node in set(truth) - {UNSURE} if (child := tree.branch_towards(parent, node))}
    if len(options) < 2 or not branch:
        return None
    branch[UNSURE] = UNSURE
    rows = [row for row, node in enumerate(truth) if node in branch]
    mass = predictions.take(rows).under(options)
    if not mass.any():  # no model makes this choice
        return None
    chosen = [options[row.argmax()] if row.any() else parent for row in mass]
    return score_choice([branch[truth[row]] for row in rows], chosen, weights[rows], options)


def _score_cut(
    tree: Tree, level: int, truth: Sequence[str], best: Sequence[str], weights: Floats
) -> ChoiceScore | None:
    """Score the tree cut off at one level. A leaf above that level stands for itself."""
    lineage = {node: (ROOT, *tree.lineage(node)) for node in {*truth, *best} - {UNSURE}} | {UNSURE: (UNSURE,)}
    rows = [row for row, node in enumerate(truth) if len(lineage[node]) > level or not tree.children(node)]
    if all(truth[row] == UNSURE for row in rows):
        return None
    true, guess = ([lineage[nodes[row]][: level + 1][-1] for row in rows] for nodes in (truth, best))
    options = {tree.lineage(leaf)[:level][-1] for leaf in tree.leaves()} | ({OFF_TOPIC} & {*truth, *best})
    return score_choice(true, guess, weights[rows], options)


def _level(tree: Tree, level: int, splits: dict[str, ChoiceScore], cut: ChoiceScore) -> LevelScore:
    here = [split for parent, split in splits.items() if len(tree.lineage(parent)) == level - 1]
    return LevelScore(
        level,
        split_macro_f1=mean(split.macro_f1.value for split in here) if here else None,
        split_micro_f1=mean(split.micro_f1.value for split in here) if here else None,
        end_to_end=cut,
    )
