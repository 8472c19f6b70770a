"""Drawing a blind audit, answering it, and reading what it says."""

import secrets
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd

from ..analysis.view import LandscapeView
from ..domain.answers import Answer
from ..domain.errors import InputError, refuse_stale
from ..domain.labels import UNSURE, Families, Label, label_of_each_family, labels_in_facet
from ..domain.runs import Run
from ..domain.tree import NONE, NOT_SORTED, OFF_TOPIC, ROOT, Tree
from ..domain.wording import counted
from ..evaluation.advice import LEAST_IN_GROUP, accuracy_by_origin, advice_for
from ..evaluation.answers import outdated_by
from ..evaluation.evidence import Evidence, overall_scores
from ..evaluation.learning_curve import LEAST_EXAMPLES, forecast_in_words, measure_learning
from ..evaluation.sampling import Precision, draw_order, reading_time, stratify
from ..storage.audits import AUDITS, LEAST_ANSWERS, Audit, drawn_patent_ids
from ..storage.database import now
from ..storage.decisions import CATEGORY_GONE
from ..storage.history import TREE, Change, History
from ..storage.past_labels import labels_under, shape_of
from ..storage.predicted_codes import TrainedOnScoredFamilies
from ..storage.project import Project
from ..storage.runs import list_runs, load_run, shown_run
from .audit_progress import AuditProgress, newest_audit
from .train import needs_worker

__all__ = [
    "LEAST_ANSWERS",
    "LEAST_IN_GROUP",
    "AuditProgress",
    "accuracy_by_origin",
    "advice_for",
    "answer_audit",
    "correct_answer",
    "count_table",
    "definite_and_unsure",
    "extend_audit",
    "fitting_run",
    "forecast_in_words",
    "list_runs",
    "measure_learning",
    "newest_audit",
    "outdated_by",
    "overall_scores",
    "precision_of",
    "reading_time",
    "runs_scored",
    "shown_run",
    "start_audit",
    "unlabelled_rows",
    "why_no_learning_curve",
]

# A run to audit is sought among this many.
RECENT_RUNS = 4
_AUDIT_FIRST = (
    "Train a run without the tagger's codes or language model, and draw the audit on that. "
    "A tagger that is trained afterwards leaves them out."
)


def definite_and_unsure(project: Project, progress: AuditProgress, tree: Tree) -> tuple[int, int]:
    """How many answers name a place in one facet of a run's tree, and how many are Unsure."""
    answers = labels_in_facet(progress.audit.sample(project.labels() | labels_under(project, tree.whole)), tree)
    unsure = sum(label.node == UNSURE for label in answers.values())
    return len(answers) - unsure, unsure


def precision_of(progress: AuditProgress | None, evidence: Evidence, facet: Tree) -> Precision:
    """An audit's precision so far in one facet. Its accuracy is known only if the `evidence` is that audit's."""
    sizes = (progress.done, progress.drawn, len(progress.audit.frame)) if progress else (0, 0, 0)
    if not progress or evidence.audit != progress.audit or not evidence.scores or not evidence.scored:
        return Precision(*sizes, several=facet.takes_several)
    leaves = evidence.scores.leaves
    return Precision(*sizes, leaves.micro_f1 if leaves else None, evidence.scored.unsure_share, facet.takes_several)


def runs_scored(project: Project, audit: Audit) -> int:
    """The run that an audit was drawn from, and all trained since. Choosing among them flatters the winner."""
    return 1 + sum(entry.id > audit.newest_run_id for entry in list_runs(project))


def fitting_run(project: Project, families: Families) -> int | None:
    """The newest of the recent runs that has today's tree and families, and so can be audited."""
    tree, recent = project.tree(), list_runs(project)[:RECENT_RUNS]
    return next((entry.id for entry in recent if not outdated_by(load_run(project, entry.id), tree, families)), None)


def unlabelled_rows(labels: Iterable[Label], families: Families) -> list[int]:
    """The families that an audit may draw. One marked Unsure was seen beside a guess, so it cannot be blind."""
    known = label_of_each_family(labels, families)
    return [row for row in range(len(families)) if row not in known]


def start_audit(project: Project, run_id: int, size: int, seed: int | None = None) -> Audit:
    """Draw up to `size` unlabelled families, stratified by the categories that a run predicts in all its facets.

    Earlier audits keep their answers, and release the families that they never had answered.
    """
    run, newest = load_run(project, run_id), list_runs(project)[0].id
    seed = secrets.randbits(32) if seed is None else seed
    with project.change("Start an audit", "audit") as change:
        if shape_of(change.read(TREE)) != shape_of(run.setup.tree):
            raise InputError("The tree has changed since this run. Train again before you audit.")
        families = run.setup.families
        rows = unlabelled_rows([*change.labels().values(), *run.setup.labelled("example").values()], families)
        if min(size, len(rows)) < LEAST_ANSWERS:
            raise InputError(
                f"An audit takes at least {LEAST_ANSWERS} families that have no label, "
                f"and this one would have {min(size, len(rows))}."
            )
        if seen := run.setup.exposed_rows.intersection(rows):
            raise TrainedOnScoredFamilies(len(seen), _AUDIT_FIRST)
        strata, rates = stratify([predictions.take(rows) for predictions in run.by_facet])
        order = draw_order(strata, rates, np.random.default_rng(seed))
        frame = tuple(families[rows[at]] for at in order)
        audit = Audit(run_id, newest, now(), seed, frame, tuple(rates[order].tolist()), min(size, len(rows)))
        change.write(AUDITS, (*_closed(change, change.read(AUDITS)), audit))
    return audit


def extend_audit(project: Project, families: int) -> Audit:
    """Add the next families in the order of the draw to the newest audit."""
    shown = shown_run(project)
    exposed = set(load_run(project, shown).setup.exposed if shown else ())
    with project.change(f"Add {counted(families, 'family')} to the audit", "audit") as change:
        audit = _newest(change)
        unlabelled = unlabelled_rows(change.labels().values(), audit.frame)
        added = list(islice((place for place in unlabelled if place >= audit.reach), families))
        if not added:
            raise InputError("Every family has been labelled or drawn already.")
        if seen := sum(not exposed.isdisjoint(audit.frame[place]) for place in added):
            raise TrainedOnScoredFamilies(seen, _AUDIT_FIRST)
        passed_over = sorted(set(range(audit.reach, added[-1])).difference(added))
        audit = replace(audit, reach=added[-1] + 1, passed_over=(*audit.passed_over, *passed_over))
        change.write(AUDITS, (*change.read(AUDITS)[:-1], audit))
    return audit


def answer_audit(project: Project, patent_id: str, answer: Answer) -> None:
    """Record where a drawn patent belongs in every facet. It must not have another answer yet."""
    with project.change(f"Answer {patent_id} in the audit", "audit") as change:
        if patent_id not in drawn_patent_ids([_newest(change)]):
            raise InputError(f"{patent_id} is not in the audit.")
        _record(change, patent_id, answer, seen=None)


def correct_answer(project: Project, patent_id: str, answer: Answer, seen: Answer | None = None) -> None:
    """Replace one answer of the newest audit, unless it differs from one that was `seen`. Later answers stay."""
    with project.change(f"Correct the audit's answer on {patent_id}", "audit") as change:
        answers = {label.patent_id: Answer.of(label) for label in _newest(change).sample(change.labels()).values()}
        if patent_id not in answers:
            raise InputError(f"The audit has no answer on {patent_id}.")
        _record(change, patent_id, answer, seen or answers[patent_id])


def count_table(view: LandscapeView) -> pd.DataFrame:
    """Each category's count by the model, in the landscape and as the audit corrects it, and its F1."""
    landscape, tree, places = view.landscape, view.landscape.tree, view.landscape.run.predictions.nodes()
    by_model, rows = tree.totals(places), []
    for node in (*tree.walk(), OFF_TOPIC, *[NONE] * tree.takes_sets):
        row = {"Category": tree.path(node), "Model alone": by_model[node], "In the landscape": landscape.counts[node]}
        if count := view.estimates.get(node):
            row |= {"Corrected": count.value, "95% interval": f"{count.low:,.0f} to {count.high:,.0f}"}
        if found := landscape.f1.nodes.get(node):
            f1 = f"{found.f1.value:.2f} ({found.f1.range('.2f')})"
            row |= {"F1": f"≈{f1}, estimated" if node in landscape.f1.estimated else f1, "Answers": found.checked}
        elif scores := landscape.evidence.scores:
            row |= {"F1": "Too few answers", "Answers": scores.nodes[node].support}
        rows.append(row)
    if unsorted := places.count((ROOT,)):
        left = int((landscape.families["node"] == ROOT).sum())
        rows.append({"Category": NOT_SORTED, "Model alone": unsorted, "In the landscape": left})
    return pd.DataFrame(rows)


def why_no_learning_curve(run: Run, evidence: Evidence) -> str:
    """Why a run's learning curve cannot be measured; empty if it can."""
    if not evidence.scored or not evidence.scored.at_leaf.any() or evidence.source == "cross-validation":
        return "It is too early to say. A learning curve takes an audit or reference labels to score on."
    if run.summary.examples < LEAST_EXAMPLES:
        return f"It is too early to say. A learning curve takes {LEAST_EXAMPLES} examples."
    if needs_worker(run.summary.recipe):
        return "This method is too slow to retrain here. Choose an Instant run, or run an experiment on Train."
    return ""


def _record(change: Change, patent_id: str, answer: Answer, seen: Answer | None) -> None:
    tree, label = change.read(TREE), change.labels().get(patent_id)
    if any(node not in tree for node in (*answer.nodes[bool(answer.outside) :], *answer.undecided)):
        raise InputError(CATEGORY_GONE)
    present = Answer.of(label) if label and label.role == "audit" else None
    refuse_stale(f"answer on {patent_id}", seen, answer, present, answer.in_words(tree))
    change.label([answer.on(Label(patent_id, UNSURE, "audit", "random"))])


def _closed(history: History, audits: Iterable[Audit]) -> list[Audit]:
    # Not just today's answers: one that a new tree has taken away still scores the runs on the old tree.
    rows = history.connection.execute(
        "SELECT patent_id FROM labels JOIN changes ON change = id"
        " WHERE NOT undone AND json_extract(label, '$.role') = 'audit'"
    )
    answered = {patent_id for (patent_id,) in rows}
    return [audit.closed(answered) for audit in audits]


def _newest(history: History) -> Audit:
    if not (audits := history.read(AUDITS)):
        raise InputError("This project has no audit.")
    return audits[-1]
