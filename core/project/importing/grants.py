"""Adding USPTO weekly files to a project, a few hundred patents at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import IO

from ...errors import InputError
from ...patents.record import Patent
from ...sources.uspto.weekly import GrantReader, reading_order
from ..store import Project
from .known_patents import under_held_ids

BATCH_SIZE = 200
_SUFFIXES = (".zip", ".xml", ".txt", ".sgm", ".sgml")


@dataclass
class GrantImport:
    """What came of an import: the reader's counts, the patents new to the project, and why any file failed."""

    reader: GrantReader
    new: int = 0
    failures: list[str] = field(default_factory=list)


def files_at(written: str) -> list[Path]:
    """The file at a path that a user typed or pasted, or the likely weekly files in a folder."""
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


def add_grants(
    project: Project, files: Iterable[Path | IO[bytes]], reader: GrantReader, *, descriptions: bool
) -> GrantImport:
    """Add what the reader keeps. A file that fails does not stop the others, and what was read before it stays."""
    outcome = GrantImport(reader)

    def patents() -> Iterator[Patent]:
        for file in sorted(files, key=lambda file: reading_order(file.name)):
            try:
                yield from reader.file(file) if isinstance(file, Path) else reader.patents(file.name, file)
            except InputError as error:
                outcome.failures.append(str(error))

    kept = (patent if descriptions else replace(patent, description="") for patent in patents())
    while batch := list(islice(kept, BATCH_SIZE)):
        outcome.new += len(project.add_patents(under_held_ids(project, batch)).new)
    return outcome
