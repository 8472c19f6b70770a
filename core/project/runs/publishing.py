"""Publishing a run: others see it with the hand work of that moment, whatever is changed or trained afterwards."""

from dataclasses import dataclass

import msgspec

from ...database import transaction
from ...errors import InputError
from ...patents.owners import OwnerMerges
from ...patents.record import Patent
from ...tree.labels import Label
from ..audits import AUDITS, Audit
from ..cleaning import OWNER_MERGES
from ..store import AS_PUBLISHED, PUBLISHED_RUN, Project, put_meta
from . import Run, load_run
from .past_labels import labels_under


@dataclass(frozen=True)
class HandWork:
    """What people have decided since a run was trained. It changes what the run shows, and no score."""

    labels: tuple[Label, ...] = ()  # those that the run lacks, or has otherwise
    unlabelled: frozenset[str] = frozenset()
    owner_merges: OwnerMerges | None = None  # None stands for the run's own
    least_confidence: float = 0.0

    @classmethod
    def since(cls, run: Run, project: Project) -> "HandWork":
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
class Checks:
    """A project's audits and their answers, at one moment."""

    audits: tuple[Audit, ...] = ()
    answers: tuple[Label, ...] = ()

    @classmethod
    def of(cls, project: Project) -> "Checks":
        """As the project stands now."""
        return cls(project.read(AUDITS), tuple(label for label in project.labels().values() if label.role == "audit"))


def publish_run(project: Project, run_id: int | None) -> None:
    """Choose the run that the project shows. With None, it shows the newest."""
    work = HandWork.since(load_run(project, run_id), project) if run_id else HandWork()
    checks = Checks.of(project) if run_id else Checks()
    with project.writing() as connection:
        if run_id and not connection.execute("SELECT 1 FROM runs WHERE id = ?", [run_id]).fetchone():
            raise InputError(f"This project has no run {run_id}.")
        put_meta(connection, PUBLISHED_RUN, run_id or 0)
        put_meta(connection, "published_work", work)
        put_meta(connection, "published_checks", checks)
        connection.execute("DELETE FROM meta WHERE key GLOB ?", [f"{AS_PUBLISHED}*"])


def published_work(project: Project) -> HandWork:
    """The hand work that was published with the run."""
    return project.meta("published_work", HandWork, HandWork())


def published_checks(project: Project) -> Checks:
    """The audits that were published with the run."""
    return project.meta("published_checks", Checks, Checks())


def patents_as_published(project: Project) -> dict[str, Patent]:
    """The patents that have changed since the run was published, as they were then."""
    with transaction(project.file) as connection:
        rows = connection.execute("SELECT value FROM meta WHERE key GLOB ?", [f"{AS_PUBLISHED}*"]).fetchall()
    decode = msgspec.json.Decoder(Patent).decode
    return {patent.id: patent for patent in (decode(record) for (record,) in rows)}


def unpublished_work(project: Project, run: Run) -> list[str]:
    """What publishing the published run again would change."""
    then, now = published_work(project), HandWork.since(run, project)
    relabelled = {label.patent_id for label in set(then.labels) ^ set(now.labels)} | (then.unlabelled ^ now.unlabelled)
    answered = {label.patent_id for label in (*then.labels, *now.labels, *run.setup.labels) if label.role == "audit"}
    with transaction(project.file) as connection:
        filled = connection.execute("SELECT 1 FROM meta WHERE key GLOB ? LIMIT 1", [f"{AS_PUBLISHED}*"]).fetchone()
    changed = {
        "the labels": relabelled - answered,
        "the audit's answers": relabelled & answered,
        "the owners": then.owner_merges != now.owner_merges,
        "the patents' details": filled,
        "where the model stops at a parent": then.least_confidence != now.least_confidence,
    }
    return [what for what, differs in changed.items() if differs]


def least_confidence(project: Project) -> float:
    """How sure the model must be of a class, or else stop at its parent."""
    return project.meta("least_confidence", float, 0.0)


def set_least_confidence(project: Project, confidence: float) -> None:
    """Change `least_confidence`. Scores are not affected."""
    project.set_meta("least_confidence", confidence)
