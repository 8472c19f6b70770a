"""Drawing a blind audit, answering it, and reading what it says."""

import secrets
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

import numpy as np

from ..domain.errors import InputError, refuse_stale
from ..domain.labels import UNSURE, Families, Label, label_of_each_family
from ..domain.tree import OFF_TOPIC
from ..domain.wording import counted
from ..evaluation.sampling import draw_order, draw_rates, stratum_codes
from ..storage.audits import AUDITS, LEAST_CHECKS, Audit, drawn_patent_ids
from ..storage.database import now
from ..storage.history import TREE, Change, History
from ..storage.past_labels import shape_of
from ..storage.predicted_codes import AlreadySeen
from ..storage.project import Project
from ..storage.runs import list_runs, load_run, shown_run

_AUDIT_FIRST = (
    "Train a run without the tagger's codes or language model, and draw the checks on that. "
    "A tagger that is trained afterwards leaves them out."
)


def unlabelled_rows(labels: Iterable[Label], families: Families) -> list[int]:
    """The families that an audit may draw. One marked Unsure has been seen beside a guess, so no check is blind."""
    known = label_of_each_family(labels, families)
    return [row for row in range(len(families)) if row not in known]


def start_audit(project: Project, run_id: int, size: int, seed: int | None = None) -> Audit:
    """Draw up to `size` unlabelled families, stratified by the class that a run predicts.

    Earlier audits keep their answers, and release the families that they never had answered.
    """
    run, newest = load_run(project, run_id), list_runs(project)[0].id
    seed = secrets.randbits(32) if seed is None else seed
    with project.change("Start an audit") as change:
        if shape_of(change.read(TREE)) != shape_of(run.setup.tree):
            raise InputError("The tree has changed since this run. Train again before you audit.")
        families = run.setup.families
        rows = unlabelled_rows([*change.labels().values(), *run.setup.labelled("example").values()], families)
        if min(size, len(rows)) < LEAST_CHECKS:
            raise InputError(
                f"An audit takes at least {LEAST_CHECKS} families that have no label, "
                f"and this one would have {min(size, len(rows))}."
            )
        if seen := run.setup.exposed_rows.intersection(rows):
            raise AlreadySeen(len(seen), _AUDIT_FIRST)
        strata = stratum_codes(run.predictions.take(rows).best())
        order = draw_order(strata, np.random.default_rng(seed))
        frame, rates = tuple(families[rows[at]] for at in order), tuple(draw_rates(strata)[order].tolist())
        audit = Audit(run_id, newest, now(), seed, frame, rates, min(size, len(rows)))
        change.write(AUDITS, (*_closed(change, change.read(AUDITS)), audit))
    return audit


def extend_audit(project: Project, checks: int) -> Audit:
    """Add the next families in the order of the draw to the newest audit."""
    shown = shown_run(project)
    exposed = set(load_run(project, shown).setup.exposed if shown else ())
    with project.change(f"Add {counted(checks, 'check')} to the audit") as change:
        audit = _newest(change)
        unlabelled = unlabelled_rows(change.labels().values(), audit.frame)
        added = list(islice((place for place in unlabelled if place >= audit.reach), checks))
        if not added:
            raise InputError("Every family has been labelled or drawn already.")
        if seen := sum(not exposed.isdisjoint(audit.frame[place]) for place in added):
            raise AlreadySeen(seen, _AUDIT_FIRST)
        passed_over = sorted(set(range(audit.reach, added[-1])).difference(added))
        audit = replace(audit, reach=added[-1] + 1, passed_over=(*audit.passed_over, *passed_over))
        change.write(AUDITS, (*change.read(AUDITS)[:-1], audit))
    return audit


def answer_audit(project: Project, patent_id: str, node: str) -> None:
    """Record where a drawn patent belongs: a node, `OFF_TOPIC` or `UNSURE`. It must not have another answer yet."""
    with project.change(f"Check {patent_id} in the audit") as change:
        if patent_id not in drawn_patent_ids([_newest(change)]):
            raise InputError(f"{patent_id} is not in the audit.")
        _record(change, patent_id, node, seen=None)


def correct_answer(project: Project, patent_id: str, node: str, seen: str | None = None) -> None:
    """Replace one answer of the newest audit, unless it differs from one that was `seen`. Later answers stay."""
    with project.change(f"Correct the audit's answer on {patent_id}") as change:
        answers = {label.patent_id: label.node for label in _newest(change).sample(change.labels()).values()}
        if patent_id not in answers:
            raise InputError(f"The audit has no answer on {patent_id}.")
        _record(change, patent_id, node, seen or answers[patent_id])


def _record(change: Change, patent_id: str, node: str, seen: str | None) -> None:
    tree, label = change.read(TREE), change.labels().get(patent_id)
    if node not in (OFF_TOPIC, UNSURE) and node not in tree:
        raise InputError("That category is no longer in the tree. Choose again.")
    present = label.node if label and label.role == "audit" else None
    refuse_stale(f"answer on {patent_id}", seen, node, present, "Unsure" if node == UNSURE else tree.path(node))
    change.label([Label(patent_id, node, "audit", "random")])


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
