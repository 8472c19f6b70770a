"""The landscape that a project shows."""

from collections.abc import Mapping

from ..patents.record import Patent
from ..project.audits import audited_patent_ids
from ..project.runs import Run, list_runs
from ..project.runs.publishing import HandWork, published_run, published_work
from ..project.store import Project
from ..wording import counted, listed
from .quality.audited import audit_evidence
from .quality.evidence import scoring_set
from .view import Landscape


def shown_run(project: Project) -> int | None:
    """The published run, or else the newest."""
    return published_run(project) or next((entry.id for entry in list_runs(project)), None)


def landscape_of(project: Project, run: Run, patents: Mapping[str, Patent], *, frozen: bool) -> Landscape:
    """A run with the project's newest hand work or, if it is frozen, with what was published.

    An audit scores it even when it is frozen: that is how a published run is checked before delivery.
    """
    work = published_work(project) if frozen else HandWork.since(run, project)
    audited = audited_patent_ids(project)
    answers = scoring_set(project, [run]) if audited else None
    return Landscape(
        run,
        patents,
        work.labels_over(run),
        evidence=audit_evidence(project, run, answers, answers.audit) if answers and answers.audit else None,
        least_confidence=work.least_confidence,
        reserved=audited,
        brief=project.brief,
        owner_merges=work.owner_merges,
    )


def changes_since(project: Project, run: Run) -> str:
    """What has changed since a run was trained, as a phrase; empty if nothing has."""
    setup, changed = run.setup, []
    if added := len(project.patent_ids()) - sum(map(len, setup.families)):
        changed.append(counted(added, "new patent"))
    elif project.patents_revision != setup.patents_revision:
        changed.append("the patents' details")
    if project.tree() != setup.tree:
        changed.append("the tree")
    audited = audited_patent_ids(project)  # no model learns from these, so their answers call for no training
    if any(label.patent_id not in audited for label in set(project.labels().values()) ^ set(setup.labels)):
        changed.append("the labels")
    return listed(changed)
