"""Where a run's scores come from, and how to say so."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from ...evaluation.metrics import Estimate, Flags, Floats
from ...evaluation.scores import Scores, score
from ...evaluation.splits import label_of_each_family
from ...project.audits import AUDITS, LEAST_CHECKS, Audit
from ...project.runs import Run
from ...project.runs.past_labels import labels_under
from ...project.store import Project
from ...tree.labels import UNSURE
from ...tree.predictions import Predictions
from ...wording import counted


@dataclass(frozen=True, eq=False)
class ScoringSet:
    """Known answers that score some runs fairly: one a family, and none that any of the runs learnt from."""

    patent_ids: tuple[str, ...]
    weights: Floats
    source: str  # such as "a blind audit of 200 families"
    rows: tuple[tuple[int, ...], ...]  # for each run, its prediction rows
    truths: tuple[tuple[str, ...], ...]  # for each run, the answers in its own tree
    audit: Audit | None = None
    reach: int = 0  # how far down the audit's frame the answers go without a gap
    unsure: int = 0  # the audit's answers that are left out as unsure


@dataclass(frozen=True, eq=False)
class Checked:
    """The families behind a run's scores: their rows in the run, their true nodes, and what the model said."""

    rows: Sequence[int]
    truth: Sequence[str]
    predictions: Predictions
    weights: Floats

    @cached_property
    def at_leaf(self) -> Flags:
        """Which answers can make a prediction right or wrong. One that names only a parent cannot."""
        return np.array([not self.predictions.tree.children(node) for node in self.truth], bool)

    @cached_property
    def right(self) -> Flags:
        """Where the model's best guess is the answer."""
        return np.asarray(np.array(self.truth) == np.array(self.predictions.best()))

    def scores(self) -> Scores:
        """The weighted scores."""
        return score(self.truth, self.predictions, self.weights)


@dataclass(frozen=True)
class Evidence:
    """A run's scores, if it has any, and the sentence that must stand beside them."""

    source: Literal["audit", "references", "cross-validation", "none"]
    scores: Scores | None
    statement: str
    checked: Checked | None = None
    counts: dict[str, Estimate] = field(default_factory=dict)  # families under each node, corrected by an audit
    audit: Audit | None = None
    unscored: int = 0  # families that lack a label, where references give the scores

    @property
    def headline(self) -> str:
        """The statement's first sentence, for the foot of a chart."""
        return self.statement.partition(". ")[0].rstrip(".")


def evidence_for(run: Run) -> Evidence:
    """The best evidence that a run carries. Scores always use the model's own prediction."""
    labels, references = run.setup.family_labels, run.setup.labelled("reference")
    if run.cross_validated:
        rows, predictions = run.cross_validated
        statement = (
            f"Provisional scores, from cross-validation on {counted(len(rows), 'example')}. "
            "The scores hold only if the examples are typical of their classes."
        )
        checked = Checked(rows, [labels[row].node for row in rows], predictions, np.ones(len(rows)))
        return Evidence("cross-validation", checked.scores(), statement, checked)

    if references:
        rows, truth = tuple(references), [label.node for label in references.values()]
        checked = Checked(rows, truth, run.predictions.take(rows), np.ones(len(rows)))
        statement = f"Scores from {counted(len(references), 'reference label')} that the model never saw."
        if unlabelled := len(run.predictions) - len(labels):
            statement += f" Sorted but not scored, for want of a label: {counted(unlabelled, 'family', 'families')}."
        return Evidence("references", checked.scores(), statement, checked, unscored=unlabelled)

    examples = run.setup.labelled("example").values()
    if examples and not any(label.typical for label in examples):
        reason = "examples picked by the queue or a search are not typical, so they cannot score the result."
    elif not run.setup.exposed_rows.isdisjoint(labels):
        reason = (
            "families that taught the code tagger behind this run cannot score it, and too few others are labelled."
        )
    else:
        reason = "no labels were held back to check the result against."
    return Evidence("none", None, f"Not scored: {reason}")


def scoring_set(project: Project, runs: Sequence[Run], *, in_every_tree: bool = True) -> ScoringSet | None:
    """The newest audit that has enough answers, or else the reference labels, as they stood in the runs' trees.

    Unless `in_every_tree`, an answer need only be definite in one of them, and reads `UNSURE` in the others.
    """
    labels, readers = project.labels(), [_Reader(project, run) for run in runs]
    for reader in readers:
        labels = labels | reader.labels  # a newly loaded tree may have taken an answer away
    for audit in reversed(project.read(AUDITS)):
        reach = audit.answered_reach(labels)
        chances = audit.inclusion(reach)
        answers = {label.patent_id: 1 / chances[place] for place, label in audit.sample(labels).items()}
        # An audit is a fair sample only as a whole.
        if any(not reader.exposed.isdisjoint(answers) for reader in readers):
            continue
        if len((found := _shared(answers, readers, in_every_tree, audit)).patent_ids) >= LEAST_CHECKS:
            return replace(found, reach=reach, unsure=sum(labels[id_].node == UNSURE for id_ in answers))
    by_family = label_of_each_family(labels.values(), runs[-1].setup.families)
    references = {label.patent_id: 1 for label in by_family.values() if label.role == "reference"}
    found = _shared(references, readers, in_every_tree)
    return found if found.patent_ids else None


class _Reader:
    """Reads answers as one run would: by its rows, and in its tree."""

    def __init__(self, project: Project, run: Run) -> None:
        taught = {*run.setup.labelled("example"), *run.setup.exposed_rows}
        self.exposed = {id_ for row in run.setup.exposed_rows for id_ in run.setup.families[row]}
        self.labels = labels_under(project, run.setup.tree)
        self.row_of = {id_: row for row, family in enumerate(run.setup.families) if row not in taught for id_ in family}

    def node(self, patent_id: str) -> str:
        return self.labels[patent_id].node if patent_id in self.labels else UNSURE


def _shared(
    weights: Mapping[str, float], readers: Sequence[_Reader], in_every_tree: bool, audit: Audit | None = None
) -> ScoringSet:
    enough = all if in_every_tree else any
    ids = tuple(
        id_
        for id_ in weights
        if all(id_ in reader.row_of for reader in readers) and enough(reader.node(id_) != UNSURE for reader in readers)
    )
    families, references = counted(len(ids), "family", "families"), counted(len(ids), "reference label")
    return ScoringSet(
        ids,
        np.array([weights[id_] for id_ in ids], float),
        f"a blind audit of {families}" if audit else references,
        tuple(tuple(reader.row_of[id_] for id_ in ids) for reader in readers),
        tuple(tuple(map(reader.node, ids)) for reader in readers),
        audit,
    )
