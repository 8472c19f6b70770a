"""What an audit says about a run: its scores, its corrected counts, and whether it still holds."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...evaluation.corrected import corrected_accuracy, corrected_shares, shared_out
from ...evaluation.metrics import Estimate, Flags, Floats
from ...evaluation.scores import Scores
from ...evaluation.splits import Families, label_of_each_family
from ...project.audits import Audit
from ...project.runs import Run, list_runs, load_run
from ...project.store import Project
from ...tree.labels import UNSURE, Label
from ...tree.model import OFF_TOPIC, ROOT, Tree
from ...tree.predictions import Predictions
from .answers import ScoringSet, outdated_by
from .evidence import Checked, Evidence

# A run to audit is sought among this many.
RECENT_RUNS = 4


def fitting_run(project: Project, families: Families) -> int | None:
    """The newest of the recent runs that has today's tree and families, and so can be audited."""
    tree, recent = project.tree(), list_runs(project)[:RECENT_RUNS]
    return next((entry.id for entry in recent if not outdated_by(load_run(project, entry.id), tree, families)), None)


def runs_scored(project: Project, audit: Audit) -> int:
    """The run that an audit was drawn from, and all trained since. Choosing among them flatters the winner."""
    return 1 + sum(entry.id > audit.newest_run_id for entry in list_runs(project))


def audit_evidence(
    project: Project, run: Run, answers: ScoringSet, audit: Audit, labels: Mapping[str, Label]
) -> Evidence:
    """Score a run on an audit's answers. A stale audit still scores, and says so, but corrects no counts."""
    drawn_from, rows, truth = load_run(project, audit.run_id), answers.rows[0], answers.truths[0]
    checked = Checked(rows, truth, run.predictions.take(rows), answers.weights)
    frame = _Frame.of(audit, drawn_from, answers.reach)
    stale = outdated_by(drawn_from, run.setup.tree, run.setup.families)

    statement = f"Scores from {answers.source}{', now stale' if stale else ''}."
    if stale:
        statement += f" This run and the audit differ in {stale}."
    if answers.unsure:
        statement += f" Left out as unsure: {answers.unsure:,}."
    if at_parents := int((~checked.at_leaf).sum()):
        statement += f" Checked only down to a parent: {at_parents:,}."
    scores = _with_corrected_accuracy(checked.scores(), checked, frame, answers.patent_ids)
    counts = {} if stale else _corrected_counts(frame, drawn_from, labels)
    return Evidence("audit", scores, statement, checked, counts, audit)


@dataclass(frozen=True, eq=False)
class _Frame:
    """An audit's frame, with the predictions of the run that it was drawn from.

    Those were fixed before the draw. A later run has learnt part of the frame by heart, which would bias a correction.
    """

    families: Families
    predictions: Predictions
    chances: Floats
    reach: int  # how far the answers go without a gap

    @classmethod
    def of(cls, audit: Audit, drawn_from: Run, reach: int) -> "_Frame":
        row_of = {family: row for row, family in enumerate(drawn_from.setup.families)}
        predictions = drawn_from.predictions.take([row_of[family] for family in audit.frame])
        return cls(audit.frame, predictions, audit.inclusion(reach), reach)

    def chances_of(self, places: Sequence[int]) -> Floats:
        """The chance of being drawn and then given a usable answer."""
        return self.chances[list(places)] * len(places) / self.reach


def _with_corrected_accuracy(scores: Scores, checked: Checked, frame: _Frame, patent_ids: Sequence[str]) -> Scores:
    at_leaf = checked.at_leaf
    if scores.leaves is None or at_leaf.sum() < 2:
        return scores
    place_of = {member: place for place, family in enumerate(frame.families[: frame.reach]) for member in family}
    places = [place_of[patent_id] for patent_id, usable in zip(patent_ids, at_leaf, strict=True) if usable]
    confidence = frame.predictions.confidence().astype(float)
    accuracy = corrected_accuracy(
        checked.right[at_leaf], confidence[places], float(confidence.mean()), frame.chances_of(places)
    )
    leaves = replace(scores.leaves, micro_f1=accuracy)
    return replace(scores, leaves=leaves, levels=(*scores.levels[:-1], replace(scores.levels[-1], end_to_end=leaves)))


def _corrected_counts(frame: _Frame, drawn_from: Run, labels: Mapping[str, Label]) -> dict[str, Estimate]:
    """The frame's estimated counts, plus the families outside it, which a person had placed."""
    tree, families = drawn_from.setup.tree, drawn_from.setup.families
    definite = [label for label in labels.values() if label.node != UNSURE]
    inside = {place: label.node for place, label in label_of_each_family(definite, frame.families).items()}
    others = sorted(set(families).difference(frame.families))
    outside = [label.node for label in label_of_each_family(definite, others).values()]

    nodes, places = counted_nodes(tree), [place for place in inside if place < frame.reach]
    if len(places) < 2:
        return {}
    guessed = guessed_membership(frame.predictions)
    belongs = membership(tree, [inside[place] for place in places])
    shares = corrected_shares(belongs, guessed[places], guessed.mean(axis=0), frame.chances_of(places))
    # No estimate may contradict the labels that people have given within the frame.
    least = membership(tree, list(inside.values())).sum(axis=0)
    most = least + len(frame.families) - len(inside)
    known = membership(tree, outside).sum(axis=0)
    value, low, high = (np.clip(share * len(frame.families), least, most) for share in shares)
    weights = 1 / frame.chances_of(places)
    named = Counter[str]()
    for place, weight in zip(places, len(frame.families) * weights / weights.sum(), strict=True):
        named[inside[place]] += weight
    value = _adding_up(tree, len(frame.families), value, least, named)
    low, high = np.minimum(low, value), np.maximum(high, value)
    high += len(others) - len(outside)  # a family whose label has since been taken away could be anywhere
    figures = known + np.array([value, low, high])
    return {node: Estimate(*map(float, column)) for node, column in zip(nodes, figures.T, strict=True)}


def _adding_up(tree: Tree, total: int, counts: Floats, least: Floats, named: Mapping[str, float]) -> Floats:
    """Counts whose parts add up, from the top down. Each was raised to its `least` on its own, which spoils the sums.

    `named` estimates how many families an answer would put at each node itself, and so at none of its children.
    """
    column, counts = {node: at for at, node in enumerate(counted_nodes(tree))}, counts.astype(float)
    top = [column[node] for node in (*tree.children(), OFF_TOPIC)]
    counts[top] = shared_out(total, counts[top], least[top])
    counts[column[ROOT]] = total - counts[column[OFF_TOPIC]]
    for parent in filter(tree.children, tree.walk()):
        at, parts = column[parent], [column[child] for child in tree.children(parent)]
        estimates, floors = np.r_[counts[parts], named[parent]], np.r_[least[parts], least[at] - least[parts].sum()]
        counts[parts] = shared_out(counts[at], estimates, floors)[:-1]
    return counts


def counted_nodes(tree: Tree) -> list[str]:
    """The columns of `membership`."""
    return [ROOT, *tree.walk(), OFF_TOPIC]


def membership(tree: Tree, places: Sequence[str]) -> Flags:
    """Whether each place (rows) is counted under each node (columns). `ROOT` counts only those inside the tree."""
    nodes, totals = counted_nodes(tree), {place: tree.totals([place]) for place in set(places)}
    rows = {place: [total[node] > 0 for node in nodes] for place, total in totals.items()}
    return np.array([rows[place] for place in places], bool).reshape(len(places), len(nodes))


def guessed_membership(predictions: Predictions) -> Floats:
    """The model's probabilities for `membership`."""
    return np.asarray(predictions.probabilities @ membership(predictions.tree, predictions.columns), float)
