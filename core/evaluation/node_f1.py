"""The F1 that stands for each node: measured where there are answers enough, and estimated until then."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..domain.labels import UNSURE, Label
from ..domain.runs import Run
from ..domain.tree import ROOT, Tree
from ..domain.wording import counted, listed
from ..methods.instant.method import ENOUGH_LABELS
from ..methods.table import METHODS
from .estimates import Estimate
from .evidence import Evidence, held_out_examples
from .implied import implied_f1
from .scores import MIN_SUPPORT

ESTIMATE = "estimate"
# From this many answers in a category, their plain F1 is about as near the truth as the estimate.
MEASURED_FROM = 30
BLIND_SPOT = "It cannot see keywords or examples that mean the wrong thing. Only an audit measures F1."
CUT_UNKNOWN = (
    f"How many families belong is a guess, and F1 cannot be estimated, until about {ENOUGH_LABELS} are labelled."
)


class NodeF1(NamedTuple):
    """One node's F1. `checked` counts the answers that belong in it. `source` is `ESTIMATE`, or the evidence's."""

    f1: Estimate
    checked: int
    source: str


@dataclass(frozen=True)
class F1ByNode:
    """The end-to-end F1 of one facet's nodes, if they have any. `ROOT` has the mean of the leaves."""

    tree: Tree
    nodes: dict[str, NodeF1]
    answers: int = 0  # the references and audit answers that have moved the estimates
    contradicted: tuple[str, ...] = ()
    withheld: str = ""  # why a calibrated method has no estimates

    @cached_property
    def estimated(self) -> dict[str, NodeF1]:
        """The nodes whose F1 is not measured yet."""
        return {node: found for node, found in self.nodes.items() if found.source == ESTIMATE}

    @property
    def statement(self) -> str:
        """What must stand beside the estimates, if there are any."""
        if not self.estimated:
            return ""
        if not self.answers:
            return f"An estimate is the model's own view, from how sure it is. {BLIND_SPOT}"
        return (
            f"An estimate is the model's own view, corrected by {counted(self.answers, 'answer')}. "
            f"A category is measured once {MEASURED_FROM} answers belong in it. "
            "Until then, keywords that mean the wrong thing can go unseen."
        )

    @property
    def warning(self) -> str:
        """Where the answers say that the model has misunderstood a category, if anywhere."""
        if not (names := [f"“{self.tree.name(node)}”" for node in self.contradicted]):
            return ""
        return f"The answers contradict the model in {listed(names, 3)}. Check the keywords and examples there."


def f1_by_node(run: Run, evidence: Evidence, labels: Mapping[int, Label]) -> F1ByNode:
    """One facet's F1, given its newest labels by row.

    Only a calibrated method has estimates. They are for the families that it did not learn from.
    """
    tree, measured = run.setup.tree, _measured(evidence)
    if evidence.source == "people" or not METHODS[run.summary.recipe.method].calibrated:
        return F1ByNode(tree, measured)
    taught = run.whole.setup.taught_rows
    rows = [row for row in range(len(run.predictions)) if row not in taught]
    scoring = {row: label for row, label in labels.items() if label.role != "example" and label.node != UNSURE}
    answers = {at: scoring[row] for at, row in enumerate(rows) if row in scoring}
    if not (unanswered := len(rows) - len(answers)):
        return F1ByNode(tree, measured)
    read = run.reader.read / len(run.predictions) if run.reader and run.reader.helps_in(tree.facet_id) else 0
    if len(tree.leaves()) == 1 and len(taught) + len(answers) + read * len(run.predictions) < ENOUGH_LABELS:
        # The model is as sure of a category that has swallowed its neighbours as of a clean search.
        return F1ByNode(tree, measured, withheld=CUT_UNKNOWN)
    implied = implied_f1(run.predictions.take(rows), answers, held_out_examples(run), read)

    # Examples are chosen by category, so their scores describe the landscape only if they make up most of it.
    mostly_scored = bool(evidence.scores and evidence.scores.support >= unanswered)
    settled = {
        node: found
        for node, found in measured.items()
        if mostly_scored or (evidence.source != "cross-validation" and found.checked >= MEASURED_FROM)
    }
    support = tree.totals(label.counted(tree) for label in answers.values())
    estimated = {node: NodeF1(f1, support[node], ESTIMATE) for node, f1 in implied.nodes.items()}
    return F1ByNode(tree, measured | estimated | settled, len(answers), implied.contradicted)


def _measured(evidence: Evidence) -> dict[str, NodeF1]:
    if not (scores := evidence.scores):
        return {}
    found = {node: NodeF1(score.f1, score.support, evidence.source) for node, score in scores.nodes.items()}
    if (leaves := scores.leaves) and not leaves.macro_withheld:
        found[ROOT] = NodeF1(leaves.macro_f1, leaves.support, evidence.source)
    return {node: score for node, score in found.items() if score.checked >= MIN_SUPPORT}
