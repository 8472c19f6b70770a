"""What the dashboard's process does, step by step: `python -m tests.faults.victim ACTIVITY PROJECT`.

After each step it prints a digest of the project, which is the acknowledgement.
"""

import hashlib
import sys
from dataclasses import replace
from functools import partial
from io import BytesIO

from core.domain.answers import Answer
from core.domain.labels import WrittenLabel
from core.domain.tree_edits import merge_nodes
from core.readers.google_patents.fetching import Outcome, Site
from core.readers.reading import Reading
from core.services.deleting_runs import delete_runs
from core.services.fetch import start_scraping
from core.services.importing import add_labels, add_reading
from core.services.train import train_project
from core.storage import library
from core.storage.archive import export_project, import_project
from core.storage.decisions import Decision, record
from core.storage.runs import list_runs, load_run
from core.storage.trees import apply_edit
from tests.orchard import WITHOUT_DOWNLOADS, orchard

PATENTS = orchard()[0]
NUMBERS = [f"US{7_000_000 + number}B2" for number in range(110)]  # more than one batch
NODE_BY_NODE = replace(WITHOUT_DOWNLOADS, mode="tree")


def label(position, node, project):
    patent_id = PATENTS[position].id
    answer = Answer((node,)) if node else None
    record(project, [Decision((patent_id,), answer, "search", seen=project.labels().get(patent_id))])


def import_export(number, project):
    """Large enough for SQLite to write to the file before it commits."""
    patents = [replace(patent, id=f"{number}-{patent.id}", claims=patent.abstract * 200) for patent in PATENTS]
    add_reading(project, Reading(patents, [WrittenLabel(patent.id, ("Picking",)) for patent in patents[::2]]))


def open_project_file(project):
    export_project(project, file := BytesIO())
    import_project(file, "From a colleague")


def start_fetching(project):
    return start_scraping(project, [Outcome(number, "waiting") for number in NUMBERS], Site.chosen())


STEPS = {
    "import": [
        partial(import_export, 1),
        lambda project: add_labels(project, [WrittenLabel(patent.id, ("Pruning",)) for patent in PATENTS[:30]]),
        partial(import_export, 2),
        open_project_file,
    ],
    "label": [
        *(partial(label, position, "harvest") for position in range(6)),
        lambda project: project.undo(project.last_change()[0]),
        lambda project: apply_edit(project, merge_nodes(project.tree(), ["water", "prune"], "Tending")),
        *(partial(label, position, None) for position in range(6, 9)),
    ],
    "training": [
        lambda project: train_project(project, NODE_BY_NODE),
        partial(label, 0, "pick"),
        lambda project: train_project(project, WITHOUT_DOWNLOADS),
        lambda project: delete_runs(project, [1]),
    ],
    "scrape": [start_fetching],
}


def digest_of_projects():
    """All that a user would miss, in every project."""
    state = [
        (project.name, project.patents(), project.tree(), project.labels(), project.last_change(), sortings(project))
        for project in sorted(library.list_projects(), key=lambda project: project.name)
    ]
    return hashlib.sha256(repr(state).encode()).hexdigest()


def sortings(project):
    return [list(load_run(project, entry.id).predictions.best()) for entry in list_runs(project)]


if __name__ == "__main__":
    for step in STEPS[sys.argv[1]]:
        step(library.open_project(sys.argv[2]))
        print(digest_of_projects(), flush=True)  # noqa: T201
