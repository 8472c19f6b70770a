"""Which family to show next, which answers to put on the keys, and what a round of labelling moved."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...domain.labels import Choice, shuffle_key
from ...domain.predictions import Predictions, review_order
from ...domain.runs import Run
from ...domain.tree import NOT_SORTED, OFF_TOPIC, ROOT, Tree
from .state import LabellingState
from .working_model import WorkingModel

Order = Literal["instructive", "random", "unsure"]
SUGGESTIONS = 3
MOST_KEYS = 9


@dataclass(frozen=True)
class Queue:
    """The families to review, in one order and perhaps within one branch."""

    order: Order = "instructive"
    branch: str = ROOT

    @property
    def chosen_by(self) -> Choice:
        """A random draw within what the model takes for a branch is no longer typical of it."""
        return "random" if self.order == "random" and self.branch == ROOT else "queue"

    def rows(self, labelling: LabellingState, model: WorkingModel) -> list[int]:
        """Those that await refinement after a split come first."""
        if self.order == "unsure":
            waiting = labelling.unsure
        elif self.order == "random":
            waiting = sorted(
                labelling.open_rows.tolist(), key=lambda row: shuffle_key(f"queue {labelling.patent(row).id}", 0)
            )
        else:
            waiting = review_order(model.predictions, model.review_plan, labelling.closed)
        if self.branch != ROOT:
            best, branch = model.predictions.best(), {self.branch, *labelling.tree.walk(self.branch)}
            waiting = [row for row in waiting if best[row] in branch]
        return waiting if self.order == "unsure" else [*labelling.to_refine, *waiting]

    def holds(self, labelling: LabellingState, row: int) -> bool:
        """Whether a family that this queue once showed still awaits an answer."""
        if self.order == "unsure":
            return row in labelling.unsure
        return row not in labelling.closed or row in labelling.to_refine


@dataclass(frozen=True)
class Question:
    """What is asked about one family."""

    row: int
    options: list[tuple[str, float | None]]  # the one-key answers, with the model's probability where it may be shown
    parent: str | None  # the answer for "this branch, but none of its classes"
    refining: bool = False

    @classmethod
    def about(cls, row: int, labelling: LabellingState, predictions: Predictions) -> "Question":
        """The model's best guesses or, after a split, the new children."""
        tree, label = labelling.tree, labelling.labels.get(row)
        if label and row in labelling.to_refine:
            children = tree.children(label.node)
            # A label that scores the model must not be swayed by it.
            if label.role != "example":
                return cls(row, [(child, None) for child in children[:MOST_KEYS]], label.node, refining=True)
            chances = predictions.take([row]).under(children)[0]
            shares = chances / max(chances.sum(), np.finfo(np.float32).tiny)
            likeliest = np.argsort(-shares, kind="stable")[:MOST_KEYS]
            return cls(row, [(children[i], float(shares[i])) for i in likeliest], label.node, refining=True)

        ranked = predictions.ranked(row, SUGGESTIONS)
        in_tree = [node for node, _ in ranked if node != OFF_TOPIC]
        parent = tree[in_tree[0]].parent if in_tree else ROOT
        return cls(row, list(ranked), None if parent == ROOT else parent)


@dataclass(frozen=True)
class Move:
    """Some families that went from one category to another, both written as paths."""

    source: str
    target: str
    count: int


def moves(before: Run, after: Run) -> list[Move]:
    """Where the model changed its mind about families that nobody has labelled as examples; the largest flow first."""
    was = dict(zip(before.setup.families, before.predictions.best(), strict=True))
    taught = after.setup.labelled("example")
    flows = Counter(
        (was[family], node)
        for row, (family, node) in enumerate(zip(after.setup.families, after.predictions.best(), strict=True))
        if row not in taught and was.get(family, node) != node
    )
    return [
        Move(_path(before.setup.tree, source), _path(after.setup.tree, target), count)
        for (source, target), count in flows.most_common()
    ]


def _path(tree: Tree, node: str) -> str:
    return NOT_SORTED if node == ROOT else tree.path(node)
