"""How far the newest audit has been answered."""

from dataclasses import dataclass

from ..domain.labels import Label
from ..storage.audits import AUDITS, Audit, Family
from ..storage.project import Project


@dataclass(frozen=True)
class AuditProgress:
    """An audit and how far it has been answered."""

    audit: Audit
    answers: dict[int, Label]  # by place in the frame
    next_family: Family | None
    done: int
    drawn: int

    def __str__(self) -> str:
        return f"{self.done:,} of {self.drawn:,} answered"


def newest_audit(project: Project) -> AuditProgress | None:
    """The audit that was drawn last, if there is one."""
    if not (audits := project.read(AUDITS)):
        return None
    audit, labels = audits[-1], project.labels()
    answers = audit.sample(labels)
    return AuditProgress(audit, answers, audit.next_family(labels), len(answers), len(audit.places))
