"""Which imported patents a project already holds under another spelling of their number."""

from collections.abc import Sequence
from dataclasses import replace

from ...database import transaction
from ...patents.numbers import office, spellings_of
from ...patents.record import Patent
from ..store import Project


def under_held_ids(project: Project, patents: Sequence[Patent]) -> list[Patent]:
    """The patents, with the project's id for each that it holds. A held patent keeps its id, and so its label."""
    held_as = spellings_of(set(project.patent_ids()), (patent.id for patent in patents))
    return [
        replace(patent, id=held) if (held := held_as.get(patent.id)) and _is_same(project, held, patent) else patent
        for patent in patents
    ]


def _is_same(project: Project, held: str, patent: Patent) -> bool:
    """Digits without a country may be a user's own id or another office's number, which the title gives away."""
    if office(held) == office(patent.id) or not patent.title:
        return True
    with transaction(project.file) as connection:
        (title,) = connection.execute(
            "SELECT json_extract(record, '$.title') FROM patents WHERE id = ?", [held]
        ).fetchone()
    return not title or bool(title.casefold() == patent.title.casefold())
