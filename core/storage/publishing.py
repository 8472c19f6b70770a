"""Publishing: a stored copy of all that viewers see with a run, which later changes do not affect."""

import uuid
from dataclasses import dataclass, replace

import msgspec

from ..domain.brief import Brief
from ..domain.labels import Label
from ..domain.notes import FamilyNote, for_the_client
from ..domain.owners import OwnerMerges
from ..domain.patents import Patent
from ..domain.runs import Run
from .audits import AUDITS, Audit, audited_patent_ids
from .baselines import PUBLISHED_BASELINES, Baselines, present_baselines, remember_published, statuses_of
from .cleaning import OWNER_MERGES
from .database import transaction
from .deck import DECK, PUBLISHED_DECK
from .meta import PUBLISHED_RUN, put_meta
from .notes import NOTES
from .past_labels import labels_under
from .patents import AS_PUBLISHED, removed_ids
from .project import Project
from .runs import load_run, published_run

CONTEXT = "published_context"
_PUBLICATION = "publication"


@dataclass(frozen=True)
class ManualOverrides:
    """What people have decided since a run was trained. It changes what the run shows, and no score."""

    labels: tuple[Label, ...] = ()  # those that the run lacks, or has otherwise
    unlabelled: frozenset[str] = frozenset()
    owner_merges: OwnerMerges | None = None  # None stands for the run's own
    least_confidence: float = 0.0

    @classmethod
    def since(cls, run: Run, project: Project) -> "ManualOverrides":
        """As the project stands now."""
        own, present = set(run.setup.labels), labels_under(project, run.setup.tree, run.setup.labels)
        merges = project.read(OWNER_MERGES)
        return cls(
            tuple(label for label in present.values() if label not in own),
            frozenset(label.patent_id for label in own).difference(present),
            None if merges == run.setup.owner_merges else merges,
            least_confidence(project),
        )

    def labels_over(self, run: Run) -> list[Label]:
        """The run's labels, brought up to date."""
        replaced = self.unlabelled.union(label.patent_id for label in self.labels)
        return [*(label for label in run.setup.labels if label.patent_id not in replaced), *self.labels]


@dataclass(frozen=True)
class AuditSnapshot:
    """A project's audits and their answers, at one moment."""

    audits: tuple[Audit, ...] = ()
    answers: tuple[Label, ...] = ()

    @classmethod
    def of(cls, project: Project) -> "AuditSnapshot":
        """As the project stands now."""
        return cls(project.read(AUDITS), tuple(label for label in project.labels().values() if label.role == "audit"))


@dataclass(frozen=True)
class PublishedContext:
    """What a landscape takes from its project, besides the run, the manual overrides and the audits."""

    brief: Brief
    patents: int  # how many had arrived, including those `removed`
    reserved: frozenset[str]  # the patents that audits keep out of the review queue
    # Only for a run published in format 1, which followed later audits: those audits, and their labels.
    later_audit: tuple[AuditSnapshot, tuple[Label, ...]] | None = None
    removed: frozenset[str] = frozenset()
    notes: tuple[FamilyNote, ...] = ()  # without the private ones

    @classmethod
    def of(cls, project: Project) -> "PublishedContext":
        """As the project stands now."""
        with transaction(project.file) as connection:
            (arrived,) = connection.execute("SELECT count(*) FROM patents").fetchone()
        notes = for_the_client(project.read(NOTES))
        return cls(project.brief, arrived, audited_patent_ids(project), None, project.removed_ids(), notes)


def publish_run(project: Project, run_id: int | None) -> None:
    """Choose the run that the project shows, and freeze it as it reads now. With None, the project shows the newest."""
    with project.all_or_nothing(), project.writing() as connection:
        if earlier := published_run(project):
            changed = {id_: patent.legal_status for id_, patent in patents_as_published(project).items()}
            seen = load_run(project, earlier).setup.patent_ids - published_context(project).removed
            statuses = statuses_of(connection) | changed
            remember_published(connection, {id_: status for id_, status in statuses.items() if id_ in seen})
        run = load_run(project, run_id) if run_id else None
        overrides = ManualOverrides.since(run, project) if run else ManualOverrides()
        put_meta(connection, PUBLISHED_BASELINES, baselines_of(project, run) if run else ())
        put_meta(connection, PUBLISHED_RUN, run_id or 0)
        put_meta(connection, "published_work", overrides)
        put_meta(connection, "published_checks", AuditSnapshot.of(project) if run_id else AuditSnapshot())
        put_meta(connection, CONTEXT, PublishedContext.of(project))
        put_meta(connection, PUBLISHED_DECK, project.read(DECK))
        put_meta(connection, _PUBLICATION, uuid.uuid4().hex)
        connection.execute("DELETE FROM meta WHERE key GLOB ?", [f"{AS_PUBLISHED}*"])


def baselines_of(project: Project, run: Run) -> Baselines:
    """What a run can be compared with, as the project stands now."""
    with transaction(project.file) as connection:
        return present_baselines(connection, run.setup.patent_ids - removed_ids(connection))


def published_baselines(project: Project) -> Baselines:
    """The baselines that were published with the run."""
    return project.meta(PUBLISHED_BASELINES, Baselines, ())


def publish_token(project: Project) -> str:
    """A token that differs after every `publish_run`."""
    return project.meta(_PUBLICATION, str, "")


def published_context(project: Project) -> PublishedContext:
    """The context that was published with the run."""
    return project.meta(CONTEXT, PublishedContext, PublishedContext(Brief(), 0, frozenset()))


def published_overrides(project: Project) -> ManualOverrides:
    """The manual overrides that were published with the run."""
    return project.meta("published_work", ManualOverrides, ManualOverrides())


def published_snapshot(project: Project) -> AuditSnapshot:
    """The audits that were published with the run."""
    return project.meta("published_checks", AuditSnapshot, AuditSnapshot())


def published_audits(project: Project) -> tuple[Audit, ...]:
    """Every audit that may score the published run."""
    later = published_context(project).later_audit
    return *published_snapshot(project).audits, *(later[0].audits if later else ())


def published_ids(project: Project) -> list[str]:
    """The patents that the project held when the run was published, in the order of arrival."""
    context = published_context(project)
    with transaction(project.file) as connection:
        arrived = connection.execute("SELECT id FROM patents ORDER BY rowid LIMIT ?", [context.patents])
        return [patent_id for (patent_id,) in arrived if patent_id not in context.removed]


def patents_as_published(project: Project) -> dict[str, Patent]:
    """The patents that have changed since the run was published, as they were then."""
    with transaction(project.file) as connection:
        rows = connection.execute("SELECT value FROM meta WHERE key GLOB ?", [f"{AS_PUBLISHED}*"]).fetchall()
        decode = msgspec.json.Decoder(Patent).decode
        return {patent.id: patent for patent in (decode(record) for (record,) in rows)}


def unpublished_changes(project: Project, run: Run) -> list[str]:
    """What publishing the published run again would change."""
    then, now = published_overrides(project), ManualOverrides.since(run, project)
    relabelled = {label.patent_id for label in set(then.labels) ^ set(now.labels)} | (then.unlabelled ^ now.unlabelled)
    answered = {label.patent_id for label in (*then.labels, *now.labels, *run.setup.labels) if label.role == "audit"}
    with transaction(project.file) as connection:
        filled = connection.execute("SELECT 1 FROM meta WHERE key GLOB ? LIMIT 1", [f"{AS_PUBLISHED}*"]).fetchone()
    audits, audits_then = project.read(AUDITS), published_snapshot(project).audits
    removed_or_back = project.removed_ids() ^ published_context(project).removed
    changed = {
        "the removed patents": not removed_or_back.isdisjoint(run.setup.patent_ids),
        "the labels": relabelled - answered,
        "the audit" if audits_then else "the first audit": audits != audits_then,
        "the audit's answers": audits == audits_then and relabelled & answered,
        "the owners": then.owner_merges != now.owner_merges,
        "the patents' details": filled,
        "the pins and notes": published_context(project).notes != for_the_client(project.read(NOTES)),
        # A copy of a sample is no longer that sample, which no viewer sees.
        "the project's details": replace(published_context(project).brief, sample="")
        != replace(project.brief, sample=""),
        "where the model stops at a parent": then.least_confidence != now.least_confidence,
    }
    return [what for what, differs in changed.items() if differs]


def least_confidence(project: Project) -> float:
    """How sure the model must be of a category, or else stop at its parent."""
    return project.meta("least_confidence", float, 0.0)


def set_least_confidence(project: Project, confidence: float) -> None:
    """Change `least_confidence`. Scores are not affected."""
    project.set_meta("least_confidence", confidence)
