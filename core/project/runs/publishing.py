"""Publishing a run: others see it with the hand work of that moment, whatever is changed or trained afterwards."""

from dataclasses import dataclass

from ...errors import InputError
from ...patents.owners import OwnerMerges
from ...tree.labels import Label
from ..cleaning import OWNER_MERGES
from ..store import Project, put_meta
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


def published_run(project: Project) -> int | None:
    """The number of the run that the project shows as its landscape, if one was chosen."""
    return project.meta("published_run", int, 0) or None


def published_work(project: Project) -> HandWork:
    """The hand work that was published with the run."""
    return project.meta("published_work", HandWork, HandWork())


def publish_run(project: Project, run_id: int | None) -> None:
    """Choose the run that the project shows. With None, it shows the newest."""
    work = HandWork.since(load_run(project, run_id), project) if run_id else HandWork()
    with project.writing() as connection:
        if run_id and not connection.execute("SELECT 1 FROM runs WHERE id = ?", [run_id]).fetchone():
            raise InputError(f"This project has no run {run_id}.")
        put_meta(connection, "published_run", run_id or 0)
        put_meta(connection, "published_work", work)


def unpublished_work(project: Project, run: Run) -> list[str]:
    """What publishing the published run again would change."""
    then, now = published_work(project), HandWork.since(run, project)
    changed = {
        "the labels": (set(then.labels), then.unlabelled) != (set(now.labels), now.unlabelled),
        "the owners": then.owner_merges != now.owner_merges,
        "where the model stops at a parent": then.least_confidence != now.least_confidence,
    }
    return [what for what, differs in changed.items() if differs]


def least_confidence(project: Project) -> float:
    """How sure the model must be of a class, or else stop at its parent."""
    return project.meta("least_confidence", float, 0.0)


def set_least_confidence(project: Project, confidence: float) -> None:
    """Change `least_confidence`. Scores are not affected."""
    project.set_meta("least_confidence", confidence)
