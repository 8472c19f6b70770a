"""Format 2: a published run has a stored context. In format 1 it followed the project's brief, patents and audits."""

import sqlite3

import msgspec

from ...domain.brief import Brief
from ...domain.tree import Tree
from ..audits import AUDITS, drawn_patent_ids
from ..history import History
from ..past_labels import labels_in
from ..project import get_meta, put_meta


def apply(connection: sqlite3.Connection) -> None:
    """Store what the published run shows at this moment."""
    run = connection.execute(
        "SELECT json_extract(record, '$.setup.tree') FROM runs WHERE id = ?",
        [get_meta(connection, "published_run", int, 0)],
    ).fetchone()
    if not run or connection.execute("SELECT 1 FROM meta WHERE key = 'published_context'").fetchone():
        return
    history, later_audit = History(connection), None
    if audits := history.read(AUDITS):
        answers = [label for label in history.labels().values() if label.role == "audit"]
        labels = labels_in(history, msgspec.json.decode(run[0] or "", type=Tree), corrected=False)
        later_audit = {"audits": audits, "answers": answers}, list(labels.values())
    context = {
        "brief": get_meta(connection, "brief", Brief, Brief()),
        "patents": connection.execute("SELECT count(*) FROM patents").fetchone()[0],
        "reserved": sorted(drawn_patent_ids(audits)),
        "later_audit": later_audit,
    }
    put_meta(connection, "published_context", context)
