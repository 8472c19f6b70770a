"""Blind audits: probability samples of the families that nobody has labelled, and a person's answers on them."""

import secrets
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from ..database import now
from ..errors import InputError
from ..evaluation.exposure import AlreadySeen
from ..evaluation.metrics import Floats
from ..evaluation.sampling import draw_order, draw_rates, inclusion_probabilities, stratum_codes
from ..evaluation.splits import Families, label_of_each_family
from ..tree.labels import UNSURE, Label
from ..tree.model import OFF_TOPIC
from ..wording import counted
from .conflicts import refuse_stale
from .history import TREE, Change, Document, History
from .runs import list_runs, load_run, shown_run
from .runs.past_labels import shape_of
from .store import Project

# With fewer definite answers than this, an audit scores nothing.
LEAST_CHECKS = 30

_AUDIT_FIRST = (
    "Train a run without the tagger's codes or language model, and draw the checks on that. "
    "A tagger that is trained afterwards leaves them out."
)

Family = tuple[str, ...]


@dataclass(frozen=True)
class Audit:
    """A sample, and all that is needed to weight it back. Its answers are labels with the role "audit"."""

    run_id: int  # whose predictions made the strata
    newest_run_id: int  # when it was drawn
    created: str
    seed: int
    frame: tuple[Family, ...]  # every family that could be drawn, in the order of the draw
    rates: tuple[float, ...]  # their relative chances
    reach: int  # how far down the frame the sample goes
    passed_over: tuple[int, ...] = ()  # places whose families were labelled before the sample was extended to them

    @cached_property
    def places(self) -> list[int]:
        """Where in the frame the families to check are."""
        return sorted(set(range(self.reach)).difference(self.passed_over))

    def inclusion(self, reach: int) -> Floats:
        """Each family's inclusion probability, for a sample that goes this far down the frame."""
        return inclusion_probabilities(np.array(self.rates), reach)

    def answered_reach(self, labels: Mapping[str, Label]) -> int:
        """The first place that lacks an answer, or `reach` if none does."""
        answers = self._answers(labels)
        return next((place for place in self.places if place not in answers), self.reach)

    def sample(self, labels: Mapping[str, Label]) -> dict[int, Label]:
        """The answers that count, by place: those before the first gap, so that none can be picked or skipped."""
        answers, reach = self._answers(labels), self.answered_reach(labels)
        return {place: answers[place] for place in self.places if place < reach}

    def next_family(self, labels: Mapping[str, Label]) -> Family | None:
        """The family to check next."""
        place = self.answered_reach(labels)
        return self.frame[place] if place < self.reach else None

    def closed(self, answered: Container[str]) -> "Audit":
        """This audit, ending before its first family that has no `answered` member. The rest go free."""
        unanswered = (place for place in self.places if not any(id_ in answered for id_ in self.frame[place]))
        reach = next(unanswered, self.reach)
        return replace(self, reach=reach, passed_over=tuple(place for place in self.passed_over if place < reach))

    def _answers(self, labels: Mapping[str, Label]) -> dict[int, Label]:
        given = (label for label in labels.values() if label.role == "audit")
        return label_of_each_family(given, self.frame[: self.reach])


AUDITS: Document[tuple[Audit, ...]] = Document("audits", tuple[Audit, ...], ())


def audited_patent_ids(project: Project) -> frozenset[str]:
    """Every member of every family in an audit, checked or not. A replaced audit keeps only the checked."""
    return drawn_patent_ids(project.read(AUDITS))


def drawn_patent_ids(audits: Iterable[Audit]) -> frozenset[str]:
    """`audited_patent_ids` of audits already read."""
    return frozenset(member for audit in audits for place in audit.places for member in audit.frame[place])


def with_relatives(audited: Container[str], families: Families) -> set[str]:
    """The audited patents, and any that have joined their families since the draw."""
    return {member for family in families if any(id_ in audited for id_ in family) for member in family}


def without_audited_examples(labels: Iterable[Label], families: Families, audited: Container[str]) -> list[Label]:
    """The labels, with any example in an audited family made a reference, so that no model learns from it."""
    barred = with_relatives(audited, families)
    return [
        replace(label, role="reference") if label.role == "example" and label.patent_id in barred else label
        for label in labels
    ]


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
