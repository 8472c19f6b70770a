"""Which family to show next, and which answers to suggest for it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...domain.labels import Choice, shuffle_key
from ...domain.predictions import Predictions, review_order
from ...domain.tree import OFF_TOPIC, ROOT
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
        """How its labels were chosen. A draw among the families that the model puts in a branch is not random."""
        return "random" if self.order == "random" and self.branch == ROOT else "queue"

    def rows(self, labelling: LabellingState, model: WorkingModel) -> list[int]:
        """The families in order, starting with those whose category has been split since they were labelled."""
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
    parent: str | None  # the answer for "this branch, but none of its children"
    refining: bool = False

    @classmethod
    def about(cls, row: int, labelling: LabellingState, predictions: Predictions) -> "Question":
        """Suggest the model's best guesses or, after a split, the new children."""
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
