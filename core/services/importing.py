"""Importing: reading patents from files, and adding them to a project."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path

from ..domain.collector import collector_paused
from ..domain.errors import InputError
from ..domain.labels import Unmatched
from ..domain.numbers import content_digest, is_own_id, office, present_spelling, spellings_of
from ..domain.patents import DATA_FIELDS, Patent, is_title_only
from ..domain.progress import Progress
from ..domain.tree import Tree
from ..domain.updates import CHANGING
from ..domain.wording import counted, listed
from ..readers.files import TableFile, asks_for_options, read_openings, read_patents
from ..readers.reading import Reading, kept_apart, merge_readings
from ..readers.same_rows import has_same_title, under_held_ids
from ..readers.source import CategorySource, ReadOptions, Source
from ..readers.tables.labels import read_labels
from ..readers.tables.layouts import FIELDS
from ..readers.tables.text_files import ENCODINGS
from ..readers.tables.trees import read_tree
from ..readers.tables.writing import patents_csv, patents_table, table_csv
from ..readers.uspto.weekly import (
    EVERY_GRANT,
    PATENT_TYPES,
    GrantFilter,
    GrantReader,
    is_weekly,
    reading_order,
    write_grants,
)
from ..storage.atomic import write_whole
from ..storage.cleaning import merge_spellings
from ..storage.column_corrections import remember_corrections, remembered_corrections
from ..storage.imports import for_import, recallable_ids
from ..storage.patents import Additions
from ..storage.project import Project
from ..storage.runs import trained_runs
from ..storage.server_paths import require_own_computer
from .importing_labels import add_labels, families_of, take_categories, take_tree

__all__ = [
    "ENCODINGS",
    "FIELDS",
    "PATENT_TYPES",
    "CategorySource",
    "GrantFilter",
    "GrantImport",
    "GrantReader",
    "ImportSummary",
    "ReadOptions",
    "Reading",
    "Source",
    "TableFile",
    "add_grants",
    "add_labels",
    "add_reading",
    "asks_for_options",
    "files_at",
    "is_weekly",
    "merge_readings",
    "patents_table",
    "read_labels",
    "read_openings",
    "read_patents",
    "read_tree",
    "remember_corrections",
    "remembered_corrections",
    "table_csv",
    "write_table",
]

BATCH_SIZE = 200
_SUFFIXES = (".zip", ".xml", ".txt", ".sgm", ".sgml")


@dataclass(frozen=True)
class ImportSummary:
    """What an import changed. `corrected` counts those of the `labelled` patents that had another label before."""

    patents: Additions
    labelled: int = 0
    unmatched: list[Unmatched] = field(default_factory=list)
    made_tree: bool = False
    corrected: int = 0
    notices: list[str] = field(default_factory=list)

    @property
    def updates(self) -> list[str]:
        """Sentences on the known patents for which the import has other values than the project had."""
        updated, kept = self.patents.updated, self.patents.not_updated
        sentences = []
        if updated:
            sentences.append(f"As the newer export, it updated {_with_fields(updated)}.")
        if kept:
            reason = "this export is older, is from another database or only words them differently"
            sentences.append(f"Kept the project's values for {_with_fields(kept)}, because {reason}.")
        return sentences


@dataclass
class GrantImport:
    """The result of importing weekly files: the reader's counts, the new patents, and why any file failed."""

    reader: GrantReader
    new: int = 0
    failures: list[str] = field(default_factory=list)


@collector_paused()
def add_reading(project: Project, reading: Reading, tree: Tree | None = None) -> ImportSummary:
    """Add patents and their categories. The project takes `tree` or, if it has none, the one that they propose.

    A changed category corrects one that came with patents. It never brings back one that has since been replaced, nor
    overrules a label that was given by hand or in a labels file: those are among the unmatched.
    """
    # A stored run names patents by id, so the id of a removed one must not pass to a different patent.
    ids = {*_known_ids(project), *(project.removed_ids() if trained_runs(project) else ())}
    own = project.records_of(filter(is_own_id, ids))
    reading = kept_apart(_as_held(project, replace(reading, notices=[])), own)
    with project.all_or_nothing():
        importer = for_import(project, listed(reading.files) or "Patents")
        summary = ImportSummary(importer.add_export(reading.patents, reading.headings), notices=reading.notices)
        project.add_headings(reading.headings)
        if reading.labels:
            with importer.change("Take labels from the imported categories", "categories") as change:
                made_tree, read = take_tree(change, reading.labels, tree), {patent.id for patent in reading.patents}
                labelled, corrected, unmatched = take_categories(change, reading.labels, read, families_of(project))
            summary = replace(summary, labelled=labelled, unmatched=unmatched, made_tree=made_tree, corrected=corrected)
    merge_spellings(project)
    return summary


def files_at(written: str) -> list[Path]:
    """The file at a path that a user typed or pasted, or the likely weekly files in a folder."""
    require_own_computer()
    path = Path(written.strip().strip("\"'"))
    try:
        path = path.expanduser()
        files = [file for file in path.iterdir() if file.suffix.lower() in _SUFFIXES] if path.is_dir() else [path]
        files = sorted(file for file in files if file.is_file())
    except (OSError, RuntimeError) as error:
        raise InputError(f"{path} cannot be opened on this computer.") from error
    if not files:
        raise InputError(f"There is no weekly file at {path}. Give the full path of a file, or of a folder of them.")
    return files


def add_grants(project: Project, files: Iterable[Source], reader: GrantReader, *, descriptions: bool) -> GrantImport:
    """Add what the reader keeps. A file that fails does not stop the others, and what was read before it stays."""
    weeks = sorted(files, key=lambda file: reading_order(file.name))
    outcome, importer = GrantImport(reader), for_import(project, listed([week.name for week in weeks]))

    def patents() -> Iterator[Patent]:
        for week in weeks:
            try:
                yield from reader.patents(week)
            except InputError as error:
                outcome.failures.append(str(error))

    kept = (patent if descriptions else replace(patent, description="") for patent in patents())
    while batch := list(islice(kept, BATCH_SIZE)):
        added = importer.add_patents(Reading(batch).renamed(held_ids(project, batch)).patents)
        outcome.new += len(added.new) + len(added.returned)
    merge_spellings(project)
    return outcome


def write_table(
    files: Sequence[Path], out: Path, keep: GrantFilter, options: ReadOptions, progress: Progress
) -> tuple[Reading, int]:
    """Merge files into one CSV file. Weekly files alone are streamed: their patents are counted, and not returned."""
    sources = [Source.from_path(file, options) for file in files]
    if not (tables := [source.name for source in sources if not is_weekly(source)]):
        reader, weeks = GrantReader(keep, progress), sorted(sources, key=lambda source: reading_order(source.name))
        write_grants((patent for week in weeks for patent in reader.patents(week)), out)
        return reader.reading([]), reader.kept
    if keep != EVERY_GRANT:
        raise InputError(f"--type, --keyword and --code filter USPTO weekly files only, not {listed(tables)}.")
    reading = read_patents(sources, progress)
    write_whole(out, patents_csv(reading.patents, reading.labels, reading.headings))
    return reading, 0


def held_ids(project: Project, patents: Sequence[Patent]) -> dict[str, str]:
    """The project's id for each patent that it holds under another spelling. It keeps that id, and so its label."""
    held_as = spellings_of(set(_known_ids(project)), (patent.id for patent in patents))
    held = project.records_of(held_as.values())
    return {it.id: held_as[it.id] for it in patents if it.id in held_as and _is_same(held[held_as[it.id]], it)}


def _with_fields(fields: Mapping[str, list[str]]) -> str:
    """Such as `3 patents (legal status: 2, times cited: 3)`."""
    counts = Counter(chain.from_iterable(fields.values()))
    parts = ", ".join(f"{words}: {counts[name]:,}" for name, words in CHANGING.items() if counts[name])
    return f"{counted(len(fields), 'patent')} ({parts})"


def _as_held(project: Project, reading: Reading) -> Reading:
    """The reading under the ids that the project has for its patents, found by their numbers or else by their text."""
    reading = reading.renamed(held_ids(project, reading.patents))
    held, read = _known_ids(project), {patent.id for patent in reading.patents}
    new, others = read.difference(held), [id for id in held if id not in read]
    if not any(map(content_digest, new)):
        others = list(filter(content_digest, others))
    return under_held_ids(reading, new, project.records_of(others).values()) if new and others else reading


def _known_ids(project: Project) -> list[str]:
    """The patents that an import may find again."""
    return [*project.patent_ids(), *recallable_ids(project)]


def _is_same(held: Patent, patent: Patent) -> bool:
    """Whether two patents whose ids differ only in an ending or a country are one."""
    held_office = office(present_spelling(held.id))
    if held_office != office(patent.id):  # digits without a country may be an own id or another office's number
        return has_same_title(held, patent)
    if held_office or not is_title_only(patent):
        return True
    supplied = [name for name in DATA_FIELDS if held.origin_of(name) == "user" and name != "database_families"]
    return all(getattr(held, name) == getattr(patent, name) for name in supplied)
