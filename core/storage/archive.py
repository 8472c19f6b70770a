"""Exporting a project as a .grove file, which is a ZIP of its folder, and importing one."""

import re
import shutil
import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import msgspec

from ..domain.errors import GroveError, InputError
from ..domain.wording import counted
from .atomic import disk_faults, scratch_beside, whole_or_absent
from .database import snapshot
from .erasing import Erasure, erase
from .library import MAX_NAME_LENGTH, name_lock, new_folder, unused_name, writable
from .migrations.steps import FORMAT_VERSION, check_version
from .model_files import damaged_models
from .project import FILE_NAME, Project

SUFFIX = ".grove"
MAX_BYTES = 20 * 10**9
MAX_FILES = 100_000
# Patent text packs to about a quarter. Past the allowance, a file that expands this many times is a ZIP bomb.
MAX_EXPANSION = 30
EXPANSION_ALLOWANCE = 50 * 10**6

_HEADER_FILE = "patentgrove.json"
_NAME = r"(?!(?:con|prn|aux|nul|com\d|lpt\d)\b)\w[\w-]{0,119}"  # Windows takes those names for devices
_MODEL_FILE = re.compile(
    rf"models/(?!draft-){_NAME}/{_NAME}(\.[\w-]{{1,20}}){{0,3}}\.(json|safetensors|txt|model|spm)",
    re.ASCII | re.IGNORECASE,
)


@dataclass(frozen=True)
class _Header:
    format: int
    files: int = 0  # a damaged ZIP directory can hide members without any error


def export_project(project: Project, out: IO[bytes], *, with_removed: bool = False) -> None:
    """Write a project, with its history, runs, audits and models, to an empty file. Damaged models are left out.

    So is every trace of removed patents and taken-back imports, unless it is a backup `with_removed`.
    """
    with writable(project) as project, scratch_beside(project.file) as scratch:
        damaged = damaged_models(project.models_folder)
        with disk_faults(project.folder):
            scratch.mkdir()
        copy = snapshot(project.file, scratch / FILE_NAME)
        if (safe := None if with_removed else erase(Project(scratch), project)) is not None:
            copy = snapshot(copy, scratch / "erased.sqlite")
        files = {FILE_NAME: copy}
        # Listed after the snapshot, because a model is saved before the run that names it is stored.
        models = {file.relative_to(project.folder).as_posix(): file for file in project.models_folder.glob("*/*")}
        models = {name: file for name, file in models.items() if safe is None or file.parent.name in safe}
        whole = {name: file for name, file in sorted(models.items()) if file.parent not in damaged}
        files |= {name: file for name, file in whole.items() if _MODEL_FILE.fullmatch(name)}
        size = sum(file.stat().st_size for file in files.values())
        _check_limits(len(files) + 1, size)
        _pack(files, out, ZIP_DEFLATED)
        if _expands_too_far(size, out.tell()):  # so repetitive that the other machine would refuse it
            out.seek(0)
            _pack(files, out, ZIP_STORED)


def erasure_notice(project: Project) -> str:
    """What `export_project` erases unless it is `with_removed`, in a sentence; empty if nothing."""
    if not (erasure := Erasure.of(project)):
        return ""
    parts = (len(erasure.patents), "removed patent"), (len(erasure.imports), "taken-back import")
    return (
        f"An export leaves out {' and '.join(counted(*part) for part in parts if part[0])}, the undo history, "
        "and any models that were trained with them. The runs keep their results for the other patents."
    )


def export_warning(project: Project) -> str:
    """What `export_project` would leave out, in a sentence; empty if nothing."""
    if not (damaged := len(damaged_models(project.models_folder))):
        return ""
    return (
        f"An export leaves out {counted(damaged, 'damaged model')}. Patents, labels and every run's results are whole. "
        "Training again replaces a model."
    )


def import_project(file: IO[bytes], name: str = "") -> Project:
    """Add an exported project to this machine's, under a name that is free. Nothing is left of one that is refused."""
    from .archive_checks import check_and_migrate  # late, so that the first page does not wait for it

    with name_lock(), whole_or_absent(folder := new_folder()) as draft:
        _unpack(file, draft)
        project = Project(draft)
        check_and_migrate(project)
        wanted = " ".join((name.strip() or project.name).split()) or "Opened project"
        free = unused_name(wanted)
        project.set_meta("name", free if len(free) <= MAX_NAME_LENGTH else unused_name(wanted[:100].rstrip()))
        project.set_brief(replace(project.brief, sample=""))
    return Project(folder)


def _pack(files: dict[str, Path], out: IO[bytes], compression: int) -> None:
    with ZipFile(out, "w", compression, compresslevel=1, strict_timestamps=False) as archive:
        archive.writestr(_HEADER_FILE, msgspec.json.encode(_Header(FORMAT_VERSION, len(files))))
        for name, file in files.items():
            archive.write(file, name, ZIP_STORED if file.suffix == ".safetensors" else compression)


def _unpack(file: IO[bytes], folder: Path) -> None:
    packed = file.seek(0, 2)
    try:
        with ZipFile(file) as archive:
            members = archive.infolist()
            header = _read_header(archive)
            check_version(header.format)
            _check_names([member.filename for member in members], header.files)
            _check_size(members, packed, shutil.disk_usage(folder).free)
            for member in members:  # zipfile stops at a member's declared size, and checks its checksum
                if member.filename != _HEADER_FILE:
                    archive.extract(member, folder)
    except (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError) as error:
        raise InputError(
            "This file is damaged, or is not a Patent Grove project. Ask for it to be exported and sent again."
        ) from error
    except OSError as error:
        raise GroveError(f"The project could not be unpacked ({error.strerror}). Nothing was changed.") from error


def _read_header(archive: ZipFile) -> _Header:
    # Python unpacks the other compressions without a bound. The lowest flag marks a password.
    ours = all(m.compress_type in (ZIP_STORED, ZIP_DEFLATED) and not m.flag_bits & 1 for m in archive.infolist())
    if not ours or _HEADER_FILE not in archive.namelist():
        raise InputError("This file is not a Patent Grove project. Choose one that “Export” made.")
    with archive.open(_HEADER_FILE) as header:
        return msgspec.json.decode(header.read(10_000), type=_Header)


def _check_names(names: list[str], files: int) -> None:
    for name in names:
        if name not in (_HEADER_FILE, FILE_NAME) and not _MODEL_FILE.fullmatch(name):
            raise InputError(f"This file holds “{name[:80]}”, which is no part of a project, so it was not opened.")
    if FILE_NAME not in names or not len({name.casefold() for name in names}) == len(names) == files + 1:
        raise BadZipFile("a member is missing or repeated")


def _check_size(members: list[ZipInfo], packed: int, free: int) -> None:
    size = sum(member.file_size for member in members)
    _check_limits(len(members), size)
    if _expands_too_far(size, packed):
        raise InputError(
            f"This file would unpack to {_megabytes(size)}, over {MAX_EXPANSION} times its size. "
            "No exported project does, so it was not opened."
        )
    if size > free:
        raise InputError(f"This project needs {_megabytes(size)}, and the disk has {_megabytes(free)} free.")


def _check_limits(files: int, size: int) -> None:
    if files > MAX_FILES or size > MAX_BYTES:
        raise InputError(
            f"This project has {files:,} files and {_megabytes(size)}. A project file holds at most {MAX_FILES:,} "
            f"files and {_megabytes(MAX_BYTES)}. Deleting old runs makes a project smaller."
        )


def _expands_too_far(size: int, packed: int) -> bool:
    return size > max(EXPANSION_ALLOWANCE, MAX_EXPANSION * packed)


def _megabytes(size: int) -> str:
    return f"{size / 10**6:,.0f} MB"
