"""The landscape that a project shows."""

from collections.abc import Iterable, Mapping
from itertools import islice

from ..analysis.landscape import Landscape
from ..analysis.view import LandscapeView
from ..domain.errors import InputError
from ..domain.labels import Label
from ..domain.patents import Patent
from ..domain.runs import Run
from ..domain.wording import counted, listed
from ..evaluation.answers import Reader, audit_answers
from ..evaluation.audit_scores import audit_evidence
from ..evaluation.evidence import Evidence
from ..storage.audits import AUDITS, audited_patent_ids
from ..storage.past_labels import labels_under
from ..storage.project import Project
from ..storage.publishing import (
    AuditSnapshot,
    Context,
    ManualOverrides,
    patents_as_published,
    published_context,
    published_overrides,
    published_snapshot,
)
from ..storage.runs import load_run, published_run

__all__ = ["Landscape", "LandscapeView", "changes_since", "landscape_of", "published_landscape"]


def landscape_of(project: Project, run: Run, patents: Mapping[str, Patent]) -> Landscape:
    """A run with the project's newest hand work and audits."""
    return _joined(Context.of(project), run, patents, ManualOverrides.since(run, project), _present_audit(project, run))


def published_landscape(project: Project, patents: Mapping[str, Patent]) -> Landscape:
    """The published run as it was published. `patents` are the project's, in the order of arrival."""
    if (run_id := published_run(project)) is None:
        raise InputError("No run is published.")
    run, work, context = load_run(project, run_id), published_overrides(project), published_context(project)
    evidence = _audited(project, run, published_snapshot(project), _by_patent(work.labels_over(run)))
    if not evidence and context.later_audit:
        checks, labels = context.later_audit
        evidence = _audited(project, run, checks, _by_patent(labels))
    held = dict(islice(patents.items(), context.patents))  # a later patent's date would move the date of the data
    return _joined(context, run, held, work, evidence, patents_as_published(project))


def _by_patent(labels: Iterable[Label]) -> dict[str, Label]:
    return {label.patent_id: label for label in labels}


def _joined(
    context: Context,
    run: Run,
    patents: Mapping[str, Patent],
    work: ManualOverrides,
    evidence: Evidence | None,
    as_published: Mapping[str, Patent] | None = None,
) -> Landscape:
    return Landscape(
        run,
        patents,
        work.labels_over(run),
        evidence=evidence,
        least_confidence=work.least_confidence,
        reserved=context.reserved,
        brief=context.brief,
        owner_merges=work.owner_merges,
        as_published=as_published,
    )


def _present_audit(project: Project, run: Run) -> Evidence | None:
    if not project.read(AUDITS):
        return None
    return _audited(project, run, AuditSnapshot.of(project), labels_under(project, run.setup.tree))


def _audited(project: Project, run: Run, checks: AuditSnapshot, labels: Mapping[str, Label]) -> Evidence | None:
    answers = audit_answers(project, checks, [Reader(run, labels)]) if checks.audits else None
    return audit_evidence(project, run, answers, answers.audit, labels) if answers and answers.audit else None


def changes_since(project: Project, run: Run, *, published: bool = False) -> str:
    """What has changed since a run was trained, as a phrase; empty if nothing has.

    For the `published` run, only what it cannot show without training. `unpublished_work` has the rest.
    """
    setup, changed = run.setup, []
    if added := len(project.patent_ids()) - sum(map(len, setup.families)):
        changed.append(counted(added, "new patent"))
    elif not published and project.patents_revision != setup.patents_revision:
        changed.append("the patents' details")
    if project.tree() != setup.tree:
        changed.append("the tree")
    if published:
        return listed(changed)
    audited = audited_patent_ids(project)  # no model learns from these, so their answers call for no training
    if any(label.patent_id not in audited for label in set(project.labels().values()) ^ set(setup.labels)):
        changed.append("the labels")
    return listed(changed)
