"""Colours the tree by F1."""

from statistics import mean
from typing import Literal

from ...evaluation.metrics import ChoiceScore, ClassScore
from ...evaluation.scores import MIN_SUPPORT, Scores
from ...tree.model import ROOT, Tree
from . import Colouring

Measure = Literal["end to end", "this split"]
NO_MODEL = "Not scored: no model makes this choice"


def f1_colouring(tree: Tree, scores: Scores | None, measure: Measure, source: str) -> Colouring:
    """End to end: the F1 of "belongs under this node". This split: the macro F1 of the choice among its children."""
    if scores is None:
        return Colouring("F1", {}, grey_reason="Grey: not scored", source=source)
    values, hover = {}, {}
    for node in (ROOT, *tree.walk()):
        found, meaning = node_score(tree, scores, measure, node)
        if found is None or found.support < MIN_SUPPORT:
            hover[node] = why_unscored(scores, measure, node, found)
            continue
        values[node] = found.f1.value
        hover[node] = (
            f"F1 {found.f1.value:.2f} (95% interval {found.f1.low:.2f} to {found.f1.high:.2f})<br>"
            f"Precision {found.precision:.2f}, recall {found.recall:.2f}<br>"
            f"From {found.support:,} checked families<br><i>{meaning}</i>"
        )
    otherwise = "or no model" if NO_MODEL in hover.values() else "too few to score"
    return Colouring("F1", values, hover, f"Grey: fewer than {MIN_SUPPORT} checked families, {otherwise}", source)


def why_unscored(scores: Scores | None, measure: Measure, node: str, found: ClassScore | None) -> str:
    """Why a node is grey. A split can have checked families enough, and no model that learnt it."""
    if scores and not found and (choice := _averaged_over(scores, measure, node)) and choice.macro_withheld:
        return f"Not scored: {choice.macro_withheld}"
    if scores and not found and node in scores.nodes and scores.nodes[node].support >= MIN_SUPPORT:
        return NO_MODEL
    return f"Not scored: {found.support if found else 0} checked families, and a score takes {MIN_SUPPORT}"


def node_score(tree: Tree, scores: Scores, measure: Measure, node: str) -> tuple[ClassScore | None, str]:
    """The score that colours a node, and what it means there."""
    if measure == "end to end":
        if node == ROOT:
            return _averaged(scores.leaves), "The mean over all the leaves"
        return scores.nodes[node], "How well the families that belong here are found"
    if node == ROOT or len(tree.children(node)) > 1:
        return _averaged(scores.splits.get(node)), "The choice among its children, given the right parent"
    split = scores.splits.get(tree[node].parent)
    return split.classes.get(node) if split else None, "Told apart from its siblings, given the right parent"


def _averaged_over(scores: Scores, measure: Measure, node: str) -> ChoiceScore | None:
    return scores.leaves if measure == "end to end" else scores.splits.get(node)


def _averaged(choice: ChoiceScore | None) -> ClassScore | None:
    if choice is None or choice.macro_withheld:
        return None
    classes = choice.classes.values()
    return ClassScore(
        choice.macro_f1, mean(c.precision for c in classes), mean(c.recall for c in classes), choice.support
    )
